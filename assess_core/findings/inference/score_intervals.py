"""A score with the interval that its design calls for."""

from dataclasses import dataclass
from math import isnan, sqrt

from assess_core.findings import calculations as calc
from assess_core.findings.inference.spread import spread_of
from assess_core.findings.metrics.counts import CountEstimate
from assess_core.findings.metrics.estimate import Estimate, NamedInterval
from assess_core.findings.metrics.sample import LEAST_DEPENDENCE
from assess_core.stats.intervals import gap_interval, studentized, t_value, wilson_interval, z_value
from assess_core.stats.results import Interval

# A learner follows the class shares of its data, and stratified folds all have the same shares.
# So a count-based score of one class varies more between data sets than any fold shows:
# this many times at least, and more where its probabilities say so.
ONE_CLASS_DISCOUNT = 2.0
_MOST_DEPENDENCE = 2.0


@dataclass(frozen=True)
class Score:
    """A metric's value with its confidence interval.

    Attributes
    ----------
    value, low, high : float or None
        None where the metric is undefined or unavailable; `note` then says why.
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


def _few_groups(estimate: Estimate, confidence: float) -> float:
    """The further discount that turns a normal interval into a t (Korn and Graubard, 1998)."""
    df = max(spread_of(estimate).group_df, 1)
    return (t_value(confidence, df) / z_value(confidence)) ** 2


def _measured_rows(estimate: Estimate, confidence: float) -> tuple[float, list[calc.Calculation]]:
    """How many independent rows would give the variance that the repeats show."""
    sample, spread = estimate.sample, spread_of(estimate)
    # Where hardly a row varies, the discount is the most that groups and training can cause.
    single, size = spread.over_rows + spread.unseen, sample.evaluation.groups[0]
    total = spread.parts.total + _MOST_DEPENDENCE * size * spread.unseen
    discount = max(total / single if single > 1e-24 else size, 1)
    discount *= _few_groups(estimate, confidence)
    rows = sample.size / discount
    text = (
        f"Against the variance that {sample.size:,} independent rows would give, that makes the "
        "rows worth this many. The counts below are scaled to that number."
    )
    return rows, [*spread.calculations, calc.Quotient(text, "n", sample.size, discount, rows)]


def independent_rows(estimate: Estimate, confidence: float = 0.95) -> float:
    """How many independent rows the validation sample is worth, by its design and its groups."""
    sample, discount = estimate.sample, estimate.sample.dependence
    one_class, spread = estimate.metric.per_class and estimate.focus != "micro", spread_of(estimate)
    if sample.design.independent_splits:  # cut from one table, they share its class shares
        discount = LEAST_DEPENDENCE
    elif sample.design.overlapping and one_class and isinstance(estimate, CountEstimate):
        single = (spread.over_rows + spread.unseen) * spread.design_effect
        discount *= max(ONE_CLASS_DISCOUNT, 1 + spread.of_class_sizes / single if single else 0)
    if sample.groups:
        related = spread.design_effect if spread.group_df else sample.evaluation.groups[0]
        discount *= related * _few_groups(estimate, confidence)
    return sample.size / discount


def _discounted_rows(estimate: Estimate, confidence: float) -> tuple[float, list[calc.Calculation]]:
    size, rows = estimate.sample.size, independent_rows(estimate, confidence)
    text = (
        "Rows whose models share training data, or that come in related groups, are worth "
        "fewer independent ones. The counts below are scaled to that number."
    )
    return rows, [calc.Quotient(text, "n", size, size / rows, rows)] if rows < size else []


def _over_blocks(estimate: Estimate) -> tuple[float, float, calc.Calculation, str] | None:
    """The standard error over the splits or groups, its degrees of freedom, and its name."""
    sample = estimate.sample
    if splits := sample.splits:
        own = estimate.metric.row_mean or estimate.fold_mean
        what = "the score" if own else "the part that each plays in the score"
        how = calc.MeanError(
            estimate.pseudo_values, splits.count, splits.test_to_train, splits.unit, what
        )
        name = "corrected t" if splits.test_to_train else "t"
        return how.error, max(splits.count - 1, 1), how, f"{name} over the splits"
    if not (sample.groups and (spread := spread_of(estimate)).group_df):
        return None
    error = sqrt(spread.over_groups * sample.dependence)
    text = (
        f"Leave out each of the {sample.groups.count:,} groups in turn, and add up the squares of "
        "how far the score moves. That gives the standard error. Going by their sizes, the groups "
        f"give {spread.group_df:,.1f} degrees of freedom."
    )
    name = "jackknife t over the groups of related rows"
    return error, spread.group_df, calc.Figures(text, {"SE": error}), name


def _from_logarithm(estimate: Estimate, logged: Estimate, confidence: float) -> NamedInterval:
    made, value = score_interval(logged, confidence), estimate.value
    ends = map(estimate.from_logarithm, (made.interval.low, made.interval.high))
    found = Interval(*ends).joined(Interval(value, value))
    into = "ratios, and those by Bayes' rule into shares" if estimate.metric.percent else "ratios"
    text = f"Convert both ends back from logarithms into {into}."
    done = calc.Limits(text, found, estimate.metric.percent)
    return NamedInterval(found, made.method, (*made.calculations, done))


def score_interval(estimate: Estimate, confidence: float) -> NamedInterval:
    if estimate.logged:
        return _from_logarithm(estimate, estimate.logged, confidence)
    sample, metric, value = estimate.sample, estimate.metric, estimate.value
    if estimate.by_influence:
        (rows, done), blocks = _measured_rows(estimate, confidence), None
    else:
        (rows, done), blocks = _discounted_rows(estimate, confidence), _over_blocks(estimate)
    by_rows = estimate.row_interval(confidence, rows)
    found, method = by_rows.interval, by_rows.method
    done += by_rows.calculations
    if not found.high > found.low:  # every draw of a bootstrap can give the same score
        share = wilson_interval(max(value, 0) * rows, rows, confidence)
        found, method = Interval(share.low + min(value, 0), share.high + min(value, 0)), "Wilson"
        done.append(estimate.widened(found, method))
    if blocks is not None:
        error, df, how, name = blocks
        if error > 0:
            result = studentized(value, error, df, confidence)
            found = found.joined(result.interval)
            done += [how, calc.TInterval(result, confidence, metric.percent)]
        method = f"{name}, no narrower than {method}"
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
        text = "On each side the outer end is kept, within what is possible."
        if below:
            text += (
                " Resampling can push mere guessing below 0.5, so the upper end is raised by "
                f"{below:.3g}, as if the AUC were 0.5."
            )
        done.append(calc.Limits(text, found, metric.percent))
    return NamedInterval(found, method[0].upper() + method[1:], tuple(done))


def skewed_interval(a: Estimate, b: Estimate, width: float, confidence: float) -> Interval:
    """The gap's interval from the two scores' own, which lean away from the ends of their range.

    They are joined with the correlation that gives the gap this width on the scale of its test.
    """
    of_a, of_b = (score_interval(each.logged or each, confidence).interval.width for each in (a, b))
    correlation = min(max((of_a**2 + of_b**2 - width**2) / (2 * of_a * of_b), -1), 0.99)
    around_a, around_b = (score_interval(each, confidence).interval for each in (a, b))
    return gap_interval(a.value, around_a, b.value, around_b, correlation)


def score_of(estimate: Estimate, confidence: float, note: str = "") -> Score:
    if isnan(estimate.value):
        return Score(None, method="None, since the score is undefined", note=note)
    made = score_interval(estimate, confidence)
    return Score(estimate.value, made.interval.low, made.interval.high, made.method, note)
