"""The rows themselves: those behind a verdict, the first of the data, and every prediction."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pandas as pd

from assess_core.findings import wording
from assess_core.findings.answer import Answer
from assess_core.findings.details.listed_rows import (
    RowAnswers,
    obstacle,
    rows_all_get_wrong,
    rows_that_differ,
    with_answers,
)
from assess_core.findings.findings import Findings
from assess_core.findings.rankings import Rankings
from assess_core.output.charts.scores import class_balance
from assess_core.output.sections.blocks import Block, Chart, Text
from assess_core.output.sections.section import (
    DOWNLOADS,
    PAGE,
    REPORT,
    Each,
    Exported,
    Topic,
    View,
)
from assess_core.output.sections.verdicts import PAIR
from assess_core.output.tables import rows as tables
from assess_core.output.tables.table import MOST_ROWS_LISTED, Column, ResultTable, columns_of
from assess_core.stats.results import Ints

LISTED = Topic("Rows behind the verdicts", page="subgroups/rows", paper="nowhere")
TOPIC = Topic("Rows of the data", paper="nowhere")
_FIRST_ROWS, _FIRST_COLUMNS = 50, 15
MOST_SHOWN = {PAGE: (MOST_ROWS_LISTED, 100), REPORT: (20, 12)}  # rows and columns


def _answering_pairs(found: Findings) -> dict[int, str]:
    names, verdicts = set(with_answers(found)), found.verdicts
    return {i: t for i, t in PAIR.options(found).items() if {verdicts[i].a, verdicts[i].b} <= names}


_PAIR = Each("pair", _answering_pairs, PAIR.rank, 3, heading="Where two differ")


def _has_rows(view: View) -> bool:
    return not obstacle(view.found)


def listing(frame: Callable[[Ints], pd.DataFrame], places: Ints, view: View) -> Iterator[Block]:
    """The first of these rows."""
    most_rows, most_columns = MOST_SHOWN[view.medium]

    def columns() -> list[Column]:
        return columns_of(frame(places[:most_rows]))[:most_columns]

    if len(places):
        yield ResultTable(columns).scrolling()
    if len(places) > most_rows:
        yield Text(f"The first {most_rows:,} are listed. The exported table has them all.", "small")


def _of_all(answers: RowAnswers, places: Ints) -> str:
    return f"{len(places):,} of {wording.counted(len(answers.rows), 'row')}"


@LISTED.section(each=_PAIR, when=_has_rows, shown=PAGE | REPORT)
def differing(found: Findings, view: View) -> Iterator[Block]:
    a, b = view.pair.a, view.pair.b
    answers = RowAnswers.of(found, (a, b))
    places = answers.differing()
    for_a, for_b, neither, _ = np.bincount(answers.more_often_right(places), minlength=4)
    usually = "usually " if answers.repeated else ""
    text = f"{a} and {b} {usually}differ on {_of_all(answers, places)}."
    if len(places):
        right = "right more often" if answers.repeated else "right"
        text += f" {a} is {right} on {for_a:,} of them and {b} on {for_b:,}"
        text += f"; on {neither:,} both are wrong." if neither else "."
    yield Text(text, "answer" if view.medium is PAGE else "plain")
    yield from listing(partial(answers.frame, contest=True), places, view)
    if answers.repeated:
        yield Text(
            "Rows were predicted several times. A row is listed if the two differ more than half "
            "of those times, with the commonest answer of each.",
            "small",
        )


@LISTED.section("Where all are wrong", when=_has_rows, shown=PAGE | REPORT)
def all_wrong(found: Findings, view: View) -> Iterator[Block]:
    answers = RowAnswers.of(found)
    places, (first, *others) = answers.all_wrong(), answers.said
    who = f"All {len(others) + 1} are" if others[1:] else "Both are" if others else f"{first} is"
    wrong = "usually wrong" if answers.repeated else "wrong"
    text = f"{who} {wrong} on {_of_all(answers, places)}."
    if len(places) and others:
        text += " Check their true classes: a row that none gets right may be mislabelled."
    yield Text(text)
    yield from listing(answers.frame, places, view)


def _add_listed(
    key: str,
    title: str,
    rows: Callable[[Findings], pd.DataFrame],
    places: Callable[[RowAnswers], Ints],
    fewest_learners: int,
) -> None:
    """Every such row, for all the learners together."""

    def size(view: View) -> tuple[int, int]:
        answers = RowAnswers.of(view.found)
        return len(places(answers)), 3 + 2 * len(answers.said) + view.found.evaluation.data.shape[1]

    LISTED.add_table(
        Exported(key, title, size, lists_data=True),
        lambda view: ResultTable(lambda: columns_of(rows(view.found))),
        when=lambda view: _has_rows(view) and len(with_answers(view.found)) >= fewest_learners,
    )


_add_listed("differences", "Rows that differ", rows_that_differ, RowAnswers.differing, 2)
_add_listed("all_wrong", "Rows that all get wrong", rows_all_get_wrong, RowAnswers.all_wrong, 1)


@TOPIC.section(of=Answer, shown=REPORT)
def first_rows(found: Answer, view: View) -> Iterator[Block]:
    for evaluation in view.study.evaluations:
        if evaluation.data is None:
            continue
        inputs = evaluation.data.drop(columns=evaluation.target, errors="ignore")
        first = inputs.iloc[:_FIRST_ROWS, :_FIRST_COLUMNS]
        yield Text(
            f"{evaluation.name}: the first {len(first):,} of {wording.counted(len(inputs), 'row')}"
            f", and {first.shape[1]:,} of {wording.counted(inputs.shape[1], 'column')}.",
            "small",
        )
        yield tables.first_rows(evaluation, first)


@TOPIC.section(when=lambda view: view.found.evaluation.design_info.has_classes, shown=DOWNLOADS)
def classes(found: Findings, view: View) -> Iterator[Block]:
    evaluation = found.evaluation
    yield Chart("Rows of each class", partial(class_balance, evaluation.classes, evaluation.truth))


def _add_whole(
    export: Exported, table: Callable[[Findings], ResultTable], when: Callable[[Findings], bool]
) -> None:
    """A table of one data set, and of many data sets one below the other."""
    TOPIC.add_table(export, lambda view: table(view.found), when=lambda view: when(view.found))
    TOPIC.add_table(
        export,
        lambda view: tables.by_data_set(view.found, table),
        of=Rankings,
        when=lambda view: view.found.parts and all(map(when, view.found.parts)),
    )


_add_whole(
    Exported(
        "predictions",
        "Predictions by row",
        lambda view: tables.prediction_size(view.study.evaluations),
    ),
    tables.predictions,
    when=lambda found: found.evaluation.recipe.has_rows,
)
_add_whole(
    Exported(
        "data",
        "The table as it was evaluated",
        lambda view: tables.evaluated_size(view.study.evaluations),
        lists_data=True,
    ),
    tables.evaluated,
    when=lambda found: found.evaluation.data is not None,
)
