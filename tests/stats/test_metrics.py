"""Every entry of the table of metrics, against scikit-learn. A new entry needs its peer here."""

import numpy as np
import pytest
from sklearn import metrics as sk
from sklearn.calibration import calibration_curve
from statsmodels.discrete.discrete_model import Logit

from assess_core import AssessError
from assess_core.stats import calibration, roc
from assess_core.stats.contingency import Counts, contingency_table, in_cell, whole_rows
from assess_core.stats.metrics import COUNT_METRICS, METRICS, find_metric

RNG = np.random.default_rng(0)
TRUTH = RNG.choice(3, 200, p=[0.5, 0.3, 0.2])
PROBABILITIES = RNG.dirichlet([1, 1, 1], 200) / 2 + np.eye(3)[RNG.permuted(TRUTH)] * 0.3
PROBABILITIES += np.eye(3)[TRUTH] * 0.2
SAID, SCORES = PROBABILITIES.argmax(1), PROBABILITIES[:, 1].round(1)
COUNTS = Counts.of_table(contingency_table(TRUTH, SAID, 3))

OF_ALL_CLASSES = {
    "accuracy": sk.accuracy_score,
    "error": sk.zero_one_loss,
    "balanced_accuracy": sk.balanced_accuracy_score,
    "mcc": sk.matthews_corrcoef,
    "kappa": sk.cohen_kappa_score,
}
OF_ONE_CLASS = {
    "precision": sk.precision_score,
    "recall": sk.recall_score,
    "specificity": lambda truth, said: sk.recall_score(~truth, ~said),
    "npv": lambda truth, said: sk.precision_score(~truth, ~said),
    "lr_positive": lambda truth, said: sk.class_likelihood_ratios(truth, said)[0],
    "lr_negative": lambda truth, said: sk.class_likelihood_ratios(truth, said)[1],
    "f1": sk.f1_score,
    "f_beta": lambda truth, said: sk.fbeta_score(truth, said, beta=2),
}
OF_SCORES = {"auc": sk.roc_auc_score, "average_precision": sk.average_precision_score}
OF_PROBABILITIES = {"brier": sk.brier_score_loss, "log_loss": sk.log_loss}


def test_every_metric_has_a_peer():
    in_findings = {"cost", "net_benefit", "calibration_slope", "calibration_intercept"}
    in_findings.add("weighted_kappa")  # with the ordered classes
    here = {*OF_ALL_CLASSES, *OF_ONE_CLASS, *OF_SCORES, *OF_PROBABILITIES}
    assert set(METRICS) == here | in_findings


@pytest.mark.parametrize("key", OF_ALL_CLASSES)
def test_a_metric_of_all_classes(key):
    assert COUNT_METRICS[key].score(COUNTS, 0) == pytest.approx(OF_ALL_CLASSES[key](TRUTH, SAID))


@pytest.mark.parametrize("key", OF_ONE_CLASS)
def test_a_metric_of_one_class_and_its_averages(key):
    peer, metric = OF_ONE_CLASS[key], COUNT_METRICS[key]
    each = [peer(np.equal(TRUTH, c), np.equal(SAID, c)) for c in range(3)]
    assert [metric.score(COUNTS, c, 2) for c in range(3)] == pytest.approx(each)
    assert metric.score(COUNTS.of_class(2), 0, 2) == pytest.approx(each[2])
    assert metric.score(COUNTS, "macro", 2) == pytest.approx(np.mean(each))
    stacked = (np.eye(3, dtype=bool)[labels].ravel() for labels in (TRUTH, SAID))
    assert metric.score(COUNTS, "micro", 2) == pytest.approx(peer(*stacked))


@pytest.mark.parametrize("key", OF_SCORES)
def test_a_metric_of_tied_scores_whole_and_by_group(key):
    metric, positive, groups = METRICS[key], TRUTH == 1, np.arange(200) // 70
    value = metric.of_ranking(roc.Ranking(positive, SCORES))
    assert value == pytest.approx(OF_SCORES[key](positive, SCORES))
    parts = [OF_SCORES[key](positive[groups == g], SCORES[groups == g]) for g in range(3)]
    assert metric.of_groups(positive, SCORES, groups) == pytest.approx(parts)


