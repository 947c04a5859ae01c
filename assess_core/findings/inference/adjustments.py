"""A ratio is tested on the scale of its logarithm, and reported as a plain gap."""

from dataclasses import replace
from itertools import product
from math import copysign, hypot, inf, nan

from assess_core.findings.inference.gap import Gap, Run, difference, named_interval
from assess_core.findings.inference.score_intervals import skewed_interval
from assess_core.findings.metrics.estimate import Estimate
from assess_core.stats.intervals import studentized, z_value
from assess_core.stats.results import Calculation, Interval


def with_choice_error(gap: Gap, error: float, confidence: float) -> Gap:
    """`error` is how far choosing the cut-offs on other rows typically moves the gap."""
    result, z = gap.result, z_value(confidence)
    if not (error > 1e-12 and result.interval.width > 0):
        return gap
    centre = result.estimate
    below, above = (hypot(end - centre, z * error) for end in (result.low, result.high))
    tested = studentized(centre, (below if centre > 0 else above) / z, inf, confidence)
    result = replace(
        result,
        p_value=max(result.p_value, tested.p_value),
        standard_error=hypot(result.standard_error, error),
    ).within(Interval(centre - below, centre + above))
    done = Calculation("choice error", error=error, p=result.p_value)
    note = "It allows for the luck in choosing the cut-offs."
    return replace(
        gap,
        result=result,
        p_calculations=(*gap.p_calculations, done),
        interval_calculations=named_interval("is the test's own, widened by that error", result),
        note=f"{gap.note} {note}".strip(),
    )


def _distance_gap(difference: float, total: float) -> float:
    """|a| - |b|, from a - b and a + b."""
    return copysign(min(abs(difference), abs(total)), difference * total) + 0.0


def on_distances(run: Run, a: Estimate, b: Estimate, confidence: float) -> Gap:
    """One is nearer only if it differs both from the other and from the other's mirror image.

    So both are tested, and the weaker test decides (an intersection-union test).
    """
    assert b.mirrored
    plain, mirrored = both = run(a, b, confidence), run(a, b.mirrored, confidence)
    weaker = max(both, key=lambda each: each.result.p_value)
    ends = product(*((each.result.low, each.result.high) for each in both))
    corners = [_distance_gap(*corner) for corner in ends]
    gap = _distance_gap(plain.result.estimate, mirrored.result.estimate)
    result = replace(weaker.result, estimate=gap).within(Interval(min(corners), max(corners)))
    done = Calculation("mirror", metric=a.metric, mirrored=weaker is mirrored)
    return replace(
        weaker,
        result=result,
        p_calculations=(done, *weaker.p_calculations),
        interval_calculations=named_interval("holds every gap that both tests allow", result),
    )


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
