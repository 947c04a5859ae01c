"""What the final model did with new rows, and how far to trust it."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from assess_core.data.phrases import quote
from assess_core.findings import wording
from assess_core.findings.answer import Answer
from assess_core.findings.findings import Findings
from assess_core.model.in_use import warning_against
from assess_core.model.prediction import OBJECTION, Prediction
from assess_core.output.charts import new_rows as charts
from assess_core.output.sections.blocks import Block, Chart, Text, notices
from assess_core.output.sections.section import COMMAND, REPORT, Passage, Section, Topic, View
from assess_core.output.tables import new_rows as tables

TOPIC = Topic("New rows", page="predict", paper="results")
_REASONS_SHOWN = 5

Telling = Callable[[Prediction], Iterable[Block]]
_TELLINGS: list[tuple[Section, Telling]] = []


def _telling(heading: str = "") -> Callable[[Telling], Telling]:
    """A section that needs a prediction and no study, so that a saved model has it too."""

    def declare(tell: Telling) -> Telling:
        def blocks(_: Findings, view: View) -> Iterable[Block]:
            return tell(view.study.prediction) if view.study.prediction else ()

        place = TOPIC.paper if heading else "brief"  # the answer has no heading
        TOPIC.add(tell.__name__, blocks=blocks, heading=heading, when=_scored, paper=place)
        _TELLINGS.append((TOPIC.sections[-1], tell))
        return tell

    return declare


def passages(prediction: Prediction) -> list[Passage]:
    every = (Passage(section, list(tell(prediction))) for section, tell in _TELLINGS)
    return [each for each in every if each.blocks]


def _scored(view: View) -> bool:
    return view.study.prediction is not None


def _picked(view: View) -> str | None:
    """The learner that scored the new rows, or that the user chose."""
    study = view.study
    if study.prediction:
        return study.prediction.learner
    return study.chosen_learner if study.chosen_learner in study.learners else None


@_telling()
def shifted(prediction: Prediction) -> Iterator[Block]:
    if not (drift := prediction.drift).shifted:
        return
    yield Text(drift.text, "alarm")
    yield Text(
        "If a unit or a code has changed, write the file as the training file was written. If the "
        "change is real, train again on recent rows."
    )
    yield tables.shifts(drift, probabilities=prediction.scored.output.probabilities)
    if drift.shifts[0].shares:
        yield Chart("Old against new", partial(charts.old_against_new, drift.shifts[0]))
    else:
        yield Text("The old and new values were left out with the data.", "small")


@TOPIC.section(of=Answer, when=_picked, shown=REPORT | COMMAND, paper="brief")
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


@_telling()
def applied(prediction: Prediction) -> Iterator[Block]:
    stale = prediction.observed and prediction.observed.outcome == "worse"
    yield Text(prediction.answer, "alarm" if stale else "answer")
    # Beside a study, the choice of the model says this.
    found = (e for e in prediction.notices if e.kind != OBJECTION or not prediction.findings)
    yield Text(f"{prediction.training_text} {prediction.marking.text}")
    yield from notices(found)


@_telling("On the outcomes")
def on_outcomes(prediction: Prediction) -> Iterator[Block]:
    if observed := prediction.observed:
        yield tables.observed_scores(observed)
        level = wording.level(prediction.validated.question.confidence)
        unchanged = "" if prediction.drift.shifted else prediction.drift.text
        said = (
            f"Each score has its {level} interval. Validation was by {prediction.validated.design}."
        )
        yield Text(wording.sentences(said, unchanged), "detail")


@_telling("Over time")
def over_time(prediction: Prediction) -> Iterator[Block]:
    if (observed := prediction.observed) and (unit := observed.periods[0]):
        yield Chart(f"The score {unit} by {unit}", partial(charts.over_time, observed))
        yield tables.periods(observed)
        yield Text(
            f"The {unit}s are those of {quote(observed.month_by)}. Each verdict allows for their "
            "number.",
            "detail",
        )


@_telling("What to expect")
def expected(prediction: Prediction) -> Iterator[Block]:
    if prediction.holds and not prediction.observed:
        at_cutoff = "" if prediction.threshold is None else ", at this cut-off"
        yield Text(
            f"Validated on held-out rows by {prediction.validated.design}{at_cutoff}. The scores "
            f"apply only if the new rows resemble the training rows. {prediction.drift.text}"
        )
        yield tables.validated_scores(prediction.validated)


def why(prediction: Prediction, place: int) -> Iterator[Block]:
    """The reasons for one row of its `frame`."""
    if (reasons := prediction.reasons_at(place)) is None:
        yield Text("This row was not scored.")
    elif not (found := list(reasons.of_row(0, _REASONS_SHOWN))):
        yield Text("No single column moves this row's prediction.")
    else:
        yield Text(f"The main reason: {next(reasons.sentences(1))[0]}.")
        yield Chart(
            "The reasons for one row",
            partial(charts.reasons, found, f"{reasons.word} {reasons.labels[0]}"),
            "Each bar compares this row with itself, had that column taken the values of the "
            "training rows. It shows what the model does, not what causes the class.",
        )


@TOPIC.section(when=lambda view: view.chosen.get("alone"), shown=COMMAND)
def doubts_about_training(found: Findings, view: View) -> Iterator[Block]:
    """A page and the report show these in places of their own."""
    return notices(each for each in found.notices if each.kind != "cutoff")
