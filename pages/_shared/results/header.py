"""The top of every result page: which result, which question, and whether it is still current."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from assess_core._version import __version__
from assess_core.errors import AssessError
from assess_core.experiment.evaluation import Collection, Evaluation
from assess_core.findings import wording
from assess_core.findings.answer import Answer
from assess_core.findings.details import curves
from assess_core.findings.findings import Findings
from assess_core.findings.question import CONFIDENCE, MARGIN, Question
from assess_core.output.sections.section import PAGE, View
from assess_core.output.study.study import Study
from pages._shared import ui
from pages._shared.controls import runs, widgets, workspace
from pages._shared.results import history, sections, undoing
from pages._shared.session import questions, shared_study, visit
from pages._shared.session.visit import Entry

Store = dict[str, Any]
_POSITIVE_HELP = (
    "The class that you are looking for. Precision, recall, F and the curves are about it."
)


def _entry_or_stop(title: str) -> Entry:
    owner = visit.current()
    waiting = owner.waiting
    if owner.current is not None and not waiting:
        return owner.current
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.title(title, width="stretch")
        history.chooser(owner)
    if waiting:
        ui.say("The results appear here when the run ends. You can look at other pages meanwhile.")
        st.stop()
    ui.say("There are no results yet. Try the example, or bring your own data.")
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("Run the example", type="primary", icon=":material/play_arrow:"):
            runs.start_example()
        ui.link("data", "Use my own data")
    st.stop()


def _asked(study: Study, question: Store) -> View:
    """A test or metric that the rest of the question has ruled out goes back to its default."""
    for dispensable in ("test", "metric", None):
        try:
            asked = replace(study, question=Question(**question))
            if question.get("margin") and asked.findings.metrics:
                # It is in this metric's units, so costs or a cut-off must not switch the metric.
                question["metric"] = asked.findings.metric.key
            _ = asked.findings
            return View(asked, PAGE)
        except AssessError as error:
            if error.setting == "best_threshold" and question.pop(error.setting, None):
                ui.say(str(error), "warning")
                return _asked(replace(study, question=Question()), question)
            if dispensable:
                if question.pop(dispensable, None) and dispensable == "metric":
                    question.pop("margin", None)
            else:
                ui.say(str(error), "error")
    st.stop()


def _metric_control(found: Answer) -> None:
    if titles := {each.key: each.label for each in found.metrics}:
        asked = question()
        widgets.select(
            "Metric", titles, asked, "metric", found.metric.key, width=190, help=found.metric.help,
            then=lambda _: asked.pop("margin", None),  # it was in the last metric's units
        )  # fmt: skip


def _class_control(found: Findings, *, one_class: bool) -> None:
    evaluation, asked = found.evaluation, question()
    averaged = not (evaluation.two_class or one_class)
    classes: dict[str | None, str] = {None: "All, averaged"} if averaged else {}
    classes |= {label: label for label in evaluation.classes}
    default = found.positive or (None if averaged else evaluation.positive)
    widgets.select(
        "Positive class", classes, asked, "positive", default, width=170,
        help=_POSITIVE_HELP,
        then=lambda label: asked.update(found.question.about_class(evaluation, label)),
    )  # fmt: skip


def _common_class_control(opened: Entry, evaluations: Sequence[Evaluation]) -> None:
    """Of many data sets, the classes that they all have."""

    before = Question(**question())

    def reset(label: str | None) -> None:
        first, *others = (before.about_class(each, label) for each in evaluations)
        if any(each != first for each in others):  # no one class has had the cut-offs so far
            first |= {"threshold_for": None, "prevalence": None}
        question().update(first)
        opened.settings.pop("exceptions", None)

    first = evaluations[0].classes if evaluations else ()
    if common := [label for label in first if all(label in each.classes for each in evaluations)]:
        classes: dict[str | None, str] = {None: "Each set's own", **{c: c for c in common}}
        widgets.select(
            "Positive class", classes, question(), "positive", width=170, help=_POSITIVE_HELP,
            then=reset,
        )  # fmt: skip


def _staleness(entry: Entry) -> None:
    owner = visit.current()
    if owner.job is None and entry.signature and entry.signature != workspace.signature(owner):
        why = "no longer match the settings on the Data and Experiment pages"
        if (made_with := entry.result.versions.get("Assess")) != __version__:
            why = f"were made by Assess {made_with}, which checked and fitted differently"
        ui.say(f"These results {why}. Run again to bring them up to date.", "warning")


def entry() -> Entry:
    """The result on screen, once `begin` has found one."""
    current = visit.current().current
    assert current is not None
    return current


def question() -> Store:
    """The fields of the question on screen, for a page's own controls to change."""
    return st.session_state.question


