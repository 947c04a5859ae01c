"""Which classes are mistaken for which, and the metrics that follow."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from assess_core.findings import wording
from assess_core.findings.details import other_views
from assess_core.findings.findings import Findings
from assess_core.output.charts.scores import contingency_map
from assess_core.output.sections.blocks import Block, Chart, Formulas, TableBlock, Text, notices
from assess_core.output.sections.section import (
    COMMAND,
    PAGE,
    REPORT,
    FullTable,
    Topic,
    View,
    each_learner,
    place_of,
)
from assess_core.output.tables import numeric as exported
from assess_core.output.tables import worded
from assess_core.working.writing import score_working

TOPIC = Topic("Mistakes", page="contingency")
LEARNER = each_learner(worded.with_contingency)
CHART = "Contingency table"
_MOST_CLASSES_IN_REPORT = 30


def commonest_mistake(found: Findings, name: str) -> tuple[str, str] | None:
    """The true and the predicted class of the fullest cell off the diagonal."""
    wrong = np.array(found.contingency(name))
    np.fill_diagonal(wrong, 0)
    true, predicted = np.unravel_index(wrong.argmax(), wrong.shape)
    answers = found.evaluation.answers
    return (answers[true], answers[predicted]) if wrong.any() else None


def contingency_chart(found: Findings, view: View) -> Chart:
    answers, repeats = found.evaluation.answers, found.evaluation.repeat_count
    counts, shares = (
        other_views.shown_contingency(found, view.learner),
        view.chosen.get("shares", "counts"),
    )
    cell = list(map(answers.index, view.chosen.get("cell", ())))
    caption = "The diagonal is right and the rest are mistakes."
    if repeats > 1:
        caption += f" Counts are the mean of the {repeats} repeats, in whole rows."
    return Chart(CHART, partial(contingency_map, counts, answers, shares, cell), caption)


def _classes(view: View) -> int:
    return len(view.found.evaluation.classes)


@TOPIC.section(shown=PAGE)
def before_reading(found: Findings, view: View) -> Iterator[Block]:
    yield from notices(each for each in found.caveats if each.kind == "threshold_set")


@TOPIC.section(each=LEARNER, shown=PAGE | REPORT)
def share_right(found: Findings, view: View) -> Iterator[Block]:
    accuracy = wording.percent(found.score(view.learner, "accuracy").value)
    sizes = found.sample(view.learner).class_sizes
    blind = f"always saying “{found.evaluation.classes[sizes.argmax()]}”"
    text = (
        f"{view.learner} gets {accuracy} of the rows right, against "
        f"{wording.percent(sizes.max() / sizes.sum())} for {blind}."
    )
    if mistake := commonest_mistake(found, view.learner):
        said = f"say “{mistake[1]}”" if mistake[1] in found.evaluation.classes else "give no class"
        text += f" Its commonest mistake is to {said} when it is “{mistake[0]}”."
    yield Text(text, "answer")


@TOPIC.section(
    each=LEARNER,
    when=lambda view: view.medium is not REPORT or _classes(view) <= _MOST_CLASSES_IN_REPORT,
    half_width=lambda view: _classes(view) <= 6,
    export=FullTable(
        "contingency", "Contingency tables", lambda view: exported.contingency(view.found)
    ),
)
def contingency(found: Findings, view: View) -> Iterator[Block]:
    yield contingency_chart(found, view)


@TOPIC.section(each=LEARNER, shown=PAGE, half_width=lambda view: _classes(view) <= 6)
def cell(found: Findings, view: View) -> Iterator[Block]:
    true, predicted = map(found.evaluation.answers.index, view.chosen["cell"])
    count, rows = worded.cell_rows(found, view.learner, true, predicted)
    if count and found.evaluation.recipe.has_rows:
        yield TableBlock(lambda: rows, long=True)
    listed = f" The first {len(rows):,} are listed." if len(rows) < count else ""
    ever = ", in one repeat or more" * (found.evaluation.repeat_count > 1)
    rows_here = f"{wording.counted(count, 'different row')} in this cell{ever}.{listed}"
    yield Text(f"{rows_here} Click another cell to list its rows.", "small")


@TOPIC.section("Metrics", each=LEARNER, shown=PAGE)
def metrics(found: Findings, view: View) -> Iterator[Block]:
    yield TableBlock(partial(worded.metric_table, found, view.learner))
    yield Formulas(score_working(found, view.learner, "f_beta"), "Show the working of F")


def _worth_a_class_table(view: View) -> bool:
    """The report has room for the best learner's alone."""
    best = place_of(view.found, view.learner) == 0
    return view.medium is not REPORT or (best and 2 < _classes(view) <= _MOST_CLASSES_IN_REPORT)


@TOPIC.section(
    "Class by class, with macro and micro averages",
    each=LEARNER,
    when=_worth_a_class_table,
    shown=~COMMAND,
    folded=lambda view: not 2 < _classes(view) <= 12,
)
def by_class(found: Findings, view: View) -> Iterator[Block]:
    yield TableBlock(partial(worded.class_table, found, view.learner))
    yield Text("Macro gives every class the same say. Micro gives every row the same say.", "small")
