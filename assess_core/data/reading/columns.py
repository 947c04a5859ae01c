"""Working with a Table that has been read: its columns, their text and kinds, and its notices."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from typing import get_args

import numpy as np
import pandas as pd

from assess_core.data.cells import SURE_GAPS, as_arrow, as_text, fingerprint, lookup, number_text
from assess_core.data.phrases import listing, quote
from assess_core.data.reading import blocks
from assess_core.data.reading.dates import read_dates, spelled_out, zone_offsets
from assess_core.data.reading.gaps import in_one_line
from assess_core.data.reading.numerals import read_numbers
from assess_core.data.reading.stages import TypedColumn
from assess_core.data.reading.tables import as_measurements
from assess_core.data.table import ADDED_WEIGHT, Codes, Kind, Table
from assess_core.errors import AssessError, Notice

_ABOUT_TEXT = ("spelling", "error_cells", blocks.KIND)  # these hold whatever a column's kind
_QUESTIONS = ("date_order", "mixed_units", blocks.KIND)  # asked only if the column is used
_CODE = r"0\d+|\d{16,}"  # as a number, it would lose its zeros or its last digits


def find_column(table: Table, wanted: object, *, setting: str) -> str:
    """The column that the user means, by name or by number: 1 is the first and -1 the last."""
    names = list(table.kinds)
    if found := lookup(wanted, names):
        return found
    if table.declared_weight == ADDED_WEIGHT:  # it has no number in the file
        names.remove(ADDED_WEIGHT)
    place = int(str(wanted)) if re.fullmatch(r"-?[1-9][0-9]{0,5}", str(wanted)) else 0
    if 0 < abs(place) <= len(names):
        return names[place - 1 if place > 0 else place]
    raise AssessError(
        f"There is no column {quote(wanted)}. The columns are {listing(names, most=40)}.",
        setting=setting,
    )


def require_columns(table: Table, need: str) -> None:
    """Refuse a table of one column, which is most often a file split at the wrong sign."""
    if len(table.kinds) < 2:
        raise AssessError(
            f"The table has only one column, {listing(table.kinds)}, but needs {need}. "
            "If the file has more, choose its separator.",
            setting="separator",
        )


def text_of(table: Table, name: str) -> pd.Series:
    """A column as it was written."""
    if name in table.written:
        return table.written[name].mask(table.written[name].isin(SURE_GAPS))
    values = table.frame[name]
    return as_text(as_arrow(values)) if table.kinds[name] == "number" else values.astype("str")


def codes_of(values: pd.Series | np.ndarray, *, sort: bool = False) -> Codes:
    """A whole number for each different value, and -1 for a gap."""
    return pd.factorize(values, sort=sort)[0].astype(np.intp, copy=False)


def joint_codes(*columns: Codes) -> Codes:
    """One code for each combination of codes, where -1 is a code too."""
    joint = np.zeros_like(columns[0])
    for column in (each for each in columns if each.any()):
        joint = joint * (column.max() + 2) + column + 1
        dense = joint.max() < 4 * len(joint)  # then counting is quicker than hashing
        joint = (np.cumsum(np.bincount(joint) > 0) - 1)[joint] if dense else codes_of(joint)
    return joint


def position_within(groups: Codes) -> Codes:
    """For each row, how many earlier rows have its code."""
    return pd.Series(groups).groupby(groups).cumcount().to_numpy()


def distinct_cells(table: Table, name: str) -> tuple[Codes, list[str], list[float]]:
    """Each row's code, and for each code its text and the number that it was read as, or NaN."""
    numeric = table.kinds[name] == "number"
    plain = numeric and name not in table.written
    codes, found = pd.factorize(table.frame[name] if plain else text_of(table, name))
    numbers = np.full(len(found) + 1, np.nan)  # the last is for the gaps
    if numeric:
        numbers[codes] = table.frame[name].to_numpy()
    texts = list(map(number_text, found.tolist())) if plain else found.tolist()
    return codes.astype(np.intp, copy=False), texts, numbers[:-1].tolist()


def instants(table: Table, name: str) -> pd.Series:
    """A column's values, with local times moved to UTC so that those of several zones compare."""
    if table.kinds[name] != "date" or name not in table.written:
        return table.frame[name]
    return table.frame[name] - zone_offsets(as_arrow(table.written[name]))


def require_readable(name: str, typed: TypedColumn, text: pd.Series) -> TypedColumn:
    """Refuse a column of numbers or dates that has cells, but none of that kind."""
    if typed.values.isna().all() and text.notna().any():
        raise AssessError(
            f"The column {quote(name)} can't be read as {typed.kind}s: it holds "
            f"{listing(text.dropna().unique()[:3])}.",
            setting="types",
        )
    return typed


