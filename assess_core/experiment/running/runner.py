"""Runs plans in the background for any number of visitors, sharing the workers fairly."""

import atexit
import logging
import threading
from collections import OrderedDict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from math import inf
from time import monotonic
from typing import Any

import psutil

from assess_core.data.phrases import count
from assess_core.errors import AssessError
from assess_core.experiment.evaluation import LearnerResult
from assess_core.experiment.plan import Plan
from assess_core.experiment.running.forecast import duration
from assess_core.experiment.running.provisional import Provisional, outputs_of
from assess_core.experiment.running.tasks import (
    Answer,
    AnyTask,
    AnyTasks,
    Call,
    Fitting,
    Request,
    work_of,
)
from assess_core.experiment.running.workers import (
    LocalWorker,
    UnsendableError,
    Worker,
    WorkerLostError,
    cluster_workers,
    local_workers,
)

CACHE_BYTES = 60_000_000
_RESULT_BYTES = 5000  # what a result takes beyond its arrays
_SHORT_SECONDS = 30.0  # of worker time: the most that a short run has left, and a long run's turn
_STUCK_SECONDS = 3.0  # after which a waiting run gets the spare worker
_GRACE_SECONDS = 0.7  # a task that is no longer wanted may end by itself, which keeps a worker warm
_POLL_SECONDS = 0.1
_SHARE_OF_MEMORY = 0.8  # of what is free, for all the tasks together
_CANCELLED = "The run was cancelled."
_SHUT_DOWN = "Assess was shut down before the run had finished."
_CRASH = (
    "its worker process stopped, which usually means too little memory; try fewer rows or "
    "columns, or a lighter learner"
)


@dataclass(frozen=True)
class Progress:
    share: float
    seconds_left: float | None
    ahead: int  # runs in the queue before this one; 0 while it is being worked on
    workers: int | None = None  # where memory allows fewer than there are

    @property
    def text(self) -> str:
        if self.ahead:
            return f"Waiting: number {self.ahead + 1} in the queue"
        fewer = f", on {count(self.workers, 'worker')} to save memory" if self.workers else ""
        if self.seconds_left is None:
            return f"Starting{fewer}"
        return f"{self.share:.0%} done, about {duration(self.seconds_left)} left{fewer}"


@dataclass(eq=False)
class _Job:
    """Work in the queue. Visitors who ask for the same fits share one job."""

    tasks: AnyTasks
    owners: set["Run"] = field(default_factory=set)
    running: dict[Worker, float] = field(default_factory=dict)  # when each worker's task began
    spent: float = 0.0  # on the tasks that are over
    results: Mapping[str, object] = field(default_factory=dict)
    over: bool = False


class Run:
    """One visitor's handle on requests that were submitted together."""

    def __init__(self, runner: "Runner", requests: Sequence[Request]) -> None:
        self.requests = tuple(requests)
        self._work = [work_of(each) for each in requests]
        self._runner = runner
        self._jobs: list[_Job] = []
        self._known: dict[str, object] = {}
        self._error: str | None = None
        self._over = threading.Event()

    @property
    def done(self) -> bool:
        return self._over.is_set()

    def wait(self, seconds: float | None = None) -> bool:
        """Whether it is over, after waiting at most this long."""
        return self._over.wait(seconds)

    def progress(self) -> Progress:
        return self._runner._progress(self)

    def provisional(self) -> Provisional | None:
        """None unless it is of one plan, and has finished a split but not all."""
        plan, *others = self.requests
        if others or not isinstance(plan, Plan):
            return None
        with self._runner._changed:
            outputs = {k: each for job in self._jobs for k, each in job.tasks.so_far().items()}
        if not any(outputs.values()):
            return None
        finished = {key: each for key, each in self._found().items() if not each.failure}
        return Provisional.of(plan, outputs | {k: outputs_of(r, plan) for k, r in finished.items()})

    def cancel(self) -> bool:
        """Stop whatever nobody else is waiting for. False if it was over, and keeps its results."""
        self._runner._abandon(self, _CANCELLED)
        return self._error == _CANCELLED

    def results(self) -> list[Any]:
        """An evaluation for each plan, and what each call returned. Waits for the end."""
        while not self.wait(1.0):  # on Windows, Ctrl+C cannot break an endless wait
            pass
        if self._error:
            raise AssessError(self._error)
        found = self._found()
        return [work.result(found) for work in self._work]

    def _found(self) -> dict[str, Any]:
        return self._known | {k: r for job in self._jobs for k, r in job.results.items()}

    def _seconds_used(self) -> float:
        started = [since for job in self._jobs for since in job.running.values()]
        return sum(job.spent for job in self._jobs) + sum(monotonic() - each for each in started)

    def _forecast(self) -> tuple[float, float]:
        """The share that is done, and the worker time still to come: at its pace, once known."""
        forecast = sum(job.tasks.total_seconds for job in self._jobs)
        done = sum(job.tasks.total_seconds * job.tasks.share_done for job in self._jobs)
        if not done:
            return 0.0, max(forecast, self._seconds_used())
        spent = sum(job.spent for job in self._jobs)
        left = (forecast - done) * spent / done
        # The tasks under way have done part of it, unless they are slower than was thought.
        return done / forecast, max(left - (self._seconds_used() - spent), left / 4)

    def _turn(self) -> float:
        return (
            0
            if self._forecast()[1] < _SHORT_SECONDS
            else 1 + self._seconds_used() // _SHORT_SECONDS
        )


