"""A small slice of the simulation study, and the parts that its figures rest on."""

import numpy as np
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, f1_score, roc_auc_score
from sklearn.neighbors import KNeighborsClassifier, NearestCentroid
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

import assess_core as ac
from assess_core.findings.inference.track_record import (
    coverage_record,
    track_record,
)
from assess_core.stats.metrics import METRICS
from benchmarks.verdicts import choices, experiments, learners, study, tallies, trials, truths
from benchmarks.verdicts.cells import CELLS, MEAN, NEIGHBOUR, NOISE, SIGNAL, TREE, Cell
from benchmarks.verdicts.real.learners import LEARNERS as REAL_LEARNERS

NULL = Cell(60, 0.5, NEIGHBOUR, SIGNAL)


def default_scheme_rates(cell, datasets, family=trials.REPEATS):
    found = trials.run_trials(cell, family, 7, range(datasets), (trials.DEFAULT, "accuracy"))
    truth = truths.of_algorithms(cell, family, 7, effort=0.05)
    return tallies.rates(cell, found, truth).set_index("what")


def agrees(fresh, datasets, low, high):
    """Whether a fresh rate lies within three simulation errors of the stored range."""
    error = 3 * np.sqrt(max(high * (1 - high), low * (1 - low)) / datasets)
    return low - error <= fresh <= high + error


@pytest.mark.slow
def test_the_default_meets_its_level_and_the_stored_record_agrees():
    rates, accuracy = default_scheme_rates(NULL, 300).rate, METRICS["accuracy"]
    assert rates["verdict"] <= tallies.most_false_alarms(300)
    assert min(rates["score"], rates["gap"]) > 0.92
    # 1-NN is the hardest learner to judge, so its cells give the worst of the stored figures.
    alarms = track_record("repeated_kfold", "influence_t", accuracy)
    coverage = coverage_record("repeated_kfold", accuracy, by_influence=True)
    assert agrees(rates["verdict"], 300, alarms.worst, alarms.worst)
    assert agrees(rates["score"], 300, coverage.worst, coverage.worst)


@pytest.mark.slow
def test_five_repeats_allow_for_trees_that_swing_between_the_classes():
    cell, only = Cell(200, 0.5, TREE, NOISE), (trials.SHORTER, "f1")
    found = trials.run_trials(cell, trials.REPEATS, 7, range(400), only)
    decided = found[trials.SHORTER, "repeated_kfold", "f1", "verdict"][:, -1]
    assert np.mean(decided != 0) <= tallies.most_false_alarms(400)


@pytest.mark.slow
def test_the_cautious_test_allows_for_what_groups_teach():
    cell = next(each for each in CELLS if each.null and each.group_size == 5)
    found = trials.run_trials(cell, "algorithms", 7, range(600), (trials.DEFAULT, "accuracy"))
    decided = found[trials.DEFAULT, "repeated_kfold", "accuracy", "verdict"][:, -1]
    assert np.mean(decided != 0) <= tallies.most_false_alarms(600)


@pytest.mark.slow
def test_the_stored_records_of_the_other_tests_agree_with_a_fresh_run():
    rates = default_scheme_rates(NULL, 150, "algorithms").rate
    assert rates["paired_t"] > 0.4
    for key in ("cautious_t", "corrected_t", "paired_t", "sign"):
        record = track_record("repeated_kfold", key, METRICS["accuracy"])
        assert agrees(rates[key], 150, record.mean, record.worst)


@pytest.mark.slow
def test_the_default_finds_a_real_gap_with_narrower_intervals_than_the_cautious_test():
    cell = Cell(100, 0.5, TREE, (1.3, 0.4))
    default, cautious = (default_scheme_rates(cell, 30, f) for f in (trials.REPEATS, "algorithms"))
    assert default.rate["verdict"] > 0.6
    assert default.width["gap"] < 0.9 * cautious.width["gap"]


@pytest.mark.parametrize(
    ("name", "model"),
    [
        ("logistic", make_pipeline(StandardScaler(), LogisticRegression(tol=1e-8))),
        ("LDA", LinearDiscriminantAnalysis(solver="lsqr")),
        ("5-NN", make_pipeline(StandardScaler(), KNeighborsClassifier())),
    ],
)
@pytest.mark.slow
def test_the_learners_for_real_tables_predict_as_scikit_learn_does(name, model):
    rng = np.random.default_rng(0)
    truth = (rng.random(200) < 0.3).astype(int)
    x, train = NULL.features(truth, rng)[0] * [1, 2, 3, 4, 5], rng.random((2, 200)) < 0.8
    expected = [model.fit(x[mask], truth[mask]).predict_proba(x[~mask]) for mask in train]
    assert REAL_LEARNERS[name](x, truth, train) == pytest.approx(np.vstack(expected), abs=1e-3)


