"""A score with the interval that its design calls for."""

from dataclasses import dataclass
from math import isnan, sqrt

from assess_core.findings.held import (
    LEAST_DEPENDENCE,
    OVERLAPPING_DESIGNS,
    Blocks,
    dependence,
    grouping,
)
from assess_core.findings.measures import Measure
from assess_core.findings.question import Question
from assess_core.stats.intervals import t_value, wilson_interval
from assess_core.stats.results import Floats, Interval
from assess_core.stats.score_tests import sample_variance

# A learner follows the class shares of its data, and stratified folds all have the same shares.
# So a count-based score of one class varies more between data sets than any fold shows.
ONE_CLASS_DISCOUNT = 2.0
_MOST_GROUP_DISCOUNT = 2.0


@dataclass(frozen=True)
class Score:
    """A metric's value with its confidence interval.

    Attributes
    ----------
    value, low, high : float or None
        None where the metric is undefined or cannot be had; `note` then says why.
    method : str
        How the interval was made, and how folds were combined.
    note : str
    """

    value: float | None
    low: float | None = None
    high: float | None = None
    method: str = ""
    note: str = ""


def block_error(spread: Floats, blocks: Blocks) -> tuple[float, int]:
    """The corrected standard error of the blocks' mean, and its degrees of freedom."""
    factor = (1 / blocks.count + blocks.test_to_train) * blocks.allowance
    return sqrt(factor * sample_variance(spread)), max(blocks.count - 1, 1)


def independent_rows(measure: Measure) -> float:
    """How many independent rows the validation sample is worth, for the interval of a score."""
    evaluation, metric = measure.held.evaluation, measure.metric
    one_class = metric.family == "counts" and metric.per_class and measure.focus != "micro"
    overlapping = evaluation.design in OVERLAPPING_DESIGNS
    shared = dependence(evaluation) * (ONE_CLASS_DISCOUNT if one_class and overlapping else 1)
    if evaluation.design == "samples":  # cut from one table, they share its class shares
        shared = LEAST_DEPENDENCE
    return measure.held.sample_size / shared / min(grouping(evaluation)[0], _MOST_GROUP_DISCOUNT)


def interval_of(measure: Measure, question: Question) -> tuple[Interval, str]:
    held, metric, confidence = measure.held, measure.metric, question.confidence
    value, rows = measure.value, independent_rows(measure)
    found, method = measure.row_interval(confidence, rows, question.interval)
    if not found.high > found.low:  # every draw of a bootstrap can give the same score
        share = wilson_interval(max(value, 0) * rows, rows, confidence)
        found, method = Interval(share.low + min(value, 0), share.high + min(value, 0)), "Wilson"
    if held.blocks is not None:
        error, df = block_error(measure.spread, held.blocks)
        half = t_value(confidence, df) * error
        found = found.joined(Interval(value - half, value + half))
        by_split = held.blocks.of is held.evaluation.split_of
        over = "splits" if by_split else "groups of related rows"
        name = "corrected t" if held.blocks.test_to_train else "t"
        method = f"{name} over the {over}, no narrower than {method}"
    if held.evaluation.design == "loo":
        method = f"{method} on the pooled rows, approximate"
    elif held.evaluation.split_count > 1 and held.learner.only_split is None:
        method = f"{method}; {measure.footing}"
    if measure.dip:
        found = Interval(found.low, found.high + measure.dip)
        method = f"{method}; upper end measured from 0.5, the AUC of guessing"
    found = found.joined(Interval(value, value))
    return found.clipped(metric.lowest, metric.highest), method[0].upper() + method[1:]


def score_of(measure: Measure, question: Question, note: str = "") -> Score:
    if isnan(measure.value):
        return Score(None, method="None, since the score is undefined", note=note)
    found, method = interval_of(measure, question)
    return Score(measure.value, found.low, found.high, method, note)
