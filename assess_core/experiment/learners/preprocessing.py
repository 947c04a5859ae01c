"""Turning columns into the numbers that learners take.

`encode` writes each cell as numbers and learns nothing, so it is done once for a table. A
`Preprocessor` is fitted on training rows and then transforms any rows, of that table or another.
It equals a pipeline of median imputation, scaling, one-hot coding and a bag of words.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from math import sqrt
from typing import Any, Literal

import numpy as np
import pandas as pd

from assess_core.data.phrases import agree, listing
from assess_core.data.table import Kind
from assess_core.errors import AssessError
from assess_core.stats.results import Floats, Ints

MOST_CATEGORIES = 200  # of a column, the commonest in the training rows
MOST_WORDS = 2000  # likewise
_MOST_WORD_CELLS = 100_000_000
DAYS, WEEKDAY = "days since 1970", "weekday"  # parts of a date
# scikit-learn's trees compare in single precision, and never cut between values within 1e-7.
_LEAST_STEP, _LARGEST = 2e-7, 1e30
_MOST_STEPS_LOST = 0.01  # in a long column a few neighbours always fall together
_DUST = 1e-14  # a step of this share of a value is rounding, as between 0.1 + 0.2 and 0.3

_PHRASES = {"category": "is {}", "text": "has “{}”"}  # a level in words, after its column's name

# What a learner asks for. All have the same columns.
#   scaled   standardised numbers, and a 0 or 1 for each level
#   ordered  the same, but with ranks where scaling would merge values, as one huge value makes it
#   counted  as scaled, and the learner is told which columns are the levels of one category
Encoding = Literal["scaled", "ordered", "counted"]


@dataclass(frozen=True, eq=False)
class Indicators:
    """A column of categories or words, as a sparse table of which row has which level."""

    present: Any
    levels: list[str | None]  # None is the category of gaps
    most_levels: int
    least_rows: int

    def common_levels(self, rows: Ints | slice) -> list[str | None]:
        counts = np.bincount(self.present[rows].indices, minlength=len(self.levels))
        commonest = np.argsort(-counts, kind="stable")[: self.most_levels]
        return [self.levels[at] for at in np.sort(commonest[counts[commonest] >= self.least_rows])]


@dataclass(frozen=True, eq=False)
class Encoded:
    """A table's cells as numbers."""

    kinds: Mapping[str, Kind]
    numbers: Floats  # gaps are NaN
    number_names: list[str]
    number_sources: list[str]  # the table's column behind each
    with_gaps: Ints  # the columns of `numbers` that may have any
    indicators: Mapping[str, Indicators]

    @property
    def width(self) -> int:
        """At most how many columns a learner sees."""
        levels = (min(each.most_levels, len(each.levels)) for each in self.indicators.values())
        return len(self.number_names) + sum(levels)

    def expecting_gaps(self) -> "Encoded":
        """For a model that will score new rows, which may have a gap in any column."""
        return replace(self, with_gaps=np.arange(len(self.number_names)))

    def select(self, columns: Collection[str]) -> "Encoded":
        """As if the table had these columns alone."""
        kept = [at for at, source in enumerate(self.number_sources) if source in columns]
        return Encoded(
            {name: kind for name, kind in self.kinds.items() if name in columns},
            self.numbers.take(kept, axis=1),
            [self.number_names[at] for at in kept],
            [self.number_sources[at] for at in kept],
            np.flatnonzero(np.isin(kept, self.with_gaps)),
            {name: each for name, each in self.indicators.items() if name in columns},
        )


def _date_parts(name: str, dates: pd.Series) -> pd.DataFrame:
    year = 2 * np.pi * dates.dt.day_of_year / 365.25
    parts = {
        DAYS: (dates - pd.Timestamp(0, tz=dates.dt.tz)) / pd.Timedelta(days=1),
        "season, spring side": np.sin(year),
        "season, winter side": np.cos(year),
        WEEKDAY: dates.dt.day_of_week,
    }
    return pd.DataFrame({f"{name} ({part})": values for part, values in parts.items()})


def _categories(column: pd.Series) -> Indicators:
    from scipy.sparse import csr_array

    codes, values = pd.factorize(column, sort=True, use_na_sentinel=False)
    present = csr_array((np.ones(len(codes), dtype=bool), codes, np.arange(len(codes) + 1)))
    levels = [None if pd.isna(value) else value for value in values]
    return Indicators(present, levels, MOST_CATEGORIES, least_rows=1)


