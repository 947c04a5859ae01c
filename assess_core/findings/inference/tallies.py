"""The plain counts behind verdicts: rows and splits won, and Cochran's Q over many models."""

from math import isnan

import numpy as np

from assess_core.findings.metrics.estimate import Estimate
from assess_core.findings.metrics.sample import ValidationSample
from assess_core.stats.results import TestResult
from assess_core.stats.row_tests import cochran_q, sign_p_value
from assess_core.stats.score_tests import PairPosterior, Tally, correlated_bayes, sign_test

DEFAULT_ROPE = 0.01  # the Bayesian test's margin, if the user has set none


def tally_of(a: Estimate, b: Estimate) -> Tally | None:
    """None where the two share neither splits nor countable rows."""
    sample, sign = a.sample, a.metric.sign
    if sample.design.by_split:
        leads = a.metric.merit(a.by_split) - a.metric.merit(b.by_split)
        return sign_test(leads[~np.isnan(leads)], "splits")
    if sample.design.separate or sample.groups or (rows := a.disagreements(b)) is None:
        return None
    wins, losses = (round(count) for count in rows[:2][::sign])
    return Tally("rows", wins, round(rows[2]) - wins - losses, losses, sign_p_value(wins, losses))


def posterior_of(a: Estimate, b: Estimate, margin: float | None) -> PairPosterior | None:
    """None unless the splits share training rows, and their gaps vary on the margin's scale."""
    blocks, rope = a.sample.splits, margin or DEFAULT_ROPE
    if blocks is None or not blocks.test_to_train or a.logged or a.metric.best_at is not None:
        return None
    gaps = (a.fold_scores - b.fold_scores) * a.metric.sign
    found = correlated_bayes(gaps, test_to_train=blocks.test_to_train, margin=rope)
    return None if isnan(found.a_better) else found


def overall_test(models: list[ValidationSample]) -> TestResult | None:
    """Cochran's Q; None unless three or more models share one sample of independent rows."""
    if len(models) < 3 or models[0].evaluation.split_count > 1 or models[0].groups:
        return None

    def make() -> TestResult:
        result = cochran_q(np.column_stack([each.predicted == each.truth for each in models]))
        # Models that never disagree give no statistic, and no evidence.
        return TestResult(0.0, 1.0, result.df) if isnan(result.p_value) else result

    return models[0].cache.get("cochran", tuple(models), make)
