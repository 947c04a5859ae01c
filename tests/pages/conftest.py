"""What the tests of the pages share."""

import pytest

from assess_core.experiment.running.runner import Progress


@pytest.fixture(autouse=True)
def one_worker(monkeypatch):
    """Each worker takes seconds to start, and these runs are small."""
    monkeypatch.setenv("ASSESS_WORKERS", "1")


@pytest.fixture
def endless_runs(monkeypatch):
    """A run stays under way until this is undone."""
    with monkeypatch.context() as patch:
        patch.setattr("assess_core.experiment.running.runner.Run.done", False)
        patch.setattr("pages._shared.shell.status._progress", lambda *_: None)
        patch.setattr(
            "assess_core.experiment.running.runner.Run.progress", lambda _: Progress(0, 9, 0)
        )
        yield patch
