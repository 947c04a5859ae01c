"""Training one learner on given rows: its columns, its preprocessing and its tuning."""

import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache
from math import ceil
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import RandomState

from assess_core.cache import cached_property
from assess_core.errors import AssessError
from assess_core.experiment import tuning
from assess_core.experiment.learners.columns import ColumnChoice
from assess_core.experiment.learners.encoding import Encoded, Encoding
from assess_core.experiment.learners.kind import Settings
from assess_core.experiment.learners.learner import Learner
from assess_core.experiment.learners.outputs import Evidence, Output, output_of
from assess_core.experiment.learners.preprocessing import Preprocessor
from assess_core.experiment.learners.shared_fits import SharedFits
from assess_core.experiment.splitting import RowStructure, folds_of
from assess_core.stats.metric_kinds import Focus
from assess_core.stats.results import Floats, Ints

SIZE_STEPS = (0.1, 0.2, 0.35, 0.5, 0.75, 1.0)  # shares of the training set
PARTS, _ENOUGH_ROWS = 3, 1500  # to weigh a blend: the parts, and the held-out rows that suffice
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

    def on(self, columns: ColumnChoice | None) -> "TrainingData":
        """As a learner with these columns sees it."""
        if columns is None:
            return self
        return replace(self, encoded=self.encoded.select(set(columns.among(self.encoded.kinds))))


def parts_held_out(rows: float, parts: int = PARTS) -> int:
    return min(ceil(parts * _ENOUGH_ROWS / rows), parts)


@dataclass(eq=False)
class Fold:
    """The rows of a split, preprocessed when the first learner asks."""

    data: TrainingData
    training_rows: Ints
    validation_rows: Ints
    evidence: Sequence[Evidence] | None = None  # for a blend, if the splits share it
    shared: SharedFits = field(default_factory=SharedFits)

    def __post_init__(self) -> None:
        truth = self.data.structure.truth
        self.y, self.y_validation = truth[self.training_rows], truth[self.validation_rows]
        self._prepared: dict[tuple[Preprocessor, bool], Any] = {}
        self._sparse: dict[Preprocessor, Preprocessor] = {}

    @cached_property
    def scaling(self) -> Preprocessor:
        return Preprocessor.fit(self.data.encoded, self.training_rows)

    @cached_property
    def _ranking(self) -> Preprocessor:
        return self.scaling.with_ranks(self.data.encoded, self.training_rows)

    def preprocessor(self, encoding: Encoding) -> Preprocessor:
        dense = self._ranking if encoding.ranks else self.scaling
        if encoding.tfidf and dense not in self._sparse:
            self._sparse[dense] = dense.with_tfidf(self.data.encoded, self.training_rows)
        return self._sparse[dense] if encoding.tfidf else dense

    @property
    def variables(self) -> tuple[int, ...]:
        return self.scaling.variables

    @property
    def terms(self) -> int:
        return self.preprocessor(Encoding(tfidf=True)).terms

    def parts(self) -> Iterator["Fold"]:
        """The training rows with one part of them held out in turn, until that is enough evidence.

        A part cuts no group. Rows in order of time are cut into stretches, the latest first.
        """
        rows, structure = self.training_rows, self.data.structure.subset(self.training_rows)
        if (count := min(PARTS, structure.unit_count)) < 2:
            return
        if structure.order is not None and structure.clusters is None:
            parts = np.array_split(np.argsort(structure.order, kind="stable"), count)[::-1]
        else:
            parts = folds_of(structure, count, RandomState(self.data.seed))
        for part in parts[: parts_held_out(len(rows), count)]:
            # A class that the rest lacks cannot judge a member.
            known = part[np.isin(self.y[part], seen := np.unique(np.delete(self.y, part)))]
            if len(known) and len(seen) > 1:
                yield Fold(self.data, np.delete(rows, part), rows[known])

    def prepared(self, encoding: Encoding, *, validation: bool = False) -> Any:
        """Encodings that give the same numbers share one matrix."""
        preprocessor = self.preprocessor(encoding)
        if (preprocessor, validation) not in self._prepared:
            rows = self.validation_rows if validation else self.training_rows
            x = preprocessor.transform(self.data.encoded, rows)
            self._prepared[preprocessor, validation] = x
        return self._prepared[preprocessor, validation]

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
    def _first_inner(self) -> "Fold":
        return Fold(self.data, self.inner[0].training_rows, self.validation_rows)

    def seen_by(self, learner: Learner) -> "Fold":
        """The one that the learner's model is fitted on: smaller, if tuning does not retrain."""
        return self._first_inner if learner.tuned and not self.data.tuning.retrain else self

    @cached_property
    def smaller(self) -> list["Fold"]:
        """Nested, stratified subsets of the training rows."""
        shuffled = RandomState(self.data.seed).permutation(len(self.y))
        by_class = pd.Series(self.y[shuffled]).groupby(self.y[shuffled])
        depth = (by_class.cumcount() / by_class.transform("size")).to_numpy()
        subsets = (
            np.sort(self.training_rows[shuffled[depth < share]]) for share in SIZE_STEPS[:-1]
        )
        parts = (
            Fold(self.data, rows, self.validation_rows, shared=self.shared) for rows in subsets
        )
        return [*parts, self]


