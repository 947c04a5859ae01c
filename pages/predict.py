"""Using a learner on new rows: one that is trained here on all the rows, or a saved one."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from assess_core.experiment.plan import Plan
from assess_core.model.columns import InputColumns
from assess_core.model.in_use import for_file
from assess_core.model.model import plan_behind
from assess_core.model.new_rows import NewRows
from assess_core.model.prediction import Prediction
from assess_core.model.scored import ScoredRows, Wanted, train_and_score
from pages._shared import ui
from pages._shared.controls import decisions, files, runs
from pages._shared.results import header, saved_model, scoring, sections
from pages._shared.session import shared_study, visit
from pages._shared.session.visit import Upload, Visit
from pages._shared.shell import frame

frame.enter()
INVITATION = (
    "Upload rows whose class you want to know, with the same input columns. The learner is "
    "trained on all your rows, and you get the file back with its predictions."
)


def cutoff_label(learner: str) -> str:
    if (cutoff := found.cutoff(learner)) is None:
        return "Choose a cut-off, or a budget of rows"
    return f"Change the cut-off, now {f'for {cutoff.rule.aim}' if cutoff.rule else cutoff.where}"


def new_rows(upload: Upload, plan: Plan, learner: str) -> NewRows:
    key = plan, plan.columns_of(plan.learner(learner))
    return scoring.new_rows(upload, key, partial(InputColumns.of, plan, learner))


def offer_run(plan: Plan, new: NewRows, upload: Upload) -> None:
    """The file's size completes the question of a budget, which may change the recommendation."""

    def keep(_: Visit, said: list[Any]) -> None:
        entry.scored = ScoredRows.of(rows, said[0], Wanted())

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


def use() -> None:
    plan = plan_behind(found.evaluation, learner := page.learner)
    ui.link("decisions", cutoff_label(learner))
    if (upload := scoring.file_held(owner, INVITATION)) is None:
        entry.scored, entry.new_rows = None, 0
        return
    new = scoring.checked(upload, partial(new_rows, upload, plan, learner))
    entry.new_rows, scored = len(new.inputs) if new else 0, page.study.scored
    if scored and scored.new is new and for_file(found.question, entry.new_rows) == found.question:
        prediction = scoring.as_wanted(Prediction.of(found, scored), sections.choices())
        entry.scored = prediction.scored
        scoring.show(prediction, upload, sections.choices())
    else:
        entry.scored = None  # the report must not describe another learner or file
        if new:
            offer_run(plan, new, upload)
    files.reading_controls(upload)


if saved_model.is_in_use(owner := visit.current()):
    with ui.showing_errors():
        saved_model.use(owner)
    st.stop()  # the pages that follow are about a result
page = header.begin("Predict", metric=False, one_data_set=True, cutoffs=False)
found, entry = page.found, header.entry()
saved_model.switch(owner)
if owner.read_only:
    ui.say("A shared study cannot train a model. Run again on your own data to see this.", "note")
else:
    with ui.showing_errors():
        use()
        saved_model.offer(owner, entry, found, page.learner)
