"""Work that is open in a real browser, while its server or its file comes and goes."""

import sqlite3
from contextlib import closing

from playwright.sync_api import expect

from tests.browser.conftest import settled
from tests.browser.test_dashboard import INPUTS, answer, choose, go, press, upload


def restart(server, page):
    """Up to the first moment at which a person could act."""
    server.stop()
    expect(page.locator("input[type=file]")).to_be_disabled()
    server.start()
    page.get_by_test_id("stFileUploaderDropzone").locator("button").click(trial=True)


def test_the_first_upload_and_the_first_choice_after_a_restart_count(serve, visitor):
    server, page = serve(), visitor()
    page.goto(f"{server.url}/data")
    upload(page, INPUTS / "clean.csv")
    expect(page.get_by_role("link", name="choose the learners")).to_be_visible()
    settled(page)
    restart(server, page)
    upload(page, INPUTS / "predictions_clean.csv")
    expect(page.get_by_role("button", name="Judge the predictions")).to_be_visible()
    settled(page)
    restart(server, page)
    choose(page, "Positive class", "0")
    press(page, "Judge the predictions")
    expect(page.get_by_text("predictions_clean.csv · 100 rows").first).to_be_visible()
    expect(page.get_by_role("combobox", name="Positive class")).to_have_value("0")


def test_the_same_work_in_two_servers_is_kept_twice(serve, visitor):
    servers, pages = (serve(), serve()), (visitor(), visitor())
    pages[0].goto(servers[0].owner_url.replace("/?", "/samples?"))
    press(pages[0], "Compare")
    expect(answer(pages[0])).to_be_visible()
    pages[1].goto(servers[1].owner_url)
    pages[1].get_by_role("button", name="Open", exact=True).click()
    expect(answer(pages[1])).to_be_visible()
    for page, name in zip(pages, ("clean.csv", "unseen_category.csv"), strict=True):
        go(page, "Data")
        upload(page, INPUTS / name)
    expect(pages[1].get_by_text("Your version is kept as a copy")).to_be_visible()
    for server, page, name in zip(
        servers, pages, ("clean.csv", "unseen_category.csv"), strict=True
    ):
        server.restart()
        page.reload()
        expect(page.get_by_test_id("stText")).to_have_text(name)
    go(page, "Start", "How good")
    expect(page.get_by_text("1 result, 1 file")).to_have_count(2)


def test_open_work_is_saved_with_no_click_after_its_file_is_deleted(serve, visitor, tmp_path):
    def is_kept():
        try:
            with closing(sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True)) as base:
                return base.execute("SELECT 1 FROM work").fetchone()
        except sqlite3.OperationalError:
            return False

    server, page, file = serve(), visitor(), tmp_path / "store" / "work.sqlite3"
    page.goto(f"{server.url}/samples")
    press(page, "Compare")
    expect(page.get_by_role("link", name="Next:")).to_be_visible()
    file.unlink()
    for _ in range(1200):
        if not is_kept():
            page.wait_for_timeout(100)
    server.restart()
    page.reload()
    expect(answer(page)).to_contain_text("Rule")


def test_each_tab_returns_to_its_own_work_or_says_why_not(serve, visitor, tmp_path):
    def shows(tab, name):
        expect(tab.get_by_test_id("stText")).to_have_text(name)

    server, first = serve(), visitor()
    first.goto(server.owner_url.replace("/?", "/data?"))
    upload(first, INPUTS / "clean.csv")
    second = first.context.new_page()  # an unchanged copy, which is not on the disk
    second.goto(f"{server.url}/data")
    shows(second, "clean.csv")
    go(first, "Start", "How good")
    press(first, "Start new work")
    expect(first.get_by_text("Upload a table")).to_be_visible()
    settled(first)
    upload(first, INPUTS / "unseen_category.csv")
    elsewhere = visitor()  # the owner's other browser opens the first tab's work
    elsewhere.goto(server.owner_url)
    elsewhere.get_by_role("button", name="Open", exact=True).first.click()
    shows(elsewhere, "unseen_category.csv")
    for tab in (first, second, elsewhere):
        tab.goto("about:blank")

    server.restart()
    with closing(sqlite3.connect(tmp_path / "store" / "work.sqlite3")) as other:
        other.execute("BEGIN EXCLUSIVE")
        first.goto(f"{server.url}/data")
        expect(first.get_by_role("alert")).to_contain_text("work did not open")
    for tab, name in ((first, "unseen_category.csv"), (second, "clean.csv")):
        tab.goto(f"{server.url}/data")
        shows(tab, name)
