"""Which metrics a learner's output allows, and which to show when none is asked for."""

from assess_core.experiment.evaluation import Evaluation, LearnerResult
from assess_core.findings.question import Question
from assess_core.stats.metrics import METRICS, Metric


def obstacle(
    evaluation: Evaluation, question: Question, learner: LearnerResult, metric: Metric
) -> str:
    """Why this learner cannot have this metric; empty if it can."""
    if learner.failure:
        return f"{learner.name} failed: {learner.failure}."
    if evaluation.design == "counts" and metric.key not in ("accuracy", "error"):
        return "It needs all four cells of the contingency table, not errors and rows alone."
    if metric.needs == "labels":
        if learner.predicted is None and question.threshold_of(learner) is None:
            return (
                f"{learner.name} has scores that are not probabilities: choose a threshold "
                "to turn them into classes."
            )
    elif learner.scores is None:
        return f"{learner.name} gives classes only, and this needs its scores."
    elif metric.needs == "probabilities" and not learner.probabilities:
        return f"The scores of {learner.name} are not probabilities."
    return ""


def usual_metric(evaluation: Evaluation, question: Question) -> Metric:
    """The first of cost (if costs are given), accuracy and AUC that most learners have."""

    def lacking(metric: Metric) -> int:
        return sum(bool(obstacle(evaluation, question, e, metric)) for e in evaluation.working)

    keys = ("cost",) * bool(question.costs) + ("accuracy", "auc")
    return min((METRICS[key] for key in keys), key=lacking)
