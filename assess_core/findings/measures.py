"""A metric applied to one learner: its value, its spread over blocks, and its error over rows.

There is one class for each family of metric. The intervals and tests are built on these alone.
"""

from abc import ABC, abstractmethod
from functools import cached_property
from math import hypot, log, nan, sqrt
from typing import Self

import numpy as np

from assess_core.findings.held import OVERLAPPING_DESIGNS, SPLIT_DESIGNS, Held
from assess_core.stats import bootstrap, intervals, roc
from assess_core.stats.contingency import Counts, ratio
from assess_core.stats.metrics import Focus, Metric, defined_mean
from assess_core.stats.results import Floats, Interval, Ints

# Below this many rows in a class, DeLong's variance is too shaky to stand alone.
FEW_ROWS = 20
# An AUC more standard errors than this below one half is reversed, not unlucky.
_DEEPEST_DIP = 5
_PROPORTION_NAMES = {"wilson": "Wilson", "exact": "exact (Clopper-Pearson)", "normal": "normal"}


def unseen_error(rows: float) -> float:
    """A handful of rows can agree by luck, so one that moves half-way is imagined among them."""
    return 0.5 / rows if rows < FEW_ROWS else 0.0


class Measure(ABC):
    value: float  # NaN if undefined
    footing: str  # how the splits were combined

    def __init__(self, metric: Metric, held: Held, focus: Focus) -> None:
        self.metric, self.held, self.focus = metric, held, focus

    @property
    @abstractmethod
    def by_split(self) -> Floats:
        """The score of each split on its own; NaN where it is undefined."""

    @property
    @abstractmethod
    def spread(self) -> Floats:
        """Each block's part in the value, on the scale of that block's own score.

        For accuracy on equal folds these are the fold scores. Unlike those, they exist also
        when a fold is too small for the metric.
        """

    @abstractmethod
    def row_interval(
        self, confidence: float, rows: float, method: str | None
    ) -> tuple[Interval, str]:
        """The interval and its name, were this a sample of so many independent rows."""

    @abstractmethod
    def gap_error(self, other: Self) -> float:
        """The standard error of the gap to another, were the shared rows independent."""

    @property
    def dip(self) -> float:
        """How far the value lies below that of guessing, where resampling can cause that."""
        return 0.0

    @property
    def scarce_rows(self) -> float:
        """The validation rows on the smaller side, which the score's luck mostly rests on."""
        sizes = self.held.class_sizes
        one = self.focus if self.metric.per_class and isinstance(self.focus, int) else None
        side = float(sizes.max() if one is None else sizes[one])
        rest = self.held.sample_size - side
        return rest if one is None else min(side, rest)

    @cached_property
    def fold_scores(self) -> Floats:
        """What a textbook test takes: the splits' own scores, if the value is their mean."""
        own = self.metric.row_mean or self.footing == "mean over the folds"
        return self.by_split if own and not np.isnan(self.by_split).any() else self.spread

    def _summed_by_block(self, influence: Floats) -> Floats:
        blocks = self.held.blocks
        assert blocks is not None
        return np.asarray(blocks.count * np.bincount(blocks.of, influence), dtype=float)

    def _error_of(self, influence: Floats) -> float:
        return sqrt(influence @ influence * len(influence) / self.held.sample_size)


