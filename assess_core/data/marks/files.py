"""A file of marks for each model, as one table in which the models stand one under another."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from assess_core.data import several
from assess_core.data.cells import fingerprint, lookup
from assess_core.data.column_names import name_words
from assess_core.data.limits import check_shape
from assess_core.data.marks.columns import candidates, mark_columns, readable
from assess_core.data.marks.layout import Lines, propose_keys
from assess_core.data.marks.reshaping import one_under_another
from assess_core.data.marks.roles import MarkRoles
from assess_core.data.phrases import count
from assess_core.data.table import Table
from assess_core.errors import AssessError, Notice


@dataclass(frozen=True)
class _File:
    table: Table
    key: str | None
    marks: list[str]  # the columns that could hold them
    best: str  # the likeliest of those


def _looked_at(table: Table, roles: MarkRoles) -> _File:
    def own(wanted: Sequence[str]) -> tuple[str, ...]:
        return tuple(filter(None, (lookup(name, table.kinds) for name in wanted)))

    named = own(roles.models or roles.lower)
    if roles.models and not named:
        raise AssessError("It has no column of that name for its marks.")
    stated = MarkRoles(named, item_keys=own(roles.item_keys), words=roles.words)
    models, keys, tries = propose_keys(Lines(table), stated)
    taken = {*models, *keys, tries, *own([*roles.exclude, roles.group or "", roles.cost or ""])}
    free = [name for name in table.kinds if name not in taken]
    marks = list(named or candidates(readable(table, free, stated)))
    lines = np.arange(len(table.frame))
    best = marks[0] if marks[1:] else next(iter(mark_columns(table, free, stated, lines)[0]))
    return _File(table, next(iter(keys), None), marks, best)


def _strangers(keys: dict[str, pd.Series]) -> list[str]:
    """The files whose items no other file has."""
    distinct = {name: each.dropna().drop_duplicates() for name, each in keys.items()}
    everywhere = pd.concat(distinct.values())
    shared = everywhere[everywhere.duplicated()]
    return [n for n, own in distinct.items() if own.isin(shared).mean() < several.LEAST_SHARED]


def _keys(files: dict[str, _File]) -> tuple[dict[str, pd.Series], list[Notice]]:
    """The files that name the same items as the rest, each with its keys in one spelling."""
    keyed = {name: (file.table, file.key) for name, file in files.items() if file.key}
    loose = all(several.is_loose(*each) for each in keyed.values())
    keys = {name: several.keys_of(*each, loose=loose) for name, each in keyed.items()}
    lost = dict.fromkeys(files.keys() - keys, "No column of it names the items.")
    if len(keys) > 1:
        lost |= dict.fromkeys(_strangers(keys), "It names other items than the other files do.")
    if len(files) - len(lost) < 2 <= len(files):
        raise AssessError(
            "The files do not name the same items, so their marks can't be paired. Give each file "
            "a column with the same names for the items.",
            setting="item_keys",
        )
    written = pd.concat([several.keys_of(*each, loose=False) for each in keyed.values()])
    spelling = written.set_axis(pd.concat(keys.values())).dropna()
    spelling = spelling[~spelling.index.duplicated()]
    notices = [several.left_out(files[n].table.name, AssessError(lost[n])) for n in sorted(lost)]
    return {n: each.map(spelling) for n, each in keys.items() if n not in lost}, notices


def _mark_name(files: Sequence[_File]) -> str | None:
    """A name for each file's own column of marks; None if they have some in common."""
    first, *others = files
    if any(all(lookup(name, each.marks) for each in others) for name in first.marks):
        return None
    shared = [w for w in name_words(first.best) if all(w in name_words(e.best) for e in others)]
    return " ".join(shared) or "mark"


def stacked_files(tables: several.Tables, roles: MarkRoles) -> tuple[Table, MarkRoles, str]:
    """The table, the roles under its names, and its column that names each line's model."""
    columns_of = {name for table in tables.values() for name in table.kinds}
    chosen = [own for n in roles.models if not lookup(n, columns_of) and (own := lookup(n, tables))]
    tables = {name: tables[name] for name in chosen or tables}
    roles = replace(roles, models=tuple(n for n in roles.models if not lookup(n, chosen)))
    files, notices = {}, list(several.reading_notices(tables))
    for name, table in tables.items():
        try:
            files[name] = _looked_at(table, roles)
        except AssessError as error:
            notices.append(several.left_out(table.name, error))
    several.check_any_left({name: file.table for name, file in files.items()}, notices)
    keys: dict[str, pd.Series] = {}
    if any(file.key for file in files.values()) and roles.item_keys != ("",):
        keys, lost = _keys(files)
        files, notices = {name: files[name] for name in keys}, notices + lost
    first, mark = next(iter(files.values())), _mark_name(list(files.values()))
    sizes = [len(file.table.frame) for file in files.values()]
    sources: dict[str, list[tuple[Table, str] | int]] = {}
    for place, file in enumerate(files.values()):
        for name in file.table.kinds:
            shared = all(lookup(name, other.marks) for other in files.values())
            title = mark if mark and name == file.best else lookup(name, sources) or name
            if not (keys and name == file.key) and (
                title == mark or shared or name not in file.marks
            ):
                sources.setdefault(title, [*sizes])[place] = file.table, name
    check_shape(sum(sizes), len(sources))
    columns = {title: one_under_another(parts) for title, parts in sources.items()}
    if keys and first.key:
        columns = {first.key: (pd.concat(keys.values(), ignore_index=True), "category"), **columns}
        roles = replace(roles, item_keys=roles.item_keys and (first.key, *roles.item_keys[1:]))
    by_file = next(name for name in ("file", "file name", "file name ") if name not in columns)
    columns[by_file] = pd.Series(np.repeat(list(files), sizes), dtype="str"), "category"
    if mark:
        roles = replace(roles, models=(mark,), lower=roles.lower and (mark,))
    table = Table(
        count(len(files), "file"),
        pd.DataFrame({name: cells for name, (cells, _) in columns.items()}),
        {name: kind for name, (_, kind) in columns.items()},
        fingerprint([(name, file.table.fingerprint) for name, file in files.items()], []),
        tuple(notices),
    )
    return table, roles, by_file
