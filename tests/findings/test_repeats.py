"""The default for repeated splits, on predictions whose variance is known by construction."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import special, stats
from sklearn.metrics import f1_score
from statsmodels.stats.proportion import proportion_confint

import assess_core as ac
from assess_core.experiment.evaluation import LearnerResult
from assess_core.stats.dependence import variance_parts
from assess_core.working.writing import score_working, verdict_working
from tests.findings.test_methods import REPEATED, TRUTH, evaluation_of, noisy, verdict_of

SPLITS = evaluation_of(REPEATED, noisy(2, 1))
HELD_OUT = np.zeros((100, 200))
HELD_OUT[SPLITS.split_of, SPLITS.rows] = 1


def parts_for(values):
    """Of the mean of a value for each split and row."""
    influence = values[SPLITS.split_of, SPLITS.rows] / len(SPLITS.rows)
    return variance_parts(influence, 0 * influence, SPLITS.rows, SPLITS.split_of)


def test_noise_that_the_repeats_average_away_is_not_counted():
    rng = np.random.default_rng(0)
    parts = parts_for(rng.normal(size=200) + 2 * rng.normal(size=(100, 200)))
    assert parts.rows == pytest.approx((1 + 4 / 20) / 200, rel=0.2)


@pytest.mark.parametrize("worth", [0.5, -0.5])
def test_a_row_that_also_helps_in_training_is_detected(worth):
    own = stats.zscore(np.random.default_rng(0).normal(size=200))
    parts = parts_for(own + worth * ((1 - HELD_OUT) @ own / 160)[:, None])
    # The mean is that of (1 + worth) times each row's value, whose cross term is twice the worth.
    assert parts.training == pytest.approx(2 * worth / 200, rel=0.2)


def test_models_that_differ_from_split_to_split_add_their_variance():
    of_model = stats.zscore(np.random.default_rng(0).normal(size=(100, 1)))
    assert parts_for(0.1 * of_model * np.ones(200)).models == pytest.approx(0.01, rel=0.1)


@pytest.mark.parametrize(("scheme", "factor"), [(REPEATED, 1.5), (ac.KFold(10, 10), 1.75)])
def test_steady_learners_get_the_variance_of_their_rows_with_an_allowance(scheme, factor):
    scores = noisy(2, 1)
    evaluation = evaluation_of(scheme, scores)
    # Probabilities far from one half, which no change in the class sizes would move across it.
    sure = [replace(each, scores=0.1 + 0.8 * each.predicted) for each in evaluation.learners]
    findings = ac.summarize(replace(evaluation, learners=tuple(sure)))
    right = ((scores > 0.5) == TRUTH).astype(float)
    gaps, (verdict,) = right[0] - right[1], findings.verdicts
    error = np.sqrt(factor * gaps.var(ddof=1) / 200 + 1 / 200**2)
    assert verdict.test_key == "influence_t"
    assert verdict.result.standard_error == pytest.approx(error, rel=0.01)
    assert verdict.p_value == pytest.approx(2 * stats.t.sf(gaps.mean() / error, 199), rel=0.15)
    score, wilson = (
        findings.score("a"),
        proportion_confint(right[0].sum() / factor, 200 / factor, method="wilson"),
    )
    assert (score.low, score.high) == pytest.approx(wilson, abs=0.002)


@pytest.mark.parametrize("threshold", [None, 0.3])
def test_a_class_size_moves_f1_as_shifting_the_odds_does(threshold):
    scores = noisy(1, 1)
    findings = ac.summarize(evaluation_of(REPEATED, scores), metric="f1", threshold=threshold)
    odds = special.logit(scores[0]) - special.logit(threshold or 0.5)
    fewer, now, more = (f1_score(TRUTH, odds + step > 0) for step in np.log([0.5, 1, 2]))
    slope = max(more - now, now - fewer) / np.log(2)
    # One more positive row among 100 is a step of 1/100 in the logarithm, shared by 20 repeats.
    assert findings.estimate("a").class_influence * 20 == pytest.approx([-slope / 100, slope / 100])


@pytest.mark.parametrize("scheme", [ac.KFold(10), ac.KFold(5, 3), ac.KFold(5, 5)])
def test_a_gap_in_f1_allows_for_a_learner_that_follows_the_class_sizes(scheme):
    """Its probabilities all lie near one half, so a few more positives would make it say yes."""
    scores = np.array([noisy(3)[0], 0.4 + 0.2 * noisy(0, seed=1)[0]])
    decided = np.array([scores[0], 0.1 + 0.8 * (scores[1] > 0.5)])
    swaying, steady = (verdict_of(evaluation_of(scheme, s), metric="f1") for s in (scores, decided))
    assert swaying.difference == steady.difference
    assert swaying.high - swaying.low > 1.3 * (steady.high - steady.low)


def test_the_baseline_does_not_follow_the_class_sizes():
    truth = (np.arange(200) < 90).astype(int)
    findings = ac.summarize(evaluation_of(REPEATED, noisy(2, 1, truth=truth), truth), metric="f1")
    assert not findings.estimate(findings.baseline).class_influence.any()
    assert findings.baseline_verdicts["a"].winner == "a"


def test_identical_predictions_are_no_evidence_on_any_metric():
    twin = LearnerResult("b", SPLITS.learners[0].predicted, SPLITS.learners[0].scores, True)
    evaluation = replace(SPLITS, learners=(SPLITS.learners[0], twin))
    for metric in ac.summarize(evaluation).metrics:
        assert verdict_of(evaluation, metric=metric.key).p_value == 1


@pytest.mark.parametrize(
    ("scheme", "clusters", "key"),
    [
        (ac.KFold(10, 10), None, "influence_t"),
        (ac.RepeatedHoldOut(), None, "influence_t"),
        (ac.KFold(5, 4), None, "cautious_t"),
        (ac.KFold(20, 5), None, "cautious_t"),
        (ac.FiveByTwo(), None, "cautious_t"),
        (REPEATED, np.arange(200) // 4, "influence_t"),
    ],
)
def test_it_is_the_default_only_where_it_was_measured(scheme, clusters, key):
    findings = ac.summarize(evaluation_of(scheme, noisy(2, 1), clusters=clusters))
    assert findings.verdicts[0].test_key == key
    assert ("repeats show" in findings.score("a").method) == (key == "influence_t")


def test_repeats_whose_rows_cannot_be_matched_keep_the_cautious_test():
    unmatched = replace(SPLITS, truth=TRUTH[SPLITS.rows], rows=np.arange(len(SPLITS.rows)))
    assert verdict_of(unmatched).test_key == "cautious_t"


def test_the_working_shows_the_parts_of_the_variance():
    findings = ac.summarize(SPLITS)
    for working in (verdict_working(findings, findings.verdicts[0]), score_working(findings, "a")):
        assert any(step.formula.startswith("V = ") for step in working.steps if step.formula)


def test_leave_one_out_decides_nothing_unless_a_test_is_named():
    evaluation = evaluation_of(ac.LeaveOneOut(), noisy(4, 0.2))
    assert verdict_of(evaluation, test="per_row").outcome == "a_better"
    for margin in (None, 0.9):
        findings = ac.summarize(evaluation, margin=margin)
        (verdict,), made = findings.verdicts, findings.recommendation
        assert (verdict.outcome, verdict.rows_needed) == ("undecided", None)
        assert "Use repeated k-fold" in verdict.text and "Use repeated k-fold" in made.advice
        assert made.contenders == ("a", "b") and "not clearly better" not in made.text


def test_underconfident_probabilities_are_not_taken_for_close_calls():
    """AdaBoost's all lie near one half. The same decisions must not get a far wider interval."""
    narrow = ac.evaluate("ionosphere", learners={"m": "adaboost"}, scheme=ac.KFold(5, 5))
    (learner,) = narrow.learners
    stretched = learner.scores**8 / (learner.scores**8).sum(1, keepdims=True)
    wide = replace(narrow, learners=(replace(learner, scores=stretched),))
    for metric in ("accuracy", "f1"):
        one, other = (ac.summarize(run).score("m", metric) for run in (narrow, wide))
        assert one.high - one.low == pytest.approx(other.high - other.low, rel=0.2)
