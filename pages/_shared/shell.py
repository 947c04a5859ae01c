"""The frame round every page: the menu, the look, and the state of a background run."""

from collections import defaultdict
from pathlib import Path

import streamlit as st

from pages._shared import background, ui, visit
from pages._shared.menu import PAGES

_STYLE = Path(__file__).with_name("style.css")


def run() -> None:
    st.set_page_config(page_icon="⚖️", layout="wide")
    sections = defaultdict(list)
    for entry in PAGES.values():
        if not entry.path.exists():
            continue
        first = entry.stem == "start"
        icon = f":material/{entry.icon}:"
        page = st.Page(entry.path, title=entry.title, icon=icon, url_path=entry.stem, default=first)
        sections[entry.section].append(page)
    page = st.navigation(sections, expanded=True)
    st.set_page_config(page_title=f"{page.title} · Assess")
    st.html(_STYLE)
    with st.sidebar:
        visit.set_cookie()
    _run_state()
    if page.url_path:  # every page but Start needs the heavy libraries
        background.wait_for_warm_up()
    st.session_state.inside_shell = True
    try:
        page.run()
    finally:
        background.warm_up()


def _run_state() -> None:
    owner = visit.current()
    background.collect(owner)
    with st.container():
        if owner.job is not None:
            background.progress(owner)
        elif owner.message:
            with st.container(horizontal=True, vertical_alignment="center"):
                ui.say(owner.message, "error")
                st.button("Dismiss", on_click=setattr, args=(owner, "message", ""))


def enter() -> None:
    """Every page calls this first.

    Streamlit runs a page without app.py when its address is the first that a server is asked for.
    """
    if not st.session_state.pop("inside_shell", False):
        run()
        st.stop()
