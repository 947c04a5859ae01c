"""What drives a model: the score that it loses when a column is shuffled, and its odds ratios."""

from dataclasses import dataclass, replace
from math import isfinite, isnan
from typing import TYPE_CHECKING

import numpy as np

from assess_core.experiment.evaluation import LearnerResult, Term
from assess_core.findings.inference.catalogue import choose_test
from assess_core.findings.metrics.estimate import Estimate
from assess_core.findings.metrics.sample import validation_of
from assess_core.stats.intervals import z_value

if TYPE_CHECKING:
    from assess_core.findings.findings import Findings


@dataclass(frozen=True)
class Importance:
    """How much worse a model scores with one column shuffled in held-out rows.

    Attributes
    ----------
    column : str
    value : float or None
        The loss, in the units of the question's metric. None if that is then undefined.
    low, high : float or None
        An interval that allows for the number of columns: all of a model's hold at once.
    """

    column: str
    value: float | None = None
    low: float | None = None
    high: float | None = None

    @property
    def important(self) -> bool:
        """Whether the loss is more than chance."""
        return self.low is not None and self.low > 0


def _loss(column: str, intact: Estimate, shuffled: Estimate, confidence: float) -> Importance:
    if not (isfinite(intact.value) and isfinite(shuffled.value)):
        return Importance(column)
    metric = intact.metric
    # The design's own test, whichever was asked for: the others are there to be compared with it.
    gap = choose_test(intact, None).run(intact, shuffled, confidence)
    result = gap.result
    value, widest = metric.sign * result.estimate + 0.0, metric.highest - metric.lowest
    if isnan(result.low):
        return Importance(column, value)
    low, high = sorted(metric.sign * end + 0.0 for end in (result.low, result.high))
    if gap.gate or result.p_value >= 1 - confidence:  # a test can be stricter than its interval
        low, high = min(low, 0.0), max(high, 0.0)
    return Importance(column, value, max(low, -widest), min(high, widest))


def _importances(found: "Findings", learner: LearnerResult) -> tuple[Importance, ...]:
    shuffled = learner.shuffled
    assert shuffled is not None
    evaluation = found.evaluation.first_repeats(shuffled.repeats)
    part = replace(found, evaluation=evaluation)
    if len(shuffled.rows) < evaluation.validated_rows:
        part = part.subset(shuffled.marks(len(evaluation.truth)))
    part = part.asking(metric=found.metric.key)
    own = part.evaluation.learner(learner.name)
    intact = part.estimate(own)
    confidence = 1 - (1 - found.question.confidence) / len(shuffled.columns)

    def one(place: int, column: str) -> Importance:
        scores = None if shuffled.scores is None else shuffled.scores[place]
        twin = replace(own, predicted=shuffled.predicted[place].astype(np.intp), scores=scores)
        if np.array_equal(twin.predicted, own.predicted) and np.array_equal(scores, own.scores):  # type: ignore[arg-type]
            return Importance(column, 0.0, 0.0, 0.0)  # no model ever looked at it
        return _loss(column, intact, part.estimate(twin), confidence)

    every = (one(*each) for each in enumerate(shuffled.columns))
    return tuple(sorted(every, key=lambda each: (each.value is None, -(each.value or 0.0))))


def importances(found: "Findings", learner: LearnerResult) -> tuple[Importance, ...] | None:
    if learner.shuffled is None or learner.name not in found.ranking:
        return None
    return validation_of(found.evaluation).cache.get(
        ("importance", learner.name), repr(found.question), lambda: _importances(found, learner)
    )


@dataclass(frozen=True)
class OddsRatio:
    """How many times higher the odds of the positive class are; None where there is no estimate."""

    term: Term
    value: float | None = None
    low: float | None = None
    high: float | None = None
    separates: bool = False  # without a value: it tells the classes apart, or else repeats others


def odds_ratios(found: "Findings", learner: LearnerResult) -> list[OddsRatio]:
    known = learner.explanation
    if known is None or known.log_odds is None or known.errors is None:
        return []
    z, row = z_value(found.question.confidence), found.positive_index

    def one(term: Term, centre: float, error: float) -> OddsRatio:
        if not isfinite(error):
            return OddsRatio(term, separates=not isnan(error))
        # A column in tiny units has a ratio per unit that no float can hold.
        ratios = np.exp(np.clip([centre, centre - z * error, centre + z * error], -700, 700))
        return OddsRatio(term, *ratios.tolist())

    return list(map(one, known.terms, known.log_odds[row], known.errors[row]))
