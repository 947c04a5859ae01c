"""The columns that no learner sees. They name subgroups, and tell a reader which row is which."""

from collections.abc import Collection, Iterable

import pandas as pd

from assess_core.data.reading.columns import text_of
from assess_core.data.roles import holdout
from assess_core.data.roles.matching import respell
from assess_core.data.table import Table
from assess_core.errors import AssessError

_CODE = r"0\d+|\d{16,}"  # as a number, it would lose its zeros or its last digits


def with_codes_as_text(
    table: Table, names: Iterable[str], codes: Collection[str | None] = ()
) -> pd.DataFrame:
    """The whole table. Those of the named columns whose numbers are codes stand as written."""
    frame = table.frame.copy(deep=False)
    for name in (name for name in names if table.kinds[name] == "number"):
        written = table.written.get(name)
        if name in codes or (written is not None and written.str.fullmatch(_CODE).any()):
            frame[name] = text_of(table, name)
    return frame


def in_test_file(known: pd.DataFrame, table: Table, test: Table, target: str) -> pd.DataFrame:
    """The test file's cells in the `known` columns. One that it lacks, or garbles, is empty."""

    def cells(name: str) -> pd.Series:
        try:
            matched = holdout.match_columns(table, test, [target, name])
        except AssessError:
            return known[name].iloc[:0].reindex(test.frame.index)
        if table.kinds[name] == "category":
            return respell(matched.frame[name], known[name])
        as_text = table.kinds[name] == "number" and known[name].dtype.kind != "f"
        return text_of(matched, name) if as_text else matched.frame[name]

    return pd.DataFrame({name: cells(name) for name in known}, index=test.frame.index)
