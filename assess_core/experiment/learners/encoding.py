"""A table's cells as numbers. This learns nothing, so it is done once for a table."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from assess_core.cache import cached_property
from assess_core.data.phrases import agree, listing
from assess_core.data.profile import as_floats
from assess_core.data.table import Kind
from assess_core.errors import AssessError
from assess_core.stats.results import Bools, Floats, Ints

MOST_CATEGORIES = 200  # of a column, the commonest in the training rows
MOST_WORDS = 2000  # likewise, where each is a column of 0 and 1
MOST_TERMS = 50_000  # words and pairs of words, in tf-idf
TERMS_A_TEXT = 100  # roughly, in one row
LEAST_TEXTS = 2  # that have a word
_MOST_WORD_CELLS = 100_000_000
DATE_PARTS = DAYS, SPRING, WINTER, WEEKDAY = (
    "days since 1970",
    "season, spring side",
    "season, winter side",
    "weekday",
)
WORD = r"(?u)\w+|^\W*$"  # a text without words, an empty one too, is a word itself

Levels = Sequence[str | None]  # None is a gap


@dataclass(frozen=True)
class Encoding:
    """What a learner asks for, beyond standardised numbers and a 0 or 1 for each level or gap."""

    ranks: bool = False  # where scaling would merge values, as one huge value makes it
    tfidf: bool = False  # text as a sparse matrix, not as the presence of its commonest words
    counted: bool = False  # it counts the levels of each category


def _commonest(levels: Levels, sizes: Ints, most: int, least_rows: int) -> tuple[Levels, Ints]:
    kept = np.argsort(-sizes, kind="stable")[:most]
    kept = np.sort(kept[sizes[kept] >= least_rows])
    return [levels[at] for at in kept], sizes[kept]


def _places(own: Levels, wanted: Levels) -> Ints:
    """Where each level stands among the wanted ones, or -1."""
    place = {level: at for at, level in enumerate(wanted)}
    return np.array([place.get(level, -1) for level in own], dtype=np.intp)


@dataclass(frozen=True, eq=False)
class Categories:
    """A column's categories, or its gaps alone. A row has one level, or with code -1 none."""

    codes: Ints
    levels: Levels
    most_levels = MOST_CATEGORIES

    def common(self, rows: Ints) -> tuple[Levels, Ints]:
        """The commonest levels in these rows, and how many of the rows have each."""
        sizes = np.bincount(self.codes[rows] + 1, minlength=len(self.levels) + 1)[1:]
        return _commonest(self.levels, sizes, self.most_levels, 1)

    def present(self, rows: Ints, levels: Levels) -> tuple[Ints, Ints]:
        """The cells, of these rows by other levels, in which the row has the level."""
        places = np.append(_places(self.levels, levels), -1)[self.codes[rows]]
        return np.flatnonzero(places >= 0), places[places >= 0]


@dataclass(frozen=True, eq=False)
class Terms:
    """A text's words and pairs of words, as a sparse table of how often each row has each."""

    counts: Any
    levels: Levels
    most_levels: int = MOST_WORDS
    pairs: Bools | bool = False  # which levels are pairs of words

    def common(self, rows: Ints, *, with_pairs: bool = False) -> tuple[Levels, Ints]:
        sizes = np.bincount(self.counts[rows].indices, minlength=len(self.levels))
        if with_pairs:
            return _commonest(self.levels, sizes, MOST_TERMS, LEAST_TEXTS)
        return _commonest(
            self.levels, np.where(self.pairs, 0, sizes), self.most_levels, LEAST_TEXTS
        )

    def of(self, rows: Ints, levels: Levels) -> Any:
        """These rows' counts of other levels, which need not be among its own."""
        from scipy.sparse import csr_array

        places = _places(self.levels, levels)
        cells = np.flatnonzero(places >= 0), places[places >= 0]
        choice = csr_array((np.ones(len(cells[0])), cells), (len(self.levels), len(levels)))
        return self.counts[rows] @ choice

    def present(self, rows: Ints, levels: Levels) -> tuple[Ints, Ints]:
        return self.of(rows, levels).nonzero()


