"""A leaderboard that can be opened without giving away the answer key that it was marked by."""

from dataclasses import replace

import numpy as np

from assess_core.data.reading.columns import codes_of
from assess_core.errors import AssessError, Notice
from assess_core.experiment.evaluation import Evaluation
from assess_core.output.study.study import Study

_NOTICE = Notice(
    "The answer key was left out, so the rows have no order, numbers or scores, and there are no "
    "curves. The leaderboard and its verdicts are whole.",
    "key_left_out",
)


def _unkeyed(evaluation: Evaluation) -> Evaluation:
    """Sorted by what it holds, a row can't be told from others that were answered alike."""
    truth, said = evaluation.truth[evaluation.rows], [e.predicted for e in evaluation.learners]
    order = np.lexsort([*said, truth, evaluation.split_of])  # type: ignore[arg-type]
    learners = (
        replace(each, predicted=own[order], scores=None, probabilities=False, lower_for=())
        for each, own in zip(evaluation.learners, said, strict=True)
        if own is not None
    )
    clusters = evaluation.clusters
    return replace(
        evaluation,
        truth=truth[order],
        rows=np.arange(len(order)),
        row_numbers=np.arange(len(order)) + 1,
        clusters=None if clusters is None else codes_of(clusters[evaluation.rows][order]),
        learners=tuple(learners),
        notices=tuple(dict.fromkeys([*evaluation.notices, _NOTICE])),
        data=None,
    )


def check_keyless(study: Study) -> None:
    """A maker knows their own scores, so scores beside the truth would give the key away."""
    if not (study.result.recipe.has_key and (found := study.single)):
        return
    labelled = all(each.predicted is not None for each in found.evaluation.learners)
    if found.metric.needs != "labels" or study.question.sets_cutoffs or not labelled:
        raise AssessError(
            "This leaderboard goes by each row's score, and the scores would give away the answer "
            "key. Share the report, or judge by a metric of the predicted classes, such as "
            "accuracy.",
            setting="metric",
        )


def without_key(study: Study) -> Study:
    if not (study.hides_key and (found := study.single)):
        return study
    check_keyless(study)
    question = replace(study.question, metric=found.metric.key)
    return replace(study, result=_unkeyed(found.evaluation), question=question)
