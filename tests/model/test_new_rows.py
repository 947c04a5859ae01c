"""New rows and test files that are written differently from the training table."""

import csv
import datetime
import json
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
from click.testing import CliRunner

import assess_core as ac
from assess_core.cli import assess
from assess_core.data.reading.files import ReadOptions, read_table
from assess_core.data.roles import Roles
from assess_core.data.training.dataset import make_dataset

FOLDER = Path(__file__).parents[1] / "cases" / "new_rows"
CASES = json.loads((FOLDER / "cases.json").read_bytes())
RANDOM = np.random.default_rng(0)
SIZES = RANDOM.normal(70, 12, 150).round().astype(int)
ILL = np.where(SIZES + RANDOM.normal(0, 8, 150) > 70, "yes", "no")
DAYS = pd.Timestamp(2024, 1, 1) + pd.to_timedelta(SIZES, "D")


def predict(train, new, out, *flags):
    start = ["predict", str(train), str(new), "--learner", "logistic", "--folds", "3"]
    arguments = [*start, "--out", str(out), "--json", *flags]
    return CliRunner().invoke(assess, arguments, catch_exceptions=False)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["new"])
def test_each_listed_file_is_scored_like_its_plain_twin_or_stopped(case, tmp_path):
    train, out, plain = FOLDER / case["train"], tmp_path / "out.csv", tmp_path / "plain.csv"
    result = predict(train, FOLDER / case["new"], out)
    if case["outcome"] == "stopped":
        assert result.exit_code == 2 and case["column"] in result.stderr and not out.exists()
        _, first, *others = result.stderr.splitlines()
        for flags in (line.rpartition(": ")[2].split() for line in (first, *others)):
            assert predict(train, FOLDER / case["new"], out, *flags).exit_code == 0
        return
    flags = []
    if case.get("or_serious") and result.exit_code == 2:
        assert case["column"] in result.stderr
        flags = result.stderr.splitlines()[-1].rpartition(": ")[2].split()
        result = predict(train, FOLDER / case["new"], out, *flags)
    assert predict(train, FOLDER / case["plain"], plain, *flags).exit_code == result.exit_code == 0
    expected = pd.read_csv(plain)["probability_yes"]
    np.testing.assert_allclose(pd.read_csv(out)["probability_yes"][: len(expected)], expected)
    assert json.loads(result.stdout)["prediction"]["score"]["value"] > case.get("accuracy_above", 0)


def file_of(cells, name="x", **more):
    return pd.DataFrame({name: cells, **more}).to_csv(index=False).encode()


@cache
def trained_on(content, name):
    with TemporaryDirectory() as folder:
        (train := Path(folder, "train.csv")).write_bytes(content)
        return ac.evaluate(train, "y", "lda", include=name, scheme=ac.HoldOut())


def as_new_rows(tmp_path, training, new, name="x", **options):
    (tmp_path / "new.csv").write_bytes(file_of(new, name))
    run = trained_on(file_of(training, name, y=ILL), name)
    return ac.predict(run, tmp_path / "new.csv", **options).scored.new.inputs[name].tolist()


def as_test_file(tmp_path, training, new, name="x", **options):
    test = read_table(file_of(new, name, y="no"), options=ReadOptions(header="yes", **options))
    table = read_table(file_of(training, name, y=ILL))
    roles = Roles(include=(name,))
    return make_dataset(table, roles, test=test).features[name][len(ILL) :].tolist()


def form(pattern, numbers=SIZES):
    return [pattern.format(number) for number in numbers]


