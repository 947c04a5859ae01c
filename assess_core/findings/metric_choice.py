"""Which metrics a learner's output allows, and which to show when none is asked for."""

from collections.abc import Sequence

from assess_core.data.phrases import quote
from assess_core.errors import Choice, Notice
from assess_core.experiment.evaluation import Evaluation, LearnerResult
from assess_core.findings import wording
from assess_core.findings.answer import EvaluationAnswer
from assess_core.findings.inference.catalogue import tests_for
from assess_core.findings.question import Question
from assess_core.stats.metric_kinds import Metric
from assess_core.stats.metrics import METRICS

_DOMINANT = 0.9


def obstacle(
    evaluation: Evaluation, question: Question, learner: LearnerResult, metric: Metric
) -> Notice | None:
    """Why this learner cannot have this metric, and the setting that would fix that."""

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


def learners_with(answer: EvaluationAnswer, metric: Metric) -> list[LearnerResult]:
    """Those whose output allows this metric."""
    evaluation, question = answer.evaluation, answer.question
    return [each for each in evaluation.working if not obstacle(evaluation, question, each, metric)]


def _dominant(evaluation: Evaluation) -> str:
    """The class with nine validated rows in ten or more, in words; empty if there is none."""
    sizes = evaluation.validated_sizes
    share, label = sizes.max() / sizes.sum(), evaluation.classes[sizes.argmax()]
    if not (evaluation.design_info.has_classes and _DOMINANT <= round(share, 9) < 1):
        return ""
    return f"{wording.percent(share)} of the rows are {quote(label)}"


def usual_metric(
    evaluations: Sequence[Evaluation], question: Question
) -> tuple[Metric, Notice | None]:
    """The first of cost (if costs are given), accuracy and AUC that most learners have.

    A rule for cut-offs may put first the metric in which the models that meet it differ. Where
    one class dominates, another metric replaces accuracy, and the notice says so.
    """
    learners = [(each, learner) for each in evaluations for learner in each.working]

    def first_of(*keys: str) -> Metric:
        return min(
            (METRICS[key] for key in keys),
            key=lambda metric: sum(bool(obstacle(e, question, x, metric)) for e, x in learners),
        )

    one_class = all(map(question.names_a_class, evaluations))
    preferred = ["cost"] if question.costs else []
    if one_class and question.rule and question.rule.compared_by:
        preferred.append(question.rule.compared_by.key)
    usual = first_of(*preferred, "accuracy", "auc")
    skewed = next(filter(_dominant, evaluations), None)
    if skewed is None or not usual.counts_errors:
        return usual, None
    # No cut-off moves the AUC, so it could not show one that was asked for.
    by_scores = not question.sets_cutoffs and all(e.scores is not None for _, e in learners)
    metric = first_of("auc") if by_scores else first_of("balanced_accuracy", "auc")
    where = f"In {skewed.name}, " if evaluations[1:] else ""
    text = (
        f"{where}{_dominant(skewed)}, so the {skewed.noun}s are judged by {metric.noun} rather "
        "than accuracy."
    )
    undo = Choice("Judge by accuracy", {"metric": usual.key})
    return metric, Notice(text, "rare_class", choices=(undo,), applied={"metric": metric.key})


def chosen_metric(answer: EvaluationAnswer) -> tuple[Metric, Notice | None]:
    """The metric that was asked for, or else the usual one with its notice."""
    question = answer.question
    if question.metric:
        return METRICS[question.metric], None
    metric, notice = usual_metric([answer.evaluation], question)
    if notice and question.test:
        # Naming a test of accuracy, such as McNemar's, asks for accuracy.
        offered = tests_for(answer.estimate(learners_with(answer, metric)[0], metric))
        if question.test not in (test.key for test in offered):
            return METRICS["accuracy"], None
    return metric, notice
