"""A learner that was trained on all the rows of an experiment, and stands alone."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol, TypeVar

import numpy as np
import pandas as pd
from joblib import Parallel, cpu_count, delayed

from assess_core.data.parameters import Value
from assess_core.errors import AssessError
from assess_core.experiment import training
from assess_core.experiment.evaluation import Evaluation, LearnerResult
from assess_core.experiment.learners.encoding import TERMS_A_TEXT
from assess_core.experiment.learners.learner import Learner
from assess_core.experiment.learners.outputs import Output
from assess_core.experiment.learners.preprocessing import Preprocessor
from assess_core.experiment.plan import Plan
from assess_core.experiment.running.results import training_warnings
from assess_core.experiment.training import Classifier, Fold, TrainingData
from assess_core.model.columns import InputColumns
from assess_core.stats.results import Floats

_CELLS_AT_ONCE = 2_000_000  # of prepared numbers, or of scores
_MOST_THREADS = 4

Batch = TypeVar("Batch")
Done = TypeVar("Done")


class Scoring(Protocol):
    def output_of(self, x: Any) -> Output: ...


@dataclass(frozen=True, eq=False)
class Model:
    """All that it takes to read new rows and score them. It holds no training table."""

    name: str
    columns: InputColumns
    preprocessor: Preprocessor | None  # None if it takes the columns as they are
    classifier: Scoring
    training_rows: int
    tuned: dict[str, Value]  # the hyperparameters that tuning chose
    tuned_text: str
    linear: bool  # its log odds are a sum over the columns
    warnings: tuple[str, ...]

    @property
    def rows_at_once(self) -> int:
        width = len(self.columns.profile.columns)
        if made := self.preprocessor:
            width = len(made.sources) - made.terms + TERMS_A_TEXT * len(made.idf)
        return max(_CELLS_AT_ONCE // max(width, len(self.columns.classes)), 1)

    def prepared(self, inputs: pd.DataFrame) -> Any:
        return self.preprocessor.transform(inputs) if self.preprocessor else inputs

    def output_of(self, x: Any) -> Output:
        """What it says of prepared rows. It is for the work given to `map`."""
        try:
            return self.classifier.output_of(x)
        except Exception as error:  # the user's own classifier may raise anything
            reason = training.failure_reason(error)
            raise AssessError(f"{self.name} failed on the new rows: {reason}.") from None

    def map(self, work: Callable[[Batch], Done], batches: Sequence[Batch]) -> list[Done]:
        """Each batch stays on one core, so that the numbers are the same on any machine."""
        from sklearn import config_context

        # The user's own classifier may not bear two calls at once.
        ours = not isinstance(self.classifier, Classifier) or bool(self.classifier.learner.kind)

        def in_thread(batch: Batch) -> Done:
            one_core = training.thread_control().limit(limits=1, user_api="openmp")
            with one_core, config_context(assume_finite=ours):  # each thread has its own of both
                return work(batch)

        threads = min(cpu_count(), _MOST_THREADS, len(batches)) if ours else 1
        with training.one_thread(), warnings.catch_warnings(action="ignore"):
            return Parallel(threads, require="sharedmem")(map(delayed(in_thread), batches))

    def output(self, inputs: pd.DataFrame) -> LearnerResult:
        """What it says of rows that were read with its `columns`, before any cut-off."""
        size = self.rows_at_once
        batches = [inputs.iloc[start : start + size] for start in range(0, len(inputs), size)]
        parts = self.map(lambda each: self.output_of(self.prepared(each)), batches)
        scores = [part.scores for part in parts if part.scores is not None]
        predicted = np.concatenate([part.predicted for part in parts])
        joined = np.concatenate(scores) if scores else None
        return LearnerResult(self.name, predicted, joined, parts[0].probabilities)

    def scores_in(self, said: Output | LearnerResult) -> Floats:
        """Without scores of its own, 1 for the predicted class and 0 for the others."""
        if said.scores is not None:
            return said.scores
        return np.eye(len(self.columns.classes))[said.predicted]


def plan_behind(evaluation: Evaluation, learner: str) -> Plan:
    """The experiment that a model of this learner repeats on all the rows."""
    if not evaluation.recipe.trained or evaluation.design_info.separate:
        raise AssessError(
            "These models were not trained here on one table, so Assess cannot apply them to new "
            "rows. Compare learners on a table of examples first."
        )
    if evaluation.plan is None:
        raise AssessError(
            "A saved study keeps the predictions, not the means to train. Run again to see this."
        )
    if failure := evaluation.learner(learner).failure:
        raise AssessError(f"{learner} failed: {failure}. Choose another learner.")
    return evaluation.plan


def training_fold(learner: Learner, data: TrainingData) -> Fold:
    """All the rows but a test file's."""
    rows = np.arange(len(data.structure))[: data.structure.test_start]
    data = data.on(learner.columns)
    data = replace(
        data, encoded=data.encoded.expecting_gaps(), tuning=replace(data.tuning, retrain=True)
    )
    return Fold(data, rows, rows[:0])


def train(learner: Learner, columns: InputColumns, fold: Fold) -> Model:
    """As in a split of the experiment, tuning included."""
    with training.one_thread(), training.caught_warnings(ours=bool(learner.kind)) as caught:
        try:
            fitted = training.tuned(learner, fold)
        except Exception as error:  # the user's own classifier may raise anything
            reason = training.failure_reason(error, fold)
            raise AssessError(f"{learner.name} failed on all the rows: {reason}.") from None
    tuned = learner.tuned_values(fitted.settings)
    return Model(
        learner.name,
        columns,
        fitted.preprocessor,
        fitted,
        len(fold.y),
        tuned,
        learner.in_words(tuned) if tuned else "",
        bool(learner.kind and learner.kind.has_odds),
        tuple(training_warnings(learner, [training.converged(caught)], [fitted.inner_scores])),
    )
