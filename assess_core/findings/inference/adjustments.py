"""Changes that any test needs in four cases.

They are a metric that is best at a middle value, a ratio, rows in related groups, and cut-offs
that were chosen on the validation rows.
"""

from dataclasses import replace
from itertools import product
from math import copysign, hypot, inf, nan

from assess_core.findings import calculations as calc
from assess_core.findings.inference.gap import Gap, Run, difference, named_interval
from assess_core.findings.inference.row_tests import from_own_intervals
from assess_core.findings.inference.score_intervals import skewed_interval
from assess_core.findings.inference.spread import spread_of
from assess_core.findings.metrics.estimate import Estimate
from assess_core.findings.metrics.ranks import RankEstimate
from assess_core.stats.intervals import studentized, z_value
from assess_core.stats.results import Interval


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
    against = "mirror image" if weaker is mirrored else "score itself"
    done = calc.Figures(
        f"To be nearer {a.metric.ideal:g}, one score must differ both from the other and from its "
        f"mirror image on the far side of {a.metric.ideal:g}. Both are tested, and the weaker test "
        f"decides: here, that against the {against}."
    )
    return replace(
        weaker,
        result=result,
        p_calculations=(done, *weaker.p_calculations),
        interval_calculations=named_interval("holds every gap that both tests allow", result),
    )


def on_log_scale(run: Run, a: Estimate, b: Estimate, confidence: float) -> Gap:
    """A ratio is tested on the scale of its logarithm, and reported as a plain gap."""
    assert a.logged and b.logged
    logged, gap = run(a.logged, b.logged, confidence), difference(a, b)
    found = skewed_interval(a, b, logged.result.interval.width, confidence)
    # The end near zero is no further from it than the test's own, counted from the smaller ratio.
    side, smaller = (1, b.logged.value) if gap > 0 else (-1, a.logged.value)
    least = logged.result.low if gap > 0 else -logged.result.high
    near = side * (a.from_logarithm(smaller + least) - a.from_logarithm(smaller))
    found = found.joined(Interval(near, near))
    result = replace(logged.result, estimate=gap, standard_error=nan).within(found)
    text = "A ratio is skewed, so the test takes the gap of the logarithms, with half a row added."
    of_logs = calc.Subtraction(text, a.logged.value, b.logged.value, difference(a.logged, b.logged))
    done: calc.Calculations = (of_logs, *logged.p_calculations)
    if gap * logged.result.estimate <= 0 and result.p_value < 1:
        reason = "Half a row in each cell would undo the gap, so it is no evidence."
        result, done = replace(result, p_value=1.0), (calc.Figures(reason, p_value=1.0),)
    how = named_interval("joins the two ratios' own intervals, allowing for shared rows", result)
    return replace(logged, result=result, p_calculations=done, interval_calculations=how)


def _of_one_group(a: Estimate, b: Estimate, confidence: float) -> Gap:
    reason = (
        f"The {a.metric.noun} rests on one group of related rows, so it says nothing about other "
        "groups."
    )
    done = calc.Figures(reason, p_value=1.0)
    gap = from_own_intervals(a, b, confidence).with_p_value(done, statistic=nan, p_value=1.0)
    remedy = "A verdict needs more than one group of related rows."
    return replace(gap, no_winner_because=reason, remedy=remedy, trusted=False)


def _stretched_outwards(gap: Gap, a: Estimate, b: Estimate, confidence: float) -> Gap:
    """Near 1 an AUC hardly varies, so a gap that is small by chance also has too small an error."""
    found, size = gap.result.interval, gap.result.estimate
    skewed = skewed_interval(a, b, found.width, confidence)
    far = skewed.high if size > 0 else skewed.low
    if not size or found.low <= far <= found.high:
        return gap
    result = gap.result.within(found.joined(Interval(far, far)))
    how = "is stretched away from zero, as far as the two scores' own intervals suggest"
    done = (*gap.interval_calculations, *named_interval(how, result))
    return replace(gap, result=result, interval_calculations=done)


def allowing_for_groups(run: Run) -> Run:
    """What every default test must also do where the rows come in related groups."""

    def with_groups(a: Estimate, b: Estimate, confidence: float) -> Gap:
        if not a.sample.groups:
            return run(a, b, confidence)
        if not spread_of(a, b).group_df:
            return _of_one_group(a, b, confidence)
        gap = run(a, b, confidence)
        return _stretched_outwards(gap, a, b, confidence) if isinstance(a, RankEstimate) else gap

    return with_groups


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
    text = (
        "Other rows would have chosen other cut-offs. Choosing them again on many redrawn samples "
        "moves the gap by this much, and its square is added to the variance."
    )
    done = calc.Figures(text, {r"SE_\text{choice}": error}, result.p_value)
    note = "It allows for chance in choosing the cut-offs."
    return replace(
        gap,
        result=result,
        p_calculations=(*gap.p_calculations, done),
        interval_calculations=named_interval("is the test's own, widened by that error", result),
        note=f"{gap.note} {note}".strip(),
    )
