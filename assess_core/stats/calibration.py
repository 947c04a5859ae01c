"""Whether probabilities can be taken at their word."""

from dataclasses import dataclass

import numpy as np

from assess_core.stats.results import Bools, Floats, Ints

# A wrong "certain" would make the log loss infinite; as in scikit-learn it counts as this instead.
LEAST_PROBABILITY = float(np.finfo(float).eps)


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
