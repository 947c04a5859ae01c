"""The forecast follows the machine. Its clock is a stand-in, which ticks once for each fit."""

from collections import OrderedDict

import pytest

import assess_core as ac
from assess_core.experiment.fitting import Task
from assess_core.experiment.plan import make_plan
from assess_core.experiment.running import forecast, trial


@pytest.fixture
def machine(monkeypatch):
    """Give it the seconds that one split takes. It lists the training rows of each trial."""

    def with_split_of(seconds):
        tried, run = [], Task.run

        def counted(task):
            tried.append(task.splits[0][1].training_size)
            return run(task)

        monkeypatch.setattr(Task, "run", counted)
        monkeypatch.setattr(trial, "thread_time", lambda: seconds * len(tried))
        monkeypatch.setattr(trial, "_paces", OrderedDict())
        return tried

    return with_split_of


def forests(spec="forest:n_estimators=50"):
    return make_plan(ac.read("iris"), spec, scheme=ac.KFold(10, 100))


def test_a_run_that_fits_the_limit_on_a_quick_machine_is_neither_refused_nor_flagged(machine):
    machine(0.015)  # so 15 seconds in all, where the formula says about 55
    forecast.check_limit([forests()], 30)
    assert forecast.long_run_notice(forests(), 30) is None


def test_a_slow_machine_refuses_with_its_own_time_and_is_tried_once(machine):
    tried = machine(0.3)
    for _ in range(3):
        with pytest.raises(ac.AssessError, match="roughly 5 minutes"):
            forecast.check_limit([forests()], 100)
    assert tried == [135, 135]


@pytest.mark.parametrize("spec", ["lda", "forest:n_estimators=10000"])
def test_neither_a_short_run_nor_one_without_a_short_fit_is_tried(machine, spec):
    tried = machine(1)
    assert (forecast.long_run_notice(forests(spec)) is None) == (spec == "lda")
    assert not tried
