"""The frame round every page: the menu, the look, and the state of a background run."""

from collections import defaultdict
from pathlib import Path

import streamlit as st

from assess_core.server.access import Access
from assess_core.server.door import CODE, WRONG_CODE
from pages._shared import ui
from pages._shared.menu import HIDDEN, LEARN, PAGES, MenuEntry, after
from pages._shared.session import background, callbacks, keeping, shared_study, tabs, visit
from pages._shared.shell import status

_HERE = Path(__file__).parent


def run() -> None:
    st.set_page_config(page_icon=_HERE / "icon.svg", layout="wide", initial_sidebar_state=240)
    sections, admitted = defaultdict(list), Access.from_settings().admits(st.context.cookies)
    for entry in PAGES.values():
        first = entry.stem == "start"
        icon = f":material/{entry.icon}:"
        hidden = entry.section in (LEARN, HIDDEN) or shared_study.hides(entry.stem)
        page = st.Page(
            entry.path, title=entry.title, icon=icon, url_path=entry.stem, default=first,
            visibility="hidden" if hidden else "visible",
        )  # fmt: skip
        sections[entry.section].append(page)
    menu_shown = admitted or shared_study.linked_token() is not None
    page = st.navigation(sections, position="sidebar" if menu_shown else "hidden", expanded=True)
    stem = page.url_path or "start"
    st.set_page_config(page_title=f"{page.title} · Assess")
    st.html(_HERE / "style.css")
    st.logo(_HERE / "logo.svg", icon_image=_HERE / "icon.svg", size="large")
    if not (admitted or shared_study.opens(stem)):
        ask_for_code()
    tabs.attach()
    own = visit.own()
    st.session_state.page = stem
    callbacks.sweep()
    background.collect(own)
    keeping.save(own)  # what a click has changed is on the disk before it is shown
    tabs.remember(own)
    shared_study.follow_link(stem)
    status.show(visit.current(), stem)
    if stem not in ("start", "classroom"):  # the others need the heavy libraries
        background.wait_for_warm_up()
    ui.pending_confirmation()
    st.session_state.inside_shell = True
    try:
        page.run()
        _foot(stem)
    finally:
        keeping.save(own)
        background.warm_up()


def _worth_a_visit(entry: MenuEntry) -> bool:
    if entry.needs is None:
        return True
    from assess_core.findings.details.training import trained

    result = visit.current().current
    evaluations = shared_study.study_of(result).evaluations if result else ()
    return any(entry.needs == "predictions" or trained(each) for each in evaluations)


def _foot(stem: str) -> None:
    """Lead to the next page of the menu that has something to show."""
    following = next(filter(_worth_a_visit, after(stem)))
    if (
        PAGES[stem].section != HIDDEN
        and following.purpose
        and not shared_study.hides(following.stem)
    ):
        st.divider()
        with st.container(horizontal=True, gap="large"):
            ui.link(following.stem, f"Next: **{following.title}**, {following.purpose}")
            if PAGES[stem].section == LEARN:
                ui.link("lessons", "All the lessons")


def enter() -> None:
    """Every page calls this first.

    Streamlit runs a page without app.py when its address is the first that a server is asked for.
    """
    if not st.session_state.pop("inside_shell", False):
        run()
        st.stop()


# Only the server can set the cookie, so this is a plain form that loads the page again.
_FORM = f"""
<form class="assess-code" method="get">
  <label>Class code <input name="{CODE}" required autofocus autocomplete="off"
    autocapitalize="characters" spellcheck="false" maxlength="60"></label>
  <button type="submit">Join the class</button>
</form>
"""


def ask_for_code() -> None:
    """In place of the page."""
    st.title("Join the class")
    ui.say("Type the class code that your teacher shows, or scan the QR code beside it.")
    if WRONG_CODE in st.query_params:
        ui.say("That is not the class code. Check it, and try again.", "error")
    st.html(_FORM)
    ui.say("A cookie remembers that you have joined, so your browser must allow it.", "small")
    st.stop()
