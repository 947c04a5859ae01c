"""Running `worker` in a process that can be stopped.

A file of a few kilobytes can ask its reader for terabytes, with one far-off cell or one long text
in a million cells, and a damaged file can crash a reader written in C. Neither may stop the server.
"""

import io
import json
import pickle
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO, Any

import psutil

from assess_core.data import limits
from assess_core.data.options import choices_of
from assess_core.errors import AssessError

_WORKER = Path(__file__).with_name("worker.py")


def _stays_within_memory(worker: psutil.Popen) -> bool:
    """Wait for the worker, and stop it once it takes more memory than the limit."""
    try:
        while worker.poll() is None:
            with suppress(psutil.Error):
                # On Windows, a virtual environment's Python starts another.
                family = [worker, *(worker.children() if sys.platform == "win32" else ())]
                memory = sum(process.memory_info().rss for process in family)
                if memory > limits.MAX_READER_MEMORY_MB * limits.MEGABYTE:
                    return False
            time.sleep(0.01)
        return True
    finally:
        with suppress(psutil.Error):
            worker.kill()
        worker.wait()


def _messages(output: IO[bytes]) -> Iterator[Any]:
    limits.check_unpacked_size(size := output.seek(0, io.SEEK_END))
    output.seek(0)
    while output.tell() < size:
        kind, content = pickle.load(output)  # written by the worker, and never by a user
        if kind == "shape":
            limits.check_shape(*content)
        elif kind == "error":
            choices = choices_of(*content["choices"]) if "choices" in content else ()
            raise AssessError(content["text"], choices=choices)
        else:
            yield content


def run_worker(reader: str, data: bytes, suffix: str, **arguments: object) -> Iterator[Any]:
    """What one of the worker's readers yields for a file with these bytes and this suffix."""
    most = [limits.MAX_ROWS, limits.MAX_COLUMNS, limits.MAX_CELLS]
    with (
        TemporaryDirectory(prefix="assess-", ignore_cleanup_errors=True) as folder,
        TemporaryFile() as output,
        TemporaryFile() as errors,
    ):
        (file := Path(folder, f"file{suffix}")).write_bytes(data)
        command = [sys.executable, "-P", _WORKER, reader, file, json.dumps([most, arguments])]
        worker = psutil.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=errors)
        within = _stays_within_memory(worker)
        errors.seek(0)
        said = errors.read().decode(errors="replace") if worker.returncode else ""
        if not within or re.search("(?im)^\\S.*(memory|capacity|limit|exceed)", said):
            raise AssessError(
                f"The file expands past the limit of {limits.MAX_READER_MEMORY_MB:,} MB of memory. "
                "Save the table as CSV, or use a sample of its rows. In a sheet, delete any stray "
                "cells far from the table."
            )
        if worker.returncode:
            raise ChildProcessError(said)
        yield from _messages(output)
