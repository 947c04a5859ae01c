"""Exported tables hold the right numbers, and text that a spreadsheet will not evaluate."""

import csv
import io
import zipfile
from dataclasses import replace
from datetime import date
from functools import partial

import numpy as np
import openpyxl
import pandas as pd
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import cross_val_predict

import assess_core as ac
from assess_core.output.tables.table import Export
from assess_core.output.writers.table_files import FORMATS

NAMES = ["=1+1", "+cmd", "-2+3", "@SUM(A1)", "{=A1}", "<r>&</r>", "http://localhost/"]


@pytest.fixture(scope="module")
def hostile():
    truth = np.array(["=A1", "-1"] * 10)
    said = {
        name: np.where(np.arange(20) < 8 - n, truth[::-1], truth) for n, name in enumerate(NAMES)
    }
    return ac.from_predictions(pd.DataFrame({"truth": truth, **said}), "truth", NAMES)


def test_in_excel_names_are_text_and_numbers_are_numbers(hostile, tmp_path):
    ac.write_tables(hostile, tmp_path / "a.xlsx")
    book = openpyxl.load_workbook(tmp_path / "a.xlsx")
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
    assert {cell.data_type for cell in cells} == {"s", "n"}
    assert not any(cell.hyperlink for cell in cells)
    accuracy = {row[0]: row[2] for row in book["Scores"].values if row[1] == "Accuracy"}
    assert accuracy == {name: (12 + place) / 20 for place, name in enumerate(NAMES)}
    assert book["Verdicts"]["D2"].value == pytest.approx(-0.05)
    assert book["Predictions by row"]["C1"].value == "=1+1: predicted"


def test_in_csv_no_cell_is_a_formula_and_negative_numbers_are_untouched(hostile, tmp_path):
    ac.write_tables(hostile, tmp_path / "a.zip")
    with zipfile.ZipFile(tmp_path / "a.zip") as folder:
        texts = {name: folder.read(name).decode("utf-8-sig") for name in folder.namelist()}
    rows = {name: list(csv.reader(io.StringIO(text))) for name, text in texts.items()}
    signed = {c for table in rows.values() for row in table for c in row if c[:1] in tuple("=+-@")}
    assert signed and all(float(cell) < 0 for cell in signed)
    assert rows["verdicts.csv"][1][:2] == ["'=1+1", "'+cmd"]
    assert float(rows["verdicts.csv"][1][3]) == pytest.approx(-0.05)
    assert [row[1] for row in rows["predictions.csv"][:3]] == ["True class", "'=A1", "-1"]
    assert rows["predictions.csv"][0][2] == "'=1+1: predicted"


def test_low_and_high_of_a_verdict_are_the_interval_that_decided(hostile, tmp_path):
    ac.write_tables(hostile, tmp_path / "a.csv", only="verdicts")
    rows, verdicts = pd.read_csv(tmp_path / "a.csv"), ac.summarize(hostile).verdicts
    assert rows.Low.tolist() == pytest.approx([each.low_adjusted for each in verdicts])
    assert rows.High.tolist() == pytest.approx([each.high_adjusted for each in verdicts])
    assert rows.Low[0] < verdicts[0].low


def test_latex_prints_names_as_they_are(tmp_path):
    result = ac.from_counts({r"\input{x} 50% & a_b": (10, 100), "[k-NN] $#~^": (20, 100)})
    ac.write_tables(result, tmp_path / "a.tex", only="scores")
    lines = (tmp_path / "a.tex").read_text("utf-8").replace(r"\allowbreak{}", "").splitlines()
    first, second = (line.split(" & ") for line in lines[lines.index(r"\midrule") + 1 :][:2])
    assert first[:2] == [r"\textbackslash{}input\{x\} 50\% \& a\_b", r"90.0\%"]
    assert second[0] == r"{[}k-NN{]} \$\#\textasciitilde{}\textasciicircum{}"


def test_predictions_by_row_are_those_of_scikit_learn(tmp_path):
    flowers = ac.read("iris").frame
    result = ac.evaluate(
        flowers, learners={"m": LinearDiscriminantAnalysis()}, scheme=ac.KFold(3, 2)
    )
    ac.write_tables(result, tmp_path / "a.csv", only="predictions")
    rows = pd.read_csv(tmp_path / "a.csv")
    x, y = flowers.iloc[:, :-1], flowers.iloc[:, -1]
    expected = cross_val_predict(
        LinearDiscriminantAnalysis(), x, y, cv=result.splits[3:], method="predict_proba"
    )
    second = rows[rows.Repeat == 2].sort_values("Row")
    assert second.Row.tolist() == list(range(1, 151)) and set(second.Fold) == {1, 2, 3}
    assert second["True class"].tolist() == y.tolist()
    assert second.filter(like="probability").to_numpy() == pytest.approx(expected)
    assert second["m: predicted"].tolist() == np.unique(y)[expected.argmax(1)].tolist()


def test_predictions_follow_the_threshold_and_keep_the_files_row_numbers(tmp_path):
    table = pd.DataFrame({"truth": [0, None, 0, 1, 1], "risk": [0.1, 0.5, 0.35, 0.4, 0.9]})
    found = ac.summarize(ac.from_predictions(table, "truth"), threshold=0.3)
    ac.write_tables(found, tmp_path / "a.csv", only="predictions")
    expected = [[1, 0, 0, 0.1], [3, 0, 1, 0.35], [4, 1, 1, 0.4], [5, 1, 1, 0.9]]
    assert pd.read_csv(tmp_path / "a.csv").to_numpy().tolist() == expected


