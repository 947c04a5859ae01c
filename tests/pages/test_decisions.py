"""Cut-offs, costs and stated shares, as they are chosen on the Decisions page."""

import numpy as np
import pandas as pd

from pages._shared.session import shared_study
from tests.pages.visitor import Visitor

RNG = np.random.default_rng(1)
ILL = RNG.random(300) < 0.3
RISK = 1 / (1 + np.exp(1.5 - 2 * ILL - RNG.normal(size=300)))
TABLE = pd.DataFrame({"truth": np.where(ILL, "yes", "no"), "risk": RISK, "twin": RISK**1.001})


def judged(table=TABLE):
    visitor = Visitor("data").upload(table)
    return visitor.click("Judge the predictions").open("decisions")


def study(visitor):
    return shared_study.study_of(visitor.visit.current)


def test_a_rule_holds_on_every_page_and_in_the_study_until_it_is_reset():
    visitor = judged()
    assert "not yet in use" in visitor.text
    visitor.choose("Best by", "Recall").set("number_input", "Target", 80.0)
    stated = study(visitor).findings.cutoff_text
    assert "sensitivity of at least 80%" in stated
    assert study(visitor).question.best_threshold == "recall>=0.8"
    assert all(stated in text for text in visitor.tour().values())
    assert stated in visitor.open("decisions").choose("Positive class", "no").text
    assert "were set for “yes”" in visitor.text
    visitor.click("Reset")
    assert (study(visitor).findings.cutoff_text, study(visitor).question.best_threshold) == (
        "",
        None,
    )


def test_a_threshold_outlives_a_change_of_the_positive_class():
    visitor = judged().set("slider", "Call a row positive", 0.2).choose("Positive class", "no")
    accuracy = ((RISK >= 0.2) == ILL).mean()
    assert f"risk gets {accuracy:.1%} of the rows right" in visitor.open("contingency").text


def test_three_classes_show_no_threshold_until_one_is_set():
    shares = RNG.dirichlet(np.ones(3), 90)
    table = pd.DataFrame(shares, columns=["p_a", "p_b", "p_c"]).assign(truth=list("abc") * 30)
    visitor = judged(table)
    assert not visitor.app.slider and "class with the highest score" in visitor.text
    assert visitor.click("Set a cut-off by hand").app.slider[0].value == 0.5
    assert "at or above 0.5" in visitor.text


def test_a_margin_stays_with_its_metric_and_reaches_the_roc_page():
    visitor = judged().open("verdicts").choose("Metric", "AUC")
    visitor.set("number_input", "Gap too small", 0.2)
    assert "practically equivalent in AUC" in visitor.open("roc").text
    visitor.open("verdicts").choose("Metric", "Accuracy")
    visitor.visit.current.settings["question"].pop("metric")
    visitor.set("number_input", "Gap too small", 20.0)
    visitor.open("decisions").set("button_group", "Topic", "costs")
    assert "your margin" not in visitor.set("number_input", "Cost of a miss", 9.0).text
    assert "in accuracy" in visitor.open("verdicts").text


def test_a_prevalence_is_typed_as_a_percentage():
    visitor = judged().set("number_input", "Prevalence", 5.0)
    assert study(visitor).question.prevalence == 0.05
    assert "in which 5% are “yes”" in visitor.open("summary").text
