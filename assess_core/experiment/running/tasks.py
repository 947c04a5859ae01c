"""Work for a runner, cut into tasks: the fits that a plan still needs, or a single call."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from itertools import count, takewhile
from typing import Any, Protocol, TypeVar
from uuid import uuid4

import numpy as np

from assess_core.errors import AssessError
from assess_core.experiment.evaluation import Evaluation, LearnerResult
from assess_core.experiment.fitting import Fit, Fits, Task
from assess_core.experiment.learners.learner import Learner
from assess_core.experiment.learners.outputs import Output
from assess_core.experiment.plan import Plan
from assess_core.experiment.running.costs import Cost
from assess_core.experiment.running.results import evaluation_of, learner_result
from assess_core.experiment.splitting import Split
from assess_core.experiment.training import Fold

_TASK_SECONDS = 0.4  # long enough to be worth sending, short enough to show progress

TaskT = TypeVar("TaskT")
AnswerT = TypeVar("AnswerT", contravariant=True)


class Tasks(Protocol[TaskT, AnswerT]):
    """The tasks still to do, and the answers so far. Not thread-safe: the runner holds the lock."""

    keys: frozenset[str]  # of the results that they will give
    seconds_per_split: float
    total_seconds: float
    bytes_per_task: float

    @property
    def waiting(self) -> bool: ...

    @property
    def share_done(self) -> float: ...

    def next_task(self) -> TaskT: ...

    def record(self, task: TaskT, answer: AnswerT, /) -> None: ...

    def crashed(self, task: TaskT, reason: str) -> None: ...

    def results(self) -> Mapping[str, object]: ...

    def so_far(self) -> Mapping[str, Sequence[Output]]:
        """By the key of each learner, its output on the first splits."""

    def release(self) -> None:
        """Free the tasks and answers, once the results are made or no longer wanted."""


@dataclass(frozen=True)
class Returned:
    """A call's value, wrapped so that no value is taken for a worker's message."""

    value: object


@dataclass(frozen=True, eq=False)
class Call:
    """Any other work, on a training table or a model. What its function returns is its result."""

    data: Any  # it is sent to a worker once
    function: Callable[[Any], object]
    seconds: float  # roughly
    keys: tuple[str] = field(default_factory=lambda: (uuid4().hex,))

    def run(self) -> Returned | AssessError:
        """An error travels back from a worker as a value."""
        try:
            return Returned(self.function(self.data))
        except AssessError as error:
            return error

    def tasks(self, keys: Iterable[str], workers: int = 1) -> "AnyTasks":
        return CallList(self)

    def result(self, results: Mapping[str, object]) -> object:
        return results[self.keys[0]]


class CallList:
    """The `Tasks` of a call, which has only one."""

    def __init__(self, call: Call) -> None:
        self._call, self.keys = call, frozenset(call.keys)
        self._results: dict[str, object] = {}
        self.waiting, self.share_done = True, 0.0
        self.total_seconds = self.seconds_per_split = call.seconds
        self.bytes_per_task = 0.0

    def so_far(self) -> dict[str, list[Output]]:
        return {}

    def release(self) -> None:
        self.waiting = False

    def next_task(self) -> Call:
        self.waiting = False
        return self._call

    def record(self, task: Call, answer: Returned | AssessError) -> None:
        if isinstance(answer, AssessError):
            raise answer
        self._results, self.share_done = {task.keys[0]: answer.value}, 1.0

    def crashed(self, task: Call, reason: str) -> None:
        raise AssessError(f"The model could not be trained or applied: {reason}.")

    def results(self) -> dict[str, object]:
        return self._results


class Fitting:
    """A plan in the same terms as a call: the keys of the results it needs, and their tasks."""

    def __init__(self, plan: Plan) -> None:
        _ = plan.splits, plan.training_data, plan.permutation  # slow, and may refuse
        self._plan, self._learners = plan, {plan.key(each): each for each in plan.learners}
        self.keys, self.seconds = tuple(self._learners), Cost(plan, plan.learners).seconds

    def tasks(self, keys: Iterable[str], workers: int = 1) -> "AnyTasks":
        return TaskList(self._plan, [self._learners[key] for key in keys], workers)

    def result(self, results: Mapping[str, Any]) -> Evaluation:
        plan = self._plan
        return evaluation_of(plan, [results[plan.key(each)] for each in plan.learners])


Request = Plan | Call
AnyTask = Task | Call
AnyTasks = Tasks[Any, Any]  # the runner only hands each task back with its own answer
Answer = Fits | Returned | AssessError | str  # a text says why the task could not start


def work_of(request: Request) -> Fitting | Call:
    return Fitting(request) if isinstance(request, Plan) else request


def _evidence_tasks(plan: Plan, learners: Sequence[Learner]) -> Iterator[Task]:
    """They come before the splits, and so their numbers are below 0."""
    if plan.shares_evidence and (blends := tuple(each for each in learners if each.members)):
        rows = np.arange(len(plan.structure))
        for number, part in enumerate(Fold(plan.training_data, rows, rows[:0]).parts(), 1):
            split = Split.of(part.training_rows, part.validation_rows)
            yield Task(plan.training_data, ((-number, split),), blends, gathers_evidence=True)


def _together(learners: Sequence[Learner]) -> list[tuple[Learner, ...]]:
    """Each on its own, but for a blend and the learners whose fits it shares."""
    leaders = {member.spec: each for each in learners for member in each.members}
    groups: dict[Learner, list[Learner]] = {}
    for each in learners:
        groups.setdefault(leaders.get(each.spec, each), []).append(each)
    return list(map(tuple, groups.values()))


def _tasks(plan: Plan, learners: Sequence[Learner], workers: int) -> Iterator[Task]:
    """Tasks shrink towards the end, so that the workers finish together."""
    splits, seconds, start = tuple(enumerate(plan.splits)), Cost(plan, learners).of_split(0), 0
    task = partial(Task, plan.training_data, permutation=plan.permutation)
    # Learners share a split's preparation, except in a last round that would leave workers idle.
    shared = len(splits) - (len(splits) % workers if seconds > _TASK_SECONDS else 0)
    while start < shared:
        size = max(1, min(int(_TASK_SECONDS / seconds), (shared - start) // (2 * workers)))
        yield task(splits[start : start + size], tuple(learners))
        start += size
    for group in sorted(_together(learners), key=lambda each: -Cost(plan, each).fitting):
        yield from (task((split,), group) for split in splits[shared:])


class TaskList:
    """The `Tasks` that fit some learners of a plan. A blend's shared evidence is gathered first."""

    def __init__(self, plan: Plan, learners: Sequence[Learner], workers: int = 1) -> None:
        self.plan, self.keys = plan, frozenset(map(plan.key, learners))
        self._fits: dict[Learner, dict[int, Fit]] = {learner: {} for learner in learners}
        self._failed: set[Learner] = set()
        self._crashed: set[tuple[Learner, int]] = set()
        self._cost = cache(partial(Cost, plan))
        first = list(_evidence_tasks(plan, learners))
        self._parts = [task.splits[0][0] for task in first]
        self._tasks = deque([*first, *_tasks(plan, learners, workers)])
        cost, self._seconds_done = Cost(plan, learners), 0.0
        self.seconds_per_split, self.bytes_per_task = cost.of_split(0), cost.bytes
        self.total_seconds = sum(map(self._seconds, self._tasks))

    def _seconds(self, task: Task) -> float:
        cost = self._cost(task.learners)
        if task.gathers_evidence:
            return cost.shared_evidence / len(self._parts)
        return sum(cost.of_split(number) for number, _ in task.splits)

    @property
    def _blends(self) -> list[Learner]:
        """Those that take the shared evidence."""
        working = (each for each in self._fits if each not in self._failed)
        return [each for each in working if self._parts and each.members]

    @property
    def waiting(self) -> bool:
        gathered = all(n in self._fits[each] for each in self._blends for n in self._parts)
        return bool(self._tasks) and (gathered or self._tasks[0].gathers_evidence)

    @property
    def share_done(self) -> float:
        return min(self._seconds_done / self.total_seconds, 1.0)

    def release(self) -> None:
        self._tasks.clear()
        self._fits.clear()

    def next_task(self) -> Task:
        if (task := self._tasks.popleft()).gathers_evidence:
            return task
        evidence = {
            each.columns: [found for n in self._parts if (found := self._fits[each][n].evidence)]
            for each in self._blends
        }
        return replace(task, evidence=evidence)

    def record(self, task: Task, fits: Fits) -> None:
        self._seconds_done += self._seconds(task)
        for (number, _), of_split in zip(task.splits, fits, strict=True):
            for learner, fit in zip(task.learners, of_split, strict=True):
                self._fits[learner][number] = fit
                if fit.failure and learner not in self._failed:
                    self._give_up(learner)

    def so_far(self) -> dict[str, list[Output]]:
        return {
            self.plan.key(learner): [
                fit.output for fit in takewhile(bool, map(fits.get, count())) if fit and fit.output
            ]
            for learner, fits in self._fits.items()
            if learner not in self._failed
        }

    def crashed(self, task: Task, reason: str) -> None:
        """Try each learner again on its own; one that crashes a worker twice has failed."""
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
                self.plan, learner, [fits[n] for n in sorted(fits) if n >= 0 or fits[n].failure]
            )
            for learner, fits in self._fits.items()
        }

    def _give_up(self, learner: Learner) -> None:
        self._failed.add(learner)
        self.total_seconds -= sum(map(self._seconds, self._tasks))
        self._tasks = deque(
            replace(task, learners=others)
            for task in self._tasks
            if (others := tuple(each for each in task.learners if each is not learner))
        )
        self.total_seconds += sum(map(self._seconds, self._tasks))
