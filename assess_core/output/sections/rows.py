"""The rows themselves: the first of the data, their classes, and every prediction."""

from collections.abc import Callable, Iterator
from functools import partial

import pandas as pd

from assess_core.findings import wording
from assess_core.findings.answer import Answer
from assess_core.findings.findings import Findings
from assess_core.findings.rankings import Rankings
from assess_core.output.charts.scores import class_balance
from assess_core.output.sections.blocks import Block, Chart, TableBlock, Text
from assess_core.output.sections.section import DOWNLOADS, REPORT, FullTable, Topic, View
from assess_core.output.tables import numeric as exported
from assess_core.output.tables import worded

TOPIC = Topic("Rows of the data")
_MOST_ROWS, _MOST_COLUMNS = 50, 15


@TOPIC.section(of=Answer, shown=REPORT)
def first_rows(found: Answer, view: View) -> Iterator[Block]:
    for evaluation in view.study.evaluations:
        if evaluation.data is None:
            continue
        inputs = evaluation.data.drop(columns=evaluation.target, errors="ignore")
        first = inputs.iloc[:_MOST_ROWS, :_MOST_COLUMNS]
        yield Text(
            f"{evaluation.name}: the first {len(first):,} of {wording.counted(len(inputs), 'row')}"
            f", and {first.shape[1]:,} of {wording.counted(inputs.shape[1], 'column')}.",
            "small",
        )
        yield TableBlock(partial(worded.data_table, evaluation, first))


@TOPIC.section(when=lambda view: view.found.evaluation.design_info.has_classes, shown=DOWNLOADS)
def classes(found: Findings, view: View) -> Iterator[Block]:
    evaluation = found.evaluation
    yield Chart("Rows of each class", partial(class_balance, evaluation.classes, evaluation.truth))


def _export(
    table: Callable[..., FullTable],
    key: str,
    make: Callable[[Findings], pd.DataFrame],
    when: Callable[[Findings], bool],
) -> None:
    """A table of one data set, and of many data sets one below the other."""
    TOPIC.add(
        key,
        when=lambda view: when(view.found),
        shown=DOWNLOADS,
        export=table(key, make=lambda view: make(view.found)),
    )
    TOPIC.add(
        f"{key}_by_data_set",
        of=Rankings,
        when=lambda view: view.found.parts and all(map(when, view.found.parts)),
        shown=DOWNLOADS,
        export=table(key, make=lambda view: exported.by_data_set(view.found, make)),
    )


_export(
    partial(
        FullTable,
        title="Predictions by row",
        size=lambda view: exported.prediction_size(view.study.evaluations),
    ),
    "predictions",
    exported.predictions,
    when=lambda found: found.evaluation.recipe.has_rows,
)
_export(
    partial(
        FullTable,
        title="The table as it was evaluated",
        size=lambda view: exported.evaluated_size(view.study.evaluations),
        lists_data=True,
    ),
    "data",
    exported.evaluated,
    when=lambda found: found.evaluation.data is not None,
)
