"""Training one learner on given rows: its columns, its preprocessing and its tuning."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import RandomState

from assess_core.cache import cached_property
from assess_core.errors import AssessError
from assess_core.experiment import tuning
from assess_core.experiment.learners.catalogue import Settings
from assess_core.experiment.learners.columns import ColumnChoice
from assess_core.experiment.learners.learner import Learner
from assess_core.experiment.learners.outputs import Output, output_of
from assess_core.experiment.learners.preprocessing import Encoded, Encoding, Preprocessor
from assess_core.experiment.splitting import RowStructure
from assess_core.stats.metric_kinds import Focus
from assess_core.stats.results import Floats, Ints

SIZE_STEPS = (0.1, 0.2, 0.35, 0.5, 0.75, 1.0)  # shares of the training set
_CELLS_AT_ONCE = 2_000_000  # of prepared numbers, when scoring a table
# Warning filters and thread limits belong to the whole process, so its fits take turns.
_ONE_AT_A_TIME = threading.RLock()


@dataclass(frozen=True, eq=False)
class TrainingData:
    """The table and the settings that all the tasks of one experiment share."""

    encoded: Encoded
    structure: RowStructure
    classes: tuple[str, ...]
    focus: Focus
    seed: int
    tuning: tuning.Tuning
    size_curves: bool
    table: pd.DataFrame | None  # only if a learner picks its own columns
    new_rows: pd.DataFrame | None = None  # to score instead of validation rows

    def on(self, columns: ColumnChoice | None) -> "TrainingData":
        """As a learner with these columns sees it."""
        if columns is None:
            return self
        return replace(self, encoded=self.encoded.select(set(columns.among(self.encoded.kinds))))


@dataclass(eq=False)
class Fold:
    """The rows of a split, preprocessed when the first learner asks."""

    data: TrainingData
    training_rows: Ints
    validation_rows: Ints

    def __post_init__(self) -> None:
        truth = self.data.structure.truth
        self.y, self.y_validation = truth[self.training_rows], truth[self.validation_rows]
        self._prepared: dict[tuple[Encoding, bool], Floats] = {}

    @cached_property
    def preprocessor(self) -> Preprocessor:
        return Preprocessor(self.data.encoded, self.training_rows)

    def prepared(self, encoding: Encoding, *, validation: bool = False) -> Floats:
        """Encodings that come to the same numbers share one matrix."""
        if encoding != "ordered" or not self.preprocessor.ranked:
            encoding = "scaled"
        if (encoding, validation) not in self._prepared:
            rows = self.validation_rows if validation else self.training_rows
            x = self.preprocessor.transform(self.data.encoded, rows, encoding)
            self._prepared[encoding, validation] = x
        return self._prepared[encoding, validation]

    def inputs(self, learner: Learner, *, validation: bool = False) -> Any:
        """The training or validation rows, in the form that the learner takes."""
        if self.data.table is not None and learner.picks_own_columns:
            return self.data.table.iloc[self.validation_rows if validation else self.training_rows]
        x = self.prepared(learner.encoding, validation=validation)
        return x if learner.kind else x.copy()  # the user's classifier may write to it

    @cached_property
    def inner(self) -> list["Fold"]:
        """The training rows, split again for tuning."""
        rows, structure = self.training_rows, self.data.structure.subset(self.training_rows)
        scheme = self.data.tuning.inner_scheme(ordered=structure.order is not None)
        splits = scheme.split(structure, RandomState(self.data.seed))
        return [Fold(self.data, rows[s.training_rows], rows[s.validation_rows]) for s in splits]

    @cached_property
    def smaller(self) -> list["Fold"]:
        """Nested, stratified subsets of the training rows."""
        shuffled = RandomState(self.data.seed).permutation(len(self.y))
        by_class = pd.Series(self.y[shuffled]).groupby(self.y[shuffled])
        depth = (by_class.cumcount() / by_class.transform("size")).to_numpy()
        subsets = (
            np.sort(self.training_rows[shuffled[depth < share]]) for share in SIZE_STEPS[:-1]
        )
        return [*(Fold(self.data, rows, self.validation_rows) for rows in subsets), self]


def _own_labels(classes: tuple[str, ...]) -> Any:
    """The user's classifier sees the labels themselves, since its settings may name them."""
    if set(classes) == {"False", "True"}:
        return np.array([name == "True" for name in classes])
    whole = all(name.removeprefix("-").isdecimal() and len(name) < 18 for name in classes)
    return np.array([int(name) for name in classes]) if whole else np.array(classes, dtype=object)


