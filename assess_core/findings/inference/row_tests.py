"""Tests of a gap that take the validation rows as their trials.

Those that need only counts also take plain numbers, for the calculator and the lessons.
"""

from dataclasses import replace
from math import hypot, inf, isnan, nan, sqrt

from assess_core.findings import calculations as calc
from assess_core.findings import wording
from assess_core.findings.inference.gap import (
    Gap,
    Run,
    difference,
    from_t_test,
    gap_t,
    named_interval,
)
from assess_core.findings.inference.score_intervals import score_interval
from assess_core.findings.inference.spread import spread_of
from assess_core.findings.metrics.estimate import Estimate, small_sample_error
from assess_core.findings.metrics.ranks import RankEstimate
from assess_core.stats import intervals, roc, row_tests
from assess_core.stats.intervals import studentized
from assess_core.stats.results import TestResult

_LEAST_EXPECTED = 5  # in any cell, for the z-test to stand in for Fisher's


def _error_from(source: str, error: float) -> calc.Figures:
    text = f"The standard error is how far chance typically moves the gap. It comes from {source}."
    return calc.Figures(text, {"SE": error})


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
        (_error_from(source, error), result),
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
        source += ", and from chance in the classes' sizes"
    if dependence > 1:
        source += ", allowing for shared training rows"
    return sqrt(variance), source


def row_t(a: Estimate, b: Estimate, confidence: float) -> Gap:
    error, source = row_error(a, b, a.sample.dependence)
    if not error > 1e-12:
        return from_own_intervals(a, b, confidence)
    return gap_t(a, b, error, unit_df(a, b), confidence, _error_from(source, error))


def no_winner(a: Estimate, b: Estimate, confidence: float) -> Gap:
    scheme, instead = "a run with so many folds", "repeated k-fold with 5 or 10 folds"
    if a.sample.design.pooled:
        scheme, instead = "leave-one-out", "repeated k-fold"
    reason = (
        f"The models of {scheme} are so alike that their variance cannot be measured. So no test "
        "can be trusted, and an interval can be far too narrow."
    )
    remedy = f"No gap can be decided by {scheme}. Use {instead}."
    return replace(row_t(a, b, confidence), no_winner_because=reason, remedy=remedy, trusted=False)


def mcnemar_of_counts(
    only_a: int, only_b: int, rows: int, confidence: float, *, mid: bool = False
) -> Gap:
    """McNemar's test with Tango's interval, from the rows that count for only one of the two."""
    test = row_tests.mcnemar(only_a, only_b)
    p_value = test.mid_p if mid else test.exact_p
    found = intervals.tango_interval(only_a, only_b, rows, confidence)
    result = TestResult(only_a, p_value, estimate=(only_a - only_b) / rows).within(found)
    how = named_interval(
        "is Tango's: every true gap that such a count of disagreements would not rule out", result
    )
    if not only_a + only_b:
        done = calc.Figures("They never disagree, so nothing speaks for either.", p_value=p_value)
        return Gap(result, (done,), how, note="No row sets the two apart.")
    text = (
        "If neither were better, each disagreement would be the toss of a fair coin. The p-value "
        f"is the chance that {wording.counted(only_a + only_b, 'toss', 'tosses')} would fall at "
        f"least as unevenly as {only_a:,} to {only_b:,}."
    )
    if mid:
        text += " That split itself counts half."
    return Gap(result, (calc.CoinTosses(text, only_a, only_b, p_value, mid),), how)


def mcnemar(*, mid: bool) -> Run:
    def run(a: Estimate, b: Estimate, confidence: float) -> Gap:
        only_a, only_b, rows = map(round, a.disagreements(b) or ())
        gap = mcnemar_of_counts(only_a, only_b, rows, confidence, mid=mid)
        result = replace(gap.result, estimate=difference(a, b), standard_error=a.gap_error(b)[0])
        state = "right" if a.metric.higher_is_better else "wrong"
        counted = calc.Figures(
            f"Of the {rows:,} rows that count, only {a.sample.learner.name} is {state} on "
            f"{only_a:,}, and only {b.sample.learner.name} on {only_b:,}. The rest say nothing "
            "about which is better."
        )
        done, differing = (counted, *gap.p_calculations), (only_a + only_b, rows)
        return replace(gap, result=result, p_calculations=done, disagreements=differing)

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
            note = "DeLong's test finds no variance here."
            return replace(from_own_intervals(a, b, confidence), note=note)
        source, title = "how each of the two ranks each row", ""
        if careful and has_few_rows(fewest):
            error = hypot(result.standard_error, small_sample_error(fewest.minority_rows))
            result = studentized(result.estimate, error, row_df(fewest), confidence)
            source += ", and is widened since one class has few rows"
            title = "DeLong's test, widened for a class with few rows"
        done = _error_from(source, result.standard_error)
        return replace(from_t_test(result, confidence, done), title=title)

    return run


def z_of_counts(count_a: int, n_a: int, count_b: int, n_b: int, confidence: float) -> Gap:
    """The z-test of two proportions from separate samples, with Newcombe's interval."""
    counts = count_a, n_a, count_b, n_b
    result = row_tests.pooled_z(*counts).within(intervals.newcombe_interval(*counts, confidence))
    error = calc.PooledError(*counts, result.standard_error)
    return Gap(
        result,
        (error,) if isnan(result.p_value) else (error, result),
        named_interval("is Newcombe's, which joins the Wilson intervals of the two shares", result),
        "Two-proportion z-test",
    )


def fisher_of_counts(count_a: int, n_a: int, count_b: int, n_b: int, confidence: float) -> Gap:
    """Fisher's exact test, with the same interval."""
    gap = z_of_counts(count_a, n_a, count_b, n_b, confidence)
    p_value = row_tests.fisher_p_value(count_a, n_a, count_b, n_b)
    text = (
        f"Fisher's test shares out the {wording.counted(count_a + count_b, 'counted row')} between "
        f"samples of {n_a:,} and {n_b:,} in every possible way, and adds up the chances of those "
        f"that are no likelier than {count_a:,} and {count_b:,}."
    )
    result = replace(gap.result, statistic=nan, p_value=p_value)
    done = calc.Figures(text, p_value=p_value)
    return Gap(result, (done,), gap.interval_calculations, "Fisher's exact test")


def two_proportions(*, exact: bool) -> Run:
    """The z-test, or Fisher's if it is asked for or the counts are small."""

    def run(a: Estimate, b: Estimate, confidence: float) -> Gap:
        count_a, n_a, count_b, n_b = map(round, (*(a.proportion or ()), *(b.proportion or ())))
        share = (count_a + count_b) / (n_a + n_b)
        small = min(n_a, n_b) * min(share, 1 - share) < _LEAST_EXPECTED
        test = fisher_of_counts if exact or small else z_of_counts
        return test(count_a, n_a, count_b, n_b, confidence)

    return run
