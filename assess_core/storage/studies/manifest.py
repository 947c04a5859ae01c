"""The study file's manifest, and every check of it. See docs/study-format.md.

The same checks run on saving, so whatever is saved can be opened. An optional key is one field with
a default on its record.
"""

from typing import Literal, Self

import numpy as np
from pydantic import (
    Field,
    model_validator,
)

from assess_core.data.limits import MAX_CLASSES, MAX_ROWS
from assess_core.data.marks.roles import MOST_MODELS
from assess_core.data.marks.values import LARGEST_MARK
from assess_core.data.roles import ScoreTable
from assess_core.data.table import Intake
from assess_core.errors import Notice
from assess_core.experiment.design import DESIGNS
from assess_core.experiment.evaluation import (
    Collection,
    Evaluation,
    Input,
    MarkSheet,
)
from assess_core.experiment.recipes import AnyRecipe
from assess_core.experiment.sources import StrictModel
from assess_core.findings.question import Question
from assess_core.output.study.study import Study
from assess_core.storage.studies.records import (
    LARGEST,
    DataTable,
    IntMatrix,
    IntVector,
    LearnerRecord,
    Matrix,
    PermutedRecord,
    Record,
    Vector,
)
from assess_core.stored_arrays import distinct, need, shaped, within

FORMAT, VERSION = "assess-study", 3


def _counts_up(codes: np.ndarray) -> bool:
    """From 0, with no step back and none skipped."""
    return codes[0] == 0 and within(np.diff(codes), 0, 1)


class EvaluationRecord(Record):
    builds = Evaluation
    name: str
    target: str
    classes: tuple[str, ...] = Field(min_length=2, max_length=2 * MAX_CLASSES)
    positive: str
    design: Literal[*DESIGNS]  # type: ignore[valid-type]
    description: str
    truth: IntVector
    row_numbers: IntVector
    rows: IntVector
    split_of: IntVector
    repeat_of: IntVector
    training_sizes: Vector
    learners: tuple[LearnerRecord, ...]
    clusters: IntVector | None
    sample_of: IntVector | None
    features: tuple[str, ...]
    notices: tuple[Notice, ...]
    data: DataTable | None
    seed: int | None
    recipe: AnyRecipe
    versions: dict[str, str]
    inputs: tuple[Input, ...] = ()
    parameters: int = Field(0, ge=0, le=10**12)
    intakes: tuple[Intake, ...] = Field((), max_length=2)
    training_folds: IntVector | None = None
    many_classes: bool = False
    unsaved_columns: tuple[str, ...] = ()

    def _check_rows(self) -> None:
        size, codes = len(self.truth), (self.clusters, self.sample_of)
        need(
            distinct(self.classes) and self.positive in self.classes,
            "the classes are inconsistent",
        )
        need(within(self.truth, 0, len(self.classes) - 1), "a row has no such class")
        same = shaped([self.row_numbers, *codes], size)
        need(same and (self.data is None or len(self.data) == size), "the rows differ in number")
        need(all(within(each, 0, size) for each in codes), "a group is out of range")
        need(within(self.rows, 0, size - 1), "a prediction is of no row")

    def _check_splits(self) -> None:
        splits, design = len(self.repeat_of), DESIGNS[self.design]
        ordered = _counts_up(self.split_of) and _counts_up(self.repeat_of)
        sized = shaped([self.split_of], len(self.rows)) and shaped([self.training_sizes], splits)
        need(ordered and sized and self.split_of[-1] == splits - 1, "the splits are inconsistent")
        suits = (
            design.allows(np.bincount(self.repeat_of))
            and (not design.partition or len(self.rows) % len(self.truth) == 0)
            and (not design.independent_splits or self.sample_of is not None)
            and (not design.separate or splits == len(self.learners))
        )
        need(suits, "the splits do not suit the design")
        own = [place if design.separate else None for place in range(len(self.learners))]
        need([e.only_split for e in self.learners] == own, "the samples do not suit the design")
        least = 0 if design.trained_once else 1
        need(within(self.training_sizes, least, len(self.truth)), "a training size is wrong")
        places = np.sort(self.repeat_of[self.split_of] * len(self.truth) + self.rows)
        need(np.diff(places).all(), "a row is predicted twice in one repeat")
        if (folds := self.training_folds) is not None:
            whole = splits == 1 and shaped([folds], self.training_rows(None))
            sound = whole and folds.any() and _counts_up(np.sort(folds))
            need(sound and self.sample_of is None, "the folds of the training rows are wrong")

    @model_validator(mode="after")
    def _check(self) -> Self:
        self._check_rows()
        self._check_splits()
        need(distinct(each.name for each in self.learners), "two learners share a name")
        need(any(each.failure is None for each in self.learners), "no learner has predictions")
        sizes = np.bincount(self.split_of)
        for each in self.learners:
            own = sizes if each.only_split is None else sizes[[each.only_split]]
            each.check(int(own.sum()), len(own), len(self.classes))
            if each.training_scores is not None:
                trained = self.training_rows(each.only_split)
                sound = len(own) == 1 and shaped([each.training_scores], trained, len(self.classes))
                need(sound, f"the training scores of “{each.name}” do not fit the rest")
            sound = not each.permuted or self._fits(each.permuted, each)
            need(sound, f"the permuted predictions of “{each.name}” do not fit the rest")
        return self

    def _fits(self, permuted: PermutedRecord, learner: LearnerRecord) -> bool:
        splits, classes = np.bincount(self.repeat_of)[: permuted.repeats], len(self.classes)
        early = self.rows[self.repeat_of[self.split_of] < permuted.repeats]
        shape = len(permuted.columns), int(np.isin(early, permuted.rows).sum())
        return (
            DESIGNS[self.design].allows(splits)
            and not DESIGNS[self.design].separate
            and distinct(permuted.columns)
            and within(np.diff(permuted.rows), 1, np.inf)
            and bool(np.isin(permuted.rows, early).all())
            and shaped([permuted.predicted], *shape)
            and within(permuted.predicted, 0, classes - 1)
            and learner.predicted is not None
            and (permuted.scores is None) == (learner.scores is None)
            and shaped([permuted.scores], *shape, classes)
            and within(permuted.scores, *learner.score_limits)
        )

    def training_rows(self, sample: int | None) -> int:
        rows = np.arange(len(self.truth))
        own = rows if sample is None or self.sample_of is None else rows[self.sample_of == sample]
        return len(np.setdiff1d(own, self.rows))

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(each.name for each in self.learners)


