"""Marks and a class's hand-in on the pages."""

import pandas as pd
import pytest

from tests.marks.test_hand_in import KEY, SHUFFLED, TRUE
from tests.marks.test_reading_marks import FOLDER, LONG, MEANS, WIDE, own_file
from tests.pages.visitor import Visitor


def summary(visitor, button):
    return visitor.click(button).open("summary").text


@pytest.mark.parametrize("name", ["right_wrong", "words", "graded", "stacked", "c_or_i"])
def test_marks_are_recognised_and_every_page_takes_them(name):
    visitor = Visitor("data").upload((FOLDER / f"{name}.csv").read_bytes())
    assert "Use stepwise." in summary(visitor, "Judge the marks")
    texts = visitor.tour()
    assert "nothing to show" in texts["roc"] and "differ on" in texts["rows"]
    assert "Subgroups and rows" in visitor.open("intervals").app.get("page_link")[-1].proto.label
    for panel in ("Tables", "Charts", "Methods", "Script"):
        assert not visitor.open("share").set("button_group", "Take", panel).errors


@pytest.mark.parametrize("name", ["related_answers", "sentences"])
def test_answers_beside_a_truth_are_no_marks(name):
    visitor = Visitor("data").upload((FOLDER / f"{name}.csv").read_bytes())
    assert visitor.control("button_group", "This table holds").value == "predictions"


def test_yes_and_no_inputs_are_no_marks():
    votes = pd.read_csv(FOLDER.parents[2] / "datasets" / "vote.csv")
    for table in (
        votes,
        votes.rename(columns={votes.columns[-1]: "party"}),
        WIDE.assign(ill=WIDE.old),
    ):
        assert Visitor("data").upload(table).control("selectbox", "Class column")


def test_the_example_says_that_it_is_invented_and_a_decision_can_be_undone():
    visitor = Visitor().click("Or compare three prompts").open("summary")
    assert "invented for Assess, and model-labelled" in visitor.text and "30 groups" in visitor.text
    assert "30 groups" not in visitor.click("The items are unrelated").open("summary").text


def test_the_reading_of_marks_can_be_changed():
    table = LONG.assign(
        correct=LONG.correct.map({1: "pass", 0: "fail"}).where(LONG.index > 2, "so-so")
    )
    visitor = Visitor("data").upload(table).set("text_input", "Counts as", "1")
    expected = (WIDE.old[3:].sum() + 3) / len(WIDE)
    assert f"{expected:.1%}" in summary(visitor, "Judge the marks")
    visitor.open("data").choose("Which are better", "Lower")
    assert "no longer match" in visitor.open("summary").text
    assert "Use old." in summary(visitor.open("data"), "Judge the marks")


def test_a_file_of_marks_for_each_model():
    visitor = Visitor("data").drop({f"{name}.csv": own_file(name) for name in MEANS})
    text = summary(visitor, "Judge the marks")
    assert all(f"{mean:.1%}" in text for mean in MEANS.values())


def test_a_hand_in_takes_a_late_file_and_a_corrected_one():
    files = {f"{name}.csv": own for name, own in SHUFFLED.items()}
    late = files.pop("team_c.csv")
    visitor = Visitor("data").drop(files | {"team_b.csv": b"%PDF-1.7", "solution.csv": KEY})
    assert "“team_b.csv” was left out" in visitor.text
    visitor.drop({"team_c.csv": late}).drop({"team_b.csv": files["team_b.csv"]})
    text = summary(visitor, "Judge the predictions")
    assert all(f"{value:.1%}" in text for value in TRUE.values()) and "left out" not in text
    assert "★ 1" in visitor.set("toggle", "For a projector", True).text
    assert "totals and not the answer key" in visitor.open("share").text
    assert not visitor.click("Make a link").errors
    assert "Upload a table" in visitor.open("data").click("Remove all").app.file_uploader[0].label


def test_a_wording_is_changed_in_its_table():
    table = pd.read_csv(FOLDER / "sentences.csv")
    visitor = Visitor("data").upload(table).read_as(table.stepwise[0], "(no class)")
    assert f"{0.725 - 1 / 120:.1%}" in summary(visitor, "Judge the predictions")
