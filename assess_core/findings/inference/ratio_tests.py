"""A ratio is tested on the scale of its logarithm, and reported as a plain gap."""

from dataclasses import replace
from math import nan

from assess_core.findings.inference.gap import Gap, Run, difference, named_interval
from assess_core.findings.inference.score_intervals import skewed_interval
from assess_core.findings.metrics.calculation import Calculation
from assess_core.findings.metrics.estimate import Estimate
from assess_core.stats.results import Interval


def on_log_scale(run: Run, a: Estimate, b: Estimate, confidence: float) -> Gap:
    assert a.logged and b.logged
    logged, gap = run(a.logged, b.logged, confidence), difference(a, b)
    found = skewed_interval(a, b, logged.result.interval.width, confidence)
    # The end near zero is no further from it than the test's own, counted from the smaller ratio.
    side, smaller = (1, b.logged.value) if gap > 0 else (-1, a.logged.value)
    least = logged.result.low if gap > 0 else -logged.result.high
    near = side * (a.from_logarithm(smaller + least) - a.from_logarithm(smaller))
    found = found.joined(Interval(near, near))
    result = replace(logged.result, estimate=gap, standard_error=nan).within(found)
    done = (Calculation("log gap", a=a.logged.value, b=b.logged.value), *logged.p_calculations)
    if gap * logged.result.estimate <= 0 and result.p_value < 1:
        reason = "Half a row in each cell would undo the gap, so it is no evidence."
        result, done = replace(result, p_value=1.0), (Calculation("no test", reason=reason),)
    how = named_interval("joins the two ratios' own intervals, allowing for shared rows", result)
    return replace(logged, result=result, p_calculations=done, interval_calculations=how)
