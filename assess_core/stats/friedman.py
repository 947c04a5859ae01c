"""Ranks of several learners over several data sets (Demšar, 2006)."""

from dataclasses import dataclass
from itertools import permutations
from math import factorial, inf, nan, sqrt

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from assess_core.cache import cached_property
from assess_core.stats.results import TIE_DECIMALS, Floats, TestResult
from assess_core.stats.score_tests import mid_ranks

# Below this many data sets and learners, the chi-squared curve is a poor guide.
_FEW_DATASETS, _FEW_LEARNERS = 15, 15
_PERMUTATIONS = 20_000


@dataclass(frozen=True)
class Friedman:
    ranks: Floats
    chi2: TestResult
    chi2_tie_corrected: TestResult
    iman_davenport: TestResult

    @property
    def mean_ranks(self) -> Floats:
        return self.ranks.mean(0)

    @property
    def permuted(self) -> bool:
        return len(self.ranks) < _FEW_DATASETS and self.ranks.shape[1] < _FEW_LEARNERS

    @cached_property
    def p_value(self) -> float:
        """Of the tie-corrected statistic: by permutation for a small table, else by its curve."""
        if not np.ptp(self.ranks):
            return 1.0
        return _permutation_p(self.ranks) if self.permuted else self.chi2_tie_corrected.p_value


def _permutation_p(ranks: Floats) -> float:
    """How often ranks assigned at random on each data set give sums at least so uneven."""
    seen, learners = (ranks.sum(0) ** 2).sum(), ranks.shape[1]
    # Sorted, so that the order of the table's rows and columns plays no part in a random draw.
    first, *rest = sorted(np.sort(row).tolist() for row in ranks if np.ptp(row))
    sums = np.array([first]) + (len(ranks) - len(rest) - 1) * (learners + 1) / 2
    if factorial(learners) ** len(rest) <= 10 * _PERMUTATIONS:
        for row in rest:
            sums = (sums[:, None] + np.array(list(permutations(row)))).reshape(-1, learners)
        return float(np.mean((sums**2).sum(1) >= seen))
    rng = np.random.default_rng(0)
    for row in rest:
        sums = sums + rng.permuted(np.tile(row, (_PERMUTATIONS, 1)), axis=1)
    return float((((sums**2).sum(1) >= seen).sum() + 1) / (_PERMUTATIONS + 1))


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
