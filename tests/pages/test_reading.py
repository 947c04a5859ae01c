"""The reading of a table of predictions is shown before the answer, and each part can change."""

from pathlib import Path

import pandas as pd
import pytest

from tests.pages.visitor import Visitor

EXPORTS = Path(__file__).parents[1] / "exports"


def export(name):
    return pd.read_csv(EXPORTS / name)


def with_table(table):
    visitor = Visitor("data").upload(table)
    return visitor.set("button_group", "This table holds", "predictions")


def judged(visitor, page="summary"):
    return visitor.open("data").click("Judge the predictions").open(page).text


def test_the_reading_is_shown_before_and_beside_the_answer():
    visitor = Visitor("data").upload(export("knime.csv"))
    parts = ("label from “Prediction (Churn)”", "probability of “yes” from “P (Churn=yes)”")
    assert all(part in visitor.text for part in (*parts, "Left out", "“row ID”"))
    summary = judged(visitor)
    named = ("table.csv", "class column “Churn”", "positive class “yes”", "80.8%")
    assert all(part in summary for part in (*parts, *named))


def test_a_stray_answer_is_counted_and_can_be_mapped():
    visitor = with_table(export("stray_answers.csv"))
    assert "“mixed” (2 rows)" in visitor.text and "84.7%" in judged(visitor)
    visitor.open("data").read_as("mixed", "neutral")
    assert "“mixed”" not in visitor.text and "85.3%" in judged(visitor)
    visitor.tour()
    visitor.open("contingency").choose("and were called", "(no class)")


def test_blanks_count_as_wrong_until_one_click_beside_the_answer_undoes_it():
    table = export("blank_answers.csv")
    visitor = with_table(table)
    assert "90.0% against 79.3%" in judged(visitor)
    answered = table.dropna()
    right = (answered.prompt_b == answered.gold).mean()
    assert f"{right:.1%} against" in visitor.click("Leave those rows out").text
    assert "90.0% against 79.3%" in judged(visitor.open("data").click("Undo"))


def test_a_question_holds_back_the_verdict_until_it_is_answered():
    visitor = with_table(export("truth_not_named.csv")).set(
        "button_group", "This table", "predictions"
    )
    assert "Which is it?" in visitor.text and "Judge the predictions" not in visitor.buttons
    assert "class column “biopsy”" in judged(visitor.click("This is the truth", place=1))


@pytest.mark.parametrize("names", [{}, {"yes": "ill", "no": "well"}])
def test_changing_the_positive_class_does_not_invert_probabilities(names):
    table = (
        export("mlr3.csv").replace(names)[["truth", "prob.yes"]].set_axis(["truth", "m"], axis=1)
    )
    visitor, other = with_table(table), names.get("no", "no")
    assert "80.8%" in judged(visitor)
    assert "80.8%" in visitor.choose("Positive class", other).text
    assert "80.8%" in judged(visitor.open("data").choose("Positive class", other))


def test_low_values_keep_their_class():
    visitor = with_table(export("low_means_ill.csv"))
    visitor.set("multiselect", "Lower values", ["max_rate"]).choose("Positive class", "no")
    assert "score for “no” from “max_rate”" in visitor.text and "0.808" in judged(visitor)


def test_a_models_columns_can_be_changed():
    visitor = with_table(export("pycaret.csv")).choose("Score for a class", "no: prediction_score")
    assert "probability of “no” from “prediction_score”" in visitor.text
    assert "confidence in it" not in visitor.text
    visitor.click("Add a model").choose("Label", "prediction_label")
    assert "Model “Model 1”" in visitor.text
    assert "Model “Model 1”" not in visitor.click("Remove it").text


def test_the_control_that_an_error_names_clears_it():
    def stuck(visitor, words):
        assert words in visitor.text
        assert "Judge the predictions" not in [each.label for each in visitor.app.button]
        return visitor

    visitor = with_table(export("tidymodels_stacked.csv"))
    stuck(visitor.choose("Row key", "id"), "Choose another row key").choose("Row key", ".row")
    stuck(visitor.choose("True class", ".pred_yes"), "Choose another class column")
    assert "80.8%" in judged(visitor.choose("True class", "Churn"))

    table = export("refusals.csv").assign(filter=lambda rows: (rows.truth == "yes") * 5)
    visitor = stuck(with_table(table), "not written as the classes are")
    assert "Judge" in str(visitor.read_as("5", "yes").app.button)


def test_a_number_column_called_actual_does_not_make_predictions():
    table = export("training_clean.csv").rename(columns={"pressure": "Actual"})
    assert Visitor("data").upload(table).control("selectbox", "Class column")
