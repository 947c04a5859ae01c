"""The wheel works from any folder, with nothing of the checkout in reach."""

import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
START_PAGE = """
import sys, assess_core.paths as paths
from streamlit.testing.v1 import AppTest
app = AppTest.from_file(paths.APP_FOLDER / "app.py", default_timeout=120).run()
assert not app.exception, app.exception
print(app.title[0].value, sys.modules["pages._shared.shell.frame"].__file__, sep="\\n")
"""


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", folder, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(folder / "site")
    return folder / "site"


def python(installed, *arguments):
    environment = os.environ | {"PYTHONPATH": str(installed)}
    command = [sys.executable, *arguments]
    done = subprocess.run(command, cwd=installed.parent, env=environment, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout.decode()


def test_it_installs_one_typed_package_with_its_settings(installed):
    assert [each.name for each in installed.iterdir() if each.suffix != ".dist-info"] == [
        "assess_core"
    ]
    assert (installed / "assess_core" / "py.typed").exists()
    settings = installed / "assess_core" / "_app" / ".streamlit" / "config.toml"
    assert 'address = "127.0.0.1"' in settings.read_text(encoding="utf-8")


def test_the_command_finds_its_data_and_its_report_template(installed):
    flags = "--learner", "stump", "--folds", "10", "--json", "--report", "report.html"
    record = json.loads(python(installed, "-m", "assess_core", "compare", "iris", *flags))
    assert record["learners"][0]["metrics"]["accuracy"]["value"] == pytest.approx(2 / 3)
    assert "66.7%" in (installed.parent / "report.html").read_text(encoding="utf-8")


def test_the_dashboard_runs_from_inside_the_package(installed):
    title, shell = python(installed, "-c", START_PAGE).splitlines()
    assert title.startswith("How good is this classifier")
    assert Path(shell).is_relative_to(installed)
