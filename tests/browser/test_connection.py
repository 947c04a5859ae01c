"""A connection that is slow or drops and returns, and a server that is killed."""

import time

from playwright.sync_api import expect

import assess_core as ac

WAITING = "results appear here"


class Line:
    """Stands between the page and the server, and notes what the page last sent."""

    def __init__(self, page):
        page.route_web_socket("**/_stcore/stream", self._connect)

    def _connect(self, socket):
        self.socket, self.server = socket, socket.connect_to_server()
        socket.on_message(self._pass_on)

    def _pass_on(self, message):
        self.last = message
        self.server.send(message)


def press(page, label):
    page.get_by_role("button", name=label).last.click()


def test_a_run_started_during_another_does_not_leave_the_summary_blank(server, page):
    line = Line(page)
    page.goto(f"{server.url}/data")
    page.get_by_text("A bundled data set").click()
    page.get_by_text("or choose the learners").click()
    repeats = page.get_by_role("spinbutton", name="Repeats")
    repeats.fill("200")
    press(page, "Run")
    expect(page.get_by_text(WAITING)).to_be_visible()
    page.get_by_test_id("stSidebarNav").get_by_text("Experiment").click()
    expect(repeats).to_have_value("200")
    expect(page.get_by_role("button", name="Cancel")).to_be_visible()
    line.last = None
    while (tick := line.last) is None:  # the Experiment page asks for the progress
        page.wait_for_timeout(100)
    press(page, "Run")
    expect(page.get_by_text(WAITING)).to_be_visible()
    line.server.send(tick)  # and one such request arrives late
    page.wait_for_timeout(2000)
    expect(page.get_by_text(WAITING)).to_be_visible()
    expect(page).to_have_url(f"{server.url}/summary")
    press(page, "Cancel")
    expect(page.get_by_test_id("stToast")).to_contain_text("cancelled")


def test_a_connection_that_drops_in_mid_run_returns_to_the_result(server, page):
    line = Line(page)
    page.goto(f"{server.url}/many")
    press(page, "Run")
    expect(page.get_by_role("button", name="Cancel")).to_be_visible()
    dropped = line.socket
    line.server.close()
    dropped.close()
    expect(page.locator(".assess-answer").first).to_be_visible()
    assert line.socket is not dropped


def test_an_open_tab_has_its_work_and_a_working_share_page_after_a_kill(server, page):
    page.goto(f"{server.url}/samples")
    press(page, "Compare")
    expect(page.locator(".assess-answer").first).to_be_visible()
    page.get_by_test_id("stSidebarNav").get_by_text("Share", exact=True).click()
    expect(page.get_by_role("button", name="Make a link")).to_be_visible()
    server.restart()
    press(page, "Make a link")
    expect(page.locator("code", has_text="?study=")).to_be_visible()
    with page.expect_download() as download:
        press(page, "Download the study")
    assert ac.open_study(download.value.path()).findings.score("Rule 1").value == 534 / 600

    (cookie,) = (each for each in page.context.cookies() if each["name"] == "assess_visit")
    page.context.add_cookies([cookie | {"expires": time.time() + 3600}])
    page.reload()
    expect(page.locator("code", has_text="?study=")).to_be_visible()
    (renewed,) = (each for each in page.context.cookies() if each["name"] == "assess_visit")
    assert renewed["value"] == cookie["value"] and renewed["expires"] > time.time() + 7 * 86400
