"""What the server keeps for one tab: its settings, its data, its run and its results.

A visit outlives Streamlit's session, so a refresh loses nothing. `tabs` finds it again, and
`keeping` saves it. Each key in `settings` has a field in `storage.work.state`; anything else that a
page needs goes in `unkept`.
"""

import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from time import monotonic, time
from typing import TYPE_CHECKING, Any
from weakref import WeakSet

import streamlit as st

from assess_core.cache import Cache
from assess_core.errors import AssessError
from assess_core.storage.settings import Browser
from assess_core.storage.work.store import Saved, new_id

if TYPE_CHECKING:
    from assess_core.experiment.evaluation import Evaluation, Result
    from assess_core.experiment.running.runner import Run
    from assess_core.model.scored import ScoredRows

MOST_VISITS = 200
IDLE_SECONDS = 12 * 3600


# The page that a run was started from and, for an experiment, the signature of its settings.
Origin = tuple[str, Hashable]


@dataclass(frozen=True, eq=False)
class Choices:
    """What was chosen for a file that has since been replaced or removed."""

    name: str
    columns: tuple[str, ...]
    settings: dict[str, Any]

    @property
    def reading(self) -> dict[str, Any]:
        return {key: value for key, value in self.settings.get("reading", {}).items() if value}


@dataclass(eq=False)
class Upload:
    name: str
    content: bytes
    # How to read it, its columns' roles, its scheme and its test file. They go when it goes.
    settings: dict[str, Any] = field(default_factory=dict)
    earlier: tuple[Choices, ...] = ()  # that it may take over, once it has been read
    inherited: str = ""  # what it took over, in words
    columns: tuple[str, ...] = ()  # as last read
    known_columns: frozenset[str] = frozenset()  # all that a choice may name
    reading_in_view: frozenset[str] = frozenset({"sheet"})  # the reading controls that stay in view
    cache: Cache = field(default_factory=Cache)
    id: str = field(default_factory=new_id)


@dataclass(eq=False)
class Entry:
    """A result, with the question that is being asked of it."""

    result: "Result"
    label: str
    signature: Hashable = None  # of the settings that made it, if it came from the Data page
    settings: dict[str, Any] = field(default_factory=dict)  # "question", and how it is viewed
    shuffles: list["Evaluation"] = field(default_factory=list)  # the same with other seeds
    number: int = 0  # among the results that the visit has ever had
    made: float = field(default_factory=time)
    remark: str = ""  # why its question was last refused or adjusted; not kept
    scored: "ScoredRows | None" = None  # the new rows of the Predict page; not kept
    model_file: tuple[object, bytes] | None = None  # with what it was saved for; not kept
    new_rows: int = 0  # how many that page has read, which a budget is then for; not kept


@dataclass(eq=False)
class Job:
    """A run in the background, and what to do with its results."""

    run: "Run"
    finish: Callable[["Visit", list[Any]], None]
    origin: Origin
    replaces: bool = True  # whether it brings a new result, or adds to the one on screen
    set_aside: bool = False  # an earlier result was opened meanwhile, and stays open


