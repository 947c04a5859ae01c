"""The subgroups of a sheet of marks."""

from dataclasses import replace

from assess_core.errors import Notice
from assess_core.experiment.evaluation import MarkSheet
from assess_core.findings.answer import RowAnswer
from assess_core.findings.subgroups.subgroup import Subgroup, column_of, division_notices
from assess_core.findings.subgroups.values import divide


def subgroups_of(whole: RowAnswer, wanted: str) -> tuple[list[Subgroup], list[Notice]]:
    sheet = whole.result
    assert isinstance(sheet, MarkSheet)
    column = column_of(sheet, wanted)
    assert sheet.data is not None
    division, bare = divide(column, sheet.data[column]), replace(sheet, data=None)
    # Asked about one source itself, not about sources in general, its items are the trials.
    bare = replace(bare, groups=None) if column == sheet.recipe.group else bare
    question = replace(whole.question, by=(), test=None)
    parts = [
        replace(whole, sheet=bare.subset(division.codes == code), question=question, whole=whole)  # type: ignore[type-var]
        for code in range(len(division.labels))
    ]
    found = [Subgroup(column, *each) for each in zip(division.labels, parts, strict=True)]
    return found, division_notices(column, division.note)
