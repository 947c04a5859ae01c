"""Contingency tables and the metrics that follow from their counts.

Every metric takes `Counts` with any leading axes, so one call scores all folds or all
bootstrap draws. Counts are floats, so products of large ones cannot overflow.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from assess_core.stats.results import Floats, Ints


def contingency_table(truth: Ints, predicted: Ints, classes: int) -> Ints:
    """True classes are the rows."""
    return np.bincount(truth * classes + predicted, minlength=classes**2).reshape(classes, classes)


@dataclass(frozen=True)
class Counts:
    """The diagonal and the two margins of a table; the last axis is the class."""

    tp: Floats
    actual: Floats
    called: Floats

    @classmethod
    def of_table(cls, table: ArrayLike) -> "Counts":
        cells = np.asarray(table, dtype=float)
        return cls(np.diagonal(cells, axis1=-2, axis2=-1), cells.sum(-1), cells.sum(-2))

    @classmethod
    def of_four(cls, *, tp: float, fp: float, fn: float, tn: float) -> "Counts":
        """Two classes, of which the first is the positive one."""
        return cls.of_table([[tp, fn], [fp, tn]])

    @classmethod
    def of_groups(cls, truth: Ints, predicted: Ints, classes: int, groups: Ints) -> "Counts":
        """One set of counts for each group of rows, numbered from 0."""
        size = (int(groups.max()) + 1) * classes

        def tally(labels: Ints, weights: ArrayLike | None = None) -> Floats:
            flat = np.bincount(groups * classes + labels, weights, size)
            return flat.reshape(-1, classes).astype(float)

        return cls(tally(truth, truth == predicted), tally(truth), tally(predicted))

    @property
    def n(self) -> Floats:
        return self.actual.sum(-1, keepdims=True)

    @property
    def fp(self) -> Floats:
        return self.called - self.tp

    @property
    def fn(self) -> Floats:
        return self.actual - self.tp

    @property
    def tn(self) -> Floats:
        return self.n - self.actual - self.fp

    def of_class(self, position: int) -> "Counts":
        """That class against the rest: two classes, with it as the first."""
        tp, tn, n = self.tp[..., position], self.tn[..., position], self.n[..., 0]
        actual, called = self.actual[..., position], self.called[..., position]
        pairs = ((tp, tn), (actual, n - actual), (called, n - called))
        return Counts(*(np.stack(pair, -1) for pair in pairs))

    def summed(self) -> "Counts":
        """Every class's counts against the rest, added up, as a micro average wants them."""
        tp, tn = self.tp.sum(-1), self.tn.sum(-1)
        margin = np.stack([self.n[..., 0], self.n[..., 0] * (self.tp.shape[-1] - 1)], -1)
        return Counts(np.stack([tp, tn], -1), margin, margin)


def ratio(top: ArrayLike, bottom: ArrayLike) -> Floats:
    """NaN where the bottom is zero."""
    return np.asarray(top) / np.where(np.asarray(bottom) > 0, bottom, np.nan)


def accuracy(counts: Counts) -> Floats:
    return ratio(counts.tp.sum(-1), counts.n[..., 0])


def precision(counts: Counts) -> Floats:
    """For each class."""
    return ratio(counts.tp, counts.called)


def recall(counts: Counts) -> Floats:
    """For each class."""
    return ratio(counts.tp, counts.actual)


def specificity(counts: Counts) -> Floats:
    """For each class."""
    return ratio(counts.tn, counts.n - counts.actual)


def f_beta(counts: Counts, beta: float = 1.0) -> Floats:
    """For each class. From the counts, so it is 0, not undefined, when nothing is found."""
    return ratio((1 + beta**2) * counts.tp, beta**2 * counts.actual + counts.called)


def balanced_accuracy(counts: Counts) -> Floats:
    """Undefined if a class has no rows."""
    return recall(counts).mean(-1)


def _above_chance(counts: Counts) -> tuple[Floats, Floats]:
    by_chance = (counts.actual * counts.called).sum(-1)
    return counts.tp.sum(-1) * counts.n[..., 0] - by_chance, by_chance


def mcc(counts: Counts) -> Floats:
    """Matthews' correlation, in Gorodkin's form for any number of classes."""
    spread_actual = (counts.actual * (counts.n - counts.actual)).sum(-1)
    spread_called = (counts.called * (counts.n - counts.called)).sum(-1)
    spread = np.sqrt(np.maximum(spread_actual * spread_called, 0))
    return np.clip(ratio(_above_chance(counts)[0], spread), -1, 1)


def kappa(counts: Counts) -> Floats:
    """Cohen's kappa."""
    gain, by_chance = _above_chance(counts)
    return ratio(gain, counts.n[..., 0] ** 2 - by_chance)
