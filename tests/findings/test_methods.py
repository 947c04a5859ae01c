"""The default intervals and tests, against arithmetic done here or by another library."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import f1_score, roc_auc_score
from statsmodels.stats.power import TTestPower
from statsmodels.stats.proportion import proportion_confint

import assess_core as ac
from assess_core.data.roles import ScoreTable
from assess_core.experiment.evaluation import LearnerResult
from assess_core.experiment.recipes import Recipe
from assess_core.experiment.splitting import RowStructure
from benchmarks.verdicts.experiments import Simulated

REPEATED = ac.KFold(5, 20)
SCHEMES = [
    REPEATED,
    ac.KFold(10),
    ac.FiveByTwo(),
    ac.RepeatedHoldOut(repeats=8),
    ac.LeaveOneOut(),
    ac.IndependentSamples(5),
    ac.HoldOut(),
]
TRUTH = np.arange(200) % 2


def evaluation_of(scheme, scores, truth=TRUTH, clusters=None):
    """Each learner has one score for a row, whatever the split."""
    splits = scheme.split(RowStructure(truth, clusters), np.random.RandomState(0))
    rows = np.concatenate([split.validation_rows for split in splits])
    return ac.Evaluation(
        *("data", "class", ("no", "yes"), "yes", scheme.design, scheme.describe(), truth),
        row_numbers=np.arange(len(truth)),
        rows=rows,
        split_of=np.repeat(
            np.arange(len(splits)), [len(split.validation_rows) for split in splits]
        ),
        repeat_of=np.array([split.repeat for split in splits]),
        training_sizes=np.array([len(split.training_rows) for split in splits], float),
        learners=tuple(
            LearnerResult(name, (each[rows] > 0.5).astype(int), each[rows], True)
            for name, each in zip("ab", scores, strict=True)
        ),
        clusters=clusters,
        recipe=Simulated(),
    )


def noisy(*skills, truth=TRUTH, seed=0):
    noise = np.random.default_rng(seed).normal(size=(len(skills), len(truth)))
    return stats.norm.cdf(noise + np.outer(skills, truth - 0.5))


def fold_gaps(evaluation, scores):
    right = (scores > 0.5) == evaluation.truth
    return np.array([np.subtract(*right[:, test].mean(1)) for _, test in evaluation.splits])


def verdict_of(evaluation, **question):
    return ac.summarize(evaluation, **question).verdicts[0]


def test_one_pass_of_k_fold_gets_the_nadeau_bengio_test():
    scores = noisy(2, 1)
    evaluation = evaluation_of(ac.KFold(10), scores)
    gaps, verdict = fold_gaps(evaluation, scores), verdict_of(evaluation)
    error = np.sqrt((1 / 10 + 1 / 9) * gaps.var(ddof=1))
    assert verdict.test == "Corrected t-test (Nadeau-Bengio)"
    assert verdict.p_value == pytest.approx(2 * stats.t.sf(gaps.mean() / error, 9))
    assert (verdict.low, verdict.high) == pytest.approx(
        stats.t.interval(0.95, 9, gaps.mean(), error)
    )


@pytest.mark.parametrize(("folds", "dependence"), [(3, 1.6), (5, 1.6), (10, 1.8)])
def test_repeats_are_never_surer_than_the_rows_allow(folds, dependence):
    scores = noisy(2, 1)
    right = (scores > 0.5) == TRUTH
    only_a, only_b = np.sum(right[0] & ~right[1]), np.sum(~right[0] & right[1])
    error = np.sqrt(dependence * (only_a + only_b + 1 - (only_a - only_b) ** 2 / 200)) / 200
    # Probabilities of 0.1 and 0.9, which no change in the class sizes would move across one half.
    evaluation = evaluation_of(ac.KFold(folds, 20), 0.1 + 0.8 * (scores > 0.5))
    verdict = verdict_of(evaluation, test="cautious_t")
    df = min(20 * folds - 1, 199)
    assert verdict.test == "Cautious corrected t-test"
    assert verdict.p_value == pytest.approx(2 * stats.t.sf((only_a - only_b) / 200 / error, df))


def test_one_pass_is_never_surer_than_independent_rows():
    evaluation = evaluation_of(ac.KFold(10), np.array([TRUTH, TRUTH], float))
    a, b = evaluation.learners
    wrong = np.arange(200) % 20 < 4 + (np.arange(200) < 20)  # nearly the same in every fold
    both = replace(a, scores=None), replace(b, predicted=b.predicted ^ wrong, scores=None)
    verdict = verdict_of(replace(evaluation, learners=both))
    assert verdict.high - verdict.difference > 1.96 * stats.sem(wrong)


def test_unstable_learners_keep_the_corrected_variance_of_their_splits():
    evaluation = evaluation_of(REPEATED, noisy(9, 9))
    a, b = evaluation.learners
    failed = evaluation.split_of % 7 == 0  # whole splits go wrong
    unstable = replace(b, predicted=np.where(failed, 1 - b.predicted, b.predicted))
    gaps = (np.arange(100) % 7 == 0).astype(float)
    error = np.sqrt((1 / 100 + 1 / 4) * gaps.var(ddof=1))
    verdict = verdict_of(replace(evaluation, learners=(a, unstable)), test="cautious_t")
    assert verdict.p_value == pytest.approx(2 * stats.t.sf(gaps.mean() / error, 99))


def test_a_resampled_score_counts_its_rows_as_fewer():
    scores = noisy(2, 1)
    findings = ac.summarize(evaluation_of(REPEATED, scores), test="cautious_t")
    said = scores[0] > 0.5
    accuracy, recall = findings.score("a"), findings.score("a", "recall")
    right, found = np.sum(said == TRUTH), np.sum(said[TRUTH == 1])
    wilson = proportion_confint([right / 1.6, found / 3.2], [200 / 1.6, 100 / 3.2], method="wilson")
    assert np.array([[accuracy.low, recall.low], [accuracy.high, recall.high]]) == pytest.approx(
        np.array(wilson)
    )


def test_the_error_of_an_f1_gap_matches_a_jackknife_over_rows():
    scores = noisy(2, 1)
    said = scores > 0.5
    cells, first, sizes = np.unique([TRUTH, *said], axis=1, return_index=True, return_counts=True)
    left_out = [
        np.subtract(*(f1_score(np.delete(TRUTH, row), np.delete(each, row)) for each in said))
        for row in first
    ]
    expected = np.sqrt(199 * np.repeat(left_out, sizes).var())
    assert cells.shape == (3, 8)
    for scheme in (REPEATED, ac.LeaveOneOut()):
        findings = ac.summarize(evaluation_of(scheme, scores), metric="f1")
        found = findings.estimate("a").gap_error(findings.estimate("b"))[0]
        assert found == pytest.approx(expected, rel=0.03)


def test_an_auc_below_guessing_is_no_evidence_of_a_gap():
    evaluation = evaluation_of(REPEATED, noisy(0.1, -1))
    findings = ac.summarize(evaluation, metric="auc")
    verdict, score = findings.verdicts[0], findings.score("b")
    assert score.value < 0.3 and score.high > 0.5
    assert verdict.difference > 0.2 and verdict.low < 0 and verdict.outcome == "undecided"
    assert "tested as 0.5" in verdict.text
    assert verdict_of(evaluation, metric="auc", test="corrected_t").outcome == "a_better"


def test_reversed_scores_from_elsewhere_are_not_taken_for_guessing():
    evaluation = replace(evaluation_of(ac.KFold(10), noisy(0, -2)), recipe=Recipe())
    findings = ac.summarize(evaluation, metric="auc")
    assert findings.score("b").high < 0.3
    assert findings.verdicts[0].outcome == "a_better"


@pytest.mark.parametrize(("positives", "widened"), [(40, False), (8, True)])
def test_delong_is_widened_only_for_a_class_with_few_rows(positives, widened):
    truth = (np.arange(120) < positives).astype(int)
    scores = noisy(2, 0.5, truth=truth)
    won = np.subtract(*(each[truth == 1, None] > each[truth == 0] for each in scores), dtype=float)
    variance = won.mean(1).var(ddof=1) / positives + won.mean(0).var(ddof=1) / (120 - positives)
    gap = roc_auc_score(truth, scores[0]) - roc_auc_score(truth, scores[1])
    plain = 2 * stats.norm.sf(gap / np.sqrt(variance))
    careful = 2 * stats.t.sf(gap / np.sqrt(variance + (0.5 / positives) ** 2), positives - 1)
    frame = pd.DataFrame({"truth": truth, "a": scores[0], "b": scores[1]})
    evaluation = ac.from_predictions(frame, target="truth")
    verdict = verdict_of(evaluation, metric="auc")
    assert verdict.p_value == pytest.approx(careful if widened else plain)
    assert ("widened" in verdict.test) == widened
    if widened:
        textbook = verdict_of(evaluation, metric="auc", test="delong_plain")
        assert textbook.p_value == pytest.approx(plain)


def test_the_same_gap_in_every_fold_falls_back_on_the_sign_test():
    verdict = verdict_of(evaluation_of(ac.KFold(10), np.array([TRUTH, 0 * TRUTH], float)))
    assert verdict.p_value == pytest.approx(stats.binomtest(10, 10).pvalue)
    assert verdict.test == "Sign test" and "constant from split to split" in verdict.text
    assert 0 < verdict.low < 0.5 < verdict.high


def test_repeating_the_same_five_rows_does_not_make_a_sign_test_sure():
    truth = (np.arange(100) < 5).astype(int)
    evaluation = evaluation_of(REPEATED, np.array([truth, 0 * truth], float), truth)
    assert verdict_of(evaluation, metric="accuracy").p_value >= stats.binomtest(5, 5).pvalue
    verdict = verdict_of(evaluation, metric="accuracy", test="cautious_t")
    assert verdict.test == "Sign test"
    assert verdict.p_value >= stats.binomtest(5, 5).pvalue


def test_related_rows_widen_the_test_and_a_stray_copy_does_not():
    scores, stray = noisy(2, 1), np.maximum(np.arange(200), 2) - 2 * (np.arange(200) == 1)
    assert verdict_of(evaluation_of(REPEATED, scores, clusters=stray)).test_key == "influence_t"
    copied = scores[:, np.arange(200) // 8 * 2 + TRUTH]  # 50 rows, four times each
    evaluation = evaluation_of(ac.KFold(10), copied, clusters=np.arange(200) // 8 * 2 + TRUTH)
    right = (scores[:, :50] > 0.5) == TRUTH[:50]
    least = np.sqrt(1.8) * stats.sem(right[0] * 1.0 - right[1]) * stats.t.ppf(0.975, 49)
    verdict = verdict_of(evaluation)
    assert verdict.high - verdict.difference > least


@pytest.mark.parametrize("scheme", SCHEMES, ids=lambda scheme: scheme.describe())
@pytest.mark.parametrize("metric", ["accuracy", "recall", "f1", "mcc", "auc", "brier"])
def test_every_test_mirrors_and_agrees_with_its_interval(scheme, metric):
    scores = noisy(0.7, -0.2)
    ahead, behind = evaluation_of(scheme, scores), evaluation_of(scheme, scores[::-1])
    twins = evaluation_of(scheme, scores[[0, 0]])
    for test in ac.summarize(ahead, metric=metric).offered_tests:
        one, other, same = (
            verdict_of(each, metric=metric, test=test.key) for each in (ahead, behind, twins)
        )
        assert (one.p_value, one.low, one.high) == pytest.approx(
            (other.p_value, -other.high, -other.low)
        )
        if not one.reason:
            clear = one.low_adjusted > 0 or one.high_adjusted < 0
            assert clear == (one.outcome != "undecided")
        assert same.p_value == 1 and same.low < 0 < same.high


@pytest.mark.parametrize("scheme", SCHEMES, ids=lambda scheme: scheme.describe())
def test_no_interval_has_zero_width_even_for_perfect_and_constant_learners(scheme):
    evaluation = evaluation_of(scheme, np.array([TRUTH, 0 * TRUTH], float))
    for metric in ac.summarize(evaluation).metrics:
        findings = ac.summarize(evaluation, metric=metric.key, interval="normal")
        for found in (findings.score("a"), findings.score("b"), findings.verdicts[0]):
            assert found.low is None or found.high > found.low, (metric.key, found)


def test_repeated_k_fold_has_a_design_name_of_its_own():
    findings = (ac.summarize(evaluation_of(s, noisy(1, 1))) for s in (ac.KFold(10), REPEATED))
    assert [each.evaluation.design_info.key for each in findings] == ["kfold", "repeated_kfold"]


def test_the_advice_follows_the_power_of_the_t_test():
    verdict = verdict_of(evaluation_of(REPEATED, noisy(1.3, 1)))
    error, gap = verdict.result.standard_error, abs(verdict.difference)

    def power(errors):
        return stats.nct.sf(stats.t.ppf(0.975, 99), 99, errors)

    assert power(verdict.detectable_gap / error) == pytest.approx(0.8, abs=0.005)
    assert power(gap / error * np.sqrt(verdict.rows_needed / 200)) == pytest.approx(0.8, abs=0.005)


def test_a_wide_margin_is_sized_for_equivalence():
    verdict = verdict_of(evaluation_of(REPEATED, noisy(1, 1)[[0, 0]]), margin=0.005)
    error = verdict.result.standard_error * np.sqrt(200 / verdict.rows_needed)
    half = verdict.high / verdict.result.standard_error * error
    assert "within your margin" in verdict.advice
    assert 2 * stats.norm.cdf((0.005 - half) / error) - 1 == pytest.approx(0.8, abs=0.01)


def over_data_sets(gaps):
    scores = np.column_stack([0.7 + np.array(gaps), np.full(len(gaps), 0.7)])
    table = ScoreTable("scores", tuple(map(str, range(len(gaps)))), ("a", "b"), scores, ())
    return verdict_of(ac.Collection(table=table))


def test_more_data_sets_bring_more_degrees_of_freedom():
    gaps = np.array([0.05, -0.03, 0.04, 0.01, -0.02, 0.06, 0.02])
    expected = TTestPower().solve_power(gaps.mean() / gaps.std(ddof=1), alpha=0.05, power=0.8)
    assert over_data_sets(gaps).rows_needed == pytest.approx(expected, abs=1)


def test_two_data_sets_can_find_no_gap_and_need_at_least_six():
    verdict = over_data_sets([0.1, 0.11])
    assert (verdict.detectable_gap, verdict.rows_needed) == (None, 6)  # 2 / 2**6 < 0.05 < 2 / 2**5
    assert "too small to find any gap" in verdict.advice
