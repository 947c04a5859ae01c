"""The tables of subgroups: their scores, their verdicts, and whether they differ."""

from collections.abc import Iterator

from assess_core.findings.subgroups.subgroup import Breakdown, Subgroup
from assess_core.output.tables.kinds import COUNT, ESTIMATE, NUMBER, P_VALUE, Measured
from assess_core.output.tables.scores import every_score
from assess_core.output.tables.table import Column, ResultTable, result_table, stacked
from assess_core.output.tables.verdicts import pair_table


def subgroup_labels(breakdown: Breakdown) -> list[Column]:
    return [
        Column("Column", [each.column for each in breakdown.subgroups]),
        Column("Subgroup", [each.value for each in breakdown.subgroups]),
        Column("Rows", [each.rows for each in breakdown.subgroups], COUNT),
    ]


def _subgroup_verdict(subgroup: Subgroup) -> str:
    outcome = f"{subgroup.outcome}." if subgroup.outcome and subgroup.judged else ""
    return f"{outcome} {subgroup.note}".strip()


def by_subgroup(breakdown: Breakdown) -> ResultTable:
    whole, parts, labels = breakdown.whole, breakdown.subgroups, subgroup_labels(breakdown)

    def columns() -> Iterator[Column]:
        yield from labels
        for name in whole.ranking:
            scores = [Measured.of(whole.metric, each.score(name)) for each in parts]
            yield Column(name, scores, ESTIMATE)
        yield Column("Verdict", list(map(_subgroup_verdict, parts)))

    tables = [every_score(s.findings, Column("Caution", s.note, constant=True)) for s in parts]
    return ResultTable(columns, long_form=stacked(tables, *labels))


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
    yield Column("Adjusted p", [each.p_adjusted for each in listed], P_VALUE)
    yield Column("Verdict", [each.outcome for each in listed])
    yield Column("In words", [each.text for each in listed], shown=False)
