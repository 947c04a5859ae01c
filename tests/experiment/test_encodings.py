"""What each learner is given, and which rows and settings a model of all the rows is made from."""

import re

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier

import assess_core as ac
from assess_core.experiment.learners.catalogue import LEARNERS
from assess_core.experiment.learners.encoding import encode
from assess_core.experiment.learners.preprocessing import Preprocessor

AMOUNT = np.random.default_rng(0).uniform(-1, 1, 120)
# The class is whether the amount is above 0, and each of these keeps that order.
SPOILT = {
    "one huge value": np.where(AMOUNT.max() == AMOUNT, 1e8, AMOUNT),
    "past single precision": np.where(AMOUNT.min() == AMOUNT, -1e60, AMOUNT),
    "a common huge code": np.where(AMOUNT > 0.5, 123_456_789, AMOUNT),
    "many orders of magnitude": 10 ** (30 * AMOUNT),
    "far from zero": 1.7e9 + AMOUNT,
    "tiny units": 1e-12 * AMOUNT,
}
TREES = {key: key for key, kind in LEARNERS.items() if kind.encoding.ranks}
TREES |= {"forest": "forest:n_estimators=10", "boosting": "boosting:n_estimators=5,10"}


def table(amount):
    return pd.DataFrame({"amount": amount, "y": np.where(AMOUNT > 0, "yes", "no")})


def evaluated(amount, learners, **settings):
    return ac.evaluate(
        table(amount), "y", learners, include="amount", scheme=ac.KFold(2), **settings
    )


@pytest.mark.parametrize("case", SPOILT)
def test_trees_keep_the_order_of_a_column_whatever_its_values(case):
    learners = TREES | {"own": RandomForestClassifier(5)}
    found = ac.summarize(evaluated(SPOILT[case], learners))
    assert min(found.score(name, "accuracy").value for name in learners) > 0.94


def test_a_rule_on_a_ranked_column_is_in_its_own_units():
    run = evaluated(SPOILT["one huge value"], "stump", importance=True)
    cut = re.search(r"amount ≤ (\S+),", run.learners[0].explanation.rules)[1].replace("−", "-")
    middle = (AMOUNT[AMOUNT < 0].max() + AMOUNT[AMOUNT > 0].min()) / 2
    assert float(cut) == pytest.approx(middle, abs=1e-4)


@pytest.mark.parametrize("word", ["missing", "(missing)"])
def test_gaps_are_not_named_like_a_real_category(word):
    soils = pd.DataFrame({"soil": [word, "clay", None]})
    assert len(set(Preprocessor.fit(encode(soils, {"soil": "category"}), np.arange(3)).names)) == 3


def test_the_users_classifier_predicts_as_it_was_validated():
    mine = DummyClassifier(strategy="constant", constant="yes")
    run = evaluated(AMOUNT, {"mine": mine})
    mine.set_params(constant="no")
    assert run.plan.learners[0].build({}, 0).constant == "yes"


def test_a_test_file_has_no_say_in_odds_ratios_and_rules():
    rng = np.random.default_rng(1)
    training, learners = table(AMOUNT + rng.normal(size=120)), ["logistic", "stump"]
    alone = ac.evaluate(training, "y", learners, scheme=ac.KFold(2), importance=True)
    run = ac.evaluate(training, "y", learners, test_data=table(-AMOUNT), importance=True)
    (odds, rules), (expected_odds, expected_rules) = (
        [each.explanation for each in result.learners] for result in (run, alone)
    )
    assert odds.log_odds == pytest.approx(expected_odds.log_odds)
    assert rules.rules == expected_rules.rules
    assert odds.training_only and not expected_odds.training_only
