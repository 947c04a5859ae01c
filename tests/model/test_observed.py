"""Scoring the outcomes in a new file against the validated score."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

import assess_core as ac
from tests.model.churn import customers


def test_the_score_and_the_gap_are_those_of_two_independent_samples(tmp_path):
    run = ac.evaluate(customers(900, 0), "churn", "logistic", test_data=customers(400, 1))
    prediction = ac.predict(ac.summarize(run, interval="wilson"), customers(250, 2))
    right = (prediction.frame.predicted == prediction.frame.churn).sum()
    record, gain = prediction.to_dict()["observed"], prediction.observed.whole.gain
    assert (record["metric"], record["value"]) == ("accuracy", right / 250)
    assert (record["low"], record["high"]) == pytest.approx(
        proportion_confint(right, 250, method="wilson")
    )
    newcombe = confint_proportions_2indep(
        right, 250, 400 * prediction.score.value, 400, method="newcomb"
    )
    assert (gain.low, gain.high) == pytest.approx(newcombe)
    assert record["outcome"] == "undecided" and "not shown to be worse" in prediction.headline


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ({}, lambda y, t: np.mean(y == (t.predicted == "yes"))),
        ({"metric": "auc"}, lambda y, t: metrics.roc_auc_score(y, t.probability_yes)),
        ({"metric": "log_loss"}, lambda y, t: metrics.log_loss(y, t.probability_yes)),
        (
            {"metric": "f1", "threshold": 0.3},
            lambda y, t: metrics.f1_score(y, t.probability_yes >= 0.3),
        ),
        (
            {"costs": {"fp": 1, "fn": 4}, "best_threshold": "cost"},
            lambda y, t: np.mean((y != (t.predicted == "yes")) * (1 + 3 * y)),
        ),
    ],
)
def test_a_stale_model_is_worse_on_the_metric_that_was_validated(
    churn_run, tmp_path, question, expected
):
    ac.save_model(ac.summarize(churn_run, **question), tmp_path / "m")
    stale, fresh = (ac.predict(tmp_path / "m", customers(400, 1, turned=t)) for t in (True, False))
    assert stale.observed.score.value == pytest.approx(
        expected(stale.frame.churn == "yes", stale.frame)
    )
    assert (stale.observed.outcome, fresh.observed.outcome) == ("worse", "undecided")
    assert stale.headline.startswith("The model has become worse") and not stale.drift.shifted


def test_every_metric_can_be_saved_and_observed(churn_run, tmp_path):
    for metric in ac.summarize(churn_run, threshold_probability=0.3, beta=2).metrics:
        found = ac.summarize(churn_run, metric=metric.key, threshold_probability=0.3, beta=2)
        ac.save_model(found, tmp_path / "m", "Logistic regression")
        observed = ac.predict(tmp_path / "m", customers(1500, 0)).observed
        assert observed.outcome == "undecided" and found.score("Logistic regression").holds(
            observed.score.value
        )


def test_the_training_rows_themselves_are_suspiciously_good():
    run = ac.evaluate(customers(300, 0), learners="tree", scheme="holdout")
    observed = ac.predict(run, customers(300, 0)).observed
    assert observed.outcome == "better" and "used to train it" in observed.text


@pytest.mark.parametrize(
    "spelling", [{"yes": "YES", "no": " No"}, {"yes": 1, "no": 0}, {"yes": True, "no": False}]
)
def test_outcomes_are_read_however_they_are_written_and_gaps_are_left_out(model, spelling):
    new = customers(200, 1)
    other = new.assign(churn=new.churn.map(spelling).astype(object))
    other.loc[100:, "churn"] = [None, "pending"] * 50
    found = ac.predict(model, other.rename(columns={"churn": "Churn"})).observed
    assert found.score == ac.predict(model, new[:100]).observed.score


@pytest.mark.parametrize(
    ("spelling", "cause"),
    [
        ({"yes": "yes", "no": "stayed"}, "holds “stayed”"),
        ({"yes": "yes"}, "holds only “yes” and gaps"),
        ({}, "is empty"),
    ],
)
def test_outcomes_that_would_mislead_give_no_verdict_and_the_rows_are_still_scored(
    model, spelling, cause
):
    new = customers(200, 1)
    prediction = ac.predict(model, new.assign(churn=new.churn.map(spelling)))
    assert prediction.observed is None and cause in prediction.notices[0].text
    assert prediction.frame.predicted.notna().all()


def test_one_class_has_no_auc_and_no_verdict(churn_run):
    new = customers(100, 1).query("churn == 'no'")
    record = ac.predict(ac.summarize(churn_run, metric="auc"), new).to_dict()["observed"]
    assert (record["value"], record["outcome"]) == (None, "undecided")


def months(spelling):
    parts = [customers(300, month, turned=month == 3) for month in (1, 2, 3)]
    new = pd.concat(parts, ignore_index=True)
    days = pd.to_datetime({"year": 2026, "month": new.index // 300 + 1, "day": new.index % 28 + 1})
    joined = pd.Timestamp("1980-01-01") + pd.to_timedelta(new.index * 5, "D")
    return new.assign(joined=joined.astype("str"), billed=days.dt.strftime(spelling))


@pytest.mark.parametrize(
    "spelling", ["%Y-%m-%d", "%d/%m/%Y", "%Y-%m", "%m/%Y", "%b %Y", "%b-%y", "%Y%m", "%Y%m%d"]
)
def test_it_goes_month_by_month_along_the_latest_dates(model, spelling):
    prediction = ac.predict(model, months(spelling))
    found = prediction.to_dict()["observed"]["periods"]
    assert [(each["period"], each["outcome"]) for each in found] == [
        ("Jan 2026", "undecided"), ("Feb 2026", "undecided"), ("Mar 2026", "worse")
    ]  # fmt: skip
    right = (prediction.frame.predicted == prediction.frame.churn).to_numpy()
    assert [each["value"] for each in found] == pytest.approx(right.reshape(3, -1).mean(1))


def test_other_dates_can_be_chosen_and_many_months_become_years(model):
    new = months("%Y-%m-%d")
    assert ac.predict(model, new, month_by="Joined").observed.periods[0] == "year"
    births = new.drop(columns="billed").rename(columns={"joined": "Date of birth"})
    assert not ac.predict(model, births).to_dict()["observed"]["periods"]
    with pytest.raises(ac.AssessError, match="Its columns of dates are “billed” and “joined”"):
        ac.predict(model, new, month_by="price")


def test_a_missed_target_is_worse_although_the_compared_metric_holds(churn_run):
    new = customers(1500, 1)
    new.loc[::3, "churn"] = "yes"
    prediction = ac.predict(ac.summarize(churn_run, best_threshold="recall>=0.9"), new)
    recall = metrics.recall_score(new.churn, prediction.frame.predicted, pos_label="yes")
    assert (prediction.observed.whole.outcome, prediction.observed.outcome) == (
        "undecided",
        "worse",
    )
    assert f"its recall is {recall:.1%}" in prediction.headline


def test_a_few_rows_give_a_score_but_no_verdict(model):
    wrong = ac.predict(model, customers(50, 1)).frame.query("predicted != churn").iloc[:3, :6]
    observed = ac.predict(model, wrong).observed
    assert (observed.score.value, observed.outcome) == (0, "undecided")


def test_a_file_of_one_site_is_judged_by_its_rows():
    table = customers(800, 0).assign(customer=[f"site {row % 20}" for row in range(800)])
    run = ac.evaluate(table, "churn", "logistic", scheme=ac.KFold(5), group="customer")
    new = customers(300, 1, turned=True).assign(customer="site 99")
    assert ac.predict(run, new).observed.outcome == "worse"


def test_a_training_column_of_a_like_name_is_not_taken_for_the_outcomes():
    table = customers(300, 0).assign(Churn=["yes", "no"] * 150)
    run = ac.evaluate(table, "churn", "logistic", scheme="holdout", exclude="Churn")
    assert ac.predict(run, table.drop(columns="churn")).observed is None
