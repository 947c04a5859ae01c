"""Timing a plan's first fits on this machine, to correct what the formulas say."""

from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import replace
from math import ceil
from time import thread_time

from numpy.random import RandomState

from assess_core.experiment.fitting import Task
from assess_core.experiment.learners.learner import Learner
from assess_core.experiment.plan import Plan
from assess_core.experiment.running.costs import Cost
from assess_core.experiment.splitting import Split

# What each trial may take. A longer split is tried on a share of its rows.
_TRIAL_SECONDS = 0.3, 2.5
_LEAST_SECONDS = 0.2  # a shorter one is tried again
_FEWEST_ROWS = 60
_MOST_REMEMBERED = 500
_paces: OrderedDict[tuple[str, ...], float] = OrderedDict()


def _task(plan: Plan, learners: Sequence[Learner], share: float) -> Task:
    rows = RandomState(0).permutation(len(plan.structure))
    training = plan.scheme.shape(plan.structure)[1]
    held_out = min(max(len(rows) - training, 1), training)
    cut, end = (ceil(share * each) for each in (held_out, held_out + training))
    structure = replace(plan.structure, test_start=None)
    return Task(
        replace(plan.training_data, structure=structure, size_curves=False),
        ((1, Split.of(rows[cut:end], rows[:cut])),),
        tuple(learners),
        evidence={each.columns: () for each in learners if plan.shares_evidence},
    )


def _seconds(task: Task) -> float | None:
    """In processor time, which other visitors' runs do not lengthen. None if a learner fails."""
    started, times = thread_time(), 0
    while (seconds := thread_time() - started) < _LEAST_SECONDS:
        if any(fit.failure for fit in task.run()[0]):
            return None
        times += 1
    return seconds / times


def _timed(plan: Plan, learners: Sequence[Learner]) -> float:
    """The first trial loads the libraries, and shows how many rows the second can afford."""
    found, least = 1.0, _FEWEST_ROWS / plan.scheme.shape(plan.structure)[1]
    for budget in _TRIAL_SECONDS:
        share = 1.0
        while (expected := Cost(plan, learners, share).fitting) * found > budget and share > least:
            share *= 0.8
        if expected * found <= _TRIAL_SECONDS[-1] and (
            took := _seconds(_task(plan, learners, share))
        ):
            found = took / expected
    return found


def pace(plan: Plan, learners: Sequence[Learner]) -> float:
    """This machine's seconds for each second by formula. It is 1 where no short trial can tell."""
    if not (ours := [each for each in learners if each.kind]):
        return 1.0
    key = tuple(map(plan.key, ours))
    if (found := _paces.get(key)) is None:
        found = _paces[key] = _timed(plan, ours)
        if len(_paces) > _MOST_REMEMBERED:
            _paces.popitem(last=False)
    return found
