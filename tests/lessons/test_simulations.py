import numpy as np
import pytest
from scipy import special, stats
from sklearn.metrics import fbeta_score, roc_auc_score
from sklearn.neighbors import KNeighborsClassifier, NearestCentroid
from statsmodels.stats.proportion import proportion_confint

import assess_core as ac
from assess_core.lessons import (
    accuracy,
    binomial,
    boosting,
    clouds,
    four_trees,
    ranking,
    true_error,
    two_algorithms,
    two_rules,
    validation,
    winners_curse,
)


def test_the_true_error_is_what_a_huge_fresh_sample_shows(arithmetic):
    rule = true_error.by_depth(300, 0.1, 0)[5]
    fresh = true_error.draw(400_000, 0.1, np.random.default_rng(1))
    assert rule.errors[2] == pytest.approx((rule.says[fresh.cells] != fresh.y).mean(), abs=0.003)
    assert arithmetic(rule.steps()) == 4


def test_validation_error_is_right_on_average_and_training_error_is_not():
    training, held_out, true = true_error.over_samples(300, 0.2, 12, 0).mean(1)
    assert held_out == pytest.approx(true, abs=0.02)
    assert training < true - 0.2


def test_the_z_table_is_the_slides():
    slide = {50: 0.67, 68: 1.00, 80: 1.28, 90: 1.64, 95: 1.96, 98: 2.33, 99: 2.58}
    assert binomial.z_table() == pytest.approx(slide, abs=0.01)


def test_the_bars_are_the_binomial_distribution(arithmetic):
    tosses = binomial.Tosses(600, 0.11)
    assert tosses.chances == pytest.approx(stats.binom.pmf(range(601), 600, 0.11), abs=1e-12)
    assert arithmetic(tosses.steps()) == 4


@pytest.mark.parametrize(
    ("method", "theirs"), [("normal",) * 2, ("wilson",) * 2, ("exact", "beta")]
)
@pytest.mark.parametrize("n", [5, 32, 250])
def test_coverage_adds_up_the_counts_whose_interval_holds_the_truth(method, theirs, n):
    counts, rates = np.arange(n + 1), np.array([0.01, 0.2, 0.37, 0.5])
    low, high = proportion_confint(counts, n, 0.1, theirs)
    expected = [stats.binom.pmf(counts, n, p) @ ((low <= p) & (p <= high)) for p in rates]
    assert binomial.coverage(method, n, rates, 0.9) == pytest.approx(expected)


def test_the_normal_interval_falls_short_although_the_usual_rule_is_met():
    assert binomial.Tosses(32, 0.2).covers("normal") == pytest.approx(0.89, abs=0.005)


def test_the_marked_intervals_are_those_that_miss(arithmetic):
    drawn = binomial.many_intervals(binomial.Tosses(20, 0.1), "normal", 3)
    low, high = proportion_confint(drawn.counts, 20)
    assert drawn.missed.tolist() == ((low > 0.1) | (high < 0.1)).tolist()
    assert drawn.missed.any() and arithmetic(drawn.steps()) == 2


def test_the_four_trees_have_the_slides_errors_and_its_interval():
    findings = four_trees.reported("normal", 0.95)
    errors = [round(100 * findings.score(tree.name).value, 1) for tree in four_trees.TREES.values()]
    assert errors == [11.0, 9.8, 10.8, 10.3]
    assert "8.5% to 13.5%" in four_trees.reported_answer(findings)


def test_the_same_totals_allow_a_clear_verdict_or_none(arithmetic):
    totals = four_trees.Totals(four_trees.TREES["unpruned"], four_trees.TREES["early"])
    assert totals.p_values[0] == pytest.approx(stats.binomtest(59, 125).pvalue)
    assert totals.p_values[-1] == pytest.approx(2 * 0.5**7)
    assert arithmetic(totals.steps(45)) == 3


def test_in_the_live_experiment_the_unpruned_tree_is_largest_and_fits_its_training_rows():
    findings = four_trees.rerun(500, 0.1, 0)
    unpruned, *smaller = findings.evaluation.learners
    assert unpruned.training_error[0] == 0
    assert all(each.size < unpruned.size and each.training_error > 0 for each in smaller)
    assert findings.verdicts[0].test_key == "mcnemar"
    assert "story has “" in smaller[-1].model_text


