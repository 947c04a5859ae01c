"""Finding the column names of a text file or a sheet, under any title and above any row of units.

Orange's types and roles are read here too: in rows under the names, or before them, as in cD#class.
"""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import dropwhile
from statistics import median_low
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from assess_core.data.cells import (
    NUMBER,
    NUMBER_GAPS,
    SURE_GAPS,
    blank_rows,
    filled_fields,
    is_text,
    keep_rows,
    looks_numeric,
    mask,
    text_cells,
    tidy,
    without,
)
from assess_core.data.column_names import is_id_name
from assess_core.data.options import ReadOptions, choices_of
from assess_core.data.phrases import agree, count, listing
from assess_core.data.reading.stages import RawTable
from assess_core.errors import AssessError, Choice, Notice

Row = Sequence[str | None]
_TOP_ROWS = 200
_EDGE_COLUMNS = 100  # a wide table is judged by its first and last columns
_RULE = re.compile(r":?[-=_]{3,}:?")  # as under the names of a Markdown table
_VALUE = re.compile(NUMBER.pattern + r"|\d{1,4}[-/.]\d\d?[-/.]\d{1,4}([ T].*)?")
_ORANGE_TYPE = re.compile(r"c|continuous|d|discrete|s|string|text|t|time|basket", re.IGNORECASE)
_ORANGE_FLAG = re.compile(r"c|class|m|meta|i|ignore|w|weight", re.IGNORECASE)
_ORANGE_ROLE = "(?:class|meta|ignore|weight|[cmiw])"
_ORANGE_PREFIX = re.compile(rf"([CDTS]{_ORANGE_ROLE}?|{_ORANGE_ROLE}[CDTS]?)#([^\s_].*)")
_ORANGE_GAPS = pa.array([*SURE_GAPS, "~"])


def _texts(cells: pa.Array, first: int, rows: int) -> Row:
    return text_cells(cells.slice(first, rows)).to_pylist()


def _filled(row: Row) -> int:
    return sum(cell is not None for cell in row)


def _is_value(cell: str | None) -> bool:
    """A number or a date, which a name seldom is."""
    return bool(cell and _VALUE.fullmatch(cell))


class _Evidence(NamedTuple):
    """How a row's cells compare with the columns below them."""

    words: int  # words above numbers
    numbers: int  # numbers above numbers
    new: int  # words that the categories below lack
    recurring: int  # words that appear below too


def _evidence(row: Row, below: Sequence[Row]) -> _Evidence:
    words = numbers = new = recurring = 0
    below = [other for other in below if other != row]  # a header may be pasted in again
    for position, cell in enumerate(row):
        column = [c for other in below if (c := other[position]) and c not in NUMBER_GAPS]
        if cell is None or cell in NUMBER_GAPS or not column:
            continue
        if sum(map(_is_value, column)) >= 0.7 * len(column):
            numbers += _is_value(cell)
            words += not _is_value(cell)
        elif cell in column:
            recurring += 1
        elif len(set(column)) <= len(column) / 2:
            new += 1
    return _Evidence(words, numbers, new, recurring)


def _is_header(row: Row, below: Sequence[Row]) -> bool:
    words, numbers, new, recurring = _evidence(row, below)
    cells = [cell for cell in row if cell is not None]
    if words:
        return words > recurring or not numbers
    if not numbers:
        return new >= recurring
    if row[0] and is_id_name(row[0]) and not recurring and not any(map(str.isdigit, row[0])):
        return True
    # Names may be numbers: the 0, 1, 2 of a script, or years or wavelengths beside a "class".
    counting = [[str(n) for n in range(start, start + len(cells))] for start in (0, 1)]
    if cells in counting and not any(other == row for other in below):
        fractions = any(cell and "." in cell for other in below for cell in other)
        return len(cells) > 3 or (cells == counting[0] and fractions)
    steps = np.diff(
        [float(cell) for cell in cells if re.fullmatch(r"-?[0-9]{1,20}(\.[0-9]+)?", cell)][:50]
    )
    return new > recurring and bool((steps > 0).all() or (steps < 0).all())


