"""Work comes back after the server has forgotten everything."""

import gc
import sqlite3
import threading
from contextlib import closing
from datetime import date, timedelta
from functools import partial
from pathlib import Path

import pandas as pd
import pytest

from assess_core.storage.settings import Browser
from assess_core.storage.work.store import GoneError, WorkStore
from pages._shared.session import background, keeping, visit
from pages._shared.session.visit import Job, Visit
from pages._shared.shell import frame, status
from tests.pages.visitor import Visitor

Owner = partial(Visitor, owner=True)


@pytest.fixture(autouse=True)
def own_computer(tmp_path, monkeypatch):
    for each in visit.in_memory():
        visit.delete(each)
    monkeypatch.setenv("ASSESS_STORE", str(tmp_path))


def ready():
    visitor = Owner("data").upload("clean.csv").with_learners("lda", "stump")
    return visitor.open("experiment").set("number_input", "Repeats", 1)


def restarted():
    """A browser with another cookie, at a server that remembers nothing."""
    for each in visit.in_memory():
        visit.delete(each)
    return Owner()


def test_files_settings_questions_and_results_come_back_and_can_train_again():
    before = ready().click("Run").finish().choose("Metric", "Error")
    before.open("verdicts").click("Try other shuffles").finish("verdicts")
    texts = {page: before.open(page).text for page in ("summary", "verdicts", "data", "experiment")}
    after = restarted()
    assert "clean.csv" in after.text and "1 result, 1 file" in after.text
    after.click("Open")
    assert {page: after.open(page).text for page in texts} == texts
    assert "Upload rows whose class" in after.open("predict").text
    after.open("training").click("Draw error by training set size").finish("training")
    assert restarted().click("Open").visit.current.result.learners[0].size_curve


def test_results_that_were_not_trained_here_come_back():
    scores = pd.DataFrame({"set": list("xyz"), "a": [0.9, 0.8, 0.7], "b": [0.8, 0.7, 0.75]})
    before = Owner("samples").click("Compare").open("data").upload("predictions_clean.csv")
    before.click("Judge").open("many").set("button_group", "Source", "table").upload(scores)
    before.click("Rank").open("summary")
    texts = [before.choose("Result", f"Run {n}").text for n in (1, 2, 3)]
    after = restarted().click("Open").open("summary")
    assert [after.choose("Result", f"Run {n}").text for n in (1, 2, 3)] == texts


