"""How one column of new rows differs from training, and what it would be if it did not."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.special import chdtrc

from assess_core.cache import cached_property
from assess_core.data.phrases import quote
from assess_core.data.profile import ColumnProfile
from assess_core.findings import wording
from assess_core.model.population import Bins, Words, texts_with
from assess_core.stats.results import Floats

_MOST_SHOWN, _LEAST_EXPECTED = 5, 5
_GAPS = "(missing)"

# A line for each kind of row: how many had it in training and of how many, and the same now.
Counts = Floats
Shares = dict[str, tuple[float, float]]  # of some kinds of row, in training and now


def _counts(before: Any, of_before: float, now: Any, of_now: float) -> Counts:
    return np.column_stack(np.broadcast_arrays(before, of_before, now, of_now)).astype(float)


def _share_words(shares: Shares) -> tuple[str, str]:
    """Of the kind of row that has changed most."""
    label = max(shares, key=lambda each: abs(shares[each][0] - shares[each][1]))
    before, now = (f"{label}: {wording.percent(each, 0)} of rows" for each in shares[label])
    return before, now


def _most_changed(labels: list[str], counts: Counts) -> Shares:
    before, now = counts[:, 0] / counts[:, 1], counts[:, 2] / counts[:, 3]
    order = np.argsort(-np.abs(before - now), kind="stable")[:_MOST_SHOWN]
    return {labels[at]: (before[at], now[at]) for at in order if before[at] or now[at]}


@dataclass(eq=False)
class Change(ABC):
    known: ColumnProfile
    new: pd.Series

    @property
    def _gaps(self) -> Counts:
        known = self.known
        return _counts(known.rows - known.filled, known.rows, self.new.isna().sum(), len(self.new))

    @property
    @abstractmethod
    def counts(self) -> Counts: ...

    def overall_p(self, design_effects: Floats) -> float:
        """Of a test for small changes in many kinds of row at once, where one is needed."""
        return 1.0

    def undone(self, random: Generator) -> pd.Series | None:
        """The new column, distributed as in training. Each row moves as little as it can.

        None for a text, since the model keeps none to put in its place.
        """
        return None

    @abstractmethod
    def shares(self) -> Shares: ...

    def words(self) -> tuple[str, str]:
        """The column in training, and now."""
        return _share_words(self.shares())


@dataclass(eq=False)
class NumberChange(Change):
    bins: Bins

    @cached_property
    def _sizes(self) -> Floats:
        """The rows in each bin: in training, and now."""
        size = len(self.bins.counts)
        now = np.bincount(self.bins.codes(self.new.to_numpy()), minlength=size)[:size]
        return np.array([self.bins.counts, now], float)

    @property
    def counts(self) -> Counts:
        before, now = self._sizes.cumsum(1)
        return np.vstack([_counts(before[:-1], before[-1], now[:-1], now[-1]), self._gaps])

    def undone(self, random: Generator) -> pd.Series:
        values, known = self.new.to_numpy(), self.known
        luck, gaps = random.random(len(values)), np.isnan(values)
        places = luck.copy()
        order = np.lexsort((luck, values))[: np.count_nonzero(~gaps)]
        places[order] = (np.arange(len(order)) + 0.5) / len(order)
        restored = np.quantile(known.quantiles, places, method="nearest")
        missing = round(len(values) * (1 - known.filled / known.rows))
        restored[np.lexsort((random.random(len(values)), ~gaps))[:missing]] = np.nan
        return pd.Series(restored, self.new.index)

    def shares(self) -> Shares:
        """In up to five ranges, which held about as many training rows each."""
        cuts, below = self.bins.cuts, self._sizes.cumsum(1)
        fifths = np.arange(1, _MOST_SHOWN) / _MOST_SHOWN * below[0, -1]
        ends = {int(np.abs(below[0, :-1] - each).argmin()) for each in fifths}
        totals, shares = np.array([self.known.rows, len(self.new)]), {}
        start, earlier = "", np.zeros(2)
        for end in [*sorted(ends), len(cuts)]:
            stop = following = ""
            if end < len(cuts):
                is_open = np.nextafter(cuts[end], np.inf) in cuts
                cut = wording.threshold(cuts[end + is_open], 7)
                stop, following = (
                    (f"under {cut}", f"from {cut}") if is_open else (f"up to {cut}", f"over {cut}")
                )
            if (sizes := below[:, end] - earlier).any():
                shares[", ".join(filter(None, [start, stop]))] = tuple(sizes / totals)
            start, earlier = following, below[:, end]
        return shares | _most_changed([_GAPS], self._gaps)

    def words(self) -> tuple[str, str]:
        (gaps_before, rows_before, gaps_now, rows_now), *_ = self._gaps
        gap_shares = gaps_before / rows_before, gaps_now / rows_now
        both = self.known.quantiles, self.new.dropna()
        means = np.average(self.bins.means, weights=self.bins.counts), both[1].mean()
        alike = both[0].median() == both[1].median()

        def said(values: pd.Series, mean: float, gaps: float) -> str:
            if values.empty:
                return "All missing"
            middle = (
                f"Mean {wording.measure(mean)}" if alike else f"Median {_short(values.median())}"
            )
            low, high = map(_short, values.quantile([0.05, 0.95], interpolation="nearest"))
            text = f"{middle}, mostly {low} to {high}" if low != high else middle
            return f"{text}; {wording.percent(gaps, 0)} missing" if any(gap_shares) else text

        before, now = map(said, both, means, gap_shares)
        return before, now


def _short(value: float) -> str:
    return wording.number(value, 0) if value % 1 == 0 else wording.measure(value)


@dataclass(eq=False)
class CategoryChange(Change):
    @cached_property
    def _codes(self) -> np.ndarray:
        """The unseen follow the known categories, and then come the gaps."""
        size, codes = len(self.known.counts), self.known.counts.index.get_indexer(self.new)
        return np.where(codes < 0, size + self.new.isna().to_numpy(), codes)

    def _with_unseen(self, unseen: int) -> Counts:
        known = self.known
        before = np.r_[known.counts.to_numpy(), unseen, known.rows - known.filled]
        now = np.bincount(self._codes, minlength=len(before))
        return _counts(before, known.rows, now, len(self.new))

    @property
    def counts(self) -> Counts:
        """As many rows are expected to have an unseen category as had a unique one in training."""
        return self._with_unseen(int((self.known.counts == 1).sum()))

    def overall_p(self, design_effects: Floats) -> float:
        """Pearson's test, on the categories that are common enough for it."""
        table = self.counts[:, ::2] / design_effects
        table = table[table.sum(1) * table.sum(0).min() / table.sum() >= _LEAST_EXPECTED]
        if len(table) < 3 or not table.sum(0).all():
            return 1.0
        expected = np.outer(table.sum(1), table.sum(0)) / table.sum()
        return float(chdtrc(len(table) - 1, np.sum((table - expected) ** 2 / expected)))

    def undone(self, random: Generator) -> pd.Series:
        before, rows_before, now, rows_now = self._with_unseen(0).T
        before, now = before / rows_before, now / rows_now
        moving = random.random(len(self.new)) > before[self._codes] / now[self._codes]
        short, codes = np.maximum(before - now, 0) + 1e-300, self._codes.copy()
        codes[moving] = random.choice(len(short), moving.sum(), p=short / short.sum())
        labels = pd.array([*self.known.counts.index, None, None], dtype="str")
        return pd.Series(labels.take(codes), self.new.index)

    def shares(self) -> Shares:
        labels = [*map(quote, self.known.counts.index), "Not seen in training", _GAPS]
        return _most_changed(labels, self._with_unseen(0))


@dataclass(eq=False)
class TextChange(Change):
    telling: Words

    @cached_property
    def _words(self) -> Counts:
        now = texts_with(self.new, self.telling.words)
        return _counts(self.telling.counts, self.telling.texts, now, len(self.new))

    @property
    def counts(self) -> Counts:
        return np.vstack([self._words, self._gaps])

    def shares(self) -> Shares:
        labels = [f"With {quote(word)}" for word in self.telling.words]
        return _most_changed([*labels, "With a word that tells the class", _GAPS], self.counts)