class CountMeasure(Measure):
    footing = "counts added over the folds"

    def __init__(self, metric: Metric, held: Held, focus: Focus, beta: float) -> None:
        super().__init__(metric, held, focus)
        self.beta = beta
        self.value = float(self._score(held.counts))

    def _score(self, counts: Counts) -> Floats:
        return self.metric.score(counts, self.focus, self.beta)

    @cached_property
    def by_split(self) -> Floats:
        return self._score(self.held.counts_by(self.held.split_of))

    @cached_property
    def spread(self) -> Floats:
        """The jackknife's pseudo-values: what changes when a block is left out."""
        blocks, whole = self.held.blocks, self.held.counts
        assert blocks is not None
        part = self.held.counts_by(blocks.of)
        rest = Counts(whole.tp - part.tp, whole.actual - part.actual, whole.called - part.called)
        # A block without which the metric is undefined holds all that there is of it.
        without = np.nan_to_num(self._score(rest), nan=0.0)
        return self.value + (blocks.count - 1) * (without.mean() - without)

    @property
    def proportion(self) -> tuple[float, float] | None:
        """Successes and trials, each row counted once, if the score is a plain proportion."""
        if self.metric.proportion is None or (
            self.metric.per_class and isinstance(self.focus, str)
        ):
            return None
        both = np.array(self.metric.proportion(self.held.counts))
        both = both[:, self.focus] if self.metric.per_class else both  # type: ignore[index]
        successes, trials = both * self.held.sample_size / len(self.held.truth)
        return float(successes), float(trials)

    def row_interval(
        self, confidence: float, rows: float, method: str | None
    ) -> tuple[Interval, str]:
        if self.proportion:
            successes, trials = np.multiply(self.proportion, rows / self.held.sample_size)
            key = method or "wilson"
            found = intervals.PROPORTION_INTERVALS[key](successes, trials, confidence)
            if found.high > found.low:
                return found, _PROPORTION_NAMES[key]
            wilson = intervals.wilson_interval(successes, trials, confidence)
            return wilson, "Wilson, since the normal interval would have no width"
        if self.metric.key == "f1" and isinstance(self.focus, int) and rows < self.held.sample_size:
            return self._f_interval(confidence, rows), "Wilson"
        draws = self._score(self.held.draws(rows))
        found = bootstrap.percentile_interval(draws, confidence)
        if self.metric.key in ("f1", "f_beta") and isinstance(self.focus, int):
            few = self.held.counts.actual[self.focus] * rows / len(self.held.truth) < FEW_ROWS
            if few or not found.high > found.low:
                return found.joined(self._f_interval(confidence, rows)), "bootstrap and Wilson"
        return found, "bootstrap"

    def _f_interval(self, confidence: float, rows: float) -> Interval:
        """F rises with tp / (tp + fp + fn), which is a proportion; F-β weighs the two errors."""
        counts, share = self.held.counts, rows / len(self.held.truth)
        trials = float((counts.tp + counts.fp + counts.fn)[self.focus]) * share  # type: ignore[index]
        found = intervals.wilson_interval(
            trials * self.value / (2 - self.value), trials, confidence
        )
        return Interval(2 * found.low / (1 + found.low), 2 * found.high / (1 + found.high))

    def disagreements(self, other: Self) -> tuple[float, float, float] | None:
        """Rows where only this one scores, only the other, and all; if both count the same rows."""
        if self.metric.key == "precision" or self.proportion is None:
            return None
        cells, sizes = self.held.cells_with(other.held)
        truth, said = cells[:, 0], cells[:, 1:].T
        if self.metric.key == "specificity":
            counted, scored = truth != self.focus, said != self.focus
        else:
            counted = truth == self.focus if self.metric.per_class else np.ones(len(truth), bool)
            scored = (said == truth) == self.metric.higher_is_better
        sizes = sizes * counted * self.held.sample_size / len(self.held.truth)
        return sizes @ (scored[0] & ~scored[1]), sizes @ (scored[1] & ~scored[0]), sizes.sum()

    def gap_error(self, other: Self) -> float:
        if found := self.disagreements(other):
            # Half an imaginary row on each side, as in Agresti and Min's interval.
            only_a, only_b, rows = found
            return sqrt(max(only_a + only_b + 1 - (only_a - only_b) ** 2 / rows, 1)) / rows
        held = self.held
        if held.evaluation.design != "single" or held.blocks:
            cells = held.cells_with(other.held)
            return bootstrap.delta_gap_error(*cells, held.classes, held.sample_size, self._score)
        mine, theirs = map(self._score, self.held.draws_with(other.held))
        return bootstrap.standard_error(mine - theirs)


class LossMeasure(Measure):
    footing = "mean over the rows"

    def __init__(self, metric: Metric, held: Held, positive: int, costs: Floats) -> None:
        super().__init__(metric, held, positive)
        if metric.of_rows is None:
            self.losses, self.worst = costs[held.truth, held.predicted], float(costs.max())
        else:
            scores = held.learner.scores
            assert scores is not None
            if scores.ndim == 1:
                scores = np.column_stack([scores, 1 - scores][:: -1 if positive else 1])
            self.losses = metric.of_rows(
                held.truth, scores[:, :2] if held.evaluation.two_class else scores
            )
            self.worst = max(float(self.losses.max()), min(log(held.classes), 1))
        self.value = float(self.losses.mean())

    @cached_property
    def by_split(self) -> Floats:
        return ratio(np.bincount(self.held.split_of, self.losses), np.bincount(self.held.split_of))

    @cached_property
    def influence(self) -> Floats:
        return (self.losses - self.value) / len(self.losses)

    @cached_property
    def spread(self) -> Floats:
        return self.value + self._summed_by_block(self.influence)

    @cached_property
    def variance(self) -> float:
        return float(self.losses.var())

    def row_interval(
        self, confidence: float, rows: float, method: str | None
    ) -> tuple[Interval, str]:
        # Losses are skewed, so rows of no loss and of the worst are added, as Agresti and Coull do.
        z = intervals.z_value(confidence)
        total = rows + z * z
        mean = (rows * self.value + z * z / 2 * self.worst) / total
        square = (rows * (self.variance + self.value**2) + z * z / 2 * self.worst**2) / total
        half = z * sqrt(max(square - mean**2, 0) / total)
        return Interval(mean - half, mean + half), "adjusted normal"

    def gap_error(self, other: Self) -> float:
        # A costly error can be too rare to have shown, so one is imagined.
        unseen = self.worst / self.held.sample_size if self.metric.of_rows is None else 0.0
        return float(np.hypot(self._error_of(self.influence - other.influence), unseen))


