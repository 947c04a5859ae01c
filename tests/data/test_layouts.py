"""Invented tables of predictions, laid out as various tools lay them out.

Every table holds the same models, so scikit-learn's scores of those are the right answer.
"""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit, softmax
from sklearn.metrics import roc_auc_score

import assess_core as ac
from assess_core.data.predictions.recognition import looks_like_predictions

N = 90
RNG = np.random.default_rng(3)
Y = (RNG.random(N) < 0.4).astype(int)
P, Q = (expit(size * (Y - 0.5) + RNG.normal(size=N)).round(3) for size in (2, 1))
A, B = (P >= 0.5).astype(int), (Q >= 0.5).astype(int)
Y3 = RNG.integers(0, 3, N)
P3 = softmax(1.5 * np.eye(3)[Y3] + RNG.normal(size=(N, 3)), axis=1).round(3)
A3, PETS = P3.argmax(1), np.array(["cat", "dog", "fox"])
ID, FOLD = np.arange(1, N + 1), RNG.permutation(N) % 5 + 1
INPUTS = {
    "age": RNG.integers(50, 95, N),
    "income": RNG.normal(40, 9, N).round(1),
    "partner": RNG.choice(["no", "yes"], N),
    "plan": RNG.choice(["a", "b", "c"], N),
    "share": RNG.random(N).round(2),
}


def yes(bits):
    return np.where(bits, "yes", "no")


def right(said, scores=None, truth=Y):
    """The accuracy and the AUC."""
    if scores is None:
        return np.mean(said == truth), None
    each = [scores] if scores.ndim == 1 else scores.T
    wanted = [truth] if scores.ndim == 1 else np.eye(3)[truth].T
    return np.mean(said == truth), np.mean(list(map(roc_auc_score, wanted, each)))


def per_class(pattern, scale=1):
    return {pattern.format(name): P3[:, place] * scale for place, name in enumerate(PETS)}


def read(columns, folder, **roles):
    pd.DataFrame(columns).to_csv(folder / "a.csv", index=False)
    return ac.from_predictions(folder / "a.csv", **roles)


def scores_of(run):
    found = ac.summarize(run)
    pairs = [
        [found.score(each.name, m).value for m in ("accuracy", "auc")] for each in run.learners
    ]
    return sorted(pairs, key=lambda pair: pair[0])


def kinds(run):
    return [notice.kind for notice in run.notices]


def choices_on(columns, folder):
    with pytest.raises(ac.AssessError) as question:
        read(columns, folder)
    return [choice.settings for choice in question.value.choices]


def serious(run):
    return [notice.kind for notice in run.notices if notice.serious]


