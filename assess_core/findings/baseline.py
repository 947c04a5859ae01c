"""The best answer that can be given without looking at a row."""

import numpy as np

from assess_core.experiment.evaluation import Evaluation
from assess_core.findings.question import THRESHOLD_PROBABILITY, Question
from assess_core.stats.metric_kinds import Metric


def baseline_class(evaluation: Evaluation, question: Question, metric: Metric) -> int:
    """The commonest class, unless costs, a threshold probability or a rule favour another."""
    sizes, positive = evaluation.validated_sizes, question.positive_of(evaluation)
    if metric.setting == "costs":
        return int((sizes @ question.costs_of(evaluation)).argmin())
    contest = question.rule and question.rule.contest
    if metric.setting == THRESHOLD_PROBABILITY.key:
        everyone = sizes[positive] > question.probability_of(evaluation) * sizes.sum()
    elif contest and contest[0] is metric:
        everyone = contest[1]
    else:
        return int(sizes.argmax())
    return (
        positive
        if everyone
        else int(np.where(np.arange(len(sizes)) == positive, -1, sizes).argmax())
    )
