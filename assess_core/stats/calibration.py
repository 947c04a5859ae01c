"""Calibration: whether predicted probabilities match how often the class occurs."""

from collections.abc import Callable
from dataclasses import dataclass
from math import nan, sqrt

import numpy as np
from scipy import special

from assess_core.cache import cached_property
from assess_core.stats.odds import fit_logistic
from assess_core.stats.results import Bools, Floats, Ints

# A wrong "certain" would make the log loss infinite; as in scikit-learn it counts as this instead.
LEAST_PROBABILITY = float(np.finfo(float).eps)
_MOST_STEPS = 100
_BANDS = 8192
# For the smooth curve. The knots are at Harrell's quantiles.
_KNOTS = (0.1, 0.5, 0.9), (0.05, 0.35, 0.65, 0.95)
_ROWS_TO_SMOOTH, _ROWS_FOR_FOUR_KNOTS = 10, 50
_FEWEST_VALUES = 10  # a small tree gives so few probabilities that each is better shown on its own
_SUREST = 1e-4  # surer ones look alike on a chart, and must not pull its curve
_DRAWN_BETWEEN, _POINTS = (0.005, 0.995), 100


def _given_to_truth(truth: Ints, probabilities: Floats) -> Floats:
    return probabilities.take(np.arange(0, probabilities.size, probabilities.shape[1]) + truth)


def brier_losses(truth: Ints, probabilities: Floats) -> Floats:
    """Each row's squared error: 0 to 1 for two classes, and summed (0 to 2) for more."""
    given = _given_to_truth(truth, probabilities)
    summed = np.einsum("ij,ij->i", probabilities, probabilities) - 2 * given + 1
    return np.maximum(summed / 2 if probabilities.shape[1] == 2 else summed, 0)


def log_losses(truth: Ints, probabilities: Floats) -> Floats:
    return -np.log(np.clip(_given_to_truth(truth, probabilities), LEAST_PROBABILITY, 1)) + 0.0


@dataclass(frozen=True)
class Reliability:
    """For each non-empty band of probability: the mean predicted and the share observed."""

    predicted: Floats
    observed: Floats
    rows: Floats


def reliability(positive: Bools, probabilities: Floats, bands: int = 10) -> Reliability:
    band = np.searchsorted(np.linspace(0, 1, bands + 1)[1:-1], probabilities)
    rows = np.bincount(band).astype(float)
    promised, observed = (np.bincount(band, each)[rows > 0] for each in (probabilities, positive))
    rows = rows[rows > 0]
    return Reliability(promised / rows, observed / rows, rows)


def log_odds(probabilities: Floats) -> Floats:
    """A probability of 0 or 1 counts as half-way there from the most extreme of the others.

    With no others, there are no log-odds, and all are NaN.
    """
    doubt = np.minimum(probabilities, 1 - probabilities)
    if not doubt.max(initial=0) > 0:
        return np.full(len(doubt), nan)
    least = max(doubt.min(where=doubt > 0, initial=0.5) / 2, LEAST_PROBABILITY)
    odds = np.clip(probabilities, least, 1 - least)
    odds /= np.subtract(1, odds, out=doubt)
    return np.log(odds, out=odds)


@dataclass(frozen=True)
class Coefficient:
    value: float  # NaN if the likelihood has no maximum
    standard_error: float
    find_influence: Callable[[], Floats]  # only a comparison needs it

    @cached_property
    def influence(self) -> Floats:
        """How far each row moves it."""
        return self.find_influence()


def _pooled(odds: Floats) -> tuple[Floats, Floats]:
    """The log-odds, and how many rows have each. Those of a long table are pooled in fine bands.

    That moves a coefficient in its sixth decimal, a thousandth of its standard error.
    """
    lowest, highest = odds.min(), odds.max()
    if len(odds) < 4 * _BANDS or lowest == highest:
        return odds, np.ones(len(odds))
    band = ((odds - lowest) * (_BANDS / (highest - lowest))).astype(np.intp)
    rows = np.bincount(band)
    return np.bincount(band, odds)[rows > 0] / rows[rows > 0], rows[rows > 0].astype(float)


