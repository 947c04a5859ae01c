"""A campaign: whom to contact among next month's customers, with a budget for 500, and why."""

import html

import numpy as np
import pandas as pd
from playwright.sync_api import expect
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict

import assess_core as ac
from tests.browser.conftest import settled
from tests.browser.test_dashboard import answer, choose, go, press, upload
from tests.browser.test_sharing import downloaded
from tests.browser.test_thesis import fill, forest_for_blend
from tests.model.test_predicting import customers, pipeline

PAST, NEXT, BUDGET, FOLDS = 1000, 2500, 500, 4
INPUTS = ["age", "spend", "region"]


def month(rows, seed):
    table = customers(rows, seed)
    table.insert(0, "customer_id", [f"{seed}{number:05}".zfill(8) for number in range(rows)])
    return table


def test_the_budget_goes_to_the_likeliest_customers_and_the_report_says_why(server, page, tmp_path):
    past, coming = month(PAST, 1), month(NEXT, 2).drop(columns="bought")
    past.to_csv(tmp_path / "past.csv", index=False)
    coming.to_csv(tmp_path / "next.csv", index=False)
    page.goto(f"{server.url}/data")
    upload(page, tmp_path / "past.csv")
    go(page, "Experiment")
    forest_for_blend(page, "10", "Random forest (10 trees)")
    fill(page, "Folds", str(FOLDS))
    fill(page, "Repeats", "1")
    settled(page)
    press(page, "Run")
    expect(answer(page)).to_be_visible()
    go(page, "What drives it")
    press(page, "Find what drives the models")
    expect(answer(page)).to_contain_text("Logistic regression relies most on “age”")
    go(page, "Decisions")
    choose(page, "Best by", "The top rows")
    fill(page, "Rows", str(BUDGET))
    expect(page.get_by_text("chosen for the top 500 rows").first).to_be_visible()
    go(page, "Predict")
    page.locator("input[type=file]").set_input_files(tmp_path / "next.csv")
    press(page, "Train and predict")
    marked = "Logistic regression marks 500 of the 2,500 rows of next.csv as “yes”."
    expect(answer(page)).to_contain_text(marked)

    peer = pipeline(LogisticRegression(max_iter=1000))
    chances = peer.fit(past[INPUTS], past["bought"]).predict_proba(coming[INPUTS])[:, 1]
    path = downloaded(page, page.get_by_test_id("stDownloadButton").get_by_text("Download as CSV"))
    listed = pd.read_csv(path, dtype={"customer_id": "str"})
    pd.testing.assert_frame_equal(listed[list(coming)], coming)
    np.testing.assert_allclose(listed["probability_yes"], chances, atol=1e-6)
    assert set(listed.index[listed["predicted"] == "yes"]) == set(np.argsort(-chances)[:BUDGET])

    splits = ac.evaluate(past, learners="baseline", scheme=ac.KFold(FOLDS)).splits
    held_out = cross_val_predict(
        peer, past[INPUTS], past["bought"], cv=splits, method="predict_proba"
    )
    same_share = np.argsort(-held_out[:, 1])[: PAST * BUDGET // NEXT]
    precision = (past["bought"].iloc[same_share] == "yes").mean()
    row = page.locator(".assess-table tr", has_text="Precision").first
    expect(row.locator("td").nth(1)).to_have_text(f"{precision:.1%}")
    go(page, "Share")
    path = downloaded(page, page.get_by_role("button", name="Download the report"))
    report = html.unescape(path.read_text("utf-8"))
    facts = marked, f">{precision:.1%}</td>", "the top 200 of 1,000", "relies most on “age”"
    assert [fact for fact in facts if fact not in report] == []
