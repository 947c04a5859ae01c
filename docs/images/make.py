"""Remake the tutorial's pictures: `python -m docs.images.make`, with the test dependencies."""

import tempfile
from pathlib import Path

from playwright.sync_api import Page, expect, sync_playwright

from tests.browser.conftest import CHROMIUM, PATIENCE, QUIET, Server
from tests.browser.test_dashboard import answer, go, press

HERE = Path(__file__).parent
WIDTH = 1200


def save(page: Page, name: str, height: int, *, chart: bool = False) -> None:
    """The top of the page, once it is drawn."""
    page.set_viewport_size({"width": WIDTH, "height": height})
    page.mouse.move(WIDTH - 1, 0)
    expect(page.locator("[data-test-script-state=notRunning]")).to_be_attached()
    if chart:
        expect(page.locator(".main-svg .ytick").first).to_be_visible()
    page.wait_for_timeout(1500)
    page.screenshot(path=HERE / f"{name}.png", animations="disabled")


def follow_tutorial(page: Page) -> None:
    expect(page.get_by_role("button", name="Run the example")).to_be_visible()
    save(page, "start", 760)
    press(page, "Run the example")
    expect(answer(page)).to_contain_text("AdaBoost")
    save(page, "summary", 940, chart=True)
    go(page, "Verdicts")
    save(page, "verdicts", 750, chart=True)
    go(page, "Contingency")
    save(page, "contingency", 830, chart=True)
    go(page, "Share")
    save(page, "share", 710)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        server = Server(Path(folder), XDG_DATA_HOME=folder)
        try:
            page = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET).new_page()
            page.set_default_timeout(PATIENCE)
            page.goto(server.owner_url)
            follow_tutorial(page)
        finally:
            server.stop()


if __name__ == "__main__":
    main()
