"""From the lines of a table of marks to one mark for each item and model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from assess_core.data import column_names
from assess_core.data.cells import lookup
from assess_core.data.limits import check_shape
from assess_core.data.marks import names
from assess_core.data.marks.layout import Lines
from assess_core.data.marks.roles import MOST_MODELS, MarkLayout
from assess_core.data.phrases import quote
from assess_core.data.reading.columns import codes_of, text_of, with_codes_as_text
from assess_core.data.table import Codes
from assess_core.errors import AssessError

Floats = NDArray[np.float64]
_MOST_QUOTED = 12  # models whose answers stand beside the items


@dataclass(frozen=True, eq=False)
class Grid:
    """Where each cell of marks belongs among the items and the models."""

    models: tuple[str, ...]
    item_of: Codes  # for each line, as is the next
    stack_of: Codes
    column_models: list[Codes]  # for each column of marks, the model of each stack

    @classmethod
    def of(cls, lines: Lines, layout: MarkLayout, item_of: Codes) -> "Grid":
        stack_of = codes_of(lines.codes(*layout.model_columns))
        first = np.unique(stack_of, return_index=True)[1]
        parts = [text_of(lines.table, name).take(first) for name in layout.model_columns]
        stacks = [" · ".join(each) for each in zip(*parts, strict=True)] or [""]
        own = list(map(names.without_try, layout.marks))
        own = own if 1 < len(set(own)) < len(own) and all(own) else list(layout.marks)
        titles = [
            [f"{stack}: {name}" if stack and own[1:] else stack or name for stack in stacks]
            for name in own
        ]
        codes, models = pd.factorize(np.array(titles, dtype=object).ravel())
        if len(models) > MOST_MODELS:
            raise AssessError(
                f"The table has the marks of {len(models):,} models, and the limit is "
                f"{MOST_MODELS}. Choose some of them.",
                setting="models",
            )
        check_shape(int(item_of.max()) + 1, len(models))
        return cls(tuple(models), item_of, stack_of, list(codes.reshape(len(own), -1)))

    @property
    def shape(self) -> tuple[int, int]:
        return int(self.item_of.max()) + 1, len(self.models)

    @property
    def first_lines(self) -> Codes:
        return np.unique(self.item_of, return_index=True)[1]

    def _cells(self) -> Codes:
        return np.concatenate(
            [self.item_of * len(self.models) + own[self.stack_of] for own in self.column_models]
        )

    def sums(self, columns: Sequence[Floats]) -> Floats:
        """By item and model, given some numbers for each column of marks."""
        size = self.shape[0] * self.shape[1]
        sums = np.bincount(self._cells(), np.concatenate(columns), size)
        return np.asarray(sums, float).reshape(self.shape)

    def means(self, columns: Sequence[Floats]) -> tuple[Floats, Codes]:
        """NaN where nothing is known, and how many tries each mean is of."""
        tries = self.sums([~np.isnan(each) for each in columns])
        sums = self.sums([np.nan_to_num(each) for each in columns])
        return sums / np.where(tries, tries, np.nan), tries.astype(np.intp)

    def variances(self, columns: Sequence[Floats], means: Floats, tries: Codes) -> Floats:
        """Of the tries of each item."""
        squares = [
            np.nan_to_num(values - means[self.item_of, own[self.stack_of]]) ** 2
            for values, own in zip(columns, self.column_models, strict=True)
        ]
        return self.sums(squares) / np.where(tries > 1, tries - 1, np.nan)


def _answers(grid: Grid, name: str, cells: pd.Series) -> Iterator[tuple[str, pd.Series]]:
    """Each model's first answer to each item."""
    for place, model in enumerate(grid.column_models[0]):
        own = np.flatnonzero(grid.stack_of == place)
        items, first = np.unique(grid.item_of[own], return_index=True)
        said = cells.take(own[first]).set_axis(items).reindex(range(grid.shape[0]))
        yield f"{grid.models[model]}: {name}", said


def item_columns(lines: Lines, layout: MarkLayout, grid: Grid) -> pd.DataFrame:
    """The columns that have one value for each item, and what each model answered."""
    table, first = lines.table, grid.first_lines
    used = {*layout.marks, *layout.costs, *layout.model_columns, layout.tries}
    others = [name for name in table.kinds if name not in used]
    frame = with_codes_as_text(table, others, table.written.keys() & {*layout.item_keys})
    if len(first) == len(frame):
        return frame[others]
    found = {}
    for name in others:
        codes, filled = codes_of(frame[name]), first.copy()
        known = np.flatnonzero(codes >= 0)[::-1]  # only one of several files may have the column
        filled[grid.item_of[known]] = known
        if (codes[filled][grid.item_of[known]] == codes[known]).all():
            found[name] = frame[name].take(filled).reset_index(drop=True)
        elif column_names.says(name, column_names.ANSWER) and len(grid.models) <= _MOST_QUOTED:
            found |= dict(_answers(grid, name, frame[name]))
    if layout.group and lookup(layout.group, found) is None:
        raise AssessError(
            f"The column {quote(layout.group)} has more than one value for an item, so it can't "
            "say which items are related. Choose another column.",
            setting="group",
        )
    return pd.DataFrame(found, pd.RangeIndex(len(first)))
