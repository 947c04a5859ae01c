"""The variance of a score whose predictions are not independent: repeated splits, or related rows.

Both start from each prediction's influence, which is how far it moves the score.
"""

from dataclasses import dataclass
from math import sqrt

import numpy as np

from assess_core.cache import cached_property
from assess_core.stats.results import Floats, Ints

# Chosen by simulation. The larger factor is for more than five folds,
# hold-outs and groups, with which the smaller one raised 6% false alarms.
ROW_FACTOR, LARGER_ROW_FACTOR = 1.5, 1.75
NOISY_WEIGHT = 0.5
# Few splits cannot tell the models' variance from chance, so all of it counts, and a little more.
_FEW_SPLITS, _WEIGHT_WITH_FEW = 50, 1.25


@dataclass(frozen=True)
class VarianceParts:
    rows: float  # the variance of the rows' mean influences
    training: float  # twice their covariance with what the same rows do for others in training
    models: float  # of the models' true scores from split to split, beyond what chance explains
    row_factor: float

    @property
    def total(self) -> float:
        shared = self.row_factor * self.rows + NOISY_WEIGHT * self.training + self.models
        return max(shared, self.rows)


def variance_parts(
    influence: Floats, of_class: Floats, rows: Ints, split_of: Ints, row_factor: float = ROW_FACTOR
) -> VarianceParts:
    """Split each influence into its row's mean over the repeats and a rest, due to the model.

    Every array has an entry for each prediction, and rows must recur. A group counts as a row.
    `of_class` is the further influence that a row has through the size of its class.
    """
    times = np.bincount(rows)
    size, splits = np.count_nonzero(times), np.count_nonzero(np.bincount(split_of))
    repeats = len(rows) / size
    held_out, own = repeats / splits, influence - influence.mean()
    usual = (np.bincount(rows, own) / np.maximum(times, 1))[rows]
    rest = own - usual
    rest_variance = rest @ rest * repeats**2 / (repeats - 1)
    usual_sums, rest_sums = np.bincount(split_of, usual), np.bincount(split_of, rest)
    # A split that lacks helpful rows does worse than usual, which shows their worth in training.
    training = -2 * (usual_sums @ rest_sums) * repeats * splits / (repeats - 1)
    # What the rows of one split have in common is their model.
    common = (rest_sums @ rest_sums - rest @ rest) * splits
    few = splits < _FEW_SPLITS
    by_chance = 0 if few else 2 * rest_variance / held_out / sqrt(splits)
    # It is negative where models are chosen against their validation rows, as a stump's cut is.
    models = max(common - by_chance, -NOISY_WEIGHT * common, 0)
    models *= _WEIGHT_WITH_FEW if few else 1
    whole = usual + of_class
    return VarianceParts(
        float(whole.var() * len(rows) ** 2 / (size - 1)),
        float(training),
        float(models),
        row_factor,
    )


@dataclass(frozen=True, eq=False)
class Grouping:
    """The jackknife over groups of related rows, with Bell and McCaffrey's degrees of freedom.

    A score is taken as a sum of means, one for each stratum: all the rows for accuracy, and the
    positive and the negative ones for AUC. For such a sum this is the cluster-robust variance CR3.
    """

    groups: Ints  # for each row, as is the next
    strata: Ints  # -1 for a row that the score does not count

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
