"""One learner's held-out predictions, with the sums that every question shares kept at hand."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from assess_core.experiment.evaluation import Evaluation, LearnerResult
from assess_core.stats.bootstrap import resampled_counts
from assess_core.stats.contingency import Counts, contingency_table
from assess_core.stats.results import Floats, Ints
from assess_core.stats.roc import Ranking

T = TypeVar("T")
SPLIT_DESIGNS = ("kfold", "resampled", "5x2", "samples")
OVERLAPPING_DESIGNS = ("kfold", "resampled", "5x2", "loo")  # their models share training rows
LEAST_DEPENDENCE = 1.6
# Below this mean group size, as with a stray pair of copies, rows count as independent.
RELATED = 1.1
_MOST_GROUP_ALLOWANCE = 1.5
_MOST_BLOCKS = 50
_MOST_RANKINGS_KEPT = 10


def remembered(memo: dict[Any, Any], slot: Hashable, key: Hashable, make: Callable[[], T]) -> T:
    """The value in that slot, made anew when its key changes; so a slider leaves no trail."""
    held = memo.get(slot)
    if held is None or held[0] != key:
        memo[slot] = held = key, make()
    return held[1]


@dataclass(frozen=True, eq=False)
class Blocks:
    """Sets of predictions whose scores show the spread: the splits, or groups of related rows."""

    of: Ints  # for each prediction
    count: int
    test_to_train: float  # 0 if the blocks are independent
    per_repeat: int
    allowance: float = 1.0  # on the variance, where the rows come in related groups


def dependence(evaluation: Evaluation) -> float:
    """How many times noisier a resampled score can be than one from independent rows.

    Two rows that each help to predict the other bring the same luck twice. That at most doubles
    the variance, and it happens as often as a row is in training.
    """
    if evaluation.design not in OVERLAPPING_DESIGNS:
        return 1.0
    return max(2 / (1 + evaluation.test_to_train), LEAST_DEPENDENCE)


def one_pass(evaluation: Evaluation) -> bool:
    """Whether this is k-fold cross-validation without repeats."""
    return evaluation.design == "kfold" and evaluation.repeat_count == 1


def grouping(evaluation: Evaluation) -> tuple[float, int]:
    """The size of a typical validation row's group, and how many groups there are."""

    def make() -> tuple[float, int]:
        if evaluation.clusters is not None:
            validated = np.flatnonzero(np.bincount(evaluation.rows))
            sizes = np.unique(evaluation.clusters[validated], return_counts=True)[1]
            if (size := float(sizes @ sizes / sizes.sum())) >= RELATED:
                return size, len(sizes)
        return 1.0, evaluation.validated_rows

    return remembered(evaluation.memo, "grouping", None, make)


def blocks_of(evaluation: Evaluation) -> Blocks | None:
    """None where the rows themselves are independent trials."""

    def make() -> Blocks | None:
        design, splits = evaluation.design, evaluation.split_count
        if design == "samples":
            return Blocks(evaluation.split_of, splits, 0.0, splits)
        size, groups = grouping(evaluation)
        allowance = 1.0
        if size > 1 and design in OVERLAPPING_DESIGNS:
            # One pass of k-fold has the dependence in its corrected variance already.
            shared = 1.0 if one_pass(evaluation) else dependence(evaluation)
            allowance = shared * min(size, _MOST_GROUP_ALLOWANCE)
        if design in SPLIT_DESIGNS:
            per_repeat = splits if design == "resampled" else splits // evaluation.repeat_count
            overlap = evaluation.test_to_train
            return Blocks(evaluation.split_of, splits, overlap, per_repeat, allowance)
        if evaluation.clusters is None or size == 1:
            return None
        codes = np.unique(evaluation.clusters[evaluation.rows], return_inverse=True)[1]
        count = min(groups, _MOST_BLOCKS)
        return Blocks(codes % count, count, 0.0, count, allowance)

    return remembered(evaluation.memo, "blocks", None, make)


