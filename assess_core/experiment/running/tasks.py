"""Work for a runner, cut into tasks: the fits that a plan still needs, or a single call."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from assess_core.errors import AssessError
from assess_core.experiment.evaluation import LearnerResult
from assess_core.experiment.fitting import Fit, Task
from assess_core.experiment.learners.learner import Learner
from assess_core.experiment.plan import Plan
from assess_core.experiment.running.forecast import split_seconds
from assess_core.experiment.running.results import learner_result
from assess_core.experiment.training import TrainingData

_TASK_SECONDS = 0.4  # long enough to be worth sending, short enough to show progress


@dataclass(frozen=True, eq=False)
class Call:
    """Any other work on a training table. What its function returns is its result."""

    data: TrainingData
    function: Callable[[TrainingData], Any]
    seconds: float  # roughly

    def run(self) -> Any:
        """In a worker, from which an error travels back as a value."""
        try:
            return self.function(self.data)
        except AssessError as error:
            return error


Request = Plan | Call


class CallList:
    """The one task of a call, kept as `TaskList` keeps many."""

    keys: frozenset[str] = frozenset()
    share_done = 0.0

    def __init__(self, call: Call) -> None:
        self._call, self.waiting, self.result = call, True, None
        self.total_seconds = self.seconds_per_split = call.seconds

    def release(self) -> None:
        self.waiting = False

    def next_task(self) -> Call:
        self.waiting = False
        return self._call

    def record(self, task: Any, result: Any) -> None:
        if isinstance(result, AssessError):
            raise result
        self.result, self.share_done = result, 1.0

    def crashed(self, task: Any, reason: str) -> None:
        raise AssessError(f"The model could not be trained: {reason}.")

    def results(self) -> dict[str, LearnerResult]:
        return {}


def _tasks(plan: Plan, forecast: dict[Learner, float], workers: int) -> Iterator[Task]:
    """Tasks shrink towards the end, so that the workers finish together."""
    splits, seconds, start = tuple(enumerate(plan.splits)), sum(forecast.values()), 0
    task = partial(Task, plan.training_data, permutation=plan.permutation)
    # Learners share a split's preparation, except in a last round that would leave workers idle.
    shared = len(splits) - (len(splits) % workers if seconds > _TASK_SECONDS else 0)
    while start < shared:
        size = max(1, min(int(_TASK_SECONDS / seconds), (shared - start) // (2 * workers)))
        yield task(splits[start : start + size], tuple(forecast))
        start += size
    for learner in sorted(forecast, key=lambda each: -forecast[each]):
        yield from (task((split,), (learner,)) for split in splits[shared:])


class TaskList:
    """The tasks still to do, and the fits so far. Not thread-safe: the runner holds the lock."""

    def __init__(self, plan: Plan, learners: Sequence[Learner], workers: int = 1) -> None:
        self.plan, self.keys = plan, frozenset(map(plan.key, learners))
        self._seconds = {learner: split_seconds(plan, learner) for learner in learners}
        self._fits: dict[Learner, dict[int, Fit]] = {learner: {} for learner in learners}
        self._failed: set[Learner] = set()
        self._crashed: set[tuple[Learner, int]] = set()
        self._tasks = deque(_tasks(plan, self._seconds, workers))
        self.seconds_per_split = sum(self._seconds.values())
        self.total_seconds = self.seconds_per_split * len(plan.splits)

    @property
    def waiting(self) -> bool:
        return bool(self._tasks)

    @property
    def share_done(self) -> float:
        splits = len(self.plan.splits)
        left = {each: splits - len(f) for each, f in self._fits.items() if each not in self._failed}
        return (
            1
            - sum(self._seconds[e] * (n / splits) for e, n in left.items()) / self.seconds_per_split
        )

    def release(self) -> None:
        """Let go of the fits, once the results are made or no longer wanted."""
        self._tasks.clear()
        self._fits.clear()

    def next_task(self) -> Task:
        return self._tasks.popleft()

    def record(self, task: Task, fits: Sequence[Sequence[Fit]]) -> None:
        for (number, _), of_split in zip(task.splits, fits, strict=True):
            for learner, fit in zip(task.learners, of_split, strict=True):
                self._fits[learner][number] = fit
                if fit.failure and learner not in self._failed:
                    self._give_up(learner)

    def crashed(self, task: Task, reason: str) -> None:
        """Try each learner again on its own; one that brings down a worker twice has failed."""
        for learner in (each for each in task.learners if each not in self._failed):
            alone, key = replace(task, learners=(learner,)), (learner, task.splits[0][0])
            if key in self._crashed:
                self.record(alone, [[Fit(failure=reason)]] * len(task.splits))
                continue
            self._tasks.appendleft(alone)
            if len(task.learners) == 1:
                self._crashed.add(key)

    def results(self) -> dict[str, LearnerResult]:
        """By the plan's key of each learner."""
        return {
            self.plan.key(learner): learner_result(
                self.plan, learner, [fits[n] for n in sorted(fits)]
            )
            for learner, fits in self._fits.items()
        }

    def _give_up(self, learner: Learner) -> None:
        self._failed.add(learner)
        self._tasks = deque(
            replace(task, learners=others)
            for task in self._tasks
            if (others := tuple(each for each in task.learners if each is not learner))
        )
