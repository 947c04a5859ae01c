"""Rows to be scored: kept as they were written, and read as the training table was."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from assess_core.data.cells import (
    LIKELY_GAPS,
    SURE_GAPS,
    as_series,
    is_text,
    lookup,
    number_text,
    squeeze,
    without_number_gaps,
)
from assess_core.data.checks.novelty import novelty_notices
from assess_core.data.fingerprints import as_arrow
from assess_core.data.model import Dataset
from assess_core.data.options import ReadOptions
from assess_core.data.phrases import agree, listing, quote
from assess_core.data.reading.columns import notices_about, text_of, with_types
from assess_core.data.reading.dates import shown_order
from assess_core.data.reading.footers import drop_footer
from assess_core.data.reading.gaps import marks_of, without_errors, without_marks
from assess_core.data.reading.numerals import Numbers, shown_decimal_mark
from assess_core.data.reading.stages import RawTable
from assess_core.data.reading.tables import as_numbers
from assess_core.data.roles.holdout import is_unnamed, respell
from assess_core.data.table import Kind, Table
from assess_core.errors import AssessError, Notice


@dataclass(frozen=True, eq=False)
class NewRows:
    name: str
    origin: Mapping[str, Any]  # as in `Source`
    cells: pd.DataFrame  # every column as text, under its name in the file
    inputs: pd.DataFrame  # typed like `Dataset.features`
    notices: tuple[Notice, ...]
    frame: pd.DataFrame | None = None  # if they came as a DataFrame


def options_like(training: Table, options: ReadOptions) -> ReadOptions:
    """A few rows cannot show whether they start with names or units, so training decides."""
    had_units = any(notice.kind == "units_row" for notice in training.notices)
    header = "no" if is_unnamed(training) else "yes"
    return replace(
        options,
        header=options.header or header,
        units_row=options.units_row or (None if had_units else "keep"),
        missing=options.missing or training.options.missing,
    )


def _text(cells: pa.Array) -> pd.Series:
    if is_text(cells):
        return as_series(cells)
    codes, values = pd.factorize(cells.to_pandas())
    texts = values.astype("str") if values.dtype.kind == "M" else map(number_text, values.tolist())
    return as_series(pa.array(list(texts), pa.string()).take(pa.array(codes, mask=codes < 0)))


def _rows(raw: RawTable, options: ReadOptions) -> tuple[list[pa.Array], list[Notice]]:
    """Every row gets a prediction, also an empty one and one that looks like a total."""
    if not raw.columns or not len(raw.columns[0]):
        raise AssessError("There are no rows to score. Check that this is the right file or sheet.")
    columns, size = raw.columns, len(raw.columns[0])
    body, footer = drop_footer(columns, options.totals_row)
    if options.totals_row == "drop":
        columns, size = body, len(body[0])
    if len(places := [place for place in raw.empty_rows if place < size]):
        rows = np.insert(np.arange(size), places, -1)
        columns = [cells.take(pa.array(rows, mask=rows < 0)) for cells in columns]
    notices = [
        replace(
            each,
            text=f"The end of the table ({listing(each.values)}) looks like totals or a footnote, "
            "but was scored like any row. If it is no data, choose to leave out the last row.",
        )
        for each in footer
    ]
    return columns, notices


def _names(raw: RawTable, training: Table, target: str) -> list[str]:
    """Two files without names are matched by position, with or without the class column."""
    if is_unnamed(training) and not any(raw.names):
        known = [n for n in training.kinds if n != target or len(raw.names) >= len(training.kinds)]
        if len(known) == len(raw.names):
            return known
        raise AssessError(
            f"It has {len(raw.names):,} columns without names, and the training file has "
            f"{len(training.kinds):,}. Give both the same columns, or a row of column names."
        )
    return [squeeze(name) or f"column {place}" for place, name in enumerate(raw.names, start=1)]


def _places(names: list[str], needed: list[str], training: Table) -> dict[str, int]:
    """Where each needed column stands. No column stands in for another of a like name."""
    places = {name: place for place, name in enumerate(names)}
    free = [name for name in places if name not in training.kinds]
    found = {name: name if name in places else lookup(name, free) for name in needed}
    if absent := [name for name, theirs in found.items() if theirs is None]:
        size = len(absent)
        raise AssessError(
            f"It has no {agree(size, 'column', 'columns')} {listing(absent)}, which the model "
            f"needs. Its columns are {listing(names, most=40)}. Add {agree(size, 'it', 'them')}, "
            f"or train without {agree(size, 'it', 'them')}."
        )
    repeated = {name for place, name in enumerate(names) if places[name] != place}
    if twice := [theirs for theirs in found.values() if theirs in repeated]:
        raise AssessError(
            f"More than one column is called {listing(twice)}, so it isn't clear which the model "
            "should read. Rename the others."
        )
    return {name: places[str(theirs)] for name, theirs in found.items()}


def _decimal_mark(table: Table) -> str | None:
    """A column of numbers has no text beside it if it was written with a plain decimal point."""
    numbers = {name for name, kind in table.kinds.items() if kind == "number"}
    if any((table.frame[name] % 1 > 0).any() for name in numbers - table.written.keys()):
        return "point"
    return shown_decimal_mark(as_arrow(table.written[n]) for n in numbers & table.written.keys())


def _settled(
    options: ReadOptions, cells: Mapping[str, pa.Array], kinds: Mapping[str, Kind], training: Table
) -> ReadOptions:
    """What the new rows leave open about numbers and dates is settled as it was in training."""
    numbers = [name for name in cells if kinds[name] == "number" and is_text(cells[name])]
    decimal = options.decimal or shown_decimal_mark(cells[name] for name in numbers)
    if numbers and not decimal:
        decimal = training.options.decimal or _decimal_mark(training)
    dates = (as_arrow(text_of(training, name)) for name in cells if kinds[name] == "date")
    order = options.date_order or training.options.date_order or shown_order(dates)
    return replace(options, decimal=decimal, date_order=order)


def _categories(values: pd.Series, name: str, training: Table, data: Dataset) -> pd.Series:
    """In the training file's spelling, and with its marks for a gap."""
    known, gaps = data.features[name], set(SURE_GAPS | LIKELY_GAPS)
    if training.kinds[name] == "category" and name in training.written:
        gaps |= set(training.written[name][training.frame[name].isna()].dropna())
    gaps -= set(known.dropna().unique())
    return respell(values.mask(values.isin(gaps)), known)


