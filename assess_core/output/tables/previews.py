"""A first look at a table: its top rows, and what each column is taken for."""

from collections import Counter
from collections.abc import Mapping, Sequence

import pandas as pd

from assess_core.data.predictions.answers import read_answers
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


def reading_table(reading: Reading) -> pd.DataFrame:
    return pd.DataFrame(reading_parts(reading), columns=["Part", "Read from"])


def unknown_answers(table: Table, columns: Sequence[str], classes: Sequence[str]) -> dict[str, int]:
    """What the columns with few values hold besides classes, for when no model was found."""
    found: Counter[str] = Counter()
    for name in columns[:MOST_COLUMNS]:
        if table.frame[name].head(1000).nunique() <= _FEW_VALUES:
            found += read_answers(table, name, classes, {}).strays
    return dict(found.most_common())


def answer_table(
    answers: Sequence[str], strays: Mapping[str, int], mapping: Mapping[str, str]
) -> pd.DataFrame:
    rows = [
        (answer, f"{strays[answer]:,}" if answer in strays else "", mapping.get(answer, "An error"))
        for answer in answers
    ]
    return pd.DataFrame(rows, columns=["Answer", "Times", "Counts as"])
