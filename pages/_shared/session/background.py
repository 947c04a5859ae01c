"""The server's one runner, and following a visit's run to its end. Light to import."""

import os
import threading
import time
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from assess_core.errors import AssessError
from pages._shared.session import keeping
from pages._shared.session.visit import Job, Visit

if TYPE_CHECKING:
    from assess_core.experiment.running.runner import Runner

_lock = threading.Lock()
_HEAD_START = 5  # seconds in which an open tab collects its own run, between two drawings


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
    """Two threads that import the same library at the same time can fail."""
    with _lock:
        return


def collect(visit: Visit) -> None:
    """File a finished run. The job is cleared last, so a page finds the job or its results."""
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
