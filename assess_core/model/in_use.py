"""The model in use: the one that the user chose, or else the recommended one."""

from dataclasses import replace

from assess_core.findings.answer import Answer
from assess_core.findings.cutoff_rules import Target
from assess_core.findings.cutoffs.misses import miss_of
from assess_core.findings.findings import Findings
from assess_core.findings.question import Question


def for_file(question: Question, rows: int) -> Question:
    """The same question, with any budget judged at its share of a file of so many rows."""
    rule = question.rule
    return replace(question, best_threshold=rule.for_file(rows).key) if rule else question


def default_learner(found: Answer) -> str:
    """The recommended one. Where none reaches a target, the one that comes nearest."""
    if found.best:
        return found.best
    rule = found.question.rule
    if isinstance(rule, Target) and rule.metric in found.metrics:
        found = found.asking(metric=rule.metric.key, test=None, margin=None)
    return (*found.ranking, found.result.evaluations[0].working[0].name)[0]


def warning_against(found: Answer, name: str) -> str:
    """What the findings hold against using this learner; empty if nothing."""
    made, rule, against = found.recommendation, found.question.rule, ""
    if isinstance(found, Findings) and found.contingency(name):
        unranked = name not in found.ranking
        against = miss_of(found, name) if isinstance(rule, Target) or unranked else ""
    if not against and made and name in made.ruled_out:
        against = f"is ruled out by the verdicts on {found.subject()}"
    if not against:
        return found.objection if made and made.learner == name else ""
    instead = f" {made.learner} is recommended." if made and made.learner != name else ""
    return f"{name} {against}.{instead}"
