"""From a Table of predictions made elsewhere to Predictions. `make_predictions` lists the steps."""

from collections import Counter
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from assess_core.data.checks import Draft, in_force, settle
from assess_core.data.checks.counts import cases_of, counted_rows
from assess_core.data.checks.slips import typing_slips
from assess_core.data.checks.spells import STRETCHES, periods
from assess_core.data.checks.subjects import group_codes, subject_part
from assess_core.data.column_names import is_identifier, mentions
from assess_core.data.labels import natural_order
from assess_core.data.phrases import quote
from assess_core.data.predictions import directions, wording
from assess_core.data.predictions.answers import wordings_of
from assess_core.data.predictions.checks import (
    copies_of_truth,
    marks_for_predictions,
    own_codes,
    related_rows,
    stacked_models,
    table_of_counts,
)
from assess_core.data.predictions.layout import Layout, arrange
from assess_core.data.predictions.model_outputs import (
    blank_lines,
    is_marker,
    model_output,
    numbers_of,
    unseen_grades,
    with_directions,
)
from assess_core.data.predictions.packed import unpacked
from assess_core.data.predictions.proposal import (
    Proposal,
    propose,
    propose_roles,
    under_own_names,
    which_is_the_truth,
)
from assess_core.data.predictions.rows import misaligned_keys, rows_to_score, training_rows
from assess_core.data.reading.columns import (
    codes_of,
    notices_about,
    require_columns,
    with_codes_as_text,
    with_codes_kept,
)
from assess_core.data.roles import (
    ModelColumns,
    ModelOutput,
    PredictionRoles,
    Predictions,
    Reading,
    has_folds,
)
from assess_core.data.table import Codes, Intake, Table
from assess_core.data.targets import read_labels, reordered_labels, with_label_sets
from assess_core.errors import AssessError, Notice

_MODEL_CHECKS = (
    table_of_counts,
    stacked_models,
    copies_of_truth,
    own_codes,
    directions.unnamed_probabilities,
    directions.markers,
    directions.lone_scores,
)
Runs = list[tuple[ModelColumns, Codes]]


def _naming_columns(table: Table) -> list[str]:
    """The columns whose numbers are names, and must stay as they were written."""
    return [name for name in table.written if is_identifier(name)]


def _runs(models: list[ModelColumns], layout: Layout) -> Runs:
    """Each model under a name of its own, with its line for each prediction."""
    uses = Counter(model.name for model in models)
    runs = []
    for stacked, lines in zip(layout.models, layout.lines, strict=True):
        for model in models:
            clash = uses[model.name] > 1 and model.columns != (model.name,)
            name = f"{model.name} ({model.columns[0]}, …)" if clash else model.name
            name = name if not stacked else stacked if len(models) == 1 else f"{stacked}: {name}"
            runs.append((replace(model, name=name), lines))
    if len({model.name for model, _ in runs}) < len(runs):
        raise AssessError("Two models have the same name. Rename one of them.", setting="models")
    return runs


