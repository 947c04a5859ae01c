"""Tables of marks that are turned or cut down before they are read."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from assess_core.data.cells import lookup
from assess_core.data.marks import names
from assess_core.data.marks.roles import MOST_MODELS, MarkRoles
from assess_core.data.phrases import quote
from assess_core.data.reading.columns import text_of, with_rows
from assess_core.data.table import Kind, Table
from assess_core.errors import Choice, Notice

_FEWEST_ITEMS = 3


def one_under_another(parts: Sequence[tuple[Table, str] | int]) -> tuple[pd.Series, Kind]:
    """Several columns as one. A number stands for so many gaps."""
    kinds = {each[0].kinds[each[1]] for each in parts if not isinstance(each, int)}
    kind: Kind = kinds.pop() if len(kinds) == 1 else "category"
    dtype = {"number": "float64", "date": "datetime64[us]"}.get(kind, "str")
    cells = [
        pd.Series(index=range(each), dtype=dtype)
        if isinstance(each, int)
        else (text_of(*each) if dtype == "str" else each[0].frame[each[1]])
        for each in parts
    ]
    return pd.concat(cells, ignore_index=True), kind


def one_row_for_each_mark(table: Table, roles: MarkRoles) -> tuple[Table, list[Notice]]:
    """Columns such as Q1, Q2 and Q3 are items, so each row is a model."""
    items, (who, *_) = list(filter(names.is_numbered_item, table.kinds)), table.kinds
    stated = roles.model_columns or any(lookup(name, items) for name in roles.models)
    if stated or len(items) < _FEWEST_ITEMS or who in items or names.names_questions(who):
        return table, []
    models = text_of(table, who)
    if not models.is_unique or len(models) > MOST_MODELS:
        return table, []
    marks, kind = one_under_another([(table, name) for name in items])
    cells = {"model": np.tile(models, len(items)), "item": np.repeat(items, len(models))}
    frame = pd.DataFrame(cells, dtype="str").assign(mark=marks)
    kinds: dict[str, Kind] = {"model": "category", "item": "category", "mark": kind}
    text = f"Each row is a model, named in {quote(who)}, and each numbered column an item."
    undo = Choice("Each column is a model", {"model_columns": [""]})
    turned = Table(table.name, frame, kinds, table.fingerprint, table.notices)
    return turned, [Notice(text, "left_out", choices=(undo,))]


def of_chosen_models(table: Table, roles: MarkRoles) -> tuple[Table, MarkRoles]:
    """Models that stand one under another can be chosen by name, as columns can."""
    if not (wanted := [name for name in roles.models if not lookup(name, table.kinds)]):
        return table, roles
    for name in (name for name, kind in table.kinds.items() if kind == "category"):
        cells = table.frame[name]
        known = list(cells.dropna().unique()[: MOST_MODELS + 1])
        if all(found := [lookup(each, known) for each in wanted]):
            rest = tuple(each for each in roles.models if each not in wanted)
            stacked = roles.model_columns or (() if found[1:] else (name,))  # it no longer varies
            own = replace(roles, models=rest, model_columns=stacked)
            return with_rows(table, np.flatnonzero(cells.isin(found))), own
    return table, roles
