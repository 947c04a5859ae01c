"""The frame round every page: the menu, the look, and the state of a background run."""

from collections import defaultdict
from pathlib import Path

import streamlit as st

from pages._shared import (
    admission,
    background,
    freeing,
    keeping,
    shared_study,
    status,
    tabs,
    ui,
    visit,
)
from pages._shared.menu import HIDDEN, LEARN, PAGES, Entry, after

_HERE = Path(__file__).parent


def run() -> None:
    st.set_page_config(page_icon=_HERE / "icon.svg", layout="wide", initial_sidebar_state=240)
    sections, admitted = defaultdict(list), admission.admitted()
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
        admission.ask_for_code()
    tabs.attach()
    own = visit.own()
    st.session_state.page = stem
    freeing.sweep()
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


def _worth_a_visit(entry: Entry) -> bool:
    if entry.needs is None:
        return True
    from assess_core.findings.training import trained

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
