"""The answer in Chromium: on the first screen, and the same on every page."""

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from tests.browser.conftest import box
from tests.browser.test_dashboard import answer, choose, go, press, upload


def judge(server, page, table, path):
    table.to_csv(path, index=False)
    page.set_viewport_size({"width": 1280, "height": 720})
    page.goto(f"{server.url}/data")
    upload(page, path)
    press(page, "Judge the predictions")


def cases(**cells):
    """Each model's found and false alarms, among 350 who relapse and 650 who do not."""
    row = np.arange(1000)
    said = {name: (row < tp) | (row >= 1000 - fp) for name, (tp, fp) in cells.items()}
    table = pd.DataFrame({"truth": row < 350, **said}).replace({True: "yes", False: "no"})
    return table.sample(frac=1, random_state=0)


def test_the_first_screen_says_whether_to_use_it_and_verdicts_agrees(server, page, tmp_path):
    judge(server, page, cases(new=(112, 48), near=(111, 50), old=(60, 48)), tmp_path / "a.csv")
    expect(answer(page)).to_contain_text("Use new. near may be as good;")
    expect(answer(page)).to_contain_text("old is ruled out.")
    said = page.get_by_text("Of 100 that are “yes”, new finds 32")
    expect(said).to_contain_text("Of 100 that it flags, 70 are real")
    picture = page.locator("[class*=st-key-chart-A-hundred] .js-plotly-plot")
    expect(picture.locator(".point")).to_have_count(200)
    expect(picture.locator(".trace").first.locator(".point")).to_have_count(32)
    assert box(picture)["y"] + box(picture)["height"] <= 720
    places = page.locator(".assess-table tbody tr td:nth-child(4)")
    expect(places).to_have_text(["1–2", "1–2", "3"])
    go(page, "Verdicts")
    verdicts = page.locator(".assess-table tbody tr td:nth-child(2)")
    expect(verdicts).to_have_text(["Undecided", "new is better", "near is better"])


def test_a_model_that_beats_no_rule_is_not_recommended(server, page, tmp_path):
    judge(server, page, cases(new=(70, 65), old=(60, 62)), tmp_path / "a.csv")
    expect(answer(page)).to_contain_text(
        "Even the best, new, is not clearly better than always saying “no”"
    )
    choose(page, "Metric", "F1")
    expect(answer(page)).to_contain_text("does worse than always saying “yes”")


def test_leave_one_out_has_its_reason_in_place_of_p_values(server, page, tmp_path):
    ill = np.arange(40) % 2
    values = np.random.default_rng(0).normal(ill[:, None], size=(40, 3)).round(2)
    table = pd.DataFrame(values, columns=list("abc")).assign(state=np.where(ill, "ill", "well"))
    table.to_csv(tmp_path / "a.csv", index=False)
    page.goto(f"{server.url}/data")
    upload(page, tmp_path / "a.csv")
    go(page, "Experiment")
    choose(page, "Scheme", "Leave-one-out")
    expect(page.get_by_text("Repeats", exact=True)).to_have_count(0)
    press(page, "Run")
    expect(page.get_by_text("No gap can be decided by leave-one-out.")).to_be_visible()
    expect(answer(page)).not_to_contain_text("ruled out")
    go(page, "Verdicts")
    expect(page.locator(".assess-table thead th")).to_have_text(["Pair", "Verdict", "Gap"])
    expect(page.get_by_text("their variance cannot be measured").first).to_be_visible()
    expect(page.get_by_text("adjusted p")).to_have_count(0)
