"""Where one class has nine rows in ten, accuracy is not the default."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as sk

import assess_core as ac


def table(common, classes=2):
    """Of 1,000 rows. One model hardly ever names a rare class, and the other finds most."""
    rng = np.random.default_rng(0)
    truth = np.where(np.arange(1000) < common, 0, 1 + np.arange(1000) % (classes - 1))
    lazy = np.where(np.arange(1000) % 20 == 0, truth, 0)
    finder = np.where(rng.random(1000) < 0.15, (truth + 1) % classes, truth)
    risk = 1 / (1 + np.exp(2 - 2 * (truth > 0) - rng.normal(size=1000)))
    labels = {"truth": truth, "lazy": lazy, "finder": finder}
    return pd.DataFrame(labels).assign(risk=risk)


def judged(frame, models, **question):
    return ac.summarize(ac.from_predictions(frame, "truth", models), **question)


def decisions(found):
    return [each for each in found.notices if each.kind == "rare_class"]


@pytest.mark.parametrize("classes", [2, 3])
def test_labels_are_judged_by_balanced_accuracy_until_that_is_undone(classes):
    frame = table(950, classes)
    found = judged(frame, ["lazy", "finder"])
    expected = sk.balanced_accuracy_score(frame.truth, frame.finder)
    assert (found.ranking[0], found.score("finder").value) == ("finder", pytest.approx(expected))
    (decision,) = decisions(found)
    assert decision.text.startswith("95.0% of the rows are “0”")
    undone = found.asking(**decision.choices[0].settings)
    assert (undone.ranking[0], decisions(undone)) == ("lazy", [])


@pytest.mark.parametrize(
    ("common", "models", "question", "metric"),
    [
        (900, ["risk"], {}, "auc"),
        (899, ["risk"], {}, "accuracy"),
        (900, ["risk", "lazy"], {}, "balanced_accuracy"),
        (900, ["risk"], {"threshold": 0.3}, "balanced_accuracy"),
        (900, ["risk"], {"best_threshold": "youden"}, "balanced_accuracy"),
        (900, ["risk"], {"best_threshold": "recall>=0.9"}, "specificity"),
        (900, ["risk"], {"costs": {"fn": 5}}, "cost"),
        (900, ["risk", "lazy"], {"test": "mcnemar"}, "accuracy"),
    ],
)
def test_the_default_follows_the_models_and_what_was_asked(common, models, question, metric):
    found = judged(table(common), models, **question)
    assert found.metric.key == metric
    assert bool(decisions(found)) == (metric in ("auc", "balanced_accuracy"))


def test_one_skewed_data_set_sets_the_metric_of_many():
    sets = {name: table(size)[["risk", "truth"]] for name, size in (("even", 500), ("rare", 950))}
    found = ac.summarize(ac.evaluate_many(sets, ["lda", "stump"], scheme=ac.HoldOut()))
    (decision,) = decisions(found)
    assert found.metric.key == "auc" and decision.text.startswith("In rare, 95.0%")


@pytest.mark.parametrize("scheme", [ac.HoldOut(), ac.KFold(2)])
def test_the_bundled_soil_table_keeps_accuracy(scheme):
    assert ac.summarize(ac.evaluate("soil", learners="lda", scheme=scheme)).metric.key == "accuracy"
