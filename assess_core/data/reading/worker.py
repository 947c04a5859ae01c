"""The library calls that `isolation` runs in a process of their own.

Each reader yields messages: a "shape" to check against the limits, an "error" for the user, or a
"result". They are pickled, so cells keep their types. For a quick start, Assess is not imported.
"""

import json
import pickle
import re
import sys
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

Messages = Iterator[tuple[str, Any]]

# calamine reads an error cell as an empty one. Without these marks it reads the error's text.
_ERROR_MARKS = {
    b't="e"': (rb'(<(?:\w+:)?c\b[^>]* t=)"e"', rb'\1"str"'),
    b'value-type="error"': (rb'(?:office:string-value="" )?calcext:value-type="error"', b""),
}
_BETWEEN_VALUES = re.compile(r"(?:[\s,]+|//.*|```.*)*+")  # also comments and a chat's code fence


def _with_errors_as_text(path: Path) -> Path:
    if path.suffix not in (".xlsx", ".ods"):
        return path
    copy = path.with_stem("copy")
    with zipfile.ZipFile(path) as source, zipfile.ZipFile(copy, "w") as target:
        for part in source.infolist():
            content = source.read(part)
            for mark, (pattern, replacement) in _ERROR_MARKS.items():
                if part.filename.endswith(".xml") and mark in content:
                    content = re.sub(pattern, replacement, content)
            target.writestr(part.filename, content)
    return copy


def _first_table(workbook: Any, names: list[str]) -> str:
    """The first sheet with over ten rows and two columns, or else the closest to that."""
    scores = {}
    for name in names if len(names) > 1 else ():
        found = workbook.get_sheet_by_name(name, load_merged_cells=False)
        scores[name] = (found.height > 0) + (found.width > 1) * (1 + (found.height > 10))
        if scores[name] == 3:
            break
    return max(names, key=lambda name: scores.get(name, 0))


