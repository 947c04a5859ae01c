"""The jackknife over groups of related rows, with Bell and McCaffrey's degrees of freedom.

A score is taken as a sum of means, one for each stratum: all the rows for accuracy, and the
positive and the negative ones for AUC. For such a sum this is the cluster-robust variance CR3.
"""

from dataclasses import dataclass

import numpy as np

from assess_core.cache import cached_property
from assess_core.stats.results import Floats, Ints


@dataclass(frozen=True, eq=False)
class Grouping:
    """Each row's group and stratum. Stratum -1 is for rows that the score does not count."""

    groups: Ints
    strata: Ints

    @cached_property
    def _sizes(self) -> Floats:
        """Groups by strata. The last column holds the rows that are not counted."""
        width = self.strata.max() + 2
        cells = self.groups * width + self.strata % width
        sizes = np.bincount(cells, None, (self.groups.max() + 1) * width)
        return sizes.reshape(-1, width).astype(float)

    @cached_property
    def _shares(self) -> Floats:
        return self._sizes / np.maximum(self._sizes.sum(0), 1)

    @cached_property
    def _factors(self) -> Floats:
        """A group pulls a mean towards itself, which hides that share of its own deviation."""
        factors = 1 / np.where(self._shares < 1, 1 - self._shares, 1)
        factors[:, -1] = 1
        return factors

    def adjusted(self, influence: Floats) -> Floats:
        """A group's sum of these is how far the score moves when the group is left out."""
        return (influence - influence.mean()) * self._factors[self.groups, self.strata]

    @cached_property
    def df(self) -> float:
        """One less than the groups if they are alike in size, and fewer if a few hold most rows.

        It is 0 where half of the strata or more lie in one group, which shows no spread.
        """
        rows, shares = self._sizes[:, :-1].sum(0), self._shares[:, :-1]
        spread = (rows > 0) & (shares.max(0) < 1)
        if 2 * spread.sum() <= np.count_nonzero(rows):
            return 0.0
        rows, shares, factors = rows[spread], shares[:, spread], self._factors[:, :-1][:, spread]
        # With independent rows the groups' moves have the covariance diag(own) - shared @ shared.T.
        own, shared = (factors**2 * shares / rows).sum(1), factors * shares / np.sqrt(rows)
        overlap = (shared**2).sum(1)
        squares = own @ (own - 2 * overlap) + ((shared.T @ shared) ** 2).sum()
        return max(round(float((own - overlap).sum() ** 2 / squares), 9), 1.0)
