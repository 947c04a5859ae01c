"""Runs plans in the background for any number of visitors, sharing the workers fairly."""

import threading
from collections import OrderedDict
from collections.abc import Sequence
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from time import monotonic
from typing import Any

from assess_core.errors import AssessError
from assess_core.experiment.evaluation import Evaluation, LearnerResult
from assess_core.experiment.fitting import Fit, Task, run_task
from assess_core.experiment.forecast import duration
from assess_core.experiment.plan import Plan
from assess_core.experiment.work import Work
from assess_core.experiment.workers import LocalWorker, Worker, cluster_workers, local_workers

CACHE_BYTES = 200_000_000
_TURN_SECONDS = 15.0  # of worker time, after which a run lets newer ones go first
_STUCK_SECONDS = 3.0  # after which a waiting run gets the spare worker
_POLL_SECONDS = 0.1
_CRASH = (
    "its worker process stopped twice, which usually means too little memory; try fewer rows or "
    "columns, or a lighter learner"
)


@dataclass(frozen=True)
class Progress:
    share: float
    seconds_left: float | None
    ahead: int  # runs in the queue before this one; 0 while it is being worked on

    @property
    def text(self) -> str:
        if self.ahead:
            return f"Waiting: number {self.ahead + 1} in the queue"
        if self.seconds_left is None:
            return "Starting"
        return f"{self.share:.0%} done, about {duration(self.seconds_left)} left"


@dataclass(eq=False)
class _Job:
    """Work in the queue. Visitors who ask for the same fits share one job."""

    work: Work
    owners: set["Run"] = field(default_factory=set)
    in_hand: dict[Worker, float] = field(default_factory=dict)  # since when
    spent: float = 0.0
    results: dict[str, LearnerResult] = field(default_factory=dict)
    error: str | None = None
    over: threading.Event = field(default_factory=threading.Event)

    @property
    def seconds(self) -> float:
        return self.spent + sum(monotonic() - since for since in self.in_hand.values())


class Run:
    """One visitor's handle on plans that were submitted together."""

    def __init__(self, runner: "Runner", plans: Sequence[Plan]) -> None:
        self.plans = tuple(plans)
        self.cancelled = False
        self._runner = runner
        self._jobs: list[_Job] = []
        self._known: dict[str, LearnerResult] = {}

    @property
    def done(self) -> bool:
        return self.cancelled or all(job.over.is_set() for job in self._jobs)

    def wait(self, seconds: float | None = None) -> bool:
        """Whether it is over, after waiting at most this long for each of its parts."""
        return self.cancelled or all(job.over.wait(seconds) for job in self._jobs)

    def progress(self) -> Progress:
        return self._runner._progress(self)

    def cancel(self) -> None:
        self._runner._cancel(self)

    def evaluations(self) -> list[Evaluation]:
        """One for each plan. Waits for the end."""
        self.wait()
        errors = ["The run was cancelled."] if self.cancelled else [job.error for job in self._jobs]
        for error in filter(None, errors):
            raise AssessError(error)
        results = self._known | {k: r for job in self._jobs for k, r in job.results.items()}
        return [p.evaluation([results[p.key(each)] for each in p.learners]) for p in self.plans]