@dataclass(frozen=True, eq=False)
class Encoded:
    kinds: Mapping[str, Kind]
    numbers: Floats  # gaps are NaN
    number_names: list[str]
    number_sources: list[str]  # the table's column behind each
    with_gaps: Ints  # the columns of `numbers` that may have any
    indicators: Mapping[str, Categories | Terms]

    @property
    def texts(self) -> dict[str, Terms]:
        return {name: each for name, each in self.indicators.items() if isinstance(each, Terms)}

    @cached_property
    def width(self) -> int:
        """At most how many columns a learner sees, unless they are sparse."""
        levels = (min(each.most_levels, len(each.levels)) for each in self.indicators.values())
        return len(self.number_names) + sum(levels)

    @cached_property
    def sparse_width(self) -> int:
        """Roughly how many of them count for the time of a fit, if text is sparse."""
        words = (min(each.most_levels, len(each.levels)) for each in self.texts.values())
        return self.width - sum(words) + TERMS_A_TEXT * len(self.texts)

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
        DAYS: as_floats(dates),
        SPRING: np.sin(year),
        WINTER: np.cos(year),
        WEEKDAY: dates.dt.day_of_week,
    }
    return pd.DataFrame({f"{name} ({part})": values for part, values in parts.items()})


def _gaps(column: pd.Series) -> Categories:
    return Categories(column.isna().to_numpy(np.int32) - 1, [None])


def _categories(column: pd.Series) -> Categories:
    codes, values = pd.factorize(column, sort=True, use_na_sentinel=False)
    return Categories(
        codes.astype(np.int32), [v if isinstance(v, str) else None for v in values.tolist()]
    )


def _terms(column: pd.Series, known: Levels | None) -> Terms:
    from scipy.sparse import csr_array
    from sklearn.feature_extraction.text import CountVectorizer

    has_pairs = not known or any(" " in str(term) for term in known)
    counter = CountVectorizer(
        token_pattern=WORD, ngram_range=(1, 1 + has_pairs), vocabulary=known or None, dtype=np.int32
    )
    counts = csr_array(counter.fit_transform(column.fillna("")))
    if known:
        return Terms(counts, known)
    shared = np.flatnonzero(np.bincount(counts.indices) >= LEAST_TEXTS)
    terms = list(counter.get_feature_names_out()[shared])
    most = min(MOST_WORDS, _MOST_WORD_CELLS // len(column))
    pairs = np.array([" " in term for term in terms], dtype=bool)
    return Terms(counts[:, shared], terms, most, pairs)


def encode(
    table: pd.DataFrame, kinds: Mapping[str, Kind], levels: Mapping[str, Levels] | None = None
) -> Encoded:
    """The columns named in `kinds`, which are typed as in `Dataset.features`.

    New rows come with the `levels` that a model knows.
    """
    if absent := [name for name in kinds if name not in table]:
        raise AssessError(
            f"The table has no {agree(len(absent), 'column', 'columns')} {listing(absent)}. "
            "Give it the same input columns as the training table."
        )
    sources = [name for name, kind in kinds.items() if kind == "number"]
    numbers, levels = [table[sources]], levels or {}
    indicators: dict[str, Categories | Terms] = {}
    for name, kind in kinds.items():
        if kind == "text":
            indicators[name] = _terms(table[name].astype("str"), levels.get(name))
        elif kind == "category":
            indicators[name] = _categories(table[name].astype("str"))
        elif name in levels or table[name].hasnans:
            indicators[name] = _gaps(table[name])
        if kind == "date":
            numbers.append(_date_parts(name, pd.to_datetime(table[name])))
            sources += [name] * numbers[-1].shape[1]
    joined = pd.concat(numbers, axis=1)
    matrix = np.ascontiguousarray(joined.to_numpy(dtype=float, na_value=np.nan))
    with_gaps = np.flatnonzero(np.isnan(matrix).any(0))
    return Encoded(kinds, matrix, list(joined.columns), sources, with_gaps, indicators)
