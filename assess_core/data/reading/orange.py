"""Orange's header: under the column names, a row of types and a row of roles."""

import re
from collections.abc import Sequence

import pyarrow as pa

from assess_core.data.cells import SURE_GAPS, without
from assess_core.data.reading.stages import RawTable

_TYPE = re.compile(r"c|continuous|d|discrete|s|string|text|t|time|basket", re.IGNORECASE)
_FLAG = re.compile(r"c|class|m|meta|i|ignore|w|weight", re.IGNORECASE)
_GAPS = pa.array([*SURE_GAPS, "~"])


def _flags(cell: str | None) -> list[str]:
    """The words of a role, without annotations such as unit=cm."""
    return [word.lower() for word in re.findall(r"(?:\\ |\S)+", cell or "") if "=" not in word]


def has_orange_header(rows: Sequence[Sequence[str | None]]) -> bool:
    """Whether the second and third rows hold nothing but Orange's types and roles."""
    if len(rows) < 4:
        return False
    types = [cell for cell in rows[1] if cell and " " not in cell]  # a space lists the categories
    flags = [flag for cell in rows[2] for flag in _flags(cell)]
    if not all(map(_TYPE.fullmatch, types)) or not all(map(_FLAG.fullmatch, flags)):
        return False
    # Single letters could be data, if they fill both rows.
    return any(len(word) > 1 for word in types + flags) or (bool(types) and not all(rows[2]))


def orange_table(columns: Sequence[pa.Array], separator: str | None) -> RawTable:
    """The table under such a header, with its categories and roles."""
    table = RawTable([], [], separator=separator, header_rows=3)
    for position, cells in enumerate(columns):
        name, type_, role = (cell or "" for cell in cells[:3].to_pylist())
        initials = {flag[0] for flag in _flags(role)}
        discrete = type_.lower() in ("d", "discrete") or " " in type_
        if discrete:
            table.declared[position] = "category"
        if "c" in initials and table.target is None:
            table.target = position
        elif initials:
            table.unused.append(position)
        table.names.append(name)
        table.columns.append(without(cells[3:], _GAPS))
    return table
