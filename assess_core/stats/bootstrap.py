"""The bootstrap of count-based metrics, by drawing cells rather than rows.

Resampling n rows changes nothing but how many fall in each cell of the table, so one multinomial
draw replaces n row draws, and neither the number of rows nor their order costs anything.
"""

from collections.abc import Callable
from itertools import product

import numpy as np

from assess_core.stats.contingency import Counts
from assess_core.stats.results import Floats, Interval, Ints

DRAWS = 2000
# Imaginary rows, spread over the cells, so that a cell which happens to be empty can be drawn.
SMOOTHING = 2.0
_MOST_CELL_DRAWS = 8_000_000


def _smoothing_cells(classes: int, models: int) -> Ints:
    """For each class, every way in which the models can be right or say the next class."""
    steps = np.array([(0, *wrong) for wrong in product((0, 1), repeat=models)])
    return ((np.arange(classes)[:, None, None] + steps) % classes).reshape(-1, models + 1)


def _smoothed(
    cells: Ints, weights: Floats, classes: int, rows: float, smoothing: float
) -> tuple[Ints, Floats]:
    """The cells with the imaginary rows added, and each one's share of all rows."""
    extra = _smoothing_cells(classes, cells.shape[1] - 1)
    mass = np.append(weights * rows / weights.sum(), np.full(len(extra), smoothing / len(extra)))
    shape = (classes + 1,) * cells.shape[1]
    codes = np.ravel_multi_index(tuple(np.concatenate([cells, extra]).T), shape)
    found, same = np.unique(codes, return_inverse=True)
    return np.column_stack(np.unravel_index(found, shape)), np.bincount(same, mass) / mass.sum()


def _parts(cells: Ints, classes: int) -> list[tuple[Floats, ...]]:
    """For each model, what one row of each cell adds to each field of its `Counts`."""
    truth, *models = (np.eye(classes + 1, classes)[column] for column in cells.T)
    return [(truth * said, truth, said, truth * ~said.any(1, keepdims=True)) for said in models]


def _drawn(shares: Floats, rows: float) -> Floats:
    """For each draw, the rows in each cell."""
    draws = int(np.clip(_MOST_CELL_DRAWS // len(shares), 200, DRAWS))
    return np.random.default_rng(0).multinomial(max(round(rows), 1), shares, draws).astype(float)


def resampled_sums(terms: Floats, weights: Floats, rows: float) -> Floats:
    """Bootstrap draws of sums, to which a row of each cell adds its `terms`."""
    return _drawn(weights / weights.sum(), rows) @ terms


def resampled_counts(
    cells: Ints, weights: Floats, classes: int, rows: float, *, smoothing: float = SMOOTHING
) -> list[Counts]:
    """Bootstrap draws of each model's counts, in samples of `rows` rows.

    A cell is a true class followed by each model's prediction, and holds `weights` of the rows.
    Models share the draws, so differences between them are paired. The draws are seeded.
    """
    cells, shares = _smoothed(cells, weights, classes, rows, smoothing)
    drawn = _drawn(shares, rows)
    return [Counts(*(drawn @ part for part in parts)) for parts in _parts(cells, classes)]


def delta_gap_error(
    cells: Ints, weights: Floats, classes: int, rows: float, score: Callable[[Counts], Floats]
) -> float:
    """The standard error of the gap between two models, from how far one row of each cell moves it.

    It is what the paired bootstrap tends to with many rows, at a fraction of the cost.
    """
    cells, shares = _smoothed(cells, weights, classes, rows, SMOOTHING)
    # Adding a sliver of a row, not removing a whole one, cannot empty a cell.
    sliver, models = 1e-3, _parts(cells, classes)

    def nudged(parts: tuple[Floats, ...]) -> Floats:
        return score(Counts(*(rows * shares @ part + sliver * part for part in parts)))

    moves = (nudged(models[0]) - nudged(models[1])) / sliver
    return float(np.sqrt(rows * shares @ (moves - shares @ moves) ** 2))


def percentile_interval(draws: Floats, confidence: float = 0.95) -> Interval:
    """Draws in which the metric is undefined are left out."""
    defined = draws[~np.isnan(draws)]
    if not defined.size:
        return Interval()
    tail = (1 - confidence) / 2
    return Interval(*np.quantile(defined, [tail, 1 - tail]).tolist())


def standard_error(draws: Floats) -> float:
    defined = draws[~np.isnan(draws)]
    return float(defined.std(ddof=1)) if defined.size > 1 else np.nan
