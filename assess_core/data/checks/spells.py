"""Whether rows that belong together, by a code or in time, are more alike than by chance."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import fdtrc

from assess_core.data.reading.columns import codes_of
from assess_core.data.table import Codes

# Strict, since several lengths of period are tried, and several columns.
_CHANCE = 1e-4
_LEAST_CORRELATION = 0.03
STRETCHES = 6  # that then count as groups; few, so that each is longer than a long trend
_SHORTEST, _FEWEST_ROWS = 5, 40


def clustering(codes: Codes, values: NDArray[np.float64]) -> float:
    """The intraclass correlation of the columns of `values` if it is significant, or else 0.

    This is a one-way analysis of variance, with Box's degrees of freedom for several columns.
    """
    sizes, centred = np.bincount(codes := codes_of(codes)), values - values.mean(axis=0)
    rows, groups, spread = len(codes), len(sizes), centred.T @ centred
    if not (1 < groups < rows and (total := spread.trace()) > 1e-9):
        return 0.0
    between = sum(np.sum(np.bincount(codes, each) ** 2 / sizes) for each in centred.T)
    f = between / (groups - 1) / max((total - between) / (rows - groups), 1e-12)
    width = total**2 / np.sum(spread**2)
    correlation = (f - 1) / (f - 1 + rows / groups)
    sure = fdtrc(width * (groups - 1), width * (rows - groups), f) < _CHANCE
    return float(correlation) if sure and correlation >= _LEAST_CORRELATION else 0.0


def periods(order: Codes, number: int) -> Codes:
    """Cut the rows into about this many equal stretches of time. A moment is never cut."""
    earlier = np.searchsorted(np.sort(order), order)
    return earlier * number // len(order)


def depend_on_time(order: Codes, values: NDArray[np.float64], related: Codes | None = None) -> bool:
    """Whether neighbours in time have similar values, for a reason other than being `related`."""
    if related is not None:
        one_each = np.random.default_rng(0).permutation(len(order))
        one_each = one_each[~pd.Index(related[one_each]).duplicated()]
        means = pd.DataFrame(values).groupby(related).transform("mean").to_numpy()
        shared = np.bincount(related)[related] > 1
        return depend_on_time(order[one_each], values[one_each]) or (
            _side_by_side(order[shared], related[shared])
            and depend_on_time(order[shared], (values - means)[shared])
        )
    if len(order) < _FEWEST_ROWS:
        return False
    numbers = [n for n in (4, 16, 64, 256, 1024, 4096) if n * _SHORTEST <= len(order)]
    return any(clustering(periods(order, number), values) for number in numbers)


def errors_run_in_spells(order: Codes, marks: NDArray[np.float64]) -> bool:
    """`marks` say how well each model did on each row. Their differences may depend on time too."""
    gaps = marks - marks.mean(axis=1, keepdims=True)
    return depend_on_time(order, marks) or depend_on_time(order, gaps)


def _side_by_side(order: Codes, related: Codes) -> bool:
    """Whether the subjects are followed over the same time, so that they can share a trend."""
    return len(order) > 0 and clustering(related, order[:, None].astype(float)) < 0.5