class RankMeasure(Measure):
    """One class against the rest, or the mean of that over the classes."""

    def __init__(self, metric: Metric, held: Held, focus: Focus, positive: int) -> None:
        super().__init__(metric, held, focus)
        wanted = (
            [positive]
            if isinstance(focus, int) or held.evaluation.two_class
            else range(held.classes)
        )
        self.ranked = [c for c in wanted if 0 < held.class_sizes[c] < held.sample_size - 1e-9]
        self._by_fold = metric.key == "auc" and held.evaluation.design in SPLIT_DESIGNS
        self._whole = {
            c for c in self.ranked if self._by_fold and not np.isnan(self._splits[c]).any()
        }
        self.footing = (
            "mean over the folds"
            if len(self._whole) == len(self.ranked)
            else "pooled, since some folds are too small for it"
            if metric.key == "auc"
            else "pooled over the folds"
        )
        values = [
            self._splits[c].mean() if c in self._whole else self._pooled(c)[0] for c in self.ranked
        ]
        self.value = float(np.mean(values)) if values else nan

    def _pooled(self, position: int) -> tuple[float, Floats]:
        ranking = self.held.ranking(position)
        is_auc = self.metric.key == "auc"
        return ranking.auc_influence if is_auc else ranking.average_precision_influence

    @cached_property
    def _splits(self) -> dict[int, Floats]:
        held = self.held

        def of(position: int) -> Floats:
            positive, scores = held.truth == position, held.scores_for(position)
            if self.metric.key == "auc":
                return roc.auc_of_groups(positive, scores, held.split_of)
            cuts: Ints = np.flatnonzero(np.diff(held.split_of)) + 1
            parts = zip(np.split(positive, cuts), np.split(scores, cuts), strict=True)
            return np.array([roc.sweep(*part).average_precision for part in parts])

        return {position: of(position) for position in self.ranked}

    @cached_property
    def by_split(self) -> Floats:
        if not self.ranked:
            return np.full(self.held.evaluation.split_count, nan)
        return defined_mean(np.column_stack(list(self._splits.values())))

    @cached_property
    def influence(self) -> Floats:
        return sum(self._pooled(c)[1] for c in self.ranked) / len(self.ranked)  # type: ignore[return-value]

    @cached_property
    def spread(self) -> Floats:
        def of(position: int) -> Floats:
            if position in self._whole:
                return self._splits[position]
            value, influence = self._pooled(position)
            return value + self._summed_by_block(influence)

        return np.mean([of(position) for position in self.ranked], axis=0)

    @property
    def area(self) -> roc.Auc | None:
        """If this is the AUC of one class, which DeLong's formulas are for."""
        single = self.metric.key == "auc" and len(self.ranked) == 1
        return self.held.ranking(self.ranked[0]).auc if single else None

    @property
    def sides(self) -> tuple[float, float]:
        """Positive and negative rows; for several classes, what their mean is as sure as."""
        sizes = self.held.class_sizes[self.ranked]
        if len(sizes) == 1:
            return float(sizes[0]), self.held.sample_size - float(sizes[0])
        each = len(sizes) ** 2 / float((1 / sizes).sum()) / 2
        return each, max(self.held.sample_size - each, each)

    @property
    def scarce_rows(self) -> float:
        return min(self.sides)

    @property
    def dip(self) -> float:
        """With little to learn, a fold's luck is the opposite of its training rows'."""
        evaluation, below = self.held.evaluation, 0.5 - self.value
        if self.metric.key != "auc" or evaluation.design not in OVERLAPPING_DESIGNS or below <= 0:
            return 0.0
        trained_here = evaluation.seed is not None
        by_chance = _DEEPEST_DIP * sqrt(roc.modelled_variance(0.5, *self.sides))
        return below if trained_here or below < by_chance else 0.0

    @cached_property
    def variance(self) -> float:
        if self.held.blocks is None and self.area:
            return self.area.variance
        return self._error_of(self.influence) ** 2

    def row_interval(
        self, confidence: float, rows: float, method: str | None
    ) -> tuple[Interval, str]:
        share = rows / self.held.sample_size
        positives, negatives = np.maximum(np.multiply(self.sides, share), 0.5)
        found = roc.logit_interval(self.value, self.variance / share, confidence)
        if self.metric.key != "auc":
            wilson = intervals.wilson_interval(self.value * positives, positives, confidence)
            return found.joined(wilson), "logit and Wilson"
        # Independent samples compare rows within each sample alone.
        evaluation = self.held.evaluation
        apart = evaluation.split_count if evaluation.design == "samples" else 1
        if min(positives, negatives) >= FEW_ROWS * apart and found.high > found.low:
            return found, "logit DeLong"
        score = roc.auc_score_interval(self.value, positives, negatives, confidence)
        return found.joined(score), "logit DeLong and Hanley-McNeil score"

    def gap_error(self, other: Self) -> float:
        error = self._error_of(self.influence - other.influence)
        return hypot(error, unseen_error(self.scarce_rows))
