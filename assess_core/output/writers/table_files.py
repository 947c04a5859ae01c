"""Tables as CSV, Excel and LaTeX. Text stays text, and numbers stay numbers."""

import io
import re
import zipfile
from codecs import BOM_UTF8
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, time
from math import inf, isfinite
from numbers import Real
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import xlsxwriter

from assess_core.data.phrases import quote
from assess_core.errors import AssessError
from assess_core.output.tables.table import Export
from assess_core.output.writers import latex_tables

# What a spreadsheet would evaluate. Text such as -1 or -2,5 is a number there, and signs alone
# have nothing to work on, so both are left alone.
_FORMULA = re.compile(
    r"(?!(-[.,]?[0-9][0-9.,]*([eE][-+]?[0-9]+)?%?|[-+/]+)\Z)(\s*[=+\-@＝＋－＠]|[\t\r])"
)
_HARMLESS = r'[0-9A-Za-z][^",\r\n]*|-[0-9][0-9.]*'  # needs neither a guard nor quotation marks
_COMMA, _ROWS_AT_ONCE = pa.scalar(",", pa.large_string()), 100_000
_CALENDAR = {date: "yyyy-mm-dd", time: "hh:mm:ss", datetime: "yyyy-mm-dd hh:mm:ss"}
_LONGEST_CELL = 32_767


def overlong_cell(frame: pd.DataFrame) -> str:
    """Why Excel cannot hold the table's text, or "" if it can."""
    for name, column in frame.items():
        cells = () if pd.api.types.is_numeric_dtype(column) else column.unique()
        longest = max(len(cell) for cell in ("", name, *cells) if isinstance(cell, str))
        if longest > _LONGEST_CELL:
            return (
                f"A cell of the column {quote(name)} has {longest:,} characters, and Excel holds "
                f"{_LONGEST_CELL:,} at most. Take the table as CSV."
            )
    return ""


def _inert(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def _csv_cells(column: pd.Series) -> pa.Array:
    """Guarded, and quoted where needed. On a long table `to_csv` takes several times as long."""
    if isinstance(column.dtype, pd.CategoricalDtype):  # labels are done once, not in each row
        codes = column.cat.codes.to_numpy()
        return _csv_cells(pd.Series(column.cat.categories)).take(pa.array(codes, mask=codes < 0))
    if column.dtype.kind in "iuf":
        return pa.array(column).cast(_COMMA.type)
    cells = column.astype("str")
    if (doubtful := ~cells.str.fullmatch(_HARMLESS).to_numpy() & cells.notna().to_numpy()).any():
        guarded = column[doubtful].map(_inert).astype("str")
        quoted = '"' + guarded.str.replace('"', '""') + '"'
        cells[doubtful] = guarded.mask(guarded.str.contains('[",\r\n]'), quoted).array
    return pa.array(cells).cast(_COMMA.type)


def _csv(exports: Sequence[Export]) -> bytes:
    frame, stream = exports[0].frame(), io.BytesIO()
    stream.write(BOM_UTF8)  # without it, Excel misreads every letter beyond ASCII
    for rows in (
        pd.DataFrame([frame.columns], dtype=object),
        *(frame.iloc[at : at + _ROWS_AT_ONCE] for at in range(0, len(frame), _ROWS_AT_ONCE)),
    ):
        cells = [_csv_cells(column) for _, column in rows.items()]
        lines = pc.binary_join_element_wise(*cells, _COMMA, null_handling="replace")
        stream.write("\r\n".join([*lines.to_pylist(), ""]).encode())
    return stream.getvalue()


def _zip(exports: Sequence[Export]) -> bytes:
    with zipfile.ZipFile(
        stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1
    ) as folder:
        for each in exports:
            folder.writestr(f"{each.key}.csv", _csv([each]))
    return stream.getvalue()


def write_text(sheet: Any, row: int, column: int, text: str, style: Any = None) -> None:
    """To a worksheet, as it is."""
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would take this for its own markup; in pieces it cannot.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    elif text:
        sheet.write_string(row, column, text, style)


def _excel(exports: Sequence[Export]) -> bytes:
    with xlsxwriter.Workbook(stream := io.BytesIO(), {"in_memory": True}) as book:
        # The prefix keeps a cell text even after someone edits it.
        bold, literal = book.add_format({"bold": True}), book.add_format({"quote_prefix": True})
        calendar = {kind: book.add_format({"num_format": f}) for kind, f in _CALENDAR.items()}
        for each in exports:
            sheet, frame = book.add_worksheet(each.title), each.frame()
            if problem := overlong_cell(frame):
                if len(exports) == 1:
                    raise AssessError(problem)
                frame = pd.DataFrame({"Note": [problem]})
            for place, (name, column) in enumerate(frame.items()):
                cells = [name, *column.tolist()]
                for row, cell in enumerate(cells):
                    if isinstance(cell, str) and cell:
                        style = bold if row == 0 else literal if _FORMULA.match(cell) else None
                        write_text(sheet, row, place, cell, style)
                    elif isinstance(cell, bool):
                        sheet.write_boolean(row, place, cell)
                    elif type(cell) in calendar:
                        sheet.write_datetime(row, place, cell, calendar[type(cell)])
                    elif isinstance(cell, Real) and isfinite(cell):
                        sheet.write_number(row, place, cell)
                widest = max(len(str(cell)) for cell in cells[:100] if isinstance(cell, str | date))
                sheet.set_column(place, place, min(max(widest + 2, 12), 60))
            sheet.freeze_panes(1, 0)
    return stream.getvalue()


@dataclass(frozen=True)
class TableFormat:
    suffix: str
    title: str
    write: Callable[[Sequence[Export]], bytes]
    most_cells: float = inf  # of one table
    most_columns: float = inf

    def holds(self, export: Export) -> bool:
        return (
            export.rows * export.columns <= self.most_cells and export.columns <= self.most_columns
        )

    def check(self, exports: Sequence[Export]) -> None:
        for each in exports:
            if not self.holds(each):
                raise AssessError(
                    f"“{each.title}” has {each.rows:,} rows, and is too large for {self.title}. "
                    "Take it as CSV."
                )

    def content(self, exports: Sequence[Export]) -> bytes:
        """Of several tables, one that is too large is replaced by a line that says so."""
        if len(exports) == 1:
            self.check(exports)
        note = {"Note": [f"This table is too large for {self.title}. Take it as CSV."]}
        return self.write(
            [e if self.holds(e) else replace(e, make=lambda: pd.DataFrame(note)) for e in exports]
        )


FORMATS = {
    each.suffix: each
    for each in (
        # A table that can be long counts as three columns at least, so this is within Excel's rows.
        TableFormat(".xlsx", "Excel", _excel, 3_000_000, 16_384),
        TableFormat(".csv", "CSV", _csv),
        TableFormat(".zip", "CSV", _zip),
        TableFormat(".tex", "LaTeX", latex_tables.document, latex_tables.MOST_CELLS),
    )
}


def format_for(path: str | Path, tables: int) -> TableFormat:
    """By the name's ending. `tables` is how many were asked for by name."""
    found = FORMATS.get(Path(path).suffix.lower())
    if found is None:
        raise AssessError(
            f"The name “{path}” does not say which format you want. End it in .xlsx, .tex, .csv "
            "(one table) or .zip (a CSV file for each table).",
            setting="tables",
        )
    if found.suffix == ".csv" and tables > 1:
        raise AssessError(
            "A CSV file holds one table. For several, end the name in .zip or .xlsx.",
            setting="tables",
        )
    return found
