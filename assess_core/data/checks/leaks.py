"""Finding a column that gives the class away."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from assess_core.data.phrases import agree, listing, quote
from assess_core.data.reading.columns import codes_of
from assess_core.data.table import Kind
from assess_core.errors import Notice

# Balanced accuracy from one column. Petal width in Iris, an honest input, reaches about 0.96.
_LEAK_ACCURACY = 0.975
_FEWEST_ROWS = 15


def _sample(truth: NDArray[np.intp], size: int) -> NDArray[np.intp]:
    """Shuffled rows, equally many of each class where it has them. Tiny classes prove nothing."""
    rng, sizes = np.random.default_rng(0), np.bincount(truth)
    classes = np.flatnonzero(sizes >= 3)
    if len(classes) < 2:
        return np.empty(0, dtype=np.intp)
    each = max(size // len(classes), 10)
    picks = [
        rng.choice(np.flatnonzero(truth == c), min(each, sizes[c]), replace=False) for c in classes
    ]
    return rng.permutation(np.concatenate(picks))


def _balanced_accuracy(right: NDArray[np.bool_], truth: NDArray[np.intp]) -> float:
    return float(np.mean(np.bincount(truth, right) / np.bincount(truth)))


def _by_value(codes: NDArray[np.intp], truth: NDArray[np.intp]) -> float:
    """Predict each row from the other rows that have its value. A gap is a value too."""
    sizes, rows = np.bincount(truth), np.arange(len(truth))
    counts = np.zeros((codes.max() + 2, len(sizes)))
    np.add.at(counts, (codes, truth), 1)
    votes = counts[codes]
    votes[rows, truth] -= 1
    return _balanced_accuracy(
        ((votes / sizes).argmax(axis=1) == truth) & (votes[rows, truth] > 0), truth
    )


def _by_range(values: np.ndarray, truth: NDArray[np.intp]) -> float:
    """Predict each row from its neighbours in size, if the classes lie in a few ranges."""
    ranked = truth[np.argsort(values, kind="stable")]
    same = ranked[1:] == ranked[:-1]
    if np.sum(~same) > ranked.max() + 2 * (1 - _LEAK_ACCURACY) * len(ranked):
        return 0.0
    # A run of one or two rows counts as errors, not as a range of its own.
    run = np.concatenate([[0], np.cumsum(~same)])
    return _balanced_accuracy(np.bincount(run)[run] > 2, ranked)


def _score(values: np.ndarray, kind: Kind, truth: NDArray[np.intp]) -> float:
    codes = codes_of(values)
    by_value = _by_value(codes, truth) if codes.max() < len(codes) / 2 else 0.0
    return by_value if kind == "category" else max(by_value, _by_range(values, truth))


def _candidate_numbers(numbers: pd.DataFrame, truth: NDArray[np.intp]) -> list[str]:
    """Rule out the columns of numbers that leave the classes mixed when sorted by them."""
    rows = _sample(truth, 300)
    values = np.nan_to_num(numbers.to_numpy(float)[rows].T, nan=np.inf)
    order = values.argsort(axis=1)
    values, ranked = np.take_along_axis(values, order, axis=1), truth[rows][order]
    changes, ties = ranked[:, 1:] != ranked[:, :-1], values[:, 1:] == values[:, :-1]
    in_ranges = changes.sum(axis=1) <= truth.max() + 0.2 * len(rows)
    by_value = (changes & ties).sum(axis=1) < 0.2 * ties.sum(axis=1)
    return list(numbers.columns[in_ranges | (by_value & (ties.mean(axis=1) > 0.1))])


def find_leaks(
    features: pd.DataFrame, kinds: Mapping[str, Kind], truth: NDArray[np.intp], target: str
) -> list[Notice]:
    """Name the inputs from which, alone, the class follows almost without error."""
    rows = _sample(truth, 4000)
    if len(rows) < _FEWEST_ROWS:
        return []
    sample, classes = features.take(rows), codes_of(truth[rows])
    numbers = set(_candidate_numbers(sample[[n for n in kinds if kinds[n] == "number"]], classes))
    suspects = [
        name
        for name, kind in kinds.items()
        if (name in numbers or kind in ("category", "date"))
        and _score(sample[name].to_numpy(), kind, classes) >= _LEAK_ACCURACY
    ]
    if not suspects:
        return []
    size = len(suspects)
    text = (
        f"The {agree(size, 'column', 'columns')} {listing(suspects)} "
        f"{agree(size, 'gives', 'each give')} the class away: alone, {agree(size, 'it', 'each')} "
        f"predicts {quote(target)} almost perfectly. {agree(size, 'It is', 'They are')} still in "
        "use. If the values are only known once the class is, the scores are too good to be true: "
        f"leave {agree(size, 'the column', 'the columns')} out."
    )
    return [Notice(text, "leak", tuple(suspects), "exclude", serious=True)]
