"""A model on a new cohort: beside its own cross-validation, and recalibrated."""

from dataclasses import replace
from math import exp, sqrt

import numpy as np

from assess_core.errors import AssessError
from assess_core.experiment.evaluation import Evaluation, LearnerResult
from assess_core.findings.cutoff_rules import Top
from assess_core.findings.details.curves import calibration_rows, for_one_class
from assess_core.findings.findings import Findings
from assess_core.findings.inference.score_intervals import Score
from assess_core.findings.metrics.sample import validation_of
from assess_core.findings.scoring import score_sample
from assess_core.stats import calibration
from assess_core.stats.intervals import z_value
from assess_core.stats.metric_kinds import FitMetric, Metric
from assess_core.stats.metrics import METRICS

RATIO = Metric(
    "observed_over_expected",
    "Observed over expected",
    "The positive rows, over as many as the probabilities add up to.",
    percent=False,
)
RECALIBRATED_INTERCEPT = FitMetric(
    "recalibrated_intercept",
    "Recalibrated intercept",
    "The intercept that goes with the calibration slope.",
    fit=calibration.free_intercept,
    best_at=0.0,
    undefined=METRICS["calibration_slope"].undefined,
)


def validated_twice(found: Findings) -> list[str]:
    """The learners that were also cross-validated on the training rows, the best first."""
    evaluation = found.evaluation
    if evaluation.training_folds is None:
        return []
    return [n for n in found.ranking if evaluation.learner(n).training_scores is not None]


def _cross_validation(evaluation: Evaluation, learner: LearnerResult) -> Evaluation:
    folds, scores = evaluation.training_folds, learner.training_scores
    assert folds is not None and scores is not None
    order, sizes = np.argsort(folds, kind="stable"), np.bincount(folds)
    scores = scores[order]
    predicted = None if learner.ranked else scores.argmax(1)  # ranks do not say which class won
    inner = LearnerResult(learner.name, predicted, scores, learner.probabilities)
    return replace(
        evaluation.of_training(evaluation.splits[0][0], (inner,)),
        design="kfold",
        description=f"{len(sizes)}-fold cross-validation",
        rows=order,
        split_of=folds[order],
        repeat_of=np.zeros_like(sizes),
        training_sizes=(len(folds) - sizes).astype(float),
    )


def internal(found: Findings, name: str) -> Findings | None:
    """One learner's cross-validation on the training rows, under the same question."""
    evaluation, question, cutoff = found.evaluation, found.question, found.cutoff(name)
    inner = validation_of(evaluation).cache.get(
        ("internal", name), None, lambda: _cross_validation(evaluation, evaluation.learner(name))
    )
    # A rule that looks at the classes is cross-fitted again. Any other cut-off stays where it is.
    chosen = cutoff and cutoff.rule and not isinstance(cutoff.rule, Top)
    if cutoff and not chosen:
        question = replace(question, threshold=cutoff.threshold, best_threshold=None)
    elif not cutoff or isinstance(question.threshold, dict):
        question = replace(question, threshold=None)
    unlabelled = inner.learner(name).predicted is None and found.metric.needs == "labels"
    metric = "auc" if unlabelled else found.metric.key
    try:
        return Findings(inner, replace(question, metric=metric, test=None, by=()))
    except AssessError:  # too few training rows of a class for this question
        return None


def observed_and_expected(found: Findings, name: str) -> tuple[float, float]:
    """How many rows were positive, and how many the probabilities add up to."""
    sample, positive = found.uncut_sample(name), found.positive_index
    return sample.class_sizes[positive], sample.scores_for(positive).sum() / sample.repeats


def observed_over_expected(found: Findings, name: str) -> Score:
    """With the interval of its logarithm (Riley and others, 2021)."""
    observed, expected = observed_and_expected(found, name)
    if not (observed > 0 and expected > 0):
        return Score(None)
    share, ratio = observed / found.uncut_sample(name).size, float(observed / expected)
    error = sqrt((1 - share) / share / calibration_rows(found, name))
    reach = exp(min(z_value(found.question.confidence) * error, 700))
    return Score(ratio, ratio / reach, ratio * reach)


def recalibrated_intercept(found: Findings, name: str) -> Score:
    question = for_one_class(found).question
    return score_sample(found.uncut_sample(name), question, RECALIBRATED_INTERCEPT)
