"""Excel and OpenDocument workbooks, read by calamine."""

import io
import zipfile

import pyarrow as pa

from assess_core.data import limits
from assess_core.data.options import ReadOptions
from assess_core.data.phrases import listing, quote
from assess_core.data.reading.headers import find_table
from assess_core.data.reading.isolation import run_worker
from assess_core.data.reading.stages import RawTable
from assess_core.errors import AssessError, Notice

WORKBOOK = rb"PK\x03\x04|\xd0\xcf\x11\xe0"
_MAIN_PARTS = {"xl/workbook.xml": ".xlsx", "xl/workbook.bin": ".xlsb", "content.xml": ".ods"}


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


def read_workbook(data: bytes, options: ReadOptions) -> RawTable:
    """Read the chosen sheet, or else the first that holds a table."""
    wanted = None if options.sheet is None else str(options.sheet).strip().casefold()
    lines = run_worker("sheet", data, _suffix(data), wanted=wanted)
    names, chosen = next(lines)
    grid = [pa.array(column, pa.string()) for column in lines]
    if chosen is None:
        raise AssessError(
            f"There is no sheet {quote(options.sheet)}. The sheets are {listing(names, most=40)}.",
            setting="sheet",
        )
    if not grid:
        remedy = f"The sheets are {listing(names)}." if len(names) > 1 else "Is it the right file?"
        raise AssessError(f"The sheet {quote(chosen)} is empty. {remedy}", setting="sheet")
    limits.check_shape(len(grid[0]) - limits.SPARE_ROWS, len(grid))
    table = find_table(grid, options, None)
    if wanted is None and len(names) > 1:
        others = listing(name for name in names if name != chosen)
        text = f"The sheet {quote(chosen)} was read. The workbook also has {others}."
        table.notices.insert(0, Notice(text, "sheet", setting="sheet"))
    return table
