"""Rows to be scored: kept as they were written, and read as the training table was."""

from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from operator import methodcaller
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from assess_core.cache import Cache
from assess_core.data.cells import as_text, is_text, keep_rows, lookup, squeeze, unambiguous
from assess_core.data.checks.novelty import check_likeness, novelty_notices
from assess_core.data.limits import MAX_ROWS
from assess_core.data.matching import find_names, is_unnamed, read_like, unsettled
from assess_core.data.options import ReadOptions
from assess_core.data.phrases import agree, count, listing, quote
from assess_core.data.profile import TableProfile
from assess_core.data.reading.blocks import filled_down
from assess_core.data.reading.columns import codes_of
from assess_core.data.reading.files import read_cells
from assess_core.data.reading.footers import drop_footer, is_summary, subtotal_rows
from assess_core.data.reading.frames import read_frame
from assess_core.data.reading.stages import RawTable
from assess_core.errors import AssessError, Choice, Notice
from assess_core.experiment.plan import MOST_SCORES, Plan
from assess_core.experiment.sources import Data, Source, TableOrigin, as_source, is_bundled
from assess_core.model.columns import InputColumns
from assess_core.model.outcomes import Outcomes, read_outcomes, read_truth
from assess_core.stats.results import Ints


@dataclass(frozen=True, eq=False)
class NewRows:
    name: str
    origin: TableOrigin
    columns: InputColumns  # by which they were read
    cells: pd.DataFrame  # every row and column as text, under its name in the file
    scored: NDArray[np.bool_]  # which of those rows are data, unlike a row of totals
    inputs: pd.DataFrame  # of the scored rows, typed like `Dataset.features`
    notices: tuple[Notice, ...]
    stored: Mapping[int, pa.Array]  # the same rows with their types, where the file has any
    cases: Ints  # positions among the inputs, each as often as a count column says
    groups: Ints | None  # of the inputs, if the file has the column that grouped the training rows
    outcomes: Outcomes | None
    frame: pd.DataFrame | None = None  # if they came as a DataFrame


def _options_like(training: TableProfile, options: ReadOptions) -> ReadOptions:
    """A few rows cannot show whether they start with names or units, so training decides."""
    # In a single column of numbers, a word in the first row is as likely to be a typing error.
    numbers = sum(each.kind == "number" for each in training.columns.values())
    second_row = training.second_header_row or numbers > 1
    header = "no" if is_unnamed(training.names) else "yes"
    return replace(
        options,
        header=options.header or header,
        units_row=options.units_row or (None if second_row else "keep"),
        missing=options.missing or training.options.missing,
    )


def _rows(raw: RawTable, options: ReadOptions) -> Callable[[pa.Array], pa.Array]:
    """What gives a column the rows that come back, the empty ones among them."""
    if not raw.columns or not len(raw.columns[0]):
        raise AssessError("There are no rows to score. Check that this is the right file or sheet.")
    columns = drop_footer(raw.columns, "drop")[0] if options.totals_row == "drop" else raw.columns
    size = len(columns[0])
    if not (places := [place for place in raw.empty_rows if place < size]):
        return lambda cells: cells[:size]
    rows = np.insert(np.arange(size), places, -1)
    return methodcaller("take", pa.array(rows, mask=rows < 0))


def _totals(
    columns: list[pa.Array], places: Mapping[str, int], training: TableProfile, options: ReadOptions
) -> NDArray[np.bool_]:
    """Which rows sum up or annotate the others."""
    if options.totals_row == "keep":
        return np.zeros(len(columns[0]), dtype=bool)
    totals = subtotal_rows(columns)
    if options.totals_row is None:
        totals[len(drop_footer(columns, None)[0][0]) :] = True
    for name, place in places.items():
        if totals.any():  # "average" may be a grade
            grades = filter(is_summary, training.columns[name].categories)
            totals &= ~as_text(columns[place]).isin(list(grades)).to_numpy()
    return totals if not totals.all() else ~totals


def _totals_notices(left_out: pd.DataFrame) -> list[Notice]:
    size = len(left_out)
    shown = tuple(", ".join(row.dropna().iloc[:4]) for _, row in left_out.head(3).iterrows())
    text = (
        f"{count(size, 'row')} of totals or notes ({listing(shown)}) "
        f"{agree(size, 'was', 'were')} not scored."
    )
    undo = Choice("Score every row", {"totals_row": "keep"})
    return [Notice(text, "totals_row", values=shown, choices=(undo,))] if size else []


def _names(raw: RawTable, training: TableProfile, target: str) -> list[str]:
    """Two files without names are matched by position, with or without the class column."""
    if is_unnamed(training.names) and not any(raw.names):
        known = [n for n in training.names if n != target or len(raw.names) >= len(training.names)]
        if len(known) == len(raw.names):
            return known
        raise AssessError(
            f"It has {len(raw.names):,} columns without names, and the training file has "
            f"{len(training.names):,}. Give both the same columns, or a row of column names."
        )
    return [squeeze(name) or f"column {place}" for place, name in enumerate(raw.names, start=1)]


def _places(names: list[str], training: TableProfile) -> dict[str, int]:
    """Where each needed column stands."""
    found, times = find_names(names, training.columns, training.names, subject="It"), Counter(names)
    if twice := [theirs for theirs in found.values() if times[theirs] > 1]:
        raise AssessError(
            f"More than one column is called {listing(twice)}, so it isn't clear which the model "
            "should read. Rename the others."
        )
    places = {name: place for place, name in enumerate(names)}
    return {name: places[theirs] for name, theirs in found.items()}


