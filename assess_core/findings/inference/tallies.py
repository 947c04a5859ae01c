"""The plain counts behind verdicts: rows and splits won, and Cochran's Q over many models."""

from dataclasses import dataclass
from math import isnan

import numpy as np

from assess_core.findings.metrics.estimate import Estimate
from assess_core.findings.metrics.sample import ValidationSample
from assess_core.stats import score_tests
from assess_core.stats.results import TestResult
from assess_core.stats.row_tests import cochran_q, sign_p_value

DEFAULT_ROPE = 0.01  # the Bayesian test's margin, if the user has set none


@dataclass(frozen=True)
class PairTally:
    """How often a beats b, with the sign test of that."""

    of: str  # "rows" or "splits"
    wins: int
    ties: int
    losses: int
    p_value: float


@dataclass(frozen=True)
class PairPosterior:
    """The Bayesian correlated t-test's three chances."""

    margin: float
    a_better: float
    within_margin: float
    b_better: float


def tally_of(a: Estimate, b: Estimate) -> PairTally | None:
    """None where the two share neither splits nor countable rows."""
    sample, sign = a.sample, a.metric.sign
    if sample.design.by_split:
        leads = a.metric.merit(a.by_split) - a.metric.merit(b.by_split)
        found = score_tests.sign_test(leads[~np.isnan(leads)])
        return PairTally("splits", found.wins, found.ties, found.losses, found.p_value)
    if sample.design.separate or sample.groups or (rows := a.disagreements(b)) is None:
        return None
    wins, losses = (round(count) for count in rows[:2][::sign])
    return PairTally(
        "rows", wins, round(rows[2]) - wins - losses, losses, sign_p_value(wins, losses)
    )


def posterior_of(a: Estimate, b: Estimate, margin: float | None) -> PairPosterior | None:
    """None unless the splits share training rows, and their gaps vary on the margin's scale."""
    blocks, rope = a.sample.splits, margin or DEFAULT_ROPE
    if blocks is None or not blocks.test_to_train or a.logged or a.metric.best_at is not None:
        return None
    gaps = (a.fold_scores - b.fold_scores) * a.metric.sign
    found = score_tests.correlated_bayes(gaps, test_to_train=blocks.test_to_train, margin=rope)
    if isnan(found.a_better):
        return None
    return PairPosterior(rope, found.a_better, found.within_margin, found.b_better)


def overall_test(models: list[ValidationSample]) -> TestResult | None:
    """Cochran's Q; None unless three or more models share one sample of independent rows."""
    if len(models) < 3 or models[0].evaluation.split_count > 1 or models[0].groups:
        return None

    def make() -> TestResult:
        result = cochran_q(np.column_stack([each.predicted == each.truth for each in models]))
        # Models that never disagree give no statistic, and no evidence.
        return TestResult(0.0, 1.0, result.df) if isnan(result.p_value) else result

    return models[0].cache.get("cochran", tuple(models), make)
