"""The work of one task: prepare a split once, then fit and score each learner on it."""

from dataclasses import dataclass, replace
from time import perf_counter

import numpy as np
from numpy.random import RandomState

from assess_core.experiment import models
from assess_core.experiment.evaluation import Explanation
from assess_core.experiment.explaining import explain
from assess_core.experiment.learners.catalogue import Settings
from assess_core.experiment.learners.learner import Learner
from assess_core.experiment.learners.outputs import Output, positions
from assess_core.experiment.models import Fold, Model, TrainingData
from assess_core.experiment.permutation import Permutation, permuted_outputs
from assess_core.experiment.splitting import Split, folds_of
from assess_core.stats.results import Floats, Ints

MOST_TRAINING_ROWS_SCORED = 5000  # training error is taken on this many, evenly spaced
TRAINING_FOLDS = 5  # with a test file, for the scores on which a cut-off is chosen


@dataclass(frozen=True, eq=False)
class Task:
    data: TrainingData
    splits: tuple[tuple[int, Split], ...]  # each with its number
    learners: tuple[Learner, ...]
    shuffling: Permutation | None = None  # if importance is wanted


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
    shuffled: tuple[Ints, Floats | None] | None = None  # predictions and scores, for each column
    explanation: Explanation | None = None
    training_scores: Floats | None = None


def _scored(model: Model, *, describe: bool = False) -> Fit:
    fold, kind, estimator = model.fold, model.learner.kind, model.estimator
    x_validation = fold.inputs(model.learner, validation=True)
    step = -(-len(fold.y) // MOST_TRAINING_ROWS_SCORED)
    x_seen, y_seen = fold.inputs(model.learner)[::step], fold.y[::step]
    by_round = None
    if kind and kind.has_rounds:
        truth = np.concatenate([y_seen, fold.y_validation])
        stages = estimator.staged_predict(np.vstack([x_seen, x_validation]))
        wrong = np.array([np.add.reduceat(stage != truth, [0, len(y_seen)]) for stage in stages])
        errors = (wrong / [len(y_seen), len(x_validation)]).T
        # Boosting stops early once nothing is left to mend.
        skipped = model.settings["n_estimators"] - errors.shape[1]
        errors = np.pad(errors, ((0, 0), (0, skipped)), "edge")
        training_error = errors[0, -1]
        by_round = np.vstack([np.arange(1, errors.shape[1] + 1), errors])
    else:
        training_error = np.mean(positions(estimator.predict(x_seen), model.labels) != y_seen)
    readable = describe and kind is not None and kind.describe
    return Fit(
        model.output_of(x_validation),
        training_error=float(training_error),
        size=kind.size(estimator) if kind and kind.size else np.nan,
        model_text=readable(estimator, fold.preprocessor, fold.data.classes) if readable else "",
        chosen=model.chosen,
        inner_scores=model.inner_scores,
        by_round=by_round,
    )


def _size_point(learner: Learner, settings: Settings, fold: Fold) -> list[float]:
    try:
        fit = _scored(models.fitted(learner, settings, fold))
    except ValueError:  # too few rows for this learner: the curve starts later
        return [len(fold.y), np.nan, np.nan]
    assert fit.output is not None
    wrong = fit.output.predicted != fold.y_validation
    return [len(fold.y), fit.training_error, wrong.mean()]


def _training_scores(model: Model, fold: Fold) -> Floats | None:
    """Each training row's scores from a model of the other folds; None if one cannot be fitted."""
    data, rows = fold.data, fold.training_rows
    structure, scores = data.structure.subset(rows), np.empty((len(rows), len(data.classes)))
    try:
        folds = min(TRAINING_FOLDS, structure.unit_count)
        for held in folds_of(structure, folds, RandomState(data.seed)):
            inner = Fold(data, np.delete(rows, held), rows[held])
            part = models.fitted(model.learner, model.settings, inner)
            scores[held] = part.output_of(inner.inputs(model.learner, validation=True)).scores
    except Exception:  # the model of all the rows is sound, and must not fail with these
        return None
    return scores if np.isfinite(scores).all() else None


def _fit(task: Task, learner: Learner, fold: Fold, number: int, split: Split) -> Fit:
    model = models.tuned(learner, fold)
    if (new_rows := fold.data.new_rows) is not None:
        return Fit(model.output(new_rows), chosen=model.chosen, inner_scores=model.inner_scores)
    fit = _scored(model, describe=number == 0)
    if fold.data.structure.test_start and fit.output and fit.output.scores is not None:
        fit = replace(fit, training_scores=_training_scores(model, fold))
    if fold.data.size_curves and split.repeat == 0:
        points = [_size_point(learner, model.settings, smaller) for smaller in fold.smaller]
        fit = replace(fit, by_size=np.array(points).T)
    if task.shuffling and split.repeat < task.shuffling.repeats:
        assert fit.output is not None
        shuffled = permuted_outputs(model, fold, fit.output, task.shuffling, number)
        explanation = explain(learner, fold.data) if number == 0 else None
        fit = replace(fit, shuffled=shuffled, explanation=explanation)
    return fit


def _attempt(task: Task, learner: Learner, fold: Fold, number: int, split: Split) -> Fit:
    from sklearn.exceptions import ConvergenceWarning

    started = perf_counter()
    with models.caught_warnings(learner) as caught:
        try:
            fit = _fit(task, learner, fold, number, split)
        except Exception as error:  # a failure belongs to one learner, and the others go on
            return Fit(failure=models.failure_reason(error, fold))
    converged = not any(issubclass(w.category, ConvergenceWarning) for w in caught)
    return replace(fit, seconds=perf_counter() - started, converged=converged)


def run_task(task: Task) -> list[list[Fit]]:
    """The fits of each split, in the order of the learners."""
    fits = []
    seen = {choice: task.data.on(choice) for choice in {each.columns for each in task.learners}}
    with models.one_thread():
        for number, split in task.splits:
            rows = split.training_rows, split.validation_rows
            folds = {choice: Fold(data, *rows) for choice, data in seen.items()}
            fits.append([_attempt(task, e, folds[e.columns], number, split) for e in task.learners])
    return fits
