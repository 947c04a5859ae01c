"""What drives a model: the score that it loses when a column is shuffled, and its odds ratios."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from math import isfinite, isnan

import numpy as np

from assess_core.experiment.evaluation import Evaluation, LearnerResult, PermutedOutputs, Term
from assess_core.findings.inference.catalogue import choose_test
from assess_core.findings.metrics.estimate import Estimate
from assess_core.findings.question import Question
from assess_core.stats.intervals import z_value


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
    note : str
        Why this design can call no column important, if so.
    """

    column: str
    value: float | None = None
    low: float | None = None
    high: float | None = None
    note: str = ""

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
    if (
        gap.no_winner_because or result.p_value >= 1 - confidence
    ):  # a test can be stricter than its interval
        low, high = min(low, 0.0), max(high, 0.0)
    return Importance(column, value, max(low, -widest), min(high, widest), gap.no_winner_because)


def importances(
    learner: LearnerResult,
    shuffled: PermutedOutputs,
    estimate: Callable[[LearnerResult], Estimate],
    confidence: float,
) -> tuple[Importance, ...]:
    """`learner` has the intact output for just the predictions that were shuffled."""
    intact, each_alone = estimate(learner), 1 - (1 - confidence) / len(shuffled.columns)

    def one(place: int, column: str) -> Importance:
        scores = None if shuffled.scores is None else shuffled.scores[place]
        twin = replace(learner, predicted=shuffled.predicted[place].astype(np.intp), scores=scores)
        if all(
            np.array_equal(getattr(twin, k), getattr(learner, k)) for k in ("predicted", "scores")
        ):
            return Importance(column, 0.0, 0.0, 0.0)  # no model ever looked at it
        return _loss(column, intact, estimate(twin), each_alone)

    every = (one(*each) for each in enumerate(shuffled.columns))
    return tuple(sorted(every, key=lambda each: (each.value is None, -(each.value or 0.0))))


@dataclass(frozen=True)
class OddsRatio:
    """How many times higher the odds of the positive class are; None where there is no estimate."""

    term: Term
    value: float | None = None
    low: float | None = None
    high: float | None = None
    separates: bool = False  # without a value: it tells the classes apart, or else repeats others


def odds_ratios(evaluation: Evaluation, question: Question, learner: str) -> list[OddsRatio]:
    known = evaluation.learner(learner).explanation
    if known is None or known.log_odds is None or known.errors is None:
        return []
    z, row = z_value(question.confidence), question.positive_of(evaluation)

    def one(term: Term, centre: float, error: float) -> OddsRatio:
        if not isfinite(error):
            return OddsRatio(term, separates=not isnan(error))
        # A column in tiny units has a ratio per unit that no float can hold.
        ratios = np.exp(np.clip([centre, centre - z * error, centre + z * error], -700, 700))
        return OddsRatio(term, *ratios.tolist())

    return list(map(one, known.terms, known.log_odds[row], known.errors[row]))
