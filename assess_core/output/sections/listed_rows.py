"""The rows behind a verdict, to read and to download."""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from assess_core.findings import wording
from assess_core.findings.details.listed_rows import (
    RowAnswers,
    obstacle,
    rows_all_get_wrong,
    rows_that_differ,
    with_answers,
)
from assess_core.findings.findings import Findings
from assess_core.output.sections.blocks import Block, TableBlock, Text
from assess_core.output.sections.section import (
    DOWNLOADS,
    PAGE,
    REPORT,
    Each,
    FullTable,
    Topic,
    View,
)
from assess_core.output.sections.verdicts import PAIR
from assess_core.output.tables import worded
from assess_core.stats.results import Ints

TOPIC = Topic("Rows behind the verdicts", page="subgroups/rows")
_MOST_SHOWN = {PAGE: (worded.MOST_ROWS_LISTED, 100), REPORT: (20, 12)}  # rows and columns


def _answering_pairs(found: Findings) -> dict[int, str]:
    names, verdicts = set(with_answers(found)), found.verdicts
    return {i: t for i, t in PAIR.options(found).items() if {verdicts[i].a, verdicts[i].b} <= names}


_PAIR = Each("pair", _answering_pairs, PAIR.rank, 3, heading="Where two differ")


def _has_rows(view: View) -> bool:
    return not obstacle(view.found)


def _listing(answers: RowAnswers, places: Ints, view: View, *, contest: bool) -> Iterator[Block]:
    most_rows, most_columns = _MOST_SHOWN[view.medium]

    def make() -> pd.DataFrame:
        listed = answers.frame(places[:most_rows], contest=contest).iloc[:, :most_columns]
        return listed if view.medium is PAGE else worded.as_words(listed)

    if len(places):
        yield TableBlock(make, long=True)
    if len(places) > most_rows:
        yield Text(f"The first {most_rows:,} are listed. The exported table has them all.", "small")


def _export(
    key: str,
    title: str,
    rows: Callable[[Findings], pd.DataFrame],
    places: Callable[[RowAnswers], Ints],
    fewest: int,
) -> None:
    def size(view: View) -> tuple[int, int]:
        answers = RowAnswers.of(view.found)
        return len(places(answers)), 3 + 2 * len(answers.said) + view.found.evaluation.data.shape[1]

    TOPIC.add(
        f"{key}_table",
        when=lambda view: _has_rows(view) and len(with_answers(view.found)) >= fewest,
        shown=DOWNLOADS,
        export=FullTable(key, title, lambda view: rows(view.found), size, lists_data=True),
    )


def _of_all(answers: RowAnswers, places: Ints) -> str:
    return f"{len(places):,} of {wording.counted(len(answers.rows), 'row')}"


@TOPIC.section(each=_PAIR, when=_has_rows, shown=PAGE | REPORT)
def differing(found: Findings, view: View) -> Iterator[Block]:
    a, b = view.pair.a, view.pair.b
    answers = RowAnswers.of(found, (a, b))
    places = answers.differing()
    for_a, for_b, neither, _ = np.bincount(answers.more_often_right(places), minlength=4)
    usually = "usually " * answers.repeated
    text = f"{a} and {b} {usually}differ on {_of_all(answers, places)}."
    if len(places):
        right = "right more often" if answers.repeated else "right"
        text += f" {a} is {right} on {for_a:,} of them and {b} on {for_b:,}"
        text += f"; on {neither:,} both are wrong." if neither else "."
    yield Text(text, "answer" if view.medium is PAGE else "plain")
    yield from _listing(answers, places, view, contest=True)
    if answers.repeated:
        yield Text(
            "Rows were predicted several times. A row is listed if the two differ more than half "
            "of those times, with the commonest answer of each.",
            "small",
        )


@TOPIC.section("Where all are wrong", when=_has_rows, shown=PAGE | REPORT)
def all_wrong(found: Findings, view: View) -> Iterator[Block]:
    answers = RowAnswers.of(found)
    places, (first, *others) = answers.all_wrong(), answers.said
    who = f"All {len(others) + 1} are" if others[1:] else "Both are" if others else f"{first} is"
    text = f"{who} {'usually ' * answers.repeated}wrong on {_of_all(answers, places)}."
    hint = " Check their true classes: a row that none gets right may be mislabelled."
    yield Text(text + hint * bool(len(places) and others))
    yield from _listing(answers, places, view, contest=False)


_export("differences", "Rows that differ", rows_that_differ, RowAnswers.differing, 2)
_export("all_wrong", "Rows that all get wrong", rows_all_get_wrong, RowAnswers.all_wrong, 1)
