"""The negative predictive value and the likelihood ratios, in every design and every medium."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import class_likelihood_ratios, precision_score
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

import assess_core as ac
from assess_core.findings import wording
from pages._shared.session.visit import Entry
from tests.lessons.test_working import DESIGNS, evaluation
from tests.output.test_report import Page
from tests.pages.visitor import Visitor

KEYS = ("npv", "lr_positive", "lr_negative")


def peers(truth, called):
    return precision_score(~truth, ~called), *class_likelihood_ratios(truth, called)


def two_tests(rng, rows, second=(0.8, 0.2)):
    """Tests with these chances of saying "ill" of the ill and of the well."""
    ill = rng.random(rows) < 0.35
    said = [rng.random(rows) < np.where(ill, *chances) for chances in ((0.8, 0.2), second)]
    return pd.DataFrame({"actual": ill, "a": said[0], "b": said[1]}).astype(int)


@pytest.mark.parametrize("design", [each for each in DESIGNS if each != "counts"])
def test_each_design_gives_scikit_learns_values(design):
    run = evaluation(design)
    findings, learner = ac.summarize(run, positive="class 1"), run.learners[0]
    truth = run.truth[run.rows][run.span(learner)]
    listed = findings.to_dict()["learners"][0]["metrics"]
    for key, expected in zip(KEYS, peers(truth == 1, learner.predicted == 1), strict=True):
        assert listed[key]["value"] == pytest.approx(expected)
        assert 0 <= listed[key]["low"] <= expected <= listed[key]["high"]
        verdict = findings.asking(metric=key).leading_verdicts[0]
        assert verdict.low < verdict.difference < verdict.high


def test_the_intervals_on_one_sample_are_statsmodels():
    findings = ac.summarize(ac.from_counts({"test": (40, 10, 20, 130)}))
    expected = {
        "npv": proportion_confint(130, 150, method="wilson"),
        "lr_positive": confint_proportions_2indep(40, 60, 10, 140, "log", "ratio"),
        "lr_negative": confint_proportions_2indep(20, 60, 130, 140, "log", "ratio"),
    }
    for key, ends in expected.items():
        assert (findings.score("test", key).low, findings.score("test", key).high) == pytest.approx(
            ends
        )


def test_the_better_npv_wins_although_it_is_right_on_fewer_negative_rows():
    table = two_tests(np.random.default_rng(0), 2000, second=(0.98, 0.5))
    findings = ac.summarize(ac.from_predictions(table), metric="npv")
    assert findings.verdicts[0].winner == "b"
    assert findings.asking(metric="lr_negative").verdicts[0].winner == "b"
    assert findings.asking(metric="lr_positive").verdicts[0].winner == "a"


def test_a_ratio_without_a_false_alarm_is_undefined_and_says_why():
    findings = ac.summarize(ac.from_counts({"a": (9, 0, 1, 30), "b": (8, 3, 2, 27)}), metric="lr+")
    assert findings.score("a").value is None and "wrongly predicted" in findings.score("a").note
    assert findings.verdicts[0].difference is None
    json.dumps(findings.to_dict(), allow_nan=False)


def test_a_ratio_needs_a_positive_class():
    averaged = ac.summarize(evaluation("three classes"))
    assert "lr_positive" not in averaged.to_dict()["learners"][0]["metrics"]
    with pytest.raises(ac.AssessError, match="choose a positive class"):
        averaged.asking(metric="lr_positive")


@pytest.mark.parametrize("key", KEYS)
def test_pages_report_and_tables_show_the_same_score(key, tmp_path):
    run = ac.from_predictions(table := two_tests(np.random.default_rng(1), 300))
    findings = ac.summarize(run, metric=key)
    expected = peers(table.actual == 1, table.a == 1)[KEYS.index(key)]
    shown, visitor = wording.score(findings.metric, expected), Visitor()
    visitor.visit.add(Entry(run, "Two tests"))
    assert shown in visitor.open("summary").choose("Metric", findings.metric.title).text
    assert shown in visitor.open("intervals").text and shown in Page(findings).text
    if key == "lr_negative":  # a ratio for which lower is better: the hardest for the other pages
        visitor.tour()
    ac.write_tables(findings, tmp_path / "scores.csv")
    assert np.isclose(pd.read_csv(tmp_path / "scores.csv").select_dtypes("number"), expected).any()
