"""A score with the interval that its design calls for."""

from dataclasses import dataclass
from math import isnan, sqrt

from assess_core.findings.held import Blocks
from assess_core.findings.measures import Measure
from assess_core.findings.question import Question
from assess_core.stats.intervals import t_value
from assess_core.stats.results import Floats, Interval
from assess_core.stats.score_tests import sample_variance

# Cross-validated predictions lean on each other, so they count as this many times fewer rows.
DEPENDENCE = 1.6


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
    """The standard error of the blocks' mean, and its degrees of freedom.

    Repeats steady the mean but bring no new rows, so only one repeat's blocks are counted.
    """
    factor = 1 / blocks.per_repeat + blocks.test_to_train
    return sqrt(factor * sample_variance(spread)), max(blocks.per_repeat - 1, 1)


def independent_rows(measure: Measure) -> float:
    """How many independent rows the validation sample is worth."""
    held = measure.held
    if held.evaluation.design in ("kfold", "resampled", "5x2", "loo"):
        return held.sample_size / DEPENDENCE
    return held.sample_size


def interval_of(measure: Measure, question: Question) -> tuple[Interval, str]:
    held, metric, confidence = measure.held, measure.metric, question.confidence
    found, method = measure.row_interval(confidence, independent_rows(measure), question.interval)
    if held.blocks is not None:
        error, df = block_error(measure.spread, held.blocks)
        half = t_value(confidence, df) * error
        found = found.joined(Interval(measure.value - half, measure.value + half))
        over = (
            "groups of related rows" if held.blocks.of is not held.evaluation.split_of else "splits"
        )
        name = "corrected t" if held.blocks.test_to_train else "t"
        method = f"{name} over the {over}, no narrower than {method}"
    if held.evaluation.design == "loo":
        method = f"{method} on the pooled rows, approximate"
    elif held.evaluation.split_count > 1 and held.learner.only_split is None:
        method = f"{method}; {measure.footing}"
    found = found.joined(Interval(measure.value, measure.value))
    return found.clipped(metric.lowest, metric.highest), method[0].upper() + method[1:]


def score_of(measure: Measure, question: Question, note: str = "") -> Score:
    if isnan(measure.value):
        return Score(None, method="None, since the score is undefined", note=note)
    found, method = interval_of(measure, question)
    return Score(measure.value, found.low, found.high, method, note)
