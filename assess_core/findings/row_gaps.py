"""Tests of a gap that take the validation rows as their trials."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from math import hypot, inf, isnan, nan, sqrt

from assess_core.findings.held import dependence
from assess_core.findings.measures import CountMeasure, Measure, RankMeasure, unseen_error
from assess_core.findings.question import Question
from assess_core.findings.scores import interval_of
from assess_core.stats import intervals, roc, row_tests
from assess_core.stats.intervals import studentized
from assess_core.stats.results import Interval, TestResult

_LEAST_EXPECTED = 5  # in any cell, for the z-test to stand in for Fisher's


@dataclass(frozen=True)
class Gap:
    """A test's answer about a minus b."""

    result: TestResult
    title: str = ""  # where it is not the test's own
    note: str = ""


Run = Callable[[Measure, Measure, Question], Gap]


def difference(a: Measure, b: Measure) -> float:
    return round(a.value - b.value, 14) + 0.0


def with_interval(result: TestResult, interval: Interval) -> TestResult:
    return replace(result, low=interval.low, high=interval.high)


def from_own_intervals(a: Measure, b: Measure, question: Question) -> Gap:
    """Ignores that the rows are shared, so it errs on the wide side."""
    around_a, around_b = interval_of(a, question)[0], interval_of(b, question)[0]
    found = intervals.unpaired_gap_interval(a.value, around_a, b.value, around_b)
    gap = difference(a, b)
    error = (gap - found.low if gap >= 0 else found.high - gap) / intervals.z_value(
        question.confidence
    )
    result = studentized(gap, error, inf, question.confidence)
    return Gap(
        with_interval(result if gap else replace(result, p_value=1.0), found),
        "z-test on the two intervals",
    )


def gap_t(a: Measure, b: Measure, error: float, df: float, question: Question) -> Gap:
    """The t-test of a gap. The part of it that lies below guessing is no evidence."""
    gap, dips = difference(a, b), round(a.dip - b.dip, 14)
    seen = studentized(gap, error, df, question.confidence)
    if not dips:
        return Gap(seen)
    tested = studentized(round(gap + dips, 12), error, df, question.confidence)
    both = Interval(seen.low, seen.high).joined(Interval(tested.low, tested.high))
    note = "An AUC below 0.5 is tested as 0.5, since resampling can push mere guessing below it."
    return Gap(with_interval(replace(tested, estimate=gap), both), note=note)


def row_df(measure: Measure) -> float:
    """A few rows of a rare class say little about the spread, however many others there are."""
    rows = measure.held.sample_size
    scarce = measure.scarce_rows or rows  # a sample of one class has no rare one
    if dependence(measure.held.evaluation) > 1:  # the larger variance does half of the work
        return max(min(rows - 1, 2 * scarce), 1)
    return max((rows if measure.metric.row_mean else scarce) - 1, 1)


def row_t(a: Measure, b: Measure, question: Question) -> Gap:
    error = a.gap_error(b) * sqrt(dependence(a.held.evaluation))
    if not error > 1e-12:
        return from_own_intervals(a, b, question)
    return gap_t(a, b, error, row_df(a), question)


def mcnemar(p_value: str) -> Run:
    def run(a: Measure, b: Measure, question: Question) -> Gap:
        assert isinstance(a, CountMeasure) and isinstance(b, CountMeasure)
        only_a, only_b, rows = map(round, a.disagreements(b) or ())
        p = getattr(row_tests.mcnemar(only_a, only_b), p_value)
        result = TestResult(only_a, p, nan, difference(a, b), a.gap_error(b))
        found = intervals.tango_interval(only_a, only_b, rows, question.confidence)
        note = "" if only_a + only_b else "No row sets the two apart."
        return Gap(
            with_interval(result, found.joined(Interval(result.estimate, result.estimate))),
            note=note,
        )

    return run


def area_of(measure: Measure) -> roc.Auc | None:
    return measure.area if isinstance(measure, RankMeasure) else None


def has_few_rows(measure: Measure) -> bool:
    return unseen_error(measure.scarce_rows) > 0


def delong(*, careful: bool) -> Run:
    """Paired if the rows are shared. If `careful`, it allows for a class with few rows."""

    def run(a: Measure, b: Measure, question: Question) -> Gap:
        area_a, area_b = area_of(a), area_of(b)
        assert area_a and area_b
        test = roc.paired_delong if a.held.learner.only_split is None else roc.unpaired_delong
        result, fewest = test(area_a, area_b, question.confidence), min(a, b, key=row_df)
        if not result.standard_error > 0:
            note = "DeLong's test finds no spread to work with here."
            return replace(from_own_intervals(a, b, question), note=note)
        if not (careful and has_few_rows(fewest)):
            return Gap(result)
        error = hypot(result.standard_error, unseen_error(fewest.scarce_rows))
        result = studentized(result.estimate, error, row_df(fewest), question.confidence)
        return Gap(result, "DeLong's test, widened for a class with few rows")

    return run


def two_proportions(exact: bool | None) -> Run:
    """Fisher's test or the z-test; None picks by the size of the counts."""

    def run(a: Measure, b: Measure, question: Question) -> Gap:
        assert isinstance(a, CountMeasure) and isinstance(b, CountMeasure)
        count_a, n_a, count_b, n_b = map(round, (*(a.proportion or ()), *(b.proportion or ())))
        counts = count_a, n_a, count_b, n_b
        result = with_interval(
            row_tests.pooled_z(*counts), intervals.newcombe_interval(*counts, question.confidence)
        )
        share = (count_a + count_b) / (n_a + n_b)
        small = min(n_a, n_b) * min(share, 1 - share) < _LEAST_EXPECTED
        if exact or isnan(result.p_value) or (small and exact is None):
            p = row_tests.fisher_p_value(*counts)
            return Gap(replace(result, statistic=nan, p_value=p), "Fisher's exact test")
        return Gap(result, "Two-proportion z-test")

    return run