def test_an_interrupted_run_says_so_and_starts_again(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(background, "collect", lambda _: None)
        patch.setattr(status, "_progress", lambda *_: None)
        ready().click("Run")
        after = restarted()
    assert "an unfinished run" in after.text
    assert "interrupted" in after.click("Open").open("data").text
    text = after.click("Start it again").finish().text
    assert "120 rows" in text and "interrupted" not in text


def test_a_run_that_ends_with_its_tab_closed_is_saved(monkeypatch):
    owner, saved, save = Visit(Browser("token")), threading.Event(), keeping.save
    monkeypatch.setattr(background, "_HEAD_START", 0)
    monkeypatch.setattr(keeping, "save", lambda v: (save(v), v is owner and saved.set()))
    run = background.runner().submit([])
    background.follow(
        owner, Job(run, lambda v, _: v.part("experiment").update(seed=3), ("many", None))
    )
    assert saved.wait(60)
    assert keeping.find(owner.browser, owner.saved.id).settings == {"experiment": {"seed": 3}}


def test_work_is_renamed_set_aside_and_deleted():
    visitor = Owner("data").upload("clean.csv").open("start")
    assert "until you delete them" in visitor.text and "2,000 MB" in visitor.text
    visitor.control("text_input", "Name").set_value("<b>Thesis</b>")
    assert "<b>Thesis</b>" in visitor.click("Save the name").text
    visitor.click("Start new work").open("data").upload("unseen_category.csv").open("start")
    assert visitor.buttons.count("Open") == 2
    visitor.click("Delete this work", 0)  # the one that is open
    assert "unseen_category" not in visitor.text + visitor.open("data").text
    assert restarted().buttons.count("Open") == 1


def test_a_visitor_sees_nobody_elses_work():
    Owner("data").upload("clean.csv")
    assert "unseen_category" in Visitor("data").upload("unseen_category.csv").open("start").text
    text = Visitor().text
    assert "You are a visitor" in text and ".csv" not in text


def test_a_classroom_tells_its_visitors_their_share_and_when_their_work_goes(monkeypatch):
    monkeypatch.setenv("ASSESS_CLASS_CODE", "ABCDEF")
    monkeypatch.setattr(frame, "admitted", lambda: True)
    day = date.today() + timedelta(30)
    text = Visitor("samples").click("Compare").open("start").text
    assert "until 30 days after their last use" in text and "200 MB" in text
    assert f"{day:%b %Y} unless you use it" in text
    text = Owner("samples").click("Compare").open("start").text
    assert "until you delete them" in text and "unless you use it" not in text


def test_start_says_that_tables_go_to_a_cluster(monkeypatch):
    assert "Nothing is sent anywhere else" in Owner().text
    monkeypatch.setattr(background, "warm_up", lambda: None)  # so nothing connects to it
    monkeypatch.setenv("ASSESS_SCHEDULER", "tcp://127.0.0.1:8786")
    assert "is sent to the cluster at tcp://127.0.0.1:8786" in (text := Owner().text)
    assert "Nothing is sent" not in text
    assert "is sent to a cluster" in (text := Visitor().text) and "8786" not in text


@pytest.mark.parametrize(("answer", "kept"), [("Keep it anyway", 2), ("Delete this work", 1)])
def test_a_full_store_asks(monkeypatch, answer, kept):
    rows = pd.DataFrame({"x": range(9000), "y": list("ab") * 4500})
    monkeypatch.setenv("ASSESS_WORK_MB", "0.1")
    visitor = Owner("data").upload(rows, "old.csv").open("start").click("Start new work")
    text = visitor.open("data").upload(rows, "new.csv").open("start").text
    assert "are full" in text and "Nothing was deleted" in text and "old.csv" in text
    assert "old.csv: 9,000 rows" in visitor.click("Open", 1).text  # a look before deleting it
    assert "1 file · latest changes not kept" in visitor.open("start").text
    visitor.click("Open", 0).open("start")
    assert "are full" not in visitor.click(answer, -1).text
    after = restarted()
    assert "new.csv" in after.text and after.buttons.count("Open") == kept


def test_a_visitor_cannot_go_past_their_share(monkeypatch):
    monkeypatch.setenv("ASSESS_WORK_MB", "0.01")
    visitor = Visitor("data").upload("clean.csv")
    assert "Your share" in visitor.text and "Keep it anyway" not in visitor.buttons
    assert "Your share" not in visitor.click("Dismiss").text
    assert "Your share" in visitor.upload("predictions_clean.csv").text


def test_visitors_push_nothing_of_the_owners_out_of_memory(monkeypatch):
    monkeypatch.setenv("ASSESS_WORK_MB", "0")
    monkeypatch.setattr(visit, "MOST_VISITS", 2)
    owner = Owner("data").upload("clean.csv")
    for _ in range(5):
        visit.keep(Visit())
    work, browser = owner.visit.saved.id, owner.visit.browser
    del owner  # its tab is closed
    gc.collect()
    assert len(visit.in_memory()) == 2 and keeping.find(browser, work).uploads["data"]


def test_work_that_another_server_changed_opens_as_it_now_stands():
    visitor = Owner("data").upload("clean.csv")
    elsewhere = visitor.visit.copy()
    elsewhere.saved, elsewhere.uploads["data"][0].name = visitor.visit.saved, "renamed.csv"
    keeping.save(elsewhere)
    assert "renamed.csv: 120" in visitor.open("start").click("Open").open("data").text
    assert visitor.open("start").buttons.count("Open") == 1


@pytest.mark.parametrize("harm", [Path.unlink, lambda file: file.write_bytes(b"junk" * 999)])
@pytest.mark.parametrize("clicks", [True, False])
def test_open_work_is_saved_again_when_its_file_is_deleted_or_damaged(tmp_path, harm, clicks):
    visitor = Owner("samples").click("Compare").open("data").upload("clean.csv")
    harm(tmp_path / "work.sqlite3")
    visitor.open("data") if clicks else keeping.catch_up()
    after = restarted()
    assert "1 result, 1 file" in after.text
    assert ("set the file aside" in after.text) == (harm is not Path.unlink)
    assert "set the file aside" not in Visitor().text
    if harm is not Path.unlink:
        assert "set the file aside" not in after.click("Delete the damaged file").text
    assert "89.0%" in after.click("Open").open("summary").text


def test_work_is_saved_once_another_program_lets_go_of_the_file(tmp_path):
    visitor = Owner("samples").click("Compare").open("data")
    with closing(sqlite3.connect(tmp_path / "work.sqlite3")) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert "another program" in visitor.upload("clean.csv").text
        assert "Run the example" in Owner().buttons
    keeping.catch_up()
    assert "1 result, 1 file" in restarted().text


def test_a_result_that_cannot_be_read_stays_in_the_file(tmp_path):
    def parts():
        with closing(sqlite3.connect(tmp_path / "work.sqlite3")) as base:
            return [content for (content,) in base.execute("SELECT content FROM part")]

    Owner("samples").click("Compare")
    after = restarted()
    with closing(sqlite3.connect(tmp_path / "work.sqlite3")) as base, base:
        base.execute("UPDATE part SET content = ?", [b"from a later release"])
    text = after.click("Open").open("data").upload("clean.csv").text
    assert "1 result of this work could not be read" in text
    assert len(parts()) == 2 and b"from a later release" in parts()


def test_the_first_upload_in_a_tab_that_was_long_idle_counts():
    visitor = Owner("data").upload("clean.csv")
    visitor.visit.seen -= 2 * visit.IDLE_SECONDS
    Owner()
    assert "unseen_category.csv: " in visitor.upload("unseen_category.csv").text
    assert "unseen_category.csv" in restarted().text


def second_tab(visitor):
    other = Owner()
    other.app.session_state["visit"] = visit.keep(keeping.copy_of(visitor.visit))
    return other


def test_looking_at_pages_is_no_work_and_makes_no_copy():
    first = Owner("samples").open("data").open("start")
    assert "Recent work" not in first.text
    second = second_tab(first.open("data").upload("clean.csv"))
    assert second.open("samples").open("data").open("start").buttons.count("Open") == 1


def test_deleted_work_does_not_come_back_from_another_tab(tmp_path):
    first = Owner("data").upload("clean.csv")
    second = second_tab(first)
    third = second_tab(second)
    (tmp_path / "work.sqlite3").unlink()
    keeping.catch_up()
    assert first.open("start").buttons.count("Open") == 1
    assert "has been deleted" not in first.click("Delete this work").text
    for tab in (second, third):
        assert "has been deleted" in tab.open("data").text and "clean.csv" not in tab.text
    assert "Recent work" not in restarted().text


def test_work_that_another_server_deleted_is_kept_again_only_if_it_is_changed():
    reloaded, changed = (Owner("data").upload("clean.csv") for _ in range(2))
    for each in (reloaded, changed):
        WorkStore.from_settings(each.visit.browser).delete(each.visit.saved.id)
    with pytest.raises(GoneError):
        keeping.find(reloaded.visit.browser, reloaded.visit.saved.id)
    assert "kept as a copy" in changed.set("multiselect", "Leave out", ["soil"]).text
    assert restarted().buttons.count("Open") == 1


def test_the_owners_work_needs_the_key_even_in_the_browser_that_made_it():
    made = Owner("data").upload("clean.csv").visit
    for _ in ("in memory", "on the disk"):
        for browser in (Browser(made.browser.token), Browser("another")):
            assert keeping.latest(browser) is None
            with pytest.raises(GoneError):
                keeping.find(browser, made.saved.id)
        visit.delete(made)


def test_keeping_can_be_turned_off(monkeypatch, tmp_path):
    monkeypatch.setenv("ASSESS_WORK_MB", "0")
    assert "not kept" in Owner("samples").click("Compare").open("start").text
    assert not list(tmp_path.iterdir())


def test_without_a_disk_the_work_goes_on_and_is_saved_once_there_is_one(monkeypatch, tmp_path):
    (obstacle := tmp_path / "folder").touch()
    monkeypatch.setenv("ASSESS_STORE", str(obstacle))
    visitor = Owner("samples").click("Compare").open("summary")
    assert "cannot keep work" in visitor.text and "89.0%" in visitor.text
    assert str(tmp_path) not in visitor.text
    obstacle.unlink()
    assert "cannot keep work" not in visitor.click("Try again").text
    assert "1 result" in restarted().text
