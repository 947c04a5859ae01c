"""What stands around the answer: the line of context at the top, and the notices."""

from collections.abc import Iterable, Iterator

from assess_core.data.reading.bundled import EXAMPLE_MARKS
from assess_core.errors import Notice
from assess_core.experiment.recipes import FromMarks
from assess_core.findings import wording
from assess_core.findings.answer import Answer
from assess_core.findings.findings import Findings
from assess_core.findings.marks.standings import Standings
from assess_core.findings.rankings import Rankings
from assess_core.output.sections.blocks import Block, Text, notices
from assess_core.output.sections.section import Exported, Topic, View
from assess_core.output.tables.table import Column, result_table

CONTEXT = Topic("Context", page="top", paper="brief")
TOPIC = Topic("Notes on the data", page="summary")
_URGENT_KINDS = (
    *("failure", "threshold", "pooling", "left_out", "unknown_label", "time_blocks"),
    *("broken_file", "memory"),
)
_MOST_URGENT = 8


def foremost(said: Iterable[Notice]) -> list[Notice]:
    """What limits the result and then what was decided, as opposed to notes that can be folded."""
    urgent = (each for each in said if each.serious or each.choices or each.kind in _URGENT_KINDS)
    return sorted(urgent, key=lambda each: (not each.serious, not each.applied))[:_MOST_URGENT]


def beside_answer(found: Answer) -> list[Notice]:
    return foremost(found.notices)


def remaining(found: Answer) -> list[Notice]:
    shown = beside_answer(found)
    return [each for each in found.notices if each not in shown]


@TOPIC.section(TOPIC.title, of=Answer, when=lambda view: remaining(view.found), brief=True)
def notes(found: Answer, view: View) -> Iterator[Block]:
    return notices(remaining(found))


@result_table
def _every_notice(view: View) -> Iterator[Column]:
    yield Column("Note", [each.text for each in view.found.notices + view.found.caveats])


TOPIC.add_table(
    Exported("notices", "Notes and caveats"),
    _every_notice,
    of=Answer,
    when=lambda view: view.found.notices or view.found.caveats,
)


@CONTEXT.section(brief=True)
def data_set(found: Findings, view: View) -> Iterator[Block]:
    """The data, the design, the class column and the positive class."""
    evaluation = found.evaluation
    rows = wording.counted(len(evaluation.truth), "row")
    if evaluation.split_count == 1 and evaluation.validated_rows < len(evaluation.truth):
        trained = wording.counted(evaluation.training_sizes[0], "training row")
        rows = f"{trained}, {wording.counted(evaluation.validated_rows, 'validation row')}"
    parts = [evaluation.name, rows, evaluation.description]
    if evaluation.design_info.has_classes:
        if evaluation.recipe.has_rows:
            parts.append(f"class column “{evaluation.target}”")
        averaged = f"{len(evaluation.classes)} classes, averaged"
        parts.append(averaged if found.positive is None else f"positive class “{found.positive}”")
    yield Text(" · ".join(parts), "detail")


@CONTEXT.section(brief=True)
def in_force(found: Findings, view: View) -> Iterator[Block]:
    if found.cutoff_text and view.chosen.get("cutoffs", True):
        yield Text(found.cutoff_text, "detail")
    if share := found.question.prevalence:
        yield Text(
            "Precision (PPV), NPV and costs are restated for a population in which "
            f"{wording.level(share)} are “{found.positive}”. The other scores are for these rows.",
            "detail",
        )


@CONTEXT.section(of=Standings, brief=True)
def sheet(found: Standings, view: View) -> Iterator[Block]:
    parts = [found.sheet.name, wording.counted(found.size, "item"), found.description]
    parts += [] if found.metric.percent else [f"{found.metric.direction} is better"]
    recipe = found.sheet.recipe
    invented = isinstance(recipe, FromMarks) and recipe.data.bundled
    yield Text(" · ".join([*parts, EXAMPLE_MARKS.source] if invented else parts), "detail")


@CONTEXT.section(of=Rankings, brief=True)
def data_sets(found: Rankings, view: View) -> Iterator[Block]:
    sizes = f"{len(found.datasets)} data sets · {len(found.learners)} learners"
    designs = dict.fromkeys(part.evaluation.description for part in found.parts)
    source = " or ".join(designs) or f"scores from {found.collection.name}"
    parts, question = [sizes, source, f"{found.metric.direction} is better"], found.question
    if found.parts and question.positive:
        parts.append(f"positive class “{question.positive}”")
    for name in found.learners if found.parts else ():
        if (threshold := question.asked_threshold(name)) is not None:
            parts.append(f"threshold {threshold:g} for {name}")
    yield Text(" · ".join(parts), "detail")


@CONTEXT.section(of=Rankings, brief=True)
def in_force_on_each(found: Rankings, view: View) -> Iterator[Block]:
    question = found.question
    texts = {part.cutoff_text for part in found.parts} - {""}
    if len(texts) == 1:
        yield Text(texts.pop(), "detail")
    elif texts:
        aim = f", chosen for {question.rule.aim}" if question.rule else ""
        yield Text(f"Each data set is scored at its own cut-offs{aim}.", "detail")
    if question.prevalence and found.parts:
        share = wording.level(question.prevalence)
        yield Text(f"PPV, NPV and costs are restated for a prevalence of {share}.", "detail")
