"""The dashboard's kept work: who may open it, how much fits, and when a class's work expires.

A piece of work is a short text, which changes often, and large parts, which never do. Copies share
their parts. Each change is one transaction, so a process that is killed leaves the last one whole.
"""

import os
import secrets
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from sqlite3 import Connection
from time import time
from typing import Any

from assess_core.data.limits import MEGABYTE
from assess_core.errors import AssessError
from assess_core.paths import data_folder
from assess_core.storage import settings
from assess_core.storage.settings import Browser, FullError
from assess_core.storage.work.database import WorkFile, file_id

LONGEST_NAME = 80
_DAY = 86400

_VISIBLE = "(CASE WHEN personal THEN :owner ELSE browser = :browser END)"
# The later of the day that was promised and the day that today's setting gives. Null is never.
_LAST_DAY = "max(expires, last_used + :lifetime)"
_SIZE = """(SELECT total(length(content)) FROM part WHERE id IN (
        SELECT part FROM holds WHERE work IN (SELECT id FROM work WHERE {0})
    )) + (SELECT total(length(CAST(state AS BLOB))) FROM work WHERE {0})"""
_DROP_UNHELD_PARTS = "DELETE FROM part WHERE id NOT IN (SELECT part FROM holds)"
_USE = """browser = :browser, personal = personal OR :owner, last_used = :now,
    expires = max(expires, :expires)"""
_WRITE = f"""
INSERT INTO work (id, browser, personal, last_used, expires, name, title, summary, state)
VALUES (:id, :browser, :owner, :now, :expires, :name, :title, :summary, :state)
ON CONFLICT (id) DO UPDATE SET {_USE}, title = :title, summary = :summary, state = :state
"""


class GoneError(AssessError):
    """It was deleted, or was never this browser's."""


def new_id() -> str:
    return secrets.token_hex(8)


@dataclass(frozen=True)
class Work:
    """A line in the list of recent work."""

    id: str
    name: str
    summary: str
    used: float
    from_here: bool = True  # whether this browser was the last to have it
    size: float = 0  # in bytes
    expires: float | None = None
    traits: Sequence[str] = ()  # of its newest result, to tell it from work of the same name


def _work(id: str, name: str, lines: str, *rest: Any) -> Work:
    summary, *traits = str(lines).split("\n")
    return replace(Work(id, name, summary, *rest), traits=traits)


@dataclass(frozen=True)
class Snapshot:
    """A piece of work in its present state. A part is made only if the store lacks it."""

    title: str
    summary: str
    state: str
    parts: Mapping[str, Callable[[], bytes]]
    traits: Sequence[str] = ()


@dataclass(frozen=True)
class Saved:
    """Where a piece of work is kept, and its state when this server last saw it."""

    id: str = field(default_factory=new_id)
    state: str = ""
    file_id: str = ""
    copy_of: str = ""  # while it equals that work, it is not stored itself

    def copy(self) -> "Saved":
        return replace(self, id=new_id(), copy_of=self.copy_of or self.id)

    def is_stored_in(self, file_id: str) -> bool:
        return self.file_id == file_id and not self.copy_of


