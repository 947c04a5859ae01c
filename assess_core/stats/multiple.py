"""Adjusting p-values for the number of questions asked. The input order is kept."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from assess_core.stats.results import Floats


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
