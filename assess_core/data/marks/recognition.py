"""Telling a table of marks from one of predictions, or of examples to learn from."""

from collections.abc import Mapping, Sequence

import numpy as np

from assess_core.data import column_names
from assess_core.data.column_names import plainly_called
from assess_core.data.marks import names
from assess_core.data.marks.columns import Columns, candidates, mark_columns, readable
from assess_core.data.marks.layout import Lines, propose_keys
from assess_core.data.marks.roles import MarkRoles
from assess_core.data.marks.values import read_marks
from assess_core.data.reading.columns import text_of, with_rows
from assess_core.data.table import Table
from assess_core.errors import AssessError

_KEYS = ("answer", "key", "solution")  # which may name the truth
_MOST_COLUMNS = 250
_MOST_DESCRIBING = 6  # columns, beside marks whose names say little


def _is_answer(table: Table, name: str, truth: str) -> bool:
    """Whether a column gives the truth's classes, or scores for them."""
    own, classes = (text_of(table, each).head(2000).dropna().str.lower() for each in (name, truth))
    scored = column_names.says(name, column_names.PROBABILITY | column_names.ANSWER)
    return scored or (classes.nunique() <= 50 and own.isin(classes).mean() > 0.9)


def _has_inputs(table: Table) -> bool:
    """Whether the rows are people or cases, such as learners are trained on."""
    inputs = sum(bool(plainly_called([name], sorted(column_names.INPUT))) for name in table.kinds)
    return inputs > 1 or any(map(column_names.is_subject_name, table.kinds))


def _are_marks(
    table: Table,
    found: Columns,
    free: Sequence[str],
    models: Sequence[str],
    keys: Sequence[str],
    truth: str | None,
) -> bool:
    verdicts = all(each.verdicts for each in found.values())
    flags = all(column_names.says(name, column_names.FLAG) for name in found)
    called = all(names.mark_rank(name) is not None for name in found)
    if not (models or (flags and len(found) > 1)) and _has_inputs(table):
        return False
    if truth:  # then only a verdict on each answer makes marks, where no answer stands beside it
        answered = any(_is_answer(table, n, truth) for n in free if n != truth and n not in found)
        # "[PASS] cat" is an answer as well as a verdict.
        answered |= any(text_of(table, n).head(20).str.match(r"\[\w+\] ").any() for n in found)
        return truth not in found and (verdicts or flags) and not answered
    if models:
        return bool(keys) and (verdicts or called) and any(map(names.names_models, models))
    outputs = column_names.PROBABILITY | column_names.PREDICTION | names.CLASSIFIERS
    if not flags and any(column_names.says(name, outputs) for name in found):
        return False
    if (key := plainly_called(list(table.kinds), _KEYS)) and any(
        _is_answer(table, name, key) for name in found if name != key
    ):
        return False
    alone = candidates(readable(table, free, MarkRoles())).keys() == found.keys()
    rest = [name for name in free if name not in found and names.cost_rank(name) is None]
    few = alone and len(rest) <= _MOST_DESCRIBING
    asked = any(map(names.names_questions, keys))
    rivals = all(column_names.says(n, names.RIVALS) for n in found)
    if len(found) == 1:
        return asked and few and (called or verdicts)
    return flags or (few and (asked or verdicts or rivals))


def _has_hint(table: Table, truth: str | None) -> bool:
    words = column_names.FLAG if truth else column_names.FLAG | names.RIVALS
    if any(
        column_names.says(n, words) or (not truth and names.names_questions(n)) for n in table.kinds
    ):
        return True
    top = with_rows(table, np.arange(min(len(table.frame), 200)))
    worded = (read_marks(top, name, {}) for name, kind in top.kinds.items() if kind == "category")
    return any(each and each.verdicts for each in worded)


def marks_in(table: Table) -> list[str]:
    """The columns of marks, if the names or the words say that the table holds marks.

    Columns of 0 and 1 alone could be any of the three kinds.
    """
    if len(table.kinds) > _MOST_COLUMNS:
        return []
    columns, unstated = list(table.kinds), MarkRoles()
    truth = column_names.called_truth(columns)
    if not _has_hint(table, truth):  # most tables end here, without the search
        return []
    models, keys, tries = propose_keys(lines := Lines(table), unstated)
    free = [name for name in columns if name not in (*models, *keys, tries)]
    try:
        items = lines.items(keys, models, tries) if models else None
        found, _ = mark_columns(table, free, unstated, items)
    except AssessError:
        return []
    return list(found) if _are_marks(table, found, free, models, keys, truth) else []


def are_marks(tables: Mapping[str, Table]) -> bool:
    """Of a file for each model, with no answer key: whether none holds a truth to judge by."""
    first = next(iter(tables.values()))
    truths = (column_names.called_truth(each.kinds) for each in tables.values())
    outputs = column_names.PROBABILITY | column_names.PREDICTION
    predicted = any(column_names.says(name, outputs) for name in first.kinds)
    return bool(marks_in(first)) or not (predicted or any(truths))
