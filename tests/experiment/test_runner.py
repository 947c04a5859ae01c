"""The queue, with workers that the test holds up or kills; then real processes."""

import gc
import os
import subprocess
import sys
import threading
import time
import weakref
from collections import Counter
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import psutil
import pytest
from sklearn.dummy import DummyClassifier

import assess_core as ac
from assess_core.experiment import training
from assess_core.experiment.plan import make_plan
from assess_core.experiment.running import runner, tasks
from assess_core.experiment.running.costs import Cost
from assess_core.experiment.running.dispatch import run_all
from assess_core.experiment.running.runner import Runner
from assess_core.experiment.running.workers import WorkerLostError
from assess_core.experiment.sources import as_source
from assess_core.output.sections.provisional import provisional_leaderboard

IRIS = ac.read("iris")
HUGE = "forest:n_estimators=10000"


def plan(learners=("lda",), seed=0, folds=3, repeats=1):
    return make_plan(IRIS, learners, scheme=ac.KFold(folds, repeats), seed=seed)


def until(condition):
    for _ in range(60_000):  # only a failing test waits this long; processes start slowly in Wine
        if found := condition():
            return found
        time.sleep(0.01)
    pytest.fail("It never happened.")


def run_here(plan):
    return run_all([plan])[0]


def assert_as_in_process(run):
    assert run.wait(600)
    for each, found in zip(run.requests, run.results(), strict=True):
        for theirs, ours in zip(found.learners, run_here(each).learners, strict=True):
            assert (theirs.name, theirs.failure) == (ours.name, ours.failure)
            np.testing.assert_array_equal(theirs.scores, ours.scores)
            np.testing.assert_array_equal(theirs.training_error, ours.training_error)


class Stage:
    """Stands in for the processes: tasks of a `held` seed wait, and a `deadly` learner kills."""

    def __init__(self):
        self.held, self.deadly, self.sent, self.stopped = set(), None, [], []
        self.fits = Counter()

    def worker(self):
        return Puppet(self)


class Puppet:
    def __init__(self, stage):
        self.stage, self.task = stage, None

    def ready(self, seconds):
        return True

    def send(self, task):
        self.task = task
        self.stage.sent.append(self.task.data.seed)

    def receive(self, seconds):
        task = self.task
        if task.data.seed in self.stage.held:
            time.sleep(0.005)
            return None
        self.task = None
        if any(each.spec == self.stage.deadly for each in task.learners):
            raise WorkerLostError
        self.stage.fits.update(each.spec for each in task.learners for _ in task.splits)
        return task.run()

    def stop(self):
        if self.task:
            self.stage.stopped.append(self.task.data.seed)
        self.task = None


@pytest.fixture
def stage(monkeypatch):
    stage, made = Stage(), []
    stage.deadly = "nothing"
    monkeypatch.setattr(runner, "local_workers", lambda n: [stage.worker() for _ in range(n)])
    monkeypatch.setattr(runner, "LocalWorker", stage.worker)
    monkeypatch.setattr(runner, "_STUCK_SECONDS", 600)
    stage.runner = lambda *given, **options: made.append(Runner(*given, **options)) or made[-1]
    yield stage
    for each in made:
        each.close()


@pytest.mark.parametrize(("workers", "folds"), [(1, 3), (2, 5), (3, 2)])
def test_every_split_is_fitted_once_however_the_work_is_cut(stage, monkeypatch, workers, folds):
    monkeypatch.setattr(tasks, "_TASK_SECONDS", 1e-6)
    run = stage.runner(workers).submit([plan(["lda", "tree"], folds=folds)])
    assert_as_in_process(run)
    assert stage.fits == {"lda": folds, "tree": folds}


def test_a_split_is_prepared_once_for_all_learners(monkeypatch):
    calls, fit = [], training.Preprocessor.fit
    monkeypatch.setattr(training.Preprocessor, "fit", lambda *given: calls.append(1) or fit(*given))
    run_here(plan(["lda", "tree", "knn"], folds=4))
    assert len(calls) == 4


