"""CSV and its relatives. Arrow splits the text; this module finds the separator and the width."""

import re
from collections import Counter
from contextlib import suppress
from itertools import dropwhile, pairwise
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from assess_core.data.cells import looks_numeric, tidy
from assess_core.data.limits import SPARE_ROWS, check_shape
from assess_core.data.options import SEPARATORS, ReadOptions
from assess_core.data.phrases import agree, count, quote
from assess_core.data.reading.headers import find_table
from assess_core.data.reading.stages import RawTable
from assess_core.errors import AssessError, Notice

Row: TypeAlias = csv.InvalidRow  # a row's `number`, its `text` and its `actual_columns`
_TOP_ROWS = 100
_QUOTED = rb'("(?:[^"]++|"")*+")'
_BLANK_LINE = rb"\n\r?\n|\r\r"
_END = "\x1a"  # the end-of-file mark, which is trimmed like a space


def _parse(data: bytes, separator: str, width: int) -> tuple[pa.Table, list[Row]]:
    """The rows that have `width` cells, as text, and the rows that do not."""
    names, ragged = list(map(str, range(width))), list[Row]()

    def set_aside(row: Row) -> str:
        ragged.append(row)
        return "skip"

    def read(block_size: int) -> pa.Table:
        ragged.clear()
        return csv.read_csv(
            pa.BufferReader(data),
            # With threads, Arrow does not number the rows.
            csv.ReadOptions(column_names=names, block_size=block_size, use_threads=False),
            csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=b'"' in data,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        )

    with suppress(pa.ArrowInvalid):  # small blocks are quick, but no row may be longer than one
        return read(max(2**22, width * 2**11)), ragged
    return read(len(data) + 1), ragged


def _without_padding(data: bytes, separator: str) -> bytes:
    """Remove the spaces that Arrow would keep: before an opening quote, or aligning columns."""
    if separator == " ":
        padding = rb"(?<![^\r\n]) +| ++(?![^\r\n])|(?<= ) +"
        return re.sub(rb"(?<!\S)%b|%b" % (_QUOTED, padding), rb"\1", data.replace(b"\t", b" "))
    start = rb"(?<![^\r\n%b])" % re.escape(separator.encode())
    padded = b'"' in data and re.search(rb'[\n%b] +"' % re.escape(separator.encode()), data)
    return re.sub(rb"%b *+%b" % (start, _QUOTED), rb"\1", data) if padded else data


def _top_rows(data: bytes, separator: str, skipped: int = 0) -> list[Row]:
    """Those of the first rows that have more than one cell."""
    line = rb'(?:[^"\r\n]++|"[^"]{0,100000}+"|")*+\r?\n?'
    lines = rb"(?:%b){0,%d}+" % (line, min(skipped + _TOP_ROWS, len(data)))
    top = next(re.finditer(lines, data))[0]
    whole_characters = top.decode(errors="ignore").encode()
    _, rows = _parse(_without_padding(whole_characters, separator) + b"\n", separator, 1)
    return [row for row in rows if skipped < row.number <= skipped + _TOP_ROWS]


def _usual_width(rows: list[Row]) -> tuple[int, int]:
    """How many rows have the commonest width, and that width."""
    widths = Counter(row.actual_columns for row in rows)
    return max(((times, width) for width, times in widths.items()), default=(0, 1))


def _has_number(row: Row, separator: str) -> bool:
    pieces = re.finditer(f'"[^"]*"|[^{re.escape(separator)}]+', row.text)
    return any(looks_numeric(piece[0].strip('" ')) for piece in pieces)


