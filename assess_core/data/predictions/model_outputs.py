"""A model's labels and scores as arrays, with each score tied to its class."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from assess_core.data import column_names
from assess_core.data.checks.probe import ranked_rows, separation
from assess_core.data.labels import conventional_positive
from assess_core.data.phrases import quote
from assess_core.data.predictions.answers import BLANK
from assess_core.data.predictions.outputs import in_unit_range, total_of
from assess_core.data.predictions.proposal import Proposal
from assess_core.data.reading.columns import text_of
from assess_core.data.roles import ModelColumns, ModelOutput
from assess_core.data.table import Codes
from assess_core.errors import AssessError

Floats = NDArray[np.float64]
_STANDARD_ERRORS = 2  # by which an AUC must differ from one half to show a direction


def numbers_of(found: Proposal, model: ModelColumns) -> tuple[Floats, bool]:
    """The model's scores or confidence for each line, and whether they are probabilities."""
    columns = [model.confidence] if model.confidence else list(model.score_columns)
    values = found.table.frame[columns].to_numpy(float)
    if len(columns) > 1:
        total = total_of(values)
        return values / (total or 1), total is not None
    percent = (
        model.confidence or column_names.says(columns[0], column_names.PERCENT) or "%" in columns[0]
    )
    if percent and not in_unit_range(values) and in_unit_range(values / 100):
        values = values / 100
    if model.confidence and not in_unit_range(values):
        raise AssessError(
            f"The column {quote(columns[0])} can't be a confidence, which lies from 0 to 1 or "
            "from 0 to 100. Choose another, or none.",
            setting="models",
        )
    measured = column_names.says(
        columns[0], column_names.MEASURE
    ) and not column_names.is_model_like(columns[0])
    return values, in_unit_range(values) and not (measured and not model.confidence)


def is_marker(found: Proposal, model: ModelColumns) -> bool:
    """Whether it is a measurement, as opposed to what a model said."""
    if model.label and found.answers[model.label].unmeasured:
        return True
    said = column_names.says(
        model.name, column_names.PREDICTION | column_names.MODEL | column_names.LEARNER | {"logit"}
    )
    return len(model.columns) == 1 and not (model.label or said or numbers_of(found, model)[1])


def _class_shown(found: Proposal, lone: Sequence[ModelColumns], default: str) -> str | None:
    """The class that the file's lone scores belong to, where the file shows it.

    They share one class, so none is reversed here.
    """
    truth = found.truth.codes
    numbers = [(model, *numbers_of(found, model)) for model in lone]
    probabilities = [each for each in numbers if each[2]]
    is_default = truth == found.truth.names.index(default)
    is_other = (truth >= 0) & ~is_default
    rows = ranked_rows(is_default, is_other)
    leaning = np.mean(
        [
            separation(is_default[rows], values[rows, 0])
            * (-1 if m.score in found.roles.lower else 1)
            for m, values, _ in probabilities or numbers
        ]
    )
    if conventional_positive(found.truth.names):
        return default if leaning >= 0 else None
    error = np.sqrt((1 / is_default.sum() + 1 / is_other.sum()) / 3)
    # A marker, unlike a probability, may as well be low in the positive class as high.
    if not probabilities or abs(leaning) < _STANDARD_ERRORS * error:
        return None
    return default if leaning > 0 else other_class(found.truth.names, default)


def other_class(classes: Sequence[str], label: str) -> str:
    return classes[1 - classes.index(label)]


def with_directions(found: Proposal, *, pinned: bool = False) -> list[ModelColumns]:
    """Tie each lone score to its stated class, that which the file shows, or the positive class.

    Unless the last is stated or `pinned`, the score stays lone and is for whichever class the
    question calls positive.
    """
    lower, classes, models = found.roles.lower, found.truth.names, []
    stated, default = found.roles.score_classes, found.default_positive
    positive = found.positive if pinned or found.roles.positive else None
    for model in found.models:
        if not set(lower).isdisjoint(model.score_columns):
            if len(model.scores) > 1:
                raise AssessError(
                    f"The model {quote(model.name)} has a column for each class, so low values "
                    "can't point to the positive class. Say that only of a single score.",
                    setting="lower",
                )
            model = replace(model, score=model.score_columns[0], scores={})
        models.append(model)
    lone = [model for model in models if model.score and model.score not in stated]
    shown = _class_shown(found, lone, default) if lone else None

    def directed(model: ModelColumns) -> ModelColumns:
        is_lower = model.score in lower
        label = (positive or shown) if is_lower else stated.get(str(model.score), shown or positive)
        if not model.score or label is None:
            return model
        label = other_class(classes, label) if is_lower else label
        return replace(model, score=None, scores={label: model.score})

    return list(map(directed, models))


