"""A score with the interval that its design calls for."""

from dataclasses import dataclass
from math import isnan, sqrt

from assess_core.findings.metrics.calculation import Calculation
from assess_core.findings.metrics.counts import CountEstimate
from assess_core.findings.metrics.estimate import Estimate, NamedInterval
from assess_core.findings.metrics.sample import LEAST_DEPENDENCE, Blocks
from assess_core.stats.intervals import t_value, wilson_interval
from assess_core.stats.repeats import LARGER_ROW_FACTOR, ROW_FACTOR, VarianceParts, variance_parts
from assess_core.stats.results import Floats, Interval
from assess_core.stats.score_tests import sample_variance

# A learner follows the class shares of its data, and stratified folds all have the same shares.
# So a count-based score of one class varies more between data sets than any fold shows.
ONE_CLASS_DISCOUNT = 2.0
_MOST_GROUP_DISCOUNT = _MOST_DEPENDENCE = 2.0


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

    def holds(self, value: float | None) -> bool:
        """Whether the value lies within the interval."""
        if value is None or self.low is None or self.high is None:
            return False
        return self.low <= value <= self.high


def block_error(values: Floats, blocks: Blocks, what: str) -> tuple[float, Calculation]:
    """The corrected standard error of the mean over the blocks. `what` names the values."""
    factor = (1 / blocks.count + blocks.test_to_train) * blocks.allowance
    return sqrt(factor * sample_variance(values)), Calculation(
        "block error",
        values=values,
        counted=blocks.count,
        test_to_train=blocks.test_to_train,
        what=what,
        unit=blocks.unit,
        allowance=blocks.allowance,
    )


def parts_of(a: Estimate, b: Estimate | None = None) -> VarianceParts:
    """Of a score, or of the gap between two, where the rows recur."""
    sample = a.sample

    def make() -> VarianceParts:
        influence, of_class = a.influence, a.class_influence
        if b is not None:
            influence, of_class = influence - b.influence, of_class - b.class_influence
        few_folds = sample.design.partition and sample.evaluation.split_count <= 5 * sample.repeats
        factor = ROW_FACTOR if few_folds else LARGER_ROW_FACTOR
        return variance_parts(
            influence, of_class[sample.truth], sample.rows, sample.split_of, factor
        )

    return sample.cache.get((a.metric.key, a.focus, b and b.sample.learner.name), (a, b), make)


def _measured_rows(estimate: Estimate) -> tuple[float, list[Calculation]]:
    """How many independent rows would give the variance that the repeats show."""
    size, unseen = estimate.sample.size, estimate.unseen_error**2
    parts = parts_of(estimate)
    # Where hardly a row varies, the discount is the most that shared training rows can cause.
    single = parts.single + unseen
    discount = max((parts.total + _MOST_DEPENDENCE * unseen) / single if single else 1, 1)
    done = Calculation("variance parts", parts=parts, what="score")
    return size / discount, [done, Calculation("worth", size=size, discount=discount)]


def independent_rows(estimate: Estimate) -> float:
    """How many independent rows the validation sample is worth, going by the design alone."""
    sample, discount = estimate.sample, estimate.sample.dependence
    one_class = estimate.metric.per_class and estimate.focus != "micro"
    if sample.design.independent_splits:  # cut from one table, they share its class shares
        discount = LEAST_DEPENDENCE
    elif sample.design.overlapping and one_class and isinstance(estimate, CountEstimate):
        discount *= ONE_CLASS_DISCOUNT
    return sample.size / discount / min(sample.evaluation.groups[0], _MOST_GROUP_DISCOUNT)


def _from_logarithm(estimate: Estimate, logged: Estimate, confidence: float) -> NamedInterval:
    made, value = score_interval(logged, confidence), estimate.value
    ends = map(estimate.from_logarithm, (made.interval.low, made.interval.high))
    found = Interval(*ends).joined(Interval(value, value))
    done = Calculation("from logarithm", metric=estimate.metric, found=found)
    return NamedInterval(found, made.method, (*made.calculations, done))


def score_interval(estimate: Estimate, confidence: float) -> NamedInterval:
    if estimate.logged:
        return _from_logarithm(estimate, estimate.logged, confidence)
    sample, metric, value = estimate.sample, estimate.metric, estimate.value
    rows, blocks = independent_rows(estimate), sample.blocks
    done = [Calculation("independent rows", size=sample.size, rows=rows)] * (rows < sample.size)
    if estimate.by_influence:
        (rows, done), blocks = _measured_rows(estimate), None
    by_rows = estimate.row_interval(confidence, rows)
    found, method = by_rows.interval, by_rows.method
    done += by_rows.calculations
    if not found.high > found.low:  # every draw of a bootstrap can give the same score
        share = wilson_interval(max(value, 0) * rows, rows, confidence)
        found, method = Interval(share.low + min(value, 0), share.high + min(value, 0)), "Wilson"
        done.append(Calculation("widened", metric=metric, to=method, found=found))
    if blocks is not None:
        own = sample.design.by_split and (metric.row_mean or estimate.fold_mean)
        what = "the score" if own else "the part that each plays in the score"
        (error, how), df = (
            block_error(estimate.pseudo_values, blocks, what),
            max(blocks.count - 1, 1),
        )
        half = t_value(confidence, df) * error
        found = found.joined(Interval(value - half, value + half))
        inputs = {"centre": value, "error": error, "df": df, "confidence": confidence}
        done += [how, Calculation("t interval", **inputs, percent=metric.percent)] * (error > 0)
        over = "splits" if sample.design.by_split else "groups of related rows"
        name = "corrected t" if blocks.test_to_train else "t"
        method = f"{name} over the {over}, no narrower than {method}"
    if estimate.by_influence:
        method = f"{method}, on as many rows as the repeats show them to be worth"
    if sample.design.pooled:
        method = f"{method} on the pooled rows, approximate"
    elif sample.design.by_split:
        method = f"{method}; {estimate.combined}"
    if below := estimate.below_chance:
        found = Interval(found.low, found.high + below)
        method = f"{method}; upper end measured from 0.5, the AUC of guessing"
    found = found.joined(Interval(value, value)).clipped(metric.lowest, estimate.highest)
    if found != by_rows.interval or blocks:
        done.append(Calculation("outer ends", metric=metric, below_chance=below, found=found))
    return NamedInterval(found, method[0].upper() + method[1:], tuple(done))


def score_of(estimate: Estimate, confidence: float, note: str = "") -> Score:
    if isnan(estimate.value):
        return Score(None, method="None, since the score is undefined", note=note)
    made = score_interval(estimate, confidence)
    return Score(estimate.value, made.interval.low, made.interval.high, made.method, note)
