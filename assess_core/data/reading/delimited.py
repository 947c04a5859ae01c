"""Splitting CSV and its relatives into a grid of text."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice, pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from assess_core.data.cells import looks_numeric, tidy
from assess_core.data.limits import MAX_COLUMNS, check_shape
from assess_core.data.options import SEPARATORS, ReadOptions
from assess_core.data.phrases import agree, count, quote
from assess_core.data.reading.headers import find_table
from assess_core.data.reading.tables import RawTable
from assess_core.errors import AssessError, Notice

_TOP_ROWS = 100
_LONG_LINE = 1_000_000
_SPARE_ROWS = 1000  # for titles and blank rows
_CELLS_AT_ONCE = 500_000
_DECIMAL_COMMA = re.compile(r"-?\d+,\d+\s*")
_END = "\0"  # no text file holds it, so it goes missing only inside an open quotation

csv.field_size_limit(2**31 - 1)  # a cell may hold a whole document


def _lines(data: bytes) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8", errors="ignore", newline="")


def _records(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    if separator == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _usual_width(records: Iterable[list[str]]) -> tuple[int, int]:
    """How many rows have the commonest width above one, and that width."""
    widths = Counter(len(record) for record in records if len(record) > 1)
    return max(((rows, width) for width, rows in widths.items()), default=(0, 1))


def _find_separator(data: bytes) -> str:
    """The sign that splits most rows alike. `csv.Sniffer` is misled by titles and long texts."""
    if hint := re.match(rb'"?sep=([,;|\t])', data):
        return hint[1].decode()
    top = data[:1_000_000]
    samples = {s: list(islice(_records(_lines(top), s), _TOP_ROWS)) for s in SEPARATORS.values()}
    scores = {sign: _usual_width(records) for sign, records in samples.items()}
    best = max("\t;|,", key=lambda sign: scores[sign][0])  # a tie goes against the comma
    for sign in "\t;|":  # decimal commas can split rows just as evenly
        close = best == "," and scores[sign][0] >= 0.7 * scores[best][0] > 0
        cells = (cell for record in samples[sign] if len(record) > 1 for cell in record)
        if (
            close
            and scores[sign][1] >= scores[best][1]
            and any(map(_DECIMAL_COMMA.fullmatch, cells))
        ):
            best = sign
    (rows, width), (spaced_rows, spaced_width) = scores[best], scores[" "]
    if not rows or not spaced_rows:
        return " " if spaced_rows > sum(map(bool, samples[" "])) / 2 else best if rows else ","
    padded = (
        sum(any(best in (c[:1], c[-1:]) for c in row) for row in samples[" "]) > spaced_rows / 2
    )
    spaced = spaced_rows > rows and (
        (spaced_width > width and best == ",") or spaced_rows > 2 * rows
    )
    return " " if spaced and not padded else best


def _width(top: list[list[str]]) -> int:
    """The table's width: the usual one, unless most rows leave out their last, empty cells."""
    _, usual = _usual_width(top)
    widths = Counter(map(len, top))
    for record, following in pairwise([*top, []]):
        if len(record) == usual:
            break
        if len(record) > usual and (widths[len(record)] > 1 or any(map(looks_numeric, following))):
            return len(record)
    return usual


def _has_row_names(body: list[list[str]]) -> bool:
    """Whether the first cells could be R's row names, rather than the front of split decimals."""
    firsts = [record[0] for record in body]
    counted = all(cell.isdigit() for cell in firsts)
    return len(set(firsts)) == len(firsts) and (not counted or len(body) > 20 or firsts[0] == "1")


