"""The same question of each subgroup of the rows, with the models and cut-offs of the whole."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, islice
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import chi2_contingency

from assess_core.cache import cached_property
from assess_core.data.phrases import count, listing, quote
from assess_core.data.reading.columns import lookup
from assess_core.data.roles import Dataset
from assess_core.errors import AssessError, Notice
from assess_core.experiment.evaluation import Evaluation
from assess_core.findings import records
from assess_core.findings.answer import EvaluationAnswer
from assess_core.findings.inference.score_intervals import Score
from assess_core.findings.metrics.sample import validation_of
from assess_core.findings.question import Question
from assess_core.findings.subgroups.differences import (
    Difference,
    Heterogeneity,
    SubgroupEstimate,
    differences_of,
)
from assess_core.findings.subgroups.values import FEWEST_ROWS, divide
from assess_core.findings.verdicts.verdict import Pair, Verdict, judge
from assess_core.stats.contingency import balanced_accuracy
from assess_core.stats.metric_kinds import CountMetric, RankMetric
from assess_core.stats.results import Bools

ONE_DATA_SET = "Subgroups are of the rows of one data set. Ask for them one data set at a time."
_FEWEST_COUNTED = 5  # rows of the class, or the trials, that a score rests on
_FEWEST_GROUPS = 3  # of related rows
_CLASS_SHARES_P = 0.01  # the p-value below which the classes' shares are said to differ


@dataclass(frozen=True, eq=False, repr=False)
class Subgroup:
    """The rows that share a value, or a band of values, in one column.

    Attributes
    ----------
    column, value : str
    rows : int
        How many of its rows were validated.
    verdicts : tuple of Verdict
        As for the whole, with p-values adjusted for the pairs of all the subgroups together.
    note : str
        Whether it is too small to judge, or has one class only.
    """

    column: str
    value: str
    findings: EvaluationAnswer  # internal: its own verdicts do not allow for the other subgroups
    verdicts: tuple[Verdict, ...] = ()

    def __repr__(self) -> str:
        return f"<Subgroup {self.column} = {self.value}: {count(self.rows, 'row')}>"

    @property
    def rows(self) -> int:
        return self.findings.evaluation.validated_rows

    def score(self, learner: str, metric: str | None = None) -> Score:
        """As `Findings.score`, on these rows."""
        return self.findings.score(learner, metric)

    def obstacle(self, learner: str) -> str:
        """Internal: why this learner's score here takes part in no verdict, if so."""
        found = self.findings
        size, groups = found.evaluation.groups
        if self.rows < FEWEST_ROWS:
            return f"Too small to judge: it has only {count(self.rows, 'row')}."
        if size > 1 and groups < _FEWEST_GROUPS:
            return f"Too small to judge: its rows are of only {count(groups, 'related group')}."
        if learner not in found.ranking:
            return self.score(learner).note or f"{learner} misses the rule for the cut-offs."
        estimate = found.estimate(learner)
        sizes = estimate.sample.class_sizes
        if estimate.proportion:
            counted = estimate.proportion[1]
        elif found.metric.row_mean:
            counted = sizes.sum()
        else:
            counted = min(estimate.minority_rows, sizes.sum() - sizes.max())
        if round(counted) < _FEWEST_COUNTED:
            rests = f"rests on only {count(counted, 'row')}" if counted else "needs another class"
            return f"Too small to judge: its {found.metric.noun} {rests}."
        return ""

    @property
    def judged(self) -> bool:
        """Whether any score here rests on enough rows to take part in a verdict."""
        return not all(self.obstacle(each.name) for each in self.findings.evaluation.working)

    @property
    def outcome(self) -> str:
        """Internal: how the best scorer here does against its rivals; empty if it has none."""
        best, noun = next(iter(self.findings.ranking), ""), self.findings.evaluation.noun
        own = [v for v in self.verdicts if best in (v.a, v.b) and v.difference is not None]
        if not own:
            return ""
        rivals = f"the {len(own)} other {noun}s" if own[1:] else own[0].rival_of(best)
        if beaten := sum(verdict.winner == best for verdict in own):
            return f"{best} beats {rivals if beaten == len(own) else f'{beaten} of {rivals}'}"
        if all(verdict.outcome == "equivalent" for verdict in own):
            return f"{best} is practically equivalent to {rivals}"
        return f"the rows do not show which {noun} is {'best' if own[1:] else 'better'}"

    @property
    def note(self) -> str:
        evaluation = self.findings.evaluation
        present, notes = np.flatnonzero(evaluation.class_sizes), []
        if len(present) == 1:
            notes.append(f"Every row is of one class, {quote(evaluation.classes[present[0]])}.")
        if not self.judged:
            notes.append(self.obstacle(evaluation.working[0].name))
        return " ".join(notes)

    def pair(self, a: str, b: str) -> Pair:
        """Internal: the test of a gap, before any adjustment."""
        if obstacle := self.obstacle(a) or self.obstacle(b):
            return Pair(a, b, obstacle=obstacle)
        return next(each for each in self.findings.pairs if (each.a, each.b) == (a, b))

    def by_default_methods(self) -> "Subgroup":
        """Internal: with the intervals whose coverage is known, at the usual confidence."""
        usual = self.findings.asking(confidence=Question.confidence, test=None, interval=None)
        return self if usual.question == self.findings.question else replace(self, findings=usual)

    def point(self, a: str, b: str | None) -> SubgroupEstimate | None:
        """Internal: a's score, or its gap to b, if that can be judged."""
        if b is None:
            if self.obstacle(a):
                return None
            score = self.score(a)
            assert score.value is not None and score.low is not None and score.high is not None
            found = SubgroupEstimate(score.value, score.low, score.high, self.value)
        else:
            pair = self.pair(a, b)
            if pair.gap is None or pair.gap.no_winner_because:
                return None
            gap = pair.gap.result
            found = SubgroupEstimate(gap.estimate, gap.low, gap.high, self.value)
        return found if found.high > found.low else None

    def to_dict(self) -> dict[str, Any]:
        """As the command's JSON lists it."""
        return {
            "column": self.column,
            "value": self.value,
            "rows": self.rows,
            "note": self.note,
            "learners": self.findings.learner_records(),
            "verdicts": list(map(self.findings.verdict_record, self.verdicts)),
        }


