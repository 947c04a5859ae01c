"""Ranking: ROC and precision-recall curves, AUC by ranks, and DeLong's variance.

A higher score means the positive class. Scores are never flipped or rounded.
"""

from dataclasses import dataclass
from math import inf, nan, sqrt

import numpy as np
from numpy.typing import ArrayLike
from scipy import optimize, special

from assess_core.cache import cached_property
from assess_core.stats.contingency import ratio
from assess_core.stats.intervals import studentized, z_value
from assess_core.stats.results import Bools, Floats, Interval, Ints, TestResult


@dataclass(frozen=True)
class Sweep:
    """What is called positive at each distinct threshold, from the strictest down.

    The first point, at an infinite threshold, calls nothing positive.
    """

    thresholds: Floats
    tp: Floats
    fp: Floats

    @property
    def true_positive_rate(self) -> Floats:
        return ratio(self.tp, self.tp[-1])

    @property
    def false_positive_rate(self) -> Floats:
        return ratio(self.fp, self.fp[-1])

    @cached_property
    def precision(self) -> Floats:
        return ratio(self.tp, self.tp + self.fp)

    @property
    def tables(self) -> Floats:
        """The contingency table at each point, with the positive class first."""
        cells = [[self.tp, self.tp[-1] - self.tp], [self.fp, self.fp[-1] - self.fp]]
        return np.moveaxis(np.array(cells), -1, 0)

    @cached_property
    def steps(self) -> tuple[Ints, Floats, Floats]:
        """The points at which recall rises, the positives that each adds, and its precision."""
        at = np.flatnonzero(self.tp[1:] != self.tp[:-1]) + 1
        found = self.tp.take(at)
        return at, np.diff(found, prepend=0), found / (found + self.fp.take(at))

    @cached_property
    def average_precision(self) -> float:
        _, added, precision = self.steps
        return float(ratio(added @ precision, self.tp[-1]))

    def at(self, threshold: float) -> int:
        """The point at which scores of `threshold` or more are called positive."""
        return int(np.searchsorted(-self.thresholds, -threshold, side="right")) - 1


@dataclass(frozen=True)
class Auc:
    """The AUC with each row's placement: the share of the other class that it is ordered with."""

    value: float
    positive: Bools
    placements: Floats

    @property
    def positives(self) -> int:
        return int(np.count_nonzero(self.positive))

    @property
    def negatives(self) -> int:
        return len(self.positive) - self.positives

    @cached_property
    def variance(self) -> float:
        return delong_variance(self.positive, self.placements)


def _falling(values: Floats) -> tuple[Ints, Floats]:
    """The order from the highest value down, and the values in it.

    numpy sorts integers three times as fast as it finds an order. So each value's leading bits
    are sorted with its row number in place of the last ones, which leaves very little to fix.
    """
    if (values[1:] <= values[:-1]).all():  # as a baseline's are
        return np.arange(len(values)), values
    last = (1 << len(values).bit_length()) - 1
    keys = np.negative(values).view(np.int64)
    keys ^= (keys >> 63) & np.iinfo(np.int64).max  # as integers, negative floats run backwards
    keys &= ~last
    keys |= np.arange(len(keys))
    keys.sort()
    keys &= last
    nearly = values.take(keys)
    fixed = np.argsort(-nearly, kind="stable")
    return keys.take(fixed), nearly.take(fixed)


class Ranking:
    """Rows sorted once by score, for the curves, the AUC and the average precision."""

    def __init__(self, labels: ArrayLike, scores: ArrayLike) -> None:
        self.positive, values = np.asarray(labels, dtype=bool), np.asarray(scores, dtype=float)
        self._order, falling = _falling(values)
        self._sorted_positive = self.positive.take(self._order)
        # Each is first filled in for every row, after the point that calls nothing positive.
        thresholds, tp = np.append(inf, falling), np.zeros(len(values) + 1)
        tp[1:] = self._sorted_positive
        np.cumsum(tp, out=tp)
        called, differs = np.arange(len(tp)), falling[1:] != falling[:-1]
        self._tied: Ints | None = None  # how many rows have each score, unless all differ
        if not differs.all():
            called = np.flatnonzero(np.r_[True, differs, True])
            thresholds, tp, self._tied = thresholds[called], tp[called], np.diff(called)
        self.sweep = Sweep(thresholds, tp, called - tp)

    def _by_row(self, if_positive: Floats, if_negative: Floats) -> Floats:
        """From a value for each distinct score to one for each row, in the rows' own order."""
        if self._tied is not None:
            if_positive, if_negative = (
                if_positive.repeat(self._tied),
                if_negative.repeat(self._tied),
            )
        values = np.empty(len(self._order))
        values[self._order] = np.where(self._sorted_positive, if_positive, if_negative)
        return values

    @cached_property
    def auc(self) -> Auc:
        """The share of positive-negative pairs in the right order; a tie counts one half."""
        tp, fp = self.sweep.tp, self.sweep.fp
        if not (tp[-1] and fp[-1]):
            return Auc(nan, self.positive, np.full(len(self.positive), nan))
        # Twice the negatives below each score and the positives above it, a tie counting half.
        below, above = np.add(fp[1:], fp[:-1]), tp[1:] + tp[:-1]
        np.subtract(2 * fp[-1], below, out=below)
        at, added, _ = self.sweep.steps
        value = float(added @ below.take(at - 1) / (2 * tp[-1] * fp[-1]))
        below /= 2 * fp[-1]
        above /= 2 * tp[-1]
        return Auc(value, self.positive, self._by_row(below, above))

    @cached_property
    def auc_influence(self) -> Floats:
        """How far each row moves the AUC; the squares add up to about its variance."""
        class_size = np.where(self.positive, self.sweep.tp[-1], self.sweep.fp[-1])
        return (self.auc.placements - self.auc.value) / class_size

    def _precision_slopes(self) -> tuple[Floats, Floats]:
        """How far a positive at each step moves the average precision, and a negative above it."""
        points = self.sweep
        at, added, precision = points.steps
        weight = added * precision / points.tp.take(at)
        below, lost = (np.cumsum(each[::-1])[::-1] for each in (weight, weight * precision))
        gained = precision - points.average_precision + below - lost
        return gained / points.tp[-1], lost / -points.tp[-1]

    @cached_property
    def average_precision_influence(self) -> Floats:
        """The derivative of the average precision by the weight of each row."""
        # How many scores lead up to each step. Those past the last one move nothing.
        spans = np.diff(np.r_[0, self.sweep.steps[0], len(self.sweep.tp) - 1])
        past = 0 if self.sweep.tp[-1] else nan
        return self._by_row(*(np.append(e, past).repeat(spans) for e in self._precision_slopes()))

    @property
    def average_precision_variance(self) -> float:
        """The sum of the squared influences, without putting them in the rows' order."""
        (at, added, _), (if_positive, if_negative) = self.sweep.steps, self._precision_slopes()
        negatives = np.diff(self.sweep.fp.take(at), prepend=0)
        return float(added @ if_positive**2 + negatives @ if_negative**2) if len(at) else nan