@dataclass(eq=False)
class Visit:
    browser: Browser = field(default_factory=lambda: Browser(""))
    saved: Saved = field(default_factory=Saved)  # as kept work
    settings: dict[str, Any] = field(default_factory=dict)
    unkept: dict[str, Any] = field(default_factory=dict)
    uploads: dict[str, list[Upload]] = field(default_factory=dict)
    earlier: dict[str, tuple[Choices, ...]] = field(default_factory=dict)  # the newest first
    job: Job | None = None
    message: str = ""  # why the last run gave nothing
    notice: str = ""  # shown until it is dismissed
    news: str = ""  # in our own words, to be shown once and briefly
    results: list[Entry] = field(default_factory=list)  # the newest first
    unread: list[tuple[dict[str, Any], bytes]] = field(default_factory=list)  # kept, but damaged
    current: Entry | None = None
    runs: int = 0  # how many results it has ever had
    interrupted: Origin | None = None  # a run that was under way when the server stopped
    link: str = ""  # the token of the shared study that it shows
    unsaved: AssessError | None = None  # why the last attempt to save it failed
    refused: frozenset[str] | None = None  # the parts that it had then
    past_cap: bool = False  # the owner chose to keep it in a full store
    deleted: bool = False
    seen: float = field(default_factory=monotonic)
    cache: Cache = field(default_factory=Cache)
    # A click starts a new script while the last one may still be at work on the visit.
    lock: threading.RLock = field(default_factory=threading.RLock)

    @property
    def read_only(self) -> bool:
        return bool(self.link)

    @property
    def is_empty(self) -> bool:
        return not (self.results or self.job or any(self.uploads.values()) or made(self.settings))

    def opens_for(self, browser: Browser) -> bool:
        return browser.is_owner if self.browser.is_owner else browser.token == self.browser.token

    @property
    def can_leave_memory(self) -> bool:
        """Never in mid-run, and the owner's work only once it is on the disk."""
        only_here = bool(self.unsaved or not (self.saved.state or self.is_empty))
        return self.job is None and not (self.browser.is_owner and only_here)

    @property
    def waiting(self) -> bool:
        """Whether the result pages stay empty until the run has ended."""
        job = self.job
        return job is not None and job.replaces and not job.set_aside

    def part(self, name: str) -> dict[str, Any]:
        """The settings of one page or control."""
        return self.settings.setdefault(name, {})

    def add(self, entry: Entry) -> None:
        self.runs += 1
        entry.number = self.runs
        self.results = [entry, *self.results]
        self.current = entry

    def remove(self, entry: Entry) -> None:
        self.results = [each for each in self.results if each is not entry]
        if self.current is entry:
            self.current = next(iter(self.results), None)

    def copy(self) -> "Visit":
        """The same work, to be changed independently. Tables and results are shared."""
        results = copied(self.results)
        return Visit(
            self.browser,
            settings=copied(self.settings),
            unkept=copied(self.unkept),
            uploads=copied(self.uploads),
            earlier=dict(self.earlier),
            results=results,
            unread=list(self.unread),
            current=results[self.results.index(self.current)] if self.current else None,
            runs=self.runs,
            interrupted=self.interrupted,
            link=self.link,
        )


def made(settings: dict[str, Any]) -> dict[str, Any]:
    """Without the empty stores that drawing a page leaves."""
    inner = {key: made(v) if isinstance(v, dict) else v for key, v in list(settings.items())}
    return {key: value for key, value in inner.items() if value != {}}


def copied(value: Any) -> Any:
    """A copy of everything that a control can change."""
    if isinstance(value, dict):
        return {key: copied(each) for key, each in list(value.items())}
    if isinstance(value, list):
        return list(map(copied, value))
    if isinstance(value, Entry | Upload):
        return replace(value, settings=copied(value.settings))
    return value.copy() if isinstance(value, Visit) else value


_recent: dict[Visit, None] = {}  # the least recently used first
_visits: WeakSet[Visit] = WeakSet()  # also the older ones that an open tab still holds
_lock = threading.Lock()


def in_memory() -> list[Visit]:
    """The most recently used first."""
    with _lock:
        return sorted(_visits, key=lambda each: each.seen, reverse=True)


def with_work(id: str) -> Visit | None:
    return next((each for each in in_memory() if each.saved.id == id), None)


def delete(visit: Visit) -> None:
    """From memory. It is never saved again, and a tab that has it open starts anew."""
    with _lock:
        visit.deleted = True
        _recent.pop(visit, None)
        _visits.discard(visit)
    if visit.job:
        visit.job.run.cancel()


def keep(visit: Visit) -> Visit:
    """Mark it as used, and drop visits that are old or too many."""
    with _lock:
        visit.seen = monotonic()
        _recent[visit] = _recent.pop(visit, None)
        _visits.add(visit)
        for old in list(_recent)[:-1]:
            if len(_recent) <= MOST_VISITS and visit.seen - old.seen < IDLE_SECONDS:
                break
            if old.can_leave_memory:
                del _recent[old]
    return visit


def own() -> Visit:
    """This tab's visit, even while it looks at a shared study."""
    state = st.session_state
    if state.visit.deleted:
        notice = "The work that was open here has been deleted, so this tab starts anew."
        state.visit = Visit(state.browser, notice=notice)
    return keep(state.visit)


def current() -> Visit:
    """The shared study that this tab has open, or else its own visit."""
    return st.session_state.get("shared_study") or own()
