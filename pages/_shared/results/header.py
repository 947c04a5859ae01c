"""The top of every result page: which result, which question, and whether it is still current."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Any, Literal

import streamlit as st

from assess_core._version import __version__
from assess_core.errors import AssessError
from assess_core.experiment.evaluation import Collection, Evaluation, MarkSheet
from assess_core.findings import wording
from assess_core.findings.answer import Answer
from assess_core.findings.details import curves
from assess_core.findings.findings import Findings
from assess_core.findings.question import CONFIDENCE
from assess_core.model.in_use import warning_against
from assess_core.output.files import file_stem
from assess_core.output.sections.section import PAGE, View
from assess_core.output.study.study import Study
from pages._shared import ui
from pages._shared.controls import runs, widgets, workspace
from pages._shared.menu import PAGES, USE
from pages._shared.results import provisional, sections, undoing
from pages._shared.session import naming, shared_study, visit
from pages._shared.session.questions import QuestionStore
from pages._shared.session.visit import Entry, Visit

_POSITIVE_HELP = (
    "The class that you are looking for. Precision, recall, F and the curves are about it."
)
_IN_USE_HELP = (
    "The one that Decisions sets a cut-off for, and Predict applies to new rows. It is the "
    "recommended one until you choose. Your choice then stays."
)


def _labels(entries: Sequence[Entry]) -> dict[Entry, str]:
    """Each result by what sets it apart from the others, which must fit a narrow box."""
    apart = naming.apart([(each.label, naming.traits(each.result)) for each in entries])
    several = len({each.label for each in entries}) > 1

    def label(entry: Entry, own: list[str]) -> str:
        words = " · ".join([entry.label, *own] if several or not own else own)
        made = datetime.fromtimestamp(entry.made)
        return f"Run {entry.number}: {words} · {made.day} {made:%b, %H:%M}"

    return {entry: label(entry, own) for entry, own in zip(entries, apart, strict=True)}


def _result_control(owner: Visit) -> None:
    """Choose among the results, also while a run is under way."""
    job = owner.job if owner.job and owner.job.replaces else None
    offered: dict[Entry | None, str] = {None: "The run under way"} if job else {}
    offered.update(_labels(owner.results).items())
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
            ui.say(f"This deletes run {shown.number} permanently. Files and other results stay.")
            st.button(
                "Delete this result",
                f"delete result {shown.number}",
                on_click=owner.remove,
                args=(shown,),
            )


def _entry_or_stop(title: str) -> Entry:
    owner = visit.current()
    waiting = owner.waiting
    if owner.current is not None and not waiting:
        return owner.current
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.title(title, width="stretch")
        _result_control(owner)
    if waiting:
        provisional.draw(owner)
        st.stop()
    ui.say("There are no results yet. Try the example, or use your own data.")
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("Run the example", type="primary", icon=":material/play_arrow:"):
            runs.start_example()
        ui.link("data", "Use my own data")
    st.stop()


def _metric_control(found: Answer) -> None:
    if titles := {each.key: each.label for each in found.metrics}:
        used = found.metric
        widgets.select("Metric", titles, question(), "metric", used.key, width=190, help=used.help)


def _look_control(view: View) -> View:
    """Another metric for this page alone. The question, and so the recommendation, stays."""
    found, page = view.found, st.session_state.page
    looks, shown = sections.choices().setdefault("looks", {}), widgets.scratch(question())
    titles = {each.key: each.label for each in found.metrics}
    shown["look"] = key = widgets.chosen(looks, page, titles, found.metric.key)
    looked = found.on_metric(key)
    help_text = f"{looked.metric.help} The recommendation is still by {found.metric.noun}."
    keep = partial(looks.__setitem__, page)
    widgets.select("Metric shown here", titles, shown, "look", then=keep, width=190, help=help_text)
    return replace(view, study=replace(view.study, question=looked.question))


def _in_use_control(study: Study) -> None:
    name, made = study.in_use, study.findings.recommendation
    names = {each: each for each in (*study.learners, name)}
    if made and len(names) > 1:
        names[made.learner] = f"{made.learner} (recommended)"
    label, store = f"{study.result.noun.title()} in use", sections.choices()
    widgets.select(label, names, store, shared_study.IN_USE, name, width=310, help=_IN_USE_HELP)


def _deciding(whole: Study, part: Study) -> Study:
    """The model in use is one choice for all the data sets, unless too few of them have scores."""
    try:
        _ = whole.findings
    except AssessError:
        return part
    return whole


def _class_control(classes: dict[str | None, str], default: str | None = None) -> None:
    widgets.select(
        "Positive class", classes, question(), "positive", default, width=170, help=_POSITIVE_HELP
    )


def _class_of_one_set(found: Findings, *, one_class: bool) -> None:
    evaluation = found.evaluation
    averaged = not (evaluation.two_class or one_class)
    classes: dict[str | None, str] = {None: "All, averaged"} if averaged else {}
    classes |= {label: label for label in evaluation.classes}
    _class_control(classes, found.positive or (None if averaged else evaluation.positive))


def _class_of_many_sets(evaluations: Sequence[Evaluation]) -> None:
    """Only the classes that they all have."""
    first = evaluations[0].classes if evaluations else ()
    if common := [label for label in first if all(label in each.classes for each in evaluations)]:
        _class_control({None: "Each set's own", **{label: label for label in common}})


def _remark(entry: Entry) -> None:
    if entry.remark:
        with st.container(horizontal=True, vertical_alignment="center"):
            ui.say(entry.remark, "warning")
            dismiss = widgets.callback("dismiss remark", partial(setattr, entry, "remark", ""))
            st.button("Dismiss", "dismiss remark", on_click=dismiss)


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


def question() -> QuestionStore:
    """The question on screen. A page binds its controls to it, or changes it in a callback."""
    return st.session_state.question


def begin(
    title: str,
    *,
    metric: bool | Literal["look"] = True,
    one_data_set: bool = False,
    one_class: bool = False,
    cutoffs: bool = True,
) -> View:
    """On a page about the predictions on one data set, the user picks one of many.

    On a page that uses a model, the view's learner is the one in use.
    """
    undoing.follow_up()
    opened = _entry_or_stop(title)
    runs.recover_plan(visit.current(), opened)
    study = whole = shared_study.study_of(opened)
    data_set = None
    heading = st.container(horizontal=True, vertical_alignment="bottom")
    heading.title(title, width="stretch")
    with heading:
        _result_control(visit.current())
        if one_data_set and len(study.evaluations) > 1:
            sets = {each.name: each for each in study.evaluations}
            name = widgets.select("Data set", list(sets), sections.choices(), "data_set", width=190)
            data_set = sets[name]
    if isinstance(study.result, MarkSheet):
        if not PAGES[st.session_state.page].suits_marks:
            ui.say("Marks have no classes and no trained model, so this page has nothing to show.")
            ui.link("summary", "See the result on the Summary")
            st.stop()
        metric = False  # the mean is the only one
    elif one_data_set and not study.evaluations:
        ui.say("A table of scores holds no predictions, so this page has nothing to show for it.")
        ui.link("summary", "See the ranking on the Summary")
        st.stop()
    asked = st.session_state.question = QuestionStore(opened, data_set)
    if data_set:
        study = replace(study, result=data_set, question=asked.question)
    view = shown = View(study, PAGE)
    try:
        found = view.found
    except AssessError as error:  # no question has an answer, as when too many learners failed
        ui.say(str(error), "error")
        st.stop()
    uses = PAGES[st.session_state.page].section == USE and bool(study.evaluations)
    with heading:
        if uses:
            _in_use_control(deciding := _deciding(whole, study))
            view = view.choosing(learner=deciding.in_use)
        if metric == "look":
            view = _look_control(view).choosing(**{"usual learner": _deciding(whole, study).in_use})
        elif metric:
            _metric_control(found)
        if view.is_of(Findings) and found.evaluation.design_info.has_classes:
            _class_of_one_set(found, one_class=one_class)
        elif isinstance(study.result, Collection):
            _class_of_many_sets(study.evaluations)
    _remark(opened)
    if one_class:
        about_one = curves.for_one_class(found).question
        shown = View(replace(study, question=about_one), PAGE)
    sections.draw("top", shown.choosing(cutoffs=cutoffs))  # without them, the page states its own
    _staleness(opened)
    if asked.exceptions:
        ui.say(
            "A choice that you made here, such as the positive class, does not fit the other data "
            "sets. It holds for this data set alone, and not for the ranking.",
            "note",
        )
    if one_data_set:
        serious = [notice for notice in found.notices if notice.serious]
        if uses:  # the page itself says what is wrong with the cut-off of the model in use
            serious = [n for n in serious if n.kind != "cutoff" or (cutoffs and not n.columns)]
        ui.notices(serious)
    if uses and (against := warning_against(deciding.findings, view.learner)):
        ui.say(against, "warning")
    return view


def confidence_slider() -> None:
    widgets.steps(
        "Confidence",
        (0.5, 0.68, 0.8, 0.9, 0.95, 0.98, 0.99, 0.999),
        question(),
        "confidence",
        CONFIDENCE.default,
        format_func=wording.level,
        help=CONFIDENCE.help,
        width=300,
    )


def download(label: str, make: Callable[[], bytes | str], ending: str, **options: Any) -> None:
    """A file of the result on screen, named after its title. It is made on the click."""
    owner, study = visit.current(), shared_study.study_of(entry())

    def content() -> bytes | str:
        if owner.read_only:  # a download does not rerun the page, and the link may be gone
            shared_study.check(owner.link)
        return make()

    name = file_stem(study.title.strip() or study.result.name) + ending
    st.download_button(
        label, content, name, on_click="ignore", icon=":material/download:", **options
    )
