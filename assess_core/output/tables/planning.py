"""The rows that each aim of a planned study takes."""

from collections.abc import Iterator

from assess_core.findings.planning import SampleSize
from assess_core.output.tables.kinds import COUNT
from assess_core.output.tables.table import Column, result_table


@result_table
def criteria(size: SampleSize) -> Iterator[Column]:
    yield Column("For", list(size.criteria))
    yield Column("Rows", list(size.criteria.values()), COUNT)
