"""Tests on paired scores of folds, samples or data sets: they are about algorithms."""

from dataclasses import dataclass
from math import nan, sqrt

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from assess_core.stats.intervals import studentized, t_tail
from assess_core.stats.results import TIE_DECIMALS, Floats, TestResult
from assess_core.stats.row_tests import sign_p_value

_MOST_EXACT_PAIRS = 300


def _rounded(differences: ArrayLike) -> Floats:
    return np.round(np.asarray(differences, dtype=float), TIE_DECIMALS)


def sample_variance(values: ArrayLike) -> float:
    """Exactly zero where the values differ by rounding alone."""
    values = np.asarray(values, dtype=float)
    if values.size < 2:
        return nan
    return 0.0 if np.ptp(values) < 10.0**-TIE_DECIMALS else float(values.var(ddof=1))


def mid_ranks(values: ArrayLike) -> Floats:
    """Ranks from 1 for the smallest; tied values share their mean rank."""
    _, place, tied = np.unique(values, return_inverse=True, return_counts=True)
    return (np.cumsum(tied) - (tied - 1) / 2)[place]


def corrected_error(values: ArrayLike, test_to_train: float, counted: int) -> float:
    """The standard error of a mean over splits that share training rows."""
    return sqrt((1 / counted + test_to_train) * sample_variance(values))


def corrected_t(
    differences: ArrayLike,
    *,
    test_to_train: float,
    counted: int | None = None,
    confidence: float = 0.95,
) -> TestResult:
    """Paired t-test for splits that share training rows (Nadeau and Bengio, 2003).

    To give repeats no credit, pass the splits of one repeat as `counted`.
    """
    gaps = _rounded(differences)
    counted = counted or gaps.size
    error = corrected_error(differences, test_to_train, counted)
    return studentized(float(gaps.mean()), error, counted - 1, confidence)


def paired_t(differences: ArrayLike, *, confidence: float = 0.95) -> TestResult:
    """Student's test, right only when the pairs are independent."""
    return corrected_t(differences, test_to_train=0, confidence=confidence)


@dataclass(frozen=True)
class PairPosterior:
    """The chances that a is better by more than the margin, that neither is, and that b is."""

    margin: float
    a_better: float = nan
    within_margin: float = nan
    b_better: float = nan


def correlated_bayes(
    differences: ArrayLike, *, test_to_train: float, margin: float
) -> PairPosterior:
    """The Bayesian correlated t (Corani and Benavoli, 2015). Higher scores are better."""
    t = corrected_t(differences, test_to_train=test_to_train)
    if not t.standard_error > 0:
        return PairPosterior(margin)
    size = abs(t.estimate)
    # Working from the far side keeps the small probabilities accurate.
    beyond_near = t_tail((size - margin) / t.standard_error, t.df)
    beyond_far = t_tail((size + margin) / t.standard_error, t.df)
    leader, within = t_tail((margin - size) / t.standard_error, t.df), beyond_near - beyond_far
    if t.estimate >= 0:
        return PairPosterior(margin, leader, within, beyond_far)
    return PairPosterior(margin, beyond_far, within, leader)


@dataclass(frozen=True)
class Tally:
    """How often a beats b, with the sign test of that."""

    of: str  # what is counted, such as "rows" or "splits"
    wins: int
    ties: int
    losses: int
    p_value: float


def sign_test(differences: ArrayLike, of: str = "pairs") -> Tally:
    """A win is a positive difference. Ties are left out of the test."""
    gaps = _rounded(differences)
    wins, losses = int((gaps > 0).sum()), int((gaps < 0).sum())
    return Tally(of, wins, gaps.size - wins - losses, losses, sign_p_value(wins, losses))


@dataclass(frozen=True)
class Wilcoxon:
    w_plus: float
    w_minus: float
    p_value: float  # exact, over all sign flips, for up to 300 pairs
    p_normal: float


def wilcoxon(differences: ArrayLike) -> Wilcoxon:
    """The signed-rank test, without the zero differences, and exact with tied ranks too."""
    gaps = _rounded(differences)
    gaps = gaps[gaps != 0]
    if not gaps.size:
        return Wilcoxon(0.0, 0.0, 1.0, nan)
    ranks = mid_ranks(np.abs(gaps))
    plus, minus = float(ranks[gaps > 0].sum()), float(ranks[gaps < 0].sum())
    p_normal = 2 * float(special.ndtr(-abs(plus - minus) / sqrt(ranks @ ranks)))
    if gaps.size > _MOST_EXACT_PAIRS:
        return Wilcoxon(plus, minus, p_normal, p_normal)
    # The chance of each doubled rank sum up to the observed one; doubling makes mid-ranks whole.
    chances = np.zeros(round(2 * min(plus, minus)) + 1)
    chances[0] = 1
    for step in (2 * ranks).round().astype(int):
        chances[step:] += chances[:-step].copy()
        chances /= 2
    return Wilcoxon(plus, minus, min(1.0, 2 * float(chances.sum())), p_normal)


def _five_by_two(differences: ArrayLike) -> tuple[Floats, float]:
    gaps = _rounded(differences).reshape(5, 2)
    return gaps, float(np.mean([sample_variance(repeat) for repeat in gaps]))


def five_by_two_t(differences: ArrayLike) -> TestResult:
    """Dietterich's test (1998). Rows are repeats; only the very first fold is on top."""
    gaps, variance = _five_by_two(differences)
    return studentized(float(gaps[0, 0]), sqrt(variance), 5, 0.95)


def five_by_two_f(differences: ArrayLike) -> TestResult:
    """Alpaydin's combined test (1999). Rows are repeats."""
    gaps, variance = _five_by_two(differences)
    if not variance:
        return TestResult(estimate=float(gaps.mean()))
    f = float((gaps**2).mean()) / variance
    return TestResult(f, float(special.fdtrc(10, 5, f)), 5, float(gaps.mean()), sqrt(variance))
