"""The subgroups of an evaluation. They keep the models and the cut-offs of the whole."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import chi2_contingency

from assess_core.data.phrases import count, quote
from assess_core.errors import Notice
from assess_core.experiment.evaluation import Evaluation
from assess_core.findings.answer import EvaluationAnswer
from assess_core.findings.metrics.sample import validation_of
from assess_core.findings.subgroups.subgroup import Subgroup, column_of, division_notices
from assess_core.findings.subgroups.values import divide
from assess_core.stats.contingency import balanced_accuracy
from assess_core.stats.metric_kinds import CountMetric, RankMetric
from assess_core.stats.results import Bools

FEWEST_COUNTED = 5  # rows of the class, or the trials, that a score rests on
_CLASS_SHARES_P = 0.01  # the p-value below which the classes' shares are said to differ


class _Part(NamedTuple):
    value: str
    keep: Bools  # for each row of the whole
    evaluation: Evaluation


def _parts(evaluation: Evaluation, column: str) -> tuple[list[_Part], str]:
    """Each subgroup's value and predictions, and how the values were made."""
    assert evaluation.data is not None
    if column == evaluation.target:
        cells = pd.Series(np.array(evaluation.classes, dtype=object)[evaluation.truth])
    else:
        cells = evaluation.data[column]
    validated = np.flatnonzero(np.bincount(evaluation.rows))
    division = divide(column, cells, validated)
    codes = np.full(len(cells), -1)
    codes[validated] = division.codes
    bare = replace(evaluation, data=None)

    def part(value: str, keep: Bools) -> _Part:
        narrowed = bare.subset(keep)
        # Asked about one site itself, not about sites in general, its rows are the trials.
        if column == evaluation.recipe.group and narrowed.groups[1] == 1:
            narrowed = replace(narrowed, clusters=None)
        return _Part(value, keep, narrowed)

    return [part(label, codes == code) for code, label in enumerate(division.labels)], division.note


def _findings_on(whole: EvaluationAnswer, part: _Part) -> EvaluationAnswer:
    question = replace(whole.question, metric=whole.metric.key, by=(), test=None)
    within = whole.evaluation, part.keep
    found = replace(whole, evaluation=part.evaluation, question=question, part_of=within)  # type: ignore[type-var]
    # A test that was asked for may need every split, or groups that these rows do not form.
    every_split = part.evaluation.split_count == whole.evaluation.split_count
    offered = [test.key for test in found.offered_tests if every_split]
    asked = whole.question.test
    return found.asking(test=asked) if asked in offered else found


def _moves_with_classes(whole: EvaluationAnswer) -> bool:
    """Whether the score would change if one class became commoner, and nothing else changed."""
    metric, scoring = whole.metric, whole.question.scoring(whole.evaluation, whole.metric)
    if not isinstance(metric, CountMetric):
        return not (isinstance(metric, RankMetric) and metric.pairwise)
    of_one_class = metric.share and metric.share.same_rows and metric.per_class
    steady = of_one_class or metric.ratio_of or metric.formula is balanced_accuracy
    return (metric.per_class and scoring.focus == "micro") or not (steady or scoring.prevalence)


def _notices(whole: EvaluationAnswer, column: str, parts: Sequence[Evaluation]) -> Iterator[Notice]:
    evaluation = whole.evaluation
    if not evaluation.recipe.trained and column in [each.name for each in evaluation.learners]:
        text = f"The column {quote(column)} makes the subgroups, and is also read as a model."
        yield Notice(text, "subgroup_is_model", (column,), "exclude")
    table = np.array([part.class_sizes for part in parts]) / evaluation.groups[0]
    table = table[:, table.any(0)]
    matters = column != evaluation.target and _moves_with_classes(whole)
    if matters and chi2_contingency(table).pvalue < _CLASS_SHARES_P:
        text = (
            f"The classes are mixed differently from one {quote(column)} to the next. That alone "
            f"can move the {whole.metric.noun}."
        )
        yield Notice(text, "subgroup_classes", (column,), "metric")


def subgroups_of(whole: EvaluationAnswer, wanted: str) -> tuple[list[Subgroup], list[Notice]]:
    evaluation = whole.evaluation
    column, slot = column_of(evaluation, wanted), ("subgroups", whole.question.by.index(wanted))
    parts, note = validation_of(evaluation).cache.get(
        slot, column, lambda: _parts(evaluation, column)
    )
    found = [Subgroup(column, part.value, _findings_on(whole, part)) for part in parts]
    mixed = _notices(whole, column, [part.evaluation for part in parts])
    return found, [*division_notices(column, note), *mixed]


def too_little(found: EvaluationAnswer, learner: str) -> str:
    """Why a score rests on too few rows of some class, if it does."""
    if learner not in found.ranking:
        return found.score(learner).note or f"{learner} misses the rule for the cut-offs."
    counted = found.estimate(learner).counted_rows
    if counted < FEWEST_COUNTED:
        rests = f"rests on only {count(counted, 'row')}" if counted else "needs another class"
        return f"Too small to judge: its {found.metric.noun} {rests}."
    return ""
