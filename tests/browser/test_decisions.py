"""A question, and the undoing of a decision, as a visitor meets them."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser.test_dashboard import go, press, upload

CASES = Path(__file__).parents[1] / "cases"


def test_a_question_is_answered_with_one_click(server, page):
    table = pd.read_csv(path := CASES / "reports" / "codes_from_zero.csv")
    page.goto(f"{server.url}/data")
    upload(page, path)
    expect(page.get_by_role("alert")).to_contain_text("“booster”")
    expect(page.get_by_role("button", name="Judge the predictions")).to_have_count(0)
    press(page, "Yes, that is what they mean")
    press(page, "Judge the predictions")
    right = (table.booster + 1 == table.actual).mean()
    expect(page.get_by_text(f"{right:.1%}").first).to_be_visible()


def test_a_decision_is_undone_beside_the_answer(server, page):
    page.goto(f"{server.url}/data")
    upload(page, CASES / "defaults" / "related_rows.csv")
    press(page, "Judge the predictions")
    expect(page.get_by_text("Undecided between a and b").first).to_be_visible()
    press(page, "The rows are unrelated")
    expect(page.get_by_text("a is more accurate than b").first).to_be_visible()


@pytest.mark.parametrize("slow", [False, True])
def test_a_double_click_undoes_one_decision_and_not_the_next(server, page, tmp_path, slow):
    rng, size = np.random.default_rng(0), 120
    columns = {"Unnamed: 0": range(size), "id": [f"P{n:04}" for n in range(size)]}
    columns |= {"x": rng.normal(size=size).round(2), "class": rng.choice(list("ab"), size)}
    columns["x"][::6] = -999
    pd.DataFrame(columns).to_csv(tmp_path / "a.csv", index=False)
    page.goto(f"{server.url}/data")
    upload(page, tmp_path / "a.csv")
    expect(page.get_by_role("button", name="Compare learners")).to_be_visible()
    remedies = page.locator("[class*=st-key-choice] button")
    expect(remedies).to_have_count(2)
    if slow:  # the page is redrawn between the two clicks
        remedies.first.click()
        expect(remedies).to_have_count(1)
        remedies.first.hover()
        page.mouse.down(click_count=2)
        page.mouse.up(click_count=2)
    else:
        remedies.first.dblclick(delay=20)
    go(page, "Experiment")
    expect(page.locator("[class*=st-key-take-back] button")).to_have_text(re.compile(r"Undo$"))
    go(page, "Data")
    expect(remedies).to_have_count(1)
