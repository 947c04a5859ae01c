"""Replacing a marker's values, which are data, by their ranks. No curve or verdict changes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from scipy.stats import rankdata

from assess_core.data.phrases import listing
from assess_core.errors import Notice
from assess_core.experiment.evaluation import Evaluation, Landmark, LearnerResult
from assess_core.findings.cutoffs.best import BestThreshold
from assess_core.findings.cutoffs.in_force import Cutoff, RankScale, own_units, rank_scale_of
from assess_core.findings.metrics.sample import validation_of
from assess_core.findings.question import Question
from assess_core.stats.results import Floats


def _pooled(learner: LearnerResult) -> tuple[list[Floats | None], Floats]:
    """Each array of scores, and all of them one below the other with a column for each class."""
    permuted = learner.permuted.scores if learner.permuted else None
    arrays, scores = [learner.scores, learner.training_scores, permuted], learner.scores
    assert scores is not None
    width = scores[0].size
    return arrays, np.concatenate([each.reshape(-1, width) for each in arrays if each is not None])


def _with_ranks(learner: LearnerResult, classes: Sequence[str]) -> LearnerResult:
    """Rank 1 is the lowest value in the marker's own column, and ties share their mean rank."""
    arrays, pool = _pooled(learner)
    if pool.shape[1] > 2:  # the scores of a row's classes are compared with each other too
        ranks = rankdata(pool).reshape(pool.shape)
    else:
        signs = np.array([-1 if c in learner.lower_for else 1 for c in classes[: pool.shape[1]]])
        ranks = signs * rankdata(signs * pool, axis=0)
    pieces = np.split(ranks.ravel(), np.cumsum([0 if a is None else a.size for a in arrays[:-1]]))
    scores, training, permuted = (
        None if array is None else piece.reshape(array.shape)
        for array, piece in zip(arrays, pieces, strict=True)
    )
    return replace(
        learner,
        scores=scores,
        training_scores=training,
        permuted=learner.permuted and replace(learner.permuted, scores=permuted),
        ranked=True,
        key=None,  # it can no longer stand in for those fits
    )


def _typed(
    marker: LearnerResult, ranked: LearnerResult, classes: Sequence[str], value: float
) -> Iterator[Landmark]:
    """For each class, so that the positive one can be changed."""
    pools = [_pooled(each)[1] for each in (marker, ranked)]
    for place, label in enumerate(classes):
        values, ranks = (RankScale(np.unique(pool[:, place % pool.shape[1]])) for pool in pools)
        step = values.steps(own_units(marker, label, value))
        yield Landmark(label, float(ranks.threshold(step)), value)


def _chosen(
    evaluation: Evaluation, marker: LearnerResult, ranked: LearnerResult, best: BestThreshold
) -> Iterator[Landmark]:
    """A rule's cut-off and the ends of its range, each as a short number between two rows."""
    position = evaluation.classes.index(best.positive)
    values, ranks = rank_scale_of(marker, position), rank_scale_of(ranked, position)
    sample = validation_of(evaluation).sample(marker)
    for value in {best.threshold, best.low, best.high}:
        if value is not None:
            score = own_units(marker, best.positive, value)
            short = Cutoff(position, score, scored=sample).rounded
            yield Landmark(best.positive, float(ranks.threshold(values.steps(score))), short)


def with_ranks(
    evaluation: Evaluation, question: Question, thresholds: Sequence[BestThreshold] = ()
) -> Evaluation:
    """Only the question's threshold and the `thresholds` of its rule stay in a marker's units."""

    def hidden(learner: LearnerResult) -> LearnerResult:
        if not learner.holds_values:
            return learner
        ranked = _with_ranks(learner, evaluation.classes)
        landmarks: list[Landmark] = []
        if (typed := question.asked_threshold(learner.name)) is not None:
            landmarks += _typed(learner, ranked, evaluation.classes, typed)
        for best in (each for each in thresholds if each.learner == learner.name):
            landmarks += _chosen(evaluation, learner, ranked, best)
        return replace(ranked, landmarks=tuple(landmarks))

    if not (names := [each.name for each in evaluation.learners if each.holds_values]):
        return evaluation
    text = (
        f"The values of {listing(names)} are data, so they were replaced by their ranks, 1 for the "
        "lowest. Every score, curve and verdict is the same. Only the cut-offs that were asked for "
        "before are in the original units: any other is given as a rank, and none can be typed."
    )
    notices = (*evaluation.notices, Notice(text, "ranked", tuple(names)))
    return replace(evaluation, learners=tuple(map(hidden, evaluation.learners)), notices=notices)
