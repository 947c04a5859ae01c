"""Undoing a decision from beside the answer."""

from collections.abc import Sequence

import streamlit as st

from assess_core.errors import AssessError, Choice
from assess_core.findings.question import Question
from assess_core.options import options_of
from assess_core.output.sections.blocks import Tone
from pages._shared import ui
from pages._shared.controls import decisions, runs, workspace
from pages._shared.session import visit

_AGAIN = "make the result again"


def _is_of_question(choice: Choice) -> bool:
    return choice.settings.keys() <= options_of(Question).keys()


def _undo(choice: Choice) -> None:
    if _is_of_question(choice):
        st.session_state.question.change(**choice.settings)
    else:
        decisions.choose(workspace.table_settings(visit.own()), choice)
        st.session_state[_AGAIN] = True


def line(text: str, tone: Tone, offered: Sequence[Choice]) -> None:
    """A choice about the data needs the table and the settings that gave this result."""
    owner = visit.current()
    entry = owner.current
    if st.session_state.page == "predict":  # these are about the new file
        ui.say(text, tone)
        return
    remade = entry and entry.signature and entry.signature == workspace.signature(owner)
    usable = [each for each in offered if each.settings and (remade or _is_of_question(each))]
    decisions.line(text, tone, usable, text, _undo)


def follow_up() -> None:
    """Make the result again after such a choice. If a check asks something, go to Data."""
    if st.session_state.pop(_AGAIN, False):
        try:
            if workspace.holds(visit.own()) != "examples":
                runs.judge_made_elsewhere()
            runs.start_experiment()
        except AssessError:
            ui.go_to("data")