class Runner:
    """First come, first served, except that a long run gives way to newer ones.

    A spare worker steps in when every other is deep in one long fit. `time_limit` is in seconds
    of worker time for one run. Results are remembered, learner by learner, up to `cache_bytes`.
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
        self._time_limit, self._cache_bytes = time_limit, cache_bytes
        self._cache: OrderedDict[str, LearnerResult] = OrderedDict()
        self._queue: list[_Job] = []
        self._changed = threading.Condition()
        self._closed = False
        everyone = self._workers if scheduler else [*self._workers, LocalWorker()]
        self._threads = [
            threading.Thread(target=self._serve, args=(w,), daemon=True) for w in everyone
        ]
        for thread in self._threads:
            thread.start()

    def submit(self, plans: Sequence[Plan], known: Sequence[LearnerResult] = ()) -> Run:
        """Start whatever is not `known`, remembered or under way already."""
        for plan in plans:  # slow, and may refuse: done before anything is queued or locked
            _ = plan.splits, plan.material
        run = Run(self, plans)
        with self._changed:
            given = {result.key: result for result in known if result.key}
            for plan in plans:
                self._enlist(run, plan, given)
            self._changed.notify_all()
        return run

    def close(self) -> None:
        with self._changed:
            self._closed = True
            for job in list(self._queue):
                self._end(job, "Assess was shut down before the run had finished.")
            self._changed.notify_all()
        for thread in self._threads:
            thread.join()
        if self._client is not None:
            self._client.close()

    def _enlist(self, run: Run, plan: Plan, given: dict[str, LearnerResult]) -> None:
        under_way = {j.work.plan.key(each): j for j in self._queue for each in j.work.learners}
        missing, jobs = {}, []
        for learner in plan.learners:
            key = plan.key(learner)
            if result := given.get(key) or self._cache.get(key):
                run._known[key] = result
            elif key in under_way:
                jobs.append(under_way[key])
            else:
                missing[key] = learner
        if missing:
            jobs.append(_Job(Work(plan, list(missing.values()), len(self._workers))))
            self._queue.append(jobs[-1])
        for job in jobs:
            job.owners.add(run)
        run._jobs = list(dict.fromkeys([*run._jobs, *jobs]))

    def _in_turn(self) -> list[_Job]:
        # A run over many data sets is many jobs, which all take their turn as one.
        def used(job: _Job) -> float:
            return min(sum(each.seconds for each in run._jobs) for run in job.owners)

        return sorted(self._queue, key=lambda job: used(job) // _TURN_SECONDS)

    def _progress(self, run: Run) -> Progress:
        with self._changed:
            effort = sum(job.work.effort for job in run._jobs)
            done = sum(job.work.effort * job.work.share_done for job in run._jobs)
            share = min(done / effort, 1.0) if effort else 1.0
            seconds = sum(job.spent for job in run._jobs)
            left = seconds * (1 - share) / share / len(self._workers) if share > 0.02 else None
            places = [place for place, job in enumerate(self._in_turn()) if job in run._jobs]
            served = any(job.in_hand for job in run._jobs)
            return Progress(share, left, 0 if served else min(places, default=0))

    def _cancel(self, run: Run) -> None:
        with self._changed:
            run.cancelled = True
            for job in run._jobs:
                job.owners.discard(run)
                if not job.owners:
                    self._end(job, "The run was cancelled.")

    def _end(self, job: _Job, error: str | None = None) -> None:
        if job.over.is_set():
            return
        self._queue.remove(job)
        job.error, job.results = error, {} if error else job.work.results()
        job.work.release()
        job.owners.clear()
        self._cache.update({k: r for k, r in job.results.items() if r.key and not r.failure})
        held = sum(result.nbytes for result in self._cache.values())
        while held > self._cache_bytes:
            held -= self._cache.popitem(last=False)[1].nbytes
        job.over.set()

    def _next(self, worker: Worker) -> tuple[_Job, Task] | None:
        jobs = self._in_turn()
        if worker not in self._workers:
            since = [start for job in jobs for start in job.in_hand.values()]
            stuck = len(since) >= len(self._workers) and monotonic() - max(since) > _STUCK_SECONDS
            busy = {run for job in jobs if job.in_hand for run in job.owners}
            jobs = [job for job in jobs if stuck and not job.owners <= busy]
        for job in jobs:
            if task := job.work.next_task():
                job.in_hand[worker] = monotonic()
                return job, task
            if not job.in_hand:
                self._end(job)
        return None

    def _serve(self, worker: Worker) -> None:
        while True:
            if worker in self._workers and not self._closed:
                worker.start()
            with self._changed:
                while not self._closed and not (turn := self._next(worker)):
                    self._changed.wait(_STUCK_SECONDS / 3 if self._queue else None)
            if self._closed or not turn:
                worker.stop()
                return
            self._carry_out(worker, *turn)
            turn = None  # an idle worker must not keep the data alive

    def _carry_out(self, worker: Worker, job: _Job, task: Task) -> None:
        fits, reason = None, _CRASH
        try:
            fits = self._await(worker.submit(task), job)
        except Exception as error:  # whatever befell this task must not end the thread
            if not isinstance(error, RuntimeError | MemoryError):
                reason = f"it could not be sent to a worker ({str(error).rstrip('.')})"
        if fits is None:
            worker.stop()
        with self._changed:
            job.spent += monotonic() - job.in_hand.pop(worker)
            if job.over.is_set():
                return
            if fits is None:
                job.work.crashed(task, reason)
                self._changed.notify_all()
            else:
                job.work.record(task, fits)
            if not (job.work.waiting or job.in_hand):
                self._end(job)

    def _await(self, future: Future[list[list[Fit]]], job: _Job) -> list[list[Fit]] | None:
        """None if the job ended first."""
        while not job.over.is_set():
            with self._changed:
                self._enforce_limit(job)
            if wait([future], _POLL_SECONDS).done:
                return future.result()
        return None

    def _enforce_limit(self, job: _Job) -> None:
        limit = self._time_limit
        if (
            limit
            and job.owners
            and all(sum(j.seconds for j in r._jobs) > limit for r in job.owners)
        ):
            self._end(
                job,
                f"The run was stopped at this server's limit of {duration(limit)} of computing. "
                "Use fewer repeats, rows or learners.",
            )


def run_here(plan: Plan, known: Sequence[LearnerResult] = ()) -> Evaluation:
    """The same results without a worker, in the calling process."""
    results = {result.key: result for result in known if result.key}
    if missing := {plan.key(each): each for each in plan.learners if plan.key(each) not in results}:
        work = Work(plan, list(missing.values()))
        while task := work.next_task():
            work.record(task, run_task(task))
        results |= work.results()
    return plan.evaluation([results[plan.key(learner)] for learner in plan.learners])
