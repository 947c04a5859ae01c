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


class _Bells:
    """The numbers: a normal distribution for each class and column."""

    def __init__(self, x: Floats, members: Floats, smoothing: float) -> None:
        ordered, sizes = np.sort(x, axis=0), members.sum(1, keepdims=True)
        self.step = (ordered[-1] - ordered[0]) / (ordered[1:] > ordered[:-1]).sum(0)
        self.means = members @ x / sizes
        variances = members @ (x - members.T @ self.means) ** 2 / sizes
        least = (self.step / _DEVIATIONS_A_STEP) ** 2
        self.deviations = np.sqrt(np.maximum(variances, least) + smoothing * x.var(0))

    def log_likelihood(self, x: Floats) -> Floats:
        def of_class(mean: Floats, deviation: Floats) -> Floats:
            # The lower tail keeps its digits, where the upper one would round to 1.
            z, half = -np.abs(x - mean) / deviation, self.step / 2 / deviation
            return np.log(np.maximum(ndtr(z + half) - ndtr(z - half), _LEAST_CHANCE)).sum(1)

        return np.column_stack(list(map(of_class, self.means, self.deviations)))


class _Counts:
    """The columns of 0 and 1, with Laplace's extra row of each level."""

    def __init__(self, x: Floats, members: Floats, variables: Ints) -> None:
        counts, alone = members @ x + 1, np.bincount(variables)[variables] == 1
        totals = np.array([np.bincount(variables, each)[variables] for each in counts])
        # A column on its own, as a word is, has its zeros for a second level.
        chances = counts / np.where(alone, members.sum(1, keepdims=True) + 2, totals)
        if_absent = np.log1p(-chances * alone)
        self.weights, self.offsets = np.log(chances) - if_absent, if_absent.sum(1)

    def log_likelihood(self, x: Floats) -> Floats:
        return x @ self.weights.T + self.offsets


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
        numbers, levels = varied[varied < start], varied[varied >= start]
        self._prior = np.log(members.sum(1) + 1)
        self._parts: list[tuple[Ints, _Bells | _Counts]] = []
        if len(numbers):
            self._parts.append((numbers, _Bells(x[:, numbers], members, self.var_smoothing)))
        if len(levels):
            variables = np.array(self.variables)[levels - start]
            self._parts.append((levels, _Counts(x[:, levels], members, variables)))
        return self

    def predict_proba(self, x: Floats) -> Floats:
        evidence = (part.log_likelihood(x[:, columns]) for columns, part in self._parts)
        return softmax(sum(evidence, np.tile(self._prior, (len(x), 1))), axis=1)

    def predict(self, x: Floats) -> Ints:
        return self.classes_[self.predict_proba(x).argmax(1)]
