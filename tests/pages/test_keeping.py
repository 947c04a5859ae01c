"""Work comes back after the server has forgotten everything."""

import shutil
import threading
from pathlib import Path

import pandas as pd
import pytest

from pages._shared import background, keeping, snapshots, visit
from pages._shared.visit import Choices, Job, Upload, Visit
from tests.pages.visitor import Visitor


@pytest.fixture(autouse=True)
def own_computer(tmp_path, monkeypatch):
    monkeypatch.setenv("ASSESS_STORE", str(tmp_path))
    monkeypatch.setenv("ASSESS_PERSONAL", "yes")


def ready():
    visitor = Visitor("data").upload("clean.csv")
    visitor.visit.part("experiment")["learners"] = [{"kind": "lda"}, {"kind": "stump"}]
    return visitor.open("experiment").set("number_input", "Repeats", 1)


def restarted(visitor):
    """A browser with another cookie, at a server that remembers nothing."""
    visitor.visit.deleted = True  # so that no thread of the old server saves it again
    visit.forget(visitor.visit.id)
    return Visitor()


def test_files_settings_questions_and_results_come_back_and_can_train_again():
    before = ready().click("Run").finish().choose("Metric", "Error")
    before.open("verdicts").click("Try other shuffles").finish("verdicts")
    texts = {page: before.open(page).text for page in ("summary", "verdicts", "data", "experiment")}
    after = restarted(before)
    assert "clean.csv" in after.text and "1 result, 1 file" in after.text
    after.click("Open")
    assert {page: after.open(page).text for page in texts} == texts
    assert "Upload rows whose class" in after.open("predict").text
    after.open("training").click("Draw error by training set size").finish("training")
    assert restarted(after).click("Open").visit.current.result.learners[0].size_curve


def test_results_that_were_not_trained_here_come_back():
    scores = pd.DataFrame({"set": list("xyz"), "a": [0.9, 0.8, 0.7], "b": [0.8, 0.7, 0.75]})
    before = Visitor("samples").click("Compare").open("data").upload("predictions_clean.csv")
    before.click("Judge").open("many").set("button_group", "Source", "table").upload(scores)
    before.click("Rank").open("summary")
    texts = [before.choose("Result", f"Run {n}").text for n in (1, 2, 3)]
    after = restarted(before).click("Open").open("summary")
    assert [after.choose("Result", f"Run {n}").text for n in (1, 2, 3)] == texts


def test_an_interrupted_run_says_so_and_starts_again(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(background, "collect", lambda _: None)
        patch.setattr(background, "progress", lambda *_: None)
        after = restarted(ready().click("Run"))
    assert "an unfinished run" in after.text
    assert "interrupted" in after.click("Open").open("data").text
    text = after.click("Start it again").finish().text
    assert "120 rows" in text and "interrupted" not in text


def test_a_run_that_ends_with_its_tab_closed_is_saved(monkeypatch):
    owner, saved, save = Visit("token"), threading.Event(), keeping.save
    monkeypatch.setattr(background, "_HEAD_START", 0)
    monkeypatch.setattr(keeping, "save", lambda v: (save(v), v is owner and saved.set()))
    run = background.runner().submit([])
    background.follow(owner, Job(run, lambda v, _: v.part("a").update(done=True), ("many", None)))
    assert saved.wait(60)
    assert keeping.find("token", owner.id).settings == {"a": {"done": True}}


def test_work_is_renamed_set_aside_and_deleted():
    visitor = Visitor("data").upload("clean.csv").open("start")
    assert "30 days" in visitor.text and "2,000 MB" in visitor.text
    visitor.control("text_input", "Name").set_value("<b>Thesis</b>")
    assert "<b>Thesis</b>" in visitor.click("Save the name").text
    visitor.click("Start new work").open("data").upload("unseen_category.csv").open("start")
    assert visitor.buttons.count("Open") == 2
    visitor.click("Delete this work", 0)  # the one that is open
    assert "unseen_category" not in visitor.text + visitor.open("data").text
    assert restarted(visitor).buttons.count("Open") == 1


def test_a_classroom_lists_nobody_elses_work(monkeypatch):
    monkeypatch.setenv("ASSESS_PERSONAL", "")
    assert "clean.csv" in Visitor("data").upload("clean.csv").open("start").text
    assert "clean.csv" not in Visitor().text


def test_a_visit_that_left_memory_returns_to_its_open_tab():
    visitor = Visitor("data").upload("clean.csv")
    visit.forget(visitor.visit.id)
    assert "clean.csv: 120 rows" in visitor.open("data").text


def test_keeping_can_be_turned_off(monkeypatch, tmp_path):
    monkeypatch.setenv("ASSESS_WORK_MB", "0")
    assert "not kept" in Visitor("samples").click("Compare").open("start").text
    assert not list(tmp_path.iterdir())


def test_without_a_disk_the_work_goes_on_and_is_saved_once_there_is_one(monkeypatch, tmp_path):
    (obstacle := tmp_path / "folder").touch()
    monkeypatch.setenv("ASSESS_STORE", str(obstacle))
    visitor = Visitor("samples").click("Compare").open("summary")
    assert "cannot keep work" in visitor.text and "89.0%" in visitor.text
    assert str(tmp_path) not in visitor.text
    obstacle.unlink()
    assert "cannot keep work" not in visitor.click("Try again").text
    assert "1 result" in restarted(visitor).text


def test_settings_keep_their_types_and_live_objects_are_left_out():
    plain = {"pair": ("a", 1), "costs": {("a", "b"): 0.5}, "rows": [{"kind": None}], "x": ["dict"]}
    test_file = Upload("test.csv", b"1,2", earlier=(Choices("old.csv", ("a",), {}),))
    settings = {**plain, "model": object(), "test file": [test_file]}
    made = snapshots.snapshot(Visit(settings={"part": settings}))
    parts = {name: make() for name, make in made.parts.items()}
    back = snapshots.restored("", "id", made.state, parts).settings["part"]
    (upload,) = back.pop("test file")
    assert back == plain
    assert (upload.content, upload.earlier[0].columns) == (b"1,2", ("a",))


def test_work_kept_by_release_1_1_0_opens(tmp_path, monkeypatch):
    """The file was written by that release, and is never made again."""
    shutil.copy(Path(__file__).with_name("work-version-1.sqlite3"), tmp_path / "work.sqlite3")
    monkeypatch.setenv("ASSESS_WORK_DAYS", "36500")
    imported = Visitor().click("Open").open("summary")
    assert "86.0% against 67.0%" in imported.choose("Result", "Run 1").text
    assert "lower is better" in imported.choose("Result", "Run 2").text
    assert imported.open("data").control("selectbox", "A missing answer").value == 1
    trained = Visitor().click("Open", 1).open("summary")
    assert "38.0% against 40.0%" in trained.text and "grouped by “patient”" in trained.text
    assert "LDA and k-NN (k = 3) · 5-fold cross-validation, grouped" in trained.open("data").text
