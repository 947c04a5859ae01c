"""Logistic regression by maximum likelihood, for its coefficients and their standard errors."""

import numpy as np
from scipy.special import expit, log_expit

from assess_core.stats.results import Bools, Floats, Ints

_MOST_STEPS = 200
_SETTLED = 1e-8  # the gain in log-likelihood that is left
# Where the classes are separated, the error ends some hundred times larger than the coefficient.
_UNBOUNDED = 50


def _independent(x: Floats) -> Bools:
    """The columns that earlier ones do not add up to."""
    products, kept = x.T @ x, np.zeros(x.shape[1], dtype=bool)
    lengths = products.diagonal().copy()
    for at in range(len(kept)):
        kept[at] = products[at, at] > 1e-9 * lengths[at]
        if kept[at]:
            products -= np.outer(products[:, at], products[at]) / products[at, at]
    return kept


def fit_logistic(x: Floats, y: Bools, rows: Floats | float = 1) -> tuple[Floats, Floats]:
    """The coefficients and their covariance, by Newton's method. A line stands for so many rows."""
    signs, weights = np.where(y, 1.0, -1.0), np.zeros(x.shape[1])

    def likelihood(at: Floats) -> float:
        return (rows * log_expit(signs * (x @ at))).sum()

    def information(log_odds: Floats) -> Floats:
        return (x.T * (rows * expit(log_odds) * expit(-log_odds))) @ x

    for _ in range(_MOST_STEPS):
        log_odds = x @ weights
        slope = x.T @ (rows * signs * expit(-signs * log_odds))
        step, before = np.linalg.solve(information(log_odds), slope), likelihood(weights)
        while likelihood(weights + step) < before - _SETTLED:
            step /= 2
        weights += step
        if slope @ step < _SETTLED:
            break
    return weights, np.asarray(np.linalg.inv(information(x @ weights)), float)


def log_odds_ratios(x: Floats, y: Bools, clusters: Ints | None = None) -> tuple[Floats, Floats]:
    """Each column's coefficient and Wald standard error, in a model with an intercept.

    The columns should vary by about 1. One that repeats others gets NaN for both. One that
    separates the classes has no finite coefficient, and gets an infinite error. With `clusters`
    the errors are the sandwich estimate.
    """
    full = np.column_stack([np.ones(len(x)), x])
    kept = _independent(full)
    x, coefficients, errors = full[:, kept], *np.full((2, len(kept)), np.nan)
    try:
        weights, covariance = fit_logistic(x, y)
    except np.linalg.LinAlgError:  # every row is fitted with certainty
        weights, covariance = np.zeros(x.shape[1]), -np.eye(x.shape[1])
    variances = covariance.diagonal()
    # Columns that nearly repeat each other have large errors too, but had them before any fitting.
    at_start = np.linalg.inv(x.T @ x / 4).diagonal()
    largest = _UNBOUNDED**2 * np.maximum.reduce([weights**2, at_start, np.ones_like(weights)])
    bounded = (variances > 0) & (variances < largest)
    if clusters is not None:
        codes = np.unique(clusters, return_inverse=True)[1]
        sums = np.zeros((groups := codes.max() + 1, x.shape[1]))
        np.add.at(sums, codes, x * (y - expit(x @ weights))[:, None])
        few = groups / max(groups - 1, 1) * (len(x) - 1) / max(len(x) - x.shape[1], 1)
        variances = few * ((sums @ covariance) ** 2).sum(0)
    coefficients[kept], errors[kept] = weights, np.sqrt(np.where(bounded, variances, np.inf))
    return coefficients[1:], errors[1:]
