"""The server's one runner, and the progress of a visit's run. Light to import."""

import os
import threading
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

import streamlit as st

from assess_core.errors import AssessError
from pages._shared.visit import Visit

if TYPE_CHECKING:
    from assess_core.experiment.running.runner import Runner

_lock = threading.Lock()


@cache
def _runner() -> "Runner":
    from assess_core.experiment.running.runner import Runner

    setting = os.environ.get
    made = Runner(
        int(setting("ASSESS_WORKERS", 0)) or None,
        scheduler=setting("ASSESS_SCHEDULER"),
        time_limit=float(setting("ASSESS_TIME_LIMIT", 0)) or None,
    )
    for module in ("assess_core.output.charts.verdicts", "sklearn.model_selection"):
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
    """Take in a run that has ended."""
    job = visit.job
    if job is None or not job.run.done:
        return
    visit.job = None
    try:
        job.finish(visit, job.run.evaluations())
    except AssessError as error:
        visit.message = str(error)


def progress(visit: Visit) -> None:
    # A whole class that asked twice a second would take half a core from the fits.
    far_back = visit.job is not None and visit.job.run.progress().ahead > 2
    st.fragment(_progress, run_every=2 if far_back else 0.5)(visit)


def _progress(visit: Visit) -> None:
    job = visit.job
    if job is None or job.run.done:
        st.rerun()
    state = job.run.progress()
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        st.progress(state.share, state.text)
        if st.button("Cancel", icon=":material/close:"):
            job.run.cancel()
            st.rerun()
