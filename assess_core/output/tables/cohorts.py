"""Table 1, and a model's internal and external validation side by side."""

from collections.abc import Iterator, Sequence
from functools import partial
from math import floor, isfinite, log10

from assess_core.data.table import Kind
from assess_core.experiment.evaluation import Evaluation
from assess_core.findings import wording
from assess_core.findings.details import external
from assess_core.findings.details.characteristics import (
    Characteristic,
    Figure,
    characteristics,
    groups_of,
)
from assess_core.findings.details.curves import for_one_class
from assess_core.findings.findings import Findings
from assess_core.output.tables.kinds import ESTIMATE, Measured, listed_metric
from assess_core.output.tables.table import CellKind, Column, ResultTable, result_table
from assess_core.stats.metrics import METRICS

_STATISTICS = {"mean": "mean (SD)", "median": "median (quartiles)", "period": "period"}
_FIELDS = {"value": "Value", "share": "Share", "deviation": "SD", "low": "Low", "high": "High"}
_NOTHING = "–"
_COMPARED = ("auc", "recall", "specificity", "brier")
_LARGEST = 1e15


def _label(line: Characteristic) -> str:
    if line.statistic in _STATISTICS:
        return f"{line.column}, {_STATISTICS[line.statistic]}"
    if line.statistic == "missing":
        return f"{line.column}, missing"
    return f"{line.column}: {line.category}" if line.statistic == "count" else line.column


def _number(value: float | None, scale: float) -> str:
    """To the third digit of the column's spread."""
    if value is None or not isfinite(value):
        return _NOTHING
    if abs(value) > _LARGEST or not 1 / _LARGEST < scale < _LARGEST:
        return wording.threshold(value, 3)
    return wording.number(value, max(2 - floor(log10(scale)), 0))


def _words(line: Characteristic, figure: Figure) -> str:
    number = partial(_number, scale=line.scale)
    if figure.value is None or not isfinite(figure.value):
        return figure.period or _NOTHING
    if line.statistic == "mean":
        return f"{number(figure.value)} ({number(figure.deviation)})"
    if line.statistic == "median":
        return f"{number(figure.value)} ({number(figure.low)} to {number(figure.high)})"
    share = "" if figure.share is None else f" ({wording.percent(figure.share)})"
    return f"{figure.value:,.0f}{share}"


def table_one(
    evaluation: Evaluation, kinds: dict[str, Kind], *, cohorts: bool, named: bool
) -> ResultTable:
    def made() -> tuple[list[Characteristic], list[str]]:
        lines = characteristics(evaluation, kinds, cohorts=cohorts, named=named)
        return list(lines), [title for title, _ in groups_of(evaluation, cohorts=cohorts)]

    def columns() -> Iterator[Column]:
        lines, groups = made()
        yield Column("Characteristic", list(map(_label, lines)))
        for place, title in enumerate(groups):
            yield Column(title, [_words(line, line.figures[place]) for line in lines])

    def long_form() -> Iterator[Column]:
        lines, groups = made()
        for field in ("column", "statistic", "category"):
            yield Column(field.title(), [getattr(line, field) for line in lines for _ in groups])
        yield Column("Group", groups * len(lines))
        figures = [each for line in lines for each in line.figures]
        kind = CellKind(str, (*_FIELDS, "period"))
        yield Column("", figures, kind, sheet=(*_FIELDS.values(), "Period"))

    return ResultTable(columns, long_form=ResultTable(long_form))


def _validated(found: Findings, name: str, keys: Sequence[str]) -> Iterator[tuple[str, Measured]]:
    one = for_one_class(found)
    for key in keys:
        judged, metric = found if key == found.metric.key else one, METRICS[key]
        yield listed_metric(judged, metric), Measured.of(metric, judged.score(name, key))
    if not found.evaluation.learner(name).probabilities:
        return
    ratio, fitted = external.RATIO, external.RECALIBRATED_INTERCEPT
    yield ratio.title, Measured.of(ratio, external.observed_over_expected(one, name))
    for metric in (METRICS["calibration_intercept"], METRICS["calibration_slope"]):
        yield metric.title, Measured.of(metric, one.score(name, metric.key))
    yield fitted.title, Measured.of(fitted, external.recalibrated_intercept(one, name))


@result_table
def side_by_side(inner: Findings, found: Findings, name: str) -> Iterator[Column]:
    offered = {each.key for each in for_one_class(found).metrics}
    keys = list(dict.fromkeys([found.metric.key, *(key for key in _COMPARED if key in offered)]))
    yield Column("Learner", name, constant=True)
    for word, each in (("Internal", inner), ("External", found)):
        labels, cells = zip(*_validated(each, name, keys), strict=True)
        if each is inner:
            yield Column("Metric", labels)
        rows = wording.counted(each.evaluation.validated_rows, "row")
        sheet = word, f"{word} low", f"{word} high"
        yield Column(f"{word} ({rows})", list(cells), ESTIMATE, sheet=sheet)
