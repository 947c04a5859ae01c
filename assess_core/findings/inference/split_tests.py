"""Tests of a gap that look at how it varies over the splits, or over groups of related rows.

Those that need only the gaps also take plain numbers, for data sets and the lessons.
"""

from dataclasses import replace
from math import isnan, nan

import numpy as np

from assess_core.findings import calculations as calc
from assess_core.findings import wording
from assess_core.findings.inference.adjustments import allowing_for_groups
from assess_core.findings.inference.gap import Gap, Run, difference, from_t_test, gap_t
from assess_core.findings.inference.row_tests import row_error, row_t, unit_df
from assess_core.findings.inference.spread import spread_of
from assess_core.findings.metrics.estimate import Estimate
from assess_core.findings.metrics.sample import MOST_FOLDS, Blocks
from assess_core.stats import score_tests
from assess_core.stats.intervals import t_value
from assess_core.stats.results import TIE_DECIMALS, Floats, Interval, TestResult
from assess_core.stats.row_tests import sign_p_value

NADEAU_BENGIO = "Corrected t-test (Nadeau-Bengio)"


def fold_gaps(a: Estimate, b: Estimate) -> Floats:
    """The gap in each split in which both have a score."""
    gaps = a.by_split - b.by_split
    return gaps[~np.isnan(gaps)]


def _blocks(estimate: Estimate) -> Blocks:
    blocks = estimate.sample.splits or estimate.sample.groups
    assert blocks is not None
    return blocks


def _constant_gap(a: Estimate, b: Estimate, confidence: float) -> Gap:
    """The same gap in every block leaves a t statistic nothing to divide by."""
    blocks, by_rows = _blocks(a), row_t(a, b, confidence)
    differs = round(difference(a, b) + a.below_chance - b.below_chance, TIE_DECIMALS)
    wins = blocks.count if differs else 0
    p_value = sign_p_value(wins, 0)
    text = (
        f"The gap is constant from {blocks.unit} to {blocks.unit}, so a t-test has nothing to "
        "divide by. The sign test asks instead how often a fair coin splits them so unevenly."
    )
    done: list[calc.Calculation] = [calc.CoinTosses(text, wins, 0, p_value)]
    unit = "split" if a.sample.design.by_split else "group"
    note = (
        f"The gap is constant from {unit} to {unit}, so there is no t statistic and the sign test "
        "stands in."
    )
    if a.sample.evaluation.repeat_count > 1 and by_rows.result.p_value > p_value:
        p_value, done = by_rows.result.p_value, [*done, *by_rows.p_calculations]
        note += " Repeats reuse the rows, so its p-value is raised to what the rows support."
    gap = by_rows.with_p_value(*done, statistic=nan, df=nan, p_value=p_value)
    return replace(gap, title="Sign test", note=note, ranked=(blocks.count, blocks.unit))


@allowing_for_groups
def grouped_t(a: Estimate, b: Estimate, confidence: float) -> Gap:
    """The jackknife over groups. It is never surer than independent rows would be."""
    varies = spread_of(a, b).over_groups > 1e-24
    return (row_t if varies else _constant_gap)(a, b, confidence)


def _split_error(a: Estimate, b: Estimate) -> calc.MeanError:
    blocks, gaps = _blocks(a), a.pseudo_values - b.pseudo_values
    return calc.MeanError(gaps, blocks.count, blocks.test_to_train, blocks.unit)


@allowing_for_groups
def influence_t(a: Estimate, b: Estimate, confidence: float) -> Gap:
    """The t-test whose variance comes from following each row, or group, through the repeats."""
    spread = spread_of(a, b)
    variance, done = spread.parts.total, spread.calculations
    # A huge loss comes in one repeat and not in the next, so the rows' mean losses miss it.
    if a.heavy_tailed and (over_splits := _split_error(a, b)).error ** 2 > variance:
        variance, done = over_splits.error**2, (over_splits,)
    summed = calc.SummedError(variance, spread.unseen_group)
    if not summed.error > 1e-12:
        return _constant_gap(a, b, confidence)
    return gap_t(a, b, summed.error, unit_df(a, b), confidence, *done, summed)


@allowing_for_groups
def cautious_t(a: Estimate, b: Estimate, confidence: float) -> Gap:
    """The corrected t-test. The splits cannot make it surer than the rows themselves allow."""
    # Kept, because other tests borrow its interval.
    return a.sample.cache.get(
        "cautious_t", (a, b, confidence), lambda: _cautious_t(a, b, confidence)
    )


def _cautious_t(a: Estimate, b: Estimate, confidence: float) -> Gap:
    sample, blocks, design = a.sample, _blocks(a), a.sample.design
    how = _split_error(a, b)
    error, df = how.error, float(blocks.count - 1)
    if not error > 0:
        return _constant_gap(a, b, confidence)
    # With halves, or one pass over unrelated rows, the correction covers the dependence already.
    covered = design.halves or (
        design.single_pass and not sample.groups and blocks.count <= MOST_FOLDS
    )
    factor = sample.validation.group_factor if covered else sample.dependence
    least, source = row_error(a, b, factor)
    if blocks.test_to_train:
        df = min(df, unit_df(a, b))
    by_splits = gap_t(a, b, error, df, confidence, how)
    if design.single_pass:
        title = NADEAU_BENGIO if a.metric.row_mean or a.fold_mean else "Corrected jackknife t-test"
        by_splits = replace(by_splits, title=title)
    # The few folds of one pass say nothing of how well the rows' variance is estimated.
    least_df = unit_df(a, b) if design.single_pass else df
    if not least * t_value(0.95, least_df) > error * t_value(0.95, df):
        return by_splits
    text = (
        f"The {blocks.unit}s cannot make the result surer than the rows allow. A second standard "
        f"error comes from {source}. It is the larger, so it is used."
    )
    floor = calc.Figures(text, {"SE": least})
    both = gap_t(a, b, least, least_df, confidence, how, floor), by_splits
    # Far out in the tail, the test with fewer degrees of freedom can still be the stricter.
    weaker = max(both, key=lambda each: each.result.p_value)
    wider = max(both, key=lambda each: each.result.interval.width)
    result = weaker.result.within(wider.result.interval)
    return replace(weaker, result=result, interval_calculations=wider.interval_calculations)


