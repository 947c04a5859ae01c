"""A table whose columns declare their kind, so that it can be read as words or as numbers."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import partial, wraps
from typing import Any, ParamSpec

import pandas as pd

from assess_core.cache import cached_property
from assess_core.experiment.learners.learner import distinct_names

MOST_ROWS_LISTED = 1000  # on a page


@dataclass(frozen=True)
class CellKind:
    words: Callable[[Any], str]
    fields: tuple[str, ...] = ()  # of a cell, a spreadsheet column each; none for the cell itself


def _as_text(cell: Any) -> str:
    if pd.isna(cell):
        return ""
    return f"{cell:.10g}" if isinstance(cell, float) else str(cell)


TEXT = CellKind(_as_text)  # also for cells of the user's table, whatever their type


@dataclass(frozen=True)
class Column:
    title: str
    cells: Any  # a list or an array
    kind: CellKind = TEXT
    _: KW_ONLY
    sheet: tuple[str, ...] | None = (
        None  # its names in a spreadsheet, if not the title; () omits it
    )
    shown: bool = True  # False if it is for the spreadsheet alone
    # `cells` is one value for all rows, such as the learner. The text around a table gives that,
    # so it is shown only where tables are stacked.
    constant: bool = False
    of_part: bool = False  # in stacked tables, it has one value for each of them

    def sheet_columns(self) -> Iterator[tuple[str, Any]]:
        names = (self.title,) if self.sheet is None else self.sheet
        for name, field in zip(names, self.kind.fields or [""], strict=bool(names)):
            yield name, [getattr(cell, field) for cell in self.cells] if field else self.cells


def _frame(columns: Sequence[tuple[str, Any]]) -> pd.DataFrame:
    names = distinct_names(name for name, _ in columns)
    return pd.DataFrame({name: cells for name, (_, cells) in zip(names, columns, strict=True)})


@dataclass(frozen=True)
class ResultTable:
    """Its columns are made only when something draws or writes it."""

    make: Callable[[], Iterable[Column]]
    scrolls: bool = False  # a page shows it in a grid
    # If it shows one metric's scores side by side: the list of every metric's, for a spreadsheet.
    long_form: "ResultTable | None" = None
    whole: bool = False  # a report must not cut its rows
    title: str = ""  # for a caption, where the heading of its section would not do

    @cached_property
    def columns(self) -> list[Column]:
        made = list(self.make())
        rows = next(len(each.cells) for each in made if not each.constant)
        return [replace(c, cells=[c.cells] * rows) if c.constant else c for c in made]

    @property
    def row_count(self) -> int:
        return len(self.columns[0].cells)

    def scrolling(self) -> "ResultTable":
        return replace(self, scrolls=True)

    def titled(self, title: str) -> "ResultTable":
        return replace(self, title=title)

    def words(self, most_rows: int | None = None, *, keep_types: bool = False) -> pd.DataFrame:
        """Rounded for reading. `keep_types` leaves the user's cells alone, for a grid to sort."""

        def written(column: Column) -> Any:
            first = column.cells[:most_rows]
            if keep_types and column.kind is TEXT:
                return first
            return [column.kind.words(cell) for cell in first]

        return _frame([(c.title, written(c)) for c in self.columns if c.shown and not c.constant])

    def cells(self) -> pd.DataFrame:
        """At full precision, for Excel and CSV."""
        columns = (self.long_form or self).columns
        return _frame([each for column in columns for each in column.sheet_columns()])


_Arguments = ParamSpec("_Arguments")


def result_table(
    columns: Callable[_Arguments, Iterable[Column]],
) -> Callable[_Arguments, ResultTable]:
    """Turn a function that yields columns into one that returns their table."""

    @wraps(columns)
    def table(*arguments: _Arguments.args, **keywords: _Arguments.kwargs) -> ResultTable:
        return ResultTable(partial(columns, *arguments, **keywords))

    return table


def columns_of(frame: pd.DataFrame) -> list[Column]:
    return [Column(str(name), cells.array) for name, cells in frame.items()]


frame_table = result_table(columns_of)


@result_table
def stacked(tables: Iterable[ResultTable], *labels: Column) -> Iterator[Column]:
    """One below the other, with every column that any has. `labels` have a cell for each table."""
    declared: dict[str, Column] = {}
    frames = []
    for table in tables:
        keys = distinct_names(f"{each.title} {each.sheet}" for each in table.columns)
        own = dict(zip(keys, table.columns, strict=True))
        declared |= own
        frames.append(pd.DataFrame({key: each.cells for key, each in own.items()}))
    for label in labels:
        repeated = pd.Series(label.cells).repeat(list(map(len, frames)))
        yield replace(label, cells=repeated.array, of_part=True)
    for key, cells in pd.concat(frames, ignore_index=True).items():
        column = declared[str(key)]
        of_part = column.constant or column.of_part
        yield replace(column, cells=cells.array, constant=False, of_part=of_part)


@dataclass(frozen=True)
class Export:
    """A table to write to a file, not yet made. The user's own rows can come as a frame."""

    key: str
    title: str
    make: Callable[[], ResultTable | pd.DataFrame]
    rows: int = 0  # with `columns`, roughly; counted only where the table can be huge
    columns: int = 0
    confidence: float | None = None  # of its intervals, for a caption

    def frame(self) -> pd.DataFrame:
        made = self.make()
        return made.cells() if isinstance(made, ResultTable) else made

    def table(self) -> ResultTable:
        made = self.make()
        return made if isinstance(made, ResultTable) else frame_table(made)
