"""Using a learner: train it on all the rows, and score a new file."""

from dataclasses import replace
from functools import partial
from pathlib import PureWindowsPath
from typing import Any

import streamlit as st

from assess_core.data.options import ReadOptions
from assess_core.errors import AssessError
from assess_core.experiment.learners.learner import distinct_names
from assess_core.experiment.plan import Plan
from assess_core.model.in_use import for_file
from assess_core.model.model import ScoredRows, plan_behind, train_and_score
from assess_core.model.new_rows import InputColumns, NewRows, read_new_rows
from assess_core.model.prediction import Prediction
from assess_core.output.files import file_stem
from assess_core.output.sections.section import View
from assess_core.output.writers.scored_rows import ROW_FORMATS, check_rows, rows_bytes
from pages._shared import ui
from pages._shared.controls import decisions, files, runs, widgets
from pages._shared.results import header, sections
from pages._shared.session import shared_study, visit
from pages._shared.session.visit import Upload, Visit
from pages._shared.shell import frame

frame.enter()
SLOT, ROWS_SHOWN, COLUMNS_SHOWN = "new_rows", 100, 50


def cutoff_label(learner: str) -> str:
    if (cutoff := found.cutoff(learner)) is None:
        return "Choose a cut-off, or a budget of rows"
    return f"Change the cut-off, now {f'for {cutoff.rule.aim}' if cutoff.rule else cutoff.where}"


def new_rows(upload: Upload, plan: Plan, learner: str) -> NewRows:
    reading = ReadOptions(**upload.settings.get("reading", {}))

    def make() -> NewRows:
        return read_new_rows(InputColumns.of(plan, learner), upload.content, reading, upload.name)

    return upload.cache.get(SLOT, (plan, plan.columns_of(plan.learner(learner)), reading), make)


def read(upload: Upload, plan: Plan, learner: str) -> NewRows | None:
    """The checked rows; or the reason why not, with the control that settles it."""
    new = None
    try:
        with st.spinner("Reading the file…"):
            new = new_rows(upload, plan, learner)
        upload.reading_in_view |= {n.setting or "" for n in new.notices if not n.choices}
    except AssessError as error:
        upload.reading_in_view |= decisions.problem(error, upload.settings)
    decisions.chosen(upload.settings)
    return new


def offer_run(plan: Plan, new: NewRows, upload: Upload) -> None:
    """The file's size completes the question of a budget, which may change the recommendation."""

    def keep(_: Visit, outcomes: list[Any]) -> None:
        entry.scored = ScoredRows(rows, *outcomes[0])

    decisions.notices(new.notices, upload.settings)
    asked, learner = for_file(found.question, entry.new_rows), page.learner
    if asked.rule and asked != found.question:
        learner = replace(shared_study.study_of(entry), question=asked).in_use
        text = f"The budget will be judged for this file: {asked.rule.aim}."
        if learner != page.learner:
            text += f" At that share {learner} is recommended, and will be used."
        ui.say(text, "note")
    busy, icon = owner.job is not None, ":material/play_arrow:"
    if st.button("Train and predict", type="primary", icon=icon, disabled=busy):
        if asked != found.question:
            header.question().change(best_threshold=asked.best_threshold)
        rows = new_rows(upload, plan, learner)
        runs.start([train_and_score(plan, learner, rows)], keep, replaces=False)
        st.rerun()


def downloads(view: View) -> None:
    prediction = view.study.prediction
    assert prediction is not None
    stem = file_stem(PureWindowsPath(prediction.scored.new.name).stem)
    ending = "flagged" if prediction.scored.only_flagged else "scored"
    with st.container(horizontal=True, vertical_alignment="center"):
        for place, each in enumerate(ROW_FORMATS.values()):
            try:
                check_rows(prediction.scored.new, each, prediction.listed)
            except AssessError as error:
                ui.say(str(error), "note")
            else:
                st.download_button(
                    f"Download as {each.title}", partial(rows_bytes, prediction, each),
                    f"{stem}-{ending}{each.suffix}", on_click="ignore", icon=":material/download:",
                    type="secondary" if place else "primary",
                )  # fmt: skip
        if prediction.can_list:
            label = "Only the marked rows, the likeliest first"
            widgets.tick(label, sections.choices(), "only_flagged")


def preview(prediction: Prediction) -> None:
    st.subheader("The top of the list" if prediction.scored.only_flagged else "The first rows")
    rows, own = prediction.written.head(ROWS_SHOWN), prediction.scored.new.cells.shape[1]
    # The predictions come forward, beside the first column, which most often names the row.
    rows = rows.iloc[:, [0, *range(own, rows.shape[1]), *range(1, own)][:COLUMNS_SHOWN]]
    ui.table(rows.set_axis(distinct_names(rows), axis=1), height=min(283, 38 + 35 * len(rows)))


def as_wanted(scored: ScoredRows) -> ScoredRows:
    """All the rows, or the list alone."""
    wanted = Prediction(found, scored).can_list and sections.choices().get("only_flagged", False)
    return scored if wanted == scored.only_flagged else replace(scored, only_flagged=wanted)


def use() -> None:
    learner, held = page.learner, owner.uploads.setdefault(SLOT, [])
    plan = plan_behind(found.evaluation, learner)
    ui.link("decisions", cutoff_label(learner))
    if not held:
        ui.say(
            "Upload rows whose class you want to know, with the same input columns. The learner "
            "is trained on all your rows, and you get the file back with its predictions."
        )
        files.uploader(owner, SLOT, "New rows", inherit=False)
        entry.scored, entry.new_rows = None, 0
        return
    files.name_row(owner, SLOT, held, held[0])
    new, scored = read(held[0], plan, learner), page.study.scored
    entry.new_rows = len(new.inputs) if new else 0
    if scored and scored.new is new and for_file(found.question, entry.new_rows) == found.question:
        entry.scored = as_wanted(scored)
        view = replace(page, study=replace(page.study, scored=entry.scored))
        sections.draw("predict", view, below={"applied": downloads})
        preview(Prediction(found, entry.scored))
    else:
        entry.scored = None  # the report must not describe another learner or file
        if new:
            offer_run(plan, new, held[0])
    files.reading_controls(held[0])


page = header.begin("Predict", metric=False, one_data_set=True, cutoffs=False)
found, owner, entry = page.found, visit.current(), header.entry()
if owner.read_only:
    ui.say("A shared study cannot train a model. Run again on your own data to see this.", "note")
else:
    with ui.showing_errors():
        use()