ONE, BOTH, THREE = [right(A, P)], [right(B, Q), right(A, P)], [right(A3, P3, Y3)]
SURE, COARSE = np.maximum(P, 1 - P).round(3), P.round(1)
# The truth is the first column of each.
LAYOUTS = {
    "a tuned threshold": (
        {"CAPSULE": Y, "predict": (P > 0.37) * 1, "p0": 1 - P, "p1": P},
        [right(P > 0.37, P)],
    ),
    "classes run into names": (
        {
            "Churn": yes(Y),
            "F_Churn": yes(Y),
            "I_Churn": yes(A),
            "U_Churn": yes(A),
            "P_Churnyes": P,
            "P_Churnno": 1 - P,
        },
        ONE,
    ),
    "numbered classes run into names": (
        {"BAD": Y, "Obs": ID, "I_BAD": A, "P_BAD1": P, "P_BAD0": 1 - P, "R_BAD1": Y - P},
        ONE,
    ),
    "brackets, beside the inputs": (
        {
            "Churn": yes(Y),
            **INPUTS,
            "Lin[yes]": logit(P),
            "Prob[yes]": P,
            "Prob[no]": 1 - P,
            "Most Likely Churn": yes(A),
        },
        ONE,
    ),
    "one probability, beside the inputs": (
        {"left": yes(Y), **INPUTS, "Scored Labels": yes(A), "Scored Probabilities": P},
        ONE,
    ),
    "a label alone, beside the inputs": (
        {"left": yes(Y), **INPUTS, "predicted_left": yes(A)},
        [right(A)],
    ),
    "a confidence, beside the inputs": (
        {"left": yes(Y), **INPUTS, "prediction_label": yes(A), "Score": SURE},
        ONE,
    ),
    "quoted classes": (
        {
            "pet": PETS[Y3],
            **per_class('Scored Probabilities for Class "{}"'),
            "Scored Labels": PETS[A3],
        },
        THREE,
    ),
    "bare classes": ({"pet": PETS[Y3], **per_class("{}"), "z": PETS[A3]}, THREE),
    "three percentages": ({"pet": PETS[Y3], **per_class("share of {}", 100), "z": PETS[A3]}, THREE),
    "three without a label": ({"pet": PETS[Y3], **per_class("proba_{}")}, THREE),
    "three unnamed, out of order": (
        {
            "pet": PETS[Y3],
            "z": PETS[A3],
            "Score_1": P3[:, 2],
            "Score_2": P3[:, 0],
            "Score_3": P3[:, 1],
        },
        THREE,
    ),
    "three with a confidence": (
        {"pet": PETS[Y3], "guess": PETS[A3], "sure": P3.max(1)},
        [right(A3, None, Y3)],
    ),
    "vectors": (
        {
            "label": Y * 1.0,
            "rawPrediction": [f"[{-x:.4f},{x:.4f}]" for x in logit(P)],
            "probability": [f"[{1 - p:.3f},{p}]" for p in P],
            "prediction": A * 1.0,
        },
        ONE,
    ),
    "a list of three": (
        {
            "pet": PETS[Y3],
            "predicted_label": PETS[A3],
            "probabilities": list(map(str, P3.tolist())),
        },
        THREE,
    ),
    "records": (
        {
            "pet": PETS[Y3],
            "predicted_pet": PETS[A3],
            "predicted_pet_probs": [
                json.dumps([{"label": PETS[c], "prob": p[c]} for c in p.argsort()]) for p in P3
            ],
        },
        THREE,
    ),
    "a mapping": (
        {
            "pet": PETS[Y3],
            "out": [str(dict(zip(PETS.tolist(), p, strict=True))) for p in P3.tolist()],
        },
        THREE,
    ),
    "log-odds and residuals": ({"low": Y, "xb": logit(P), "phat": P, "resid": Y - P}, ONE),
    "a percentile and a confidence besides": (
        {
            "churn": Y,
            "proba_0": 1 - P,
            "proba_1": P,
            "prediction": A,
            "proba_percentile": pd.Series(P).rank(pct=True) * 100,
            "top": SURE,
        },
        ONE,
    ),
    "standardised residuals": (
        {"Bought": yes(Y), "FITS": P, "RESI": (Y - P) / np.sqrt(P * (1 - P))},
        ONE,
    ),
    "margins for both classes": (
        {"Y": yes(Y), "label": yes(A), "score_1": -logit(P), "score_2": logit(P)},
        ONE,
    ),
    "an unnamed confidence in percent": ({"y": Y, "pred": A, "v": SURE * 100}, ONE),
    "a confidence named after its label": (
        {"y": PETS[Y3], "top1": PETS[A3], "top1_p": P3.max(1)},
        [right(A3, None, Y3)],
    ),
    "a model that mostly rambles": (
        {"gold": PETS[Y3], "gpt": np.where(ID % 15, [f"Sorry, {n} times" for n in ID], PETS[Y3])},
        [(6 / N, None)],
    ),
    "meaningless names": ({"v1": yes(Y), "v2": yes(A), "v3": P}, ONE),
    "the probability of no": ({"v1": yes(Y), "v2": yes(A), "v3": 1 - P}, ONE),
    "two meaningless pairs": (
        {"v1": yes(Y), "v2": yes(A), "v3": yes(B), "v4": 1 - Q, "v5": P},
        BOTH,
    ),
    "two unnamed columns": ({"v1": yes(Y), "v2": yes(A), "v3": P, "v4": 1 - P}, ONE),
    "a decision function": ({"v1": yes(Y), "v2": yes(A), "v3": 3 * logit(P)}, ONE),
    "percent signs": ({"v1": yes(Y), "v2": yes(A), "v3": [f"{p:.1%}" for p in P]}, ONE),
    "a confidence in percent": ({"gold": yes(Y), "answer": yes(A), "confidence": SURE * 100}, ONE),
    "two confidences": (
        {
            "gold": yes(Y),
            "b": yes(B),
            "a": yes(A),
            "a_conf": SURE,
            "b_conf": np.maximum(Q, 1 - Q).round(3),
        },
        BOTH,
    ),
    "ties after rounding": (
        {"v1": yes(Y), "v2": yes(A), "P(yes)": COARSE, "P(no)": 1 - COARSE},
        [right(A, COARSE)],
    ),
    "a label that strays from its probability": (
        {"y": Y, "svm_pred": A ^ (np.abs(P - 0.55).argmin() + 1 == ID), "svm_prob": P},
        [right(A ^ (np.abs(P - 0.55).argmin() + 1 == ID), P)],
    ),
    "a flag for right": ({"y": Y, "m": A, "v": (A == Y) * 1, "p": P}, ONE),
    "a flag for wrong": ({"target": Y, "doc_id": ID, "resp": A, "error": A != Y}, [right(A)]),
    "a flag beside words": (
        {"v1": yes(Y), "prediction": yes(A), "prediction_correct": A == Y},
        [right(A)],
    ),
    "a grader's stamps": (
        {
            "expected": PETS[Y3],
            "[gpt] prompt": [
                f"[{'PASS' if a == y else 'FAIL'}] {PETS[a]}" for a, y in zip(A3, Y3, strict=True)
            ],
        },
        [right(A3, None, Y3)],
    ),
    "another model's label": (
        {"truth": yes(Y), "rule": yes(B), "risk": P},
        [right(B), right(A, P)],
    ),
    "numbered labels": (
        {
            "actual": np.where(Y, "1:1", "2:0"),
            "predicted": np.where(A, "1:1", "2:0"),
            "prediction": SURE,
        },
        ONE,
    ),
}


