"""Studies that come from elsewhere: by a link, or as a file. Light to import."""

from collections.abc import Callable
from dataclasses import asdict
from functools import lru_cache
from typing import TYPE_CHECKING, Any
from urllib.parse import urljoin

import streamlit as st

from assess_core.errors import AssessError
from assess_core.server import uploads
from assess_core.storage.links import LinkStore
from pages._shared import ui
from pages._shared.menu import LEARN, PAGES
from pages._shared.session import background, visit
from pages._shared.session.visit import Entry, Visit

if TYPE_CHECKING:
    from assess_core.output.study.study import Study

PARAMETER = "study"
_STATE = "shared_study"  # where `visit.current` looks
_EDITING = ("start", "data", "experiment", "many", "samples")
_WATCH_SECONDS = 5


def address(token: str) -> str:
    return urljoin(st.context.url or "/", f"summary?{PARAMETER}={token}")


def _entry(study: "Study", label: str) -> Entry:
    settings = {
        "question": asdict(study.question),
        "share": {"title": study.title, "notes": study.notes},
    }
    return Entry(study.result, label, settings=settings, shuffles=list(study.shuffles))


def study_of(entry: Entry) -> "Study":
    """The result on screen, with the question that is now being asked of it."""
    from assess_core.findings.question import Question
    from assess_core.output.study.study import Study

    words = entry.settings.get("share", {})
    return Study(
        entry.result,
        Question(**entry.settings.get("question", {})),
        words.get("title", ""),
        words.get("notes", ""),
        tuple(entry.shuffles),
        scored=entry.unkept.get("scored"),
    )


@lru_cache(maxsize=4)  # a class that follows one link shares one copy
def _stored(store: LinkStore, token: str) -> "Study":
    return store.open(token)


def _kept() -> dict[str, Any]:
    """With the visitor's own things, so that a refresh brings back what they asked of the study."""
    return visit.own().unkept.setdefault("shared study", {})


def _linked(token: str) -> Visit:
    background.wait_for_warm_up()
    store, kept = LinkStore.from_settings(), _kept()
    try:
        store.check(token)
    except AssessError:
        if kept.get("token") == token:  # nothing of a deleted study stays in memory
            kept.clear()
            st.session_state.pop(_STATE, None)
            st.query_params[PARAMETER] = token
            _stored.cache_clear()
        raise
    if kept.get("token") != token:
        study, shared = _stored(store, token), Visit(link=token)
        shared.add(_entry(study, study.heading))
        kept.update(token=token, visit=shared, asked=study.question)
    return kept["visit"]


def _check(token: str) -> None:
    LinkStore.from_settings().check(token)


def _watch(token: str) -> None:
    """A deleted link closes even in a tab that nobody touches."""
    try:
        _check(token)
    except AssessError:
        st.rerun()


def download(label: str, make: Callable[[], bytes | str], ending: str, **options: Any) -> None:
    """A file of the result on screen, named after its title. It is made on the click."""
    from assess_core.output.files import file_stem

    owner = visit.current()
    assert owner.current is not None
    study = study_of(owner.current)

    def content() -> bytes | str:
        if owner.read_only:  # a download does not rerun the page
            _check(owner.link)
        return make()

    name = file_stem(study.title.strip() or study.result.name) + ending
    st.download_button(
        label, content, name, on_click="ignore", icon=":material/download:", **options
    )


def _asks_anew(entry: Entry) -> bool:
    """Whether the visitor's question is no longer the author's."""
    from pages._shared.session import questions

    questions.of_all(entry)
    study, exceptions = study_of(entry), entry.settings.get("exceptions", {})
    asked = _kept()["asked"]
    return any(exceptions.values()) or study.question != asked


def leave() -> None:
    """Go back to the visitor's own work."""
    st.session_state.pop(_STATE, None)
    st.query_params.pop(PARAMETER, None)


def linked_token() -> str | None:
    """A change of page drops the parameter from the address, but not the study."""
    held = st.session_state.get(_STATE)
    return st.query_params.get(PARAMETER) or (held.link if held else None)


def hides(stem: str) -> bool:
    """Whether a page stays out of the menu, since a shared study cannot be changed."""
    return stem in _EDITING and linked_token() is not None


def opens(stem: str) -> bool:
    """Whether a link's token is enough for this page. The lessons compute, so they need more."""
    return linked_token() is not None and stem != "lessons" and PAGES[stem].section != LEARN


def follow_link(stem: str) -> None:
    """Open the study that the address names, and say so at the top of the page."""
    if (token := linked_token()) is None:
        return
    try:
        shared = st.session_state[_STATE] = _linked(token)
    except AssessError as error:
        st.title("A shared study")
        ui.say(str(error), "error")
        if st.button("Go to the start", type="primary"):
            leave()
            ui.go_to("start")
        st.stop()
    if hides(stem):
        st.switch_page(PAGES["summary"].path, query_params={PARAMETER: token})
    if st.query_params.get(PARAMETER) != token:
        st.query_params[PARAMETER] = token
    entry = shared.results[0]
    with st.container(horizontal=True, vertical_alignment="center"):
        changed = _asks_anew(entry)
        own = " You have changed the question, so these results are not the author's." * changed
        ui.say(f"“{entry.label}” is a shared study. It is read-only.{own}", "note")
        if changed:
            forget = _kept().clear
            st.button("Back to the author's question", icon=":material/undo:", on_click=forget)
        if st.button("Leave it", icon=":material/logout:"):
            leave()
            ui.go_to("start")
    with st.container(key="unseen-watch"):
        background.every(_WATCH_SECONDS, stem, lambda: _watch(token))
    if stem == "summary" and (notes := entry.settings["share"]["notes"].strip()):
        with st.expander("Notes from the author", expanded=len(notes) < 400):
            st.text(notes)


def open_study_control() -> None:
    """An uploader that opens a study file as a result of this visit."""
    upload = st.file_uploader("Open a saved study", help="A file that ends in .assess.")
    if upload is None:
        return
    background.wait_for_warm_up()
    from assess_core.storage.studies.file import read_study

    with ui.showing_errors():
        study, owner = read_study(upload.getvalue(), upload.name), visit.own()
        owner.add(_entry(study, study.title or upload.name))
        uploads.release(upload.file_id)
        ui.go_to("summary")
