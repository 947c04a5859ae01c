"""Reading the columns of a second table, new rows or a test file, as in the training table."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from assess_core.data.cells import (
    LIKELY_GAPS,
    SURE_GAPS,
    as_arrow,
    as_text,
    is_text,
    lookup,
    recoded,
    without_number_gaps,
)
from assess_core.data.labels import yes_or_no
from assess_core.data.options import ReadOptions
from assess_core.data.phrases import agree, listing, quote
from assess_core.data.reading import units
from assess_core.data.reading.columns import as_dates, asked, require_readable, text_of
from assess_core.data.reading.dates import shown_order
from assess_core.data.reading.gaps import (
    find_codes,
    labelled_codes,
    marks_of,
    without_codes,
    without_errors,
    without_marks,
)
from assess_core.data.reading.numerals import Numbers, read_numbers, shown_decimal_mark
from assess_core.data.reading.stages import TypedColumn
from assess_core.data.reading.tables import as_numbers
from assess_core.data.table import Table
from assess_core.data.targets import Labels, in_terms_of
from assess_core.errors import AssessError

ValueLabels = Mapping[str, str]
# Between digits, or at an end as in "A-", a sign has a meaning.
_JOINS = re.compile(r"(?<=[^\W\d])[-–\s_./'’]+(?=\w)|(?<=\d)[-–\s_]+(?=[^\W\d])")
_ENOUGH_ROWS = 10  # to show that numbers with a unit are on the scale of bare ones


def is_unnamed(table: Table) -> bool:
    return all(name == f"column {place}" for place, name in enumerate(table.kinds, start=1))


def find_names(
    names: Sequence[str], needed: Iterable[str], training: Table, *, subject: str
) -> dict[str, str]:
    """Each needed column's name among `names`. No column stands in for another of a like name."""
    own = dict.fromkeys(names)
    free = [name for name in own if name not in training.kinds]
    found = {name: name if name in own else lookup(name, free) for name in needed}
    if absent := [name for name, theirs in found.items() if theirs is None]:
        size = len(absent)
        raise AssessError(
            f"{subject} has no {agree(size, 'column', 'columns')} {listing(absent)}, which the "
            f"model needs. Its columns are {listing(names, most=40)}. Add "
            f"{agree(size, 'it', 'them')}, or train without {agree(size, 'it', 'them')}."
        )
    return {name: str(theirs) for name, theirs in found.items()}


def _gist(text: str) -> tuple[str, ...]:
    """A category without its accents, what joins its words, and the order of what it lists."""
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text)).casefold()
    return tuple(sorted(_JOINS.sub("", part.strip()) for part in re.split("[,;|]", plain)))


def respell(values: pd.Series, known: pd.Series) -> pd.Series:
    """Categories in the spelling of the known ones."""
    codes, names = pd.factorize(values)
    spelled = known.dropna().unique().tolist()
    labels = in_terms_of(Labels(codes, tuple(names)), spelled)
    unseen = labels.names[len(spelled) :]
    gists = {name: _gist(name) for name in spelled if unseen}
    times = Counter(gists.values())
    alike = {gist: name for name, gist in gists.items() if times[gist] == 1}
    for name in unseen:
        listed = _gist(name.replace(".", ","))  # a spreadsheet makes 1.3 of the ticks "1,3"
        spelled.append(alike.get(_gist(name)) or alike.get(listed, name))
    return pd.Series(pd.array(spelled, dtype="str").take(labels.codes, allow_fill=True))


def decimal_mark(table: Table) -> str | None:
    """A column of numbers has no text beside it if it was written with a plain decimal point."""
    numbers = {name for name, kind in table.kinds.items() if kind == "number"}
    if any((table.frame[name] % 1 > 0).any() for name in numbers - table.written.keys()):
        return "point"
    return shown_decimal_mark(as_arrow(table.written[n]) for n in numbers & table.written.keys())


def _settled(options: ReadOptions, cells: Mapping[str, pa.Array], training: Table) -> ReadOptions:
    """What the second table leaves open is settled as it was in training."""
    kinds, before = training.kinds, training.options
    numbers = [name for name in cells if kinds[name] == "number" and is_text(cells[name])]
    decimal = options.decimal or shown_decimal_mark(cells[name] for name in numbers)
    if numbers and not decimal:
        decimal = before.decimal or decimal_mark(training)
    dates = (as_arrow(text_of(training, name)) for name in cells if kinds[name] == "date")
    return replace(
        options,
        decimal=decimal,
        date_order=options.date_order or before.date_order or shown_order(dates),
        missing=options.missing or before.missing,
        gap_codes=options.gap_codes or before.gap_codes,
    )


def _categories(name: str, text: pd.Series, training: Table, labels: ValueLabels) -> TypedColumn:
    """In the training file's spelling, labels or codes, and with its marks for a gap."""
    known, gaps = training.frame[name], set(SURE_GAPS | LIKELY_GAPS)
    if name in training.written:
        gaps |= set(training.written[name][known.isna()].dropna())
    seen = set(known.dropna().unique())
    values = respell(text.mask(text.isin(gaps - seen)), known)
    both_ways = {**{label: code for code, label in labels.items()}, **labels}
    if other := {old: new for old, new in both_ways.items() if old not in seen}:
        relabelled = respell(recoded(values, other), known)
        values = values.mask(relabelled.isin(seen), relabelled)
    return TypedColumn("category", values)


