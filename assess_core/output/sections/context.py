"""The line at the top of every page and of the report: the data, the design, the class."""

from collections.abc import Iterator

from assess_core.findings import wording
from assess_core.findings.findings import Findings
from assess_core.findings.rankings import Rankings
from assess_core.output.sections.blocks import Block, Text
from assess_core.output.sections.section import Topic, View
from assess_core.output.tables import worded

TOPIC = Topic("Context", page="top")


@TOPIC.section()
def data_set(found: Findings, view: View) -> Iterator[Block]:
    yield Text(worded.context(found), "detail")


@TOPIC.section()
def in_force(found: Findings, view: View) -> Iterator[Block]:
    if found.cutoff_text and view.chosen.get("cutoffs", True):
        yield Text(found.cutoff_text, "detail")
    if share := found.question.prevalence:
        yield Text(
            "Precision (PPV) and NPV are restated for a population in which "
            f"{wording.level(share)} are “{found.positive}”. The other scores are for these rows.",
            "detail",
        )


@TOPIC.section(of=Rankings)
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


@TOPIC.section(of=Rankings)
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
        yield Text(f"Precision (PPV) and NPV are restated for a prevalence of {share}.", "detail")
