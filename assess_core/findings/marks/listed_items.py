"""The items behind a verdict on marks: those on which models differ, and those that all fail."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from assess_core.errors import AssessError
from assess_core.findings.listing import with_own_columns
from assess_core.findings.marks.standings import Standings
from assess_core.stats.results import TIE_DECIMALS, Floats, Ints


def merits(found: Standings, names: Sequence[str] = ()) -> Floats:
    """Items by these models, or by all. Higher is better."""
    places = list(map(found.place_of, names or found.names))
    return np.round(found.metric.merit(found.sheet.marks[:, places]), TIE_DECIMALS)


def differing(found: Standings, names: Sequence[str] = ()) -> Ints:
    """The largest gaps first."""
    if len(names or found.names) < 2:
        raise AssessError("Items can differ only between two models or more.")
    gaps = np.ptp(merits(found, names), axis=1)
    return np.argsort(-gaps, kind="stable")[: np.count_nonzero(gaps)]


def all_fail(found: Standings, names: Sequence[str] = ()) -> Ints:
    """Where each model fails more often than not, the most often failed first."""
    if not found.sheet.pass_or_fail:
        raise AssessError("Only marks of right or wrong say which items a model gets wrong.")
    best = merits(found, names).max(axis=1)
    return np.argsort(best, kind="stable")[: np.count_nonzero(best < found.metric.merit(0.5))]


def item_frame(found: Standings, places: Ints, names: Sequence[str] = ()) -> pd.DataFrame:
    """Each item's row and marks, and then its own columns."""
    sheet, names = found.sheet, names or found.names
    columns = [("Row", sheet.row_numbers[places])]
    columns += [(name, sheet.marks[places, found.place_of(name)]) for name in names]
    if len(names) == 2:
        a, b = merits(found, names)[places].T
        columns.append(("Better", np.select([a > b, b > a], list(names), "neither")))
    own = pd.DataFrame() if sheet.data is None else sheet.data.iloc[places]
    return with_own_columns(columns, own)
