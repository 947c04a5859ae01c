"""The Predict page."""

import assess_core as ac
from assess_core.storage.links import LinkStore
from assess_core.storage.settings import Browser
from pages._shared.controls import runs
from tests.pages.visitor import Visitor

FLOWERS = ac.read("iris").frame


def test_the_recommended_learner_scores_an_upload_in_the_background():
    visitor = Visitor()
    runs.file_result(
        visitor.visit, ac.evaluate("iris", learners=["stump", "lda"], scheme=ac.KFold())
    )
    recommended = visitor.visit.current.result.learners[1].name
    visitor.open("predict").upload(FLOWERS.iloc[:, 1:4])
    assert f"no column “{FLOWERS.columns[0]}”" in visitor.text
    visitor.click("Remove").upload(FLOWERS.iloc[:7, :4], "garden.csv")
    text = visitor.click("Train and predict").finish("predict").text
    assert f"Of the 7 rows of garden.csv, {recommended} marks 7 as “Iris-setosa”" in text
    assert visitor.app.dataframe[0].value["predicted"].tolist() == ["Iris-setosa"] * 7
    visitor.click("Remove")
    assert visitor.visit.current.scored is None


def test_a_budget_is_stated_for_the_new_rows_alone():
    visitor = Visitor()
    runs.file_result(visitor.visit, ac.evaluate("iris", learners="stump", scheme=ac.KFold(2)))
    visitor.visit.current.settings["question"] = {
        "positive": "Iris-setosa",
        "best_threshold": "top=3",
    }
    text = (
        visitor.open("predict")
        .upload(FLOWERS[:30])
        .click("Train and predict")
        .finish("predict")
        .text
    )
    assert "marks 3 of the 30 rows" in text and "the top 15 of 150" in text
    assert "A row is called" not in text and "rather than 3." not in text


def test_a_reopened_study_asks_to_run_again(tmp_path):
    ac.save_study(ac.evaluate("iris", learners="lda", scheme=ac.HoldOut()), tmp_path / "a.assess")
    visitor = Visitor()
    visitor.app.get("file_uploader")[0].upload(
        "a.assess", (tmp_path / "a.assess").read_bytes()
    ).run()
    assert "Run again to see this" in visitor.open("predict").text
    assert not visitor.app.get("file_uploader")


def test_a_links_visitor_cannot_train(tmp_path, monkeypatch):
    monkeypatch.setenv("ASSESS_STORE", str(tmp_path))
    findings = ac.summarize(ac.evaluate("iris", learners="lda", scheme=ac.HoldOut()))
    visitor = Visitor()
    study = ac.Study(findings.result, findings.question)
    visitor.app.query_params["study"] = LinkStore(tmp_path, 500).add(study, Browser("someone"))
    visitor.app.run()
    assert "A shared study cannot train" in visitor.open("predict").text
    assert not visitor.app.get("file_uploader")


def test_rows_on_another_scale_wait_for_an_answer():
    visitor = Visitor()
    runs.file_result(visitor.visit, ac.evaluate("iris", learners="lda", scheme=ac.KFold(2)))
    visitor.open("predict").upload(FLOWERS.iloc[:20, :4] * 10)
    assert "another scale" in visitor.text
    assert "Train and predict" not in [button.label for button in visitor.app.button]
    control = next(each for each in visitor.app.selectbox if "unlike" in each.label)
    control.select_index(2).run()
    assert "Of the 20 rows" in visitor.click("Train and predict").finish("predict").text
