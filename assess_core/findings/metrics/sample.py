"""The validation rows and a learner's predictions on them, with the sums that questions share."""

from copy import copy
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from assess_core.cache import Cache, cached_property
from assess_core.experiment.evaluation import Evaluation, LearnerResult
from assess_core.stats.bootstrap import resampled_counts
from assess_core.stats.contingency import Counts, contingency_table
from assess_core.stats.results import Bools, Floats, Ints
from assess_core.stats.roc import Ranking

LEAST_DEPENDENCE = 1.6
# Past so many folds the models hardly differ, and their variance does not show.
_NEARLY_LEAVE_ONE_OUT, _HIDDEN_VARIANCE_OF_GROUPS = 20, 1.5
_MOST_BLOCK_COUNTS = 10_000_000  # blocks times classes; past it, groups share a block
_MOST_RANKINGS_KEPT = 10
# Outside these the variance over rows and repeats is too noisy, or too slow, to be the default.
_FEWEST_REPEATS, MOST_FOLDS, MOST_CLASSES = 5, 10, 50


@dataclass(frozen=True, eq=False)
class Blocks:
    """Sets of predictions whose scores show the variance: splits, or groups of related rows."""

    of: Ints  # for each prediction
    count: int
    unit: str  # what one is called
    test_to_train: float = 0.0  # 0 if the blocks are independent


@dataclass(frozen=True, eq=False)
class Visits:
    """Each time that a split validates an independent unit: a row, or a group of related rows."""

    of: Ints | None  # for each prediction; None if each is a visit of its own
    unit_of: Ints  # for each visit, as is the next
    split_of: Ints
    whole: bool  # a visit holds all the rows of its unit

    def summed(self, values: Floats) -> Floats:
        return values if self.of is None else np.asarray(np.bincount(self.of, values), float)


@dataclass(frozen=True)
class Cut:
    """A row is called positive if its score is at least the threshold."""

    positive: int
    threshold: float
    # If it is cross-fitted: for each prediction, the threshold that was chosen without its row.
    by_row: Floats | None = field(default=None, compare=False)
    budget: int = 0  # the most rows to call, if that was fixed beforehand
    # The predictions that are called too, since they fill a budget that ends among equal scores.
    filling: Bools | None = field(default=None, compare=False)


