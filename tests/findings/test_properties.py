"""What must hold for any predictions, in every design and for every metric."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import assess_core as ac
from assess_core.findings.inference.catalogue import tests_for as offered_for
from assess_core.stats.metrics import METRICS

quick = settings(max_examples=60, deadline=None, derandomize=True, database=None)
metrics = st.sampled_from(list(METRICS))
MIRROR = {"a_better": "b_better", "b_better": "a_better"}


@st.composite
def tables(draw):
    """Two models' probabilities: coarse, so that ties and perfect or constant models turn up."""
    rng = np.random.default_rng(draw(st.integers(0, 10_000)))
    rows, share = draw(st.sampled_from([8, 30, 120])), draw(st.sampled_from([0.1, 0.5]))
    truth = rng.permutation(np.arange(rows) < max(2, rows * share))
    table = pd.DataFrame({"truth": np.where(truth, "ill", "well")})
    for name in "ab":
        skill, noise = draw(
            st.sampled_from([(0, 0.3), (0.2, 0.3), (0.6, 0.2), (0.8, 0.01), (0, 0.05)])
        )
        table[name] = np.clip(
            0.4 + skill * (truth - 0.4) + rng.normal(0, noise, rows), 0.01, 0.99
        ).round(2)
    if folds := draw(st.sampled_from([0, 0, 2, 4, rows])):
        table["fold"] = np.arange(rows) % folds
    return table


def findings_of(table, metric, models="ab", positive="ill", **question):
    fold = "fold" if "fold" in table else None
    evaluation = ac.from_predictions(table, "truth", list(models), fold=fold)
    return ac.summarize(evaluation, metric=metric, positive=positive, **question)


def numbers(findings):
    scores = [findings.score(name) for name in "ab"]
    verdict = findings.verdicts[0]
    return [
        *(x for s in scores for x in (s.value, s.low, s.high)),
        verdict.p_value,
        verdict.low,
        verdict.high,
    ]


@quick
@given(tables(), metrics)
def test_swapping_a_and_b_mirrors_the_verdict(table, metric):
    (one,), (other,) = (findings_of(table, metric, order).verdicts for order in ("ab", "ba"))
    assert other.outcome == MIRROR.get(one.outcome, one.outcome)
    assert other.p_value == pytest.approx(one.p_value)
    if one.difference is not None:
        mirrored = -one.difference, -one.high, -one.low
        assert (other.difference, other.low, other.high) == pytest.approx(mirrored, abs=1e-9)


@quick
@given(tables(), metrics)
def test_the_order_of_the_rows_changes_nothing(table, metric):
    shuffled = table.sample(frac=1, random_state=0)
    assert numbers(findings_of(shuffled, metric)) == pytest.approx(
        numbers(findings_of(table, metric)), abs=1e-9
    )


@quick
@given(
    tables(),
    st.sampled_from(["accuracy", "precision", "recall", "specificity", "auc", "brier", "cost"]),
)
def test_renaming_the_classes_changes_no_exact_result(table, metric):
    renamed = table.replace({"truth": {"ill": "zebra", "well": "ant"}})
    ours, theirs = (
        numbers(findings_of(renamed, metric, positive="zebra")),
        numbers(findings_of(table, metric)),
    )
    exact = slice(6) if metric == "precision" else slice(None)  # its gap comes from a bootstrap
    assert ours[exact] == pytest.approx(theirs[exact], abs=1e-9)


@quick
@given(tables(), st.sampled_from([0.5, 0.95, 0.999]))
def test_an_interval_holds_its_estimate_stays_in_range_and_has_width(table, confidence):
    record = findings_of(table, "cost", confidence=confidence, beta=2).to_dict()
    json.dumps(record, allow_nan=False)
    for learner in record["learners"]:
        for key, score in learner["metrics"].items():
            if score["value"] is None:
                assert score["note"]
            else:
                metric = METRICS[key]
                assert (
                    metric.lowest
                    <= score["low"]
                    <= score["value"]
                    <= score["high"]
                    <= metric.highest
                )
                assert score["low"] < score["high"] or confidence == 0.5, key


@quick
@given(tables(), metrics)
def test_every_test_has_an_interval_around_the_gap_that_agrees_with_it(table, metric):
    findings = findings_of(table, metric)
    if findings.verdicts[0].difference is None:
        assert "cannot be compared" in findings.verdicts[0].text
        return
    for test in offered_for(findings.estimate("a")):
        (verdict,) = findings.asking(test=test.key).verdicts
        assert verdict.low - 1e-9 <= verdict.difference <= verdict.high + 1e-9
        assert verdict.low < verdict.high
        clear = verdict.low_adjusted > 0 or verdict.high_adjusted < 0
        assert clear == (verdict.winner is not None)
        assert "the same" not in verdict.statement