SAME = {
    "unit left off": (form("{} kg"), ["71", "64.5"], [71, 64.5]),
    "unit spelled out": (form("{} kg"), ["71 kilograms", "64kg"], [71, 64]),
    "unit on usual numbers": (SIZES, form("{} kg", range(60, 80)), list(range(60, 80))),
    "currency added": (SIZES, ["$71", "$64"], [71, 64]),
    "percent added": (SIZES, ["71%", "57%"], [71, 57]),
    "percent for shares": (SIZES / 100, ["71%", "57%"], [0.71, 0.57]),
    "percent left off": (form("{}%"), ["71", "57"], [0.71, 0.57]),
    "shares for percent": (form("{}%"), ["0.71", "0.57"], [0.71, 0.57]),
    "decimal commas": (SIZES, ["71,5", "64,25", "60,5"], [71.5, 64.25, 60.5]),
    "words for flags": ((SIZES > 70) * 1, ["Y", "no", "TRUE"], [1, 0, 1]),
    "a dash among flags": ((SIZES > 70) * 1, ["yes", "-", "no"], [1, np.nan, 0]),
    "signs for flags": ((SIZES > 70) * 1, ["+", "-", "+"], [1, 0, 1]),
    "flags for words": (np.where(SIZES > 70, "Yes", "No"), ["1", "0"], ["Yes", "No"]),
    "code of training": ([99] * 9 + list(SIZES[9:] // 20), ["99", "3"], [np.nan, 3]),
    "code of its own": (SIZES, ["-999", "64"], [np.nan, 64]),
    "a real 99": ([*SIZES[2:], 98, 104], ["99", "99", "99", "64", "65"], [99, 99, 99, 64, 65]),
    "ticks in any order": (
        ["1", "2", "3", "1,2", "1,3", "2,3"] * 25,
        ["3,1", "1.2"],
        ["1,3", "1,2"],
    ),
    "commas in one column": (["Rome, IT", "Bern, CH"] * 75, ["Bern, CH"] * 3, ["Bern, CH"] * 3),
    "serial dates": (
        DAYS,
        ["45352", "45353.5"],
        pd.to_datetime(["2024-03-01 00:00", "2024-03-02 12:00"]),
    ),
}


@pytest.mark.parametrize("read", [as_new_rows, as_test_file])
@pytest.mark.parametrize("kind", SAME)
def test_another_way_to_write_a_value_gives_the_same_input(kind, read, tmp_path):
    training, new, expected = SAME[kind]
    pd.testing.assert_series_equal(
        pd.Series(read(tmp_path, training, new)), pd.Series(list(expected)), check_dtype=False
    )


STOPPED = {
    "other unit": (form("{} kg"), ["70 lb"]),
    "other unit in one row": (form("{} kg"), ["70 kg", "64", "80 lb"]),
    "unknown unit": (SIZES, ["70 lb"]),
    "other currency": (form("${}"), ["€70"]),
    "pounds for kilograms": (SIZES, (SIZES[:20] * 2.2).round()),
    "kilograms for pounds": ((SIZES * 2.2).round(), SIZES[:20]),
    "one row in tonnes": (SIZES, [0.07]),
    "thousands": (np.arange(150) * 37 % 150 * 1000, np.arange(20) * 7),
    "other codes": ((SIZES > 70) * 1, [1, 2, 1, 2]),
    "initials": (["female", "male"] * 75, ["F", "M", "male"]),
    "codes for words": (["north", "south"] * 75, ["1", "2"]),
}


@pytest.mark.parametrize("read", [as_new_rows, as_test_file])
@pytest.mark.parametrize("kind", STOPPED)
def test_another_unit_or_scale_stops_with_a_way_to_go_on(kind, read, tmp_path):
    training, new = STOPPED[kind]
    with pytest.raises(ac.AssessError, match="“x”") as question:
        read(tmp_path, training, new)
    assert question.value.choices
    for choice in question.value.choices:
        assert len(read(tmp_path, training, new, **choice.settings)) == len(new)


def test_a_unit_in_the_columns_name_is_the_unit_of_training(tmp_path):
    assert as_new_rows(tmp_path, SIZES, ["71 kg"], "Weight (kg)") == [71]
    with pytest.raises(ac.AssessError, match="“lb”, but was in “kg”"):
        as_new_rows(tmp_path, SIZES, form("{} lb", range(60, 80)), "weight_kg")


@pytest.mark.parametrize(
    ("training", "new"),
    [
        ([2021, 2022] * 75, [2024] * 9),
        (np.arange(150) // 3, range(50, 100)),
        (["a", "b"] * 75, ["c"] * 9),
    ],
)
def test_a_test_file_may_come_from_later_or_elsewhere(training, new, tmp_path):
    assert as_test_file(tmp_path, training, new) == list(new)


def test_codes_and_labels_of_a_statistical_file_stand_for_each_other(tmp_path):
    labels = {"region": {1: "north", 2: "south"}, "mood": {1: "awful", 5: "great", 9: "refused"}}
    frame = pd.DataFrame({"region": [1, 2] * 75, "mood": [1, 2, 3, 4, 5] * 30, "y": ILL})
    pyreadstat.write_sav(frame, tmp_path / "train.sav", variable_value_labels=labels)
    run = ac.evaluate(tmp_path / "train.sav", "y", "lda", scheme=ac.HoldOut())
    new = pd.DataFrame({"region": [2, 1, 1], "mood": ["great", "3", "refused"]})
    inputs = ac.predict(run, new).scored.new.inputs.fillna(0)
    assert inputs.to_dict("list") == {"region": ["south", "north", "north"], "mood": [5, 3, 0]}


@pytest.fixture
def train(tmp_path):
    (tmp_path / "train.csv").write_bytes(file_of(SIZES, y=ILL))
    return tmp_path / "train.csv"


def cells_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))[1:]


@pytest.mark.parametrize(
    ("rows", "predicted"),
    [
        ("ann,60\nbob,90\ncy,70\nTotal,220", ["no", "yes", "no", ""]),
        ("ann,60\nbob,90\ncy,70\nAverage,73", ["no", "yes", "no", ""]),
        ("ann,60\nbob,90\nNorth total,150\ncy,70", ["no", "yes", "", "no"]),
        ("Total,90\nbob,90", ["", "yes"]),
    ],
)
def test_a_totals_row_comes_back_unscored_and_takes_no_place(rows, predicted, train, tmp_path):
    (new := tmp_path / "new.csv").write_text(f"name,x\n{rows}\n", encoding="utf-8")
    out, top = tmp_path / "out.csv", ["--best-threshold", "top=1", "--positive", "yes"]
    assert (
        json.loads(predict(train, new, out, *top).stdout)["prediction"]["rows"]
        == len(predicted) - 1
    )
    assert [row[2] for row in cells_of(out)] == predicted
    predict(train, new, out, "--totals-row", "keep", "--unlike-training", "accept")
    assert all(row[2] for row in cells_of(out))


def test_a_file_of_one_column_is_not_split_at_its_commas(train, tmp_path):
    (new := tmp_path / "new.csv").write_text("x\n60,5\n90,25\n70,5\n", encoding="utf-8")
    predict(train, new, tmp_path / "out.csv")
    assert [row[0] for row in cells_of(tmp_path / "out.csv")] == ["60,5", "90,25", "70,5"]


def test_a_workbooks_cells_come_back_as_they_were_written(train, tmp_path):
    book = openpyxl.Workbook()
    for row in [["x", "dose"], [61.234, 1.234], ["70,5", "1.2340"]]:
        book.active.append(row)
    book.save(new := tmp_path / "new.xlsx")
    predict(train, new, out := tmp_path / "out.csv")
    assert cells_of(out)[0][:3] == ["61.234", "1.234", "no"]
    assert cells_of(out)[1][:2] == ["70,5", "1.2340"]


def test_a_workbooks_cells_keep_their_types(train, tmp_path):
    own = [1.234, 5, 1e-7, 1234567890123, True, True, "007", "12", "False", "2024-05-06", "=1+1"]
    own += [datetime.datetime(2024, 1, 2), datetime.datetime(2024, 1, 2, 3, 4), datetime.time(9)]
    book = openpyxl.Workbook()
    for row in [[None, "x", "memo"], *([None, 60 + n, cell] for n, cell in enumerate(own))]:
        book.active.append(row)
    book.active["C12"].data_type = "s"
    book.save(new := tmp_path / "new.xlsx")
    predict(train, new, out := tmp_path / "out.xlsx")
    cells = openpyxl.load_workbook(out).active["B"][1:]
    assert [cell.value for cell in cells] == own
    assert "".join(cell.data_type for cell in cells) == "nnnnbbsssssddd"


@pytest.mark.parametrize("totals", [[], ["--totals-row", "drop"]])
def test_typed_cells_stay_in_their_rows_among_empty_ones(train, tmp_path, totals):
    own = [datetime.time(9, 30), None, "12", 1e20, None, 12, "end"]
    book = openpyxl.Workbook()
    book.active.append(["x", "memo"])
    for n, cell in enumerate(own):
        book.active.append([None if cell is None else 60 + n, cell])
    book.save(new := tmp_path / "new.xlsx")
    predict(train, new, out := tmp_path / "out.xlsx", *totals)
    cells = openpyxl.load_workbook(out).active["B"][1:]
    assert [cell.value for cell in cells] == (own[:-1] if totals else own)


def test_signs_alone_are_no_formula(train, tmp_path):
    (new := tmp_path / "new.csv").write_bytes(file_of([60] * 4, note=["-", "++", "-A1", "--1+1"]))
    predict(train, new, out := tmp_path / "out.csv")
    assert [row[1] for row in cells_of(out)] == ["-", "++", "'-A1", "'--1+1"]


def test_a_cell_too_long_for_excel_is_refused_and_not_cut(train, tmp_path):
    (new := tmp_path / "new.csv").write_bytes(file_of([60, 70], note=["a" * 32_768, "b"]))
    result = predict(train, new, out := tmp_path / "out.xlsx")
    assert result.exit_code == 2 and "“note”" in result.stderr
    prediction = ac.predict(ac.evaluate(train, "y", "lda", scheme=ac.HoldOut()), new)
    with pytest.raises(ac.AssessError, match="32,768"):
        ac.write_predictions(prediction, out)
    assert not out.exists()


@pytest.mark.parametrize("read", [as_new_rows, as_test_file])
def test_a_respelt_category_is_matched_and_a_different_one_is_not(tmp_path, read):
    known = ["full time", "1;3", "Zürich", "A-", "1-2", "a;b", "b;a", "x", "y", "z"] * 15
    new = ["Full-time", "3; 1", "Zurich", "A", "12", "a, b", *known]
    assert read(tmp_path, known, new)[:6] == ["full time", "1;3", "Zürich", "A", "12", "a, b"]


CITIES = ["New York", "Boston", "Austin"] * 50


@pytest.mark.parametrize(
    "new", [["NYC", "Boston", "Austin"] * 10, ["NY", "Boston", "Austin"], ["?"] * 5]
)
def test_an_abbreviated_category_or_an_empty_column_asks(tmp_path, new):
    with pytest.raises(ac.AssessError, match="“x”") as asked:
        as_new_rows(tmp_path, CITIES, new)
    assert len(as_new_rows(tmp_path, CITIES, new, **asked.value.choices[0].settings)) == len(new)


@pytest.mark.parametrize("new", [CITIES[:24] + ["Reno"] * 8, ["Boston"] * 28 + ["Reno", "Waco"]])
def test_truly_new_categories_are_scored(tmp_path, new):
    assert as_new_rows(tmp_path, CITIES, new) == new


def test_below_detection_is_the_same_value_as_in_training(tmp_path):
    training = [*(SIZES[:-2] - 70).clip(-20), -25, "BLQ"]
    assert as_new_rows(tmp_path, training, ["BLQ", 4]) == [-25, 4]
