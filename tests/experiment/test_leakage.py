"""Nothing is learnt from validation rows."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import assess_core as ac
from assess_core.data.model import Roles
from assess_core.data.reading.files import table_from_frame
from assess_core.data.roles.dataset import make_dataset
from assess_core.experiment.learners.preprocessing import encode, prepare
from assess_core.findings.training import tuning_outcome

TRAIN, TEST = np.arange(40), np.arange(40, 60)


def dataset():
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
    return make_dataset(table_from_frame(frame), Roles("label", text=("notes",), dates=("sown",)))


def test_changing_the_validation_rows_changes_nothing_that_is_trained_on():
    data = dataset()
    wild = data.features.copy()
    wild.loc[41:, ["size", "soil", "notes"]] = [1e9, "peat", "aardvark aardvark"]
    wild.loc[41:, "sown"] = pd.Timestamp("1900-01-01")
    before = prepare(encode(data), TRAIN, TEST)
    after = prepare(encode(replace(data, features=wild)), TRAIN, TEST)
    assert after.names == before.names
    assert np.array_equal(after.train, before.train)
    assert np.array_equal(after.test[0], before.test[0])
    assert not np.array_equal(after.test[1], before.test[1])


def test_a_gap_in_a_validation_row_gets_the_training_median():
    data = dataset()
    prepared, size = prepare(encode(data), TRAIN, TEST), data.features["size"]
    filled = size[:40].fillna(size[:40].median())
    assert np.isnan(size[42])
    assert prepared.test[2, 0] == pytest.approx(
        (size[:40].median() - filled.mean()) / filled.std(ddof=0)
    )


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