def _coefficient(positive: Bools, odds: Floats, wanted: tuple[float, ...]) -> Coefficient:
    """Of a logistic regression by Newton's method.

    `wanted` picks the intercept or the slope. If it has no slope, the log-odds are an offset.
    """
    centre, (points, rows), with_slope = odds.mean(), _pooled(odds), len(wanted) == 2
    contrast = np.array(wanted) - [0, centre * wanted[0]][: len(wanted)]

    def design(values: Floats) -> tuple[Floats, Floats | float]:
        ones = np.ones(len(values))
        return (np.array([ones, values - centre]), 0.0) if with_slope else (ones[None], values)

    # The likelihood needs nothing of the truth but the positive rows' sums of the inputs.
    (inputs, offset), observed = design(points), design(odds.compress(positive))[0].sum(1)

    def loss(weights: Floats) -> float:
        return float(rows @ np.logaddexp(0, weights @ inputs + offset) - weights @ observed)

    def influence() -> Floats:
        by_row, shift = design(odds)
        return contrast @ covariance @ by_row * (positive - special.expit(weights @ by_row + shift))

    weights = np.zeros(len(inputs))
    least = loss(weights)
    for _ in range(_MOST_STEPS):
        chances = special.expit(weights @ inputs + offset)
        covariance = np.linalg.pinv(inputs * (rows * chances * (1 - chances)) @ inputs.T)
        step = covariance @ (observed - inputs @ (rows * chances))
        if np.abs(step).max() < 1e-9:
            error = sqrt(contrast @ covariance @ contrast)
            return Coefficient(float(contrast @ weights), error, influence)
        while (now := loss(weights + step)) > least + 1e-12 * (abs(least) + len(odds)):
            step /= 2  # a full step overshoots where the probabilities are far off
        weights, least = weights + step, now
    return _undefined(positive)


def _undefined(positive: Bools) -> Coefficient:
    return Coefficient(nan, nan, lambda: np.full(len(positive), nan))


def _overlap(positive: Bools, odds: Floats) -> bool:
    ours, others = odds.compress(positive), odds.compress(~positive)
    lowest_top = min(ours.max(initial=-np.inf), others.max(initial=-np.inf))
    return lowest_top > max(ours.min(initial=np.inf), others.min(initial=np.inf))


def _of_line(positive: Bools, odds: Floats, wanted: tuple[float, float]) -> Coefficient:
    if not _overlap(positive, odds):
        return _undefined(positive)
    return _coefficient(positive, odds, wanted)


def slope(positive: Bools, odds: Floats) -> Coefficient:
    """Cox's calibration slope: that of the truth on the log-odds, with a free intercept."""
    return _of_line(positive, odds, (0, 1))


def free_intercept(positive: Bools, odds: Floats) -> Coefficient:
    """The one that goes with `slope`. Together they recalibrate the model."""
    return _of_line(positive, odds, (1, 0))


def intercept(positive: Bools, odds: Floats) -> Coefficient:
    """Calibration in the large: what must be added to the log-odds, with their slope held at 1."""
    if positive.all() or not positive.any() or np.isnan(odds[0]):
        return _undefined(positive)
    return _coefficient(positive, odds, (1,))


@dataclass(frozen=True)
class Smooth:
    """The log odds that were observed at each predicted probability, with their standard errors."""

    predicted: Floats
    log_odds: Floats
    errors: Floats


def _spline(values: Floats, knots: Floats) -> Floats:
    """The basis of a restricted cubic spline, which is straight beyond its outer knots."""
    cubes = np.maximum(values[:, None] - knots, 0) ** 3
    bends = (cubes[:, :-1] - cubes[:, -1:]) / (knots[-1] - knots[:-1])
    curved = (bends[:, :-1] - bends[:, -1:]) / np.ptp(knots) ** 2
    return np.column_stack([np.ones(len(values)), values, curved])


def smooth(positive: Bools, probabilities: Floats, fewest: float) -> Smooth | None:
    """A logistic regression on a spline of the log-odds; None if these rows cannot bear one.

    `fewest` is how many different rows the rarer class has, which decides the number of knots.
    """
    probabilities = probabilities.clip(_SUREST, 1 - _SUREST)
    odds = special.logit(probabilities)
    knots = np.unique(np.quantile(odds, _KNOTS[int(fewest >= _ROWS_FOR_FOUR_KNOTS)]))
    few_values = len(np.unique(odds[:: len(odds) // _BANDS + 1])) < _FEWEST_VALUES
    if fewest < _ROWS_TO_SMOOTH or few_values or len(knots) < 2 or not _overlap(positive, odds):
        return None
    (ours, hits), (others, misses) = _pooled(odds[positive]), _pooled(odds[~positive])
    y, x = np.arange(len(ours) + len(others)) < len(ours), _spline(np.r_[ours, others], knots)
    try:
        weights, covariance = fit_logistic(x, y, np.r_[hits, misses])
    except np.linalg.LinAlgError:  # every row is fitted with certainty
        return None
    lowest, highest = np.quantile(probabilities, _DRAWN_BETWEEN).tolist()
    predicted = np.linspace(lowest, highest, _POINTS)
    at = _spline(special.logit(predicted), knots)
    variances = (at @ covariance * at).sum(1)
    return Smooth(predicted, at @ weights, np.sqrt(variances)) if variances.min() > 0 else None
