"""Cases that are easy to get wrong, each against an independent value."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import f1_score, log_loss, precision_score

import assess_core as ac


def ranked(**columns):
    table = pd.DataFrame(columns)
    return ac.summarize(ac.from_scores(table.assign(set=[f"s{n}" for n in table.index])))


def test_never_naming_a_class_does_not_raise_macro_precision():
    truth = ["a"] * 85 + list("bcd") * 5
    tries = ["b"] * 10 + truth[10:]
    table = pd.DataFrame({"truth": truth, "lazy": "a", "tries": tries})
    findings = ac.summarize(
        ac.from_predictions(table, "truth", ["lazy", "tries"]), metric="precision"
    )
    expected = precision_score(truth, table.lazy, average="macro", zero_division=0)
    assert findings.score("lazy").value == pytest.approx(expected) == 0.2125
    assert findings.ranking == ("tries", "lazy")
    assert "counts 0 for “b”, “c” and “d”" in findings.score("lazy").note


def test_friedmans_test_allows_for_ties():
    columns = {"a": [0.9] * 20, "b": [0.9] * 20, "c": [0.9] * 12 + [0.8] * 8}
    rankings = ranked(**columns)
    record = rankings.to_dict()["friedman"]
    assert record["p_value"] == pytest.approx(stats.friedmanchisquare(*columns.values()).pvalue)
    assert (record["chi2"], record["iman_davenport_p"]) == pytest.approx((4.8, 0.088), abs=5e-4)
    assert [verdict.winner for verdict in rankings.verdicts] == [None, "a", "b"]


@pytest.mark.parametrize("shape", [(3, 3), (4, 3), (9, 4)])
def test_friedmans_test_on_a_small_table_is_a_permutation_test(shape):
    scores = (np.random.default_rng(3).normal(size=shape) + np.arange(shape[1]) / 2).round()

    def uneven(*columns, axis):
        return (stats.rankdata(columns, axis=0).sum(axis) ** 2).sum(0)

    theirs = stats.permutation_test(
        scores.T, uneven, permutation_type="samples", alternative="greater", rng=0
    )
    found = ranked(**dict(zip("abcd", scores.T, strict=False))).to_dict()["friedman"]["p_value"]
    assert found == pytest.approx(theirs.pvalue, abs=0.01 if shape[0] > 4 else 1e-12)


def test_a_pair_that_may_not_be_decided_keeps_its_own_p_value():
    a = np.linspace(0.7, 0.8, 20)
    b = a - np.r_[np.linspace(0.01, 0.02, 19), -0.5]
    (verdict,) = ranked(a=a, b=b).verdicts
    assert verdict.p_value == pytest.approx(stats.wilcoxon(a, b).pvalue)
    assert verdict.p_value < 0.01 and verdict.outcome == "undecided"
    assert "The ranks favour one" in verdict.reason


@pytest.fixture
def folds():
    rng = np.random.default_rng(2)
    truth = np.arange(300) % 3 == 0
    said = {name: truth ^ (rng.random(300) < flips) for name, flips in (("a", 0.15), ("b", 0.3))}
    return pd.DataFrame({"truth": truth, **said, "fold": np.arange(300) // 30}).astype(int)


def test_the_corrected_t_test_takes_each_folds_own_f1(folds):
    gaps = [f1_score(f.truth, f.a) - f1_score(f.truth, f.b) for _, f in folds.groupby("fold")]
    t = np.mean(gaps) / np.sqrt((1 / 10 + 1 / 9) * np.var(gaps, ddof=1))
    findings = ac.summarize(ac.from_predictions(folds, "truth", fold="fold"), metric="f1")
    assert findings.asking(test="corrected_t").verdicts[0].p_value == pytest.approx(
        2 * stats.t.sf(t, 9)
    )
    assert "Nadeau" not in findings.asking(test="cautious_t").verdicts[0].test


def test_renaming_many_groups_changes_nothing():
    rng = np.random.default_rng(0)
    kind = np.arange(900) // 3 % 2
    table = pd.DataFrame(rng.normal(size=(900, 2)) + kind[:, None], columns=["x", "y"])

    def verdict(names):
        frame = table.assign(who=[f"p{name:03}" for name in names.repeat(3)], kind=kind)
        run = ac.evaluate(frame, "kind", ["lda", "stump"], scheme=ac.HoldOut(), group="who")
        return ac.summarize(run).verdicts[0]

    first, second = verdict(np.arange(300)), verdict(rng.permutation(300))
    assert first.p_value == pytest.approx(second.p_value) and first.result.df == 89


def test_with_costs_the_baseline_is_the_cheapest_constant_decision():
    counts = {(1, 1): 120, (1, 0): 145, (0, 1): 33, (0, 0): 702}
    table = pd.DataFrame(
        [cell for cell, n in counts.items() for _ in range(n)], columns=["truth", "m"]
    )
    findings = ac.summarize(ac.from_predictions(table, "truth"), costs={"fp": 1, "fn": 5})
    assert (findings.score("m").value, findings.baseline_score) == pytest.approx((0.758, 0.735))
    assert findings.baseline_verdicts["m"].winner != "m"
    assert findings.asking(metric="accuracy").baseline_class == "0"


def test_a_certain_mistake_costs_what_it_does_in_scikit_learn():
    table = pd.DataFrame({"truth": [0, 1] * 10, "m": [1.0, 0.0, *np.linspace(0.2, 0.8, 18)]})
    found = ac.summarize(ac.from_predictions(table, "truth")).score("m", "log_loss").value
    assert found == pytest.approx(log_loss(table.truth, table.m))


def test_a_rank_test_on_five_samples_is_not_told_to_get_more_rows():
    run = ac.evaluate("ionosphere", learners=["lda", "baseline"], scheme=ac.IndependentSamples(5))
    verdict = ac.summarize(run, test="wilcoxon").verdicts[0]
    assert verdict.rows_needed is None and verdict.detectable_gap is None
    assert "With 5 samples this test can never decide" in verdict.advice


def test_more_rows_are_advised_only_for_a_gap_that_matters():
    def verdict(a, b):
        return ac.summarize(ac.from_counts({"a": (a, 20_000), "b": (b, 20_000)})).verdicts[0]

    assert verdict(4000, 4060).rows_needed is None and "too small" in verdict(4000, 4060).advice
    assert verdict(40, 55).rows_needed > 20_000  # a smaller gap, but a third more errors