@pytest.mark.parametrize("order", ["as given", "reversed", "shuffled"])
@pytest.mark.parametrize("name", LAYOUTS)
def test_a_layout_is_read_by_its_contents(name, order, tmp_path):
    columns, expected = LAYOUTS[name]
    names = list(columns)
    names = {
        "as given": names,
        "reversed": names[::-1],
        "shuffled": np.random.default_rng(1).permutation(names),
    }[order]
    run = read({str(each): columns[each] for each in names}, tmp_path)
    assert (run.target, serious(run)) == (next(iter(columns)), [])
    np.testing.assert_allclose(np.array(scores_of(run), float), np.array(expected, float))


def test_probabilities_that_name_no_class_are_taken_in_order_if_the_truth_bears_that_out(tmp_path):
    run = read({"pet": PETS[Y3], **{f"prob_{n}": P3[:, n] for n in range(3)}}, tmp_path)
    assert scores_of(run) == [pytest.approx(THREE[0])] and kinds(run) == ["score_direction"]
    mixed = {"pet": PETS[Y3], **{f"prob_{n}": P3[:, (n + 1) % 3] for n in range(3)}}
    first = choices_on(mixed, tmp_path)[0]
    assert scores_of(read(mixed, tmp_path, **first)) == [pytest.approx(THREE[0])]


def test_a_column_called_label_that_a_confidence_follows_is_asked_about(tmp_path):
    columns = {**INPUTS, "left": yes(Y), "Label": yes(A), "Score": SURE}
    assert choices_on(columns, tmp_path) == [{"target": "left"}, {"target": "Label"}]
    assert scores_of(read(columns, tmp_path, target="left")) == [pytest.approx(ONE[0])]
    assert read({"label": yes(Y), "gpt": yes(A), "confidence": SURE}, tmp_path).target == "label"


@pytest.mark.parametrize("names", [("answer", "gpt"), ("gpt", "gpt_mini"), ("state", "response")])
def test_names_that_fit_either_role_make_the_truth_a_question(names, tmp_path):
    offered = choices_on(dict(zip(names, (yes(Y), yes(A)), strict=True)), tmp_path)
    assert sorted(each["target"] for each in offered) == sorted(names)


def test_a_column_that_equals_the_truth_is_no_model_unless_the_user_says_so(tmp_path):
    columns = {"truth": Y, "a": A, "checked": Y}
    run = read(columns, tmp_path)
    assert ([each.name for each in run.learners], kinds(run)) == (["a"], ["copy_of_truth"])
    assert len(read(columns, tmp_path, include="checked").learners) == 2
    assert len(read({"truth": Y, "a": A, "forest": Y}, tmp_path).learners) == 2


def test_markers_stay_models_beside_a_cut_of_one_of_them(tmp_path):
    run = read({"truth": Y, "crp": P * 90, "raised": (P > 0.4) * 1, "ldh": Q * 300}, tmp_path)
    assert [each.name for each in run.learners] == ["raised", "ldh"]


