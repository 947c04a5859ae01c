"""The list of results, and what a run does to it."""

import gc
import re
import weakref
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import assess_core as ac
from assess_core.experiment.running.costs import Cost
from pages._shared.controls import workspace
from tests.pages.visitor import Visitor


def quick():
    return Visitor("data").upload("clean.csv").with_learners("lda").open("experiment")


@pytest.fixture
def ran():
    return quick().click("Run").finish()


def test_results_are_labelled_by_what_sets_them_apart(ran):
    ran.open("experiment").set("number_input", "Seed", 7).click("Run").finish()
    new, old = ran.control("selectbox", "Result").options
    assert new.startswith("Run 2: seed 7 · ") and old.startswith("Run 1: seed 0 · ")


def test_no_result_goes_until_it_is_deleted():
    def numbers():
        return [
            int(re.match(r"Run (\d+)", each)[1])
            for each in visitor.control("selectbox", "Result").options
        ]

    visitor = Visitor("samples").click("Compare")
    for _ in range(24):
        visitor.visit.add(replace(visitor.visit.current))
    visitor.open("summary")
    assert numbers() == list(range(25, 0, -1))
    visitor.choose("Result", "Run 2:").click("Delete this result")
    assert numbers() == [*range(25, 2, -1), 1]
    assert "24 results" in visitor.open("start").text


def test_an_earlier_result_opens_during_a_run_and_stays_open(ran, endless_runs):
    ran.open("experiment").set("number_input", "Seed", 8)
    assert "appear here" in ran.click("Run").open("summary").text
    assert "120 rows" in ran.choose("Result", "Run 1").text
    assert "no longer match" not in ran.text
    endless_runs.undo()
    ran.finish()
    assert (ran.visit.current.number, ran.visit.runs) == (1, 2)
    assert "Run 2 has finished" in ran.app.toast[0].value


def test_size_curves_are_for_the_result_that_they_were_asked_of(ran):
    ran.open("training").click("Draw error by training set size").finish("training")
    assert ran.visit.current.result.learners[0].size_curve
    assert "no longer match" not in ran.text
    assert not ran.open("experiment").control("checkbox", "Add curves").value


def test_changing_the_folds_points_out_the_repeats():
    visitor = quick()
    assert "still repeated" not in visitor.text
    assert "fitted 50 times" in visitor.set("number_input", "Folds", 10).text
    assert "still repeated" not in visitor.click("Do not repeat").text
    assert visitor.control("number_input", "Repeats").value == 1
    assert all(visitor.buttons)  # each has a name for a screen reader


def test_one_table_is_refused_as_two_samples_or_two_data_sets():
    table = pd.read_csv(Visitor.INPUTS / "clean.csv")
    visitor = Visitor("samples").set("button_group", "Source", "files")
    visitor.upload(table, "a.csv", place=0).upload(table, "b.csv", place=1)
    assert "“a.csv” and “b.csv” hold the same rows" in visitor.errors[0]
    assert visitor.control("button", "Compare").disabled
    visitor.open("many").upload(table, "a.csv").upload(table, "b.csv").click("Run")
    assert "would count twice" in visitor.errors[0] and visitor.visit.job is None


@pytest.mark.parametrize(("order", "warned"), [(np.array, True), (np.sort, False)])
def test_samples_with_the_same_classes_row_for_row_are_pointed_out(order, warned):
    truth, *said = np.random.default_rng(0).integers(2, size=(3, 100))
    tables = [pd.DataFrame({"truth": order(truth), "model": each}) for each in said]
    both = ac.compare_samples(*(ac.from_predictions(each, "truth", "model") for each in tables))
    assert ("same_rows" in [each.kind for each in both.notices]) == warned


def test_a_run_that_the_time_limit_would_stop_is_not_started(ran, monkeypatch, formula_pace):
    plan = ran.visit.current.result.plan
    seconds = Cost(plan, plan.learners).seconds
    monkeypatch.setenv("ASSESS_TIME_LIMIT", str(seconds))
    ran.open("training").click("Draw error by training set size")  # several times the work
    assert "cannot finish here" in ran.errors[0] and ran.visit.job is None
    assert "may not end within" in ran.open("experiment").text and "Run anyway" in ran.buttons
    monkeypatch.setenv("ASSESS_TIME_LIMIT", str(0.6 * seconds))
    assert not ran.open("experiment").errors  # it has been fitted already
    assert "cannot finish here" in ran.set("number_input", "Seed", 9).errors[0]
    assert not any(label.startswith("Run") for label in ran.buttons)


def test_a_replaced_upload_is_freed():
    visitor = quick()
    (upload,) = visitor.visit.uploads["data"]
    held = [weakref.ref(each) for each in (upload, workspace.source(visitor.visit).table)]
    del upload
    visitor.open("data").upload("predictions_clean.csv").open("data")
    gc.collect()
    assert [each() for each in held] == [None, None]
