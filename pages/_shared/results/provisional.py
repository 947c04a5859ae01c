"""What a result page shows while its run is under way."""

import streamlit as st

from assess_core.output.sections.provisional import TITLE, provisional_leaderboard
from pages._shared import ui
from pages._shared.results import sections
from pages._shared.session.visit import Visit

_SECONDS = 0.7  # between two drawings
_CROWDED_SECONDS = 3  # for a run that starts in a queue


def _leaderboard(owner: Visit) -> None:
    so_far = job.run.provisional() if (job := owner.job) else None
    if so_far is None:
        return
    blocks = owner.cache.get("provisional", so_far.stage, lambda: provisional_leaderboard(so_far))
    if blocks:
        st.subheader(TITLE)
    for block in blocks:
        sections.draw_block(block, {})


def draw(owner: Visit) -> None:
    ui.say("The full results appear here when the run ends. You can use other pages meanwhile.")
    if (job := owner.job) and st.session_state.page == "summary":
        seconds = _CROWDED_SECONDS if job.run.progress().ahead > 2 else _SECONDS
        ui.every(seconds, "summary", lambda: _leaderboard(owner))
