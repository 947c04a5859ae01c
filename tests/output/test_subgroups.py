"""Subgroups and listed rows in the command, the files and the pages."""

import json
import runpy
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import assess_core as ac
from assess_core.output.writers.script import script_text
from pages._shared.session.shared_study import study_of
from tests.cli.test_commands import call, record_of
from tests.findings.test_subgroups import patients, predictions
from tests.output.test_report import Page
from tests.output.test_sections import with_result


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = predictions().replace({"north": "Zennor"})
    table.assign(male=table.age % 2, remark="=1+1").to_csv("a.csv", index=False)
    return "a.csv"


def unpacked(name):
    with zipfile.ZipFile(name) as archive:
        return b"".join(map(archive.read, archive.namelist()))


def test_a_column_of_subgroups_is_no_model_and_the_study_and_script_keep_it(file, capsys):
    asked = (
        "--by",
        "Male",
        "--by",
        "age",
        "--by",
        "site",
        "--save",
        "a.assess",
        "--script",
        "a.py",
    )
    record = record_of("predictions", file, *asked)
    assert [each["name"] for each in record["learners"]] == ["a", "b"]
    assert [each["value"] for each in record["subgroups"][:2]] == ["0", "1"]
    opened = record_of("open", "a.assess")
    assert "“remark” holds “…”" in opened["notices"][0]["text"]
    assert opened | {"notices": record["notices"]} == record
    runpy.run_path("a.py")
    assert json.loads(capsys.readouterr().out) == record
    assert "The accuracy of b really differs by “site”" in call("open", "a.assess").stdout
    assert len(record_of("open", "a.assess", "--by", "site")["subgroups"]) == 3


def test_a_typo_is_refused_before_the_run(tmp_path, monkeypatch):
    monkeypatch.setattr("assess_core.cli.training.run_plans", pytest.fail)
    patients().to_csv(path := tmp_path / "a.csv", index=False)
    for arguments, message in (
        (("--by", "wart"), "no column “wart”"),
        (("--by", "patient_id"), "like an ID"),
        (("iris", "--by", "ward"), "one data set"),
    ):
        result = call("compare", path, *arguments)
        assert result.exit_code == 2 and message in result.stderr and "--by" in result.stderr


def test_without_the_data_no_file_names_a_subgroup_or_lists_a_row(file):
    files = ("--save", "a.assess", "--report", "a.html", "--tables", "a.zip", "--script", "a.py")
    assert "Zennor" in call("predictions", file, "--by", "site", "--without-data", *files).stdout
    written = b"".join(Path(name).read_bytes() for name in ("a.html", "a.py"))
    assert b"Zennor" not in unpacked("a.assess") + unpacked("a.zip") + written
    assert "left out with the data" in call("open", "a.assess").stdout
    assert call("open", "a.assess", "--by", "site").exit_code == 2
    assert (
        call("open", "a.assess", "--tables", "b.csv", "--only-table", "differences").exit_code == 2
    )


def test_the_report_names_subgroups_only_with_the_data(file):
    found = ac.summarize(ac.from_predictions(file, "truth", ["a", "b"]), by="site")
    named, numbered = Page(found, with_data=True), Page(found)
    assert "Zennor" in named.text and "Zennor" in str(named.charts) and "=1+1" not in named.text
    assert "subgroup 1" in numbered.text and b"Zennor" not in numbered.content
    assert "within the subgroups of “site”" in numbered.text
    score = f"{found.subgroups[-1].score('b').value:.1%}"
    assert score in named.text and score in numbered.text


def test_the_tables_have_the_subgroups_and_list_rows_only_on_request(file):
    table, asked = (
        pd.read_csv(file),
        ("predictions", file, "--by", "site", "--model", "a", "--model", "b"),
    )
    call(*asked, "--tables", "a.xlsx")
    sheets = pd.read_excel("a.xlsx", None, engine="openpyxl")
    scores = sheets["Subgroups"].query("Learner == 'b' and Metric == 'Accuracy'")
    expected = (table.b == table.truth).groupby(table.site).mean().to_dict()
    assert dict(zip(scores.Subgroup, scores.Score, strict=True)) == pytest.approx(expected)
    assert len(sheets["Verdicts by subgroup"]) == len(sheets["Whether subgroups differ"]) == 3
    assert "Rows that differ" not in sheets
    call(*asked, "--tables", "a.zip", "--with-data", "--keep-column", "remark")
    with zipfile.ZipFile("a.zip") as archive:
        rows = pd.read_csv(archive.open("differences.csv"))
    assert rows.Row.tolist() == (np.flatnonzero(table.a != table.b) + 1).tolist()
    assert set(rows.remark) == {"'=1+1"}


def test_the_page_asks_by_a_column_and_lists_rows(file):
    visitor = with_result(ac.from_predictions(file, "truth", ["a", "b"])).open("subgroups")
    text = visitor.set("multiselect", "Subgroups by", ["site", "remark"]).text
    assert "really differs by “site”" in text and "“remark” has the same value" in text
    table = pd.read_csv(file)
    text = visitor.set("button_group", "View", "rows").text
    assert f"differ on {(table.a != table.b).sum()} of 600 rows" in text
    assert (
        len(visitor.app.dataframe[1].value)
        == ((table.a == table.b) & (table.a != table.truth)).sum()
    )
    assert "by=['site']" in script_text(study_of(visitor.visit.current))


def test_with_many_data_sets_the_column_stays_with_its_own_set():
    both = ac.evaluate_many(["iris", "ionosphere"], ["stump", "lda"], scheme=ac.HoldOut())
    visitor = with_result(both).open("subgroups")
    assert "by “class”" in visitor.set("multiselect", "Subgroups by", ["class"]).text
    assert "by=" not in script_text(study_of(visitor.open("summary").visit.current))
    assert "by “class”" in visitor.open("subgroups").text
