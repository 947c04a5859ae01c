"""Every scheme keeps the same promises, and each its own."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import assess_core as ac
from assess_core.experiment.schemes import SCHEMES, make_scheme

INPUTS = Path(__file__).parents[1] / "inputs"
STANDALONE = [key for key in SCHEMES if key != "test_file"]
GROUPABLE = [key for key in STANDALONE if key != "time"]


def run(data="iris", scheme=None, **options):
    return ac.evaluate(data, learners="baseline", scheme=scheme, **options)


def validated(evaluation):
    return [test.tolist() for _, test in evaluation.splits]


@pytest.mark.parametrize("key", STANDALONE)
def test_no_split_trains_on_its_validation_rows_and_the_seed_settles_them(key):
    scheme = make_scheme(key)
    evaluation = run(scheme=scheme, seed=1)
    assert [len(train) for train, _ in evaluation.splits] == evaluation.training_sizes.tolist()
    assert not any(set(train) & set(test) for train, test in evaluation.splits)
    assert validated(run(scheme=scheme, seed=1)) == validated(evaluation)
    assert (validated(run(scheme=scheme, seed=2)) != validated(evaluation)) == scheme.shuffled


@pytest.mark.parametrize("key", [key for key in STANDALONE if SCHEMES[key].shuffled])
def test_sorted_iris_is_split_in_proportion(key):
    evaluation = run(scheme=make_scheme(key))
    for _, test in evaluation.splits:
        assert np.ptp(np.bincount(evaluation.truth[test], minlength=3)) <= 1


@pytest.mark.parametrize("key", GROUPABLE)
@pytest.mark.parametrize("file", ["repeated_measures.csv", "duplicated_rows.csv"])
def test_a_group_or_a_copy_is_never_on_both_sides(key, file):
    table, grouped = pd.read_csv(INPUTS / file), file.startswith("repeated")
    unit = table.patient if grouped else table.astype(str).agg("|".join, axis=1)
    scheme = make_scheme(key, **({"samples": 3} if key == "samples" else {}))
    for train, test in run(INPUTS / file, scheme, group="patient" if grouped else None).splits:
        assert not set(unit[train]) & set(unit[test])


def test_each_repeat_validates_every_row_once():
    folds = validated(run(scheme=ac.KFold(folds=4, repeats=2)))
    for repeat in (folds[:4], folds[4:]):
        assert sorted(np.concatenate(repeat)) == list(range(150))
    assert folds[:4] != folds[4:]


def test_the_hold_out_is_70_30():
    ((train, test),) = run(scheme=ac.HoldOut()).splits
    assert (len(train), len(test)) == (105, 45)


def test_independent_samples_share_no_row():
    samples = [{*train, *test} for train, test in run(scheme=ac.IndependentSamples(5)).splits]
    assert sum(map(len, samples)) == len(set().union(*samples)) == 150


def test_a_column_can_name_the_samples():
    table = ac.read("iris").frame.assign(site=list("xyz") * 50)
    evaluation = run(table, target="class", sample="site")
    assert [set(table.site[[*a, *b]]) for a, b in evaluation.splits] == [{"x"}, {"y"}, {"z"}]
    assert "site" not in evaluation.features


def test_later_rows_are_validated_and_one_day_is_never_split():
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(150) * 7 % 13, "D")
    table = ac.read("iris").frame.assign(day=days)
    ((train, test),) = run(table, target="class", order="day").splits
    assert days[train].max() < days[test].min()
    assert 45 <= len(test) < 45 + 12


def test_a_test_file_is_validated_whole():
    flowers = ac.read("iris").frame
    evaluation = run(flowers[::2], test_data=flowers[1::6].iloc[:, ::-1])
    assert validated(evaluation) == [list(range(75, 100))]


def test_a_class_of_one_row_stays_in_training():
    table = ac.read("iris").frame.astype({"class": str})
    table.loc[0, "class"] = "hybrid"
    assert all(0 in train for train, _ in run(table, ac.RepeatedHoldOut(repeats=10)).splits)


@pytest.mark.parametrize(
    ("attempt", "advice"),
    [
        (lambda: ac.KFold(folds=1), "from 2 to 1,000"),
        (lambda: ac.KFold(folds=2.5), "a whole number"),
        (lambda: ac.HoldOut(test_share=30), "from 0.01 to 0.95"),
        (lambda: run(scheme=ac.KFold(151)), "150 or fewer"),
        (lambda: run(scheme=ac.IndependentSamples(50)), "Use fewer samples"),
        (lambda: run(scheme="kfold"), "such as KFold"),
        (lambda: run(seed=-1), "from 0 to"),
        (lambda: run(scheme=ac.KFold(), test_data="iris"), "Leave out one of the two"),
        (lambda: make_scheme("loo", folds=3), "has no folds"),
    ],
)
def test_an_impossible_setting_says_what_to_do(attempt, advice):
    with pytest.raises(ac.AssessError, match=advice):
        attempt()
