"""Cutting rows into training and validation sets: stratified, shuffled, related rows together."""

import warnings
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.random import RandomState

from assess_core.errors import AssessError
from assess_core.stats.results import Ints

# StratifiedGroupKFold tries every group in every fold, which is too slow past this many.
_MOST_BALANCED_GROUPS = 500


@dataclass(frozen=True, eq=False)
class Split:
    test: Ints
    repeat: int = 0
    within: Ints | None = None  # the sample that it is cut from; None for all rows

    def train(self, rows: int) -> Ints:
        keep = np.full(rows, self.within is None)
        if self.within is not None:
            keep[self.within] = True
        keep[self.test] = False
        return np.flatnonzero(keep)


@dataclass(frozen=True, eq=False)
class Layout:
    """What a splitter may know about the rows."""

    truth: Ints
    clusters: Ints | None = None  # rows that share a code stay on one side
    order: Ints | None = None
    samples: Ints | None = None
    test_start: int | None = None

    def of(self, rows: Ints) -> "Layout":
        clusters, order = (None if a is None else a[rows] for a in (self.clusters, self.order))
        return Layout(self.truth[rows], clusters, order)

    def units(self) -> tuple[Ints, Ints]:
        """Each row's cluster, and each cluster's commonest class.

        Both are numbered as they first appear, so that renaming a class moves no row.
        """
        labels = pd.factorize(self.truth)[0]
        if self.clusters is None:
            return np.arange(len(labels)), labels
        unit_of, classes = pd.factorize(self.clusters)[0], labels.max() + 1
        pairs, sizes = np.unique(unit_of * classes + labels, return_counts=True)
        commonest = np.empty(unit_of.max() + 1, dtype=np.intp)
        rising = pairs[np.argsort(sizes, kind="stable")]
        commonest[rising // classes] = rising % classes
        return unit_of, commonest

    @cached_property
    def unit_count(self) -> int:
        return len(self.truth if self.clusters is None else np.unique(self.clusters))

    @property
    def unit_name(self) -> str:
        return "rows" if self.clusters is None else "separate groups of rows"


def folds_of(layout: Layout, folds: int, rng: RandomState) -> list[Ints]:
    """The validation rows of each fold."""
    from sklearn.model_selection import KFold, StratifiedGroupKFold, StratifiedKFold

    unit_of, labels = layout.units()
    if folds > len(labels):
        raise AssessError(
            f"{len(labels):,} {layout.unit_name} cannot be cut into {folds:,} parts. "
            f"Choose {len(labels):,} or fewer.",
            setting="folds",
        )
    with warnings.catch_warnings():
        # A class smaller than the number of folds gets a notice of its own.
        warnings.simplefilter("ignore", UserWarning)
        stratifiable = np.bincount(labels).max() >= folds
        if stratifiable and len(labels) < len(unit_of) / 2 and len(labels) <= _MOST_BALANCED_GROUPS:
            balanced = StratifiedGroupKFold(folds, shuffle=True, random_state=rng)
            rows = pd.factorize(layout.truth)[0]
            tests = [test for _, test in balanced.split(rows, rows, unit_of)]
            if all(map(len, tests)):
                return tests
        splitter = (StratifiedKFold if stratifiable else KFold)(
            folds, shuffle=True, random_state=rng
        )
        fold_of = np.empty(len(labels), dtype=np.intp)
        for fold, (_, test) in enumerate(splitter.split(labels, labels)):
            fold_of[test] = fold
    return rows_by_code(fold_of[unit_of])


def held_out(layout: Layout, share: float, rng: RandomState) -> Ints:
    """The validation rows of one hold-out. A class with a single row stays in training."""
    from sklearn.model_selection import ShuffleSplit, StratifiedShuffleSplit

    unit_of, labels = layout.units()
    size = int(np.ceil(round(share * len(labels), 9)))
    if size > len(labels) - 2:
        raise AssessError(
            f"Holding out {share:.0%} of {len(labels):,} {layout.unit_name} leaves too few to "
            "learn from. Hold out less, or bring more rows.",
            setting="test_share",
        )
    free = np.flatnonzero(np.bincount(labels)[labels] > 1)
    if 0 < len(np.unique(labels[free])) <= min(size, len(free) - size):
        splitter = StratifiedShuffleSplit(1, test_size=size, random_state=rng)
    else:
        free, splitter = np.arange(len(labels)), ShuffleSplit(1, test_size=size, random_state=rng)
    _, test = next(splitter.split(free, labels[free]))
    return np.flatnonzero(np.isin(unit_of, free[test]))


def latest(order: Ints, share: float) -> Ints:
    """About this share of the rows, the last in order. Rows of the same moment stay together."""
    if order.min() == order.max():
        raise AssessError(
            "Every row has the same place in time, so none is later. Choose another column.",
            setting="order",
        )
    cut = np.sort(order)[-int(np.ceil(round(share * len(order), 9)))]
    return np.flatnonzero(order >= cut if cut > order.min() else order > cut)


def rows_by_code(codes: Ints) -> list[Ints]:
    order = np.argsort(codes, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(codes[order])) + 1)