def _find_separator(data: bytes) -> str:
    """The sign that splits most rows alike. `csv.Sniffer` is misled by titles and long texts."""
    if hint := re.match(rb'"?sep=([,;|\t])', data):
        return hint[1].decode()
    top = data[:1_000_000]
    samples = {sign: _top_rows(top, sign) for sign in "\t;|, "}
    scores = {sign: _usual_width(rows) for sign, rows in samples.items()}
    best = max("\t;|,", key=lambda sign: scores[sign][0])  # a tie goes against the comma
    for sign in "\t;|":  # decimal commas can split rows just as evenly
        close = best == "," and scores[sign][0] >= 0.7 * scores[best][0] > 0
        if close and scores[sign][1] >= scores[best][1]:
            decimal = re.compile(rf'(?<![^{sign}])"?-?\d+,\d+ *"?(?![^{sign}])')
            best = sign if any(decimal.search(row.text) for row in samples[sign]) else best
    (rows, width), (spaced_rows, spaced_width) = scores[best], scores[" "]
    if not rows:
        lines = sum(bool(line.strip()) for line in top.splitlines()[:_TOP_ROWS])
        return " " if spaced_rows > lines / 2 else ","
    padded = sum(f"{best} " in f"{row.text} " or f" {best}" in row.text for row in samples[" "])
    spaced = spaced_rows > (rows if spaced_width > width and best == "," else 2 * rows)
    return " " if spaced and padded <= spaced_rows / 2 else best


def _table_width(top: list[Row], separator: str) -> int:
    """The usual width, or that of the header if most rows leave out their last, empty cells."""
    _, usual = _usual_width(top)
    widths = Counter(row.actual_columns for row in top)
    for row, below in pairwise(top):
        if row.actual_columns == usual:
            break
        above_data = below.number == row.number + 1 and _has_number(below, separator)
        if row.actual_columns > usual and (widths[row.actual_columns] > 1 or above_data):
            return int(row.actual_columns)
    return usual


def _fitted(row: Row, width: int, separator: str) -> str | None:
    """The row with empty cells added or removed at its end, or None if it has too many filled."""
    surplus = row.actual_columns - width
    if surplus <= 0:
        return str(row.text + separator * -surplus)
    kept, *dropped = row.text.rsplit(separator, surplus)
    return str(kept) if all(re.fullmatch(r'\s*("\s*")?\s*', cell) for cell in dropped) else None


def _lacks_first_name(header: Row, body: list[Row], separator: str) -> bool:
    """Whether a short header stands over R's row names. Any other short header is refused."""
    names, width = header.actual_columns, body[0].actual_columns
    if _has_number(header, separator) or not _has_number(body[0], separator):
        return False
    if all(_fitted(row, names, separator) is not None for row in body):
        return False
    firsts = [row.text.partition(separator)[0].strip('"') for row in body]
    split_decimals = all(map(str.isdigit, firsts)) and len(body) <= 20 and firsts[0] != "1"
    if names == width - 1 and len(set(firsts)) == len(firsts) and not split_decimals:
        return True
    raise AssessError(
        f"Row {header.number} of the file has {names} column names, but the rows below have "
        f"{width} cells. Name every column, and put quotation marks around values that hold "
        f"{quote(separator)}. If that row is a title, choose the row of the column names.",
        setting="header_row",
    )


def _repaired(row: Row, width: int, body: list[Row], separator: str) -> str:
    """A ragged row at the width of the table, whose first rows are `body`."""
    start = body[0].number if body else 0
    if row.number < start and (row.actual_columns > width or row.text.startswith("#")):
        title = row.text.replace('"', "")
        return f'"{title}"' + separator * (width - 1)
    is_header = row.number == start - 1 and row.actual_columns > 1
    if is_header and _lacks_first_name(row, body, separator):
        return str(separator + row.text)
    if (fitted := _fitted(row, width, separator)) is None:
        raise AssessError(
            f"Row {row.number:,} of the file has {row.actual_columns:,} cells, but the table has "
            f"{count(width, 'column')}. Put quotation marks around values that hold "
            f"{quote(separator)}, or choose another separator.",
            setting="separator",
        )
    return fitted


