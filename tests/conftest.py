"""What every test shares: no real data folder, and no skipping where that is forbidden."""

import gc
import os
import sys

import pytest


@pytest.fixture(autouse=True, scope="session")
def private_store(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ASSESS_STORE", str(tmp_path_factory.mktemp("store")))
        patch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("account")))  # for the key
        yield


@pytest.fixture(autouse=True)
def own_main_module():
    """AppTest leaves the dashboard as `__main__`, which a spawned process would then run."""
    main = sys.modules["__main__"]
    yield
    sys.modules["__main__"] = main


def pytest_collection_finish():
    gc.freeze()  # the libraries and the tests never become garbage, so collections can skip them


def pytest_itemcollected(item):
    if item.path.parent.name in ("browser", "install"):
        item.add_marker("slow")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("ASSESS_NO_SKIP"):
        report.outcome = "failed"
        report.longrepr = f"ASSESS_NO_SKIP allows no skip: {report.longrepr[-1]}"
    return report


@pytest.fixture
def formula_pace(monkeypatch):
    """A machine exactly as fast as the formulas say, so that no forecast depends on a clock."""
    monkeypatch.setattr("assess_core.experiment.running.trial.pace", lambda *_: 1.0)
