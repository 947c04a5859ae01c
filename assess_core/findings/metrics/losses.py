"""Estimates of the metrics that are the mean of a loss on each row."""

from math import isinf, log, sqrt
from typing import Self

import numpy as np

from assess_core.cache import cached_property
from assess_core.findings import calculations as calc
from assess_core.findings.metrics.class_sizes import class_influence
from assess_core.findings.metrics.estimate import Estimate, NamedInterval, Scoring
from assess_core.findings.metrics.sample import ValidationSample
from assess_core.stats import intervals
from assess_core.stats.contingency import ratio
from assess_core.stats.metric_kinds import LossMetric
from assess_core.stats.results import Floats, Interval

_ENOUGH_ROWS = 100_000  # to tell the size of a surprise, which then hardly counts


class LossEstimate(Estimate):
    metric: LossMetric
    combined = "mean over the rows"

    def __init__(self, metric: LossMetric, sample: ValidationSample, scoring: Scoring) -> None:
        super().__init__(metric, sample, scoring)
        if metric.of_rows is None:
            costs = np.array(scoring.costs)
            # An answer that is no class costs as much as the worst error on that row.
            self._costs = costs = np.column_stack([costs, costs.max(axis=1)])
            self.losses, self.worst = costs[sample.truth, sample.predicted], float(costs.max())
        else:
            scores = sample.learner.scores
            assert scores is not None
            if scores.ndim == 1:
                scores = np.column_stack([scores, 1 - scores][:: -1 if scoring.positive else 1])
            self._scores = scores[:, :2] if sample.evaluation.two_class else scores
            self.losses = metric.of_rows(sample.truth, self._scores)
            self.heavy_tailed = isinf(metric.highest)
            self.worst = max(float(self.losses.max()), min(log(sample.classes), 1), self._surprise)
        self.value = float(self.losses.mean())

    @cached_property
    def by_split(self) -> Floats:
        split_of = self.sample.split_of
        return ratio(np.bincount(split_of, self.losses), np.bincount(split_of))

    @cached_property
    def influence(self) -> Floats:
        return (self.losses - self.value) / len(self.losses)

    @cached_property
    def class_influence(self) -> Floats:
        if self.metric.of_rows:
            return super().class_influence

        def cost(tables: Floats) -> Floats:
            return (tables * self._costs[:, : tables.shape[-1]]).sum((-2, -1)) / len(self.losses)

        # Unlike accuracy, a cost is not near its best at the learner's own threshold.
        return class_influence(self.sample, self.scoring.positive, cost, steeper=True)

    @cached_property
    def unseen_error(self) -> float:
        if self.metric.of_rows is None:
            return self.worst / self.sample.size
        # Two such rows, as the score's interval adds.
        return sqrt(2) * self._surprise / self.sample.size

    @cached_property
    def _surprise(self) -> float:
        """What a row would lose, were its class the one that the model thought least likely."""
        if not (self.metric.of_rows and self.heavy_tailed):
            return 0.0
        scores = self._scores[:: len(self._scores) // _ENOUGH_ROWS + 1]
        ends = scores.argmin(1), scores.argmax(1)
        swings = np.subtract(*(self.metric.of_rows(each, scores) for each in ends))
        return sqrt(np.mean(swings**2))

    @cached_property
    def pseudo_values(self) -> Floats:
        return self.value + self._summed_by_split(self.influence)

    @cached_property
    def variance(self) -> float:
        return float(self.losses.var())

    def row_interval(self, confidence: float, rows: float) -> NamedInterval:
        # Losses are skewed, so rows of no loss and of the worst are added, as Agresti and Coull do.
        z = intervals.z_value(confidence)
        total = rows + z * z
        mean = (rows * self.value + z * z / 2 * self.worst) / total
        square = (rows * (self.variance + self.value**2) + z * z / 2 * self.worst**2) / total
        half = z * sqrt(max(square - mean**2, 0) / total)
        found = Interval(mean - half, mean + half).clipped(self.metric.lowest, self.metric.highest)
        text = (
            "A few imaginary rows, of no loss and of the worst, are added, since the sample may "
            "miss rare large losses. The interval is the mean loss, give or take "
            f"{z:.2f} standard errors."
        )
        return NamedInterval(found, "adjusted normal", (calc.Limits(text, found),))

    def gap_error(self, other: Self) -> tuple[float, str]:
        unseen = (self.unseen_error**2 + other.unseen_error**2) / 2
        error = sqrt(self._error_of(self.influence - other.influence) ** 2 + unseen)
        return error, "how much each row moves the gap"