class TableRecord(Record):
    builds = ScoreTable
    name: str
    datasets: tuple[str, ...]
    learners: tuple[str, ...]
    scores: Matrix
    notices: tuple[Notice, ...]

    @model_validator(mode="after")
    def _check(self) -> Self:
        fits = shaped([self.scores], len(self.datasets), len(self.learners))
        need(fits and distinct(self.learners), "the names do not match the scores")
        need(within(self.scores, -LARGEST, LARGEST), "a score is missing")
        return self


class CollectionRecord(Record):
    builds = Collection
    evaluations: tuple[EvaluationRecord, ...]
    table: TableRecord | None
    higher_is_better: bool
    recipe: AnyRecipe
    versions: dict[str, str]

    @model_validator(mode="after")
    def _check(self) -> Self:
        need(bool(self.evaluations) == (self.table is None), "it needs evaluations or a table")
        need(len({each.names for each in self.evaluations}) < 2, "the sets differ in learners")
        need(distinct(each.name for each in self.evaluations), "two data sets share a name")
        return self


class MarksRecord(Record):
    builds = MarkSheet
    name: str
    models: tuple[str, ...] = Field(max_length=MOST_MODELS)
    marks: Matrix
    pass_or_fail: bool
    higher_is_better: bool
    tries: IntMatrix | None
    try_variances: Matrix | None
    costs: Matrix | None
    cost_name: str
    groups: IntVector | None
    row_numbers: IntVector
    data: DataTable | None
    notices: tuple[Notice, ...]
    intake: Intake | None = None
    unsaved_columns: tuple[str, ...]
    recipe: AnyRecipe
    versions: dict[str, str]

    @model_validator(mode="after")
    def _check(self) -> Self:
        size, matrices = len(self.row_numbers), (self.marks, self.tries, self.try_variances)
        same = shaped([*matrices, self.costs], size, len(self.models)) and size > 1
        same &= shaped([self.groups], size) and (self.data is None or len(self.data) == size)
        need(same and distinct(self.models), "the models and items do not match the marks")
        limits = (0, 1) if self.pass_or_fail else (-LARGEST_MARK, LARGEST_MARK)
        need(within(self.marks, *limits), "a mark is out of range")
        need(within(self.costs, -LARGEST_MARK, LARGEST_MARK, gaps=True), "a cost is out of range")
        tried = within(self.tries, 1, 1e9) and within(self.try_variances, 0, LARGEST, gaps=True)
        need(tried and (self.tries is None) == (self.try_variances is None), "the tries are wrong")
        related = self.groups is None or np.ptp(self.groups) > 0
        need(related and within(self.groups, 0, MAX_ROWS), "a group is out of range")
        return self


class Manifest(StrictModel):
    format: Literal["assess-study"]
    version: Literal[3]
    title: str
    notes: str
    question: Question
    chosen_learner: str | None = None
    evaluation: EvaluationRecord | None
    collection: CollectionRecord | None
    marks: MarksRecord | None = None
    shuffles: tuple[EvaluationRecord, ...]

    @model_validator(mode="after")
    def _check(self) -> Self:
        first = self.evaluation
        need([first, self.collection, self.marks].count(None) == 2, "it must hold one result")
        for other in self.shuffles:
            same = first and all(
                getattr(first, key) == getattr(other, key) for key in ("names", "classes", "design")
            )
            need(same, "a shuffle is of another experiment")
        return self

    @classmethod
    def of(cls, study: Study) -> "Manifest":
        kinds = {"evaluation": Evaluation, "collection": Collection, "marks": MarkSheet}
        shared = ("title", "notes", "question", "chosen_learner", "shuffles")
        return cls.model_validate(
            {
                "format": FORMAT,
                "version": VERSION,
                **{
                    n: study.result if isinstance(study.result, k) else None
                    for n, k in kinds.items()
                },
                **{name: getattr(study, name) for name in shared},
            }
        )

    def study(self) -> Study:
        result = self.evaluation or self.collection or self.marks
        assert result is not None
        shuffles = tuple(each.built() for each in self.shuffles)
        return Study(
            result.built(), self.question, self.title, self.notes, shuffles, self.chosen_learner
        )
