"""What a reader must know about the scores, beyond the notices that came with the data."""

from collections.abc import Iterator, Sequence
from itertools import compress
from math import isnan

import numpy as np

from assess_core.errors import Notice
from assess_core.experiment.evaluation import Evaluation
from assess_core.experiment.schemes import TimeOrder
from assess_core.findings import wording
from assess_core.findings.cutoffs import Cutoff
from assess_core.findings.metrics.estimate import Estimate
from assess_core.findings.question import Question
from assess_core.stats.metric_kinds import CountMetric, Metric

UNBALANCED = 0.35  # the rarest class has less than this share of the commonest one's rows
REVERSED = 0.45  # an AUC below this hints that the scores run the wrong way
MANY_LEARNERS = 4


def score_note(estimate: Estimate) -> str:
    """Why a score is undefined, or which classes its average had to leave out."""
    metric, sample, scoring = estimate.metric, estimate.sample, estimate.scoring
    classes, notes = sample.evaluation.classes, []
    if isnan(estimate.value):
        positive = f"“{classes[scoring.positive]}”"
        return f"Undefined, because {metric.undefined.format(positive=positive)}."
    if isinstance(metric, CountMetric) and metric.per_class and scoring.focus == "macro":
        zero = metric.forfeited(sample.counts)
        missing = np.isnan(metric.of_counts(sample.counts, scoring.weight)) & ~zero
        for marks, how in ((zero, "counts 0 for"), (missing, "leaves out")):
            if names := wording.listed([f"“{name}”" for name in compress(classes, marks)]):
                notes.append(f"The average {how} {names}, for which {metric.noun} is undefined.")
    return " ".join(notes)


def _ignores_inputs(auc: Estimate) -> bool:
    """Whether a pooled AUC is low because the scores are the class shares of each training set."""
    sample, scores = auc.sample, auc.sample.learner.scores
    assert scores is not None
    if auc.fold_mean or not auc.value < 0.5:
        return False
    if sample.design.pooled:
        _, first, same = np.unique(sample.truth, return_index=True, return_inverse=True)
        return np.allclose(scores, scores[first[same]])
    return np.array_equal(scores, scores[sample.evaluation.bounds[sample.split_of]])


def score_notices(
    evaluation: Evaluation, question: Question, metric: Metric, aucs: Sequence[Estimate]
) -> Iterator[Notice]:
    positive, design = evaluation.classes[question.positive_of(evaluation)], evaluation.design_info
    for estimate in aucs:
        learner, auc = estimate.sample.learner, wording.number(estimate.value)
        matters = design.pooled or (design.by_split and metric is estimate.metric)
        if matters and _ignores_inputs(estimate):
            yield Notice(
                f"{learner.name} scores below chance (AUC {auc}) because of the scheme, not the "
                "data. It only follows the class shares of its training rows, and leaving out a "
                "row makes that row's class the rarer one. Pooling such predictions drags AUC, "
                "and with balanced classes accuracy too, towards 0; that is how leave-one-out "
                "treats constant predictions. Stratified folds with every class in each avoid it.",
                "pooling",
                setting="scheme",
            )
        elif learner.training_error is None and estimate.value < REVERSED:
            yield Notice(
                f"The AUC of {learner.name} is {auc}, below the 0.5 of guessing, so its scores may "
                f"be reversed. They are read as higher meaning “{positive}” and are never flipped. "
                f"If lower values mean “{positive}”, mark that column as lower in the reading.",
                "reversed",
                (learner.name,),
                "lower",
                serious=True,
            )
    for learner in evaluation.working:
        if not question.gives_classes(learner):
            yield Notice(
                f"The scores of {learner.name} are not probabilities, so it has ranking results "
                "only. Choose a threshold to get accuracy and the contingency table.",
                "threshold",
                (learner.name,),
                "threshold",
            )


def cutoff_notices(cutoffs: Sequence[Cutoff]) -> Iterator[Notice]:
    for cutoff in cutoffs:
        if shortfall := cutoff.shortfall:
            name = cutoff.scored.learner.name
            yield Notice(f"{name}: {shortfall}", "cutoff", (name,), "best_threshold", serious=True)


def imbalance(evaluation: Evaluation) -> Notice | None:
    sizes = evaluation.class_sizes
    rare, common = int(np.where(sizes > 0, sizes, np.inf).argmin()), int(sizes.argmax())
    if sizes[rare] >= UNBALANCED * sizes[common] or not evaluation.design_info.has_classes:
        return None
    return Notice(
        f"The classes are unbalanced, so accuracy misleads: always saying "
        f"“{evaluation.classes[common]}” is right {wording.percent(sizes[common] / sizes.sum())} "
        f"of the time, and finds none of the {sizes[rare]:,} rows of "
        f"“{evaluation.classes[rare]}”. Look at recall, F1 or balanced accuracy too.",
        "imbalance",
        setting="metric",
    )


def reading_caveats(
    evaluation: Evaluation, question: Question, metric: Metric, ranking: Sequence[str]
) -> tuple[Notice, ...]:
    found = [imbalance(evaluation)] if metric.counts_errors else []
    if len(ranking) >= MANY_LEARNERS:
        text = (
            f"{ranking[0]} is the best of {len(ranking)}, and picking the winner flatters it: part "
            "of any lead is luck with these rows. Expect it to do a little worse on new data."
        )
        found.append(Notice(text, "winner"))
    scored = [each for each in evaluation.working if each.scores is not None]
    if metric.needs == "labels" and any(
        question.asked_threshold(e.name) is not None for e in scored
    ):
        text = "If a cut-off was set by looking at these same rows, the scores flatter it."
        found.append(Notice(text, "threshold_set", setting="threshold"))
    if question.sets_cutoffs and not scored:
        text = "The threshold changes nothing here, since no model gives scores."
        found.append(Notice(text, "threshold_idle", setting="threshold"))
    if question.margin and metric.percent and question.margin >= 1:
        text = (
            f"A margin of {wording.gap(metric, question.margin)} takes in every possible gap, so "
            "“practically equivalent” says nothing. As a share, one point is 0.01."
        )
        found.append(Notice(text, "wide_margin", setting="margin", serious=True))
    if evaluation.recipe.get("scheme", {}).get("key") == TimeOrder.key:
        text = (
            "The intervals take the later rows as independent. If neighbours in time are alike, or "
            "things keep changing, the future is less certain than they say."
        )
        found.append(Notice(text, "time"))
    return tuple(filter(None, found))
