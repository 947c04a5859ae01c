"""Watching a run on one's own table."""

from playwright.sync_api import expect

from tests.browser.conftest import settled
from tests.browser.test_dashboard import answer, go, press, upload
from tests.browser.test_thesis import fill, students


def test_summary_shows_scores_that_move_and_names_no_winner(server, page, tmp_path):
    students(900).to_csv(tmp_path / "students.csv", index=False)
    page.goto(f"{server.url}/data")
    upload(page, tmp_path / "students.csv")
    go(page, "Experiment")
    fill(page, "Repeats", "200")
    settled(page)
    press(page, "Run")
    expect(page.get_by_role("heading", name="Provisional leaderboard")).to_be_visible()
    note = page.get_by_text("of 1,000 splits")
    expect(note).not_to_have_text(note.inner_text())
    expect(page.locator(".js-plotly-plot")).to_contain_text("Blend")
    expect(answer(page)).to_have_count(0)
    press(page, "Cancel")
    expect(page.get_by_text("There are no results yet")).to_be_visible()
    expect(note).to_have_count(0)
