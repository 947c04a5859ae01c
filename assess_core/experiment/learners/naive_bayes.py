"""Naive Bayes with WEKA's two safeguards: a least spread for numbers, and counts for categories.

A column's step is the mean distance between its neighbouring values. A number stands for the
stretch of one step around it, and no bell is narrower than a sixth of a step. So a column that is
constant within a class cannot outvote all the others. WEKA also rounds each number to a multiple of
the step, which is left out here, since it makes one value of -1 and 1.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import ndtr, softmax

from assess_core.stats.results import Floats, Ints

_DEVIATIONS_A_STEP = 6
_LEAST_CHANCE = 1e-75


def _bells(x: Floats, members: Floats, smoothing: float) -> tuple[Floats, Floats, Floats]:
    """The numbers: each column's step, and a mean and a deviation for each class and column."""
    ordered, sizes = np.sort(x, axis=0), members.sum(1, keepdims=True)
    step = (ordered[-1] - ordered[0]) / (ordered[1:] > ordered[:-1]).sum(0)
    means = members @ x / sizes
    variances = members @ (x - members.T @ means) ** 2 / sizes
    least = (step / _DEVIATIONS_A_STEP) ** 2
    return step, means, np.sqrt(np.maximum(variances, least) + smoothing * x.var(0))


def bell_evidence(x: Floats, step: Floats, means: Floats, deviations: Floats) -> Floats:
    """The log likelihood of each row's numbers, in each class."""

    def of_class(mean: Floats, deviation: Floats) -> Floats:
        # The lower tail keeps its digits, where the upper one would round to 1.
        z, half = -np.abs(x - mean) / deviation, step / 2 / deviation
        return np.log(np.maximum(ndtr(z + half) - ndtr(z - half), _LEAST_CHANCE)).sum(1)

    return np.column_stack(list(map(of_class, means, deviations)))


def _counted(x: Floats, members: Floats, variables: Ints) -> tuple[Floats, Floats]:
    """The columns of 0 and 1 as weights and offsets, with Laplace's extra row of each level."""
    counts, alone = members @ x + 1, np.bincount(variables)[variables] == 1
    totals = np.array([np.bincount(variables, each)[variables] for each in counts])
    # A column on its own, as a word is, has its zeros for a second level.
    chances = counts / np.where(alone, members.sum(1, keepdims=True) + 2, totals)
    if_absent = np.log1p(-chances * alone)
    return np.log(chances) - if_absent, if_absent.sum(1)


@dataclass
class NaiveBayes:
    """The last columns hold 0 and 1, one for each of `variables`.

    Those with the same entry there are the levels of one category.
    """

    var_smoothing: float = 0.0  # the share of a column's variance that is added to each class's
    variables: tuple[int, ...] = ()

    def fit(self, x: Floats, y: Ints) -> Self:
        self.classes_ = np.unique(y)
        members, start = (y == self.classes_[:, None]) * 1.0, x.shape[1] - len(self.variables)
        varied = np.flatnonzero((x != x[0]).any(0))
        self.numbers_, levels = varied[varied < start], varied[varied >= start]
        self.bells_ = _bells(x[:, self.numbers_], members, self.var_smoothing)
        variables = np.array(self.variables, dtype=np.intp)[levels - start]
        weights, offsets = _counted(x[:, levels], members, variables)
        self.weights_ = np.zeros((x.shape[1], len(members)))
        self.weights_[levels], self.offsets_ = weights.T, offsets + np.log(members.sum(1) + 1)
        return self

    def predict_proba(self, x: Floats) -> Floats:
        evidence = bell_evidence(x[:, self.numbers_], *self.bells_)
        return softmax(evidence + x @ self.weights_ + self.offsets_, axis=1)

    def predict(self, x: Floats) -> Ints:
        return self.classes_[self.predict_proba(x).argmax(1)]
