"""The two stages between a file and a Table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import pandas as pd
import pyarrow as pa

from assess_core.data.cells import is_text, text_cells
from assess_core.data.reading.stored import has_fractions, in_one_type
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
    # The columns whose cells came with types, as they were before each column got a single one.
    stored: dict[int, pa.Array] = field(default_factory=dict)
    separator: str | None = None
    header_rows: int = 1
    titles: Sequence[str] = ()  # as in `Table`
    # For each row without a filled cell that was left out, how many rows stand before it.
    empty_rows: Sequence[int] = ()

    def add(self, name: str, cells: pa.Array) -> None:
        """Add a column. If its cells have types of their own (see `stored`), it gets one type."""
        place = len(self.names)
        if not is_text(cells):
            self.stored[place] = cells
        if pa.types.is_struct(cells.type):
            cells = in_one_type(cells)
        if pa.types.is_boolean(cells.type):
            self.declared[place], cells = "category", text_cells(cells)
        self.names.append(name)
        self.columns.append(cells)

    def is_exact(self, place: int) -> bool:
        """Whether numbers stood among other cells, and so became text: there 1.234 is not 1,234."""
        stored = self.stored.get(place)
        mixed = stored is not None and pa.types.is_struct(stored.type)
        return mixed and is_text(self.columns[place]) and has_fractions(stored)


@dataclass
class TypedColumn:
    """A column of its proper kind. `written` is its text, where that says more."""

    kind: Kind
    values: pd.Series
    written: pd.Series | None = None
    notices: Sequence[Notice] = ()
    unit: str = ""
    codes: tuple[float, ...] = ()  # the numbers that stand for a gap
