"""A learner that was trained on all the rows of an experiment, and stands alone."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from assess_core.data.parameters import Value
from assess_core.errors import AssessError
from assess_core.experiment import training
from assess_core.experiment.evaluation import Evaluation, LearnerResult
from assess_core.experiment.learners.learner import Learner
from assess_core.experiment.plan import Plan
from assess_core.experiment.running.forecast import split_seconds
from assess_core.experiment.running.results import training_warnings
from assess_core.experiment.running.tasks import Call
from assess_core.experiment.training import Classifier, Fold, TrainingData
from assess_core.model.new_rows import InputColumns, NewRows


@dataclass(frozen=True, eq=False)
class Model:
    """All that it takes to read new rows and score them. It holds no training table."""

    columns: InputColumns
    classifier: Classifier
    training_rows: int
    warnings: tuple[str, ...]

    @property
    def name(self) -> str:
        return self.classifier.learner.name

    @property
    def tuned(self) -> dict[str, Value]:
        """The hyperparameters that tuning chose."""
        return self.classifier.learner.tuned_values(self.classifier.settings)

    def output(self, inputs: pd.DataFrame) -> LearnerResult:
        """What it says of rows that were read with its `columns`, before any cut-off."""
        with training.one_thread(), training.caught_warnings(self.classifier.learner):
            try:
                said = self.classifier.output(inputs)
            except Exception as error:  # the user's own classifier may raise anything
                reason = training.failure_reason(error)
                raise AssessError(f"{self.name} failed on the new rows: {reason}.") from None
        return LearnerResult(self.name, said.predicted, said.scores, said.probabilities)


@dataclass(frozen=True, eq=False)
class ScoredRows:
    new: NewRows
    model: Model
    output: LearnerResult
    only_flagged: bool = False  # whether only the rows predicted positive are wanted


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


def train(learner: Learner, columns: InputColumns, data: TrainingData) -> Model:
    """As in a split of the experiment, tuning included, on all the rows but a test file's."""
    rows = np.arange(len(data.structure))[: data.structure.test_start]
    data = data.on(learner.columns)
    data = replace(
        data, encoded=data.encoded.expecting_gaps(), tuning=replace(data.tuning, retrain=True)
    )
    fold = Fold(data, rows, rows[:0])
    with training.one_thread(), training.caught_warnings(learner) as caught:
        try:
            fitted = training.tuned(learner, fold)
        except Exception as error:  # the user's own classifier may raise anything
            reason = training.failure_reason(error, fold)
            raise AssessError(f"{learner.name} failed on all the rows: {reason}.") from None
    warnings = training_warnings(learner, [training.converged(caught)], [fitted.inner_scores])
    return Model(columns, fitted, len(rows), tuple(warnings))


def _train_and_score(
    learner: Learner, columns: InputColumns, inputs: pd.DataFrame, data: TrainingData
) -> tuple[Model, LearnerResult]:
    model = train(learner, columns, data)
    return model, model.output(inputs)


def train_and_score(plan: Plan, name: str, new: NewRows) -> Call:
    """Work for a runner. It gives the model and its output, which make `ScoredRows`."""
    learner = plan.learner(name)
    work = partial(_train_and_score, learner, new.columns, new.inputs)
    return Call(plan.training_data, work, split_seconds(plan, learner))
