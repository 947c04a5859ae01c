"""Reading the columns of a second table, new rows or a test file, as in the training table."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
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
from assess_core.data.profile import ColumnProfile, TableProfile
from assess_core.data.reading import units
from assess_core.data.reading.columns import as_dates, asked, require_readable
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


def is_unnamed(names: Iterable[str]) -> bool:
    return all(name == f"column {place}" for place, name in enumerate(names, start=1))


def find_names(
    names: Sequence[str], needed: Iterable[str], trained_with: Collection[str], *, subject: str
) -> dict[str, str]:
    """Each needed column's name among `names`. No column stands in for another of a like name."""
    own = dict.fromkeys(names)
    free = [name for name in own if name not in trained_with]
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


def _settled(
    options: ReadOptions, cells: Mapping[str, pa.Array], training: TableProfile
) -> ReadOptions:
    """What the second table leaves open is settled as it was in training."""
    before = training.options
    numbers = (cells[name] for name in cells if training.columns[name].kind == "number")
    decimal = options.decimal or shown_decimal_mark(filter(is_text, numbers))
    return replace(
        options,
        decimal=decimal or before.decimal,
        date_order=options.date_order or before.date_order,
        missing=options.missing or before.missing,
        gap_codes=options.gap_codes or before.gap_codes,
    )


def _categories(text: pd.Series, column: ColumnProfile, labels: ValueLabels) -> TypedColumn:
    """In the training file's spelling, labels or codes, and with its marks for a gap."""
    known, gaps = column.categories, {*SURE_GAPS, *LIKELY_GAPS, *column.gap_marks}
    seen = set(known)
    values = respell(text.mask(text.isin(gaps - seen)), known)
    both_ways = {**{label: code for code, label in labels.items()}, **labels}
    if other := {old: new for old, new in both_ways.items() if old not in seen}:
        relabelled = respell(recoded(values, other), known)
        values = values.mask(relabelled.isin(seen), relabelled)
    return TypedColumn("category", values)


def _in_unit(
    name: str,
    column: TypedColumn,
    written: pd.Series | None,
    training: ColumnProfile,
    rule: str | None,
) -> TypedColumn:
    """In the unit of training. `written` has each number's own, if any has one."""
    unit, known, values = training.unit, training.quantiles, column.values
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
    name: str, cells: pa.Array, training: ColumnProfile, labels: ValueLabels, options: ReadOptions
) -> TypedColumn:
    known = training.quantiles
    if pa.types.is_floating(cells.type):
        numbers = Numbers(np.asarray(cells), plain=True)
        column = as_numbers(name, numbers, cells)
    else:
        text = recoded(as_text(cells), {label: code for code, label in labels.items()})
        if known.isin((0, 1)).all():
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
    codes = {*training.gap_codes, *labelled_codes(labels)}
    codes |= set(find_codes(known.to_numpy(), column.values.to_numpy()))
    return without_codes(name, column, cells, sorted(codes))


def _column(
    name: str, cells: pa.Array, training: ColumnProfile, labels: ValueLabels, options: ReadOptions
) -> TypedColumn:
    kind = training.kind
    if kind == "number":
        return _numbers(name, cells, training, labels, options)
    text = as_text(without_number_gaps(cells) if kind == "date" and is_text(cells) else cells)
    if kind == "date":
        return require_readable(name, as_dates(name, text, options.date_order), text)
    return _categories(text, training, labels) if kind == "category" else TypedColumn(kind, text)


def unsettled(read: Table, options: ReadOptions) -> list[str]:
    """The columns that may still be asked about, since the user has not said how to take them."""
    settled = {name for each in read.notices if each.setting == "units" for name in each.columns}
    asking = options.unlike_training != "accept"
    return [name for name in read.frame if asking and name not in settled]


def read_like(
    training: TableProfile,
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
        before = training.columns[name]
        meanings = {**before.value_labels, **labels.get(name, {})}
        typed[name] = _column(name, known, before, meanings, options)
        notices += [*errors, *typed[name].notices]
    return Table(
        name="",
        frame=pd.DataFrame({name: column.values for name, column in typed.items()}),
        kinds={name: column.kind for name, column in typed.items()},
        fingerprint="",
        notices=tuple(asked(notices)),
        written={name: c.written for name, c in typed.items() if c.written is not None},
    )
