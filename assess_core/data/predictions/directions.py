"""The checks on which class a score is for."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from assess_core.data.checks.probe import standard_errors
from assess_core.data.labels import conventional_positive
from assess_core.data.phrases import join, quote
from assess_core.data.predictions.model_outputs import numbers_of, other_class, with_directions
from assess_core.data.predictions.proposal import Proposal
from assess_core.data.roles import ModelColumns
from assess_core.data.table import Codes
from assess_core.errors import AssessError, Choice, Notice

_CLEARLY = 3  # standard errors between an AUC and one half


def _evidence(found: Proposal, model: ModelColumns, label: str) -> float:
    """How clearly a score is high for this class. A row that is listed again counts once."""
    key, truth = found.roles.row_key, found.truth.codes
    rows = (truth >= 0) & (~found.table.frame[key].duplicated().to_numpy() if key else True)
    inside = truth[rows] == found.truth.names.index(label)
    return standard_errors(inside, found.table.frame[model.columns[0]].to_numpy()[rows])


def _open_scores(found: Proposal) -> list[ModelColumns]:
    """The single scores whose class the user has not stated."""
    stated = {*found.roles.lower, *found.roles.score_classes}
    return [model for model in found.models if model.score and model.score not in stated]


def markers(found: Proposal) -> Iterator[Notice]:
    """Reverse a marker that clearly runs the other way. A probability is never reversed."""
    classes = found.truth.names
    usual = conventional_positive(classes)
    for model in (model for model in _open_scores(found) if not numbers_of(found, model)[1]):
        name, positive = str(model.score), usual or found.positive
        evidence = _evidence(found, model, positive)
        if evidence <= -_CLEARLY:
            yield Notice(
                f"{quote(name)} is clearly lower for {quote(positive)}, so it was reversed: "
                "low values point to that class.",
                "reversed",
                (name,),
                choices=(Choice("High values point to it", {"score_classes": {name: positive}}),),
                applied={"score_classes": {name: other_class(classes, positive)}},
            )
        elif evidence >= _CLEARLY and not usual:  # it must not change with the positive class
            text = f"Higher values of {quote(name)} are taken to mean {quote(positive)}."
            applied = {"score_classes": {name: positive}}
            yield Notice(text, "score_direction", (name,), "score_classes", applied=applied)


def lone_scores(found: Proposal) -> Iterator[Notice]:
    """Say which class a score was taken for, where that is in doubt."""
    directed = dict(zip((m.name for m in found.models), with_directions(found), strict=True))
    for model in _open_scores(found):
        name, tied = str(model.score), directed[model.name].scores
        label = next(iter(tied), found.positive)
        other = other_class(found.truth.names, label)
        if _evidence(found, model, label) <= -_CLEARLY:
            text = (
                f"{quote(name)} was taken for the probability of {quote(label)}, although it is "
                "lower for that class. A model's probability is only reversed if you ask."
            )
            undo = Choice("It is that of the other class", {"score_classes": {name: other}})
            yield Notice(text, "reversed", (name,), choices=(undo,))
        elif not conventional_positive(found.truth.names):
            means = quote(label) if tied else f"the positive class, at first {quote(label)}"
            text = f"Higher values of {quote(name)} are taken to mean {means}."
            yield Notice(text, "score_direction", (name,), "positive")


def _lead(gaps: NDArray[np.float64]) -> float:
    """Their sum, in units of its standard error where each could as well have the other sign."""
    return float(gaps.sum() / max(np.sqrt(gaps @ gaps), 1e-12))


def _order_by_content(values: NDArray[np.float64], truth: Codes, *, named: bool) -> Codes | None:
    """The column of each class, unless the probabilities confirm their own order."""
    known = (truth >= 0) & ~np.isnan(values).any(axis=1)
    if not known.any():
        return None
    centred, truth = values[known] - values[known].mean(axis=0), truth[known]
    excess = np.array([np.bincount(truth, each, values.shape[1]) for each in centred.T])
    best = linear_sum_assignment(excess.T, maximize=True)[1]
    own, theirs = (centred[np.arange(len(truth)), column] for column in (truth, best[truth]))
    if named:
        stands = _lead(theirs - own) < _CLEARLY or theirs.sum() < 1.5 * own.sum()
    else:
        stands = bool((np.diff(best) > 0).all()) or _lead(own) >= 2 > _lead(theirs - own)
    return None if stands else best


def _named_by_number(found: Proposal, model: ModelColumns) -> bool:
    """Whether names such as "p0" to "p11" could as well count the places in a list."""
    classes, stated = found.truth.names, found.roles.score_classes
    numbered = len(classes) > 2 and all(label.isdigit() for label in classes)
    unstated = model not in found.roles.models and stated.keys().isdisjoint(model.columns)
    return numbered and unstated and model.scores.keys() == {*classes}


def unnamed_probabilities(found: Proposal) -> Iterator[Notice]:
    """Ask about probabilities that name no class, and are not clearly in the classes' order."""
    classes = found.truth.names
    for model in found.models:
        named = model not in found.by_position
        if named and not _named_by_number(found, model):
            continue
        columns = tuple(model.scores[label] for label in classes)
        values = found.table.frame[list(columns)].to_numpy(float)
        if (best := _order_by_content(values, found.truth.codes, named=named)) is None:
            pairs = join((f"{quote(n)} for {quote(c)}" for c, n in model.scores.items()), most=4)
            text = f"These probabilities name no class, and go with them in their order: {pairs}."
            if not named:
                yield Notice(text, "score_direction", columns, "score_classes")
            continue
        orders = {"That of the classes": list(classes)}
        if sorted(classes) != list(classes):
            orders = {"That of the classes sorted as text": sorted(classes)} | orders
        if (fitting := [classes[c] for c in np.argsort(best)]) not in orders.values():
            orders["The one that fits the truth best"] = fitting
        raise AssessError(
            f"The probabilities of {quote(model.name)} don't say which class each is for, and "
            "their order is not clear from the truth. Which order are they in?",
            choices=[
                Choice(
                    label,
                    {"score_classes": dict(zip(columns, order, strict=True))},
                    join(order, most=6),
                )
                for label, order in sorted(orders.items(), key=lambda each: each[1] != fitting)
            ],
        )
