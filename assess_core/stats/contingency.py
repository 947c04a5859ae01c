"""Contingency tables (confusion matrices) and the metrics that follow from their counts.

Every metric takes `Counts` with any leading axes, so one call scores all folds or all
bootstrap draws. Counts are floats, so products of large ones cannot overflow.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from assess_core.stats.results import Bools, Floats, Ints

# The four cells of one class against the rest, and the two kinds of row over all classes.
Cell = Literal["tp", "fp", "fn", "tn", "right", "wrong"]
_SAME_TRUTH: dict[Cell, Cell] = {"tp": "fn", "fn": "tp", "fp": "tn", "tn": "fp"}
_NEAR_SHARE = 0.4  # of the way from the distance of chance errors to a single step


def contingency_table(truth: Ints, predicted: Ints, classes: int, answers: int = 0) -> Ints:
    """True classes are the rows. With one more of `answers`, the last column is for no class."""
    width = answers or classes
    return np.bincount(truth * width + predicted, minlength=classes * width).reshape(classes, width)


def whole_rows(table: ArrayLike, repeats: int) -> Ints:
    """The mean table of one repeat, rounded so that each true class keeps its number of rows."""
    whole, rest = np.divmod(np.asarray(table), repeats)
    spare = np.round(rest.sum(1, keepdims=True) / repeats)
    # Each class's spare rows go to its cells with the largest remainders.
    return whole + (np.argsort(np.argsort(-rest, kind="stable")) < spare)


@dataclass(frozen=True)
class Counts:
    """The diagonal and the two margins of a table; the last axis is the class."""

    tp: Floats
    actual: Floats
    called: Floats
    no_class: Floats  # the rows of each true class whose answer is no class, such as a refusal

    @classmethod
    def of_table(cls, table: ArrayLike) -> "Counts":
        cells = np.asarray(table, dtype=float)
        classes = cells.shape[-2]
        tp, called = np.diagonal(cells, axis1=-2, axis2=-1), cells.sum(-2)[..., :classes]
        return cls(tp, cells.sum(-1), called, cells[..., classes:].sum(-1))

    @classmethod
    def of_four(cls, *, tp: float, fp: float, fn: float, tn: float) -> "Counts":
        """Two classes, of which the first is the positive one."""
        return cls.of_table([[tp, fn], [fp, tn]])

    @classmethod
    def of_groups(cls, truth: Ints, predicted: Ints, classes: int, groups: Ints) -> "Counts":
        """One set of counts for each group of rows, numbered from 0."""
        width = classes + 1
        size = (int(groups.max()) + 1) * width

        def tally(labels: Ints, weights: ArrayLike | None = None) -> Floats:
            flat = np.bincount(groups * width + labels, weights, size)
            return flat.reshape(-1, width)[:, :classes].astype(float)

        tp, actual, called = tally(truth, truth == predicted), tally(truth), tally(predicted)
        answered = called.sum() == len(truth)
        return cls(tp, actual, called, 0 * tp if answered else tally(truth, predicted == classes))

    def __sub__(self, other: "Counts") -> "Counts":
        return Counts(*(vars(self)[name] - part for name, part in vars(other).items()))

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
        """An answer that is no class is never a true negative."""
        others = self.no_class.sum(-1, keepdims=True) - self.no_class
        return self.n - self.actual - self.fp - others

    @property
    def right(self) -> Floats:
        return self.tp.sum(-1)

    @property
    def wrong(self) -> Floats:
        return self.fn.sum(-1)

    def of_class(self, position: int) -> "Counts":
        """That class against the rest: two classes, with it as the first."""
        tp, tn, n = self.tp[..., position], self.tn[..., position], self.n[..., 0]
        actual, called = self.actual[..., position], self.called[..., position]
        own, every = self.no_class[..., position], self.no_class.sum(-1)
        pairs = (tp, tn), (actual, n - actual), (called, n - called - every), (own, every - own)
        return Counts(*(np.stack(pair, -1) for pair in pairs))

    def summed(self) -> "Counts":
        """Every class's counts against the rest, added up, as a micro average wants them."""
        others, none = self.tp.shape[-1] - 1, self.no_class.sum(-1)
        n, called = self.n[..., 0], self.called.sum(-1)
        pairs = [(self.tp.sum(-1), self.tn.sum(-1))]
        pairs += [(count, count * others) for count in (n, called, none)]
        return Counts(*(np.stack(pair, -1) for pair in pairs))


