"""AdaBoost (SAMME) over stumps, with the columns sorted once rather than in every round.

It gives scikit-learn's model. Where two cuts are equally good, scikit-learn's choice depends on its
seed and its rounding, so that round's stump is left to scikit-learn.
"""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from math import inf
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.special import softmax

from assess_core.experiment.learners.trees import QuickTree
from assess_core.stats.results import Floats, Ints

_MOST_SORTED_CELLS = 5_000_000  # each takes about 60 bytes while a round is searched
_TIED = 1e-9  # weights add up to 1, so this is far above their rounding
_LEAST_STEP = 2e-7  # scikit-learn does not cut between values that are nearer than 1e-7


class Stump(NamedTuple):
    column: int  # -1 if nothing divides the rows
    threshold: float
    left: int  # the class up to the threshold, as a position
    right: int

    def predict(self, x: Any) -> Ints:
        return np.where(
            np.float32(x[:, self.column]) <= np.float64(self.threshold), self.left, self.right
        )


def _plain_stump(x: Any, y: Ints, weights: Floats, seed: int) -> Stump:
    tree = QuickTree(max_depth=1, random_state=seed).fit(x, y, weights).tree_
    said = tree.value[:, 0].argmax(1)
    if tree.node_count == 1:
        return Stump(-1, inf, said[0], said[0])
    return Stump(tree.feature[0], tree.threshold[0], said[1], said[2])


class _SortedColumns:
    """Every place at which a column can be cut."""

    def __init__(self, x: Any, y: Ints, classes: int) -> None:
        self.order = np.argsort(x.T, axis=1)
        self.values = np.take_along_axis(x.T, self.order, axis=1).ravel()
        can_cut = np.append(self.values[1:] > self.values[:-1], False)
        can_cut[len(x) - 1 :: len(x)] = False
        self.cuts, self.members = np.flatnonzero(can_cut), y == np.arange(classes)[:, None]

    def best_stump(self, weights: Floats) -> Stump | None:
        """The one with the least Gini impurity; None if that is a close call."""
        by_class = weights * self.members
        totals = by_class.sum(1)
        left = (
            by_class.take(self.order, axis=1)
            .cumsum(2)
            .reshape(len(totals), -1)
            .take(self.cuts, axis=1)
        )
        right = totals[:, None] - left
        # A side of almost no weight has almost no purity, however its sums were rounded.
        of_left, of_right = (
            (s**2).sum(0) / np.maximum(s.sum(0), _TIED**1.5) for s in (left, right)
        )
        purity = of_left + of_right
        best = int(np.argmax(purity))
        rivals = np.count_nonzero(purity > purity[best] - _TIED) - 1
        low, high = self.values[self.cuts[best] :][:2].astype(float)
        tops = (sorted(side[:, best].tolist()) for side in (left, right))
        if (
            rivals
            or min(top[-1] - top[-2] for top in tops) < _TIED
            or high - low < _LEAST_STEP * max(abs(low), 1)
        ):
            return None
        column = self.cuts[best] // self.order.shape[1]
        return Stump(column, low / 2 + high / 2, left[:, best].argmax(), right[:, best].argmax())


@dataclass
class StumpBoosting:
    n_estimators: int
    learning_rate: float
    random_state: int

    def fit(self, x: Any, y: Ints) -> Self:
        x = np.asarray(x, np.float32)
        self.classes_, y = np.unique(y, return_inverse=True)
        classes, seeds = len(self.classes_), np.random.RandomState(self.random_state)
        fits = classes > 1 and x.size * classes <= 2 * _MOST_SORTED_CELLS
        columns = _SortedColumns(x, y, classes) if fits and np.ptp(x, axis=0).any() else None
        weights = np.full(len(y), 1 / len(y))
        self.stumps: list[Stump] = []
        self.votes: list[float] = []
        self.errors: list[float] = []  # each stump's, under the weights of its round
        for seed in seeds.randint(np.iinfo(np.int32).max, size=self.n_estimators):
            weights = np.maximum(weights, np.finfo(float).eps)
            stump = (columns and columns.best_stump(weights)) or _plain_stump(x, y, weights, seed)
            wrong = stump.predict(x) != y
            error = (wrong * weights).sum() / weights.sum()
            if error and error >= 1 - 1 / classes:
                break
            self.stumps.append(stump)
            self.errors.append(error)
            if not error:
                self.votes.append(1.0)
                break
            self.votes.append(
                self.learning_rate * (np.log((1 - error) / error) + np.log(classes - 1))
            )
            weights = np.exp(np.log(weights) + self.votes[-1] * wrong)
            if not np.isfinite(total := weights.sum()):
                break
            weights /= total
        if not self.stumps:
            raise ValueError("its first stump is no better than guessing")
        return self

    def _tallies(self, x: Any) -> Iterator[tuple[Floats, float]]:
        """After each round, every class's votes for each row, and the votes cast so far."""
        x, classes = np.asarray(x, np.float32), len(self.classes_)
        ballots = np.where(np.eye(classes, dtype=bool), 1, -1 / max(classes - 1, 1))
        tally, cast = np.zeros((len(x), classes)), 0.0
        for stump, vote in zip(self.stumps, self.votes, strict=True):
            tally, cast = tally + (ballots * vote)[stump.predict(x)], cast + vote
            yield tally, cast

    def _probabilities(self, tally: Floats, cast: float) -> Floats:
        return softmax(tally / cast / max(len(self.classes_) - 1, 1), axis=1)

    def staged_predict(self, x: Any) -> Iterator[Ints]:
        return (self.classes_[tally.argmax(1)] for tally, _ in self._tallies(x))

    def staged_predict_proba(self, x: Any) -> Iterator[Floats]:
        return (self._probabilities(*each) for each in self._tallies(x))

    def predict_proba(self, x: Any) -> Floats:
        return self._probabilities(*deque(self._tallies(x), maxlen=1)[0])

    def predict(self, x: Any) -> Ints:
        return self.classes_[self.predict_proba(x).argmax(1)]
