"""Which estimate goes with which kind of metric."""

from collections.abc import Callable

from assess_core.findings.metrics.counts import CountEstimate, RestatedEstimate
from assess_core.findings.metrics.estimate import Estimate, Scoring
from assess_core.findings.metrics.fits import FitEstimate
from assess_core.findings.metrics.grades import GradeEstimate
from assess_core.findings.metrics.losses import LossEstimate
from assess_core.findings.metrics.ranks import RankEstimate
from assess_core.findings.metrics.sample import ValidationSample
from assess_core.stats.metric_kinds import (
    CountMetric,
    FitMetric,
    GradeMetric,
    LossMetric,
    Metric,
    RankMetric,
)

_ESTIMATES: dict[type[Metric], Callable[..., Estimate]] = {
    CountMetric: CountEstimate,
    FitMetric: FitEstimate,
    GradeMetric: GradeEstimate,
    LossMetric: LossEstimate,
    RankMetric: RankEstimate,
}


def estimate_of(metric: Metric, sample: ValidationSample, scoring: Scoring) -> Estimate:
    make = _ESTIMATES[type(metric)]
    if scoring.prevalence:
        make = RestatedEstimate
    return sample.cache.get(
        (metric.key, scoring.focus), scoring, lambda: make(metric, sample, scoring)
    )
