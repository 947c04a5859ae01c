"""Intervals and tests for rows that come in groups."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import f1_score

import assess_core as ac
from assess_core.findings.inference.spread import spread_of
from assess_core.stats.dependence import Grouping
from assess_core.working.writing import score_working, verdict_working
from benchmarks.verdicts.related import RelatedCell
from tests.findings.test_methods import TRUTH, evaluation_of, noisy, verdict_of

ROW, GROUP = np.arange(120), np.repeat(np.arange(8), [40, 3, 25, 8, 12, 5, 17, 10])
CLASS = ((ROW * 7 + GROUP) % 10 < 2 + GROUP % 4 * 2).astype(int)
RIGHT = np.array([ROW * 3 % 11 < 9 - GROUP % 3 * 2, ROW * 5 % 13 < 5 + GROUP % 5 * 2])
PATIENTS = RelatedCell(500, 20)


def one_sample(truth, right, groups):
    blank = RelatedCell(len(truth), 2).evaluation(np.random.default_rng(0))
    said = np.where(right, truth, 1 - truth)
    learners = (
        replace(learner, predicted=each, scores=None)
        for learner, each in zip(blank.learners, said, strict=True)
    )
    return replace(blank, truth=truth, clusters=groups, learners=tuple(learners))


# From R's clubSandwich 0.5.8: coef_test(lm(...), vcov = "CR3", test = "Satterthwaite").
@pytest.mark.parametrize(
    ("strata", "error", "df"),
    [(0 * CLASS, 0.189600164024, 3.613453200003), (CLASS, 0.191908478609, 3.836905493)],
)
def test_the_error_and_its_degrees_of_freedom_are_club_sandwichs(strata, error, df):
    gaps, sizes = RIGHT[0] * 1.0 - RIGHT[1], np.bincount(strata)
    influence = (gaps - (np.bincount(strata, gaps) / sizes)[strata]) / sizes[strata] / len(sizes)
    grouping = Grouping(GROUP, strata)
    moves = np.bincount(GROUP, grouping.adjusted(influence))
    assert (np.linalg.norm(moves), grouping.df) == pytest.approx((error, df))


def test_a_verdict_on_groups_of_unequal_size_uses_them():
    verdict = verdict_of(one_sample(CLASS, RIGHT, GROUP))
    assert verdict.test_key == "grouped_t" and verdict.result.df == pytest.approx(3.6134532)
    assert 0.1896 < verdict.result.standard_error < 1.1 * 0.1896


def test_f1_is_scored_again_without_each_group():
    findings = ac.summarize(one_sample(CLASS, RIGHT, GROUP), metric="f1")
    said = findings.evaluation.learners[0].predicted
    moves = [
        f1_score(CLASS, said) - f1_score(CLASS[g != GROUP], said[g != GROUP]) for g in range(8)
    ]
    assert spread_of(findings.estimate("a")).over_groups == pytest.approx(np.square(moves).sum())


@pytest.mark.slow
@pytest.mark.parametrize("metric", ["accuracy", "f1", "auc", "brier"])
def test_equal_models_on_twenty_patients_seldom_get_a_winner(metric):
    rng = np.random.default_rng(0)
    files = [PATIENTS.evaluation(rng) for _ in range(100)]
    related, unrelated = (
        sum(verdict_of(each, metric=metric).winner is not None for each in evaluations)
        for evaluations in (files, [replace(each, clusters=None) for each in files[:40]])
    )
    assert related <= stats.binom.ppf(0.95, 100, 0.05) and unrelated > 12


def test_no_error_in_twenty_patients_is_worth_twenty_rows():
    groups = np.arange(500) // 25
    score = ac.summarize(one_sample(groups % 2, np.ones((2, 500), bool), groups)).score("a")
    assert score.low == pytest.approx(20 / (20 + stats.t.ppf(0.975, 19) ** 2), abs=1e-3)


@pytest.mark.parametrize("metric", ["recall", "f1", "balanced_accuracy"])
def test_positives_that_are_all_of_one_group_decide_nothing(metric):
    truth = (GROUP == 0).astype(int)
    evaluation = one_sample(truth, np.array([ROW >= 0, ROW % 2 > 0]), GROUP)
    verdict = verdict_of(evaluation, metric=metric, margin=0.99)
    assert verdict.outcome == "undecided" and "one group" in verdict.reason


@pytest.mark.parametrize("scheme", [ac.KFold(5), ac.KFold(5, 5)])
def test_folds_that_cut_through_the_groups_do_not_hide_them(scheme):
    groups, scores = np.arange(200) // 20, noisy(2, 2)
    scores[0, groups < 2] = 1 - scores[0, groups < 2]
    scores[1, groups == 2] = 1 - scores[1, groups == 2]
    right = (scores > 0.5) == TRUTH
    by_group = (right[0] * 1.0 - right[1]).reshape(10, 20).mean(1)
    verdict = verdict_of(replace(evaluation_of(scheme, scores), clusters=groups))
    assert verdict.test_key == "cautious_t"
    assert verdict.result.standard_error > stats.sem(by_group) and verdict.result.df <= 9


def test_repeats_follow_each_group():
    groups, scores = np.arange(200) // 10, noisy(2, 1).round()
    scores[0, groups < 3] = 1 - scores[0, groups < 3]
    right = (scores > 0.5) == TRUTH
    error = stats.sem((right[0] * 1.0 - right[1]).reshape(20, 10).mean(1))
    findings = ac.summarize(evaluation_of(ac.KFold(5, 5), scores, clusters=groups))
    (verdict,) = findings.verdicts
    assert verdict.test_key == "influence_t"
    assert verdict.result.standard_error == pytest.approx(1.75**0.5 * error, rel=0.12)
    for working in (verdict_working(findings, verdict), score_working(findings, "a")):
        assert any("each group" in step.text for step in working.steps)
