"""Telling rows that were copied from rows that are equal by chance."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from assess_core.data.phrases import agree, count
from assess_core.data.reading.columns import codes_of
from assess_core.data.table import Codes
from assess_core.errors import Notice

_MOST_ROWS = 50_000
_MOST_COLUMNS = 100
_MOST_LISTED_VALUES = 12


def _hashes(values: pd.Series, position: int) -> NDArray[np.uint64]:
    """A number for each cell, to be added up along its row."""
    cells = values.to_numpy() + 0.0 if values.dtype.kind == "f" else codes_of(values)
    return pd.util.hash_array(pd.util.hash_array(cells) + np.uint64(position))


def row_codes(features: pd.DataFrame, truth: Codes) -> Codes:
    """A code for each row, shared by the rows that have the same inputs and class."""
    total = pd.util.hash_array(truth)
    for position, (_, values) in enumerate(features.items()):
        total = total + _hashes(values, position)
        if position in (3, 15, 63) and _all_differ(total):  # no need to look further
            return np.arange(len(truth))
    return np.arange(len(truth)) if _all_differ(total) else codes_of(total)


def _all_differ(hashes: NDArray[np.uint64]) -> bool:
    return bool(np.diff(np.sort(hashes)).all())


def equal_by_chance(features: pd.DataFrame, truth: Codes, codes: Codes) -> bool:
    """Whether chance explains the equal rows.

    Where it does, many rows also differ in just one column, and those pairs tell how many equal
    rows to expect. Copies have no such near misses.
    """
    if len(codes) > _MOST_ROWS:
        rows = np.random.default_rng(0).choice(len(codes), _MOST_ROWS, replace=False)
        features, truth, codes = features.take(rows), truth[rows], codes[rows]
    _, first, sizes = np.unique(codes, return_index=True, return_counts=True)
    hashes = [_hashes(values, p) for p, (_, values) in enumerate(features.items())]
    if _few_combinations(hashes):
        return True
    classes = pd.util.hash_array(truth)
    total, pairs = sum(hashes, classes), max(_pairs(truth), 1)
    step = -(-len(hashes) // _MOST_COLUMNS)
    expected = 0.0
    for column in hashes[::step]:
        chance = _pairs(column + classes) / pairs  # that two rows of a class agree here
        if chance < 1:
            expected += step * _pairs((total - column)[first]) * min(chance / (1 - chance), 2)
    return bool(np.sum(sizes > 1) <= 2 * (expected + np.sqrt(expected)))


def _few_combinations(columns: list[NDArray[np.uint64]]) -> bool:
    """Whether a few short lists of values leave the rows no room to differ."""
    combinations = 1
    for column in columns:
        values = len(pd.unique(column))
        combinations *= values
        if values > _MOST_LISTED_VALUES or 4 * combinations > len(column):
            return False
    return True


def _pairs(values: np.ndarray) -> float:
    sizes = np.bincount(codes_of(values))
    return float(np.sum(sizes * (sizes - 1.0)) / 2)


def find_copies(features: pd.DataFrame, truth: Codes) -> Codes | None:
    """The `row_codes`, if rows are duplicated in a way that would inflate a score."""
    codes, rows = row_codes(features, truth), len(truth)
    handful = rows - codes.max() - 1 <= max(min(3, 0.05 * rows), 0.005 * rows)
    return None if handful or equal_by_chance(features, truth, codes) else codes


def copies_notice(codes: Codes) -> Notice:
    extra = len(codes) - int(codes.max()) - 1
    text = (
        f"{count(extra, 'row')} {agree(extra, 'is a duplicate', 'are duplicates')} of earlier "
        "rows. None was deleted, but copies are kept on the same side of every split, so that no "
        "learner is tested on a row that it was trained on."
    )
    return Notice(text, "duplicates")
