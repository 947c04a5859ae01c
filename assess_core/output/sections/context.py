"""The line at the top of every page and of the report: the data, the design, the class."""

from collections.abc import Iterator

from assess_core.findings.findings import Findings
from assess_core.findings.rankings import Rankings
from assess_core.output import tables
from assess_core.output.sections.blocks import Block, Text
from assess_core.output.sections.section import Topic, View

TOPIC = Topic("Context", page="top")


@TOPIC.section()
def data_set(found: Findings, view: View) -> Iterator[Block]:
    yield Text(tables.context(found), "detail")


@TOPIC.section(of=Rankings)
def data_sets(found: Rankings, view: View) -> Iterator[Block]:
    sizes = f"{len(found.datasets)} data sets · {len(found.learners)} learners"
    designs = dict.fromkeys(part.evaluation.description for part in found.parts)
    source = " or ".join(designs) or f"scores from {found.collection.name}"
    direction = "higher" if found.metric.higher_is_better else "lower"
    parts, question = [sizes, source, f"{direction} is better"], found.question
    if found.parts and question.positive:
        parts.append(f"positive class “{question.positive}”")
    for name in found.learners if found.parts else ():
        if (threshold := question.asked_threshold(name)) is not None:
            parts.append(f"threshold {threshold:g} for {name}")
    yield Text(" · ".join(parts), "detail")
