"""The list of recent work on the Start page. Light to import."""

from datetime import datetime

import streamlit as st

from assess_core.data.phrases import count
from assess_core.output.work_store import LONGEST_NAME, Work, WorkStore
from pages._shared import background, keeping, snapshots, tabs, ui, visit
from pages._shared.visit import Visit

_IN_VIEW = 3


def _open(store: WorkStore, work: Work) -> None:
    with st.spinner("Opening…"):
        background.wait_for_warm_up()
        opened = keeping.find(store.browser, work.id)
    tabs.switch_to(opened)
    ui.go_to("summary" if opened.results or opened.job else "data")


def _line(store: WorkStore, work: Work) -> None:
    used, here = datetime.fromtimestamp(work.used), " · open here" * (work.id == visit.own().id)
    with ui.mendable(), st.container(horizontal=True, vertical_alignment="center"):
        with st.container(gap=None):
            ui.say(work.name)
            ui.say(f"{work.summary} · {used.day} {used:%b, %H:%M}{here}", "small")
        with st.container(horizontal=True, vertical_alignment="center", width="content"):
            if st.button("Open", key=f"open {work.id}"):
                _open(store, work)
            # A new name makes a new key, which closes the box.
            box = st.popover("Rename", type="tertiary", key=f"rename {work.id} {work.name}")
            with box, st.form(f"naming {work.id}", border=False):
                name = st.text_input("Name", work.name, max_chars=LONGEST_NAME)
                if st.form_submit_button("Save the name"):
                    store.rename(work.id, name)
                    st.rerun()
            with st.popover("Delete", type="tertiary", key=f"ask {work.id}"):
                ui.say("Its files, settings and results go for good. Links to it stay.")
                if st.button("Delete this work", key=f"delete {work.id}"):
                    keeping.delete(store, work.id)
                    st.rerun()


def listing() -> None:
    owner = visit.own()
    store = WorkStore.from_settings(owner.token)
    if store is None or not (works := store.recent()):
        return
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.subheader("Recent work", width="stretch")
            at_hand = not (snapshots.is_empty(owner) or owner.unsaved)
            if at_hand and st.button("Start new work", help="What is open now stays in this list."):
                tabs.switch_to(Visit())
                ui.go_to("data")
        for work in works[:_IN_VIEW]:
            _line(store, work)
        if older := works[_IN_VIEW:]:
            fold = st.expander(f"{len(older):,} more", key="older work", on_change="rerun")
            with fold:
                for work in older if fold.open else ():
                    _line(store, work)


def terms() -> str:
    """What is kept, for how long, and who can open it."""
    if (store := WorkStore.from_settings(visit.own().token)) is None:
        return "Your work is not kept: it ends when Assess stops."
    who = "" if store.personal else ", for this browser alone"
    return (
        f"Files, settings and results are kept there{who} until {count(store.days, 'day')} after "
        f"their last use, up to {store.cap_mb:,g} MB in all. Then your oldest work goes first."
    )
