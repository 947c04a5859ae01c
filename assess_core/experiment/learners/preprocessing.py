"""Turning columns into numbers. Whatever is learnt here is learnt from training rows alone.

`encode` only spells the cells as numbers, once for a data set. `prepare` then does for one split
what a pipeline of median imputation, scaling, one-hot coding and a bag of words would do.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from assess_core.data.model import Dataset
from assess_core.stats.results import Floats, Ints

MOST_CATEGORIES = 200  # of a column, the commonest in the training rows
MOST_WORDS = 2000  # likewise
_MOST_WORD_CELLS = 100_000_000


@dataclass(frozen=True, eq=False)
class Indicators:
    """A column of categories or words: a sparse table of which row has which."""

    present: Any
    names: list[str]
    most: int
    least_rows: int

    def chosen(self, train: Ints) -> Ints:
        rows = np.bincount(self.present[train].indices, minlength=len(self.names))
        commonest = np.argsort(-rows, kind="stable")[: self.most]
        return np.sort(commonest[rows[commonest] >= self.least_rows])


@dataclass(frozen=True, eq=False)
class Encoded:
    numbers: Floats  # gaps are NaN
    number_names: list[str]
    indicators: tuple[Indicators, ...]

    @property
    def width(self) -> int:
        """At most how many columns a learner sees."""
        return len(self.number_names) + sum(min(i.most, len(i.names)) for i in self.indicators)


@dataclass(frozen=True, eq=False)
class Prepared:
    train: Floats
    test: Floats
    # For each column: its name, and the shift and scale that give its own units back.
    names: list[str]
    shift: Floats
    scale: Floats


def _date_parts(name: str, dates: pd.Series) -> dict[str, pd.Series]:
    year = 2 * np.pi * dates.dt.day_of_year / 365.25
    return {
        f"{name} (days since 1970)": (dates - pd.Timestamp(0, tz=dates.dt.tz))
        / pd.Timedelta(days=1),
        f"{name} (season, spring side)": np.sin(year),
        f"{name} (season, winter side)": np.cos(year),
        f"{name} (weekday)": dates.dt.day_of_week,
    }


def _categories(name: str, column: pd.Series) -> Indicators:
    from scipy.sparse import csr_array

    codes, values = pd.factorize(column, sort=True, use_na_sentinel=False)
    present = csr_array((np.ones(len(codes), dtype=bool), codes, np.arange(len(codes) + 1)))
    names = [f"{name} is {'missing' if pd.isna(value) else value}" for value in values]
    return Indicators(present, names, MOST_CATEGORIES, least_rows=1)


def _words(name: str, column: pd.Series) -> Indicators:
    from sklearn.feature_extraction.text import CountVectorizer

    # A word's column depends on no other row; which words count is settled for each training set.
    words = CountVectorizer(binary=True, token_pattern=r"(?u)\w+|^\W*$", dtype=bool)
    present = words.fit_transform(column.fillna(""))
    names = [f"{name} has “{word}”" for word in words.get_feature_names_out()]
    return Indicators(present, names, min(MOST_WORDS, _MOST_WORD_CELLS // len(column)), 2)


def encode(dataset: Dataset) -> Encoded:
    plain = [name for name, kind in dataset.kinds.items() if kind == "number"]
    numbers, indicators = [dataset.features[plain]], []
    for name, kind in dataset.kinds.items():
        if kind == "date":
            numbers.append(pd.DataFrame(_date_parts(name, dataset.features[name])))
        elif kind != "number":
            indicators.append(
                (_words if kind == "text" else _categories)(name, dataset.features[name])
            )
    table = pd.concat(numbers, axis=1)
    matrix = np.ascontiguousarray(table.to_numpy(dtype=float, na_value=np.nan))
    return Encoded(matrix, list(table.columns), tuple(indicators))


def _filled(train: Floats, test: Floats) -> None:
    for column in np.flatnonzero(np.isnan(train).any(0) | np.isnan(test).any(0)):
        known = train[~np.isnan(train[:, column]), column]
        if not known.size:  # training never saw this column, so it can teach nothing
            test[:, column] = np.nan
        for part in (train, test):
            part[np.isnan(part[:, column]), column] = np.median(known) if known.size else 0


def prepare(encoded: Encoded, train: Ints, test: Ints) -> Prepared:
    parts = encoded.numbers[train], encoded.numbers[test]
    _filled(*parts)
    shift, spread = parts[0].mean(0), parts[0].std(0)
    tiny = spread < 1e-150  # their squares underflow
    spread[tiny] = (parts[0][:, tiny] * 1e150).std(0) / 1e150
    scale = np.where(spread > 1e-12 * np.abs(shift), spread, 1.0)
    for part in parts:
        part -= shift
        part /= scale
    blocks, names = [[part] for part in parts], list(encoded.number_names)
    for column in encoded.indicators:
        chosen = column.chosen(train)
        names += [column.names[position] for position in chosen]
        for block, rows in zip(blocks, (train, test), strict=True):
            block.append(column.present[rows][:, chosen].toarray())
    x_train, x_test = (np.hstack(block) if len(block) > 1 else block[0] for block in blocks)
    extra = (0, len(names) - len(shift))
    return Prepared(
        x_train, x_test, names, np.pad(shift, extra), np.pad(scale, extra, constant_values=1)
    )
