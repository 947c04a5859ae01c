"""What drives a model: permutation importance, odds ratios, rules, and whether a column helps."""

import json
import re
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from sklearn.compose import make_column_transformer
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import recall_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier

import assess_core as ac
from assess_core.experiment import permutation
from assess_core.findings.drivers import added_value
from assess_core.findings.drivers.importance import odds_ratios
from assess_core.output.sections import parts_of
from assess_core.output.sections.blocks import Text
from assess_core.output.sections.methods import methods_text
from assess_core.output.sections.section import REPORT
from assess_core.stats.metrics import METRICS
from assess_core.stats.odds import log_odds_ratios


def patients(size=500, seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "age": rng.normal(60, 10, size).round(1),
            "income": rng.normal(30_000, 8000, size).round(),
            "site": rng.choice(["Quito", "Oslo", "Xian"], size, p=[0.5, 0.25, 0.25]),
            "noise": rng.normal(size=size),
        }
    )
    risk = 0.25 * (frame.age - 60) + 3 * (frame.site == "Oslo") - 1
    return frame.assign(ill=(risk + rng.logistic(size=size) > 0).astype(int))


def pipeline():
    columns = make_column_transformer(
        (StandardScaler(), ["age", "income", "noise"]), (OneHotEncoder(), ["site"])
    )
    return make_pipeline(columns, LogisticRegression())


def driven(frame, learners="logistic", scheme=None, **options):
    scheme = scheme or ac.KFold(5)
    return ac.evaluate(frame, "ill", learners, scheme=scheme, importance=True, **options)


def study_of(run):
    return ac.Study(run, ac.summarize(run).question)


def odds_of(found, learner):
    return odds_ratios(found.evaluation, found.question, learner.name)


def said(study):
    blocks = (block for part in parts_of(study, REPORT) for block in part.blocks)
    return " ".join(block.text for block in blocks if isinstance(block, Text))


@pytest.fixture(scope="module")
def run():
    learners = {"lr": "logistic", "tree": "tree:max_depth=2", "own": pipeline()}
    return driven(patients(), learners, ac.KFold(5, 7))


@pytest.fixture(scope="module")
def peer_losses(run):
    """scikit-learn's permutation importance of each column, by metric, on the first five folds."""
    frame, losses, rng = patients(), [], np.random.RandomState(0)
    scoring = {"auc": "roc_auc", "log_loss": "neg_log_loss"}
    x, y = frame.drop(columns="ill"), frame.ill
    for train, test in run.splits[:5]:
        model = pipeline().fit(x.iloc[train], y.iloc[train])
        rows = x.iloc[test], y.iloc[test]
        found = permutation_importance(model, *rows, scoring=scoring, n_repeats=6, random_state=rng)
        losses.append([found[metric].importances_mean for metric in scoring])
    return pd.DataFrame(np.mean(losses, 0), index=list(scoring), columns=x.columns)


@pytest.mark.parametrize("metric", ["auc", "log_loss"])
@pytest.mark.slow
def test_the_loss_of_the_questions_metric_is_scikit_learns(run, peer_losses, metric):
    expected, found = peer_losses.loc[metric], ac.summarize(run, metric=metric)
    for name in ("lr", "own"):
        listed = found.importance(name)
        assert [each.column for each in listed if each.important] == ["age", "site"]
        for each in listed:
            assert each.value == pytest.approx(expected[each.column], rel=0.15, abs=0.006)
            assert each.low <= each.value <= each.high
    record = found.to_dict()["learners"][0]["importance"]
    assert record[0].keys() == {"column", "value", "low", "high", "note"}
    assert [e["value"] for e in record] == sorted((e["value"] for e in record), reverse=True)


@pytest.mark.parametrize("metric", METRICS)
def test_every_metric_counts_a_worse_score_as_a_loss(run, metric):
    first = ac.summarize(run, metric=metric).importance("lr")[0]
    assert first.column == "age" and first.low <= first.value <= first.high and first.value > 0


def test_the_loss_is_taken_at_the_cut_off_in_force(run):
    permuted, size = run.learners[0].permuted, 5 * 500
    truth, scores = run.truth[run.rows[:size]], run.learners[0].scores[:size, 1]
    age = permuted.scores[permuted.columns.index("age"), :, 1]
    expected = recall_score(truth, scores >= 0.2) - recall_score(truth, age >= 0.2)
    found = ac.summarize(run, metric="recall", positive="1", threshold=0.2)
    assert found.importance("lr")[0].value == pytest.approx(expected)


def test_asking_for_importance_changes_no_score_and_an_unread_column_loses_nothing(run):
    plain = ac.evaluate(patients(), "ill", {"lr": "logistic"}, scheme=ac.KFold(5, 7))
    np.testing.assert_array_equal(plain.learners[0].scores, run.learners[0].scores)
    assert ac.summarize(plain).importance("lr") is None
    last = ac.summarize(driven(patients(), {"stump": "stump"})).importance("stump")[-1]
    assert (last.value, last.low, last.high) == (0, 0, 0)