def _column_among(names: Sequence[str], wanted: str, remedy: str = "") -> str:
    if found := lookup(wanted, names):
        return found
    raise AssessError(
        f"There is no column {quote(wanted)} to make subgroups of. The columns are "
        f"{listing(names, most=40)}.{remedy}",
        setting="by",
    )


def columns_of(evaluation: Evaluation) -> list[str]:
    """Those that subgroups may be asked by."""
    if evaluation.data is None:
        return []
    return list(dict.fromkeys([*evaluation.data.columns, evaluation.target]))


def _column(evaluation: Evaluation, wanted: str) -> str:
    if evaluation.data is None:
        typed = not evaluation.recipe.has_rows
        raise AssessError(
            "Typed counts have no columns, so they have no subgroups."
            if typed
            else f"The values of {quote(wanted)} were left out with the data. Run again, or open "
            "a study that includes its data, to see this.",
            setting="by",
        )
    if not lookup(wanted, columns_of(evaluation)) and lookup(wanted, evaluation.unsaved_columns):
        raise AssessError(
            f"The column {quote(wanted)} was left out of this study, since the saved result did "
            "not use it. Run again on the table. To keep the column in a study, add it on the "
            "Share page or with --keep-column.",
            setting="by",
        )
    # Before version 2 of the study file, a trained result kept its inputs alone.
    inputs_alone = tuple(evaluation.data.columns) == evaluation.features
    remedy = " If an older study left it out, run again to see this." if inputs_alone else ""
    return _column_among(columns_of(evaluation), wanted, remedy)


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


def check_before_run(dataset: Dataset, by: Sequence[str]) -> None:
    """Refuse a column that the table lacks or that makes no subgroups, before any fitting."""
    for wanted in by:
        column = _column_among([*dataset.frame.columns, dataset.target], wanted)
        if column != dataset.target:
            divide(column, dataset.frame[column], slice(dataset.test_start, None))