class Held:
    def __init__(
        self, evaluation: Evaluation, learner: LearnerResult, predicted: Ints | None
    ) -> None:
        self.evaluation, self.learner, self.predicted = evaluation, learner, predicted
        self.classes = len(evaluation.classes)
        self.blocks = blocks_of(evaluation)
        self.memo: dict[Any, Any] = {}
        span = evaluation.span(learner)
        truth = remembered(
            evaluation.memo, "truth", None, lambda: evaluation.truth[evaluation.rows]
        )
        self.truth, self.rows, self.split_of = (
            truth[span],
            evaluation.rows[span],
            evaluation.split_of[span],
        )
        # Repeats predict the same rows again, which makes the sample no larger.
        self.sample_size = (
            evaluation.validated_rows if learner.only_split is None else len(self.truth)
        )

    def scores_for(self, position: int) -> Floats:
        scores = self.learner.scores
        assert scores is not None
        return scores if scores.ndim == 1 else scores[:, position]

    def ranking(self, position: int) -> Ranking:
        # With many classes only the latest is kept, as each is several numbers a row.
        slot = "ranking", position if self.classes <= _MOST_RANKINGS_KEPT else None
        return remembered(
            self.memo,
            slot,
            position,
            lambda: Ranking(self.truth == position, self.scores_for(position)),
        )

    @cached_property
    def class_sizes(self) -> Floats:
        """Of the validation sample, each row counted once."""
        return np.bincount(self.truth, minlength=self.classes) * self.sample_size / len(self.truth)

    @cached_property
    def table(self) -> Ints:
        assert self.predicted is not None
        return contingency_table(self.truth, self.predicted, self.classes)

    @cached_property
    def counts(self) -> Counts:
        return Counts.of_table(self.table)

    def counts_by(self, groups: Ints) -> Counts:
        predicted = self.predicted
        assert predicted is not None

        def make() -> tuple[Ints, Counts]:
            return groups, Counts.of_groups(self.truth, predicted, self.classes, groups)

        return remembered(self.memo, ("counts", id(groups)), None, make)[1]

    def draws(self, rows: float) -> Counts:
        """Bootstrap draws of the counts, for a sample of this many rows."""

        def make() -> Counts:
            cells = np.argwhere(self.table)
            weights = self.table[tuple(cells.T)].astype(float)
            return resampled_counts(cells, weights, self.classes, rows)[0]

        return remembered(self.memo, "draws", rows, make)

    def cells_with(self, other: "Held") -> tuple[Ints, Floats]:
        """Each combination of truth, this prediction and the other's, and how often it occurs."""

        def make() -> tuple[Ints, Floats]:
            assert self.predicted is not None and other.predicted is not None
            shape = (self.classes,) * 3
            codes = np.ravel_multi_index((self.truth, self.predicted, other.predicted), shape)
            if self.classes**3 > len(codes):  # counting every possible cell would cost more
                found, sizes = np.unique(codes, return_counts=True)
            else:
                found = np.flatnonzero(counted := np.bincount(codes))
                sizes = counted[found]
            return np.column_stack(np.unravel_index(found, shape)), sizes.astype(float)

        return remembered(self.memo, ("cells", other.learner.name), other, make)

    def draws_with(self, other: "Held") -> list[Counts]:
        """Paired bootstrap draws, the same whichever of the two is asked."""

        def make() -> list[Counts]:
            mine, theirs = self.cells_with(other), other.cells_with(self)
            flip = [a.tolist() for a in theirs] < [a.tolist() for a in mine]
            drawn = resampled_counts(*(theirs if flip else mine), self.classes, self.sample_size)
            return drawn[::-1] if flip else drawn

        return remembered(self.memo, ("draws", other.learner.name), other, make)


def predicted_at(scores: Floats, positive: int, threshold: float | Floats) -> Ints:
    """Positive from the threshold up, and otherwise the likeliest of the other classes."""
    if scores.ndim == 1 or scores.shape[1] == 2:
        own = scores if scores.ndim == 1 else scores[:, positive]
        return np.where(own >= threshold, positive, int(positive == 0))
    others = np.delete(scores, positive, axis=1).argmax(1)
    return np.where(scores[:, positive] >= threshold, positive, others + (others >= positive))


def held_by(
    evaluation: Evaluation,
    learner: LearnerResult,
    positive: int = 0,
    threshold: float | None = None,
) -> Held:
    def make() -> Held:
        if threshold is None or learner.scores is None:
            return Held(evaluation, learner, learner.predicted)
        return Held(evaluation, learner, predicted_at(learner.scores, positive, threshold))

    key = (learner,) if threshold is None else (learner, positive, threshold)
    return remembered(evaluation.memo, ("held", learner.name, threshold is None), key, make)