def _inputs(
    raw_cells: Mapping[str, pa.Array], training: Table, data: Dataset, options: ReadOptions
) -> tuple[pd.DataFrame, list[Notice]]:
    kinds = {name: data.kinds[name] for name in raw_cells}
    options = _settled(options, raw_cells, kinds, training)
    values, found, notices = {}, dict[str, Kind](), []
    for name, cells in raw_cells.items():
        cells, errors = without_errors(name, without_marks(cells, marks_of(options.missing, name)))
        notices += errors
        measured = kinds[name] in ("number", "date")
        if pa.types.is_floating(cells.type) and kinds[name] == "number":
            column = as_numbers(name, Numbers(np.asarray(cells), plain=True), cells)
            values[name], found[name] = column.values, "number"
            notices += column.notices
        else:
            cells = without_number_gaps(cells) if measured and is_text(cells) else cells
            values[name], found[name] = _text(cells), "category" if measured else kinds[name]
    table = Table("", pd.DataFrame(values), found, "", options=options)
    table = with_types(table, {name: kind for name, kind in kinds.items() if kind != found[name]})
    inputs = table.frame
    for name, kind in kinds.items():
        if kind == "category":
            inputs[name] = _categories(inputs[name], name, training, data)
    return inputs, [*notices, *notices_about(table, kinds)]


def make_new_rows(
    raw: RawTable,
    options: ReadOptions,
    training: Table,
    data: Dataset,
    needed: list[str],
    *,
    name: str,
    origin: Mapping[str, Any],
) -> NewRows:
    """`needed` are the inputs that the model reads, and `data` is what became of `training`."""
    columns, footer_notices = _rows(raw, options)
    names = _names(raw, training, data.target)
    places = _places(names, needed, training)
    inputs, input_notices = _inputs(
        {n: columns[p] for n, p in places.items()}, training, data, options
    )
    notices = [*raw.notices, *footer_notices, *input_notices]
    notices += novelty_notices(inputs, data.features, data.kinds)
    if data.target in names:
        text = f"The class column {quote(data.target)} was copied. The model did not see it."
        notices.append(Notice(text, "has_class", (data.target,)))
    cells = pd.DataFrame(dict(enumerate(map(_text, columns))))
    cells.columns = pd.Index(raw.names if any(raw.names) else names)
    return NewRows(name, origin, cells, inputs, tuple(notices))
