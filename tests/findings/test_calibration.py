"""The calibration slope and intercept against statsmodels, and net benefit by hand."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit, logit

import assess_core as ac
from assess_core.working.writing import score_working, verdict_working

RNG = np.random.default_rng(5)
ODDS = RNG.normal(-0.5, 1.5, 3000)
ILL = RNG.random(3000) < expit(ODDS)
MODELS = {"timid": expit(ODDS / 2), "fair": expit(ODDS), "bold": expit(3 * ODDS + 1)}


def findings(models, **question):
    return ac.summarize(ac.from_predictions(pd.DataFrame({"truth": ILL, **models})), **question)


@pytest.mark.parametrize("name", MODELS)
def test_slope_and_intercept_equal_statsmodels(name):
    found, odds = findings(MODELS), logit(MODELS[name])
    slope = sm.GLM(ILL * 1.0, sm.add_constant(odds), sm.families.Binomial()).fit()
    level = sm.GLM(ILL * 1.0, np.ones(3000), sm.families.Binomial(), offset=odds).fit()
    for key, fit in (("calibration_slope", slope), ("calibration_intercept", level)):
        score = found.score(name, key)
        wanted = [fit.params[-1], *fit.conf_int()[-1]]
        assert [score.value, score.low, score.high] == pytest.approx(wanted, abs=1e-5)


def test_the_slope_nearest_one_wins():
    found = findings(MODELS, metric="calibration_slope")
    assert found.ranking == ("fair", "bold", "timid")
    assert found.recommendation.contenders == ("fair",)
    for verdict in found.verdicts:
        a, b = (abs(found.score(name).value - 1) for name in (verdict.a, verdict.b))
        assert verdict.low < verdict.difference == pytest.approx(a - b)
        assert verdict.winner == (verdict.a if a < b else verdict.b)
    assert "nearer 1" in found.headline


def test_slopes_on_either_side_of_one_are_not_told_apart():
    """They surely differ, since one is a multiple of the other, but not in their distance."""
    found = findings(
        {"a": expit(ODDS / 1.02), "b": expit(ODDS / 0.98)}, metric="calibration_slope"
    ).verdicts[0]
    assert found.winner is None and found.low < 0 < found.high


def test_a_model_that_parts_the_classes_has_no_slope():
    score = findings({"m": np.where(ILL, 0.8, 0.1) + ODDS / 1000}).score("m", "calibration_slope")
    assert score.value is None and "do not overlap" in score.note


@pytest.mark.parametrize(
    "question", [{"threshold": 0.2}, {"threshold_probability": 0.2}], ids=lambda q: next(iter(q))
)
def test_net_benefit_is_that_of_vickers_and_elkin(question):
    found = findings(MODELS, metric="net_benefit", **question)
    for name, risk in MODELS.items():
        wanted = np.mean(ILL & (risk >= 0.2)) - np.mean(~ILL & (risk >= 0.2)) / 4
        assert found.score(name).value == pytest.approx(wanted)
    assert found.baseline_score == pytest.approx(ILL.mean() - (1 - ILL.mean()) / 4)
    assert "threshold probability of 20%" in found.headline


@pytest.fixture(
    scope="module",
    params=[ac.HoldOut(), ac.KFold(folds=4), ac.KFold(folds=3, repeats=5), ac.LeaveOneOut()],
    ids=repr,
)
def trained(request):
    table = pd.DataFrame({"x": ODDS, "z": RNG.normal(size=3000), "y": ILL})[:70]
    return ac.evaluate(table, "y", learners=["lda", "naive_bayes"], scheme=request.param)


@pytest.mark.parametrize(
    "question",
    [
        {"metric": "calibration_slope"},
        {"metric": "calibration_intercept"},
        {"metric": "net_benefit", "threshold_probability": 0.3},
        {"metric": "npv", "prevalence": 0.1, "best_threshold": "recall>=0.8"},
    ],
    ids=lambda question: question["metric"],
)
def test_every_design_gives_intervals_verdicts_and_workings(trained, question):
    found = ac.summarize(trained, **question)
    score = found.score(found.ranking[0])
    assert score.low <= score.value <= score.high and score.low < score.high
    assert score_working(found, found.ranking[0]).steps
    for test in found.offered_tests:
        verdict = found.asking(test=test.key).verdicts[0]
        assert verdict.low <= verdict.difference <= verdict.high and 0 <= verdict.p_value <= 1
        assert verdict_working(found, verdict).steps
    assert found.to_dict()["metric"] == question["metric"]
