"""What acting on a model brings: gains and lift, and net benefit."""

from collections.abc import Iterator
from functools import partial

from assess_core.findings import wording
from assess_core.findings.cutoffs.tables import gain_points
from assess_core.findings.details import curves
from assess_core.findings.findings import Findings
from assess_core.output.charts.curves import decision_chart, gains_chart, lift_chart
from assess_core.output.sections.blocks import Block, Chart, TableBlock, Text
from assess_core.output.sections.curves import by_auc, drawn
from assess_core.output.sections.decisions import LEARNER, calibrated, scored
from assess_core.output.sections.section import (
    COMMAND,
    DOWNLOADS,
    PAGE,
    REPORT,
    FullTable,
    Topic,
    View,
    each_learner,
    place_of,
)
from assess_core.output.tables import worded
from assess_core.output.tables.cutoffs import GAINS, benefit_table, full_benefit_table
from assess_core.stats.metrics import METRICS

TOPIC = Topic("Gains and net benefit")
_TOLD_SHARE = 0.1


def _with_classes(view: View) -> bool:
    """Whether some learner calls rows by class, which costs and net benefit need."""
    return bool(worded.with_contingency(view.found))


@TOPIC.section(page="decisions/gains", when=scored, shown=PAGE)
def best_gains(found: Findings, view: View) -> Iterator[Block]:
    name = by_auc(found).ranking[0]
    if points := gain_points(found, name):
        point = min(points, key=lambda each: abs((each.called.value or 0) - _TOLD_SHARE))
        recall = worded.with_interval(METRICS["recall"], point.scores["recall"])
        lift = wording.number(point.scores["lift"].value, 1)
        yield Text(
            f"The top {wording.percent(point.called.value)} of the rows by {name} hold {recall} of "
            f"those that are “{point.cutoff.label}”: {lift} times as many as picking at random.",
            "answer",
        )


@TOPIC.section("Gains", page="decisions/gains", when=scored, shown=~COMMAND, half_width=True)
def gains_curve(found: Findings, view: View) -> Iterator[Block]:
    names, remark = drawn(found, scored(view))
    caption = "Work down the rows from the highest score. The dotted line is picking at random."
    yield Chart("Gains", partial(gains_chart, found, names), caption + remark)


@TOPIC.section("Lift", page="decisions/gains", when=scored, shown=~COMMAND, half_width=True)
def lift_curve(found: Findings, view: View) -> Iterator[Block]:
    names, remark = drawn(found, scored(view))
    caption = "How many times richer in positives the top rows are than all rows."
    yield Chart("Lift", partial(lift_chart, found, names), caption + remark)


@TOPIC.section(
    "The top rows",
    page="decisions/gains",
    each=LEARNER,
    when=lambda view: view.medium is not REPORT or place_of(view.found, view.learner) == 0,
    shown=~COMMAND,
    export=FullTable("gains", "Gains and lift", lambda view: GAINS.full(view.found, scored(view))),
)
def gains(found: Findings, view: View) -> Iterator[Block]:
    yield TableBlock(partial(GAINS.worded, found, view.learner))


def _by_benefit(found: Findings) -> Findings:
    return curves.for_one_class(found).on_metric("net_benefit")


@TOPIC.section(page="decisions/benefit", when=_with_classes, shown=PAGE)
def best_benefit(found: Findings, view: View) -> Iterator[Block]:
    found = _by_benefit(found)
    yield Text(found.headline, "answer")
    if against := found.baseline_verdicts.get(found.ranking[0]):
        who = "all" if found.baseline_class == found.positive else "none"
        yield Text(f"The baseline is treating {who}, the better of the two. {against.statement}")


@TOPIC.section(
    "Decision curve",
    page="decisions/benefit",
    when=lambda view: _with_classes(view) and (view.medium is PAGE or calibrated(view)),
    shown=~COMMAND,
)
def decision_curve(found: Findings, view: View) -> Iterator[Block]:
    found = _by_benefit(found)
    names, remark = drawn(found, list(found.ranking))
    yield Chart(
        "Decision curve",
        partial(decision_chart, found, names),
        "A model is worth using where its line is above both grey ones. Along a line, rows are "
        "called from that probability up; a model without probabilities keeps its calls. The "
        "points, with their intervals, are at the cut-offs in use." + remark,
    )


@TOPIC.section(
    "Net benefit at each threshold probability",
    page="decisions/benefit",
    each=each_learner(partial(curves.with_curves, probabilities=True)),
    shown=PAGE | DOWNLOADS,
    folded=True,
    export=FullTable(
        "net_benefit", "Net benefit", lambda view: full_benefit_table(view.found, calibrated(view))
    ),
)
def benefits(found: Findings, view: View) -> Iterator[Block]:
    yield TableBlock(partial(benefit_table, found, view.learner))
    yield Text(METRICS["net_benefit"].help, "small")


@TOPIC.section(
    page="decisions/benefit",
    when=lambda view: not _with_classes(view),
    shown=PAGE,
)
def no_benefit(found: Findings, view: View) -> Iterator[Block]:
    note = curves.for_one_class(found).score(found.evaluation.working[0], "net_benefit").note
    yield Text(note, "note")
