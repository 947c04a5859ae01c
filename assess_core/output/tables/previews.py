"""A first look at a table: its top rows, and what each column is taken for."""

from collections.abc import Mapping, Sequence

import pandas as pd

from assess_core.data.marks.roles import MarkLayout, MarkTable
from assess_core.data.phrases import listing
from assess_core.data.predictions.answers import read_answers, wordings_of
from assess_core.data.predictions.wording import reading_parts
from assess_core.data.roles import Dataset, Reading
from assess_core.data.table import Table
from assess_core.findings import wording

KINDS = {"number": "Number", "category": "Category", "text": "Text", "date": "Date"}
MOST_ROWS, MOST_COLUMNS = 100, 200
_FEW_VALUES = 20


def _kind(name: str, table: Table, data: Dataset | None) -> str:
    if data is not None and name == data.target:
        return "Class"
    known = {**data.roles.types, **data.kinds} if data else {}
    return KINDS[known.get(name, table.kinds[name])]


def shape(table: Table) -> str:
    rows, columns = table.frame.shape
    cut = f" The first {MOST_COLUMNS} columns are shown." if columns > MOST_COLUMNS else ""
    size = f"{wording.counted(rows, 'row')} and {wording.counted(columns, 'column')}"
    return f"{table.name}: {size}.{cut}"


def first_rows(table: Table, data: Dataset | None) -> pd.DataFrame:
    """Each heading carries its column's type."""
    top = table.frame.iloc[:MOST_ROWS, :MOST_COLUMNS]
    return top.rename(columns=lambda name: f"{name} ({_kind(name, table, data).lower()})")


def column_table(table: Table, data: Dataset | None) -> pd.DataFrame:
    def use(name: str) -> str:
        if data is None:
            return ""
        if name == data.target:
            return "To predict"
        return (
            "Input"
            if name in data.kinds
            else f"Not an input: {data.left_out.get(name, 'left out')}"
        )

    gaps = table.frame.iloc[:, :MOST_COLUMNS].isna().sum()
    rows = [
        (name, _kind(name, table, data), f"{count:,}", use(name)) for name, count in gaps.items()
    ]
    listed = pd.DataFrame(rows, columns=["Column", "Type", "Gaps", "Use"])
    return listed if data else listed.iloc[:, :3]


def reading_table(reading: Reading, *, brief: bool = False) -> pd.DataFrame:
    return pd.DataFrame(reading_parts(reading, brief=brief), columns=["Part", "Read from"])


def marks_table(made: MarkTable, layout: MarkLayout) -> pd.DataFrame:
    kind = (
        "right or wrong"
        if made.pass_or_fail
        else f"{wording.measure(made.marks.min())} to {wording.measure(made.marks.max())}"
    )
    found = (
        f"{listing(made.models, most=6)}, on {wording.counted(len(made.marks), 'item')} ({kind})"
    )
    return pd.DataFrame([("Models", found), *layout.parts], columns=["Part", "Read as"])


def unknown_answers(
    table: Table, columns: Sequence[str], classes: Sequence[str], mapping: Mapping[str, str]
) -> dict[str, tuple[int, str]]:
    """What the columns with few values hold besides classes, for when no model was found."""
    few = (n for n in columns[:MOST_COLUMNS] if table.frame[n].head(1000).nunique() <= _FEW_VALUES)
    return wordings_of(read_answers(table, name, classes, mapping) for name in few)


def few_words(table: Table, columns: Sequence[str]) -> list[str]:
    """The words of those of these columns that have few."""
    worded = (table.frame[name] for name in columns if table.kinds.get(name) == "category")
    found = (each.dropna().unique() for each in worded)
    return list(dict.fromkeys(word for each in found if len(each) <= _FEW_VALUES for word in each))


def wording_table(wordings: Mapping[str, tuple[int, str]]) -> pd.DataFrame:
    rows = [(answer, *read) for answer, read in wordings.items()]
    return pd.DataFrame(rows, columns=["Answer", "Times", "Counts as"])
