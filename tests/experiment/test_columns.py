"""Columns for one learner, and class weights."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import assess_core as ac
from assess_core.experiment.plan import make_plan
from assess_core.experiment.sources import as_source

ODD = ["Blood Pressure", "ratio: a", "dose, mg", "CD4+ count", 'size "x"', "a", "b", "a+b", "C"]


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(150, 3)), columns=["age", "marker", "weight"])
    frame["ill"] = (frame.age + frame.marker + rng.normal(size=150) > 1.3).astype(int)
    return frame


@pytest.fixture(scope="module")
def odd():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(40, len(ODD))), columns=ODD)
    return as_source(frame.assign(same=1, y=[0, 1] * 20))


def test_each_learner_equals_a_run_on_its_columns_alone_with_the_same_folds(table):
    mixed = table.assign(site=["n", "s", "e"] * 50, weight=table.weight.mask(table.weight > 1))
    specs = ["logistic:C=0.01,1:without=marker", "logistic:only=site+weight:C=0.01,1", "logistic"]
    run = ac.evaluate(mixed, "ill", specs, scheme=ac.KFold(3))
    for result, dropped in zip(run.learners, (["marker"], ["age", "marker"]), strict=False):
        alone = ac.evaluate(
            mixed.drop(columns=dropped), "ill", "logistic:C=0.01,1", scheme=ac.KFold(3)
        )
        np.testing.assert_array_equal(result.scores, alone.learners[0].scores)
    assert [each.name for each in run.learners] == [
        "Logistic regression (tuned, without marker)",
        "Logistic regression (tuned, only weight and site)",
        "Logistic regression",
    ]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("only=blood_pressure", ["Blood Pressure"]),
        ("ONLY = Blood Pressure + a", ["Blood Pressure", "a"]),
        ("only=ratio: a:C=3", ["ratio: a"]),
        ("C=3,only=dose, mg:tune", ["dose, mg"]),
        ("only=CD4+ count+C", ["CD4+ count", "C"]),
        ('only=size "x"', ['size "x"']),
        ('only="a+b"', ["a+b"]),
        ('only="a"+"b"', ["a", "b"]),
        ("only=a:only=C", ["a", "C"]),
        ("only=2", ["ratio: a"]),
    ],
)
def test_odd_names_are_found_and_the_spec_reads_back(odd, typed, meant):
    (learner,) = make_plan(odd, f"logistic:{typed}").learners
    assert list(learner.columns.names) == meant
    (again,) = make_plan(odd, learner.spec).learners
    assert (again.columns, again.values) == (learner.columns, learner.values)


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("without=height", "no column “height”"),
        ("without=a+height", "no column “height”"),
        ("only=a+b", "more than one way"),
        ("without=y", "“y” is not an input .it is the class column"),
        ("only=same", "“same” is not an input"),
        ("only=", "Name a column"),
        ("only=a:without=b", "not both"),
        ("without=" + "+".join(map(str, range(1, len(ODD) + 1))), "no column left"),
    ],
)
def test_a_choice_that_cannot_be_met_is_refused_before_the_run(odd, typed, said):
    with pytest.raises(ac.AssessError, match=said):
        ac.evaluate(odd, learners=f"logistic:{typed}")


def test_a_model_trained_on_all_rows_needs_its_own_columns_alone(table):
    run = ac.evaluate(table, learners="logistic:without=weight", scheme=ac.HoldOut())
    x = table[["age", "marker"]]
    peer = make_pipeline(StandardScaler(), LogisticRegression()).fit(x, table.ill)
    np.testing.assert_allclose(
        ac.predict(run, x).frame.iloc[:, -2:], peer.predict_proba(x), atol=1e-6
    )


@pytest.mark.parametrize(
    ("spec", "peer"),
    [
        ("logistic", LogisticRegression()),
        ("svm", SVC()),
        ("stump", DecisionTreeClassifier(max_depth=1, random_state=0)),
        ("tree:max_depth=3", DecisionTreeClassifier(max_depth=3, random_state=0)),
        ("forest:n_estimators=5", RandomForestClassifier(5, random_state=0)),
        (
            "boosting:n_estimators=5",
            HistGradientBoostingClassifier(max_iter=5, max_depth=3, min_samples_leaf=5),
        ),
    ],
)
def test_class_weights_equal_scikit_learns(table, spec, peer):
    run = ac.evaluate(table, "ill", [f"{spec}:class_weight=balanced", spec], scheme=ac.KFold(3))
    pipeline = make_pipeline(StandardScaler(), peer.set_params(class_weight="balanced"))
    expected = cross_val_predict(pipeline, table.drop(columns="ill"), table.ill, cv=run.splits)
    weighted, plain = run.learners
    np.testing.assert_array_equal(weighted.predicted, expected[run.rows])
    assert (weighted.predicted != plain.predicted).any()
    assert "balanced class weights" in weighted.name


def test_tuning_from_one_boosted_fit_keeps_each_candidates_weights(table):
    def inner_scores(spec):
        run = ac.evaluate(table, "ill", spec, scheme=ac.HoldOut(), tuning=ac.Tuning(folds=2))
        return run.learners[0].search.inner_scores[0]

    together = inner_scores("boosting:n_estimators=2,6:class_weight=no,balanced")
    apart = [inner_scores(f"boosting:n_estimators={n}:class_weight=none,balanced") for n in (2, 6)]
    np.testing.assert_allclose(together, np.concatenate(apart))
    assert together[0] != together[1]
