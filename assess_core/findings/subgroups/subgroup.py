"""The same question of each subgroup of the rows."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, islice
from typing import Any, TypeVar

from assess_core.cache import cached_property
from assess_core.data.phrases import count, listing, quote
from assess_core.data.reading.columns import lookup
from assess_core.data.roles import Dataset
from assess_core.errors import AssessError, Notice
from assess_core.experiment.evaluation import Evaluation, MarkSheet
from assess_core.findings import records, wording
from assess_core.findings.answer import RowAnswer
from assess_core.findings.inference.score_intervals import Score
from assess_core.findings.question import Question
from assess_core.findings.subgroups.differences import (
    Difference,
    Heterogeneity,
    SubgroupEstimate,
    differences_of,
)
from assess_core.findings.subgroups.values import FEWEST_ROWS, divide
from assess_core.findings.verdicts.verdict import Pair, Verdict, judge

ONE_DATA_SET = "Subgroups are of the rows of one data set. Ask for them one data set at a time."
_FEWEST_GROUPS = 3  # of related rows

Whole = TypeVar("Whole", bound=RowAnswer)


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
    findings: RowAnswer  # internal: its own verdicts do not allow for the other subgroups
    verdicts: tuple[Verdict, ...] = ()

    def __repr__(self) -> str:
        return f"<Subgroup {self.column} = {self.value}: {count(self.rows, self.findings.unit)}>"

    @property
    def rows(self) -> int:
        return self.findings.size

    def score(self, learner: str, metric: str | None = None) -> Score:
        """As `Findings.score`, on these rows."""
        return self.findings.score(learner, metric)

    def obstacle(self, learner: str) -> str:
        """Internal: why this learner's score here takes part in no verdict, if so."""
        found = self.findings
        if self.rows < FEWEST_ROWS:
            return f"Too small to judge: it has only {count(self.rows, found.unit)}."
        if 0 < found.groups < _FEWEST_GROUPS:
            groups = count(found.groups, "related group")
            return f"Too small to judge: its {found.unit}s are of only {groups}."
        return found.too_little(learner)

    @property
    def judged(self) -> bool:
        """Whether any score here rests on enough rows to take part in a verdict."""
        return not all(map(self.obstacle, self.findings.compared))

    @property
    def outcome(self) -> str:
        """Internal: how the best scorer here does against its rivals; empty if it has none."""
        best, noun = next(iter(self.findings.ranking), ""), self.findings.result.noun
        own = [v for v in self.verdicts if best in (v.a, v.b) and v.difference is not None]
        if not own:
            return ""
        rivals = f"the {len(own)} other {noun}s" if own[1:] else own[0].rival_of(best)
        if beaten := sum(verdict.winner == best for verdict in own):
            return f"{best} beats {rivals if beaten == len(own) else f'{beaten} of {rivals}'}"
        if all(verdict.outcome == "equivalent" for verdict in own):
            return f"{best} is practically equivalent to {rivals}"
        top = "best" if own[1:] else "better"
        return f"the {self.findings.unit}s do not show which {noun} is {top}"

    @property
    def note(self) -> str:
        why_not = "" if self.judged else self.obstacle(self.findings.compared[0])
        return wording.sentences(self.findings.remark, why_not)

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


def columns_of(result: Evaluation | MarkSheet) -> list[str]:
    """Those that subgroups may be asked by."""
    if result.data is None:
        return []
    target = [result.target] if isinstance(result, Evaluation) else []
    return list(dict.fromkeys([*result.data.columns, *target]))


def column_of(result: Evaluation | MarkSheet, wanted: str) -> str:
    if result.data is None:
        typed = not result.recipe.has_rows
        raise AssessError(
            "Typed counts have no columns, so they have no subgroups."
            if typed
            else f"The values of {quote(wanted)} were left out with the data. Run again, or open "
            "a study that includes its data, to see this.",
            setting="by",
        )
    if not lookup(wanted, columns_of(result)) and lookup(wanted, result.unsaved_columns):
        raise AssessError(
            f"The column {quote(wanted)} was left out of this study, since the saved result did "
            "not use it. Run again on the table. To keep the column in a study, add it on the "
            "Share page or with --keep-column.",
            setting="by",
        )
    # Before version 2 of the study file, a trained result kept its inputs alone.
    inputs_alone = isinstance(result, Evaluation) and tuple(result.data.columns) == result.features
    remedy = " If an older study left it out, run again to see this." if inputs_alone else ""
    return _column_among(columns_of(result), wanted, remedy)


def division_notices(column: str, note: str) -> list[Notice]:
    return [Notice(note, "subgroup_values", (column,))] if note else []


def check_before_run(dataset: Dataset, by: Sequence[str]) -> None:
    """Refuse a column that the table lacks or that makes no subgroups, before any fitting."""
    for wanted in by:
        column = _column_among([*dataset.frame.columns, dataset.target], wanted)
        if column != dataset.target:
            divide(column, dataset.frame[column], slice(dataset.test_start, None))


@dataclass(frozen=True, eq=False)
class Breakdown:
    """All that the question's `by` asks for. A column that makes no subgroups is an obstacle."""

    whole: RowAnswer
    unjudged: tuple[Subgroup, ...]
    notices: tuple[Notice, ...]
    obstacles: tuple[Notice, ...]

    @classmethod
    def of(
        cls, whole: Whole, divided: Callable[[Whole, str], tuple[list[Subgroup], list[Notice]]]
    ) -> "Breakdown":
        """`divided` gives the subgroups of one column."""
        found: dict[str, list[Subgroup]] = {}
        notices, obstacles = [], []
        for wanted in whole.question.by:
            try:
                subgroups, said = divided(whole, wanted)
            except AssessError as error:
                obstacles.append(Notice(str(error), "no_subgroups", (wanted,), "by"))
                continue
            if found.setdefault(subgroups[0].column, subgroups) is subgroups:
                notices += said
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
        return list(combinations(self.whole.compared, 2))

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
        names = [name for name in whole.compared if name in whole.ranking]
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


class Divided(RowAnswer):
    """An answer that can also be given in subgroups."""

    @property
    @abstractmethod
    def breakdown(self) -> Breakdown:
        """Internal: the subgroups, with their notices."""

    @property
    def subgroups(self) -> tuple[Subgroup, ...]:
        """Those of each column in the question's `by`."""
        return self.breakdown.subgroups

    @property
    def subgroup_differences(self) -> tuple[Difference, ...]:
        """Whether each score, and each gap, really differs between a column's subgroups."""
        return self.breakdown.differences

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | self.breakdown.to_dict()
