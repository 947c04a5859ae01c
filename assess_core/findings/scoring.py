"""The score of any sample of predictions, with the question's class, costs and confidence."""

from itertools import compress
from math import isnan

import numpy as np

from assess_core.findings import wording
from assess_core.findings.inference.score_intervals import Score, score_of
from assess_core.findings.metrics.estimate import Estimate
from assess_core.findings.metrics.kinds import estimate_of
from assess_core.findings.metrics.sample import ValidationSample
from assess_core.findings.question import Question
from assess_core.stats.metric_kinds import CountMetric, Metric


def estimate_sample(sample: ValidationSample, question: Question, metric: Metric) -> Estimate:
    return estimate_of(metric, sample, question.scoring(sample.evaluation, metric))


def score_sample(sample: ValidationSample, question: Question, metric: Metric) -> Score:
    estimate = estimate_sample(sample, question, metric)
    return score_of(estimate, question.confidence, _note(estimate))


def _note(estimate: Estimate) -> str:
    """Why a score is undefined, or which classes its average had to leave out."""
    metric, sample, scoring = estimate.metric, estimate.sample, estimate.scoring
    classes, notes = sample.evaluation.classes, []
    if isnan(estimate.value):
        positive = f"“{classes[scoring.positive]}”"
        return f"Undefined, because {metric.undefined.format(positive=positive)}."
    if isinstance(metric, CountMetric) and metric.per_class and scoring.focus == "macro":
        zero = metric.forfeited(sample.counts)
        missing = np.isnan(metric.of_counts(sample.counts, scoring.weight)) & ~zero
        for marks, how in ((zero, "counts 0 for"), (missing, "leaves out")):
            if names := wording.listed([f"“{name}”" for name in compress(classes, marks)]):
                notes.append(f"The average {how} {names}, for which {metric.noun} is undefined.")
    return " ".join(notes)