def _check_length(data: bytes, width: int) -> None:
    """Refuse too many rows before reading any."""
    end = b"\n" if b"\n" in data else b"\r"
    with suppress(AssessError):
        return check_shape(data.count(end) - SPARE_ROWS, width)
    text = np.frombuffer(data, np.uint8)  # line ends inside quotation marks start no row
    quoted = np.logical_xor.accumulate(text == ord('"'))
    return check_shape(int(np.count_nonzero((text == ord(end)) > quoted)) - SPARE_ROWS, width)


def _open_quotation(row: int) -> AssessError:
    return AssessError(
        f"A quotation mark in row {row:,} of the file is not closed, so the rows after it run "
        "together. Remove it or close it."
    )


def _check_swallowed_rows(grid: list[pa.Array], separator: str) -> None:
    """Two stray quotation marks make one cell of all the rows between them."""
    for cells in grid:
        for row in pc.indices_nonzero(pc.match_substring(cells, "\n"))[:1000].to_pylist():
            inner = cells[row].as_py().split("\n")[1:-1]
            whole_rows = all(line.count(separator) == len(grid) - 1 for line in inner)
            if whole_rows and len(inner) * (len(grid) - 1) >= 4:
                raise _open_quotation(row + 1)


def _short_rows(ragged: list[Row], grid: list[pa.Array], separator: str) -> list[Notice]:
    """Point out rows of data that end early. A few words are a footnote instead."""
    used = len(grid)
    while ragged and used and not len(tidy(grid[used - 1]).drop_null()):
        used -= 1
    short = [
        row.number
        for row in ragged
        if 1 < row.actual_columns < used
        and row.text.strip(f'{separator}" ')
        and (2 * row.actual_columns > len(grid) or _has_number(row, separator))
    ]
    if not (size := len(short)):
        return []
    text = (
        f"{count(size, 'row')} of the file {agree(size, 'has', 'have')} fewer cells than the "
        f"table has columns, {agree(size, 'namely', 'the first being')} row {short[0]:,}. "
        "The cells at the end were taken as gaps. Check that none is missing further left."
    )
    return [Notice(text, "short_rows")]


def read_delimited(data: bytes, options: ReadOptions) -> RawTable:
    """Read a table from UTF-8 text."""
    if not data or data.isspace():
        raise AssessError("The file is empty. Check that it is the right one.")
    separator = SEPARATORS.get(options.separator or "", options.separator) or _find_separator(data)
    skipped = (options.header_row or 1) - 1
    top = _top_rows(data, separator, skipped)
    width = _table_width(top, separator)
    check_shape(1, width)
    _check_length(data, width)
    quoted, data = b'"' in data, _without_padding(data, separator)
    if quoted:  # this last row goes missing only if a quotation is never closed
        data += f"\n{separator * (width - 1)}{_END}".encode()
    table, ragged = _parse(data, separator, width)
    size = len(table) + len(ragged)
    if quoted and ((ragged and ragged[-1].number == size) or table[-1][-1].as_py() != _END):
        raise _open_quotation(size)
    body = list(dropwhile(lambda row: row.actual_columns != width or row.text[:2] == "# ", top))
    if ragged:
        texts = [
            _repaired(row, width, body, separator) if row.number > skipped else "" for row in ragged
        ]
        repaired, _ = _parse("\n".join([*texts, ""]).encode(), separator, width)
        was_ragged = np.isin(np.arange(size) + 1, [row.number for row in ragged])
        file_order = np.argsort(np.argsort(was_ragged, kind="stable"))
        table = pa.concat_tables([table, repaired]).take(file_order)
    pieces = table.columns[::-1]
    del table  # so that each column's pieces are freed as soon as they are joined
    grid = [pieces.pop().combine_chunks() for _ in range(width)]
    if quoted:
        _check_swallowed_rows(grid, separator)
    found = find_table(grid, options, separator)
    if found.empty_rows and re.search(_BLANK_LINE, data.rstrip(f"\r\n{separator}{_END}".encode())):
        found.empty_rows = ()  # blank lines space a file out, and are no rows
    below = [row for row in ragged if body and row.number >= body[0].number + found.header_rows]
    found.notices += _short_rows(below, grid, separator)
    return found
