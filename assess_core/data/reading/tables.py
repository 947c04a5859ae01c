"""From columns of cells to a Table: the cleaning that every format shares."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from assess_core.data.cells import (
    LIKELY_GAPS,
    NUMBER_GAPS,
    SURE_GAPS,
    as_text,
    blank_rows,
    fingerprint,
    is_text,
    keep_rows,
    squeeze,
    unambiguous,
    without,
    without_number_gaps,
)
from assess_core.data.limits import check_shape
from assess_core.data.options import ReadOptions, choices_of
from assess_core.data.phrases import agree, count, listing, quote
from assess_core.data.reading.blocks import block_questions, filled_down
from assess_core.data.reading.categories import (
    is_free_text,
    merge_spellings,
    numbered_category_notice,
)
from assess_core.data.reading.dates import read_dates
from assess_core.data.reading.footers import drop_footer
from assess_core.data.reading.gaps import (
    find_codes,
    labelled_codes,
    marks_of,
    unknown_column_notices,
    without_codes,
    without_errors,
    without_marks,
)
from assess_core.data.reading.numerals import Numbers, read_numbers
from assess_core.data.reading.stages import RawTable, TypedColumn
from assess_core.data.reading.units import in_one_unit
from assess_core.data.table import Table
from assess_core.errors import AssessError, Notice

_LARGEST = float(np.finfo(np.float32).max)  # the trees work in single precision


def _name_columns(raw: RawTable, repeated_names: str | None) -> dict[str, int]:
    """The position of each column to keep, under a name of its own."""
    given = {
        position: squeeze(name) or f"column {position + 1}"
        for position, (name, cells) in enumerate(zip(raw.names, raw.columns, strict=True))
        if name.strip() or cells.null_count < len(cells)
    }
    repeated = [name for name, times in Counter(given.values()).items() if times > 1]
    if repeated and repeated_names is None:
        raise AssessError(
            f"More than one column is called {listing(repeated)}, so it isn't clear which is "
            "meant.",
            choices=choices_of("repeated_names"),
        )
    positions: dict[str, int] = {}
    taken, copies = set(given.values()), Counter(set(given.values()))
    for position, name in given.items():
        if name not in positions:
            positions[name] = position
        elif repeated_names == "number":
            numbered = name
            while numbered in taken:
                copies[name] += 1
                numbered = f"{name} ({copies[name]})"
            taken.add(numbered)
            positions[numbered] = position
    return positions


def as_numbers(name: str, numbers: Numbers, cells: pa.Array) -> TypedColumn:
    """A column of numbers, with its infinities turned into gaps."""
    values, notices = numbers.values, list(numbers.notices)
    infinite = np.abs(values) > _LARGEST
    if size := int(infinite.sum()):
        values = np.where(infinite, np.nan, values)
        text = (
            f"The column {quote(name)} has {count(size, 'value')} that {agree(size, 'is', 'are')} "
            f"infinite or too large to compute with, taken as {agree(size, 'a gap', 'gaps')}. "
            "If a division by zero is the cause, correct the file."
        )
        notices.append(Notice(text, "infinite", (name,)))
    written = None if numbers.plain else as_text(cells)
    return TypedColumn("number", pd.Series(values, copy=False), written, notices)


def as_measurements(
    name: str,
    numbers: Numbers,
    cells: pa.Array,
    options: ReadOptions,
    labels: Mapping[str, str] | None = None,
) -> TypedColumn:
    """A column of numbers in one unit, and without its codes for a gap."""
    column = as_numbers(name, numbers, cells)
    if numbers.units is not None:
        column = in_one_unit(name, column, numbers.units, options.units)
    if options.gap_codes == "keep":
        return column
    codes = {*labelled_codes(labels or {}), *find_codes(column.values.to_numpy())}
    return without_codes(name, column, cells, sorted(codes))


def _gap_marks(columns: Mapping[str, pa.Array], numbers: Mapping[str, Numbers]) -> pa.Array:
    """The usual marks for a gap, and those such as "-" that this file uses among its numbers."""
    used = set()
    for name, column in numbers.items():
        if not column.plain:
            used.update(columns[name].filter(np.isnan(column.values)).unique().to_pylist())
    return pa.array(sorted(SURE_GAPS | LIKELY_GAPS | (used & NUMBER_GAPS)))


def _as_words(name: str, cells: pa.Array, gaps: pa.Array, options: ReadOptions) -> TypedColumn:
    if is_free_text(cells):
        return TypedColumn("text", as_text(without(cells, gaps)))
    if pa.scalar("-") in gaps and pc.equal(cells, "+").true_count:  # then "-" is its opposite
        gaps = gaps.filter(pc.not_equal(gaps, "-"))
    known = without(cells, gaps)
    merged, notices = merge_spellings(name, known, letter_case=options.letter_case)
    written = as_text(merged).fillna(as_text(cells)) if known is not cells else None
    return TypedColumn("category", as_text(merged), written, notices)


def _typed_columns(
    named: Mapping[str, pa.Array], raw: RawTable, positions: Mapping[str, int], options: ReadOptions
) -> dict[str, TypedColumn]:
    undecided, numbered = {}, {}
    for name, cells in named.items():
        if is_text(cells) and positions[name] not in raw.declared:
            if notice := numbered_category_notice(name, cells):
                numbered[name] = notice
            else:
                undecided[name] = unambiguous(cells) if raw.is_exact(positions[name]) else cells
    numbers = read_numbers(
        undecided, decimal=options.decimal, separator=raw.separator, missing=options.missing
    )
    gaps, typed = _gap_marks(named, numbers), {}
    for name, cells in named.items():
        place, declared = positions[name], raw.declared.get(positions[name])
        if pa.types.is_timestamp(cells.type):
            typed[name] = TypedColumn("date", cells.to_pandas())
        elif declared in ("category", "text"):
            words = declared == "text" and is_free_text(cells, least_words=1.5)
            typed[name] = TypedColumn("text" if words else "category", as_text(cells))
        elif name in numbered:
            codes = as_text(without_number_gaps(cells))
            typed[name] = TypedColumn("category", codes, as_text(cells), [numbered[name]])
        elif name in numbers or not is_text(cells):
            found = numbers.get(name) or Numbers(np.asarray(cells), plain=True)
            rules = replace(options, gap_codes="keep") if place == raw.weight else options
            cells = undecided.get(name, cells)
            typed[name] = as_measurements(name, found, cells, rules, raw.value_labels.get(place))
        else:
            dates = read_dates(name, cells, options.date_order, insist=declared == "date")
            typed[name] = dates or _as_words(name, cells, gaps, options)
    return typed


def build_table(
    raw: RawTable, *, name: str, options: ReadOptions, source: bytes | None = None
) -> Table:
    """Name the columns, drop the rows that hold no data, and give each column its kind.

    `source` is the file's bytes, which are quicker to fingerprint than the columns.
    """
    positions = _name_columns(raw, options.repeated_names)
    columns = [raw.columns[position] for position in positions.values()]
    if columns:
        columns = keep_rows(columns, ~blank_rows(columns))
    if not columns or not len(columns[0]):
        raise AssessError("There are no rows of data. Check that this is the right file or sheet.")
    columns, footer_notices = drop_footer(columns, options.totals_row)
    check_shape(len(columns[0]), len(columns))
    notices = [*raw.notices, *footer_notices]
    notices += unknown_column_notices(options.missing, list(positions), columns)
    named = dict(zip(positions, columns, strict=True))
    filled = filled_down(named, options.fill_down)
    notices += [] if filled or options.fill_down == "none" else block_questions(named)
    for column, cells in (named | filled).items():
        known = without_marks(cells, marks_of(options.missing, column))
        named[column], error_notices = without_errors(column, known)
        notices += error_notices
    typed = _typed_columns(named, raw, positions, options)
    at = {place: column for column, place in positions.items()}
    notices += [notice for each in typed.values() for notice in each.notices]
    written = {column: t.written for column, t in typed.items() if t.written is not None}
    values = {column: t.values for column, t in typed.items()}
    contents = (
        [*values.values(), *written.values()]
        if source is None
        else [np.frombuffer(source, np.uint8)]
    )
    return Table(
        name=name,
        frame=pd.DataFrame(values),
        kinds={column: t.kind for column, t in typed.items()},
        fingerprint=fingerprint([*values, *written, options], contents),
        notices=tuple(notices),
        written=written,
        options=options,
        declared_target=None if raw.target is None else at.get(raw.target),
        declared_unused=tuple(c for place, c in at.items() if place in raw.unused),
        declared_labels=frozenset(
            c for place, c in at.items() if place in raw.declared and typed[c].kind == "category"
        ),
        declared_weight=None if raw.weight is None else at.get(raw.weight),
        units={column: t.unit for column, t in typed.items() if t.unit},
        gap_codes={column: t.codes for column, t in typed.items() if t.codes},
        value_labels={at[p]: labels for p, labels in raw.value_labels.items() if p in at},
        titles=tuple(raw.titles),
    )
