"""A first look at a table: its top rows, and what each column is taken for."""

import pandas as pd

from assess_core.data.model import Dataset, Table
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


def likely_truth(table: Table) -> str | None:
    """The first column with only a few values, for a table of predictions that names none."""
    few = table.frame.iloc[:1000, :MOST_COLUMNS].nunique().between(2, _FEW_VALUES)
    return few.idxmax() if few.any() else None