def sweep(labels: ArrayLike, scores: ArrayLike) -> Sweep:
    return Ranking(labels, scores).sweep


def auc_of_groups(positive: Bools, scores: Floats, groups: Ints) -> Floats:
    """The AUC within each group of rows, by the rank formula."""
    order = np.argsort(scores)
    # Small integers are sorted by radix, which makes this several times as fast as lexsort.
    narrow = groups.astype(np.min_scalar_type(groups.max()))
    order = order[np.argsort(narrow[order], kind="stable")]
    groups, scores, positive = groups[order], scores[order], positive[order]
    new = np.append(True, (scores[1:] != scores[:-1]) | (groups[1:] != groups[:-1]))
    starts = np.flatnonzero(new)
    tied = np.diff(starts, append=len(scores))
    sizes = np.bincount(groups)
    ranks = np.repeat(starts + (tied + 1) / 2, tied) - (np.cumsum(sizes) - sizes)[groups]
    positives = np.bincount(groups, positive)
    right = np.bincount(groups, ranks * positive) - positives * (positives + 1) / 2
    return ratio(right, positives * (sizes - positives))


def average_precision_of_groups(positive: Bools, scores: Floats, groups: Ints) -> Floats:
    """The average precision within each run of rows that share a group."""
    cuts = np.flatnonzero(np.diff(groups)) + 1
    parts = zip(np.split(positive, cuts), np.split(scores, cuts), strict=True)
    return np.array([sweep(*part).average_precision for part in parts])


def delong_variance(positive: Bools, placements: Floats) -> float:
    """Undefined with fewer than two rows in a class."""
    sides = placements.compress(positive), placements.compress(~positive)
    if min(map(len, sides)) < 2:
        return nan
    # Equal placements must give exactly zero, not a rounding error.
    return float(sum(s.var(ddof=1) / len(s) for s in sides if np.ptp(s) > 1e-14))


def logit_interval(value: float, variance: float, confidence: float = 0.95) -> Interval:
    """An interval made on the logit scale, so that it stays inside 0 to 1."""
    if not 0 < value < 1:
        return Interval()
    half = z_value(confidence) * sqrt(variance) / (value * (1 - value))
    low, high = special.expit(special.logit(value) + np.array([-half, half]))
    return Interval(float(low), float(high))


def modelled_variance(value: float, positives: float, negatives: float) -> float:
    """The variance of an AUC from its size alone: Hanley and McNeil's, made symmetric."""
    others = (positives + negatives) / 2 - 1
    shape = (1 - value) / (2 - value) + value / (1 + value)
    return value * (1 - value) * (1 + others * shape) / (positives * negatives)


def auc_score_interval(
    value: float, positives: float, negatives: float, confidence: float = 0.95
) -> Interval:
    """The AUCs within z modelled standard errors of the observed one, as in Wilson's interval.

    It has width where DeLong's variance is zero or rests on a handful of rows.
    """
    z = z_value(confidence)

    def upper(observed: float) -> float:
        def excess(area: float) -> float:
            return area - observed - z * sqrt(modelled_variance(area, positives, negatives))

        return 1.0 if observed > 1 - 1e-9 else float(optimize.brentq(excess, observed + 1e-12, 1))

    return Interval(1 - upper(1 - value), upper(value))


def paired_delong(a: Auc, b: Auc, confidence: float = 0.95) -> TestResult:
    """Two AUCs on the same rows (DeLong, DeLong and Clarke-Pearson, 1988)."""
    gap, variance = a.value - b.value, delong_variance(a.positive, a.placements - b.placements)
    if variance == 0 and gap == 0:
        return TestResult(0.0, 1.0, inf, 0.0, 0.0, 0.0, 0.0)
    return studentized(gap, sqrt(variance), inf, confidence)


def unpaired_delong(a: Auc, b: Auc, confidence: float = 0.95) -> TestResult:
    """Two AUCs on separate rows, against Welch's t."""
    of_a, of_b = a.variance, b.variance
    if not of_a + of_b > 0:
        return TestResult(estimate=a.value - b.value)
    df = (of_a + of_b) ** 2 / (of_a**2 / (len(a.positive) - 1) + of_b**2 / (len(b.positive) - 1))
    return studentized(a.value - b.value, sqrt(of_a + of_b), df, confidence)
