"""What a reader must know about the scores, beyond the notices that came with the data."""

from collections.abc import Collection, Iterator, Mapping, Sequence

import numpy as np

from assess_core.data.phrases import agree, join
from assess_core.errors import Choice, Notice
from assess_core.experiment.evaluation import Evaluation
from assess_core.experiment.recipes import Evaluate
from assess_core.findings import wording
from assess_core.findings.cutoffs.in_force import Cutoff
from assess_core.findings.cutoffs.misses import RANKS_ALL, budget_notices
from assess_core.findings.metrics.estimate import Estimate
from assess_core.findings.question import Question
from assess_core.stats.metric_kinds import Metric

MANY_LEARNERS = 4
_REVERSED = 0.45  # an AUC below this hints that the probabilities are of the other class


def _named(names: Sequence[str]) -> str:
    return join(names, most=3)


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
    design = evaluation.design_info
    for estimate in aucs:
        learner, auc = estimate.sample.learner, wording.number(estimate.value)
        matters = design.pooled or (design.by_split and metric is estimate.metric)
        if matters and _ignores_inputs(estimate):
            yield Notice(
                f"{learner.name} scores below chance (AUC {auc}) because of the scheme, not the "
                "data. It only follows the class shares of its training rows, and in leave-one-out "
                "or small folds a held-out row makes its own class the rarer one.",
                "pooling",
                setting="scheme",
            )
        elif (
            learner.probabilities and learner.training_error is None and estimate.value < _REVERSED
        ):
            text = (
                f"The AUC of {learner.name} is {auc}, below the 0.5 of guessing, so its "
                "probabilities may be reversed. They were scored as they stand."
            )
            yield Notice(text, "below_chance", (learner.name,))
    if bare := [each.name for each in evaluation.working if not question.gives_classes(each)]:
        yield Notice(
            f"The scores of {_named(bare)} are not probabilities, so "
            f"{agree(len(bare), 'it has', 'they have')} ranking results only. Choose a threshold "
            "to get accuracy and the contingency table.",
            "threshold",
            tuple(bare),
            "threshold",
        )


def cutoff_notices(cutoffs: Collection[Cutoff], off_rule: Mapping[str, str]) -> Iterator[Notice]:
    undo = Choice("Rank all by balanced accuracy", {"metric": RANKS_ALL.key})
    yield from budget_notices(cutoffs)
    for miss in dict.fromkeys(off_rule.values()):
        names = [name for name in off_rule if off_rule[name] == miss]
        who = f"Each of {_named(names)}" if names[1:] else names[0]
        text = f"{who} {miss}, so it is left out of the ranking."
        yield Notice(text, "off_rule", tuple(names), choices=(undo,))
    for cutoff in cutoffs:
        name, evaluation = cutoff.scored.learner.name, cutoff.scored.evaluation
        if (shortfall := cutoff.shortfall) and name not in off_rule:
            yield Notice(f"{name}: {shortfall}", "cutoff", (name,), "best_threshold", serious=True)
        if cutoff.by_row is not None and evaluation.recipe.has_test_file:
            text = (
                f"{name} has no held-out scores of the training rows, so each test row is judged "
                "at a cut-off that the other test rows chose."
            )
            yield Notice(text, "cutoff_on_test_rows", (name,))


def margin_note(question: Question, metric: Metric) -> Notice:
    text = (
        "A margin of 1 or more would cover every gap, so it was read in hundredths: "
        f"{wording.gap(metric, question.margin)}."
    )
    return Notice(text, "wide_margin", setting="margin")


def winners_curse(ranking: Sequence[str]) -> list[Notice]:
    text = f"The best score of {len(ranking)} is optimistic: expect a little worse on new data."
    return [Notice(text, "winner")] if len(ranking) >= MANY_LEARNERS else []


def reading_caveats(
    evaluation: Evaluation, question: Question, metric: Metric, ranking: Sequence[str]
) -> tuple[Notice, ...]:
    found = winners_curse(ranking)
    scored = [each for each in evaluation.working if each.scores is not None]
    if metric.needs == "labels" and any(
        question.asked_threshold(e.name) is not None for e in scored
    ):
        text = "If a cut-off was set by looking at these same rows, the scores are optimistic."
        found.append(Notice(text, "threshold_set", setting="threshold"))
    if question.sets_cutoffs and not scored:
        text = "The threshold changes nothing here, since no model gives scores."
        found.append(Notice(text, "threshold_idle", setting="threshold"))
    if isinstance(evaluation.recipe, Evaluate) and evaluation.recipe.scheme.ordered:
        text = (
            "The scores are those of the latest rows. If things keep changing, the future is less "
            "certain than the intervals say."
        )
        found.append(Notice(text, "time"))
    return tuple(found)
