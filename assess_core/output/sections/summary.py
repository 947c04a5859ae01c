"""The question, the answer, its caveats and how sure it is: all that a manager needs."""

from collections.abc import Iterator, Sequence

from assess_core.data.phrases import join, quote
from assess_core.data.predictions.wording import reading_text
from assess_core.errors import Notice
from assess_core.findings import wording
from assess_core.findings.answer import Answer
from assess_core.findings.details import other_views as details
from assess_core.findings.drivers.added_value import added_values
from assess_core.findings.findings import Findings
from assess_core.findings.rankings import Rankings
from assess_core.output.sections import notes
from assess_core.output.sections.blocks import Block, Text, notices
from assess_core.output.sections.section import PAGE, REPORT, Topic, View

TOPIC = Topic("Summary", page="summary")
_MOST_RIVALS = 3


def _question(found: Answer, names: Sequence[str], task: str) -> Iterator[Block]:
    yield Text("The question", "label")
    if len(names) == 1:
        yield Text(f"How good is {names[0]} {task}, judged by {found.subject()}?")
    else:
        rivals = join(names) if len(names) <= 4 else f"{len(names):,} {found.result.noun}s"
        best = "better" if len(names) == 2 else "best"
        yield Text(f"Which of {rivals} does {best} {task}, judged by {found.subject()}?")


@TOPIC.section(shown=REPORT)
def question(found: Findings, view: View) -> Iterator[Block]:
    evaluation = found.evaluation
    named = evaluation.recipe.has_rows
    task = f"at predicting {quote(evaluation.target)}" if named else "on new rows"
    return _question(found, [each.name for each in evaluation.learners], task)


@TOPIC.section(of=Rankings, shown=REPORT)
def question_of_many(found: Rankings, view: View) -> Iterator[Block]:
    task = f"over {wording.counted(len(found.datasets), 'data set')}"
    return _question(found, found.learners, task)


@TOPIC.section(of=Answer)
def answer(found: Answer, view: View) -> Iterator[Block]:
    yield Text("The answer", "label")
    made = found.recommendation
    if made is None or not found.verdicts:
        yield Text(found.headline, "answer")
        return
    # The user's own question about a column leads.
    answered = view.study.single and added_values(view.study.single)
    yield Text(made.text, "plain" if answered else "answer")
    yield Text(found.headline)
    if remarks := " ".join(filter(None, [details.trade_offs(found), made.advice])):
        yield Text(remarks)


@TOPIC.section(when=lambda view: view.found.evaluation.recipe.readings)
def reading(found: Findings, view: View) -> Iterator[Block]:
    yield Text("How the file was read", "label")
    for each in found.evaluation.recipe.readings:
        yield Text(reading_text(each), "detail")


def _caveats(found: Answer) -> list[Notice]:
    # A test that raises too many false alarms must not be left to the small print.
    doubtful_test = [Notice(found.test_caution, "test")] if found.test_caution else []
    return [*notes.beside_answer(found), *doubtful_test, *found.caveats]


@TOPIC.section(of=Answer)
def caveats(found: Answer, view: View) -> Iterator[Block]:
    yield Text("Caveats", "label")
    yield from notices(_caveats(found))


@TOPIC.section(of=Answer, shown=REPORT)
def checks(found: Answer, view: View) -> Iterator[Block]:
    if not _caveats(found):
        yield Text("The automatic checks found nothing serious.")
    if rest := len(notes.remaining(found)):
        yield Text(f"“{notes.TOPIC.title}”, below, has {wording.counted(rest, 'further remark')}.")
    yield Text("The results apply only to new cases that resemble those tested.", "small")


@TOPIC.section(
    "How sure", of=Answer, when=lambda view: view.found.verdicts, shown=PAGE | REPORT, folded=True
)
def nearest_rivals(found: Answer, view: View) -> Iterator[Block]:
    verdicts = found.leading_verdicts[:_MOST_RIVALS] or found.verdicts[:1]
    for verdict in verdicts:
        if verdict.statement != found.headline:
            yield Text(verdict.statement)
        if support := f"{verdict.evidence} {verdict.advice}".strip():
            yield Text(support, "detail")
    if view.study.reshuffled:
        yield Text(details.shuffle_text(view.study.reshuffled, verdicts[0]))


@TOPIC.section(shown=REPORT, when=lambda view: len(view.found.ranking) > 1)
def best_score(found: Findings, view: View) -> Iterator[Block]:
    yield Text(found.score_text(found.ranking[0]))


@TOPIC.section(of=Answer, shown=REPORT)
def closing(found: Answer, view: View) -> Iterator[Block]:
    level = wording.level(found.question.confidence)
    yield Text(
        f"A {level} interval is the range in which the true figure plausibly lies: about {level} "
        f"of such intervals contain it. The results are about {found.about}.",
        "small",
    )
    if written := view.study.notes.strip():
        yield Text("Notes from the author", "label")
        yield Text(written, "verbatim")
