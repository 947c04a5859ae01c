"""What a study's manifest stores of one learner, and the checks of it."""

from collections.abc import Callable
from typing import Annotated, Any, ClassVar, Self

import numpy as np
import pandas as pd
from pydantic import (
    Field,
    PlainValidator,
    model_validator,
)

from assess_core.experiment.evaluation import (
    Curve,
    Landmark,
    LearnerResult,
    PermutedOutputs,
    Search,
)
from assess_core.experiment.explanation import Equation, Explanation, Term, Word
from assess_core.experiment.learners.encoding import DATE_PARTS, Encoding
from assess_core.experiment.sources import StrictModel
from assess_core.experiment.tuning import TUNING_METRICS
from assess_core.stored_arrays import STORED, Number, array_of, need, shaped, within

LARGEST = 1e300
_ROUNDING = 0.01  # by which a probability may stray outside 0 to 1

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

    builds: ClassVar[Callable[..., Any]]

    def built(self) -> Any:
        def build(value: Any) -> Any:
            if isinstance(value, tuple):
                return tuple(map(build, value))
            return value.built() if isinstance(value, Record) else value

        return type(self).builds(**{name: build(value) for name, value in self})


class SearchRecord(Record):
    builds = Search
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
    builds = Curve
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
    builds = PermutedOutputs
    columns: tuple[str, ...]
    repeats: int = Field(ge=1)
    rows: IntVector
    predicted: IntMatrix
    scores: Cube | None


class ExplanationRecord(Record):
    builds = Explanation
    rules: str
    terms: tuple[Term, ...]
    log_odds: Matrix | None
    errors: Matrix | None
    obstacle: str
    withheld: bool
    training_only: bool = False
    words: tuple[Word, ...] = ()
    equation: Equation | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        steps = np.array([each.step for each in self.terms])
        need(within(steps, 1 / LARGEST, LARGEST), "a step is out of range")
        if made := self.equation:
            weights = [made.intercepts, *(each.weights for each in made.summands)]
            whole = len(made.classes) > 1 and {len(each) for each in weights} == {len(made.classes)}
            parts = {each.part for each in made.summands if each.role == "date"}
            limits = np.array([each.limits for each in made.summands if each.limits])
            sound = whole and np.isfinite(weights).all() and np.isfinite(limits).all()
            need(sound and parts <= {*DATE_PARTS}, "the equation is broken")
        return self

    def fits(self, classes: int) -> bool:
        if self.log_odds is None or self.errors is None:
            return not self.terms
        return (
            shaped([self.log_odds, self.errors], classes, len(self.terms))
            and within(self.errors, 0, np.inf, gaps=True)
            and within(self.log_odds[np.isfinite(self.errors)], -LARGEST, LARGEST)
        )


class LearnerRecord(Record):
    builds = LearnerResult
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
        fit(within(self.size, 0, LARGEST, gaps=not self.size_unit), "sizes")
        fit(within(self.seconds, 0, LARGEST), "times")
        extras = self.search or self.rounds_curve or self.size_curve or not shaped(training)
        fit(self.predicted is not None or not extras, "training records")
