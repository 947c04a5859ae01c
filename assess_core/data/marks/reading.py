"""From tables of marks to one mark for each item and model. `read_marks_table` lists the steps."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from assess_core.data.cells import lookup
from assess_core.data.checks import in_force
from assess_core.data.checks.subjects import group_codes, subject_part
from assess_core.data.marks import checks, names
from assess_core.data.marks.columns import Columns, mark_columns
from assess_core.data.marks.costs import comparable, cost_columns
from assess_core.data.marks.items import Floats, Grid, item_columns
from assess_core.data.marks.layout import Lines, propose_keys
from assess_core.data.marks.reshaping import of_chosen_models, one_row_for_each_mark
from assess_core.data.marks.roles import MarkLayout, MarkRoles, MarkTable
from assess_core.data.marks.values import read_marks, stated_words
from assess_core.data.phrases import count, listing, quote
from assess_core.data.reading.columns import (
    codes_of,
    find_column,
    notices_about,
    with_codes_kept,
    with_rows,
)
from assess_core.data.table import Codes, Intake, Table
from assess_core.errors import AssessError, Choice, Notice
from assess_core.options import check_choices

_FEWEST_ITEMS = 2
_FEW = 20  # values of a column


def _under_own_names(table: Table, roles: MarkRoles) -> MarkRoles:
    check_choices(roles)

    def several(setting: str) -> tuple[str, ...]:
        found = (n and find_column(table, n, setting=setting) for n in getattr(roles, setting))
        return tuple(dict.fromkeys(found))

    models, model_columns = several("models"), several("model_columns")
    # Given as a model, a column of names is meant to tell the models apart.
    for name in filter(names.names_models, models):
        if not read_marks(table, name, stated_words(roles.words)):
            models, model_columns = tuple(n for n in models if n != name), (*model_columns, name)
    return replace(
        roles,
        models=models,
        model_columns=model_columns,
        item_keys=several("item_keys"),
        lower=several("lower"),
        exclude=several("exclude"),
        group=roles.group and find_column(table, roles.group, setting="group"),
        cost=roles.cost and (lookup(roles.cost, table.kinds) or roles.cost),
    )


def _named_lines(table: Table, columns: Sequence[str]) -> tuple[Table, Codes, list[Notice]]:
    """Without the lines that do not say which item or model they are about."""
    lines = np.flatnonzero(table.frame[list(columns)].notna().all(axis="columns"))
    if not (lost := len(table.frame) - len(lines)):
        return table, lines, []
    gappy = [name for name in columns if table.frame[name].hasnans]
    if not len(lines):
        raise AssessError(f"Every row has a gap in {listing(gappy)}. Choose other columns.")
    text = f"Left out: {count(lost, 'row')} with a gap in {listing(gappy)}."
    return with_rows(table, lines), lines, [Notice(text, "left_out", tuple(gappy))]


def _unused_split(lines: Lines, layout: MarkLayout) -> str | None:
    """A column with no role, each of whose few values every item and model has."""
    used = [*layout.item_keys, *layout.model_columns, layout.tries]
    for name in (n for n in lines.table.kinds if n not in (*layout.marks, *layout.costs, *used)):
        values = lines.distinct(name)
        if 1 < values <= _FEW and lines.distinct(*used, name) == lines.distinct(*used) * values:
            return name
    return None


def _layout_notices(
    lines: Lines, layout: MarkLayout, grid: Grid, made: MarkTable, roles: MarkRoles
) -> Iterator[Notice]:
    if layout.model_columns and not layout.item_keys and grid.models[1:]:
        if np.ptp(np.bincount(grid.stack_of)):
            raise AssessError(
                "The models have different numbers of marks, and no column says which item each "
                "is for. Add a column that names the items, or choose it.",
                setting="item_keys",
            )
        text = "No column names the items, so each model is taken to list them in the same order."
        yield Notice(text, "left_out", setting="item_keys")
    if made.tries is not None:
        fewest, most = int(made.tries.min()), int(made.tries.max())
        times = f"{most:,}" if fewest == most else f"{fewest:,} to {most:,}"
        text = f"Each item was tried {times} times. Its tries are averaged, and count as one item."
        choices = []
        if layout.item_keys and not (layout.tries or layout.model_columns):
            choices.append(Choice("Each row is an item", {"item_keys": [""]}))
        if not (roles.item_keys or roles.model_columns) and (split := _unused_split(lines, layout)):
            apart = {"model_columns": [*layout.model_columns, split]}
            choices.append(Choice("It tells models apart", apart, split))
            if names.names_measures(split):
                raise AssessError(
                    f"The column {quote(split)} lists several measures of each answer, which "
                    "should not be averaged. Keep the rows of one, or give each its own column.",
                    choices=[Choice("Average them", {"item_keys": list(layout.item_keys)})],
                )
        yield Notice(text, "tries", layout.item_keys, choices=tuple(choices))


def _gaps(
    grid: Grid, columns: Columns, roles: MarkRoles, *, fails: bool
) -> tuple[list[Floats], float | None, list[Notice]]:
    """The marks, what stands in for a missing one unless it is left out, and the notice."""
    values = [each.values for each in columns.values()]
    known = np.concatenate([each.known for each in columns.values()])
    tries = grid.means(values)[1]
    blank = grid.sums([np.isnan(each) for each in values])
    # Only the passes, or only the fails, may be written down. Then every model has gaps.
    sparse = fails and np.ptp(known) == 0 and blank.any(axis=0).all()
    if sparse and roles.no_answer is None and not any(each.unread for each in columns.values()):
        text = f"Only one mark is written down, so an empty cell counts as {1 - known[0]:g}."
        filled = [np.nan_to_num(each, nan=1 - known[0]) for each in values]
        return filled, 1 - known[0], [Notice(text, "no_answer", choices=(checks.LEAVE_OUT,))]
    marked = tries.sum(axis=1) > 0
    gaps = np.maximum(blank, tries == 0)[marked].sum(axis=0)
    missing = {name: int(size) for name, size in zip(grid.models, gaps, strict=True) if size}
    shares = gaps / (gaps + tries.sum(axis=0))
    notices = list(checks.missing_marks(missing, shares, roles, fails=fails))
    if unmarked := int((~marked).sum()):
        text = f"Left out: {count(unmarked, 'item')} with no mark at all."
        notices.append(Notice(text, "left_out"))
    if in_force(roles, notices).no_answer != "wrong":
        return values, None, notices
    ends = (0.0, 1.0) if fails else (known.min(), known.max())
    worst = ends[roles.higher_is_better is False]
    rows = marked[grid.item_of]
    filled = [np.where(np.isnan(each) & rows, worst, each) for each in values]
    return filled, worst, notices


def _grouped(made: MarkTable, name: str | None) -> MarkTable:
    if not name or made.data is None:
        return made
    groups = codes_of(group_codes(subject_part(made.data[name])))
    if not groups.any() or made.data[name].isna().all():
        raise AssessError(
            f"The column {quote(name)} has the same value for every item, so it can't say which "
            "items are related. Choose another column.",
            setting="group",
        )
    return replace(made, groups=groups if groups.max() + 1 < len(groups) else None)


def _check_enough(kept: int, models: Sequence[str]) -> None:
    if kept < _FEWEST_ITEMS:
        whose = " from every model" if models[1:] else ""
        raise AssessError(
            f"Fewer than two items have a mark{whose}. Check that each row is an item, and that "
            "the models name their items alike.",
            setting="item_keys",
        )


def read_marks_table(
    table: Table, roles: MarkRoles, *, files: str | None = None, aside: Sequence[str] = ()
) -> tuple[MarkTable, MarkLayout, MarkRoles]:
    """The marks, how they were read, and the roles with what the checks applied.

    `files` is the column that names each line's file, and the columns `aside` are no model's.
    """
    table, turned = one_row_for_each_mark(table, roles)
    table, roles = of_chosen_models(table, roles)
    roles = _under_own_names(table, roles)
    table = with_codes_kept(table, [*filter(names.names_items, table.kinds), *roles.item_keys])
    model_columns, keys, tries = propose_keys(Lines(table), roles, files=files)
    table, table_lines, notices = _named_lines(table, (*model_columns, *keys))
    taken = {*model_columns, *keys, tries, *roles.exclude, roles.group}
    taken |= {lookup(name, table.kinds) for name in aside}
    free = [name for name in table.kinds if name not in taken]
    unpriced = [name for name in free if name != roles.cost]
    lines = Lines(table)
    items = lines.items(keys, model_columns, tries)
    columns, said = mark_columns(table, unpriced, roles, items if model_columns else None)
    columns, as_shares = checks.on_one_footing(columns)
    said += [*as_shares, *checks.unread_words(columns, roles)]
    cost_name, costs = cost_columns(table, free, list(columns), roles.cost)
    priced = tuple(filter(None, costs))
    layout = MarkLayout(tuple(columns), model_columns, keys, tries, priced, roles.group or None)
    grid = Grid.of(lines, layout, items)

    fails = all(each.scale == "pass or fail" for each in columns.values())
    seen = pd.DataFrame(grid.means([each.values for each in columns.values()])[0])
    titles = [*table.titles, table.name]
    said += checks.direction(columns, seen.set_axis(grid.models, axis=1), titles, roles)
    roles = in_force(replace(roles, higher_is_better=False) if roles.lower else roles, said)
    values, worst, about_gaps = _gaps(grid, columns, roles, fails=fails)
    marks, times = grid.means(values)
    kept = times.all(axis=1) if worst is None else times.any(axis=1)
    _check_enough(int(kept.sum()), grid.models)
    prices = None
    if costs:
        none = np.full(len(lines), np.nan)
        prices = grid.means([table.frame[n].to_numpy(float) if n else none for n in costs])[0]
        prices, about_costs = comparable(prices[kept], grid.models)
        said += about_costs
    made = MarkTable(
        name=table.name,
        models=grid.models,
        marks=np.nan_to_num(marks, nan=worst or 0.0)[kept],
        pass_or_fail=fails,
        higher_is_better=roles.higher_is_better is not False,
        costs=prices,
        cost_name=cost_name,
        intake=Intake(len(times)).without((~kept).sum(), "a missing mark"),
        row_numbers=table_lines[grid.first_lines][kept] + 1,
        data=item_columns(lines, layout, grid)[kept].reset_index(drop=True),
    )
    if times[kept].max() > 1:
        variances = grid.variances(values, marks, times)[kept]
        made = replace(made, tries=np.maximum(times[kept], 1), try_variances=variances)
    said += [*about_gaps, *checks.related_items(made, roles)]
    roles = in_force(roles, said)
    layout = replace(layout, group=roles.group or None)
    said += _layout_notices(lines, layout, grid, made, roles)
    about_file = notices_about(table, [*columns, *priced], labels=[*model_columns, *keys])
    return (
        replace(_grouped(made, roles.group), notices=(*about_file, *turned, *notices, *said)),
        layout,
        roles,
    )
