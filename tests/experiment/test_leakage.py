"""Nothing is learnt from validation rows."""

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier

import assess_core as ac
from assess_core.findings.details.training import tuning_outcome


def test_changing_the_validation_rows_changes_nothing_that_is_trained_on():
    trained_on = []

    class Recorder(DummyClassifier):
        def fit(self, x, y):
            trained_on.append(x)
            return super().fit(x, y)

    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "size": np.where(np.arange(60) % 7 == 0, np.nan, rng.normal(size=60)),
            "soil": rng.choice(["clay", "sand"], 60),
            "notes": [" ".join(rng.choice(["wet", "dry", "old"], 2)) for _ in range(60)],
            "sown": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(300, size=60), "D"),
            "label": ["a", "b"] * 30,
        }
    )
    wild = frame.copy()
    wild.loc[45:, ["size", "soil", "notes"]] = [1e9, "peat", "aardvark aardvark"]
    wild.loc[45:, "sown"] = pd.date_range("1900-01-01", periods=15)
    for table in (frame, wild):
        ac.evaluate(table, "label", Recorder(), scheme=ac.TimeOrder(), text="notes", dates="sown")
    assert trained_on[0].shape == (42, 1 + 4 + 1 + 2 + 3)
    assert np.array_equal(*trained_on)


def test_tuning_on_noise_scores_at_chance_although_the_inner_score_flatters():
    grid = {"m": "knn:n_neighbors=" + ",".join(map(str, range(1, 41)))}
    inner, outer = [], []
    for seed in range(12):
        noise = pd.DataFrame(np.random.default_rng(seed).normal(size=(100, 5))).assign(
            y=[0, 1] * 50
        )
        evaluation = ac.evaluate(
            noise, "y", grid, scheme=ac.KFold(4), tuning=ac.Tuning(inner="holdout")
        )
        outcome = tuning_outcome(ac.summarize(evaluation), "m")
        inner.append(outcome.optimistic)
        outer.append(outcome.honest.value)
    assert np.mean(outer) == pytest.approx(0.5, abs=0.04)
    assert np.mean(inner) > 0.58


def test_without_retraining_the_model_of_the_inner_hold_out_is_validated():
    def nodes(retrain):
        tuning = ac.Tuning(inner="holdout", test_share=0.8, retrain=retrain)
        run = ac.evaluate(
            "ionosphere", learners="tree:max_depth=30,40", scheme=ac.HoldOut(), tuning=tuning
        )
        return run.learners[0].size[0]

    plain = ac.evaluate("ionosphere", learners="tree:max_depth=30", scheme=ac.HoldOut())
    assert nodes(retrain=True) == plain.learners[0].size[0]
    assert nodes(retrain=False) < nodes(retrain=True) / 2
