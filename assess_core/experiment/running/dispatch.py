"""Running work to its end: in this process, on local workers, or on a cluster."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from assess_core.data.parameters import Parameter
from assess_core.experiment.evaluation import LearnerResult
from assess_core.experiment.running.runner import Progress, Runner
from assess_core.experiment.running.tasks import Request, work_of

WORKERS = Parameter("workers", "Workers", "How many processes fit at the same time.", 1, 1, 256)
_WORTH_WORKERS_SECONDS = 8  # shorter runs are over before a worker has started


@cache
def _local_runner(workers: int | None) -> Runner:
    """Kept for the next call, since starting a worker takes seconds. It remembers no results."""
    return Runner(workers, cache_bytes=0)


def _run_here(request: Request, known: Sequence[LearnerResult]) -> object:
    work = work_of(request)
    results: dict[str, object] = {result.key: result for result in known if result.key}
    if missing := [key for key in work.keys if key not in results]:
        tasks = work.tasks(missing)
        while tasks.waiting:
            task = tasks.next_task()
            tasks.record(task, task.run())
        results.update(tasks.results())
    return work.result(results)


def run_all(
    requests: Sequence[Request],
    workers: int | None = 1,
    scheduler: str | None = None,
    *,
    known: Sequence[LearnerResult] = (),
    watch: Callable[[Progress], None] = lambda progress: None,
) -> list[Any]:
    """The result of each, which is the same wherever it runs.

    One worker means this process. None means one for each core, if the run is long enough to gain.
    """
    if workers is not None:
        workers = WORKERS.parse(workers)  # type: ignore[assignment]
    elif sum(work_of(each).seconds for each in requests) < _WORTH_WORKERS_SECONDS:
        workers = 1
    if workers == 1 and not scheduler:
        return [_run_here(request, known) for request in requests]
    runner, run = Runner(scheduler=scheduler) if scheduler else _local_runner(workers), None
    try:
        run = runner.submit(requests, known)
        while not run.wait(0.5):
            watch(run.progress())
        return run.results()
    finally:
        if run:
            run.cancel()  # an interrupted call must not leave its fits running
        if scheduler:
            runner.close()
