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


def opened(visitor, path):
    box = visitor.open("start").app.get("file_uploader")[0]
    box.upload("flowers.assess-model", path.read_bytes()).run()
    return visitor.open("predict")


def test_a_saved_model_scores_at_once_and_gives_way_to_a_new_result(tmp_path):
    run = ac.evaluate("iris", learners="lda", scheme=ac.KFold(2))
    ac.save_model(ac.summarize(run, positive="Iris-setosa"), tmp_path / "m")
    visitor = opened(Visitor(), tmp_path / "m")
    assert "LDA learnt to predict" in visitor.text
    visitor.upload(FLOWERS).finish("predict").set("checkbox", "Only the marked", True)
    assert "marks 50 of the 150 rows" in visitor.choose("Reasons in", "3").text
    assert len(visitor.app.dataframe[0].value) == 50

    runs.file_result(visitor.visit, ac.evaluate("iris", learners="stump", scheme=ac.KFold(2)))
    assert "Train and predict" in visitor.open("predict").buttons
    visitor.click("Use the saved model instead").finish("predict")
    assert "LDA marks 50" in visitor.text and visitor.control("checkbox", "Only the marked").value


def test_a_damaged_model_is_refused_and_the_one_in_use_stays(tmp_path):
    ac.save_model(ac.evaluate("iris", learners="lda", scheme=ac.KFold(2)), tmp_path / "m")
    visitor = opened(Visitor(), tmp_path / "m").open("start")
    visitor.upload((tmp_path / "m").read_bytes()[:-50], "cut.assess-model")
    assert "is damaged" in visitor.text and "LDA learnt" in visitor.open("predict").text


def test_the_page_speaks_of_rows_before_saving_and_forgets_a_file_of_another_cut_off():
    visitor = Visitor()
    runs.file_result(visitor.visit, ac.evaluate("iris", learners="knn", scheme=ac.KFold(2)))
    assert "k-NN is made of training rows" in visitor.open("predict").text
    assert "Save the model" not in visitor.click("Save the model").finish("predict").buttons
    visitor.visit.current.settings["question"] = {"positive": "Iris-setosa", "threshold": 0.3}
    assert "Save the model" in visitor.open("predict").buttons
