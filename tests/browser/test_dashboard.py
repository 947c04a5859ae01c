"""The whole journey in Chromium."""

from pathlib import Path

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from tests.browser.conftest import box, settled

INPUTS = Path(__file__).parents[1] / "inputs"
NAMES = [">50K", "<b>x</b>", "![a](b)", "=1+1", "$5", "1. low", "日本語"]
CLASSES = ["<i>ill</i>", "![c](d)"]


def answer(page):
    return page.locator(".assess-answer").first


def go(page, name, heading=None):
    page.get_by_test_id("stSidebarNav").get_by_text(name, exact=True).click()
    expect(page.get_by_role("heading", level=1)).to_contain_text(heading or name)
    settled(page)


def press(page, label):
    page.get_by_role("button", name=label).last.click()


def choose(page, label, option):
    page.get_by_test_id("stSelectbox").filter(has_text=label).locator("input").first.click()
    page.get_by_role("option", name=option).first.click()


def upload(page, path):
    page.locator("input[type=file]").set_input_files(path)
    expect(page.locator(".assess-text", has_text=Path(path).name).first).to_be_visible()


def test_a_cold_deep_link_shows_the_page_inside_the_shell(server, page):
    server.restart()
    page.goto(f"{server.url}/verdicts")
    expect(page.get_by_text("There are no results yet")).to_be_visible()
    expect(page.get_by_test_id("stSidebarNav")).to_contain_text("Many data sets")


def test_one_click_gives_a_verdict_and_a_refresh_in_mid_run_loses_nothing(server, page):
    page.goto(server.url)
    press(page, "Run the example")
    expect(page.get_by_role("button", name="Cancel")).to_be_visible()
    page.reload()
    expect(page.get_by_text("is more accurate than Decision tree").first).to_be_visible()
    expect(answer(page)).to_contain_text("Use AdaBoost.")
    choose(page, "Metric", "AUC")
    expect(page.get_by_text("higher AUC for “b”").first).to_be_visible()
    choose(page, "Positive class", "g")
    expect(page.get_by_text("higher AUC for “g”").first).to_be_visible()
    page.reload()
    expect(page.get_by_text("higher AUC for “g”").first).to_be_visible()
    for name in ("Contingency", "ROC", "Intervals", "Verdicts", "Decisions", "Tuning and curves"):
        go(page, name)
        expect(page.locator(".js-plotly-plot").first).to_be_visible()
        expect(page.get_by_role("combobox", name="Positive class")).to_have_value("g")
    go(page, "Experiment")
    expect(page.get_by_text("Ionosphere · 351 rows")).to_be_visible()


def test_a_refused_upload_is_fixed_without_losing_results(server, page):
    page.goto(f"{server.url}/data")
    upload(page, INPUTS / "predictions_clean.csv")
    press(page, "Judge the predictions")
    expect(page.get_by_text("model_a is more accurate than model_b").first).to_be_visible()
    go(page, "Data")
    upload(page, INPUTS / "windows_1252.csv")
    expect(page.locator(".assess-question")).to_contain_text("not UTF-8")
    go(page, "Contingency")
    expect(answer(page)).to_contain_text("model_a gets 86.0%")
    cell = box(page.locator(".barlayer .point").first)
    corner = cell["x"] + 8, cell["y"] + 8  # far from the number in the middle
    page.mouse.move(*corner)
    expect(page.locator(".hovertext")).to_be_visible()
    page.mouse.click(*corner)
    table = pd.read_csv(INPUTS / "predictions_clean.csv")
    right = ((table.actual == 0) & (table.model_a == 0)).sum()
    expect(page.get_by_text(f"{right} different rows in this cell")).to_be_visible()
    outline = box(page.locator(".shapelayer path").first)
    assert abs(outline["x"] - cell["x"]) < 12 and abs(outline["y"] - cell["y"]) < 12
    go(page, "Data")
    choose(page, "Encoding", "Western European (Windows")
    expect(page.get_by_text("windows_1252.csv: 120 rows")).to_be_visible()


def test_names_that_look_like_markup_stay_literal(server, page, tmp_path):
    rng, main = np.random.default_rng(0), page.get_by_test_id("stMain")
    truth = np.arange(210) % 7
    inputs = {name: rng.normal(truth % 3).round(2) for name in NAMES[:3]}
    pd.DataFrame({**inputs, "$5 *or* $6": 1, "=1+1": np.array(NAMES)[truth]}).to_csv(
        tmp_path / "a.csv", index=False
    )
    scores = {
        name: (rng.random(210) * 0.6 + 0.4 * (truth < 3) * rng.random()).round(3) for name in NAMES
    }
    pd.DataFrame({"truth": np.where(truth < 3, *CLASSES), **scores}).to_csv(
        tmp_path / "b.csv", index=False
    )

    def literal(within, names=NAMES):
        for name in names:
            expect(within).to_contain_text(name)
        assert main.locator("img, b, i, ol, .katex:not(details .katex)").count() == 0

    page.goto(f"{server.url}/data")
    upload(page, tmp_path / "a.csv")
    literal(page.locator(".js-plotly-plot"))
    literal(page.locator(".assess-note").first, ["“$5 *or* $6”"])
    go(page, "Experiment")
    literal(main, ["“=1+1”"])
    choose(page, "Scheme", "Hold-out")
    expect(page.get_by_text("Share held out")).to_be_visible()
    press(page, "Run")
    expect(answer(page)).to_be_visible()
    go(page, "Contingency")
    literal(page.locator(".js-plotly-plot"))
    literal(page.locator(".assess-table").last)
    go(page, "Data")
    upload(page, tmp_path / "b.csv")
    press(page, "Judge the predictions")
    expect(answer(page)).to_be_visible()
    for name in ("Summary", "Intervals"):
        go(page, name)
        literal(page.locator("[class*=st-key-chart-Scores] .js-plotly-plot"))
        literal(page.locator(".assess-table").first)
    go(page, "Verdicts")
    literal(page.locator("[class*=st-key-chart-Every] .js-plotly-plot"))
    go(page, "ROC")
    literal(page.locator(".assess-table").first)
    go(page, "Decisions")
    literal(page.locator(".js-plotly-plot").first, CLASSES)


def test_each_tab_keeps_its_own_work_through_a_refresh_and_after_being_closed(server, page):
    def shows(tab, name):
        expect(tab.locator(".assess-text", has_text=f"{name}: ").first).to_be_visible()

    page.goto(f"{server.url}/data")
    upload(page, INPUTS / "clean.csv")
    other = page.context.new_page()
    other.goto(f"{server.url}/data")
    shows(other, "clean.csv")  # a new tab starts from a copy
    upload(other, INPUTS / "predictions_clean.csv")
    with page.context.expect_page() as opened:  # this one inherits the tab's storage
        page.evaluate("window.open(location.href)")
    shows(opened.value, "clean.csv")
    upload(opened.value, INPUTS / "unseen_category.csv")
    for tab, name in ((other, "predictions_clean.csv"), (page, "clean.csv")):
        tab.reload()
        expect(tab.get_by_test_id("stText")).to_have_text(name)
    press(page, "Compare learners")
    expect(answer(page)).to_be_visible()
    expect(page.get_by_text("clean.csv · 120 rows").first).to_be_visible()
    page.close(run_before_unload=True)
    later = other.context.new_page()
    later.goto(f"{server.url}/summary")
    expect(answer(later)).to_be_visible()