def as_dates(name: str, text: pd.Series, order: str | None) -> TypedColumn:
    """A column that is known to hold dates, in whatever form."""
    typed = read_dates(name, as_arrow(spelled_out(text)), order, insist=True)
    assert typed is not None
    return typed


def _converted(table: Table, name: str, kind: Kind) -> TypedColumn:
    text, options = text_of(table, name), table.options
    if kind in ("category", "text"):
        return TypedColumn(kind, text)
    if kind == "date":
        typed = as_dates(name, text, options.date_order)
    else:
        flags = text.str.lower().map({"true": "1", "false": "0"}).astype("str")
        cells = as_arrow(flags.fillna(text))
        numbers = read_numbers(
            {name: cells}, decimal=options.decimal, missing=options.missing, insist=True
        )
        typed = as_measurements(name, numbers[name], cells, options)
    return replace(require_readable(name, typed, text), written=text)


def with_types(table: Table, types: Mapping[str, Kind]) -> Table:
    """The table with some columns taken as another kind, each from its text as written."""
    changed = {}
    for wanted, kind in types.items():
        name = find_column(table, wanted, setting="types")
        if kind not in get_args(Kind):
            raise AssessError(
                f"{quote(kind)} is not a type of column. The types are {listing(get_args(Kind))}.",
                setting="types",
            )
        if kind != table.kinds[name] or (kind == "category" and name in table.written):
            changed[name] = _converted(table, name, kind)
    if not changed:
        return table
    frame, kinds, written = table.frame.copy(deep=False), dict(table.kinds), dict(table.written)
    notices = [
        n for n in table.notices if n.kind in _ABOUT_TEXT or changed.keys().isdisjoint(n.columns)
    ]
    for name, typed in changed.items():
        frame[name], kinds[name] = typed.values, typed.kind
        written.pop(name, None)
        if typed.written is not None:
            written[name] = typed.written
        notices += typed.notices
    digest = fingerprint([table.fingerprint, kinds], [])
    return replace(
        table,
        frame=frame,
        kinds=kinds,
        fingerprint=digest,
        notices=tuple(notices),
        written=written,
        units={**table.units, **{name: typed.unit for name, typed in changed.items()}},
        gap_codes={**table.gap_codes, **{name: typed.codes for name, typed in changed.items()}},
    )


def with_codes_kept(table: Table, names: Iterable[str | None]) -> Table:
    """The table with 999 and the like as numbers again, in columns that name or count things."""
    coded = [name for name in names if name in table.gap_codes and name in table.written]
    again = {n: pd.to_numeric(table.written[n], errors="coerce") for n in map(str, coded)}
    return replace(table, frame=table.frame.fillna(again)) if again else table


def with_codes_as_text(
    table: Table, names: Iterable[str], codes: Collection[str | None] = ()
) -> pd.DataFrame:
    """The whole table. Those of the named columns whose numbers are codes stand as written."""
    frame = table.frame.copy(deep=False)
    for name in (name for name in names if table.kinds[name] == "number"):
        written = table.written.get(name)
        if name in codes or (written is not None and written.str.fullmatch(_CODE).any()):
            frame[name] = text_of(table, name)
    return frame


def with_rows(table: Table, rows: np.ndarray) -> Table:
    """The table with the rows at these positions."""
    written = {name: text.take(rows).reset_index(drop=True) for name, text in table.written.items()}
    return replace(table, frame=table.frame.take(rows).reset_index(drop=True), written=written)


def asked(notices: Iterable[Notice]) -> list[Notice]:
    """Stop at the first notice that is a question. If none is, give them as they are shown."""
    notices = list(notices)
    for notice in notices:
        if notice.kind in _QUESTIONS:
            raise AssessError(notice.text, choices=notice.choices)
    return in_one_line(notices)


def notices_about(table: Table, used: Iterable[str], *, labels: Iterable[str] = ()) -> list[Notice]:
    """The reader's notices, less those about columns that play no part."""
    used = set(used)
    spelled = used.union(labels)  # labels are taken as written, so only their spelling matters
    # An input or a marker may well be sparse, but a gap among labels costs its row.
    concerned = {**dict.fromkeys(_ABOUT_TEXT, spelled), blocks.KIND: spelled - used}
    return asked(
        notice
        for notice in table.notices
        if not notice.columns or concerned.get(notice.kind, used).intersection(notice.columns)
    )
