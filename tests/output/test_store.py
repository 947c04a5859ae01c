"""The store of links: private, lasting, and never emptied to make room."""

import errno
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import platformdirs
import pytest

import assess_core as ac
from assess_core.findings.question import Question
from assess_core.output.study.store import Store

STUDY = ac.Study(ac.from_counts({"old": (66, 600)}), Question(metric="error"), "Old rule")


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "not" / "yet" / "there")


def test_a_study_outlives_the_store_that_took_it(store):
    token = store.add(STUDY, "ann")
    assert Store(store.folder).open(token).findings.score("old").value == pytest.approx(0.11)
    assert len(token) == 32 and store.add(STUDY, "ann") != token


def test_only_its_maker_sees_and_deletes_a_link(store):
    mine, theirs = store.add(STUDY, "first-secret"), store.add(STUDY, "second-secret")
    assert [(link.token, link.title) for link in store.links_of("first-secret")] == [
        (mine, "Old rule")
    ]
    with pytest.raises(ac.AssessError, match="Only its maker"):
        store.delete(theirs, "first-secret")
    store.delete(mine, "first-secret")
    with pytest.raises(ac.AssessError, match="leads to no study"):
        store.open(mine)
    (left,) = store.folder.iterdir()
    assert left.name.startswith(theirs) and "secret" not in left.name


def test_only_the_whole_token_opens_a_study(store):
    token = store.add(STUDY, "ann")
    for typed in (
        "",
        "*",
        "?" * 32,
        token[:-1],
        token[:8] + "*",
        f"../there/{token}",
        f"{token}\n",
    ):
        with pytest.raises(ac.AssessError, match="leads to no study"):
            store.open(typed)


def test_a_full_store_refuses_new_studies_and_drops_none(store):
    first = store.add(STUDY, "ann")
    small = Store(store.folder, cap_mb=3.5 * store.used / 2**20)

    def add(_):
        try:
            return small.add(STUDY, "bob")
        except ac.AssessError as error:
            return str(error)

    with ThreadPoolExecutor(6) as pool:
        outcomes = list(pool.map(add, range(6)))
    assert sum("is full" in each for each in outcomes) == 4
    assert small.open(first).title == "Old rule"
    small.delete(first, "ann")
    assert small.open(small.add(STUDY, "bob")).title == "Old rule"


def test_a_damaged_study_can_still_be_deleted_and_shows_no_folder(store):
    token = store.add(STUDY, "ann")
    store.check(token).write_bytes(b"PK")
    with pytest.raises(ac.AssessError, match=r"^“the shared study” is damaged"):
        store.open(token)
    store.delete(store.links_of("ann")[0].token, "ann")
    assert store.used == 0


def test_a_store_that_cannot_be_written_says_so(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(ac.AssessError, match="cannot be written to"):
        Store(tmp_path / "file").add(STUDY, "ann")


def test_the_settings_give_the_folder_and_the_cap(monkeypatch, tmp_path):
    monkeypatch.setattr(platformdirs, "user_data_path", lambda name, **_: tmp_path / name)
    monkeypatch.delenv("ASSESS_STORE", raising=False)
    monkeypatch.delenv("ASSESS_STORE_MB", raising=False)
    assert Store.from_settings() == Store(tmp_path / "assess" / "studies", 500)
    monkeypatch.setenv("ASSESS_STORE", str(tmp_path))
    monkeypatch.setenv("ASSESS_STORE_MB", "20")
    assert Store.from_settings() == Store(tmp_path, 20)
    for slip in ("20 GB", "-1", "nan"):
        monkeypatch.setenv("ASSESS_STORE_MB", slip)
        with pytest.raises(ac.AssessError, match="number of megabytes"):
            Store.from_settings()


def test_a_link_that_cannot_be_deleted_says_that_it_still_works(store, monkeypatch):
    def read_only(*_, **__):
        raise OSError(errno.EROFS, "Read-only file system")

    token = store.add(STUDY, "ann")
    monkeypatch.setattr(Path, "unlink", read_only)
    with pytest.raises(ac.AssessError, match="not deleted and still works"):
        store.delete(token, "ann")


@pytest.mark.parametrize(
    "use", [lambda store: store.used, lambda store: ac.save_study(STUDY, store.folder / "a.assess")]
)
def test_what_a_killed_writer_left_is_cleared_and_a_live_draft_is_not(store, use):
    store.folder.mkdir(parents=True)
    names = [f".assess-{'a' * 12}.part", f".assess-{'b' * 12}.part", "film.part"]
    dead, live, foreign = (store.folder / name for name in names)
    for file in (dead, live, foreign):
        file.touch()
    for file in (dead, foreign):
        os.utime(file, (0, 0))
    use(store)
    assert set(store.folder.glob("*.part")) == {live, foreign}
