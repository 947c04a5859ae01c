"""The store of work: whole after a kill, private, and within its caps."""

import os
import random
import sqlite3
import subprocess
import sys
import time
from dataclasses import replace

import pytest

from assess_core.errors import AssessError
from assess_core.output import work_store
from assess_core.output.work_store import Snapshot, WorkStore


@pytest.fixture
def ann(tmp_path):
    return WorkStore(tmp_path / "new" / "work.sqlite3", "anns-secret", False, cap_mb=1, days=30)


def work(state="{}", **parts):
    return Snapshot("a.csv", "1 file", state, {k: lambda v=v: v for k, v in parts.items()})


def ids(store):
    return [each.id for each in store.recent()]


def test_in_a_classroom_nobody_reaches_anothers_work(ann):
    ann.save("a", work("text", upload=b"rows"))
    for other in (replace(ann, browser="bob"), replace(ann, browser="host", personal=True)):
        other.rename("a", "mine now")
        other.delete("a")
        assert other.recent() == []
        with pytest.raises(AssessError, match="no longer kept"):
            other.load("a")
    assert ann.load("a") == ("text", {"upload": b"rows"}) and ann.recent()[0].name == "a.csv"
    assert b"anns-secret" not in ann.file.read_bytes()
    if os.name == "posix":
        assert [path.stat().st_mode & 0o777 for path in (ann.file.parent, ann.file)] == [
            0o700,
            0o600,
        ]


def test_on_ones_own_computer_another_browser_finds_the_work_and_a_class_does_not(ann):
    replace(ann, personal=True).save("a", work())
    assert ids(replace(ann, browser="new cookie", personal=True)) == ["a"]
    assert ids(replace(ann, browser="student")) == []


def test_a_name_outlasts_later_saves(ann):
    ann.save("a", work())
    ann.rename("a", "  My\nthesis ")
    ann.save("a", work("changed"))
    assert ann.recent()[0].name == "My thesis"


def test_a_part_is_written_once_and_is_wiped_with_its_last_holder(ann):
    ann.save("a", work(upload=b"private cell"))
    ann.save("copy", Snapshot("", "", "", {"upload": pytest.fail}))
    ann.delete("a")
    assert ann.load("copy")[1] == {"upload": b"private cell"}
    ann.save("copy", work(other=b"corrected"))
    assert b"private cell" not in ann.file.read_bytes()


def test_the_cap_takes_ones_own_oldest_work_and_never_anothers(ann):
    bob, third = replace(ann, browser="bob"), bytes(300_000)
    bob.save("b", work(b=third))
    for name in ("old", "newer", "newest"):
        ann.save(name, work(**{name: third}))
    assert (ids(ann), ids(bob)) == (["newest", "newer"], ["b"])
    with pytest.raises(AssessError, match="no room for it in the 1 MB"):
        ann.save("huge", work(huge=third * 3))
    assert (ids(ann), ids(bob)) == (["newest", "newer"], ["b"])


def test_work_is_deleted_after_its_days(ann, monkeypatch):
    ann.save("a", work(upload=b"private cell"))
    for days, left in ((29, ["a"]), (31, [])):
        monkeypatch.setattr(work_store, "time", lambda days=days: time.time() + days * 86400)
        assert ids(ann) == left
    assert b"private cell" not in ann.file.read_bytes()


@pytest.mark.parametrize(
    ("pragma", "cause"), [("max_page_count = 20", "disk is full"), ("query_only = ON", "read-only")]
)
def test_a_full_or_read_only_disk_is_named_and_changes_nothing(ann, monkeypatch, pragma, cause):
    ann.save("a", work("before"))
    connect = sqlite3.connect
    monkeypatch.setattr(
        sqlite3, "connect", lambda *a, **k: connect(*a, **k).execute(f"PRAGMA {pragma}").connection
    )
    with pytest.raises(AssessError, match=cause):
        ann.save("a", work("after", upload=bytes(500_000)))
    assert ann.load("a") == ("before", {})
    assert list(ann.file.parent.iterdir()) == [ann.file]


def test_a_damaged_file_is_named(ann):
    ann.file.parent.mkdir()
    ann.file.write_bytes(b"not a database" * 100)
    with pytest.raises(AssessError, match="damaged"):
        ann.recent()


# Saves for ever, each time with one new result and without the oldest, and shows each as finished.
SAVER = """
import itertools, pathlib, sys
from assess_core.output.work_store import Snapshot, WorkStore

store = WorkStore(pathlib.Path(sys.argv[1]), "anns-secret", False, 100, 30)
for turn in itertools.count(int(sys.argv[2])):
    parts = {str(n): lambda n=n: b"%08d" % n * 100_000 for n in range(turn - 2, turn + 1)}
    store.save("a", Snapshot("", "", str(turn), parts))
    print(turn, flush=True)
"""


def test_what_was_shown_as_finished_survives_a_kill_at_any_moment(ann):
    rng, turn = random.Random(0), 2
    for _ in range(12):
        command = [sys.executable, "-c", SAVER, ann.file, str(turn + 1)]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as saver:
            first = saver.stdout.readline()
            time.sleep(rng.uniform(0, 0.1))
            saver.kill()
            shown = int((first + saver.stdout.read()).splitlines()[-1])
        state, parts = ann.load("a")
        turn = int(state)
        assert turn in (shown, shown + 1)
        assert parts == {str(n): b"%08d" % n * 100_000 for n in range(turn - 2, turn + 1)}
    ann.rename("a", "still writable")
    assert list(ann.file.parent.iterdir()) == [ann.file]
