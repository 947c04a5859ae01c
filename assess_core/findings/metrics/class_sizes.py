"""How a score would follow the sizes of the classes.

A learner says a class more often when it has seen more of it. Samples differ in their class sizes,
but stratified splits all have the same ones, so no split shows this variance. The probabilities do:
a class with twice the rows has twice the odds.
"""

from collections.abc import Callable
from math import inf, log, sqrt

import numpy as np

from assess_core.findings.metrics.sample import MOST_CLASSES, ValidationSample
from assess_core.stats.results import Bools, Floats

_STEP = 2.0  # the factor on a class's size that is tried
_CERTAIN = 1e-12
_LEAST_OBSERVED = 0.75  # of the rows that the probabilities predict


def _stated(sample: ValidationSample, positive: int) -> Floats:
    """The learner's probabilities, with a column for each class."""
    scores = sample.learner.scores
    assert scores is not None
    flat = scores.ndim == 1
    return np.column_stack([scores, 1 - scores][:: -1 if positive else 1]) if flat else scores


def _probabilities(sample: ValidationSample, positive: int) -> Floats | None:
    """Scaled so that the largest decides, wherever the threshold is."""
    if sample.learner.scores is None or not sample.learner.probabilities:
        return None
    found = np.array(_stated(sample, positive), dtype=float)
    if sample.cut:
        cut = np.clip(sample.cut.threshold, _CERTAIN, 1 - _CERTAIN)
        found[:, sample.cut.positive] *= (1 - cut) / cut
    return found


def _is_constant(sample: ValidationSample) -> bool:
    """Whether nothing tells one row of a split from another, as with the baseline."""
    assert sample.predicted is not None
    scores = sample.learner.scores
    output = sample.predicted if scores is None else scores.reshape(len(scores), -1)[:, -1]
    return not (np.diff(output) * (np.diff(sample.split_of) == 0)).any()


def _widest_margin(margins: Floats, predicted: Floats, occurred: Bools, repeats: float) -> float:
    """Up to which margin the close calls really are close.

    AdaBoost's probabilities all lie near one half, however sure it is. Where the rival class occurs
    far less often than predicted, only the closest calls count, as far as they are calibrated.
    """
    expected = predicted.sum() / repeats
    if occurred.sum() / repeats >= expected - 2 * sqrt(expected) - 1:
        return inf
    order = np.argsort(margins)
    kept = np.cumsum(occurred[order]) >= _LEAST_OBSERVED * np.cumsum(predicted[order])
    kept &= np.diff(margins[order], append=inf) > 0  # equal margins are kept or dropped together
    return float(margins[order][kept].max(initial=0))


def _crossings(sample: ValidationSample, positive: int) -> Floats:
    """The predictions that a step would change: by true class, class said, and its rival."""
    assert sample.predicted is not None
    classes, answered = sample.classes, sample.predicted < sample.classes
    truth, said = sample.truth[answered], sample.predicted[answered]
    found, certain = np.zeros(classes**3), np.ones(len(truth), bool)
    if (odds := _probabilities(sample, positive)) is not None:
        odds, is_said = odds[answered], said[:, None] == np.arange(odds.shape[1])
        own, others = (odds * is_said).sum(1), odds * ~is_said
        second, rival = others.argmax(1), others.max(1)
        close = np.flatnonzero((_STEP * rival >= own) & (rival <= _STEP * own))
        predicted = _stated(sample, positive)[answered][close, second[close]]
        margins, occurred = abs(np.log(own[close] / rival[close])), truth[close] == second[close]
        close = close[margins <= _widest_margin(margins, predicted, occurred, sample.repeats)]
        found += np.bincount(((truth * classes + said) * classes + second)[close], None, classes**3)
        certain = rival < _CERTAIN
    # Without graded probabilities, the errors show where two classes mix. The rows there are
    # taken to be a blend of those that are given either class.
    errors = np.bincount((said * classes + truth)[certain & (said != truth)], None, classes**2)
    table = sample.table[:, :classes]
    given = table / np.maximum(table.sum(0), 1)
    blend = given[:, :, None] + given[:, None]
    blend /= np.maximum(blend.sum(0), 1)
    return found.reshape(blend.shape) + log(_STEP) * errors.reshape(table.shape) * blend


def class_influence(
    sample: ValidationSample, positive: int, score: Callable[[Floats], Floats], *, steeper: bool
) -> Floats:
    """For each class, how far one prediction's part of one more row moves the score of a table.

    The slopes towards more and fewer rows are averaged, or the `steeper` is taken.
    """
    # A cut-off that a rule chose would move along with the odds.
    chosen = sample.cut and (sample.cut.by_row is not None or sample.cut.budget)
    if chosen or sample.classes > MOST_CLASSES or _is_constant(sample):
        return np.zeros(sample.classes)
    crossings = sample.cache.get("crossings", positive, lambda: _crossings(sample, positive))
    table = sample.table.astype(float)
    each = np.arange(sample.classes)
    more, fewer = shifted = np.tile(table, (2, sample.classes, 1, 1))
    more[..., each] -= crossings.transpose(2, 0, 1)
    more[each, :, each] += crossings.sum(1).T
    fewer[..., each] += crossings.transpose(1, 0, 2)
    fewer[each, :, each] -= crossings.sum(2).T
    changes = np.nan_to_num(np.subtract(score(shifted.clip(0)), score(table))) / log(_STEP)
    up, down = changes[0], -changes[1]
    slope = np.where(abs(up) > abs(down), up, down) if steeper else (up + down) / 2
    return np.asarray(slope / np.maximum(table.sum(1), 1))
