"""Excel and OpenDocument workbooks.

A workbook of a few kilobytes can ask its reader for terabytes, with one far-off cell or one long
text in a million cells, and the reader then aborts. So it runs in a process that can be stopped.
"""

import contextlib
import io
import json
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

import psutil

from assess_core.data import limits
from assess_core.data.options import ReadOptions
from assess_core.data.phrases import listing, quote
from assess_core.data.reading.delimited import read_delimited
from assess_core.data.reading.tables import RawTable
from assess_core.errors import AssessError, Notice

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_MAIN_PARTS = {"xl/workbook.xml": ".xlsx", "xl/workbook.bin": ".xlsb", "content.xml": ".ods"}
_DAMAGED = (
    "The workbook can't be opened. It may be damaged or have a password. Open it in your "
    "spreadsheet program and save it again without a password, as .xlsx or as CSV."
)
_TOO_LARGE = (
    "The sheet is too large: it expands past the limit of "
    f"{limits.MAX_WORKBOOK_MEMORY_MB:,} MB of memory. Delete any stray cells far from the table, "
    "or save the sheet as CSV."
)


def is_workbook(data: bytes) -> bool:
    """Whether the bytes start as a workbook's do."""
    return data.startswith((_ZIP, _OLD_EXCEL))


def _suffix(data: bytes) -> str:
    """Which kind of workbook this is. An archive that is none, or too large, is refused."""
    if data.startswith(_OLD_EXCEL):
        return ".xls"
    try:
        parts = zipfile.ZipFile(io.BytesIO(data)).infolist()
    except (zipfile.BadZipFile, ValueError, NotImplementedError, OSError):
        raise AssessError(_DAMAGED) from None
    names = {part.filename.lower().replace("\\", "/") for part in parts}
    suffixes = [suffix for name, suffix in _MAIN_PARTS.items() if name in names]
    if not suffixes:
        raise AssessError(
            "The file is a ZIP archive or a document, not an Excel or OpenDocument workbook. "
            "Unpack it, or export the table as CSV, and use that file."
        )
    limits.check_unpacked_size(sum(part.file_size for part in parts))
    return suffixes[0]


def _watch(worker: psutil.Popen, output: Path) -> None:
    """Wait for the worker, and refuse the workbook once it takes more than the limits."""
    family = [worker]
    while worker.poll() is None:
        with contextlib.suppress(psutil.Error, FileNotFoundError):
            if sys.platform == "win32":  # there, a virtual environment's Python starts another
                family = [worker, *worker.children()]
            memory = sum(process.memory_info().rss for process in family)
            if memory > limits.MAX_WORKBOOK_MEMORY_MB * limits.MEGABYTE:
                raise AssessError(_TOO_LARGE)
            if output.stat().st_size > limits.MAX_FILE_MB * limits.MEGABYTE:
                raise AssessError(
                    f"The sheet holds more than the limit of {limits.MAX_FILE_MB} MB of text. "
                    "Use a sample of its rows."
                )
        time.sleep(0.01)


def _ask(
    data: bytes, *, read: bool, sheet: str | None = None
) -> tuple[list[str], str | None, bytes]:
    """The names of the sheets, the one that was read, and its cells as CSV."""
    file = f"workbook{_suffix(data)}"
    request = json.dumps({"file": file, "read": read, "sheet": sheet})
    with tempfile.TemporaryDirectory(prefix="assess-", ignore_cleanup_errors=True) as temporary:
        folder = Path(temporary)
        (folder / file).write_bytes(data)
        (folder / "request.json").write_text(request, encoding="utf-8")
        command = [
            sys.executable,
            "-P",
            str(Path(__file__).with_name("sheet_worker.py")),
            temporary,
        ]
        with (folder / "errors").open("wb") as errors:
            worker = psutil.Popen(command, stdin=subprocess.DEVNULL, stdout=errors, stderr=errors)
            try:
                _watch(worker, folder / "sheet.csv")
            finally:
                with contextlib.suppress(psutil.Error):
                    worker.kill()
                status = worker.wait()
        if status:
            said = (folder / "errors").read_bytes().lower()
            exhausted = any(sign in said for sign in (b"memory", b"capacity", b"limit", b"exceed"))
            raise AssessError(_TOO_LARGE if exhausted else _DAMAGED)
        names, chosen = json.loads((folder / "answer.json").read_bytes())
        return names, chosen, b"" if chosen is None else (folder / "sheet.csv").read_bytes()


def list_sheets(data: bytes) -> tuple[str, ...]:
    """The names of a workbook's sheets."""
    return tuple(_ask(data, read=False)[0])


def read_workbook(data: bytes, options: ReadOptions) -> RawTable:
    """Read the chosen sheet, or else the first that holds a table."""
    wanted = None if options.sheet is None else str(options.sheet)
    names, chosen, cells = _ask(data, read=True, sheet=wanted)
    if chosen is None:
        raise AssessError(
            f"There is no sheet {quote(wanted)}. The sheets are {listing(names, most=40)}.",
            setting="sheet",
        )
    if not cells:
        remedy = f"The sheets are {listing(names)}." if len(names) > 1 else "Is it the right file?"
        raise AssessError(f"The sheet {quote(chosen)} is empty. {remedy}", setting="sheet")
    table = read_delimited(cells.replace(b"\0", b""), options, separator=",")
    if wanted is None and len(names) > 1:
        others = listing(name for name in names if name != chosen)
        text = f"The sheet {quote(chosen)} was read. The workbook also has {others}."
        table.notices = [Notice(text, "sheet", setting="sheet"), *table.notices]
    return table
