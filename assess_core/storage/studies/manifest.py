"""The study file's manifest, and every check of it. See docs/study-format.md.

The same checks run on saving, so whatever is saved can be opened. An optional key is one field with
a default on its record.
"""

from collections.abc import Callable
from typing import Annotated, Any, Literal, Self

import numpy as np
import pandas as pd
from pydantic import (
    Field,
    PlainValidator,
    model_validator,
)

from assess_core.data.limits import MAX_CLASSES, MAX_ROWS
from assess_core.data.marks.roles import MOST_MODELS
from assess_core.data.marks.values import LARGEST_MARK
from assess_core.data.roles import ScoreTable
from assess_core.errors import Notice
from assess_core.experiment.design import DESIGNS
from assess_core.experiment.evaluation import (
    Collection,
    Curve,
    Evaluation,
    Explanation,
    Input,
    Landmark,
    LearnerResult,
    MarkSheet,
    PermutedOutputs,
    Search,
    Term,
    Word,
)
from assess_core.experiment.learners.encoding import Encoding
from assess_core.experiment.recipes import AnyRecipe
from assess_core.experiment.sources import StrictModel
from assess_core.experiment.tuning import TUNING_METRICS
from assess_core.findings.question import Question
from assess_core.output.study.study import Study
from assess_core.stored_arrays import STORED, Number, array_of, distinct, need, shaped, within

FORMAT, VERSION = "assess-study", 3
_LARGEST = 1e300
_ROUNDING = 0.01  # by which a probability may stray outside 0 to 1


def _counts_up(codes: np.ndarray) -> bool:
    """From 0, with no step back and none skipped."""
    return codes[0] == 0 and within(np.diff(codes), 0, 1)


_FRAME = PlainValidator(lambda value, info: info.context.frame(value) if info.context else value)
IntVector = Annotated[np.ndarray, array_of("iu", np.intp, 1), STORED]
Vector = Annotated[np.ndarray, array_of("iuf", float, 1), STORED]
IntMatrix = Annotated[np.ndarray, array_of("iu", np.intp, 2), STORED]
Cube = Annotated[np.ndarray, array_of("iuf", float, 3), STORED]
Matrix = Annotated[np.ndarray, array_of("iuf", float, 2), STORED]
Scores = Annotated[np.ndarray, array_of("iuf", float, 1, 2), STORED]
DataTable = Annotated[pd.DataFrame, _FRAME, STORED]


class Record(StrictModel):
    """What is stored of one kind of object, under the names of that object's fields."""

    def built(self) -> Any:
        def build(value: Any) -> Any:
            if isinstance(value, tuple):
                return tuple(map(build, value))
            return value.built() if isinstance(value, Record) else value

        return BUILDS[type(self)](**{name: build(value) for name, value in self})


class SearchRecord(Record):
    metric: str
    candidates: tuple[dict[str, int | Number | str | None], ...]
    labels: tuple[str, ...]
    inner_scores: Matrix
    chosen: IntVector

    @model_validator(mode="after")
    def _check(self) -> Self:
        size, scores = len(self.candidates), self.inner_scores
        need(self.metric in TUNING_METRICS, "the metric is unknown")
        fits = len(self.labels) == size and shaped([scores], len(self.chosen), size)
        need(fits and within(self.chosen, 0, size - 1), "the candidates do not match")
        winning = scores[np.arange(len(scores)), self.chosen]
        sound = within(scores, -1.01, 1.01, gaps=True) and not np.isnan(winning).any()
        need(sound, "a score is out of range")
        return self


class CurveRecord(Record):
    steps: Vector
    training_error: Matrix
    validation_error: Matrix

    @model_validator(mode="after")
    def _check(self) -> Self:
        errors = self.training_error, self.validation_error
        need(shaped(errors, len(errors[0]), len(self.steps)), "the steps do not match")
        sound = within(self.steps, 0, 1e12) and all(within(e, 0, 1, gaps=True) for e in errors)
        need(sound, "a value is out of range")
        return self


class PermutedRecord(Record):
    columns: tuple[str, ...]
    repeats: int = Field(ge=1)
    rows: IntVector
    predicted: IntMatrix
    scores: Cube | None

    def fits(self, run: "EvaluationRecord", learner: "LearnerRecord") -> bool:
        splits, classes = np.bincount(run.repeat_of)[: self.repeats], len(run.classes)
        early = run.rows[run.repeat_of[run.split_of] < self.repeats]
        shape = len(self.columns), int(np.isin(early, self.rows).sum())
        return (
            DESIGNS[run.design].allows(splits)
            and not DESIGNS[run.design].separate
            and distinct(self.columns)
            and within(np.diff(self.rows), 1, np.inf)
            and bool(np.isin(self.rows, early).all())
            and shaped([self.predicted], *shape)
            and within(self.predicted, 0, classes - 1)
            and learner.predicted is not None
            and (self.scores is None) == (learner.scores is None)
            and shaped([self.scores], *shape, classes)
            and within(self.scores, *learner.score_limits)
        )


