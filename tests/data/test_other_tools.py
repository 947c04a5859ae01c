"""JSON, Stata, SPSS, SAS and Orange."""

import json

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import assess_core as ac
from assess_core.data import limits
from assess_core.data.reading.files import ReadOptions, read_table
from assess_core.data.roles import Roles
from assess_core.data.training.dataset import make_dataset

JSON_FORMS = {
    "lines": lambda rows: "\r\n".join(map(json.dumps, rows)) + "\r\n\r\n",
    "array": lambda rows: "\ufeff" + json.dumps(rows, indent=2, ensure_ascii=False),
    "from a chat": lambda rows: "```json\n// rows\n" + ",\n".join(map(json.dumps, rows)) + "\n```",
    "wrapped": lambda rows: json.dumps({"version": 2, "tags": ["a"], "results": rows}),
}


@pytest.mark.parametrize("form", JSON_FORMS)
def test_json_equals_the_clean_file(form, clean):
    table = read_table(JSON_FORMS[form](clean.to_dict("records")).encode())
    pd.testing.assert_frame_equal(table.frame, clean)


def test_nested_json_is_spread_over_columns():
    rows = [
        {"gold": 1, "probs": {"yes": 0.8, "no": 0.2}, "v": [1.234, 2], "chat": [{"a": 1}]},
        {"gold": "n/a", "probs": None, "v": [3, 4], "chat": [], "late": [True]},
    ]
    table = read_table(JSON_FORMS["lines"](rows).encode())
    expected = {
        "gold": [1, np.nan],
        "probs.yes": [0.8, np.nan],
        "probs.no": [0.2, np.nan],
        "v.0": [1.234, 3],
        "v.1": [2.0, 4],
        "late": [None, "True"],
    }
    pd.testing.assert_frame_equal(table.frame, pd.DataFrame(expected))
    assert "“chat”" in table.notices[0].text


def test_lists_of_labels_are_answers_in_any_order(tmp_path):
    pairs = [("ab", "ba"), ("a", "a"), ("", ""), ("bc", "b"), ("bc", "bc")] * 10
    rows = [{"gold": list(gold), "pred": list(pred)} for gold, pred in pairs]
    (path := tmp_path / "sets.jsonl").write_text(JSON_FORMS["lines"](rows), encoding="utf-8")
    findings = ac.summarize(ac.from_predictions(path), metric="accuracy")
    assert findings.score("pred").value == pytest.approx(4 / 5)


def test_a_key_that_the_first_record_lacks_keeps_its_place():
    rows = [{"b": 1, "y": "no"}, {"a": 1, "b": 2, "y": "yes"}, {"b": 3, "c": 4, "y": "no"}]
    assert list(read_table(JSON_FORMS["lines"](rows).encode()).frame) == ["a", "b", "c", "y"]


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ('{"x": 1}\n{"x": 2}\n{"x": ', "Line 3 "),
        ('{"x": [1, 2], "y": [3, 4]}', "list of records"),
        ('{"x": 1}\n7', "list of records"),
        ('{"x":' * 100_000, "nested too deeply"),
    ],
    ids=["cut short", "columns", "no record", "deep"],
)
def test_broken_json_names_the_cause(text, says):
    with pytest.raises(ac.AssessError, match=says):
        read_table(text.encode())


WRITERS = {
    "Stata": pyreadstat.write_dta,
    "old Stata": lambda frame, path: frame.replace("lœss", "loess").to_stata(
        path, write_index=False, version=114
    ),
    "SPSS": lambda frame, path: pyreadstat.write_sav(frame, path, compress=True),
    "SAS": pyreadstat.write_sas7bdat,
    "transport SAS": pyreadstat.write_xport,
}


@pytest.mark.parametrize("program", WRITERS)
def test_a_statistical_file_equals_the_clean_one(program, clean, tmp_path):
    clean = clean.replace("lœss", "loess") if program == "old Stata" else clean
    WRITERS[program](clean, path := tmp_path / "table")
    pd.testing.assert_frame_equal(read_table(path).frame, clean)
    with pytest.raises(ac.AssessError, match=f"{program.split()[-1]} file .* damaged"):
        read_table(path.read_bytes()[:-1001])


def test_a_statistical_file_is_measured_before_it_is_read(clean, tmp_path, monkeypatch):
    pyreadstat.write_sav(clean, path := tmp_path / "table")
    monkeypatch.setattr(limits, "MAX_ROWS", 100)
    with pytest.raises(ac.AssessError, match="limit of 100 rows"):
        read_table(path.read_bytes()[:-2000])  # the rows themselves could not be read


