"""What the user chose stays chosen, and nothing runs that they did not choose."""

import io

import numpy as np
import pandas as pd
import pytest

import assess_core as ac
from pages._shared.controls import runs
from tests.pages.visitor import Visitor


def plants(seed=0, rows=60):
    rng = np.random.default_rng(seed)
    ill = np.arange(rows) % 3 == 0
    return pd.DataFrame(
        {
            "state": np.where(ill, "ill", "well"),
            "height": (rng.normal(size=rows) + ill).round(2),
            "width": rng.normal(size=rows).round(2),
            "bed": np.arange(rows) // 6,
            "soil": rng.choice(["clay", "sand"], rows),
        }
    )


OTHER = plants(5).set_axis(list("abcde"), axis=1)


def set_up():
    """With choices as the Data page stores them, which is quicker than making them there."""
    visitor = Visitor("data").upload(plants(), "old.csv")
    visitor.visit.uploads["data"][0].settings.update(
        target="state", positive="well", exclude=["width"]
    )
    return visitor


def compared(visitor):
    return visitor.click("Compare learners").finish().visit.current


def with_hold_out(visitor):
    return visitor.open("experiment").choose("Scheme", "Hold-out").open("data")


@pytest.mark.parametrize("between", ["nothing", "removal", "another file"])
def test_a_corrected_file_keeps_the_choices_and_says_so(between):
    visitor = Visitor("data").with_learners("lda").upload(plants(), "old.csv")
    visitor.choose("Class column", "state").choose("Positive class", "well")
    with_hold_out(visitor.set("multiselect", "Leave out", ["width"]))
    if between == "removal":
        assert "Compare learners" not in visitor.click("Remove").buttons
    elif between == "another file":
        assert "was kept" not in visitor.upload(OTHER, "wrong.csv").text
    assert "for “old.csv” was kept" in visitor.upload(plants(1).iloc[:, ::-1], "new.csv").text
    entry = compared(visitor)
    assert (entry.result.name, entry.result.target) == ("new.csv", "state")
    assert set(entry.result.features) == {"height", "bed", "soil"}
    assert entry.result.description == "70/30 hold-out"
    assert entry.settings["question"]["positive"] == "well"


def test_kept_choices_can_be_dropped():
    visitor = set_up().upload(plants(1)).click("Start afresh")
    assert visitor.control("multiselect", "Leave out").value == []


def test_a_choice_that_no_longer_applies_is_named():
    visitor = set_up().upload(plants().drop(columns="width").replace({"well": "fine"}))
    assert "no column “width”, so what you chose for it no longer applies" in visitor.text
    assert "You chose “well” as the positive class" in visitor.text
    visitor.upload(plants().rename(columns={"state": "health"}))
    assert "You chose “state” as the class column" in visitor.text
    assert "as the class column" not in visitor.click("Dismiss").text


def test_an_encoding_is_kept_only_for_a_file_that_needs_it():
    visitor = Visitor("data").upload("windows_1252.csv").choose("Encoding", "Western European (W")
    assert "120 rows" in visitor.upload("windows_1252.csv").text
    cells = visitor.app.dataframe[0].value
    in_utf8 = pd.read_csv(Visitor.INPUTS / "windows_1252.csv", encoding="cp1252", dtype=str)
    assert visitor.upload(in_utf8).app.dataframe[0].value.equals(cells)


def test_a_test_file_and_a_scheme_go_with_their_table():
    visitor = set_up().open("experiment").choose("Scheme", "A separate").upload(plants(2))
    assert "a separate test file" in visitor.open("data").text
    visitor.upload(plants(1), "new.csv")
    assert "The test file was removed with “old.csv”" in visitor.text
    assert "5-fold cross-validation" in visitor.text
    assert "needs a test file" in visitor.open("experiment").choose("Scheme", "A separate").text
    assert "5-fold cross-validation" in with_hold_out(visitor).upload(OTHER).text