def _cases(name: str, counts: pd.Series) -> Ints:
    """A column without any count is as good as none."""
    grouped = counts.str.fullmatch(r"\d{1,3}([^\d]\d{3})+")
    digits = counts.mask(grouped, counts.str.replace(r"\D", "", regex=True))
    times = (
        pd.to_numeric(digits, errors="coerce")
        .mask(counts.isna(), int(counts.isna().all()))
        .to_numpy(float)
    )
    if not ((times >= 0).all() and 1 <= times.sum() <= MAX_ROWS and not (times % 1).any()):
        raise AssessError(
            f"The column {quote(name)} says how many cases each row stands for, so it needs whole "
            f"numbers that add up to at most {MAX_ROWS:,}. Correct it, or remove it."
        )
    return np.repeat(np.arange(len(times)), times.astype(np.intp))


def _groups(names: pd.Series) -> Ints:
    """A row without a name is a group of its own."""
    codes = codes_of(names)
    return np.where(codes < 0, codes.max() + np.cumsum(codes < 0), codes)


def _new_rows(
    raw: RawTable, options: ReadOptions, known: InputColumns, name: str, origin: TableOrigin
) -> NewRows:
    training = known.profile
    rows_of, names = _rows(raw, options), _names(raw, training, known.target)
    columns = list(map(rows_of, raw.columns))
    places = _places(names, training)
    cells = pd.DataFrame(dict(enumerate(map(as_text, columns))))
    cells.columns = pd.Index(raw.names if any(raw.names) else names)
    totals = _totals(columns, places, training, options)
    given = dict(
        zip(places, keep_rows([columns[p] for p in places.values()], ~totals), strict=True)
    )
    given |= filled_down(given, options.fill_down)
    for column, place in places.items():
        if raw.is_exact(place) and known.kinds[column] == "number" and is_text(given[column]):
            given[column] = unambiguous(given[column])
    labels = {column: raw.value_labels.get(place, {}) for column, place in places.items()}
    read = read_like(training, given, labels, options)
    check_likeness(read.frame[unsettled(read, options)], training)
    notices = [*raw.notices, *_totals_notices(cells[totals]), *read.notices]
    notices += novelty_notices(read.frame, training)
    beside = {
        name: cells.iloc[:, place][~totals].reset_index(drop=True)
        for place, name in enumerate(names)
        if place not in places.values()
    }
    beside |= {name: read.frame[name] for name in places if known.kinds[name] == "date"}
    free = [each for each in beside if each not in training.names]  # none stands in for another
    target, group, counts = (
        each and (each if each in beside else lookup(each, free))
        for each in (known.target, known.group, known.count)
    )
    outcomes = None
    if target:
        meanings = raw.value_labels.get(names.index(target), {})
        truth, said = read_truth(beside.pop(target), known, meanings)
        notices += said
        if truth is not None:
            order = options.date_order or training.options.date_order
            outcomes, said = read_outcomes(truth, beside, order)
            notices += said
    return NewRows(
        name,
        origin,
        known,
        cells,
        ~totals,
        read.frame,
        tuple(notices),
        {place: rows_of(each) for place, each in raw.stored.items()},
        _cases(counts, beside[counts]) if counts else np.arange(len(read.frame)),
        _groups(beside[group]) if group else None,
        outcomes,
    )


def _read_cells(new: str | Path | bytes, needed: list[str], options: ReadOptions) -> RawTable:
    """In a file of one column, a comma or a space is part of the cell."""
    if len(needed) == 1 and not options.separator:
        with suppress(AssessError):
            whole = read_cells(new, replace(options, separator="none"))
            if lookup(needed[0], map(squeeze, whole.names)):
                return whole
    return read_cells(new, options)


def _read(known: InputColumns, new: Data | bytes, options: ReadOptions, name: str) -> NewRows:
    if isinstance(new, Source) and new.origin.file:  # its cells have been cleaned
        return _read(known, new.origin.file, new.table.options, name)
    settled = _options_like(known.profile, options)
    if isinstance(new, pd.DataFrame):
        rows = _new_rows(read_frame(new), settled, known, "the new table", TableOrigin())
        return replace(rows, frame=new.iloc[: len(rows.cells)].copy())
    if isinstance(new, bytes) or (isinstance(new, str | Path) and not is_bundled(new)):
        file = name or str(new)
        origin = TableOrigin(file=file, options=options)
        raw = _read_cells(new, list(known.profile.columns), settled)
        return _new_rows(raw, settled, known, name or Path(file).name, origin)
    source = as_source(new)
    return _new_rows(read_frame(source.frame), settled, known, source.table.name, source.origin)


def read_new_rows(
    known: InputColumns, new: Data | bytes, options: ReadOptions, name: str = ""
) -> NewRows:
    """Read and check them, which needs no trained model. An upload's bytes come with a `name`."""
    try:
        rows = _read(known, new, options, name)
    except AssessError as error:
        raise error.after("New file: ") from None
    if len(rows.inputs) * len(known.classes) > MOST_SCORES:
        raise AssessError("There are too many new rows for so many classes. Split the file.")
    return rows


def new_rows_reader(plan: Plan, new: Data, options: ReadOptions) -> Callable[[str], NewRows]:
    """Gives the rows for a learner. They are read again only for one that needs other columns."""
    cache = Cache()

    def rows_for(learner: str) -> NewRows:
        return cache.get(
            "rows",
            plan.columns_of(plan.learner(learner)),
            lambda: read_new_rows(InputColumns.of(plan, learner), new, options),
        )

    return rows_for
