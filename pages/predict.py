"""Using a learner: train it on all the rows, and score a new file."""

from functools import partial
from pathlib import PureWindowsPath
from typing import Any

import streamlit as st

from assess_core.data.options import ReadOptions
from assess_core.errors import AssessError
from assess_core.experiment.learners.learner import distinct_names
from assess_core.experiment.plan import Plan
from assess_core.model.model import ScoredRows, plan_behind, train_and_score
from assess_core.model.new_rows import InputColumns, NewRows, read_new_rows
from assess_core.model.prediction import Prediction, default_learner
from assess_core.output.files import file_stem
from assess_core.output.sections.section import View
from assess_core.output.writers.scored_rows import ROW_FORMATS, check_rows, rows_bytes
from pages._shared import ui
from pages._shared.controls import decisions, files, runs, widgets
from pages._shared.results import header, sections
from pages._shared.session import visit
from pages._shared.session.visit import Upload, Visit
from pages._shared.shell import frame

frame.enter()
SLOT, ROWS_SHOWN, COLUMNS_SHOWN = "new_rows", 100, 50


def cutoff_label(learner: str) -> str:
    if (cutoff := found.cutoff(learner)) is None:
        return "Choose a cut-off, or a budget of rows"
    return f"Change the cut-off, now {f'for {cutoff.rule.aim}' if cutoff.rule else cutoff.where}"


def pick_learner() -> str:
    recommended = default_learner(found)
    names = {each.name: each.name for each in found.evaluation.working}
    if len(names) > 1:
        names[recommended] += " (recommended)"
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        name = widgets.select(
            "Learner", names, sections.choices(), "final_learner", recommended, width=360
        )
        ui.link("decisions", cutoff_label(name))
    return name


def read(upload: Upload, plan: Plan, learner: str) -> NewRows | None:
    """The checked rows; or the reason why not, with the control that settles it."""
    reading, new = upload.settings.get("reading", {}), None

    def make() -> NewRows:
        columns = InputColumns.of(plan, learner)
        return read_new_rows(columns, upload.content, ReadOptions(**reading), upload.name)

    try:
        with st.spinner("Reading the file…"):
            new = upload.cache.get(SLOT, (plan, learner, ReadOptions(**reading)), make)
        upload.reading_in_view |= {n.setting or "" for n in new.notices if not n.choices}
    except AssessError as error:
        upload.reading_in_view |= decisions.problem(error, upload.settings)
    decisions.chosen(upload.settings)
    return new


def offer_run(plan: Plan, learner: str, new: NewRows, upload: Upload) -> None:
    def keep(_: Visit, outcomes: list[Any]) -> None:
        entry.scored = ScoredRows(new, *outcomes[0])

    decisions.notices(new.notices, upload.settings)
    busy, icon = owner.job is not None, ":material/play_arrow:"
    if st.button("Train and predict", type="primary", icon=icon, disabled=busy):
        runs.start([train_and_score(plan, learner, new)], keep, replaces=False)
        st.rerun()


def downloads(view: View) -> None:
    prediction = view.study.prediction
    assert prediction is not None
    stem = file_stem(PureWindowsPath(prediction.scored.new.name).stem)
    with st.container(horizontal=True):
        for place, each in enumerate(ROW_FORMATS.values()):
            try:
                check_rows(prediction.scored.new, each)
            except AssessError as error:
                ui.say(str(error), "note")
            else:
                st.download_button(
                    f"Download as {each.title}", partial(rows_bytes, prediction, each),
                    f"{stem}-scored{each.suffix}", on_click="ignore", icon=":material/download:",
                    type="secondary" if place else "primary",
                )  # fmt: skip


def preview(prediction: Prediction) -> None:
    st.subheader("The first rows")
    rows, own = prediction.written.head(ROWS_SHOWN), prediction.scored.new.cells.shape[1]
    # The predictions come forward, beside the first column, which most often names the row.
    rows = rows.iloc[:, [0, *range(own, rows.shape[1]), *range(1, own)][:COLUMNS_SHOWN]]
    ui.table(rows.set_axis(distinct_names(rows), axis=1), height=min(283, 38 + 35 * len(rows)))


def use() -> None:
    plan = plan_behind(found.evaluation, default_learner(found))
    learner, held = pick_learner(), owner.uploads.setdefault(SLOT, [])
    if not held:
        ui.say(
            "Upload rows whose class you want to know, with the same input columns. The learner "
            "is trained on all your rows, and you get the file back with its predictions."
        )
        files.uploader(owner, SLOT, "New rows", inherit=False)
        entry.scored = None
        return
    files.name_row(owner, SLOT, held, held[0])
    new, scored = read(held[0], plan, learner), page.study.scored
    if scored and scored.new is new:
        sections.draw("predict", page, below={"applied": downloads})
        preview(Prediction(found, scored))
    else:
        entry.scored = None  # the report must not describe another learner or file
        if new:
            offer_run(plan, learner, new, held[0])
    files.reading_controls(held[0])


page = header.begin("Predict", one_data_set=True, cutoffs=False)
found, owner, entry = page.found, visit.current(), header.entry()
if owner.read_only:
    ui.say("A shared study cannot train a model. Run again on your own data to see this.", "note")
else:
    with ui.showing_errors():
        use()