def _textbook_gaps(a: Estimate, b: Estimate) -> tuple[Floats, str]:
    """The gaps between the folds' own scores; failing those the jackknife's, with a note."""
    if a.has_fold_scores and b.has_fold_scores:
        return a.by_split - b.by_split, ""
    note = "Some folds are too small for a score, so the test takes the jackknife's values instead."
    return a.pseudo_values - b.pseudo_values, note


def t_of_gaps(
    gaps: Floats, counted: int, test_to_train: float, unit: str, confidence: float
) -> Gap:
    """The paired t-test of one gap for each split, of which only `counted` bring new rows."""
    result = score_tests.corrected_t(
        gaps, test_to_train=test_to_train, counted=counted, confidence=confidence
    )
    return from_t_test(result, confidence, calc.MeanError(gaps, counted, test_to_train, unit))


def fold_t(*, corrected: bool) -> Run:
    """The paired t-test on the folds' scores, with Nadeau and Bengio's correction or without."""

    def run(a: Estimate, b: Estimate, confidence: float) -> Gap:
        blocks, (gaps, note) = _blocks(a), _textbook_gaps(a, b)
        test_to_train = blocks.test_to_train if corrected else 0.0
        gap = t_of_gaps(gaps, len(gaps), test_to_train, blocks.unit, confidence)
        tested = gap.result
        if isnan(tested.p_value):
            return _constant_gap(a, b, confidence)
        if note or a.metric.row_mean or a.fold_mean:
            return replace(gap, note=note)
        # The scores pool the folds, so their gap is not quite the mean that was tested.
        pooled = difference(a, b)
        found = tested.interval.joined(Interval(pooled, pooled))
        gap = replace(gap, result=replace(tested, estimate=pooled).within(found))
        return gap.leaning(tested.estimate, "The single folds")

    return run


def _five_by_two_calculations(found: TestResult, *, combined: bool) -> calc.Calculations:
    variance = found.standard_error**2
    text = "Each of the five repeats has two gaps. Take the variance of each pair, and their mean."
    first = calc.Figures(text, {"s^2": variance})
    if combined:
        symbol, top, bottom = "F", found.statistic * variance, variance
        text = (
            "Divide the mean of the ten squared gaps by that. The p-value is the share of the F "
            "curve (10 and 5 degrees of freedom) beyond the result."
        )
    else:
        symbol, top, bottom = "t", found.estimate, found.standard_error
        text = (
            "Divide the very first gap by its square root. The p-value is the share of Student's "
            "t curve (5 degrees of freedom) that lies further from zero."
        )
    return first, calc.Quotient(text, symbol, top, bottom, found.statistic, found.p_value)


def five_by_two(*, combined: bool) -> Run:
    """Alpaydin's combined F-test or Dietterich's t-test, with the default test's interval."""

    def run(a: Estimate, b: Estimate, confidence: float) -> Gap:
        gaps, note = _textbook_gaps(a, b)
        found = (score_tests.five_by_two_f if combined else score_tests.five_by_two_t)(gaps)
        if isnan(found.p_value):
            return _constant_gap(a, b, confidence)
        done = _five_by_two_calculations(found, combined=combined)
        numbers = {"statistic": found.statistic, "p_value": found.p_value, "df": found.df}
        gap = replace(cautious_t(a, b, confidence).with_p_value(*done, **numbers), note=note)
        return gap if combined else gap.leaning(found.estimate, "The first fold's rows")

    return run


def signs_of_gaps(gaps: Floats, unit: str) -> calc.CoinTosses:
    tally = score_tests.sign_test(gaps)
    text = (
        f"The gap is above zero in {wording.counted(tally.wins, unit)}, below in {tally.losses:,} "
        f"and zero in {tally.ties:,}. The sign test leaves out the ties, and asks how often a fair "
        "coin splits at least so unevenly."
    )
    return calc.CoinTosses(text, tally.wins, tally.losses, tally.p_value)


def _by_signs(
    a: Estimate,
    b: Estimate,
    confidence: float,
    done: score_tests.Wilcoxon | calc.CoinTosses,
    lean: float,
) -> Gap:
    gap = cautious_t(a, b, confidence).with_p_value(
        done, statistic=nan, df=nan, p_value=done.p_value
    )
    unit = _blocks(a).unit
    return replace(gap, ranked=(len(fold_gaps(a, b)), unit)).leaning(lean, f"Most {unit}s")


def wilcoxon(a: Estimate, b: Estimate, confidence: float) -> Gap:
    ranks = score_tests.wilcoxon(fold_gaps(a, b))
    return _by_signs(a, b, confidence, ranks, ranks.w_plus - ranks.w_minus)


def sign(a: Estimate, b: Estimate, confidence: float) -> Gap:
    signs = signs_of_gaps(fold_gaps(a, b), _blocks(a).unit)
    return _by_signs(a, b, confidence, signs, signs.wins - signs.losses)
