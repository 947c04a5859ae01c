"""The tables of cut-offs: the best one, a range of them, gains, and net benefit."""

from collections.abc import Iterator, Sequence

from assess_core.findings import wording
from assess_core.findings.cutoffs import tables
from assess_core.findings.cutoffs.best import BestThreshold, about_cutoff
from assess_core.findings.cutoffs.tables import CutoffPoint
from assess_core.findings.findings import Findings
from assess_core.output.tables.kinds import (
    ESTIMATE,
    LOW_HIGH,
    NUMBER,
    SCORE,
    VALUE,
    Measured,
    interval_title,
    listed_metric,
)
from assess_core.output.tables.table import CellKind, Column, result_table
from assess_core.stats.metric_kinds import Metric
from assess_core.stats.metrics import METRICS

_METRICS = {
    **METRICS,
    "called": Metric("called", "Rows called", "The share of the rows that are called positive."),
    "lift": Metric("lift", "Lift", "Precision over the share of positives.", percent=False),
}
_CUTOFF = CellKind(lambda cutoff: f"{'≤' if cutoff.lower else '≥'} {cutoff.shown}", VALUE)


def threshold_kind(found: Findings, name: str) -> CellKind:
    """Where ranks replace a marker's values, a rounded cut-off could be a row's own value."""
    if found.evaluation.learner(name).ranked:
        return CellKind(lambda threshold: wording.in_full(float(threshold)))
    return CellKind(wording.threshold)


@result_table
def at_best(found: Findings, best: BestThreshold, *, any_rank: bool) -> Iterator[Column]:
    """`any_rank` says whether some learner's threshold is a rank, this one's or another's."""
    found, metrics = about_cutoff(found), [METRICS[key] for key in best.honest]
    honest = [Measured.of(each, best.honest[each.key]) for each in metrics]
    apparent = [Measured.of(each, best.apparent[each.key]) for each in metrics]
    yield Column("Learner", best.learner, constant=True)
    yield Column("Positive class", best.positive, constant=True, shown=False)
    yield Column("Threshold", best.threshold, threshold_kind(found, best.learner), constant=True)
    yield Column("Metric", [listed_metric(found, each) for each in metrics], sheet=())
    yield Column("Metric", [each.title for each in metrics], shown=False)
    title = f"To expect ({interval_title(found)})"
    yield Column(title, honest, ESTIMATE, sheet=("To expect", *LOW_HIGH))
    yield Column("On the rows that chose it", apparent, SCORE)
    if any_rank:
        yield Column("Threshold is a rank", "yes" if best.is_rank else "no", constant=True)


def _point_columns(
    found: Findings,
    name: str,
    points: Sequence[CutoffPoint],
    keys: Sequence[str],
    *,
    first: str = "Cut-off",
    restated: bool = False,  # the predictive values are for the question's prevalence
) -> Iterator[Column]:
    cutoffs = [each.cutoff for each in points]
    sides = [f"{each.side} rank" if each.is_rank else each.side for each in cutoffs]
    yield Column("Learner", name, constant=True)
    yield Column("Positive class", found.evaluation.classes[found.positive_index], constant=True)
    yield Column("Called", sides, shown=False)
    yield Column(first, cutoffs, _CUTOFF)
    for key in keys:
        metric = _METRICS[key]
        title = metric.label
        if metric.predictive and (condition := found.question.condition(found.evaluation, metric)):
            title += condition if restated else " in these rows"
        scores = (each.called if key == "called" else each.scores[key] for each in points)
        cells = [Measured.of(metric, each) for each in scores]
        yield Column(title, cells, ESTIMATE, sheet=(title, f"{title}: low", f"{title}: high"))


@result_table
def every_cutoff(found: Findings, name: str) -> Iterator[Column]:
    points = tables.cutoff_points(found, name)
    return _point_columns(found, name, points, (*tables.LISTED, "called"), restated=True)


@result_table
def gains(found: Findings, name: str) -> Iterator[Column]:
    points = tables.gain_points(found, name)
    return _point_columns(found, name, points, ("called", "recall", "precision", "lift"))


@result_table
def net_benefit(found: Findings, name: str) -> Iterator[Column]:
    points = tables.benefit_points(found, name)
    yield from _point_columns(found, name, points, ("net_benefit", "called"), first="Probability")
    of_all = [float(tables.treat_all(found, name, each.cutoff.threshold)) for each in points]
    yield Column("Treating all", of_all, NUMBER)
