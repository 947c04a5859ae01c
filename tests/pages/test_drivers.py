"""The starting learners, the question about a column, and the page of what drives a model."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import assess_core as ac
from pages._shared.controls import workspace
from tests.pages.visitor import Visitor


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(200, 2)).round(3), columns=["age", "![CD4+](x)"])
    return frame.assign(ill=np.where(3 * frame.iloc[:, 1] + rng.logistic(size=200) > 0, "y", "n"))


def kinds(user):
    return [row["kind"] for row in workspace.learner_rows(user.visit)]


def test_an_own_table_starts_with_its_own_learners_until_the_user_chooses(table):
    user = Visitor("data")
    user.visit.part("data")["origin"] = "bundled"
    assert kinds(user.open("experiment")) == ["adaboost", "stump", "tree"]
    user.follow("data", own="examples").upload(table).open("experiment")
    assert kinds(user) == ["logistic", "blend", "boosted_trees"]
    user.set("selectbox", "Add a learner", "lda").visit.part("data")["origin"] = "bundled"
    assert kinds(user.open("experiment")) == ["logistic", "blend", "boosted_trees", "lda"]


@pytest.mark.slow
def test_one_question_runs_with_without_and_alone_and_one_click_finds_the_drivers(table):
    user = Visitor("data").upload(table).open("experiment")
    user.set("multiselect", "Does this column help?", ["![CD4+](x)"])
    assert "Boosted trees" not in user.text
    user.choose("Test it with", "Boosted").choose("Test it with", "Logistic").click("Run").finish()
    specs = ["logistic", "logistic:only=age", "logistic:without=age"]
    peer = ac.summarize(ac.evaluate(table, "ill", specs, scheme=ac.KFold(5, 5)))
    whole, without, alone = (f"{peer.score(e.name).value:.1%}" for e in peer.evaluation.learners)
    assert "Yes, “![CD4+](x)” helps" in user.text
    assert f"{whole} with it and {without} without" in user.text
    assert f"Alone, it gives {alone}" in user.text
    user.open("drivers").click("Find what drives the models").finish("drivers")
    assert "relies most on “![CD4+](x)”" in user.text and "Odds ratios" in user.text
    assert "no longer match" not in user.text
    assert not any("CD4" in each.value for each in user.app.markdown)


def test_a_small_tree_joins_the_run_and_a_result_without_its_plan_says_to_run_again(table):
    user = Visitor("data").upload(table).with_learners("lda")
    user.open("experiment").click("Run").finish()
    entry = user.visit.current
    made = entry.result, entry.signature
    entry.result, entry.signature = replace(entry.result, plan=None), None  # as in a study file
    assert "Run again to see this" in user.open("drivers").text
    entry.result, entry.signature = made
    user.open("drivers").click("Find what").finish("drivers").click("Add a small tree")
    assert "1. If ![CD4+](x) ≤" in user.finish("drivers").app.code[0].value
    assert kinds(user) == ["lda", "tree"] and "no longer match" not in user.text
