"""Assess against WEKA's published figures and against scikit-learn on the same splits."""

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.ensemble import AdaBoostClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import MissingIndicator, SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_validate
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import assess_core as ac
from assess_core.stats.metrics import METRICS

# WEKA 3.6.14, 10-fold cross-validation with seed 1.
WEKA = {
    "ionosphere": {"stump": 0.826, "adaboost": 0.923},
    "iris": {"stump": 0.667, "adaboost": 0.940},
}
SCORERS = {
    "accuracy": "accuracy",
    "f1": "f1",
    "auc": "roc_auc",
    "balanced_accuracy": "balanced_accuracy",
    "mcc": "matthews_corrcoef",
    "average_precision": "average_precision",
}


def fold_scores(evaluation, name, metric="accuracy"):
    return ac.summarize(evaluation).estimate(name, METRICS[metric]).by_split


def scaled(model):
    return make_pipeline(SimpleImputer(strategy="median"), StandardScaler(), model)


@pytest.mark.parametrize("data", WEKA)
def test_boosting_beats_the_stump_as_it_does_in_weka(data):
    learners = {name: name for name in ("adaboost", "stump", "tree")}
    findings = ac.summarize(ac.evaluate(data, learners=learners, scheme=ac.KFold(10)))
    for name, accuracy in WEKA[data].items():
        assert findings.score(name).value == pytest.approx(accuracy, abs=0.03)
    assert findings.verdicts[0].winner == "adaboost"


@pytest.mark.parametrize(
    ("spec", "model"),
    [
        ("logistic", LogisticRegression(max_iter=1000, solver="lbfgs")),
        ("knn", KNeighborsClassifier()),
        ("svm", SVC()),
        ("tree", DecisionTreeClassifier(random_state=3)),
        ("adaboost:n_estimators=7", AdaBoostClassifier(n_estimators=7, random_state=3)),
    ],
)
def test_fold_scores_equal_cross_validate(spec, model):
    evaluation = ac.evaluate("ionosphere", learners={"m": spec}, scheme=ac.KFold(4), seed=3)
    x, is_bad = evaluation.data[list(evaluation.features)], (evaluation.truth == 0).astype(int)
    peer = cross_validate(
        scaled(model), x, is_bad, cv=evaluation.splits, scoring=SCORERS, return_train_score=True
    )
    for metric in SCORERS:
        assert fold_scores(evaluation, "m", metric) == pytest.approx(peer[f"test_{metric}"]), metric
    assert evaluation.learners[0].training_error == pytest.approx(1 - peer["train_accuracy"])


def test_the_folds_are_scikit_learns_stratified_ones():
    evaluation = ac.evaluate("iris", learners="baseline", scheme=ac.KFold(10), seed=7)
    peer = StratifiedKFold(10, shuffle=True, random_state=7).split(
        evaluation.data[list(evaluation.features)], evaluation.truth
    )
    assert [test.tolist() for _, test in evaluation.splits] == [test.tolist() for _, test in peer]


def mixed_table(rows=90):
    rng = np.random.default_rng(1)
    label = rng.choice(["low", "mid", "high"], rows)
    size = rng.normal((label == "high") * 1.5)
    size[rng.random(rows) < 0.2] = np.nan
    words = [" ".join(rng.choice(["red", "tall", "wet", "old", each], 3)) for each in label]
    soil = np.where(rng.random(rows) < 0.5, label, rng.choice(["clay", "sand"], rows))
    return pd.DataFrame({"size": size, "soil": soil, "notes": words, "label": label})


def test_gaps_categories_and_words_equal_a_pipeline():
    table = mixed_table()
    evaluation = ac.evaluate(table, "label", {"m": "logistic"}, scheme=ac.KFold(3), text="notes")
    words = TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True)
    columns = make_column_transformer(
        (make_pipeline(SimpleImputer(strategy="median"), StandardScaler()), ["size"]),
        (OneHotEncoder(handle_unknown="ignore"), ["soil"]),
        (MissingIndicator(), ["size"]),
        (make_pipeline(words, FunctionTransformer(lambda x: 3 * x)), "notes"),
    )
    pipeline = make_pipeline(columns, LogisticRegression(max_iter=1000, solver="lbfgs"))
    peer = cross_validate(
        pipeline, table, table.label, cv=evaluation.splits, scoring="neg_log_loss"
    )
    assert fold_scores(evaluation, "m", "log_loss") == pytest.approx(-peer["test_score"], rel=1e-3)


def test_a_pipeline_that_names_columns_gets_the_columns():
    table = mixed_table()
    columns = make_column_transformer((OneHotEncoder(handle_unknown="ignore"), ["soil"]))
    pipeline = make_pipeline(columns, LogisticRegression(class_weight={"low": 3}))
    evaluation = ac.evaluate(table, "label", {"m": pipeline}, scheme=ac.KFold(3))
    peer = cross_validate(pipeline, table, table.label, cv=evaluation.splits)
    assert fold_scores(evaluation, "m") == pytest.approx(peer["test_score"])


@pytest.mark.parametrize(
    ("tuning", "scoring"),
    [
        (ac.Tuning(), "accuracy"),
        (ac.Tuning(metric="f1", positive="g"), "f1"),
        (ac.Tuning(metric="auc"), "roc_auc"),
    ],
)
def test_nested_tuning_equals_grid_search(tuning, scoring):
    spec = {"m": "svm:C=0.03,0.3,30"}
    evaluation = ac.evaluate("ionosphere", learners=spec, scheme=ac.KFold(3), seed=5, tuning=tuning)
    inner = StratifiedKFold(5, shuffle=True, random_state=5)
    search = GridSearchCV(scaled(SVC()), {"svc__C": [0.03, 0.3, 30]}, cv=inner, scoring=scoring)
    peer = cross_validate(
        search,
        evaluation.data[list(evaluation.features)],
        evaluation.truth,
        cv=evaluation.splits,
        scoring="accuracy",
        return_estimator=True,
    )
    ours = evaluation.learners[0].search
    assert ours.chosen.tolist() == [each.best_index_ for each in peer["estimator"]]
    inner_scores = np.array([each.cv_results_["mean_test_score"] for each in peer["estimator"]])
    assert ours.inner_scores == pytest.approx(inner_scores)
    assert fold_scores(evaluation, "m") == pytest.approx(peer["test_score"])


def test_the_curve_by_rounds_equals_separate_fits():
    learners = {count: f"adaboost:n_estimators={count}" for count in (1, 4, 9)}
    evaluation = ac.evaluate("ionosphere", learners=learners, scheme=ac.KFold(3))
    curve = evaluation.learner("9").rounds_curve
    for count in (1, 4):
        errors = fold_scores(evaluation, str(count), "error")
        assert curve.validation_error[:, count - 1] == pytest.approx(errors)
