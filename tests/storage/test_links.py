"""The store of links: private, lasting, and never emptied to make room."""

import errno
import hashlib
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import platformdirs
import pytest

import assess_core as ac
from assess_core.findings.question import Question
from assess_core.storage.links import LinkStore
from assess_core.storage.settings import Browser

STUDY = ac.Study(ac.from_counts({"old": (66, 600)}), Question(metric="error"), "Old rule")
ANN, BOB, OWNER = Browser("anns-secret"), Browser("bobs-secret"), Browser("host", True)


@pytest.fixture
def store(tmp_path):
    return LinkStore(tmp_path / "not" / "yet" / "there", 500)


def test_a_study_outlives_the_store_that_took_it(store):
    token = store.add(STUDY, ANN)
    assert LinkStore(store.folder, 500).open(token).findings.score("old").value == pytest.approx(
        0.11
    )
    assert len(token) == 32 and store.add(STUDY, ANN) != token


def test_only_its_maker_sees_and_deletes_a_link(store):
    mine, theirs = store.add(STUDY, ANN), store.add(STUDY, BOB)
    assert [(link.token, link.title) for link in store.links_of(ANN)] == [(mine, "Old rule")]
    with pytest.raises(ac.AssessError, match="Only its maker"):
        store.delete(theirs, ANN)
    store.delete(mine, ANN)
    with pytest.raises(ac.AssessError, match="leads to no study"):
        store.open(mine)
    (left,) = store.folder.rglob("*.*")
    assert left.name.startswith(theirs) and "secret" not in left.name


def test_only_the_whole_token_opens_a_study(store):
    token = store.add(STUDY, ANN)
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
    first = store.add(STUDY, ANN)
    small = LinkStore(store.folder, cap_mb=3.5 * store.used(ANN) / 2**20)

    def add(_):
        try:
            return small.add(STUDY, BOB)
        except ac.AssessError as error:
            return str(error)

    with ThreadPoolExecutor(6) as pool:
        outcomes = list(pool.map(add, range(6)))
    assert sum("is full" in each for each in outcomes) == 4
    assert small.open(first).title == "Old rule"
    small.delete(first, ANN)
    assert small.open(small.add(STUDY, BOB)).title == "Old rule"


def test_a_damaged_study_can_still_be_deleted_and_shows_no_folder(store):
    token = store.add(STUDY, ANN)
    store.check(token).write_bytes(b"PK")
    with pytest.raises(ac.AssessError, match=r"^“the shared study” is damaged"):
        store.open(token)
    store.delete(store.links_of(ANN)[0].token, ANN)
    assert store.used(ANN) == 0


def test_a_store_that_cannot_be_written_says_so(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(ac.AssessError, match="cannot be written to"):
        LinkStore(tmp_path / "file", 500).add(STUDY, ANN)


def test_the_settings_give_the_folder_and_the_cap(monkeypatch, tmp_path):
    monkeypatch.setattr(platformdirs, "user_data_path", lambda name, **_: tmp_path / name)
    monkeypatch.delenv("ASSESS_STORE", raising=False)
    monkeypatch.delenv("ASSESS_STORE_MB", raising=False)
    assert LinkStore.from_settings() == LinkStore(tmp_path / "assess" / "studies", 500, 10)
    monkeypatch.setenv("ASSESS_STORE", str(tmp_path))
    monkeypatch.setenv("ASSESS_STORE_MB", "20")
    assert LinkStore.from_settings() == LinkStore(tmp_path, 20, 10)
    for slip in ("20 GB", "-1", "nan"):
        monkeypatch.setenv("ASSESS_STORE_MB", slip)
        with pytest.raises(ac.AssessError, match="ASSESS_STORE_MB cannot be"):
            LinkStore.from_settings()


def test_a_link_that_cannot_be_deleted_says_that_it_still_works(store, monkeypatch):
    def read_only(*_, **__):
        raise OSError(errno.EROFS, "Read-only file system")

    token = store.add(STUDY, ANN)
    monkeypatch.setattr(Path, "unlink", read_only)
    with pytest.raises(ac.AssessError, match="not deleted and still works"):
        store.delete(token, ANN)


def test_what_a_killed_writer_left_is_cleared_and_a_live_draft_is_not(store):
    store.folder.mkdir(parents=True)
    names = [f".assess-{'a' * 12}.part", f".assess-{'b' * 12}.part", "film.part"]
    dead, live, foreign = (store.folder / name for name in names)
    for file in (dead, live, foreign):
        file.touch()
    for file in (dead, foreign):
        os.utime(file, (0, 0))
    ac.save_study(STUDY, store.folder / "a.assess")
    assert set(store.folder.glob("*.part")) == {live, foreign}


def test_one_visitor_cannot_fill_the_store_for_the_others(store):
    store.add(STUDY, ANN)
    shared = LinkStore(store.folder, 15 * store.used(ANN) / 2**20, visitor_percent=10)
    with pytest.raises(ac.AssessError, match="set aside for you"):
        shared.add(STUDY, ANN)
    for maker in (BOB, OWNER, OWNER, OWNER):
        shared.add(STUDY, maker)


def test_the_owners_links_can_be_deleted_from_any_of_the_owners_browsers(store):
    token, other = store.add(STUDY, OWNER), Browser("another browser", True)
    assert store.links_of(Browser("another browser")) == []
    store.delete(store.links_of(other)[0].token, other)
    with pytest.raises(ac.AssessError, match="leads to no study"):
        store.open(token)


@pytest.mark.parametrize("version", [1, 2])
def test_other_accounts_can_neither_read_nor_list_links_in_an_open_folder(tmp_path, version):
    """The older link has the name and the place that its release gave it."""
    tmp_path.chmod(0o755)
    old = tmp_path / f"{'a' * 32}.{hashlib.sha256(b'anns-secret').hexdigest()[:32]}.assess"
    shutil.copy(Path(__file__).parents[1] / "output" / f"version-{version}.assess", old)
    (unrelated := tmp_path / "thesis.final.assess").touch()
    store = LinkStore(tmp_path, 500)
    title, new = store.open("a" * 32).title, store.add(STUDY, ANN)
    store.close_older_links()
    assert store.open("a" * 32).title == title
    assert {link.token for link in store.links_of(ANN)} == {"a" * 32, new}
    assert set(tmp_path.iterdir()) == {unrelated, tmp_path / "links"}
    if os.name == "posix":
        modes = [
            path.stat().st_mode & 0o777
            for path in sorted(tmp_path.glob("links*")) + list(tmp_path.glob("links/*"))
        ]
        assert modes == [0o700, 0o600, 0o600] and tmp_path.stat().st_mode & 0o777 == 0o755
