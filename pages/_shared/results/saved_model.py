"""Model files on the Predict page: saving one, and using one that was opened on Start."""

from functools import partial
from pathlib import PureWindowsPath
from typing import Any

import streamlit as st

from assess_core.errors import AssessError
from assess_core.findings.findings import Findings
from assess_core.model.model import plan_behind
from assess_core.model.new_rows import NewRows
from assess_core.model.prediction import Prediction
from assess_core.model.saved import CONTENTS, SavedModel, rows_warning, train_to_save
from assess_core.model.scored import ScoredRows, Wanted, score
from assess_core.output.files import file_stem
from assess_core.output.writers.html import html_bytes
from assess_core.output.writers.report import Report
from assess_core.storage.models.file import SUFFIX, model_bytes, read_model
from pages._shared import ui
from pages._shared.controls import files, runs, widgets
from pages._shared.results import header, scoring
from pages._shared.session.visit import Entry, Upload, Visit

SLOT = "model"
_SCORED, _ASKED = "scored by the saved model", "asked of the saved model"


def _opened(upload: Upload) -> SavedModel:
    return upload.cache.get(SLOT, None, partial(read_model, upload.content, upload.name))


def _choose(owner: Visit, wanted: bool) -> None:
    owner.uploads[SLOT][0].settings["chosen_at"] = owner.runs if wanted else None


def keep(owner: Visit, upload: Upload) -> None:
    """In place of any earlier one, unless it is refused."""
    _opened(upload)
    owner.uploads[SLOT] = [upload]
    _choose(owner, True)


def is_in_use(owner: Visit) -> bool:
    """From when it is opened or chosen until the next result, or while there is no other."""
    held = owner.uploads.get(SLOT)
    return bool(held and (held[0].settings.get("chosen_at") == owner.runs or not owner.current))


def switch(owner: Visit) -> None:
    if owner.uploads.get(SLOT) and owner.current:
        other = not is_in_use(owner)
        label = "Use the saved model instead" if other else "Use my latest result instead"
        action = widgets.callback(label, partial(_choose, owner, other))
        st.button(label, label, on_click=action, type="tertiary", icon=":material/swap_horiz:")


def _scored(owner: Visit, saved: SavedModel, new: NewRows) -> ScoredRows | None:
    """The work starts by itself, once. After a failure, or beside another run, it takes a click."""

    def finish(visit: Visit, said: list[Any]) -> None:
        visit.unkept[_SCORED] = ScoredRows.of(new, said[0], Wanted())

    if (scored := owner.unkept.get(_SCORED)) and scored.new is new:
        return scored
    idle, fresh = owner.job is None, owner.unkept.get(_ASKED) is not new
    if (idle and fresh) or st.button("Score the rows", type="primary", disabled=not idle):
        owner.unkept[_ASKED] = new
        runs.start([score(saved.model, new)], finish, replaces=False)
        st.rerun()
    return None


def use(owner: Visit) -> None:
    (file,) = held = owner.uploads[SLOT]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.title("Predict", width="stretch")
        switch(owner)
    with st.container(border=True):
        files.name_row(owner, SLOT, held, file)
        saved = _opened(file)
        ui.say(saved.origin if owner.uploads.get(scoring.SLOT) else saved.headline)
    if (upload := scoring.file_held(owner, f"Drop in the rows to score. {saved.needs}")) is None:
        for key in (_SCORED, _ASKED):
            owner.unkept.pop(key, None)
        return
    new = scoring.checked(
        upload, partial(scoring.new_rows, upload, saved, lambda: saved.model.columns)
    )
    if new and (scored := _scored(owner, saved, new)):
        choices = file.settings.setdefault("view", {})
        prediction = scoring.as_wanted(Prediction(saved.validated, scored), choices)
        scoring.show(prediction, upload, choices)
        st.download_button(
            "Download this check as a report",
            lambda: html_bytes(Report.of_prediction(prediction, "", with_data=True)),
            f"{file_stem(PureWindowsPath(upload.name).stem)}-check.html",
            help="It holds no rows, but shows typical values of any column that has changed.",
            on_click="ignore",
            icon=":material/download:",
        )
    files.reading_controls(upload)


def offer(owner: Visit, entry: Entry, found: Findings, name: str) -> None:
    """A button that trains the model, and then one that downloads it."""
    wanted = found.evaluation, found.question, name

    def finish(visit: Visit, saved: list[SavedModel]) -> None:
        try:
            entry.model_file = wanted, model_bytes(saved[0])
        except AssessError as error:
            visit.message = str(error)

    st.subheader("Hand the model on")
    ui.say(
        "A colleague opens its file on Start and scores new rows, with no table and no training."
    )
    warning = rows_warning(plan_behind(found.evaluation, name).learner(name))
    ui.say(warning or CONTENTS, "warning" if warning else "small")
    if (made := entry.model_file) and made[0] == wanted:
        header.download("Download the model", lambda: made[1], SUFFIX, type="primary")
    elif st.button("Save the model", icon=":material/save:", disabled=owner.job is not None):
        runs.start([train_to_save(found, name)], finish, replaces=False)
        st.rerun()
