"""The top of every result page: which result, which question, and whether it is still current."""

from functools import partial
from typing import Any

import streamlit as st

from assess_core.errors import AssessError
from assess_core.experiment.evaluation import Result
from assess_core.findings import wording
from assess_core.findings.findings import Findings
from assess_core.findings.question import CONFIDENCE, MARGIN, Question
from assess_core.findings.rankings import Rankings
from assess_core.findings.summary import answer
from assess_core.output import tables
from assess_core.stats.metrics import METRICS
from pages._shared import runs, ui, visit, widgets, workspace
from pages._shared.visit import Entry

Store = dict[str, Any]
_POSITIVE_HELP = (
    "The class that you are looking for. Precision, recall, F and the curves are about it."
)


def _entry_or_stop(title: str) -> Entry:
    owner = visit.current()
    waiting = owner.job is not None and owner.job.replaces
    if owner.current is not None and not waiting:
        return owner.current
    st.title(title)
    if waiting:
        ui.say("The results appear here when the run ends. You can look at other pages meanwhile.")
        st.stop()
    ui.say("There are no results yet. Try the example, or bring your own data.")
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("Run the example", type="primary", icon=":material/play_arrow:"):
            runs.start_example()
        ui.link("data", "Use my own data")
    st.stop()


def _asked(result: Result, question: Store) -> Findings | Rankings:
    """A test or metric that the rest of the question has ruled out goes back to its default."""
    for dispensable in ("test", "metric"):
        try:
            return answer(result, Question(**question))
        except AssessError:
            question.pop(dispensable, None)
    try:
        return answer(result, Question(**question))
    except AssessError as error:
        ui.say(str(error), "error")
        _history()
        st.stop()


def _history() -> None:
    owner = visit.current()
    if len(owner.results) > 1:

        def reopen(entry: Entry) -> None:
            owner.current = entry

        labels = {entry: entry.label for entry in owner.results}
        store = owner.part("history")
        store["entry"] = owner.current
        widgets.select(
            "Result",
            labels,
            store,
            "entry",
            then=reopen,
            width=230,
            help="Earlier runs of this visit.",
        )


def _controls(
    found: Findings | Rankings, question: Store, *, metric: bool, one_class: bool
) -> None:
    offered = (
        found.metrics
        if isinstance(found, Findings)
        else found.parts[0].metrics
        if found.parts
        else ()
    )
    if metric and offered:
        titles = {each.key: each.title for each in offered}
        help_text = METRICS[found.metric.key].help
        widgets.select(
            "Metric", titles, question, "metric", found.metric.key, width=190, help=help_text,
            then=lambda _: question.pop("margin", None),  # it was in the last metric's units
        )  # fmt: skip
    if isinstance(found, Findings) and found.evaluation.design != "counts":
        evaluation = found.evaluation
        averaged = not (evaluation.two_class or one_class)
        classes: dict[str | None, str] = {None: "All, averaged"} if averaged else {}
        classes |= {label: label for label in evaluation.classes}
        default = found.positive or (None if averaged else evaluation.positive)
        widgets.select(
            "Positive class", classes, question, "positive", default, width=170,
            help=_POSITIVE_HELP, then=lambda _: question.update(average=None, threshold=None),
        )  # fmt: skip


def _heading(title: str) -> Any:
    row = st.container(horizontal=True, vertical_alignment="bottom")
    row.title(title, width="stretch")
    return row


def _staleness(entry: Entry) -> None:
    if entry.signature is not None and entry.signature != workspace.signature(visit.current()):
        ui.say(
            "These results no longer match the settings on the Data and Experiment pages. "
            "Run again to bring them up to date.",
            "warning",
        )


def entry() -> Entry:
    """The result on screen, once `begin` has found one."""
    current = visit.current().current
    assert current is not None
    return current


def question() -> Store:
    """The fields of the question on screen, for a page's own controls to change."""
    return st.session_state.question


def view() -> Store:
    """How the result on screen is being looked at: which learner, which tab."""
    return entry().settings.setdefault("view", {})


def begin(title: str, *, metric: bool = True) -> Findings | Rankings:
    opened = _entry_or_stop(title)
    asked = st.session_state.question = opened.settings.setdefault("question", {})
    heading, found = _heading(title), _asked(opened.result, asked)
    with heading:
        _history()
        _controls(found, asked, metric=metric, one_class=False)
    ui.say(tables.context(found), "small")
    _staleness(opened)
    return found


def begin_one(title: str, *, metric: bool = True, one_class: bool = False) -> Findings:
    """For pages about the predictions on one data set. Of many data sets, the user picks one."""
    opened = _entry_or_stop(title)
    heading, result, asked = (
        _heading(title),
        opened.result,
        opened.settings.setdefault("question", {}),
    )
    with heading:
        _history()
        if parts := {each: each.name for each in getattr(result, "evaluations", ())}:
            result = widgets.select("Data set", parts, view(), "data set", width=190)
            asked = opened.settings.setdefault(f"question on {result.name}", {})
    found = _asked(result, asked)
    if not isinstance(found, Findings):
        ui.say("A table of scores holds no predictions, so this page has nothing to show for it.")
        ui.link("summary", "See the ranking on the Summary")
        st.stop()
    st.session_state.question = asked
    with heading:
        _controls(found, asked, metric=metric, one_class=one_class)
    shown = (
        found.asking(positive=found.positive or found.evaluation.positive) if one_class else found
    )
    ui.say(tables.context(shown), "small")
    _staleness(opened)
    ui.notices(notice for notice in found.notices if notice.serious)
    return found


def learner(names: list[str] | tuple[str, ...], **options: Any) -> str:
    """The learner that a page looks at; the choice carries over between pages."""
    return widgets.select("Learner", names, view(), "learner", **{"width": 260} | options)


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
        view(),
        "margin",
        asked.get("margin") and round(asked["margin"] * unit, 9),
        then=lambda typed: asked.update(margin=max(typed / unit, MARGIN.lowest) if typed else None),
        step=0.5 if in_points else 0.005,
        placeholder="None",
        help=MARGIN.help,
        width=240,
    )
