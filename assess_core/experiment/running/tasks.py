"""Work for a runner, cut into tasks: the fits that a plan still needs, or a single call."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Protocol, TypeVar
from uuid import uuid4

from assess_core.errors import AssessError
from assess_core.experiment.evaluation import Evaluation, LearnerResult
from assess_core.experiment.fitting import Fit, Fits, Task
from assess_core.experiment.learners.learner import Learner
from assess_core.experiment.plan import Plan
from assess_core.experiment.running.forecast import split_seconds, total_seconds
from assess_core.experiment.running.results import evaluation_of, learner_result

_TASK_SECONDS = 0.4  # long enough to be worth sending, short enough to show progress

TaskT = TypeVar("TaskT")
AnswerT = TypeVar("AnswerT", contravariant=True)


class Tasks(Protocol[TaskT, AnswerT]):
    """The tasks still to do, and the answers so far. Not thread-safe: the runner holds the lock."""

    keys: frozenset[str]  # of the results that they will give
    seconds_per_split: float
    total_seconds: float

    @property
    def waiting(self) -> bool: ...

    @property
    def share_done(self) -> float: ...

    def next_task(self) -> TaskT: ...

    def record(self, task: TaskT, answer: AnswerT, /) -> None: ...

    def crashed(self, task: TaskT, reason: str) -> None: ...

    def results(self) -> Mapping[str, object]: ...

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
        self.keys, self.seconds = tuple(self._learners), total_seconds(plan)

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
    """The `Tasks` that fit some learners of a plan."""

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
        self._tasks.clear()
        self._fits.clear()

    def next_task(self) -> Task:
        return self._tasks.popleft()

    def record(self, task: Task, fits: Fits) -> None:
        for (number, _), of_split in zip(task.splits, fits, strict=True):
            for learner, fit in zip(task.learners, of_split, strict=True):
                self._fits[learner][number] = fit
                if fit.failure and learner not in self._failed:
                    self._give_up(learner)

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