class Validation:
    """What all the learners of an evaluation share. Get one from `validation_of`."""

    def __init__(self, evaluation: Evaluation) -> None:
        self.evaluation, self.design, self.cache = evaluation, evaluation.design_info, Cache()
        self.truth = evaluation.truth[evaluation.rows]

    @property
    def dependence(self) -> float:
        """How many times the variance of independent rows a resampled score can have.

        Two rows that each help to predict the other have correlated errors. That at most doubles
        the variance, and it happens as often as a row is in training.
        """
        if not self.design.overlapping:
            return 1.0
        shared = max(2 / (1 + self.evaluation.test_to_train), LEAST_DEPENDENCE)
        return shared * self.group_factor

    @property
    def group_factor(self) -> float:
        """Groups also vary in what they teach. One pass over a few folds shows that by itself."""
        hidden = self.models_alike or self.evaluation.repeat_count > 1
        return _HIDDEN_VARIANCE_OF_GROUPS if self.groups and hidden else 1.0

    @property
    def models_alike(self) -> bool:
        """Whether it is leave-one-out, or has so many folds that it behaves like that."""
        folds = self.evaluation.split_count / self.evaluation.repeat_count
        return self.design.pooled or (self.design.partition and folds > _NEARLY_LEAVE_ONE_OUT)

    @cached_property
    def rows_recur(self) -> bool:
        """Whether each row, or group, is validated often enough to estimate its variance."""
        evaluation = self.evaluation
        if not self.design.overlapping or self.design.halves:
            return False
        repeats = len(evaluation.rows) / int(np.count_nonzero(np.bincount(evaluation.rows)))
        enough = max(_FEWEST_REPEATS, evaluation.split_count / MOST_FOLDS)
        if repeats < enough or len(evaluation.classes) > MOST_CLASSES:
            return False
        # Folds that were made elsewhere may cut through the groups.
        return self.groups is None or self.visits.whole

    @cached_property
    def splits(self) -> Blocks | None:
        """None unless the variation over the splits gives a standard error."""
        evaluation, design = self.evaluation, self.design
        splits = evaluation.split_of, evaluation.split_count
        if design.independent_splits:
            return Blocks(*splits, "sample")
        return Blocks(*splits, "split", evaluation.test_to_train) if design.by_split else None

    @cached_property
    def groups(self) -> Blocks | None:
        """None where the rows are unrelated."""
        evaluation, (size, groups) = self.evaluation, self.evaluation.groups
        if evaluation.clusters is None or size == 1:
            return None
        codes = pd.factorize(evaluation.clusters[evaluation.rows])[0]
        count = min(groups, _MOST_BLOCK_COUNTS // len(evaluation.classes))
        return Blocks(codes % count, count, "group")

    @cached_property
    def visits(self) -> Visits:
        evaluation = self.evaluation
        if self.groups is None:
            return Visits(None, evaluation.rows, evaluation.split_of, True)
        splits, groups = evaluation.split_count, self.groups.of
        codes, visit_of = np.unique(groups * splits + evaluation.split_of, return_inverse=True)
        times = np.bincount(codes // splits)[groups]
        whole = np.array_equal(times, np.bincount(evaluation.rows)[evaluation.rows])
        return Visits(visit_of, *np.divmod(codes, splits), whole)

    def sample(self, learner: LearnerResult, cut: Cut | None = None) -> "ValidationSample":
        """The learner's own predictions, or those at a cut-off. The latest of each is cached."""

        def make() -> ValidationSample:
            own = ValidationSample(self, learner, learner.predicted)
            return own if cut is None else own.cut_at(cut)

        slot = learner.name, cut and cut.by_row is None
        return self.cache.get(slot, (learner, cut), make)


_VALIDATIONS: WeakKeyDictionary[Evaluation, Validation] = WeakKeyDictionary()


def validation_of(evaluation: Evaluation) -> Validation:
    """Kept for as long as the evaluation lives, so that the next question is quick."""
    # It gets a shallow copy, since a reference to the key would keep the entry for ever.
    return _VALIDATIONS.get(evaluation) or _VALIDATIONS.setdefault(
        evaluation, Validation(copy(evaluation))
    )


class ValidationSample:
    """One learner's held-out predictions beside the truth."""

    def __init__(
        self,
        validation: Validation,
        learner: LearnerResult,
        predicted: Ints | None,
        cut: Cut | None = None,
    ) -> None:
        evaluation, span = validation.evaluation, validation.evaluation.span(learner)
        self.evaluation, self.learner, self.predicted = evaluation, learner, predicted
        self.design, self.validation = validation.design, validation
        self.splits, self.groups = validation.splits, validation.groups
        self.dependence, self.classes = validation.dependence, len(evaluation.classes)
        self.truth = validation.truth[span]
        self.rows, self.split_of = evaluation.rows[span], evaluation.split_of[span]
        # Repeats predict the same rows again, which makes the sample no larger.
        self.size = len(self.truth) if self.design.separate else evaluation.validated_rows
        self.cut, self.rows_recur, self.cache = cut, validation.rows_recur, Cache()

    @property
    def independent(self) -> bool:
        """Whether each prediction is a trial of its own, with no splits or groups to compare."""
        return not (self.splits or self.groups)

    @property
    def repeats(self) -> float:
        """How many predictions there are for each row."""
        return len(self.truth) / self.size

    def cut_at(self, cut: Cut) -> "ValidationSample":
        """The same rows, with the classes that the learner's scores give at this cut-off."""
        threshold = cut.threshold if cut.by_row is None else cut.by_row
        predicted = predicted_at(self.learner, cut.positive, threshold)
        if cut.filling is not None:
            predicted = np.where(cut.filling, cut.positive, predicted)
        return ValidationSample(self.validation, self.learner, predicted, cut)

    def scores_for(self, position: int) -> Floats:
        scores = self.learner.scores
        assert scores is not None
        return scores if scores.ndim == 1 else scores[:, position]

    def ranking(self, position: int) -> Ranking:
        # With many classes only the latest is kept, as each is several numbers a row.
        slot = "ranking", position if self.classes <= _MOST_RANKINGS_KEPT else None
        return self.cache.get(
            slot, position, lambda: Ranking(self.truth == position, self.scores_for(position))
        )

    @cached_property
    def class_sizes(self) -> Floats:
        """Each row counted once."""
        return np.bincount(self.truth, minlength=self.classes) * self.size / len(self.truth)

    def class_share(self, position: int) -> float:
        return float(self.class_sizes[position] / self.size)

    @cached_property
    def table(self) -> Ints:
        """The contingency table (confusion matrix), with the true classes as rows."""
        assert self.predicted is not None
        return contingency_table(
            self.truth, self.predicted, self.classes, len(self.evaluation.answers)
        )

    @cached_property
    def counts(self) -> Counts:
        return Counts.of_table(self.table)

    @cached_property
    def split_counts(self) -> Counts:
        assert self.predicted is not None
        return Counts.of_groups(self.truth, self.predicted, self.classes, self.split_of)

    @cached_property
    def group_counts(self) -> Counts:
        assert self.predicted is not None and self.groups is not None
        return Counts.of_groups(self.truth, self.predicted, self.classes, self.groups.of)

    def draws(self, rows: float) -> Counts:
        """Bootstrap draws of the counts, for a sample of this many rows."""

        def make() -> Counts:
            cells = np.argwhere(self.table)
            weights = self.table[tuple(cells.T)].astype(float)
            return resampled_counts(cells, weights, self.classes, rows)[0]

        return self.cache.get("draws", rows, make)

    def cells_with(self, other: "ValidationSample") -> tuple[Ints, Floats]:
        """Each combination of truth, this prediction and the other's, and how often it occurs."""

        def make() -> tuple[Ints, Floats]:
            assert self.predicted is not None and other.predicted is not None
            shape = (self.classes + 1,) * 3
            codes = np.ravel_multi_index((self.truth, self.predicted, other.predicted), shape)
            if self.classes**3 > len(codes):  # counting every possible cell would cost more
                found, sizes = np.unique(codes, return_counts=True)
            else:
                found = np.flatnonzero(counted := np.bincount(codes))
                sizes = counted[found]
            return np.column_stack(np.unravel_index(found, shape)), sizes.astype(float)

        return self.cache.get(("cells", other.learner.name), other, make)

    def draws_with(self, other: "ValidationSample") -> list[Counts]:
        """Paired bootstrap draws, the same whichever of the two is asked."""

        def make() -> list[Counts]:
            mine, theirs = self.cells_with(other), other.cells_with(self)
            flip = [a.tolist() for a in theirs] < [a.tolist() for a in mine]
            drawn = resampled_counts(*(theirs if flip else mine), self.classes, self.size)
            return drawn[::-1] if flip else drawn

        return self.cache.get(("draws", other.learner.name), other, make)


def predicted_at(learner: LearnerResult, positive: int, threshold: float | Floats) -> Ints:
    """Positive from the threshold up, and otherwise the likeliest of the other classes."""
    scores, own = learner.scores, learner.predicted
    assert scores is not None
    if scores.ndim == 1:
        return np.where(scores >= threshold, positive, int(positive == 0))
    classes = scores.shape[1]
    others = 0 if classes == 2 else np.delete(scores, positive, axis=1).argmax(1)
    moved = np.where(scores[:, positive] >= threshold, positive, others + (others >= positive))
    # An answer that is no class stays so at every threshold.
    return moved if own is None else np.where(own == classes, classes, moved)