def test_a_test_file_can_be_removed():
    visitor = set_up().open("experiment").choose("Scheme", "A separate").upload(plants(2))
    assert "Run" in visitor.buttons
    assert "needs a test file" in visitor.click("Remove", -1).text and "Run" not in visitor.buttons


def test_the_link_to_predictions_speaks_of_one_file():
    visitor = Visitor().follow("data", own="predictions").upload(plants())
    assert visitor.control("selectbox", "True class")
    assert "Compare learners" in visitor.upload(OTHER).buttons


@pytest.mark.parametrize("page", ["data", "experiment"])
def test_an_error_about_a_role_is_cleared_by_the_control_that_it_names(page):
    table = plants().assign(plot=7)
    visitor = Visitor("data").upload(table).choose("Class column", "state").open(page)
    assert "same value in every row. Choose" in visitor.choose("Keep rows together", "plot").text
    assert "every row. Choose" not in visitor.choose("Keep rows together", "No groups").text


def test_the_class_column_gives_up_its_other_role():
    visitor = (
        set_up().open("data").choose("Keep rows together", "soil").choose("Class column", "soil")
    )
    assert "“soil” is the class column now" in visitor.text
    assert "Compare learners" in visitor.buttons


def test_the_example_asks_before_it_replaces_choices(monkeypatch):
    visitor = with_hold_out(set_up()).open("experiment").set("selectbox", "Add a learner", "lda")
    assert "replace the learners" in visitor.open("start").click("Run the example").text
    assert visitor.click("Keep my work").visit.job is None
    assert "LDA · 70/30 hold-out" in visitor.open("data").text
    started = []
    monkeypatch.setattr(runs, "start", lambda plans, *_, **__: started.extend(plans))
    visitor.open("start").click("Run the example").click("Run it")
    assert [plan.dataset.name for plan in started] == ["Ionosphere"]
    visitor.open("data").set("button_group", "Where the data", "upload")
    assert "Boosted trees · 70/30 hold-out" in visitor.text


def test_the_example_asks_before_it_cancels_a_run(endless_runs):
    visitor = set_up().with_learners("lda").open("experiment").click("Run")
    job = visitor.visit.job
    assert "cancel the run" in visitor.open("start").click("Run the example").text
    assert visitor.click("Keep my work").visit.job is job
    endless_runs.undo()
    assert visitor.finish().visit.current


def test_a_typed_setting_is_read_rightly_or_asked_about():
    visitor = set_up().open("experiment")
    assert "Boosted trees (1000 rounds)" in visitor.set("text_input", "Rounds", "1,000").text
    assert "Rounds: 1, 500" in visitor.set("text_input", "Rounds", "1, 500").text
    assert "“1500” or “1, 500”" in visitor.set("text_input", "Rounds", "1,500").text
    assert "Run" not in visitor.buttons
    visitor.set("text_input", "Rounds", "5")
    assert "“1.5” or “1, 5”" in visitor.set("text_input", "Learning rate", "1,5").text


def test_the_calculator_asks_about_a_lone_comma():
    visitor = Visitor().follow("calculator", tool="folds", a1="91,94", a2="88,90")
    assert "“91.94” or “91, 94”" in visitor.text


@pytest.mark.parametrize(
    ("scheme", "box", "value", "refusal"),
    [
        ("Hold-out", "Share held out", 30, "from 0.01 to 0.95"),
        ("Cross", "Folds", 500, "60 rows cannot be cut into 500 parts"),
        ("Cross", "Seed", -1, "Seed cannot be “-1”"),
    ],
)
def test_an_impossible_size_is_refused_before_the_run(scheme, box, value, refusal):
    visitor = set_up().open("experiment").choose("Scheme", scheme).set("number_input", box, value)
    assert refusal in visitor.text and "Run" not in visitor.buttons
    assert refusal in visitor.open("data").text and "Compare learners" not in visitor.buttons


def test_an_impossible_count_is_refused():
    visitor = Visitor("samples").set("number_input", "Errors", -5).click("Compare")
    assert visitor.visit.current is None and visitor.errors


