"""A model as a file holds it: plain numbers, with what validation showed."""

from dataclasses import dataclass, replace
from functools import partial

from assess_core.data.phrases import count, listing, quote
from assess_core.errors import AssessError
from assess_core.experiment import training
from assess_core.experiment.learners.learner import Learner
from assess_core.experiment.running.costs import training_seconds
from assess_core.experiment.running.tasks import Call
from assess_core.experiment.training import Classifier, TrainingData
from assess_core.findings.findings import Findings
from assess_core.findings.inference.score_intervals import Score
from assess_core.model.columns import InputColumns
from assess_core.model.model import Model, plan_behind, train, training_fold
from assess_core.model.scorers.export import portable
from assess_core.model.validated import Validated

CONTENTS = (
    "It holds the model, its validated score and a summary of each column, with the names of the "
    "categories and the commoner words. It holds no training rows."
)


@dataclass(frozen=True, eq=False, repr=False)
class SavedModel:
    """A trained model that `predict` takes. `open_model` returns one.

    Attributes
    ----------
    learner : str
    columns : tuple of str
        Those that new rows must have.
    score : Score
        What the learner scored on held-out training rows, at its cut-off.
    headline : str
    """

    model: Model
    validated: Validated

    def __repr__(self) -> str:
        return f"<SavedModel: {self.headline}>"

    @property
    def learner(self) -> str:
        return self.model.name

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(self.model.columns.profile.columns)

    @property
    def score(self) -> Score:
        return self.validated.score

    @property
    def origin(self) -> str:
        """Internal: what it predicts, and what it learnt from."""
        known, rows = self.model.columns, count(self.model.training_rows, "row")
        return (
            f"{self.learner} learnt to predict {quote(known.target)} from {rows} of {known.name}."
        )

    @property
    def headline(self) -> str:
        return f"{self.origin} {self.validated.score_text(self.learner)}"

    @property
    def needs(self) -> str:
        """Internal."""
        return f"New rows need {listing(self.columns, most=30)}."


def rows_warning(learner: Learner) -> str:
    """Empty unless its file would hold training rows."""
    if not (learner.kind and learner.kind.keeps_rows):
        return ""
    return (
        f"{learner.name} is made of training rows, so its file holds their values, and whoever "
        "gets it can read them. Hand it on only as you would the table itself."
    )


def _train(
    learner: Learner, columns: InputColumns, validated: Validated, data: TrainingData
) -> SavedModel:
    model = train(learner, columns, fold := training_fold(learner, data))
    assert isinstance(model.classifier, Classifier)
    with training.one_thread(), training.caught_warnings(ours=True):
        plain = portable(model.classifier, fold.inputs(learner), fold.y)
    return SavedModel(replace(model, classifier=plain), validated)


def train_to_save(found: Findings, name: str) -> Call:
    """Work for a runner, which gives a `SavedModel`."""
    plan = plan_behind(found.evaluation, name)
    if (learner := plan.learner(name)).kind is None:
        raise AssessError(
            f"{name} is a classifier of your own, which could be saved only as code. Save one of "
            "Assess's learners."
        )
    work = partial(_train, learner, InputColumns.of(plan, name), Validated.of(found, name))
    return Call(plan.training_data, work, training_seconds(plan, learner))
