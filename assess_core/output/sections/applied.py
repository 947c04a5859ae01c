"""What the final model did with new rows, and how far to trust it."""

from collections.abc import Iterator

from assess_core.findings.findings import Findings
from assess_core.model.prediction import Prediction
from assess_core.output.sections.blocks import Block, Text, notices
from assess_core.output.sections.section import COMMAND, Topic, View
from assess_core.output.tables.scores import validated

TOPIC = Topic("New rows", page="predict")


def _prediction(view: View) -> Prediction:
    assert view.study.prediction is not None
    return view.study.prediction


def _scored(view: View) -> bool:
    return view.study.prediction is not None


@TOPIC.section(when=_scored)
def applied(found: Findings, view: View) -> Iterator[Block]:
    prediction = _prediction(view)
    yield Text(prediction.headline, "answer")
    yield Text(f"{prediction.training_text} {prediction.cutoff_text}")
    yield from notices(prediction.notices)


@TOPIC.section("What to expect", when=_scored)
def expected(found: Findings, view: View) -> Iterator[Block]:
    prediction = _prediction(view)
    at_cutoff = "" if prediction.threshold is None else ", at this cut-off"
    yield Text(
        f"Validated on held-out rows by {found.evaluation.description}{at_cutoff}. The scores "
        "apply only if the new rows resemble the training rows."
    )
    yield validated(prediction.validation, prediction.learner)


@TOPIC.section(when=_scored, shown=COMMAND)
def doubts_about_training(found: Findings, view: View) -> Iterator[Block]:
    """A page and the report show these in places of their own."""
    return notices(each for each in found.notices if each.kind != "cutoff")
