"""The SQLite file of kept work: its tables, their upgrade, and what to do when it fails."""

import secrets
import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TypeVar

from assess_core.errors import AssessError

T = TypeVar("T")
VERSION = 2
_PATIENCE = 0.5  # seconds to wait for another program. This one's threads take turns by `_turn`.
_turn = threading.RLock()

# Each step leads from its place in the list to the next version. A new file takes them all.
_STEPS = (
    (
        """CREATE TABLE IF NOT EXISTS work (
            id TEXT PRIMARY KEY, browser TEXT, personal INTEGER, used REAL,
            name TEXT DEFAULT '', title TEXT, summary TEXT, state TEXT
        )""",
        "CREATE TABLE IF NOT EXISTS part (id TEXT PRIMARY KEY, content BLOB)",
        """CREATE TABLE IF NOT EXISTS holds (
            work TEXT REFERENCES work ON DELETE CASCADE, part TEXT REFERENCES part,
            PRIMARY KEY (work, part)
        )""",
    ),
    (
        # Release 1.1.0 ignores the version and deletes by `used`. The new name stops it.
        "ALTER TABLE work RENAME COLUMN used TO last_used",
        "ALTER TABLE work ADD COLUMN expires REAL",
        "UPDATE work SET expires = 0 WHERE NOT personal",
        "CREATE TABLE file AS SELECT lower(hex(randomblob(8))) AS id",
    ),
)
_RESCUE = """
    INSERT INTO work (id, browser, personal, last_used, expires, name, title, summary, state)
    VALUES (:id, :browser, :personal, :last_used, :expires, :name, :title, :summary, :state)"""
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_CAUSES = {
    sqlite3.SQLITE_FULL: "the disk is full",
    sqlite3.SQLITE_IOERR: "the disk is full, or failing",
    sqlite3.SQLITE_BUSY: "another program is holding its file. Wait, or close that program",
    sqlite3.SQLITE_TOOBIG: "a result is too large",
}


class BusyError(AssessError):
    """Another program holds the file, so a later attempt may succeed."""


def _code(error: Exception) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _connect(path: Path) -> sqlite3.Connection:
    base = sqlite3.connect(path, _PATIENCE, isolation_level=None)
    base.text_factory = partial(str, errors="replace")  # one bad byte must not hide all the work
    return base


def _legible(base: sqlite3.Connection, columns: str, table: str) -> list[sqlite3.Row]:
    """The rows of a damaged table, up to the damage. Its index may be what is damaged."""
    rows = []
    with suppress(sqlite3.DatabaseError):
        for row in base.execute(f"SELECT {columns} FROM {table} NOT INDEXED"):
            rows.append(row)
    return rows


def _version(base: sqlite3.Connection) -> int:
    return base.execute("PRAGMA user_version").fetchone()[0]


def _upgrade(base: sqlite3.Connection) -> None:
    base.execute("PRAGMA auto_vacuum = FULL")
    base.execute("BEGIN IMMEDIATE")
    for step in _STEPS[_version(base) :]:  # another server may have taken them meanwhile
        for statement in step:
            base.execute(statement)
    base.execute(f"PRAGMA user_version = {VERSION}")
    base.execute("COMMIT")


def file_id(base: sqlite3.Connection) -> str:
    """It changes when the file is replaced by a new one."""
    return base.execute("SELECT id FROM file").fetchone()[0]


@dataclass(frozen=True)
class WorkFile:
    path: Path

    @contextmanager
    def _transaction(self, writing: bool) -> Iterator[sqlite3.Connection]:
        if not self.path.exists():
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.path.touch(mode=0o600)
        with closing(_connect(self.path)) as base:
            if (version := _version(base)) > VERSION:
                raise AssessError(
                    "The work on this computer was kept by a newer version of Assess. Update "
                    "Assess to open it and to keep more."
                )
            if version < VERSION:
                _upgrade(base)
            base.executescript("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON")
            base.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
            yield base
            base.execute("COMMIT")

    def run(self, action: Callable[[sqlite3.Connection], T], *, writing: bool = False) -> T:
        """As one transaction. The messages name no folder, since a visitor may read them."""
        try:
            with _turn:
                try:
                    with self._transaction(writing) as base:
                        return action(base)
                except sqlite3.DatabaseError as error:
                    if _code(error) not in _DAMAGED:
                        raise
                self._set_aside()
                with self._transaction(writing) as base:
                    return action(base)
        except (OSError, sqlite3.Error) as error:
            cause = _CAUSES.get(_code(error), "its data folder is read-only, or cannot be reached")
            kind = BusyError if _code(error) == sqlite3.SQLITE_BUSY else AssessError
            raise kind(f"Assess cannot keep work on this computer: {cause}.") from None

    def _set_aside(self) -> None:
        """Go on in a new file, with each piece of work that can still be read."""
        name = f"work-damaged-{datetime.now():%Y-%m-%d}-{secrets.token_hex(2)}.sqlite3"
        damaged = self.path.rename(self.path.with_name(name))
        with closing(_connect(damaged)) as old:
            old.row_factory = sqlite3.Row
            places = {
                row["id"]: row["place"] for row in _legible(old, "rowid AS place, id", "part")
            }
            holds = list(map(tuple, _legible(old, "work, part", "holds")))
            for work in map(dict, _legible(old, "*", "work")):
                # The file may be of version 1.
                work = {
                    "last_used": work.get("used"),
                    "expires": None if work["personal"] else 0,
                } | work
                with suppress(sqlite3.DatabaseError, KeyError), self._transaction(True) as base:
                    base.execute(_RESCUE, work)
                    for part in (part for holder, part in holds if holder == work["id"]):
                        query = "SELECT id, content FROM part WHERE rowid = ?"
                        rows = map(tuple, old.execute(query, [places[part]]))
                        base.executemany("INSERT OR IGNORE INTO part VALUES (?, ?)", rows)
                        base.execute("INSERT INTO holds VALUES (?, ?)", [work["id"], part])

    def damaged(self) -> list[Path]:
        """The files that were set aside."""
        with suppress(OSError):
            return sorted(self.path.parent.glob("work-damaged-*.sqlite3"))
        return []

    def is_still(self, id: str) -> bool:
        """False if the file with this id was deleted, damaged or replaced. It never waits."""
        if not _turn.acquire(blocking=False):
            return True
        try:
            if not self.path.exists():
                return False
            with closing(sqlite3.connect(self.path, 0)) as base:
                return file_id(base) == id
        except (OSError, sqlite3.Error) as error:
            return _code(error) == sqlite3.SQLITE_BUSY
        finally:
            _turn.release()
