"""Drawing a page reads the question. Only a control changes it, and says what went with that."""

from copy import deepcopy

import numpy as np
import pandas as pd
import pytest

import assess_core as ac
from assess_core.findings.question import Question
from assess_core.storage.links import LinkStore
from pages._shared.session import keeping, visit
from pages._shared.session.questions import QuestionStore
from pages._shared.session.shared_study import study_of
from pages._shared.session.visit import Entry
from tests.pages.visitor import Visitor

RNG = np.random.default_rng(0)
ILL = np.arange(60) % 3 == 0
TABLE = pd.DataFrame(
    {
        "a": (RNG.normal(size=60) + 2 * ILL).round(2),
        "b": (RNG.normal(size=60) + ILL).round(2),
        "Site": ["north", "south"] * 30,
        "state": np.where(ILL, "ill", "well"),
    }
)


@pytest.fixture(scope="module")
def markers():
    return ac.from_predictions(TABLE, "state", ["a", "b"], positive="ill")


def on_sets(*tables):
    named = {f"set {number}": table for number, table in enumerate(tables)}
    return ac.evaluate_many(named, ["lda", "naive_bayes"], target="state", scheme=ac.KFold(2))


@pytest.fixture(scope="module")
def like_sets():
    return on_sets(TABLE, TABLE.assign(a=TABLE.a * TABLE.b))


@pytest.fixture(scope="module")
def unlike_sets():
    return on_sets(TABLE, TABLE.replace({"ill": "x", "well": "y"}))


def asked(visitor):
    return study_of(visitor.visit.current).question


@pytest.mark.parametrize(
    ("result", "stored"),
    [
        ("markers", {"question": {"margin": 0.05, "by": ["site"], "best_threshold": "youden"}}),
        ("unlike_sets", {"question": {}, "exceptions": {"set 0": {"positive": "well"}}}),
    ],
)
def test_visiting_every_result_page_leaves_the_question_as_it_was(result, stored, request):
    visitor = Visitor.showing(request.getfixturevalue(result), **deepcopy(stored))
    visitor.tour()
    for page in ("drivers", "predict", "share"):
        visitor.open(page)
    settings = visitor.visit.current.settings
    assert {key: settings[key] for key in ("question", "exceptions") if key in settings} == stored


def test_a_link_with_a_margin_is_still_the_authors_question(markers):
    visitor = Visitor()
    token = LinkStore.from_settings().add(
        ac.Study(markers, Question(margin=0.05)), visitor.visit.browser
    )
    assert "changed the question" not in visitor.follow("summary", study=token).open("roc").text


def test_a_metric_goes_with_the_cut_off_that_it_needs(markers):
    question = {"threshold": 1.0, "metric": "recall", "margin": 0.1}
    visitor = Visitor.showing(markers, "decisions", question=question).click("Reset")
    assert asked(visitor) == Question()
    assert "Recall no longer applies" in visitor.text and "was for recall" in visitor.text
    assert "no longer applies" not in visitor.click("Dismiss").text


def test_a_test_goes_with_the_metric_that_it_suits(markers):
    question = {"threshold": 1.0, "test": "mcnemar"}
    visitor = Visitor.showing(markers, "verdicts", question=question)
    assert asked(visitor.choose("Metric", "Error")).test == "mcnemar"
    assert "Your test no longer applies" in visitor.choose("Metric", "AUC").text
    assert asked(visitor) == Question(threshold=1.0, metric="auc")


def test_a_change_that_has_no_answer_is_refused_and_explained():
    table = pd.DataFrame({"truth": ["yes"] + ["no"] * 19, "risk": np.linspace(0.9, 0.1, 20)})
    result = ac.from_predictions(table, "truth", ["risk"])
    visitor = Visitor.showing(result, "decisions").choose("Best by", "Recall")
    assert "That change was not made. Choosing a threshold needs two or more" in visitor.text
    assert asked(visitor) == Question()


def test_a_kept_question_that_no_longer_suits_its_result_is_settled_on_opening(markers):
    question = {"metric": "recall", "margin": 0.1, "confidence": 0.9, "positive": "gone"}
    visitor = Visitor.showing(markers, "start", question=question)
    old = visitor.visit
    visit.delete(old)
    visitor.app.session_state["visit"] = keeping.find(old.browser, old.saved.id)
    assert asked(visitor) == Question(confidence=0.9)
    assert "saved question does not suit this result" in visitor.open("summary").text


def test_the_pages_on_many_data_sets_share_one_question(like_sets):
    visitor = Visitor.showing(like_sets, question={"metric": "accuracy", "margin": 0.1})
    visitor.choose("Positive class", "well").open("intervals").choose("Metric", "Recall")
    assert "Recall for “well”" in visitor.choose("Data set", "set 1").text
    assert asked(visitor).margin is None
    learner = ac.summarize(like_sets, metric="recall", positive="well").recommendation.learner
    visitor.open("decisions").set("slider", "Call a row positive", 0.9)
    question = {"metric": "recall", "positive": "well"}
    moved = ac.summarize(like_sets, **question, threshold={learner: 0.9}).headline
    assert moved != ac.summarize(like_sets, **question).headline
    assert moved in visitor.open("summary").text
    assert f"positive class “well” · threshold 0.9 for {learner}" in visitor.text


def test_a_class_that_other_data_sets_lack_stays_with_its_own_and_says_so(unlike_sets):
    visitor = Visitor.showing(unlike_sets, "intervals")
    visitor.choose("Positive class", "well").choose("Metric", "Recall")
    assert "Recall for “well”" in visitor.text and "for this data set alone" in visitor.text
    assert "at or above 0.9" in visitor.open("decisions").set("slider", "Call a row", 0.9).text
    assert "Recall for “x”" in visitor.open("intervals").choose("Data set", "set 1").text
    assert asked(visitor) == Question(metric="recall")
    visitor.choose("Data set", "set 0").choose("Positive class", "ill")
    assert "for this data set alone" not in visitor.text and "0.9 for" not in visitor.text


def test_a_class_chosen_on_one_data_set_leaves_the_choices_of_the_others():
    tables = {
        classes: pd.DataFrame(
            {"x": np.arange(60) * 7 % 11, "y": list(classes) * (60 // len(classes))}
        )
        for classes in ("ab", "abc", "ad")
    }
    entry = Entry(ac.evaluate_many(tables, "stump", scheme=ac.HoldOut()), "Three sets")
    first, second, _ = (QuestionStore(entry, each) for each in entry.result.evaluations)
    first.change(positive="b")
    second.change(positive="a")
    assert (first.question.positive, second.question.positive) == ("b", "a")
