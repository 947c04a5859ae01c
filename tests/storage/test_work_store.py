"""The store of work: whole after a kill, private, and never emptied to make room."""

import os
import random
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from assess_core import AssessError
from assess_core.storage.settings import Browser, FullError
from assess_core.storage.work import store as work_store
from assess_core.storage.work.database import BusyError, WorkFile
from assess_core.storage.work.store import Saved, Snapshot, WorkStore

THIRD = bytes(300_000)  # of the cap, nearly


@pytest.fixture
def ann(tmp_path):
    """A student."""
    file = WorkFile(tmp_path / "new" / "work.sqlite3")
    return WorkStore(file, Browser("anns-secret"), cap_mb=1, days=30)


@pytest.fixture
def owner(ann):
    return replace(ann, browser=Browser("host", is_owner=True), days=None)


@pytest.fixture
def wait(monkeypatch):
    return lambda days: monkeypatch.setattr(work_store, "time", lambda: time.time() + days * 86400)


def work(state="{}", **parts):
    return Snapshot("a.csv", "1 file", state, {k: lambda v=v: v for k, v in parts.items()})


def ids(store):
    return [each.id for each in store.recent()]


def contents(store, id):
    saved, parts = store.load(id)
    return saved.state, parts


def test_nobody_reaches_a_visitors_work(ann, owner):
    ann.save(Saved("a"), work("text", upload=b"rows"))
    for other in (replace(ann, browser=Browser("bob")), owner):
        other.mark_used("a")
        other.rename("a", "mine now")
        other.delete("a")
        assert other.recent() == []
        with pytest.raises(AssessError, match="no longer kept"):
            other.load("a")
    assert contents(ann, "a") == ("text", {"upload": b"rows"}) and ann.recent()[0].name == "a.csv"
    assert b"anns-secret" not in (path := ann.file.path).read_bytes()
    if os.name == "posix":
        assert [each.stat().st_mode & 0o777 for each in (path.parent, path)] == [0o700, 0o600]


def test_the_owners_work_opens_in_any_browser_with_the_key_and_in_no_other(ann, owner):
    owner.save(Saved("a"), work())
    assert ids(replace(owner, browser=Browser("new cookie", is_owner=True))) == ["a"]
    assert ids(ann) == ids(replace(ann, days=None)) == []


def test_a_name_outlasts_later_saves(ann):
    saved = ann.save(Saved("a"), work())
    ann.rename("a", "  My\nthesis ")
    ann.save(saved, work("changed"))
    assert ann.recent()[0].name == "My thesis"


def test_a_part_is_written_once_and_is_wiped_with_its_last_holder(ann):
    ann.save(Saved("a"), work(upload=b"private cell"))
    copy = ann.save(Saved("copy"), Snapshot("", "", "", {"upload": pytest.fail}))
    ann.delete("a")
    assert ann.load("copy")[1] == {"upload": b"private cell"}
    ann.save(copy, work(other=b"corrected"))
    assert b"private cell" not in ann.file.path.read_bytes()


def test_a_full_store_deletes_nothing_and_the_owner_may_go_past_its_cap(ann, owner):
    ann.save(Saved("student's"), work(a=THIRD))
    for name in ("old", "newer", "newest"):
        saved = owner.save(Saved(name), work(**{name: THIRD}))
    with pytest.raises(FullError, match="The 1 MB"):
        owner.save(Saved("more"), work(more=THIRD))
    assert (ids(owner), ids(ann)) == (["newest", "newer", "old"], ["student's"])
    owner.save(Saved("more"), work(more=THIRD), past_cap=True)
    owner.save(saved, work("a changed setting", newest=THIRD))
    assert ids(owner) == ["newest", "more", "newer", "old"]
    assert owner.recent()[1].size == 300_002


