"""Finding input columns that say much the same, and so can stand in for each other."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import chdtrc

from assess_core.data.table import Kind

STRONG = 0.7
_MOST_ROWS = 2000
_MOST_LEVELS = 12
_MOST_PARTNERS = 5


def rank_basis(column: pd.Series, kind: Kind) -> NDArray[np.float64]:
    """A centred orthonormal basis of its ranks, or of its commonest categories."""
    if kind == "category":
        codes = pd.factorize(column, use_na_sentinel=False)[0]
        x = (codes[:, None] == np.argsort(-np.bincount(codes))[:_MOST_LEVELS]).astype(float)
    else:
        ranks = column.rank()
        x = ranks.fillna(ranks.mean()).fillna(0).to_numpy(dtype=float)[:, None]
    vectors, sizes, _ = np.linalg.svd(x - x.mean(0), full_matrices=False)
    return vectors[:, sizes > 1e-6]


def alike_columns(table: pd.DataFrame, kinds: Mapping[str, Kind]) -> dict[str, tuple[str, ...]]:
    """For each column, those that go with it most closely, if strongly and beyond chance.

    The measure is Spearman's correlation, the correlation ratio or Cramér's V, as the two kinds
    require. Each is the root mean square of the canonical correlations.
    """
    rows = table.iloc[:: -(-len(table) // _MOST_ROWS)]
    bases = {name: rank_basis(rows[name], kind) for name, kind in kinds.items() if kind != "text"}
    widths = {name: basis.shape[1] for name, basis in bases.items() if basis.shape[1]}
    if len(widths) < 2:
        return {}
    names, sizes = list(widths), np.array(list(widths.values()))
    joined, starts = np.hstack(list(bases.values())), np.cumsum(sizes) - sizes
    shared = np.array(
        [np.add.reduceat(((bases[name].T @ joined) ** 2).sum(0), starts) for name in names]
    )
    np.fill_diagonal(shared, 0)
    strength = np.sqrt(shared / np.minimum.outer(sizes, sizes))
    strength[chdtrc(np.outer(sizes, sizes), (len(rows) - 1) * shared) > 0.01] = 0
    closest = np.argsort(-strength, axis=1, kind="stable")[:, :_MOST_PARTNERS]
    return {
        name: tuple(names[at] for at in closest[place] if strength[place, at] >= STRONG)
        for place, name in enumerate(names)
    }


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
