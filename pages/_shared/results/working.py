"""A calculation on the page, step by step."""

from collections.abc import Iterable

import streamlit as st

from assess_core.working.steps import Step, Working
from pages._shared import ui
from pages._shared.menu import PAGES

# A long fraction cannot wrap, so on a phone it scrolls.
_STYLE = """<style>
p:has(> .katex) { overflow: auto hidden; }
p > .katex .base { padding: 0.15em 0; }
</style>"""


def show_steps(steps: Iterable[Step]) -> None:
    st.html(_STYLE)
    for step in steps:
        with st.container(gap="xsmall"):
            ui.say(step.text)
            if step.formula:
                # Inline mathematics wraps on a narrow screen, where a displayed formula is cut off.
                parts = step.formula.split(r"\qquad ")
                st.markdown(" &emsp; ".join(rf"$\displaystyle {part}$" for part in parts))


def show_working(
    working: Working, label: str = "Show the working", *, opened: bool = False
) -> None:
    with st.expander(label, expanded=opened, icon=":material/function:"):
        show_steps(working.steps)
        ui.say("The numbers are rounded for reading, so a last digit may differ.", "small")
        lesson_link(working)


def lesson_link(working: Working) -> None:
    if working.lesson:
        ui.link(working.lesson, f"The lesson behind this: **{PAGES[working.lesson].title}**")
