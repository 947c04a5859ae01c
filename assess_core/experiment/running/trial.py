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

_MOST_SECONDS = 1.5  # by formula; a longer split is tried on a share of its rows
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


def _timed(plan: Plan, learners: Sequence[Learner]) -> float:
    share, least = 1.0, min(_FEWEST_ROWS / plan.scheme.shape(plan.structure)[1], 1)
    while (expected := Cost(plan, learners, share).fitting) > _MOST_SECONDS:
        if (share := share * 0.8) < least:
            return 1.0
    _task(plan, learners, least).run()  # loads the libraries
    # Processor time, since other visitors' runs would lengthen the wait.
    task, started, times = _task(plan, learners, share), thread_time(), 0
    while (seconds := thread_time() - started) < _LEAST_SECONDS:
        if any(fit.failure for fit in task.run()[0]):
            return 1.0
        times += 1
    return seconds / times / expected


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
