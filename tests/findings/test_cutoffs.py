"""Cut-offs from a rule, and what follows from having one in force."""

import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn import metrics as sk
from statsmodels.stats.proportion import proportion_confint

import assess_core as ac
from assess_core.cli import assess
from assess_core.findings.cutoffs.tables import gain_points
from assess_core.output.tables.scores import leaderboard
from assess_core.working.writing import score_working, verdict_working

RNG = np.random.default_rng(3)
ILL = RNG.random(600) < 0.3
RISK = 1 / (1 + np.exp(1.5 - 1.6 * ILL - RNG.normal(size=600)))
LEVEL = (40 - 9 * ILL + RNG.normal(0, 8, 600)).round(3)
TABLE = pd.DataFrame({"truth": np.where(ILL, "yes", "no"), "risk": RISK, "level": LEVEL})


@pytest.fixture(scope="module")
def run():
    return ac.from_predictions(TABLE, "truth", lower="level")


def command(tmp_path, *flags):
    TABLE.to_csv(tmp_path / "t.csv", index=False)
    reading = ["predictions", str(tmp_path / "t.csv"), "--target", "truth", "--lower", "level"]
    done = CliRunner().invoke(assess, [*reading, *flags], catch_exceptions=False)
    return json.loads(done.stdout) if "--json" in flags else done.output


@pytest.mark.parametrize(
    ("written", "key"),
    [
        ("Sensitivity ≥ 90%", "recall>=0.9"),
        ("PPV>=.8", "precision>=0.8"),
        ("specificity>=1", "specificity>=1"),
        (" top = 500", "top=500"),
        ("top=2.5%", "top=2.5%"),
    ],
)
def test_a_rule_is_read_as_people_write_it(run, written, key):
    one, other = (ac.summarize(run, best_threshold=each) for each in (written, key))
    assert one.question.best_threshold == key and one.cutoff_text == other.cutoff_text


@pytest.mark.parametrize(
    "written", ["recall", "recall>=90", "recall>=0", "auc>=0.9", "top=0", "top=0.1", "top=101%", ""]
)
def test_a_rule_that_cannot_be_meant_is_refused(run, written):
    with pytest.raises(ac.AssessError, match="There is no rule"):
        ac.summarize(run, best_threshold=written)


@pytest.mark.parametrize("metric", ["recall", "specificity", "precision"])
def test_a_target_is_met_with_nothing_to_spare(run, metric):
    false_alarms, recalls, tried = sk.roc_curve(ILL, RISK, drop_intermediate=False)
    precisions, _, rising = sk.precision_recall_curve(ILL, RISK)
    wanted = {
        "recall": tried[recalls >= 0.9].max(),
        "specificity": tried[false_alarms <= 0.1].min(),
        "precision": rising[precisions[:-1] >= 0.9].min(),
    }[metric]
    best = ac.best_threshold(ac.summarize(run), "risk", f"{metric}>=0.9")
    assert np.array_equal(best.threshold <= RISK, wanted <= RISK)
    assert best.low < best.threshold < best.high


def test_a_marker_that_is_low_in_the_ill_keeps_its_own_units(run):
    best = ac.best_threshold(ac.summarize(run), "level", "recall>=0.9")
    needed = np.sort(LEVEL[ILL])[int(np.ceil(0.9 * ILL.sum())) - 1]
    assert best.lower and np.array_equal(best.threshold >= LEVEL, needed >= LEVEL)
    shown = float(best.text.split("at or below ")[1].split(",")[0])
    assert np.array_equal(shown >= LEVEL, needed >= LEVEL)
    typed = ac.summarize(run, threshold={"level": needed})
    assert typed.contingency("level") == sk.confusion_matrix(ILL, needed >= LEVEL).tolist()


def test_a_rule_in_force_gives_every_score_the_predictions_that_did_not_choose_it(run):
    found = ac.summarize(run, best_threshold="youden")
    best = ac.best_threshold(ac.summarize(run), "risk", "youden")
    assert {key: found.score("risk", key) for key in best.honest} == best.honest != best.apparent
    (right, alarms), _ = found.contingency("risk")
    wilson = proportion_confint(right, right + alarms, method="wilson")
    assert (best.honest["specificity"].low, best.honest["specificity"].high) == pytest.approx(
        wilson
    )


def test_a_row_does_not_help_to_choose_its_own_cutoff():
    """One positive row scores lowest of all, so only a cut-off that it helped choose finds it."""
    risk = np.where(ILL, 0.9, 0.2)
    risk[ILL.argmax()] = 0.01
    run = ac.from_predictions(pd.DataFrame({"truth": ILL, "p": risk}))
    best = ac.best_threshold(ac.summarize(run), "p", "recall>=1")
    assert best.apparent["recall"].value == 1
    assert best.honest["recall"].value == pytest.approx(1 - 1 / ILL.sum())