def test_precision_follows_bayes_rule_as_the_class_grows_rare(arithmetic):
    detector = accuracy.Detector(0.8, 0.05)
    assert detector.among(0.2).score("precision") == pytest.approx(0.16 / (0.16 + 0.04))
    assert accuracy.NEVER.among(0.01).score("accuracy") == pytest.approx(0.99)
    assert detector.among(0.1) == accuracy.Cells(80, 45, 20, 855)
    assert arithmetic(detector.steps(0.1)) == 6


@pytest.mark.parametrize("beta", [0.25, 1, 4])
def test_f_from_counts_and_from_precision_and_recall_is_scikit_learns(beta, arithmetic):
    expected = fbeta_score([1, 0, 1, 0], [1, 1, 0, 0], beta=beta, sample_weight=[30, 20, 10, 940])
    cells = accuracy.Cells(30, 20, 10, 940)
    assert [cells.score("f_beta", beta), accuracy.Trade(0.6, 0.75).f(beta)] == pytest.approx(
        [expected] * 2
    )
    assert arithmetic(cells.steps(beta)) == 5


def test_the_two_bells_have_the_normal_curves_rates_and_area(arithmetic):
    scores = ranking.two_bells(1.5)
    assert scores.auc == pytest.approx(stats.norm.cdf(1.5 / 2**0.5), abs=0.001)
    assert scores.rates(0.5) == pytest.approx(stats.norm.sf(0.5, [0.75, -0.75]), abs=0.001)
    assert arithmetic(scores.threshold_steps(0.5)) == 3


def test_pairs_and_ranks_give_the_same_auc_with_ties(arithmetic):
    scores = ranking.handful(5, 8, 1.25, 0)
    expected = roc_auc_score([1] * 5 + [0] * 8, [*scores.positives, *scores.negatives])
    assert 0.5 in scores.pairs
    assert [scores.auc, scores.pairs.mean()] == pytest.approx([expected] * 2)
    assert arithmetic(scores.rank_steps()) == 3


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [(clouds.nearest_mean, NearestCentroid()), (clouds.nearest_neighbour, KNeighborsClassifier(1))],
)
def test_the_quick_learners_predict_as_scikit_learns_do(ours, theirs):
    x = clouds.draw(2, 30, np.full(4, 0.7), np.random.default_rng(0))
    design, y = clouds.Folds.of(ac.KFold(3, 2), 30), clouds.classes(30)
    expected = [
        theirs.fit(x[1, split.training_rows], y[split.training_rows]).predict(
            x[1, split.validation_rows]
        )
        for split in design.splits
    ]
    assert ours(x, design)[1].tolist() == np.concatenate(expected).tolist()


def test_the_clouds_true_error_is_what_a_huge_fresh_sample_shows():
    rng, shift = np.random.default_rng(0), np.array([1.0, 0.5, 0.2])
    x, fresh = clouds.draw(1, 20, shift, rng), clouds.draw(1, 200_000, shift, rng)[0]
    model = NearestCentroid().fit(x[0, :, :2], clouds.classes(20))
    means = clouds.class_means(x, np.ones((1, 20), dtype=bool))
    found = clouds.true_error(*means, shift, np.array([[1], [1], [0]])).item()
    assert found == pytest.approx(1 - model.score(fresh[:, :2], clouds.classes(200_000)), abs=0.004)


def test_in_k_fold_every_row_is_tested_once_and_trains_otherwise(arithmetic):
    walk = validation.walk_through(ac.KFold(5), 40, 0)
    assert np.sort(walk.design.roles, axis=0).T.tolist() == [[1, 1, 1, 1, 2]] * 40
    assert arithmetic(walk.steps()) == 2


def test_a_hold_out_varies_more_than_folds_do(arithmetic):
    spread = validation.spread(40, 5, 0.3, 0)
    assert spread.estimates["Hold-out"].std() > 1.5 * spread.estimates["5-fold"].std()
    assert arithmetic(spread.steps()) == 3


def test_the_validation_error_is_too_low_for_a_winner_but_not_for_a_fixed_setting(arithmetic):
    found = validation.optimism(100, 0.3, 0)
    assert found.validation[0] == pytest.approx(found.true[0], abs=0.01)
    seen, true, retrained = found.at(20)
    assert seen + 0.05 < retrained < true
    assert arithmetic(found.steps(20)) == 2


