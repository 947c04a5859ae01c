"""Excel and OpenDocument workbooks, read by calamine."""

import io
import zipfile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from assess_core.data import limits
from assess_core.data.cells import mask
from assess_core.data.options import ReadOptions, choices_of
from assess_core.data.phrases import count, listing, quote
from assess_core.data.reading.headers import find_table
from assess_core.data.reading.isolation import run_worker
from assess_core.data.reading.sheet_layout import SheetLayout, read_layout
from assess_core.data.reading.stages import RawTable
from assess_core.data.reading.stored import stored_cells
from assess_core.errors import AssessError, Choice, Notice

WORKBOOK = rb"PK\x03\x04|\xd0\xcf\x11\xe0"
_MAIN_PARTS = {"xl/workbook.xml": ".xlsx", "xl/workbook.bin": ".xlsb", "content.xml": ".ods"}
_MOST_SHEETS = 5  # that are offered as choices


def _suffix(data: bytes) -> str:
    """Which kind of workbook this is. An archive that is none, or too large, is refused."""
    if not data.startswith(b"PK"):
        return ".xls"
    parts = zipfile.ZipFile(io.BytesIO(data)).infolist()
    limits.check_unpacked_size(sum(part.file_size for part in parts))
    for part in parts:
        if suffix := _MAIN_PARTS.get(part.filename.lower().replace("\\", "/")):
            return suffix
    raise AssessError(
        "The file is a ZIP archive or a document, not an Excel or OpenDocument workbook. "
        "Unpack it, or export the table as CSV, and use that file."
    )


def list_sheets(data: bytes) -> tuple[str, ...]:
    """The names of a workbook's sheets."""
    (names, _), *_ = run_worker("sheet", data, _suffix(data), wanted="")
    return tuple(names)


def _with_errors(grid: list[pa.Array], layout: SheetLayout, left: int) -> list[pa.Array]:
    """The error cells as their text."""
    columns = list(grid)
    for column, errors in layout.errors.items():
        if 0 <= (place := column - left) < len(grid):
            texts = stored_cells([errors.get(row) for row in range(len(grid[place]))])
            columns[place] = pc.coalesce(texts, grid[place])
    return columns


def _first_full_row(filled: np.ndarray) -> int:
    """The first row that is about as wide as the table, which is no title."""
    widths = filled.sum(axis=0)
    return int(np.argmax(widths > 0.6 * np.median(widths[widths > 0])))


def _unmerged(
    grid: list[pa.Array], filled: np.ndarray, layout: SheetLayout, left: int
) -> list[pa.Array]:
    """A merged value holds for every cell that it covers.

    Titles, headings and footnotes are not spread sideways, where they would look like rows.
    """
    columns, first = list(grid), _first_full_row(filled)
    sources: dict[tuple[int, int], np.ndarray] = {}  # of rows, from one column into another
    for top, start, bottom, end in layout.merged:
        start, end = max(start - left, -1), min(end - left, len(grid) - 1)
        if not 0 <= start <= end or top >= filled.shape[1] or not filled[start, top]:
            continue
        in_data = top > first and filled[:, top].sum() > 1
        for place in range(start, (end if in_data else start) + 1):
            if (start, place) not in sources:
                sources[start, place] = np.full(filled.shape[1], -1, np.int32)
            sources[start, place][top : bottom + 1] = top
    for (start, place), rows in sources.items():
        spread = grid[start].take(pa.array(rows, mask=rows < 0))
        columns[place] = pc.coalesce(columns[place], spread)
    return columns


def _hidden_rows(filled: np.ndarray, layout: SheetLayout) -> np.ndarray:
    """Which rows under the column names are hidden, and not empty."""
    rows = np.arange(filled.shape[1])
    return np.isin(rows, layout.hidden) & filled.any(axis=0) & (rows > _first_full_row(filled))


def _hidden_notices(sheet: str, size: int, layout: SheetLayout, rule: str | None) -> list[Notice]:
    """A filter may be meant to choose the rows, or may have been left on, so Assess asks."""
    if not size or rule:
        return []
    if layout.filtered:
        raise AssessError(
            f"A filter hides {count(size, 'row')} of the sheet {quote(sheet)}.",
            choices=choices_of("hidden_rows"),
        )
    text = f"All the rows of the sheet {quote(sheet)} were read, with {size:,} that it hides."
    return [Notice(text, "hidden_rows", choices=choices_of("hidden_rows", "drop"))]


def _other_sheets(names: list[str], chosen: str | None) -> list[Choice]:
    others = [name for name in names if name != chosen][:_MOST_SHEETS]
    return [Choice("Read this sheet", {"sheet": name}, about=name) for name in others]


def read_workbook(data: bytes, options: ReadOptions) -> RawTable:
    """Read the chosen sheet, or else the first that holds a table."""
    wanted = None if options.sheet is None else str(options.sheet).strip().casefold()
    lines = run_worker("sheet", data, suffix := _suffix(data), wanted=wanted)
    (names, chosen), left = next(lines), next(lines, 0)
    grid, others = list(map(stored_cells, lines)), _other_sheets(names, chosen)
    if chosen is None or all(cells.null_count == len(cells) for cells in grid):
        problem = (
            f"The sheet {quote(chosen)} is empty." if chosen
            else f"There is no sheet {quote(options.sheet)}."
        )  # fmt: skip
        text = f"{problem} The workbook has {listing(names, most=40)}."
        raise AssessError(text, setting="sheet", choices=others)
    limits.check_shape(len(grid[0]) - limits.SPARE_ROWS, len(grid))
    layout = read_layout(data, suffix, chosen)
    grid = _with_errors(grid, layout, left)
    filled = np.array([mask(cells.is_valid()) for cells in grid])
    grid, hidden = _unmerged(grid, filled, layout, left), _hidden_rows(filled, layout)
    notices = _hidden_notices(chosen, int(hidden.sum()), layout, options.hidden_rows)
    if dropped := options.hidden_rows == "drop" and hidden.any():
        shown = pa.array(np.arange(len(hidden)), mask=hidden)
        grid = [cells.take(shown) for cells in grid]
    table = find_table(grid, options, None)
    if dropped:
        table.empty_rows = ()
    if wanted is None and others:
        rest = listing(name for name in names if name != chosen)
        text = f"The sheet {quote(chosen)} was read. The workbook also has {rest}."
        notices.insert(0, Notice(text, "sheet", choices=tuple(others)))
    table.notices[:0], table.titles = notices, [*table.titles, chosen]
    return table
