"""Estimates of the metrics that follow from the contingency table (confusion matrix)."""

from dataclasses import replace
from math import exp, inf, log, sqrt
from typing import Self

import numpy as np

from assess_core.cache import cached_property
from assess_core.findings import calculations as calc
from assess_core.findings import wording
from assess_core.findings.metrics.class_sizes import class_influence
from assess_core.findings.metrics.estimate import FEW_ROWS, Estimate, NamedInterval, Scoring
from assess_core.findings.metrics.sample import ValidationSample
from assess_core.stats import bootstrap, intervals
from assess_core.stats.contingency import Counts, Share, in_cell
from assess_core.stats.metric_kinds import CountMetric
from assess_core.stats.results import Floats, Interval, Ints

_LARGEST_RATIO = 1e9  # two folds can give an interval whose end no float could hold
_SLIVER = 1e-3  # of a prediction, by which a score is nudged
_FOUND = Share("tp", "fn")
_PROPORTION_NAMES = {"wilson": "Wilson", "exact": "exact (Clopper-Pearson)", "normal": "normal"}


def proportion_interval(key: str, count: float, n: float, confidence: float) -> NamedInterval:
    done = calc.ProportionInterval(key, count, n, confidence)
    return NamedInterval(done.interval, _PROPORTION_NAMES[key], (done,))


