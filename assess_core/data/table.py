"""A table as read, before any column has a role."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from assess_core.data.options import ReadOptions
from assess_core.errors import Notice

Kind = Literal["number", "category", "text", "date"]
Codes = NDArray[np.intp]  # a whole number for each row; -1 is a gap
NO_CASES = "a count of zero"  # a reason to leave a row out
ADDED_WEIGHT = "row weight"  # the column for weights that a file writes beside its rows


@dataclass(frozen=True)
class Intake:
    """How many rows were read from a table, and how many of them were left out, by the reason."""

    read: int
    left_out: Mapping[str, int] = field(default_factory=dict)

    def without(self, rows: int | np.integer, reason: str) -> "Intake":
        return Intake(self.read, {**self.left_out, reason: int(rows)}) if rows else self


@dataclass(frozen=True, eq=False)
class Table:
    """A file or DataFrame with clean names and typed columns, before any column has a role."""

    name: str
    frame: pd.DataFrame
    kinds: Mapping[str, Kind]
    fingerprint: str
    notices: tuple[Notice, ...] = ()
    # The text of those columns whose typed values say less, such as "$5", "007" or "NA".
    written: Mapping[str, pd.Series] = field(default_factory=dict)
    options: ReadOptions = field(default_factory=ReadOptions)
    # What the file's own header says: the class, the columns that are no inputs, and those whose
    # categories it lists, so that 1.1 and 1.10 are two.
    declared_target: str | None = None
    declared_unused: tuple[str, ...] = ()
    declared_labels: frozenset[str] = frozenset()
    # The column in which the file itself gives each row a weight.
    declared_weight: str | None = None
    # How its columns are written, so that other rows can be read alike: the unit of the numbers,
    # the numbers that stand for a gap, and the label that the file gives to each code.
    units: Mapping[str, str] = field(default_factory=dict)
    gap_codes: Mapping[str, tuple[float, ...]] = field(default_factory=dict)
    value_labels: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    titles: tuple[str, ...] = ()  # the lines above the column names, and the name of the sheet