def unseen_grades(found: Proposal, model: ModelColumns) -> list[str]:
    """A judge may give a grade of the scale that the people happen never to have given."""
    true = [int(label) for label in found.truth.names if label.isdecimal()]
    if not model.label or len(true) < max(len(found.truth.names), 3) or max(true) > 10:
        return []
    # Three classes from 0 or 1 are more often codes, which have no scale beyond them.
    ends = (min(true), max(true))
    if len(true) > 3 or min(true) > 1:
        ends = (
            min(*true, 1),
            5 if max(true) <= 5 and min(true) else 10 if min(true) else max(true),
        )
    scale = map(str, range(ends[0], ends[1] + 1))
    return [grade for grade in scale if grade in found.answers[model.label].strays]


def blank_lines(found: Proposal, model: ModelColumns) -> NDArray[np.bool_]:
    """Where the model gives no answer. A stray answer needs no score."""
    blank = np.zeros(len(found.table.frame), dtype=bool)
    for name in {*model.columns} - {model.label}:
        blank |= np.isnan(found.table.frame[name].to_numpy())
    if not model.label:
        return blank
    codes, size = found.answers[model.label].codes, len(found.truth.names)
    unused = bool(model.confidence) and size > 2
    return (codes == BLANK) | (blank & (codes != size) & (not unused))


def _by_class(
    model: ModelColumns, values: Floats, classes: Sequence[str], *, probabilities: bool
) -> Floats:
    if len(model.scores) == 1:  # the other class gets the opposite score
        own, scores = int(classes[0] not in model.scores), values.repeat(2, axis=1)
        np.subtract(int(probabilities), scores[:, own], out=scores[:, 1 - own])
        return scores
    lowest = 0.0 if probabilities else -np.nanmax(np.abs(values)) - 1
    scores = np.full((len(values), len(classes)), lowest)
    scores[:, [classes.index(label) for label in model.scores]] = values
    return scores


def _worst(scores: Floats, truth: Codes, *, probabilities: bool) -> Floats:
    """Scores that rank each row's true class last, for the rows that count as errors."""
    beyond = np.nanmax(np.abs(scores), initial=0) + 1
    low, high = (0.0, 1 / (scores.shape[1] - 1)) if probabilities else (-beyond, beyond)
    return np.where(np.arange(scores.shape[1]) == truth[:, None], low, high)


def model_output(
    found: Proposal, model: ModelColumns, lines: Codes, truth: Codes, classes: Sequence[str]
) -> ModelOutput:
    """The model's output on some lines of the table, where -1 is a line that it lacks."""
    size, true = len(classes), found.truth.names
    # Most tables have one line for each row, and then need no copying.
    in_order = np.array_equal(lines, np.arange(len(found.table.frame)))
    picked = slice(None) if in_order else lines
    blank = (lines < 0) | blank_lines(found, model)[picked]
    predicted, scores, probabilities = None, None, False
    if model.label:
        places = [*(classes.index(c) if c in classes else size for c in true), size, size]
        predicted = np.array(places)[found.answers[model.label].codes[picked]]
        for grade in unseen_grades(found, model):
            predicted[(text_of(found.table, model.label) == grade).to_numpy()[picked]] = (
                classes.index(grade)
            )
    if model.score_columns or (model.confidence and size == 2):
        values, probabilities = numbers_of(found, model)
        values = values[picked]
        if model.score:
            reverse = model.score in found.roles.lower
            scores = int(probabilities) - values[:, 0] if reverse else values[:, 0]
        elif predicted is not None and model.confidence:
            scores = np.where(np.arange(2) == predicted[:, None], values, 1 - values)
            scores[predicted == size] = 0.5
        else:
            scores = _by_class(model, values, classes, probabilities=probabilities)
    if predicted is None and scores is not None and scores.ndim == 2:
        if len(model.scores) > 1:
            predicted = scores.argmax(axis=1)
        elif probabilities:  # a tie goes to the same class whichever is asked about
            wins = classes.index(conventional_positive(classes) or next(iter(model.scores)))
            predicted = ((scores[:, wins] >= 0.5) == wins).astype(np.intp)
    if predicted is not None:
        predicted[blank] = size
    if scores is not None and scores.ndim == 2:
        lost = blank | np.isnan(scores[:, 0])
        if lost.any():
            scores[lost] = _worst(scores, truth[lost], probabilities=probabilities)
    lone = any(each.score in model.columns for each in found.models)
    is_lower = not set(found.roles.lower).isdisjoint(model.score_columns)
    # A marker keeps its own units for either class, where a probability has one for each.
    marker = is_lower or (len(model.scores) == 1 and not probabilities)
    lower_for = tuple(label for label in classes if marker and label not in model.scores)
    return ModelOutput(model.name, predicted, scores, probabilities, lone, lower_for, model.columns)
