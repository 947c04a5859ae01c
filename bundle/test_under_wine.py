"""The built zip, unpacked and run under Wine. Chromium runs on Linux and reaches it on loopback."""

import json
import os
import re
import shutil
import subprocess
import threading
import time
import zipfile
from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import expect

import assess_core as ac
from bundle import build
from tests.browser.conftest import browser, page, settled, visitor  # noqa: F401
from tests.browser.test_dashboard import INPUTS, answer, go, press, upload
from tests.browser.test_sharing import downloaded
from tests.output.test_word import Word

ROOT = Path(__file__).parents[1]
FOLDER = "Zoë's cours d'été (1)"
PATIENCE = 900  # seconds; only a failing test waits this long
# The tests of what differs between systems: processes, files, locks, text and arithmetic.
CORE_TESTS = [
    "tests/cli/test_instance.py",
    "tests/data/test_formats.py",
    "tests/data/test_text_files.py",
    "tests/experiment/test_runner.py",
    "tests/model/test_model_files.py",
    "tests/output/test_files.py",
    "tests/output/test_study_versions.py",
    "tests/server/test_access.py",
    "tests/storage",
    "tests/test_reference.py",
]
# Wine opens an address with this program, which notes it in place of a browser.
BROWSER = '#!/bin/sh\necho "$1" >> "$WINEPREFIX/opened"\n'
BROWSER_KEY = r"HKCU\Software\Wine\WineBrowser"


class Program(subprocess.Popen):
    """It prints to a pipe, since Windows' Python refuses a file that Wine passes on."""

    def __init__(self, command, **options):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        super().__init__(command, **pipes, **options)
        with self.stdin as keyboard:
            keyboard.write(b"\n")  # for "Press any key"
        self._lines = []
        self._reader = threading.Thread(target=self._lines.extend, args=[self.stdout], daemon=True)
        self._reader.start()

    def printed(self):
        self._reader.join(2)  # Wine's services may keep the pipe open
        return b"".join(self._lines).decode(errors="replace")


class Wine:
    def __init__(self, scratch):
        self.prefix = scratch / "wine"
        self.folder = self.prefix / "drive_c" / FOLDER
        self.environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(scratch),
            "LANG": "C.UTF-8",
            "WINEPREFIX": str(self.prefix),
            "WINEDEBUG": "-all",
            # NumPy needs the C runtime that comes with Python. Without the debugger, a crash ends
            # the program and does not wait for a click.
            "WINEDLLOVERRIDES": "ucrtbase=n,b;mscoree,mshtml,winedbg.exe=",
            "PYTHONHOME": r"C:\another Python",
        }

    def start(self, *command, folder=None):
        return Program(["wine", *command], cwd=folder or self.prefix.parent, env=self.environment)

    def run(self, *command, folder=None, status=0):
        program = self.start(*command, folder=folder)
        assert program.wait(PATIENCE) == status, program.printed()
        return program.printed()

    def python(self, *arguments, folder=None):
        return self.run(self.folder / build.PROGRAM / "python.exe", *arguments, folder=folder)

    def add_missing_library(self):
        """Libraries written in Rust take random bytes from a DLL that Wine 8 lacks.

        This one has no code: it passes the call on to an older function that does the same.
        """
        library = self.prefix / "drive_c/windows/system32/bcryptprimitives.dll"
        if not library.exists():
            exports = self.prefix / "exports.def"
            exports.write_text("EXPORTS\nProcessPrng = advapi32.SystemFunction036\n", "ascii")
            link = ["ld", "-m", "i386pep", "--shared", "--entry", "0", "-o", library, exports]
            subprocess.run(link, check=True)

    def server(self, flag):
        subprocess.run(["wineserver", flag], env=self.environment, check=False)


@pytest.fixture(scope="module")
def wine(tmp_path_factory):
    if shutil.which("wine") is None:
        pytest.fail("Wine is not on the PATH. On Debian: apt-get install wine wine64 binutils")
    made = Wine(scratch := tmp_path_factory.mktemp("windows"))
    made.prefix.mkdir()
    made.server("--persistent")
    try:
        made.run("winecfg", "-v", "win10")
        made.add_missing_library()
        (scratch / "browser").write_text(BROWSER, encoding="utf-8")
        (scratch / "browser").chmod(0o700)
        made.run("reg", "add", BROWSER_KEY, "/v", "Browsers", "/d", scratch / "browser", "/f")
        with zipfile.ZipFile(build.ZIP) as archive:
            archive.extractall(made.folder)
        yield made
    finally:
        made.server("--kill")  # the programs of this prefix alone


def click(folder):
    """The command that a double click on the folder's start file runs."""
    return "cmd", "/c", "call", rf"C:\{folder}\{build.START}"


