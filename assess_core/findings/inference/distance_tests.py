"""Where a metric is best at some value, the gap is between the two distances from that value."""

from dataclasses import replace
from itertools import product
from math import copysign

from assess_core.findings.inference.gap import Gap, Run, named_interval
from assess_core.findings.metrics.calculation import Calculation
from assess_core.findings.metrics.estimate import Estimate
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
    done = Calculation("mirror", metric=a.metric, mirrored=weaker is mirrored)
    return replace(
        weaker,
        result=result,
        p_calculations=(done, *weaker.p_calculations),
        interval_calculations=named_interval("holds every gap that both tests allow", result),
    )