@pytest.mark.parametrize(
    "options",
    [
        {"scheme": ac.HoldOut()},
        {"scheme": ac.FiveByTwo()},
        {"scheme": ac.RepeatedHoldOut(repeats=30)},
        {"scheme": ac.IndependentSamples(samples=5)},
        {"scheme": ac.TimeOrder()},
        {"scheme": ac.LeaveOneOut(), "group": "ward"},
    ],
    ids=lambda options: options["scheme"].key,
)
def test_every_design_finds_the_driver_on_a_sample_of_its_rows(options, monkeypatch, tmp_path):
    monkeypatch.setattr(permutation, "check_width", lambda *_: None)
    monkeypatch.setattr(permutation, "permuted_rows", lambda *_: 250)
    frame = patients(1000).assign(ward=np.arange(1000) % 25)
    run = driven(frame, {"lda": "lda"}, exclude=["ward"], **options)
    assert len(run.learners[0].permuted.rows) == 250
    listed = ac.summarize(run, metric="brier").importance("lda")
    assert listed[0].column == "age" and listed[0].important
    assert not any(each.important for each in listed if each.column in ("noise", "income"))
    ac.save_study(ac.summarize(run, metric="brier"), tmp_path / "s.assess")
    assert ac.open_study(tmp_path / "s.assess").findings.importance("lda") == listed


def test_leave_one_out_calls_no_column_important_and_says_why():
    run = driven(patients(40)[["age", "ill"]], {"lda": "lda"}, ac.LeaveOneOut())
    (age,) = ac.summarize(run, metric="brier").importance("lda")
    assert age.value > 0 and not age.important
    assert "Use repeated k-fold" in age.note and age.note in said(study_of(run))


def test_dates_and_words_are_permuted_whole_and_left_out_columns_not_at_all():
    rng = np.random.default_rng(1)
    ill = rng.integers(2, size=120)
    frame = pd.DataFrame(
        {
            "note": [f"{'bad sore' if y else 'fine well'} w{rng.integers(9)}" for y in ill],
            "seen": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(900, size=120), "D"),
            "x": rng.normal(size=120),
            "ill": ill,
        }
    )
    run = driven(frame, {"lr": "logistic:without=x"}, text="note", dates="seen", include="note")
    note, seen = ac.summarize(run).importance("lr")
    assert (note.column, seen.column) == ("note", "seen")
    assert note.value == pytest.approx(0.5, abs=0.12)
    assert "pairs of words that weigh most in lr" in said(study_of(run))


def test_too_wide_a_table_is_refused_before_the_run():
    wide = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 1001))).add_prefix("x")
    with pytest.raises(ac.AssessError, match="up to 1,000 input columns"):
        driven(wide.assign(ill=[0, 1] * 10))


def test_correlated_columns_are_named_and_independent_ones_are_not(run):
    frame = patients(200)
    frame["months"] = frame.age * 12 + frame.noise
    frame["nordic"] = np.where(frame.site == "Oslo", "y", "n")
    twins = driven(frame)
    assert {each.name: each.alike for each in twins.inputs if each.alike} == {
        "age": ("months",),
        "months": ("age",),
        "site": ("nordic",),
        "nordic": ("site",),
    }
    assert "share the credit" in said(study_of(twins))
    assert "share the credit" not in said(study_of(run))


@pytest.mark.parametrize("grouped", [False, True])
def test_odds_ratios_equal_statsmodels(grouped):
    frame = patients().assign(ward=np.arange(500) % 50)
    run = driven(frame, exclude=["ward"], group="ward" if grouped else None)
    errors = {"cov_type": "cluster", "cov_kwds": {"groups": frame.ward}} if grouped else {}
    formula = "ill ~ C(site, Treatment('Quito')) + age + income + noise"
    peer = smf.logit(formula, frame).fit(disp=0, **errors)
    expected = np.exp(pd.concat([peer.params, peer.conf_int(0.1)], axis=1)).to_numpy()
    found = ac.summarize(run, confidence=0.9, positive="1")
    ratios = odds_of(found, run.learners[0])
    assert [(r.term.level, r.term.reference) for r in ratios[3:]] == [
        ("Oslo", "Quito"),
        ("Xian", "Quito"),
    ]
    steps = [10, 10_000, 1, 1, 1]
    assert [r.term.step for r in ratios] == steps
    np.testing.assert_allclose(
        [(r.value, r.low, r.high) for r in ratios],
        expected[[3, 4, 5, 1, 2]] ** np.c_[steps],
        rtol=1e-6,
    )
    other = odds_of(found.asking(positive="0"), run.learners[0])
    assert other[0].value == pytest.approx(1 / ratios[0].value)


