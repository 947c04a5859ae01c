"""Excel and OpenDocument workbooks, read by calamine.

A workbook of a few kilobytes can ask its reader for terabytes, with one far-off cell or one long
text in a million cells, and the reader then aborts. So it runs in a process that can be stopped.
"""

import io
import json
import re
import subprocess
import sys
import time
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any

import psutil
import pyarrow as pa

from assess_core.data import limits
from assess_core.data.options import ReadOptions
from assess_core.data.phrases import listing, quote
from assess_core.data.reading.headers import find_table
from assess_core.data.reading.stages import RawTable
from assess_core.errors import AssessError, Notice

WORKBOOK = rb"PK\x03\x04|\xd0\xcf\x11\xe0"
_MAIN_PARTS = {"xl/workbook.xml": ".xlsx", "xl/workbook.bin": ".xlsb", "content.xml": ".ods"}
_WORKER = Path(__file__).with_name("sheet_worker.py")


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


def _stays_within_memory(worker: psutil.Popen) -> bool:
    """Wait for the worker, and stop it once it takes more memory than the limit."""
    try:
        while worker.poll() is None:
            with suppress(psutil.Error):
                # On Windows, a virtual environment's Python starts another.
                family = [worker, *(worker.children() if sys.platform == "win32" else ())]
                memory = sum(process.memory_info().rss for process in family)
                if memory > limits.MAX_WORKBOOK_MEMORY_MB * limits.MEGABYTE:
                    return False
            time.sleep(0.01)
        return True
    finally:
        with suppress(psutil.Error):
            worker.kill()
        worker.wait()


def _run_worker(data: bytes, sheet: str | None) -> Iterator[Any]:
    """The lines that the worker prints about a sheet."""
    with (
        TemporaryDirectory(prefix="assess-", ignore_cleanup_errors=True) as folder,
        TemporaryFile() as output,
        TemporaryFile() as errors,
    ):
        (file := Path(folder, f"workbook{_suffix(data)}")).write_bytes(data)
        command = [sys.executable, "-P", str(_WORKER), str(file), json.dumps(sheet)]
        worker = psutil.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=errors)
        within = _stays_within_memory(worker)
        errors.seek(0)
        if not within or re.search(rb"(?i)memory|capacity|limit|exceed", errors.read()):
            raise AssessError(
                "The sheet is too large: it expands past the limit of "
                f"{limits.MAX_WORKBOOK_MEMORY_MB:,} MB of memory. Delete any stray cells far from "
                "the table, or save the sheet as CSV."
            )
        if worker.returncode:
            raise subprocess.CalledProcessError(worker.returncode, command)
        limits.check_unpacked_size(output.seek(0, io.SEEK_END))
        output.seek(0)
        yield from map(json.loads, output)


def list_sheets(data: bytes) -> tuple[str, ...]:
    """The names of a workbook's sheets."""
    (names, _), *_ = _run_worker(data, "")
    return tuple(names)


def read_workbook(data: bytes, options: ReadOptions) -> RawTable:
    """Read the chosen sheet, or else the first that holds a table."""
    wanted = None if options.sheet is None else str(options.sheet).strip().casefold()
    lines = _run_worker(data, wanted)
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
