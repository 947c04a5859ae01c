"""A summary of a training table, by which a test file or new rows are read and checked."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from assess_core.data.cells import as_arrow
from assess_core.data.options import ReadOptions
from assess_core.data.reading.columns import text_of
from assess_core.data.reading.dates import shown_order
from assess_core.data.reading.numerals import shown_decimal_mark
from assess_core.data.table import Kind, Table

MOST_QUANTILES = 2000
_COARSE_QUANTILES, _ROWS_A_QUANTILE = (5, 201), 4
_DAY = 86_400_000_000  # microseconds


def _quantiles(values: pd.Series, most: int = MOST_QUANTILES) -> pd.Series:
    """Evenly spaced values from the lowest to the highest: all of them, if they are few."""
    places = np.linspace(0, len(values) - 1, min(len(values), most)).round()
    return values.sort_values().take(places.astype(int)).reset_index(drop=True)


def as_floats(values: pd.Series) -> NDArray[np.float64]:
    """Numbers as they are, and dates as days since 1970."""
    if values.dtype.kind == "M":
        values = (values - pd.Timestamp(0, tz=values.dt.tz)) / pd.Timedelta(days=1)
    return values.to_numpy(float, na_value=np.nan)


def from_floats(values: ArrayLike, kind: Kind) -> pd.Series:
    numbers = pd.Series(values, dtype=float)
    return (numbers * _DAY).round().astype("datetime64[us]") if kind == "date" else numbers


def rounded(ordered: NDArray[np.float64]) -> NDArray[np.float64]:
    """Inwards, to three digits of their distance from the middle, so that none names a person."""
    if not len(ordered):
        return ordered
    low, middle, high = np.quantile(ordered, [0.25, 0.5, 0.75], method="nearest")
    reach = np.maximum(np.abs(ordered - middle), high - low)
    step = 10 ** (np.floor(np.log10(np.maximum(reach, 1e-200))) - 2)
    steps = np.round(np.where(reach > 0, ordered, 0) / step, 6)
    short = np.where(ordered < middle, np.ceil(steps), np.floor(steps)) * step
    return np.sort([float(f"{each:.15g}") + 0.0 for each in np.where(reach > 0, short, ordered)])


@dataclass(frozen=True, eq=False)
class ColumnProfile:
    """How a column was written, and how its values were distributed. Free text keeps no value."""

    kind: Kind
    rows: int
    filled: int
    quantiles: pd.Series  # of its numbers or dates
    magnitudes: pd.Series  # the quantiles of its numbers' sizes, without the zeros
    counts: pd.Series  # of each category, in the order in which they first occur
    rising: bool  # whether its numbers never fall from one row to the next
    unit: str
    gap_marks: frozenset[str]  # what stood for a gap among its categories
    gap_codes: tuple[float, ...]
    value_labels: Mapping[str, str]

    @classmethod
    def of(cls, table: Table, name: str, values: pd.Series) -> "ColumnProfile":
        kind, known = table.kinds[name], values.dropna()
        none = known.iloc[:0]
        marks: Iterable[str] = ()
        if kind == "category" and name in table.written:
            marks = table.written[name][table.frame[name].isna()].dropna()
        return cls(
            kind,
            len(values),
            len(known),
            _quantiles(known if kind in ("number", "date") else none),
            _quantiles(known[known != 0].abs() if kind == "number" else none),
            (known if kind == "category" else none).value_counts(sort=False),
            kind == "number" and known.is_monotonic_increasing,
            table.units.get(name, ""),
            frozenset(marks),
            table.gap_codes.get(name, ()),
            table.value_labels.get(name, {}),
        )

    @property
    def categories(self) -> pd.Series:
        return self.counts.index.to_series()

    def coarse(self) -> "ColumnProfile":
        """Fit to be handed on: far fewer values than rows, and rounded."""

        def few(values: pd.Series) -> pd.Series:
            return _quantiles(values, np.clip(len(values) // _ROWS_A_QUANTILE, *_COARSE_QUANTILES))

        quantiles = rounded(as_floats(few(self.quantiles)))
        sizes = [float(f"{each:.3g}") for each in few(self.magnitudes)]
        return replace(
            self,
            quantiles=from_floats(quantiles, self.kind),
            magnitudes=from_floats(sizes, "number"),
        )


def _decimal_mark(table: Table) -> str | None:
    """A column of numbers has no text beside it if it was written with a plain decimal point."""
    numbers = {name for name, kind in table.kinds.items() if kind == "number"}
    if any((table.frame[name] % 1 > 0).any() for name in numbers - table.written.keys()):
        return "point"
    return shown_decimal_mark(as_arrow(table.written[n]) for n in numbers & table.written.keys())


def shown_options(table: Table) -> ReadOptions:
    """The options that it was read with, and the decimal mark that it shows if none was given."""
    return replace(table.options, decimal=table.options.decimal or _decimal_mark(table))


@dataclass(frozen=True, eq=False)
class TableProfile:
    """It holds no row of the table."""

    names: tuple[str, ...]  # of all its columns
    columns: Mapping[str, ColumnProfile]  # those that the other table must have
    options: ReadOptions  # as given, with the decimal mark and order of dates that it showed
    second_header_row: bool

    @classmethod
    def of(cls, table: Table, values: pd.DataFrame) -> "TableProfile":
        """`values` are the wanted columns of the table, in the rows that were trained on."""
        second_row = any(each.kind in ("units_row", "two_header_rows") for each in table.notices)
        return cls(tuple(table.kinds), {}, shown_options(table), second_row).for_columns(
            table, values
        )

    def for_columns(self, table: Table, values: pd.DataFrame) -> "TableProfile":
        """For other columns of the same table, without looking for its decimal mark again."""
        dates = (as_arrow(text_of(table, name)) for name in values if table.kinds[name] == "date")
        order = table.options.date_order or shown_order(dates)
        return replace(
            self,
            columns={name: ColumnProfile.of(table, name, values[name]) for name in values},
            options=replace(self.options, date_order=order),
        )
