"""Legitimate but unusual calls, which must give the right number or say what is wrong."""

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.metrics import recall_score, roc_auc_score
from sklearn.svm import SVC

import assess_core as ac
from assess_core.cli import assess

SICK = np.arange(40) % 2 == 0
LABELS = np.where(SICK, "sick", "well")
RISK = np.random.default_rng(0).uniform(0, 0.7, 40) + 0.3 * SICK
TABLE = pd.DataFrame({"risk": RISK, "noise": RISK[::-1] ** 2, "truth": LABELS})


def kinds(evaluation):
    return [notice.kind for notice in evaluation.notices]


@pytest.mark.parametrize("typed", ["1,200/5,000", "1,200 of 5,000", "1 200 / 5 000", "1200/5,000"])
def test_thousands_in_typed_counts_are_not_four_cells(typed):
    assert ac.summarize(ac.from_counts({"a": typed})).score("a", "error").value == 1200 / 5000


def test_four_typed_cells_may_have_three_digits():
    assert ac.summarize(ac.from_counts({"a": "1,200,5,300"})).contingency("a") == [
        [300, 200],
        [5, 1],
    ]


def test_a_gap_in_a_score_does_not_turn_the_scores_round():
    table = pd.DataFrame({"truth": LABELS, "risk": RISK})
    table.loc[1, "risk"] = np.nan
    expected = roc_auc_score(np.delete(SICK, 1), np.delete(RISK, 1))
    run = ac.from_predictions(table, no_answer="leave-out")
    assert ac.summarize(run).score("risk", "auc").value == pytest.approx(expected)


def test_a_lone_score_keeps_its_class_beside_a_sample_of_labels():
    labels = pd.DataFrame({"truth": LABELS, "said": LABELS}).drop([1, 3])  # well is the rarer
    scores = pd.DataFrame({"truth": LABELS, "risk": RISK})[1:]
    both = ac.compare_samples(ac.from_predictions(labels), ac.from_predictions(scores))
    expected = roc_auc_score(SICK[1:], RISK[1:])
    assert ac.summarize(both).score("risk", "auc").value == pytest.approx(expected)


def test_an_svms_scores_for_pairs_of_classes_are_not_taken_for_classes():
    learners = {"pairs": SVC(decision_function_shape="ovo"), "classes": SVC()}
    found = ac.summarize(ac.evaluate("iris", learners=learners, scheme=ac.HoldOut()), metric="auc")
    assert found.score("pairs").value == found.score("classes").value > 0.95


def test_many_data_sets_heed_the_positive_class_costs_and_threshold():
    many = ac.evaluate_many([TABLE, TABLE[:30]], ["lda", "stump"], scheme=ac.KFold(3))
    first = many.evaluations[0]
    truth, lda = first.truth[first.rows], first.learner("LDA")

    def score(**question):
        return pytest.approx(ac.summarize(many, **question).scores_frame()["LDA"].iloc[0])

    assert score(metric="recall", positive="well") == recall_score(truth, lda.predicted)
    assert score(metric="recall", positive="sick", threshold=0) == 1
    misses = np.mean((truth == 0) & (lda.predicted == 1))
    assert score(costs={"fn": 7, "fp": 0}, positive="sick") == 7 * misses > 0


def test_rows_sorted_by_class_are_pointed_out():
    run = ac.evaluate(TABLE.sort_values("truth"), learners="stump", scheme=ac.TimeOrder(0.5))
    assert kinds(run) == ["untaught_class", "one_class_validated"]
    assert "20 errors in 20 predictions" in run.notices[0].text and run.notices[0].serious


