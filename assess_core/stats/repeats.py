"""The variance of a score over repeated splits, from how each row fared in each of them.

A prediction's influence is how far it moves the score. Its mean over the repeats is the row's usual
influence, and the rest is due to the model of that split.
"""

from dataclasses import dataclass
from math import sqrt

import numpy as np

from assess_core.stats.results import Floats, Ints

# docs/methods.md says how these were chosen. The larger factor is for more than five folds,
# hold-outs and groups, with which the smaller one raised 6% false alarms.
ROW_FACTOR, LARGER_ROW_FACTOR = 1.5, 1.75
NOISY_WEIGHT = 0.5
# Few splits cannot tell the models' variance from chance, so all of it counts, and a little more.
_FEW_SPLITS, _WEIGHT_WITH_FEW = 50, 1.25


@dataclass(frozen=True)
class VarianceParts:
    rows: float  # the variance of the rows' usual influences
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
    """Every array has an entry for each prediction, and rows must recur. A group counts as a row.

    `of_class` is the further influence that a row has through the size of its class.
    """
    times = np.bincount(rows)
    size, splits = np.count_nonzero(times), np.count_nonzero(np.bincount(split_of))
    repeats = len(rows) / size
    held_out, own = repeats / splits, influence - influence.mean()
    usual = (np.bincount(rows, own) / np.maximum(times, 1))[rows]
    rest = own - usual
    unsteady = rest @ rest * repeats**2 / (repeats - 1)
    usual_sums, rest_sums = np.bincount(split_of, usual), np.bincount(split_of, rest)
    # A split that lacks helpful rows does worse than usual, which shows their worth in training.
    training = -2 * (usual_sums @ rest_sums) * repeats * splits / (repeats - 1)
    # What the rows of one split have in common is their model.
    common = (rest_sums @ rest_sums - rest @ rest) * splits
    few = splits < _FEW_SPLITS
    by_chance = 0 if few else 2 * unsteady / held_out / sqrt(splits)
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
