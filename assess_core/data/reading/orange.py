"""Orange's types and roles: in rows under the names, or before them, as in cD#class."""

import re
from collections.abc import Collection, Sequence

import pyarrow as pa

from assess_core.data.cells import SURE_GAPS, without
from assess_core.data.reading.stages import RawTable

_TYPE = re.compile(r"c|continuous|d|discrete|s|string|text|t|time|basket", re.IGNORECASE)
_FLAG = re.compile(r"c|class|m|meta|i|ignore|w|weight", re.IGNORECASE)
_ROLE = "(?:class|meta|ignore|weight|[cmiw])"
_PREFIX = re.compile(rf"([CDTS]{_ROLE}?|{_ROLE}[CDTS]?)#([^\s_].*)")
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


def _declare(table: RawTable, position: int, roles: Collection[str], *, discrete: bool) -> None:
    """`roles` are the initials of class, meta, ignore and weight."""
    table.columns[position] = without(table.columns[position], _GAPS)
    if discrete:
        table.declared[position] = "category"
    if "c" in roles and table.target is None:
        table.target = position
    elif roles:
        table.unused.append(position)
    if "w" in roles and table.weight is None:
        table.weight = position


def orange_table(columns: Sequence[pa.Array], separator: str | None) -> RawTable:
    """The table under a header of three rows, with its categories and roles."""
    table = RawTable([], [], separator=separator, header_rows=3)
    for position, cells in enumerate(columns):
        name, type_, role = (cell or "" for cell in cells[:3].to_pylist())
        table.add(name, cells[3:])
        discrete = type_.lower() in ("d", "discrete") or " " in type_
        _declare(table, position, {flag[0] for flag in _flags(role)}, discrete=discrete)
    return table


def with_orange_flags(table: RawTable) -> RawTable:
    """Take the flags off the names and follow them. A lone "C#skill" is just a name."""
    found = {place: m for place, name in enumerate(table.names) if (m := _PREFIX.fullmatch(name))}
    has_role = any(not match[1].isupper() for match in found.values())
    if has_role or len(found) > max(len(table.names) / 2, 1):
        for place, match in found.items():
            table.names[place] = match[2]
            _declare(table, place, set(match[1].strip("CDTS")[:1]), discrete="D" in match[1])
    return table
