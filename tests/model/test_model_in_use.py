"""The model in use, a budget for a new file, the list alone, and a target that is missed."""

import json
import runpy
from functools import partial

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn import metrics as sk
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict

import assess_core as ac
from assess_core.cli import assess
from assess_core.findings.cutoffs.tables import LISTED, benefit_points, cutoff_points, gain_points
from tests.findings.test_cutoffs import ILL, RISK
from tests.model.test_predicting import customers, pipeline

PAST, COMING = customers(240, 1), customers(2500, 2).drop(columns="bought")
BOUGHT = (PAST["bought"] == "yes").to_numpy()
LEARNERS = {"weak": "logistic:only=region", "good": "logistic"}
PEER = pipeline(LogisticRegression(max_iter=1000))
CHANCES = PEER.fit(PAST[list(COMING)], BOUGHT).predict_proba(COMING)[:, 1]
read_sheet = partial(pd.read_excel, engine="openpyxl")


@pytest.fixture(scope="module")
def run():
    return ac.evaluate(PAST, "bought", LEARNERS, scheme=ac.KFold(10))


@pytest.fixture(scope="module")
def hits(run):
    """Whether each held-out row is positive, from the likeliest down."""
    held_out = cross_val_predict(
        PEER, PAST[list(COMING)], BOUGHT, cv=run.splits, method="predict_proba"
    )
    return BOUGHT[np.argsort(-held_out[:, 1])]


@pytest.mark.parametrize("written", ["top=250 of 2500", "Top = 250/2500"])
def test_a_budget_is_judged_at_its_share_of_the_file(run, hits, written):
    found = ac.summarize(run, best_threshold=written)
    assert found.score("good").value == pytest.approx(hits[:24].mean())
    assert "the top 250 of 2,500 rows (here 24 of 240)" in found.cutoff_text


@pytest.mark.parametrize("rule", ["top=240", "top=250", "top=100%", "top=250 of 200"])
@pytest.mark.parametrize("metric", [None, "recall"])
def test_a_budget_for_every_row_is_no_tie(run, hits, rule, metric):
    found = ac.summarize(run, best_threshold=rule, metric=metric)
    assert found.recommendation.learner == "good"
    assert found.score("good").value == pytest.approx(hits[: BOUGHT.sum()].mean())
    assert sum("covers all" in each.text for each in found.notices) == 1


@pytest.mark.parametrize("rule", ["top=250", "top=250 of 300"])
def test_the_new_file_gives_a_budget_its_share(run, hits, rule):
    prediction = ac.predict(ac.summarize(run, best_threshold=rule), COMING)
    assert (prediction.learner, prediction.counts["yes"]) == ("good", 250)
    assert prediction.score.value == pytest.approx(hits[:24].mean())
    assert prediction.findings.score("good") == prediction.score


def test_a_budget_for_the_whole_new_file_promises_no_more_than_the_share_of_positives(run):
    prediction = ac.predict(ac.summarize(run, best_threshold="top=100"), COMING[:80])
    assert (prediction.learner, prediction.counts["yes"]) == ("good", 80)
    assert prediction.score.value == pytest.approx(BOUGHT.mean())


def test_equal_hits_in_a_budget_go_to_the_model_that_orders_all_rows_better():
    lucky = np.where(RISK > 0.8, RISK, 0.8 - RISK)
    assert sk.roc_auc_score(ILL, lucky) < sk.roc_auc_score(ILL, RISK)
    run = ac.from_predictions(pd.DataFrame({"y": ILL, "a": lucky, "b": RISK}), "y")
    found = ac.summarize(run, best_threshold="top=5")
    assert found.score("a").value == found.score("b").value
    assert found.recommendation.learner == "b"


def test_a_learner_that_is_ruled_out_is_used_on_request_and_called_so(run, tmp_path):
    prediction = ac.predict(ac.summarize(run, metric="auc"), COMING, "weak")
    said = "weak is ruled out by the verdicts on AUC for “yes”. good is recommended."
    assert prediction.notices[0].text == said
    ac.write_report(prediction, tmp_path / "r.html")
    assert (tmp_path / "r.html").read_text("utf-8").count(said) == 1


def test_the_list_alone_is_ranked_and_keeps_its_own_cells(run, tmp_path):
    new = COMING.assign(rank=range(len(COMING))).set_axis(COMING.index + 100)
    prediction = ac.predict(run, new, only_flagged=True)
    wanted = np.argsort(-CHANCES)[: (CHANCES >= 0.5).sum()]
    np.testing.assert_allclose(prediction.frame["probability_yes"], CHANCES[wanted], atol=1e-6)
    assert (prediction.frame.index - 100).tolist() == prediction.frame["rank_original"].tolist()
    ac.write_predictions(prediction, tmp_path / "list.xlsx")
    sheet = read_sheet(tmp_path / "list.xlsx")
    assert sheet["rank"].tolist() == list(range(1, len(wanted) + 1))
    np.testing.assert_allclose(CHANCES[sheet["rank_original"]], CHANCES[wanted], atol=1e-6)


@pytest.mark.parametrize("name", ["list.csv", "list.xlsx"])
def test_an_empty_list_has_its_header(run, tmp_path, name):
    prediction = ac.predict(ac.summarize(run, threshold=2), COMING[:9], only_flagged=True)
    ac.write_predictions(prediction, tmp_path / name)
    written = (pd.read_csv if name.endswith("csv") else read_sheet)(tmp_path / name)
    assert written.empty and list(written)[3:5] == ["rank", "predicted"]


