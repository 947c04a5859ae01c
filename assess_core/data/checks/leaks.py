"""Finding a column that gives the class away (target leakage)."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from assess_core.data.checks.probe import (
    balanced_accuracy,
    balanced_sample,
    keyword_accuracy,
    probe_is_right,
)
from assess_core.data.phrases import agree, listing
from assess_core.data.reading.columns import codes_of
from assess_core.data.table import Codes, Kind
from assess_core.errors import AssessError, Choice, Notice

# Balanced accuracy from one column. Petal width in Iris, a legitimate input, reaches about 0.96.
_LEAK_ACCURACY = 0.975
_MEASURED_LEAK_ACCURACY = 0.985  # two bell curves four deviations apart reach 0.977
_FAR_APART = 0.95  # that of all the other columns together
_SEVERAL = 3
FEWEST_ROWS = 15


def _by_value(codes: Codes, truth: Codes) -> float:
    """Predict each row from the other rows that have its value. A gap is a value too."""
    sizes, rows = np.bincount(truth), np.arange(len(truth))
    counts = np.zeros((codes.max() + 2, len(sizes)))
    np.add.at(counts, (codes, truth), 1)
    votes = counts[codes]
    votes[rows, truth] -= 1
    return balanced_accuracy(
        ((votes / sizes).argmax(axis=1) == truth) & (votes[rows, truth] > 0), truth
    )


def _by_range(values: np.ndarray, truth: Codes) -> float:
    """Predict each row from its neighbours in size, if the classes lie in a few ranges."""
    ranked = truth[np.argsort(values, kind="stable")]
    same = ranked[1:] == ranked[:-1]
    if np.sum(~same) > ranked.max() + 2 * (1 - _LEAK_ACCURACY) * len(ranked):
        return 0.0
    # A run of one or two rows counts as errors, not as a range of its own.
    run = np.concatenate([[0], np.cumsum(~same)])
    return balanced_accuracy(np.bincount(run)[run] > 2, ranked)


def _score(column: pd.Series, kind: Kind, truth: Codes) -> float:
    if kind == "text":
        return keyword_accuracy(column, truth)
    codes = codes_of(values := column.to_numpy())
    by_value = _by_value(codes, truth) if codes.max() < len(codes) / 2 else 0.0
    return by_value if kind == "category" else max(by_value, _by_range(values, truth))


def _candidate_numbers(numbers: pd.DataFrame, truth: Codes) -> list[str]:
    """Rule out the columns of numbers that leave the classes mixed when sorted by them."""
    rows = balanced_sample(truth, 300)
    values = np.nan_to_num(numbers.to_numpy(float)[rows].T, nan=np.inf)
    order = values.argsort(axis=1)
    values, ranked = np.take_along_axis(values, order, axis=1), truth[rows][order]
    changes, ties = ranked[:, 1:] != ranked[:, :-1], values[:, 1:] == values[:, :-1]
    in_ranges = changes.sum(axis=1) <= truth.max() + 0.2 * len(rows)
    by_value = (changes & ties).sum(axis=1) < 0.2 * ties.sum(axis=1)
    return list(numbers.columns[in_ranges | (by_value & (ties.mean(axis=1) > 0.1))])


def _is_measurement(values: pd.Series, truth: Codes) -> bool:
    """Whether it varies within every class. A value filled in afterwards is blank or 0 in one."""
    commonest = values.groupby(truth).agg(lambda v: v.value_counts(dropna=False).max() / len(v))
    return values.dtype.kind == "f" and bool(commonest.max() < 0.7)


def _of_one_class(numbers: pd.DataFrame, truth: Codes) -> list[str]:
    """Amounts that are blank or zero outside one class, and dummies that spell out the class."""
    values, sizes = np.nan_to_num(numbers.to_numpy(float)), np.bincount(truth)
    filled = np.eye(len(sizes))[truth].T @ (values != 0)  # classes by columns
    owner, inside = filled.argmax(axis=0), filled.max(axis=0, initial=0)
    own = (inside == filled.sum(axis=0)) & (inside >= 0.5 * sizes[owner])
    own &= np.minimum(inside, len(truth) - sizes[owner]) >= 2 * FEWEST_ROWS
    amounts = [at for at in np.flatnonzero(own) if len(np.unique(values[:, at])) > FEWEST_ROWS]
    dummies = np.flatnonzero(own & (inside == sizes[owner]))
    spelt = len(np.unique(owner[dummies])) >= len(sizes) - 1
    return list(numbers.columns[[*amounts, *(dummies if spelt else ())]])


def find_leaks(features: pd.DataFrame, kinds: Mapping[str, Kind], truth: Codes) -> list[str]:
    """The inputs from which, alone, the class follows almost without error.

    A measurement is not a leak if several measurements do this, or the other inputs together: then
    the classes are simply far apart.
    """
    rows = balanced_sample(truth, 4000)
    if len(rows) < FEWEST_ROWS:
        return []
    sample, classes = features.take(rows), codes_of(truth[rows])
    numeric = sample[[n for n in kinds if kinds[n] == "number"]]
    numbers = set(_candidate_numbers(numeric, classes))
    scores = {
        n: _score(sample[n], k, classes) for n, k in kinds.items() if n in numbers or k != "number"
    }
    suspects = [name for name, score in scores.items() if score >= _LEAK_ACCURACY]
    measured = [name for name in suspects if _is_measurement(sample[name], classes)]
    others = {name: kind for name, kind in kinds.items() if name not in suspects}
    far_apart = len(measured) >= _SEVERAL or (
        measured
        and balanced_accuracy(probe_is_right(sample, others, classes, len(classes)), classes)
        >= _FAR_APART
    )
    legitimate = {name for name in measured if far_apart or scores[name] < _MEASURED_LEAK_ACCURACY}
    leaks = {*suspects, *_of_one_class(numeric, classes)}
    return [name for name in kinds if name in leaks - legitimate]


def leak_question(decision: Notice) -> AssessError:
    """The decision to leave leaks out, put to the user instead."""
    names, size = listing(decision.columns), len(decision.columns)
    return AssessError(
        f"{names} {agree(size, 'gives', 'each give')} the class away almost without error. If such "
        "values are known only once the class is, the scores would be too good to be true.",
        choices=[
            Choice(f"Leave {agree(size, 'it', 'them')} out", decision.applied),
            *decision.choices,
        ],
    )
