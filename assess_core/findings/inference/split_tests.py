"""Tests of a gap that look at how it varies over the splits, or over groups of related rows."""

from dataclasses import replace
from math import isnan, nan, sqrt

import numpy as np

from assess_core.findings.inference.gap import Gap, Run, difference, gap_t, t_gap
from assess_core.findings.inference.group_tests import allowing_for_groups
from assess_core.findings.inference.row_tests import row_error, row_t, unit_df
from assess_core.findings.inference.score_intervals import block_error
from assess_core.findings.inference.spread import spread_of
from assess_core.findings.metrics.estimate import Estimate
from assess_core.findings.metrics.sample import MOST_FOLDS, Blocks
from assess_core.stats import score_tests
from assess_core.stats.intervals import t_value
from assess_core.stats.results import TIE_DECIMALS, Calculation, Floats, Interval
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
    p_value, done = (
        sign_p_value(wins, 0),
        [Calculation("constant gap", wins=wins, unit=blocks.unit)],
    )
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


def _split_error(a: Estimate, b: Estimate) -> tuple[float, Calculation]:
    return block_error(a.pseudo_values - b.pseudo_values, _blocks(a), "the gap")


@allowing_for_groups
def influence_t(a: Estimate, b: Estimate, confidence: float) -> Gap:
    """The t-test whose variance comes from following each row, or group, through the repeats."""
    spread = spread_of(a, b)
    parts, unseen = spread.parts, spread.unseen_group
    variance, related = parts.total, bool(a.sample.groups)
    done = [Calculation("variance parts", parts=parts, what="gap", related=related)]
    # A huge loss comes in one repeat and not in the next, so the rows' usual losses miss it.
    if a.heavy_tailed and (over_splits := _split_error(a, b))[0] ** 2 > variance:
        variance, done = over_splits[0] ** 2, [over_splits[1]]
    if not (error := sqrt(variance + unseen)) > 1e-12:
        return _constant_gap(a, b, confidence)
    summed = Calculation("summed error", variance=variance, unseen=unseen)
    return gap_t(a, b, error, unit_df(a, b), confidence, *done, summed)


@allowing_for_groups
def cautious_t(a: Estimate, b: Estimate, confidence: float) -> Gap:
    """The corrected t-test. The splits cannot make it surer than the rows themselves allow."""
    # Kept, because other tests borrow its interval.
    return a.sample.cache.get(
        "cautious_t", (a, b, confidence), lambda: _cautious_t(a, b, confidence)
    )


def _cautious_t(a: Estimate, b: Estimate, confidence: float) -> Gap:
    sample, blocks, design = a.sample, _blocks(a), a.sample.design
    (error, how), df = _split_error(a, b), float(blocks.count - 1)
    if not error > 0:
        return _constant_gap(a, b, confidence)
    # With halves, or one pass over unrelated rows, the correction covers the dependence already.
    covered = design.halves or (
        design.single_pass and not sample.groups and blocks.count <= MOST_FOLDS
    )
    least, source = row_error(a, b, 1.0 if covered else sample.dependence)
    if blocks.test_to_train:
        df = min(df, unit_df(a, b))
    title = NADEAU_BENGIO if a.metric.row_mean or a.fold_mean else "Corrected jackknife t-test"
    by_splits = replace(gap_t(a, b, error, df, confidence, how), title=title * design.single_pass)
    # The few folds of one pass say nothing of how well the rows know their own variance.
    least_df = unit_df(a, b) if design.single_pass else df
    if not least * t_value(0.95, least_df) > error * t_value(0.95, df):
        return by_splits
    floor = Calculation("row floor", error=least, source=source, unit=blocks.unit)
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


def fold_t(*, corrected: bool) -> Run:
    """The paired t-test on the folds' scores, with Nadeau and Bengio's correction or without."""

    def run(a: Estimate, b: Estimate, confidence: float) -> Gap:
        blocks, (gaps, note) = _blocks(a), _textbook_gaps(a, b)
        blocks = replace(blocks, test_to_train=blocks.test_to_train * corrected)
        result = score_tests.corrected_t(
            gaps, test_to_train=blocks.test_to_train, confidence=confidence
        )
        if isnan(result.p_value):
            return _constant_gap(a, b, confidence)
        gap = t_gap(result, confidence, block_error(gaps, blocks, "the gap")[1])
        if note or a.metric.row_mean or a.fold_mean:
            return replace(gap, note=note)
        # The scores pool the folds, so their gap is not quite the mean that was tested.
        pooled = difference(a, b)
        found = replace(result, estimate=pooled).within(
            result.interval.joined(Interval(pooled, pooled))
        )
        no_winner_because = "The folds' own scores and the pooled ones point opposite ways."
        return replace(
            gap, result=found, no_winner_because=no_winner_because * (pooled * result.estimate < 0)
        )

    return run


def five_by_two(*, combined: bool) -> Run:
    """Alpaydin's combined F-test or Dietterich's t-test, with the default test's interval."""

    def run(a: Estimate, b: Estimate, confidence: float) -> Gap:
        gaps, note = _textbook_gaps(a, b)
        found = (score_tests.five_by_two_f if combined else score_tests.five_by_two_t)(gaps)
        if isnan(found.p_value):
            return _constant_gap(a, b, confidence)
        done = Calculation("5x2", found=found, combined=combined)
        numbers = {"statistic": found.statistic, "p_value": found.p_value, "df": found.df}
        return replace(cautious_t(a, b, confidence).with_p_value(done, **numbers), note=note)

    return run


def _by_signs(a: Estimate, b: Estimate, confidence: float, done: Calculation, p: float) -> Gap:
    gap = cautious_t(a, b, confidence).with_p_value(done, statistic=nan, df=nan, p_value=p)
    return replace(gap, ranked=(len(fold_gaps(a, b)), _blocks(a).unit))


def wilcoxon(a: Estimate, b: Estimate, confidence: float) -> Gap:
    gaps = fold_gaps(a, b)
    done = Calculation("wilcoxon", gaps=gaps)
    return _by_signs(a, b, confidence, done, score_tests.wilcoxon(gaps).p_value)


def sign(a: Estimate, b: Estimate, confidence: float) -> Gap:
    gaps = fold_gaps(a, b)
    done = Calculation("sign test", gaps=gaps, unit=_blocks(a).unit)
    return _by_signs(a, b, confidence, done, score_tests.sign_test(gaps).p_value)
