"""New rows with what a model said of them, and the work that makes them."""

from dataclasses import dataclass
from functools import partial
from typing import Annotated

import pandas as pd

from assess_core.data.parameters import Parameter
from assess_core.experiment.evaluation import LearnerResult
from assess_core.experiment.learners.learner import Learner
from assess_core.experiment.plan import Plan
from assess_core.experiment.running.costs import training_seconds
from assess_core.experiment.running.tasks import Call
from assess_core.experiment.training import TrainingData
from assess_core.model.columns import InputColumns
from assess_core.model.drift import Drift, Sample, drift_of
from assess_core.model.model import Model, train, training_fold
from assess_core.model.new_rows import NewRows
from assess_core.options import Option, parse_values

REASONS = Parameter(
    "reasons",
    "Reasons",
    "Add so many columns, with what moved each row's probability most.",
    0,
    0,
    20,
)
_SECONDS_A_ROW = 2e-5


@dataclass(frozen=True)
class Wanted:
    """What is asked for beside the predictions."""

    only_flagged: Annotated[
        bool,
        Option(
            "Write only the rows predicted positive, the likeliest first, with a rank.", parse=bool
        ),
    ] = False
    reasons: Annotated[int, REASONS.option(metavar="N")] = REASONS.default
    month_by: Annotated[
        str | None,
        Option(
            "The column of dates by which outcomes are scored month by month. By default the one "
            "with the latest dates.",
            metavar="COL",
        ),
    ] = None

    def __post_init__(self) -> None:
        parse_values(self)


@dataclass(frozen=True, eq=False)
class ScoredRows:
    new: NewRows
    model: Model
    output: LearnerResult
    drift: Drift
    wanted: Wanted

    @classmethod
    def of(cls, new: NewRows, said: "Said", wanted: Wanted) -> "ScoredRows":
        return cls(new, *said, wanted)


# What the work gives. With the rows it makes `ScoredRows`.
Said = tuple[Model, LearnerResult, Drift]


def _score(inputs: pd.DataFrame, sample: Sample, model: Model) -> Said:
    return model, model.output(inputs), drift_of(model, sample)


def _train_and_score(
    learner: Learner,
    columns: InputColumns,
    inputs: pd.DataFrame,
    sample: Sample,
    data: TrainingData,
) -> Said:
    return _score(inputs, sample, train(learner, columns, training_fold(learner, data)))


def score(model: Model, new: NewRows) -> Call:
    return Call(
        model, partial(_score, new.inputs, Sample.of(new)), _SECONDS_A_ROW * len(new.inputs)
    )


def train_and_score(plan: Plan, name: str, new: NewRows) -> Call:
    learner = plan.learner(name)
    work = partial(_train_and_score, learner, new.columns, new.inputs, Sample.of(new))
    return Call(plan.training_data, work, training_seconds(plan, learner))
