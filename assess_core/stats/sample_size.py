"""How many rows it takes to develop a model, to validate one, and to tell two apart.

The sizes are not rounded. Where only an AUC is known, each class's scores are taken to be normal
with the same spread, so that a logistic regression on them is exact.
"""

from math import asinh, exp, log, sqrt

import numpy as np
from scipy import special

from assess_core.stats.intervals import z_value
from assess_core.stats.results import Floats

SHRINKAGE = 0.9  # the least share of its effects that a developed model is to keep on new rows
OPTIMISM = 0.05  # the most by which Nagelkerke's R² may flatter it
RISK_MARGIN = 0.05  # to each side of the overall risk
_NODES = 80


def _entropy(prevalence: float) -> float:
    return float(special.entr([prevalence, 1 - prevalence]).sum())


def _log_odds(prevalence: float, auc: float) -> tuple[Floats, Floats]:
    """Points on the scale of a calibrated model's log odds, and the share of rows at each."""
    apart = sqrt(2) * special.ndtri(auc)
    nodes, weights = special.roots_hermitenorm(_NODES)
    scores = np.r_[nodes - apart / 2, nodes + apart / 2]
    shares = np.r_[weights * (1 - prevalence), weights * prevalence] / weights.sum()
    return special.logit(prevalence) + apart * scores, shares


def highest_r2(prevalence: float) -> float:
    """Cox and Snell's R² of a perfect model."""
    return 1 - exp(-2 * _entropy(prevalence))


def r2_of_auc(prevalence: float, auc: float) -> float:
    """Cox and Snell's (Riley, Van Calster and Collins, 2021), by integration."""
    odds, shares = _log_odds(prevalence, auc)
    left = shares @ (special.entr(special.expit(odds)) + special.entr(special.expit(-odds)))
    return 1 - exp(-2 * (_entropy(prevalence) - left))


def rows_for_shrinkage(parameters: int, r2: float, shrinkage: float = SHRINKAGE) -> float:
    """The first criterion of Riley and others (2019); the next two follow."""
    return parameters / ((shrinkage - 1) * log(1 - r2 / shrinkage))


def rows_for_optimism(parameters: int, r2: float, prevalence: float) -> float:
    return rows_for_shrinkage(parameters, r2, r2 / (r2 + OPTIMISM * highest_r2(prevalence)))


def rows_for_overall_risk(prevalence: float) -> float:
    return (z_value(0.95) / RISK_MARGIN) ** 2 * prevalence * (1 - prevalence)


def rows_for_auc(prevalence: float, auc: float, width: float, confidence: float) -> float:
    """Newcombe's (2006) variance of an AUC, solved for the rows."""
    lean = (1 - auc) / (2 - auc) + auc / (1 + auc)
    scale = (width / 2 / z_value(confidence)) ** 2 * prevalence * (1 - prevalence) / auc / (1 - auc)
    return (lean / 2 + sqrt(lean**2 / 4 + 4 * scale * (1 - lean))) / (2 * scale)


def rows_for_observed_over_expected(prevalence: float, width: float, confidence: float) -> float:
    """Of a calibrated model (Riley and others, 2021), as is the next."""
    return (1 - prevalence) / prevalence * (z_value(confidence) / asinh(width / 2)) ** 2


def rows_for_slope(prevalence: float, auc: float, width: float, confidence: float) -> float:
    odds, shares = _log_odds(prevalence, auc)
    weights = shares * special.expit(odds) * special.expit(-odds)
    information = weights @ (odds - np.average(odds, weights=weights)) ** 2
    return float((2 * z_value(confidence) / width) ** 2 / information)


def rows_for_mcnemar(
    gap: float, disagreement: float, level: float, power: float, *, exact: bool = True
) -> float:
    """Connor's (1987) size for a two-sided test. The `exact` test needs a continuity correction."""
    reach = z_value(1 - level) * sqrt(disagreement)
    reach += special.ndtri(power) * sqrt(max(disagreement - gap**2, 0))
    return ((reach + sqrt(reach**2 + 4 * gap * exact)) / (2 * gap)) ** 2
