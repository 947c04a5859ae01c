"""Which way a table of scores points and lies: decided in a line, or asked."""

import json
import runpy

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import assess_core as ac
from assess_core.cli import assess

SETS = ["iris", "wine", "vote", "glass", "sonar", "heart"]
LOW = np.linspace(0.05, 0.2, 6)[:, None] + [0.0, 0.1]  # the first column is the lower
HIGH = LOW + 0.65


def frame(scores, names="ab", corner="dataset"):
    return pd.DataFrame(scores, pd.Index(SETS, name=corner), list(names)).round(4).reset_index()


def long(scores, name, **more):
    return frame(scores).melt("dataset", None, "learner", name).assign(**more)


@pytest.fixture
def saved(tmp_path):
    def save(table, name="results"):
        table.to_csv(path := tmp_path / f"{name}.csv", index=False)
        return path

    return save


def first_leads(collection, **question):
    found = ac.summarize(collection, **question)
    return found.leader == found.learners[0]


@pytest.mark.parametrize(
    ("table", "file"),
    [
        (frame(LOW, ["svm_err", "tree_err"]), "results"),
        (frame(HIGH, ["rfLogLoss", "nbLogLoss"]), "results"),
        (frame(LOW * 90, ["A (RMSE)", "B (RMSE)"]), "results"),
        (frame(LOW, ["old WER", "new WER"]), "accuracy study"),
        (frame(LOW, corner="Test error"), "results"),
        (frame(LOW), "error_rates"),
        (frame(HIGH), "logloss"),
        (long(HIGH, "cross_entropy"), "results"),
        (long(LOW, "value", metric="brier"), "results"),
        (frame(LOW).assign(metric="MAE"), "results"),
        (frame(LOW, ["svm", "ZeroR"]), "results"),
        (frame([[1, 2]] * 5 + [[2, 1]]), "results"),
    ],
)
def test_errors_rank_lowest_first_until_that_is_undone(saved, table, file):
    collection = ac.from_scores(path := saved(table, file))
    (decision,) = (each for each in ac.summarize(collection).notices if each.kind == "direction")
    assert first_leads(collection) and not decision.serious
    undone = ac.from_scores(path, **decision.choices[0].settings)
    assert not first_leads(undone) and not first_leads(collection, metric="accuracy")


@pytest.mark.parametrize(
    ("table", "file"),
    [
        (frame(HIGH), "results"),
        (frame(HIGH, ["error_correcting_codes", "cost_sensitive_svm"]), "results"),
        (frame(HIGH, ["LambdaRank", "RankNet"]), "results"),
        (frame(HIGH, ["svm_acc", "tree_acc"]), "error_analysis"),
        (frame(LOW, ["svm F1", "tree F1"]), "results"),
        (frame(LOW, ["majority", "svm"]), "results"),
        (frame(HIGH), "terror_glossary"),
        (long(HIGH - 1, "neg_log_loss"), "results"),
    ],
)
def test_look_alikes_rank_highest_first_without_a_word(saved, table, file):
    collection = ac.from_scores(saved(table, file))
    assert not first_leads(collection) and ac.summarize(collection).notices == ()


@pytest.mark.parametrize(
    ("table", "file"),
    [
        (frame(LOW), "results"),
        (frame(LOW * 99), "results"),
        (frame(HIGH), "hair_loss"),
        (frame(HIGH, ["hinge_loss", "focal_loss"]), "results"),
        (long(HIGH, "error_reduction"), "results"),
    ],
)
def test_a_toss_up_is_asked_and_either_answer_settles_it(saved, table, file):
    with pytest.raises(ac.AssessError, match="lower or a higher") as asked:
        ac.from_scores(path := saved(table, file))
    answers = [ac.from_scores(path, **each.settings) for each in asked.value.choices]
    assert list(map(first_leads, answers)) == [True, False]


def test_errors_and_accuracies_are_not_ranked_together():
    with pytest.raises(ac.AssessError, match="one kind of score"):
        ac.from_scores(frame(LOW, ["svm_error", "tree_accuracy"]))


def test_the_command_names_flags_that_settle_its_question(saved):
    def call(*flags):
        return CliRunner().invoke(assess, ["scores", str(saved(frame(LOW))), "--json", *flags])

    asked = call()
    assert asked.exit_code == 2 and "lowest first: --lower-is-better" in asked.stderr
    answers = (["--lower-is-better"], ["--metric", "error"], ["--higher-is-better"])
    best = [json.loads(call(*each).stdout)["recommendation"]["learner"] for each in answers]
    assert best == ["a", "a", "b"]


