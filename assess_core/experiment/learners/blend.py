"""The blend: five unlike models, whose log probabilities are weighed on rows that they never saw.

Every member is a set of weights or of trees, so that a saved blend holds no training row.
"""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.neural_network import MLPClassifier

from assess_core.experiment.learners.catalogue import LEARNERS
from assess_core.experiment.learners.outputs import Evidence, with_all_classes
from assess_core.experiment.learners.preprocessing import without_terms
from assess_core.experiment.learners.shared_fits import SharedFits
from assess_core.experiment.learners.sizes import clamped, tree_count
from assess_core.stats.results import Floats, Ints

# Added to a probability before its logarithm is taken. A vote of trees says little near 0.
_FLOOR, _FLOOR_OF_VOTES = 1e-4, 0.01
# Toward a scale of 1, equal shares and no offsets. They stand beside the summed log loss, so that
# more rows shrink less.
_PENALTIES = 1, 0.5, 5
_LEAST_SCALE = 0.1
_MEMBERS, _UNITS = 5, 64
_MOST_QUICK_TREES = 30
_MOST_ROWS_AT_ONCE = 2500  # past this, a network learns more in the same time from small batches


@dataclass(frozen=True, eq=False)
class Member:
    estimator: Any
    floor: float = _FLOOR
    reads_words: bool = False


def _network(rows: int, seed: int) -> MLPClassifier:
    if rows <= _MOST_ROWS_AT_ONCE:
        steps = {"solver": "lbfgs", "alpha": 0.7, "max_iter": clamped(50_000 / rows, 25, 80)}
    else:
        passes = clamped(32_000 / rows, 6, 80)
        steps = {"alpha": 0.05, "batch_size": 256, "learning_rate_init": 0.01, "max_iter": passes}
    return MLPClassifier((_UNITS,), random_state=seed, **steps)


def weigh(evidence: Floats, y: Ints) -> tuple[Floats, Floats]:
    """The members' weights and the classes' offsets. `evidence` is members by rows by classes.

    A weight is a common scale times a share. Where no member knows anything the scale falls and the
    shares stay equal, whereas free weights would pick out the luckiest member.
    """
    members, rows, classes = evidence.shape
    start = np.r_[1, np.zeros(members + classes)]
    penalty = np.repeat(_PENALTIES, [1, members, classes])

    def parts(values: Floats) -> tuple[float, Floats, Floats]:
        return values[0], softmax(values[1:-classes]), values[-classes:]

    def loss(values: Floats) -> tuple[float, Floats]:
        scale, shares, offsets = parts(values)
        logs = log_softmax(np.tensordot(scale * shares, evidence, 1) + offsets, axis=1)
        excess = np.exp(logs)
        excess[np.arange(rows), y] -= 1
        by_weight = np.tensordot(evidence, excess, 2)
        by_scale = by_weight @ shares
        slope = np.r_[by_scale, scale * shares * (by_weight - by_scale), excess.sum(0)]
        value = penalty @ (values - start) ** 2 - logs[np.arange(rows), y].sum()
        return value, slope + 2 * penalty * (values - start)

    bounds = [(_LEAST_SCALE, None), *[(None, None)] * (members + classes)]
    best = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds).x
    scale, shares, offsets = parts(best)
    return scale * shares, offsets


@dataclass
class Blend:
    """The last `terms` columns are tf-idf. `fit` trains the members, and `weigh` their weights."""

    random_state: int
    terms: int = 0

    def fit(self, x: Any, y: Ints, shared: SharedFits | None = None) -> Self:
        """Without `shared` fits it serves only as evidence, for which fewer trees suffice."""

        def learner(key: str, inputs: Any, **quicker: int) -> Any:
            kind = LEARNERS[key]
            if shared is None:
                return kind.build(kind.defaults | quicker, self.random_state).fit(inputs, y)
            return shared.fit(key, kind.build(kind.defaults, self.random_state), inputs, y)

        self.classes_, dense = np.unique(y), without_terms(x, self.terms)
        self.members_ = [Member(learner("logistic", x), reads_words=True)]
        with warnings.catch_warnings():
            # That the network stops early, which is meant, or that a class has one row.
            warnings.simplefilter("ignore", UserWarning)
            # LDA needs more rows than classes.
            if np.ptp(dense, axis=0).any() and len(self.classes_) < len(y):
                lda = LinearDiscriminantAnalysis(solver="lsqr", shrinkage=0.01)
                network = _network(len(y), self.random_state)
                trees = min(tree_count(len(y), len(self.classes_)), _MOST_QUICK_TREES)
                self.members_ += [
                    Member(lda.fit(dense, y)),
                    Member(network.fit(dense.astype(np.float32), y)),
                    Member(learner("extra_trees", dense, n_estimators=trees), _FLOOR_OF_VOTES),
                    Member(learner("boosted_trees", dense)),
                ]
        return self

    def _logs(self, x: Any, shared: SharedFits | None = None) -> list[Floats]:
        dense, ask = without_terms(x, self.terms), (shared or SharedFits()).probabilities
        return [
            np.log(ask(each.estimator, x if each.reads_words else dense) + each.floor)
            for each in self.members_
        ]

    def evidence(self, x: Any, rows: Ints, classes: int) -> Evidence:
        """On rows that it never saw. A member that could not be fitted favours no class."""
        logs = np.zeros((_MEMBERS, len(rows), classes))
        for place, (each, said) in enumerate(zip(self.members_, self._logs(x), strict=True)):
            logs[place] = with_all_classes(said, self.classes_, classes, np.log(each.floor))
        return Evidence(rows, logs)

    def weigh(self, evidence: Sequence[Evidence], truth: Ints) -> Self:
        """`truth` has the classes of the whole table, and the evidence is of training rows."""
        none = np.empty((len(self.members_), 0, len(self.classes_)))
        logs = [each.logs[: len(self.members_), :, self.classes_] for each in evidence]
        y = np.concatenate([truth[:0], *(truth[each.rows] for each in evidence)])
        self.weights_, self.offsets_ = weigh(
            np.hstack([none, *logs]), self.classes_.searchsorted(y)
        )
        return self

    def predict_proba(self, x: Any, shared: SharedFits | None = None) -> Floats:
        logs = self._logs(x, shared)
        return softmax(np.tensordot(self.weights_, logs, 1) + self.offsets_, axis=1)
