"""The tables about new rows: what to expect, what has changed, and how the model did."""

from collections.abc import Iterator

from assess_core.findings import wording
from assess_core.model.drift import Drift
from assess_core.model.observed import Observed
from assess_core.model.validated import Validated
from assess_core.output.tables.kinds import (
    COUNT,
    ESTIMATE,
    SCORE,
    SCORE_INTERVAL,
    Measured,
    capitalised,
)
from assess_core.output.tables.table import Column, result_table
from assess_core.stats.metrics import METRICS

_OUTCOMES = {"worse": "Worse", "better": "Better", "undecided": "Not shown to differ"}


def _scores(validated: Validated, title: str, cells: list[Measured]) -> Iterator[Column]:
    yield Column(title, cells, SCORE)
    yield Column(f"{wording.level(validated.question.confidence)} interval", cells, SCORE_INTERVAL)


@result_table
def validated_scores(validated: Validated) -> Iterator[Column]:
    cells = [Measured.of(METRICS[key], score) for key, score in validated.scores.items()]
    yield Column("Metric", [each.metric.label for each in cells])
    yield from _scores(validated, "Validated score", cells)


@result_table
def observed_scores(observed: Observed) -> Iterator[Column]:
    yield Column("Metric", [METRICS[key].label for key in observed.scores])
    for title, scores in (
        ("On these rows", observed.scores),
        ("In validation", observed.validated.scores),
    ):
        yield Column(
            title, [Measured.of(METRICS[key], each) for key, each in scores.items()], ESTIMATE
        )


@result_table
def shifts(drift: Drift, *, probabilities: bool) -> Iterator[Column]:
    yield Column("Column", drift.columns)
    if drift.shifts[0].shares:
        yield Column("In training", [each.before for each in drift.shifts])
        yield Column("In the new rows", [each.now for each in drift.shifts])
    if probabilities:
        moved = [f"{100 * e.effect:.1f} points" if e.effect else "Not known" for e in drift.shifts]
        yield Column("Moves the probabilities by", moved)


@result_table
def periods(observed: Observed) -> Iterator[Column]:
    (unit, trials), validated = observed.periods, observed.validated
    yield Column(capitalised(unit), [each.label for each in trials])
    yield Column("Rows", [each.rows for each in trials], COUNT)
    cells = [Measured.of(validated.metric, each.score) for each in trials]
    yield from _scores(validated, validated.metric.title, cells)
    verdicts = [_OUTCOMES[each.outcome] if each.gain else "Too few rows" for each in trials]
    yield Column("Against validation", verdicts)
