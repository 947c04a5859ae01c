"""The two stages between a file and a Table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import pandas as pd
import pyarrow as pa

from assess_core.data.table import Kind
from assess_core.errors import Notice


@dataclass
class RawTable:
    """What a format's reader finds: columns of trimmed text, of float64 or of timestamps."""

    names: list[str]
    columns: list[pa.Array]
    notices: list[Notice] = field(default_factory=list)
    # What the file itself says about its columns, by their positions.
    declared: dict[int, Kind] = field(default_factory=dict)
    target: int | None = None
    unused: list[int] = field(default_factory=list)
    weight: int | None = None
    value_labels: dict[int, Mapping[str, str]] = field(default_factory=dict)
    exact: set[int] = field(default_factory=set)  # it stores numbers here, so 1.234 is not 1,234
    # Where each cell has a type of its own: those that are text, though they look like values.
    lookalikes: dict[int, Sequence[str]] = field(default_factory=dict)
    separator: str | None = None
    first_column: int = 0  # how many empty columns stand to the left of the table
    header_rows: int = 1
    titles: Sequence[str] = ()  # as in `Table`
    # For each row without a filled cell that was left out, how many rows stand before it.
    empty_rows: Sequence[int] = ()

    def add(self, name: str, cells: pa.Array, *, exact: bool = False) -> None:
        if exact:
            self.exact.add(len(self.names))
        self.names.append(name)
        self.columns.append(cells)


@dataclass
class TypedColumn:
    """A column of its proper kind. `written` is its text, where that says more."""

    kind: Kind
    values: pd.Series
    written: pd.Series | None = None
    notices: Sequence[Notice] = ()
    unit: str = ""
    codes: tuple[float, ...] = ()  # the numbers that stand for a gap
