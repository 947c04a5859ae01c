"""The dashboard's work, kept through a restart in one SQLite file. Light to import.

A piece of work is a short text, which changes often, and large parts, which never do. Copies share
their parts. Each change is one transaction, so a process that is killed leaves the last one whole.
"""

import hashlib
import os
import sqlite3
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from time import time
from typing import Any

from assess_core.data.limits import MEGABYTE
from assess_core.errors import AssessError
from assess_core.experiment.learners.parameters import Parameter
from assess_core.paths import data_folder

CAP_MB = Parameter("cap_mb", "ASSESS_WORK_MB", "", 2000, 0, 1e7, False)
DAYS = Parameter("days", "ASSESS_WORK_DAYS", "", 30, 1, 36_500)
PERSONAL = "ASSESS_PERSONAL"  # set by the launcher, when it serves this computer alone
LONGEST_NAME = 80
_PATIENCE = 30  # seconds to wait while another visitor's upload is being written

_SCHEMA = """
PRAGMA auto_vacuum = FULL;
CREATE TABLE IF NOT EXISTS work (
    id TEXT PRIMARY KEY, browser TEXT, personal INTEGER, used REAL,
    name TEXT DEFAULT '', title TEXT, summary TEXT, state TEXT
);
CREATE TABLE IF NOT EXISTS part (id TEXT PRIMARY KEY, content BLOB);
CREATE TABLE IF NOT EXISTS holds (
    work TEXT REFERENCES work ON DELETE CASCADE, part TEXT REFERENCES part, PRIMARY KEY (work, part)
);
PRAGMA user_version = 1;
"""
_VISIBLE = "(browser = :browser OR (personal AND :personal)) AND used > :oldest"
_SIZE = """SELECT (SELECT total(length(content)) FROM part)
    + (SELECT total(length(CAST(state AS BLOB))) FROM work)"""
_UNWRITABLE = "its data folder is read-only, or cannot be reached"
_DAMAGED = "the file work.sqlite3 in its data folder is damaged, and should be deleted"
_CAUSES = {
    sqlite3.SQLITE_FULL: "the disk is full",
    sqlite3.SQLITE_IOERR: "the disk is full, or failing",
    sqlite3.SQLITE_BUSY: "another program is holding its file",
    sqlite3.SQLITE_TOOBIG: "a result is too large",
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_NOTADB: _DAMAGED,
}


def _setting(parameter: Parameter) -> Any:
    return parameter.parse(os.environ.get(parameter.label) or parameter.default)


@dataclass(frozen=True)
class Work:
    """A line in the list of recent work."""

    id: str
    name: str
    summary: str
    used: float
    from_here: bool  # whether this browser was the last to have it


@dataclass(frozen=True)
class Snapshot:
    """A piece of work as it stands. A part is made only if the store lacks it."""

    title: str
    summary: str
    state: str
    parts: Mapping[str, Callable[[], bytes]]


