"""From scores to decisions: thresholds, costs, and whether probabilities can be believed."""

from collections.abc import Iterator
from functools import partial

from assess_core.findings import wording
from assess_core.findings.cutoffs.best import BestThreshold, about_cutoff, best_threshold
from assess_core.findings.details import curves
from assess_core.findings.findings import Findings
from assess_core.output.charts.curves import calibration_chart, operating_chart
from assess_core.output.sections.blocks import Block, Chart, TableBlock, Text
from assess_core.output.sections.curves import drawn
from assess_core.output.sections.mistakes import contingency_chart
from assess_core.output.sections.scores import score_chart
from assess_core.output.sections.section import (
    COMMAND,
    PAGE,
    REPORT,
    FullTable,
    Topic,
    View,
    each_learner,
)
from assess_core.output.tables import numeric as exported
from assess_core.output.tables import worded
from assess_core.output.tables.cutoffs import CUTOFFS
from assess_core.stats.metrics import METRICS

TOPIC = Topic("Decisions", page="decisions")
LEARNER = each_learner(curves.with_curves)


def calibrated(view: View) -> list[str]:
    return curves.with_curves(view.found, probabilities=True)


def _best(found: Findings, view: View) -> BestThreshold:
    return best_threshold(found, view.learner, _rule(view))


def _rule(view: View) -> str:
    """The one in force, or the one that a page suggests."""
    return view.found.question.best_threshold or view.chosen.get("suggested rule", "")


def _ranked(view: View) -> bool:
    return view.found.evaluation.learner(view.learner).ranked


def scored(view: View) -> list[str]:
    return curves.with_curves(view.found)


def _expectation(found: Findings, view: View) -> Iterator[Block]:
    best, level = _best(found, view), wording.level(found.question.confidence)
    yield TableBlock(partial(worded.threshold_table, best, about_cutoff(found)))
    if best.low is None or best.high is None:
        return
    # Fewer digits of a noted cut-off could be a row's own value.
    low, high = map(wording.in_full if _ranked(view) else wording.threshold, (best.low, best.high))
    ends = f"the ranks {low} and {high}" if best.is_rank else f"{low} and {high}"
    yield Text(
        f"On other rows like these, the cut-off would fall between {ends} ({level} interval).",
        "detail",
    )


@TOPIC.section(each=LEARNER, when=_rule, shown=PAGE)
def rule_in_a_sentence(found: Findings, view: View) -> Iterator[Block]:
    cutoff = found.cutoff(view.learner)
    in_force = cutoff is not None and cutoff.rule is not None
    yield Text(
        "A suggestion, not yet in use: " * (not in_force) + _best(found, view).text, "answer"
    )


TOPIC.add(
    "expectation",
    blocks=_expectation,
    heading="What to expect of it",
    each=LEARNER,
    when=_rule,
    shown=PAGE,
    folded=True,
)


@TOPIC.section(
    "The best threshold",
    each=LEARNER,
    when=_rule,
    shown=~PAGE,
    export=FullTable(
        "thresholds", "Best thresholds", lambda view: exported.thresholds(view.study.thresholds)
    ),
)
def threshold(found: Findings, view: View) -> Iterator[Block]:
    yield Text(_best(found, view).text, "answer")
    yield from _expectation(found, view)
    if (cutoff := found.cutoff(view.learner)) is None or cutoff.rule is None:
        yield Text("The other results are made at the threshold that was given.", "detail")


@TOPIC.section(
    "Table of cut-offs",
    each=LEARNER,
    when=lambda view: view.medium is not REPORT or view.found.question.sets_cutoffs,
    shown=~COMMAND,
    folded=True,
    export=FullTable("cutoffs", "Cut-offs", lambda view: CUTOFFS.full(view.found, scored(view))),
)
def cutoffs(found: Findings, view: View) -> Iterator[Block]:
    yield TableBlock(partial(CUTOFFS.worded, found, view.learner), long=True)
    yield Text(
        f"Each line calls a row “{curves.for_one_class(found).positive}” at that cut-off, with "
        f"{wording.level(found.question.confidence)} intervals. A line picked by eye looks a "
        "little better here than it will on new rows.",
        "small",
    )


TOPIC.add(
    "by_hand",
    heading="Or set it by hand",
    each=LEARNER,
    when=lambda view: not _ranked(view),
    shown=PAGE,
)


@TOPIC.section(each=LEARNER, when=_ranked, shown=PAGE)
def only_ranks(found: Findings, view: View) -> Iterator[Block]:
    yield Text(
        f"The values of {view.learner} were left out with the data, and ranks stand in for them, 1 "
        "for the lowest. A rule can choose a cut-off. Setting one by hand needs the data.",
        "note",
    )


@TOPIC.section(each=LEARNER, shown=PAGE, half_width=True)
def at_threshold(found: Findings, view: View) -> Iterator[Block]:
    if found.contingency(view.learner) is None:
        how = "Use" if _ranked(view) else "Move the slider, or use"
        yield Text(
            f"These scores are not probabilities, so no threshold is assumed. {how} the one "
            "suggested above.",
            "note",
        )
        return
    yield contingency_chart(found, view)
    found = curves.for_one_class(found)
    scores = [
        f"{metric.with_clinical_name(found.subject(metric))} is "
        + worded.with_interval(metric, found.score(view.learner, metric.key))
        for metric in (METRICS["recall"], METRICS["precision"], METRICS["accuracy"])
    ]
    yield Text(f"As the rows are now called, {wording.listed(scores)}.")


@TOPIC.section(each=LEARNER, shown=PAGE, half_width=True)
def operating_point(found: Findings, view: View) -> Iterator[Block]:
    yield Chart(
        "The threshold's point on the ROC curve",
        partial(operating_chart, curves.for_one_class(found), view.learner),
        "A threshold set here holds on every result page, until you reset it.",
    )


@TOPIC.section(page="decisions/costs", shown=PAGE)
def costs(found: Findings, view: View) -> Iterator[Block]:
    by_cost = curves.for_one_class(found).on_metric("cost")
    yield Text(by_cost.headline, "answer")
    yield score_chart(by_cost)
    statements = (verdict.statement for verdict in by_cost.leading_verdicts[:3])
    yield from (Text(each) for each in statements if each != by_cost.headline)
    yield Text(
        "Once a cost is changed, expected cost is on offer as a metric on the other pages.", "small"
    )


@TOPIC.section(page="decisions/calibration", when=calibrated, shown=PAGE)
def best_calibrated(found: Findings, view: View) -> Iterator[Block]:
    yield Text(curves.for_one_class(found).on_metric("brier").headline, "answer")


@TOPIC.section("Calibration", page="decisions/calibration", when=calibrated, shown=~COMMAND)
def calibration(found: Findings, view: View) -> Iterator[Block]:
    names, remark = drawn(found, view.chosen.get("curves") or calibrated(view))
    yield Chart(
        "Calibration",
        partial(calibration_chart, curves.for_one_class(found), names),
        "Of the rows given a 70% chance, 70% should be positive. A model that keeps its word "
        "follows the dotted line." + remark,
    )


@TOPIC.section(
    "Scores of the probabilities",
    page="decisions/calibration",
    when=calibrated,
    shown=~COMMAND,
)
def losses(found: Findings, view: View) -> Iterator[Block]:
    metrics = [metric for metric in METRICS.values() if metric.needs == "probabilities"]
    yield TableBlock(
        partial(worded.loss_table, curves.for_one_class(found), calibrated(view), metrics)
    )
    yield from (Text(f"{metric.title}: {metric.help}", "small") for metric in metrics)