def test_a_class_that_lies_in_one_group_is_pointed_out():
    table = TABLE.assign(ward=np.arange(40) // 4, truth=["rare"] * 4 + [*LABELS[4:]])
    run = ac.evaluate(table, "truth", "stump", group="ward", scheme=ac.KFold(3))
    assert any("4 errors in 40 predictions" in notice.text for notice in run.notices)


def test_long_codes_that_differ_in_their_last_digits_are_separate_groups():
    table = TABLE.assign(patient=10**17 + np.arange(40) // 4)
    run = ac.evaluate(table, "truth", "stump", group="patient", scheme=ac.LeaveOneOut())
    assert [len(test) for _, test in run.splits] == [4] * 10


@pytest.mark.parametrize("form", ["{}/{}", "Q{}-{}", "Q{} {}"])
def test_a_month_or_quarter_before_its_year_orders_no_rows(form):
    table = TABLE.assign(when=[form.format(row % 4 + 1, 10 + row // 4) for row in range(40)])
    with pytest.raises(ac.AssessError, match="which rows are earlier"):
        ac.evaluate(table, "truth", "stump", order="when")


def test_numbered_categories_order_the_rows():
    table = TABLE.assign(when=pd.Categorical(np.repeat([10, -5, 0.5, 2], 10)))
    run = ac.evaluate(table, "truth", "stump", order="when", scheme=ac.TimeOrder(0.25))
    assert run.splits[0][1].tolist() == list(range(10))


def test_a_cut_in_time_leaves_no_group_on_both_sides():
    table = TABLE.assign(ward=np.arange(40) // 5)  # the cut falls after row 28
    run = ac.evaluate(table, "truth", "stump", group="ward", scheme=ac.TimeOrder())
    assert [rows.tolist() for rows in run.splits[0]] == [[*range(28)], [*range(30, 40)]]
    assert "2 rows were not used" in run.notices[0].text


def test_copied_rows_do_not_make_a_column_look_like_a_leak():
    noise = TABLE.assign(risk=np.random.default_rng(1).normal(size=40))[["risk", "truth"]]
    run = ac.evaluate(pd.concat([noise] * 3), learners="stump", scheme=ac.KFold(3))
    assert kinds(run) == ["duplicates"]


def test_rows_with_no_room_to_differ_are_not_copies():
    a, b = np.random.default_rng(0).integers(0, 2, (2, 80))
    run = ac.evaluate(pd.DataFrame({"a": a, "b": b, "y": a ^ b}), "y", "tree", scheme=ac.KFold(5))
    assert ac.summarize(run).score("Decision tree").value == 1


def test_a_hold_out_does_not_speak_of_folds():
    table = TABLE.assign(truth=["rare", *LABELS[1:]])
    (notice,) = ac.evaluate(table, learners="stump", scheme=ac.HoldOut()).notices
    assert "“rare” (1 row)" in notice.text and "fold" not in notice.text


def test_columns_may_be_named_as_pandas_names_them():
    numbered = TABLE.set_axis(range(3), axis="columns")
    run = ac.evaluate(numbered, 2, "stump", exclude=0, include=None, scheme=ac.HoldOut())
    assert run.features == ("1",)
    assert len(ac.from_predictions(TABLE, models=TABLE.columns[:2]).learners) == 2


def test_the_index_names_the_data_sets_of_a_table_of_scores():
    table = pd.DataFrame({"a": [0.9, 0.6, 0.75], "b": [0.8, 0.7, 0.75]}, ["x", "y", "Mean"])
    assert ac.summarize(ac.from_scores(table)).datasets == ("x", "y")


def test_a_path_may_start_at_the_home_folder(tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    TABLE.to_csv(tmp_path / "mine.csv", index=False)
    assert ac.read("~/mine.csv").frame.shape == (40, 3)


@pytest.mark.parametrize(
    ("question", "kind"), [({"margin": 2}, "wide_margin"), ({"threshold": 0.3}, "threshold_idle")]
)
def test_a_setting_that_cannot_mean_anything_is_pointed_out(question, kind):
    found = ac.summarize(ac.from_counts({"a": (1, 20), "b": (9, 20)}), **question)
    assert [caveat.kind for caveat in found.caveats] == [kind]


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: ac.evaluate(TABLE, target=TABLE["truth"]), "name of one column"),
        (lambda: ac.evaluate(TABLE, learners="knn:tune", tuning="kfold"), "Tuning"),
        (lambda: ac.evaluate(TABLE, reuse=TABLE), "not a DataFrame"),
        (lambda: ac.evaluate(TABLE.to_csv()), "There is no file"),
        (lambda: ac.evaluate_many(TABLE), "at least two data sets"),
        (lambda: ac.compare_samples(TABLE, TABLE), "not a DataFrame"),
        (lambda: ac.best_threshold(ac.from_predictions(TABLE), "risk"), "summarize"),
        (lambda: ac.from_counts([(1, 2)]), "not a list"),
        (lambda: ac.from_counts({"a": 5}), "errors and rows"),
        (lambda: ac.from_counts({"a": "1,200 5,000"}), "thousands"),
        (lambda: ac.summarize(ac.from_predictions(TABLE), adjust=None), "holm"),
        (lambda: ac.summarize(ac.from_predictions(TABLE), costs=[[[0, 1]], [[1, 0]]]), "2 rows"),
    ],
)
def test_a_slip_gets_a_plain_message(call, words):
    with pytest.raises(ac.AssessError, match=words):
        call()


def test_shuffles_are_refused_where_they_move_no_row():
    result = CliRunner().invoke(assess, ["compare", "iris", "--scheme", "loo", "--shuffles", "3"])
    assert result.exit_code == 2 and "same splits" in result.stderr