def test_subgroups_keep_the_cross_fitted_cutoffs_of_the_whole():
    table = TABLE.assign(half=np.where(np.median(RISK) < RISK, "upper", "lower"))
    run = ac.from_predictions(table, "truth", ["level"], lower="level")
    found = ac.summarize(run, best_threshold="recall>=0.9", by="half")
    tables = [each.to_dict()["learners"][0]["contingency"] for each in found.subgroups]
    assert np.add(*tables).tolist() == found.contingency("level")


def test_the_top_counts_rows_and_not_repeated_predictions():
    table = pd.DataFrame({"x": RISK, "z": LEVEL, "y": ILL})
    run = ac.evaluate(table, "y", learners={"m": "lda"}, scheme=ac.KFold(folds=3, repeats=4))
    for rule in ("top=60", "top=10%"):
        found = ac.summarize(run, best_threshold=rule)
        assert np.array(found.contingency("m"))[:, 1].sum() == 4 * 60
    assert found.cutoff("m").count(2000) == 200


def test_ties_fill_the_top_and_say_so():
    grades = pd.DataFrame({"truth": ILL, "grade": np.repeat([9.5, 5.5, 1.5], [40, 100, 460])})
    found = ac.summarize(ac.from_predictions(grades, scores="grade"), best_threshold="top=100")
    assert np.array(found.contingency("grade"))[:, 1].sum() == 100
    assert "equal scores share the last places" in found.cutoff_text


def test_a_target_out_of_reach_says_so():
    table = pd.DataFrame({"truth": ILL, "p": np.where(RISK > 0.4, 0.7, 0.2)})
    best = ac.best_threshold(ac.summarize(ac.from_predictions(table)), "p", "precision>=0.99")
    nearest = sk.precision_score(ILL, RISK > 0.4)
    assert best.shortfall in best.text and f"{nearest:.1%}" in best.shortfall


@pytest.mark.slow
def test_equally_good_markers_are_seldom_told_apart_at_a_target():
    """McNemar's test alone often does, since the two cut-offs differ by chance."""
    rng, alarms = np.random.default_rng(0), 0
    for _ in range(30):
        ill = np.arange(500) < 80
        table = pd.DataFrame({name: 1.5 * ill + rng.normal(size=500) for name in "ab"})
        run = ac.from_predictions(table.assign(truth=ill), "truth")
        found = ac.summarize(run, metric="specificity", best_threshold="recall>=0.9")
        alarms += found.verdicts[0].winner is not None
    assert alarms <= 4


def test_a_verdict_allows_for_the_choice_of_the_cutoffs(run):
    found = ac.summarize(run, metric="specificity", best_threshold="recall>=0.9")
    assert any("other cut-offs" in s.text for s in verdict_working(found, found.verdicts[0]).steps)


def test_another_positive_class_leaves_the_rows_called_as_they_were(run):
    found = ac.summarize(run, best_threshold="recall>=0.9", prevalence=0.05)
    turned = found.asking(**found.question.about_class(run, "no"))
    assert turned.contingency("level") == found.contingency("level")
    assert turned.cutoff_text == found.cutoff_text
    assert turned.score("risk", "npv").value == pytest.approx(found.score("risk", "ppv").value)


def test_predictive_values_at_a_prevalence_follow_bayes_and_mercaldo(run):
    found = ac.summarize(run, threshold={"risk": 0.3, "level": 35}, prevalence=0.05, metric="ppv")
    weights = np.where(ILL, 0.05 / ILL.mean(), 0.95 / (~ILL).mean())
    said = RISK >= 0.3
    ppv, npv = found.score("risk"), found.score("risk", "npv")
    assert ppv.value == pytest.approx(sk.precision_score(ILL, said, sample_weight=weights))
    assert npv.value == pytest.approx(sk.precision_score(~ILL, ~said, sample_weight=weights))
    se, sp = said[ILL].mean(), 1 - said[~ILL].mean()
    half = 1.959964 * np.sqrt((1 - se) / se / ILL.sum() + sp / (1 - sp) / (~ILL).sum())
    odds = ppv.value / (1 - ppv.value) * np.exp([-half, half])
    assert [ppv.low, ppv.high] == pytest.approx(odds / (1 + odds))
    verdict = found.verdicts[0]
    assert abs(verdict.difference) == pytest.approx(abs(ppv.value - found.score("level").value))
    assert "at a prevalence of 5%" in verdict.text
    assert any("Bayes" in step.text for step in score_working(found, "risk").steps)
    best = ac.best_threshold(found, "risk", "precision>=0.3")
    assert sk.precision_score(ILL, best.threshold <= RISK, sample_weight=weights) >= 0.3


