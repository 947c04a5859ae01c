"""A thesis: several learners, tuned, with a methods paragraph that a reviewer accepts."""

import html

import numpy as np
import pandas as pd
from playwright.sync_api import expect
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.impute import MissingIndicator, SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import assess_core as ac
from tests.browser.conftest import box, settled
from tests.browser.test_dashboard import answer, go, press, upload
from tests.browser.test_sharing import downloaded

FOLDS, ROUNDS = 4, [2, 30]


def students(size=240):
    rng = np.random.default_rng(0)
    hours, course = rng.normal(10, 3, size).round(1), rng.choice(["law", "art", "maths"], size)
    passed = hours - 8 + 2 * (course == "art") + rng.logistic(size=size) > 0
    sleep = np.where(np.arange(size) < 12, np.nan, rng.normal(7, 1, size).round(1))
    result = np.where(passed, "pass", "fail")
    return pd.DataFrame({"hours": hours, "sleep": sleep, "course": course, "result": result})


def accuracies(table):
    """scikit-learn's, of the weighted logistic regression and of tuned boosting."""

    def prepared(model):
        numbers = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
        gaps = MissingIndicator(), ["sleep"]
        parts = (numbers, ["hours", "sleep"]), gaps, (OneHotEncoder(), ["course"])
        return make_pipeline(make_column_transformer(*parts), model)

    def splits(rows, folds):
        return ac.evaluate(rows, learners="baseline", scheme=ac.KFold(folds)).splits

    x, y, tuned = table.drop(columns="result"), table.result, []
    trees = {"max_leaf_nodes": 6, "min_samples_leaf": 10, "max_features": 0.5, "max_bins": 63}
    steps = {"learning_rate": 0.3, "l2_regularization": 1, "random_state": 0}
    boosting = prepared(HistGradientBoostingClassifier(**trees, **steps))
    grid = {"histgradientboostingclassifier__max_iter": ROUNDS}
    for train, test in splits(table, FOLDS):
        search = GridSearchCV(boosting, grid, cv=splits(table.iloc[train], 5))
        tuned.append(search.fit(x.iloc[train], y.iloc[train]).score(x.iloc[test], y.iloc[test]))
    weighted = prepared(LogisticRegression(class_weight="balanced"))
    return cross_val_score(weighted, x, y, cv=splits(table, FOLDS)).mean(), np.mean(tuned)


def fill(page, label, value):
    field = page.get_by_label(label, exact=True).locator("visible=true").and_(page.locator("input"))
    box(field)  # a new field gets its stored value a moment late, over whatever was typed
    field.fill(value)
    field.press("Enter")


def set_learner(page, place, label, value, shown):
    page.get_by_role("button", name="Settings").nth(place).click()
    fill(page, label, value)
    expect(page.get_by_text(shown).first).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.get_by_test_id("stPopoverBody")).to_be_hidden()


def without_blend(page):
    press(page, "Remove Blend")
    expect(page.get_by_role("button", name="Remove Blend")).to_have_count(0)


def forest_for_blend(page, trees, shown):
    without_blend(page)
    page.get_by_role("combobox", name="Add a learner").click()
    page.keyboard.type("Random forest")
    page.get_by_role("option", name="Random forest").click()
    expect(page.get_by_role("button", name="Remove Random forest")).to_be_visible()
    set_learner(page, 2, "Trees", trees, shown)


def test_tuned_learners_reach_a_report_with_their_methods(server, page, tmp_path):
    table = students()
    table.to_csv(tmp_path / "students.csv", index=False)
    page.goto(f"{server.url}/data")
    upload(page, tmp_path / "students.csv")
    go(page, "Experiment")
    forest_for_blend(page, "10", "Random forest (10 trees)")
    set_learner(page, 0, "Class weights", "balanced", "(balanced class weights)")
    set_learner(page, 1, "Rounds", "2, 30", "Boosted trees (tuned)")
    fill(page, "Folds", str(FOLDS))
    fill(page, "Repeats", "1")
    settled(page)
    press(page, "Run")
    expect(answer(page)).to_be_visible()
    weighted, tuned = accuracies(table)
    expected = {"(balanced class weights)": weighted, "Boosted trees (tuned)": tuned}
    for name, accuracy in expected.items():
        row = page.locator(".assess-table tr", has_text=name).first
        expect(row.locator("td").nth(1)).to_have_text(f"{accuracy:.1%}")
    go(page, "What drives it")
    press(page, "Find what drives the models")
    expect(answer(page)).to_contain_text("“hours”: permuting it costs")
    go(page, "Share")
    path = downloaded(page, page.get_by_role("button", name="Download the report"))
    report = html.unescape(path.read_text("utf-8"))
    for fact in (
        f">{weighted:.1%}</td>",
        f">{tuned:.1%}</td>",
        "using 4-fold cross-validation, all on the same splits",
        "The inputs were “hours” and “sleep” (numeric); “course” (categorical).",
        "Missing values in “sleep” (12 rows) were filled with the median.",
        "All preprocessing was fitted on each training set alone.",
        "class weights: balanced",
        "the candidates were 2 rounds and 30 rounds",
        "inner 5-fold cross-validation",
        "when a column was permuted among held-out rows",
    ):
        assert fact in report
