"""From a Table of predictions made elsewhere to Predictions."""

from dataclasses import replace
from functools import partial

import numpy as np

from assess_core.data.checks.counts import cases_of, counted_rows
from assess_core.data.checks.keys import keys_in_step, matched
from assess_core.data.checks.label_sets import reordered_labels, with_label_sets
from assess_core.data.checks.partitions import training_rows, training_rows_of
from assess_core.data.checks.settling import Draft, in_force, settle
from assess_core.data.predictions import directions
from assess_core.data.predictions import notices as notices
from assess_core.data.predictions.agreement import Codes
from assess_core.data.predictions.assembly import assembled, counted, grouped, naming_columns
from assess_core.data.predictions.checks import (
    copies_of_truth,
    related_rows,
    stacked_models,
    table_of_counts,
)
from assess_core.data.predictions.codings import own_codes
from assess_core.data.predictions.packed import unpacked
from assess_core.data.predictions.proposal import (
    propose,
    propose_roles,
    under_own_names,
    which_is_the_truth,
)
from assess_core.data.reading.columns import (
    notices_about,
    require_columns,
    with_codes_kept,
    with_rows,
)
from assess_core.data.roles import PredictionRoles, Predictions
from assess_core.data.table import Table

_MODEL_CHECKS = (
    table_of_counts,
    stacked_models,
    copies_of_truth,
    own_codes,
    directions.unnamed_probabilities,
    directions.markers,
    directions.lone_scores,
)


def _rows_to_score(table: Table, roles: PredictionRoles) -> tuple[Table, Codes]:
    """The table in step and without rows that don't count, and where its rows came from."""
    table = matched(table, roles.match_by) if roles.match_by else table
    keep = np.ones(len(table.frame), dtype=bool)
    if roles.partition:
        keep &= ~training_rows_of(table, roles.partition)
    if roles.count:
        keep &= cases_of(table, roles.count) > 0
    rows = np.flatnonzero(keep)
    return (table if keep.all() else with_rows(table, rows)), rows


def make_predictions(table: Table, roles: PredictionRoles | None = None) -> Predictions:
    """Take a table for the truth and the output of some models. What is not stated is proposed."""
    whole = unpacked(table)
    require_columns(whole, "the truth and at least one model's predictions")
    stated = under_own_names(whole, roles or PredictionRoles())
    whole = with_codes_kept(whole, [*naming_columns(whole), *stated.describing.values()])
    stated, _, about_rows = settle(
        stated, partial(Draft, whole), keys_in_step, training_rows, counted_rows
    )
    table, table_rows = _rows_to_score(whole, stated)
    placed, rivals = propose_roles(table, stated)
    if rivals:
        raise which_is_the_truth([str(placed.target), *rivals])
    labelled = [str(placed.target), *(name for name in table.kinds if name not in placed.assigned)]
    about_rows += reordered_labels(table, labelled, stated.label_sets)
    if (placed := in_force(placed, about_rows)).label_sets:
        table = with_label_sets(table, labelled)
    placed, found, about_models = settle(placed, partial(propose, table, stated), *_MODEL_CHECKS)
    made = assembled(found, table_rows)
    _, made, about_subjects = settle(found.roles, partial(grouped, made), related_rows)
    if stated.count:
        made = counted(made, cases_of(whole, stated.count)[made.row_numbers - 1])
    numbers = [name for m in found.models for name in m.columns if name != m.label]
    said = (
        *notices_about(table, numbers, labels=table.kinds.keys() - made.reading.left_out),
        *about_rows,
        *found.truth.notices,
        *about_subjects,
        *about_models,
        *notices.unused_notices(found, made.reading.left_out),
        *made.notices,
        *notices.spanning_notices(made),
    )
    return replace(made, roles=replace(in_force(stated, said), target=placed.target), notices=said)
