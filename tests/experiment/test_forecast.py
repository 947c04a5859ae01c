"""Which runs are announced as very long or large. No clock is read here."""

import re
from dataclasses import replace
from functools import cache
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import assess_core as ac
from assess_core.experiment.learners.catalogue import LEARNERS
from assess_core.experiment.learners.learner import DEFAULT_LEARNERS, resolve_learners
from assess_core.experiment.plan import make_plan
from assess_core.experiment.running import forecast
from assess_core.experiment.running.costs import Cost
from assess_core.experiment.running.forecast import duration, long_run_notice
from assess_core.experiment.sources import as_source

pytestmark = pytest.mark.usefixtures("formula_pace")


def total_seconds(plan):
    return Cost(plan, plan.learners).seconds


@cache
def large(columns):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(100_000, columns))).add_prefix("x")
    return make_plan(as_source(frame.assign(truth=rng.integers(0, 2, len(frame)))), "lda")


def plan(columns, learners, scheme):
    return replace(large(columns), learners=resolve_learners(learners), scheme=scheme)


@pytest.mark.parametrize("learner", LEARNERS)
def test_leave_one_out_on_100_000_rows_is_very_long_for_every_learner(learner):
    notice = long_run_notice(plan(2, learner, ac.LeaveOneOut()))
    assert notice.serious
    assert "100,000 times" in notice.text


@pytest.mark.parametrize("scheme", [ac.HoldOut(), ac.KFold(10), ac.FiveByTwo()])
@pytest.mark.parametrize("columns", [2, 20])
def test_an_svm_on_100_000_rows_is_very_long_and_no_other_scheme_is_offered(columns, scheme):
    text = long_run_notice(plan(columns, ["tree", "svm"], scheme)).text
    assert "SVM is the slowest. Use fewer rows" in text


def test_a_lighter_scheme_is_offered_where_one_would_do():
    assert "Use 10-fold" in long_run_notice(plan(2, "tree", ac.LeaveOneOut())).text


@pytest.mark.parametrize("learners", [DEFAULT_LEARNERS, "logistic", "knn", "boosting", "lda"])
def test_ordinary_runs_on_100_000_rows_are_not_flagged(learners):
    assert long_run_notice(plan(20, learners, ac.KFold(10))) is None


@pytest.mark.parametrize("data", ["ionosphere", "credit", "vehicle"])
def test_no_learner_is_flagged_on_a_bundled_set(data):
    usual = make_plan(ac.read(data), "lda")
    for learner in (*LEARNERS, "knn:tune", "tree:tune", "logistic:tune"):
        assert long_run_notice(replace(usual, learners=resolve_learners(learner))) is None


def test_values_that_share_one_fit_add_less_than_values_that_do_not():
    def growth(one, many):
        return total_seconds(plan(2, many, ac.KFold())) / total_seconds(plan(2, one, ac.KFold()))

    assert growth("knn:n_neighbors=1,3", "knn:n_neighbors=1,3,5,7") == 1
    assert growth("logistic:C=1,3", "logistic:C=1,3,5,7") > 1.5


@pytest.mark.parametrize(
    ("seconds", "words"),
    [(0.2, "1 second"), (60, "60 seconds"), (300, "5 minutes"), (7200, "2 hours"), (2e5, "2 days")],
)
def test_durations_are_round_and_in_words(seconds, words):
    assert duration(seconds) == words


@pytest.mark.parametrize("installed", [16e9, 2e9])
def test_a_forest_of_many_classes_is_announced_with_its_memory(monkeypatch, installed):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"x": rng.normal(size=20_000), "y": np.arange(20_000) % 200})
    table["y"] = "class " + table["y"].sample(frac=1, random_state=0).astype("str").to_numpy()
    monkeypatch.setattr(forecast.psutil, "virtual_memory", lambda: SimpleNamespace(total=installed))
    notice = forecast.memory_notice(make_plan(as_source(table), ["lda", "forest"]))
    assert re.match(r"Random forest takes up to 3\.\d GB", notice.text)
    assert notice.serious == (installed < 3e9)
    usual = make_plan(as_source(table), None)
    assert forecast.memory_notice(usual) is None
    assert any("Extra trees keeps at least 13 rows in a leaf" in n.text for n in usual.notices)
