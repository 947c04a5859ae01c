"""The work of one task: prepare a split once, then fit and score each learner on it."""

import threading
import warnings
from dataclasses import dataclass, replace
from functools import cache
from time import perf_counter
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import RandomState

from assess_core.cache import cached_property
from assess_core.errors import AssessError
from assess_core.experiment import tuning
from assess_core.experiment.learners.catalogue import Settings
from assess_core.experiment.learners.learner import Learner
from assess_core.experiment.learners.outputs import Output, output_of, positions
from assess_core.experiment.learners.preprocessing import Encoded, Preprocessor
from assess_core.experiment.splitting import RowStructure, Split
from assess_core.stats.metrics import Focus
from assess_core.stats.results import Floats, Ints

MOST_TRAINING_ROWS_SCORED = 5000  # training error is taken on this many, evenly spaced
SIZE_STEPS = (0.1, 0.2, 0.35, 0.5, 0.75, 1.0)  # shares of the training set
# Warning filters and thread limits belong to the whole process, so its tasks take turns.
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


@dataclass(frozen=True, eq=False)
class Task:
    data: TrainingData
    splits: tuple[tuple[int, Split], ...]  # each with its number
    learners: tuple[Learner, ...]


@dataclass(frozen=True, eq=False)
class Fit:
    """One learner on one split."""

    output: Output | None = None
    failure: str | None = None
    training_error: float = np.nan
    size: float = np.nan
    seconds: float = 0.0
    converged: bool = True
    model_text: str = ""
    chosen: int = 0
    inner_scores: Floats | None = None
    by_round: Floats | None = None  # steps, training error, validation error; as is the next
    by_size: Floats | None = None


@dataclass(eq=False)
class _Fold:
    """The rows of a split, preprocessed when the first learner asks."""

    data: TrainingData
    training_rows: Ints
    validation_rows: Ints

    def __post_init__(self) -> None:
        truth = self.data.structure.truth
        self.y, self.y_validation = truth[self.training_rows], truth[self.validation_rows]

    @cached_property
    def preprocessor(self) -> Preprocessor:
        return Preprocessor(self.data.encoded, self.training_rows)

    @cached_property
    def x(self) -> Floats:
        return self.preprocessor.transform(self.data.encoded, self.training_rows)

    @cached_property
    def x_validation(self) -> Floats:
        return self.preprocessor.transform(self.data.encoded, self.validation_rows)

    @cached_property
    def inner(self) -> list["_Fold"]:
        """The training rows, split again for tuning."""
        rows, structure = self.training_rows, self.data.structure.subset(self.training_rows)
        scheme = self.data.tuning.inner_scheme(ordered=structure.order is not None)
        splits = scheme.split(structure, RandomState(self.data.seed))
        return [_Fold(self.data, rows[s.training_rows], rows[s.validation_rows]) for s in splits]

    @cached_property
    def smaller(self) -> list["_Fold"]:
        """Nested, stratified subsets of the training rows."""
        shuffled = RandomState(self.data.seed).permutation(len(self.y))
        by_class = pd.Series(self.y[shuffled]).groupby(self.y[shuffled])
        depth = (by_class.cumcount() / by_class.transform("size")).to_numpy()
        subsets = (
            np.sort(self.training_rows[shuffled[depth < share]]) for share in SIZE_STEPS[:-1]
        )
        return [*(_Fold(self.data, rows, self.validation_rows) for rows in subsets), self]


def _own_labels(classes: tuple[str, ...]) -> Any:
    """The user's classifier sees the labels themselves, since its settings may name them."""
    if set(classes) == {"False", "True"}:
        return np.array([name == "True" for name in classes])
    whole = all(name.removeprefix("-").isdecimal() and len(name) < 18 for name in classes)
    return np.array([int(name) for name in classes]) if whole else np.array(classes, dtype=object)


