"""A real Dask scheduler with two worker processes, on loopback."""

import json
import socket
import time
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest
from click.testing import CliRunner
from sklearn.naive_bayes import GaussianNB

import assess_core as ac
from assess_core.cli import assess
from assess_core.experiment.plan import make_plan
from assess_core.experiment.running import workers
from assess_core.experiment.running.runner import Runner

distributed = pytest.importorskip("distributed")
LEARNERS = ["logistic", "knn:n_neighbors=1,3", "adaboost:n_estimators=3"]

pytestmark = pytest.mark.slow  # it starts a cluster


@pytest.fixture(scope="module")
def cluster():
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    # Even without its dashboard the scheduler opens a web port, by default a fixed one.
    options["scheduler_kwargs"] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as made:
        yield made


def assert_same(ours, theirs):
    for one, other in zip(ours.learners, theirs.learners, strict=True):
        assert one.failure is None
        np.testing.assert_array_equal(one.scores, other.scores)


class Dying(GaussianNB):
    """The first process to fit it is killed on the spot."""

    def __init__(self, note=None):
        super().__init__()
        self.note = note

    def fit(self, x, y):
        try:
            Path(self.note).mkdir()
        except FileExistsError:
            return super().fit(x, y)
        psutil.Process().kill()


def test_the_command_gives_the_same_results_on_a_cluster(cluster):
    command = ["compare", "iris", "--folds", "4", "--json", *(f"--learner={s}" for s in LEARNERS)]
    here, there = (
        json.loads(CliRunner().invoke(assess, command + extra).stdout)
        for extra in ([], ["--scheduler", cluster.scheduler_address])
    )
    assert here["verdicts"] == there["verdicts"]
    assert [e["metrics"] for e in here["learners"]] == [e["metrics"] for e in there["learners"]]
    assert cluster.scheduler.n_tasks > 0


def test_the_table_is_sent_once(cluster, monkeypatch):
    sizes, submit = [], distributed.Client.submit

    def measured(client, function, packed, *others, **options):
        sizes.append(len(packed))
        return submit(client, function, packed, *others, **options)

    monkeypatch.setattr(distributed.Client, "submit", measured)
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(500, 100))).assign(y=[0, 1] * 250)
    ac.evaluate(table, learners="lda", scheme=ac.KFold(6), scheduler=cluster.scheduler_address)
    assert len(sizes) > 3 and sum(size > 500 * 100 * 4 for size in sizes) == 1


def test_a_cluster_with_another_scikit_learn_is_refused(cluster, monkeypatch):
    monkeypatch.setitem(workers.current_versions(), "scikit-learn", "0.1")
    with pytest.raises(ac.AssessError, match="same versions"):
        ac.evaluate("iris", learners="lda", scheduler=cluster.scheduler_address)


def test_a_worker_killed_in_mid_run_changes_no_result(cluster, tmp_path):
    options = {"learners": [*LEARNERS, Dying(tmp_path / "note")], "scheme": ac.KFold(6)}
    there = ac.evaluate("iris", scheduler=cluster.scheduler_address, **options)
    assert (tmp_path / "note").exists()
    assert_same(there, ac.evaluate("iris", **options))


def test_a_cluster_that_loses_every_worker_ends_the_run_in_plain_words(cluster, monkeypatch):
    runner = Runner(scheduler=cluster.scheduler_address)
    monkeypatch.setattr(workers, "_CLUSTER_PATIENCE", 0.2)
    cluster.scale(0)
    for _ in range(3000):
        if not cluster.scheduler.workers:
            break
        time.sleep(0.01)
    with pytest.raises(ac.AssessError, match="no workers left"):
        runner.submit([make_plan(ac.read("iris"), "lda")]).results()
    runner.close()


def test_an_address_where_no_scheduler_answers_is_explained(monkeypatch):
    monkeypatch.setattr(workers, "_CLUSTER_PATIENCE", 0.2)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with pytest.raises(ac.AssessError, match="No Dask scheduler"):
            ac.evaluate("iris", scheduler=f"tcp://127.0.0.1:{silent.getsockname()[1]}")
