"""Inputs on which other tools give a wrong answer without a warning."""

import numpy as np
import pandas as pd
import pytest

import assess_core as ac
from assess_core.findings.details.other_views import pair_remarks
from assess_core.stats import contingency, roc, score_tests
from tests.output.test_report import Page


def judged(question=None, **columns):
    return ac.summarize(ac.from_predictions(pd.DataFrame(columns), "truth"), **question or {})


def test_two_models_that_never_disagree_give_p_of_one():
    said = [0, 1, 1, 1, 0, 0] * 5
    (verdict,) = judged(truth=[0, 1] * 15, a=said, b=said).verdicts
    assert (verdict.p_value, verdict.outcome) == (1, "undecided")
    assert verdict.low < 0 < verdict.high


def test_the_same_gap_in_every_fold_falls_back_on_the_sign_test():
    truth = np.tile([0, 1], 50)
    one_wrong_a_fold = np.where(np.arange(100) % 10 == 0, 1 - truth, truth)
    (verdict,) = judged(
        truth=truth, a=truth, b=one_wrong_a_fold, fold=np.arange(100) // 10
    ).verdicts
    assert verdict.p_value == pytest.approx(2 / 2**10)
    assert verdict.test == "Sign test" and "no t statistic" in verdict.text
    assert verdict.low < verdict.difference < verdict.high


def test_rounding_noise_is_a_tie():
    tally = score_tests.sign_test(np.subtract([0.1 + 0.2, *[0.9] * 5], [0.3, *[0.8] * 5]))
    assert (tally.wins, tally.ties, tally.p_value) == (5, 1, pytest.approx(0.0625))


def test_exact_wilcoxon_with_tied_ranks():
    assert score_tests.wilcoxon([1] * 7 + [-1]).p_value == 0.0703125


def test_exact_wilcoxon_in_the_far_tail():
    assert score_tests.wilcoxon(range(1, 61)).p_value == pytest.approx(1.7347e-18, rel=1e-4, abs=0)


def test_reversed_scores_are_not_flipped_but_hinted_at():
    findings = judged(truth=[0, 0, 0, 1, 1, 1], m=[0.9, 0.7, 0.3, 0.4, 0.2, 0.1])
    assert findings.score("m", "auc").value == pytest.approx(1 / 9)
    assert any("reversed" in notice.text for notice in findings.notices)


def test_delong_does_not_overflow():
    area = roc.Ranking(np.repeat([0, 1], 60_000), np.r_[1:60_001, 30_001:90_001]).auc
    # The plain 95% DeLong interval is 0.873174 to 0.876826.
    half = 1.959964 * area.variance**0.5
    assert (area.value, half) == pytest.approx((0.875, 0.001826), abs=1e-6)


def test_mcc_does_not_overflow():
    counts = contingency.Counts.of_four(tp=600_000, fp=50_000, fn=70_000, tn=900_000)
    assert contingency.mcc(counts) == pytest.approx(0.846892, abs=1e-6)


def test_precision_is_undefined_with_the_reason_when_nothing_is_called_positive():
    findings = judged(
        {"metric": "precision"}, truth=[0, 1] * 10, never=[0] * 20, fair=[0, 1, 1, 1] * 5
    )
    assert findings.score("never").value is None
    assert "no row was predicted to be “1”" in findings.score("never").note
    assert findings.verdicts[0].p_value is None and "never" in findings.verdicts[0].text


def test_a_perfect_model_still_has_intervals_with_width():
    findings = judged(truth=[0] * 10 + [1] * 10, m=np.r_[0.01:0.2:10j, 0.8:0.99:10j])
    assert findings.score("m", "error").high == pytest.approx(0.1611, abs=1e-4)  # Wilson, 0 of 20
    scores = {metric.key: findings.score("m", metric.key) for metric in findings.metrics}
    assert scores.pop("lr_positive").value is None  # it has no false alarm to divide by
    assert scores.pop("calibration_slope").value is None  # the classes do not overlap
    for key, score in scores.items():
        assert score.high - score.low > 0.05, key


def test_leave_one_out_explains_a_constant_learners_zero():
    table = pd.DataFrame({"x": np.random.default_rng(0).normal(size=20), "y": ["p", "q"] * 10})
    findings = ac.summarize(ac.evaluate(table, learners={"m": "baseline"}, scheme=ac.LeaveOneOut()))
    assert findings.score("m").value == findings.score("m", "auc").value == 0
    assert any("leave-one-out" in notice.text for notice in findings.notices)


def diabetes(**question):
    truth = ["Diabetes"] * 25 + ["Healthy"] * 75
    said = ["Diabetes"] * 15 + ["Healthy"] * 10 + ["Diabetes"] * 10 + ["Healthy"] * 65
    return judged(question, truth=truth, m=said, other=truth)


def test_the_positive_class_is_named_wherever_it_matters():
    findings = diabetes(metric="precision")
    assert findings.score("m").value == 0.6
    assert "“Diabetes”" in findings.headline and "“Diabetes”" in findings.verdicts[0].text
    report = Page(findings).text
    assert "positive class “Diabetes”" in report and "Model Precision for “Diabetes”" in report
    assert findings.to_dict()["positive"] == "Diabetes"


def test_recall_is_the_positive_classs_own():
    assert diabetes().score("m", "recall").value == 15 / 25
    assert diabetes(positive="healthy").score("m", "recall").value == 65 / 75


@pytest.mark.slow
def test_a_threshold_is_scored_on_rows_that_did_not_choose_it():
    apparent, honest = [], []
    for seed in range(25):
        noise = judged(truth=[0, 1] * 30, m=np.random.default_rng(seed).random(60))
        best = ac.best_threshold(noise, "m", "youden")
        apparent.append(best.apparent["accuracy"].value)
        honest.append(best.honest["accuracy"].value)
    assert np.mean(apparent) > 0.56
    assert np.mean(honest) == pytest.approx(0.5, abs=0.04)


def test_adaboost_boosts_stumps():
    run = ac.evaluate(
        "ionosphere", learners=["adaboost:n_estimators=20", "stump"], scheme=ac.HoldOut()
    )
    boosted, stump = run.learners
    assert boosted.size[0] == 20
    assert boosted.rounds_curve.training_error[0, 0] == stump.training_error[0] > 0.1


def test_iris_sorted_by_class_gives_the_stump_two_thirds():
    run = ac.evaluate(
        "iris", learners={"stump": "stump", "baseline": "baseline"}, scheme=ac.KFold(10)
    )
    findings = ac.summarize(run)
    assert findings.score("stump").value == pytest.approx(2 / 3)
    assert "wins 10, ties 0 and loses 0" in pair_remarks(findings, findings.verdicts[0])[0]


def test_a_margin_typed_in_points_makes_no_rivals_equivalent():
    found = ac.summarize(ac.from_counts({"a": (10, 200), "b": (90, 200)}), margin=2)
    assert found.verdicts[0].outcome == "a_better" and "2.0 points" in found.caveats[0].text
    assert "too small to matter" not in found.verdicts[0].text
