"""Tests of a gap that look at its spread over the splits, or over groups of related rows."""

from collections.abc import Callable
from dataclasses import replace
from math import isnan, nan, sqrt

import numpy as np

from assess_core.findings.held import dependence, grouping, one_pass, remembered
from assess_core.findings.measures import Measure
from assess_core.findings.question import Question
from assess_core.findings.row_gaps import Gap, Run, difference, gap_t, row_df, row_t
from assess_core.findings.scores import block_error
from assess_core.stats.results import TIE_DECIMALS, Floats, TestResult
from assess_core.stats.row_tests import sign_p_value

NADEAU_BENGIO = "Corrected t-test (Nadeau-Bengio)"


def fold_gaps(a: Measure, b: Measure) -> Floats:
    """The gap in each split in which both have a score."""
    gaps = a.by_split - b.by_split
    return gaps[~np.isnan(gaps)]


def _no_spread(a: Measure, b: Measure, question: Question) -> Gap:
    """The same gap in every block leaves a t statistic nothing to divide by."""
    blocks, evaluation = a.held.blocks, a.held.evaluation
    assert blocks is not None
    result = row_t(a, b, question).result
    wins = blocks.count if round(difference(a, b) + a.dip - b.dip, TIE_DECIMALS) else 0
    p_value = sign_p_value(wins, 0)
    unit = "split" if blocks.of is evaluation.split_of else "group"
    note = (
        f"The gap is constant from {unit} to {unit}, so there is no t statistic and the sign test "
        "stands in."
    )
    if evaluation.repeat_count > 1 and result.p_value > p_value:
        p_value = result.p_value
        note += " Repeats reuse the rows, so its p-value is raised to what the rows support."
    return Gap(replace(result, statistic=nan, df=nan, p_value=p_value), "Sign test", note)


def cautious_t(a: Measure, b: Measure, question: Question) -> Gap:
    """The corrected t-test. Repeats cannot make it surer than the rows themselves allow."""
    # Other tests borrow its interval.
    key = a, b, question.confidence, question.interval
    return remembered(a.held.memo, "cautious_t", key, lambda: _cautious_t(a, b, question))


def _cautious_t(a: Measure, b: Measure, question: Question) -> Gap:
    blocks, evaluation = a.held.blocks, a.held.evaluation
    assert blocks is not None
    if blocks.count < 2:
        note = "All validation rows are of one group, so nothing can be told of other groups."
        result = row_t(a, b, question).result
        return Gap(replace(result, statistic=nan, p_value=1.0), note=note)
    error, df = block_error(a.spread - b.spread, blocks)
    if not error > 0:
        return _no_spread(a, b, question)
    if one_pass(evaluation):
        widened = ", widened for related rows" * (blocks.allowance > 1)
        return replace(gap_t(a, b, error, df, question), title=NADEAU_BENGIO + widened)
    if not blocks.test_to_train:
        return gap_t(a, b, max(error, a.gap_error(b)), df, question)
    # With halves, the correction and its few degrees of freedom cover the dependence already.
    shared = 1.0 if evaluation.design == "5x2" else dependence(evaluation)
    error = max(error, sqrt(shared) * a.gap_error(b))
    return gap_t(a, b, error, min(df, row_df(a), max(grouping(evaluation)[1] - 1, 1)), question)


def on_fold_scores(test: Callable[[Floats, float, float], TestResult]) -> Run:
    """A textbook test, given the gaps, the ratio of validation to training rows, the confidence."""

    def run(a: Measure, b: Measure, question: Question) -> Gap:
        assert a.held.blocks is not None
        gaps = a.fold_scores - b.fold_scores
        result = test(gaps, a.held.blocks.test_to_train, question.confidence)
        if isnan(result.p_value):
            return _no_spread(a, b, question)
        if isnan(result.low):  # a test without an interval of its own borrows the default's
            default = cautious_t(a, b, question).result
            result = replace(
                default, statistic=result.statistic, p_value=result.p_value, df=result.df
            )
        return Gap(result)

    return run


def on_fold_gaps(p_value: Callable[[Floats], float]) -> Run:
    def run(a: Measure, b: Measure, question: Question) -> Gap:
        default = cautious_t(a, b, question).result
        return Gap(replace(default, statistic=nan, df=nan, p_value=p_value(fold_gaps(a, b))))

    return run