def test_a_fraction_is_not_kept_and_stops_the_run_until_it_is_corrected():
    visitor = set_up().open("experiment").set("number_input", "Seed", 0.5).click("Run")
    assert "Seed cannot be 0.5" in visitor.text
    assert visitor.visit.job is None and "seed" not in visitor.visit.part("experiment")
    assert not visitor.set("number_input", "Seed", 5.0).errors
    assert repr(visitor.visit.part("experiment")["seed"]) == "5"


def test_a_value_that_cannot_be_tried_is_said_before_and_after_the_run():
    visitor = set_up().with_learners("knn").open("experiment").choose("Scheme", "Hold-out")
    assert "cannot use k = 500" in visitor.set("text_input", "Neighbours", "1, 3, 500").text
    assert "too few for 50 inner folds" in visitor.set("number_input", "Inner folds", 50).text
    visitor.set("number_input", "Inner folds", 3)
    assert "could not try k = 500" in visitor.click("Run").finish().text


def test_errors_are_ranked_lowest_first_and_the_next_table_is_not():
    scores = pd.DataFrame(np.random.default_rng(0).normal([10, 20], 1, (8, 2)), columns=["a", "b"])
    long = scores.rename_axis("dataset").reset_index().melt("dataset", None, "learner", "error")
    visitor = Visitor("many").set("button_group", "Source", "table")

    def leader():
        return ac.summarize(visitor.click("Rank the learners").visit.current.result).leader

    assert "lowest scores rank first" in visitor.upload(long).text and leader() == "a"
    visitor.open("many").choose("Better scores", "Higher")
    assert leader() == "b" and "lowest scores" not in visitor.open("summary").text
    assert "lower or a higher" in visitor.open("many").upload(scores).text
    assert "Rank the learners" not in visitor.buttons
    visitor.choose("Better scores", "Lower").upload(scores + 60)
    assert leader() == "b"


def workbook(**sheets):
    with pd.ExcelWriter(content := io.BytesIO(), engine="xlsxwriter") as book:
        for name, rows in sheets.items():
            rows.to_excel(book, sheet_name=name, index=False)
    return content.getvalue()


@pytest.mark.parametrize(
    ("between", "same_columns", "name"),
    [  # every pair of values occurs
        ("predictions_clean.csv", False, "book.xlsx"),
        ("predictions_clean.csv", True, "book (1).xlsx"),
        ("clean.csv", False, "book (1).xlsx"),
        ("clean.csv", True, "book.xlsx"),
    ],
)
def test_the_sheet_and_the_marks_for_gaps_come_back_after_another_file(between, same_columns, name):
    rows = pd.read_csv(Visitor.INPUTS / "clean.csv")
    first = rows[:30] if same_columns else pd.DataFrame({"a": range(30), "b": list("xy") * 15})
    content = workbook(First=first, Second=rows[:90])
    visitor = Visitor("data").upload(content, "book.xlsx").choose("Sheet", "Second")
    visitor.set("text_input", "Marks for a missing value", "clay").set(
        "multiselect", "Leave out", ["moisture"]
    )
    visitor.upload(between).upload(content, name)
    assert f"{name}: 90 rows" in visitor.text and "was kept" in visitor.text
    assert visitor.control("text_input", "Marks for a missing value").value == "clay"
    assert visitor.control("multiselect", "Leave out").value == ["moisture"]


def test_a_reading_that_does_not_suit_the_next_file_is_not_said_to_be_kept():
    rows = pd.read_csv(Visitor.INPUTS / "clean.csv")
    visitor = Visitor("data").upload(workbook(First=rows[:30], Second=rows), "book.xlsx")
    text = visitor.choose("Sheet", "Second").upload(workbook(Only=rows[:50]), "book.xlsx").text
    assert "50 rows" in text and "“Sheet” for “book.xlsx” does not suit" in text
    assert "was kept" not in text