def _table_start(rows: Sequence[Row]) -> int:
    """The first row that is as wide as the table, or the row of names just above it."""
    used = [position for position, row in enumerate(rows) if _filled(row)]
    uncommented = list(dropwhile(lambda position: (rows[position][0] or "")[:2] == "# ", used))
    if uncommented and not any(map(looks_numeric, rows[uncommented[0]])):
        used = uncommented  # otherwise the last comment may hold the names
    width = median_low([_filled(rows[position]) for position in used[len(used) // 2 :]])
    wide = [position for position in used if _filled(rows[position]) >= width]
    start = wide[0]
    # Lines such as "Author, Ann" can be as wide as a narrow table. A blank row ends them.
    for position in wide[1:10]:
        if not _filled(rows[position - 1]) and not any(map(_is_value, rows[position])):
            words, _, new, recurring = _evidence(rows[position], rows[position + 1 :])
            above = _evidence(rows[start], rows[position + 1 :])
            if (
                words + new > recurring
                and _filled(rows[position]) >= _filled(rows[start])
                and (words or not above.words)
            ):
                start = position
                break
    upper, lower = rows[start], rows[min(start + 1, len(rows) - 1)]
    if len(set(upper)) <= len(upper) / 2 < len(set(lower) - {None}) == len(lower) and _is_units(
        lower, rows[start + 2 :]
    ):
        return start + 1  # the upper row heads groups of columns
    if not _is_header(rows[start], rows[start + 1 :]):
        for position in reversed(used[: used.index(start)]):
            row = rows[position]
            if _filled(row) < 2 and not any(map(looks_numeric, row)):
                break
            start = position
            if _is_header(row, rows[position + 1 :]):
                break
    return start


def _is_units(row: Row, below: Sequence[Row]) -> bool:
    words, numbers, _, recurring = _evidence(row, below)
    measured = any(cell and re.match(r"[<>≤≥~]\s?\d|\d+[.,]\d|\d+\s?[±(*]", cell) for cell in row)
    return words > 0 and not numbers and not recurring and not measured


def _are_names(names: Row) -> bool:
    return all(names) and len(set(names)) == len(names)


def _joined(upper: Row, lower: Row) -> list[str]:
    """One name from two rows. A name that recurs in the lower takes the heading above it."""
    names, heading, times = [], None, Counter(lower)
    for above, name in zip(upper, lower, strict=True):
        heading = above or heading
        headed = name and times[name] > 1 and heading not in (None, name)
        names.append(f"{heading} {name}" if headed else name or above or "")
    return names


def _is_two_row_header(upper: Row, lower: Row, below: Sequence[Row]) -> bool:
    """Whether neither row names every column, and the two together do."""
    used = [p for p in range(len(upper)) if any(row[p] for row in (upper, lower, *below))]
    used = used if upper[used[0]] or lower[used[0]] else used[1:]  # an index has no name
    top, bottom = ([row[place] for place in used] for row in (upper, lower))
    if _filled(top) < 2 or _are_names(top) or _are_names(bottom):
        return False
    words, numbers, new, recurring = _evidence(lower, below)
    spans_both = any(a == b and a and not _is_value(a) for a, b in zip(top, bottom, strict=True))
    is_header = words + new > 0 and not recurring and (spans_both or not numbers)
    return is_header and _are_names(_joined(top, bottom))


def _upper_row(rows: Sequence[Row], start: int, options: ReadOptions) -> int | None:
    """The first of two rows of names, one of which is `start`."""
    if options.header == "no" or options.repeated_names:
        return None
    above = [] if options.header_row or not start else [start - 1]
    for upper in [*above, *([] if options.units_row else [start])]:
        if upper + 2 < len(rows) and _is_two_row_header(
            rows[upper], rows[upper + 1], rows[upper + 2 :]
        ):
            return upper
    return None


def _repeats_of(header: int, columns: Sequence[pa.Array]) -> np.ndarray:
    """The later rows that equal the header, as where several files were pasted together."""
    same = np.arange(len(columns[0])) > header
    for cells in columns:
        if cells[header].is_valid and same.any():
            same &= np.any([mask(pc.equal(e, e[header])) for e in filled_fields(cells)], axis=0)
    return same


def _orange_flags(cell: str | None) -> list[str]:
    """The words of a role, without annotations such as unit=cm."""
    return [word.lower() for word in re.findall(r"(?:\\ |\S)+", cell or "") if "=" not in word]


def _has_orange_header(rows: Sequence[Sequence[str | None]]) -> bool:
    """Whether the second and third rows hold nothing but Orange's types and roles."""
    if len(rows) < 4:
        return False
    types = [cell for cell in rows[1] if cell and " " not in cell]  # a space lists the categories
    flags = [flag for cell in rows[2] for flag in _orange_flags(cell)]
    if not all(map(_ORANGE_TYPE.fullmatch, types)) or not all(map(_ORANGE_FLAG.fullmatch, flags)):
        return False
    # Single letters could be data, if they fill both rows.
    return any(len(word) > 1 for word in types + flags) or (bool(types) and not all(rows[2]))


def _declare(table: RawTable, position: int, roles: Collection[str], *, discrete: bool) -> None:
    """`roles` are the initials of class, meta, ignore and weight."""
    cells = text_cells(table.columns[position]) if discrete else table.columns[position]
    table.columns[position] = without(cells, _ORANGE_GAPS) if is_text(cells) else cells
    if discrete:
        table.declared[position] = "category"
    if "c" in roles and table.target is None:
        table.target = position
    elif roles:
        table.unused.append(position)
    if "w" in roles and table.weight is None:
        table.weight = position


def _orange_table(columns: Sequence[pa.Array], separator: str | None) -> RawTable:
    """The table under a header of three rows, with its categories and roles."""
    table = RawTable([], [], separator=separator, header_rows=3)
    for position, cells in enumerate(columns):
        name, type_, role = (cell or "" for cell in _texts(cells, 0, 3))
        table.add(name, cells[3:])
        discrete = type_.lower() in ("d", "discrete") or " " in type_
        _declare(table, position, {flag[0] for flag in _orange_flags(role)}, discrete=discrete)
    return table


def _with_orange_flags(table: RawTable) -> RawTable:
    """Take the flags off the names and follow them. A lone "C#skill" is just a name."""
    found = {
        place: m for place, name in enumerate(table.names) if (m := _ORANGE_PREFIX.fullmatch(name))
    }
    has_role = any(not match[1].isupper() for match in found.values())
    if has_role or len(found) > max(len(table.names) / 2, 1):
        for place, match in found.items():
            table.names[place] = match[2]
            _declare(table, place, set(match[1].strip("CDTS")[:1]), discrete="D" in match[1])
    return table


def find_table(grid: Sequence[pa.Array], options: ReadOptions, separator: str | None) -> RawTable:
    """Split the cells of a text file or a sheet into column names and data."""
    columns = list(map(tidy, grid))
    used = [position for position, cells in enumerate(columns) if cells.null_count < len(cells)]
    empty = blank_rows(columns)
    keep = ~empty
    if options.header_row and not keep[options.header_row - 1 : options.header_row].any():
        raise AssessError(
            f"Row {options.header_row:,} is empty. Choose the row of the column names.",
            setting="header_row",
        )
    if not used:
        raise AssessError("The file holds no data. Check that it is the right one.")
    columns = columns[used[0] : used[-1] + 1]
    top = options.header_row - 1 if options.header_row else int(keep.argmax())
    judged = columns
    if len(columns) > 2 * _EDGE_COLUMNS:
        judged = columns[:_EDGE_COLUMNS] + columns[-_EDGE_COLUMNS:]
    rows = list(zip(*(_texts(cells, top, _TOP_ROWS) for cells in judged), strict=True))
    if options.header != "no" and options.units_row is None and _has_orange_header(rows):
        return _orange_table([cells[top:] for cells in columns], separator)
    start = 0 if options.header_row or not any(map(_filled, rows)) else _table_start(rows)
    upper = _upper_row(rows, start, options) if any(map(_filled, rows)) else None
    start = start if upper is None else upper + 1
    header, first, below = top + start, rows[start], rows[start + 1 :]
    keep[:header] = False

    stated = options.header or ("yes" if options.header_row or upper is not None else None)
    notices: list[Notice] = []

    def table() -> RawTable:
        places = np.cumsum(keep)[header:][empty[header:]].tolist()
        found = RawTable([], [], notices, separator=separator, empty_rows=places)
        for name, cells in zip(names, keep_rows(columns, keep), strict=True):
            found.add(name, cells)
        return found

    if stated == "no" or (stated is None and not _is_header(first, below)):
        names = [""] * len(columns)
        if stated is None:
            text = (
                "The file has no row of column names: its first row looks like data and was kept. "
                "The columns are called “column 1”, “column 2” and so on."
            )
            notices.append(Notice(text, "no_header", choices=choices_of("header", "yes")))
        return table()

    names = [_texts(cells, header, 1)[0] or "" for cells in columns]
    if upper is not None:
        names = _joined([_texts(cells, header - 1, 1)[0] for cells in columns], names)
        text = f"The column names were put together from rows {header:,} and {header + 1:,}."
        alone = Choice(
            "Use the lower row alone", {"header_row": header + 1, "repeated_names": "number"}
        )
        notices.append(Notice(text, "two_header_rows", choices=(alone,)))
    if all(re.fullmatch("'.*'|", name) for name in names):  # the file quotes with apostrophes
        names = [name[1:-1] for name in names]
        columns = [
            tidy(pc.replace_substring_regex(text_cells(c), "^'(.*)'$", r"\1")) for c in columns
        ]
    keep[header] = False
    if stated is None and any(map(_is_value, first)) and not _evidence(first, below).words:
        text = (
            f"The first row ({listing(names, most=4)}) was taken for the column names, although it "
            "holds numbers."
        )
        undo = choices_of("header", "no")
        notices.append(Notice(text, "numeric_header", values=tuple(names[:4]), choices=undo))
    repeats = _repeats_of(header, columns)
    if size := int(repeats.sum()):
        keep &= ~repeats
        text = (
            f"The column names appear again in {count(size, 'later row')}, as when files are "
            f"pasted together. {agree(size, 'That row was', 'Those rows were')} left out."
        )
        notices.append(Notice(text, "header_again"))
    if below and all(_RULE.fullmatch(cell) for cell in below[0] if cell):
        keep[header + 1] = False
    under = [p for p in range(start + 1, len(rows)) if keep[top + p]]
    if options.units_row == "drop" and under:
        keep[top + under[0]] = False
    elif options.units_row is None:
        for position in under[:2]:  # survey tools write two such rows
            if not _is_units(rows[position], [rows[p] for p in under if p > position]):
                break
            keep[top + position] = False
            cells = tuple(filter(None, rows[position]))
            text = (
                f"Row {top + position + 1} of the file ({listing(cells, most=4)}) "
                "looks like units or remarks and was left out."
            )
            undo = choices_of("units_row", "keep")
            notices.append(Notice(text, "units_row", values=cells[:4], choices=undo))
    above = (" ".join(filter(None, row)) for row in rows[: start if upper is None else upper])
    return _with_orange_flags(replace(table(), titles=list(filter(None, above))))
