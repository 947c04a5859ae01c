"""What the checks decided or ask, with a button for each choice."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import streamlit as st

from assess_core.data.checks.leaks import leak_question
from assess_core.data.options import ReadOptions
from assess_core.data.phrases import count
from assess_core.errors import AssessError, Choice, Notice, merged
from assess_core.options import options_of
from assess_core.output.sections.notes import foremost
from pages._shared import ui
from pages._shared.controls import widgets
from pages._shared.session.choices import CHOSEN, TEST_FILE
from pages._shared.session.visit import copied

Settings = dict[str, Any]
_MOST_BUTTONS = 5
_READING = options_of(ReadOptions)


def choose(settings: Settings, choice: Choice) -> None:
    """Put a choice among a table's settings, with what is needed to undo it."""
    changes = {name: v for name, v in choice.settings.items() if name not in _READING}
    changes = merged(settings, changes)
    if "target" in changes:
        changes |= {"truth": changes["target"], "positive": None}
    if reading := {name: v for name, v in choice.settings.items() if name in _READING}:
        changes["reading"] = settings.get("reading", {}) | reading
        for test_file in settings.get(TEST_FILE, ()):  # as the command's flags hold for both
            test_file.settings.setdefault("reading", {}).update(reading)
    earlier = {name: copied(settings.get(name)) for name in changes}
    settings.update(changes)
    about = ", ".join(each for v in choice.settings.values() for each in _names(v))
    words = choice.words if choice.about or not about else f"{choice.label} ({about})"
    settings.setdefault(CHOSEN, []).append({"words": words, "before": earlier})


def _names(value: Any) -> list[str]:
    return list(map(str, value))[:3] if isinstance(value, list) else []


def _take_back(settings: Settings) -> None:
    for name, value in settings[CHOSEN].pop()["before"].items():
        settings[name] = value
        if value is None:
            del settings[name]


def buttons(
    offered: Sequence[Choice], key: str, then: Callable[[Choice], object], icon: str | None = None
) -> None:
    """A label is Markdown, so the user's own names go beside the button."""
    for choice in offered:
        own = f"choice {choice} of {key}"  # a late click must not reach the next in its place
        with st.container(horizontal=True, vertical_alignment="center", width="content"):
            st.button(
                choice.label,
                key=own,
                icon=icon,
                on_click=widgets.callback(own, partial(then, choice), once=True),
            )
            if choice.about:
                st.text(choice.about)


def line(
    text: str, tone: Any, offered: Sequence[Choice], key: str, then: Callable[[Choice], object]
) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        ui.say(text, tone)
        buttons(offered, key, then, ":material/undo:")


def problem(error: AssessError, settings: Settings, place: str = "") -> set[str]:
    """A refusal, or a question with its answers. Gives the setting whose control it needs."""
    ui.say(str(error), "question" if error.choices else "error")
    if not 0 < len(error.choices) <= _MOST_BUTTONS:
        return {error.setting or ""}
    with st.container(horizontal=not any(each.about for each in error.choices)):
        buttons(error.choices, f"question {place} {id(settings)}", partial(choose, settings))
    return set()


@contextmanager
def settling(settings: Settings) -> Iterator[None]:
    """Show a refusal or a question in place of the rest of the block."""
    try:
        yield
    except AssessError as error:
        problem(error, settings)


def notices(found: Iterable[Notice], settings: Settings, place: str = "") -> None:
    """The decisions in view, and the other notes one click away."""
    shown = foremost(found := list(found))
    for number, notice in enumerate(shown):
        tone, key = "warning" if notice.serious else "note", f"{place} {number} {id(settings)}"
        line(notice.text, tone, notice.choices, key, partial(choose, settings))
    if rest := [notice for notice in found if notice not in shown]:
        with st.expander(f"{count(len(rest), 'note')} on the data"):
            ui.notices(rest)


def chosen(settings: Settings) -> None:
    """What the user chose with those buttons. The latest can be taken back."""
    if made := settings.get(CHOSEN):
        key = f"take back {len(made)} {id(settings)}"
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption("You chose:", width="content")
            st.text("; ".join(each["words"] for each in made))
            action = widgets.callback(key, partial(_take_back, settings), once=True)
            label = "Undo" if len(made) == 1 else "Undo the last"
            st.button(label, key=key, on_click=action, type="tertiary", icon=":material/undo:")


def asked_first(found: Iterable[Notice]) -> None:
    """Only the user knows when a column is filled in, and here there is someone to ask."""
    for notice in found:
        if notice.kind == "leak":
            raise leak_question(notice)
