"""The baseline: a model that gives every row the same class, and that any learner should beat."""

from dataclasses import replace

import numpy as np

from assess_core.experiment.evaluation import Evaluation, LearnerResult
from assess_core.findings.answer import EvaluationAnswer
from assess_core.findings.inference.score_intervals import Score
from assess_core.findings.metrics.sample import validation_of
from assess_core.findings.question import THRESHOLD_PROBABILITY, Question
from assess_core.findings.verdicts.recommendation import Recommendation
from assess_core.findings.verdicts.verdict import Pair
from assess_core.stats.metric_kinds import Metric, RankMetric


def best_class(evaluation: Evaluation, question: Question, metric: Metric) -> str:
    """The commonest class, unless costs, a threshold probability or a rule favour another."""
    sizes, positive = evaluation.validated_sizes, question.positive_of(evaluation)
    if metric.setting == "costs":
        return evaluation.classes[(sizes @ question.costs_of(evaluation)).argmin()]
    if metric.setting == THRESHOLD_PROBABILITY.key:
        calls_all = sizes[positive] > question.probability_of(evaluation) * sizes.sum()
    elif question.rule and question.rule.compared_by is metric:
        calls_all = question.rule.baseline_calls_all
    else:
        return evaluation.classes[sizes.argmax()]
    others = np.where(np.arange(len(sizes)) == positive, -1, sizes)
    return evaluation.classes[positive if calls_all else others.argmax()]


def always_saying(evaluation: Evaluation, label: str) -> LearnerResult:
    """Its probabilities are the shares of the classes."""

    def make() -> LearnerResult:
        shares, size = evaluation.validated_sizes / evaluation.validated_rows, len(evaluation.rows)
        predicted = np.broadcast_to(evaluation.classes.index(label), size)
        scores = np.broadcast_to(shares, (size, len(shares)))
        return LearnerResult("the baseline", predicted, scores, probabilities=True)

    return validation_of(evaluation).cache.get("baseline", label, make)


def checked_pair(pair: Pair, score: Score) -> Pair:
    """A chart draws the baseline as a line, which a better learner's interval must clear."""
    if not (pair.gap and score.holds(pair.value_b)):
        return pair
    reason = "The baseline's score lies within the other's interval."
    return replace(pair, gap=replace(pair.gap, no_winner_because=reason))


def checked_recommendation(
    answer: EvaluationAnswer, made: Recommendation, label: str
) -> Recommendation:
    """With a warning if its learner is not shown to beat always saying `label`."""
    metric, score = answer.metric, answer.score(made.learner)
    if isinstance(metric, RankMetric) and metric.chance is not None:
        floor = metric.chance  # known, and ranking the baseline's rows would take a sort
    else:
        floor = answer.estimate(always_saying(answer.evaluation, label)).value
    # No model can beat a baseline that is perfect on this metric, as it is on specificity.
    if np.isnan(floor) or floor == metric.ideal or score.value is None:
        return made
    if (unclear := score.holds(floor)) or metric.merit(score.value) < metric.merit(floor):
        return made.below_baseline(f"always saying “{label}”", surely=not unclear)
    return made
