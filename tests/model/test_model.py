"""A trained model stands alone: it reads and scores new rows without its training table."""

import pickle

import cloudpickle
import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import assess_core as ac
from assess_core.data.options import ReadOptions
from assess_core.experiment.running.dispatch import run_all
from assess_core.model.new_rows import read_new_rows
from assess_core.model.scored import train_and_score


def table(rows):
    rng = np.random.default_rng(0)
    dose, ward = rng.normal(5, 2, rows).round(4), rng.choice(["east", "west"], rows)
    ill = np.where(dose + (ward == "west") + rng.normal(0, 2, rows) > 5.5, "yes", "no")
    name = [f"secret-{row}" for row in range(rows)]
    return pd.DataFrame({"name": name, "dose": dose, "ward": ward, "ill": ill})


def scored(frame, **options):
    run = ac.evaluate(frame, learners="logistic", scheme=ac.HoldOut(), **options)
    return run, ac.predict(run, frame.head(5)).scored


def test_a_model_scores_a_file_without_its_experiment_and_does_not_grow_with_the_rows():
    frame = table(20_000)
    small, large = (cloudpickle.dumps(scored(rows)[1].model) for rows in (frame[:3000], frame))
    assert b"secret-" not in large and len(large) < 1.05 * len(small)

    model = pickle.loads(large)
    new = read_new_rows(model.columns, b"ward;dose\nWEST;6,5\neast;\n", ReadOptions(), "new.csv")
    scaler = StandardScaler().fit(frame[["dose"]].to_numpy())
    x = np.column_stack([scaler.transform(frame[["dose"]].to_numpy()), pd.get_dummies(frame.ward)])
    doses = scaler.transform([[6.5], [frame.dose.median()]])
    expected = LogisticRegression().fit(x, frame.ill).predict_proba(np.c_[doses, [0, 1], [1, 0]])
    np.testing.assert_allclose(model.output(new.inputs).scores, expected, atol=1e-6)


def test_a_category_that_only_the_test_file_has_was_not_seen_in_training():
    frame = table(300)
    test = frame[200:].assign(ward=["north"] + ["east"] * 99)
    run = ac.evaluate(frame[:200], learners="logistic", test_data=test)
    assert "unseen_category" in [each.kind for each in ac.predict(run, test.head(3)).notices]


@pytest.mark.slow
def test_a_worker_gives_the_same_model_or_the_reason_why_there_is_none():
    run, here = scored(table(200))
    ((_, output, _),) = run_all([train_and_score(run.plan, here.model.name, here.new)], workers=2)
    np.testing.assert_array_equal(output.scores, here.output.scores)

    picky = make_pipeline(StandardScaler(), LogisticRegression())
    run = ac.evaluate(table(200), learners={"mine": picky}, scheme=ac.HoldOut())
    run.plan.learners[0].estimator.set_params(logisticregression__C=-1)
    with pytest.raises(ac.AssessError, match="mine failed on all the rows"):
        run_all([train_and_score(run.plan, "mine", here.new)], workers=2)


def test_another_scale_is_noticed_in_a_column_that_is_nearly_always_zero():
    frame = table(30_000).assign(claim=0.0)
    frame.loc[::2500, "claim"] = np.arange(500.0, 1700, 100)
    run = ac.evaluate(frame, "ill", "logistic", scheme=ac.HoldOut())
    new = frame[::2500]
    assert len(ac.predict(run, new).frame) == 12
    with pytest.raises(ac.AssessError, match="“claim” seems to be on another scale"):
        ac.predict(run, new.assign(claim=new.claim / 100))
