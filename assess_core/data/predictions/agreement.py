"""How closely two columns go together, as evidence of their roles."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Codes = NDArray[np.intp]
RELATED = 0.25  # the least kappa or Somers' D that is taken for more than chance
_MOST_ROWS = 20_000


def kappa(one: Codes, other: Codes) -> float:
    """Cohen's agreement beyond chance, over the rows where neither code is -1."""
    known = (one >= 0) & (other >= 0)
    if not known.any():
        return 0.0
    one, other, size = one[known], other[known], max(one.max(), other.max()) + 1
    chance = np.bincount(one, minlength=size) @ np.bincount(other, minlength=size) / len(one) ** 2
    return float((np.mean(one == other) - chance) / (1 - chance)) if chance < 1 else 0.0


def separation(inside: NDArray[np.bool_], scores: NDArray[np.float64]) -> float:
    """Somers' D: 1 if the rows inside have the highest scores, -1 if the lowest, 0 by chance."""
    sides = (np.flatnonzero(side) for side in (inside, ~inside))
    samples = (scores[rows[:: len(rows) // _MOST_ROWS + 1]] for rows in sides)
    high, low = (each[~np.isnan(each)] for each in samples)
    if not len(high) or not len(low):
        return 0.0
    ranks = pd.Series(np.concatenate([high, low])).rank().to_numpy()
    return float(2 * (ranks[: len(high)].mean() - (len(high) + 1) / 2) / len(low) - 1)


def standard_errors(inside: NDArray[np.bool_], scores: NDArray[np.float64]) -> float:
    """The `separation`, in units of its standard error where the scores are mere chance."""
    known = ~np.isnan(scores)
    high, low = (min(int(np.sum(side & known)), _MOST_ROWS) for side in (inside, ~inside))
    return separation(inside, scores) * (3 * high * low / (high + low + 1)) ** 0.5


def same_order(one: NDArray[np.float64], other: NDArray[np.float64]) -> bool:
    """Whether two columns rank the rows alike or in reverse, apart from rounding."""
    ranks = pd.DataFrame({"one": one, "other": other})
    return bool(abs(ranks.corr(method="spearman").to_numpy()[0, 1]) >= 0.999)
