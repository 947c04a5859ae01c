"""The frame round every page: the menu, the class code, the status and the link onward."""

from collections import defaultdict
from pathlib import Path

import streamlit as st

from assess_core.server.access import Access
from assess_core.server.door import CODE, WRONG_CODE
from pages._shared import ui
from pages._shared.controls import widgets
from pages._shared.menu import HIDDEN, LEARN, PAGES, MenuEntry, after
from pages._shared.session import background, keeping, shared_study, tabs, visit
from pages._shared.shell import status

_HERE = Path(__file__).parent
_LIGHT_PAGES = ("start", "classroom")  # the others need the heavy libraries
# Only the server can set the cookie, so this is a plain form that loads the page again.
_CODE_FORM = f"""
<form class="assess-code" method="get">
  <label>Class code <input name="{CODE}" required autofocus autocomplete="off"
    autocapitalize="characters" spellcheck="false" maxlength="60"></label>
  <button type="submit">Join the class</button>
</form>
"""


def enter() -> None:
    """Every page calls this first.

    Streamlit runs a page without app.py when its address is the first that a server is asked for.
    """
    if not st.session_state.pop("inside_shell", False):
        run()
        st.stop()


def admitted() -> bool:
    """Whether this browser has given the class code, or needs none."""
    return Access.from_settings().admits(st.context.cookies)


def run() -> None:
    st.set_page_config(page_icon=_HERE / "icon.svg", layout="wide", initial_sidebar_state=240)
    is_admitted, token = admitted(), shared_study.linked_token()
    of_marks = _shows_marks()
    page = _menu(shown=is_admitted or token is not None, of_marks=of_marks)
    stem = page.url_path or "start"
    st.set_page_config(page_title=f"{page.title} · Assess")
    st.html(_HERE / "style.css")
    st.logo(_HERE / "logo.svg", icon_image=_HERE / "icon.svg", size="large")
    if not (is_admitted or shared_study.opens(stem)):
        _ask_for_code()
        st.stop()

    tabs.attach()
    own = visit.own()
    st.session_state.page = stem
    widgets.sweep()
    background.collect(own)
    keeping.save(own)  # what a click has changed is on the disk before it is shown
    tabs.remember(own)

    if token is not None:
        status.show_link(token, stem)
    if _shows_marks() != of_marks:  # the menu was drawn before this tab's work was known
        st.rerun()
    status.show(visit.current(), stem)
    if stem not in _LIGHT_PAGES:
        background.wait_for_warm_up()
    ui.pending_confirmation()
    st.session_state.inside_shell = True
    try:
        page.run()
        _foot(stem)
    finally:
        keeping.save(own)
        background.warm_up()


def _shows_marks() -> bool:
    shown = visit.current().current if "visit" in st.session_state else None
    if shown is None:
        return False
    from assess_core.experiment.evaluation import MarkSheet

    return isinstance(shown.result, MarkSheet)


def _menu(*, shown: bool, of_marks: bool) -> st.Page:
    """Returns the page that the address names."""
    sections = defaultdict(list)
    for entry in PAGES.values():
        hidden = entry.section in (LEARN, HIDDEN) or shared_study.hides(entry.stem)
        hidden |= of_marks and not entry.suits_marks
        page = st.Page(
            entry.path,
            title=entry.title,
            icon=f":material/{entry.icon}:",
            url_path=entry.stem,
            default=entry.stem == "start",
            visibility="hidden" if hidden else "visible",
        )
        sections[entry.section].append(page)
    return st.navigation(sections, position="sidebar" if shown else "hidden", expanded=True)


def _ask_for_code() -> None:
    st.title("Join the class")
    ui.say("Type the class code that your teacher shows, or scan the QR code beside it.")
    if WRONG_CODE in st.query_params:
        ui.say("That is not the class code. Check it, and try again.", "error")
    st.html(_CODE_FORM)
    ui.say("A cookie remembers that you have joined, so your browser must allow it.", "small")


def _has_something_to_show(entry: MenuEntry) -> bool:
    if entry.needs is None or _shows_marks():
        return entry.suits_marks
    from assess_core.findings.details.training import trained

    shown = visit.current().current
    evaluations = shown.result.evaluations if shown else ()
    return any(entry.needs != "training" or trained(each) for each in evaluations)


def _foot(stem: str) -> None:
    """Lead to the next page of the menu that has something to show."""
    section, following = PAGES[stem].section, next(filter(_has_something_to_show, after(stem)))
    if section == HIDDEN or not following.purpose or shared_study.hides(following.stem):
        return
    st.divider()
    with st.container(horizontal=True, gap="large"):
        ui.link(following.stem, f"Next: **{following.title}**, {following.purpose}")
        if section == LEARN:
            ui.link("lessons", "All the lessons")