def ratio(top: ArrayLike, bottom: ArrayLike) -> Floats:
    """NaN where the bottom is zero."""
    return np.asarray(top) / np.where(np.asarray(bottom) > 0, bottom, np.nan)


def defined_mean(values: Floats, least: int = 1) -> Floats:
    """The mean over the last axis of the values that are defined, if at least `least` are."""
    defined = (~np.isnan(values)).sum(-1)
    return ratio(np.nansum(values, -1), np.where(defined >= least, defined, 0))


def in_cell(cell: Cell, truth: Ints, predicted: Ints, positive: object, classes: int) -> Bools:
    """Which rows fall in a cell, where an answer that is no class is an error on either side."""
    actual = truth == positive
    called = np.where(predicted == classes, ~actual, predicted == positive)
    return {
        "tp": actual & called,
        "fp": ~actual & called,
        "fn": actual & ~called,
        "tn": ~actual & ~called,
        "right": truth == predicted,
        "wrong": truth != predicted,
    }[cell]


@dataclass(frozen=True)
class Share:
    """The rows of one cell, as a proportion of those in it and in another."""

    counted: Cell
    rest: Cell

    @property
    def same_rows(self) -> bool:
        """Whether the truth alone says which rows it is a share of, so that models are paired."""
        return {self.counted, self.rest} in ({"tp", "fn"}, {"tn", "fp"}, {"right", "wrong"})

    @property
    def likelihoods(self) -> tuple["Share", "Share"]:
        """Of a predictive value: how often its answer is given rightly, and how often wrongly."""
        return Share(self.counted, _SAME_TRUTH[self.counted]), Share(
            self.rest, _SAME_TRUTH[self.rest]
        )

    def prior(self, prevalence: float) -> float:
        """Of a predictive value: the share of all rows for which its answer would be right."""
        return prevalence if self.counted == "tp" else 1 - prevalence

    def at_prevalence(self, counts: Counts, prevalence: float) -> Floats:
        """A predictive value where this share of the rows is positive, by Bayes' rule."""
        prior, (rightly, wrongly) = self.prior(prevalence), self.likelihoods
        right = prior * rightly.value(counts)
        return ratio(right, right + (1 - prior) * wrongly.value(counts))

    def successes_and_trials(self, counts: Counts) -> tuple[Floats, Floats]:
        successes = self._rows(counts, self.counted)
        return successes, successes + self._rows(counts, self.rest)

    def _rows(self, counts: Counts, cell: Cell) -> Floats:
        """An answer that is no class is an error among true rows, and absent from called ones."""
        if cell == "fp" and self.same_rows:
            return counts.n - counts.actual - counts.tn
        if cell == "fn" and not self.same_rows:
            return counts.fn - counts.no_class
        return getattr(counts, cell)

    def value(self, counts: Counts) -> Floats:
        return ratio(*self.successes_and_trials(counts))


def recall(counts: Counts) -> Floats:
    """For each class."""
    return ratio(counts.tp, counts.actual)


def f_beta(counts: Counts, beta: float = 1.0) -> Floats:
    """For each class. From the counts, so it is 0, not undefined, when nothing is found."""
    return ratio((1 + beta**2) * counts.tp, beta**2 * counts.actual + counts.called)


def net_benefit(counts: Counts, probability: float | Floats) -> Floats:
    """For each class: those found, less the false alarms at the odds of the probability, a row."""
    return ratio(counts.tp - counts.fp * probability / (1 - probability), counts.n)


