"""Planning a study, against the published examples and against simulation."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats
from scipy.special import expit, logit
from sklearn.metrics import roc_auc_score

import assess_core as ac
from assess_core.stats.sample_size import r2_of_auc
from tests.cli.test_commands import call, record_of
from tests.pages.visitor import Visitor

RILEY = ("plan", "develop", "--prevalence", 0.174, "--parameters", 24)


def binormal(rng, rows, prevalence, auc):
    """Classes, and the log odds of a calibrated model with this AUC."""
    ill, apart = rng.random(rows) < prevalence, np.sqrt(2) * stats.norm.ppf(auc)
    return ill, logit(prevalence) + apart * rng.normal(apart * (ill - 0.5))


def test_the_published_example_of_development():
    record = record_of(*RILEY, "--r2", 0.288)
    assert record["rows"] == 662 and list(record["criteria"].values()) == [623, 662, 221]
    assert (
        "at least 662 cases, about 116 of them with the outcome"
        in call(*RILEY, "--r2", 0.288).stdout
    )


def test_few_parameters_still_need_the_rows_for_the_overall_risk():
    assert ac.plan("develop", prevalence=0.5, parameters=2, auc=0.9).rows == 385


@pytest.mark.parametrize(("prevalence", "auc"), [(0.77, 0.81), (0.05, 0.7), (0.3, 0.95)])
def test_an_auc_becomes_the_r2_of_a_large_sample(prevalence, auc):
    ill, odds = binormal(np.random.default_rng(0), 300_000, prevalence, auc)
    peer = sm.Logit(ill, sm.add_constant(odds)).fit(disp=0)
    expected = 1 - np.exp(-peer.llr / len(ill))
    assert r2_of_auc(prevalence, auc) == pytest.approx(expected, rel=0.03)


@pytest.mark.parametrize(("prevalence", "auc", "rows"), [(0.018, 0.8, 4252), (0.43, 0.77, 347)])
def test_the_published_examples_of_validation(prevalence, auc, rows):
    """Those of Riley and others (2021)."""
    assert ac.plan("validate", prevalence=prevalence, auc=auc, width=0.1).rows == rows


def test_a_validation_is_never_too_small_for_its_interval():
    assert ac.plan("validate", prevalence=0.9, auc=0.99, width=0.2).rows == 200


@pytest.mark.slow
def test_a_model_developed_on_the_planned_rows_shrinks_by_a_tenth():
    rng, inputs, slopes = np.random.default_rng(1), 20, []
    size = ac.plan("develop", prevalence=0.3, parameters=inputs, auc=0.75)

    def sample(rows):
        ill, odds = binormal(rng, rows, 0.3, 0.75)
        return ill, sm.add_constant(np.c_[odds, rng.normal(size=(rows, inputs - 1))])

    ill, new = sample(50_000)
    for _ in range(150):
        fitted = new @ sm.Logit(*sample(size.rows)).fit(disp=0).params
        slopes.append(sm.Logit(ill, sm.add_constant(fitted)).fit(disp=0).params[1])
    assert np.mean(slopes) == pytest.approx(0.9, abs=0.03)


@pytest.mark.slow
@pytest.mark.parametrize(("prevalence", "auc", "width"), [(0.2, 0.8, 0.1), (0.5, 0.9, 0.06)])
def test_validations_of_the_planned_sizes_are_as_precise_as_planned(prevalence, auc, width):
    rng = np.random.default_rng(2)
    size = ac.plan("validate", prevalence=prevalence, auc=auc, width=width)
    measures = (
        roc_auc_score,
        lambda ill, odds: ill.sum() / expit(odds).sum(),
        lambda ill, odds: sm.Logit(ill, sm.add_constant(odds)).fit(disp=0).params[1],
    )
    widths = [
        3.92 * np.std([measure(*binormal(rng, rows, prevalence, auc)) for _ in range(600)])
        for measure, rows in zip(measures, size.criteria.values(), strict=True)
    ]
    assert widths[::2] == pytest.approx([width, 0.2], rel=0.1)
    assert widths[1] < 0.2  # the published formula takes the expected number as fixed


@pytest.mark.parametrize(
    ("gap", "disagree", "power"),
    [(0.05, 0.15, 0.8), (0.02, 0.1, 0.9), (0.1, 0.2, 0.8), (0.04, 0.05, 0.8), (0.1, 0.9, 0.7)],
)
def test_mcnemars_exact_test_has_the_planned_power(gap, disagree, power):
    rows = ac.plan("compare", gap=gap, disagree=disagree, power=power).rows
    differing = np.arange(rows + 1)
    least = stats.binom.isf(0.025, differing, 0.5)
    found = stats.binom.sf(least, differing, (1 + gap / disagree) / 2)
    assert (
        power - 0.01
        < stats.binom.pmf(differing, rows, disagree) @ found
        < power + (0.08 if gap > disagree / 2 else 0.03)
    )


def test_an_undecided_verdict_advises_the_rows_that_a_plan_would():
    said = np.repeat([[1, 1], [0, 0], [1, 0], [0, 1]], [300, 40, 36, 24], axis=0)
    truth = np.arange(400) % 2
    table = pd.DataFrame(np.where(said, truth[:, None], 1 - truth[:, None]), columns=["a", "b"])
    (verdict,) = ac.summarize(ac.from_predictions(table.assign(truth=truth), "truth")).verdicts
    assert verdict.outcome == "undecided"
    assert verdict.rows_needed == ac.plan("compare", gap=12 / 400, disagree=60 / 400).rows
    assert ac.plan("compare", gap=verdict.detectable_gap + 1e-9, disagree=60 / 400).rows == 400


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("develop --parameters 5 --auc 0.8", "Prevalence is needed"),
        ("develop --prevalence 17.4 --parameters 5 --auc 0.8", "(See --prevalence.)"),
        ("develop --prevalence 0.2 --parameters 5", "its AUC or its R², one of the two"),
        ("develop --prevalence 0.2 --parameters 5 --auc 0.8 --r2 0.2", "one of the two"),
        ("develop --prevalence 0.01 --parameters 5 --r2 0.2", "only 0.106"),
        ("validate --prevalence 0.2 --auc 0.5 --width 0.1", "from 0.51 to 0.999"),
        ("validate --prevalence 0.2 --auc nan --width 0.1", "(See --auc.)"),
        ("compare --gap 0.1 --disagree 0.05", "disagree on at least 10%"),
        ("compare --gap 0.1 --disagree 0.2 --figures a.jpg", "End it in .png"),
    ],
)
def test_a_plan_that_cannot_be_is_refused(flags, words):
    result = call("plan", *flags.split())
    assert result.exit_code == 2 and words in result.stderr


@pytest.mark.parametrize(
    ("goal", "given"),
    [
        ("develop", {"prevalence": 0.2, "parameters": 12, "auc": 0.8}),
        ("validate", {"prevalence": 0.2, "auc": 0.8, "width": 0.1}),
        ("compare", {"gap": 0.05, "disagree": 0.15}),
    ],
)
def test_the_calculator_gives_the_same_sentence_and_its_point_lies_on_the_curve(goal, given):
    size = ac.plan(goal, **given)
    assert size.text in Visitor().follow("calculator", tool="plan", goal=goal).text
    curve = size.precision
    assert curve.rows.min() < size.rows < curve.rows.max() and (np.diff(curve.values) < 0).all()
    aim = given.get("width") or given.get("gap") or 0.1
    assert curve.reached == pytest.approx(aim, rel=0.005)


@pytest.mark.parametrize(("rows", "small"), [(120, True), (1500, False)])
def test_data_says_when_a_table_is_too_small_for_its_inputs(rows, small):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(rows, 16)).round(2)).add_prefix("x")
    table = table.assign(town=rng.choice(list("abcde"), rows), ill=rng.choice(["no", "yes"], rows))
    text = Visitor("data").upload(table.to_csv(index=False).encode()).text
    assert ("too small for so many inputs" in text) == ("20 parameters" in text) == small