def stacked(model="model", key="id", **more):
    parts = [
        pd.DataFrame({model: name, key: ID, "state": yes(Y), "said": yes(said), "p": p, **more})
        for name, said, p in (("glm", A, P), ("forest", B, Q))
    ]
    return pd.concat(parts, ignore_index=True)


@pytest.mark.parametrize(
    "table",
    [
        stacked(),
        stacked().sample(frac=1, random_state=0),
        stacked().drop(columns="id"),
        stacked().sort_values(["id", "model"]).drop(columns="id"),
        stacked("v1", "v2").sample(frac=1, random_state=1),
        stacked("v1").drop(columns="id"),
        stacked().assign(id=lambda rows: "What of ticket " + rows.id.astype(str) + ", then?"),
        stacked(**INPUTS).iloc[:, ::-1],
    ],
    ids=range(8),
)
def test_stacked_models_are_matched_row_by_row(table, tmp_path):
    run = read(table, tmp_path)
    assert (run.target, len(run.truth)) == ("state", N)
    assert "model_column" in kinds(run)
    np.testing.assert_allclose(scores_of(run), BOTH)
    assert np.sum(run.learner("glm").predicted != run.learner("forest").predicted) == np.sum(A != B)


def test_stacked_labels_alone_show_the_truth_by_being_the_same_for_each_model(tmp_path):
    run = read(stacked().drop(columns="p"), tmp_path)
    assert (run.target, serious(run)) == ("state", [])


def test_rows_that_a_stacked_model_lacks_are_its_missing_answers(tmp_path):
    table = stacked().iloc[:-10].sample(frac=1, random_state=0)
    assert len(read(table, tmp_path, no_answer="leave-out").truth) == N - 10
    found = ac.summarize(read(table, tmp_path))
    assert found.score("forest").value == pytest.approx(np.sum((B == Y)[:-10]) / N)


def test_models_with_folds_of_their_own_get_a_serious_notice(tmp_path):
    folds = np.append(FOLD, np.roll(FOLD, 1))
    side_by_side = {"truth": Y, "a": A, "fold_a": FOLD, "b": B, "fold_b": folds[N:]}
    for table in (stacked().assign(fold=folds), side_by_side):
        run = read(table, tmp_path)
        assert (len(run.learners), run.split_count, serious(run)) == (2, 5, ["own_folds"])


def repeated(describe, key="row"):
    folds = [np.random.default_rng(repeat).permutation(FOLD) for repeat in range(3)]
    parts = [
        pd.DataFrame({key: ID, "truth": Y, "said": said, **describe(pd.Series(fold), repeat + 1)})
        for repeat, (fold, said) in enumerate(zip(folds, (A, B, A), strict=True))
    ]
    return pd.concat(parts, ignore_index=True)


MEAN = np.mean([A == Y, B == Y, A == Y])


@pytest.mark.parametrize(
    "table",
    [
        repeated(lambda f, r: {"fold": f, "repeat": r}).sample(frac=1, random_state=0),
        repeated(lambda f, r: {"fold": f, "repeat": r}).drop(columns="row"),
        repeated(lambda f, r: {"id": f"Repeat{r}", "id2": "Fold" + f.astype(str)}),
        repeated(lambda f, r: {"part": "Fold" + f.astype(str) + f".Rep{r}"}).drop(columns="row"),
        repeated(lambda f, r: {"fold": f + 5 * r}),
        repeated(lambda f, r: {"iteration": f + 5 * r}, "row_ids").sample(frac=1, random_state=0),
        repeated(lambda f, r: {"fold": f.astype(str) + f"_of_run_{r}"}, "k"),
        repeated(lambda f, r: {"split": f"R{r}F" + f.astype(str)}),
    ],
    ids=range(8),
)
def test_repeats_are_repeats_of_the_same_rows(table, tmp_path):
    run = read(table, tmp_path)
    assert (len(run.truth), run.split_count, run.repeat_count, serious(run)) == (N, 15, 3, [])
    ac.save_study(run, tmp_path / "a.assess")
    assert ac.open_study(tmp_path / "a.assess").findings.score("said").value == pytest.approx(MEAN)


