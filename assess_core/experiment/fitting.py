"""The work of one task: prepare a split once, then fit and score each learner on it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from time import perf_counter

import numpy as np
from numpy.random import RandomState

from assess_core.experiment import training
from assess_core.experiment.explaining import explain
from assess_core.experiment.explanation import Explanation
from assess_core.experiment.learners.columns import ColumnChoice
from assess_core.experiment.learners.kind import Settings
from assess_core.experiment.learners.learner import Learner
from assess_core.experiment.learners.outputs import Evidence, Output, positions
from assess_core.experiment.permutation import Permutation, permuted_outputs
from assess_core.experiment.splitting import RowStructure, Split, folds_of
from assess_core.experiment.training import Classifier, Fold, TrainingData
from assess_core.stats.results import Floats, Ints

MOST_TRAINING_ROWS_SCORED = 5000  # training error is taken on this many, evenly spaced
TRAINING_FOLDS = 5  # with a test file, for the internal validation and for choosing a cut-off


@dataclass(frozen=True, eq=False)
class Task:
    data: TrainingData
    splits: tuple[tuple[int, Split], ...]  # each with its number
    learners: tuple[Learner, ...]
    permutation: Permutation | None = None  # if importance is wanted
    # For the blends, by their columns. Without it, each split gathers its own.
    evidence: Mapping[ColumnChoice | None, Sequence[Evidence]] = field(default_factory=dict)
    gathers_evidence: bool = False  # and does nothing else

    def run(self) -> "Fits":
        """The fits of each split, in the order of the learners."""
        fits = []
        seen = {choice: self.data.on(choice) for choice in {each.columns for each in self.learners}}
        with training.one_thread():
            for number, split in self.splits:
                rows = split.training_rows, split.validation_rows
                folds = {c: Fold(data, *rows, self.evidence.get(c)) for c, data in seen.items()}
                fits.append(
                    [_attempt(self, e, folds[e.columns], number, split) for e in self.learners]
                )
        return fits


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
    permuted: tuple[Ints, Floats | None] | None = None  # predictions and scores, for each column
    explanation: Explanation | None = None
    training_scores: Floats | None = None
    evidence: Evidence | None = None


Fits = list[list[Fit]]


def _scored(model: Classifier, fold: Fold, *, describe: bool = False) -> Fit:
    kind, estimator = model.learner.kind, model.estimator
    x_validation = fold.inputs(model.learner, validation=True)
    step = -(-len(fold.y) // MOST_TRAINING_ROWS_SCORED)
    x_seen, y_seen = fold.inputs(model.learner), fold.y[::step]
    x_seen = x_seen[::step] if step > 1 else x_seen  # the same array shares its predictions
    by_round = None
    if kind and kind.has_rounds:
        truth = np.concatenate([y_seen, fold.y_validation])
        stages = estimator.staged_predict(np.vstack([x_seen, x_validation]))
        wrong = np.array([np.add.reduceat(stage != truth, [0, len(y_seen)]) for stage in stages])
        errors = (wrong / [len(y_seen), len(x_validation)]).T
        # Boosting stops early once nothing is left to correct.
        skipped = model.settings["n_estimators"] - errors.shape[1]
        errors = np.pad(errors, ((0, 0), (0, skipped)), "edge")
        training_error = errors[0, -1]
        by_round = np.vstack([np.arange(1, errors.shape[1] + 1), errors])
    elif kind and kind.predicts_likeliest:
        training_error = np.mean(model.output_of(x_seen, fold.shared).predicted != y_seen)
    else:
        training_error = np.mean(positions(estimator.predict(x_seen), model.labels) != y_seen)
    text = ""
    if describe and kind and kind.describe and model.preprocessor:
        text = kind.describe(estimator, model.preprocessor, fold.data.classes)
    return Fit(
        model.output_of(x_validation, fold.shared),
        training_error=float(training_error),
        size=kind.size(estimator) if kind and kind.size else np.nan,
        model_text=text,
        chosen=model.chosen,
        inner_scores=model.inner_scores,
        by_round=by_round,
    )


def _size_point(learner: Learner, settings: Settings, fold: Fold) -> list[float]:
    try:
        fit = _scored(training.fitted(learner, settings, fold), fold)
    except ValueError:  # too few rows for this learner: the curve starts later
        return [len(fold.y), np.nan, np.nan]
    assert fit.output is not None
    wrong = fit.output.predicted != fold.y_validation
    return [len(fold.y), fit.training_error, wrong.mean()]


def training_folds(structure: RowStructure, seed: int) -> list[Ints]:
    """Of the rows that come before a test file's."""
    training = structure.subset(np.arange(structure.test_start or 0))
    return folds_of(training, min(TRAINING_FOLDS, training.unit_count), RandomState(seed))


def _training_scores(model: Classifier, fold: Fold) -> Floats | None:
    """Each training row's scores from a model of the other folds; None if one cannot be fitted."""
    data, rows = fold.data, fold.training_rows
    scores = np.empty((len(rows), len(data.classes)))
    try:
        for held in training_folds(data.structure, data.seed):
            inner = Fold(data, np.delete(rows, held), rows[held])
            part = training.fitted(model.learner, model.settings, inner)
            scores[held] = part.output_of(inner.inputs(model.learner, validation=True)).scores
    except Exception:  # a failure here must not fail the model of all the rows
        return None
    return scores if np.isfinite(scores).all() else None


def _fit(task: Task, learner: Learner, fold: Fold, number: int, split: Split) -> Fit:
    if task.gathers_evidence:
        return Fit(evidence=training.evidence_of(learner, fold))
    model = training.tuned(learner, fold)
    fit = _scored(model, fold.seen_by(learner), describe=number == 0)
    if fold.data.structure.test_start and fit.output and fit.output.scores is not None:
        fit = replace(fit, training_scores=_training_scores(model, fold))
    if fold.data.size_curves and split.repeat == 0:
        points = [_size_point(learner, model.settings, smaller) for smaller in fold.smaller]
        fit = replace(fit, by_size=np.array(points).T)
    if task.permutation and split.repeat < task.permutation.repeats:
        assert fit.output is not None
        permuted = permuted_outputs(model, fold, fit.output, task.permutation, number)
        fit = replace(fit, permuted=permuted)
    return fit


def _attempt(task: Task, learner: Learner, fold: Fold, number: int, split: Split) -> Fit:
    def clock() -> float:
        """A fit that another learner has done counts for this one too."""
        return perf_counter() + fold.shared.seconds_saved

    started = clock()
    with training.caught_warnings(ours=bool(learner.kind)) as caught:
        try:
            fit = _fit(task, learner, fold, number, split)
            fit = replace(fit, seconds=clock() - started)
            if number == 0:
                known = explain(learner, fold.data, rules=task.permutation is not None)
                fit = replace(fit, explanation=known)
        except Exception as error:  # a failure belongs to one learner, and the others go on
            return Fit(failure=training.failure_reason(error, fold))
    return replace(fit, converged=training.converged(caught))
