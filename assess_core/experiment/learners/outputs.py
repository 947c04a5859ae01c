"""Asking a fitted model for its predictions and scores, in the data set's own class order."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from assess_core.errors import AssessError
from assess_core.experiment.learners.learner import Learner
from assess_core.experiment.learners.shared_fits import SharedFits
from assess_core.stats.results import Floats, Ints


@dataclass(frozen=True, eq=False)
class Output:
    predicted: Ints
    scores: Floats | None  # one column a class
    probabilities: bool


@dataclass(frozen=True, eq=False)
class Evidence:
    """What a blend's members said of rows that they never saw."""

    rows: Ints
    logs: Floats  # of the probabilities: members by rows by classes

    def among(self, rows: Ints) -> "Evidence":
        kept = np.isin(self.rows, rows)
        return Evidence(self.rows[kept], self.logs[:, kept])


def with_all_classes(scores: Floats, seen: Ints, classes: int, unseen: float) -> Floats:
    """Give a column also to each class that the training rows did not have."""
    full = np.full((len(scores), classes), unseen)
    full[:, seen] = scores[:, : len(seen)]
    return full


def positions(said: Any, labels: Any) -> Ints:
    """Where each label that a model says stands among the labels that it was taught.

    Without labels, it was taught the positions themselves.
    """
    if labels is None:
        return said
    found = pd.Index(labels).get_indexer(np.asarray(said).ravel())
    if (found < 0).any():
        raise AssessError("it predicts values that are not classes; give a classifier")
    return found


def output_of(
    learner: Learner,
    model: Any,
    x: Any,
    classes: int,
    labels: Any = None,
    shared: SharedFits | None = None,
) -> Output:
    probabilities = hasattr(model, "predict_proba")
    if not hasattr(model, "classes_") or not (probabilities or hasattr(model, "decision_function")):
        return Output(positions(model.predict(x), labels), None, False)
    shared = shared or SharedFits()
    if learner.members:  # a blend asks each of its members in the same way
        raw = model.predict_proba(x, shared)
    else:
        said = shared.probabilities(model, x) if probabilities else model.decision_function(x)
        raw = np.asarray(said, float)
    if not np.isfinite(raw).all():
        raise AssessError("its scores are not numbers, as happens when no input column varies")
    if raw.ndim == 1:
        raw = np.stack([-raw, raw], axis=1)
    unseen = 0.0 if probabilities else -np.abs(raw).max() - 1
    scores = with_all_classes(raw, positions(model.classes_, labels), classes, unseen)
    if learner.kind and learner.kind.predicts_likeliest:
        return Output(scores.argmax(1), scores, probabilities)
    return Output(positions(model.predict(x), labels), scores, probabilities)
