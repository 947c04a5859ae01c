"""The layout that every lesson shares: a question, controls beside a picture, then the formula."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar

import streamlit as st

from assess_core.lessons.steps import Step
from pages._shared import lesson_controls, ui
from pages._shared.working import show_steps

if TYPE_CHECKING:
    import plotly.graph_objects as go

P = ParamSpec("P")
T = TypeVar("T")
Container = AbstractContextManager[Any]
# Tighter than the other pages, so that a lesson fits a projector without scrolling.
_STYLE = """<style>
.st-key-lesson-head h1 { padding: 0 0 0.8rem; font-size: 1.75rem; }
.st-key-lesson-stage .assess-answer { font-size: 1.05rem; padding: 0.55rem 0.9rem; }
</style>"""


def begin(
    question: str, views: Mapping[str, str], key: str = "view"
) -> tuple[str, Container, Container]:
    """The chosen part of the lesson, the place for its controls, and the place for its picture."""
    st.html(_STYLE)
    with st.container(key="lesson-head"):
        st.title(question)
        hidden = {"label_visibility": "collapsed", "wrap": True}
        view = lesson_controls.switch(key, "Part", views, **hidden)  # type: ignore[arg-type]
    left, right = st.container(key="lesson-stage").columns([10, 27], gap="medium")
    return view, left.container(gap="xsmall"), right.container(gap="xsmall")


def show(
    stage: Container,
    answer: str,
    pictures: Mapping[str, "go.Figure"],
    widths: Sequence[int] = (),
) -> None:
    """The answer in a sentence, over pictures that are keyed by what they show."""
    with stage:
        ui.say(answer.replace("p = ", "p\u00a0=\u00a0"), "answer")
        places = st.columns(list(widths) or len(pictures), gap="xsmall")
        for place, (alt, figure) in zip(places, pictures.items(), strict=True):
            with place:
                ui.chart(figure, alt)


def setting(text: str) -> None:
    """What is being simulated, above the controls."""
    ui.say(text, "small")


def explain(idea: str, steps: Iterable[Step], tries: Sequence[str], care: str = "") -> None:
    ui.say(idea)
    left, right = st.columns([17, 10], gap="large")
    with left:
        st.subheader("The formula, with these numbers")
        show_steps(steps)
    with right:
        st.subheader("Try this")
        st.markdown("\n".join(f"1. {each}" for each in tries))
        if care:
            st.subheader("Reading the slides")
            ui.say(care, "note")


def end() -> None:
    ui.say("The address of this page carries its settings. Copy it to hand them out.", "small")


def remembered(simulation: Callable[P, T], busy: str = "") -> Callable[P, T]:
    """A simulation whose results are kept for all visitors, since a class asks for the same."""
    return st.cache_resource(max_entries=32, show_spinner=busy or False)(simulation)
