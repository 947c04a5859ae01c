"""What a model keeps of its training rows, so as to tell how new ones differ."""

from collections.abc import Sequence
from math import prod
from typing import Annotated, Self

import numpy as np
import pandas as pd
from pydantic import Field, NonNegativeInt, model_validator
from scipy.special import chdtrc

from assess_core.data.profile import as_floats, rounded
from assess_core.data.reading.columns import joint_codes
from assess_core.data.roles import Dataset
from assess_core.experiment.sources import StrictModel
from assess_core.stats.results import Floats, Ints
from assess_core.stored_arrays import Number, distinct, need

_MOST_CUTS, _ROWS_A_BIN = 19, 5
_MOST_WORDS, _MOST_TEXTS = 30, 10_000
_LINKED = 0.005  # the p-value below which a column or a word is taken to go with the class


def rows_a_group(groups: Ints | None) -> float:
    """The size of the average row's group."""
    return 1.0 if groups is None else float(np.bincount(groups)[groups].mean())


def words_in(texts: pd.Series) -> pd.Series:
    """Each text's different words, under its label."""
    return texts.dropna().str.lower().str.findall(r"\w+").map(set).explode().dropna()


def texts_with(texts: pd.Series, words: Sequence[str]) -> list[int]:
    """How many of the texts have each of the words, and then how many have any."""
    found = words_in(texts)
    found = found[found.isin(words)]
    return [*found.value_counts().reindex(words, fill_value=0).tolist(), found.index.nunique()]


