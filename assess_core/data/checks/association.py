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
