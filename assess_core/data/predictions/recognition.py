"""Telling a table of predictions from one of examples to learn from."""

import numpy as np
from numpy.typing import NDArray

from assess_core.data import column_names
from assess_core.data.checks.probe import RELATED, kappa, separation
from assess_core.data.column_names import is_model_name
from assess_core.data.predictions.outputs import AN_INPUT, in_unit_range
from assess_core.data.predictions.packed import unpacked
from assess_core.data.predictions.proposal import Proposal, propose, propose_roles
from assess_core.data.predictions.truth import answered_class, named_truth, sample_of
from assess_core.data.roles import ModelColumns, PredictionRoles
from assess_core.data.table import Table
from assess_core.data.targets import as_classes
from assess_core.errors import AssessError

_NARROW = 12  # columns


def _has_shares(table: Table) -> bool:
    """Whether some neighbouring columns of fractions add up to one in the top rows."""
    top = table.frame.head(20).select_dtypes("number").to_numpy()
    sums = np.cumsum(np.nan_to_num(top[:, ((top > 0) & (top < 1)).any(axis=0)]), axis=1)
    sums = np.column_stack([np.zeros(len(top)), sums])
    windows = (sums[:, size:] - sums[:, :-size] for size in range(2, 12))
    return any((np.abs(each - 1) < 0.05).all(axis=0).any() for each in windows)


def _are_shares(values: NDArray[np.float64]) -> bool:
    """Columns of 0 and 1 alone are dummies, which may well be named after the classes."""
    return in_unit_range(values) and bool((np.nan_to_num(values) % 1).any())


def _is_telling(found: Proposal, model: ModelColumns) -> bool:
    """Whether it is probabilities, by its name or its sum, that go with the truth."""
    named = len(model.scores) > 1 or column_names.says(
        model.name, column_names.PROBABILITY | column_names.LEARNER
    )
    return bool(named and model.score_columns) and _goes_with_truth(found, model)


def _goes_with_truth(found: Proposal, model: ModelColumns) -> bool:
    values = found.table.frame[model.score_columns[0]].to_numpy()
    return abs(separation(found.truth.codes == 0, values)) >= RELATED


def _holds_only_outputs(found: Proposal) -> bool:
    """Whether, but for IDs, all that stands beside the truth reads like some model's output."""
    frame = found.table.frame
    if not found.models or any(u.values or u == AN_INPUT for u in found.unused.values()):
        return False
    unlearnable = as_classes(found.table, frame.columns[-1]) is None
    for model in found.models:
        named = column_names.says(model.name, column_names.OUTPUT | column_names.LEARNER)
        if model.label:
            fits = named
        else:
            telling = unlearnable and _goes_with_truth(found, model)
            fits = _are_shares(frame[list(model.columns)].to_numpy()) and (named or telling)
        if not fits:
            return False
    return True


def looks_like_predictions(table: Table) -> bool:
    """Whether the columns show a truth beside predictions, as opposed to a class and its inputs."""
    table = sample_of(table, list(table.kinds))
    if answered_class(table) or column_names.scored_columns(table.kinds):
        return True
    words = column_names.PREDICTION | column_names.MODEL | column_names.PROBABILITY
    hinted = len(table.kinds) <= _NARROW or any(
        column_names.says(name, words) for name in table.kinds
    )
    if not (hinted or _has_shares(table) or named_truth(table, list(table.kinds))):
        return False  # most wide training tables end here, without the slow search
    try:
        table, unstated = unpacked(table), PredictionRoles()
        found = propose(table, unstated, propose_roles(table, unstated)[0])
    except AssessError:
        return False
    frame, truth = found.table.frame, found.truth.codes
    outputs = [m for m in found.models if m.label or _are_shares(frame[[*m.columns]].to_numpy())]
    stacked = found.roles.model_column and is_model_name(found.roles.model_column)
    # A probability may be an input too, but then it does not come after the class.
    added = frame.columns[frame.columns.get_loc(found.roles.target) :]
    if _holds_only_outputs(found) or any(
        stacked
        or (len(model.columns) > 2 and model not in found.by_position)
        or column_names.says(model.name, column_names.PREDICTION)
        or (model.columns[0] in added and _is_telling(found, model))
        for model in outputs
    ):
        return True
    if not named_truth(found.table, [str(found.roles.target)]):
        return False
    # A column called "Actual" may be an input like any other, beside a class that it can't explain.
    agreeing = any(kappa(each.codes, truth) >= RELATED for each in found.answers.values())
    alone = not any(each.values for each in found.unused.values())
    scored = any(column_names.says(model.name, column_names.OUTPUT) for model in found.models)
    return (
        agreeing
        or scored
        or (alone and len(outputs) in (0, len(found.models)) and bool(found.models))
    )