def sheet(path: Path, wanted: str | None) -> Messages:
    """The names of the sheets and of the chosen one, where its columns start, and those columns.

    `wanted` is a name or a number, None for the first table, or "" for no sheet.
    """
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    workbook = CalamineWorkbook.from_path(path if wanted == "" else _with_errors_as_text(path))
    sheets = [s for s in workbook.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
    names = [each.name for each in sheets]
    spellings = {str(number): name for number, name in enumerate(names, start=1)}
    spellings |= {name.strip().casefold(): name for name in names}
    visible = [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]
    chosen = _first_table(workbook, visible or names) if wanted is None else spellings.get(wanted)
    yield "result", [names, chosen]
    found = chosen and workbook.get_sheet_by_name(chosen, load_merged_cells=False)
    if found and found.height:
        yield "result", found.end and found.end[1] + 1 - found.width
        for column in zip(*found.iter_rows(), strict=True):
            yield "result", column


def statistical(path: Path, encoding: str | None) -> Messages:
    """Each variable's name, stored type, value labels and cells. Missing codes become gaps."""
    import pyreadstat

    read = getattr(pyreadstat, f"read_{path.suffix[1:]}")
    try:
        _, about = read(path, encoding=encoding, output_format="dict", metadataonly=True)
        yield "shape", [about.number_rows or 0, about.number_columns]
        columns, about = read(path, encoding=encoding, output_format="dict")
    except (pyreadstat.ReadstatError, UnicodeError) as error:
        if not re.search("encoding|character set|codec", str(error)):
            raise
        text = "The text in the file is not in the encoding that was expected."
        yield "error", {"text": text, "choices": ["encoding", "cp1252", "cp1250", "cp1251"]}
        return
    for name, cells in columns.items():
        stored = about.readstat_variable_types[name]
        labels = about.variable_value_labels.get(name, {})
        yield "result", [name, stored, labels, [c if c == c else None for c in cells]]


def _next_value(text: str, start: int) -> int:
    return next(_BETWEEN_VALUES.finditer(text, start)).end()


def _json_records(text: str) -> Iterator[Any]:
    """The values of JSON Lines, the items of an array, or those of an object's only array."""
    decoder, start, is_first = json.JSONDecoder(), _next_value(text, 0), True
    while start < len(text):
        value, end = decoder.raw_decode(text, start)
        start = _next_value(text, end)
        if is_first and start == len(text) and isinstance(value, dict):
            lists = [v for v in value.values() if isinstance(v, list) and v and type(v[0]) is dict]
            value = lists[0] if len(lists) == 1 else None
        yield from value if isinstance(value, list) else [value]
        is_first = False


def _flattened(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _list_columns(name: str, cells: list[Any]) -> Iterator[tuple[str, list[Any] | None]]:
    """One column of lists of labels, or one for each place in lists of one length, or None."""
    lists = [cell if isinstance(cell, list) else [cell] for cell in cells if cell is not None]
    if {type(item) for each in lists for item in each} == {str}:
        # An empty list is an answer, and no gap.
        yield name, [("; ".join(c) or "(no labels)") if isinstance(c, list) else c for c in cells]
        return
    size = len(lists[0])
    if not size or any(len(c) != size or {list, dict} & set(map(type, c)) for c in lists):
        yield name, None
        return
    for place in range(size):
        column = [cell[place] if isinstance(cell, list) else cell for cell in cells]
        yield f"{name}.{place}" if size > 1 else name, column


def _key_order(shapes: Iterable[tuple[str, ...]]) -> list[str]:
    """All the keys as the records order them, so that one that the first lacks is not put last."""
    order: list[str] = []
    for shape in sorted(shapes, key=len, reverse=True):
        known, before = set(order), None
        for key in () if known.issuperset(shape) else reversed(shape):
            if key not in known:
                order.insert(len(order) if before is None else order.index(before), key)
                known.add(key)
            before = key
    return order


def records(path: Path) -> Messages:
    """The name and cells of each column of JSON records. Nested keys are joined by full stops."""
    columns: dict[str, list[Any]] = {}
    shapes: dict[tuple[str, ...], None] = {}
    rows = 0
    try:
        for rows, record in enumerate(_json_records(path.read_text("utf-8")), start=1):
            if not isinstance(record, dict):
                text = (
                    "The JSON file is not a list of records. Write one object for each row, either "
                    'on a line of its own or in an array: {"truth": "yes", "model": "no"}.'
                )
                yield "error", {"text": text}
            flat = dict(_flattened(record))
            shapes[tuple(flat)] = None
            for name, value in flat.items():
                cells = columns.setdefault(name, [])
                cells += [None] * (rows - 1 - len(cells))
                cells.append(value)
            if rows % 1000 == 1:
                yield "shape", [rows, len(columns)]
    except json.JSONDecodeError as error:
        place = f"Line {error.lineno:,} of the file is not valid JSON, at character {error.colno:,}"
        yield "error", {"text": f"{place}. Correct that line, or remove it if it was cut short."}
    except (RecursionError, ValueError):
        yield "error", {"text": "The JSON file is nested too deeply, or has an endless number."}
    width, parents = 0, {name.rpartition(".")[0] for name in columns}
    yield "shape", [rows, len(columns)]
    for name in _key_order(shapes):
        cells = columns[name] + [None] * (rows - len(columns[name]))
        if name in parents and cells.count(None) == rows:
            continue  # null in place of a nested record
        has_lists = list in set(map(type, cells))
        for part, column in _list_columns(name, cells) if has_lists else [(name, cells)]:
            yield "shape", [rows, width := width + 1]
            yield "result", [part, column]


def main(reader: str, path: str, request: str) -> None:
    """Write a reader's messages, up to an error or a shape past the limits."""
    (most_rows, most_columns, most_cells), arguments = json.loads(request)
    read: Any = {"sheet": sheet, "statistical": statistical, "records": records}[reader]
    for kind, content in read(Path(path), **arguments):
        pickle.dump((kind, content), sys.stdout.buffer)
        rows, columns = content if kind == "shape" else (0, 0)
        too_large = rows > most_rows or columns > most_columns or rows * columns > most_cells
        if kind == "error" or too_large:
            return


if __name__ == "__main__":
    main(*sys.argv[1:])