def test_a_model_has_no_predictions_on_the_others_sample(tmp_path):
    sides = [pd.DataFrame({"truth": list("abab"), name: list("abbb")}) for name in ("x", "y")]
    result = ac.compare_samples(*(ac.from_predictions(each, "truth") for each in sides))
    ac.write_tables(result, tmp_path / "a.csv", only="predictions")
    rows = pd.read_csv(tmp_path / "a.csv").fillna("")
    assert rows["x: predicted"].tolist() == [*"abbb", "", "", "", ""]
    assert rows["y: predicted"].tolist() == ["", "", "", "", *"abbb"]


def test_an_undefined_score_is_an_empty_cell_with_its_reason(tmp_path):
    ac.write_tables(ac.from_counts({"never": (0, 0, 5, 5)}), tmp_path / "a.xlsx")
    rows = openpyxl.load_workbook(tmp_path / "a.xlsx")["Scores"].values
    precision = next(row for row in rows if row[1].startswith("Precision"))
    assert precision[2:5] == (None, None, None) and "Undefined, because" in precision[7]


@pytest.fixture(scope="module")
def results_and_their_tables():
    tuned = ac.evaluate("iris", learners=["knn:n_neighbors=1,3", "stump"], scheme=ac.KFold(2))
    many = ac.evaluate_many(["iris", "vote"], ["lda", "stump"], scheme=ac.HoldOut())
    given = ac.from_scores(pd.DataFrame({"set": list("xyz"), "a": [9, 8, 7], "b": [8, 7, 7.5]}))
    study = ac.Study(tuned, ac.summarize(tuned, best_threshold="youden").question)
    return (study, 11 + bool(study.findings.notices)), (many, 5), (given, 4)


@pytest.mark.parametrize("suffix", [".xlsx", ".zip", ".tex"])
def test_every_kind_of_result_has_its_tables(results_and_their_tables, tmp_path, suffix):
    for results, expected in results_and_their_tables:
        ac.write_tables(results, path := tmp_path / f"a{suffix}")
        if suffix == ".tex":
            printed, _, rest = path.read_text(encoding="utf-8").partition("Too long to print")
            count = printed.count(r"\label{") + rest.count("``")
        else:
            count = len(
                openpyxl.load_workbook(path).sheetnames
                if suffix == ".xlsx"
                else zipfile.ZipFile(path).namelist()
            )
        assert count == expected


def test_a_table_too_large_for_its_format_is_never_cut_short(hostile, tmp_path, monkeypatch):
    monkeypatch.setitem(FORMATS, ".xlsx", replace(FORMATS[".xlsx"], most_cells=100))
    with pytest.raises(ac.AssessError, match="too large for Excel"):
        ac.write_tables(hostile, tmp_path / "a.xlsx", only="predictions")
    ac.write_tables(hostile, tmp_path / "a.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "a.xlsx")["Predictions by row"]
    assert list(sheet.values)[1:] == [("This table is too large for Excel. Take it as CSV.",)]


@pytest.mark.parametrize(
    ("suffix", "read"),
    [(".csv", pd.read_csv), (".xlsx", partial(pd.read_excel, engine="openpyxl"))],
)
def test_the_table_as_it_was_evaluated_has_the_kept_rows_as_they_were_read(suffix, read, tmp_path):
    rows = [f"{'yn'[row % 2]};{row % 7},5;{'ab'[row % 3 == 0]}" for row in range(20)]
    (tmp_path / "a.csv").write_text("\n".join(["ill;dose;town", ";1,5;a", *rows]))
    result = ac.evaluate(tmp_path / "a.csv", "ill", "stump", scheme=ac.HoldOut())
    ac.write_tables(result, path := tmp_path / f"b{suffix}", only="data")
    written = read(path)
    assert list(written) == ["Row", "Validated", "dose", "town", "ill"]
    assert written.Row.tolist() == list(range(2, 22)) and "".join(written.ill) == "yn" * 10
    assert written.dose.tolist() == [row % 7 + 0.5 for row in range(20)]
    assert np.flatnonzero(written.Validated == "yes").tolist() == sorted(result.splits[0][1])


def test_the_evaluated_tables_of_many_data_sets_stand_one_below_the_other(tmp_path):
    result = ac.evaluate_many(["iris", "vote"], ["lda", "stump"], scheme=ac.HoldOut())
    ac.write_tables(result, tmp_path / "a.csv", only="data")
    sizes = pd.read_csv(tmp_path / "a.csv")["Data set"].value_counts(sort=False)
    assert sizes.tolist() == [150, 435]


def test_csv_reads_back_as_pandas_would_have_written_it():
    words = ['a "b"', "c,d", "e\nf", "g\rh", " i", "é", "", None]
    frame = pd.DataFrame(
        {
            'te,x"t': pd.array(words, dtype="str"),
            "labels": pd.Categorical(words),
            "mixed": [1, -2.5, "x,y", True, None, np.nan, date(2020, 1, 2), "z"],
            "shares": [0.1 + 0.2, 1e-300, -1e22, np.nan, np.inf, 0.5, 1 / 3, 2.0],
            "whole": pd.array([1, None, -3, 4, 5, 6, 7, 2**60], dtype="Int64"),
            "ticks": [True, False] * 4,
            "days": pd.to_datetime(["2020-01-02", None] * 4),
        }
    ).set_axis([0] * 8)
    ours = FORMATS[".csv"].content([Export("a", "A", lambda: frame)])
    theirs = frame.to_csv(index=False, lineterminator="\r\n").encode()
    pd.testing.assert_frame_equal(
        pd.read_csv(io.BytesIO(ours)), pd.read_csv(io.BytesIO(theirs)), check_exact=True
    )
    assert ours.startswith(b'\xef\xbb\xbf"te,x""t",labels,') and ours.endswith(b"False,\r\n")