def test_a_cost_verdict_is_given_at_the_chosen_cutoff(tmp_path):
    record = command(tmp_path, "--costs", "fp=1,fn=9", "--best-threshold", "cost", "--json")
    costs = {each["learner"]: each["honest"]["cost"]["value"] for each in record["thresholds"]}
    verdict = record["verdicts"][0]
    assert verdict["difference"] == pytest.approx(costs[verdict["a"]] - costs[verdict["b"]])
    assert costs["risk"] < (9 * (ILL & (RISK < 0.5)) + (~ILL & (RISK >= 0.5))).mean()


@pytest.mark.parametrize("rule", ["youden", "f_beta", "cost"])
def test_the_command_applies_every_rule_as_python_does(run, rule, tmp_path):
    used = command(tmp_path, "--best-threshold", rule, "--json")
    in_python = ac.summarize(run, best_threshold=rule)
    assert used["cutoffs"] == in_python.cutoff_text != ""
    tables = {each["name"]: each["contingency"] for each in used["learners"]}
    assert tables["risk"] == in_python.contingency("risk")
    assert {each["rule"] for each in used["thresholds"]} == {rule}


def test_the_flag_to_use_the_threshold_changes_nothing(tmp_path):
    flags = "--best-threshold", "top=60", "--json"
    assert command(tmp_path, *flags, "--use-threshold") == command(tmp_path, *flags)


def test_a_new_rule_replaces_the_threshold_of_a_saved_study(run, tmp_path):
    ac.save_study(ac.summarize(run, threshold=0.9), path := tmp_path / "s.assess")
    done = CliRunner().invoke(assess, ["open", str(path), "--best-threshold", "youden", "--json"])
    assert "Youden" in json.loads(done.stdout)["cutoffs"]


@pytest.mark.parametrize(
    ("rule", "words"), [("recall>=0.9", "does not reach"), ("top=200", "rows, not 200")]
)
def test_a_model_cannot_win_by_missing_the_rule(rule, words):
    """It names a tenth of the ill and no one else: perfect specificity and precision."""
    timid = np.where(ILL & (np.arange(600) % 10 == 0), "yes", "no")
    run = ac.from_predictions(TABLE.assign(timid=timid), "truth", ["timid", "risk"])
    found = ac.summarize(run, best_threshold=rule)
    assert found.score("timid").value == 1 > found.score("risk").value
    assert (found.recommendation.learner, found.verdicts[0].winner) == ("risk", None)
    (decision,) = (each for each in found.notices if each.kind == "off_rule")
    assert words in decision.text and leaderboard(found).words().iloc[1, 1] == "Left out"
    assert len(found.asking(**decision.choices[0].settings).ranking) == 2


def test_recall_in_the_top_rows_ends_at_what_they_can_hold(run):
    found = ac.summarize(run, best_threshold="top=30", metric="recall")
    hits, score = ILL[np.argsort(-RISK)[:30]].sum(), found.score("risk")
    low, high = proportion_confint(hits, ILL.sum(), method="wilson")
    assert high > 30 / ILL.sum()
    assert (score.low, score.high) == pytest.approx((low, 30 / ILL.sum()))
    for point in gain_points(ac.summarize(run), "risk"):
        assert point.scores["recall"].high <= point.called.value / ILL.mean() + 1e-12


def test_the_rule_and_prevalence_reach_the_study_report_and_text(tmp_path):
    files = ["--save", str(tmp_path / "s.assess"), "--report", str(tmp_path / "r.html")]
    text = command(tmp_path, "--best-threshold", "sensitivity>=90%", "--prevalence", "0.05", *files)
    study = ac.open_study(tmp_path / "s.assess")
    assert (
        study.question.best_threshold == "recall>=0.9"
        and "at or below" in study.findings.cutoff_text
    )
    for copy in (text, (tmp_path / "r.html").read_text("utf-8")):
        assert study.findings.cutoff_text in copy and "in which 5% are" in copy


def test_small_costs_keep_their_digits_and_their_cutoff(run):
    small, large = (
        ac.summarize(run, costs={"fp": unit, "fn": 9 * unit}, best_threshold="cost")
        for unit in (1e-5, 1)
    )
    assert small.contingency("risk") == large.contingency("risk")
    assert f"{small.score('risk').value:.8f}" in small.score_text("risk")


def test_a_model_with_few_scores_gains_nothing_from_a_budget_that_ends_among_its_ties():
    rng = np.random.default_rng(0)
    risk = rng.random(4000)
    table = pd.DataFrame({"truth": (rng.random(4000) < risk).astype(int), "exact": risk})
    table["banded"] = np.where(risk > 0.8, 0.9, 0.4)
    found = ac.summarize(ac.from_predictions(table, "truth"), best_threshold="top=1000")
    high, low = table.truth[risk > 0.8], table.truth[risk <= 0.8]
    expected = (high.sum() + (1000 - len(high)) * low.mean()) / 1000
    assert found.score("banded").value == pytest.approx(expected, abs=0.001)
    assert found.recommendation.learner == "exact" and "equal scores" in found.cutoff_text