@dataclass(frozen=True)
class WorkStore:
    """The store as one browser sees it. `personal` work is for the owner's browsers alone."""

    file: WorkFile
    browser: Browser
    cap_mb: float  # on the owner's work, and again on all visitors' work together
    visitor_percent: float = 100
    days: int | None = None  # in a classroom, how long visitors' work lasts after its last use

    @classmethod
    def from_settings(cls, browser: Browser) -> "WorkStore | None":
        """None if nothing is to be kept."""
        cap, percent, days = map(
            settings.setting, (settings.WORK_MB, settings.VISITOR_PERCENT, settings.DAYS)
        )
        if not cap:
            return None
        file = WorkFile(data_folder() / "work.sqlite3")
        return cls(file, browser, cap, percent, days if settings.in_classroom() else None)

    @property
    def room_mb(self) -> float:
        """How much this browser may keep."""
        return self.cap_mb if self.browser.is_owner else self.cap_mb * self.visitor_percent / 100

    def _ask(self, base: Connection, query: str, **terms: Any) -> list[Any]:
        now, lifetime = time(), self.days and self.days * _DAY
        expires = now + lifetime if lifetime and not self.browser.is_owner else None
        terms |= {"browser": self.browser.mark, "owner": self.browser.is_owner}
        terms |= {"now": now, "lifetime": lifetime, "expires": expires}
        return base.execute(query, terms).fetchall()

    def _remove(self, base: Connection, condition: str, **terms: str) -> None:
        self._ask(base, f"DELETE FROM work WHERE {condition}", **terms)
        base.execute(_DROP_UNHELD_PARTS)

    def _expire(self, base: Connection) -> None:
        """Only in a classroom. Release 1.1.0 did not note what it promised, so that starts anew."""
        if self.days:
            self._ask(base, "UPDATE work SET expires = :now + :lifetime WHERE expires = 0")
            self._remove(base, f"{_LAST_DAY} < :now")

    def _check_room(self, base: Connection, id: str) -> None:
        def over(limit: float, condition: str) -> bool:
            return self._ask(base, f"SELECT {_SIZE.format(condition)}")[0][0] > limit * MEGABYTE

        if base.execute("SELECT personal FROM work WHERE id = ?", [id]).fetchone()[0]:
            if over(self.cap_mb, "personal"):
                raise FullError(
                    f"The {self.cap_mb:,g} MB that are set aside for your work are full."
                )
        elif over(self.room_mb, "NOT personal AND browser = :browser"):
            raise FullError(f"Your share of the store, {self.room_mb:,g} MB, is full.")
        elif over(self.cap_mb, "NOT personal"):
            raise FullError(f"The {self.cap_mb:,g} MB that all visitors share are full.")

    def save(self, last: Saved, snapshot: Snapshot, *, past_cap: bool = False) -> Saved:
        """All of it is on the disk when this returns; or nothing has changed.

        If another server has changed or deleted the work since `last`, this gets a new id.
        """
        made: dict[str, bytes] = {}

        def missing(base: Connection) -> list[str]:
            held = "SELECT 1 FROM part WHERE id = ?"
            return [part for part in snapshot.parts if not base.execute(held, [part]).fetchone()]

        def write(base: Connection) -> Saved:
            new = [(part, made.get(part) or snapshot.parts[part]()) for part in missing(base)]
            id, name = last.id, ""
            query = "SELECT state, coalesce(nullif(name, ''), title) FROM work WHERE id = ?"
            stored = base.execute(query, [id]).fetchone()
            if stored and stored[0] not in (last.state, snapshot.state):
                id, name = new_id(), f"Copy of {stored[1]}"[:LONGEST_NAME]
            elif not stored and last.is_stored_in(file_id(base)):
                id = new_id()
            lines = (" ".join(each.split()) for each in (snapshot.summary, *snapshot.traits))
            texts = {"title": snapshot.title, "summary": "\n".join(lines), "state": snapshot.state}
            self._ask(base, _WRITE, id=id, name=name, **texts)
            base.executemany("INSERT INTO part VALUES (?, ?)", new)
            base.execute("DELETE FROM holds WHERE work = ?", [id])
            base.executemany("INSERT INTO holds VALUES (?, ?)", [(id, p) for p in snapshot.parts])
            base.execute(_DROP_UNHELD_PARTS)
            self._expire(base)
            if (new or not stored) and not past_cap:  # a full store still takes a changed setting
                self._check_room(base, id)
            return Saved(id, snapshot.state, file_id(base))

        for part in self.file.run(missing, writing=True):
            made[part] = snapshot.parts[part]()  # slow, so others use the file meanwhile
        return self.file.run(write, writing=True)

    def recent(self) -> list[Work]:
        """The latest first. In a classroom, expired work is deleted on the way."""
        if not os.path.exists(self.file.path):  # noqa: PTH110 (Path.exists raises in a closed folder)
            return []
        size = _SIZE.format("id = listed.id")
        query = f"""SELECT id, coalesce(nullif(name, ''), title), summary, last_used,
            browser = :browser, {size}, {_LAST_DAY}
            FROM work AS listed WHERE {_VISIBLE} ORDER BY last_used DESC"""

        def listed(base: Connection) -> list[Work]:
            self._expire(base)
            return [_work(*row) for row in self._ask(base, query)]

        return self.file.run(listed, writing=bool(self.days))

    def _find(self, base: Connection, id: str) -> Saved:
        rows = self._ask(base, f"SELECT state FROM work WHERE id = :id AND {_VISIBLE}", id=id)
        if not rows:
            raise GoneError("That work is no longer kept.")
        return Saved(id, rows[0][0], file_id(base))

    def find(self, id: str) -> Saved:
        return self.file.run(lambda base: self._find(base, id))

    def load(self, id: str) -> tuple[Saved, dict[str, bytes]]:
        """Its text, and its parts."""
        query = "SELECT id, content FROM part JOIN holds ON part = id WHERE work = ?"
        return self.file.run(lambda base: (self._find(base, id), dict(base.execute(query, [id]))))

    def _update(self, id: str, change: str, **terms: str) -> None:
        query = f"UPDATE work SET {change} WHERE id = :id AND {_VISIBLE}"
        self.file.run(lambda base: self._ask(base, query, id=id, **terms), writing=True)

    def mark_used(self, id: str) -> None:
        self._update(id, _USE)

    def rename(self, id: str, name: str) -> None:
        """With no name, it is called after its data again."""
        self._update(id, "name = :name", name=" ".join(name.split())[:LONGEST_NAME])

    def delete(self, id: str) -> None:
        condition = f"id = :id AND {_VISIBLE}"
        self.file.run(lambda base: self._remove(base, condition, id=id), writing=True)