def _cuts(ordered: Floats) -> tuple[Floats, Ints]:
    """Evenly spaced among the rows, with how often each was picked."""
    size = min(max(len(ordered) // _ROWS_A_BIN, 2), _MOST_CUTS + 1)
    places = np.arange(1, size) * len(ordered) // size
    return np.unique(rounded(ordered[places[places < len(ordered)]]), return_counts=True)


class Bins(StrictModel):
    """Of numbers, or of dates as days. A bin ends with its cut, and the last has none."""

    cuts: tuple[Number, ...]
    counts: tuple[NonNegativeInt, ...]
    means: tuple[Number, ...]

    @classmethod
    def of(cls, values: Floats) -> Self:
        values = np.sort(values[~np.isnan(values)])
        cuts, times = _cuts(values)
        if len(shared := cuts[times > 1]):
            # A value that very many rows share gets a bin of its own, and the rest are cut again.
            rest = _cuts(values[~np.isin(values, shared)])[0]
            cuts = np.unique(np.r_[cuts, np.nextafter(shared, -np.inf), rest])
        bins = np.searchsorted(cuts, values)
        counts, sums = (np.bincount(bins, each, len(cuts) + 1) for each in (None, values))
        means = sums / np.maximum(counts, 1)
        return cls(cuts=cuts.tolist(), counts=counts.tolist(), means=means.tolist())

    def codes(self, values: Floats) -> Ints:
        """Each value's bin. The gaps follow the last."""
        return np.where(np.isnan(values), len(self.counts), np.searchsorted(self.cuts, values))

    @model_validator(mode="after")
    def _check(self) -> Self:
        matching = len(self.cuts) + 1 == len(self.counts) == len(self.means) <= 3 * _MOST_CUTS
        need(matching and list(self.cuts) == sorted(self.cuts), "the bins do not match")
        return self


class Words(StrictModel):
    """The words that go with the class. Half of the texts pick them, and the others count them."""

    words: tuple[str, ...] = Field(max_length=_MOST_WORDS)
    counts: tuple[NonNegativeInt, ...]  # as `texts_with` gives them
    texts: NonNegativeInt

    @classmethod
    def of(cls, texts: pd.Series, truth: Ints) -> Self:
        order = np.random.default_rng(0).permutation(len(texts))[:_MOST_TEXTS]
        picking, counting = (texts.reset_index(drop=True).iloc[order[at::2]] for at in (0, 1))
        found, sizes = words_in(picking), np.bincount(truth[picking.index])
        seen = (
            pd.DataFrame({"word": found, "class": truth[found.index]})
            .value_counts()
            .unstack(fill_value=0)
        )
        seen = seen.reindex(columns=np.flatnonzero(sizes), fill_value=0)
        seen = seen[seen.sum(axis=1).between(_ROWS_A_BIN, len(picking) / 2)]
        share = seen.sum(axis=1) / len(picking)
        expected = np.outer(share, sizes[sizes > 0])
        chi2 = ((seen - expected) ** 2 / expected).sum(axis=1) / (1 - share)
        linked = chi2[chdtrc(seen.shape[1] - 1, chi2.astype(float)) < _LINKED]
        words = linked.nlargest(_MOST_WORDS).index.tolist()
        return cls(words=words, counts=tuple(texts_with(counting, words)), texts=len(counting))

    @model_validator(mode="after")
    def _check(self) -> Self:
        matching = len(self.counts) == len(self.words) + 1 and distinct(self.words)
        need(matching and max(self.counts) <= self.texts, "the words do not match")
        return self


def _chi_squared(first: Ints, second: Ints) -> tuple[float, int]:
    """Of two columns of codes, with the degrees of freedom."""
    sizes, cells = (np.bincount(first), np.bincount(second)), joint_codes(first, second)
    ratios = np.bincount(cells)[cells] / sizes[0][first] / sizes[1][second]
    return len(first) * (ratios.sum() - 1), prod(int(np.count_nonzero(each)) - 1 for each in sizes)


def _likeness(codes: Ints, groups: Ints | None) -> float:
    """The intraclass correlation: 0 if the groups make no difference, 1 if each has one code."""
    if groups is None:
        return 0.0
    chi2, df = _chi_squared(codes, groups)
    most = len(groups) / max(len(np.unique(groups)) - 1, 1)
    return float(np.clip((chi2 / df - 1) / (most - 1), 0, 1)) if df else 1.0


def _in_parts(bins: Bins, values: Floats, parts: int) -> Ints:
    """Few bins have more power than many. The gaps come last."""
    middles = (np.cumsum(bins.counts) - np.divide(bins.counts, 2)) / max(sum(bins.counts), 1)
    return np.append((parts * middles).astype(np.intp), parts + 1)[bins.codes(values)]


class Population(StrictModel):
    """The categories are in the table's profile."""

    bins: dict[str, Bins]
    words: dict[str, Words]
    linked: tuple[str, ...]  # the columns that were shown to go with the class
    rows_a_group: Number = Field(ge=1, le=1e12)
    likeness: dict[str, Annotated[Number, Field(ge=0, le=1)]]  # of a column's values in a group

    @classmethod
    def of(cls, data: Dataset, columns: list[str]) -> Self:
        rows = slice(data.test_start)
        truth, groups = data.truth[rows], None if data.groups is None else data.groups[rows]
        size, of_class = rows_a_group(groups), _likeness(truth, groups)
        bins, words, linked, likeness = {}, {}, [], {}
        for name in columns:
            values, kind = data.features[name].iloc[rows], data.kinds[name]
            if kind in ("category", "text"):
                codings = [pd.factorize(values, use_na_sentinel=False)[0]]
            else:
                bins[name] = Bins.of(numbers := as_floats(values))
                codings = [_in_parts(bins[name], numbers, parts) for parts in (2, 5)]
            likeness[name] = max(_likeness(each, groups) for each in codings)
            if kind == "text":
                words[name] = Words.of(values, truth)
                continue
            effect = 1 + (size - 1) * likeness[name] * of_class
            tests = (_chi_squared(each, truth) for each in codings)
            linked += [name] * any(df and chdtrc(df, chi2 / effect) < _LINKED for chi2, df in tests)
        return cls(
            bins=bins, words=words, linked=tuple(linked), rows_a_group=size, likeness=likeness
        )

    def design_effects(self, column: str, rows_a_group: float | None) -> Floats:
        """How many rows are worth one independent row: in training, and in groups of this size."""
        sizes = np.array([self.rows_a_group, rows_a_group or self.rows_a_group])
        return 1 + (sizes - 1) * self.likeness.get(column, 1)
