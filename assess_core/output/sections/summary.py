"""The question, the answer, its caveats and how sure it is: all that a manager needs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from assess_core.data.phrases import join, quote
from assess_core.data.predictions.wording import reading_text
from assess_core.errors import Notice
from assess_core.experiment.recipes import FromMarks
from assess_core.findings import wording
from assess_core.findings.answer import Answer
from assess_core.findings.details import in_practice
from assess_core.findings.details import other_views as details
from assess_core.findings.drivers.added_value import added_values
from assess_core.findings.findings import Findings
from assess_core.findings.marks.standings import Standings
from assess_core.findings.rankings import Rankings
from assess_core.findings.verdicts.verdict import Verdict
from assess_core.output.charts.hundreds import hundreds_chart
from assess_core.output.sections import notes
from assess_core.output.sections.blocks import Block, Chart, Text, notices
from assess_core.output.sections.section import COMMAND, PAGE, REPORT, Topic, View

TOPIC = Topic("Summary", page="summary", paper="brief")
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


@TOPIC.section(of=Standings, shown=REPORT)
def question_of_marks(found: Standings, view: View) -> Iterator[Block]:
    return _question(found, found.names, f"on {wording.counted(found.size, 'item')}")


def _deciding(found: Answer) -> Verdict | None:
    """That on the nearest rival, unless so many are level that one pair tells nothing."""
    made = found.recommendation
    if made is None or len(made.contenders) > 1 + _MOST_RIVALS:
        return None
    return next(iter(found.leading_verdicts), None)


@TOPIC.section(of=Answer, brief=True)
def answer(found: Answer, view: View) -> Iterator[Block]:
    yield Text("The answer", "label")
    made = found.recommendation
    if made is None or not found.verdicts:
        yield Text(found.headline, "answer")
        return
    # The user's own question about a column leads.
    answered = [each.verdict for each in added_values(found)] if isinstance(found, Findings) else []
    yield Text(made.text, "plain" if answered else "answer")
    nearest = _deciding(found)
    statement = nearest.statement if nearest and nearest not in answered else ""
    if remarks := wording.sentences(statement, details.trade_offs(found), made.advice):
        yield Text(remarks)
    if nearest and view.medium is COMMAND:  # a page and the report have places for these
        tested = nearest.evidence if view.brief else ""
        yield Text(wording.sentences(tested, f"This is about {found.about}."), "detail")
    if view.brief and len(found.leading_verdicts) <= _MOST_RIVALS:  # no table of pairs follows
        yield from (Text(v.statement) for v in found.leading_verdicts[1:] if v not in answered)


@TOPIC.section(of=Standings, when=lambda view: view.found.cheapest, brief=True)
def cheapest(found: Standings, view: View) -> Iterator[Block]:
    assert found.cheapest is not None
    yield Text(found.cheapest.text)


def _best(view: View) -> str:
    return view.found.best


def _hundreds(view: View) -> list[in_practice.Hundred]:
    return in_practice.hundreds(view.found, _best(view)) if view.found.ranking else []


@TOPIC.section(when=lambda view: view.found.ranking, brief=True, half_width=True)
def practice(found: Findings, view: View) -> Iterator[Block]:
    name = _best(view)
    said = in_practice.in_whole_cases(found, name), in_practice.against_no_model(found, name)
    yield from map(Text, filter(None, said))
    yield from notices(filter(None, [in_practice.cutoff_hint(found, name)]))


@TOPIC.section(when=_hundreds, shown=~COMMAND, half_width=True, paper="nowhere")
def hundred_cases(found: Findings, view: View) -> Iterator[Block]:
    yield Chart("A hundred cases", partial(hundreds_chart, _hundreds(view)))


def _caveats(found: Answer) -> list[Notice]:
    # A test that raises too many false alarms must not be left to the small print.
    doubtful_test = [Notice(found.test_caution, "test")] if found.test_caution else []
    said = [*notes.beside_answer(found), *doubtful_test, *found.caveats]
    return sorted(said, key=lambda each: not each.serious)


@TOPIC.section(of=Answer, brief=True)
def caveats(found: Answer, view: View) -> Iterator[Block]:
    yield Text("Caveats", "label")
    yield from notices(_caveats(found))


def _what_was_checked(found: Answer) -> str:
    if isinstance(found, Standings):
        return "Assess saw only the marks, so it could not check how they were given."
    recipes = [each.recipe for each in found.result.evaluations]
    if not (recipes and all(part.has_rows for each in recipes for part in each.parts)):
        return "Assess saw no rows, so it could not check how these figures came about."
    if not all(each.trained for each in recipes):
        return (
            "Assess saw only the predictions, so it could not check that these rows were kept out "
            "of training."
        )
    return "Assess cannot check that each column is known at the time of predicting."


@TOPIC.section(of=Answer, shown=REPORT)
def checks(found: Answer, view: View) -> Iterator[Block]:
    yield Text(f"{_what_was_checked(found)} The results apply only to cases like those tested.")
    if rest := len(notes.remaining(found)):
        where = (
            "The full report" if view.chosen.get("one page") else f"“{notes.TOPIC.title}”, below,"
        )
        yield Text(f"{where} has {wording.counted(rest, 'further remark')}.")


@TOPIC.section(when=lambda view: view.found.evaluation.recipe.readings, brief=True)
def reading(found: Findings, view: View) -> Iterator[Block]:
    yield Text("How the file was read", "label")
    explained = {name for notice in found.notices for name in notice.columns}
    for each in found.evaluation.recipe.readings:
        unexplained = tuple(name for name in each.left_out if name not in explained)
        yield Text(reading_text(replace(each, left_out=unexplained)), "detail")


@TOPIC.section(of=Standings, brief=True)
def reading_of_marks(found: Standings, view: View) -> Iterator[Block]:
    if isinstance(recipe := found.sheet.recipe, FromMarks):
        yield Text("How the file was read", "label")
        yield Text(" ".join(f"{role}: {names}." for role, names in recipe.layout.parts), "detail")


@TOPIC.section(
    "How sure", of=Answer, when=lambda view: view.found.leading_verdicts, shown=PAGE, folded=True
)
def nearest_rivals(found: Answer, view: View) -> Iterator[Block]:
    for verdict in found.leading_verdicts[:_MOST_RIVALS]:
        if verdict is not _deciding(found):
            yield Text(verdict.statement)
        if verdict.evidence:
            yield Text(verdict.evidence, "detail")
    if view.study.reshuffled:
        yield Text(details.shuffle_text(view.study.reshuffled, found.leading_verdicts[0]))
    yield Text(f"These results are about {found.about}.", "detail")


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
