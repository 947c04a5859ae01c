"""What must hold for any predictions, in every design and for every metric."""

import json
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest

import assess_core as ac
from assess_core.stats.metrics import METRICS

MIRROR = {"a_better": "b_better", "b_better": "a_better"}
# Rows, the share of positives, and folds: 0 for one sample, and None for a fold for each row.
SHAPES = list(product([8, 30, 120], [0.1, 0.5], [0, 0, 2, 4, None]))
SKILL_AND_NOISE = [(0, 0.3), (0.2, 0.3), (0.6, 0.2), (0.8, 0.01), (0, 0.05)]


@pytest.fixture(scope="module", params=range(len(SHAPES)))
def case(request):
    return request.param


@pytest.fixture(scope="module")
def table(case):
    """Two models' probabilities: coarse, so that ties and perfect or constant models turn up."""
    rng, (rows, share, folds) = np.random.default_rng(case), SHAPES[case]
    truth = rng.permutation(np.arange(rows) < max(2, rows * share))
    table = pd.DataFrame({"truth": np.where(truth, "ill", "well")})
    for name, (skill, noise) in zip("ab", rng.choice(SKILL_AND_NOISE, 2), strict=True):
        risk = 0.4 + skill * (truth - 0.4) + rng.normal(0, noise, rows)
        table[name] = risk.clip(0.01, 0.99).round(2)
    if folds != 0:
        table["fold"] = np.arange(rows) % (folds or rows)
    return table


@pytest.fixture(scope="module")
def evaluation(table):
    return read(table)


@pytest.fixture
def metrics(case):
    """Three for each table, so that every metric meets several designs."""
    return [list(METRICS)[(3 * case + step) % len(METRICS)] for step in range(3)]


def read(table):
    return ac.from_predictions(table, "truth", ["a", "b"], fold="fold" if "fold" in table else None)


def findings_of(evaluation, metric, positive="ill", **question):
    return ac.summarize(evaluation, metric=metric, positive=positive, **question)


def numbers(findings):
    scores, (verdict,) = map(findings.score, "ab"), findings.verdicts
    of_scores = [number for each in scores for number in (each.value, each.low, each.high)]
    return [*of_scores, verdict.p_value, verdict.low, verdict.high]


def test_swapping_a_and_b_mirrors_the_verdict(evaluation, metrics):
    swapped = replace(evaluation, learners=evaluation.learners[::-1])
    for metric in metrics:
        (one,), (other,) = (findings_of(each, metric).verdicts for each in (evaluation, swapped))
        assert other.outcome == MIRROR.get(one.outcome, one.outcome)
        assert other.p_value == pytest.approx(one.p_value)
        if one.difference is not None:
            mirrored = -one.difference, -one.high, -one.low
            assert (other.difference, other.low, other.high) == pytest.approx(mirrored, abs=1e-9)


def test_the_order_of_the_rows_changes_nothing(table, evaluation, metrics):
    reordered = read(table.sample(frac=1, random_state=0))
    for metric in metrics:
        expected = numbers(findings_of(evaluation, metric))
        assert numbers(findings_of(reordered, metric)) == pytest.approx(expected, abs=1e-9)


def test_renaming_the_classes_changes_no_exact_result(table, evaluation):
    renamed = read(table.replace({"truth": {"ill": "zebra", "well": "ant"}}))
    for metric in ("accuracy", "precision", "recall", "specificity", "auc", "brier", "cost"):
        ours = numbers(findings_of(renamed, metric, positive="zebra"))
        theirs = numbers(findings_of(evaluation, metric))
        exact = slice(6) if metric == "precision" else slice(None)  # its gap comes from a bootstrap
        assert ours[exact] == pytest.approx(theirs[exact], abs=1e-9)


def test_an_interval_holds_its_estimate_stays_in_range_and_has_width(case, evaluation):
    confidence = [0.5, 0.95, 0.999][case % 3]
    record = findings_of(evaluation, "cost", confidence=confidence, beta=2).to_dict()
    json.dumps(record, allow_nan=False)
    for learner in record["learners"]:
        for key, score in learner["metrics"].items():
            if score["value"] is None:
                assert score["note"]
            else:
                low, high = score["low"], score["high"]
                assert METRICS[key].lowest <= low <= score["value"] <= high <= METRICS[key].highest
                assert low < high or confidence == 0.5, key


def test_every_test_has_an_interval_around_the_gap_that_agrees_with_it(evaluation, metrics):
    for metric in metrics:
        findings = findings_of(evaluation, metric)
        if findings.verdicts[0].difference is None:
            assert "cannot be compared" in findings.verdicts[0].text
            continue
        for test in findings.offered_tests:
            (verdict,) = findings.asking(test=test.key).verdicts
            assert verdict.low - 1e-9 <= verdict.difference <= verdict.high + 1e-9
            assert verdict.low < verdict.high
            if not verdict.reason:
                clear = verdict.low_adjusted > 0 or verdict.high_adjusted < 0
                assert clear == (verdict.winner is not None)
            assert "the same" not in verdict.statement