class CountEstimate(Estimate):
    metric: CountMetric
    combined = "counts added over the folds"

    def __init__(self, metric: CountMetric, sample: ValidationSample, scoring: Scoring) -> None:
        super().__init__(metric, sample, scoring)
        self.value = float(self.score(sample.counts))

    def score(self, counts: Counts) -> Floats:
        return self.metric.score(counts, self.focus, self.scoring.weight)

    @cached_property
    def by_split(self) -> Floats:
        return self.score(self.sample.split_counts)

    def _without(self, blocks: Counts) -> Floats:
        # A block without which the metric is undefined holds all that there is of it.
        return np.nan_to_num(self.score(self.sample.counts - blocks), nan=0.0)

    @cached_property
    def pseudo_values(self) -> Floats:
        """The jackknife's: what changes when a split is left out."""
        without = self._without(self.sample.split_counts)
        return self.value + (len(without) - 1) * (without.mean() - without)

    @cached_property
    def moves(self) -> Floats:
        return self.value - self._without(self.sample.group_counts)

    @property
    def strata(self) -> Ints:
        share, sample = self.metric.share, self.sample
        if share is None or self.proportion is None:
            return super().strata
        assert sample.predicted is not None
        rows = sample.truth, sample.predicted, self.focus, sample.classes
        return np.where(in_cell(share.counted, *rows) | in_cell(share.rest, *rows), 0, -1)

    @cached_property
    def _cell_influence(self) -> Floats:
        """Of a prediction in each cell of the contingency table."""
        sample, present = self.sample, np.flatnonzero(self.sample.class_sizes)
        # One row is spread over the table, since a score can jump when a margin stops being zero.
        table = sample.table.astype(float)
        table[np.ix_(present, present)] += sample.repeats / len(present) ** 2
        whole, one = Counts.of_table(table), np.eye(sample.classes)

        def slope(field: str) -> Floats:
            nudged = {k: n + _SLIVER * one * (k == field) for k, n in vars(whole).items()}
            return np.nan_to_num((self.score(Counts(**nudged)) - self.score(whole)) / _SLIVER)

        # A prediction adds to its true class and to its answer, and if they agree to the hits.
        hits, actual, predicted, no_class = map(slope, vars(whole))
        moves = actual[:, None] + np.column_stack([np.diag(hits) + predicted, no_class])
        used = np.outer(table.any(1), table.any(0))
        return moves[:, : table.shape[1]] * used

    @property
    def influence(self) -> Floats:
        return self._cell_influence[self.sample.truth, self.sample.predicted]

    @cached_property
    def class_influence(self) -> Floats:
        def score(tables: Floats) -> Floats:
            return self.score(Counts.of_table(tables))

        # A mean over the rows is near its best, so it falls both ways, and that is no slope.
        steeper = not self.metric.row_mean
        return class_influence(self.sample, self.scoring.positive, score, steeper=steeper)

    @cached_property
    def unseen_error(self) -> float:
        swings = np.ptp(self._cell_influence[self.sample.class_sizes > 0], axis=1)
        return sqrt(np.mean(swings**2)) * self.sample.repeats

    @cached_property
    def logged(self) -> Estimate | None:
        return self.metric.ratio_of and LogRatioEstimate(self.metric, self.sample, self.scoring)

    @property
    def proportion(self) -> tuple[float, float] | None:
        metric, sample = self.metric, self.sample
        if metric.share is None or (metric.per_class and isinstance(self.focus, str)):
            return None
        both = np.array(metric.share.successes_and_trials(sample.counts))
        both = both[:, self.focus] if metric.per_class else both  # type: ignore[index]
        successes, trials = both * sample.size / len(sample.truth)
        return float(successes), float(trials)

    @property
    def highest(self) -> float:
        """A budget of rows can hold no more positives than it has rows."""
        cut = self.sample.cut
        if cut and cut.budget and self.focus == cut.positive and self.metric.share == _FOUND:
            return cut.budget / max(cut.budget, self.sample.class_sizes[cut.positive])
        return self.metric.highest

    def row_interval(self, confidence: float, rows: float) -> NamedInterval:
        sample = self.sample
        if self.proportion:
            count, n = np.multiply(self.proportion, rows / sample.size).tolist()
            asked = proportion_interval(self.scoring.interval or "wilson", count, n, confidence)
            if asked.interval.high > asked.interval.low:
                return asked
            wilson = proportion_interval("wilson", count, n, confidence)
            return replace(wilson, method="Wilson, since the normal interval would have no width")
        f_measure = self.metric.f_measure and isinstance(self.focus, int)
        if f_measure and not self.metric.setting and rows < sample.size:
            return self._f_interval(confidence, rows)
        found = bootstrap.percentile_interval(self.score(sample.draws(rows)), confidence)
        text = (
            "The bootstrap redraws the rows many times, scores each draw, and keeps the middle "
            f"{wording.level(confidence)} of those scores."
        )
        drawn = calc.Limits(text, found, self.metric.percent)
        if f_measure:
            few = sample.class_sizes[self.scoring.positive] * rows / sample.size < FEW_ROWS
            if few or not found.high > found.low:
                found = found.joined(self._f_interval(confidence, rows).interval)
                done = drawn, self.widened(found, "Wilson")
                return NamedInterval(found, "bootstrap and Wilson", done)
        return NamedInterval(found, "bootstrap", (drawn,))

    def _f_interval(self, confidence: float, rows: float) -> NamedInterval:
        """F rises with tp / (tp + fp + fn), which is a proportion; F-β weighs the two errors."""
        counts, share = self.sample.counts, rows / len(self.sample.truth)
        n = float((counts.tp + counts.fp + counts.fn)[self.scoring.positive]) * share
        count = n * self.value / (2 - self.value)
        wilson = calc.ProportionInterval("wilson", count, n, confidence)
        low, high = wilson.interval.low, wilson.interval.high
        found = Interval(2 * low / (1 + low), 2 * high / (1 + high))
        text = "F1 rises with J = tp / (tp + fp + fn), which is a plain share of rows."
        done = (
            calc.Quotient(text, "J", count, n, count / n),
            wilson,
            calc.Limits("Convert both ends back with F1 = 2J / (1 + J).", found, percent=True),
        )
        return NamedInterval(found, "Wilson", done)

    def disagreements(self, other: Self) -> tuple[float, float, float] | None:
        share, sample = self.metric.share, self.sample
        if share is None or not share.same_rows or self.proportion is None:
            return None
        cells, sizes = sample.cells_with(other.sample)
        truth, said = cells[:, 0], cells[:, 1:].T
        about = self.focus, sample.classes
        mine, theirs = (in_cell(share.counted, truth, each, *about) for each in said)
        counted = mine | in_cell(share.rest, truth, said[0], *about)
        sizes = sizes * counted * sample.size / len(sample.truth)
        return float(sizes @ (mine & ~theirs)), float(sizes @ (theirs & ~mine)), float(sizes.sum())

    def gap_error(self, other: Self) -> tuple[float, str]:
        sample, source = self.sample, "how much each row moves the gap"
        if found := self.disagreements(other):
            # Half an imaginary row on each side, as in Agresti and Min's interval.
            only_a, only_b, rows = found
            return sqrt(max(only_a + only_b + 1 - (only_a - only_b) ** 2 / rows, 1)) / rows, source
        if sample.design.overlapping or not sample.independent:
            cells = sample.cells_with(other.sample)
            return bootstrap.delta_gap_error(
                *cells, sample.classes, sample.size, self.score
            ), source
        mine, theirs = map(self.score, sample.draws_with(other.sample))
        source = "redrawing the rows many times and scoring both on each draw"
        return bootstrap.standard_error(mine - theirs), source