def begin(
    title: str,
    *,
    metric: bool = True,
    one_data_set: bool = False,
    one_class: bool = False,
    cutoffs: bool = True,
) -> View:
    """On a page about the predictions on one data set, the user picks one of many."""
    undoing.follow_up()
    opened = _entry_or_stop(title)
    runs.recover_plan(visit.current(), opened)
    asked, study = questions.of_all(opened), shared_study.study_of(opened)
    excepted = False
    heading = st.container(horizontal=True, vertical_alignment="bottom")
    heading.title(title, width="stretch")
    with heading:
        history.chooser(visit.current())
        if one_data_set and len(study.evaluations) > 1:
            sets = {each.name: each for each in study.evaluations}
            name = widgets.select("Data set", list(sets), sections.choices(), "data_set", width=190)
            evaluation = sets[name]
            study = replace(study, result=evaluation)
            asked = questions.of_one(opened, evaluation)
            excepted = bool(questions.exceptions(opened, evaluation))
    if one_data_set and not study.evaluations:
        ui.say("A table of scores holds no predictions, so this page has nothing to show for it.")
        ui.link("summary", "See the ranking on the Summary")
        st.stop()
    st.session_state.question = asked
    view = shown = _asked(study, asked)
    with heading:
        if metric:
            _metric_control(view.found)
        if view.is_of(Findings) and view.found.evaluation.design_info.has_classes:
            _class_control(view.found, one_class=one_class)
        elif isinstance(study.result, Collection):
            _common_class_control(opened, study.evaluations)
    if one_class:
        about_one = curves.for_one_class(view.found).question
        shown = View(replace(study, question=about_one), PAGE)
    sections.draw("top", shown.choosing(cutoffs=cutoffs))  # without them, the page states its own
    _staleness(opened)
    if excepted:
        ui.say(
            "The other data sets cannot take what you chose here, such as the positive class. It "
            "holds for this data set alone, and not for the ranking.",
            "note",
        )
    if one_data_set:
        serious = (notice for notice in view.found.notices if notice.serious)
        ui.notices(notice for notice in serious if cutoffs or notice.kind != "cutoff")
    return view


def confidence_slider() -> None:
    levels = (0.5, 0.68, 0.8, 0.9, 0.95, 0.98, 0.99, 0.999)
    options: Store = {"format_func": wording.level, "help": CONFIDENCE.help, "width": 300}
    widgets.steps("Confidence", levels, question(), "confidence", Question.confidence, **options)


def margin_box(in_points: bool) -> None:
    """Typed in percentage points where the metric is a percentage."""
    asked, unit = question(), 100 if in_points else 1
    widgets.kept(
        partial(st.number_input, min_value=0.0, max_value=1e6, value=None, format="%g"),
        "Gap too small to matter" + " (points)" * in_points,
        widgets.scratch(asked),
        "margin",
        asked.get("margin") and round(asked["margin"] * unit, 9),
        then=lambda typed: asked.update(margin=max(typed / unit, MARGIN.lowest) if typed else None),
        step=0.5 if in_points else 0.005,
        placeholder="None",
        help=MARGIN.help,
        width=240,
    )
