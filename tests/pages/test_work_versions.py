"""Work that each release kept opens, whole. Those releases wrote the files."""

import os
import re
import shutil
import sqlite3
import tempfile
import time
from contextlib import closing
from dataclasses import fields
from pathlib import Path

import pytest

from assess_core import AssessError
from assess_core.data.roles import PredictionRoles, Roles
from assess_core.storage.settings import Browser
from assess_core.storage.work import state, store
from assess_core.storage.work.migrations import read_state
from assess_core.storage.work.store import WorkStore
from pages._shared.session import keeping, visit
from tests.pages.visitor import ROOT, Visitor


@pytest.fixture
def kept(tmp_path, monkeypatch):
    """Ten years after the file was written."""
    monkeypatch.setenv("ASSESS_STORE", str(tmp_path))
    for each in visit.in_memory():
        visit.delete(each)
    monkeypatch.setattr(store, "time", lambda: time.time() + 3650 * 86400)
    return lambda name: shutil.copy(Path(__file__).with_name(name), tmp_path / "work.sqlite3")


def test_results_of_release_1_1_0_open_for_the_owner_alone(kept):
    kept("work-version-1.sqlite3")
    assert "Recent work" not in Visitor().text
    imported = Visitor(owner=True).click("Open").open("summary")
    assert "86.0% against 67.0%" in imported.choose("Result", "Run 1").text
    assert "lower is better" in imported.choose("Result", "Run 2").text
    assert imported.open("data").control("selectbox", "A missing answer").value == 1
    trained = Visitor(owner=True).click("Open", 1).open("summary")
    assert "38.0% against 40.0%" in trained.text and "grouped by “patient”" in trained.text
    assert "LDA and k-NN (k = 3) · 5-fold cross-validation, grouped" in trained.open("data").text


@pytest.mark.parametrize("name", ["work-version-1-choices.sqlite3", "work-version-2.sqlite3"])
def test_the_choices_on_every_page_come_back(kept, name):
    def shown(kind, label, place=0):
        control = user.control(kind, label, place)
        return control.options[control.value] if kind == "selectbox" else control.value

    kept(name)
    user = Visitor(owner=True).click("Open").open("data")
    assert "book.xlsx: 80 rows" in user.text and shown("selectbox", "Sheet") == "Rows"
    assert user.visit.uploads["data"][0].settings["group"] == ""
    assert "later.csv" in user.open("experiment").text and "k-NN (tuned)" in user.text
    assert (
        shown("number_input", "Seed") == 7
        and shown("selectbox", "Choose by") == "Balanced accuracy"
    )
    user.choose("Scheme", "Cross")
    assert shown("number_input", "Repeats") == 2

    assert "65.0% against 65.0%" in user.open("summary").text
    user.open("contingency")
    assert shown("selectbox", "Learner") == "k-NN (tuned)"
    user.open("subgroups")
    assert shown("button_group", "View") == "rows"
    user.open("decisions").choose("Best by", "NPV")
    assert shown("number_input", "Target") == 80
    user.open("share")
    assert (shown("text_input", "Title"), shown("text_area", "Notes")) == (
        "Spring trial",
        "Ask the lab.",
    )
    assert shown("button_group", "Format") == "svg" and not shown("checkbox", "Keep the data")

    user.open("samples")
    assert shown("multiselect", "Models") == ["model_b"]
    user.set("button_group", "Source", "counts")
    assert (shown("text_input", "Name"), shown("number_input", "True positives", 1)) == (
        "Old rule",
        111,
    )
    user.open("many")
    assert shown("multiselect", "Bundled") == ["iris", "soil"]
    user.open("data").upload("predictions_clean.csv")
    assert shown("multiselect", "Leave out") == ["model_b"]
    user.set("button_group", "Where", "bundled").open("experiment")
    assert "Iris" in user.text and shown("number_input", "Folds") == 4


def test_a_students_work_of_release_1_1_0_gets_its_full_time_from_the_first_class(
    kept, monkeypatch
):
    def left():
        return len(WorkStore.from_settings(Browser("s" * 43)).recent())

    file = kept("work-version-1-choices.sqlite3")
    assert left() == 1
    monkeypatch.setenv("ASSESS_CLASS_CODE", "ABCDEF")
    assert left() == 1
    monkeypatch.setattr(store, "time", lambda: time.time() + 3681 * 86400)
    assert left() == 0 and len(WorkStore.from_settings(Browser("", True)).recent()) == 1
    with closing(sqlite3.connect(file)) as base, pytest.raises(sqlite3.OperationalError):
        base.execute("DELETE FROM work WHERE used <= 1e99")  # as release 1.1.0 would


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"version": 99}', "newer version"),
        ('{"version": 2}', "damaged"),
        ('["Job", 1]', "damaged"),
        ("{", "damaged"),
    ],
)
def test_a_state_that_cannot_be_read_says_why(text, cause):
    with pytest.raises(AssessError, match=cause):
        read_state(text)


def test_the_format_has_every_role_and_the_manual_has_every_key():
    roles = {each.name for kind in (Roles, PredictionRoles) for each in fields(kind)}
    assert roles <= state.TableChoices.model_fields.keys()
    schema = state.WorkState.model_json_schema()
    keys = {
        key for kind in (schema, *schema["$defs"].values()) for key in kind.get("properties", ())
    }
    manual = (ROOT / "docs" / "work-format.md").read_text(encoding="utf-8")
    assert keys - set(re.findall(r"`(\w+)`", manual)) == set()


if __name__ == "__main__":  # writes the file of the version that is not yet released
    with tempfile.TemporaryDirectory() as folder:
        os.environ["ASSESS_STORE"], here = folder, Path(__file__).parent
        file = shutil.copy(here / "work-version-1-choices.sqlite3", Path(folder, "work.sqlite3"))
        owner = Browser("", is_owner=True)
        keeping.save(keeping.find(owner, WorkStore.from_settings(owner).recent()[0].id))
        shutil.copy(file, here / f"work-version-{state.VERSION}.sqlite3")
