"""Cutting rows into training and validation sets: stratified, shuffled, related rows together."""

import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.random import RandomState

from assess_core.cache import cached_property
from assess_core.data.checks.subjects import UNGROUPED
from assess_core.errors import AssessError
from assess_core.stats.results import Ints

# StratifiedGroupKFold tries every group in every fold, which is too slow past this many.
_MOST_BALANCED_GROUPS = 500


@dataclass(frozen=True, eq=False)
class Split:
    """The rows that a learner is trained on, and those that it is validated on.

    The training rows are held as runs of neighbours, so that the splits of leave-one-out take
    memory in proportion to the rows and not to their square.
    """

    training_runs: Ints  # for each run, its first row and its length
    validation_rows: Ints
    repeat: int = 0

    @classmethod
    def of(cls, training_rows: Ints, validation_rows: Ints) -> "Split":
        return cls(np.stack([training_rows, np.ones_like(training_rows)], 1), validation_rows)

    @classmethod
    def holding_out(cls, validation_rows: Ints, size: int, repeat: int = 0) -> "Split":
        """Train on all the other rows of a table of this size. The rows are in rising order."""
        starts = np.append(0, validation_rows + 1)
        lengths = np.append(validation_rows, size) - starts
        runs = np.stack([starts, lengths], 1, dtype=np.int32)
        return cls(runs[lengths > 0], validation_rows, repeat)

    @property
    def training_size(self) -> int:
        return int(self.training_runs[:, 1].sum())

    @property
    def training_rows(self) -> Ints:
        starts, lengths = self.training_runs.T
        skipped = starts - (np.cumsum(lengths) - lengths)
        return np.arange(self.training_size) + np.repeat(skipped, lengths)


@dataclass(frozen=True, eq=False)
class RowStructure:
    """What decides how rows are split: their classes, groups, order and samples."""

    truth: Ints
    clusters: Ints | None = None  # rows that share a code stay on one side
    order: Ints | None = None
    samples: Ints | None = None
    test_start: int | None = None

    def __len__(self) -> int:
        return len(self.truth)

    def subset(self, rows: Ints) -> "RowStructure":
        clusters, order = (None if a is None else a[rows] for a in (self.clusters, self.order))
        return RowStructure(self.truth[rows], clusters, order)

    def units(self) -> tuple[Ints, Ints]:
        """Each row's sampling unit (its cluster, or itself), and each unit's commonest class.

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


def folds_of(structure: RowStructure, folds: int, rng: RandomState) -> list[Ints]:
    """The validation rows of each fold."""
    from sklearn.model_selection import KFold, StratifiedGroupKFold, StratifiedKFold

    unit_of, labels = structure.units()
    if folds > len(labels):
        raise AssessError(
            f"{len(labels):,} {structure.unit_name} cannot be cut into {folds:,} parts. "
            f"Choose {len(labels):,} or fewer.",
            setting="folds",
        )
    with warnings.catch_warnings():
        # A class smaller than the number of folds gets a notice of its own.
        warnings.simplefilter("ignore", UserWarning)
        stratifiable = np.bincount(labels).max() >= folds
        if stratifiable and len(labels) < len(unit_of) / 2 and len(labels) <= _MOST_BALANCED_GROUPS:
            balanced = StratifiedGroupKFold(folds, shuffle=True, random_state=rng)
            rows = pd.factorize(structure.truth)[0]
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


def held_out(structure: RowStructure, share: float, rng: RandomState) -> Ints:
    """The validation rows of one hold-out. A class with a single row stays in training."""
    from sklearn.model_selection import ShuffleSplit, StratifiedShuffleSplit

    unit_of, labels = structure.units()
    size = int(np.ceil(round(share * len(labels), 9)))
    if size > len(labels) - 2:
        raise AssessError(
            f"Holding out {share:.0%} of {len(labels):,} {structure.unit_name} leaves too few to "
            "learn from. Hold out less, or add more rows.",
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


def apart_in_time(later: Ints, clusters: Ints) -> Split:
    """A cut in time with no group on both sides of it.

    A group that spans the cut loses its later rows. If that leaves under half of the later rows,
    the groups that lie most on the later side lose their earlier rows instead.
    """
    is_later, sizes = np.isin(np.arange(len(clusters)), later), np.bincount(clusters)
    late = np.bincount(clusters, is_later)
    share = late / np.maximum(sizes, 1)
    ranked = np.argsort(-share, kind="stable")
    needed = np.cumsum(late[ranked]) - late[ranked] < len(later) / 2
    validated = np.isin(clusters, ranked[needed | (share[ranked] == 1)])
    if (validated | is_later).all():
        raise AssessError(
            "One group of rows spans nearly all the time, so no other is left to learn from.",
            choices=[UNGROUPED],
        )
    return Split.of(np.flatnonzero(~validated & ~is_later), np.flatnonzero(validated & is_later))


def rows_by_code(codes: Ints) -> list[Ints]:
    order = np.argsort(codes, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(codes[order])) + 1)
