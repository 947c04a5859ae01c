"""The models that miss a rule's target or budget, and what that means for the ranking."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

import numpy as np

from assess_core.data.phrases import quote
from assess_core.errors import Notice
from assess_core.findings.answer import EvaluationAnswer
from assess_core.findings.cutoff_rules import RuleContext, Target, Top
from assess_core.findings.cutoffs.in_force import Cutoff
from assess_core.findings.scoring import score_sample
from assess_core.stats.metrics import METRICS

# Neither kind of error can be traded for it, so it ranks the models that miss a target too.
RANKS_ALL = METRICS["balanced_accuracy"]


def miss_of(answer: EvaluationAnswer, name: str) -> str:
    """How a learner misses the target or the budget, if it does. It completes the name."""
    evaluation, question, rule = answer.evaluation, answer.question, answer.question.rule
    if not (rule and evaluation.design_info.has_classes):
        return ""
    sample, positive = answer.sample(name), question.cutoff_class(evaluation)
    if isinstance(rule, Top):
        context = RuleContext(sample.size, round(sample.class_sizes[positive]))
        return rule.missed(sample.table[:, positive].sum() / sample.repeats, context)
    if not isinstance(rule, Target):
        return ""
    about = replace(question, **question.about_class(evaluation, evaluation.classes[positive]))
    score, cutoff = score_sample(sample, about, rule.metric), sample.cut
    if isinstance(cutoff, Cutoff) and cutoff.context:
        # The rule aimed at the target, so other rows can fall short of it by chance. Even a target
        # of 100% leaves room for one row: the last, which did not help to choose its own cut-off.
        reached = rule.within_reach(cutoff.chosen_on.ranking(positive).sweep, cutoff.context)
        fewest = min(sample.class_sizes[positive], sample.size - sample.class_sizes[positive])
        met = reached and (rule.is_met_by(score.high) or (score.high or 0) > 1 - 1 / max(fewest, 2))
    else:
        met = rule.is_met_by(score.value)
    return "" if met else f"does not reach {rule.aim}"


def leaders_off_rule(answer: EvaluationAnswer, values: Mapping[str, float]) -> dict[str, str]:
    """The learners that take no place since they miss the rule's aim, with how they miss it.

    To miss a target is to gain on other metrics of the predicted classes, so no such learner is
    ranked by one. One without scores, or with a threshold of its own, may not fill a budget, and
    that counts against it only where it would lead.
    """
    evaluation, question, metric = answer.evaluation, answer.question, answer.metric
    if not (rule := question.rule) or len(values) < 2 or metric.needs != "labels":
        return {}
    own = metric is rule.metric
    own = own and question.focus_of(evaluation, metric) == question.cutoff_class(evaluation)
    if isinstance(rule, Target):
        exempt = own or metric is RANKS_ALL
        return {} if exempt else {name: miss for name in values if (miss := miss_of(answer, name))}
    misses = {name: miss_of(answer, name) if own else "" for name in values}
    best = max((values[name] for name in values if not misses[name]), default=np.inf)
    return {name: miss for name, miss in misses.items() if miss and values[name] >= best}


def tie_breaker(answer: EvaluationAnswer, name: str) -> float:
    """A small budget often holds equal hits. The model that orders all rows better then leads."""
    return answer.score(name, "auc").value or 0.0 if isinstance(answer.question.rule, Top) else 0.0


def budget_notices(cutoffs: Iterable[Cutoff]) -> Iterator[Notice]:
    """Once for all the models: that a budget which covers every row was judged at a smaller one."""
    for each in cutoffs:
        if isinstance(rule := each.rule, Top) and each.context and rule.covers(each.context.rows):
            rows = rule.out_of or each.context.rows
            text = (
                f"The budget covers all {rows:,} rows, so it cannot tell models apart. They are "
                f"judged on {each.aim} instead, as many as are {quote(each.label)}."
            )
            if not (rule.is_share or rule.out_of):
                text += (
                    " If it is for a larger file, give that file's size: under “Out of” on "
                    f"Decisions, or as in “{rule.for_file(10 * int(rule.size)).key}”."
                )
            yield Notice(text, "cutoff", setting="best_threshold", serious=True)
            return
