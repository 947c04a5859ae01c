"""The three things that a table can be taken for, and the roles that make them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Annotated

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from assess_core.data.labels import NO_CLASS
from assess_core.data.table import Intake, Kind
from assess_core.errors import Notice
from assess_core.options import Option

_column = partial(Option, metavar="COL")
Names = tuple[str, ...]

# These mean the same for examples and for predictions.
Group = Annotated[str | None, _column('Rows that share this value are related; "" for none.')]
Count = Annotated[str | None, _column('Each row stands for this many cases; "" for none.')]
Exclude = Annotated[Names, _column("Leave this column out.")]
GapLabels = Annotated[
    Names,
    Option(
        "In the class column, this means that the class is unknown.",
        flag="gap-label",
        metavar="LABEL",
    ),
]
ClassLabels = Annotated[
    Names,
    Option(
        "This is a class, although it looks like a gap or a typing slip.",
        flag="class-label",
        metavar="LABEL",
    ),
]
SameLabels = Annotated[
    Mapping[str, str],
    Option(
        "In the class column, this label means that class.",
        flag="same-label",
        metavar="LABEL=CLASS",
    ),
]
LabelSets = Annotated[
    bool | None,
    Option('Whether the same labels in another order, "a; b" and "b; a", are one answer.'),
]


@dataclass(frozen=True)
class Roles:
    """What the user says about the columns of examples. Whatever is left unsaid is worked out."""

    target: Annotated[
        str | None, _column("The class column. By default one named so, or the last.")
    ] = None
    exclude: Exclude = ()
    include: Annotated[Names, _column("Use this column although a check objects.")] = ()
    text: Annotated[Names, _column("Use this column as a bag of words.")] = ()
    dates: Annotated[Names, _column("Use this column of dates.", flag="date")] = ()
    group: Group = None
    order: Annotated[
        str | None,
        _column('Train on the earlier rows by this, and validate on later ones; "" for none.'),
    ] = None
    sample: Annotated[str | None, _column("The column that names independent samples.")] = None
    types: Annotated[
        Mapping[str, Kind],
        Option(
            "Each column's type: number, category, text or date.", flag="type", metavar="COL=TYPE"
        ),
    ] = field(default_factory=dict)
    count: Count = None
    gap_labels: GapLabels = ()
    class_labels: ClassLabels = ()
    same_labels: SameLabels = field(default_factory=dict)
    label_sets: LabelSets = None
    keep_overlap: Annotated[
        bool,
        Option("Also score the test rows that stand in the training data, or whose subjects do."),
    ] = False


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
    intakes: tuple[Intake, ...] = ()  # of the table, and of any test file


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
    """What each column of finished predictions is. The user states any, and Assess the rest."""

    target: Annotated[str | None, _column("The column of true classes.")] = None
    models: Annotated[
        tuple[str | ModelColumns, ...],
        _column("A column of labels or scores. By default all.", flag="model"),
    ] = ()
    fold: Annotated[str | None, _column('The cross-validation fold of each row; "" for none.')] = (
        None
    )
    repeat: Annotated[str | None, _column('The repeat of each row; "" for none.')] = None
    row_key: Annotated[
        str | None, _column("Names each row, where repeats or stacked models list it again.")
    ] = None
    model_column: Annotated[
        str | None, _column('Names the model, where models stand one under another; "" for none.')
    ] = None
    exclude: Exclude = ()
    scores: Annotated[Names, _column("A score, although its few values look like labels.")] = ()
    lower: Annotated[Names, _column("In this column low values point to the positive class.")] = ()
    answers: Annotated[
        Mapping[str, str],
        Option(
            f"The class that each answer means, or {NO_CLASS}. COL:ANSWER is about one model "
            "alone. Any other answer that is no class is an error.",
            flag="map",
            metavar="ANSWER=CLASS",
        ),
    ] = field(default_factory=dict)
    no_answer: Annotated[
        str | None,
        Option(
            "What an empty cell does. By default it is a model's error, but a row without a "
            "marker's value is left out.",
            choices={"leave-out": "Leave the row out for all", "wrong": "Count it as wrong"},
        ),
    ] = None
    positive: Annotated[
        str | None,
        Option(
            "The default positive class, to which a score belongs if the table does not show its "
            "class. Without it, such a score is for whichever class `summarize` calls positive.",
            flag=None,  # the question's flag gives it
        ),
    ] = None
    group: Group = None
    count: Count = None
    partition: Annotated[
        str | None, _column('Marks the training rows, which are not scored; "" for none.')
    ] = None
    order: Annotated[
        str | None, _column('Times, where neighbours in time are related; "" for none.')
    ] = None
    include: Annotated[Names, _column("A model as it is written, although a check objects.")] = ()
    match_by: Annotated[
        Names, _column("The key of each table, where they stand side by side.")
    ] = ()
    score_classes: Annotated[
        Mapping[str, str],
        Option(
            "The class that high values of each score point to.",
            flag="score-class",
            metavar="COL=CLASS",
        ),
    ] = field(default_factory=dict)
    gap_labels: GapLabels = ()
    class_labels: ClassLabels = ()
    same_labels: SameLabels = field(default_factory=dict)
    label_sets: LabelSets = None
    sentences: Annotated[
        bool | None, Option("Whether a sentence that names one class counts as that class.")
    ] = None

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
    # Each answer that is not written as a class is: how often it was given, and what it counts as.
    wordings: Mapping[str, tuple[int, str]]
    intake: Intake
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


@dataclass(frozen=True)
class ScoreRoles:
    """How to take a table of scores. Whatever is left unsaid is worked out, or asked."""

    higher_is_better: Annotated[
        bool | None,
        Option(
            "Lower is better for errors, losses and costs. By default the table shows which.",
            flag="higher-is-better/--lower-is-better",
        ),
    ] = None
    learners_in: Annotated[
        str | None,
        Option(
            "Which way the table lies. In the long form, rows swaps data sets and learners.",
            choices={"columns": "Columns", "rows": "Rows"},
        ),
    ] = None
    rescale: Annotated[
        bool | None, Option("Whether columns far larger than those of shares hold percentages.")
    ] = None
    exclude: Annotated[Names, Option("Leave this learner out.", metavar="LEARNER")] = ()


@dataclass(frozen=True, eq=False)
class ScoreTable:
    """One score for each data set (rows) and learner (columns), with no gaps."""

    name: str
    datasets: tuple[str, ...]
    learners: tuple[str, ...]
    scores: NDArray[np.float64]
    notices: tuple[Notice, ...] = ()
