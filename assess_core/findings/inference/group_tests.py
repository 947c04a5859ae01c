"""What every default test must also do where the rows come in related groups."""

from dataclasses import replace
from math import nan

from assess_core.findings.inference.gap import Gap, Run, named_interval
from assess_core.findings.inference.row_tests import from_own_intervals
from assess_core.findings.inference.score_intervals import skewed_interval
from assess_core.findings.inference.spread import spread_of
from assess_core.findings.metrics.estimate import Estimate
from assess_core.findings.metrics.ranks import RankEstimate
from assess_core.stats.results import Calculation, Interval


def _of_one_group(a: Estimate, b: Estimate, confidence: float) -> Gap:
    reason = (
        f"The {a.metric.noun} rests on one group of related rows, so nothing can be told of other "
        "groups."
    )
    done = Calculation("no test", reason=reason)
    gap = from_own_intervals(a, b, confidence).with_p_value(done, statistic=nan, p_value=1.0)
    return replace(gap, no_winner_because=reason, trusted=False)


def _leaning_outwards(gap: Gap, a: Estimate, b: Estimate, confidence: float) -> Gap:
    """Near 1 an AUC hardly varies, so a gap that is small by luck also has too small an error."""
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
    def with_groups(a: Estimate, b: Estimate, confidence: float) -> Gap:
        if not a.sample.groups:
            return run(a, b, confidence)
        if not spread_of(a, b).group_df:
            return _of_one_group(a, b, confidence)
        gap = run(a, b, confidence)
        return _leaning_outwards(gap, a, b, confidence) if isinstance(a, RankEstimate) else gap

    return with_groups
