"""Answers that are no class, missing answers, and scores that belong to a class."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import assess_core as ac
from assess_core.output.writers.html import html_bytes
from assess_core.output.writers.report import Report
from assess_core.output.writers.script import script_text

RNG = np.random.default_rng(0)


def answers(classes, rows=120):
    truth = RNG.choice(classes, rows)
    said = [
        np.where(RNG.random(rows) < 0.6, truth, RNG.choice([*classes, "I refuse", "hm"], rows))
        for _ in range(2)
    ]
    return pd.DataFrame({"truth": truth, "a": said[0], "b": said[1], "part": np.arange(rows) % 4})


TWO, THREE = answers(["no", "yes"]), answers(["cat", "dog", "fox"])


@pytest.mark.parametrize("fold", [None, "part"])
@pytest.mark.parametrize("table", [TWO, THREE], ids=["two", "three"])
def test_every_metric_treats_a_stray_answer_as_no_class(table, fold):
    classes, truth, said = sorted(set(table.truth)), table.truth, table.a.replace("hm", "I refuse")
    run = ac.from_predictions(table, "truth", ["a", "b"], fold=fold)
    last, answered = classes[-1], said.isin(classes)
    cleared = answered & (said != last)
    of_last = {"labels": [last], "average": "macro"}
    expected = {
        "accuracy": metrics.accuracy_score(truth, said),
        "precision": metrics.precision_score(truth, said, **of_last),
        "recall": metrics.recall_score(truth, said, **of_last),
        "f1": metrics.f1_score(truth, said, **of_last),
        "specificity": cleared[truth != last].mean(),
        "npv": (truth != last)[cleared].mean(),
        "mcc": metrics.matthews_corrcoef(truth, said),
        "kappa": metrics.cohen_kappa_score(truth, said),
    }
    for key, value in expected.items():
        found = ac.summarize(run, metric=key, positive=last)
        score = found.score("a")
        assert score.value == pytest.approx(value) and score.low < value < score.high
        assert 0 < found.verdicts[0].p_value <= 1
    for average in ("macro", "micro"):
        for key, score in (("f1", metrics.f1_score), ("precision", metrics.precision_score)):
            value = score(truth, said, labels=classes, average=average)
            assert ac.summarize(run, average=average).score("a", key).value == pytest.approx(value)
    counts = metrics.confusion_matrix(truth, said, labels=[*classes, "I refuse"])[:-1]
    assert (list(run.classes), found.contingency("a")) == (classes, counts.tolist())


def test_the_test_of_specificity_counts_a_refusal_as_wrong():
    table = pd.DataFrame({"truth": ["no"] * 20 + ["yes"] * 20})
    table = table.assign(a=table.truth, b=["I refuse"] * 8 + [*table.truth[8:]])
    (verdict,) = ac.summarize(ac.from_predictions(table), metric="specificity").verdicts
    assert (verdict.difference, verdict.p_value) == pytest.approx((8 / 20, 2 * 0.5**8))


def test_a_stray_answer_costs_as_much_as_the_error_on_that_row():
    found = ac.summarize(ac.from_predictions(TWO, "truth", "a"), costs={"fp": 1, "fn": 5})
    cost = np.where(TWO.truth == "yes", 5, 1) * (TWO.truth != TWO.a)
    assert found.score("a", "cost").value == pytest.approx(cost.mean())


def test_stray_answers_reach_every_output_and_stay_private(tmp_path):
    run = ac.from_predictions(THREE, "truth", ["a", "b"], answers={"I refuse": "cat"})
    ac.write_tables(run, tmp_path / "a.csv", only="predictions")
    exported = pd.read_csv(tmp_path / "a.csv")["a: predicted"]
    assert exported.tolist() == THREE.a.replace({"I refuse": "cat", "hm": "(no class)"}).tolist()
    ac.write_tables(run, tmp_path / "all.zip")
    ac.save_study(run, tmp_path / "a.assess", with_data=False)
    study = ac.open_study(tmp_path / "a.assess")
    assert study.findings.contingency("a") == ac.summarize(run).contingency("a")
    shared = html_bytes(Report.of(study)).decode() + script_text(study) + repr(study.result.recipe)
    assert "I refuse" not in shared and "“hm”" not in shared and "answers = None" in shared


def test_two_samples_keep_their_stray_answers():
    sides = [ac.from_predictions(TWO, "truth", name) for name in "ab"]
    found = ac.summarize(ac.compare_samples(*sides))
    assert found.score("b").value == pytest.approx(np.mean(TWO.truth == TWO.b))


@pytest.mark.parametrize(
    "dressed", ["**Yes**", "`yes`", "“yes”", "YES!", "(yes)", "<a>yes</a>", "- yes", '["yes"]']
)
def test_markup_round_a_label_does_not_make_it_wrong(dressed):
    table = pd.DataFrame(
        {"truth": ["yes", "no"] * 3, "m": [dressed, "no", "yes or no", "no"] + ["no"] * 2}
    )
    assert ac.summarize(ac.from_predictions(table)).contingency("m") == [[3, 0, 0], [1, 1, 1]]


def test_signs_that_tell_classes_apart_are_no_markup():
    table = pd.DataFrame(
        {"truth": ["A+", "A", "A-"] * 2, "m": ["**A+**", "A.", "a-", "A", "A-", "A+"]}
    )
    assert ac.summarize(ac.from_predictions(table)).score("m").value == 0.5


def test_answers_in_another_code_can_be_mapped():
    table = pd.DataFrame({"truth": ["no", "yes", "yes", "no"], "m": [0, 1, 0, 0]})
    run = ac.from_predictions(table, answers={0: "no", 1: "YES", 2: "no"})
    assert ac.summarize(run).score("m").value == 0.75
    assert [notice.values for notice in run.notices] == [("2",)]


ILL = RNG.random(100) < 0.6
RISK = np.clip(0.35 + 0.3 * ILL + RNG.normal(0, 0.15, 100), 0, 1).round(1)


@pytest.mark.parametrize("classes", [("yes", "no"), ("1", "0"), ("ill", "well")])
@pytest.mark.parametrize("rows", [slice(None), np.argsort(ILL)[:60]], ids=["common", "rare"])
def test_changing_the_positive_class_leaves_probabilities_as_they_are(classes, rows):
    table = pd.DataFrame({"truth": np.where(ILL, *classes), "risk": RISK}).iloc[rows]
    ill, risk = ILL[rows], RISK[rows]
    expected = np.mean((risk >= 0.5) == ill), metrics.roc_auc_score(ill, risk)
    for positive in (None, *classes):
        for run in (ac.from_predictions(table), ac.from_predictions(table, positive=positive)):
            found = ac.summarize(run, positive=positive)
            assert [found.score("risk", m).value for m in ("accuracy", "auc")] == pytest.approx(
                expected
            )


def test_a_clear_marker_keeps_its_class_whichever_is_asked_about():
    table = pd.DataFrame({"truth": np.where(ILL, "ill", "well"), "level": RISK * 40})
    auc = metrics.roc_auc_score(ILL, RISK)

    def asked(about, **roles):
        found = ac.summarize(ac.from_predictions(table, **roles), positive=about)
        return pytest.approx(found.score("level", "auc").value)

    assert [asked("ill"), asked("well"), asked("well", lower="level")] == [auc] * 3
    assert asked("well", positive="ill") == auc
    assert asked("ill", positive="well", lower="level") == auc


def test_a_missing_score_that_counts_as_wrong_ranks_its_row_last():
    table = pd.DataFrame({"truth": ILL * 1, "risk": np.where(np.arange(100) < 10, np.nan, RISK)})
    run = ac.from_predictions(table, no_answer="wrong")
    for threshold in (None, 0.0, 0.7):
        right = (((0.5 if threshold is None else threshold) <= RISK) == ILL)[10:].sum() / 100
        assert ac.summarize(run, threshold=threshold).score("risk").value == pytest.approx(right)
    worst = metrics.roc_auc_score(ILL, table.risk.fillna(1 - table.truth))
    assert ac.summarize(run).score("risk", "auc").value == pytest.approx(worst)
