"""What is learnt from the training rows before any learner sees them.

A `Preprocessor` transforms any rows, of the training table or another. It equals a pipeline of
median imputation with indicators, scaling, one-hot coding, and a bag of words or tf-idf.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from math import sqrt
from typing import Any

import numpy as np
import pandas as pd

from assess_core.cache import cached_property
from assess_core.data.table import Kind
from assess_core.experiment.learners.encoding import Encoded, Levels, encode
from assess_core.stats.results import Floats, Ints

# scikit-learn's trees compare in single precision, and never cut between values within 1e-7.
_LEAST_STEP, _LARGEST = 2e-7, 1e30
_MOST_STEPS_LOST = 0.01  # in a long column a few neighbours always fall together
_DUST = 1e-14  # a step of this share of a value is rounding, as between 0.1 + 0.2 and 0.3
# Of a text's vector. At the usual 1, a penalty that suits standardised numbers flattens the words.
TEXT_LENGTH = 3


def stacked_rows(blocks: list[Any]) -> Any:
    """Prepared rows one below the other, be they dense, sparse or the table's own."""
    from scipy import sparse

    if isinstance(blocks[0], pd.DataFrame):
        return pd.concat(blocks, ignore_index=True)
    return sparse.vstack(blocks, "csr") if sparse.issparse(blocks[0]) else np.vstack(blocks)


def small_indices(x: Any) -> Any:
    """If the rows are sparse, with sorted indices of 32 bits, since libsvm takes no others."""
    from scipy import sparse

    if sparse.issparse(x):
        x = x.sorted_indices()
        x.indices, x.indptr = sparse.safely_cast_index_arrays(x)
    return x


def without_terms(x: Any, terms: int) -> Floats:
    """Of prepared rows, the columns before the tf-idf."""
    return x if isinstance(x, np.ndarray) else x[:, : x.shape[1] - terms].toarray()


def _tfidf(counts: Any, idf: Floats) -> Any:
    counts.data = (1 + np.log(counts.data)) * idf[counts.indices]
    counts.data *= TEXT_LENGTH / np.sqrt(counts.power(2).sum(1)).repeat(np.diff(counts.indptr))
    return counts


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
    column of 0 and 1 for each level. A level that training did not have gets zeros. With `idf` the
    output is sparse, and its last columns are the texts' terms.
    """

    kinds: Mapping[str, Kind]
    number_names: list[str]
    number_sources: list[str]
    medians: Mapping[int, float]  # of the columns that may have gaps, since medians are slow
    mean: Floats
    scale: Floats
    levels: Mapping[str, Levels]
    # The columns that are ranked instead: their training values, and what each becomes.
    ranked: Mapping[int, tuple[Floats, Floats]] = field(default_factory=dict)
    idf: Mapping[str, Floats] = field(default_factory=dict)  # of each text's terms

    @classmethod
    def fit(cls, encoded: Encoded, rows: Ints) -> "Preprocessor":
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
            {name: each.common(rows)[0] for name, each in encoded.indicators.items()},
        )

    def with_ranks(self, encoded: Encoded, rows: Ints) -> "Preprocessor":
        """On the same rows. This one, if no column needs ranks."""
        ranked = {}
        for at, column in enumerate(_filled(encoded, rows, self.medians).T):
            values = np.sort(column)
            values = values[np.diff(values, prepend=-np.inf) > _DUST * np.abs(values)]
            scaled = (values - self.mean[at]) / self.scale[at]
            kept = np.diff(scaled) > _LEAST_STEP * np.maximum(np.abs(scaled[1:]), 1)
            if np.count_nonzero(~kept) > _MOST_STEPS_LOST * len(kept):
                ranked[at] = values, np.linspace(-sqrt(3), sqrt(3), len(values))
        return replace(self, ranked=ranked) if ranked else self

    def with_tfidf(self, encoded: Encoded, rows: Ints) -> "Preprocessor":
        """On the same rows. This one, if no column is text."""
        levels, idf = dict(self.levels), {}
        for name, terms in encoded.texts.items():
            del levels[name]  # so that it moves to the end
            levels[name], sizes = terms.common(rows, with_pairs=True)
            idf[name] = 1 + np.log((1 + len(rows)) / (1 + sizes))
        return replace(self, levels=levels, idf=idf) if idf else self

    @property
    def terms(self) -> int:
        """How many of the output columns are tf-idf."""
        return sum(map(len, self.idf.values()))

    @cached_property
    def names(self) -> list[str]:
        """Each output column in words."""
        return self.number_names + [
            f"{name} has “{label}”" if self.kinds[name] == "text" else f"{name} is {label}"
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

    @cached_property
    def sources(self) -> list[str]:
        """The table's column behind each output column, which depends on no other."""
        return self.number_sources + [n for n, each in self.levels.items() for _ in each]

    def transform(self, table: pd.DataFrame | Encoded, rows: Ints | None = None) -> Any:
        """All the table's rows, or those at the given positions. Columns are matched by name."""
        encoded = table if isinstance(table, Encoded) else encode(table, self.kinds, self.levels)
        rows = np.arange(len(encoded.numbers)) if rows is None else rows
        numbers = _filled(encoded, rows, self.medians)
        ranks = {at: np.interp(numbers[:, at], *each) for at, each in self.ranked.items()}
        numbers -= self.mean
        numbers /= self.scale
        np.clip(numbers, -_LARGEST, _LARGEST, out=numbers)
        for at, column_ranks in ranks.items():
            numbers[:, at] = column_ranks
        marked = {name: each for name, each in self.levels.items() if name not in self.idf}
        start, width = numbers.shape[1], sum(map(len, marked.values()))
        dense = np.pad(numbers, ((0, 0), (0, width))) if width else numbers
        for name, levels in marked.items():
            having, places = encoded.indicators[name].present(rows, levels)
            dense[having, start + places] = 1
            start += len(levels)
        if not self.idf:
            return dense
        from scipy import sparse

        counts = {name: each.of(rows, self.levels[name]) for name, each in encoded.texts.items()}
        texts = (_tfidf(counts[name], idf) for name, idf in self.idf.items())
        return small_indices(sparse.hstack([sparse.csr_array(dense), *texts], "csr"))
