"""The kinds of column that several tables use, and how each is put into words."""

from dataclasses import dataclass
from functools import partial
from typing import Any

from assess_core.findings import wording
from assess_core.findings.answer import Answer
from assess_core.findings.findings import Findings
from assess_core.output.tables.table import CellKind
from assess_core.stats.metric_kinds import Metric

INTERVAL_NAMES = {"normal": "Normal", "wilson": "Wilson", "exact": "Exact"}


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def interval_title(found: Answer) -> str:
    return f"{wording.level(found.question.confidence)} interval"


def listed_metric(found: Findings, metric: Metric) -> str:
    """As it heads a line of a table, with its clinical name."""
    return capitalised(metric.with_clinical_name(found.subject(metric)))


def with_interval(metric: Metric, score: Any) -> str:
    """`score` has a value, a low and a high."""
    if score.value is None:
        return wording.UNDEFINED
    within = wording.score_range(metric, score.low, score.high)
    return f"{wording.score(metric, score.value)} ({within})"


def deciding_p_kind(found: Answer) -> CellKind:
    """With the digits that show on which side of the question's level a p-value lies."""
    return CellKind(partial(wording.p_number, confidence=found.question.confidence))


@dataclass(frozen=True)
class Measured:
    """A cell in a metric's units: a score or a gap, with its interval."""

    metric: Metric
    value: float | None = None
    low: float | None = None
    high: float | None = None
    instead: str = ""  # what to say in place of a score

    @classmethod
    def of(cls, metric: Metric, score: Any) -> "Measured":
        return cls(metric, score.value, score.low, score.high)


def _score_interval(cell: Measured) -> str:
    return "" if cell.value is None else wording.score_range(cell.metric, cell.low, cell.high)


VALUE, ENDS = ("value",), ("low", "high")
LOW_HIGH = ("Low", "High")  # what most spreadsheets call the ends

COUNT = CellKind("{:,.0f}".format)
NUMBER = CellKind(wording.number)
P_VALUE = CellKind(wording.p_number)
# The cells of these are `Measured`.
SCORE = CellKind(lambda cell: cell.instead or wording.score(cell.metric, cell.value), VALUE)
SCORE_INTERVAL = CellKind(_score_interval, ENDS)
ESTIMATE = CellKind(lambda cell: with_interval(cell.metric, cell), VALUE + ENDS)
GAP_INTERVAL = CellKind(lambda cell: wording.gap_range(cell.metric, cell.low, cell.high), ENDS)
