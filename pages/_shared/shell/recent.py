"""The Start page's list of recent work, and what it says of where data goes. Light to import."""

import os
from dataclasses import replace
from datetime import datetime

import streamlit as st

from assess_core.data.limits import MEGABYTE
from assess_core.data.phrases import count
from assess_core.errors import AssessError
from assess_core.storage.settings import FullError, in_classroom
from assess_core.storage.work.store import LONGEST_NAME, Work, WorkStore
from pages._shared import ui
from pages._shared.session import background, keeping, naming, tabs, visit
from pages._shared.session.visit import Visit

_IN_VIEW = 3


def _open(store: WorkStore, work: Work) -> None:
    with st.spinner("Opening…"):
        background.wait_for_warm_up()
        opened = keeping.find(store.browser, work.id)
    tabs.switch_to(opened)
    start = "predict" if opened.uploads.get("model") else "data"
    ui.go_to("summary" if opened.results or opened.job else start)


def _named(works: list[Work]) -> list[Work]:
    """Work of the same name is told apart by what differs between its newest results."""
    apart = naming.apart([(each.name, each.traits) for each in works])
    return [replace(work, traits=own) for work, own in zip(works, apart, strict=True)]


def _details(work: Work) -> str:
    used = datetime.fromtimestamp(work.used)
    details = [work.summary, f"{used.day} {used:%b, %H:%M}"]
    if work.size >= MEGABYTE / 10:
        details.append(f"{work.size / MEGABYTE:,.1f} MB")
    if work.expires:
        expires = datetime.fromtimestamp(work.expires)
        details.append(f"will be deleted on {expires.day} {expires:%b %Y} unless you use it")
    if work.id == visit.own().saved.id:
        details.append("open in this tab")
    return " · ".join(details)


def _line(store: WorkStore, work: Work) -> None:
    with ui.showing_errors(), st.container(horizontal=True, vertical_alignment="center"):
        with st.container(gap=None):
            ui.say(" · ".join([work.name, *work.traits]))
            ui.say(_details(work), "small")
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
                if is_open := work.id == visit.own().saved.id:
                    ui.say("This is the work that is open in this tab.")
                ui.say("This permanently deletes its files, settings and results. Links stay.")
                if st.button("Delete this work", key=f"delete {work.id}"):
                    keeping.delete(store, work.id)
                    if is_open:
                        tabs.switch_to(Visit(store.browser))
                    st.rerun()


def _damage(store: WorkStore) -> None:
    for file in store.file.damaged() if store.browser.is_owner else ():
        with st.container(horizontal=True, vertical_alignment="center"):
            ui.say(
                f"The file of kept work was damaged. Assess saved what it could read, and set the "
                f"file aside as {file}.",
                "note",
            )
            with st.popover("Delete that file", type="tertiary", key=f"ask {file.name}"):
                ui.say("Any work that an expert could still recover from it will be lost.")
                if st.button("Delete the damaged file", key=f"delete {file.name}"):
                    try:
                        file.unlink(missing_ok=True)
                    except OSError:
                        raise AssessError("It is read-only, or open in another program.") from None
                    st.rerun()


def listing() -> None:
    owner = visit.own()
    if (store := WorkStore.from_settings(owner.browser)) is None:
        return
    works = _named(keeping.recent(store))
    _damage(store)
    if not works:
        return
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.subheader("Recent work", width="stretch")
            help_text = "What is open now stays in this list."
            if not owner.is_empty and st.button("Start new work", help=help_text):
                tabs.switch_to(Visit(owner.browser))
                ui.go_to("data")
        in_view = len(works) if isinstance(owner.unsaved, FullError) else _IN_VIEW
        for work in works[:in_view]:
            _line(store, work)
        if older := works[in_view:]:
            fold = st.expander(f"{len(older):,} more", key="older work", on_change="rerun")
            with fold:
                for work in older if fold.open else ():
                    _line(store, work)


def whose() -> None:
    """Someone who lost the key would otherwise think that their work is gone."""
    is_owner = visit.own().browser.is_owner
    if is_owner and in_classroom():
        ui.link("classroom", "Show the class code on the projector")
    elif not (is_owner or in_classroom()):
        ui.say(
            "You are a visitor, and see only what this browser did. If you started Assess, open "
            "the address with the key that it printed to see all your work.",
            "small",
        )


def terms() -> str:
    """Where the data goes, what is kept, for how long, and who can open it."""
    browser = visit.own().browser
    where = "Nothing is sent anywhere else."
    if scheduler := os.environ.get("ASSESS_SCHEDULER"):
        cluster = f"the cluster at {scheduler}" if browser.is_owner else "a cluster of computers"
        where = f"A table that you run learners on is sent to {cluster}, which does the fitting."
    if (store := WorkStore.from_settings(browser)) is None:
        return (
            f"Your work is not kept: the computer that runs Assess forgets it on stopping. {where}"
        )
    who = "in any browser that has your key" if browser.is_owner else "in this browser alone"
    until = "until you delete them"
    if store.days and not browser.is_owner:
        until = f"until {count(store.days, 'day')} after their last use"
    return (
        "Your files, settings and results are kept on the computer that runs Assess "
        f"{until}. They open {who}, and have {store.room_mb:,g} MB of room. {where}"
    )
