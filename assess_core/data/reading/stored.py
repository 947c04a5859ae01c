"""Columns in which each cell has a type of its own, as in a workbook, in JSON or in Python.

Such a column is an Arrow struct with a field for each type, and a cell fills one field. Rows can be
dropped from it as from any column, so a sheet's title and names do not decide the type of its data.
"""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date, datetime, timedelta

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from assess_core.data.cells import is_text, mask, number_text, tidy

_FIELDS = {
    "number": pa.float64(),
    "date": pa.timestamp("us"),
    "boolean": pa.bool_(),
    "text": pa.string(),
    "other": pa.string(),  # the text of any other value, such as a time of day
}
_EXACT = 2**53  # a larger number may be a code, whose last digits a float would lose
_LIKE_A_VALUE = r"^([-+\d.:e ]+|True|False)$"


def cell_text(value: object) -> str:
    """Any Python value as the text of a cell."""
    if isinstance(value, float | np.floating):
        return number_text(value if type(value) is float else float(str(value)))
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, datetime):
        return str(value).removesuffix(" 00:00:00")
    return str(value).encode(errors="replace").decode()


def _field_of(value: object) -> tuple[str, object]:
    """The field that holds a value, and the value as that field takes it."""
    if type(value) in (float, int) and abs(value) < _EXACT:  # type: ignore[arg-type]
        return "number", value
    if isinstance(value, str):
        return "text", value if value.isascii() else cell_text(value)
    if isinstance(value, bool):
        return "boolean", value
    if isinstance(value, date) and not getattr(value, "tzinfo", None):
        return "date", value if isinstance(value, datetime) else datetime(*value.timetuple()[:3])
    if isinstance(value, timedelta):
        return "number", value.total_seconds()
    if isinstance(value, np.floating | np.integer):
        return _field_of(float(str(value)) if isinstance(value, np.floating) else int(value))
    return "other", cell_text(value)


def stored_cells(values: Sequence[object]) -> pa.StructArray:
    """Python values as a column that keeps the type of each. None and blank text are gaps."""
    lists: dict[str, list[object]] = defaultdict(lambda: [None] * len(values))
    for row, value in enumerate(values):
        if value is not None:
            name, stored = _field_of(value)
            lists[name][row] = stored
    fields = [
        tidy(pa.array(lists[name], type_)) if name in lists else pa.nulls(len(values), type_)
        for name, type_ in _FIELDS.items()
    ]
    empty = np.logical_and.reduce([mask(each.is_null()) for each in fields])
    return pa.StructArray.from_arrays(fields, list(_FIELDS), mask=pa.array(empty))


def filled_fields(cells: pa.Array) -> list[pa.Array]:
    """A column for each type that the cells have. A column of one type has only itself."""
    fields = cells.flatten() if pa.types.is_struct(cells.type) else [cells]
    return [each for each in fields if each.null_count < len(each)]


def text_cells(cells: pa.Array) -> pa.Array:
    """Every cell as text that reads back as the same value."""
    if is_text(cells):
        return cells
    texts = [pa.nulls(len(cells), pa.string())]
    for each in filled_fields(cells):
        if not is_text(each):
            encoded = each.dictionary_encode()
            spelled = pa.array(map(cell_text, encoded.dictionary.to_pylist()), pa.string())
            each = spelled.take(encoded.indices)
        texts.append(each)
    return pc.coalesce(*texts)


def in_one_type(cells: pa.StructArray) -> pa.Array:
    """Numbers, dates or booleans if all the cells are of that type, and otherwise text."""
    fields = filled_fields(cells)
    return fields[0] if len(fields) == 1 else text_cells(cells)


def has_fractions(cells: pa.StructArray) -> bool:
    """Whether any cell is stored as a number with decimals."""
    numbers = pc.struct_field(cells, "number")
    return bool(pc.not_equal(numbers, pc.floor(numbers)).true_count)


def lookalikes(cells: pa.StructArray) -> list[str]:
    """The cells of text that could be taken for a number, a date or a boolean."""
    texts = pc.struct_field(cells, "text").drop_null()
    return texts.filter(pc.match_substring_regex(texts, _LIKE_A_VALUE)).unique().to_pylist()
