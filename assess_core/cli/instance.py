"""Finding the dashboard that this user has already started."""

import socket
import sqlite3
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

import platformdirs

from assess_core._version import __version__
from assess_core.errors import AssessError
from assess_core.output.files import write_file
from assess_core.server.access import Access, owner_key
from assess_core.server.addresses import Addresses


def _file(suffix: str) -> Path:
    """Each user and each version has a dashboard of its own."""
    folder = platformdirs.user_cache_path("assess", appauthor=False, ensure_exists=True)
    return folder / f"dashboard-{__version__}{suffix}"


def _takes(lock: sqlite3.Connection) -> bool:
    """SQLite's lock works on every system, and ends with its process however that ends."""
    try:
        lock.execute("BEGIN IMMEDIATE")
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
            raise
        return False
    return True


def _answering() -> Addresses | None:
    with suppress(OSError, ValueError):
        host, port, class_code = _file(".address").read_text(encoding="utf-8").split(" ")
        found = Addresses(host, int(port), Access(owner_key(), class_code))
        socket.create_connection((found.own_host, found.port), timeout=1).close()
        return found
    return None


@contextmanager
def running_dashboard() -> Iterator[Addresses | None]:
    """Its addresses, once it answers. With None, the caller is that dashboard until it leaves."""
    with ExitStack() as held:
        address = None
        # Without a folder to write in, a second dashboard is better than none.
        with suppress(OSError, sqlite3.Error):
            lock = held.enter_context(closing(sqlite3.connect(_file(".lock"), timeout=0)))
            while not _takes(lock) and (address := _answering()) is None:
                time.sleep(0.2)
            if address is None:
                _file(".address").unlink(missing_ok=True)
        yield address


def announce(host: str, port: int, class_code: str) -> None:
    with suppress(OSError, AssessError):
        write_file(_file(".address"), f"{host} {port} {class_code}".encode(), private=True)