def test_a_category_that_separates_has_no_ratio_and_spoils_no_other():
    frame = patients(300).assign(twice=lambda f: 2 * f.noise)
    frame.loc[frame.site == "Xian", "ill"] = 0
    run = driven(frame)
    ratios = odds_of(ac.summarize(run, positive="1"), run.learners[0])
    ratios = {each.term.level or each.term.column: each for each in ratios}
    assert ratios["Xian"].value is None and ratios["Xian"].separates
    assert ratios["twice"].value is None and not ratios["twice"].separates
    peer = smf.logit("ill ~ site + age + income + noise", frame[frame.site != "Xian"]).fit(disp=0)
    assert ratios["age"].low == pytest.approx(np.exp(10 * peer.conf_int()[0]["age"]), rel=1e-5)
    apart = driven(frame.assign(ill=(frame.age > 60).astype(int)), include="age")
    assert all(r.value is None for r in odds_of(ac.summarize(apart), apart.learners[0]))


def test_columns_that_nearly_repeat_each_other_get_wide_intervals_and_no_talk_of_separation():
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(300, 1)) + 1e-4 * rng.normal(size=(300, 2)), rng.random(300) < 0.4
    peer = smf.logit("y ~ a + b", pd.DataFrame({"a": x[:, 0], "b": x[:, 1], "y": 1 * y})).fit(
        disp=0
    )
    np.testing.assert_allclose(log_odds_ratios(x, y), [peer.params[1:], peer.bse[1:]], rtol=1e-4)


def test_a_trees_rules_are_in_the_columns_own_units(run):
    frame, lines = patients(), run.learner("tree").explanation.rules.splitlines()
    x = pd.get_dummies(frame.drop(columns="ill"))
    peer = DecisionTreeClassifier(max_depth=2).fit(x, frame.ill).tree_
    cut = float(re.match(r"1\. If age ≤ ([\d.]+)", lines[0])[1])
    assert cut == pytest.approx(peer.threshold[0], abs=1e-3)
    sizes = [int(re.search(r"of (\d+) rows", line)[1]) for line in lines]
    assert sizes == peer.n_node_samples[peer.children_left < 0].tolist()
    full, pruned = driven(frame, ["tree", "early_tree"], ac.HoldOut()).learners
    assert "first questions" in full.explanation.rules
    assert len(full.explanation.rules.splitlines()) <= 9
    assert sum(map(int, re.findall(r"of (\d+) rows?\)", pruned.explanation.rules))) == 500


def test_a_study_without_its_data_keeps_the_importances_and_no_category_or_cut_point(run, tmp_path):
    found = ac.summarize(run)
    assert "Oslo" in run.learner("tree").explanation.rules
    ac.save_study(found, tmp_path / "s.assess", with_data=False)
    manifest = zipfile.ZipFile(tmp_path / "s.assess").read("study.json").decode()
    assert not re.search("Oslo|Quito|Xian|≤", manifest)
    opened = ac.open_study(tmp_path / "s.assess")
    assert json.dumps(opened.findings.importance("lr"), default=vars) == json.dumps(
        found.importance("lr"), default=vars
    )
    assert len(odds_of(opened.findings, opened.result.learner("lr"))) == 3
    assert "left out with the data" in said(opened)


def test_permuted_predictions_that_do_not_fit_are_refused(run, tmp_path):
    first = run.learners[0]
    short = replace(first, permuted=replace(first.permuted, repeats=2))
    with pytest.raises(ac.AssessError, match="permuted predictions"):
        ac.save_study(replace(run, learners=(short,)), tmp_path / "s.assess")


@pytest.mark.parametrize(
    ("column", "opening"),
    [("age", "Yes, “age” helps"), ("noise", "It is undecided whether “noise”")],
)
def test_whether_a_column_helps_is_said_in_those_words(column, opening):
    specs = [f"logistic:without={column}", "lda", "logistic", f"logistic:only={column}"]
    found = ac.summarize(ac.evaluate(patients(), "ill", specs, scheme=ac.KFold(10)), metric="auc")
    (added,) = added_value.added_values(found)
    without, _, whole, alone = (found.score(each.name).value for each in found.evaluation.learners)
    text = added_value.answer_text(found, added)
    assert text.startswith(opening) and f"{whole:.3f} with it and {without:.3f} without" in text
    change, low, high = map(float, re.findall(r"-?\d\.\d+", text.replace("−", "-"))[2:])
    assert low < change < high and change == pytest.approx(whole - without, abs=6e-4)
    assert f"Alone, it gives {alone:.3f}" in added_value.alone_text(found, added)


def test_the_methods_name_the_inputs_their_gaps_and_each_learners_own_choices():
    frame = patients(100)
    frame.loc[:2, "age"], frame.loc[:1, "site"], frame.loc[99, "ill"] = np.nan, None, np.nan
    learners = {"mine": "logistic:class_weight=balanced:without=noise"}
    text = methods_text(study_of(ac.evaluate(frame, "ill", learners, scheme=ac.HoldOut())))
    for part in (
        "Rows without a class were left out",
        "“age”, “income” and “noise” (numeric); “site” (categorical)",
        "“age” (3 rows) were filled with the median; those in “site” (2 rows) formed a category",
        "one-hot coded",
        "mine was given all the inputs but “noise”",
        "class weights: balanced",
    ):
        assert part in text
    clean = methods_text(study_of(ac.evaluate("iris", learners="lda", scheme=ac.HoldOut())))
    assert "No input value was missing" in clean
    assert not re.search("median|one-hot|bag of words|weights", clean)