@dataclass(frozen=True, eq=False)
class Model:
    """A trained learner."""

    learner: Learner
    settings: Settings
    estimator: Any
    fold: Fold  # the rows that it was trained on
    labels: Any  # the classes as the estimator knows them; None for their positions
    chosen: int = 0  # among the learner's candidates
    inner_scores: Floats | None = None

    @property
    def columns(self) -> list[str]:
        """The table's columns that it reads."""
        return list(self.fold.data.encoded.kinds)

    @property
    def preprocessor(self) -> Preprocessor:
        return self.fold.preprocessor

    def output(self, table: pd.DataFrame) -> Output:
        """What it says of any rows that are typed like `Dataset.features`."""
        size, parts = max(1, _CELLS_AT_ONCE // max(1, self.fold.data.encoded.width)), []
        for start in range(0, len(table), size):
            rows = table.iloc[start : start + size]
            if self.learner.picks_own_columns:
                parts.append(self.output_of(rows[self.columns]))
            else:
                x = self.preprocessor.transform(rows, encoding=self.learner.encoding)
                parts.append(self.output_of(x))
        scores = [part.scores for part in parts if part.scores is not None]
        predicted = np.concatenate([part.predicted for part in parts])
        return Output(predicted, np.concatenate(scores) if scores else None, parts[0].probabilities)

    def output_of(self, x: Any) -> Output:
        """What it says of rows in the form of `Fold.inputs`."""
        return output_of(self.learner, self.estimator, x, len(self.fold.data.classes), self.labels)


def fitted(learner: Learner, settings: Settings, fold: Fold) -> Model:
    """With these settings, on a fold that has the learner's columns."""
    kind = learner.kind
    if kind and kind.counts_rows and settings[kind.counts_rows.key] > len(fold.y):
        wanted = kind.counts_rows.label.lower()
        raise AssessError(f"it asks for more {wanted} than the {len(fold.y):,} training rows")
    labels = None if kind else _own_labels(fold.data.classes)
    estimator = learner.build(settings, fold.data.seed, fold.preprocessor.variables if kind else ())
    estimator.fit(fold.inputs(learner), fold.y if labels is None else labels[fold.y])
    return Model(learner, settings, estimator, fold, labels)


def tuned(learner: Learner, fold: Fold) -> Model:
    """With the best of its candidates, judged inside the fold's training rows."""
    if not learner.tuned:
        return fitted(learner, learner.candidates[0], fold)
    data, classes, by_split = fold.data, len(fold.data.classes), []
    for inner in fold.inner:
        x, x_validation = inner.inputs(learner), inner.inputs(learner, validation=True)
        outputs = tuning.candidate_outputs(
            learner, x, inner.y, x_validation, classes, data.seed, inner.preprocessor.variables
        )
        by_split.append(
            tuning.inner_scores(
                outputs, inner.y_validation, classes, data.tuning.metric, data.focus
            )
        )
    chosen, means = tuning.choose(by_split)
    if not data.tuning.retrain:
        fold = Fold(data, fold.inner[0].training_rows, fold.validation_rows)
    model = fitted(learner, learner.candidates[chosen], fold)
    return replace(model, chosen=chosen, inner_scores=means)


def failure_reason(error: Exception, fold: Fold) -> str:
    if isinstance(error, MemoryError):
        return "it ran out of memory; try fewer rows or columns, or a lighter learner"
    if len(np.unique(fold.y)) < 2:
        return "a training set held one class only; bring more rows of the other classes"
    said = (str(error).strip() or "no reason given").splitlines()[0].rstrip(".")
    if isinstance(error, ValueError):
        return said
    return f"it could not be trained on these rows ({type(error).__name__}: {said})"


@cache
def thread_control() -> Any:
    """Loads scikit-learn first, since only libraries that are loaded can be controlled."""
    import sklearn.ensemble  # noqa: F401
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


@contextmanager
def one_thread() -> Iterator[None]:
    """Sums then add up in one order, so every kind of worker gives the same numbers."""
    with _ONE_AT_A_TIME, thread_control().limit(limits=1):
        yield


@contextmanager
def caught_warnings(learner: Learner) -> Iterator[list[warnings.WarningMessage]]:
    from sklearn import config_context
    from sklearn.exceptions import ConvergenceWarning

    # Our own learners get checked settings and finite numbers; the user's keep every check.
    ours = learner.kind is not None
    with (
        warnings.catch_warnings(record=True) as caught,
        config_context(assume_finite=ours, skip_parameter_validation=ours),
    ):
        warnings.simplefilter("always", ConvergenceWarning)
        warnings.simplefilter("ignore", RuntimeWarning)
        yield caught


def train(learner: Learner, data: TrainingData, rows: Ints) -> Model:
    """Exactly as in a split with these training rows, but in the calling process."""
    fold = Fold(data.on(learner.columns), rows, rows[:0])
    with one_thread(), caught_warnings(learner):
        try:
            return tuned(learner, fold)
        except Exception as error:  # the user's own classifier may raise anything
            raise AssessError(f"{learner.name} failed: {failure_reason(error, fold)}.") from error
