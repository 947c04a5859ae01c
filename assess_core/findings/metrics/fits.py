"""Estimates of the coefficients that recalibrate a model's probabilities."""

from math import hypot, inf, sqrt
from typing import Any, Self

import numpy as np

from assess_core.cache import cached_property
from assess_core.findings import calculations as calc
from assess_core.findings.metrics.estimate import (
    Estimate,
    NamedInterval,
    Scoring,
    small_sample_error,
)
from assess_core.findings.metrics.sample import ValidationSample
from assess_core.stats import calibration, intervals
from assess_core.stats.metric_kinds import FitMetric
from assess_core.stats.results import Floats


class FitEstimate(Estimate):
    metric: FitMetric
    combined = "pooled over the folds"

    def __init__(
        self, metric: FitMetric, sample: ValidationSample, scoring: Scoring, *, turn: int = 1
    ) -> None:
        super().__init__(metric, sample, scoring)
        self._positive = sample.truth == scoring.positive
        self._log_odds = sample.cache.get(
            "log-odds",
            scoring.positive,
            lambda: calibration.log_odds(sample.scores_for(scoring.positive)),
        )
        self._fit = metric.fit(self._positive, self._log_odds)
        self._turn = turn
        self.value = self._turned(self._fit.value)

    def _turned(self, values: Any) -> Any:
        return self.metric.ideal + self._turn * (values - self.metric.ideal)

    @cached_property
    def mirrored(self) -> "FitEstimate":
        return FitEstimate(self.metric, self.sample, self.scoring, turn=-self._turn)

    @cached_property
    def by_split(self) -> Floats:
        cuts = np.flatnonzero(np.diff(self.sample.split_of)) + 1
        parts = zip(np.split(self._positive, cuts), np.split(self._log_odds, cuts), strict=True)
        return self._turned(np.array([self.metric.fit(*part).value for part in parts]))

    @property
    def influence(self) -> Floats:
        return self._turn * self._fit.influence

    @cached_property
    def pseudo_values(self) -> Floats:
        return self.value + self._summed_by_split(self.influence)

    @property
    def unseen_error(self) -> float:
        return small_sample_error(self.minority_rows)

    def row_interval(self, confidence: float, rows: float) -> NamedInterval:
        error = self._fit.standard_error * sqrt(len(self._positive) / rows)
        result = intervals.studentized(self.value, error, inf, confidence)
        return NamedInterval(result.interval, "Wald", (calc.TInterval(result, confidence),))

    def gap_error(self, other: Self) -> tuple[float, str]:
        error = hypot(self._error_of(self.influence - other.influence), self.unseen_error)
        return error, "how much each row moves the gap"