def test_spss_labels_and_missing_codes(tmp_path):
    frame = pd.DataFrame(
        {
            "ill": [0, 1, 9, 1] * 5,
            "mood": [1, 2, 3, 5] * 5,
            "age": [*range(30, 49), 0],
            "seen": pd.date_range("2024-01-01 09:30", periods=20, unit="us"),
        }
    )
    labels = {"ill": {0: "no", 1: "yes", 9: "refused"}, "mood": {1: "low"}, "age": {0: "unknown"}}
    path = tmp_path / "survey.sav"
    pyreadstat.write_sav(frame, path, variable_value_labels=labels, missing_ranges={"ill": [9]})
    table = read_table(path)
    assert table.frame["ill"][:4].fillna("").tolist() == ["no", "yes", "", "yes"]
    assert table.frame[["mood", "seen"]].to_dict() == frame[["mood", "seen"]].to_dict()
    assert [(n.kind, n.columns) for n in table.notices] == [
        ("value_labels", ()),
        ("missing_code", ("age",)),
    ]
    assert table.frame["age"].dropna().tolist() == list(range(30, 49))
    coded = read_table(path, options=ReadOptions(value_labels="codes", missing="age=0"))
    np.testing.assert_array_equal(coded.frame["ill"][:4], [0, 1, np.nan, 1])
    assert (coded.frame["age"].count(), coded.notices) == (19, ())


def test_stata_labels_lettered_gaps_and_single_precision(tmp_path):
    frame = pd.DataFrame({"p": np.float32([0.3, 0.7, 0.1]), "y": pd.Categorical(["b", "a", None])})
    frame.to_stata(path := tmp_path / "table.dta", write_index=False, version=118)
    table = read_table(path).frame
    assert table.fillna("").to_dict("list") == {"p": [0.3, 0.7, 0.1], "y": ["b", "a", ""]}
    gappy = pd.DataFrame({"x": [1.5, "a", 2.5], "y": list("aba")})
    pyreadstat.write_dta(gappy, path, missing_user_values={"x": ["a"]})
    np.testing.assert_array_equal(read_table(path).frame["x"], [1.5, np.nan, 2.5])


@pytest.mark.parametrize(
    "header",
    [
        "string\tcontinuous\tdiscrete\tdiscrete\nmeta\t\tclass\t",
        "s\tc\td\td\nm\t\tc",
        "\t\tno yes\t1 2\nignore\tunit=cm\tclass\t",
    ],
)
def test_oranges_header_gives_types_and_roles(header):
    rows = "p\t1.5\tyes\t1\nq\t?\tno\t2\nr\t2\t?\t1\ns\t3\tno\t2\n"
    table = read_table(f"id\tx\ty\tward\n{header}\n{rows}".encode())
    assert table.frame.fillna({"x": 0, "y": ""}).to_dict("list") == {
        "id": list("pqrs"),
        "x": [1.5, 0, 2, 3],
        "y": ["yes", "no", "", "no"],
        "ward": list("1212"),
    }
    assert (table.declared_target, table.declared_unused, table.notices) == ("y", ("id",), ())


def test_oranges_flags_before_the_names_give_types_and_roles():
    table = read_table(b"mS#id,cD#y,C#x,D#ward,w#n,age\np,yes,1.5,1,2,30\nq,no,~,2,5,41\n")
    assert list(table.frame) == ["id", "y", "x", "ward", "n", "age"]
    assert (table.kinds["x"], table.kinds["ward"]) == ("number", "category")
    assert (table.declared_target, table.declared_unused) == ("y", ("id", "n"))
    assert table.declared_weight == "n"
    assert list(read_table(b"C#skill,ID#,y\n1,2,a\n3,4,b\n").frame) == ["C#skill", "ID#", "y"]


def test_oranges_weight_column_is_declared():
    table = read_table(b"n\tx\ty\nc\tc\td\nweight\t\tclass\n2\t1\ta\n999\t2\tb\n1\t3\ta\n")
    assert table.frame[table.declared_weight].tolist() == [2, 999, 1]


def test_letters_in_an_ordinary_table_are_no_orange_header():
    table = read_table(b"cap\tstem\nc\ts\nw\tm\nc\tm\nw\ts\n")
    assert (len(table.frame), table.declared_target) == (4, None)


def test_oranges_roles_are_the_default_and_can_be_overruled(clean):
    names, rows = clean[["damage", "soil", "moisture"]].to_csv(sep="\t", index=False).split("\n", 1)
    table = read_table(f"{names}\nd\td\tc\nclass\tmeta\t\n{rows}".encode())
    data = make_dataset(table)
    assert (data.target, list(data.features)) == ("damage", ["moisture"])
    assert "“soil”" in data.notices[0].text
    assert list(make_dataset(table, Roles(include=("soil",))).features) == ["soil", "moisture"]
    assert make_dataset(table, Roles(target="soil")).target == "soil"


def test_oranges_roles_may_be_spelled_out():
    table = read_table(b"class#kind,a,weight#n,meta#who\nno,1.5,1,Al\nyes,2.5,3,Bo\n")
    assert (table.declared_target, table.declared_weight) == ("kind", "n")
    assert table.declared_unused == ("n", "who")
