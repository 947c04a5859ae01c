"""The plain counts behind verdicts: rows and splits won, and Cochran's Q over many models."""

from dataclasses import dataclass
from math import isnan

import numpy as np

from assess_core.findings.comparisons import design_of, fold_gaps
from assess_core.findings.held import SPLIT_DESIGNS, Held, remembered
from assess_core.findings.measures import CountMeasure, Measure
from assess_core.stats import score_tests
from assess_core.stats.results import TestResult
from assess_core.stats.row_tests import cochran_q, sign_p_value

DEFAULT_ROPE = 0.01  # the Bayesian test's margin, if the user has set none


@dataclass(frozen=True)
class Tally:
    """How often a beats b, with the sign test of that."""

    of: str  # "rows" or "splits"
    wins: int
    ties: int
    losses: int
    p_value: float


@dataclass(frozen=True)
class Belief:
    """The Bayesian correlated t-test's three chances."""

    margin: float
    a_better: float
    within_margin: float
    b_better: float


def tally_of(a: Measure, b: Measure) -> Tally | None:
    """None where the two share neither splits nor countable rows."""
    sign, design = 1 if a.metric.higher_is_better else -1, design_of(a)
    if a.held.evaluation.design in SPLIT_DESIGNS:
        found = score_tests.sign_test(sign * fold_gaps(a, b))
        return Tally("splits", found.wins, found.ties, found.losses, found.p_value)
    counted = (
        isinstance(a, CountMeasure) and isinstance(b, CountMeasure) and design in ("single", "loo")
    )
    if not counted or (rows := a.disagreements(b)) is None:  # type: ignore[attr-defined]
        return None
    wins, losses = (round(count) for count in rows[:2][::sign])
    return Tally("rows", wins, round(rows[2]) - wins - losses, losses, sign_p_value(wins, losses))


def belief_of(a: Measure, b: Measure, margin: float | None) -> Belief | None:
    """None unless the splits share training rows and their gaps vary."""
    blocks, rope = a.held.blocks, margin or DEFAULT_ROPE
    if blocks is None or not blocks.test_to_train:
        return None
    gaps = (a.fold_scores - b.fold_scores) * (1 if a.metric.higher_is_better else -1)
    found = score_tests.correlated_bayes(gaps, test_to_train=blocks.test_to_train, margin=rope)
    if isnan(found.a_better):
        return None
    return Belief(rope, found.a_better, found.within_margin, found.b_better)


def overall_test(models: list[Held]) -> TestResult | None:
    """Cochran's Q; None where the design does not allow it."""
    if len(models) < 3 or models[0].evaluation.design != "single" or models[0].blocks:
        return None

    def make() -> TestResult:
        result = cochran_q(np.column_stack([held.predicted == held.truth for held in models]))
        # Models that never disagree give no statistic, and no evidence.
        return TestResult(0.0, 1.0, result.df) if isnan(result.p_value) else result

    return remembered(models[0].evaluation.memo, "cochran", tuple(models), make)
