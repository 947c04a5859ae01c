"""What the final model did with new rows, and how far to trust it."""

from collections.abc import Iterator

from assess_core.findings.answer import Answer
from assess_core.findings.findings import Findings
from assess_core.model.in_use import warning_against
from assess_core.model.prediction import OBJECTION, Prediction
from assess_core.output.sections.blocks import Block, Text, notices
from assess_core.output.sections.section import COMMAND, REPORT, Topic, View
from assess_core.output.tables.scores import validated

TOPIC = Topic("New rows", page="predict")


def _prediction(view: View) -> Prediction:
    assert view.study.prediction is not None
    return view.study.prediction


def _scored(view: View) -> bool:
    return view.study.prediction is not None


def _picked(view: View) -> str | None:
    """The learner that scored the new rows, or that the user chose."""
    study = view.study
    if study.prediction:
        return study.prediction.learner
    return study.chosen_learner if study.chosen_learner in study.learners else None


@TOPIC.section(of=Answer, when=_picked, shown=REPORT | COMMAND)
def in_use(found: Answer, view: View) -> Iterator[Block]:
    """A page says this beside the choice."""
    name = _picked(view)
    assert name is not None
    alone = view.chosen.get("alone")  # no summary has said how the learners stand
    if not _scored(view):
        yield Text(f"{name} was chosen for use.")
    elif alone and found.verdicts and found.recommendation:
        yield Text(found.recommendation.text)
    against = warning_against(found, name)
    if against and (against != found.objection or (alone and not found.verdicts)):
        yield Text(against, "warning")


@TOPIC.section(when=_scored)
def applied(found: Findings, view: View) -> Iterator[Block]:
    prediction = _prediction(view)
    yield Text(prediction.headline, "answer")
    yield Text(f"{prediction.training_text} {prediction.cutoff_text}")
    yield from notices(each for each in prediction.notices if each.kind != OBJECTION)


@TOPIC.section("What to expect", when=_scored)
def expected(found: Findings, view: View) -> Iterator[Block]:
    prediction = _prediction(view)
    at_cutoff = "" if prediction.threshold is None else ", at this cut-off"
    yield Text(
        f"Validated on held-out rows by {found.evaluation.description}{at_cutoff}. The scores "
        "apply only if the new rows resemble the training rows."
    )
    yield validated(prediction.validation, prediction.learner)


@TOPIC.section(when=lambda view: view.chosen.get("alone"), shown=COMMAND)
def doubts_about_training(found: Findings, view: View) -> Iterator[Block]:
    """A page and the report show these in places of their own."""
    return notices(each for each in found.notices if each.kind != "cutoff")
