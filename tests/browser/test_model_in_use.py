"""One model in use, a budget for next month's file, and a target that a slider misses."""

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from tests.browser.conftest import settled
from tests.browser.test_dashboard import answer, choose, go, press, upload
from tests.browser.test_sharing import downloaded
from tests.browser.test_thesis import fill, forest_for_blend
from tests.model.test_model_in_use import CHANCES, COMING, PAST, TWINS


def in_use(page):
    return page.get_by_role("combobox", name="in use")


def test_the_choice_stays_and_the_budget_is_for_the_new_file(serve, page, tmp_path):
    server = serve()
    PAST.to_csv(tmp_path / "past.csv", index=False)
    COMING.rename_axis("id").to_csv(tmp_path / "next.csv")
    page.goto(f"{server.url}/data")
    upload(page, tmp_path / "past.csv")
    go(page, "Experiment")
    forest_for_blend(page, "1", "Random forest (1 tree")
    fill(page, "Repeats", "5")
    settled(page)
    press(page, "Run")
    expect(answer(page)).to_contain_text("Logistic regression")

    go(page, "Subgroups and rows")
    choose(page, "Metric", "Specificity")
    expect(page.get_by_role("combobox", name="Metric")).to_have_value("Specificity")
    go(page, "Contingency")
    choose(page, "Learner", "Boosted trees")
    expect(answer(page)).to_contain_text("Boosted trees")
    go(page, "Summary")
    expect(page.get_by_role("combobox", name="Metric")).to_have_value("Accuracy")

    go(page, "Decisions")
    expect(in_use(page)).to_have_value("Logistic regression (recommended)")
    choose(page, "in use", "Random forest")
    ruled_out = page.get_by_text("(1 tree) is ruled out")
    expect(ruled_out).to_be_visible()
    go(page, "Predict")
    expect(ruled_out).to_be_visible()
    server.restart()
    page.reload()
    expect(ruled_out).to_be_visible()
    go(page, "Share")
    expect(in_use(page)).to_have_value("Random forest (1 tree)")
    choose(page, "in use", "Logistic regression")
    expect(ruled_out).to_have_count(0)

    go(page, "Decisions")
    choose(page, "Best by", "The top rows")
    fill(page, "Rows", "250")
    expect(page.get_by_text("The budget covers all 240 rows")).to_be_visible()
    go(page, "Predict")
    page.locator("input[type=file]").set_input_files(tmp_path / "next.csv")
    press(page, "Train and predict")
    expect(answer(page)).to_contain_text("Logistic regression marks 250 of the 2,500 rows")
    page.get_by_text("Only the marked rows").click()
    expect(page.get_by_role("heading", name="The top of the list")).to_be_visible()
    settled(page)
    button = page.get_by_test_id("stDownloadButton").get_by_text("Download as CSV")
    listed = pd.read_csv(downloaded(page, button))
    assert set(listed["id"]) == set(np.argsort(-CHANCES)[:250])
    assert listed["rank"].tolist() == list(range(1, 251))
    go(page, "Decisions")
    expect(page.get_by_role("spinbutton", name="Out of")).to_have_value("2500")


def test_a_slider_that_misses_the_target_does_not_win(serve, page, tmp_path):
    TWINS.to_csv(tmp_path / "twins.csv", index=False)
    page.goto(f"{serve().url}/data")
    upload(page, tmp_path / "twins.csv")
    press(page, "Judge the predictions")
    expect(answer(page)).to_be_visible()
    go(page, "Decisions")
    choose(page, "Best by", "Recall")
    expect(page.get_by_role("spinbutton", name="Target")).to_have_value("90")
    settled(page)
    page.get_by_test_id("stSlider").click()  # in the middle, at a half
    expect(page.get_by_text("moved does not reach sensitivity of at least 90%")).to_be_visible()
    expect(in_use(page)).to_have_value("moved")
    go(page, "Summary")
    expect(answer(page)).to_contain_text("kept")