def test_a_visitor_has_a_share_and_all_visitors_have_the_cap(ann, owner):
    first, *others, last = (
        replace(ann, browser=Browser(name), visitor_percent=40) for name in "abcd"
    )
    first.save(Saved("a"), work(a=THIRD))
    with pytest.raises(FullError, match=r"Your share of the store, 0\.4 MB"):
        first.save(Saved("more"), work(more=THIRD))
    for other in others:
        other.save(Saved(), work(**{other.browser.token: THIRD}))
    with pytest.raises(FullError, match="all visitors share"):
        last.save(Saved(), work(d=THIRD))
    owner.save(Saved("own"), work(own=THIRD))
    assert ids(first) == ["a"]


def test_only_a_classroom_deletes_old_work_and_only_its_visitors(ann, owner, wait):
    guest, teacher = replace(ann, browser=Browser("guest"), days=None), replace(owner, days=30)
    ann.save(Saved("a"), work(upload=b"private cell"))
    for store, id in ((owner, "own"), (teacher, "teacher's"), (guest, "guest's")):
        store.save(Saved(id), work())
    assert ann.recent()[0].expires == pytest.approx(time.time() + 30 * 86400, abs=3600)
    wait(29)
    assert ids(ann) == ["a"]
    wait(4000)
    owner.save(Saved("late"), work())
    assert ids(replace(ann, days=None)) == ["a"]
    assert ids(ann) == [] and b"private cell" not in ann.file.path.read_bytes()
    assert {each.id: each.expires for each in teacher.recent()} == dict.fromkeys(
        ["own", "teacher's", "late"]
    )
    assert ids(replace(guest, days=30)) == ["guest's"]


def test_work_lasts_as_long_as_was_promised_and_each_use_extends_that(ann, wait):
    replace(ann, days=365).save(Saved("a"), work())
    wait(360)
    assert ids(ann) == ["a"]
    ann.mark_used("a")
    for days, left in ((389, ["a"]), (391, [])):
        wait(days)
        assert ids(ann) == left


def test_two_servers_that_change_the_same_work_keep_both(owner):
    first = second = owner.save(Saved("a"), work("start", upload=b"rows"))
    first = owner.save(first, work("first", upload=b"rows", one=b"1"))
    second = owner.save(second, work("second", upload=b"rows", two=b"2"))
    owner.save(first, work("first again", one=b"1"))
    owner.save(second, work("second again", upload=b"rows", two=b"2"))
    assert {each.name: contents(owner, each.id) for each in owner.recent()} == {
        "a.csv": ("first again", {"one": b"1"}),
        "Copy of a.csv": ("second again", {"upload": b"rows", "two": b"2"}),
    }


@pytest.mark.parametrize(
    ("pragma", "cause"), [("max_page_count = 20", "disk is full"), ("query_only = ON", "read-only")]
)
def test_a_full_or_read_only_disk_is_named_and_changes_nothing(ann, monkeypatch, pragma, cause):
    saved, connect = ann.save(Saved("a"), work("before")), sqlite3.connect
    monkeypatch.setattr(
        sqlite3, "connect", lambda *a, **k: connect(*a, **k).execute(f"PRAGMA {pragma}").connection
    )
    with pytest.raises(AssessError, match=cause):
        ann.save(saved, work("after", upload=bytes(500_000)))
    assert contents(ann, "a") == ("before", {})
    assert list(ann.file.path.parent.iterdir()) == [ann.file.path]


def test_a_locked_file_is_named_and_is_not_taken_for_a_lost_or_damaged_one(owner):
    saved = owner.save(Saved("a"), work())
    with closing(sqlite3.connect(owner.file.path)) as other:
        other.execute("BEGIN EXCLUSIVE")
        with pytest.raises(BusyError, match="another program"):
            owner.recent()
        assert owner.file.is_still(saved.file_id) and not owner.file.damaged()
    assert owner.file.run(lambda base: base.execute("PRAGMA busy_timeout").fetchone()[0]) <= 1000
    assert ids(owner) == ["a"]


def test_a_damaged_file_is_set_aside_and_work_is_kept_again(owner):
    saved = owner.save(Saved("a"), work("text", upload=b"rows"))
    owner.file.path.write_bytes(junk := b"not a database" * 100)
    assert not owner.file.is_still(saved.file_id) and owner.recent() == []
    assert [file.read_bytes() for file in owner.file.damaged()] == [junk]
    assert not owner.file.is_still(saved.file_id)
    assert owner.file.is_still(owner.save(saved, work("text", upload=b"rows")).file_id)
    assert contents(owner, "a") == ("text", {"upload": b"rows"})


