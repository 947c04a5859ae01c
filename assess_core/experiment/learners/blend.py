"""The blend: five unlike models, whose log probabilities are weighed on rows that they never saw.

Every member is a set of weights or of trees, so that a saved blend holds no training row.
"""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier
from sklearn.neural_network import MLPClassifier

from assess_core.experiment.learners.catalogue import LEARNERS
from assess_core.experiment.learners.outputs import with_all_classes
from assess_core.experiment.learners.preprocessing import without_terms
from assess_core.stats.results import Floats, Ints

# Added to a probability before its logarithm is taken. A vote of trees is often exactly 0.
_FLOOR, _FLOOR_OF_VOTES = 1e-4, 0.01
# Toward equal weights and no offsets, beside the summed log loss, so that more rows shrink less.
_WEIGHT_PENALTY, _OFFSET_PENALTY = 5, 5


@dataclass(frozen=True, eq=False)
class Member:
    estimator: Any
    floor: float = _FLOOR
    reads_words: bool = False


def _members(seed: int, *, quick: bool) -> list[Member]:
    """`quick` ones stand in for them in the inner folds, with fewer trees and larger steps."""
    logistic = LEARNERS["logistic"].build({"C": 1}, seed)
    lda = LinearDiscriminantAnalysis(solver="lsqr", shrinkage=0.01)
    network = MLPClassifier((64,), solver="lbfgs", alpha=0.7, max_iter=80, random_state=seed)
    forest = ExtraTreesClassifier(40 if quick else 150, max_features=0.33, random_state=seed)
    boosting = HistGradientBoostingClassifier(
        learning_rate=0.3 if quick else 0.15,
        max_iter=15 if quick else 45,
        max_leaf_nodes=10,
        min_samples_leaf=10,
        l2_regularization=1,
        max_features=0.4,
        early_stopping=False,
        random_state=seed,
    )
    return [
        Member(logistic, reads_words=True),
        Member(lda),
        Member(network),
        Member(forest, _FLOOR_OF_VOTES),
        Member(boosting),
    ]


def weigh(evidence: Floats, y: Ints) -> tuple[Floats, Floats]:
    """The members' weights and the classes' offsets. `evidence` is members by rows by classes."""
    members, rows, classes = evidence.shape
    start = np.r_[np.full(members, 1 / members), np.zeros(classes)]
    penalty = np.repeat([_WEIGHT_PENALTY, _OFFSET_PENALTY], [members, classes])

    def loss(both: Floats) -> tuple[float, Floats]:
        logs = log_softmax(np.tensordot(both[:members], evidence, 1) + both[members:], axis=1)
        excess = np.exp(logs)
        excess[np.arange(rows), y] -= 1
        slope = np.r_[np.tensordot(evidence, excess, 2), excess.sum(0)]
        value = penalty @ (both - start) ** 2 - logs[np.arange(rows), y].sum()
        return value, slope + 2 * penalty * (both - start)

    bounds = [(0, None)] * members + [(None, None)] * classes
    best = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds).x
    return best[:members], best[members:]


@dataclass
class Blend:
    """`parts` divide the training rows, and the last `terms` columns are tf-idf."""

    random_state: int
    parts: Sequence[Ints] = ()
    terms: int = 0

    def _fitted(self, x: Any, y: Ints, *, quick: bool) -> list[Member]:
        dense, members = without_terms(x, self.terms), _members(self.random_state, quick=quick)
        members = [each for each in members if each.reads_words or self._has_columns]
        for each in members:
            each.estimator.fit(x if each.reads_words else dense, y)
        return members

    def _evidence(self, members: list[Member], x: Any) -> Floats:
        dense, found = without_terms(x, self.terms), []
        for each in members:
            said = each.estimator.predict_proba(x if each.reads_words else dense)
            said = with_all_classes(said, each.estimator.classes_, len(self.classes_), 0.0)
            found.append(np.log(said + each.floor))
        return np.stack(found)

    def _held_out(self, x: Any, y: Ints) -> Iterator[tuple[Floats, Ints]]:
        """Each part's evidence and classes. A class that the rest lacks cannot judge a member."""
        for part in self.parts:
            rest = np.setdiff1d(np.arange(len(y)), part)
            part = part[np.isin(y[part], seen := np.unique(y[rest]))]
            if len(part) and 1 < len(seen) < len(rest):  # LDA needs more rows than classes
                yield self._evidence(self._fitted(x[rest], y[rest], quick=True), x[part]), y[part]

    def fit(self, x: Any, y: Ints) -> Self:
        self.classes_, y = np.unique(y, return_inverse=True)
        varies = np.ptp(without_terms(x, self.terms), axis=0).any()
        self._has_columns = varies and len(self.classes_) < len(y)
        with warnings.catch_warnings():
            # That the network stops early, which is meant, or that a class has one row.
            warnings.simplefilter("ignore", UserWarning)
            self.members_ = self._fitted(x, y, quick=False)
            none = np.empty((len(self.members_), 0, len(self.classes_))), y[:0]
            evidence, truth = zip(none, *self._held_out(x, y), strict=True)
        self.weights_, self.offsets_ = weigh(np.hstack(evidence), np.concatenate(truth))
        return self

    def predict_proba(self, x: Any) -> Floats:
        evidence = self._evidence(self.members_, x)
        return softmax(np.tensordot(self.weights_, evidence, 1) + self.offsets_, axis=1)

    def predict(self, x: Any) -> Ints:
        return self.classes_[self.predict_proba(x).argmax(1)]
