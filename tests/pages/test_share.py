"""The Share page, links, and opening a study file."""

import io
import re

import pandas as pd
import pytest
import streamlit as st

import assess_core as ac
from assess_core.findings.question import Question
from assess_core.output.charts.plotly_renderer import figure
from assess_core.output.sections import charts_of
from assess_core.storage.links import LinkStore
from assess_core.storage.settings import Browser
from assess_core.storage.studies.file import read_study, study_bytes
from pages._shared.session.shared_study import study_of
from tests.pages.visitor import Visitor

BACK = "Back to the author's question"


@pytest.fixture(autouse=True)
def store(tmp_path, monkeypatch):
    monkeypatch.setenv("ASSESS_STORE", str(tmp_path))
    return LinkStore(tmp_path, 500)


@pytest.fixture(scope="module")
def flowers():
    return ac.evaluate("iris", learners=["lda", "knn:n_neighbors=1,3"], scheme=ac.KFold(2))


def sharing(result):
    return Visitor.showing(result, "share")


def following(token):
    visitor = Visitor()
    visitor.app.query_params["study"] = token
    visitor.app.run()
    return visitor


def tokens(visitor):
    return re.findall(r"summary\?study=(\w+)", " ".join(each.value for each in visitor.app.code))


@pytest.mark.parametrize("kind", ["trained", "counts", "many", "scores"])
def test_every_kind_of_result_has_every_way_out(kind, flowers):
    scores = pd.read_csv(io.StringIO("set,a,b\nx,9,8\ny,8,7\nz,7,7.5"))
    result = {
        "trained": lambda: flowers,
        "counts": lambda: ac.from_counts({"old": (66, 600), "new": (41, 500)}),
        "many": lambda: ac.evaluate_many(["iris", "vote"], ["lda", "stump"], scheme=ac.HoldOut()),
        "scores": lambda: ac.from_scores(scores),
    }[kind]()
    visitor = sharing(result)
    labels = [each.label for each in visitor.app.get("download_button")]
    assert labels == ["Download the report", "Download the study", "Excel", "CSV", "LaTeX"]
    assert "We used Assess" in visitor.set("button_group", "Take", "Methods").app.code[0].value
    assert "ac.summarize" in visitor.set("button_group", "Take", "Script").app.code[0].value
    visitor.set("button_group", "Take", "Charts")
    charts = charts_of(ac.Study(result, Question()))
    assert visitor.control("selectbox", "Chart").options == list(charts)
    assert all(figure(each.draw()).data for each in charts.values())
    visitor.set("button_group", "Kind", "paper").set("button_group", "Format", "pdf")
    assert "Download as PDF" in [each.label for each in visitor.app.get("download_button")]
    if kind == "many":
        assert (
            "ROC curves" in visitor.choose("Data set", "Iris").control("selectbox", "Chart").options
        )


def test_a_link_carries_the_question_and_the_words_but_no_data_unless_asked(flowers, store):
    maker = sharing(flowers).choose("Metric", "MCC").set("text_input", "Title", "**Flowers**")
    (token,) = tokens(maker.set("text_area", "Notes", "Ask the gardener.").click("Make a link"))
    reader = following(token).open("summary")
    assert "“**Flowers**” is a shared study" in reader.text
    assert ac.summarize(flowers, metric="mcc").headline in reader.text
    assert reader.app.text[0].value == "Ask the gardener."
    assert not store.open(token).has_data
    (other,) = set(tokens(maker.set("checkbox", "Let visitors", True).click("Make a link"))) - {
        token
    }
    assert store.open(other).result.data.shape == (150, 4)


def test_a_reader_sees_every_result_page_and_changes_nothing_for_others(flowers, store):
    token = store.add(ac.Study(flowers, Question()), Browser("someone"))
    reader = following(token)
    assert all(
        "read-only." in text and "changed the" not in text for text in reader.tour().values()
    )
    reader.open("summary").choose("Metric", "Kappa")
    assert ac.summarize(flowers).headline in following(token).open("summary").text
    reader.open("share")
    assert [each.label for each in reader.app.button] == [BACK, "Leave it"] and not tokens(reader)
    assert "not the author's" in reader.text
    assert ac.summarize(flowers).headline in reader.click(BACK).open("summary").text
    assert BACK not in reader.buttons
    assert reader.open("data").app.title[0].value == "Summary"
    assert "There are no results yet" in reader.click("Leave it").open("summary").text


