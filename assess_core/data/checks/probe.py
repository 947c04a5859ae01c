"""A quick linear model, with which a check can tell how hard the rows are to predict."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from assess_core.data.checks.association import rank_basis
from assess_core.data.table import Kind

_MOST_COLUMNS = 100
_RIDGE = 1e-3


def balanced_sample(truth: NDArray[np.intp], size: int) -> NDArray[np.intp]:
    """Shuffled rows, equally many of each class where it has them. Tiny classes prove nothing."""
    rng, sizes = np.random.default_rng(0), np.bincount(truth)
    classes = np.flatnonzero(sizes >= 3)
    if len(classes) < 2:
        return np.empty(0, dtype=np.intp)
    each = max(size // len(classes), 10)
    picks = [
        rng.choice(np.flatnonzero(truth == c), min(each, sizes[c]), replace=False) for c in classes
    ]
    return rng.permutation(np.concatenate(picks))


def balanced_accuracy(right: NDArray[np.bool_], truth: NDArray[np.intp]) -> float:
    return float(np.mean(np.bincount(truth, right) / np.bincount(truth)))


def probe_is_right(
    features: pd.DataFrame, kinds: Mapping[str, Kind], truth: NDArray[np.intp], fitted_on: int
) -> NDArray[np.bool_]:
    """Where ridge regression on the first rows is right. Each of those is left out in its turn.

    The classes weigh the same, however many rows they have.
    """
    names = [name for name, kind in kinds.items() if kind != "text"][:_MOST_COLUMNS]
    level = np.full((len(truth), 1), len(truth) ** -0.5)
    x = np.hstack([level, *(rank_basis(features[name], kinds[name]) for name in names)])
    known, y = x[:fitted_on], np.eye(truth.max() + 1)[truth[:fitted_on]]
    weighted = known.T * (y @ (y.sum(0).mean() / np.maximum(y.sum(0), 1)))
    solved = np.linalg.solve(weighted @ known + _RIDGE * np.eye(x.shape[1]), weighted)
    scores = x @ (solved @ y)
    leverage = np.einsum("ij,ji->i", known, solved)[:, None]
    scores[:fitted_on] = (scores[:fitted_on] - leverage * y) / (1 - leverage)
    return scores.argmax(axis=1) == truth
