"""Tests of a gap that take the validation rows as their trials."""

from dataclasses import replace
from math import hypot, inf, isnan, nan, sqrt

from assess_core.findings.inference.gap import Gap, Run, difference, gap_t, named_interval, t_gap
from assess_core.findings.inference.score_intervals import score_interval
from assess_core.findings.inference.spread import spread_of
from assess_core.findings.metrics.estimate import Estimate, small_sample_error
from assess_core.findings.metrics.ranks import RankEstimate
from assess_core.stats import intervals, roc, row_tests
from assess_core.stats.intervals import studentized
from assess_core.stats.results import Calculation, Interval, TestResult

_LEAST_EXPECTED = 5  # in any cell, for the z-test to stand in for Fisher's


def from_own_intervals(a: Estimate, b: Estimate, confidence: float) -> Gap:
    """Ignores that the rows are shared, so it errs on the wide side."""
    around_a, around_b = (score_interval(each, confidence).interval for each in (a, b))
    found, gap = intervals.gap_interval(a.value, around_a, b.value, around_b), difference(a, b)
    error = (gap - found.low if gap >= 0 else found.high - gap) / intervals.z_value(confidence)
    result = studentized(gap, error, inf, confidence).within(found)
    result = result if gap else replace(result, statistic=0.0, p_value=1.0)
    source = "the widths of the two scores' own intervals"
    return Gap(
        result,
        (Calculation("row error", error=error, source=source), Calculation("t test", found=result)),
        named_interval("joins the two scores' own intervals", result),
        "z-test on the two intervals",
    )


def row_df(estimate: Estimate) -> float:
    """A few rows of a rare class say little about the variance, however many others there are."""
    rows = estimate.sample.size
    minority = estimate.minority_rows or rows  # a sample of one class has no rare one
    if estimate.sample.design.overlapping:  # the larger variance does half of the work
        return max(min(rows - 1, 2 * minority), 1)
    return max((rows if estimate.metric.row_mean else minority) - 1, 1)


def unit_df(a: Estimate, b: Estimate) -> float:
    """The degrees of freedom that the rows and their groups allow."""
    return min(row_df(a), max(spread_of(a, b).group_df, 1))


def row_error(a: Estimate, b: Estimate, dependence: float) -> tuple[float, str]:
    """The standard error of the gap over the rows or their groups, and its source in words."""
    (error, source), spread = a.gap_error(b), spread_of(a, b)
    variance = error**2
    if a.sample.groups and spread.over_groups + spread.unseen_group > variance:
        variance = spread.over_groups + spread.unseen_group
        source = "how far the gap moves when each group of related rows is left out"
    variance *= dependence
    if a.sample.design.overlapping and spread.of_class_sizes:
        variance += spread.of_class_sizes * a.sample.dependence
        source += ", and from the luck of the classes' sizes"
    allowing = ", allowing for shared training rows" * (dependence > 1)
    return sqrt(variance), source + allowing


def row_t(a: Estimate, b: Estimate, confidence: float) -> Gap:
    error, source = row_error(a, b, a.sample.dependence)
    if not error > 1e-12:
        return from_own_intervals(a, b, confidence)
    done = Calculation("row error", error=error, source=source)
    return gap_t(a, b, error, unit_df(a, b), confidence, done)


def no_winner(a: Estimate, b: Estimate, confidence: float) -> Gap:
    scheme = "Leave-one-out" if a.sample.design.pooled else "A run with so many folds"
    no_winner_because = (
        f"{scheme} names no winner: its models are so alike that their luck cannot be "
        "measured, and the intervals can be far too narrow. Use repeated k-fold"
        f"{'' if a.sample.design.pooled else ' with 5 or 10 folds'}."
    )
    return replace(row_t(a, b, confidence), no_winner_because=no_winner_because, trusted=False)


def mcnemar(*, mid: bool) -> Run:
    def run(a: Estimate, b: Estimate, confidence: float) -> Gap:
        only_a, only_b, rows = map(round, a.disagreements(b) or ())
        test, gap = row_tests.mcnemar(only_a, only_b), difference(a, b)
        result = TestResult(
            only_a, test.mid_p if mid else test.exact_p, nan, gap, a.gap_error(b)[0]
        )
        found = intervals.tango_interval(only_a, only_b, rows, confidence)
        result = result.within(found.joined(Interval(gap, gap)))
        names, counts = (
            (a.sample.learner.name, b.sample.learner.name),
            {"only_a": only_a, "only_b": only_b},
        )
        done = (
            Calculation("disagreements", metric=a.metric, names=names, rows=rows, **counts),
            Calculation("mcnemar", mid=mid, **counts),
        )
        how = "is Tango's: every true gap that such a count of disagreements would not rule out"
        note = "" if only_a + only_b else "No row sets the two apart."
        return Gap(result, done, named_interval(how, result), note=note)

    return run


def area_of(estimate: Estimate) -> roc.Auc | None:
    return estimate.area if isinstance(estimate, RankEstimate) else None


def has_few_rows(estimate: Estimate) -> bool:
    return small_sample_error(estimate.minority_rows) > 0


def delong(*, careful: bool) -> Run:
    """Paired if the rows are shared. If `careful`, it allows for a class with few rows."""

    def run(a: Estimate, b: Estimate, confidence: float) -> Gap:
        area_a, area_b = area_of(a), area_of(b)
        assert area_a and area_b
        test = roc.unpaired_delong if a.sample.design.separate else roc.paired_delong
        result, fewest = test(area_a, area_b, confidence), min(a, b, key=row_df)
        if not result.standard_error > 0:
            note = "DeLong's test finds no spread to work with here."
            return replace(from_own_intervals(a, b, confidence), note=note)
        source, title = "how each of the two ranks each row", ""
        if careful and has_few_rows(fewest):
            error = hypot(result.standard_error, small_sample_error(fewest.minority_rows))
            result = studentized(result.estimate, error, row_df(fewest), confidence)
            source += ", and is widened since one class has few rows"
            title = "DeLong's test, widened for a class with few rows"
        done = Calculation("row error", error=result.standard_error, source=source)
        return replace(t_gap(result, confidence, done), title=title)

    return run


def two_proportions(*, exact: bool) -> Run:
    """The z-test, or Fisher's if it is asked for or the counts are small."""

    def run(a: Estimate, b: Estimate, confidence: float) -> Gap:
        count_a, n_a, count_b, n_b = map(round, (*(a.proportion or ()), *(b.proportion or ())))
        counts = {"count_a": count_a, "n_a": n_a, "count_b": count_b, "n_b": n_b}
        found = intervals.newcombe_interval(**counts, confidence=confidence)
        result, share = (
            row_tests.pooled_z(**counts).within(found),
            (count_a + count_b) / (n_a + n_b),
        )
        how = named_interval(
            "is Newcombe's, which joins the Wilson intervals of the two shares", result
        )
        small = min(n_a, n_b) * min(share, 1 - share) < _LEAST_EXPECTED
        if exact or small or isnan(result.p_value):
            result = replace(result, statistic=nan, p_value=row_tests.fisher_p_value(**counts))
            return Gap(result, (Calculation("fisher", **counts),), how, "Fisher's exact test")
        return Gap(result, (Calculation("pooled z", **counts),), how, "Two-proportion z-test")

    return run