def test_identical_runs_are_computed_once_whether_together_or_later(stage):
    server, stage.held = stage.runner(2), {0}
    runs = [server.submit([plan()]) for _ in range(5)]
    stage.held = set()
    for run in runs:
        assert_as_in_process(run)
    later = server.submit([plan({"another name": "lda"})])
    assert later.done
    assert_as_in_process(later)
    assert stage.fits == {"lda": 3}


@pytest.mark.parametrize("cache_bytes", [0, 10**6])
def test_adding_a_learner_fits_only_that_one(stage, cache_bytes):
    server = stage.runner(1, cache_bytes=cache_bytes)
    (first,) = server.submit([plan()]).results()
    assert_as_in_process(
        server.submit([plan(["tree", "lda"])], () if cache_bytes else first.working)
    )
    assert stage.fits == {"lda": 3, "tree": 3}


@pytest.mark.parametrize("value", [None, "a text"])
def test_a_call_gives_its_value_beside_a_plan_wherever_it_runs(real, value):
    requests = [tasks.Call(plan().training_data, lambda _: value, 0.1), plan()]
    for returned, evaluation in (run_all(requests), real.submit(requests).results()):
        assert returned == value
        assert evaluation.working


def test_cancelling_stops_a_shared_run_only_when_nobody_is_left(stage):
    server, stage.held = stage.runner(1), {0}
    first, second = server.submit([plan()]), server.submit([plan()])
    until(lambda: stage.sent)
    first.cancel()
    with pytest.raises(ac.AssessError, match="cancelled"):
        first.results()
    assert not (second.wait(0.05) or stage.stopped)
    second.cancel()
    assert until(lambda: stage.stopped) == [0]
    assert_as_in_process(server.submit([plan(seed=1)]))


def test_cancelling_too_late_keeps_the_results(stage):
    run = stage.runner(1).submit([plan()])
    run.wait()
    run.cancel()
    assert_as_in_process(run)


def test_runs_are_told_their_place_and_served_in_it(stage):
    server, stage.held = stage.runner(1), {0}
    first = server.submit([plan()])
    until(lambda: stage.sent)
    many, last = server.submit([plan(seed=1), plan(seed=2)]), server.submit([plan(seed=3)])
    assert [run.progress().ahead for run in (first, many, last)] == [0, 1, 2]
    assert last.progress().text == "Waiting: number 3 in the queue"
    stage.held = set()
    assert_as_in_process(last)
    assert stage.sent == sorted(stage.sent)
    assert last.progress().share == 1


def test_a_short_run_goes_before_a_long_one_that_came_first(stage):
    server, stage.held = stage.runner(1), {0, 1}
    blocker = server.submit([plan()])
    until(lambda: stage.sent)
    long, short = server.submit([plan([HUGE], 1, repeats=9)]), server.submit([plan(seed=2)])
    blocker.cancel()
    assert_as_in_process(short)
    assert not long.done


def test_a_spare_worker_serves_others_while_all_are_deep_in_one_fit(stage, monkeypatch):
    monkeypatch.setattr(runner, "_STUCK_SECONDS", 0.05)
    server, stage.held = stage.runner(2), {0}
    long = server.submit([plan([HUGE, "lda"])])
    until(lambda: len(stage.sent) == 2)
    assert_as_in_process(server.submit([plan(seed=1)]))
    assert not long.done
    assert stage.sent.count(0) == 2


def test_a_run_is_not_tied_to_learners_that_it_did_not_ask_for(stage):
    server, stage.held = stage.runner(1), {0}
    long, short = server.submit([plan([HUGE, "lda"])]), server.submit([plan()])
    until(lambda: stage.sent)
    long.cancel()
    until(lambda: stage.stopped)
    stage.held = set()
    assert_as_in_process(short)
    assert stage.fits == {"lda": 3}


def test_the_time_limit_ends_a_whole_run_and_spares_the_one_that_waited(stage):
    server = stage.runner(1, time_limit=1)
    run_here(plan())  # so that loading scikit-learn counts against no run
    stage.held = {0, 1}
    slow, waiting = server.submit([plan(), plan(seed=1)]), server.submit([plan(seed=2, folds=2)])
    with pytest.raises(ac.AssessError, match="limit of 1 second"):
        slow.results()
    assert_as_in_process(waiting)
    assert stage.stopped == [0]
    assert 1 not in stage.sent


