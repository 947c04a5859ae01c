"""The work of one task: prepare a split once, then fit and score each learner on it."""

import threading
import warnings
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from time import perf_counter
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import RandomState

from assess_core.errors import AssessError
from assess_core.experiment import tuning
from assess_core.experiment.learners.catalogue import Settings
from assess_core.experiment.learners.learner import Learner
from assess_core.experiment.learners.outputs import Output, output_of, positions
from assess_core.experiment.learners.preprocessing import Encoded, Prepared, prepare
from assess_core.experiment.splitting import Layout, Split
from assess_core.stats.metrics import Focus
from assess_core.stats.results import Floats, Ints

MOST_TRAINING_ROWS_SCORED = 5000  # training error is taken on this many, evenly spaced
SIZE_STEPS = (0.1, 0.2, 0.35, 0.5, 0.75, 1.0)  # shares of the training set
# Warning filters and thread limits belong to the whole process, so its tasks take turns.
_ONE_AT_A_TIME = threading.RLock()


@dataclass(frozen=True, eq=False)
class Material:
    """What all the tasks of one experiment share."""

    encoded: Encoded
    layout: Layout
    classes: tuple[str, ...]
    focus: Focus
    seed: int
    tuning: tuning.Tuning
    size_curves: bool
    table: pd.DataFrame | None  # only if a learner picks its own columns


@dataclass(frozen=True, eq=False)
class Task:
    material: Material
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
class _Part:
    """Training and validation rows, prepared when the first learner asks."""

    material: Material
    train: Ints
    test: Ints
    y: Ints = field(init=False)

    def __post_init__(self) -> None:
        self.y = self.material.layout.truth[self.train]

    @cached_property
    def prepared(self) -> Prepared:
        return prepare(self.material.encoded, self.train, self.test)

    @cached_property
    def inner(self) -> list["_Part"]:
        rows, layout = self.train, self.material.layout.of(self.train)
        splits = self.material.tuning.split(layout, RandomState(self.material.seed))
        return [_Part(self.material, rows[s.train(len(rows))], rows[s.test]) for s in splits]

    @cached_property
    def smaller(self) -> list["_Part"]:
        """Nested, stratified parts of the training rows."""
        shuffled = RandomState(self.material.seed).permutation(len(self.y))
        by_class = pd.Series(self.y[shuffled]).groupby(self.y[shuffled])
        depth = (by_class.cumcount() / by_class.transform("size")).to_numpy()
        parts = (np.sort(self.train[shuffled[depth < share]]) for share in SIZE_STEPS[:-1])
        return [*(_Part(self.material, rows, self.test) for rows in parts), self]


def _own_labels(classes: tuple[str, ...]) -> Any:
    """The user's classifier sees the labels themselves, since its settings may name them."""
    if set(classes) == {"False", "True"}:
        return np.array([name == "True" for name in classes])
    whole = all(name.removeprefix("-").isdecimal() and len(name) < 18 for name in classes)
    return np.array([int(name) for name in classes]) if whole else np.array(classes, dtype=object)


def _fit(learner: Learner, settings: Settings, part: _Part, *, detail: bool = False) -> Fit:
    material, kind = part.material, learner.kind
    labels = None if kind else _own_labels(material.classes)
    if material.table is not None and learner.picks_own_columns:
        x_train, x_test = material.table.iloc[part.train], material.table.iloc[part.test]
    else:  # copies, since the user's classifier may write to them
        x_train, x_test = (
            x if kind else x.copy() for x in (part.prepared.train, part.prepared.test)
        )
    if settings.get("n_neighbors", 0) > len(part.y):
        raise AssessError(f"it asks for more neighbours than the {len(part.y):,} training rows")
    model = learner.build(settings, material.seed)
    model.fit(x_train, part.y if labels is None else labels[part.y])
    step = -(-len(part.y) // MOST_TRAINING_ROWS_SCORED)
    x_seen, y_seen = x_train[::step], part.y[::step]
    by_round = None
    if kind and kind.has_rounds:
        truth = np.concatenate([y_seen, material.layout.truth[part.test]])
        stages = model.staged_predict(np.vstack([x_seen, x_test]))
        wrong = np.array([np.add.reduceat(stage != truth, [0, len(y_seen)]) for stage in stages])
        errors = (wrong / [len(y_seen), len(x_test)]).T
        # Boosting stops early once nothing is left to mend.
        errors = np.pad(errors, ((0, 0), (0, settings["n_estimators"] - errors.shape[1])), "edge")
        training_error = errors[0, -1]
        by_round = np.vstack([np.arange(1, errors.shape[1] + 1), errors])
    else:
        training_error = np.mean(positions(model.predict(x_seen), labels) != y_seen)
    readable = detail and kind is not None and kind.describe
    return Fit(
        output_of(learner, model, x_test, len(material.classes), labels),
        training_error=float(training_error),
        size=kind.size(model) if kind and kind.size else np.nan,
        model_text=readable(model, part.prepared, material.classes) if readable else "",
        by_round=by_round,
    )


def _size_point(learner: Learner, settings: Settings, part: _Part) -> list[float]:
    try:
        fit = _fit(learner, settings, part)
    except ValueError:  # too few rows for this learner: the curve starts later
        return [len(part.train), np.nan, np.nan]
    assert fit.output is not None
    wrong = fit.output.predicted != part.material.layout.truth[part.test]
    return [len(part.train), fit.training_error, wrong.mean()]


def _tuned_fit(learner: Learner, part: _Part, number: int, split: Split) -> Fit:
    material, chosen, means, final = part.material, 0, None, part
    if learner.tuned:
        classes, truth, by_split = len(material.classes), material.layout.truth, []
        for inner in part.inner:
            outputs = tuning.candidate_outputs(
                learner, inner.prepared, inner.y, classes, material.seed
            )
            by_split.append(
                tuning.inner_scores(
                    outputs, truth[inner.test], classes, material.tuning.metric, material.focus
                )
            )
        chosen, means = tuning.choose(by_split)
        if not material.tuning.retrain:
            final = _Part(material, part.inner[0].train, part.test)
    settings = learner.candidates[chosen]
    fit = _fit(learner, settings, final, detail=number == 0)
    if material.size_curves and split.repeat == 0:
        points = [_size_point(learner, settings, smaller) for smaller in part.smaller]
        fit = replace(fit, by_size=np.array(points).T)
    return replace(fit, chosen=chosen, inner_scores=means)


def _reason(error: Exception, part: _Part) -> str:
    if isinstance(error, MemoryError):
        return "it ran out of memory; try fewer rows or columns, or a lighter learner"
    if len(np.unique(part.y)) < 2:
        return "a training set held one class only; bring more rows of the other classes"
    said = (str(error).strip() or "no reason given").splitlines()[0].rstrip(".")
    if isinstance(error, ValueError):
        return said
    return f"it could not be trained on these rows ({type(error).__name__}: {said})"


def _attempt(learner: Learner, part: _Part, number: int, split: Split) -> Fit:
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
            fit = _tuned_fit(learner, part, number, split)
        except Exception as error:  # a failure belongs to one learner, and the others go on
            return Fit(failure=_reason(error, part))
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
    rows, fits = len(task.material.layout.truth), []
    # One thread: sums then add up in one order, so every kind of worker gives the same numbers.
    with _ONE_AT_A_TIME, thread_control().limit(limits=1):
        for number, split in task.splits:
            part = _Part(task.material, split.train(rows), split.test)
            fits.append([_attempt(learner, part, number, split) for learner in task.learners])
    return fits