class LogRatioEstimate(CountEstimate):
    """The logarithm of a ratio of two shares, which is far less skewed than the ratio itself."""

    def __init__(self, metric: CountMetric, sample: ValidationSample, scoring: Scoring) -> None:
        super().__init__(replace(metric, lowest=-inf, highest=log(_LARGEST_RATIO)), sample, scoring)

    @property
    def logged(self) -> None:
        return None

    @property
    def has_fold_scores(self) -> bool:
        """An empty cell is too common in a fold, and its logarithm too variable."""
        return False

    def _parts(self, counts: Counts) -> list[Floats]:
        """The successes and trials of both shares."""
        pairs = (share.successes_and_trials(counts) for share in self.metric.ratio_of or ())
        return [each[..., self.scoring.positive] for pair in pairs for each in pair]

    def score(self, counts: Counts) -> Floats:
        """Half a row is added to each number, so that a draw with an empty cell has a value."""
        half = 0.5 * counts.n[..., 0] / self.sample.size
        count_a, n_a, count_b, n_b = (each + half for each in self._parts(counts))
        with np.errstate(divide="ignore", invalid="ignore"):  # the only block, left out
            return np.log(count_a / n_a * n_b / count_b)

    def row_interval(self, confidence: float, rows: float) -> NamedInterval:
        share = rows / len(self.sample.truth)
        centre, error = intervals.log_ratio(
            *(float(n) * share for n in self._parts(self.sample.counts))
        )
        result = intervals.studentized(centre, error, inf, confidence)
        text = (
            "A ratio is skewed, so its interval is made for its logarithm L. The standard error "
            "comes from the counts of the two shares, with half a row added if a cell is empty."
        )
        done = calc.Figures(text, {"L": centre, "SE": error}), calc.TInterval(result, confidence)
        return NamedInterval(result.interval, "log method", done)


class RestatedEstimate(CountEstimate):
    """A predictive value in a population with another share of positives.

    Its odds are the prior odds times a likelihood ratio, whose interval it takes (Mercaldo, Lau
    and Zhou, 2007).
    """

    def __init__(self, metric: CountMetric, sample: ValidationSample, scoring: Scoring) -> None:
        assert metric.share and scoring.prevalence
        self.likelihoods = metric.share.likelihoods
        self.prior = metric.share.prior(scoring.prevalence)
        super().__init__(metric.at_prevalence(scoring.prevalence), sample, scoring)

    @cached_property
    def logged(self) -> Estimate:
        ratio = replace(self.metric, ratio_of=self.likelihoods, percent=False)
        return LogRatioEstimate(ratio, self.sample, self.scoring)

    def from_logarithm(self, logarithm: float) -> float:
        return self.prior / (self.prior + (1 - self.prior) * exp(min(-logarithm, 700)))
