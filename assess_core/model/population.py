"""What a model keeps of its training rows, so as to tell how new ones differ."""

from typing import Self

import numpy as np
import pandas as pd
from pydantic import Field, NonNegativeInt, model_validator
from scipy.special import chdtrc

from assess_core.data.profile import as_floats, rounded
from assess_core.data.roles import Dataset
from assess_core.experiment.sources import StrictModel
from assess_core.stats.results import Floats, Ints
from assess_core.stored_arrays import Number, need

_MOST_BINS, _ROWS_A_BIN = 20, 5
_MOST_WORDS, _MOST_TEXTS = 20, 5000
_LINKED = 0.001  # the p-value below which a column is taken to go with the class


def rows_a_group(groups: Ints | None) -> float:
    """The size of the average row's group."""
    return 1.0 if groups is None else float(np.bincount(groups)[groups].mean())


def texts_with(texts: pd.Series) -> pd.Series:
    """How many of the texts have each word, the commonest first."""
    return texts.dropna().str.lower().str.findall(r"\w+").map(set).explode().value_counts()


class Bins(StrictModel):
    """Of numbers, or of dates as days. A bin ends with its cut, and the last has none."""

    cuts: tuple[Number, ...]
    counts: tuple[NonNegativeInt, ...]
    means: tuple[Number, ...]

    @classmethod
    def of(cls, values: Floats) -> Self:
        values = values[~np.isnan(values)]
        size = min(max(len(values) // _ROWS_A_BIN, 2), _MOST_BINS)
        places = np.arange(1, size) * len(values) // size
        cuts, times = np.unique(
            rounded(np.sort(values)[places[places < len(values)]]), return_counts=True
        )
        # A value that very many rows share gets a bin of its own.
        cuts = np.union1d(cuts, np.nextafter(cuts[times > 1], -np.inf))
        bins = np.searchsorted(cuts, values)
        counts, sums = (np.bincount(bins, each, len(cuts) + 1) for each in (None, values))
        means = sums / np.maximum(counts, 1)
        return cls(cuts=cuts.tolist(), counts=counts.tolist(), means=means.tolist())

    def codes(self, values: Floats) -> Ints:
        """Each value's bin. The gaps follow the last."""
        return np.where(np.isnan(values), len(self.counts), np.searchsorted(self.cuts, values))

    @model_validator(mode="after")
    def _check(self) -> Self:
        matching = len(self.cuts) + 1 == len(self.counts) == len(self.means) <= 2 * _MOST_BINS
        need(matching and list(self.cuts) == sorted(self.cuts), "the bins do not match")
        return self


class Words(StrictModel):
    """The commonest words of a column, and how many of some texts had each."""

    counts: dict[str, NonNegativeInt] = Field(max_length=_MOST_WORDS)
    texts: NonNegativeInt
    vocabulary: NonNegativeInt  # of which these were picked

    @classmethod
    def of(cls, texts: pd.Series) -> Self:
        texts = texts.iloc[:: len(texts) // _MOST_TEXTS + 1]
        counts = texts_with(texts).sort_index().sort_values(ascending=False, kind="stable")
        common = counts[counts >= _ROWS_A_BIN].head(_MOST_WORDS)
        return cls(counts=common.to_dict(), texts=len(texts), vocabulary=len(counts))


def _goes_with(codes: Ints, truth: Ints, related: float) -> bool:
    """By a chi-squared test of the column's bins or categories against the class."""
    table = np.zeros((codes.max() + 1, truth.max() + 1))
    np.add.at(table, (codes, truth), 1)
    table = table[table.any(1)][:, table.any(0)]
    expected = np.outer(table.sum(1), table.sum(0)) / len(truth)
    df = (table.shape[0] - 1) * (table.shape[1] - 1)
    return bool(df and chdtrc(df, np.sum((table - expected) ** 2 / expected) / related) < _LINKED)


def _in_fifths(bins: Bins, values: Floats) -> Ints:
    """Few bins have more power than many."""
    before = np.cumsum([0, *bins.counts[:-1]]) / max(sum(bins.counts), 1)
    return np.append((5 * before).astype(np.intp), 6)[bins.codes(values)]


class Population(StrictModel):
    """The categories are in the table's profile."""

    bins: dict[str, Bins]
    words: dict[str, Words]
    linked: tuple[str, ...]  # the columns that were shown to go with the class
    rows_a_group: Number = Field(ge=1)

    @classmethod
    def of(cls, data: Dataset, columns: list[str]) -> Self:
        rows = slice(data.test_start)
        related = rows_a_group(None if data.groups is None else data.groups[rows])
        bins, words, linked = {}, {}, []
        for name in columns:
            values, kind = data.features[name].iloc[rows], data.kinds[name]
            if kind == "text":
                words[name] = Words.of(values)
                continue
            if kind == "category":
                codes = pd.factorize(values, use_na_sentinel=False)[0]
            else:
                bins[name] = Bins.of(numbers := as_floats(values))
                codes = _in_fifths(bins[name], numbers)
            linked += [name] * _goes_with(codes, data.truth[rows], related)
        return cls(bins=bins, words=words, linked=tuple(linked), rows_a_group=related)
