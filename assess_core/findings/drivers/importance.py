"""What drives a model: the permutation importance of each column, and the odds ratios."""

from dataclasses import dataclass, replace
from math import isfinite, isnan

import numpy as np

from assess_core.experiment.evaluation import Evaluation, LearnerResult
from assess_core.experiment.explanation import Term
from assess_core.findings import wording
from assess_core.findings.cutoffs.in_force import cutoff_of
from assess_core.findings.inference.catalogue import choose_test
from assess_core.findings.metrics.estimate import Estimate
from assess_core.findings.metrics.sample import validation_of
from assess_core.findings.question import Question
from assess_core.findings.scoring import estimate_sample
from assess_core.stats.intervals import z_value
from assess_core.stats.metric_kinds import Metric


@dataclass(frozen=True)
class Importance:
    """Permutation importance: the loss in score when one column is permuted in held-out rows.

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


def _loss(column: str, intact: Estimate, permuted: Estimate, confidence: float) -> Importance:
    if not (isfinite(intact.value) and isfinite(permuted.value)):
        return Importance(column)
    metric = intact.metric
    # The design's own test, whichever was asked for: the others are there to be compared with it.
    gap = choose_test(intact, None).run(intact, permuted, confidence)
    result = gap.result
    value, widest = metric.sign * result.estimate + 0.0, metric.highest - metric.lowest
    if isnan(result.low):
        return Importance(column, value)
    low, high = sorted(metric.sign * end + 0.0 for end in (result.low, result.high))
    # A test can be stricter than its interval.
    if gap.no_winner_because or result.p_value >= 1 - confidence:
        low, high = min(low, 0.0), max(high, 0.0)
    note = wording.sentences(gap.no_winner_because, gap.remedy)
    return Importance(column, value, max(low, -widest), min(high, widest), note)


def importances(
    evaluation: Evaluation, question: Question, metric: Metric, name: str
) -> tuple[Importance, ...]:
    """A learner's permutation importances at the cut-off in force, largest first."""
    outputs = evaluation.learner(name).permuted
    assert outputs is not None
    # The intact model is scored on just the repeats and rows in which columns were permuted.
    part, question = evaluation.first_repeats(outputs.repeats), replace(question, test=None)
    cutoff = cutoff_of(part, question, part.learner(name)) if metric.needs == "labels" else None
    if len(outputs.rows) < part.validated_rows:
        keep = outputs.marks(len(part.truth))
        part, cutoff = part.subset(keep), cutoff and cutoff.within(keep)

    def estimate(learner: LearnerResult) -> Estimate:
        cut = None if learner.scores is None else cutoff
        return estimate_sample(validation_of(part).sample(learner, cut), question, metric)

    learner = part.learner(name)
    intact, confidence = estimate(learner), 1 - (1 - question.confidence) / len(outputs.columns)

    def one(place: int, column: str) -> Importance:
        predicted = outputs.predicted[place].astype(np.intp)
        scores = None if outputs.scores is None else outputs.scores[place]
        permuted = replace(learner, predicted=predicted, scores=scores)
        fields = "predicted", "scores"
        if all(np.array_equal(getattr(permuted, k), getattr(learner, k)) for k in fields):
            return Importance(column, 0.0, 0.0, 0.0)  # no model used it
        return _loss(column, intact, estimate(permuted), confidence)

    every = (one(*each) for each in enumerate(outputs.columns))
    return tuple(sorted(every, key=lambda each: (each.value is None, -(each.value or 0.0))))


@dataclass(frozen=True)
class OddsRatio:
    """How many times higher the odds of the positive class are; None where there is no estimate."""

    term: Term
    value: float | None = None
    low: float | None = None
    high: float | None = None
    separates: bool = False  # without a value: it tells the classes apart, or else repeats others
    clarity: float = 0.0  # above 1 exactly when the interval excludes 1


def odds_ratios(
    evaluation: Evaluation, question: Question, learner: str, *, for_one: bool = False
) -> list[OddsRatio]:
    """For each term's step, or `for_one` unit."""
    known = evaluation.learner(learner).explanation
    if known is None or known.log_odds is None or known.errors is None:
        return []
    z, row = z_value(question.confidence), question.positive_of(evaluation)

    def one(term: Term, centre: float, error: float) -> OddsRatio:
        if not isfinite(error):
            return OddsRatio(term, separates=not isnan(error))
        term = replace(term, step=1) if for_one else term
        centre, error = term.step * centre, term.step * error
        # A column in tiny units has a ratio per unit that no float can hold.
        logs = np.clip([centre, centre - z * error, centre + z * error], -700, 700)
        value, low, high = np.exp(logs).tolist()
        return OddsRatio(term, value, low, high, clarity=abs(centre) / max(z * error, 1e-300))

    return list(map(one, known.terms, known.log_odds[row], known.errors[row]))
