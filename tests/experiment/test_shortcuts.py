"""Every quick way gives what plain scikit-learn gives."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.ensemble import AdaBoostClassifier
from sklearn.metrics import roc_auc_score, roc_curve
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_limits

import assess_core as ac
from assess_core.experiment.learners import shortcuts
from assess_core.experiment.learners.catalogue import LEARNERS
from assess_core.experiment.learners.learner import parse_learner
from assess_core.experiment.tuning import candidate_outputs
from assess_core.stats import roc

STUMP = DecisionTreeClassifier(max_depth=1)


@pytest.fixture(autouse=True, scope="module")
def one_thread():
    """As in a worker."""
    with threadpool_limits(1):
        yield


def sample(kind, columns, seed):
    """Training rows, their classes among 0 to 2, and new rows."""
    rng = np.random.default_rng(seed)
    x, y = rng.normal(size=(100, columns)), rng.integers(0, 3, 100)
    if kind == "grid":  # most distances tie
        x = x.round() / 3
    elif kind == "copies":  # rounding alone tells these distances apart
        x = x[rng.integers(0, 30, 100)] * 30 + 200 + rng.normal(size=x.shape) * 1e-9
    elif kind == "separable":  # boosting is over after one round
        y = (x[:, 0] > 0).astype(int)
    elif kind == "class missing":
        y = 2 * (y > 0)
    elif kind == "nothing to learn":  # boosting gives up in its second round
        x, y = np.zeros_like(x), (np.arange(100) % 4 == 0).astype(int)
    return x[:70], y[:70], x[70:]


KINDS = ("smooth", "grid", "copies", "separable", "class missing", "nothing to learn")
SPECS = (
    "knn:n_neighbors=1,2,4,7,34,69,70,71",
    "knn:n_neighbors=3,1:weights=distance,uniform",
    "adaboost:n_estimators=8,1,3:learning_rate=1,10",
    "boosting:n_estimators=1,3",
)


@pytest.mark.filterwarnings("ignore::UserWarning", "ignore::RuntimeWarning")
@pytest.mark.parametrize("columns", [2, 20])  # a tree of neighbours, and brute force
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("spec", SPECS)
def test_one_fit_for_many_values_answers_as_a_fit_for_each(monkeypatch, spec, kind, columns):
    learner, (x, y, new) = parse_learner(spec), sample(kind, columns, seed=columns)
    quick = candidate_outputs(learner, x, y, new, 3, seed=0)
    monkeypatch.setitem(LEARNERS, learner.kind_key, replace(learner.kind, shortcut=None))
    plain = candidate_outputs(learner, x, y, new, 3, seed=0)
    assert [each is None for each in quick] == [each is None for each in plain]
    assert any(plain)
    for ours, theirs in zip(filter(None, quick), filter(None, plain), strict=True):
        np.testing.assert_array_equal(ours.predicted, theirs.predicted)
        np.testing.assert_allclose(ours.scores, theirs.scores, rtol=1e-12)


@pytest.mark.parametrize(("kind", "vouched"), [("smooth", True), ("grid", False)])
def test_one_neighbour_search_serves_unless_ties_could_change_a_vote(kind, vouched):
    answers = shortcuts.by_neighbours(KNeighborsClassifier, [1, 3, 9], *sample(kind, 2, seed=0))
    assert [each is not None for each in answers] == [vouched] * 3


@pytest.mark.parametrize("data", ["ionosphere", "iris"])
def test_trees_without_their_checks_are_scikit_learns_own(data):
    pairs = {
        "stump": STUMP,
        "tree:min_samples_leaf=2": DecisionTreeClassifier(min_samples_leaf=2),
        "adaboost:n_estimators=12": AdaBoostClassifier(STUMP, n_estimators=12),
    }
    ours, theirs = (
        ac.evaluate(data, learners=list(learners), scheme=ac.KFold(3), seed=5).learners
        for learners in (pairs, pairs.values())
    )
    for quick, plain in zip(ours, theirs, strict=True):
        np.testing.assert_allclose(quick.scores, plain.scores, rtol=1e-14)
        for field in ("predicted", "training_error"):
            np.testing.assert_array_equal(getattr(quick, field), getattr(plain, field))


def test_the_curve_over_rounds_is_the_error_of_that_many_rounds():
    learners = [f"adaboost:n_estimators={rounds}" for rounds in (1, 4, 6)]
    run = ac.evaluate("ionosphere", learners=learners, scheme=ac.HoldOut())
    errors = [np.mean(each.predicted != run.truth[run.rows]) for each in run.learners]
    np.testing.assert_allclose(run.learners[2].rounds_curve.validation_error[0, [0, 3, 5]], errors)


@pytest.mark.parametrize(("metric", "scoring"), [("accuracy", "accuracy"), ("auc", "roc_auc")])
def test_nested_tuning_chooses_and_scores_as_grid_search_does(metric, scoring):
    frame, sizes = ac.read("ionosphere").frame.drop_duplicates(), [1, 4, 9]
    tuning = ac.Tuning(folds=3, metric=metric)
    run = ac.evaluate(frame, learners="knn:n_neighbors=1,4,9", scheme=ac.KFold(2), tuning=tuning)
    x, search = run.data[list(run.features)].to_numpy(float), run.learners[0].search
    grid = GridSearchCV(
        make_pipeline(StandardScaler(), KNeighborsClassifier()),
        {"kneighborsclassifier__n_neighbors": sizes},
        scoring=scoring,
        cv=StratifiedKFold(3, shuffle=True, random_state=0),
    )
    for number, (train, test) in enumerate(run.splits):
        grid.fit(x[train], run.truth[train])
        np.testing.assert_allclose(search.inner_scores[number], grid.cv_results_["mean_test_score"])
        scores = run.learners[0].scores[run.split_of == number]
        np.testing.assert_array_equal(scores, grid.predict_proba(x[test]))


def test_numbers_too_small_to_square_are_scaled_like_any_others():
    frame = ac.read("iris").frame
    run = ac.evaluate(
        frame.assign(**{name: frame[name] * 1e-200 for name in frame.columns[:4]}),
        learners="lda",
        scheme=ac.KFold(3),
    )
    model = make_pipeline(StandardScaler(), parse_learner("lda").build({"shrinkage": 0}, 0))
    expected = cross_val_predict(model, frame.iloc[:, :4], run.truth, cv=run.splits)
    np.testing.assert_array_equal(run.learners[0].predicted, expected[run.rows])


@pytest.mark.parametrize("base", [0.0, 1.0, -1.0, 1e-320, -1e300])
def test_scores_that_differ_in_their_last_bits_alone_are_ranked_in_full(base):
    rng = np.random.default_rng(0)
    close = base + np.spacing(base) * rng.integers(-400, 400, 500)
    scores = rng.permutation([*close, *rng.normal(size=100), 0.0, -0.0])
    positive = rng.random(len(scores)) < 0.4
    _, rates, thresholds = roc_curve(positive, scores, drop_intermediate=False)
    ranking = roc.Ranking(positive, scores)
    np.testing.assert_array_equal(ranking.sweep.thresholds, thresholds)
    np.testing.assert_allclose(ranking.sweep.true_positive_rate, rates)
    assert ranking.auc.value == pytest.approx(roc_auc_score(positive, scores))


@pytest.mark.parametrize("count", [1, 3, 260])
def test_the_auc_of_all_groups_at_once_is_that_of_each(count):
    rng = np.random.default_rng(count)
    groups, positive = np.tile(np.arange(count), 12), np.arange(12 * count) < 5 * count
    scores = rng.integers(0, 6, 12 * count).astype(float)
    found = roc.auc_of_groups(positive, scores, groups)
    for group in {0, count // 2, count - 1}:
        rows = groups == group
        assert found[group] == pytest.approx(roc_auc_score(positive[rows], scores[rows]))
