"""The columns that decide how rows are split: groups, an order in time, and samples."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from assess_core.data.checks.subjects import group_codes, subject_part
from assess_core.data.labels import natural_order
from assess_core.data.phrases import count, quote
from assess_core.data.reading.columns import codes_of, instants, text_of
from assess_core.data.table import Table
from assess_core.errors import AssessError

SPLITTING = {"group": "groups the rows", "order": "orders the rows", "sample": "names the samples"}
# The share of gaps that each may have. An undated row counts as early, and is never validated.
_MOST_GAPS = {"group": 1.0, "order": 0.1, "sample": 0.0}


def split_codes(table: Table, name: str, setting: str) -> NDArray[np.intp]:
    """A code for each row. Those of an order rise with time."""
    values = instants(table, name)
    if setting != "order" and values.dtype.kind == "f" and name in table.written:
        values = text_of(table, name)  # as numbers, 207a, 999 and very long codes would be lost
    if (gaps := int(values.isna().sum())) > _MOST_GAPS[setting] * len(values):
        raise AssessError(
            f"The column {quote(name)} {SPLITTING[setting]}, but has {count(gaps, 'gap')}. "
            "Fill those in, or choose another column.",
            setting=setting,
        )
    if values.nunique() < 2:
        raise AssessError(
            f"The column {quote(name)} {SPLITTING[setting]}, but has the same value in every row. "
            "Choose another column.",
            setting=setting,
        )
    if setting != "order":
        return group_codes(subject_part(values) if setting == "group" else values)
    if values.dtype.kind in "fM":
        return codes_of(values, sort=True) + bool(gaps)
    names = natural_order(values.dropna().unique().tolist())
    if not _sort_in_time(pd.Series(names)):
        raise AssessError(
            f"The column {quote(name)} holds words such as {quote(names[0])}, which don't say "
            "which rows are earlier. Choose a column of dates or numbers.",
            setting=setting,
        )
    return pd.Index(names).get_indexer(values) + bool(gaps)


def _sort_in_time(names: pd.Series) -> bool:
    """Week 2 comes before week 10, but the alphabet knows nothing of May and June."""
    if pd.to_numeric(names, errors="coerce").notna().all():
        return True
    if names.str.fullmatch(r"\d\d?(:\d\d){1,2}").all():  # times of day
        return True
    one_form = names.str.replace(r"\d+", "0", regex=True).nunique() == 1
    # In "Q1 2024" and "3/24", the later number may matter most.
    return one_form and not names.str.contains(r"\d\D+\d{4}|^\D*\d{1,2}[ /.'-]+\d").any()
