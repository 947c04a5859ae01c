"""The two stages between a file and a Table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import pandas as pd
import pyarrow as pa

from assess_core.data.cells import is_text, text_cells
from assess_core.data.reading.stored import has_fractions, in_one_type, lookalikes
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
    # Where numbers stand among other cells, and so became text: there 1.234 is not 1,234.
    exact: set[int] = field(default_factory=set)
    # Where each cell has a type of its own: those that are text, though they look like values.
    lookalikes: dict[int, Sequence[str]] = field(default_factory=dict)
    separator: str | None = None
    header_rows: int = 1
    titles: Sequence[str] = ()  # as in `Table`
    # For each row without a filled cell that was left out, how many rows stand before it.
    empty_rows: Sequence[int] = ()

    def add(self, name: str, cells: pa.Array) -> None:
        """Add a column. If its cells have types of their own (see `stored`), it gets one type."""
        place = len(self.names)
        if pa.types.is_struct(cells.type):
            stored, cells = cells, in_one_type(cells)
            self.lookalikes[place] = lookalikes(stored) if is_text(cells) else ()
            if is_text(cells) and has_fractions(stored):
                self.exact.add(place)
        if pa.types.is_boolean(cells.type):
            self.declared[place], cells = "category", text_cells(cells)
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