def test_a_list_of_one_among_three_classes_needs_that_class():
    flowers = ac.evaluate("iris", learners="lda", scheme=ac.KFold(2))
    with pytest.raises(ac.AssessError, match="choose a positive class"):
        ac.predict(flowers, "iris", only_flagged=True)
    listed = ac.predict(ac.summarize(flowers, positive="Iris-setosa"), "iris", only_flagged=True)
    assert sorted(listed.frame.index) == list(range(50))


def test_the_command_lists_by_the_recommended_learner_and_its_script_repeats_it(
    hits, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    PAST.to_csv("past.csv", index=False)
    COMING.rename_axis("id").to_csv("new.csv")
    words = "predict past.csv new.csv --out out.csv --only-flagged --best-threshold top=250 --json"
    words += " --learner logistic:only=region --learner logistic --folds 10 --script again.py"
    record = json.loads(CliRunner().invoke(assess, words, catch_exceptions=False).stdout)
    out = pd.read_csv("out.csv")
    assert set(out["id"]) == set(np.argsort(-CHANCES)[:250])
    assert out["rank"].tolist() == list(range(1, 251))
    assert out["probability_yes"].is_monotonic_decreasing
    precision = record["learners"][1]["metrics"]["precision"]
    assert precision == record["prediction"]["score"]
    assert precision["value"] == pytest.approx(hits[:24].mean())
    runpy.run_path("again.py")
    assert json.loads(capsys.readouterr().out) == record
    pd.testing.assert_frame_equal(pd.read_csv("new-scored-again.csv"), out)


SITE = np.where(np.arange(600) % 2, "a", "b")
TWINS = pd.DataFrame({"truth": np.where(ILL, "yes", "no"), "moved": RISK, "kept": RISK**1.01})


def twins(table=TWINS, **question):
    run = ac.from_predictions(table.assign(site=SITE), "truth", ["moved", "kept"])
    return ac.summarize(run, **{"best_threshold": "recall>=0.9", **question})


@pytest.mark.parametrize("metric", [None, "precision", "accuracy", "f1"])
@pytest.mark.parametrize("found_share", [0.28, 0.88])
def test_a_threshold_that_misses_the_target_wins_nowhere(metric, found_share):
    threshold = np.quantile(RISK[ILL], 1 - found_share)
    assert sk.recall_score(ILL, threshold <= RISK) < 0.9
    found = twins(threshold={"moved": threshold}, metric=metric, by="site")
    verdicts = [*found.verdicts, *(v for each in found.subgroups for v in each.verdicts)]
    assert found.recommendation.contenders == ("kept",)
    assert [each.winner for each in verdicts] == [None] * 3


def test_a_threshold_that_meets_the_target_is_ranked():
    found = twins(threshold={"moved": np.quantile(RISK[ILL], 0.05)})
    assert set(found.ranking) == {"moved", "kept"}


def test_a_missed_target_is_still_missed_when_the_other_class_is_positive():
    found = twins(threshold={"moved": 0.7})
    turned = found.asking(**found.question.about_class(found.evaluation, "no"), metric="recall")
    assert turned.ranking == ("kept",)


def test_a_model_that_no_cutoff_takes_to_the_target_does_not_win():
    coarse = np.where(RISK > 0.3, 0.9, 0.1)
    assert sk.precision_score(ILL, coarse > 0.5) < 0.7
    found = twins(TWINS.assign(moved=coarse), best_threshold="precision>=0.7")
    assert found.score("moved").value > found.score("kept").value and found.ranking == ("kept",)


def test_where_all_miss_the_target_none_is_recommended(tmp_path):
    found = twins(threshold={"moved": 0.7, "kept": 0.3}, by="site")
    assert (found.recommendation, found.verdicts[0].winner) == (None, None)
    ac.write_report(found, tmp_path / "r.html")
    ac.write_tables(found, tmp_path / "t.zip")
    assert "No model reaches sensitivity of at least 90%" in (tmp_path / "r.html").read_text(
        "utf-8"
    )


def test_a_target_of_all_the_positives_still_ranks():
    assert len(twins(best_threshold="recall>=1").ranking) == 2


def test_a_missed_target_does_not_win_over_many_data_sets():
    tables = {str(seed): customers(120, seed) for seed in range(3)}
    learners = {"a": "lda", "b": "logistic", "c": "naive_bayes"}
    runs = ac.evaluate_many(tables, learners, scheme=ac.KFold(2))
    found = ac.summarize(runs, positive="yes", best_threshold="recall>=0.9", threshold={"a": 0.9})
    assert set(found.ranking) == {"b", "c"}


@pytest.mark.parametrize("scheme", [ac.KFold(3), ac.KFold(3, 5)], ids=["once", "repeated"])
@pytest.mark.parametrize("question", [{"confidence": 0.99}, {"test": "corrected_t"}])
def test_a_line_of_a_table_has_the_interval_of_its_cutoff_in_force(scheme, question):
    run = ac.evaluate(PAST, "bought", {"m": "lda"}, scheme=scheme)
    found = ac.summarize(run, **question)
    for point in cutoff_points(found, "m")[::7]:
        typed = found.asking(threshold=float(point.cutoff.shown))
        assert point.scores == {key: typed.score("m", key) for key in LISTED}
    tenth, budget = gain_points(found, "m")[3], found.asking(best_threshold="top=10%")
    assert tenth.scores["precision"] == budget.score("m", "precision")
    half = benefit_points(found, "m")[8]
    assert half.scores["net_benefit"] == found.asking(threshold=0.5).score("m", "net_benefit")
