"""What the checks do about a table of predictions, and the look-alikes that they leave alone."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax
from sklearn.metrics import roc_auc_score

import assess_core as ac
from assess_core.data.predictions.recognition import looks_like_predictions

N = 240
RNG = np.random.default_rng(8)
Y, Y4 = RNG.integers(0, 2, N), RNG.integers(0, 4, N)
A, B = (np.where(RNG.random(N) < right, Y, 1 - Y) for right in (0.9, 0.7))
A4, B4 = (np.where(RNG.random(N) < right, Y4, RNG.integers(0, 4, N)) for right in (0.8, 0.6))
MARKER, NOISE = 50 + 10 * Y + RNG.normal(0, 9, N), RNG.normal(50, 9, N)
P = expit(2 * Y - 1 + RNG.normal(size=N))
WORDS, PETS = np.array(["no", "yes"]), np.array(["cat", "dog", "fox", "hen"])
BOTH = [np.mean(A == Y), np.mean(B == Y)]


def read(columns, **settings):
    return ac.from_predictions(pd.DataFrame(columns), **settings)


def scores(run, metric="accuracy", **question):
    found = ac.summarize(run, metric=metric, **question)
    return [found.score(each.name).value for each in run.learners]


def answered(columns, place=0):
    with pytest.raises(ac.AssessError) as question:
        read(columns)
    return read(columns, **question.value.choices[place].settings)


def undone(columns, kind):
    notice = next(each for each in read(columns).notices if each.kind == kind)
    return read(columns, **notice.choices[0].settings)


@pytest.mark.parametrize("truth", [WORDS, ["negative", "positive"], [0, 1], [False, True]])
@pytest.mark.parametrize("said", [[0, 1], ["FALSE", "TRUE"], ["No", "Yes"], ["n", "y"]])
def test_the_plain_ways_to_say_yes_and_no_are_one(truth, said):
    columns = {"truth": np.array(truth)[Y], "a": np.array(said)[A], "b": np.array(truth)[B]}
    assert scores(read(columns)) == pytest.approx(BOTH)


@pytest.mark.parametrize(
    ("classes", "codes"),
    [
        ([1, 2, 3, 4], [0, 1, 2, 3]),
        ([0, 1, 2, 3], [1, 2, 3, 4]),
        (PETS, [0, 1, 2, 3]),
        (PETS, [*"CDFH"]),
    ],
)
def test_one_models_own_codes_are_asked_about_and_mended_for_it_alone(classes, codes):
    classes = np.array(classes)
    run = answered({"truth": classes[Y4], "model_a": np.array(codes)[A4], "model_b": classes[B4]})
    assert scores(run) == pytest.approx([np.mean(A4 == Y4), np.mean(B4 == Y4)])


@pytest.mark.parametrize("classes", [[1, 2], [-1, 1], ["benign", "malignant"]])
def test_zero_and_one_for_two_other_classes_are_asked_about(classes):
    classes = np.array(classes)
    assert scores(answered({"truth": classes[Y], "a": A, "b": classes[B]})) == pytest.approx(BOTH)


def test_refusals_and_codes_of_the_truth_are_no_question():
    said = np.where(np.arange(N) < 30, "I cannot say", PETS[A4])
    run = read({"label_id": Y4, "truth": PETS[Y4], "llm": said})
    assert scores(run) == pytest.approx([np.mean(said == PETS[Y4])])


@pytest.mark.parametrize("between", ["; ", ",", "|", " + "])
def test_the_same_labels_in_another_order_are_one_answer(between):
    pairs = [("a", "b"), ("a", "c"), ("b", "c"), ("c", "d")]
    truth = [between.join(pairs[each]) for each in Y4]
    columns = {"truth": truth, "m": [between.join(pairs[each][::-1]) for each in A4], "copy": truth}
    assert scores(read(columns)) == pytest.approx([np.mean(A4 == Y4)])


@pytest.mark.parametrize(
    ("name", "marks"),
    [
        ("split", ["train", "test"]),
        ("set", ["Training set", "Validation set"]),
        ("Partition", ["1_Training", "2_Testing"]),
        ("is_train", [1, 0]),
        ("holdout", [False, True]),
    ],
)
def test_rows_marked_as_training_rows_are_not_scored(name, marks):
    held = np.arange(N) % 3 == 0
    columns = {name: np.array(marks)[held * 1], "truth": Y, "a": np.where(held, A, Y)}
    assert read(columns).row_numbers.tolist() == (np.flatnonzero(held) + 1).tolist()
    assert scores(read(columns)) == pytest.approx([np.mean((A == Y)[held])])
    assert len(undone(columns, "training_rows").truth) == N


def test_a_train_among_buses_and_cars_marks_nothing():
    travel = np.array(["train", "bus", "car", "bike"])[Y4]
    assert len(read({"travel": travel, "truth": Y, "pred": A}).truth) == N


def test_counted_rows_give_the_findings_of_the_cases_written_out():
    cases = pd.DataFrame({"truth": Y, "a": A, "b": B}).sort_values(["truth", "a", "b"])
    counted = cases.value_counts(sort=False).rename("n").reset_index()
    for run in (read(counted), read(counted.rename(columns={"n": "times"}), count="times")):
        assert ac.summarize(run).verdicts == ac.summarize(read(cases)).verdicts


def test_stacked_tables_of_counts_are_separate_samples():
    counted = pd.DataFrame(
        {
            "model": ["old"] * 4 + ["new"] * 4,
            "truth": [0, 0, 1, 1] * 2,
            "pred": [0, 1, 0, 1] * 2,
            "count": [80, 20, 30, 70, 135, 15, 20, 130],
        }
    )
    found = ac.summarize(answered(counted))
    typed = ac.summarize(ac.from_counts({"old": (50, 200), "new": (35, 300)}))
    assert found.verdicts[0].p_value == pytest.approx(typed.verdicts[0].p_value)
    assert scores(found.evaluation) == pytest.approx([150 / 200, 265 / 300])


@pytest.mark.parametrize("keys_first", [True, False])
@pytest.mark.parametrize("ids", [np.arange(N) + 100, np.array([f"img_{n}.png" for n in range(N)])])
def test_keys_out_of_step_are_asked_about(ids, keys_first):
    order, step = np.random.default_rng(0).permutation(N), 1 if keys_first else -1
    left, right = [("id", ids), ("truth", Y)], [("pred_id", ids[order]), ("pred", A[order])]
    columns = dict([*left[::step], *right[::step]])
    assert scores(answered(columns)) == pytest.approx(BOTH[:1])
    assert scores(answered(columns, 1)) == pytest.approx([np.mean(A[order] == Y)])
    assert scores(read(columns | {"pred_id": ids, "pred": A})) == pytest.approx(BOTH[:1])


def test_numbered_probabilities_in_the_order_of_text_are_asked_about():
    truth = np.arange(N) % 12
    shares = softmax(3 * np.eye(12)[truth] + np.random.default_rng(0).normal(size=(N, 12)), axis=1)
    as_text = sorted(range(12), key=str)
    for order, reader in ((range(12), read), (as_text, answered)):
        run = reader({"truth": truth, **{f"p{n}": shares[:, c] for n, c in enumerate(order)}})
        assert scores(run) == pytest.approx([np.mean(shares.argmax(1) == truth)])


@pytest.mark.parametrize("classes", [WORDS, np.array(["calm", "rough"])])
def test_only_a_marker_that_clearly_runs_the_other_way_is_turned(classes):
    weak = NOISE if roc_auc_score(Y, NOISE) < 0.5 else -NOISE
    columns = {"truth": classes[Y], "high": MARKER, "low": 200 - MARKER, "weak": weak}
    run = read(columns, positive=classes[1])
    assert scores(run, "auc") == pytest.approx(
        [roc_auc_score(Y, each) for each in (MARKER, MARKER, weak)]
    )
    assert scores(run, "auc", positive=classes[0])[:2] == pytest.approx(
        [roc_auc_score(Y, MARKER)] * 2
    )


def test_a_turn_can_be_undone_and_a_probability_is_never_turned():
    columns = {"truth": WORDS[Y], "low": -MARKER}
    assert scores(undone(columns, "reversed"), "auc") == pytest.approx([roc_auc_score(Y, -MARKER)])
    assert scores(read({"truth": Y, "p": 1 - P}), "auc") == pytest.approx([roc_auc_score(Y, -P)])


def test_a_blank_is_wrong_of_a_model_but_not_of_a_marker():
    gap = np.arange(N) % 4 == 0
    shy = read({"truth": Y, "a": np.where(gap, np.nan, A), "b": B})
    assert scores(shy) == pytest.approx([np.mean((A == Y) & ~gap), BOTH[1]])
    unmeasured = read({"truth": Y, "crp": np.where(gap, np.nan, MARKER)})
    assert scores(unmeasured, "auc") == pytest.approx([roc_auc_score(Y[~gap], MARKER[~gap])])


@pytest.mark.parametrize("output", [{"pred": A}, {"old": A}, {"probability": P}])
def test_numbers_beside_predictions_are_inputs_until_they_are_included(output):
    columns = {"age": NOISE.round(), "dose": MARKER, "truth": Y, **output}
    assert [each.name for each in read(columns).learners] == list(output)
    assert len(undone(columns, "inputs_beside").learners) == 3


@pytest.mark.parametrize("name", ["patient", "speaker_id", "document", "ward"])
def test_rows_whose_errors_come_together_are_grouped_under_any_name(name):
    who = np.arange(N) // 12
    right = np.random.default_rng(0).random(N) < np.linspace(0.2, 1, 20)[who]
    columns = {name: [f"K{each}" for each in who], "truth": Y, "pred": np.where(right, Y, 1 - Y)}
    assert read(columns).groups == (12, 20)
    assert undone(columns, "repeated_subjects").clusters is None


def test_a_category_that_the_errors_ignore_or_that_names_the_class_is_no_subject():
    town = [f"T{each}" for each in np.arange(N) % 20]
    truth = np.arange(N) % 12
    said = np.where(np.arange(N) % 24 < 3, 5, truth)
    assert read({"town": town, "truth": Y, "pred": A}).clusters is None
    assert read({"class_id": truth + 100, "truth": truth, "pred": said}).clusters is None


def test_subjects_that_span_folds_are_said_to_limit_the_result():
    columns = {"patient": np.arange(N) // 12, "truth": Y, "pred": A}
    for fold, serious in ((np.arange(N) % 5, True), (np.arange(N) // 48, False)):
        assert any(each.serious for each in read(columns | {"fold": fold}).notices) == serious


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"outcome": Y, "risk": P}, True),
        ({"label": WORDS[Y], "first": P, "second": P**2}, True),
        ({"y": Y, "logistic": P, "forest": P**2}, True),
        ({"age": NOISE, "churn": WORDS[Y], "probability": P}, True),
        ({"id": np.arange(N), "state": PETS[Y4], "predicted": PETS[A4]}, True),
        ({"age": NOISE, "probability": P, "won": WORDS[Y]}, False),
        ({"x1": P, "x2": expit(NOISE - 50), "class": WORDS[Y]}, False),
        ({"label": Y, "x1": P, "x2": expit(NOISE - 50)}, False),
    ],
    ids=range(8),
)
def test_a_table_of_predictions_is_recognised(columns, expected):
    assert looks_like_predictions(ac.read(pd.DataFrame(columns)).table) == expected


@pytest.mark.parametrize("classes", [WORDS[Y], PETS[Y4]], ids=["two", "four"])
@pytest.mark.parametrize("question", [{}, {"best_threshold": "top=10%"}], ids=["plain", "top"])
def test_the_output_of_predict_is_read_as_the_one_model_that_it_is(classes, question, tmp_path):
    table = pd.DataFrame(
        {"dose": MARKER + 9 * Y4, "share": P, "smokes": WORDS[B], "state": classes}
    )
    question = question | {"positive": classes[0]} if question else {}
    found = ac.summarize(ac.evaluate(table, learners="lda", scheme=ac.KFold(3)), **question)
    ac.write_predictions(ac.predict(found, table), tmp_path / "out.csv")
    written, run = pd.read_csv(tmp_path / "out.csv"), ac.from_predictions(tmp_path / "out.csv")
    assert (run.target, len(run.learners), run.learners[0].probabilities) == ("state", 1, True)
    assert scores(run) == pytest.approx([np.mean(written.state == written.predicted)])


@pytest.mark.parametrize("spelling", [WORDS, np.array([0, 1])])
def test_a_strong_input_is_taken_neither_for_the_truth_nor_for_a_model(spelling, tmp_path):
    left = np.random.default_rng(0).random(N) < expit(2.2 * A - MARKER / 50)
    table = pd.DataFrame({"partner": spelling[A], "dose": MARKER, "left": spelling[left * 1]})
    found = ac.summarize(ac.evaluate(table, learners="logistic", scheme=ac.KFold(3)))
    ac.write_predictions(ac.predict(found, table), tmp_path / "out.csv")
    run = ac.from_predictions(tmp_path / "out.csv")
    assert (run.target, [each.name for each in run.learners]) == ("left", ["predicted"])
    ac.write_predictions(ac.predict(found, table.drop(columns="left")), tmp_path / "out.csv")
    with pytest.raises(ac.AssessError, match="true class"):
        ac.from_predictions(tmp_path / "out.csv")


@pytest.mark.parametrize("name", ["m2", "bob"])
def test_a_weak_model_beside_a_date_or_a_sex_is_still_a_model(name):
    weak = np.where(np.arange(N) % 5 < 2, 1 - Y, Y)
    beside = {"on": pd.date_range("2024-01-01", periods=N), "sex": np.array(["F", "M"])[B4 % 2]}
    run = read({**beside, "truth": WORDS[Y], "m1": WORDS[A], name: WORDS[weak]})
    assert scores(run) == pytest.approx([BOTH[0], 0.6])


def test_a_code_for_no_answer_is_wrong_however_often_it_is_given():
    shy = np.where(np.arange(N) % 4 == 0, -1, B)
    assert scores(read({"truth": Y, "a": A, "b": shy})) == pytest.approx(
        [BOTH[0], np.mean(shy == Y)]
    )


def test_errors_that_come_and_go_with_time_count_stretches_of_it():
    right = np.random.default_rng(0).random(N) < np.tile(np.repeat([0.95, 0.45], 30), 4)
    on = pd.date_range("2024-01-01", periods=N)
    columns = {"on": on, "truth": Y, "pred": np.where(right, Y, 1 - Y)}
    assert read(columns).groups == (40, 6)
    assert undone(columns, "spells").clusters is read(columns | {"pred": A}).clusters is None


@pytest.mark.parametrize("name", ["images", "0", "Frequency"])
def test_a_count_needs_no_special_name_and_its_percentages_are_no_model(name):
    sizes = np.array([98, 12, 11, 119])
    run = read(
        {"truth": [0, 0, 1, 1], "m": [0, 1, 0, 1], name: sizes, "Percent": (sizes / 2.4).round(1)}
    )
    assert scores(run) == pytest.approx([217 / 240])


def test_a_contingency_table_is_not_read_as_probabilities():
    with pytest.raises(ac.AssessError, match="contingency table"):
        read({"actual": ["cat", "dog"], "cat": [50, 4], "dog": [5, 60]})


@pytest.mark.parametrize("word", ["Unknown", "pending", "not recorded"])
def test_a_word_for_no_truth_is_a_gap_unless_a_model_gives_it(word):
    lost = np.arange(N) % 6 == 0
    truth = np.where(lost, word, WORDS[Y])
    assert scores(read({"truth": truth, "a": WORDS[A]})) == pytest.approx(
        [np.mean((A == Y)[~lost])]
    )
    assert word in read({"truth": truth, "a": np.where(lost, word, WORDS[A])}).classes


def test_a_ratio_is_a_marker_and_a_test_that_was_not_done_is_not_wrong():
    turned = read({"truth": Y, "ejection_fraction": 1 - P})
    assert scores(turned, "auc") == pytest.approx([roc_auc_score(Y, P)])
    skipped = np.arange(N) % 3 == 0
    tested = read({"truth": WORDS[Y], "pcr": np.where(skipped, "not done", WORDS[A])})
    assert scores(tested) == pytest.approx([np.mean((A == Y)[~skipped])])


@pytest.mark.parametrize(
    "copy", [np.where(np.arange(N) < 5, np.nan, Y), 1 - Y], ids=["gaps", "codes"]
)
def test_a_copy_of_the_truth_may_have_gaps_or_other_codes(copy):
    assert scores(read({"truth": WORDS[Y], "checked": copy, "a": WORDS[A]})) == pytest.approx(
        BOTH[:1]
    )


@pytest.mark.parametrize(("column", "values"), [("model", [1, 2]), ("classifier", [0, 1])])
def test_numbered_models_one_under_another_are_asked_about(column, values):
    columns = {column: np.repeat(values, N), "truth": [*Y, *Y[::-1]], "pred": [*A, *B[::-1]]}
    assert scores(answered(columns)) == pytest.approx(BOTH)
