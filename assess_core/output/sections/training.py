"""Inside the training: overfitting, the values that tuning chose, and learning curves."""

from collections.abc import Callable, Iterator
from functools import partial

from assess_core.experiment.evaluation import Curve, LearnerResult
from assess_core.findings.details import training
from assess_core.findings.findings import Findings
from assess_core.output.charts.curves import learning_curve, validation_curve
from assess_core.output.charts.scores import training_and_validation
from assess_core.output.sections.blocks import Block, Chart, Text
from assess_core.output.sections.section import (
    COMMAND,
    PAGE,
    Each,
    Exported,
    Topic,
    View,
    each_learner,
)
from assess_core.output.tables import models as tables

TOPIC = Topic("Training", page="training")
_OVERFITTING = "A learner with far fewer errors on its training rows has overfitted them."


def _tuned_first(found: Findings) -> dict[str, str]:
    learners = training.trained(found.evaluation)
    learners.sort(key=lambda each: (each.search is None, each.rounds_curve is None))
    return {each.name: each.name for each in learners}


LEARNER = Each("learner", _tuned_first)


def _trained(view: View) -> list[LearnerResult]:
    return training.trained(view.found.evaluation)


def _tuned(view: View) -> bool:
    return _learner(view).search is not None


def _learner(view: View) -> LearnerResult:
    return view.found.evaluation.learner(view.learner)


@TOPIC.section(each=LEARNER, when=_tuned, brief=True)
def tuning(found: Findings, view: View) -> Iterator[Block]:
    yield Text(training.tuning_outcome(found, view.learner).text, "answer")
    yield Text(
        "Report the held-out score: the inner one is optimistic, as the best of several.", "note"
    )


@TOPIC.section("Validation curve", each=LEARNER, when=_tuned)
def candidates(found: Findings, view: View) -> Iterator[Block]:
    outcome = training.tuning_outcome(found, view.learner)
    yield Chart(
        "Validation curve",
        partial(validation_curve, found, view.learner, outcome),
        "The line is the mean inner score, and the band its range over the outer splits.",
    )


TOPIC.add_table(
    Exported("tuning", "Tuning"),
    lambda view: tables.candidates(view.found, view.learner),
    each=each_learner(lambda found: (e.name for e in found.evaluation.working if e.search)),
)


@TOPIC.section("The value chosen in each split", each=LEARNER, when=_tuned, shown=PAGE, folded=True)
def chosen(found: Findings, view: View) -> Iterator[Block]:
    yield tables.chosen_by_split(found.evaluation, view.learner).scrolling()


def _add_curve(
    key: str, heading: str, x_title: str, caption: Callable[[LearnerResult], str]
) -> None:
    """`key` is the learner's field that holds the curve."""

    def curve(view: View) -> Curve:
        return getattr(_learner(view), key)

    def blocks(found: Findings, view: View) -> Iterator[Block]:
        draw = partial(learning_curve, found, _learner(view), curve(view), x_title)
        yield Chart(heading, draw, caption(_learner(view)))

    TOPIC.add(key, heading=heading, each=LEARNER, when=curve, blocks=blocks)


def _about_rounds(learner: LearnerResult) -> str:
    if learner.search and any("n_estimators" in each for each in learner.search.candidates):
        return "The rounds were tuned. A point is the mean of the splits that went that far."
    return "To pick the number of rounds, tune it. This curve's lowest point is optimistic."


_add_curve("rounds_curve", "Error as rounds are added", "Rounds", _about_rounds)
_add_curve(
    "size_curve",
    "Error as the training set grows",
    "Training rows",
    lambda _: "If the validation error is still falling at the right, more data would help.",
)


@TOPIC.section(
    "The model of the first split",
    each=LEARNER,
    when=lambda view: _learner(view).model_text,
    shown=~COMMAND,
)
def model(found: Findings, view: View) -> Iterator[Block]:
    yield Text(_learner(view).model_text, "code")


@TOPIC.section(
    "Training and validation error", when=_trained, export=Exported("training", "Training")
)
def overfitting(found: Findings, view: View) -> Iterator[Block]:
    yield Chart(
        "Training and validation error", partial(training_and_validation, found), _OVERFITTING
    )
    yield tables.training_errors(found)
    yield Text(
        "These are the errors of the models as trained, whatever cut-off is chosen.", "small"
    )