def test_a_learner_that_keeps_killing_workers_fails_alone_and_is_not_remembered(stage):
    server, stage.deadly = stage.runner(2), "tree"
    (found,) = server.submit([plan(["lda", "tree"], folds=6)]).results()
    assert "worker process stopped" in found.learners[1].failure
    np.testing.assert_array_equal(
        found.learners[0].scores, run_here(plan(folds=6)).working[0].scores
    )
    stage.deadly = "nothing"
    assert_as_in_process(server.submit([plan(["lda", "tree"], folds=6)]))


def test_a_fault_in_gathering_results_ends_that_run_and_not_the_server(stage, monkeypatch):
    server = stage.runner(1)
    with monkeypatch.context() as patch:
        patch.setattr(tasks.TaskList, "results", lambda _: bytearray(2**62))
        with pytest.raises(ac.AssessError, match="could not be finished"):
            server.submit([plan()]).results()
    assert_as_in_process(server.submit([plan()]))


def test_closing_ends_the_runs_and_takes_no_more(stage):
    server, stage.held = stage.runner(1), {0}
    run = server.submit([plan()])
    server.close()
    for attempt in (run.results, lambda: server.submit([plan()])):
        with pytest.raises(ac.AssessError, match="shut down"):
            attempt()


def test_waves_of_runs_leave_no_data_behind_and_only_the_latest_results(stage):
    server, tables = stage.runner(2, cache_bytes=40_000), []
    for seed in range(12):
        run = server.submit([plan(seed=seed)])
        tables.append(weakref.ref(run.requests[0].dataset))
        run.results()
    del run
    until(lambda: gc.collect() is None or not any(table() for table in tables))
    assert server.submit([plan(seed=11)]).done
    stage.held = {0}
    assert not server.submit([plan(seed=0)]).done


class Stalling(DummyClassifier):
    """Its first fit writes the process's number to a file, and never ends."""

    def __init__(self, note=None):
        super().__init__()
        self.note = note

    def fit(self, x, y):
        print("What a classifier prints disturbs no answer.", flush=True)
        if not Path(self.note).exists():
            Path(self.note).write_text(str(os.getpid()), "utf-8")
            time.sleep(120)
        return super().fit(x, y)


def stalled(note):
    return psutil.Process(int(until(lambda: note.exists() and note.read_text("utf-8"))))


def ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.fixture(scope="module")
def real():
    made = Runner(1)
    yield made
    made.close()


def test_a_process_gives_the_same_numbers_and_a_failure_stays_with_its_learner(real):
    learners = ["logistic", "svm", "adaboost:n_estimators=2,5", "knn:n_neighbors=500"]
    run = real.submit([replace(plan(learners), size_curves=True)])
    assert_as_in_process(run)
    assert [each.failure is None for each in run.results()[0].learners] == [1, 1, 1, 0]


def test_a_classifier_that_cannot_travel_fails_alone(real):
    (found,) = real.submit([plan(["lda", Stalling(threading.Lock())])]).results()
    assert found.learners[0].failure is None
    assert "could not be sent" in found.learners[1].failure


@pytest.mark.slow
def test_the_task_of_a_killed_process_is_done_again(real, tmp_path):
    run = real.submit([plan(["lda", Stalling(tmp_path / "note")])])
    stalled(tmp_path / "note").kill()
    assert_as_in_process(run)


@pytest.mark.slow
def test_cancelling_ends_the_process_in_mid_fit(real, tmp_path):
    run = real.submit([plan([Stalling(tmp_path / "note")])])
    worker = stalled(tmp_path / "note")
    run.cancel()
    assert until(lambda: ended(worker))


SCRIPT = """
import os, pathlib, sys, threading, time
from sklearn.naive_bayes import GaussianNB
import assess_core as ac
from assess_core.experiment import plan
from assess_core.experiment.running import runner

class Mine(GaussianNB):
    def fit(self, x, y):
        if self.var_smoothing == 1:
            pathlib.Path("note").write_text(str(os.getpid()))
            time.sleep(120)
        return super().fit(x, y)

def run(model, workers):
    return ac.evaluate("iris", learners=model, scheme=ac.KFold(4), workers=workers).working[0]
"""
ENDS_IN_MID_FIT = """
print((run(Mine(), 2).scores == run(GaussianNB(), 1).scores).all())
threading.excepthook = lambda _: None  # the unfinished run is told of the shut-down
threading.Thread(target=run, args=(Mine(var_smoothing=1), 2), daemon=True).start()
sys.stdin.read()
"""
SERVES = """
runner.Runner(1).submit([plan.make_plan(ac.read("iris"), Mine(var_smoothing=1))]).wait()
"""