def test_a_link_can_be_deleted_once_its_result_is_gone_and_then_closes(flowers, store):
    maker = sharing(flowers).click("Make a link")
    reader = following(tokens(maker)[0]).open("summary")
    assert not tokens(sharing(flowers))
    maker.visit.current = None
    assert "links that you made earlier" in maker.open("share").text
    assert not tokens(maker.click("Delete the link")) and not store.used(maker.visit.browser)
    text = reader.open("roc").text
    assert "leads to no study" in text and "AUC" not in text


def test_a_download_that_was_offered_gives_nothing_once_the_link_is_deleted(
    flowers, store, monkeypatch
):
    offered = {}
    monkeypatch.setattr(
        st, "download_button", lambda _, make, name, **__: offered.update({name: make})
    )
    token = store.add(ac.Study(flowers, Question(), "Which flower?"), Browser("someone"))
    following(token).open("share")
    assert offered["which-flower-tables.tex"]().startswith(b"% Needs")
    store.delete(token, Browser("someone"))
    for make in offered.values():
        with pytest.raises(ac.AssessError, match="leads to no study"):
            make()


def test_a_full_store_says_so_and_the_other_ways_remain(flowers, monkeypatch):
    monkeypatch.setenv("ASSESS_STORE_MB", "0.001")
    visitor = sharing(flowers).click("Make a link")
    assert "The store of links is full" in visitor.text and not tokens(visitor)
    assert len(visitor.app.get("download_button")) == 5


def test_a_study_file_opens_from_the_start_page_and_a_damaged_one_is_refused(flowers):
    study = ac.Study(flowers, Question(metric="f1", margin=0.1), "Flowers", "Notes", (flowers,))
    content, visitor = study_bytes(study), Visitor()
    visitor.control("file_uploader", "A saved study (.assess) or model (.assess-model)").upload(
        "a.assess", content[:-9]
    ).run()
    assert "“a.assess” is damaged" in visitor.text and visitor.visit.current is None
    visitor = Visitor()
    visitor.control("file_uploader", "A saved study (.assess) or model (.assess-model)").upload(
        "a.assess", content
    ).run()
    assert study.findings.headline in visitor.text
    again = study_of(visitor.visit.current)
    assert (again.question, again.title, again.notes) == (study.question, "Flowers", "Notes")
    assert len(again.shuffles) == 1


def test_the_page_says_what_a_file_and_a_link_will_hold_and_they_hold_that(store, monkeypatch):
    offered = {}
    monkeypatch.setattr(
        st, "download_button", lambda label, make, *_, **__: offered.update({label: make})
    )
    table = pd.DataFrame({"crp": [2.5, 80, 7, 41] * 5, "iron": 9, "truth": ["no", "yes"] * 10})
    table = table.assign(name=[f"Quentin {row}" for row in range(20)], site="Zennor")
    maker = sharing(ac.from_predictions(table, "truth", ["crp"]))
    assert "values of “crp”. Left out, as unused: “iron”, “name” and “site”." in maker.text
    assert "other columns. Of “crp”, only the order goes out" in maker.text
    assert list(read_study(offered["Download the study"]()).result.data) == ["crp", "truth"]
    (bare,) = tokens(maker.click("Make a link"))
    assert sorted(store.open(bare).result.learners[0].scores[:, 1]) == sorted(table.crp.rank())
    maker.set("checkbox", "Let visitors", True).set("multiselect", "Add columns", ["site"], 1)
    assert "values of “crp” and “site”. Left out, as unused: “iron” and “name”." in maker.text
    (other,) = set(tokens(maker.click("Make a link"))) - {bare}
    assert list(store.open(other).result.data) == ["crp", "truth", "site"]
    assert list(read_study(offered["Download the study"]()).result.data) == ["crp", "truth"]
