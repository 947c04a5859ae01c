"""Which classes are mistaken for which, and the metrics that follow."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from assess_core.findings import wording
from assess_core.findings.details import other_views
from assess_core.findings.findings import Findings
from assess_core.output.charts.scores import contingency_map
from assess_core.output.sections.blocks import Block, Chart, Formulas, Text, notices
from assess_core.output.sections.section import (
    COMMAND,
    PAGE,
    REPORT,
    Exported,
    Topic,
    View,
    each_learner,
    place_of,
)
from assess_core.output.tables import scores as tables
from assess_core.output.tables.rows import in_cell
from assess_core.output.tables.table import MOST_ROWS_LISTED
from assess_core.working.writing import score_working

TOPIC = Topic("Contingency table (confusion matrix)", page="contingency")
CHART = "Contingency table"
_MOST_CLASSES_IN_REPORT = 30


def with_contingency(found: Findings) -> list[str]:
    return [each.name for each in found.evaluation.working if found.contingency(each) is not None]


LEARNER = each_learner(with_contingency)


def commonest_mistake(found: Findings, name: str) -> tuple[str, str] | None:
    """The true and the predicted class of the fullest cell off the diagonal."""
    wrong = np.array(found.contingency(name))
    np.fill_diagonal(wrong, 0)
    true, predicted = np.unravel_index(wrong.argmax(), wrong.shape)
    answers = found.evaluation.answers
    return (answers[true], answers[predicted]) if wrong.any() else None


def contingency_chart(found: Findings, view: View) -> Chart:
    answers, repeats = found.evaluation.answers, found.evaluation.repeat_count
    counts = other_views.shown_contingency(found, view.learner)
    shares = view.chosen.get("shares", "counts")
    cell = list(map(answers.index, view.chosen.get("cell", ())))
    caption = "The diagonal is right and the rest are mistakes."
    if repeats > 1:
        caption += f" Counts are the mean of the {repeats} repeats, in whole rows."
    return Chart(
        CHART, partial(contingency_map, counts, answers, shares, cell), caption, "contingency"
    )


def _classes(view: View) -> int:
    return len(view.found.evaluation.classes)


@TOPIC.section(shown=PAGE)
def before_reading(found: Findings, view: View) -> Iterator[Block]:
    yield from notices(each for each in found.caveats if each.kind == "threshold_set")


@TOPIC.section(each=LEARNER, shown=PAGE | REPORT)
def share_right(found: Findings, view: View) -> Iterator[Block]:
    accuracy = wording.percent(found.score(view.learner, "accuracy").value)
    sizes = found.sample(view.learner).class_sizes
    constant = f"always saying “{found.evaluation.classes[sizes.argmax()]}”"
    text = (
        f"{view.learner} gets {accuracy} of the rows right, against "
        f"{wording.percent(sizes.max() / sizes.sum())} for {constant}."
    )
    if mistake := commonest_mistake(found, view.learner):
        said = f"say “{mistake[1]}”" if mistake[1] in found.evaluation.classes else "give no class"
        text += f" The commonest mistake of {view.learner} is to {said} when it is “{mistake[0]}”."
    yield Text(text, "answer")


@TOPIC.section(
    each=LEARNER,
    when=lambda view: view.medium is not REPORT or _classes(view) <= _MOST_CLASSES_IN_REPORT,
    half_width=lambda view: _classes(view) <= 6,
)
def contingency(found: Findings, view: View) -> Iterator[Block]:
    yield contingency_chart(found, view)


TOPIC.add_table(
    Exported("contingency", "Contingency tables"),
    lambda view: tables.contingency(view.found, view.learner),
    each=LEARNER,
)


@TOPIC.section(
    each=LEARNER,
    when=lambda view: view.found.evaluation.recipe.has_rows,
    shown=PAGE,
    half_width=lambda view: _classes(view) <= 6,
)
def cell(found: Findings, view: View) -> Iterator[Block]:
    true, predicted = map(found.evaluation.answers.index, view.chosen["cell"])
    rows, times = other_views.rows_in_cell(found, view.learner, true, predicted)
    if len(rows):
        first = slice(MOST_ROWS_LISTED)
        yield in_cell(found.evaluation, rows[first], times[first]).scrolling()
    ever = ", in one repeat or more" if found.evaluation.repeat_count > 1 else ""
    text = f"{wording.counted(len(rows), 'different row')} in this cell{ever}."
    if len(rows) > MOST_ROWS_LISTED:
        text += f" The first {MOST_ROWS_LISTED:,} are listed."
    yield Text(f"{text} Choose another cell to list its rows.", "small")


@TOPIC.section("Metrics", each=LEARNER, shown=PAGE)
def metrics(found: Findings, view: View) -> Iterator[Block]:
    yield tables.count_metrics(found, view.learner)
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
    yield tables.by_class(found, view.learner)
    yield Text("Macro weights every class equally. Micro weights every row equally.", "small")
