"""Telling a table of predictions from one of examples to learn from."""

import numpy as np

from assess_core.data.model import PredictionRoles
from assess_core.data.roles import names
from assess_core.data.roles.agreement import RELATED, kappa, separation
from assess_core.data.roles.layout import is_model_name
from assess_core.data.roles.outputs import in_unit_range
from assess_core.data.roles.packed import unpacked
from assess_core.data.roles.proposal import Proposal, propose, propose_roles
from assess_core.data.roles.targets import as_classes
from assess_core.data.roles.truth import answered_class, named_truth, sample_of
from assess_core.data.table import Table
from assess_core.errors import AssessError

_NARROW = 12  # columns


def _has_shares(table: Table) -> bool:
    """Whether some neighbouring columns of fractions add up to one in the top rows."""
    top = table.frame.head(20).select_dtypes("number").to_numpy()
    sums = np.cumsum(np.nan_to_num(top[:, ((top > 0) & (top < 1)).any(axis=0)]), axis=1)
    sums = np.column_stack([np.zeros(len(top)), sums])
    windows = (sums[:, size:] - sums[:, :-size] for size in range(2, 12))
    return any((np.abs(each - 1) < 0.05).all(axis=0).any() for each in windows)


def _holds_only_outputs(found: Proposal) -> bool:
    """Whether, but for IDs, all that stands beside the truth reads like some model's output."""
    frame, first = found.table.frame, found.truth.codes == 0
    if not found.models or any(each.values for each in found.unused.values()):
        return False
    unlearnable = as_classes(found.table, frame.columns[-1]) is None
    for model in found.models:
        named = names.says(model.name, names.OUTPUT | names.LEARNER)
        if model.label:
            fits = named
        else:
            values = frame[list(model.columns)].to_numpy()
            telling = unlearnable and abs(separation(first, values[:, 0])) >= RELATED
            fits = in_unit_range(values) and (named or telling)
        if not fits:
            return False
    return True


def looks_like_predictions(table: Table) -> bool:
    """Whether the columns show a truth beside predictions, as opposed to a class and its inputs."""
    table = sample_of(table, list(table.kinds))
    if answered_class(table):
        return True
    words = names.PREDICTION | names.MODEL | names.PROBABILITY
    hinted = len(table.kinds) <= _NARROW or any(names.says(name, words) for name in table.kinds)
    if not (hinted or _has_shares(table) or named_truth(table, list(table.kinds))):
        return False  # most wide training tables end here, which spares them the search
    try:
        table, unstated = unpacked(table), PredictionRoles()
        found = propose(table, unstated, propose_roles(table, unstated)[0])
    except AssessError:
        return False
    frame, truth = found.table.frame, found.truth.codes
    outputs = [m for m in found.models if m.label or in_unit_range(frame[[*m.columns]].to_numpy())]
    stacked = found.roles.model_column and is_model_name(found.roles.model_column)
    certain = names.PREDICTION | {"prob", "proba", "probability"}
    if _holds_only_outputs(found) or any(
        stacked or len(model.columns) > 2 or names.says(model.name, certain) for model in outputs
    ):
        return True
    if not named_truth(found.table, [str(found.roles.target)]):
        return False
    # A column called "Actual" may be an input like any other, beside a class that it can't explain.
    agreeing = any(kappa(each.codes, truth) >= RELATED for each in found.answers.values())
    alone = not any(each.values for each in found.unused.values())
    scored = any(names.says(model.name, names.OUTPUT) for model in found.models)
    return (
        agreeing
        or scored
        or (alone and len(outputs) in (0, len(found.models)) and bool(found.models))
    )
