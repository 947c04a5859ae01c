"""The server's one runner, and the progress of a visit's run. Light to import."""

import os
import threading
import time
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

import streamlit as st

from assess_core.errors import AssessError
from pages._shared.menu import PAGES
from pages._shared.session import keeping
from pages._shared.session.visit import Job, Visit

if TYPE_CHECKING:
    from assess_core.experiment.running.runner import Runner

_lock = threading.Lock()
_HEAD_START = 5  # seconds in which an open tab takes in its own run, between two drawings
# A browser redraws after a lost connection only if the page has a timer. Without that, its controls
# would belong to a server that is gone, and the first upload or choice would be dropped.
_IDLE = 24 * 3600


def time_limit() -> float | None:
    return float(os.environ.get("ASSESS_TIME_LIMIT", 0)) or None


@cache
def _runner() -> "Runner":
    from assess_core.experiment.running.runner import Runner

    setting = os.environ.get
    made = Runner(
        int(setting("ASSESS_WORKERS", 0)) or None,
        scheduler=setting("ASSESS_SCHEDULER"),
        time_limit=time_limit(),
    )
    for module in ("assess_core.output.charts.plotly_renderer", "sklearn.model_selection"):
        import_module(module)
    return made


def runner() -> "Runner":
    with _lock:
        return _runner()


@cache
def warm_up() -> None:
    """Load the heavy libraries and start the workers, while the first page is being read."""

    def start() -> None:
        try:
            runner()
        except AssessError:
            return  # a cluster that does not answer is reported when someone presses Run

    threading.Thread(target=start, daemon=True).start()


def wait_for_warm_up() -> None:
    """Two threads that import the same library can trip over each other."""
    with _lock:
        return


def collect(visit: Visit) -> None:
    """Take in a run that has ended. The job goes last, so that no page finds neither."""
    with visit.lock:
        job, shown = visit.job, visit.current
        if job is None or not job.run.done:
            return
        try:
            job.finish(visit, job.run.results())
            if job.set_aside and shown in visit.results:
                visit.current = shown
                visit.news = f"Run {visit.runs} has finished. Choose it under Result."
        except AssessError as error:
            visit.message = str(error)
        finally:
            visit.job = None
        keeping.save(visit)


def follow(visit: Visit, job: Job) -> None:
    """Make it the visit's run. Its result is saved even if the tab has been closed by then."""

    def watch() -> None:
        job.run.wait()
        time.sleep(_HEAD_START)
        if visit.job is job:
            collect(visit)

    visit.job, visit.message, visit.interrupted = job, "", None
    threading.Thread(target=watch, daemon=True).start()


def cancel(visit: Visit) -> None:
    """A run that has just ended keeps its results."""
    with visit.lock:
        if visit.job and visit.job.run.cancel():
            visit.job, visit.news = None, "The run was cancelled."


def every(seconds: float, stem: str, draw: Callable[[], None]) -> None:
    """Draw part of this page again and again, without running the rest."""
    address, query = st.context.url, st.query_params.to_dict()

    @st.fragment(run_every=seconds)
    def tick() -> None:
        # A tick names the page that the browser had when it was sent. Streamlit takes a late one
        # for a move back to that page, and clears the screen without drawing either.
        if st.context.url != address:
            st.switch_page(PAGES[stem].path, query_params=query)
        draw()

    tick()


def progress(visit: Visit, stem: str) -> None:
    """Drawn on every page, with or without a run, so that a late tick always finds it."""
    job = visit.job

    def draw() -> None:
        if job is None:
            return
        if job.run.done:
            st.rerun()
        state = job.run.progress()
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            st.progress(state.share, state.text)
            if st.button("Cancel", icon=":material/close:"):
                cancel(visit)
                st.rerun()

    # A whole class that asked twice a second would take half a core from the fits.
    every(_IDLE if job is None else 2 if job.run.progress().ahead > 2 else 0.5, stem, draw)
