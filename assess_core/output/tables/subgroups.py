"""The tables of subgroups: their scores, four rates and verdicts, and whether they differ."""

from collections.abc import Iterator

from assess_core.findings.answer import EvaluationAnswer
from assess_core.findings.subgroups.subgroup import Breakdown, Subgroup
from assess_core.output.tables.kinds import (
    COUNT,
    ESTIMATE,
    NUMBER,
    P_VALUE,
    Measured,
    capitalised,
    deciding_p_kind,
)
from assess_core.output.tables.scores import every_score
from assess_core.output.tables.table import Column, ResultTable, result_table, stacked
from assess_core.output.tables.verdicts import pair_table
from assess_core.stats.metrics import METRICS

RATES = tuple(METRICS[key] for key in ("recall", "specificity", "precision", "npv"))


def all_of(breakdown: Breakdown) -> str:
    return f"All {breakdown.whole.unit}s"


def subgroup_labels(breakdown: Breakdown) -> list[Column]:
    return [
        Column("Column", [each.column for each in breakdown.subgroups]),
        Column("Subgroup", [each.value for each in breakdown.subgroups]),
        Column(
            f"{breakdown.whole.unit.title()}s", [each.rows for each in breakdown.subgroups], COUNT
        ),
    ]


def name_of(breakdown: Breakdown, subgroup: Subgroup) -> str:
    several = len(breakdown.columns) > 1
    return f"{subgroup.column}: {subgroup.value}" if several else subgroup.value


def _names(breakdown: Breakdown) -> list[str]:
    return [name_of(breakdown, each) for each in breakdown.subgroups]


@result_table
def rates(breakdown: Breakdown, name: str) -> Iterator[Column]:
    """One learner's sensitivity, specificity, PPV and NPV, in all the rows and in each subgroup."""
    whole, parts = breakdown.whole, breakdown.subgroups
    assert isinstance(whole, EvaluationAnswer)
    question, evaluation = whole.question, whole.evaluation
    lines, focus = [whole, *(e.findings for e in parts)], question.focus_of(evaluation, RATES[0])
    of_class = isinstance(focus, int)
    positive = evaluation.classes[whole.positive_index] if of_class else f"{focus} average"
    yield Column("Learner", name, constant=True)
    yield Column("Class", positive, constant=True)
    yield Column("Subgroup", [all_of(breakdown), *_names(breakdown)], sheet=())
    yield Column("Column", ["", *(each.column for each in parts)], shown=False)
    yield Column("Subgroup", [all_of(breakdown), *(each.value for each in parts)], shown=False)
    yield Column("Rows", [each.size for each in lines], COUNT)
    for metric in RATES:
        short = capitalised(metric.clinical_name or metric.title)
        title = short + (question.condition(evaluation, metric) if of_class else "")
        scores = [Measured.of(metric, each.score(name, metric.key)) for each in lines]
        yield Column(title, scores, ESTIMATE, sheet=(title, f"{short} low", f"{short} high"))
    yield Column("Confidence", question.confidence, constant=True, shown=False)


def by_subgroup(breakdown: Breakdown) -> ResultTable:
    whole, parts, labels = breakdown.whole, breakdown.subgroups, subgroup_labels(breakdown)

    def columns() -> Iterator[Column]:
        yield Column("Subgroup", _names(breakdown))
        yield labels[-1]
        for name in whole.ranking:
            scores = [Measured.of(whole.metric, each.score(name)) for each in parts]
            yield Column(name, scores, ESTIMATE)
        if any(notes := [each.note for each in parts]):
            yield Column("Note", notes)

    tables = [every_score(s.findings, Column("Caution", s.note, constant=True)) for s in parts]
    return ResultTable(columns, long_form=stacked(tables, *labels))


@result_table
def score_tests(breakdown: Breakdown) -> Iterator[Column]:
    """Whether each learner's score differs, by each column."""
    names, words = breakdown.whole.ranking, {"differs": "Yes", "undecided": "Not shown"}
    listed = [e for column in breakdown.columns for e in breakdown.score_differences(column, names)]
    yield Column(breakdown.whole.result.noun.title(), [each.a for each in listed])
    yield Column("By", [each.column for each in listed])
    yield Column("Does its score differ?", [words[each.outcome] for each in listed])
    yield Column(
        "Adjusted p", [each.p_adjusted for each in listed], deciding_p_kind(breakdown.whole)
    )


def pairs_by_subgroup(breakdown: Breakdown) -> ResultTable:
    tables = [pair_table(breakdown.whole, each.verdicts) for each in breakdown.subgroups]
    return stacked(tables, *subgroup_labels(breakdown))


@result_table
def subgroup_differences(breakdown: Breakdown) -> Iterator[Column]:
    listed = breakdown.differences
    yield Column("Column", [each.column for each in listed])
    yield Column("A", [each.a for each in listed])
    yield Column("B", [each.b for each in listed])
    yield Column("Subgroups", [each.subgroups for each in listed], COUNT)
    yield Column("Q", [each.statistic for each in listed], NUMBER)
    yield Column("p", [each.p_value for each in listed], P_VALUE)
    yield Column(
        "Adjusted p", [each.p_adjusted for each in listed], deciding_p_kind(breakdown.whole)
    )
    yield Column("Verdict", [each.outcome for each in listed])
    yield Column("In words", [each.text for each in listed], shown=False)