def _complete(layout: Layout, dropped: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """The predictions to keep. In cross-validation, a row needs to be in every repeat."""
    if not layout.repeats.any():
        return ~dropped
    times = np.bincount(layout.rows)
    lost = np.bincount(layout.rows, dropped) > 0
    if times.max() > 1 and has_folds(layout.folds, layout.repeats):
        lost |= times < times.max()
    return ~lost[layout.rows]


def _outputs(
    found: Proposal, runs: Runs, layout: Layout, keep: NDArray[np.bool_], classes: tuple[str, ...]
) -> tuple[Codes, tuple[ModelOutput, ...]]:
    """The truth of each line as a position in the classes, and each model's output."""
    labels = found.truth
    truth = labels.renamed([n if n in classes else None for n in labels.names], classes).codes
    outputs, of_rows = [], truth[layout.first_lines]
    for model, at in runs:
        own = keep & (at >= 0) if layout.separate else keep
        rows = slice(None) if own.all() else own
        outputs.append(model_output(found, model, at[rows], of_rows[rows], classes))
    return truth, tuple(outputs)


def _reading(found: Proposal, models: list[ModelColumns]) -> Reading:
    roles, target = found.roles, str(found.roles.target)
    used = {target, *roles.describing.values(), *(name for m in models for name in m.columns)}
    return Reading(
        target,
        tuple(models),
        roles.describing,
        tuple(name for name in found.table.kinds if name not in used),
        tuple(model.score for model in models if model.score in roles.lower and model.score),
        tuple(n for m in models if m.scores and numbers_of(found, m)[1] for n in m.score_columns),
    )


def _assembled(found: Proposal, table_rows: Codes, intake: Intake) -> Predictions:
    """`table_rows` says where each line of the proposal's table stands in the user's."""
    table, roles, labels = found.table, found.roles, found.truth
    if not found.models:
        raise wording.no_models(found)
    layout = arrange(table, roles, labels.codes)
    known = labels.codes[layout.first_lines] >= 0
    wrong, excused, dropped = {}, {}, ~known
    for model, at in _runs(found.models, layout):
        blank = known & np.where(at < 0, not layout.separate, blank_lines(found, model)[at])
        if not blank.any():
            continue
        # A marker that was not measured is no wrong answer.
        if roles.no_answer == "wrong" or not (roles.no_answer or is_marker(found, model)):
            wrong[model.name] = int(blank.sum())
        else:
            excused[model.name], dropped = int(blank.sum()), dropped | blank
    keep = _complete(layout, dropped)
    gaps = [
        *wording.missing_answer_notices(wrong, for_all=not excused),
        *wording.gap_notices(found, layout, excused, keep),
    ]
    # To count a blank score as an error, it must be known which class the score is for.
    models = with_directions(found, pinned=bool(wrong))
    kept = slice(None) if keep.all() else keep  # a slice copies nothing
    rows, lines = np.arange(keep.sum()), layout.first_lines[kept]
    true = [labels.names[code] for code in np.flatnonzero(np.bincount(labels.codes[lines]))]
    # A class that only a model names comes last, so a true pair stays the first two.
    named = {label for m in models for label in (*m.scores, *unseen_grades(found, m))}
    classes = (*true, *natural_order(named - set(true)))
    truth, outputs = _outputs(found, _runs(models, layout), layout, keep, classes)
    if layout.repeats.any():
        _, starts, rows = np.unique(layout.rows[keep], return_index=True, return_inverse=True)
        lines = lines[starts]
    frame = with_codes_as_text(
        table, table.kinds, table.written.keys() & {*_naming_columns(table), roles.group}
    )
    if not np.array_equal(lines, np.arange(len(frame))):
        frame = frame.take(lines).reset_index(drop=True)
    used = np.zeros(len(table.frame) + 1, dtype=bool)  # the last stands for an absent line
    used[np.asarray(layout.lines)[:, kept]] = True
    made = Predictions(
        name=table.name,
        roles=roles,
        reading=_reading(found, models),
        classes=classes,
        positive=next((c for c in (found.positive, found.default_positive) if c in true), true[0]),
        truth=truth[lines],
        frame=frame,
        row_numbers=table_rows[lines] + 1,
        rows=rows,
        folds=layout.folds[kept],
        repeats=layout.repeats[kept],
        models=outputs,
        wordings=wordings_of(found.answers.values()),
        intake=intake.without(np.count_nonzero(~used[:-1]), "a gap"),
        separate=layout.separate,
    )
    said = (
        *gaps,
        *wording.sentence_notices(found),
        *wording.answer_notices(found, made),
        *wording.layout_notices(found, layout, made),
    )
    return replace(made, notices=said)


def _grouped(made: Predictions, roles: PredictionRoles) -> Predictions:
    if not (name := roles.group or roles.order):
        return made
    if made.frame[name].nunique() < 2:
        raise AssessError(
            f"The column {quote(name)} has the same value in every row, so it can't say which "
            "rows are related. Choose another column.",
            setting="group" if roles.group else "order",
        )
    left_out = tuple(each for each in made.reading.left_out if each != name)
    reading = replace(made.reading, layout=roles.describing, left_out=left_out)
    values = made.frame[name]
    in_time = None if roles.group else periods(codes_of(values, sort=True), STRETCHES)
    groups = group_codes(subject_part(values)) if in_time is None else codes_of(in_time)
    return replace(made, roles=roles, reading=reading, groups=groups)


def _counted(made: Predictions, times: Codes) -> Predictions:
    """With each row as many times as it has cases."""
    copies, again = np.repeat(np.arange(len(times)), times), times[made.rows]
    picked = np.repeat(np.arange(len(made.rows)), again)
    nth = np.arange(len(picked)) - np.repeat(np.cumsum(again) - again, again)

    def repeated(model: ModelOutput, place: int) -> ModelOutput:
        own = again[made.folds == place] if made.separate else again
        predicted = None if model.predicted is None else np.repeat(model.predicted, own)
        scores = None if model.scores is None else np.repeat(model.scores, own, axis=0)
        return replace(model, predicted=predicted, scores=scores)

    return replace(
        made,
        truth=made.truth[copies],
        frame=made.frame.take(copies).reset_index(drop=True),
        row_numbers=made.row_numbers[copies],
        groups=None if made.groups is None else made.groups[copies],
        rows=(np.cumsum(times) - times)[made.rows[picked]] + nth,
        folds=made.folds[picked],
        repeats=made.repeats[picked],
        models=tuple(repeated(model, place) for place, model in enumerate(made.models)),
    )


def _slips_in_truth(table: Table, roles: PredictionRoles) -> list[Notice]:
    others = table.frame.drop(columns=str(roles.target))

    def known(label: str) -> bool:
        """A model gives it, or has a score for it."""
        named = any(mentions(name, label) for name in others)
        return named or bool(others.select_dtypes(exclude="number").eq(label).any(axis=None))

    if roles.count:  # one row may stand for many cases
        return []
    return typing_slips(table, read_labels(table, str(roles.target), roles=roles), roles, known)


def make_predictions(table: Table, roles: PredictionRoles | None = None) -> Predictions:
    """Take a table for the truth and the output of some models. What is not stated is proposed."""
    whole = unpacked(table)
    require_columns(whole, "the truth and at least one model's predictions")
    stated = under_own_names(whole, roles or PredictionRoles())
    whole = with_codes_kept(whole, [*_naming_columns(whole), *stated.describing.values()])
    stated, _, about_rows = settle(
        stated,
        partial(Draft, whole),
        marks_for_predictions,
        misaligned_keys,
        training_rows,
        counted_rows,
    )
    table, table_rows, intake = rows_to_score(whole, stated)
    placed, rivals = propose_roles(table, stated)
    if rivals:
        raise which_is_the_truth([str(placed.target), *rivals])
    labelled = [str(placed.target), *(name for name in table.kinds if name not in placed.assigned)]
    about_rows += reordered_labels(table, labelled, stated.label_sets)
    if (placed := in_force(placed, about_rows)).label_sets:
        table = with_label_sets(table, labelled)
    about_rows += (slips := _slips_in_truth(table, placed))
    placed = in_force(placed, slips)
    placed, found, about_models = settle(placed, partial(propose, table, stated), *_MODEL_CHECKS)
    made = _assembled(found, table_rows, intake)
    _, made, about_subjects = settle(found.roles, partial(_grouped, made), related_rows)
    if stated.count:
        made = _counted(made, cases_of(whole, stated.count)[made.row_numbers - 1])
    numbers = [name for m in found.models for name in m.columns if name != m.label]
    said = (
        *notices_about(table, numbers, labels=table.kinds.keys() - made.reading.left_out),
        *about_rows,
        *found.truth.notices,
        *about_subjects,
        *about_models,
        *wording.unused_notices(found, made.reading.left_out),
        *made.notices,
        *wording.spanning_notices(made),
    )
    return replace(made, roles=replace(in_force(stated, said), target=placed.target), notices=said)
