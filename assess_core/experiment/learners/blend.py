"""The blend: five unlike models, whose log probabilities are weighed on rows that they never saw.

Every member is a set of weights or of trees, so that a saved blend holds no training row.
"""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from assess_core.experiment.learners.catalogue import LEARNERS
from assess_core.experiment.learners.outputs import with_all_classes
from assess_core.stats.results import Floats, Ints

# Added to a probability before its logarithm is taken. A vote of trees is often exactly 0.
_FLOOR, _FLOOR_OF_VOTES = 1e-4, 0.01
# Toward equal weights and no offsets, beside the summed log loss, so that more rows shrink less.
_WEIGHT_PENALTY, _OFFSET_PENALTY = 10, 5


@dataclass(frozen=True, eq=False)
class Member:
    name: str
    estimator: Any
    floor: float = _FLOOR
    reads_words: bool = False


def without_terms(x: Any, terms: int) -> Floats:
    """The columns before the tf-idf."""
    return x[:, : x.shape[1] - terms].toarray() if sparse.issparse(x) else x


def _members(seed: int, *, trees: int, has_columns: bool) -> list[Member]:
    logistic = Member(
        "logistic regression", LEARNERS["logistic"].build({"C": 1}, seed), _FLOOR, True
    )
    if not has_columns:
        return [logistic]
    lda = LinearDiscriminantAnalysis(solver="lsqr", shrinkage=0.01)
    network = MLPClassifier((48,), solver="lbfgs", alpha=3, max_iter=60, random_state=seed)
    forest = ExtraTreesClassifier(trees, max_features=0.33, min_samples_leaf=2, random_state=seed)
    boosting = HistGradientBoostingClassifier(
        learning_rate=0.15,
        max_iter=45,
        max_leaf_nodes=10,
        min_samples_leaf=10,
        l2_regularization=1,
        max_features=0.4,
        early_stopping=False,
        random_state=seed,
    )
    return [
        logistic,
        Member("LDA", lda),
        Member("a neural network", network),
        Member("extra trees", forest, _FLOOR_OF_VOTES),
        Member("gradient boosting", boosting),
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

    def _fitted(self, x: Any, y: Ints, trees: int) -> list[Member]:
        dense = without_terms(x, self.terms)
        members = _members(self.random_state, trees=trees, has_columns=self._has_columns)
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

    def fit(self, x: Any, y: Ints) -> Self:
        self.classes_, y = np.unique(y, return_inverse=True)
        dense = without_terms(x, self.terms)
        self._has_columns = bool(np.ptp(dense, axis=0).any()) and len(self.classes_) < len(y)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)  # the network stops early by design
            warnings.simplefilter("ignore", UserWarning)  # of a class with one row
            self.members_ = self._fitted(x, y, trees=60)
            evidence = [np.empty((len(self.members_), 0, len(self.classes_)))]
            truth = [y[:0]]
            for part in self.parts:
                rest = np.setdiff1d(np.arange(len(y)), part)
                if 1 < len(seen := np.unique(y[rest])) < len(rest):
                    part = part[np.isin(y[part], seen)]  # an unseen class says nothing of a member
                    if len(part):
                        evidence.append(self._evidence(self._fitted(x[rest], y[rest], 20), x[part]))
                        truth.append(y[part])
        self.weights_, self.offsets_ = weigh(np.hstack(evidence), np.concatenate(truth))
        return self

    def predict_proba(self, x: Any) -> Floats:
        evidence = self._evidence(self.members_, x)
        return softmax(np.tensordot(self.weights_, evidence, 1) + self.offsets_, axis=1)

    def predict(self, x: Any) -> Ints:
        return self.classes_[self.predict_proba(x).argmax(1)]
