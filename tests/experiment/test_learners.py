"""Every entry of the table of learners, and the ways to ask for one."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LinearRegression

import assess_core as ac
from assess_core.experiment.learners.catalogue import LEARNERS
from assess_core.experiment.learners.learner import parse_learner

INPUTS = Path(__file__).parents[1] / "inputs"


@pytest.mark.parametrize("key", LEARNERS)
def test_every_learner_copes_with_categories_and_a_rare_class(key):
    evaluation = ac.evaluate(INPUTS / "rare_class.csv", learners=key, scheme=ac.KFold(2))
    (result,), findings = evaluation.learners, ac.summarize(evaluation)
    assert result.scores.shape == (120, 4)
    if result.probabilities:
        assert result.scores.sum(1) == pytest.approx(1)
    assert (findings.score(result.name).value > 0.42) == (key != "baseline")


@pytest.mark.parametrize(
    "key",
    [
        key
        for key, kind in LEARNERS.items()
        if len(kind.parameters) > ("class_weight" in kind.by_key)
    ],
)
def test_every_learner_with_settings_offers_a_grid_that_reads_back(key):
    learner = parse_learner(f"{key}:tune")
    assert len(learner.candidates) > 1
    assert parse_learner(learner.spec).candidates == learner.candidates
    assert len({repr(learner.build(each, 0)) for each in learner.candidates}) == len(
        learner.candidates
    )


@pytest.mark.parametrize(
    "spec", ["svm:C=1,10:kernel=linear", "SVM: c=1, 10, kernel=Linear", "svm:kernel=linear;C=1,10"]
)
def test_settings_can_be_spelt_in_several_ways(spec):
    found = [(each["C"], each["kernel"]) for each in parse_learner(spec).candidates]
    assert found == [(1, "linear"), (10, "linear")]


def test_the_same_learner_twice_gets_two_names():
    run = ac.evaluate("iris", learners=["lda", "lda", "knn:n_neighbors=1"], scheme=ac.HoldOut())
    assert [each.name for each in run.learners] == ["LDA", "LDA 2", "k-NN (k = 1)"]


def test_a_learner_that_fails_is_reported_and_the_others_finish():
    learners = {
        "greedy": "knn:n_neighbors=500",
        "line": LinearRegression(),
        "a": "lda",
        "b": "stump",
    }
    record = ac.summarize(ac.evaluate("iris", learners=learners, scheme=ac.KFold(3))).to_dict()
    assert [each["failure"] is None for each in record["learners"]] == [False, False, True, True]
    assert "more neighbours than the 100 training rows" in record["notices"][0]["text"]
    assert [(verdict["a"], verdict["b"]) for verdict in record["verdicts"]] == [("a", "b")]


def test_a_value_that_cannot_be_fitted_is_passed_over_in_tuning():
    run = ac.evaluate("iris", learners="knn:n_neighbors=500,3", scheme=ac.KFold(3))
    assert run.learners[0].search.chosen.tolist() == [1, 1, 1]


def test_the_users_classifier_is_seeded_and_left_unfitted():
    mine = RandomForestClassifier(n_estimators=3)
    first, second = (ac.evaluate("iris", learners=mine, scheme=ac.HoldOut()) for _ in range(2))
    assert np.array_equal(first.learners[0].scores, second.learners[0].scores)
    assert mine.random_state is None and not hasattr(mine, "classes_")


def test_an_evaluation_cannot_be_changed():
    run = ac.evaluate("iris", learners="lda", scheme=ac.HoldOut())
    with pytest.raises(ValueError, match="read-only"):
        run.learners[0].predicted[0] = 1


def test_the_curve_by_size_ends_at_the_real_result():
    run = ac.evaluate(
        "iris", learners={"m": "knn:n_neighbors=15"}, scheme=ac.KFold(3), size_curves=True
    )
    curve = run.learners[0].size_curve
    assert curve.steps[-1] == 100 and (np.diff(curve.steps) > 0).all()
    assert np.isnan(curve.validation_error[:, 0]).all()  # fewer than 15 rows
    assert curve.validation_error[:, -1].mean() == pytest.approx(
        ac.summarize(run).score("m", "error").value
    )


@pytest.mark.parametrize(
    ("learners", "advice"),
    [
        ("xgboost", "Choose from: baseline, stump"),
        ("tree:depth=3", "one of: max_depth"),
        ("baseline:max_depth=3", "no settings"),
        ("knn:n_neighbors=0", "a whole number from 1"),
        ("svm:C=__import__('os')", "Give a number"),
        ("knn:n_neighbors=900", "choose another learner"),
        ([], "from 1 to 30 learners"),
        (RandomForestClassifier, "an instance"),
    ],
)
def test_a_wrong_learner_says_what_to_do(learners, advice):
    with pytest.raises(ac.AssessError, match=advice):
        ac.evaluate("iris", learners=learners, scheme=ac.HoldOut())


@pytest.mark.parametrize("labels", [(False, True), (0, 1), ("no", "yes")])
def test_the_users_classifier_can_name_the_labels(labels):
    table = pd.DataFrame({"x": np.random.default_rng(0).normal(size=40), "y": list(labels) * 20})
    mine = DummyClassifier(strategy="constant", constant=labels[1])
    findings = ac.summarize(ac.evaluate(table, "y", {"m": mine}, scheme=ac.KFold(2)))
    assert findings.contingency("m") == [[0, 20], [0, 20]]