def _align_top(top: list[list[str]], width: int, separator: str) -> int:
    """Mend the titles and the header, and return the position of the first full row."""
    full = [position for position, record in enumerate(top) if len(record) == width] or [0]
    uncommented = [position for position in full if not "".join(top[position][:1]).startswith("# ")]
    first = full[0]
    if uncommented and not any(map(looks_numeric, top[uncommented[0]])):
        first = uncommented[0]  # else the last comment holds the names
    for position, record in enumerate(top[:first]):
        if len(record) > width or "".join(record[:1]).startswith("#"):
            top[position] = [separator.join(record)]
    names, body = top[first - 1] if first else [], [record for record in top[first:] if record]
    if len(names) < 2 or any(map(looks_numeric, names)) or not any(map(looks_numeric, body[0])):
        return first
    if not any(cell.strip() for record in body for cell in record[len(names) :]):
        return first
    if len(names) == width - 1 and _has_row_names(body):
        names.insert(0, "")
        return first
    raise AssessError(
        f"Row {first} of the file has {len(names)} column names, but the rows below have {width} "
        f"cells. Name every column, and put quotation marks round values that hold "
        f"{quote(separator)}. If that row is a title, choose the row of the column names.",
        setting="header_row",
    )


class _Rows:
    """Collects records of any width into columns."""

    def __init__(self, width: int, separator: str, first_full: int) -> None:
        self.width, self.separator, self.first_full = width, separator, first_full
        self.chunks: list[list[pa.Array]] = [[] for _ in range(width)]
        self.size = 0
        self.short: dict[int, int] = {}  # the widths of the rows that end early

    def add(self, records: Iterable[list[str]]) -> None:
        fitted = map(self._fit, records)
        while batch := list(islice(fitted, _CELLS_AT_ONCE // self.width)):
            check_shape(self.size, self.width, spare_rows=_SPARE_ROWS)
            for chunks, cells in zip(self.chunks, zip(*batch, strict=True), strict=True):
                chunks.append(pa.array(cells, pa.string()))

    def _fit(self, record: list[str]) -> list[str]:
        self.size += 1
        if record and record[-1].endswith(_END):
            raise _open_quotation(self.size)
        if len(record) == self.width:
            return record
        if any(cell.strip() for cell in record[self.width :]):
            raise AssessError(
                f"Row {self.size:,} of the file has {len(record):,} cells, but the table has "
                f"{count(self.width, 'column')}. Put quotation marks round values that hold "
                f"{quote(self.separator)}, or choose another separator.",
                setting="separator",
            )
        # A few words are a footnote, which is reported on its own.
        data = 2 * len(record) > self.width or any(map(looks_numeric, record))
        if (
            data
            and 1 < len(record) < self.width
            and self.size > self.first_full
            and "".join(record).strip()
        ):
            self.short[self.size] = len(record)
        return (record + [""] * self.width)[: self.width]


def _open_quotation(row: int) -> AssessError:
    return AssessError(
        f"A quotation mark in row {row:,} of the file is not closed, so the rows after it run "
        "together. Remove it or close it."
    )


def _regular_rows(data: bytes, start: int, width: int, separator: str) -> pa.Table | None:
    """The rest of the file at Arrow's speed, or None if it needs the forgiving reader."""
    quoted = b'"' in data
    if separator == " " or start >= len(data):
        return None
    padded_quote = re.escape(separator.encode()) + b' +"(?!")'
    if quoted and (data.count(b'"') % 2 or (b' "' in data and re.search(padded_quote, data))):
        return None
    names = [str(position) for position in range(width)]
    try:
        return pyarrow.csv.read_csv(
            pa.BufferReader(pa.py_buffer(data)[start:]),
            pyarrow.csv.ReadOptions(column_names=names, block_size=max(2**22, width * 2**11)),
            pyarrow.csv.ParseOptions(
                delimiter=separator, newlines_in_values=quoted, ignore_empty_lines=False
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()), check_utf8=False
            ),
        )
    except pa.ArrowInvalid:
        return None


def _check_swallowed_rows(grid: list[pa.Array], separator: str) -> None:
    """Two stray quotation marks make one cell of all the rows between them."""
    for cells in grid:
        for row in pc.indices_nonzero(pc.match_substring(cells, "\n"))[:1000].to_pylist():
            inner = cells[row].as_py().split("\n")[1:-1]
            whole_rows = all(line.count(separator) == len(grid) - 1 for line in inner)
            if whole_rows and len(inner) * (len(grid) - 1) >= 4:
                raise _open_quotation(row + 1)


class _Lines:
    """The lines of a file and then `_END`, with a count of the bytes that have been taken."""

    def __init__(self, data: bytes, separator: str) -> None:
        self.data, self.separator, self.taken = data, separator, 0

    def __iter__(self) -> Iterator[str]:
        for line in _lines(self.data):
            if len(line) > _LONG_LINE:  # refuse it before it becomes millions of strings
                start = re.sub(r'"[^"]*"?', "x", line[: 10 * _LONG_LINE])
                check_shape(1, len(start.split(self.separator.strip(" ") or None, MAX_COLUMNS)))
            self.taken += len(line.encode())
            yield line
        yield _END


def _check_length(data: bytes, width: int) -> None:
    """Refuse too many rows before reading any."""
    end = b"\n" if b"\n" in data else b"\r"
    try:
        check_shape(data.count(end), width, spare_rows=_SPARE_ROWS)
    except AssessError:  # line ends inside quotation marks start no row
        cells = np.frombuffer(data, np.uint8)
        inside = np.logical_xor.accumulate(cells == ord('"'))
        check_shape(
            int(np.count_nonzero((cells == ord(end)) > inside)), width, spare_rows=_SPARE_ROWS
        )


def _read_rows(data: bytes, separator: str, skipped: int) -> _Rows:
    """The top of the file, where titles stand, is read forgivingly, and the rest at speed."""
    lines = _Lines(data, separator)
    records = (record for record in _records(lines, separator) if record != [_END])
    above = sum(1 for _ in islice(records, skipped))
    top = list(islice(records, _TOP_ROWS)) or [[]]
    if _END in "".join(top[-1]):
        raise _open_quotation(above + len(top))
    width = _width(top)
    check_shape(1, width)
    _check_length(data, width)
    rows = _Rows(width, separator, above + _align_top(top, width, separator))
    rows.add(chain([[]] * above, top))
    rest = _regular_rows(data, lines.taken, width, separator)
    if rest is None:
        rows.add(records)
    else:
        for chunks, cells in zip(rows.chunks, rest.columns, strict=True):
            chunks.extend(cells.chunks)
    return rows


def read_delimited(data: bytes, options: ReadOptions, *, separator: str | None = None) -> RawTable:
    """Read UTF-8 text. A given `separator` says that Assess itself wrote it, from a sheet."""
    if not data or data.isspace():
        raise AssessError("The file is empty. Check that it is the right one.")
    chosen = options.separator and SEPARATORS.get(options.separator, options.separator)
    sign = separator or chosen or _find_separator(data)
    rows = _read_rows(data, sign, (options.header_row or 1) - 1)
    # Each column's pieces are freed as soon as they are joined.
    grid = [pa.concat_arrays(rows.chunks.pop()) for _ in range(rows.width)][::-1]
    if separator is None and b'"' in data:
        _check_swallowed_rows(grid, sign)
    table = find_table(grid, options, None if separator else sign)
    used = rows.width
    while rows.short and used and not len(tidy(grid[used - 1]).drop_null()):
        used -= 1
    if short := [row for row, width in rows.short.items() if width < used]:
        size = len(short)
        text = (
            f"{count(size, 'row')} of the file {agree(size, 'has', 'have')} fewer cells than the "
            f"table has columns, {agree(size, 'namely', 'the first being')} row {short[0]:,}. "
            "The cells at the end were taken as gaps. Check that none is missing further left."
        )
        table.notices = [*table.notices, Notice(text, "short_rows")]
    return table
