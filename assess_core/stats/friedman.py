"""Ranks of several learners over several data sets (Demšar, 2006)."""

from dataclasses import dataclass
from math import inf, nan, sqrt

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from assess_core.stats.results import TIE_DECIMALS, Floats, TestResult
from assess_core.stats.score_tests import mid_ranks


@dataclass(frozen=True)
class Friedman:
    ranks: Floats
    chi2: TestResult
    chi2_tie_corrected: TestResult
    iman_davenport: TestResult

    @property
    def mean_ranks(self) -> Floats:
        return self.ranks.mean(0)


def friedman(scores: ArrayLike) -> Friedman:
    """Rows are data sets, and the highest score has rank 1."""
    rounded = np.round(np.asarray(scores, dtype=float), TIE_DECIMALS)
    n, k = rounded.shape
    ranks = np.array([mid_ranks(-row) for row in rounded])
    centred = ranks - (k + 1) / 2
    between = float((centred.sum(0) ** 2).sum())
    within = float((centred**2).sum())
    chi2 = 12 * between / (n * k * (k + 1))
    corrected = (k - 1) * between / within if within else nan
    # With the same order on every data set there is no spread left to divide by.
    left = n * (k - 1) - chi2
    f = (n - 1) * chi2 / left if left > 1e-9 else nan
    return Friedman(
        ranks,
        TestResult(chi2, float(special.chdtrc(k - 1, chi2)), k - 1),
        TestResult(corrected, float(special.chdtrc(k - 1, corrected)), k - 1),
        TestResult(f, float(special.fdtrc(k - 1, (k - 1) * (n - 1), f)), k - 1),
    )


def critical_difference(learners: int, datasets: int, confidence: float = 0.95) -> float:
    """Nemenyi's least gap between two mean ranks that chance does not explain."""
    from scipy.stats import studentized_range  # a second to import, and seldom needed

    q = float(studentized_range.ppf(confidence, learners, inf)) / sqrt(2)
    return q * sqrt(learners * (learners + 1) / (6 * datasets))
