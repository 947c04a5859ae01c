"""Subgroups: their rows, their scores and verdicts, and whether they differ."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2_contingency
from sklearn.metrics import accuracy_score, f1_score, recall_score, roc_auc_score
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.meta_analysis import combine_effects
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

import assess_core as ac
from assess_core.findings.subgroups.values import divide
from assess_core.stats.metrics import METRICS
from assess_core.stats.multiple import homogeneity
from benchmarks.subgroups import alarms, simulated


def predictions(rows=600, seed=0):
    """Model b is as good as a, except in the north."""
    rng = np.random.default_rng(seed)
    truth, site = rng.integers(0, 2, rows), rng.choice(["north", "south", "west"], rows)
    return pd.DataFrame(
        {
            "truth": truth,
            "a": truth ^ (rng.random(rows) < 0.15),
            "b": truth ^ (rng.random(rows) < np.where(site == "north", 0.45, 0.15)),
            "site": site,
            "age": rng.integers(18, 90, rows),
        }
    )


def judged(table, by, **question):
    return ac.summarize(ac.from_predictions(table, "truth", by=by), by=by, **question)


def patients(rows=120):
    rng = np.random.default_rng(1)
    ill = np.arange(rows) % 2
    return pd.DataFrame(
        {
            "patient_id": [f"{number:04}" for number in range(rows)],
            "marker": ill + rng.normal(size=rows),
            "clinic": np.arange(rows) // 2 % 6 + 100,
            "ward": np.where(np.arange(rows) < 3, "rare", rng.choice(["x", "y"], rows)),
            "ill": ill,
        }
    )


def test_scores_and_verdicts_are_those_of_the_rows_with_one_adjustment_for_all():
    table = predictions()
    found, p_values = judged(table, "SITE"), []
    for subgroup, (value, rows) in zip(found.subgroups, table.groupby("site"), strict=True):
        assert (subgroup.column, subgroup.value, subgroup.rows) == ("site", value, len(rows))
        score, right = subgroup.score("b"), rows.b == rows.truth
        assert score.value == pytest.approx(right.mean())
        expected = proportion_confint(right.sum(), len(rows), method="wilson")
        assert (score.low, score.high) == pytest.approx(expected)
        p_values.append(mcnemar(pd.crosstab(rows.a == rows.truth, right)).pvalue)
    verdicts = [each.verdicts[0] for each in found.subgroups]
    assert [each.p_value for each in verdicts] == pytest.approx(p_values)
    adjusted = multipletests(p_values, method="holm")[1]
    assert [each.p_adjusted for each in verdicts] == pytest.approx(adjusted)
    assert [each.winner for each in verdicts] == ["a", None, None]
    differ = {(each.a, each.b): each.outcome for each in found.subgroup_differences}
    assert differ == {("a", None): "undecided", ("b", None): "differs", ("a", "b"): "differs"}


def test_the_json_of_a_subgroup_has_the_shape_of_the_whole():
    record = json.loads(
        json.dumps(judged(predictions(), ["site", "age"]).to_dict(), allow_nan=False)
    )
    assert len(record["subgroups"]) == 7 and len(record["subgroup_differences"]) == 6
    for part in record["subgroups"]:
        assert part["verdicts"][0].keys() == record["verdicts"][0].keys()
        assert part["learners"][0].keys() == record["learners"][0].keys()
        assert np.sum(part["learners"][0]["contingency"]) == part["rows"]


def test_the_test_of_difference_is_cochrans_q_and_close_to_pearsons():
    values, errors = np.array([0.1, 0.4, 0.3]), np.array([0.05, 0.1, 0.2])
    found = homogeneity(values, values - 1.959964 * errors, values + 1.959964 * errors, 0.95)
    assert found.statistic == pytest.approx(combine_effects(values, errors**2).q, rel=1e-5)
    table = predictions(3000)
    pearson = chi2_contingency(pd.crosstab(table.site, table.a == table.truth)).statistic
    assert judged(table, "site").subgroup_differences[0].statistic == pytest.approx(
        pearson, rel=0.1
    )


@pytest.mark.parametrize("design", ["one sample", "10-fold"])
def test_equal_subgroups_are_seldom_said_to_differ(design):
    raised = [alarms(simulated(design, (20,) * 4, trial, harm=False)) for trial in range(12)]
    assert np.mean(raised) < 0.08


def test_the_class_the_cutoff_and_the_averaging_stay_those_of_the_whole():
    rng = np.random.default_rng(0)
    site = np.repeat(["x", "y"], [300, 60])
    truth = np.where(rng.random(360) < np.where(site == "x", 0.1, 0.8), "b", "a")
    table = pd.DataFrame(
        {"truth": truth, "risk": (truth == "b") + rng.normal(size=360), "site": site}
    )
    rows = table[site == "y"]  # here "b" is the commoner class
    part = judged(table, "site", threshold=0.3).subgroups[1]
    assert part.score("risk", "auc").value == pytest.approx(roc_auc_score(rows.truth, rows.risk))
    recall = recall_score(rows.truth == "b", rows.risk >= 0.3)
    assert part.score("risk", "recall").value == pytest.approx(recall)

    truth = np.array([*"abc" * 20, *"ab" * 30])
    said = np.where(rng.random(120) < 0.7, truth, "a")
    table = pd.DataFrame({"truth": truth, "said": said, "site": np.repeat(["x", "y"], 60)})
    macro = f1_score(truth[60:], said[60:], average="macro")
    assert judged(table, "site", metric="f1").subgroups[1].score("said").value == pytest.approx(
        macro
    )


def test_a_rule_chooses_its_cutoff_on_all_the_rows():
    table = predictions().assign(
        risk=lambda t: t.truth + t.age / 30 + (t.site == "west") + t.index / 1e5
    )
    found = judged(table.drop(columns=["a", "b", "age"]), "site", best_threshold="top=200")
    called = {
        e["value"]: np.sum(e["learners"][0]["contingency"], 0)[1]
        for e in found.to_dict()["subgroups"]
    }
    assert called == table.nlargest(200, "risk").site.value_counts().to_dict()


@pytest.mark.parametrize("metric", METRICS)
def test_a_tiny_or_one_class_subgroup_says_so_on_every_metric(metric):
    table = predictions(120).assign(
        a=lambda t: 0.3 * t.a + t.age / 200, b=lambda t: 0.1 + 0.7 * t.b
    )
    table.loc[:2, "site"] = "tiny"
    table.loc[table.index[table.truth == 0][-15:], "site"] = "well"
    found = judged(table.drop(columns="age"), "site", metric=metric)
    json.dumps(found.to_dict(), allow_nan=False)
    parts = {each.value: each for each in found.subgroups}
    assert "Too small to judge" in parts["tiny"].note and "one class" in parts["well"].note
    assert parts["tiny"].verdicts[0].outcome == "undecided"
    assert "Too small" in parts["tiny"].verdicts[0].text
    assert all(each.subgroups < 5 for each in found.subgroup_differences)


@pytest.mark.parametrize(
    "design",
    [
        {"scheme": ac.HoldOut()},
        {"scheme": ac.KFold(4, 2)},
        {"scheme": ac.KFold(3), "group": "clinic"},
        {"scheme": ac.RepeatedHoldOut(repeats=3), "group": "clinic"},
        {"scheme": ac.FiveByTwo()},
        {"scheme": ac.LeaveOneOut()},
        {"sample": "clinic"},
    ],
    ids=str,
)
def test_every_design_has_subgroups_by_an_excluded_or_a_group_column(design):
    table = patients()
    run = ac.evaluate(table, "ill", ["lda", "stump"], exclude=["ward", "clinic"], **design)
    assert run.features == ("marker",)
    for test in (None, ac.summarize(run).offered_tests[-1].key):
        found = ac.summarize(run, by=["ward", "clinic", "ill"], test=test)
        for part in found.subgroups:
            inside = (table[part.column].astype(str) == part.value).to_numpy()[run.rows]
            right = accuracy_score(run.truth[run.rows][inside], run.learners[0].predicted[inside])
            assert part.rows == len(set(run.rows[inside]))
            assert part.score("LDA").low <= part.score("LDA").value == pytest.approx(right)
    record = json.loads(
        json.dumps(
            ac.summarize(run, by=["clinic", "ward"], metric="auc").to_dict(), allow_nan=False
        )
    )
    assert record["subgroup_differences"]


def test_a_test_file_has_its_own_other_columns():
    table = patients()
    train, test = table[:60], table[60:].rename(columns={"ward": "Ward"})
    run = ac.evaluate(
        train, "ill", "lda", test_data=test.drop(columns="clinic"), exclude=["ward", "clinic"]
    )
    parts = ac.summarize(run, by="ward").subgroups
    assert {each.value: each.rows for each in parts} == test.Ward.value_counts().to_dict()
    assert set(ac.rows_all_get_wrong(ac.summarize(run)).patient_id) < set(test.patient_id)
    with pytest.raises(ac.AssessError, match="empty in every validation row"):
        ac.summarize(run, by="clinic")


def test_two_separate_samples_have_subgroups():
    a, b = (ac.from_predictions(predictions(seed=n), "truth", m) for n, m in enumerate("ab"))
    found = ac.summarize(ac.compare_samples(a, b), by="site")
    assert [each.verdicts[0].winner for each in found.subgroups] == ["a", None, None]


def sizes(values):
    found = divide("x", pd.Series(values))
    return dict(zip(found.labels, np.bincount(found.codes).tolist(), strict=True))


def test_numbers_come_in_round_bands_or_as_they_are():
    ages = np.random.default_rng(0).permutation(np.tile(np.arange(20.0, 100), 2))
    assert sizes([*ages, np.nan]) == {
        **dict.fromkeys(("under 40", "40 to 59", "60 to 79", "80 and over"), 40),
        "(missing)": 1,
    }
    shares = sizes(np.linspace(0, 0.8, 400, endpoint=False) + 1e-4)
    assert list(shares) == ["under 0.2", "0.2 to under 0.4", "0.4 to under 0.6", "0.6 and over"]
    assert sizes([10.0, 2.5, 10.0, -1.0]) == {"-1": 1, "2.5": 1, "10": 2}
    assert list(sizes([0.0] * 180 + list(np.arange(20) + 1.5)).values()) == [180, 20]


@pytest.mark.parametrize(
    ("days", "first"),
    [(1500, "2020"), (400, "2020 Q1"), (100, "2020-01"), (20, "2019-12-30 to 2020-01-05")],
)
def test_dates_come_in_periods_of_the_calendar(days, first):
    assert next(iter(sizes(pd.date_range("2020-01-01", periods=days)))) == first


def test_many_rare_values_are_pooled_with_a_notice():
    table = predictions()
    table.loc[:79, "site"] = [f"village {number // 2}" for number in range(80)]
    found = judged(table, "site")
    assert {each.value: each.rows for each in found.subgroups}["(other values)"] == 80
    assert "40 rarest values" in found.to_dict()["subgroup_notices"][0]["text"]


@pytest.mark.parametrize(
    ("by", "message"),
    [
        ("number", "like an ID"),
        ("name", "like an ID"),
        ("one", "same value"),
        ("sight", "no column"),
    ],
)
def test_a_column_that_makes_no_subgroups_is_refused(by, message):
    table = predictions().assign(
        number=range(600), name=lambda t: "n" + t.number.astype(str), one="x"
    )
    with pytest.raises(ac.AssessError, match=message) as refusal:
        ac.summarize(ac.from_predictions(table, "truth", ["a", "b"]), by=by)
    assert refusal.value.setting == "by"


def test_a_study_that_lacks_the_column_says_to_run_again():
    run = ac.evaluate(patients(), "ill", "lda", exclude="ward", scheme=ac.HoldOut())
    for data in (None, run.data[list(run.features)]):
        with pytest.raises(ac.AssessError, match=r"(?i)run again.*to see this"):
            ac.summarize(replace(run, data=data), by="ward")
