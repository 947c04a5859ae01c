"""Estimates of the metrics of ordered classes, which count how far off each answer is."""

from math import sqrt
from typing import Self

import numpy as np

from assess_core.cache import cached_property
from assess_core.findings import calculations as calc
from assess_core.findings import wording
from assess_core.findings.metrics.class_sizes import class_influence
from assess_core.findings.metrics.estimate import Estimate, NamedInterval, Scoring
from assess_core.findings.metrics.sample import ValidationSample
from assess_core.stats import bootstrap
from assess_core.stats.contingency import cell_grades, disagreements, grade_terms
from assess_core.stats.metric_kinds import GradeMetric
from assess_core.stats.results import Floats, Interval, Ints

_MOST_IMAGINARY_GRADES = 11
_FEW_MISSES = 3
_END = 2.0  # of an interval, in standard errors


class GradeEstimate(Estimate):
    metric: GradeMetric
    combined = "counts added over the folds"

    def __init__(self, metric: GradeMetric, sample: ValidationSample, scoring: Scoring) -> None:
        super().__init__(metric, sample, scoring)
        places = np.array(scoring.places, float)  # NaN for a label that is off the scale
        places -= np.nanmin(places)  # or large numbers would swamp their differences
        steps = min(len(places), _MOST_IMAGINARY_GRADES)
        self._grid = np.linspace(0, np.nanmax(places), steps)
        # For each cell of the contingency table, what one row adds to the sums.
        self._terms = grade_terms(*cell_grades(places))[:, : sample.table.shape[1]]
        self.sums = self._sums_of(sample.table)
        self.value = float(metric.of_sums(self.sums))

    def _sums_of(self, tables: Floats | Ints) -> Floats:
        return np.tensordot(tables, self._terms, 2)

    def _sums_by(self, blocks: Ints) -> Floats:
        cells = self.sample.truth, self.sample.predicted
        terms = np.moveaxis(self._terms, -1, 0)
        return np.column_stack([np.bincount(blocks, each[cells]) for each in terms])

    def _moves(self, parts: Floats) -> Floats:
        """How far the value falls without each part. If it is then undefined, it all goes."""
        return self.value - np.nan_to_num(self.metric.of_sums(self.sums - parts))

    @cached_property
    def by_split(self) -> Floats:
        return self.metric.of_sums(self._sums_by(self.sample.split_of))

    @cached_property
    def pseudo_values(self) -> Floats:
        """The jackknife's."""
        moves = self._moves(self._sums_by(self.sample.split_of))
        return self.value + (len(moves) - 1) * (moves - moves.mean())

    @cached_property
    def moves(self) -> Floats:
        assert self.sample.groups is not None
        return self._moves(self._sums_by(self.sample.groups.of))

    @cached_property
    def influence(self) -> Floats:
        """From leaving a whole row out, since one far miss can move the value a long way."""
        sample = self.sample
        moves = self._moves(self._terms * sample.repeats)[sample.truth, sample.predicted]
        return (moves - moves.mean()) / sample.repeats

    @cached_property
    def class_influence(self) -> Floats:
        def score(tables: Floats) -> Floats:
            return self.metric.of_sums(self._sums_of(tables))

        return class_influence(self.sample, self.scoring.positive, score, steeper=True)

    @cached_property
    def _guesses(self) -> Floats:
        """The terms of every pair of grades. A sample can easily lack a judge's rare far misses."""
        return grade_terms(self._grid[:, None], self._grid).reshape(len(self._grid) ** 2, -1)

    @property
    def _doubt(self) -> float:
        """1 with no misses, and towards 0 as more of them show how far this learner's go."""
        return _FEW_MISSES / (_FEW_MISSES + float(self.sample.counts.wrong) / self.sample.repeats)

    @cached_property
    def unseen_error(self) -> float:
        """That of one to five guessed rows, as the simulations call for."""
        moves = self._moves(-self.sample.repeats * self._guesses)
        return sqrt((1 + 4 * self._doubt) * np.mean(moves**2))

    def row_interval(self, confidence: float, rows: float) -> NamedInterval:
        table = self.sample.table
        terms, weights = self._terms[table > 0], table[table > 0] * rows / table.sum()
        # A count of rare misses is skewed, so one more is added, by its part in the disagreement.
        misses = weights * disagreements(terms)[0]
        worse = weights + misses / (misses.sum() or 1)

        def interval(mass: Floats, imaginary: Floats, added: float) -> Interval:
            mass = np.append(mass, np.full(len(imaginary), added / len(imaginary)))
            sums = bootstrap.resampled_sums(np.concatenate([terms, imaginary]), mass, rows)
            return bootstrap.percentile_interval(self.metric.of_sums(sums), confidence)

        wary = interval(worse, self._guesses, 1 + self._doubt)
        found = wary.joined(interval(weights, grade_terms(self._grid, self._grid), 1))
        text = (
            "The bootstrap redraws the rows many times, scores each draw, and keeps the middle "
            f"{wording.level(confidence)} of those scores. A sample can lack the rare kinds of "
            "row, so that is done once with two or three imaginary misses and guesses, and once "
            "with an imaginary right answer. The outer ends are kept."
        )
        return NamedInterval(found, "bootstrap", (calc.Limits(text, found),))

    def gap_error(self, other: Self) -> tuple[float, str]:
        moves = self.influence - other.influence
        error, unseen = self._error_of(moves), (self.unseen_error**2 + other.unseen_error**2) / 2
        # A judge that was lucky in its far misses also seems steadier than it is. So the variance
        # is that at the end of the interval, which the third moment gives (as in a score test).
        growth = abs((moves**3).sum()) / (moves @ moves or 1) * self.sample.repeats
        source = "how much each row moves the gap, allowing for rare far misses"
        return sqrt(error**2 + _END * error * growth + unseen), source