def _in_unit(
    name: str, column: TypedColumn, written: pd.Series | None, training: Table, rule: str | None
) -> TypedColumn:
    """In the unit of training. `written` has each number's own, if any has one."""
    unit, known, values = training.units.get(name, ""), training.frame[name], column.values
    if written is None and unit != "%":
        return column
    written = pd.Series("", values.index).where(values.notna()) if written is None else written
    if unit == "%":
        values = units.as_shares(values, written, known.abs().max())
    elif not unit:  # then a sign, or one unit on numbers of the usual size, is only a way to write
        own = units.commonest_unit(written[written != ""])
        usual = values.count() >= _ENOUGH_ROWS and values.median() >= known.quantile(0.25)
        usual = usual and values.median() <= known.quantile(0.75)
        if own == "%" and known.abs().quantile(0.9) > 1.5:
            values = values.mask(written == "%", np.round(values * 100, 12))
        harmless = own if usual or units.is_currency(own) else ""
        unit = own if own == "%" else units.unit_in_name(name) or harmless
    others = units.other_units(written, unit)
    before = f"in {quote(unit)}" if unit else "without a unit"
    said = (
        f"The column {quote(name)} has numbers in {listing(others)}, but was {before} in training."
    )
    column = replace(column, values=values, unit=unit)
    return units.without_other_units(name, column, written, others, rule, said)


def _as_ones_and_zeros(text: pd.Series) -> pd.Series:
    """Yes as 1 and no as 0. A dash is a gap, unless the column also has a plus."""
    said = {word: yes_or_no(word) for word in text.dropna().unique()}
    if "+" not in said:
        said.pop("-", None)
    return recoded(text, {word: str(int(yes)) for word, yes in said.items() if yes is not None})


def _numbers(
    name: str, cells: pa.Array, training: Table, labels: ValueLabels, options: ReadOptions
) -> TypedColumn:
    known = training.frame[name]
    if pa.types.is_floating(cells.type):
        numbers = Numbers(np.asarray(cells), plain=True)
        column = as_numbers(name, numbers, cells)
    else:
        text = recoded(as_text(cells), {label: code for code, label in labels.items()})
        if known.dropna().isin((0, 1)).all():
            text = _as_ones_and_zeros(text)
        cells = without_number_gaps(as_arrow(text))
        numbers = read_numbers(
            {name: cells},
            decimal=options.decimal,
            missing=options.missing,
            insist=True,
            known=known,
        )[name]
        column = require_readable(name, as_numbers(name, numbers, cells), as_text(cells))
    column = _in_unit(name, column, numbers.units, training, options.units)
    if options.gap_codes == "keep":
        return column
    codes = {*training.gap_codes.get(name, ()), *labelled_codes(labels)}
    codes |= set(find_codes(known.to_numpy(), column.values.to_numpy()))
    return without_codes(name, column, cells, sorted(codes))


def _column(
    name: str, cells: pa.Array, training: Table, labels: ValueLabels, options: ReadOptions
) -> TypedColumn:
    kind = training.kinds[name]
    if kind == "number":
        return _numbers(name, cells, training, labels, options)
    text = as_text(without_number_gaps(cells) if kind == "date" and is_text(cells) else cells)
    if kind == "date":
        return require_readable(name, as_dates(name, text, options.date_order), text)
    return (
        _categories(name, text, training, labels) if kind == "category" else TypedColumn(kind, text)
    )


def unsettled(read: Table, options: ReadOptions) -> list[str]:
    """The columns that may still be asked about, since the user has not said how to take them."""
    settled = {name for each in read.notices if each.setting == "units" for name in each.columns}
    asking = options.unlike_training != "accept"
    return [name for name in read.frame if asking and name not in settled]


def read_like(
    training: Table,
    cells: Mapping[str, pa.Array],
    labels: Mapping[str, ValueLabels],
    options: ReadOptions,
) -> Table:
    """The `cells` as a table of the kinds, units and spellings that `training` has.

    They and their file's own value `labels` stand under the names of the training columns.
    """
    options, typed, notices = _settled(options, cells, training), {}, []
    for name, each in cells.items():
        known, errors = without_errors(name, without_marks(each, marks_of(options.missing, name)))
        meanings = {**training.value_labels.get(name, {}), **labels.get(name, {})}
        typed[name] = _column(name, known, training, meanings, options)
        notices += [*errors, *typed[name].notices]
    return Table(
        name="",
        frame=pd.DataFrame({name: column.values for name, column in typed.items()}),
        kinds={name: column.kind for name, column in typed.items()},
        fingerprint="",
        notices=tuple(asked(notices)),
        written={name: c.written for name, c in typed.items() if c.written is not None},
    )
