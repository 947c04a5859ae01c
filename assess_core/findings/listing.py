"""A list of rows, with what was found about each before the table's own columns."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from assess_core.experiment.learners.learner import distinct_names


def _readable(cells: pd.Series) -> pd.Series:
    """Whole numbers without a decimal point, and dates as text that every format can hold."""
    if cells.dtype.kind == "M":
        return cells.astype("str")
    known = cells.dropna()
    whole = cells.dtype.kind == "f" and ((known % 1 == 0) & (known.abs() < 2**53)).all()
    return cells.astype("Int64") if whole else cells


def with_own_columns(found: Sequence[tuple[str, Any]], own: pd.DataFrame) -> pd.DataFrame:
    """The table's own columns keep their names."""
    own = own.reset_index(drop=True)
    titles = distinct_names([*own.columns, *(name for name, _ in found)])[own.shape[1] :]
    ours = dict(zip(titles, (cells for _, cells in found), strict=True))
    return pd.DataFrame(ours | {name: _readable(cells) for name, cells in own.items()})