@pytest.mark.slow
def test_a_choice_is_judged_against_the_true_best():
    # The learner chosen, its regret, whether a pair had a winner, and the three contenders.
    made = np.array([[0, 0.0, 1, 1, 0, 0], [1, 0.05, 0, 1, 1, 0], [2, 0.2, 0, 0, 1, 1]])
    rates = choices.choice_rates(made, np.array([0.8, 0.7, 0.65]))
    assert (rates["best_contends"], rates["within_regret"]) == pytest.approx((2 / 3, 2 / 3))


@pytest.mark.parametrize("name", ["nearest mean", "1-NN", "tree"])
def test_the_light_learners_predict_as_scikit_learn_does(name, monkeypatch):
    rng = np.random.default_rng(0)
    truth = rng.integers(0, 2, 400)
    x, train = NULL.features(truth, rng)[0], rng.random((2, 400)) < [[0.8], [0.3]]
    split_of, rows = np.nonzero(~train)
    # In deeper trees equally good cuts are common, and the two may pick different ones.
    monkeypatch.setattr(learners, "TREE_DEPTH", 2)
    model, seen = {
        "nearest mean": (NearestCentroid(), x),
        "1-NN": (KNeighborsClassifier(1), x),
        "tree": (DecisionTreeClassifier(max_depth=2), np.searchsorted(learners.TREE_CUTS, x)),
    }[name]
    expected = [model.fit(seen[mask], truth[mask]).predict(seen[~mask]) for mask in train]
    said = learners.LEARNERS[name](x, truth, train, split_of, rows) > 0.5
    assert np.array_equal(said, np.concatenate(expected))


def test_models_of_a_null_cell_are_exactly_as_good_and_yet_disagree():
    cell = Cell(60, 0.3, TREE, SIGNAL)
    pair, (true,) = experiments.trained_pair(cell, 7, 0), truths.of_models(cell, 7, pairs=1)
    said = pair.scores > 0.5
    expected = [accuracy_score(pair.truth, said[0]), f1_score(pair.truth, said[0])]
    expected.append(roc_auc_score(pair.truth, pair.scores[0]))
    assert true == pytest.approx(np.array([expected, expected]))
    assert np.mean(said[0] != said[1]) > 0.1


@pytest.mark.parametrize("metric", trials.MEASURED)
def test_the_study_reads_what_summarize_says(metric):
    cell = Cell(200, 0.3, MEAN, (1.0, 0.5))
    rng, pair = cell.rng(7), experiments.trained_pair(cell, 7, 0)
    evaluations = experiments.resampled(cell, list(trials.ABOUT_ALGORITHMS.values()), rng)
    evaluations += [experiments.validated(pair, s, rng) for s in trials.ABOUT_MODELS.values()]
    for evaluation in evaluations:
        default = ac.summarize(evaluation, metric=metric).offered_tests[0].key
        family = trials.REPEATS if default in trials.READ_APART else "algorithms"
        read = {what: values for _, what, values in trials.readings(evaluation, metric, family)}
        findings = ac.summarize(evaluation, metric=metric)
        verdict, score = findings.verdicts[0], findings.score("a")
        decided = {"a_better": 1, "undecided": 0}[verdict.outcome]
        assert read["verdict"] == [verdict.difference, verdict.low, verdict.high, decided]
        assert read["score"] == [score.value, score.low, score.high]
        assert read[verdict.test_key][0] == verdict.p_value


@pytest.mark.slow
def test_a_stopped_study_resumes_to_the_same_figures(tmp_path, monkeypatch):
    monkeypatch.setattr(study, "PIECE", 2)
    monkeypatch.setattr(truths, "of_models", lambda *_: np.full((1, 2, 3), 0.7))
    study.run_cell(NULL, "models", 7, 2, tmp_path / "stopped")
    first = {path: path.stat().st_mtime_ns for path in (tmp_path / "stopped").iterdir()}
    resumed = study.run_cell(NULL, "models", 7, 4, tmp_path / "stopped")
    assert resumed.equals(study.run_cell(NULL, "models", 7, 4, tmp_path / "whole"))
    assert first == {path: path.stat().st_mtime_ns for path in first}