@pytest.mark.parametrize("key", OF_SCORES)
def test_a_rows_influence_is_the_slope_of_the_metric_in_its_weight(key):
    positive, peer = TRUTH == 1, OF_SCORES[key]
    influence = METRICS[key].influence(ranking := roc.Ranking(positive, SCORES))
    assert METRICS[key].variance(ranking) == pytest.approx(influence @ influence, rel=0.02)
    nudged = [peer(positive, SCORES, sample_weight=1 + 1e-6 * row) for row in np.eye(200)[:8]]
    assert influence[:8] == pytest.approx((nudged - np.array(peer(positive, SCORES))) / 1e-6, 1e-3)


@pytest.mark.parametrize("key", OF_PROBABILITIES)
def test_a_loss_of_two_classes_and_of_three(key):
    losses, peer = METRICS[key].of_rows, OF_PROBABILITIES[key]
    assert losses(TRUTH, PROBABILITIES).mean() == pytest.approx(peer(TRUTH, PROBABILITIES))
    one, positive = PROBABILITIES[:, 1], (TRUTH == 1).astype(int)
    assert losses(positive, np.c_[1 - one, one]).mean() == pytest.approx(peer(positive, one))


def test_counts_by_group_have_a_class_that_the_last_group_lacks():
    counts = Counts.of_groups(np.array([2, 0]), np.array([2, 0]), 3, np.array([0, 1]))
    assert counts.actual.tolist() == [[0, 0, 1], [1, 0, 0]]


def test_the_mean_table_has_whole_rows_that_add_up():
    # Rounding each cell would give 3 + 3 + 3 and 1 + 1 + 9 of the ten rows of each class.
    assert whole_rows([[66, 67, 67], [12, 14, 174]], 20).tolist() == [[3, 4, 3], [0, 1, 9]]


def test_the_calibration_of_a_long_table_is_statsmodels():
    odds = RNG.normal(size=40_000) * 2
    positive = RNG.random(40_000) < 1 / (1 + np.exp(0.3 - 0.8 * odds))
    theirs = Logit(positive, np.c_[np.ones(40_000), odds]).fit(disp=0)
    found = calibration.slope(positive, odds)
    assert (found.value, found.standard_error) == pytest.approx(
        (theirs.params[1], theirs.bse[1]), 1e-5
    )
    shifted = Logit(positive, np.ones(40_000), offset=odds).fit(disp=0).params[0]
    assert calibration.intercept(positive, odds).value == pytest.approx(shifted, abs=1e-5)


def test_the_reliability_curve_is_scikit_learns():
    found = calibration.reliability(TRUTH == 1, PROBABILITIES[:, 1])
    observed, promised = calibration_curve(
        TRUTH == 1, PROBABILITIES[:, 1], n_bins=10, strategy="uniform"
    )
    assert (found.observed, found.predicted) == (pytest.approx(observed), pytest.approx(promised))


def test_the_cells_of_a_class_are_scikit_learns():
    cells = ("tn", "fp", "fn", "tp")
    theirs = sk.multilabel_confusion_matrix(TRUTH, SAID)[1].ravel().tolist()
    assert [in_cell(cell, TRUTH, SAID, 1, 3).sum() for cell in cells] == theirs
    assert [getattr(COUNTS, cell)[1] for cell in cells] == theirs
    right = sk.accuracy_score(TRUTH, SAID, normalize=False)
    assert [in_cell(cell, TRUTH, SAID, 1, 3).sum() for cell in ("right", "wrong")] == [
        right,
        200 - right,
    ]


def test_a_metric_is_found_by_any_of_its_names():
    names = ("Error rate", "SENSITIVITY", "roc-auc", "F-β", "ppv")
    assert [find_metric(name).key for name in names] == [
        "error",
        "recall",
        "auc",
        "f_beta",
        "precision",
    ]
    with pytest.raises(AssessError, match="no metric called “speed”"):
        find_metric("speed")