class ExplanationRecord(Record):
    rules: str
    terms: tuple[Term, ...]
    log_odds: Matrix | None
    errors: Matrix | None
    obstacle: str
    withheld: bool
    training_only: bool = False
    words: tuple[Word, ...] = ()

    def fits(self, classes: int) -> bool:
        if self.log_odds is None or self.errors is None:
            return not self.terms
        return (
            shaped([self.log_odds, self.errors], classes, len(self.terms))
            and within(self.errors, 0, np.inf, gaps=True)
            and within(self.log_odds[np.isfinite(self.errors)], -_LARGEST, _LARGEST)
        )


class LearnerRecord(Record):
    name: str
    predicted: IntVector | None
    scores: Scores | None
    probabilities: bool
    failure: str | None = Field(min_length=1)
    spec: str | None
    key: str | None
    only_split: int | None
    training_error: Vector | None
    size: Vector | None
    seconds: Vector | None
    size_unit: str
    warnings: tuple[str, ...]
    model_text: str
    search: SearchRecord | None
    rounds_curve: CurveRecord | None
    size_curve: CurveRecord | None
    lone_score: bool = False
    lower_for: tuple[str, ...] = ()
    permuted: PermutedRecord | None = None
    explanation: ExplanationRecord | None = None
    training_scores: Matrix | None = None
    columns: tuple[str, ...] = ()
    ranked: bool = False
    landmarks: tuple[Landmark, ...] = ()
    encoding: Encoding | None = None

    @property
    def score_limits(self) -> np.ndarray:
        limits = (-_ROUNDING, 1 + _ROUNDING) if self.probabilities else (-np.inf, np.inf)
        return np.nan_to_num(limits)

    def check(self, predictions: int, splits: int, classes: int) -> None:
        def fit(holds: Any, what: str) -> None:
            need(holds, f"the {what} of “{self.name}” do not fit the rest")

        no_output = self.predicted is None and self.scores is None
        fit(no_output == (self.failure is not None), "predictions")
        fit(shaped([self.predicted], predictions), "predictions")
        fit(within(self.predicted, 0, classes - (self.spec is not None)), "predictions")
        flat = shaped([self.scores], predictions)
        fit(flat or shaped([self.scores], predictions, classes), "scores")
        fit(within(self.scores, *self.score_limits), "scores")
        fit(within(self.training_scores, *self.score_limits), "training scores")
        cuts = np.array([(each.score, each.value) for each in self.landmarks])
        fit(np.isfinite(cuts).all() and (self.ranked or not self.landmarks), "cut-offs")
        fit(not (self.ranked and self.probabilities), "ranks")
        fit(not self.explanation or self.explanation.fits(classes), "odds ratios")
        fit(self.scores is not None or not self.probabilities, "scores")
        chosen = self.search.chosen if self.search else None
        training = self.training_error, self.size, self.seconds
        fit(len({each is None for each in training}) == 1, "training records")
        fit(shaped([*training, chosen], splits), "training records")
        fit(within(self.training_error, 0, 1), "training errors")
        fit(within(self.size, 0, _LARGEST, gaps=not self.size_unit), "sizes")
        fit(within(self.seconds, 0, _LARGEST), "times")
        extras = self.search or self.rounds_curve or self.size_curve or not shaped(training)
        fit(self.predicted is not None or not extras, "training records")


class EvaluationRecord(Record):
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
            sound = not each.permuted or each.permuted.fits(self, each)
            need(sound, f"the permuted predictions of “{each.name}” do not fit the rest")
        return self

    def training_rows(self, sample: int | None) -> int:
        rows = np.arange(len(self.truth))
        own = rows if sample is None or self.sample_of is None else rows[self.sample_of == sample]
        return len(np.setdiff1d(own, self.rows))

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(each.name for each in self.learners)


class TableRecord(Record):
    name: str
    datasets: tuple[str, ...]
    learners: tuple[str, ...]
    scores: Matrix
    notices: tuple[Notice, ...]

    @model_validator(mode="after")
    def _check(self) -> Self:
        fits = shaped([self.scores], len(self.datasets), len(self.learners))
        need(fits and distinct(self.learners), "the names do not match the scores")
        need(within(self.scores, -_LARGEST, _LARGEST), "a score is missing")
        return self


class CollectionRecord(Record):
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
        tried = within(self.tries, 1, 1e9) and within(self.try_variances, 0, _LARGEST, gaps=True)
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


BUILDS: dict[type[Record], Callable[..., Any]] = {
    SearchRecord: Search,
    CurveRecord: Curve,
    PermutedRecord: PermutedOutputs,
    ExplanationRecord: Explanation,
    LearnerRecord: LearnerResult,
    EvaluationRecord: Evaluation,
    TableRecord: ScoreTable,
    CollectionRecord: Collection,
    MarksRecord: MarkSheet,
}
