"""The tables of verdicts on pairs of learners."""

from collections.abc import Iterator, Sequence
from dataclasses import astuple

import pandas as pd

from assess_core.findings import wording
from assess_core.findings.answer import Answer
from assess_core.findings.details import other_views
from assess_core.findings.findings import Findings
from assess_core.findings.verdicts.verdict import Verdict
from assess_core.output.tables.kinds import (
    ENDS,
    GAP_INTERVAL,
    LOW_HIGH,
    P_VALUE,
    VALUE,
    Measured,
    capitalised,
    interval_title,
)
from assess_core.output.tables.table import CellKind, Column, result_table
from assess_core.stats.metric_kinds import Metric


def _outcome(verdict: Verdict) -> str:
    if verdict.winner is not None:
        return f"{verdict.winner} is better"
    if verdict.difference is None:
        return "Cannot be compared"
    return "Practically equivalent" if verdict.outcome == "equivalent" else "Undecided"


def _gap(metric: Metric, verdict: Verdict) -> Measured:
    """With the interval that decided."""
    ends = astuple(verdict.interval) if verdict.interval else ()
    return Measured(metric, verdict.difference, *ends)


_GAP = CellKind(lambda gap: wording.gap(gap.metric, gap.value, signed=True), VALUE)
_NOT_SHOWN = "–"
_DECIDING = CellKind(lambda gap: _NOT_SHOWN if gap.low is None else GAP_INTERVAL.words(gap), ENDS)


def baseline_cell(found: Findings, name: str) -> str:
    """Empty where no test can decide."""
    verdict = found.baseline_verdicts.get(name)
    if verdict is None or verdict.p_adjusted is None:
        return ""
    words = {"a_better": "Better", "b_better": "Worse", "equivalent": "Equivalent"}
    said, gap = words.get(verdict.outcome, "Undecided"), _gap(found.metric, verdict)
    if not verdict.interval:
        return said
    return f"{said}: {_GAP.words(gap)} ({GAP_INTERVAL.words(gap)})"


@result_table
def pair_table(found: Answer, listed: Sequence[Verdict]) -> Iterator[Column]:
    """A p-value or an interval stands here only if it decided."""

    def exported(title: str, field: str) -> Column:
        return Column(title, [getattr(each, field) for each in listed], shown=False)

    outcomes, gaps = list(map(_outcome, listed)), [_gap(found.metric, each) for each in listed]
    confidence, deciding = found.question.confidence, [each.deciding_p for each in listed]
    p_value = CellKind(lambda p: _NOT_SHOWN if pd.isna(p) else wording.p_number(p, confidence))
    alone = [each.deciding_p and each.p_value for each in listed]
    yield Column("Pair", [f"{each.a} minus {each.b}" for each in listed], sheet=())
    yield Column("Verdict", outcomes, sheet=())
    yield exported("A", "a")
    yield exported("B", "b")
    yield Column("Metric", capitalised(found.subject()), constant=True, shown=False)
    yield Column("Gap", gaps, _GAP, sheet=("A minus B",))
    tested = any(each.interval or each.deciding_p is not None for each in listed)
    yield Column(interval_title(found), gaps, _DECIDING, sheet=LOW_HIGH, shown=tested)
    yield Column("Confidence", confidence, constant=True, shown=False)
    yield exported("Test", "test")
    yield Column("p", alone, shown=False)
    yield Column("Adjusted p", deciding, p_value, shown=tested)
    yield Column("Verdict", outcomes, shown=False)
    yield exported("In words", "text")


def _false_alarms(found: Findings, test_key: str) -> str:
    record = other_views.false_alarms(found, test_key)
    return record.brief if record else "not measured"


@result_table
def other_tests(found: Findings, verdict: Verdict) -> Iterator[Column]:
    """Every test on offer for one pair, unadjusted."""
    opinions = list(other_views.second_opinions(found, verdict))
    tests = [test for test, _ in opinions]
    yield Column("Test", [each.title for each in tests])
    yield Column("p", [p for _, p in opinions], P_VALUE)
    yield Column("False alarms in simulations", [_false_alarms(found, each.key) for each in tests])
    yield Column("What it does", [each.help for each in tests])
