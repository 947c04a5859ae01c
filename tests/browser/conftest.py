"""A real server on loopback, and real Chromium."""

import os
import re
import shutil
import socket
import subprocess
import sys
import time

import psutil
import pytest
from playwright.sync_api import expect, sync_playwright

CHROMIUM = os.environ.get("ASSESS_CHROMIUM") or next(
    filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
)
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
PATIENCE = 120_000  # milliseconds; only a failing test waits this long
expect.set_options(timeout=PATIENCE)


def box(locator):
    """Where it is, once it stays there. Plotly replaces a chart's parts whenever it draws."""
    earlier = None
    for _ in range(PATIENCE // 200):
        if (found := locator.bounding_box()) and found == earlier:
            return found
        earlier = found
        locator.page.wait_for_timeout(200)
    pytest.fail(f"{locator} does not settle")


def settled(page):
    expect(page.locator("[data-test-script-state=notRunning]")).to_be_attached()


def click_at_rest(locator):
    """Parts that are still loading above it could move it between the press and the release."""
    locator.wait_for()
    settled(locator.page)
    box(locator)
    locator.click()


class Server:
    def __init__(
        self, folder, *flags, command=("assess_core", "--port={}", "--no-browser"), **settings
    ):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]
        self.url, self.folder = f"http://127.0.0.1:{self.port}", folder
        self.settings = settings
        self.command = [
            sys.executable,
            "-m",
            *(str(each).format(self.port) for each in command),
            *flags,
        ]
        self.log_file = folder / f"server-{self.port}.log"
        self.start()

    def start(self):
        environment = os.environ | {
            "ASSESS_STORE": str(self.folder / "store"),
            "ASSESS_ADDRESS": "127.0.0.1",
            **self.settings,
        }
        with self.log_file.open("ab") as log:
            earlier = len(self.log)
            self.process = subprocess.Popen(
                self.command, cwd=self.folder, env=environment, stdout=log, stderr=log
            )
        while self.process.poll() is None:
            if "Ctrl+C" in (printed := self.log[earlier:]):
                self.owner_url = re.search(r"http\S+key=\S+", printed)[0]
                self.class_code = "".join(re.findall(r"class code is (\w+)", printed))
                return
            time.sleep(0.1)
        raise RuntimeError(self.log)

    def stop(self):
        workers = psutil.Process(self.process.pid).children(recursive=True)
        self.process.kill()
        self.process.wait()
        psutil.wait_procs(workers, timeout=10)

    def restart(self):
        self.stop()
        self.start()

    @property
    def log(self):
        return self.log_file.read_text(encoding="utf-8")


@pytest.fixture(scope="session")
def browser():
    if CHROMIUM is None:
        pytest.skip("Chromium is not on the PATH. Install it, or name it in ASSESS_CHROMIUM.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)


@pytest.fixture(scope="session")
def server(browser, tmp_path_factory):
    running = Server(tmp_path_factory.mktemp("server"))
    yield running
    running.stop()
    assert "Traceback" not in running.log, running.log


@pytest.fixture
def serve(browser, tmp_path):
    """Starts servers of the test's own, which share one store."""
    started = []

    def start(*flags, **settings):
        started.append(Server(tmp_path, *flags, **settings))
        return started[-1]

    yield start
    for each in started:
        each.stop()
    assert not [each.log for each in started if "Traceback" in each.log]


@pytest.fixture
def visitor(browser):
    """Opens new browsers, which must never be sent to another host."""
    contexts, outside = [], []

    def note(request):
        if request.url.startswith("http") and not request.url.startswith("http://127.0.0.1:"):
            outside.append(request.url)

    def new():
        contexts.append(context := browser.new_context(viewport={"width": 1280, "height": 900}))
        context.set_default_timeout(PATIENCE)
        context.on("request", note)
        return context.new_page()

    yield new
    for context in contexts:
        context.close()
    assert outside == []


@pytest.fixture
def page(visitor):
    return visitor()