def output_of_script(folder, ending, *, killed):
    """What it printed and complained of, once it and all its processes have ended."""
    (folder / "script.py").write_text(SCRIPT + ending, "utf-8")
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with psutil.Popen([sys.executable, "script.py"], cwd=folder, text=True, **pipes) as script:
        worker = stalled(folder / "note")
        children = script.children(recursive=True)
        if killed:
            script.kill()
        output = script.communicate(timeout=60)
    assert worker in children
    until(lambda: all(map(ended, children)))
    return output


@pytest.mark.slow
def test_a_script_with_its_own_classifier_needs_no_main_guard_and_exits_cleanly(tmp_path):
    assert output_of_script(tmp_path, ENDS_IN_MID_FIT, killed=False) == ("True\n", "")


@pytest.mark.slow
def test_a_killed_server_leaves_no_worker(tmp_path):
    assert output_of_script(tmp_path, SERVES, killed=True) == ("", "")


def nine_hundred(learners, folds=3):
    table = ac.read("credit").frame.sample(900, random_state=0)
    return make_plan(as_source(table), learners, scheme=ac.KFold(folds))


@pytest.mark.parametrize("workers", [2, 5])
def test_a_blend_that_shares_evidence_is_the_same_on_any_number_of_workers(stage, workers):
    shared = nine_hundred(["boosted_trees", "blend", "lda"])
    assert shared.shares_evidence
    assert_as_in_process(stage.runner(workers).submit([shared]))


def test_a_blend_that_kills_its_worker_while_gathering_evidence_fails_alone(stage):
    stage.deadly = "blend"
    (result,) = stage.runner(2).submit([nine_hundred(["blend", "lda"])]).results()
    assert [each.failure is None for each in result.learners] == [False, True]


@pytest.mark.parametrize(("room", "busy"), [(0.5, 1), (2.5, 2), (9, 3)])
def test_only_as_many_workers_fit_as_memory_has_room_for(stage, monkeypatch, room, busy):
    forests = plan(["forest:n_estimators=3"], folds=9)
    free = room * Cost(forests, forests.learners).bytes / 0.8
    monkeypatch.setattr(runner.psutil, "virtual_memory", lambda: SimpleNamespace(available=free))
    stage.held = {0}
    run = stage.runner(3).submit([forests])
    until(lambda: len(stage.sent) >= busy)
    assert not run.wait(0.2) and len(stage.sent) == busy
    assert (f"on {busy} worker" in run.progress().text) == (busy < 3)
    stage.held = set()
    assert_as_in_process(run)


def test_a_run_under_way_gives_the_scores_of_the_splits_that_all_learners_have(stage, monkeypatch):
    server, send = stage.runner(1), Puppet.send
    (known,) = server.submit([plan(["tree"], folds=5, repeats=2)]).results()

    def three_splits_only(puppet, task):
        stage.held = {0} if task.splits[0][0] >= 3 else set()
        send(puppet, task)

    monkeypatch.setattr(tasks, "_TASK_SECONDS", 1e-6)
    monkeypatch.setattr(Puppet, "send", three_splits_only)
    run = server.submit([plan(["stump", "tree"], folds=5, repeats=2)])
    until(lambda: stage.held)
    so_far = run.provisional()
    note, chart = provisional_leaderboard(so_far)
    assert note.text.startswith("From 3 of 10 splits.")
    stump, tree = chart.draw().rows
    assert (stump.name, tree.name) == ("Decision stump", "Decision tree")  # not the best first
    right = known.learners[0].predicted == known.truth[known.rows]
    assert tree.low < tree.value == pytest.approx(right[:90].mean())
    stage.held = set()
    monkeypatch.setattr(Puppet, "send", send)
    assert run.wait(600) and run.provisional() is None