def test_the_zip_names_no_folder_of_the_machine_that_built_it():
    with zipfile.ZipFile(build.ZIP) as archive:
        own = re.compile(re.escape(bytes(ROOT)) + rb"|file:///|conda\.anaconda")
        records = [name for name in archive.namelist() if re.search(r"dist-info/[^M]|assess", name)]
        assert records and [name for name in records if own.search(archive.read(name))] == []


@pytest.mark.parametrize(
    ("folder", "files", "words"),
    [
        ("Temp1_Assess.zip", [], "Extract All"),  # Explorer unpacks only the file that was clicked
        ("x" * build.LONGEST_FOLDER, ["program/python.exe"], "too long for Windows"),
    ],
    ids=["inside the zip", "too deep"],
)
def test_a_start_from_the_wrong_place_says_what_to_do(wine, folder, files, words):
    with zipfile.ZipFile(build.ZIP) as archive:
        archive.extractall(wine.folder.parent / folder, [build.START, *files])
    assert words in wine.run(*click(folder), status=1)


def test_the_command_with_two_workers_gives_this_machines_numbers(wine):
    flags = "--learner", "lda", "--learner", "knn", "--folds", "5", "--workers", "2", "--json"
    printed = wine.python("-m", "assess_core", "compare", "iris", *flags)
    theirs = json.loads(printed[printed.index("{") :])
    ours = ac.summarize(ac.evaluate("iris", learners=["lda", "knn"], scheme=ac.KFold(5))).to_dict()
    for there, here in zip(theirs["learners"], ours["learners"], strict=True):
        assert there["metrics"]["accuracy"] == pytest.approx(here["metrics"]["accuracy"])


def opened(wine, server, count):
    """The addresses that were opened in the browser, once there are this many."""
    file = wine.prefix / "opened"
    for _ in range(PATIENCE):
        if file.exists() and len(found := file.read_text(encoding="utf-8").split()) >= count:
            return found
        if server.poll() is not None:
            break
        time.sleep(1)
    pytest.fail(f"No browser was opened.\n{server.printed()}")


def test_a_double_click_leads_through_the_example_excel_a_report_and_a_study(wine, page, tmp_path):  # noqa: F811
    def button(name):
        return page.get_by_role("button", name=name)

    server = wine.start(*click(FOLDER))
    (address,) = opened(wine, server, 1)
    bare = address.partition("?key=")[0]
    assert f"already running at {bare}?key=" in wine.run(*click(FOLDER))
    assert opened(wine, server, 2)[1].startswith(f"{bare}?key=")

    page.goto(address)
    press(page, "Run the example")
    expect(answer(page)).to_contain_text("Use AdaBoost.", timeout=PATIENCE * 1000)

    table = pd.read_csv(INPUTS / "predictions_clean.csv").rename(columns={"model_a": "modèle"})
    table.to_excel(workbook := tmp_path / "résultats d'été.xlsx", index=False)
    found = ac.summarize(ac.from_predictions(table, "actual"))
    go(page, "Data")
    page.get_by_text("My own file").click()
    upload(page, workbook)
    press(page, "Judge the predictions")
    expect(answer(page)).to_have_text(found.recommendation.text)

    go(page, "Share")
    report = downloaded(page, button("Download the report")).read_text(encoding="utf-8")
    assert "modèle is more accurate than model_b" in report
    page.get_by_text("Word paper").click()
    expect(page.get_by_text("with tables that you can edit")).to_be_visible()
    settled(page)
    paper = Word(downloaded(page, button("Download the report")).open("rb"))
    assert paper.lines("modèle") and paper.descriptions
    study = shutil.copy(downloaded(page, button("Download the study")), tmp_path / "été.assess")
    assert ac.open_study(study).findings.verdicts == found.verdicts
    with page.context.browser.new_context() as another:
        guest = another.new_page()
        guest.goto(bare)
        expect(guest.get_by_text("You are a visitor")).to_be_visible()
        expect(guest.get_by_text("Recent work")).to_have_count(0)
        guest.locator("input[type=file]").set_input_files(study, timeout=PATIENCE * 1000)
        expect(answer(guest)).to_have_text(found.recommendation.text)

    with page.context.browser.new_context() as another:  # the owner, by a later double click
        wine.run(*click(FOLDER))
        (owner := another.new_page()).goto(opened(wine, server, 3)[2])
        expect(owner.get_by_text(workbook.name).first).to_be_visible()

    wine.run("taskkill", "/f", "/im", "python.exe")  # those of this prefix alone
    server.wait(PATIENCE)
    window = server.printed()
    assert "To stop Assess, close it." in window and "Traceback" not in window, window


def test_the_core_tests_pass(wine):
    """Last, since it adds the test tools to the unpacked folder."""
    build.install_wheels(wine.folder / build.PACKAGES, "pytest", "hypothesis", "openpyxl")
    for folder in ("tests", "docs"):
        shutil.copytree(ROOT / folder, wine.folder / folder)
    shutil.copy(ROOT / "pyproject.toml", wine.folder)
    print(wine.python("-m", "pytest", "-q", *CORE_TESTS, folder=wine.folder))
