"""Tests that count rows: they are about trained models."""

from dataclasses import dataclass
from math import inf, nan, sqrt

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from assess_core.stats.intervals import studentized
from assess_core.stats.results import TestResult


def _at_most(heads: int, tosses: int) -> float:
    return float(special.betainc(tosses - heads, heads + 1, 0.5)) if heads >= 0 else 0.0


def sign_p_value(wins: int, losses: int) -> float:
    """How often a fair coin splits at least this unevenly."""
    return 1.0 if wins == losses else min(1.0, 2 * _at_most(min(wins, losses), wins + losses))


@dataclass(frozen=True)
class McNemar:
    exact_p: float
    mid_p: float
    chi2: float = nan
    chi2_p: float = nan
    chi2_corrected: float = nan
    chi2_corrected_p: float = nan


def mcnemar(only_a: int, only_b: int) -> McNemar:
    """Two models on the same rows, from the rows that only one of them gets right."""
    fewer, disagreements = min(only_a, only_b), only_a + only_b
    if not disagreements:
        return McNemar(1.0, 1.0)
    below, at_most = _at_most(fewer - 1, disagreements), _at_most(fewer, disagreements)
    mid_p = 1 - (at_most - below) / 2 if only_a == only_b else below + at_most
    chi2 = (only_a - only_b) ** 2 / disagreements
    corrected = max(abs(only_a - only_b) - 1, 0) ** 2 / disagreements
    tails = special.chdtrc(1, [chi2, corrected]).tolist()
    return McNemar(sign_p_value(only_a, only_b), mid_p, chi2, tails[0], corrected, tails[1])


def cochran_q(correct: ArrayLike) -> TestResult:
    """Whether any of several models differs. Rows are examples and columns are models."""
    right = np.asarray(correct, dtype=bool)
    models = right.shape[1]
    by_model, by_row = right.sum(0, dtype=float), right.sum(1, dtype=float)
    disagreement = float(by_row @ (models - by_row))
    if not disagreement:
        return TestResult(df=models - 1)
    q = models * (models - 1) * float(((by_model - by_model.mean()) ** 2).sum()) / disagreement
    return TestResult(q, float(special.chdtrc(models - 1, q)), models - 1)


def pooled_z(count_a: int, n_a: int, count_b: int, n_b: int) -> TestResult:
    """Two proportions from separate samples. Take the interval from `newcombe_interval`."""
    pooled = (count_a + count_b) / (n_a + n_b)
    error = sqrt(pooled * (1 - pooled) * (1 / n_a + 1 / n_b))
    return studentized(count_a / n_a - count_b / n_b, error, inf, 0.95)


def fisher_p_value(count_a: int, n_a: int, count_b: int, n_b: int) -> float:
    """The exact test of two proportions, for counts too small for `pooled_z`."""
    from scipy.stats import fisher_exact  # a second to import, and seldom needed

    return float(fisher_exact([[count_a, n_a - count_a], [count_b, n_b - count_b]]).pvalue)
