"""The three things that a table can be taken for, and the roles that make them."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from assess_core.data.table import Kind
from assess_core.errors import Notice


@dataclass(frozen=True)
class Roles:
    """What the user says about the columns. `evaluate` describes the fields.

    Whatever is left unsaid is worked out. An empty name says "there is none".
    """

    target: str | None = None
    exclude: tuple[str, ...] = ()
    include: tuple[str, ...] = ()  # inputs, although a check would leave them out
    text: tuple[str, ...] = ()
    dates: tuple[str, ...] = ()
    group: str | None = None  # rows that share a value stay on one side of every split
    order: str | None = None  # says which rows are earlier
    sample: str | None = None  # names independent samples
    types: Mapping[str, Kind] = field(default_factory=dict)
    count: str | None = None  # says how many cases each row stands for
    gap_labels: tuple[str, ...] = ()  # in the class column, they mean that the class is unknown
    class_labels: tuple[str, ...] = ()  # they are classes, although they look like gaps
    label_sets: bool | None = None  # whether the order of several labels in a cell is ignored
    keep_overlap: bool = False  # of test rows with the training rows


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
    frame: pd.DataFrame  # every column but the class, for subgroups and to list rows
    row_numbers: NDArray[np.intp]  # in the table, counted from 1
    fingerprint: str
    roles: Roles = field(default_factory=Roles)  # as stated, with what the checks applied
    notices: tuple[Notice, ...] = ()
    groups: NDArray[np.intp] | None = None  # codes of the `group` column
    copies: NDArray[np.intp] | None = None  # duplicated rows that must stay together share a code
    order: NDArray[np.intp] | None = None  # dense ranks of the `order` column
    samples: NDArray[np.intp] | None = None  # codes of the `sample` column
    test_start: int | None = None  # rows from here on came from a separate test file
    left_out: Mapping[str, str] = field(default_factory=dict)  # why a column is no input, in brief


@dataclass(frozen=True)
class ModelColumns:
    """The columns that hold one model's predictions, for `from_predictions`.

    Attributes
    ----------
    name : str
    label : str, optional
        The column of predicted classes.
    scores : mapping of class to column
        The probability or score of each class. With two classes, one column is enough.
    score : str, optional
        Instead of `scores`, a column in which higher values mean the positive class.
    confidence : str, optional
        Instead of either, the probability of whichever class `label` gives.
    """

    name: str
    label: str | None = None
    scores: Mapping[str, str] = field(default_factory=dict)
    score: str | None = None
    confidence: str | None = None

    @property
    def score_columns(self) -> tuple[str, ...]:
        """Those of `scores` or `score`."""
        return (self.score,) if self.score else tuple(self.scores.values())

    @property
    def columns(self) -> tuple[str, ...]:
        """All of them."""
        return tuple(filter(None, (self.label, *self.score_columns, self.confidence)))


LAYOUT_ROLES = ("fold", "repeat", "row_key", "model_column")
CASE_ROLES = ("group", "order", "count", "partition")


@dataclass(frozen=True)
class PredictionRoles:
    """What each column of finished predictions is. `from_predictions` describes the fields.

    The user states any of them, and Assess proposes the rest. An empty name says "there is none".
    """

    target: str | None = None
    models: tuple[str | ModelColumns, ...] = ()
    fold: str | None = None
    repeat: str | None = None
    row_key: str | None = None
    model_column: str | None = None
    exclude: tuple[str, ...] = ()
    scores: tuple[str, ...] = ()
    lower: tuple[str, ...] = ()
    answers: Mapping[str, str] = field(default_factory=dict)
    no_answer: str | None = None
    positive: str | None = None
    group: str | None = None
    count: str | None = None
    partition: str | None = None
    order: str | None = None
    include: tuple[str, ...] = ()
    match_by: tuple[str, ...] = ()
    score_classes: Mapping[str, str] = field(default_factory=dict)
    gap_labels: tuple[str, ...] = ()
    class_labels: tuple[str, ...] = ()
    label_sets: bool | None = None

    @property
    def layout(self) -> dict[str, str]:
        """The column of each of the `LAYOUT_ROLES` that has one."""
        return {role: name for role in LAYOUT_ROLES if (name := getattr(self, role))}

    @property
    def describing(self) -> dict[str, str]:
        """The `layout`, and the other columns that say what the rows are."""
        return self.layout | {role: name for role in CASE_ROLES if (name := getattr(self, role))}

    @property
    def assigned(self) -> set[str | None]:
        """The columns that can be no model's."""
        return {self.target, *self.describing.values(), *self.exclude, *self.match_by}


@dataclass(frozen=True)
class Reading:
    """How a table of predictions was read: every column's role, stated or proposed."""

    target: str
    models: tuple[ModelColumns, ...]
    layout: Mapping[str, str]  # as `PredictionRoles.describing`
    left_out: tuple[str, ...]
    lower: tuple[str, ...]  # lone scores whose low values mean the positive class
    probabilities: tuple[str, ...]  # the columns of scores that are probabilities


@dataclass(frozen=True, eq=False)
class ModelOutput:
    """What one model made elsewhere said in each prediction: labels, scores or both."""

    name: str
    # Positions in the classes, or the position after them for an answer that is no class.
    predicted: NDArray[np.intp] | None
    # One column a class, or a flat array in which higher means the question's positive class.
    scores: NDArray[np.float64] | None
    probabilities: bool
    lone_score: bool = False  # the table gave one column of scores, and no class for it
    lower_for: tuple[str, ...] = ()  # the classes that low values of a marker point to
    columns: tuple[str, ...] = ()  # those that it was read from


@dataclass(frozen=True, eq=False)
class Predictions:
    """The truth beside the output of models made elsewhere."""

    name: str
    roles: PredictionRoles  # as stated, with what the checks applied
    reading: Reading
    classes: tuple[str, ...]
    positive: str
    truth: NDArray[np.intp]  # for each row, as are the next two
    frame: pd.DataFrame
    row_numbers: NDArray[np.intp]
    rows: NDArray[np.intp]  # for each prediction, as are the next two and the models' arrays
    folds: NDArray[np.intp]
    repeats: NDArray[np.intp]
    models: tuple[ModelOutput, ...]
    strays: Mapping[str, int]  # how often each answer that is no class was given
    notices: tuple[Notice, ...] = ()
    groups: NDArray[np.intp] | None = None  # for each row, the code of its subject
    # Whether each model has a sample of its own. Then `folds` says whose each prediction is, and
    # a model's arrays hold its own alone.
    separate: bool = False

    @property
    def repeats_hold_out(self) -> bool:
        """Whether rows recur in repeats that have no folds."""
        return len(self.rows) > len(self.truth) and not has_folds(self.folds, self.repeats)

    @property
    def repeats_one_sample(self) -> bool:
        """Whether each such repeat has nearly all the rows, as when a model is asked again."""
        return self.repeats_hold_out and np.bincount(self.repeats).max() > 0.95 * len(self.truth)


def has_folds(folds: NDArray[np.intp], repeats: NDArray[np.intp]) -> bool:
    """Whether some repeat is divided into folds."""
    return len(np.unique(repeats * (folds.max() + 1) + folds)) > len(np.unique(repeats))


@dataclass(frozen=True, eq=False)
class ScoreTable:
    """One score for each data set (rows) and learner (columns), with no gaps."""

    name: str
    datasets: tuple[str, ...]
    learners: tuple[str, ...]
    scores: NDArray[np.float64]
    notices: tuple[Notice, ...] = ()