def balanced_accuracy(counts: Counts) -> Floats:
    """The mean recall of the classes that have rows, of which there must be two."""
    return defined_mean(recall(counts), least=2)


def _above_chance(counts: Counts) -> tuple[Floats, Floats]:
    by_chance = (counts.actual * counts.called).sum(-1)
    return counts.tp.sum(-1) * counts.n[..., 0] - by_chance, by_chance


def mcc(counts: Counts) -> Floats:
    """Matthews' correlation, in Gorodkin's form for any number of classes."""
    variance_actual = (counts.actual * (counts.n - counts.actual)).sum(-1)
    answers = np.concatenate([counts.called, counts.no_class.sum(-1, keepdims=True)], -1)
    variance_called = (answers * (counts.n - answers)).sum(-1)
    scale = np.sqrt(np.maximum(variance_actual * variance_called, 0))
    return np.clip(ratio(_above_chance(counts)[0], scale), -1, 1)


def kappa(counts: Counts) -> Floats:
    """Cohen's kappa."""
    gain, by_chance = _above_chance(counts)
    return ratio(gain, counts.n[..., 0] ** 2 - by_chance)


def cell_grades(places: Floats) -> tuple[Floats, Floats]:
    """The true and the given grade in each cell of a table with a last column for no class.

    That answer, like a class whose place is NaN, counts as the grade farthest from the truth.
    """
    lowest, highest = np.nanmin(places), np.nanmax(places)
    truth, said = np.nan_to_num(places, nan=lowest)[:, None], np.append(places, np.nan)
    farthest = np.where(highest - truth > truth - lowest, highest, lowest)
    return truth, np.where(np.isnan(said), farthest, said)


def grade_terms(truth: Floats, said: Floats) -> Floats:
    """What a row adds to the five sums that `disagreements` takes, along a new last axis."""
    terms = 1.0, truth, said, truth**2 + said**2, (truth - said) ** 2
    return np.stack(np.broadcast_arrays(*terms), -1)


def disagreements(sums: Floats) -> tuple[Floats, Floats]:
    """The sum of squared distances from the truth: as seen, and were the answers shuffled."""
    n, truth, said, squares, seen = np.moveaxis(sums, -1, 0)
    by_chance = squares - ratio(2 * truth * said, n)
    return seen, np.where(by_chance > 1e-9 * squares, by_chance, 0.0)  # less is rounding error


def weighted_kappa(sums: Floats) -> Floats:
    """Cohen's kappa with quadratic weights (Cohen, 1968)."""
    # Rounded, so that always giving one grade scores exactly 0.
    return np.round(1 - ratio(*disagreements(sums)), 13) + 0.0


def errors_stay_near(table: Floats, z: float) -> bool:
    """Whether the errors in a square table lie far nearer its diagonal than chance allows.

    They must beat it by `z` standard errors in two forms: with every other class alike, and with
    each as often as it is said.
    """
    steps = abs(np.subtract.outer(*[np.arange(len(table))] * 2))
    errors = table * (steps > 0)
    # Two similar classes can have neighbouring codes, so the rest must show it without them.
    rest, worst = errors.copy(), np.unravel_index((errors + errors.T).argmax(), errors.shape)
    rest[worst] = rest[worst[::-1]] = 0

    def beats(answers: Floats) -> bool:
        chances = answers * (steps > 0)
        mean, square = ((chances * steps**power).sum(1) / chances.sum(1) for power in (1, 2))
        saved, spread = mean[:, None] - steps, np.sqrt(errors.sum(1) @ (square - mean**2))
        clear = (errors * saved).sum() > z * spread
        return bool(clear and (rest * saved).sum() > _NEAR_SHARE * rest.sum(1) @ (mean - 1))

    return beats(np.ones(len(table))) and beats(table.sum(0) + 0.5)