class Runner:
    """Short runs are served in the order that they came; long ones take turns behind them.

    A spare worker is used when every other is busy with a long fit, and workers stay idle when
    memory has no room for their tasks. `time_limit` is in seconds of worker time for one run.
    Results are remembered, learner by learner, up to `cache_bytes`.
    """

    def __init__(
        self,
        workers: int | None = None,
        *,
        scheduler: str | None = None,
        time_limit: float | None = None,
        cache_bytes: int = CACHE_BYTES,
    ) -> None:
        self._client: Any
        self._client, self._workers = (
            cluster_workers(scheduler) if scheduler else (None, local_workers(workers))
        )
        self._spare = None if scheduler else LocalWorker()
        self._time_limit, self._cache_room = time_limit, cache_bytes
        self._cache: OrderedDict[str, LearnerResult] = OrderedDict()
        self._queue: list[_Job] = []
        self._changed = threading.Condition()
        self._closed = False
        self._memory = inf  # for the tasks, as it was when none was running
        self._threads = [
            threading.Thread(target=self._serve, args=(worker,), daemon=True)
            for worker in filter(None, [*self._workers, self._spare])
        ]
        for thread in self._threads:
            thread.start()
        atexit.register(self.close)

    def submit(self, requests: Sequence[Request], known: Sequence[LearnerResult] = ()) -> Run:
        """Start whatever is not `known`, remembered or under way already."""
        run = Run(self, requests)  # slow, and may refuse: done before anything is queued or locked
        with self._changed:
            if self._closed:
                raise AssessError(_SHUT_DOWN)
            given = {result.key: result for result in known if result.key}
            for work in run._work:
                self._enqueue(run, work, given)
            if not run._jobs:
                run._over.set()
            self._changed.notify_all()
        return run

    def close(self) -> None:
        atexit.unregister(self.close)
        with self._changed:
            self._closed = True
            for run in self._runs():
                self._abandon(run, _SHUT_DOWN)
            self._changed.notify_all()
        for thread in self._threads:
            thread.join()
        if self._client is not None:
            self._client.close()

    def _enqueue(self, run: Run, work: Fitting | Call, given: dict[str, LearnerResult]) -> None:
        for key in work.keys:
            if key in self._cache:
                self._cache.move_to_end(key)
            if result := given.get(key) or self._cache.get(key):
                run._known[key] = result
        missing = [key for key in work.keys if key not in run._known]
        # Joining a job with other learners in it would mean waiting for those too.
        jobs = [job for job in self._queue if job.tasks.keys.issubset(missing)]
        if rest := [key for key in missing if not any(key in job.tasks.keys for job in jobs)]:
            jobs.append(_Job(work.tasks(rest, len(self._workers))))
            self._queue.append(jobs[-1])
        for job in jobs:
            job.owners.add(run)
        run._jobs = list(dict.fromkeys([*run._jobs, *jobs]))

    def _runs(self) -> set[Run]:
        return {run for job in self._queue for run in job.owners}

    def _in_turn(self) -> list[_Job]:
        turns = {run: run._turn() for run in self._runs()}
        return sorted(self._queue, key=lambda job: min(turns[run] for run in job.owners))

    def _progress(self, run: Run) -> Progress:
        with self._changed:
            if run.done:
                return Progress(1.0, 0.0, 0)
            share, left = run._forecast()
            ahead = set()
            if not any(job.running for job in run._jobs):
                jobs = self._in_turn()
                place = min(jobs.index(job) for job in run._jobs if not job.over)
                # A run over many data sets is many jobs, and one place in the queue.
                before = (job for n, job in enumerate(jobs) if n < place or job.running)
                ahead = {frozenset(job.owners) for job in before}
            largest = max(job.tasks.bytes_per_task for job in run._jobs if not job.over)
            workers = max(int(min(len(self._workers), self._memory / max(largest, 1))), 1)
            fewer = workers if workers < len(self._workers) else None
            return Progress(share, left / workers if share else None, len(ahead), fewer)

    def _abandon(self, run: Run, error: str) -> None:
        with self._changed:
            if run.done:
                return
            run._error = error
            for job in run._jobs:
                job.owners.discard(run)
                if not (job.owners or job.over):
                    self._retire(job)
            run._over.set()

    def _retire(self, job: _Job) -> None:
        self._queue.remove(job)
        job.tasks.release()
        job.over = True
        self._changed.notify_all()

    def _complete(self, job: _Job) -> None:
        job.results = job.tasks.results()
        self._retire(job)
        for each in job.results.values():
            if not isinstance(each, LearnerResult) or each.failure:
                continue
            if each.key and each.key not in self._cache:
                self._cache[each.key] = each
                self._cache_room -= each.nbytes + _RESULT_BYTES
        while self._cache_room < 0:
            self._cache_room += self._cache.popitem(last=False)[1].nbytes + _RESULT_BYTES
        for run in job.owners:
            if all(each.over for each in run._jobs):
                run._over.set()
        job.owners.clear()

    def _next(self, worker: Worker) -> tuple[_Job, AnyTask] | None:
        jobs = [job for job in self._in_turn() if job.tasks.waiting]
        if worker is self._spare:
            since = [start for job in self._queue for start in job.running.values()]
            stuck = len(since) >= len(self._workers) and monotonic() - max(since) > _STUCK_SECONDS
            served = {run for job in self._queue if job.running for run in job.owners}
            # It avoids long fits, or it would soon be stuck like the others.
            jobs = [
                job
                for job in jobs
                if stuck
                and not job.owners <= served
                and job.tasks.seconds_per_split < _SHORT_SECONDS
            ]
        if not (jobs and (job := self._first_with_room(jobs))):
            return None
        job.running[worker] = monotonic()
        return job, job.tasks.next_task()

    def _first_with_room(self, jobs: Sequence[_Job]) -> _Job | None:
        """A job that is not being worked on is never overtaken, or it might wait for ever."""
        if self._client is not None:
            return jobs[0]  # a cluster minds its own memory
        if not any(job.running for job in self._queue):
            self._memory = _SHARE_OF_MEMORY * psutil.virtual_memory().available
            return jobs[0]
        used = sum(job.tasks.bytes_per_task * len(job.running) for job in self._queue)
        for job in jobs:
            if used + job.tasks.bytes_per_task <= self._memory:
                return job
            if not job.running:
                break
        return None

    def _warm_up(self, worker: Worker) -> None:
        while not (self._closed or worker.ready(_POLL_SECONDS)):
            pass

    def _serve(self, worker: Worker) -> None:
        spare = worker is self._spare
        while not self._closed:
            if not spare:
                with suppress(Exception):  # its next task tries again, and reports it
                    self._warm_up(worker)
            elif not self._queue:
                worker.stop()
            with self._changed:
                if not (turn := self._next(worker)) and not self._closed:
                    self._changed.wait(_STUCK_SECONDS / 6 if spare and self._queue else None)
            if turn:
                self._carry_out(worker, *turn)
                del turn  # an idle worker must not keep the data alive
        worker.stop()

    def _carry_out(self, worker: Worker, job: _Job, task: AnyTask) -> None:
        try:
            answer = self._await(worker, job, task)
            with self._changed:
                job.spent += monotonic() - job.running.pop(worker)
                self._changed.notify_all()  # other tasks may have waited for this one
                if job.over or answer is None:
                    return
                if isinstance(answer, str):
                    job.tasks.crashed(task, answer)
                else:
                    job.tasks.record(task, answer)
                if not (job.tasks.waiting or job.running):
                    self._complete(job)
        except Exception as error:  # whatever went wrong, the thread must serve the next job
            worker.stop()
            if not isinstance(error, AssessError):
                logging.getLogger(__name__).exception("A run failed.")
                error = AssessError("The run could not be finished. Try fewer rows or learners.")
            with self._changed:
                for run in list(job.owners):
                    self._abandon(run, str(error))

    def _await(self, worker: Worker, job: _Job, task: AnyTask) -> Answer | None:
        """None if the job ended first."""
        try:
            self._warm_up(worker)
            if self._closed:
                return None
            job.running[worker] = monotonic()  # a warm-up does not count against the time limit
            worker.send(task)
            while not job.over:
                self._enforce_limit()
                if (answer := worker.receive(_POLL_SECONDS)) is not None:
                    return answer
            if self._closed or worker.receive(_GRACE_SECONDS) is None:
                worker.stop()
        except WorkerLostError:
            return _CRASH
        except UnsendableError as error:
            return str(error)
        return None

    def _enforce_limit(self) -> None:
        if limit := self._time_limit:
            with self._changed:
                for run in self._runs():
                    if run._seconds_used() > limit:
                        self._abandon(
                            run,
                            f"The run was stopped at this server's limit of {duration(limit)} of "
                            "computing. Use fewer repeats, rows or learners.",
                        )
