"""Writes one sheet of a workbook as CSV. `workbooks` runs this file as a process of its own.

It imports nothing of Assess, so that it starts at once.
"""

import datetime
import json
import sys
from pathlib import Path

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum


def _text(cell: object) -> str:
    if isinstance(cell, str):  # quoted here, which is several times as fast as `csv.writer`
        return cell and '"' + cell.strip().replace('"', '""') + '"'
    if isinstance(cell, datetime.timedelta):
        return _text(cell.total_seconds())
    if not isinstance(cell, float):
        return str(cell)
    if cell.is_integer() and abs(cell) < 1e16:
        return str(int(cell))
    text = repr(cell)
    # A fourth decimal keeps a true 1.234 from being taken for a grouped thousand.
    return text + "0" if text[-4:-3] == "." else text


def _size(workbook: CalamineWorkbook, name: str) -> int:
    """How like a table a sheet is, from 0 for an empty one to 3."""
    sheet = workbook.get_sheet_by_name(name)
    return (sheet.height > 0) + (sheet.width > 1) * (1 + (sheet.height > 10))


def main(folder: Path) -> None:
    """Answer `request.json`: list the sheets, and write the one that is wanted, if any."""
    request = json.loads((folder / "request.json").read_bytes())
    workbook = CalamineWorkbook.from_path(folder / request["file"])
    sheets = [s for s in workbook.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets]
    wanted, chosen = request["sheet"], None
    if wanted is not None:
        numbers = {str(number): name for number, name in enumerate(names, start=1)}
        spellings = numbers | {name.strip().casefold(): name for name in names}
        chosen = spellings.get(wanted.strip().casefold())
    elif request["read"]:
        visible = [s.name for s in sheets if s.visible == SheetVisibleEnum.Visible] or names
        chosen, best = visible[0], 0
        for name in visible if len(visible) > 1 else ():
            if (size := _size(workbook, name)) > best:
                chosen, best = name, size
            if best == 3:
                break
    if chosen is not None:
        sheet = workbook.get_sheet_by_name(chosen)
        with (folder / "sheet.csv").open("w", encoding="utf-8", newline="") as out:
            if sheet.height:
                out.writelines(",".join(map(_text, row)) + "\n" for row in sheet.iter_rows())
    (folder / "answer.json").write_text(json.dumps([names, chosen]), encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
