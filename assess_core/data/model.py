"""What the data layer hands on: a table as read, and the three things it can be taken for."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from assess_core.data.options import ReadOptions
from assess_core.errors import Notice

Kind = Literal["number", "category", "text", "date"]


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


@dataclass(frozen=True)
class Roles:
    """What the user says about the columns. Whatever is left unsaid is worked out."""

    target: str | None = None
    exclude: tuple[str, ...] = ()
    include: tuple[str, ...] = ()  # inputs, although a check would leave them out
    text: tuple[str, ...] = ()
    dates: tuple[str, ...] = ()
    group: str | None = None  # rows that share a value stay on one side of every split
    order: str | None = None  # says which rows are earlier
    sample: str | None = None  # names independent samples
    types: Mapping[str, Kind] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Dataset:
    """Labelled rows, ready to learn from. Every array has one entry a row."""

    name: str
    target: str
    classes: tuple[str, ...]
    positive: str  # the default positive class
    truth: NDArray[np.intp]  # positions in `classes`
    features: pd.DataFrame  # float64, str or datetime64 by kind; gaps are missing values
    kinds: Mapping[str, Kind]  # of the features
    row_numbers: NDArray[np.intp]  # in the table, counted from 1
    fingerprint: str
    roles: Roles = field(default_factory=Roles)
    notices: tuple[Notice, ...] = ()
    groups: NDArray[np.intp] | None = None  # codes of the `group` column
    copies: NDArray[np.intp] | None = None  # duplicated rows that must stay together share a code
    order: NDArray[np.intp] | None = None  # dense ranks of the `order` column
    samples: NDArray[np.intp] | None = None  # codes of the `sample` column
    test_start: int | None = None  # rows from here on came from a separate test file
    left_out: Mapping[str, str] = field(default_factory=dict)  # why a column is no input, in brief


@dataclass(frozen=True, eq=False)
class ModelOutput:
    """What one model made elsewhere said about each row: labels, scores or both."""

    name: str
    predicted: NDArray[np.intp] | None  # positions in the classes; None for a lone score column
    # One column a class, or a flat array in which higher means the positive class.
    scores: NDArray[np.float64] | None
    probabilities: bool


@dataclass(frozen=True, eq=False)
class Predictions:
    """The truth beside the output of models made elsewhere."""

    name: str
    target: str
    classes: tuple[str, ...]
    positive: str
    truth: NDArray[np.intp]
    models: tuple[ModelOutput, ...]
    frame: pd.DataFrame  # the kept rows, to list them
    row_numbers: NDArray[np.intp]
    notices: tuple[Notice, ...] = ()
    folds: NDArray[np.intp] | None = None  # codes of the fold column
    repeats: NDArray[np.intp] | None = None  # codes of the repeat column


@dataclass(frozen=True, eq=False)
class ScoreTable:
    """One score for each data set (rows) and learner (columns), with no gaps."""

    name: str
    datasets: tuple[str, ...]
    learners: tuple[str, ...]
    scores: NDArray[np.float64]
    notices: tuple[Notice, ...] = ()
