"""A metric's value for one learner, with what its intervals and tests are built on.

Each kind of metric has a subclass, in the files beside this one.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from math import exp, sqrt
from typing import Self

import numpy as np

from assess_core.cache import cached_property
from assess_core.findings import calculations as calc
from assess_core.findings.metrics.sample import ValidationSample
from assess_core.stats.dependence import Grouping
from assess_core.stats.metric_kinds import Focus, Metric
from assess_core.stats.results import Floats, Interval, Ints

# Below this many rows in a class, DeLong's variance is too noisy to use alone.
FEW_ROWS = 20


def small_sample_error(rows: float) -> float:
    """A few rows can agree by chance, so the error of one more that moves half-way is added."""
    return 0.5 / rows if rows < FEW_ROWS else 0.0


@dataclass(frozen=True)
class Scoring:
    """The part of a question that one metric's score and interval depend on."""

    focus: Focus
    positive: int
    weight: float = 1.0  # the setting that a formula takes: β, or the threshold probability
    costs: tuple[tuple[float, ...], ...] = ()
    interval: str | None = None
    prevalence: float | None = None  # at which a predictive value is restated
    default_test: bool = True  # with any other test, resampled scores get the cautious interval
    places: tuple[float | None, ...] = ()  # of ordered classes on their scale


@dataclass(frozen=True)
class NamedInterval:
    interval: Interval
    method: str
    calculations: calc.Calculations


class Estimate(ABC):
    value: float  # NaN if undefined
    combined: str  # how the splits were combined, in words
    fold_mean = False  # whether the value is the mean of the splits' own scores
    heavy_tailed = False  # whether one row can outweigh many others

    def __init__(self, metric: Metric, sample: ValidationSample, scoring: Scoring) -> None:
        self.metric, self.sample, self.scoring = metric, sample, scoring
        self.focus = scoring.focus

    @property
    @abstractmethod
    def by_split(self) -> Floats:
        """The score of each split on its own; NaN where it is undefined."""

    @property
    @abstractmethod
    def pseudo_values(self) -> Floats:
        """Each split's part in the value, on the scale of that split's own score.

        For accuracy on equal folds these are the fold scores. Unlike those, they exist also
        when a fold is too small for the metric.
        """

    @property
    @abstractmethod
    def influence(self) -> Floats:
        """How far each prediction moves the value."""

    @property
    def by_influence(self) -> bool:
        """Whether its interval comes from following each row's influence through the repeats."""
        return self.sample.rows_recur and self.scoring.default_test

    @property
    def class_influence(self) -> Floats:
        """For each class, how far a prediction's row also moves it by making that class larger."""
        return np.zeros(self.sample.classes)

    @property
    def unseen_error(self) -> float:
        """How far one row of a kind too rare to have shown would move the value."""
        return 0.0

    @abstractmethod
    def row_interval(self, confidence: float, rows: float) -> NamedInterval:
        """The interval, were this a sample of so many independent rows."""

    def widened(self, found: Interval, method: str) -> calc.Limits:
        """The step in which an interval is widened to that of another method."""
        text = f"With few rows that can be too narrow, so it is widened to a {method} interval."
        return calc.Limits(text, found, self.metric.percent)

    @abstractmethod
    def gap_error(self, other: Self) -> tuple[float, str]:
        """The standard error of the gap, were the shared rows independent, and its source."""

    @property
    def logged(self) -> "Estimate | None":
        """The estimate of the logarithm, if intervals and tests are made on that scale."""
        return None

    def from_logarithm(self, logarithm: float) -> float:
        """The score that goes with a value of `logged`."""
        return exp(logarithm)

    @property
    def mirrored(self) -> "Estimate | None":
        """The estimate reflected in the value at which the metric is best, if it has one."""
        return None

    @property
    def proportion(self) -> tuple[float, float] | None:
        """Successes and trials, each row counted once, if the score is a plain proportion."""
        return None

    def disagreements(self, other: Self) -> tuple[float, float, float] | None:
        """Rows where only this one scores, only the other, and all; if both count the same rows."""
        return None

    @property
    def highest(self) -> float:
        """The most that the score could be."""
        return self.metric.highest

    @property
    def below_chance(self) -> float:
        """How far the value lies below that of guessing, where resampling can cause that."""
        return 0.0

    @property
    def minority_rows(self) -> float:
        """The validation rows on the smaller side, which the score's variance mostly depends on."""
        sizes = self.sample.class_sizes
        one = self.focus if self.metric.per_class and isinstance(self.focus, int) else None
        side = float(sizes.max() if one is None else sizes[one])
        rest = self.sample.size - side
        return rest if one is None else min(side, rest)

    @property
    def counted_rows(self) -> int:
        """Those that the score rests on, such as the positives for recall."""
        sizes = self.sample.class_sizes
        if self.proportion:
            return round(self.proportion[1])
        if self.metric.row_mean:
            return round(sizes.sum())
        return round(min(self.minority_rows, sizes.sum() - sizes.max()))

    @property
    def has_fold_scores(self) -> bool:
        """Whether every split has a score of its own."""
        return not np.isnan(self.by_split).any()

    @cached_property
    def fold_scores(self) -> Floats:
        """Values whose mean is the score: the splits' own scores, or else the pseudo-values."""
        own = self.metric.row_mean or self.fold_mean
        return self.by_split if own and self.has_fold_scores else self.pseudo_values

    @property
    def strata(self) -> Ints:
        """For each prediction, which of the score's means it is part of; -1 for none."""
        truth = self.sample.truth
        if self.metric.row_mean:
            return np.zeros_like(truth)
        one = self.metric.per_class and isinstance(self.focus, int)
        return (truth == self.focus).astype(np.intp) if one else truth

    @cached_property
    def grouping(self) -> Grouping:
        assert self.sample.groups is not None
        return Grouping(self.sample.groups.of, self.strata)

    @cached_property
    def moves(self) -> Floats:
        """How far the value falls when each group of related rows is left out."""
        return np.asarray(
            np.bincount(self.grouping.groups, self.grouping.adjusted(self.influence)), float
        )

    def _summed_by_split(self, influence: Floats) -> Floats:
        splits = self.sample.splits
        assert splits is not None
        return np.asarray(splits.count * np.bincount(splits.of, influence), dtype=float)

    def _error_of(self, influence: Floats) -> float:
        return sqrt(influence @ influence * len(influence) / self.sample.size)
