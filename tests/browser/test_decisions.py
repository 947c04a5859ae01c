"""A question, and the undoing of a decision, as a visitor meets them."""

from pathlib import Path

import pandas as pd
from playwright.sync_api import expect

from tests.browser.test_dashboard import press, upload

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
