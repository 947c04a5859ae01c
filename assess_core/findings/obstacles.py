"""Which metrics a learner's output allows, and which to show when none is asked for."""

from assess_core.errors import Notice
from assess_core.experiment.evaluation import Evaluation, LearnerResult
from assess_core.findings.question import Question
from assess_core.stats.metric_kinds import Metric
from assess_core.stats.metrics import METRICS


def obstacle(
    evaluation: Evaluation, question: Question, learner: LearnerResult, metric: Metric
) -> Notice | None:
    """Why this learner cannot have this metric, and the setting that would mend that."""

    def because(text: str, setting: str = "metric") -> Notice:
        return Notice(text, "obstacle", setting=setting)

    if learner.failure:
        return because(f"{learner.name} failed: {learner.failure}.")
    if not (evaluation.design_info.has_classes or metric.counts_errors):
        return because(
            "It needs all four cells of the contingency table, not errors and rows alone."
        )
    if not (metric.averages or question.names_a_class(evaluation)):
        return because(
            "It is about one class against the rest, so choose a positive class.", "positive"
        )
    if metric.needs == "labels":
        if not question.gives_classes(learner):
            return because(
                f"{learner.name} has scores that are not probabilities: choose a threshold "
                "to turn them into classes.",
                "threshold",
            )
    elif learner.scores is None:
        return because(f"{learner.name} gives classes only, and this needs its scores.")
    elif metric.needs == "probabilities" and not learner.probabilities:
        return because(f"The scores of {learner.name} are not probabilities.")
    return None


def usual_metric(evaluation: Evaluation, question: Question) -> Metric:
    """The first of cost (if costs are given), accuracy and AUC that most learners have.

    A rule for cut-offs may put first the metric in which the models that meet it differ.
    """

    def lacking(metric: Metric) -> int:
        return sum(bool(obstacle(evaluation, question, e, metric)) for e in evaluation.working)

    contest = question.rule and question.names_a_class(evaluation) and question.rule.contest
    ruled = (contest[0].key,) if contest else ()
    keys = ("cost",) * bool(question.costs) + ruled + ("accuracy", "auc")
    return min((METRICS[key] for key in keys), key=lacking)