@dataclass(frozen=True, eq=False)
class Breakdown:
    """All that the question's `by` asks for. A column that makes no subgroups is an obstacle."""

    whole: EvaluationAnswer
    unjudged: tuple[Subgroup, ...]
    notices: tuple[Notice, ...]
    obstacles: tuple[Notice, ...]

    @classmethod
    def of(cls, whole: EvaluationAnswer) -> "Breakdown":
        evaluation, cache = whole.evaluation, validation_of(whole.evaluation).cache
        found: dict[str, list[Subgroup]] = {}
        notices, obstacles = [], []
        for place, wanted in enumerate(whole.question.by):
            try:
                if (column := _column(evaluation, wanted)) in found:
                    continue
                parts, note = cache.get(
                    ("subgroups", place), column, lambda: _parts(evaluation, column)
                )
                found[column] = [Subgroup(column, p.value, _findings_on(whole, p)) for p in parts]
            except AssessError as error:
                obstacles.append(Notice(str(error), "no_subgroups", (wanted,), "by"))
                continue
            if note:
                notices.append(Notice(note, "subgroup_values", (column,)))
            notices += _notices(whole, column, [part.evaluation for part in parts])
        every = tuple(each for subgroups in found.values() for each in subgroups)
        return cls(whole, every, tuple(notices), tuple(obstacles))

    def check(self) -> None:
        for obstacle in self.obstacles:
            raise AssessError(obstacle.text, setting="by")

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(each.column for each in self.unjudged))

    @property
    def pairs(self) -> list[tuple[str, str]]:
        return list(combinations((each.name for each in self.whole.evaluation.working), 2))

    @cached_property
    def subgroups(self) -> tuple[Subgroup, ...]:
        """Their verdicts are adjusted as one family, or chance alone would decide some."""
        pairs = self.pairs
        tested = [each.pair(*pair) for each in self.unjudged for pair in pairs]
        family = self.whole.family
        verdicts = iter(judge(tested, replace(family, unit=f"{family.unit} in all")))
        return tuple(
            replace(each, verdicts=tuple(islice(verdicts, len(pairs)))) for each in self.unjudged
        )

    @cached_property
    def differences(self) -> tuple[Difference, ...]:
        """For each column: each learner that has a score, and each pair of those."""
        whole, compared = self.whole, []
        names = [each.name for each in whole.evaluation.working if each.name in whole.ranking]
        subjects = [*((name, None) for name in names), *combinations(names, 2)]
        for column in self.columns:
            members = [each.by_default_methods() for each in self.unjudged if each.column == column]
            for a, b in subjects:
                found = [(each.value, each.point(a, b)) for each in members]
                points = [point for _, point in found if point]
                left_out = tuple(value for value, point in found if not point)
                compared.append(Heterogeneity(column, a, b, points, left_out))
        return differences_of(whole, compared)

    def score_differences(self, column: str, names: Sequence[str]) -> list[Difference]:
        """Whether the score of each of these learners differs by a column."""
        found = {e.a: e for e in self.differences if e.column == column and e.b is None}
        return [found[name] for name in names]

    def unnamed(self) -> "Breakdown":
        """The same numbers, with no value of the data."""
        places = {column: iter(range(1, len(self.unjudged) + 1)) for column in self.columns}
        hidden = (replace(e, value=f"subgroup {next(places[e.column])}") for e in self.unjudged)
        text = (
            "The subgroups are numbered here, because their values are part of the data. Include "
            "the data to name them."
        )
        said = [Notice(text, "subgroups_unnamed", tuple(places))] if places else []
        return replace(self, unjudged=tuple(hidden), notices=(*said, *self.notices))

    def to_dict(self) -> dict[str, Any]:
        return {
            "subgroups": [each.to_dict() for each in self.subgroups],
            "subgroup_differences": [each.to_dict() for each in self.differences],
            "subgroup_notices": list(map(records.notice_record, self.obstacles + self.notices)),
        }
