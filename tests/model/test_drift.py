"""Whether new rows differ from training in a way that matters."""

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import assess_core as ac
from assess_core.cli import assess
from tests.model.churn import customers, unlabelled


def drift(model, new, **options):
    return ac.predict(model, new, unlike_training="accept", **options).drift


@pytest.mark.parametrize(
    ("column", "change", "before", "now"),
    [
        ("tenure", lambda v: v / 12, "Median 3", "Median 3.0"),
        ("price", lambda v: v * 1.3, "Median 6", "Median 8"),
        ("price", lambda v: 65 + (v - 65) * 2, "mostly 4", "mostly 1"),
        ("tenure", lambda v: v.mask(v.index % 2 == 0), "0% missing", "50% missing"),
        ("contract", lambda v: v.replace("one year", "monthly"), "%", "%"),
        ("contract", lambda v: v.replace("monthly", "flexible"), "%", "%"),
    ],
)
def test_a_change_that_matters_is_named_alone_with_old_against_new(
    model, column, change, before, now
):
    new = unlabelled(400, 1)
    found = drift(model, new.assign(**{column: change(new[column])}))
    assert found.shifted and found.columns == (column,)
    assert before in found.shifts[0].before and now in found.shifts[0].now


def test_the_effect_is_the_change_in_the_probabilities_and_the_largest_comes_first(model):
    new = unlabelled(1500, 1)
    moved = new.assign(price=new.price * 1.15, tenure=new.tenure / 12)
    found = ac.predict(model, moved)
    undone = ac.predict(model, moved.assign(tenure=new.tenure)).frame
    rise = (found.frame["probability_yes"] - undone["probability_yes"]).mean()
    assert found.drift.columns == ("tenure", "price")
    assert found.drift.shifts[0].effect == pytest.approx(rise, abs=0.02)


def test_it_is_said_first_and_the_validated_score_is_not_quoted(model_path, model, tmp_path):
    new, validated = unlabelled(300, 1), f"{model.score.value:.1%}"
    new.assign(price=new.price * 1.3).to_csv(tmp_path / "dear.csv", index=False)
    new.to_csv(tmp_path / "usual.csv", index=False)

    def printed(name, *flags):
        words = ["predict", model_path, tmp_path / name, "--out", tmp_path / "out.csv", *flags]
        return CliRunner().invoke(assess, list(map(str, words))).stdout

    assert validated in printed("usual.csv")
    text = printed("dear.csv", "--report", tmp_path / "report.html")
    assert text.startswith("These rows differ from the training rows in “price”")
    assert validated not in text and "Median 6" in text
    for private in (
        printed("dear.csv", "--without-data"),
        (tmp_path / "report.html").read_text("utf-8"),
    ):
        assert "These rows differ" in private and "Median 6" not in private


@pytest.mark.parametrize("learner", ["Logistic regression", "Gradient boosting"])
def test_a_column_that_the_model_hardly_uses_may_change(churn_run, learner):
    new = unlabelled(1000, 1)
    found = drift(churn_run, new.assign(**{"shoe size": new["shoe size"] + 3}), learner=learner)
    assert not found.shifted and "“shoe size” has changed" in found.text


def test_many_rows_do_not_make_a_trivial_shift_an_alarm(model):
    new = unlabelled(100_000, 1)
    assert not drift(model, new.assign(price=new.price * 1.01)).shifted
    assert drift(model, new.assign(price=new.price * 1.1)).shifted


def awkward(rows, seed):
    """With a column of many rare categories, one of nearly all zeros, and one with gaps."""
    table, random = customers(rows, seed), np.random.default_rng(seed + 10**6)
    town = (random.zipf(1.3, rows) % 60) * 2 + (
        (table.churn == "yes") & (random.random(rows) < 0.5)
    )
    table["town"] = "t" + town.astype("str")
    table["claim"] = random.lognormal(5, 2, rows) * (random.random(rows) < 0.04)
    return table.assign(price=table.price.mask(random.random(rows) < 0.2))


@pytest.mark.slow
@pytest.mark.parametrize("trained_on", [80, 1000])
def test_fresh_samples_raise_few_alarms_at_any_size(tmp_path, trained_on):
    alarms = dict.fromkeys((1, 10, 100, 3000), 0)
    for seed in range(40):
        table = awkward(trained_on, seed)
        run = ac.evaluate(table, "churn", "logistic", scheme="holdout", include="town", group="")
        ac.save_model(run, tmp_path / "m")
        for rows in alarms:
            alarms[rows] += drift(tmp_path / "m", awkward(rows, 1000 + seed + rows)).shifted
    assert max(alarms.values()) <= 2


def visits(people, seed):
    """Twelve rows of each customer, who hardly changes."""
    table = customers(people, seed).loc[np.arange(people).repeat(12)].reset_index(drop=True)
    return table.assign(price=table.price + np.random.default_rng(seed).normal(size=len(table)))


