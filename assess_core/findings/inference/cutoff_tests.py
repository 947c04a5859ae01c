"""A gap between cut-offs that a rule chose also holds the luck of that choice."""

from dataclasses import replace
from math import hypot, inf

from assess_core.findings.inference.gap import Gap, named_interval
from assess_core.findings.metrics.calculation import Calculation
from assess_core.stats.intervals import studentized, z_value
from assess_core.stats.results import Interval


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
