"""What calamine does not tell of a sheet in every format: merged cells, hidden rows and errors."""

import io
import posixpath
import re
import struct
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.etree import ElementTree

_MOST_ROWS = 2**20
# The numbers of the records of a binary workbook, from Microsoft's [MS-XLSB].
_ROW, _ERROR, _FORMULA_ERROR, _SHEET, _FILTER, _MERGE = 0, 3, 11, 156, 161, 176
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


@dataclass
class SheetLayout:
    """Rows and columns are counted from 0."""

    merged: list[tuple[int, int, int, int]] = field(default_factory=list)  # top left, bottom right
    hidden: list[int] = field(default_factory=list)
    filtered: bool = False  # whether the sheet has a filter
    # By column and row. The worker finds those of the formats that are XML.
    errors: dict[int, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))


def _error_text(code: int) -> str:
    from xlrd import error_text_from_code

    return str(error_text_from_code.get(code, "#N/A"))


def _part(archive: zipfile.ZipFile, path: str) -> bytes:
    """Writers differ in their capitals and slashes. A part that is absent is empty."""
    names = {name.lower().replace("\\", "/"): name for name in archive.namelist()}
    return archive.read(names[path.lower()]) if path.lower() in names else b""


def _links(archive: zipfile.ZipFile, path: str) -> dict[str, str]:
    """The paths of the parts that this one refers to, by their ids."""
    folder, name = posixpath.split(path)
    links = ElementTree.fromstring(_part(archive, f"{folder}/_rels/{name}.rels") or b"<none/>")
    paths = {link.get("Id", ""): posixpath.join(folder, link.get("Target", "")) for link in links}
    return {key: posixpath.normpath(each).lstrip("/") for key, each in paths.items()}


def _tables(archive: zipfile.ZipFile, path: str) -> list[bytes]:
    """Those of a sheet, each of which may have a filter of its own."""
    return [_part(archive, each) for each in _links(archive, path).values() if "/tables/" in each]


def _xlsx(archive: zipfile.ZipFile, name: str) -> SheetLayout:
    from xlsxwriter.utility import xl_cell_to_rowcol

    sheets = ElementTree.fromstring(_part(archive, "xl/workbook.xml")).findall(".//{*}sheet")
    chosen = next((each.attrib for each in sheets if each.get("name") == name), {})
    link = next((value for key, value in chosen.items() if key.endswith("}id")), "")
    path = _links(archive, "xl/workbook.xml").get(link, "")
    xml, layout = _part(archive, path), SheetLayout()
    for corners in re.findall(rb"mergeCell ref=.([A-Z]{1,3}\d{1,7}):([A-Z]{1,3}\d{1,7})", xml):
        first, last = (xl_cell_to_rowcol(corner.decode()) for corner in corners)
        layout.merged.append((*first, *last))
    number = 0
    for row in re.finditer(rb"<(?:\w+:)?row\b([^<>]*)", xml if b"hidden=" in xml else b""):
        stated = re.search(rb"\sr=.(\d{1,7})", row[1])
        number = int(stated[1]) if stated else number + 1
        if re.search(rb"\shidden=.(1|true)", row[1]):
            layout.hidden.append(number - 1)
    layout.filtered = bool(layout.hidden) and any(
        re.search(rb"<(\w+:)?autoFilter\b|\sfilterMode=.(1|true)", part)
        for part in (xml, *_tables(archive, path))
    )
    return layout


def _records(data: bytes) -> Iterator[tuple[int, bytes]]:
    """Each has its number and its size, in seven bits a byte, and then its content."""
    place = 0
    while place < len(data):
        head = [0, 0]
        for which in (0, 1):
            for shift in (0, 7, 14, 21):
                head[which] |= (data[place] & 0x7F) << shift
                place += 1
                if data[place - 1] < 0x80:
                    break
        yield head[0], data[place : place + head[1]]
        place += head[1]


def _xlsb(archive: zipfile.ZipFile, name: str) -> SheetLayout:
    path = ""
    for kind, record in _records(_part(archive, "xl/workbook.bin")):
        if kind == _SHEET:  # two numbers, then its link and its name, each after its length
            end = 12 + 2 * struct.unpack_from("<i", record, 8)[0]
            if record[end + 4 :].decode("utf-16-le", "replace") == name:
                path = _links(archive, "xl/workbook.bin")[record[12:end].decode("utf-16-le")]
    layout, row = SheetLayout(), 0
    for part in (_part(archive, path), *_tables(archive, path)):
        for kind, record in _records(part):
            if kind == _ROW:
                row, flags = struct.unpack_from("<I7xB", record)
                if flags & 0x10:
                    layout.hidden.append(row)
            elif kind in (_ERROR, _FORMULA_ERROR):
                column, code = struct.unpack_from("<I4xB", record)
                layout.errors[column][row] = _error_text(code)
            elif kind == _MERGE:
                top, bottom, left, right = struct.unpack_from("<4I", record)
                layout.merged.append((top, left, bottom, right))
            elif kind == _FILTER:
                layout.filtered = True
    return layout


def _xls(data: bytes, name: str) -> SheetLayout:
    import xlrd

    book = xlrd.open_workbook(
        file_contents=data,
        logfile=io.StringIO(),
        formatting_info=True,
        on_demand=True,
        ragged_rows=True,
        ignore_workbook_corruption=True,
    )
    sheet = book.sheet_by_name(name)
    layout = SheetLayout(
        [(top, left, bottom - 1, right - 1) for top, bottom, left, right in sheet.merged_cells],
        [row for row, about in sheet.rowinfo_map.items() if about.hidden],
        any(n.name == "_FilterDatabase" and n.scope == sheet.number for n in book.name_obj_list),
    )
    for row in range(sheet.nrows):
        for column, kind in enumerate(sheet.row_types(row)):
            if kind == xlrd.XL_CELL_ERROR:
                layout.errors[column][row] = _error_text(sheet.cell_value(row, column))
    return layout


def _times(element: ElementTree.Element, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", "1"))


def _ods(archive: zipfile.ZipFile, name: str) -> SheetLayout:
    xml, layout, row = _part(archive, "content.xml"), SheetLayout(), 0
    if b"-spanned=" not in xml and b"visibility=" not in xml:
        return layout
    for _, element in ElementTree.iterparse(io.BytesIO(xml)):
        if element.tag == f"{_TABLE}table":
            if element.get(f"{_TABLE}name") == name:
                break
            layout, row = SheetLayout(), 0
        elif element.tag == f"{_TABLE}table-row":
            column, end = 0, min(row + _times(element, "rows-repeated"), _MOST_ROWS)
            for cell in element:
                height, width = _times(cell, "rows-spanned"), _times(cell, "columns-spanned")
                if height * width > 1:
                    layout.merged.append((row, column, row + height - 1, column + width - 1))
                column += _times(cell, "columns-repeated")
            if (shown := element.get(f"{_TABLE}visibility", "visible")) != "visible":
                layout.hidden += range(row, end)
                layout.filtered |= shown == "filter"
            row = end
            element.clear()
    return layout


def read_layout(data: bytes, suffix: str, sheet: str) -> SheetLayout:
    """The layout of one sheet of a workbook that calamine has read within the limits."""
    if suffix == ".xls":
        return _xls(data, sheet)
    read = {".xlsx": _xlsx, ".xlsb": _xlsb, ".ods": _ods}[suffix]
    return read(zipfile.ZipFile(io.BytesIO(data)), sheet)