def test_the_work_that_a_damaged_file_still_holds_is_saved(owner):
    for name in "abc":
        owner.save(Saved(name), work(name, **{name: name.encode() * 100_000}))
    whole = owner.file.path.read_bytes()
    page = (whole.index(b"b" * 4000) // 4096 + 5) * 4096
    owner.file.path.write_bytes(whole[:page] + b"\xff" * 4096 + whole[page + 4096 :])
    with pytest.raises(AssessError, match="no longer kept"):
        owner.load("b")
    assert ids(owner) == ["c", "a"] and contents(owner, "c") == ("c", {"c": b"c" * 100_000})
    assert len(owner.file.damaged()) == 1


@pytest.mark.parametrize("table", ["work", "part", "holds"])
@pytest.mark.parametrize("version", [1, 2])
def test_a_damaged_index_costs_no_work(owner, table, version):
    owner.file.path.parent.mkdir()
    shutil.copy(Path(__file__).parents[1] / "pages/work-version-1.sqlite3", owner.file.path)
    if version == 2:
        owner.recent()
    with closing(sqlite3.connect(owner.file.path)) as base:
        before = {id: (state, {}) for id, state in base.execute("SELECT id, state FROM work")}
        for id, part, content in base.execute(
            "SELECT work, id, content FROM holds JOIN part ON part = id"
        ):
            before[id][1][part] = content
        query = "SELECT rootpage FROM sqlite_master WHERE type = 'index' AND tbl_name = ?"
        (page,) = base.execute(query, [table]).fetchone()
    with owner.file.path.open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xff" * 4096)
    assert {id: contents(owner, id) for id in before} == before and owner.file.damaged()


def test_a_bad_byte_in_a_title_hides_no_work(owner):
    owner.save(Saved("a"), work())
    owner.file.path.write_bytes(owner.file.path.read_bytes().replace(b"a.csv", b"\xff.csv"))
    assert [each.name for each in owner.recent()] == ["\ufffd.csv"]


def test_a_newer_releases_file_is_left_as_it_is(owner):
    owner.save(Saved("a"), work())
    with closing(sqlite3.connect(owner.file.path)) as newer:
        newer.execute("PRAGMA user_version = 99")
    before = owner.file.path.read_bytes()
    with pytest.raises(AssessError, match="newer version"):
        owner.save(Saved("b"), work())
    assert owner.file.path.read_bytes() == before


# Saves for ever, each time with one new result and without the oldest, and shows each as finished.
SAVER = """
import itertools, pathlib, sys
from assess_core.storage.settings import Browser
from assess_core.storage.work.database import WorkFile
from assess_core.storage.work.store import Saved, Snapshot, WorkStore

store = WorkStore(WorkFile(pathlib.Path(sys.argv[1])), Browser("anns-secret"), 100)
saved = store.find("a") if store.recent() else Saved("a")
for turn in itertools.count(int(sys.argv[2])):
    parts = {str(n): lambda n=n: b"%08d" % n * 100_000 for n in range(turn - 2, turn + 1)}
    saved = store.save(saved, Snapshot("", "", str(turn), parts))
    print(turn, flush=True)
"""


def test_what_was_shown_as_finished_survives_a_kill_at_any_moment(ann):
    rng, turn = random.Random(0), 2
    for _ in range(12):
        command = [sys.executable, "-c", SAVER, ann.file.path, str(turn + 1)]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as saver:
            first = saver.stdout.readline()
            time.sleep(rng.uniform(0, 0.1))
            saver.kill()
            shown = int((first + saver.stdout.read()).splitlines()[-1])
        saved, parts = ann.load("a")
        turn = int(saved.state)
        assert turn in (shown, shown + 1)
        assert parts == {str(n): b"%08d" % n * 100_000 for n in range(turn - 2, turn + 1)}
    ann.rename("a", "still writable")
    assert list(ann.file.path.parent.iterdir()) == [ann.file.path]
