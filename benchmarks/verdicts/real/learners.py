"""The usual learners, written to fit every split of a sample at once. They agree with scikit-learn.

Each takes the features, the classes, and which rows train each split. It returns the probabilities
of the classes for the other rows, one split after another.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy import special

from assess_core.experiment.learners.naive_bayes import NaiveBayes
from assess_core.stats.results import Bools, Floats, Ints

Learner = Callable[[Floats, Ints, Bools], Floats]
TREES, ROUNDS, RATE = 25, 25, 0.3
TUNED_NEIGHBOURS = (1, 3, 7, 15, 31)


def _moments(x: Floats, members: Bools) -> tuple[Floats, Floats, Floats]:
    """The size, mean and variance of each split's members."""
    size = np.maximum(members.sum(1, keepdims=True), 1)
    mean = members @ x / size
    return size, mean, np.maximum(members @ x**2 / size - mean**2, 0)


def _scales(x: Floats, train: Bools) -> Floats:
    """The variances by which each split would be standardised."""
    variance = _moments(x, train)[2]
    return np.where(variance > 1e-10, variance, 1)


def _products(x: Floats, weights: Floats) -> Floats:
    """The weighted sum of the rows' outer products, for each split."""
    return (weights @ (x[:, :, None] * x[:, None]).reshape(len(x), -1)).reshape(
        -1, *x.shape[1:] * 2
    )


def _of_odds(odds: Floats) -> Floats:
    return special.expit(np.column_stack([-odds, odds]))


def logistic(x: Floats, y: Ints, train: Bools) -> Floats:
    """Two classes, by Newton's method. The penalty is that of C = 1 on standardised features."""
    penalty = np.pad(_scales(x, train), ((0, 0), (0, 1)))
    x, weights = np.column_stack([x, np.ones(len(x))]), np.zeros(penalty.shape)
    for _ in range(30):
        p = special.expit(weights @ x.T)
        curvature = _products(x, train * p * (1 - p)) + penalty[:, None] * np.eye(x.shape[1])
        step = np.linalg.solve(curvature, ((train * (y - p)) @ x - penalty * weights)[..., None])
        weights += step[..., 0]
        if np.abs(step).max() < 1e-2:
            break
    return _of_odds((weights @ x.T)[~train])


def naive_bayes(x: Floats, y: Ints, train: Bools) -> Floats:
    """Assess's own, which is quick enough as it is. Columns of 0 and 1 are categories."""
    counted = np.isin(x, (0, 1)).all(0)
    x, model = x[:, np.argsort(counted)], NaiveBayes(variables=tuple(range(counted.sum())))
    return np.vstack([model.fit(x[known], y[known]).predict_proba(x[~known]) for known in train])


def lda(x: Floats, y: Ints, train: Bools) -> Floats:
    classes = [_moments(x, train & (y == label))[:2] for label in range(y.max() + 1)]
    sizes, means = (np.stack(each, axis=2) for each in zip(*classes, strict=True))
    within = _products(x, train.astype(float)) - (means * sizes) @ means.swapaxes(1, 2)
    within = within / sizes.sum(2, keepdims=True) + 1e-6 * np.eye(x.shape[1])
    weights = np.linalg.solve(within, means)
    found = x @ weights + np.log(sizes) - (means * weights).sum(1, keepdims=True) / 2
    return special.softmax(found[~train], axis=1)


def _nearest(x: Floats, scale: Floats, wanted: Bools, known: Bools, count: int) -> Ints:
    """For each wanted row, the nearest known rows in order."""
    weighted = x[known] / scale
    distance = (weighted * x[known]).sum(1) - 2 * x[wanted] @ weighted.T
    found = np.empty((len(distance), count), np.intp)
    for place in found.T:
        place[:] = distance.argmin(1)
        distance[np.arange(len(distance)), place] = np.inf
    return np.flatnonzero(known)[found]


def neighbours(x: Floats, y: Ints, train: Bools, count: int) -> Floats:
    splits = zip(_scales(x, train), train, strict=True)
    nearest = np.vstack([_nearest(x, scale, ~known, known, count) for scale, known in splits])
    return np.eye(y.max() + 1)[y][nearest].mean(1)


def tuned_neighbours(x: Floats, y: Ints, train: Bools) -> Floats:
    """Each split chooses its number of neighbours by leave-one-out among its training rows."""
    classes, found = np.eye(y.max() + 1)[y], []
    counts = np.array(TUNED_NEIGHBOURS)
    every = np.ones(len(x), bool)
    order = _nearest(x, np.ones(x.shape[1]), every, every, len(x))
    order = order[order != np.arange(len(x))[:, None]].reshape(len(x), -1)[:, : 4 * counts[-1]]
    for known in train:
        seen = known[order]
        first = order[seen & (seen.cumsum(1) <= counts[-1])].reshape(len(x), -1)
        votes = classes[first].cumsum(1)[:, counts - 1] / counts[:, None]
        right = (votes[known].argmax(2) == y[known, None]).sum(0)
        found.append(votes[~known, right.argmax()])
    return np.vstack(found)


def _forest(x: Floats, y: Ints, train: Bools, depth: int = 1000, trees: int = 1) -> Floats:
    from benchmarks.verdicts.real.trees import forest  # numba is needed only from here on

    return forest(x, y, train, depth, trees, int(y @ np.arange(len(y))))[~train]


def _boosting(x: Floats, y: Ints, train: Bools) -> Floats:
    from benchmarks.verdicts.real.trees import boosting

    return _of_odds(boosting(x, y, train, 3, ROUNDS, RATE)[~train])


LEARNERS: dict[str, Learner] = {
    "logistic": logistic,
    "naive Bayes": naive_bayes,
    "LDA": lda,
    "5-NN": partial(neighbours, count=5),
    "1-NN": partial(neighbours, count=1),
    "tuned k-NN": tuned_neighbours,
    "stump": partial(_forest, depth=1),
    "tree": _forest,
    "forest": partial(_forest, trees=TREES),
    "boosting": _boosting,
}
