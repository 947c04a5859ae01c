"""What the server keeps for one browser: its settings, its data, its run and its results.

A visit outlives Streamlit's session, so a refresh loses nothing. It is found by a random token in
a cookie and not in the address, so that a copied address gives nobody's data away.
"""

import re
import secrets
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from time import monotonic
from typing import TYPE_CHECKING, Any

import streamlit as st

from assess_core.cache import Cache

if TYPE_CHECKING:
    from assess_core.experiment.evaluation import Evaluation, Result
    from assess_core.experiment.plan import Plan
    from assess_core.experiment.running.runner import Run

COOKIE = "assess_visit"
MOST_VISITS = 200
IDLE_SECONDS = 12 * 3600
MOST_RESULTS = 8  # of one visit
_COOKIE_SECONDS = 365 * 24 * 3600


@dataclass(frozen=True, eq=False)
class Upload:
    name: str
    content: bytes
    settings: dict[str, Any] = field(default_factory=dict)  # how to read it, and its columns' roles
    cache: Cache = field(default_factory=Cache)
    id: str = field(default_factory=lambda: secrets.token_hex(8))


@dataclass(eq=False)
class Entry:
    """A result, with the question that is being asked of it."""

    result: "Result"
    label: str
    signature: Hashable = None  # of the settings that made it, if it came from the Data page
    settings: dict[str, Any] = field(default_factory=dict)  # "question", and how it is viewed
    shuffles: list["Evaluation"] = field(default_factory=list)  # the same with other seeds
    plan: "Plan | None" = None  # to run it again with other seeds or with curves


@dataclass(eq=False)
class Job:
    """A run in the background, and what to do with its evaluations."""

    run: "Run"
    finish: Callable[["Visit", list["Evaluation"]], None]
    replaces: bool = True  # whether it brings a new result, or adds to the one on screen


@dataclass(eq=False)
class Visit:
    token: str = ""
    settings: dict[str, Any] = field(default_factory=dict)
    uploads: dict[str, list[Upload]] = field(default_factory=dict)
    job: Job | None = None
    message: str = ""  # why the last run gave nothing
    results: list[Entry] = field(default_factory=list)  # the newest first
    current: Entry | None = None
    runs: int = 0  # how many results it has ever had
    read_only: bool = False
    seen: float = field(default_factory=monotonic)
    cache: Cache = field(default_factory=Cache)

    def part(self, name: str) -> dict[str, Any]:
        """The settings of one page or control."""
        return self.settings.setdefault(name, {})

    def add(self, entry: Entry) -> None:
        self.runs += 1
        entry.label = f"Run {self.runs}: {entry.label}" if not self.read_only else entry.label
        self.results = [entry, *self.results[: MOST_RESULTS - 1]]
        self.current = entry


_visits: OrderedDict[str, Visit] = OrderedDict()
_lock = threading.Lock()


def _token() -> str:
    if "token" not in st.session_state:
        sent = st.context.cookies.get(COOKIE)
        known = isinstance(sent, str) and re.fullmatch(r"[\w-]{43}", sent, re.ASCII)
        st.session_state.token = sent if known else secrets.token_urlsafe(32)
    return st.session_state.token


def own() -> Visit:
    """This browser's visit, even while it looks at a shared study."""
    token = _token()
    with _lock:
        visit = _visits[token] = _visits.pop(token, Visit(token))
        visit.seen = monotonic()
        for old in list(_visits.values()):
            if len(_visits) <= MOST_VISITS and visit.seen - old.seen < IDLE_SECONDS:
                break
            if job := _visits.pop(old.token).job:
                job.run.cancel()
    return visit


def current() -> Visit:
    """The shared study that this tab has open, or else the browser's own visit."""
    return st.session_state.get("shared_study") or own()


def set_cookie() -> None:
    cookie = f"{COOKIE}={_token()}; path=/; max-age={_COOKIE_SECONDS}; SameSite=Lax"
    st.html(f'<script>document.cookie = "{cookie}"</script>', unsafe_allow_javascript=True)
