"""A smaller study for a link. With many classes, a score for each is nearly all of its size."""

from dataclasses import replace

from assess_core.data.limits import MEGABYTE
from assess_core.errors import AssessError, Notice
from assess_core.experiment.evaluation import Collection, Evaluation, LearnerResult
from assess_core.output.study.study import Study

LARGE_MB = 10
_NOTICE = Notice(
    "Each row's score for each class was left out of this link to keep it small. Its predictions "
    "are whole, but ROC curves, cut-offs and the metrics of probabilities need the author's study.",
    "scores_left_out",
)


def scores_mb(study: Study) -> float:
    learners = [each for run in (*study.evaluations, *study.shuffles) for each in run.learners]
    scores = [e.scores for e in learners] + [e.permuted.scores for e in learners if e.permuted]
    return sum(each.nbytes for each in scores if each is not None) / MEGABYTE


def _predictions(learner: LearnerResult) -> LearnerResult:
    """It loses its key, since it can no longer stand in for those fits."""
    if learner.predicted is None:
        return learner
    permuted = learner.permuted and replace(learner.permuted, scores=None)
    return replace(
        learner, scores=None, training_scores=None, probabilities=False, permuted=permuted, key=None
    )


def _unscored(evaluation: Evaluation) -> Evaluation:
    learners = tuple(map(_predictions, evaluation.learners))
    return replace(evaluation, learners=learners, notices=(*evaluation.notices, _NOTICE))


def without_scores(study: Study) -> Study | None:
    """None if there is little to gain, or if the study's question needs them."""
    result, question = study.result, study.question
    few_classes = all(each.two_class for each in study.evaluations)
    cut = question.threshold is not None or question.best_threshold
    if few_classes or cut or scores_mb(study) < LARGE_MB:
        return None
    if isinstance(result, Evaluation):
        result = _unscored(result)
    elif isinstance(result, Collection):
        result = replace(result, evaluations=tuple(map(_unscored, result.evaluations)))
    small = replace(study, result=result, shuffles=tuple(map(_unscored, study.shuffles)))
    try:
        return small if small.findings.headline == study.findings.headline else None
    except AssessError:
        return None
