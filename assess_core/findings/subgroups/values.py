"""From a column's cells to subgroups: its values as they are, in bands, or pooled."""

from dataclasses import dataclass
from itertools import pairwise
from math import floor, log10

import numpy as np
import pandas as pd

from assess_core.data.cells import number_text
from assess_core.data.checks.inputs import exclusion_reason
from assess_core.data.labels import natural_order
from assess_core.data.phrases import count, quote
from assess_core.errors import AssessError
from assess_core.stats.results import Floats, Ints

MISSING, POOLED = "(missing)", "(other values)"
FEWEST_ROWS = 10  # of a subgroup that is judged
MOST_SUBGROUPS = 30  # of one column, beside that of the missing values
_FEW_VALUES = 12  # so many numbers or dates stand as they are
_MOST_BANDS, _ROWS_A_BAND = 4, 30
_MOST_MOVED = 0.04  # the share of the rows that a rounder edge may move to another band
_PERIODS = ("Y", "Q", "M", "W", "D", "h", "min")


@dataclass(frozen=True, eq=False)
class Division:
    labels: tuple[str, ...]
    codes: Ints  # for each row, a position in the labels
    note: str = ""  # how they were made, if they are not the cells themselves


def _refusal(name: str, problem: str) -> AssessError:
    return AssessError(
        f"The column {quote(name)} {problem}, so it makes no subgroups. Choose a column whose "
        "values many rows share, or one of measurements or dates.",
        setting="by",
    )


def _round_edge(ordered: Floats, share: float) -> float:
    """The roundest number that has about this share of the values below it."""
    place, lowest = int(share * len(ordered)), int(np.searchsorted(ordered, ordered[0], "right"))
    # A lowest value that fills a band, as zero often does, has that band to itself.
    leeway = _MOST_MOVED * len(ordered) if place >= lowest else 0
    exact = float(ordered[max(place, lowest)])
    below = np.searchsorted(ordered, exact)
    coarsest = -floor(log10(np.abs(ordered[[0, -1]]).max())) - 1
    for decimals in range(coarsest, coarsest + 17):
        for edge in (round(exact, decimals), round(2 * exact, decimals) / 2):
            moved = abs(np.searchsorted(ordered, edge) - below)
            if moved <= leeway and ordered[0] < edge <= ordered[-1]:
                return edge + 0.0
    return exact


def _bands(values: Floats) -> Division:
    """Of about equal size. A band holds its lower edge."""
    ordered = np.sort(values)
    bands = min(max(len(values) // _ROWS_A_BAND, 2), _MOST_BANDS)
    edges = np.array([_round_edge(ordered, step / bands) for step in range(1, bands)])
    whole = bool((ordered % 1 == 0).all())
    edges = np.unique(np.ceil(edges) if whole else edges)
    numbers = edges.tolist()

    def between(low: float, high: float) -> str:
        if not whole:
            return f"{number_text(low)} to under {number_text(high)}"
        return " to ".join(dict.fromkeys(map(number_text, (low, high - 1))))

    labels = (
        f"under {number_text(numbers[0])}",
        *(between(*pair) for pair in pairwise(numbers)),
        f"{number_text(numbers[-1])} and over",
    )
    return Division(labels, np.searchsorted(edges, values, "right"), "is cut into bands")


def _periods(dates: pd.Series) -> Division:
    """The longest period of the calendar that gives at least three subgroups."""
    dates = dates.dt.tz_localize(None)
    if dates.dt.year.nunique() > _FEW_VALUES:
        return _bands(dates.dt.year.to_numpy(float))
    for unit in _PERIODS:
        codes, periods = pd.factorize(dates.dt.to_period(unit), sort=True)
        if len(periods) > 2:
            break
    labels = (str(period).replace("Q", " Q").replace("/", " to ") for period in periods)
    return Division(tuple(labels), codes, "is cut into periods")


def _as_they_are(values: pd.Series) -> Division:
    codes, found = pd.factorize(values, sort=values.dtype.kind in "fM")
    if values.dtype.kind == "f":
        return Division(tuple(map(number_text, found.tolist())), codes)
    names = found.astype("str")
    if values.dtype.kind == "M" or len(names) > len(values) / 2:
        return Division(tuple(names), codes)
    ordered = natural_order(names.tolist())
    return Division(tuple(ordered), pd.Index(ordered).get_indexer(names)[codes])


def _pooled(name: str, division: Division) -> Division:
    """Of too many values, the commonest stay."""
    sizes = np.bincount(division.codes)
    if len(sizes) > 1 and sizes.max() == 1:
        raise _refusal(name, "has a different value in every row, like an ID or a free text")
    if len(sizes) <= MOST_SUBGROUPS:
        return division
    commonest = np.argsort(-sizes, kind="stable")[: MOST_SUBGROUPS - 1]
    kept = np.sort(commonest[sizes[commonest] >= FEWEST_ROWS])
    if not len(kept):
        raise _refusal(
            name, f"has {len(sizes):,} values, like an ID, and none of them has {FEWEST_ROWS} rows"
        )
    places = np.full(len(sizes), len(kept))
    places[kept] = np.arange(len(kept))
    return Division(
        (*(division.labels[place] for place in kept), POOLED),
        places[division.codes],
        f"has too many values to show, so its {count(len(sizes) - len(kept), 'rarest value')} are "
        f"pooled as {quote(POOLED)}",
    )


def _of_known(name: str, values: pd.Series) -> Division:
    if values.dtype.kind in "fM" and values.nunique() > _FEW_VALUES:
        if values.dtype.kind == "f":
            return _bands(values.to_numpy())
        return _pooled(name, _periods(values))
    return _pooled(name, _as_they_are(values))


def divide(name: str, values: pd.Series, validated: Ints | slice = slice(None)) -> Division:
    """The subgroups of the validated rows. No refusal quotes a cell."""
    if values.dtype.kind in "iuf":
        values = values.astype(float).replace([np.inf, -np.inf], np.nan)
        # Asked of all the rows, since a hold-out leaves holes in a running number.
        if exclusion_reason(name, values, "number") == "id":
            raise _refusal(name, "looks like an ID, which names a row without describing it")
    elif values.dtype.kind != "M":
        values = values.astype("str")
    values = values.iloc[validated]
    known = values.notna().to_numpy()
    if not known.any():
        raise _refusal(name, "is empty in every validation row")
    found = _of_known(name, values[known])
    codes = np.full(len(values), len(found.labels))
    codes[known] = found.codes
    used, codes = np.unique(codes, return_inverse=True)
    if len(used) < 2:
        raise _refusal(name, "has the same value in every validation row")
    labels = (*found.labels, MISSING)
    note = found.note and f"The column {quote(name)} {found.note}."
    return Division(tuple(labels[place] for place in used), codes, note)
