"""Several results at once: adjusted p-values, and a test that estimates share one true value.

Each adjustment keeps the order of its input.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from scipy import optimize, stats

from assess_core.stats.intervals import z_value
from assess_core.stats.results import Floats, TestResult


def bonferroni(p_values: ArrayLike) -> Floats:
    p = np.asarray(p_values, dtype=float)
    return np.minimum(p * p.size, 1)


def holm(p_values: ArrayLike) -> Floats:
    p = np.asarray(p_values, dtype=float)
    order = np.argsort(p)
    stepped = np.maximum.accumulate(p[order] * np.arange(p.size, 0, -1))
    return np.minimum(stepped, 1)[np.argsort(order)]


def benjamini_hochberg(p_values: ArrayLike) -> Floats:
    p = np.asarray(p_values, dtype=float)
    order = np.argsort(-p)
    stepped = np.minimum.accumulate(p[order] * p.size / np.arange(p.size, 0, -1))
    return np.minimum(stepped, 1)[np.argsort(order)]


def unadjusted(p_values: ArrayLike) -> Floats:
    return np.asarray(p_values, dtype=float)


ADJUSTMENTS: dict[str, tuple[str, Callable[[ArrayLike], Floats]]] = {
    "holm": ("Holm", holm),
    "bonferroni": ("Bonferroni", bonferroni),
    "bh": ("Benjamini-Hochberg", benjamini_hochberg),
    "none": ("No adjustment", unadjusted),
}


def homogeneity(
    values: ArrayLike, lows: ArrayLike, highs: ArrayLike, confidence: float
) -> TestResult:
    """Cochran's Q of meta-analysis, with each standard error recovered from an interval.

    An estimate takes the arm of its interval that points to the common value. So 10 right of 10,
    whose own variance is zero, is as uncertain as its interval says.
    """
    value, low, high = (np.asarray(each, dtype=float) for each in (values, lows, highs))
    down, up = (np.where(arm > 0, arm, high - low) for arm in (value - low, high - value))

    def q(common: float) -> float:
        errors = np.where(common < value, down, up) / z_value(confidence)
        return float((((value - common) / errors) ** 2).sum())

    ends, df = (value.min(), value.max()), len(value) - 1
    best = optimize.minimize_scalar(q, bounds=ends, options={"xatol": 1e-10})
    return TestResult(float(best.fun), float(stats.chi2.sf(best.fun, df)), df, float(best.x))