def _words(column: pd.Series) -> Indicators:
    from sklearn.feature_extraction.text import CountVectorizer

    words = CountVectorizer(binary=True, token_pattern=r"(?u)\w+|^\W*$", dtype=bool)
    present = words.fit_transform(column.fillna(""))
    most = min(MOST_WORDS, _MOST_WORD_CELLS // len(column))
    return Indicators(present, list(words.get_feature_names_out()), most, least_rows=2)


def encode(table: pd.DataFrame, kinds: Mapping[str, Kind]) -> Encoded:
    """The columns named in `kinds`, which are typed as in `Dataset.features`."""
    if absent := [name for name in kinds if name not in table]:
        raise AssessError(
            f"The table has no {agree(len(absent), 'column', 'columns')} {listing(absent)}. "
            "Give it the same input columns as the training table."
        )
    sources = [name for name, kind in kinds.items() if kind == "number"]
    numbers, indicators = [table[sources]], {}
    for name, kind in kinds.items():
        if kind == "date":
            numbers.append(_date_parts(name, pd.to_datetime(table[name])))
            sources += [name] * numbers[-1].shape[1]
        elif kind != "number":
            indicators[name] = (_words if kind == "text" else _categories)(
                table[name].astype("str")
            )
    joined = pd.concat(numbers, axis=1)
    matrix = np.ascontiguousarray(joined.to_numpy(dtype=float, na_value=np.nan))
    with_gaps = np.flatnonzero(np.isnan(matrix).any(0))
    return Encoded(kinds, matrix, list(joined.columns), sources, with_gaps, indicators)


def _median(values: Floats) -> float:
    known = values[~np.isnan(values)]
    return float(np.median(known)) if known.size else np.nan


def _filled(encoded: Encoded, rows: Ints, medians: Mapping[int, float]) -> Floats:
    numbers = encoded.numbers.take(rows, axis=0)
    for column, median in medians.items():
        if np.isnan(median):
            numbers[:, column] = 0  # no training row had a value, so the column is ignored
        else:
            numbers[np.isnan(numbers[:, column]), column] = median
    return numbers


@dataclass(frozen=True, eq=False)
class Preprocessor:
    """Medians, scales, categories and words, learnt from the training rows. It keeps no row.

    Its output has the numbers and dates first, standardised with `mean` and `scale`, and then a
    column of 0 and 1 for each level. A level that training did not have gets zeros.
    """

    kinds: Mapping[str, Kind]
    number_names: list[str]
    number_sources: list[str]
    medians: Mapping[int, float]  # of the columns that may have gaps, since medians are slow
    mean: Floats
    scale: Floats
    levels: Mapping[str, list[str | None]]
    # The columns that are ranked instead: their training values, and what each becomes.
    ranked: Mapping[int, tuple[Floats, Floats]] = field(default_factory=dict)

    @classmethod
    def fit(cls, encoded: Encoded, rows: Ints) -> "Preprocessor":
        """For the encoding `scaled`."""
        medians = {at: _median(encoded.numbers[rows, at]) for at in encoded.with_gaps.tolist()}
        numbers = _filled(encoded, rows, medians)
        mean, deviation = numbers.mean(0), numbers.std(0)
        tiny = deviation < 1e-150  # their squares underflow
        deviation[tiny] = (numbers[:, tiny] * 1e150).std(0) / 1e150
        return cls(
            encoded.kinds,
            encoded.number_names,
            encoded.number_sources,
            medians,
            mean,
            np.where(deviation > 1e-12 * np.abs(mean), deviation, 1.0),
            {name: each.common_levels(rows) for name, each in encoded.indicators.items()},
        )

    def with_ranks(self, encoded: Encoded, rows: Ints) -> "Preprocessor":
        """For the encoding `ordered`, on the same rows. This one, if no column needs ranks."""
        ranked = {}
        for at, column in enumerate(_filled(encoded, rows, self.medians).T):
            values = np.sort(column)
            values = values[np.diff(values, prepend=-np.inf) > _DUST * np.abs(values)]
            scaled = (values - self.mean[at]) / self.scale[at]
            kept = np.diff(scaled) > _LEAST_STEP * np.maximum(np.abs(scaled[1:]), 1)
            if np.count_nonzero(~kept) > _MOST_STEPS_LOST * len(kept):
                ranked[at] = values, np.linspace(-sqrt(3), sqrt(3), len(values))
        return replace(self, ranked=ranked) if ranked else self

    @property
    def names(self) -> list[str]:
        """Each output column in words."""
        return self.number_names + [
            f"{name} {_PHRASES[self.kinds[name]].format(label)}"
            for name in self.levels
            for label in self.labels(name)
        ]

    def labels(self, column: str) -> list[str]:
        """Its levels in words. That of the gaps differs from every real one."""
        levels, gap = self.levels[column], "(missing)"
        while gap in levels:
            gap = f"({gap})"
        return [gap if level is None else level for level in levels]

    @property
    def variables(self) -> tuple[int, ...]:
        """A number for each column of 0 and 1. A category's levels share one, and words do not."""
        found: list[int] = []
        for name, levels in self.levels.items():
            apart = self.kinds[name] == "text"
            found += [len(found) + at * apart for at in range(len(levels))]
        return tuple(found)

    def in_own_units(self, at: int, cut: float) -> tuple[float, float]:
        """A cut in an output column, and how many of the column's units make one there."""
        if at not in self.ranked:
            return cut * self.scale[at] + self.mean[at], self.scale[at]
        values, ranks = self.ranked[at]
        slope = np.diff(values) / np.diff(ranks)
        return float(np.interp(cut, ranks, values)), slope[np.searchsorted(ranks[1:-1], cut)]

    @property
    def sources(self) -> list[str]:
        """The table's column behind each output column, which depends on no other."""
        return self.number_sources + [n for n, each in self.levels.items() for _ in each]

    def transform(self, table: pd.DataFrame | Encoded, rows: Ints | None = None) -> Floats:
        """All the table's rows, or those at the given positions. Columns are matched by name."""
        encoded = table if isinstance(table, Encoded) else encode(table, self.kinds)
        rows = np.arange(len(encoded.numbers)) if rows is None else rows
        numbers = _filled(encoded, rows, self.medians)
        ranks = {at: np.interp(numbers[:, at], *each) for at, each in self.ranked.items()}
        numbers -= self.mean
        numbers /= self.scale
        np.clip(numbers, -_LARGEST, _LARGEST, out=numbers)
        for at, column_ranks in ranks.items():
            numbers[:, at] = column_ranks
        blocks: list[Any] = [numbers]
        for name, levels in self.levels.items():
            column = encoded.indicators[name]
            place = {level: at for at, level in enumerate(column.levels)}
            found = np.array([place.get(level, -1) for level in levels], dtype=np.intp)
            blocks.append(column.present[rows][:, found].toarray() & (found >= 0))
        return np.hstack(blocks) if self.levels else numbers
