"""A test file chooses nothing, and the training rows say nothing about it."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as sk

import assess_core as ac
from assess_core.findings.cutoffs import tables
from assess_core.findings.details import curves
from assess_core.output.sections.methods import methods_text

LEARNERS = {"lda": "lda", "near": "knn:n_neighbors=1"}


def rows(size, positives, seed):
    rng, ill = np.random.default_rng(seed), np.arange(size) < positives
    inputs = {name: (ill + rng.normal(size=size)).round(4) for name in "xz"}
    return pd.DataFrame(inputs).assign(ill=np.where(ill, "yes", "no"))


TRAIN, TEST = rows(400, 240, 1), rows(200, 24, 2)


@pytest.fixture(scope="module")
def run():
    return ac.evaluate(TRAIN, "ill", LEARNERS, test_data=TEST)


@pytest.mark.parametrize("rule", ["youden", "f_beta", "recall>=0.9", "precision>=0.8"])
def test_the_cutoff_does_not_depend_on_the_test_rows(run, rule):
    other = ac.evaluate(TRAIN, "ill", LEARNERS, test_data=rows(50, 1, 3))
    found = ac.summarize(run, best_threshold=rule)
    best, again = (ac.best_threshold(ac.summarize(each), "lda", rule) for each in (run, other))
    assert (best.threshold, best.low, best.apparent) == (again.threshold, again.low, again.apparent)
    called = run.learner("lda").scores[:, 1] >= best.threshold
    assert found.contingency("lda") == sk.confusion_matrix(TEST.ill == "yes", called).tolist()
    assert ac.predict(found, TEST, "lda").threshold == best.threshold
    assert "training rows" in found.cutoff_text


def test_the_training_rows_are_scored_by_models_that_did_not_see_them(run):
    ill = TRAIN.ill == "yes"
    # One neighbour is right on every row that it was trained on.
    assert 0.55 < sk.accuracy_score(ill, run.learner("near").training_scores[:, 1] > 0.5) < 0.85
    scores = run.learner("lda").training_scores[:, 1]
    threshold = ac.best_threshold(ac.summarize(run), "lda", "recall>=0.9").threshold
    assert sk.recall_score(ill, scores >= threshold) == pytest.approx(0.9)


def test_a_saved_study_takes_a_new_rule_without_a_refit(run, tmp_path):
    ac.save_study(run, tmp_path / "s.assess", with_data=False)
    opened = ac.open_study(tmp_path / "s.assess").result
    then, now = (ac.summarize(each, best_threshold="youden") for each in (run, opened))
    assert now.to_dict()["verdicts"] == then.to_dict()["verdicts"]
    assert now.cutoff_text == then.cutoff_text


def test_a_study_without_those_scores_says_which_rows_chose(run):
    old = replace(run, learners=tuple(replace(e, training_scores=None) for e in run.learners))
    found = ac.summarize(old, best_threshold="youden")
    assert "training rows" not in found.cutoff_text
    assert any("other test rows chose" in each.text for each in found.notices)


@pytest.mark.parametrize("later_rows", [False, True])
def test_every_prevalence_is_that_of_the_validated_rows(run, later_rows):
    if later_rows:
        both = pd.concat([TRAIN, TEST], ignore_index=True)
        run = ac.evaluate(both, "ill", LEARNERS, scheme=ac.TimeOrder(test_share=1 / 3))
    found = ac.summarize(run, metric="net_benefit", threshold_probability=0.2)
    assert curves.positive_share(found, "lda") == pytest.approx(0.12)
    assert tables.treat_all(found, "lda", 0.2) == pytest.approx(0.12 - 0.88 / 4)
    assert (found.baseline_class, found.baseline_score) == ("no", 0)
    assert found.asking(threshold_probability=0.1).baseline_score == pytest.approx(0.12 - 0.88 / 9)
    assert found.asking(metric="brier").baseline_score == pytest.approx(0.12 * 0.88)


def test_each_of_two_samples_has_its_own_prevalence_and_cutoff():
    pairs = ((TRAIN, TEST), (TEST, TRAIN))
    sides = [ac.evaluate(a, "ill", {f"m{len(b)}": "lda"}, test_data=b) for a, b in pairs]
    found = ac.summarize(ac.compare_samples(*sides), best_threshold="youden")
    assert [curves.positive_share(found, name) for name in ("m200", "m400")] == [0.12, 0.6]
    alone = ac.summarize(sides[1], best_threshold="youden")
    assert found.contingency("m400") == alone.contingency("m400") and found.verdicts[0].p_value


def test_the_methods_name_each_file_with_its_own_rows(tmp_path):
    TRAIN.to_csv(tmp_path / "early.csv", index=False)
    TEST.to_csv(tmp_path / "late.csv", index=False)
    run = ac.evaluate(tmp_path / "early.csv", "ill", "lda", test_data=tmp_path / "late.csv")
    assert methods_text(ac.Study(run, ac.summarize(run).question)).startswith(
        "The training data (early.csv) had 400 rows, 2 input columns and 2 classes (“no”: 160; "
        "“yes”: 240). The test data (late.csv) had 200 rows and 2 classes (“no”: 176; “yes”: 24)."
    )