def _own_labels(classes: tuple[str, ...]) -> Any:
    """The user's classifier sees the labels themselves, since its settings may name them."""
    if set(classes) == {"False", "True"}:
        return np.array([name == "True" for name in classes])
    whole = all(name.removeprefix("-").isdecimal() and len(name) < 18 for name in classes)
    return np.array([int(name) for name in classes]) if whole else np.array(classes, dtype=object)


@dataclass(frozen=True, eq=False)
class Classifier:
    """A trained learner with its preprocessing."""

    learner: Learner
    settings: Settings
    estimator: Any
    preprocessor: Preprocessor | None  # None if it takes the columns as they are
    class_count: int
    labels: Any  # the classes as the estimator knows them; None for their positions
    chosen: int = 0  # among the learner's candidates
    inner_scores: Floats | None = None

    def output_of(self, x: Any, shared: SharedFits | None = None) -> Output:
        """Its output for rows in the form of `Fold.inputs`."""
        return output_of(self.learner, self.estimator, x, self.class_count, self.labels, shared)


def evidence_of(blend: Learner, part: Fold) -> Evidence:
    members = blend.build({}, part.data.seed, part).fit(part.inputs(blend), part.y)
    held_out = part.inputs(blend, validation=True)
    return members.evidence(held_out, part.validation_rows, len(part.data.classes))


def _evidence(blend: Learner, fold: Fold) -> list[Evidence]:
    """Of the training rows alone, so that no weight is fitted to a row that scores it."""
    if fold.evidence is None:
        return [evidence_of(blend, part) for part in fold.parts()]
    return [each.among(fold.training_rows) for each in fold.evidence]


def fitted(learner: Learner, settings: Settings, fold: Fold) -> Classifier:
    """With these settings, on a fold that has the learner's columns."""
    kind = learner.kind
    if kind and kind.counts_rows and settings[kind.counts_rows.key] > len(fold.y):
        wanted = kind.counts_rows.label.lower()
        raise AssessError(f"it asks for more {wanted} than the {len(fold.y):,} training rows")
    labels = None if kind else _own_labels(fold.data.classes)
    estimator, x = learner.build(settings, fold.data.seed, fold), fold.inputs(learner)
    if kind and kind.members:
        evidence = _evidence(learner, fold)
        estimator.fit(x, fold.y, fold.shared).weigh(evidence, fold.data.structure.truth)
    elif kind and learner.is_member:
        estimator = fold.shared.fit(kind.key, estimator, x, fold.y)
    else:
        estimator.fit(x, fold.y if labels is None else labels[fold.y])
    preprocessor = None if learner.picks_own_columns else fold.preprocessor(learner.encoding)
    return Classifier(learner, settings, estimator, preprocessor, len(fold.data.classes), labels)


def tuned(learner: Learner, fold: Fold) -> Classifier:
    """With the best of its candidates, judged inside the fold's training rows."""
    if not learner.tuned:
        return fitted(learner, learner.candidates[0], fold)
    data, classes, by_split = fold.data, len(fold.data.classes), []
    for inner in fold.inner:
        x, x_validation = inner.inputs(learner), inner.inputs(learner, validation=True)
        outputs = tuning.candidate_outputs(
            learner, x, inner.y, x_validation, classes, data.seed, inner
        )
        by_split.append(
            tuning.inner_scores(
                outputs, inner.y_validation, classes, data.tuning.metric, data.focus
            )
        )
    chosen, means = tuning.choose(by_split)
    model = fitted(learner, learner.candidates[chosen], fold.seen_by(learner))
    return replace(model, chosen=chosen, inner_scores=means)


def failure_reason(error: Exception, fold: Fold | None = None) -> str:
    if isinstance(error, MemoryError):
        return "it ran out of memory; try fewer rows or columns, or a lighter learner"
    if fold and len(np.unique(fold.y)) < 2:
        return "a training set held one class only; add more rows of the other classes"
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
def caught_warnings(*, ours: bool) -> Iterator[list[warnings.WarningMessage]]:
    from sklearn import config_context
    from sklearn.exceptions import ConvergenceWarning

    # Our own learners get checked settings and finite numbers; the user's keep every check.
    with (
        warnings.catch_warnings(record=True) as caught,
        config_context(assume_finite=ours, skip_parameter_validation=ours),
    ):
        warnings.simplefilter("always", ConvergenceWarning)
        warnings.simplefilter("ignore", RuntimeWarning)
        yield caught


def converged(caught: list[warnings.WarningMessage]) -> bool:
    from sklearn.exceptions import ConvergenceWarning

    return not any(issubclass(each.category, ConvergenceWarning) for each in caught)
