"""Reads a workbook in a process that `workbooks` starts and can stop.

It prints lines of JSON: the names of the sheets and of the chosen one, and then each column of
that sheet as text. It imports nothing of Assess, so that it starts at once.
"""

import datetime
import json
import sys

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum


def cell_text(cell: object) -> str:
    """A value as text that reads back as the same value."""
    if isinstance(cell, datetime.timedelta):
        return cell_text(cell.total_seconds())
    if not isinstance(cell, float):
        return str(cell)
    text = str(int(cell)) if cell.is_integer() and abs(cell) < 1e16 else repr(cell)
    # A fourth decimal keeps a true 1.234 from being taken for a grouped thousand.
    return text + "0" if text[-4:-3] == "." else text


def _first_table(workbook: CalamineWorkbook, names: list[str]) -> str:
    """The first sheet with over ten rows and two columns, or else the closest to that."""
    scores = {}
    for name in names if len(names) > 1 else ():
        sheet = workbook.get_sheet_by_name(name)
        scores[name] = (sheet.height > 0) + (sheet.width > 1) * (1 + (sheet.height > 10))
        if scores[name] == 3:
            break
    return max(names, key=lambda name: scores.get(name, 0))


def main(path: str, wanted: str | None) -> None:
    """Print the sheet of this name or number, the first table for None, and no sheet for ""."""
    workbook = CalamineWorkbook.from_path(path)
    sheets = [s for s in workbook.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets]
    spellings = {str(number): name for number, name in enumerate(names, start=1)}
    spellings |= {name.strip().casefold(): name for name in names}
    visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    chosen = _first_table(workbook, visible or names) if wanted is None else spellings.get(wanted)
    print(json.dumps([names, chosen]))
    if chosen is not None and (sheet := workbook.get_sheet_by_name(chosen)).height:
        for column in zip(*sheet.iter_rows(), strict=True):
            print(json.dumps(list(map(cell_text, column))))


if __name__ == "__main__":
    main(sys.argv[1], json.loads(sys.argv[2]))
