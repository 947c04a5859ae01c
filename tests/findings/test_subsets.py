"""Some of the rows of an evaluation, scored with the same models."""

import gc
import weakref

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import accuracy_score

import assess_core as ac

SCHEMES = [ac.HoldOut(), ac.KFold(5, 2), ac.FiveByTwo(), ac.IndependentSamples(4), ac.LeaveOneOut()]


@pytest.mark.parametrize("scheme", SCHEMES, ids=lambda scheme: scheme.key)
def test_a_subset_scores_its_own_rows_with_the_same_models(scheme):
    whole = ac.evaluate("iris", learners=["stump", "naive_bayes"], scheme=scheme)
    keep = np.arange(150) % 3 == 0
    part, kept = whole.subset(keep), keep[whole.rows]
    expected = accuracy_score(whole.truth[whole.rows][kept], whole.learners[0].predicted[kept])
    assert ac.summarize(part).score("Decision stump").value == pytest.approx(expected)
    assert part.row_numbers.tolist() == whole.row_numbers[keep].tolist()
    assert part.test_to_train == pytest.approx(whole.test_to_train, rel=0.01)


def test_a_subset_of_predictions_answers_as_those_rows_alone_would():
    rng = np.random.default_rng(0)
    truth = rng.integers(0, 2, 200)
    frame = pd.DataFrame({"actual": truth, **{m: truth ^ (rng.random(200) < 0.2) for m in "ab"}})
    keep = rng.random(200) < 0.5
    part, alone = ac.from_predictions(frame).subset(keep), ac.from_predictions(frame[keep])
    assert ac.summarize(part).verdicts == ac.summarize(alone).verdicts


def test_a_model_whose_sample_is_left_out_has_no_score():
    both = ac.from_counts({"a": (6, 60), "b": (5, 20)})
    findings = ac.summarize(both.subset(np.arange(80) >= 60), metric="error")
    assert (findings.score("a").value, findings.score("b").value) == (None, 0.25)
    with pytest.raises(ac.AssessError, match="None of these rows was validated"):
        both.subset(np.zeros(80, bool))


def test_questions_leave_nothing_behind_that_keeps_an_evaluation_alive():
    evaluation = ac.from_counts({"a": (6, 60), "b": (5, 20)})
    ac.summarize(evaluation).to_dict()
    alive = weakref.ref(evaluation)
    del evaluation
    gc.collect()
    assert alive() is None
