"""Which metrics a learner's output allows, and which to show when none is asked for."""

from collections.abc import Sequence

import numpy as np

from assess_core.data.column_names import says
from assess_core.data.phrases import quote
from assess_core.data.scales import GRADE_WORDS, is_sentiment, reads_as_grades
from assess_core.errors import Choice, Notice
from assess_core.experiment.evaluation import Evaluation, LearnerResult
from assess_core.findings import wording
from assess_core.findings.answer import EvaluationAnswer
from assess_core.findings.inference.catalogue import tests_for
from assess_core.findings.metrics.sample import validation_of
from assess_core.findings.question import Question
from assess_core.stats.contingency import errors_stay_near
from assess_core.stats.metric_kinds import Metric
from assess_core.stats.metrics import METRICS

_DOMINANT = 0.9
_BY_DISTANCE = METRICS["weighted_kappa"]
_JUDGES = GRADE_WORDS | {"human", "humans", "people", "judge", "rater", "grader", "expert"}
_CODES = frozenset(
    {"topic", "category", "intent", "digit", "species", "cluster", "type", "code", "id", "emotion"}
    | {"sentiment", "language", "genre", "department", "cultivar", "variety", "winner"}
)
_USUAL_TOPS = (5, 10, 100)  # of the scales that people grade on
_SOME_EVIDENCE, _STRONG_EVIDENCE = 1.65, 2.6  # in standard errors
_MOST_NAMED = 7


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
    if metric.setting == "class_order":
        if not question.places_of(evaluation):
            return because(
                "It needs the order of the classes, which their names do not give. State the "
                "class order, lowest first.",
                "class_order",
            )
        if len(question.order_of(evaluation)) < 3 and question.metric != metric.key:
            return because("With two classes it is the same as kappa.")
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


def _are_grades(evaluation: Evaluation, question: Question) -> bool:
    """Whether the classes' order is meant. Numbers may be codes, so they need more evidence."""
    order, target = question.order_of(evaluation), evaluation.target
    if evaluation.two_class or len(order) < 3:
        return False
    if question.class_order or reads_as_grades(order):
        return True
    if is_sentiment(order):
        return False
    if says(target, GRADE_WORDS):
        return True
    if says(target, _CODES):
        return False
    rows = list(map(evaluation.classes.index, order))
    usual = question.places_of(evaluation)[rows[-1]] in _USUAL_TOPS
    # A judge gives bare grades. In the name of another model, "score" means its probabilities.
    names = [each.name for each in evaluation.working if each.scores is None and not each.spec]
    judged = any(says(name, _JUDGES) for name in (target, *names))
    coded = says(target, {"label"}) and not question.places_of(evaluation)[rows[0]]  # from 0
    if len(order) == 3 or (
        judged and usual and not coded
    ):  # of three classes, most are neighbours anyway
        return judged
    validation, z = (
        validation_of(evaluation),
        _SOME_EVIDENCE if judged or usual else _STRONG_EVIDENCE,
    )
    samples = (validation.sample(e) for e in evaluation.working if e.predicted is not None)
    tables = (each.table[np.ix_(rows, rows)] / each.repeats for each in samples)
    return any(errors_stay_near(table, z) for table in tables)


def order_in_words(order: Sequence[str]) -> str:
    """Such as “low” < “medium” < “high”, without the middle of a long scale."""
    named = list(map(quote, order))
    return " < ".join([*named[:3], "…", *named[-2:]] if named[_MOST_NAMED:] else named)


def _graded(evaluations: Sequence[Evaluation], question: Question) -> Notice | None:
    """The decision to judge by distance, unless the question is about one class."""
    if question.positive is not None or question.sets_cutoffs:
        return None
    if not all(_are_grades(each, question) for each in evaluations):
        return None
    first, *others = dict.fromkeys(order_in_words(question.order_of(e)) for e in evaluations)
    text = (
        f"The classes are read as ordered ({'such as ' if others else ''}{first}), so the "
        f"{evaluations[0].noun}s are judged by {_BY_DISTANCE.noun} rather than accuracy. A near "
        "miss then counts less than a far one."
    )
    undo = Choice("Judge by accuracy", {"metric": "accuracy"})
    return Notice(text, "ordered_classes", choices=(undo,), applied={"metric": _BY_DISTANCE.key})


def usual_metric(
    evaluations: Sequence[Evaluation], question: Question, *, by_order: bool = True
) -> tuple[Metric, Notice | None]:
    """The first of cost (if costs are given), accuracy and AUC that most learners have.

    A rule for cut-offs may put first the metric in which the models that meet it differ. Where
    the classes are grades or one dominates, another metric replaces accuracy, and the notice says
    so.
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
    if by_order and usual.counts_errors and (graded := _graded(evaluations, question)):
        return _BY_DISTANCE, graded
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
    for by_order in (True, False):
        metric, notice = usual_metric([answer.evaluation], question, by_order=by_order)
        if not (notice and question.test):
            return metric, notice
        offered = tests_for(answer.estimate(learners_with(answer, metric)[0], metric))
        if question.test in (test.key for test in offered):
            return metric, notice
    # Naming a test of accuracy, such as McNemar's, asks for accuracy.
    return METRICS["accuracy"], None