def test_stacked_models_may_have_repeats_too(tmp_path):
    table = repeated(lambda f, r: {"fold": f + 5 * r})
    run = read(pd.concat([table.assign(learner="x"), table.assign(learner="z")]), tmp_path)
    assert (len(run.truth), run.repeat_count, len(run.learners)) == (N, 3, 2)


def test_a_gap_in_one_repeat_leaves_the_row_out_of_all(tmp_path):
    table = repeated(lambda f, r: {"fold": f, "repeat": r}).astype(float)
    table.loc[4, "said"] = None
    run = read(table.drop(index=100), tmp_path, no_answer="leave-out")
    assert (len(run.truth), len(run.rows)) == (N - 2, 3 * (N - 2))


def test_runs_on_the_same_rows_make_the_sample_no_larger(tmp_path):
    once = ac.summarize(read({"truth": Y, "said": A}, tmp_path)).score("said")
    table = repeated(lambda f, r: {"run": r}).assign(said=np.tile(A, 3))
    thrice = ac.summarize(read(table, tmp_path)).score("said")
    assert thrice.value == pytest.approx(once.value)
    assert thrice.high - thrice.low > 0.85 * (once.high - once.low)


def test_splits_that_overlap_are_a_repeated_hold_out(tmp_path):
    table = pd.DataFrame({"rowIndex": ID, "obs": Y, "pred": A})
    parts = [table.sample(30, random_state=n).assign(Resample=f"Resample{n}") for n in range(8)]
    run = read(pd.concat(parts), tmp_path)
    assert (run.design, run.split_count) == ("resampled", 8)
    ac.save_study(run, tmp_path / "a.assess")
    assert ac.open_study(tmp_path / "a.assess").findings.ranking == ("pred",)


def test_visits_of_patients_are_neither_models_nor_repeats(tmp_path):
    table = stacked("visit", "patient").replace({"glm": "first", "forest": "second"})
    run = read(table, tmp_path)
    assert (len(run.learners), run.groups) == (1, (2, N))


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        (LAYOUTS["a tuned threshold"][0], True),
        (LAYOUTS["one probability, beside the inputs"][0], True),
        ({"truth": yes(Y), "crp": P * 90}, True),
        (stacked(), True),
        (
            {
                "label": PETS[Y3],
                "short": PETS[np.where(P > 0.8, 0, Y3)],
                "long": PETS[np.where(Q > 0.8, 1, Y3)],
            },
            True,
        ),
        ({"smokes": yes(A), "coughs": yes(B), "outcome": yes(Y)}, False),
        ({"Actual": P * 90, "Budget": Q * 90, "late": yes(Y)}, False),
        ({"Actual": Y3 + 1, "Budget": Q * 90, "late": yes(Y)}, False),
        ({"Actual": A, "Budget": Q * 90, "late": PETS[Y3]}, False),
        ({**INPUTS, "left": yes(Y)}, False),
        ({"share": P, "over_half": A, "model_year": Y3 + 2020, "answer": B, "class": Y}, False),
    ],
    ids=range(11),
)
def test_predictions_are_told_from_a_training_table(columns, expected):
    assert looks_like_predictions(ac.read(pd.DataFrame(columns)).table) == expected


@pytest.mark.parametrize(("truth", "other"), [("class", "churn"), ("diagnosis", "survived")])
def test_a_class_column_is_the_truth_beside_an_unrelated_outcome(truth, other):
    rng = np.random.default_rng(0)
    true, unrelated = rng.integers(2, size=(2, 200))
    said = np.where(np.arange(200) < 20, 1 - true, true)
    run = ac.from_predictions(pd.DataFrame({truth: true, other: unrelated, "pred": said}))
    assert (run.target, ac.summarize(run).score("pred").value) == (truth, 0.9)


@pytest.mark.parametrize("cabins", [[1, 2, 3], [0, 1], ["first", "second", "third"]])
def test_a_column_called_class_that_nothing_predicts_is_not_taken_for_the_truth(cabins):
    rng = np.random.default_rng(0)
    survived = rng.random(400) < 0.4
    said = survived ^ (rng.random(400) < 0.15)
    table = pd.DataFrame(
        {"class": rng.choice(cabins, 400), "survived": survived * 1, "pred": said * 1}
    )
    with pytest.raises(ac.AssessError, match="“survived” and “class” could each be it") as asked:
        ac.from_predictions(table)
    result = ac.from_predictions(table, **asked.value.choices[0].settings)
    assert ac.summarize(result).score("pred").value == (said == survived).mean()
