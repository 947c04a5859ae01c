"""The fits that some learners of a plan still need: cut into tasks, and gathered into results."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from assess_core.data.phrases import count, join
from assess_core.experiment.evaluation import Curve, LearnerResult, PermutedOutputs, Search
from assess_core.experiment.fitting import Fit, Task
from assess_core.experiment.learners.learner import Learner
from assess_core.experiment.plan import Plan
from assess_core.experiment.running.forecast import split_seconds
from assess_core.stats.results import Floats

_TASK_SECONDS = 0.4  # long enough to be worth sending, short enough to show progress
_UNCONVERGED = (
    "stopped before its training had settled in {} of {} splits, so its scores may be a little "
    "low. More passes, or a smoother setting, would help."
)


def _curve(points: Sequence[Floats | None]) -> Curve | None:
    found = [each for each in points if each is not None]
    if not found:
        return None
    # Tuned rounds differ between splits. A split has no errors past the rounds that it chose.
    most = max(each.shape[1] for each in found)
    padded = [np.pad(f, ((0, 0), (0, most - f.shape[1])), constant_values=np.nan) for f in found]
    steps, training, validation = np.stack(padded, 1)
    return Curve(np.nanmean(steps, 0), training, validation)


def _search(plan: Plan, learner: Learner, fits: Sequence[Fit]) -> Search | None:
    if not learner.tuned:
        return None
    candidates = tuple({key: each[key] for key in learner.tuned} for each in learner.candidates)
    return Search(
        plan.tuning.metric,
        candidates,
        tuple(map(learner.in_words, candidates)),
        np.array([fit.inner_scores for fit in fits]),
        np.array([fit.chosen for fit in fits]),
    )


def _shuffled(plan: Plan, learner: Learner, fits: Sequence[Fit]) -> PermutedOutputs | None:
    if plan.shuffling is None:
        return None
    predicted, scores = zip(*(fit.shuffled for fit in fits if fit.shuffled), strict=True)
    inputs = plan.dataset.kinds
    return PermutedOutputs(
        tuple(learner.columns.among(inputs) if learner.columns else inputs),
        plan.shuffling.repeats,
        plan.shuffling.rows,
        np.concatenate(predicted, axis=1),
        None if any(each is None for each in scores) else np.concatenate(scores, axis=1),
    )


def _warnings(fits: Sequence[Fit], search: Search | None) -> Iterator[str]:
    if unconverged := sum(not fit.converged for fit in fits):
        yield _UNCONVERGED.format(unconverged, len(fits))
    if search and (dropped := np.isnan(search.inner_scores)).any():
        labels = [search.labels[place] for place in np.flatnonzero(dropped.any(0))]
        yield (
            f"could not try {join(labels, most=5)} in {dropped.any(1).sum():,} of "
            f"{count(len(fits), 'split')}, and chose among the other values. The inner training "
            "sets may be too small for such a setting."
        )


def _result(plan: Plan, learner: Learner, fits: Sequence[Fit]) -> LearnerResult:
    known = LearnerResult(learner.name, spec=learner.spec, key=learner.spec and plan.key(learner))
    if failure := next((fit.failure for fit in fits if fit.failure), None):
        return replace(known, failure=failure)
    outputs = [fit.output for fit in fits if fit.output]
    scores = [output.scores for output in outputs if output.scores is not None]
    search = _search(plan, learner, fits)
    return replace(
        known,
        predicted=np.concatenate([output.predicted for output in outputs]),
        scores=np.concatenate(scores) if len(scores) == len(outputs) else None,
        probabilities=all(output.probabilities for output in outputs),
        training_error=np.array([fit.training_error for fit in fits]),
        size=np.array([fit.size for fit in fits], dtype=float),
        seconds=np.array([fit.seconds for fit in fits]),
        size_unit=learner.kind.size_unit if learner.kind else "",
        warnings=tuple(_warnings(fits, search)),
        model_text=fits[0].model_text,
        search=search,
        rounds_curve=_curve([fit.by_round for fit in fits]),
        size_curve=_curve([fit.by_size for fit in fits]),
        shuffled=_shuffled(plan, learner, fits),
        explanation=fits[0].explanation,
        training_scores=fits[0].training_scores,
    )


def _tasks(plan: Plan, forecast: dict[Learner, float], workers: int) -> Iterator[Task]:
    """Tasks shrink towards the end, so that the workers finish together."""
    splits, seconds, start = tuple(enumerate(plan.splits)), sum(forecast.values()), 0
    task = partial(Task, plan.training_data, shuffling=plan.shuffling)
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
            self.plan.key(learner): _result(self.plan, learner, [fits[n] for n in sorted(fits)])
            for learner, fits in self._fits.items()
        }

    def _give_up(self, learner: Learner) -> None:
        self._failed.add(learner)
        self._tasks = deque(
            replace(task, learners=others)
            for task in self._tasks
            if (others := tuple(each for each in task.learners if each is not learner))
        )
