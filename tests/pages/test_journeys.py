"""From each starting point to every result page."""

import re

import numpy as np
import pandas as pd
import pytest

from assess_core.experiment.schemes import SCHEMES
from pages._shared.session import background
from tests.pages.visitor import RESULT_PAGES, Visitor


def with_file(content="clean.csv"):
    return Visitor("data").upload(content)


def quickly(visitor):
    """On the Experiment page, with two quick learners and few folds."""
    visitor.visit.uploads["data"][0].settings["sizes"] = {"kfold": {"folds": 4, "repeats": 1}}
    return visitor.with_learners("stump", "tree").open("experiment")


def predictions(rows=200):
    rng = np.random.default_rng(0)
    ill = rng.random(rows) < 0.2
    risk = (1 / (1 + np.exp(1.5 - 2.5 * ill - rng.normal(size=rows)))).round(3)
    guess = np.where(ill ^ (rng.random(rows) < 0.3), "ill", "well")
    raw = (rng.normal(size=rows) + ill).round(2) * 10
    return pd.DataFrame(
        {"truth": np.where(ill, "ill", "well"), "risk": risk, "raw": raw, "guess": guess}
    )


@pytest.mark.parametrize("page", [*RESULT_PAGES, "share", "experiment"])
def test_an_empty_page_offers_the_example(page):
    assert Visitor(page).control("button", "Run the example")


@pytest.mark.slow
def test_the_example_gives_a_verdict_in_one_click():
    text = Visitor().click("Run the example").finish().text
    assert "Use AdaBoost. Decision tree and Decision stump are ruled out" in text


def test_a_file_with_text_gaps_and_three_classes_reaches_every_page():
    visitor = with_file("missing_targets.csv").with_learners("lda", "stump", "tree")
    visitor.open("experiment").click("Remove", 0).set("number_input", "Repeats", 1)
    texts = visitor.set("number_input", "Folds", 4).click("Run").finish().tour()
    assert (
        "114 rows · 4-fold cross-validation · class column “damage” · 3 classes" in texts["summary"]
    )
    assert "Training error" in texts["training"] and "6 rows" in texts["summary"]
    assert "Macro average" in texts["contingency"]
    assert "against all the rest" in texts["roc"]
    assert "np(1−p)" in texts["intervals"]
    assert re.search("orrected t-test.*: p [=<]", texts["verdicts"])
    assert "In simulations of accuracy" in texts["verdicts"]


def test_a_new_question_never_refits_and_new_settings_are_flagged(monkeypatch):
    visitor = quickly(with_file()).click("Run").finish()
    monkeypatch.setattr(background, "runner", lambda: pytest.fail("it refitted"))
    visitor.choose("Metric", "Recall").choose("Positive class", "severe")
    assert "Recall for “severe”" in visitor.text
    assert "99% interval" in visitor.open("intervals").set("select_slider", "Confidence", 0.99).text
    assert "F-β (β = 2)" in visitor.open("contingency").set("select_slider", "β", 2.0).text
    assert "no longer match" not in visitor.text
    assert (
        "no longer match"
        in visitor.open("experiment").set("number_input", "Seed", 1).open("roc").text
    )
    assert (
        "no longer match"
        not in visitor.open("experiment").set("number_input", "Seed", 0).open("roc").text
    )


@pytest.mark.slow
@pytest.mark.parametrize("key", [key for key in SCHEMES if key != "kfold"])
def test_every_scheme_reaches_every_page(key):
    visitor = quickly(with_file("repeated_measures.csv")).choose("Scheme", SCHEMES[key].title)
    if key == "test_file":
        assert "needs a test file" in visitor.text
        visitor.upload("repeated_measures.csv").click("Score them anyway")
    texts = visitor.click("Run").finish().tour()
    assert "grouped by “patient”" in texts["summary"]


def test_rows_that_drift_are_validated_on_later_ones_until_the_user_shuffles_them():
    table = pd.read_csv(Visitor.INPUTS.parent / "cases" / "reports" / "rows_in_time.csv")
    visitor = with_file(table).with_learners("lda").open("experiment")
    assert "validating on the last 30%" in visitor.click("Run").finish().text
    assert "5-fold cross-validation" in visitor.click("Shuffle the rows").finish().text
    assert "no longer match" not in visitor.text


@pytest.mark.slow
def test_one_tick_tunes_and_the_curves_come_on_request():
    visitor = quickly(with_file())
    assert "Inner scheme" not in [box.label for box in visitor.app.selectbox]
    visitor.set("checkbox", "Tune it", True).choose("Inner scheme", "Inner hold-out")
    assert "on held-out rows" in visitor.click("Run").finish("training").text
    visitor.click("Draw error by training set size").finish("training")
    assert (
        "Error as the training set grows" in visitor.text and "no longer match" not in visitor.text
    )
    assert (
        "of 5 shuffles"
        in (text := visitor.open("verdicts").click("Try other").finish("verdicts").text)
        or "All 5 shuffles" in text
    )


def test_a_wrong_setting_and_a_failing_learner_are_explained():
    visitor = quickly(with_file()).set("selectbox", "Add a learner", "knn")
    assert "Give a whole number from 1" in visitor.set("text_input", "Neighbours", "many").text
    visitor.set("text_input", "Neighbours", "500").click("Run").finish()
    assert "more neighbours than the 90 training rows" in visitor.text
    assert len(visitor.visit.current.result.working) == 2


