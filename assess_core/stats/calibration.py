"""Whether probabilities can be taken at their word."""

from dataclasses import dataclass
from math import nan, sqrt

import numpy as np
from scipy import special

from assess_core.stats.results import Bools, Floats, Ints

# A wrong "certain" would make the log loss infinite; as in scikit-learn it counts as this instead.
LEAST_PROBABILITY = float(np.finfo(float).eps)
_MOST_STEPS = 100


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
    """For each non-empty band of probability: what was promised, and what came."""

    promised: Floats
    observed: Floats
    rows: Floats


def reliability(positive: Bools, probabilities: Floats, bands: int = 10) -> Reliability:
    band = np.searchsorted(np.linspace(0, 1, bands + 1)[1:-1], probabilities)
    rows = np.bincount(band).astype(float)
    promised, observed = (np.bincount(band, each)[rows > 0] for each in (probabilities, positive))
    rows = rows[rows > 0]
    return Reliability(promised / rows, observed / rows, rows)


def log_odds(probabilities: Floats) -> Floats:
    """A probability of 0 or 1 counts as half-way there from the most extreme of the others."""
    doubt = np.minimum(probabilities, 1 - probabilities)
    least = max(doubt.min(where=doubt > 0, initial=0.5) / 2, LEAST_PROBABILITY)
    return special.logit(np.clip(probabilities, least, 1 - least))


@dataclass(frozen=True)
class Coefficient:
    value: float  # NaN if the likelihood has no maximum
    standard_error: float
    influence: Floats  # how far each row moves it


def _last_coefficient(positive: Bools, inputs: Floats, offset: Floats | float) -> Coefficient:
    """Of a logistic regression, by Newton's method. `inputs` has a row for each coefficient."""

    def loss(fitted: Floats) -> float:
        return float(np.logaddexp(0, np.where(positive, -fitted, fitted)).sum())

    weights = np.zeros(len(inputs))
    fitted = weights @ inputs + offset
    least = loss(fitted)
    for _ in range(_MOST_STEPS):
        chances = special.expit(fitted)
        covariance = np.linalg.pinv(inputs * (chances * (1 - chances)) @ inputs.T)
        step = covariance @ (inputs @ (positive - chances))
        if np.abs(step).max() < 1e-9:
            influence = covariance[-1] @ inputs * (positive - chances)
            return Coefficient(float(weights[-1]), sqrt(covariance[-1, -1]), influence)
        while (now := loss(fitted := (weights + step) @ inputs + offset)) > least * (1 + 1e-12):
            step /= 2  # a full step overshoots where the probabilities are far off
        weights, least = weights + step, now
    return _undefined(positive)


def _undefined(positive: Bools) -> Coefficient:
    return Coefficient(nan, nan, np.full(len(positive), nan))


def slope(positive: Bools, odds: Floats) -> Coefficient:
    """Cox's calibration slope: that of the truth on the log-odds, with a free intercept."""
    ours, others = odds[positive], odds[~positive]
    lowest_top = min(ours.max(initial=-np.inf), others.max(initial=-np.inf))
    if not lowest_top > max(ours.min(initial=np.inf), others.min(initial=np.inf)):
        return _undefined(positive)  # the classes do not overlap
    return _last_coefficient(positive, np.array([np.ones(len(odds)), odds - odds.mean()]), 0.0)


def intercept(positive: Bools, odds: Floats) -> Coefficient:
    """Calibration in the large: what must be added to the log-odds, with their slope held at 1."""
    if positive.all() or not positive.any():
        return _undefined(positive)
    return _last_coefficient(positive, np.ones((1, len(odds))), odds)
