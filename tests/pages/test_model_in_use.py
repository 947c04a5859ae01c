"""The model in use is one choice, which looking at other things leaves alone."""

import numpy as np
import pandas as pd
import pytest

import assess_core as ac
from assess_core.storage.studies.file import read_study, study_bytes
from pages._shared.session import shared_study
from tests.model.test_model_in_use import COMING, LEARNERS, PAST, TWINS
from tests.model.test_predicting import customers
from tests.pages.visitor import Visitor

USE_IT = ("decisions", "predict", "share")


@pytest.fixture(scope="module")
def run():
    return ac.evaluate(PAST, "bought", LEARNERS, scheme=ac.KFold(10))


def in_use(user, page, label="Learner in use"):
    box = user.open(page).control("selectbox", label)
    return box.options[box.value]


def study(user):
    return shared_study.study_of(user.visit.current)


def test_looking_changes_neither_the_question_nor_the_model_in_use(run):
    user = Visitor.showing(run, "subgroups", question={"by": ["region"]})
    asked = study(user).question
    assert "recall for “yes”" in user.choose("Metric", "Recall").text.lower()
    user.open("drivers").choose("Metric", "Specificity")
    user.open("contingency").choose("Learner", "weak")
    assert [in_use(user, page) for page in USE_IT] == ["good (recommended)"] * 3
    assert study(user).question == asked
    assert in_use(user, "subgroups", "Metric").startswith("Recall")
    user.open("summary").choose("Metric", "AUC")
    assert in_use(user, "subgroups", "Metric") == "AUC"


def test_a_choice_reaches_every_page_outlives_a_new_question_and_is_saved(run):
    user = Visitor.showing(run, "decisions").choose("Learner in use", "weak")
    user.open("summary").choose("Metric", "AUC")
    for page in USE_IT:
        assert in_use(user, page) == "weak"
        assert user.text.count("weak is ruled out by the verdicts on AUC") == 1
    opened = shared_study.entry_of(read_study(study_bytes(study(user))), "Again")
    assert in_use(Visitor("share", entry=opened), "decisions") == "weak"


def test_rows_that_another_model_scored_leave_the_report(run):
    user = Visitor.showing(run, "predict").upload(COMING[:20])
    user.click("Train and predict").finish("predict")
    assert study(user).prediction.learner == "good"
    user.open("decisions").choose("Learner in use", "weak")
    assert study(user).prediction is None


def test_the_new_file_sets_the_size_that_a_budget_is_for_on_the_click(run):
    user = Visitor.showing(run, "decisions").choose("Best by", "The top rows")
    assert user.control("number_input", "Out of").value == 240
    assert "covers all 240 rows" in user.set("number_input", "Rows", 250).text
    assert "(here 60 of 240)" in user.set("number_input", "Out of", 1000).text
    user.open("predict").upload(COMING)
    assert study(user).question.best_threshold == "top=250 of 1000"
    assert "good marks 250" in user.click("Train and predict").finish("predict").text
    user.set("checkbox", "Only the marked rows", True)
    assert user.app.dataframe[0].value["rank"].tolist() == list(range(1, 101))
    assert user.open("decisions").control("number_input", "Out of").value == 2500


def test_a_slider_stays_with_its_model_and_a_missed_target_is_said():
    user = Visitor.showing(ac.from_predictions(TWINS, "truth"), "decisions")
    user.choose("Best by", "Recall")
    name = in_use(user, "decisions", "Model in use").split()[0]
    user.set("slider", "Call a row", 0.7)
    assert in_use(user, "decisions", "Model in use") == name
    assert f"{name} does not reach sensitivity of at least 90%." in user.text


def test_every_page_opens_when_all_miss_the_target():
    run = ac.from_predictions(TWINS.assign(site=np.arange(600) % 2), "truth", ["moved", "kept"])
    question = {"best_threshold": "recall>=0.9", "threshold": 0.7, "by": ["site"]}
    texts = Visitor.showing(run, question=question).tour()
    assert "No model reaches" in texts["summary"] and "No model reaches" in texts["costs"]


def test_a_model_without_scores_can_be_in_use():
    table = TWINS.assign(moved=pd.Series(TWINS["moved"] > 0.3).map({True: "yes", False: "no"}))
    user = Visitor.showing(ac.from_predictions(table, "truth", ["moved", "kept"]), "decisions")
    assert "moved gives no scores" in user.choose("Model in use", "moved").text
    assert "moved does not reach" in user.choose("Best by", "Recall").text


def test_the_pages_speak_of_the_questions_metric_and_confidence(run):
    question = {"metric": "recall", "confidence": 0.99}
    user = Visitor.showing(run, "predict", question=question).upload(COMING[:20])
    text = user.click("Train and predict").finish("predict").text + user.open("decisions").text
    for topic in ("costs", "gains", "benefit", "calibration"):
        text += user.set("button_group", "Topic", topic).text
    assert "99% interval" in text and not [w for w in ("95% interval", "F1", "F-β") if w in text]


def test_results_are_named_by_the_columns_that_they_left_out():
    table = customers(60, 1).assign(note=1)
    user = Visitor()
    for left_out in (["note"], ["note", "age"], ["note", "age", "spend"]):
        made = ac.evaluate(table, "bought", "lda", scheme=ac.KFold(2), exclude=left_out)
        user.visit.add(shared_study.entry_of(ac.Study(made, ac.summarize(made).question), "shop"))
    options = user.open("summary").control("selectbox", "Result").options
    assert [each.split(" · ")[0] for each in options] == [
        "Run 3: without “age” and “spend”",
        "Run 2: without “age”",
        "Run 1: shop",
    ]


def test_recent_work_of_one_name_is_told_apart(tmp_path, monkeypatch):
    monkeypatch.setenv("ASSESS_STORE", str(tmp_path))
    for left_out in ([], ["age"]):
        made = ac.evaluate(PAST, "bought", "lda", scheme=ac.KFold(2), exclude=left_out)
        Visitor("summary", owner=True, entry=shared_study.Entry(made, "shop"))
    text = Visitor(owner=True).text
    assert text.count("shop") == 2 and text.count("shop · without “age”") == 1
