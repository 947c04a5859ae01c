"""The textbook tests on random cases, against scipy and statsmodels."""

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.contingency_tables import cochrans_q, mcnemar
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportions_ztest

from assess_core.stats import multiple, roc, row_tests, score_tests
from assess_core.stats.friedman import friedman


@pytest.fixture(params=range(3))
def rng(request):
    return np.random.default_rng(request.param)


def test_mcnemar(rng):
    only_a, only_b = rng.integers(1, 25, 2).tolist()
    table, found = [[0, only_a], [only_b, 0]], row_tests.mcnemar(only_a, only_b)
    assert found.exact_p == pytest.approx(mcnemar(table).pvalue)
    assert found.chi2_p == pytest.approx(mcnemar(table, exact=False, correction=False).pvalue)


def test_cochrans_q(rng):
    right = rng.random((40, 4)) < [0.5, 0.6, 0.7, 0.8]
    assert row_tests.cochran_q(right).p_value == pytest.approx(cochrans_q(right).pvalue)


def test_two_proportions(rng):
    a, b = rng.integers(5, 30, 2).tolist()
    theirs = proportions_ztest([a, b], [40, 55])[1]
    assert row_tests.pooled_z(a, 40, b, 55).p_value == pytest.approx(theirs)
    chances = stats.hypergeom.pmf(range(41), 95, a + b, 40)
    no_likelier = chances[chances <= chances[a] * (1 + 1e-9)].sum()
    assert row_tests.fisher_p_value(a, 40, b, 55) == pytest.approx(no_likelier)


def test_tests_on_paired_scores(rng):
    gaps = rng.normal(0.3, size=12)
    assert score_tests.paired_t(gaps).p_value == pytest.approx(stats.ttest_1samp(gaps, 0).pvalue)
    assert score_tests.wilcoxon(gaps).p_value == pytest.approx(stats.wilcoxon(gaps).pvalue)
    sign = stats.binomtest(int((gaps > 0).sum()), 12).pvalue
    assert score_tests.sign_test(gaps).p_value == pytest.approx(sign)


def test_wilcoxon_turns_to_the_normal_curve_for_many_pairs(rng):
    gaps = rng.normal(0.1, size=400).round(1)
    assert score_tests.wilcoxon(gaps).p_value == pytest.approx(stats.wilcoxon(gaps).pvalue)


def test_friedman_with_ties(rng):
    scores = rng.integers(0, 4, (15, 4))
    found, theirs = friedman(scores), stats.friedmanchisquare(*scores.T)
    assert found.chi2_tie_corrected.p_value == pytest.approx(theirs.pvalue)
    assert found.chi2_tie_corrected.df == found.chi2.df == found.iman_davenport.df == 3
    assert found.ranks == pytest.approx(stats.rankdata(-scores, axis=1))


@pytest.mark.parametrize(("key", "theirs"), [("holm",) * 2, ("bonferroni",) * 2, ("bh", "fdr_bh")])
def test_adjustments(rng, key, theirs):
    p = rng.random(7) ** 3
    assert multiple.ADJUSTMENTS[key][1](p) == pytest.approx(multipletests(p, method=theirs)[1])


def test_scores_that_differ_in_their_last_bits_are_ranked_rightly(rng):
    scores, positive = 0.5 + rng.permutation(60) * 2.0**-52, rng.random(60) < 0.4
    pairs = stats.mannwhitneyu(scores[positive], scores[~positive]).statistic
    assert roc.Ranking(positive, scores).auc.value == pytest.approx(
        pairs / positive.sum() / (~positive).sum()
    )


def test_two_aucs_without_variance_keep_their_gap():
    perfect, flat = (roc.Ranking([0, 0, 1, 1], s).auc for s in ([1, 2, 3, 4], [5, 5, 5, 5]))
    assert roc.unpaired_delong(perfect, flat).estimate == 0.5


def test_the_score_interval_of_an_auc_ends_z_errors_away():
    found = roc.auc_score_interval(0.8, 8, 15)
    errors = [
        (end - 0.8) / roc.modelled_variance(end, 8, 15) ** 0.5 for end in (found.low, found.high)
    ]
    assert errors == pytest.approx(stats.norm.ppf([0.025, 0.975]))


def test_the_modelled_variance_of_guessing_is_mann_and_whitneys():
    assert roc.modelled_variance(0.5, 8, 15) == pytest.approx((8 + 15 + 1) / (12 * 8 * 15))


def test_a_sweep_calls_a_score_at_the_threshold_positive():
    points = roc.sweep([1, 0, 1, 0], [0.9, 0.7, 0.7, 0.1])
    at = [points.at(threshold) for threshold in (1.0, 0.9, 0.8, 0.7)]
    assert (points.tp[at].tolist(), points.fp[at].tolist()) == ([0, 1, 1, 2], [0, 0, 0, 1])
