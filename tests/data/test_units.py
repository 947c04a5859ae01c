"""Units and currencies beside numbers, and digits that are no numbers."""

import numpy as np
import pandas as pd
import pytest

import assess_core as ac
from assess_core.data.reading.files import ReadOptions, read_table, table_from_frame
from assess_core.data.roles import Roles
from assess_core.data.scores.reading import make_score_table
from assess_core.data.training.dataset import make_dataset

NUMBERS = [50 + (7 * step) % 23 + step / 2 for step in range(30)]


def read(cells, **options):
    rows = range(len(cells))
    columns = {"x": cells, "z": [row % 7 for row in rows], "y": ["ab"[row % 2] for row in rows]}
    text = pd.DataFrame(columns).to_csv(index=False)
    return read_table(text.encode(), options=ReadOptions(**options))


def written(usual, other):
    """Every third number is written in the other way."""
    return [(usual if place % 3 else other).format(n) for place, n in enumerate(NUMBERS)]


@pytest.mark.parametrize(
    ("usual", "other"),
    [
        ("{} kg", "{} lb"),
        ("{}cm", "{}in"),
        ("${}", "€{}"),
        ("{} EUR", "{} SEK"),
        ("{} mmol/mol", "{}%"),
        ("{} bushels", "{} pecks"),
        ("{}", "{} lb"),
    ],
)
def test_a_used_column_that_mixes_units_asks_and_either_answer_settles_it(usual, other):
    table = read(cells := written(usual, other))
    with pytest.raises(ac.AssessError, match="“x” mixes units") as question:
        make_dataset(table)
    assert list(make_dataset(table, Roles(exclude=("x",))).kinds) == ["z"]
    kept, gapped = (
        make_dataset(read(cells, **c.settings)).features["x"] for c in question.value.choices
    )
    assert (kept.count(), kept[1]) == (30, NUMBERS[1])
    assert gapped.dropna().tolist() == [n for place, n in enumerate(NUMBERS) if place % 3]


@pytest.mark.parametrize(
    ("usual", "other"),
    [
        ("{} lbs", "{} Pound"),
        ("${}", "{} USD"),
        ("{} µmol/L", "{} umol/l"),
        ("{} kg", "{}"),
        ("{} m2", "{} m²"),
        ("{}", "€{}"),
    ],
)
def test_two_ways_to_write_one_unit_are_no_question(usual, other):
    assert make_dataset(read(written(usual, other))).features["x"].tolist() == NUMBERS


def test_a_bare_number_among_percentages_is_one_too():
    np.testing.assert_allclose(read(written("{}%", "{}")).frame["x"], np.divide(NUMBERS, 100))


@pytest.mark.parametrize(
    "cells",
    [
        ["6 months", "1 year", "2 years"] * 10,
        ["1st", "2nd", "3rd", *(f"{n}th" for n in range(4, 16))] * 3,
        [f"{row}{seat}" for row in range(1, 9) for seat in "ABCD"] * 3,
    ],
)
def test_categories_with_a_number_in_them_stay_categories(cells):
    table = read(cells)
    assert (table.frame["x"].tolist(), table.notices) == (cells, ())


def test_scores_in_two_units_are_not_ranked():
    rows = "".join(
        f"set {n},{n}.5 s,{n}00 ms\n" if n % 3 else f"set {n},{n}0 ms,{n} ms\n"
        for n in range(1, 14)
    )
    with pytest.raises(ac.AssessError, match="“a” mixes units"):
        make_score_table(read_table(f"data,a,b\n{rows}".encode()))


@pytest.mark.parametrize(
    ("cells", "number"),
    [(["01040", "10301", "04101"] * 8, 1040), (["1,3", "1", "2", "3", "2,3", "1,2"] * 4, 1.3)],
)
def test_postcodes_and_ticked_boxes_are_categories_unless_that_is_undone(cells, number):
    data = make_dataset(table := read(cells), Roles(include=("x",)))
    assert data.features["x"].tolist() == cells
    (undo,) = next(each.choices for each in data.notices if each.columns == ("x",))
    assert make_dataset(table, Roles(include=("x",), **undo.settings)).features["x"][0] == number


@pytest.mark.parametrize(
    "cells",
    [
        ["1", "1,5", "2", "2,5", "3", "3,5", "4", "4,5", "5"] * 3,
        ["1", "1,3", "1,7", "2", "2,3", "2,7", "3", "3,3"] * 3,
        [f"{age:03}" for age in range(18, 80)] * 3,
    ],
)
def test_half_steps_grades_and_padded_amounts_stay_numbers(cells):
    assert read(cells).frame["x"].tolist() == [float(cell.replace(",", ".")) for cell in cells]


def test_a_long_word_after_a_number_is_no_unit():
    frame = pd.DataFrame({"short": "kilograms", "long": "hospitalisations"}, range(1, 30))
    table = table_from_frame(frame.apply(lambda words: words.index.astype(str) + " " + words))
    assert table.kinds["short"] == "number" and table.kinds["long"] != "number"
