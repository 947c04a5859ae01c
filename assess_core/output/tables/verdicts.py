"""The tables of verdicts on pairs of learners."""

from collections.abc import Iterator, Sequence

from assess_core.findings import wording
from assess_core.findings.answer import Answer
from assess_core.findings.details import other_views
from assess_core.findings.findings import Findings
from assess_core.findings.verdicts.verdict import Verdict
from assess_core.output.tables.kinds import (
    GAP_INTERVAL,
    LOW_HIGH,
    P_VALUE,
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
    """The gap as the verdict's sentence gives it, and the interval that decided."""
    return Measured(metric, *verdict.shown) if verdict.shown else Measured(metric)


def _signed(gap: Measured) -> str:
    return wording.gap(gap.metric, gap.value, signed=True)


def against_baseline(found: Findings, name: str) -> str:
    verdict = found.baseline_verdicts.get(name)
    if verdict is None or verdict.shown is None:
        return ""
    words = {"a_better": "Better", "b_better": "Worse", "equivalent": "Equivalent"}
    gap = _gap(found.metric, verdict)
    return f"{words.get(verdict.outcome, 'Undecided')}: {_signed(gap)} ({GAP_INTERVAL.words(gap)})"


@result_table
def pair_table(found: Answer, listed: Sequence[Verdict]) -> Iterator[Column]:
    def exported(title: str, field: str) -> Column:
        return Column(title, [getattr(each, field) for each in listed], shown=False)

    outcomes, gaps = list(map(_outcome, listed)), [_gap(found.metric, each) for each in listed]
    # In words, a gap is that between the rounded scores, so that a reader's subtraction agrees.
    gap = CellKind(lambda verdict: _signed(_gap(found.metric, verdict)), ("difference",))
    yield Column("Pair", [f"{each.a} minus {each.b}" for each in listed], sheet=())
    yield Column("Verdict", outcomes, sheet=())
    yield exported("A", "a")
    yield exported("B", "b")
    yield Column("Metric", capitalised(found.subject()), constant=True, shown=False)
    yield Column("Gap", listed, gap, sheet=("A minus B",))
    yield Column(interval_title(found), gaps, GAP_INTERVAL, sheet=LOW_HIGH)
    yield Column("Confidence", found.question.confidence, constant=True, shown=False)
    yield exported("Test", "test")
    yield Column("p", [each.p_value for each in listed], P_VALUE)
    yield Column("Adjusted p", [each.p_adjusted for each in listed], P_VALUE)
    yield Column("Verdict", outcomes, shown=False)
    yield exported("In words", "text")
    yield exported("Adjusted low", "low_adjusted")
    yield exported("Adjusted high", "high_adjusted")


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