def _fit(learner: Learner, settings: Settings, fold: _Fold, *, describe: bool = False) -> Fit:
    data, kind = fold.data, learner.kind
    labels = None if kind else _own_labels(data.classes)
    if data.table is not None and learner.picks_own_columns:
        x_train, x_validation = (
            data.table.iloc[fold.training_rows],
            data.table.iloc[fold.validation_rows],
        )
    else:  # copies, since the user's classifier may write to them
        x_train, x_validation = (x if kind else x.copy() for x in (fold.x, fold.x_validation))
    if kind and kind.counts_rows and settings[kind.counts_rows.key] > len(fold.y):
        wanted = kind.counts_rows.label.lower()
        raise AssessError(f"it asks for more {wanted} than the {len(fold.y):,} training rows")
    model = learner.build(settings, data.seed)
    model.fit(x_train, fold.y if labels is None else labels[fold.y])
    step = -(-len(fold.y) // MOST_TRAINING_ROWS_SCORED)
    x_seen, y_seen = x_train[::step], fold.y[::step]
    by_round = None
    if kind and kind.has_rounds:
        truth = np.concatenate([y_seen, fold.y_validation])
        stages = model.staged_predict(np.vstack([x_seen, x_validation]))
        wrong = np.array([np.add.reduceat(stage != truth, [0, len(y_seen)]) for stage in stages])
        errors = (wrong / [len(y_seen), len(x_validation)]).T
        # Boosting stops early once nothing is left to mend.
        errors = np.pad(errors, ((0, 0), (0, settings["n_estimators"] - errors.shape[1])), "edge")
        training_error = errors[0, -1]
        by_round = np.vstack([np.arange(1, errors.shape[1] + 1), errors])
    else:
        training_error = np.mean(positions(model.predict(x_seen), labels) != y_seen)
    readable = describe and kind is not None and kind.describe
    return Fit(
        output_of(learner, model, x_validation, len(data.classes), labels),
        training_error=float(training_error),
        size=kind.size(model) if kind and kind.size else np.nan,
        model_text=readable(model, fold.preprocessor, data.classes) if readable else "",
        by_round=by_round,
    )


def _size_point(learner: Learner, settings: Settings, fold: _Fold) -> list[float]:
    try:
        fit = _fit(learner, settings, fold)
    except ValueError:  # too few rows for this learner: the curve starts later
        return [len(fold.y), np.nan, np.nan]
    assert fit.output is not None
    wrong = fit.output.predicted != fold.y_validation
    return [len(fold.y), fit.training_error, wrong.mean()]


def _tuned_fit(learner: Learner, fold: _Fold, number: int, split: Split) -> Fit:
    data, chosen, means, final = fold.data, 0, None, fold
    if learner.tuned:
        classes, by_split = len(data.classes), []
        for inner in fold.inner:
            outputs = tuning.candidate_outputs(
                learner, inner.x, inner.y, inner.x_validation, classes, data.seed
            )
            by_split.append(
                tuning.inner_scores(
                    outputs, inner.y_validation, classes, data.tuning.metric, data.focus
                )
            )
        chosen, means = tuning.choose(by_split)
        if not data.tuning.retrain:
            final = _Fold(data, fold.inner[0].training_rows, fold.validation_rows)
    settings = learner.candidates[chosen]
    fit = _fit(learner, settings, final, describe=number == 0)
    if data.size_curves and split.repeat == 0:
        points = [_size_point(learner, settings, smaller) for smaller in fold.smaller]
        fit = replace(fit, by_size=np.array(points).T)
    return replace(fit, chosen=chosen, inner_scores=means)


def _reason(error: Exception, fold: _Fold) -> str:
    if isinstance(error, MemoryError):
        return "it ran out of memory; try fewer rows or columns, or a lighter learner"
    if len(np.unique(fold.y)) < 2:
        return "a training set held one class only; bring more rows of the other classes"
    said = (str(error).strip() or "no reason given").splitlines()[0].rstrip(".")
    if isinstance(error, ValueError):
        return said
    return f"it could not be trained on these rows ({type(error).__name__}: {said})"


def _attempt(learner: Learner, fold: _Fold, number: int, split: Split) -> Fit:
    from sklearn import config_context
    from sklearn.exceptions import ConvergenceWarning

    started = perf_counter()
    # Our own learners get checked settings and finite numbers; the user's keep every check.
    ours = learner.kind is not None
    with (
        warnings.catch_warnings(record=True) as caught,
        config_context(assume_finite=ours, skip_parameter_validation=ours),
    ):
        warnings.simplefilter("always", ConvergenceWarning)
        warnings.simplefilter("ignore", RuntimeWarning)
        try:
            fit = _tuned_fit(learner, fold, number, split)
        except Exception as error:  # a failure belongs to one learner, and the others go on
            return Fit(failure=_reason(error, fold))
    converged = not any(issubclass(w.category, ConvergenceWarning) for w in caught)
    return replace(fit, seconds=perf_counter() - started, converged=converged)


@cache
def thread_control() -> Any:
    """Loads scikit-learn first, since only libraries that are loaded can be controlled."""
    import sklearn.ensemble  # noqa: F401
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def run_task(task: Task) -> list[list[Fit]]:
    """The fits of each split, in the order of the learners."""
    fits = []
    # One thread: sums then add up in one order, so every kind of worker gives the same numbers.
    with _ONE_AT_A_TIME, thread_control().limit(limits=1):
        for number, split in task.splits:
            fold = _Fold(task.data, split.training_rows, split.validation_rows)
            fits.append([_attempt(learner, fold, number, split) for learner in task.learners])
    return fits
