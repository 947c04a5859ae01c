"""Every scheme keeps the same promises, and each its own."""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyClassifier
from sklearn.pipeline import make_pipeline

import assess_core as ac
from assess_core.experiment.schemes import SCHEMES, make_scheme
from assess_core.experiment.splitting import RowStructure

INPUTS = Path(__file__).parents[1] / "inputs"
STANDALONE = [key for key in SCHEMES if key != "test_file"]
FEW = {"samples": {"samples": 3}, "resampled": {"repeats": 3}}


def run(data="iris", scheme=None, **options):
    return ac.evaluate(data, learners="baseline", scheme=scheme, **options)


def validated(evaluation):
    return [test.tolist() for _, test in evaluation.splits]


def rows_given(table, scheme, **options):
    """For each split, the rows that a learner was fitted on and those that it then scored."""
    given = []

    class Recorder(DummyClassifier):
        def fit(self, x, y):
            given.append([x[:, 0].astype(int).tolist()])
            return super().fit(x, y)

        def predict_proba(self, x):
            given[-1].append(x[:, 0].astype(int).tolist())
            return super().predict_proba(x)

    model = make_pipeline(make_column_transformer(("passthrough", ["row"])), Recorder())
    table = table.assign(row=range(len(table)))
    evaluation = ac.evaluate(table, "class", model, scheme=scheme, include="row", **options)
    return evaluation, given


@pytest.mark.parametrize("key", STANDALONE)
def test_a_learner_gets_the_rows_that_the_evaluation_names_and_none_on_both_sides(key):
    evaluation, given = rows_given(ac.read("iris").frame[::3], make_scheme(key, **FEW.get(key, {})))
    assert not any(set(train) & set(test) for train, test in given)
    assert given == [[train.tolist(), test.tolist()] for train, test in evaluation.splits]
    assert [len(train) for train, _ in given] == evaluation.training_sizes.tolist()


@pytest.mark.parametrize("key", STANDALONE)
def test_a_learner_is_never_validated_on_a_group_that_it_was_fitted_on(key):
    table = ac.read("iris").frame.assign(bed=np.arange(150) // 5)
    _, given = rows_given(table, make_scheme(key, **FEW.get(key, {})), group="bed")
    assert given
    assert not any(set(table.bed[train]) & set(table.bed[test]) for train, test in given)


@pytest.mark.parametrize("key", STANDALONE)
def test_the_seed_settles_the_splits(key):
    scheme = make_scheme(key)
    first = validated(run(scheme=scheme, seed=1))
    assert validated(run(scheme=scheme, seed=1)) == first
    assert (validated(run(scheme=scheme, seed=2)) != first) == scheme.shuffled


def test_leave_one_out_does_not_hold_a_copy_of_all_rows_for_each_row():
    splits = ac.LeaveOneOut().split(RowStructure(np.arange(3000) % 2), None)
    assert len(pickle.dumps(splits)) < 200 * 3000
    assert splits[7].training_rows.tolist() == [row for row in range(3000) if row != 7]


@pytest.mark.parametrize("key", [key for key in STANDALONE if SCHEMES[key].stratified])
def test_sorted_iris_is_split_in_proportion(key):
    evaluation = run(scheme=make_scheme(key))
    for _, test in evaluation.splits:
        assert np.ptp(np.bincount(evaluation.truth[test], minlength=3)) <= 1


@pytest.mark.parametrize("key", STANDALONE)
@pytest.mark.parametrize("file", ["repeated_measures.csv", "duplicated_rows.csv"])
def test_a_group_or_a_copy_is_never_on_both_sides(key, file):
    table, grouped = pd.read_csv(INPUTS / file), file.startswith("repeated")
    unit = table.patient if grouped else table.astype(str).agg("|".join, axis=1)
    scheme = make_scheme(key, **FEW.get(key, {}))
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
        (lambda: run(scheme=5), "such as KFold"),
        (lambda: run(seed=-1), "from 0 to"),
        (
            lambda: run(scheme=ac.KFold(), test_data="iris", keep_overlap=True),
            "Leave out one of the two",
        ),
        (lambda: make_scheme("loo", folds=3), "has no folds"),
    ],
)
def test_an_impossible_setting_says_what_to_do(attempt, advice):
    with pytest.raises(ac.AssessError, match=advice):
        attempt()
