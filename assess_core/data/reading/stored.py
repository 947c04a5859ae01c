"""Columns in which each cell has a type of its own, as in a workbook, in JSON or in Python.

Such a column is an Arrow struct with a field for each type, and a cell fills one field. Rows can be
dropped from it as from any column, so a sheet's title and names do not decide the type of its data.
"""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from math import inf

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from assess_core.data.cells import PADDING, cell_text, filled_fields, text_cells

_FIELDS = {
    "number": pa.float64(),
    "date": pa.timestamp("us"),
    "time": pa.time64("us"),
    "boolean": pa.bool_(),
    "text": pa.string(),
    "other": pa.string(),  # the text of any other value, such as a long whole number
}
_EXACT = 2**53  # a larger number may be a code, whose last digits a float would lose
_ROUNDED = 1e16  # from here on, a float is written with an exponent


def _is_no_code(number: float) -> bool:
    return abs(number) < _EXACT or _ROUNDED <= abs(number) < inf


def stored_cells(values: Sequence[object]) -> pa.StructArray:
    """Python values as a column that keeps the type of each. None and blank text are gaps."""
    size = len(values)
    fields: dict[str, list[object]] = defaultdict(lambda: [None] * size)
    gaps = [False] * size
    for row, value in enumerate(values):
        if (type(value) is float or type(value) is int) and abs(value) < _EXACT:
            fields["number"][row] = value
        elif value is None or (isinstance(value, str) and not value):
            gaps[row] = True
        elif isinstance(value, str) and (text := value.strip(PADDING)):
            fields["text"][row] = text if text.isascii() else cell_text(text)
        elif type(value) is date:
            fields["date"][row] = datetime(value.year, value.month, value.day)
        elif isinstance(value, datetime) and not value.tzinfo:
            fields["date"][row] = value
        elif isinstance(value, time) and not value.tzinfo:
            fields["time"][row] = value
        elif isinstance(value, bool):
            fields["boolean"][row] = value
        elif isinstance(value, timedelta):
            fields["number"][row] = value.total_seconds()
        elif isinstance(value, float | np.floating) and _is_no_code(number := float(str(value))):
            fields["number"][row] = number
        elif text := cell_text(value).strip(PADDING):
            fields["other"][row] = text
        else:
            gaps[row] = True
    arrays = [
        pa.array(fields[name], type_) if name in fields else pa.nulls(size, type_)
        for name, type_ in _FIELDS.items()
    ]
    return pa.StructArray.from_arrays(arrays, list(_FIELDS), mask=pa.array(gaps, pa.bool_()))


def in_one_type(cells: pa.StructArray) -> pa.Array:
    """Numbers, dates or booleans if all the cells are of that type, and otherwise text."""
    fields = filled_fields(cells)
    alike = len(fields) == 1 and not pa.types.is_time(fields[0].type)
    return fields[0] if alike else text_cells(cells)


def has_fractions(cells: pa.StructArray) -> bool:
    """Whether any cell is stored as a number with decimals."""
    numbers = pc.struct_field(cells, "number")
    return bool(pc.not_equal(numbers, pc.floor(numbers)).true_count)


def stored_values(cells: pa.Array) -> list[object]:
    """The cells as the Python values that were stored. A gap is None."""
    values: list[object] = [None] * len(cells)
    for each in filled_fields(cells):
        for row, value in enumerate(each.to_pylist()):
            if value is not None:
                values[row] = value
    return values