def test_related_rows_count_as_their_groups():
    run = ac.evaluate(visits(60, 0), "churn", "logistic", scheme="holdout", group="customer")
    fresh = [visits(15, seed).drop(columns=["customer"] * (seed % 2)) for seed in range(1, 9)]
    assert not any(drift(run, new).shifted for new in fresh)


def test_rows_that_stand_for_several_cases_count_as_those():
    def tally(seed):
        table = customers(4000, seed).assign(price=lambda t: t.price.round(-1))
        return table.value_counts(["price", "contract", "churn"]).reset_index(name="cases")

    run = ac.evaluate(tally(0), "churn", "logistic", scheme="holdout", count="cases")
    prediction = ac.predict(run, tally(1))
    right = prediction.frame.query("predicted == churn")["cases"].sum() / 4000
    assert not prediction.drift.shifted and prediction.observed.score.value == pytest.approx(right)
    written = tally(1).assign(cases=lambda t: (t.cases * 20).map("{:,}".format))
    assert ac.predict(run, written).observed.whole.rows == 80_000
    with pytest.raises(ac.AssessError, match="“cases” says how many cases"):
        ac.predict(run, tally(1).assign(cases=0.5))


def test_later_dates_are_no_change_but_another_language_is():
    def rows(seed, year, words):
        table = customers(300, seed)
        note = np.where(table.churn == "yes", *words) + table.tenure.astype("str")
        return table.assign(note=note, day=pd.date_range(f"{year}-01-01", periods=300))

    english, german = ("it is bad ", "it is fine "), ("sehr schlecht ", "sehr gut ")
    roles = {"text": "note", "dates": "day", "include": "note"}
    run = ac.evaluate(rows(0, 2020, english), "churn", "logistic", scheme="holdout", **roles)
    assert not drift(run, rows(1, 2021, english)).shifted
    assert drift(run, rows(1, 2020, german)).columns == ("note",)


def test_groups_do_not_hide_a_change_in_a_column_that_they_do_not_share():
    def sites(seed):
        return customers(2000, seed).assign(customer=[f"site {row % 8}" for row in range(2000)])

    run = ac.evaluate(sites(0), "churn", "logistic", scheme="holdout", group="customer")
    assert drift(run, sites(1).assign(price=lambda t: t.price * 1.15)).columns == ("price",)


def test_a_change_that_is_spread_over_many_categories_is_found():
    def sales(seed, first):
        random = np.random.default_rng(seed)
        product = random.integers(first, 150, 4000)
        returned = random.logistic(size=4000) < (product - 75) / 25
        return pd.DataFrame({"product": [f"p{each}" for each in product], "returned": returned})

    run = ac.evaluate(sales(0, 0), "returned", "logistic", scheme="holdout", group="")
    assert drift(run, sales(1, 50)).shifted and not drift(run, sales(1, 0)).shifted


@pytest.mark.parametrize(
    ("factor", "share", "shifted"), [(1, 0.03, False), (0.5, 0.03, True), (1, 0.07, True)]
)
def test_a_change_among_the_few_rows_that_are_not_zero_is_found(factor, share, shifted):
    def claims(seed, share):
        random = np.random.default_rng(seed)
        claim = random.uniform(100, 1000, 8000).round() * (random.random(8000) < share)
        return pd.DataFrame({"claim": claim, "fraud": random.logistic(size=8000) < claim / 100 - 5})

    run = ac.evaluate(
        claims(0, 0.03), "fraud", "logistic", scheme="holdout", include="claim", group=""
    )
    assert drift(run, claims(1, share).assign(claim=lambda t: t.claim * factor)).shifted == shifted


def test_a_text_is_judged_by_the_words_that_tell_the_class():
    def notes(seed, stem="mood", opening=""):
        random = np.random.default_rng(seed)
        glad = random.random(1200) < 0.5
        mood = random.integers(15, size=1200) + 15 * (glad ^ (random.random(1200) < 0.1))
        filler = (" ".join(random.choice([*"abcdefghijklmnopqrstuvwxyz"], 6)) for _ in mood)
        texts = [f"{opening}{each} {stem}{n}" for each, n in zip(filler, mood, strict=True)]
        return pd.DataFrame({"note": texts, "glad": glad})

    run = ac.evaluate(notes(0), "glad", "logistic", scheme="holdout", text="note")
    assert (
        drift(run, notes(1, stem="humeur")).shifted
        and not drift(run, notes(1, opening="a ")).shifted
    )


def test_another_unit_within_the_training_range_is_scored_with_an_alarm():
    def skewed(seed):
        table = customers(1500, seed)
        return table.assign(tenure=(8 + table.tenure * 0.8).mask(table.index % 100 == 0, 0.5))

    run = ac.evaluate(skewed(0), "churn", "logistic", scheme="holdout")
    assert ac.predict(run, skewed(1).assign(tenure=lambda t: t.tenure / 12)).drift.columns == (
        "tenure",
    )
