"""Trees, forests and boosting, compiled, since the study grows some hundred million trees."""

import numpy as np
from numba import njit

from assess_core.stats.results import Bools, Floats, Ints


@njit(cache=True, fastmath=True)
def _best_cut(x: Floats, rows: Ints, targets: Floats, weights: Floats) -> tuple[float, float]:
    """The gain in squared error, which for classes is Gini's, and the cut. `rows` are sorted."""
    left, whole, held, total = np.zeros(targets.shape[1]), np.zeros(targets.shape[1]), 0.0, 0.0
    for row in rows:
        total += weights[row]
        for k in range(len(whole)):
            whole[k] += weights[row] * targets[row, k]
    best, cut = -1.0, 0.0
    for at in range(len(rows) - 1):
        row, following = rows[at], rows[at + 1]
        held += weights[row]
        near, far = 0.0, 0.0
        for k in range(len(whole)):
            left[k] += weights[row] * targets[row, k]
            near += left[k] ** 2
            far += (whole[k] - left[k]) ** 2
        gain = near / held + far / (total - held)
        if x[following] > x[row] and gain > best + 1e-10:
            best, cut = gain, (x[row] + x[following]) / 2
    return best, cut


@njit(cache=True)
def _leaves(
    x: Floats, order: Ints, targets: Floats, weights: Floats, depth: int, tried: int
) -> Ints:
    """Grows a tree on the weighted rows, and gives the leaf of every row. `x` is features by rows.

    Each node tries as many features as `tried`, drawn at random.
    """
    leaf, features, made = np.zeros(x.shape[1], np.int64), np.arange(len(x)), 0
    waiting, chosen = [(np.arange(x.shape[1]), 0, 0)], np.empty(x.shape[1] + 1, np.int64)
    trains = np.where(weights > 0, 0, -1)  # the node in which each row trains
    while waiting:
        rows, node, level = waiting.pop()
        first, mixed = -1, False
        for row in rows:
            if weights[row] > 0:
                first = int(row) if first < 0 else first
                for k in range(targets.shape[1]):
                    mixed |= targets[row, k] != targets[first, k]
        if level == depth or not mixed:
            continue
        best, feature, cut, useful = -1.0, -1, 0.0, 0
        for at in range(len(x)):
            other = np.random.randint(at, len(x))
            features[at], features[other] = features[other], features[at]
            count = 0
            for row in order[features[at]]:
                chosen[count] = row
                count += trains[row] == node
            gain, place = _best_cut(x[features[at]], chosen[:count], targets, weights)
            if gain > best + 1e-10:
                best, feature, cut = gain, features[at], place
            useful += gain >= 0
            if useful == tried:
                break
        if feature >= 0:
            goes_right = x[feature][rows] > cut
            for side in (rows[~goes_right], rows[goes_right]):
                made += 1
                for row in side:
                    leaf[row], trains[row] = made, made if weights[row] > 0 else -1
                waiting.append((side, made, level + 1))
    return leaf


@njit(cache=True)
def _sorted_rows(x: Floats) -> Ints:
    order = np.empty(x.shape, np.int64)
    for feature in range(len(x)):
        order[feature] = np.argsort(x[feature])
    return order


@njit(cache=True)
def _leaf_ratios(leaf: Ints, above: Floats, below: Floats) -> Floats:
    return (np.bincount(leaf, above) / np.maximum(np.bincount(leaf, below), 1e-12))[leaf]


@njit(cache=True)
def forest(x: Floats, y: Ints, train: Bools, depth: int, trees: int, seed: int) -> Floats:
    """Splits by rows by classes. A single tree sees all of its training rows and features."""
    np.random.seed(seed)
    x, classes = np.ascontiguousarray(x.T), np.eye(y.max() + 1)[y]
    order, found = _sorted_rows(x), np.zeros((len(train), *classes.shape))
    targets = np.ascontiguousarray(classes[:, 1:]) if y.max() == 1 else classes
    tried = len(x) if trees == 1 else int(np.sqrt(len(x)))
    for split in range(len(train)):
        rows = np.flatnonzero(train[split])
        for _ in range(trees):
            drawn = rows if trees == 1 else rows[np.random.randint(0, len(rows), len(rows))]
            weights = np.bincount(drawn, minlength=len(y)).astype(np.float64)
            leaf = _leaves(x, order, targets, weights, depth, tried)
            for k in range(classes.shape[1]):
                found[split, :, k] += _leaf_ratios(leaf, weights * classes[:, k], weights) / trees
    return found


@njit(cache=True)
def boosting(x: Floats, y: Ints, train: Bools, depth: int, rounds: int, rate: float) -> Floats:
    """Gradient boosting of two classes: the log odds, as splits by rows."""
    np.random.seed(0)
    x, found = np.ascontiguousarray(x.T), np.zeros(train.shape)
    order = _sorted_rows(x)
    for split in range(len(train)):
        weights, odds = train[split].astype(np.float64), found[split]
        odds += np.log((weights * y).sum() / (weights * (1 - y)).sum())
        for _ in range(rounds):
            p = 1 / (1 + np.exp(-odds))
            leaf = _leaves(x, order, (y - p).reshape(-1, 1), weights, depth, len(x))
            odds += rate * _leaf_ratios(leaf, weights * (y - p), weights * p * (1 - p))
    return found
