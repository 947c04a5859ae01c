"""What the training side shows: training error, tuning, and learning curves."""

from dataclasses import dataclass

import numpy as np

from assess_core.experiment.evaluation import Curve, Evaluation, LearnerResult
from assess_core.experiment.recipes import Evaluate
from assess_core.findings import wording
from assess_core.findings.answer import Line
from assess_core.findings.findings import Findings
from assess_core.findings.inference.score_intervals import Score, independent_rows
from assess_core.findings.question import Question
from assess_core.stats.contingency import defined_mean
from assess_core.stats.intervals import wilson_interval
from assess_core.stats.metric_kinds import Metric
from assess_core.stats.metrics import METRICS
from assess_core.stats.results import Floats, Ints


def as_trained(findings: Findings) -> Findings:
    """The findings without a threshold or class that was chosen after the training."""
    recipe = findings.evaluation.recipe
    positive = recipe.tuning.positive if isinstance(recipe, Evaluate) else None
    question = Question(confidence=findings.question.confidence, positive=positive)
    return Findings(findings.evaluation, question)


def trained(evaluation: Evaluation) -> list[LearnerResult]:
    return [learner for learner in evaluation.working if learner.training_error is not None]


@dataclass(frozen=True, eq=False)
class TuningOutcome:
    metric: Metric
    labels: tuple[str, ...]
    inner: Line  # each candidate's mean inner score, with its range over the outer splits
    times_chosen: Ints
    optimistic: float
    honest: Score
    text: str


def tuning_outcome(findings: Findings, name: str) -> TuningOutcome:
    search = findings.evaluation.learner(name).search
    assert search is not None
    metric, plain, scores = METRICS[search.metric], as_trained(findings), search.inner_scores
    optimistic, honest = float(np.nanmax(scores, axis=1).mean()), plain.score(name, metric.key)
    times = np.bincount(search.chosen, minlength=len(search.labels))
    steps = np.arange(len(times), dtype=float)
    inner = Line(steps, defined_mean(scores.T), np.fmin.reduce(scores), np.fmax.reduce(scores))
    how_often = f" in {times.max():,} of {times.sum():,} splits" if times.sum() > 1 else ""
    text = (
        f"{name} chose {search.labels[times.argmax()]}{how_often}. "
        f"It was tuned for {plain.subject(metric)}, which was "
        f"{wording.score(metric, optimistic)} on the inner rows that picked it, and "
        f"{wording.score(metric, honest.value)} on held-out rows "
        f"({wording.level(plain.question.confidence)} interval "
        f"{wording.score_range(metric, honest.low, honest.high)})."
    )
    return TuningOutcome(metric, search.labels, inner, times, optimistic, honest, text)


def curve_lines(findings: Findings, learner: LearnerResult, curve: Curve) -> tuple[Line, Line]:
    """Mean training error, and mean validation error with Wilson's interval."""
    plain = as_trained(findings)
    rows = independent_rows(plain.estimate(learner, METRICS["error"]), plain.question.confidence)
    errors: Floats = defined_mean(curve.validation_error.T)
    found = [wilson_interval(error * rows, rows, plain.question.confidence) for error in errors]
    low, high = np.array([(each.low, each.high) for each in found]).T
    training = Line(curve.steps, defined_mean(curve.training_error.T))
    return training, Line(curve.steps, errors, low, high)