@dataclass(frozen=True)
class WorkStore:
    """The store as one browser sees it. `personal` work is open to every `personal` browser."""

    file: Path
    browser: str
    personal: bool
    cap_mb: float
    days: int

    @classmethod
    def from_settings(cls, browser: str) -> "WorkStore | None":
        """None if nothing is to be kept."""
        cap, days = _setting(CAP_MB), _setting(DAYS)
        personal = bool(os.environ.get(PERSONAL))
        return cls(data_folder() / "work.sqlite3", browser, personal, cap, days) if cap else None

    def _terms(self, **more: str) -> dict[str, object]:
        """The browser's secret is never written down."""
        mark, oldest = hashlib.sha256(self.browser.encode()).hexdigest(), time() - self.days * 86400
        return {"browser": mark, "personal": self.personal, "oldest": oldest, **more}

    @contextmanager
    def _open(self, *, writing: bool = False) -> Iterator[sqlite3.Connection]:
        """One transaction. The messages name no folder, since a visitor may read them."""
        try:
            if not self.file.exists():
                self.file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                self.file.touch(mode=0o600)
            with closing(sqlite3.connect(self.file, _PATIENCE, isolation_level=None)) as base:
                if not base.execute("PRAGMA user_version").fetchone()[0]:
                    base.executescript(_SCHEMA)
                base.executescript("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON")
                base.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
                yield base
                base.execute("COMMIT")
        except (OSError, sqlite3.Error) as error:
            cause = _CAUSES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF, _UNWRITABLE)
            raise AssessError(f"Assess cannot keep work on this computer: {cause}.") from None

    def _remove(self, base: sqlite3.Connection, condition: str, **terms: str) -> None:
        base.execute(f"DELETE FROM work WHERE {condition}", self._terms(**terms))
        base.execute("DELETE FROM part WHERE id NOT IN (SELECT part FROM holds)")

    def _make_room(self, base: sqlite3.Connection, id: str) -> None:
        """The oldest goes first. In a classroom, nobody's work makes way for another visitor's."""
        others = base.execute(
            """SELECT id FROM work WHERE id != :id AND (browser = :browser OR :personal)
            ORDER BY used""",
            self._terms(id=id),
        ).fetchall()
        while base.execute(_SIZE).fetchone()[0] > self.cap_mb * MEGABYTE:
            if not others:
                raise AssessError(
                    f"Assess cannot keep this work: there is no room for it in the "
                    f"{self.cap_mb:,g} MB that are set aside."
                )
            self._remove(base, "id = :id", id=others.pop(0)[0])

    def save(self, id: str, snapshot: Snapshot) -> None:
        """All of it is on the disk when this returns; or nothing has changed."""
        with self._open() as base:
            held = "SELECT 1 FROM part WHERE id = ?"
            new = [part for part in snapshot.parts if not base.execute(held, [part]).fetchone()]
        contents = [(part, snapshot.parts[part]()) for part in new]  # slow, so outside the lock
        texts = {"title": snapshot.title, "summary": snapshot.summary, "state": snapshot.state}
        with self._open(writing=True) as base:
            base.execute(
                """INSERT INTO work (id, browser, personal, used, title, summary, state)
                VALUES (:id, :browser, :personal, :now, :title, :summary, :state)
                ON CONFLICT (id) DO UPDATE SET browser = :browser, personal = :personal,
                    used = :now, title = :title, summary = :summary, state = :state""",
                self._terms(id=id, **texts) | {"now": time()},
            )
            base.executemany("INSERT OR IGNORE INTO part VALUES (?, ?)", contents)
            base.execute("DELETE FROM holds WHERE work = ?", [id])
            base.executemany("INSERT INTO holds VALUES (?, ?)", [(id, p) for p in snapshot.parts])
            self._remove(base, "used <= :oldest")
            self._make_room(base, id)

    def recent(self) -> list[Work]:
        """The latest first. Whatever is too old is deleted on the way, whoever's it is."""
        if not os.path.exists(self.file):  # noqa: PTH110 (Path.exists raises in a closed folder)
            return []
        with self._open() as base:
            rows = base.execute(
                f"""SELECT id, coalesce(nullif(name, ''), title), summary, used, browser = :browser
                FROM work WHERE {_VISIBLE} ORDER BY used DESC""",
                self._terms(),
            ).fetchall()
            old = base.execute("SELECT 1 FROM work WHERE used <= :oldest", self._terms()).fetchone()
        if old:
            with suppress(AssessError), self._open(writing=True) as base:
                self._remove(base, "used <= :oldest")
        return [Work(*row) for row in rows]

    def load(self, id: str) -> tuple[str, dict[str, bytes]]:
        """Its text, and its parts."""
        with self._open() as base:
            query = f"SELECT state FROM work WHERE id = :id AND {_VISIBLE}"
            if (row := base.execute(query, self._terms(id=id)).fetchone()) is None:
                raise AssessError("That work is no longer kept.")
            query = "SELECT id, content FROM part JOIN holds ON part = id WHERE work = ?"
            return row[0], dict(base.execute(query, [id]))

    def rename(self, id: str, name: str) -> None:
        """With no name, it is called after its data again."""
        terms = self._terms(id=id, name=" ".join(name.split())[:LONGEST_NAME])
        with self._open(writing=True) as base:
            base.execute(f"UPDATE work SET name = :name WHERE id = :id AND {_VISIBLE}", terms)

    def delete(self, id: str) -> None:
        with self._open(writing=True) as base:
            self._remove(base, f"id = :id AND {_VISIBLE}", id=id)
