"""From a Table of predictions made elsewhere to Predictions."""

from collections import Counter
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from assess_core.data.labels import default_positive, match_label, natural_order
from assess_core.data.model import ModelColumns, PredictionRoles, Predictions, Reading, has_folds
from assess_core.data.reading.columns import notices_about
from assess_core.data.roles import names
from assess_core.data.roles import prediction_notices as notices
from assess_core.data.roles.agreement import RELATED, Codes, kappa
from assess_core.data.roles.layout import Layout, arrange, is_model_name
from assess_core.data.roles.model_outputs import (
    blank_lines,
    model_output,
    numbers_of,
    with_directions,
)
from assess_core.data.roles.others import with_codes_as_text
from assess_core.data.roles.outputs import in_unit_range
from assess_core.data.roles.proposal import Proposal, propose
from assess_core.data.roles.truth import answered_class, named_truth, sample_of
from assess_core.data.table import Table
from assess_core.errors import AssessError


def _runs(models: list[ModelColumns], layout: Layout) -> list[tuple[ModelColumns, Codes]]:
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


def _has_classes(found: Proposal, truth: Codes, keep: NDArray[np.bool_]) -> list[str]:
    present = np.bincount(truth[keep], minlength=len(found.truth.names)) > 0
    return [name for name, occurs in zip(found.truth.names, present, strict=True) if occurs]


def make_predictions(table: Table, roles: PredictionRoles | None = None) -> Predictions:
    """Take a table for the truth and the output of some models. What is not stated is proposed."""
    stated = roles or PredictionRoles()
    found = propose(table, stated)
    table, roles, labels = found.table, found.roles, found.truth
    target = str(roles.target)
    if not found.models:
        raise notices.no_models(found)
    # Rows with a gap count here: otherwise one empty cell could turn every lone score round.
    default = default_positive(labels.names, labels.codes[labels.codes >= 0])
    positive = roles.positive and labels.names[match_label(roles.positive, labels.names)]
    layout = arrange(table, roles, labels.codes)
    truth = labels.codes[layout.first_lines]
    count_blanks = roles.no_answer == "wrong"
    # To count a blank score as an error, it must be known which class the score speaks for.
    has_blanks = (layout.lines < 0).any() or any(blank_lines(found, m).any() for m in found.models)
    pinned = positive or (default if count_blanks and has_blanks else None)
    models = with_directions(found, default, pinned)
    runs = _runs(models, layout)
    blanks = {m.name: (truth >= 0) & ((at < 0) | blank_lines(found, m)[at]) for m, at in runs}
    dropped = (truth < 0) | (False if count_blanks else np.logical_or.reduce(list(blanks.values())))
    keep = _complete(layout, dropped)
    true = _has_classes(found, truth, keep)
    gaps = notices.gap_notices(found, layout, blanks, keep, too_few=len(true) < 2)

    # A class that only a model's probabilities name comes last, so a true pair stays the first two.
    named = {label for model in models for label in model.scores}
    classes = (*true, *natural_order(named - set(true)))
    truth = labels.renamed([n if n in true else None for n in labels.names], classes).codes
    first = layout.first_lines[keep]
    outputs = [model_output(found, m, at[keep], truth[first], classes) for m, at in runs]
    rows, lines = np.arange(len(first)), first
    if layout.repeats.any():
        _, starts, rows = np.unique(layout.rows[keep], return_index=True, return_inverse=True)
        lines = first[starts]
    frame = with_codes_as_text(table, table.kinds)
    if not np.array_equal(lines, np.arange(len(frame))):
        frame = frame.take(lines).reset_index(drop=True)

    used = {target, *roles.layout.values(), *(name for m in models for name in m.columns)}
    left_out = tuple(name for name in table.kinds if name not in used)
    lower = tuple(model.score for model in models if model.score in roles.lower and model.score)
    shares = tuple(
        n for m in models if m.scores and numbers_of(found, m)[1] for n in m.score_columns
    )
    numbers = [name for m in models for name in m.columns if name != m.label]
    made = Predictions(
        name=table.name,
        stated=replace(stated, target=target),
        reading=Reading(target, tuple(models), roles.layout, left_out, lower, shares),
        classes=classes,
        positive=next((c for c in (positive, default) if c in true), true[0]),
        truth=truth[lines],
        frame=frame,
        row_numbers=lines + 1,
        rows=rows,
        folds=layout.folds[keep],
        repeats=layout.repeats[keep],
        models=tuple(outputs),
        strays=dict(sum((each.strays for each in found.answers.values()), Counter()).most_common()),
    )
    said = (
        *notices_about(table, numbers, labels=used),
        *found.notices,
        *notices.unused_notices(found),
        *gaps,
        *notices.answer_notices(found, made),
        *notices.direction_notices(found, made),
        *notices.layout_notices(found, layout, made),
        *notices.dependence_notices(made),
    )
    return replace(made, notices=said)


def _has_shares(table: Table) -> bool:
    """Whether some neighbouring columns of fractions add up to one in the top rows."""
    top = table.frame.head(20).select_dtypes("number").to_numpy()
    sums = np.cumsum(np.nan_to_num(top[:, ((top > 0) & (top < 1)).any(axis=0)]), axis=1)
    sums = np.column_stack([np.zeros(len(top)), sums])
    windows = (sums[:, size:] - sums[:, :-size] for size in range(2, 12))
    return any((np.abs(each - 1) < 0.05).all(axis=0).any() for each in windows)


def looks_like_predictions(table: Table) -> bool:
    """Whether the columns show a truth beside predictions, as opposed to a class and its inputs."""
    table = sample_of(table, list(table.kinds))
    if answered_class(table):
        return True
    hinted = any(names.says(name, names.PREDICTION | names.MODEL) for name in table.kinds)
    if not (hinted or _has_shares(table) or named_truth(table, list(table.kinds))):
        return False  # most training tables end here, which spares them the search
    try:
        found = propose(table, PredictionRoles())
    except AssessError:
        return False
    frame, truth = found.table.frame, found.truth.codes
    outputs = [m for m in found.models if m.label or in_unit_range(frame[[*m.columns]].to_numpy())]
    stacked = found.roles.model_column and is_model_name(found.roles.model_column)
    if any(
        stacked or len(model.columns) > 2 or names.says(model.name, names.PREDICTION)
        for model in outputs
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
