"""A small slice of the simulation study, and the parts that its figures rest on."""

import numpy as np
import pytest
from sklearn.metrics import accuracy_score, f1_score, roc_auc_score
from sklearn.neighbors import KNeighborsClassifier, NearestCentroid
from sklearn.tree import DecisionTreeClassifier

import assess_core as ac
from assess_core.findings.track_record import most_false_alarms
from benchmarks.verdicts import experiments, learners, study, tallies, trials, truths
from benchmarks.verdicts.cells import MEAN, NEIGHBOUR, SIGNAL, TREE, Cell

NULL = Cell(60, 0.5, NEIGHBOUR, SIGNAL)


def default_scheme_rates(cell, datasets):
    found = trials.run_trials(cell, "algorithms", 7, range(datasets), (trials.DEFAULT, "accuracy"))
    truth = truths.of_algorithms(cell, 7, effort=0.05)
    return tallies.rates(cell, found, truth).set_index("what").rate


def test_the_default_keeps_its_word_where_the_plain_t_test_does_not():
    rates = default_scheme_rates(NULL, 200)
    assert rates["verdict"] <= most_false_alarms(200)
    assert rates["paired_t"] > 0.4
    assert min(rates["score"], rates["gap"]) > 0.9


def test_the_default_finds_a_real_gap():
    assert default_scheme_rates(Cell(100, 0.5, MEAN, (1.1, 0.4)), 50)["verdict"] > 0.6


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
        read = {what: values for _, what, values in trials.readings(evaluation, metric)}
        findings = ac.summarize(evaluation, metric=metric)
        verdict, score = findings.verdicts[0], findings.score("a")
        decided = {"a_better": 1, "undecided": 0}[verdict.outcome]
        assert read["verdict"] == [verdict.difference, verdict.low, verdict.high, decided]
        assert read["score"] == [score.value, score.low, score.high]
        assert read[verdict.test_key][0] == verdict.p_value


def test_a_stopped_study_resumes_to_the_same_figures(tmp_path, monkeypatch):
    monkeypatch.setattr(study, "PIECE", 2)
    monkeypatch.setattr(truths, "of_models", lambda *_: np.full((1, 2, 3), 0.7))
    study.run_cell(NULL, "models", 7, 2, tmp_path / "stopped")
    first = {path: path.stat().st_mtime_ns for path in (tmp_path / "stopped").iterdir()}
    resumed = study.run_cell(NULL, "models", 7, 4, tmp_path / "stopped")
    assert resumed.equals(study.run_cell(NULL, "models", 7, 4, tmp_path / "whole"))
    assert first == {path: path.stat().st_mtime_ns for path in first}
