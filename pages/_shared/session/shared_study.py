"""Studies that come from elsewhere: by a link, or as a file. Light to import."""

from dataclasses import asdict, replace
from functools import lru_cache
from typing import TYPE_CHECKING, Any
from urllib.parse import urljoin

import streamlit as st

from assess_core.errors import AssessError
from assess_core.storage.links import LinkStore
from pages._shared.menu import LEARN, PAGES
from pages._shared.session import background, visit
from pages._shared.session.visit import Entry, Visit

if TYPE_CHECKING:
    from assess_core.output.study.study import Study

PARAMETER = "study"
IN_USE = "final_learner"  # among the choices of how a result is viewed
_STATE = "shared_study"  # where `visit.current` looks
_EDITING = ("start", "data", "experiment", "many", "samples")


def address(token: str) -> str:
    return urljoin(st.context.url or "/", f"summary?{PARAMETER}={token}")


def entry_of(study: "Study", label: str) -> Entry:
    """Reading a study has checked its question already."""
    settings = {
        "question": asdict(study.question),
        "share": {"title": study.title, "notes": study.notes},
        "view": {IN_USE: study.chosen_learner} if study.chosen_learner else {},
    }
    return Entry(study.result, label, settings=settings, shuffles=list(study.shuffles))


def study_of(entry: Entry) -> "Study":
    """The result on screen, with the question that is now being asked of it."""
    from assess_core.findings.question import Question
    from assess_core.output.study.study import Study

    words = entry.settings.get("share", {})
    study = Study(
        entry.result,
        Question(**entry.settings.get("question", {})),
        words.get("title", ""),
        words.get("notes", ""),
        tuple(entry.shuffles),
        entry.settings.get("view", {}).get(IN_USE),
        entry.scored,
    )
    # No report may describe the rows that another model scored.
    if entry.scored and entry.scored.model.name != study.in_use:
        return replace(study, scored=None)
    return study


@lru_cache(maxsize=4)  # a class that follows one link shares one copy
def _stored(store: LinkStore, token: str) -> "Study":
    return store.open(token)


def _kept() -> dict[str, Any]:
    """With the visitor's own things, so that a refresh brings back what they asked of the study."""
    return visit.own().unkept.setdefault("shared study", {})


def open_link(token: str) -> Visit:
    """Make the linked study the visit on screen."""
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
        shared.add(entry_of(study, study.heading))
        kept.update(token=token, visit=shared, asked=study.question)
    st.session_state[_STATE] = kept["visit"]
    return kept["visit"]


def check(token: str) -> None:
    LinkStore.from_settings().check(token)


def is_changed(entry: Entry) -> bool:
    """Whether the visitor's question is no longer the author's."""
    exceptions = entry.settings.get("exceptions", {})
    return any(exceptions.values()) or study_of(entry).question != _kept()["asked"]


def forget_changes() -> None:
    _kept().clear()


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
