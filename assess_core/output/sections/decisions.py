"""From scores to decisions: thresholds, costs, and whether probabilities can be believed."""

from collections.abc import Iterator
from functools import partial

from assess_core.findings import curves, wording
from assess_core.findings.findings import Findings
from assess_core.findings.thresholds import best_threshold
from assess_core.output import tables
from assess_core.output.charts.curves import calibration_chart, operating_chart
from assess_core.output.exports import tables as exported
from assess_core.output.sections.blocks import Block, Chart, Table, Text
from assess_core.output.sections.curves import drawn
from assess_core.output.sections.mistakes import contingency_chart
from assess_core.output.sections.scores import score_chart
from assess_core.output.sections.section import (
    COMMAND,
    PAGE,
    FullTable,
    Topic,
    View,
    each_learner,
)
from assess_core.stats.metrics import METRICS

TOPIC = Topic("Decisions", page="decisions")
LEARNER = each_learner(curves.with_curves)


def calibrated(view: View) -> list[str]:
    return curves.with_curves(view.found, probabilities=True)


@TOPIC.section(each=LEARNER, shown=PAGE, half_width=True)
def at_threshold(found: Findings, view: View) -> Iterator[Block]:
    if found.contingency(view.learner) is None:
        yield Text(
            "These scores are not probabilities, so no threshold is assumed. Move the slider, or "
            "take the best one below.",
            "note",
        )
        return
    yield contingency_chart(found, view)
    found = curves.for_one_class(found)
    scores = [
        f"{metric.noun} is {tables.with_interval(metric, found.score(view.learner, metric.key))}"
        for metric in (METRICS["recall"], METRICS["precision"], METRICS["accuracy"])
    ]
    yield Text(f"At this threshold, {wording.listed(scores)}.")


@TOPIC.section(each=LEARNER, shown=PAGE, half_width=True)
def operating_point(found: Findings, view: View) -> Iterator[Block]:
    yield Chart(
        "The threshold's point on the ROC curve",
        partial(operating_chart, curves.for_one_class(found), view.learner),
        "A threshold set here holds on every result page, until you reset it.",
    )


@TOPIC.section(
    "The best threshold",
    each=LEARNER,
    when=lambda view: view.study.threshold_rule,
    export=FullTable(
        "thresholds", "Best thresholds", lambda view: exported.thresholds(view.study.thresholds)
    ),
)
def threshold(found: Findings, view: View) -> Iterator[Block]:
    assert view.study.threshold_rule is not None
    best = best_threshold(found, view.learner, view.study.threshold_rule)
    yield Text(best.text, "answer")
    yield Table(partial(tables.threshold_table, best, found))


@TOPIC.section(page="decisions/costs", shown=PAGE)
def costs(found: Findings, view: View) -> Iterator[Block]:
    by_cost = curves.for_one_class(found).asking(metric="cost")
    yield Text(by_cost.headline, "answer")
    yield score_chart(by_cost)
    statements = (verdict.statement for verdict in by_cost.leading_verdicts[:3])
    yield from (Text(each) for each in statements if each != by_cost.headline)
    yield Text(
        "Once a cost is changed, expected cost is on offer as a metric on the other pages.", "small"
    )


@TOPIC.section(page="decisions/calibration", when=calibrated, shown=PAGE)
def best_calibrated(found: Findings, view: View) -> Iterator[Block]:
    yield Text(curves.for_one_class(found).asking(metric="brier").headline, "answer")


@TOPIC.section(
    "Calibration", page="decisions/calibration", when=calibrated, shown=~COMMAND, half_width=True
)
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
    shown=PAGE,
    half_width=True,
)
def losses(found: Findings, view: View) -> Iterator[Block]:
    metrics = METRICS["brier"], METRICS["log_loss"]
    yield Table(partial(tables.loss_table, curves.for_one_class(found), calibrated(view), metrics))
    yield from (Text(f"{metric.title}: {metric.help}", "small") for metric in metrics)
