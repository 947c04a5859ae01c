"""Choosing among a visit's results, also while a run is under way."""

from collections.abc import Sequence
from datetime import datetime

import streamlit as st

from assess_core.data.phrases import join
from pages._shared import ui
from pages._shared.controls import widgets
from pages._shared.session.visit import Entry, Visit

_UNDER_WAY = "The run under way"


def _traits(entry: Entry) -> tuple[str, ...]:
    if not entry.result.evaluations:
        return entry.label, "", "", "", ""
    first = entry.result.evaluations[0]
    return (
        entry.label,
        f"predicting “{first.target}”",
        join(each.name for each in first.learners),
        first.description,
        "" if first.seed is None else f"seed {first.seed}",
    )


def labels(entries: Sequence[Entry]) -> dict[Entry, str]:
    """Each result by what sets it apart from the others, which must fit a narrow box."""
    traits = list(map(_traits, entries))
    varies = [len(set(values) - {""}) > 1 for values in zip(*traits, strict=True)]

    def label(entry: Entry, own: tuple[str, ...]) -> str:
        apart = [trait for trait, varied in zip(own, varies, strict=True) if trait and varied]
        made = datetime.fromtimestamp(entry.made)
        words = " · ".join(apart or [entry.label])
        return f"Run {entry.number}: {words} · {made.day} {made:%b, %H:%M}"

    return {entry: label(entry, own) for entry, own in zip(entries, traits, strict=True)}


def chooser(owner: Visit) -> None:
    job = owner.job if owner.job and owner.job.replaces else None
    offered: dict[Entry | None, str] = {None: _UNDER_WAY} if job else {}
    offered.update(labels(owner.results).items())
    if len(offered) < 2:
        return

    def reopen(entry: Entry | None) -> None:
        owner.current = entry or owner.current
        if job:
            job.set_aside = entry is not None

    store = widgets.scratch(owner)
    store["entry"] = None if owner.waiting else owner.current
    widgets.select("Result", offered, store, "entry", then=reopen, width=260)
    if shown := store["entry"]:
        key = f"icon-only result {shown.number}"  # the next result gets a closed box
        with st.popover("Delete", icon=":material/delete:", type="tertiary", key=key):
            ui.say(f"Run {shown.number} goes for good. Your files and other results stay.")
            st.button(
                "Delete this result",
                f"delete result {shown.number}",
                on_click=owner.remove,
                args=(shown,),
            )