@pytest.mark.parametrize(("first", "second"), [(6, 18), (9, 9), (5, 0), (3, 4)])
def test_the_marked_tails_add_up_to_the_p_value(first, second, arithmetic):
    sample = two_rules.SameSample(first, second, 20, 200)
    tails = binomial.chances(first + second, 0.5) @ sample.as_uneven
    expected = stats.binomtest(first, first + second).pvalue
    assert [tails, sample.p_value] == pytest.approx([expected] * 2)
    assert arithmetic([sample.error_step(), *(s for m in sample.methods for s in m.steps)]) >= 2


def test_the_same_error_rates_are_decided_on_one_sample_and_not_on_two():
    assert "h1 is better" in two_rules.SameSample(6, 18, 24, 300).answer
    assert "Undecided" in two_rules.SeparateSamples((30, 300), (42, 300)).answer


def test_one_experiment_on_separate_samples_gives_scipys_paired_t(arithmetic):
    once = two_algorithms.compare_once(two_algorithms.Contest(10), folds=False)
    assert f"p = {stats.ttest_rel(*once.errors).pvalue:.2f}" in once.answer
    assert arithmetic([once.gap_step, *once.methods[0].steps]) == 4


@pytest.mark.slow
def test_on_repeated_folds_the_plain_t_test_raises_false_alarms_unlike_the_default(arithmetic):
    contest = two_algorithms.Contest(5)
    alarms = two_algorithms.count_alarms(contest)
    assert alarms["repeated_t"].rate > 0.4
    assert alarms["samples_t"].interval.low < 0.05 < alarms["samples_t"].interval.high
    assert alarms["default"].interval.low < 0.05
    assert arithmetic(two_algorithms.alarm_steps(contest, alarms)) == 2


def test_after_a_round_the_rows_that_its_stump_missed_hold_half_of_the_weight(arithmetic):
    lab = boosting.boost("ionosphere", "a03", "a04", 0)
    for done in (1, 7, 50):
        raised = lab.weights[done] > lab.weights[done - 1]
        assert lab.weights[done][raised].sum() == pytest.approx(0.5)
        assert lab.weights[done - 1][raised].sum() == pytest.approx(lab.stump_errors[done])
    assert lab.errors[0, -1] < lab.errors[0, 0] / 2
    assert arithmetic(lab.steps(8)) == 3


def exact_contest(truth, rows):
    """The expected top score, and each entry's chance to win when ties are drawn by lot."""
    counts = np.arange(rows + 1)[:, None]
    at, below = stats.binom.pmf(counts, rows, truth), stats.binom.cdf(counts - 1, rows, truth)
    top = (1 - (at + below).prod(axis=1)).sum() / rows
    # Holding lot u, an entry beats one that has fewer rows right, or as many and a lower lot.
    lots, weights = special.roots_sh_legendre(len(truth))
    beaten = below + lots[:, None, None] * at
    wins = [
        weights @ np.delete(beaten, entry, axis=2).prod(axis=2) @ at[:, entry]
        for entry in range(len(truth))
    ]
    return top, np.array(wins)


@pytest.mark.parametrize(
    ("entries", "rows", "spread"), [(30, 200, 0.04), (30, 20, 0), (2, 50, 0.1), (100, 500, 0.2)]
)
def test_contests_agree_with_the_exact_maximum_of_binomials(entries, rows, spread):
    truth, count = np.linspace(0.8 + spread / 2, 0.8 - spread / 2, entries), 20_000
    top, wins = exact_contest(truth, rows)
    held = winners_curse.hold(count, entries, rows, spread, 0)
    four_errors = 4 * np.sqrt(0.16 / rows / count)
    true, test, fresh = held.of_winners.mean(axis=1)
    assert test == pytest.approx(top, abs=four_errors)
    assert [true, fresh] == pytest.approx([wins @ truth] * 2, abs=1.5 * four_errors)
    assert stats.binom.cdf(held.wins, count, wins).min() > 1e-5
    assert stats.binom.sf(held.wins - 1, count, wins).min() > 1e-5


def test_the_shortlist_is_the_shortest_that_holds_the_truly_best_entry_19_times_in_20():
    held = winners_curse.hold(2000, 30, 200, 0.04, 0)
    places = stats.rankdata(-held.test, method="max", axis=1)[:, 0]
    assert (places < held.shortlist).mean() < 0.95 <= (places <= held.shortlist).mean()


def test_the_opening_contest_is_close_to_the_average_one(arithmetic):
    one, many = (winners_curse.hold(count, 30, 200, 0.04, 0) for count in (1, 2000))
    assert one.means == pytest.approx(many.means, abs=0.01)
    assert (arithmetic(one.one_steps()), arithmetic(many.many_steps())) == (3, 4)
