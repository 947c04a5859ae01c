"""Codes for a gap, error cells and values beyond a limit of detection."""

import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import assess_core as ac
from assess_core.cli import assess
from assess_core.data.reading.bundled import BUNDLED
from assess_core.data.reading.files import ReadOptions, read_table, table_from_frame
from assess_core.data.roles import Roles
from assess_core.data.training.dataset import make_dataset


def read(columns, **options):
    text = pd.DataFrame(columns).assign(y="a").to_csv(index=False, sep=";")
    return read_table(text.encode(), options=ReadOptions(**options))


@pytest.mark.parametrize(
    "missing", ["age=99", " AGE = 99 ; none", ["age=99"], {"age": 99}, {"age": [98, 99]}]
)
def test_a_mark_can_apply_to_one_column(missing):
    columns = {"age": ["20", "99", "99,0"], "pulse": [99, 70, 99]}
    assert read(columns, missing=missing).frame.count().tolist() == [1, 3, 3]
    frame = pd.DataFrame({"age": [20, 99], "pulse": [99, 70]})
    assert table_from_frame(frame, options=ReadOptions(missing=missing)).frame["age"].count() == 1


def test_a_mark_for_an_unknown_column_is_pointed_out_unless_it_is_a_cell():
    columns = {"age": [20, 99], "note": ["a=b", "c"]}
    assert "no column “pulse”" in read(columns, missing="pulse=99").notices[0].text
    with pytest.raises(ac.AssessError, match="no column “aeg”") as question:
        read(columns, missing="aeg=99")
    assert read(columns, **question.value.choices[0].settings).frame["age"].count() == 1
    table = read(columns, missing="a=b")
    assert (table.frame["note"].count(), table.notices) == (1, ())


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        (range(150, 300, 5), [-999]),
        (range(0, 90_000, 3000), [-99]),
        (range(-30, 30), [-999, 9999]),
        (range(18, 90), [998, 999]),
        (range(18, 70), [99] * 8),
        (range(18, 90), [-1]),
        (range(40), [-1] * 5),
        ([1, 2, 3, 4] * 5, [9] * 5),
        ([0, 1] * 9, [-9] * 2),
    ],
)
def test_a_code_apart_from_the_other_values_is_a_gap_until_that_is_undone(values, codes):
    columns = {"x": [*codes, *values]}
    for table in (read(columns), ac.read(pd.DataFrame(columns)).table):
        assert table.frame["x"].dropna().tolist() == list(values)
        assert table.written["x"].tolist() == list(map(str, columns["x"]))
    (undo,) = table.notices[0].choices
    kept = read(columns, **undo.settings)
    assert (kept.frame["x"].tolist(), kept.notices) == (columns["x"], ())


def test_one_line_speaks_for_all_the_columns_that_are_inputs():
    scale = [1, 2, 3, 4, 9] * 6
    frame = pd.DataFrame({"a": scale[::-1], "b": sorted(scale), "c": scale[::-1], "y": scale})
    data = make_dataset(ac.read(frame).table, Roles(exclude=("c",), include=("a",)))
    assert [n.columns for n in data.notices if n.kind == "missing_code"] == [("a", "b")]


@pytest.mark.parametrize(
    "values",
    [
        [*range(60, 100)] * 3,
        [*range(-999, 999, 7)],
        [*range(10)] * 3,
        [88, 99, 999] * 3,
        [-1, 1] * 9,
        [-1, 0, 1, 2] * 9,
        [*range(-1, 30)] * 4,
        [92, 95, 99] * 9,
        [*range(40), 99],
        [0] * 20 + [*range(80, 140)],
    ],
)
def test_ordinary_values_are_no_codes(values):
    assert not read({"x": values}).notices


def test_no_bundled_data_set_is_suspected():
    assert [n for key in BUNDLED for n in ac.read(key).table.notices] == []


@pytest.mark.parametrize(
    "error", ["#N/A", "#DIV/0!", "#NV", "#¡VALOR!", "#NOM?", "#ДЕЛ/0!", "#N/B", "Err:502", "#####"]
)
def test_error_cells_are_gaps_and_their_columns_are_named(error):
    table = read({"x": [1, error, 2], "tag": ["#1", "#FFF", error]})
    assert table.frame.count().tolist() == [2, 2, 3]
    assert table.kinds["x"] == "number"
    assert [(n.columns, n.values) for n in table.notices] == [
        (("x",), (error,)),
        (("tag",), (error,)),
    ]


@pytest.mark.parametrize(("low", "high"), [("<5", ">100"), ("< 5,0", "≥100"), ("<=5", "> 100")])
def test_values_beyond_a_limit_keep_their_order(low, high):
    cells = [*[low] * 20, 5, 6, 7, 50, 100, high]
    table = read({"crp": cells})
    np.testing.assert_array_equal(
        table.frame["crp"].rank(method="dense"), [1] * 20 + [*range(2, 8)]
    )
    assert [(n.kind, n.columns) for n in table.notices] == [("censored", ("crp",))]
    assert read({"crp": cells}, missing=f"crp={low}").frame["crp"].count() == 6


def test_probabilities_beyond_a_limit_stay_probabilities():
    values = read({"p": ["<0.001", 0.001, 0.25, 0.5, 0.75, 0.99, ">0.99"]}).frame["p"]
    assert values.is_monotonic_increasing
    assert values.is_unique
    assert values.between(0, 1).all()


def test_a_columns_mark_reaches_the_command_its_study_and_its_script(tmp_path):
    file, study, script = (tmp_path / name for name in ("lab.csv", "lab.assess", "lab.py"))
    levels = [-999, 99, 99, *range(10, 37)]
    table = pd.DataFrame(
        {"truth": ["yes", "no"] * 15, "a": levels, "b": [1, 2, 3, 77, *levels[4:]]}
    )
    table.to_csv(file, index=False)
    marks = ["--missing", "a=-999", "--missing", "b=77", "--missing", "b=99"]
    for arguments in (["predictions", file, *marks, "--save", study], ["open", study]):
        result = CliRunner().invoke(
            assess, list(map(str, [*arguments, "--json", "--script", script]))
        )
        assert json.loads(result.stdout)["rows"] == 28
        assert "a=-999;b=77;b=99" in script.read_text("utf-8")


@pytest.mark.parametrize("word", ["<LOD", "< LLOQ", "BLQ", "undetectable", "Not detected"])
@pytest.mark.parametrize(("name", "first", "end"), [("crp", 3, 0), ("log", -3, -3), ("Ct", 3, 9)])
def test_words_for_below_detection_are_the_least(word, name, first, end):
    columns = {name: [first, 5, 6, 7, 8, 9, *[word] * 8]}
    table = read(columns)
    assert table.frame[name].tolist() == [first, 5, 6, 7, 8, 9, *[end] * 8]
    (notice,) = table.notices
    assert read(columns, **notice.choices[0].settings).frame[name].count() == 6


def test_detected_or_not_stays_a_category():
    table = read({"a": ["detected", "not detected"] * 5, "b": ["not detected"] * 10})
    assert set(table.kinds.values()) == {"category"}
