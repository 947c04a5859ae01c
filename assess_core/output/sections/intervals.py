"""How sure each score is, on the chosen metric and on every other."""

from collections.abc import Iterator
from functools import partial

from assess_core.findings import wording
from assess_core.findings.details import other_views
from assess_core.findings.findings import Findings
from assess_core.output.charts.scores import proportion_forest
from assess_core.output.sections.blocks import Block, Chart, Formulas, TableBlock, Text
from assess_core.output.sections.scores import score_chart
from assess_core.output.sections.section import PAGE, REPORT, Topic, View, each_learner, place_of
from assess_core.output.tables import worded
from assess_core.working.writing import score_working

TOPIC = Topic("Every metric", page="intervals")
LEARNER = each_learner(lambda found: found.ranking)
_MOST_LEARNERS_ABREAST = 6


@TOPIC.section(each=LEARNER, shown=PAGE)
def interval(found: Findings, view: View) -> Iterator[Block]:
    yield Text(found.score_text(view.learner), "answer")
    yield score_chart(
        found,
        "Intervals made this way hold the true value in about "
        f"{wording.level(found.question.confidence)} of experiments. "
        "Two that overlap can still differ: Verdicts tests the gap itself.",
    )
    yield TableBlock(partial(worded.interval_table, found))
    if record := other_views.coverage(found):
        yield Text(record.text, "warning" if record.broke else "note")
    yield Formulas(score_working(found, view.learner))


@TOPIC.section(
    "Three textbook intervals for a share",
    each=LEARNER,
    when=lambda view: other_views.proportion_of(view.found, view.learner),
    shown=PAGE,
)
def textbook(found: Findings, view: View) -> Iterator[Block]:
    proportion = other_views.proportion_of(found, view.learner)
    assert proportion is not None
    yield Text(f"{view.learner}. {proportion.text}")
    draw = partial(proportion_forest, found, view.learner, proportion)
    yield Chart("Normal, Wilson and exact intervals", draw)


@TOPIC.section(TOPIC.title, shown=PAGE | REPORT, folded=True)
def every_metric(found: Findings, view: View) -> Iterator[Block]:
    everyone = sorted((e.name for e in found.evaluation.working), key=partial(place_of, found))
    names = everyone[:_MOST_LEARNERS_ABREAST]
    if len(names) < len(everyone):
        yield Text(f"The best {len(names)} of {len(everyone):,} are shown here.", "small")
    yield TableBlock(partial(worded.every_metric_table, found, names))
    yield Text(f"In brackets is the {wording.level(found.question.confidence)} interval.", "small")
    remarks = (
        note if name in note else f"{name}, {metric.noun}: {note}"
        for metric in found.metrics
        for name in names
        if (note := found.score(name, metric.key).note)
    )
    yield from (Text(remark, "small") for remark in dict.fromkeys(remarks))
    meanings = [[metric.label, metric.help] for metric in found.metrics]
    yield TableBlock(partial(worded.frame, meanings, "Metric", "What it means"))
