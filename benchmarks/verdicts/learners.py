"""Light learners that fit every split of a data set at once, which makes the study affordable.

Each takes the features, the 0/1 classes, and which rows train each split. It returns a score for
each wanted (split, row); above one half means positive.
"""

from collections.abc import Callable

import numpy as np
from scipy import special

from assess_core.stats.results import Bools, Floats, Ints

TREE_DEPTH = 4
TREE_CUTS = np.linspace(-1.5, 1.5, 11)
_NEIGHBOURS_LISTED = 6


def nearest_mean(x: Floats, y: Ints, train: Bools, split_of: Ints, rows: Ints) -> Floats:
    members = [(train & (y == label)).astype(float) for label in (0, 1)]
    sizes = [each.sum(1, keepdims=True) for each in members]
    low, high = (each @ x / np.maximum(size, 1) for each, size in zip(members, sizes, strict=True))
    lead = (high - low) @ x.T - (high**2 - low**2).sum(1, keepdims=True) / 2
    # A class that is absent from training is never predicted.
    lead += np.where(sizes[0] * sizes[1] > 0, 0, 1e3 * np.sign(sizes[1] - sizes[0]))
    return special.expit(lead[split_of, rows])


def nearest_neighbour(x: Floats, y: Ints, train: Bools, split_of: Ints, rows: Ints) -> Floats:
    known = np.flatnonzero(train.any(0))
    train, single = train[:, known], x.astype(np.float32)
    distance = single @ (-2 * single[known].T)
    distance += (single[known] ** 2).sum(1)
    distance[known, np.arange(len(known))] = np.inf
    found, waiting = np.empty_like(rows), np.arange(len(rows))
    # Most rows find a training row among their first few neighbours, whatever the split.
    for _ in range(_NEIGHBOURS_LISTED):
        nearest = distance.argmin(1)
        distance[np.arange(len(x)), nearest] = np.inf
        found[waiting] = nearest[rows[waiting]]
        waiting = waiting[~train[split_of[waiting], found[waiting]]]
    found[waiting] = np.where(train[split_of[waiting]], distance[rows[waiting]], np.inf).argmin(1)
    return y[known[found]].astype(float)


def tree(x: Floats, y: Ints, train: Bools, split_of: Ints, rows: Ints) -> Floats:
    """Gini's criterion over fixed cut points, grown a level at a time."""
    bins, (splits, size), width = np.searchsorted(TREE_CUTS, x), train.shape, x.shape[1]
    steps, node = len(TREE_CUTS) + 1, np.arange(splits).repeat(size).reshape(train.shape)
    # A row counts as negative, as positive, or not at all.
    kind = np.where(train, y, 2)
    goes_right = (bins.T[None] > np.arange(steps - 1)[:, None, None]).reshape(-1)
    for depth in range(TREE_DEPTH):
        nodes = splits << depth
        slot = kind * (steps * nodes) + node
        tallies = [np.bincount((slot + b * nodes).ravel(), None, 3 * steps * nodes) for b in bins.T]
        left = np.array(tallies, np.float32).reshape(width, 3, steps, nodes)[:, :2]
        for step in range(1, steps):
            left[:, :, step] += left[:, :, step - 1]
        sides = left[:, :, :-1], left[:, :, -1:] - left[:, :, :-1]
        held = [s[:, 0] + s[:, 1] for s in sides]
        impurity = sides[0][:, 0] * sides[0][:, 1] / np.maximum(held[0], 1)
        impurity += sides[1][:, 0] * sides[1][:, 1] / np.maximum(held[1], 1)
        impurity[held[0] * held[1] == 0] = size
        feature, cut = np.divmod(impurity.reshape(-1, nodes).argmin(0), steps - 1)
        # A node that no cut divides passes all of its rows to the left.
        divisible = impurity.min((0, 1)) < size
        start = (cut * width + feature) * size
        node = 2 * node + (goes_right[start[node] + np.arange(size)] & divisible[node])
    leaves = splits << TREE_DEPTH
    counts = np.bincount((kind * leaves + node).ravel(), None, 3 * leaves).reshape(3, leaves)
    return (counts[1] / np.maximum(counts[0] + counts[1], 1))[node[split_of, rows]]


LEARNERS: dict[str, Callable[[Floats, Ints, Bools, Ints, Ints], Floats]] = {
    "nearest mean": nearest_mean,
    "1-NN": nearest_neighbour,
    "tree": tree,
}