@pytest.mark.slow
def test_cancel_ends_the_run_and_keeps_the_earlier_result():
    visitor = quickly(with_file()).click("Run").finish()
    earlier = visitor.visit.current
    visitor.open("experiment").set("selectbox", "Add a learner", "forest")
    visitor.set("number_input", "Repeats", 200).click("Run").open("data").click("Cancel")
    assert [each.value for each in visitor.app.toast] == ["The run was cancelled."]
    assert not visitor.errors and not visitor.open("summary").app.toast
    assert visitor.visit.job is None and visitor.visit.current is earlier


def test_a_refused_file_is_settled_in_place_and_loses_no_result():
    visitor = quickly(with_file()).click("Run").finish()
    assert "not UTF-8" in visitor.open("data").upload("windows_1252.csv").text
    assert "Leaderboard" in visitor.open("summary").text
    assert "120 rows" in visitor.open("data").choose("Encoding", "Western European (Windows").text


def test_a_measurement_as_class_is_fixed_by_choosing_another_column():
    visitor = with_file("continuous_target.csv")
    assert "yield_kg" in visitor.text and "Class balance" not in visitor.text
    assert "Class balance" in visitor.choose("Class column", "soil").text


def test_a_leak_is_asked_about_before_any_run_and_a_type_can_be_changed():
    visitor = with_file("leaking_column.csv")
    assert "Compare learners" not in visitor.buttons
    assert "Run" not in visitor.open("experiment").buttons
    visitor.open("data").click("Leave it out")
    assert "left out by you" in visitor.text and "Leave it out" not in [
        b.label for b in visitor.app.button
    ]
    visitor.choose("Change the type of", "leaf_spots").choose("to", "Category")
    assert "leaf_spots (category)" in visitor.app.dataframe[0].value


@pytest.mark.slow
def test_predictions_reach_every_page_and_a_threshold_carries_over():
    table = predictions()
    visitor = (
        with_file(table).click("Compare it too").click("Judge the predictions").open("summary")
    )
    assert "choose a threshold" in visitor.tour()["summary"]
    visitor.open("decisions").set("slider", "Call a row positive", 0.2)
    accuracy = ((table.risk >= 0.2) == (table.truth == "ill")).mean()
    assert f"risk gets {accuracy:.1%} of the rows right" in visitor.open("contingency").text
    visitor.open("decisions").set("button_group", "Topic", "costs").set(
        "number_input", "Cost of a miss", 9.0
    )
    assert "Expected cost" in visitor.open("summary").text


def test_a_margin_is_typed_in_points():
    table = predictions(2000)[["truth", "risk"]].assign(
        twin=lambda each: (each.risk + 0.002).clip(upper=1)
    )
    visitor = with_file(table).click("Judge the predictions").open("verdicts")
    assert "practically equivalent" not in visitor.text
    assert "your margin of 2.0 points" in visitor.set("number_input", "Gap too small", 2.0).text


@pytest.mark.parametrize("four", [False, True])
def test_typed_counts_reach_every_page(four):
    texts = Visitor("samples").set("checkbox", "I have all four", four).click("Compare").tour()
    assert "91.8% against 89.0%" in texts["summary"]
    assert ("Precision" in texts["contingency"]) == four


@pytest.mark.slow
def test_two_files_reach_every_page():
    visitor = Visitor("samples").set("button_group", "Source", "files")
    visitor.upload("clean.csv", place=0).upload("unseen_category.csv", place=1)
    texts = visitor.choose("Learner", "LDA").click("Compare").finish().tour()
    assert "two separate samples" in texts["summary"] and "z-test" in texts["verdicts"]


def test_two_files_of_predictions_are_read_and_not_trained_on():
    table = predictions().rename(columns={"guess": "predicted"})[["truth", "predicted"]]
    visitor = Visitor("samples").set("button_group", "Source", "files")
    visitor.upload(table[:100], "a.csv", place=0).upload(table[100:], "b.csv", place=1)
    right = (table.truth == table.predicted)[:100].mean()
    assert f"{right:.1%}" in visitor.click("Compare").finish().text


@pytest.mark.slow
def test_many_data_sets_reach_every_page():
    visitor = Visitor("many").set("multiselect", "Bundled", ["iris", "ionosphere"])
    texts = visitor.upload("clean.csv").click("Run").finish().tour()
    assert "3 data sets" in texts["summary"] and "Wilcoxon" in texts["verdicts"]
    assert "351 rows" in visitor.open("roc").choose("Data set", "Ionosphere").text


def test_a_table_of_scores_is_ranked():
    scores = pd.DataFrame(
        np.random.default_rng(0).normal([70, 80, 90], 1, (9, 3)), columns=list("abc")
    )
    visitor = Visitor("many").set("button_group", "Source", "table").upload(scores)
    texts = visitor.click("Rank the learners").tour()
    assert "c (mean rank 1.00) has a higher score than a and b" in texts["verdicts"]


def test_earlier_results_can_be_reopened_by_their_visitor_alone():
    visitor = (
        Visitor("samples")
        .click("Compare")
        .open("samples")
        .set("number_input", "Errors", 6)
        .click("Compare")
    )
    assert "99.0%" in visitor.open("summary").text
    assert "89.0%" in visitor.choose("Result", "Run 1").text
    assert "no results yet" in Visitor("summary").text