def test_a_calibration_slope_is_best_near_one():
    slopes = ac.from_scores(frame(HIGH + 0.1))
    assert ac.summarize(slopes, metric="calibration_slope").leader == "b"


def sideways(names, corner=""):
    return pd.DataFrame(HIGH.T, pd.Index(names, name=corner), SETS).round(4).reset_index()


@pytest.mark.parametrize(
    "table", [sideways(["k-NN", "Random forest"]), sideways(["a", "b"], "method")]
)
def test_a_sideways_table_is_swapped(table):
    found = ac.summarize(ac.from_scores(table))
    assert found.datasets == tuple(SETS)
    undone = ac.from_scores(table, **found.notices[-1].choices[0].settings)
    assert ac.summarize(undone).learners == tuple(SETS)


def test_a_wide_table_that_names_neither_side_is_asked_about():
    with pytest.raises(ac.AssessError, match="or the rows") as asked:
        ac.from_scores(table := sideways(["a", "b"]))
    tables = [ac.from_scores(table, **each.settings).table for each in asked.value.choices]
    assert [each.learners for each in tables] == [tuple(SETS), ("a", "b")]


def test_a_row_of_means_is_no_learner_of_a_sideways_table():
    table = sideways(["a", "b"], "method")
    table.loc[2] = ["Mean", *HIGH.mean(1)]
    assert ac.from_scores(table).table.learners == ("a", "b")


def test_percentages_beside_shares_do_not_win_by_their_scale():
    table = frame(HIGH * [100, 1])
    found = ac.summarize(ac.from_scores(table))
    assert found.leader == "b"
    assert first_leads(ac.from_scores(table, **found.notices[0].choices[0].settings))


def test_a_column_on_quite_another_scale_is_asked_about():
    table = frame(HIGH).assign(n_train=[150, 178, 435, 214, 208, 303])
    with pytest.raises(ac.AssessError, match="n_train") as asked:
        ac.from_scores(table)
    leaders = [
        ac.summarize(ac.from_scores(table, **c.settings)).leader for c in asked.value.choices
    ]
    assert leaders == ["b", "n_train"]


def test_a_learner_with_gaps_can_go_instead_of_the_data_sets():
    table = frame(HIGH).assign(c=[0.9, 0.8, 0.7, None, None, 0.6])
    found = ac.summarize(ac.from_scores(table))
    other = ac.summarize(ac.from_scores(table, **found.notices[0].choices[0].settings))
    assert (found.scores_frame().shape, other.scores_frame().shape) == ((4, 3), (6, 2))


def test_the_study_and_the_script_repeat_the_decisions(saved, tmp_path):
    path = saved(sideways(["a_loss", "b_loss"]))
    found = ac.summarize(ac.from_scores(path, learners_in="rows"))
    ac.save_study(found, tmp_path / "s.assess")
    ac.write_script(found, tmp_path / "again.py")
    opened = ac.open_study(tmp_path / "s.assess").findings
    again = runpy.run_path(str(tmp_path / "again.py"))["findings"]
    assert found.leader == "a_loss" and opened.to_dict() == found.to_dict()
    assert again.to_dict() == found.to_dict() | {"notices": []}


def first_ranked(path):
    return ac.summarize(ac.from_scores(path)).leader


@pytest.mark.parametrize(
    ("names", "best"),
    [
        (["rf 1-AUC", "svm 1-AUC"], 0),
        (["rf_one_minus_acc", "svm_one_minus_acc"], 0),
        (["rf (1 - error)", "svm (1 - error)"], 1),
        (["model 1 - AUC", "model 2 - AUC"], 1),
        (["rf F1-score", "svm F1-score"], 1),
        (["rf top-1-accuracy", "svm top-1-accuracy"], 1),
    ],
)
def test_one_minus_a_score_runs_the_other_way(saved, names, best):
    assert first_ranked(saved(frame(LOW, names))) == names[best]


@pytest.mark.parametrize(("title", "best"), [("Test error (%)", "a"), ("Table 1 - Recall", "b")])
def test_a_title_or_a_sheets_name_says_what_the_scores_are(tmp_path, title, best):
    (text := tmp_path / "t.csv").write_text(f"{title}\n\n{frame(LOW).to_csv(index=False)}", "utf-8")
    frame(LOW).to_excel(book := tmp_path / "t.xlsx", sheet_name=title, index=False)
    assert first_ranked(text) == first_ranked(book) == best
