"""Estimates of the metrics that follow from the order of the scores."""

from math import hypot, nan, sqrt
from typing import Self

import numpy as np

from assess_core.cache import cached_property
from assess_core.findings import calculations as calc
from assess_core.findings.metrics.estimate import (
    FEW_ROWS,
    Estimate,
    NamedInterval,
    Scoring,
    small_sample_error,
)
from assess_core.findings.metrics.sample import ValidationSample
from assess_core.stats import intervals, roc
from assess_core.stats.contingency import defined_mean
from assess_core.stats.metric_kinds import RankMetric
from assess_core.stats.results import Floats

# An AUC more standard errors than this below one half is reversed, not low by chance.
_MOST_ERRORS_BELOW_CHANCE = 5


class RankEstimate(Estimate):
    """One class against the rest, or the mean of that over the classes."""

    metric: RankMetric

    def __init__(self, metric: RankMetric, sample: ValidationSample, scoring: Scoring) -> None:
        super().__init__(metric, sample, scoring)
        one = isinstance(self.focus, int) or sample.evaluation.two_class
        wanted = [scoring.positive] if one else range(sample.classes)
        self.ranked = [c for c in wanted if 0 < sample.class_sizes[c] < sample.size - 1e-9]
        by_fold = metric.pairwise and sample.design.by_split
        # The classes whose score is a mean over the folds. The others are pooled.
        self._averaged = {c for c in self.ranked if by_fold and not np.isnan(self._splits[c]).any()}
        self.fold_mean = len(self._averaged) == len(self.ranked)
        pooled = "pooled over the folds"
        if metric.pairwise:
            pooled = "pooled, since some folds are too small for it"
        self.combined = "mean over the folds" if self.fold_mean else pooled
        self.by_class = [
            self._splits[c].mean() if c in self._averaged else self._pooled(c) for c in self.ranked
        ]
        self.value = float(np.mean(self.by_class)) if self.ranked else nan

    def _pooled(self, position: int) -> float:
        return self.metric.of_ranking(self.sample.ranking(position))

    def _influence_on(self, position: int) -> Floats:
        return self.metric.influence(self.sample.ranking(position))

    @cached_property
    def _splits(self) -> dict[int, Floats]:
        sample = self.sample
        return {
            c: self.metric.of_groups(sample.truth == c, sample.scores_for(c), sample.split_of)
            for c in self.ranked
        }

    @cached_property
    def by_split(self) -> Floats:
        if not self.ranked:
            return np.full(self.sample.evaluation.split_count, nan)
        return defined_mean(np.column_stack(list(self._splits.values())))

    @cached_property
    def influence(self) -> Floats:
        return sum(self._influence_on(c) for c in self.ranked) / len(self.ranked)  # type: ignore[return-value]

    @cached_property
    def pseudo_values(self) -> Floats:
        def of(position: int) -> Floats:
            if position in self._averaged:
                return self._splits[position]
            return self._pooled(position) + self._summed_by_split(self._influence_on(position))

        return np.mean([of(position) for position in self.ranked], axis=0)

    @property
    def area(self) -> roc.Auc | None:
        """If this is the AUC of one class, which DeLong's formulas are for."""
        single = self.metric.pairwise and len(self.ranked) == 1
        return self.sample.ranking(self.ranked[0]).auc if single else None

    @property
    def sides(self) -> tuple[float, float]:
        """Positive and negative rows; for several classes, the sizes with their mean's variance."""
        sizes = self.sample.class_sizes[self.ranked]
        if len(sizes) == 1:
            return float(sizes[0]), self.sample.size - float(sizes[0])
        each = len(sizes) ** 2 / float((1 / sizes).sum()) / 2
        return each, max(self.sample.size - each, each)

    @property
    def minority_rows(self) -> float:
        return min(self.sides)

    @property
    def unseen_error(self) -> float:
        return small_sample_error(self.minority_rows)

    @property
    def below_chance(self) -> float:
        """With little to learn, a fold's chance pattern is the opposite of its training rows'."""
        chance = self.metric.chance
        if chance is None or not self.sample.design.overlapping or self.value >= chance:
            return 0.0
        trained_here, below = self.sample.evaluation.recipe.trained, chance - self.value
        by_chance = _MOST_ERRORS_BELOW_CHANCE * sqrt(roc.modelled_variance(chance, *self.sides))
        return below if trained_here or below < by_chance else 0.0

    @cached_property
    def variance(self) -> float:
        if self.sample.independent and len(self.ranked) == 1:
            return self.metric.variance(self.sample.ranking(self.ranked[0]))
        return self._error_of(self.influence) ** 2

    def row_interval(self, confidence: float, rows: float) -> NamedInterval:
        sample, metric, value = self.sample, self.metric, self.value
        share = rows / sample.size
        positives, negatives = np.maximum(np.multiply(self.sides, share), 0.5)
        variance = self.variance / share
        found = roc.logit_interval(value, variance, confidence)
        logit = calc.LogitInterval(value, sqrt(variance), confidence, found)
        done = (logit,) if found.high > found.low else ()
        # Independent samples compare rows within each sample alone.
        apart = sample.evaluation.split_count if sample.design.independent_splits else 1
        if not metric.pairwise:
            first, second = "logit", "Wilson"
            other = intervals.wilson_interval(value * positives, positives, confidence)
        elif done and not sample.groups and min(positives, negatives) >= FEW_ROWS * apart:
            return NamedInterval(found, "logit DeLong", done)
        else:
            first, second = "logit DeLong", "Hanley-McNeil score"
            other = roc.auc_score_interval(value, positives, negatives, confidence)
        found = found.joined(other)
        return NamedInterval(found, f"{first} and {second}", (*done, self.widened(found, second)))

    def gap_error(self, other: Self) -> tuple[float, str]:
        error = self._error_of(self.influence - other.influence)
        return hypot(error, self.unseen_error), "how each of the two ranks each row"
