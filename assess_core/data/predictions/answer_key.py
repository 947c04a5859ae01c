"""The table of true classes that several files are held against, and what names its rows."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from assess_core.data import several
from assess_core.data.cells import lookup
from assess_core.data.column_names import (
    CLASS_OR_TRUTH,
    is_identifier,
    is_saved_index,
    plainly_called,
)
from assess_core.data.phrases import listing, quote
from assess_core.data.predictions.proposal import which_is_the_truth
from assess_core.data.predictions.truth import named_truth
from assess_core.data.reading.columns import find_column, text_of, with_rows
from assess_core.data.roles import PredictionRoles
from assess_core.data.table import Codes, Table
from assess_core.data.targets import as_classes
from assess_core.errors import AssessError

_MOST_TRIED = 5  # columns, and files, to find the one that names the rows


@dataclass(frozen=True, eq=False)
class AnswerKey:
    table: Table
    target: str
    column: str | None  # that names the rows; without one, they are in the same order everywhere
    is_separate: bool = True  # False if it was gathered from the models' own files

    def rows_of(self, table: Table) -> tuple[str | None, Codes]:
        """A file's column that names its rows, and each one's place in the key, or -1."""
        size = len(self.table.frame)
        if self.column is None:
            if len(table.frame) != size:
                raise AssessError(
                    f"It has {len(table.frame):,} rows where the truth has {size:,}, and no column "
                    "names them."
                )
            return None, np.arange(size)
        loose = several.is_loose(self.table, self.column)
        keys = several.keys_of(self.table, self.column, loose=loose)
        own = several.matching_column(table, self.column, keys, loose=loose)
        if own is None:
            raise AssessError(f"No column of it names the rows as the key's {self.column} does.")
        return own, pd.Index(keys).get_indexer(several.keys_of(table, own, loose=loose))


def _row_key(table: Table, target: str, files: several.Tables, wanted: str | None) -> str | None:
    """The column that most of the files share. One that is named as a key comes first."""
    if wanted is not None:
        return find_column(table, wanted, setting="row_key") if wanted else None

    # Long numbers differ only as they were written, and the key may have been pasted in twice.
    cells = table.frame.assign(**table.written)
    size = max(len(cells.drop_duplicates()), len(cells) / 2, cells[target].nunique() + 1)

    def could_be(name: str) -> bool:
        return name != target and cells[name].nunique() > 0.9 * size

    def merit(name: str) -> tuple[object, ...]:
        keys, some = several.keys_of(table, name), list(files.values())[:_MOST_TRIED]
        shared = any(several.matching_column(each, name, keys, loose=True) for each in some)
        return shared, not is_saved_index(name, table.kinds), is_identifier(name)

    found = sorted(filter(could_be, table.kinds), key=lambda name: not is_identifier(name))
    best = max(found[:_MOST_TRIED], key=merit, default=None)
    # Where only the key has names, the files can be in no order but its own.
    named = any(is_identifier(name) for each in files.values() for name in each.kinds)
    if best and (merit(best)[0] or (named and is_identifier(best))):
        return best
    _check_same_order([table, *files.values()], target)
    return None


def _check_same_order(tables: Sequence[Table], target: str) -> None:
    """Files that no column joins are read line by line, unless they show another order."""
    inputs = [name for name in tables[0].kinds if name != target]
    keys = [name for each in tables for name in each.kinds if is_identifier(name)]
    for name in list(dict.fromkeys([*keys, *inputs]))[:_MOST_TRIED]:
        first, *others = (several.keys_of(e, own) for e in tables if (own := lookup(name, e.kinds)))
        for other in (each for each in others if not each.equals(first)):
            if other.value_counts().to_dict() == first.value_counts().to_dict():
                raise AssessError(
                    f"The files list their rows in different orders, going by {quote(name)}, and "
                    "no one column names each row. Add one to each file and to the answer key.",
                    setting="row_key",
                )


def _each_row_once(table: Table, target: str, column: str | None, conflict: str) -> Table:
    if column is None:
        return table
    keys = several.keys_of(table, column, loose=several.is_loose(table, column))
    pairs = pd.DataFrame({"key": keys, "truth": several.keys_of(table, target)}).dropna()
    if (twice := pairs.drop_duplicates().key.duplicated()).any():
        row = text_of(table, column)[twice.idxmax()]
        raise AssessError(conflict.format(row=quote(row), truth=quote(target)), setting="target")
    order = np.argsort(table.frame[target].isna().to_numpy(), kind="stable")
    return with_rows(table, np.sort(order[(keys.notna() & ~keys.take(order).duplicated())[order]]))


def _stated_truth(table: Table, roles: PredictionRoles) -> str | None:
    if roles.target:
        return lookup(roles.target, table.kinds)
    names = list(table.kinds)
    return (
        table.declared_target or named_truth(table, names) or plainly_called(names, CLASS_OR_TRUTH)
    )


def read_key(table: Table, files: several.Tables, roles: PredictionRoles) -> AnswerKey:
    """The truth is named so, or is the one column of classes, or the one that the files have."""
    target = roles.target and find_column(table, roles.target, setting="target")
    if not (target := target or _stated_truth(table, roles)):
        taken = {lookup(name or "", table.kinds) for name in (roles.row_key, roles.group)}
        classes = [n for n in table.kinds if n not in taken and as_classes(table, n)]
        classes = [name for name in classes if not is_identifier(name)] or classes
        times = {n: sum(bool(lookup(n, each.kinds)) for each in files.values()) for n in classes}
        classes = [name for name in classes if times[name] == max(times.values())]
        if not classes:
            raise AssessError(
                f"No column of the answer key {quote(table.name)} holds classes. Check that it is "
                "the right file.",
                setting="truth",
            )
        if classes[1:]:
            raise which_is_the_truth(classes)
        target = classes[0]
    column = _row_key(table, target, files, roles.row_key)
    conflict = "The answer key gives the row {row} two different classes. Keep one of them."
    return AnswerKey(_each_row_once(table, target, column, conflict), target, column)


def _differing(key: Table, name: str, rows: Codes, other: Table, own: str) -> Codes:
    """The lines of a file whose `own` column is at odds with the key's, at their `rows` in it."""
    given = several.keys_of(key, name).take(rows).to_numpy(na_value="")
    said = several.keys_of(other, own).to_numpy(na_value="")
    return np.flatnonzero((rows >= 0) & (given != said) & (given != "") & (said != ""))


def key_from_files(files: several.Tables, roles: PredictionRoles) -> AnswerKey:
    """The longest file that has the truth gives it, and the others must agree."""
    truths = {name: _stated_truth(table, roles) for name, table in files.items()}
    holders = [(files[name], truth) for name, truth in truths.items() if truth]
    if not holders:
        columns = Counter(name for table in files.values() for name in table.kinds)
        raise AssessError(
            f"No file has a column that is named as the truth, among {listing(columns, most=6)}. "
            "Add the answer key, or name that column. If each cell is a model's mark, such as "
            "right or wrong, read the files as marks (assess marks).",
            setting="truth",
        )
    table, target = max(holders, key=lambda each: len(each[0].frame))
    others = {name: each for name, each in files.items() if each is not table}
    column = _row_key(table, target, others, roles.row_key)
    conflict = (
        "The files differ in {truth}, as for the row {row}, so that is not the truth of the same "
        "rows. Add the answer key, or name the column of the truth."
    )
    key = AnswerKey(_each_row_once(table, target, column, conflict), target, column, False)
    shared: set[str | None] = set(table.kinds)
    for other, truth in (each for each in holders if each[0] is not table):
        try:
            rows = key.rows_of(other)[1]
        except AssessError:
            continue  # it is named and left out when it is read
        if len(wrong := _differing(key.table, target, rows, other, truth)):
            row = text_of(key.table, column)[rows[wrong[0]]] if column else wrong[0] + 1
            raise AssessError(conflict.format(row=quote(row), truth=quote(target)), setting="truth")
        shared = {target, column} | {
            name
            for name in shared - {target, column}
            if name
            and (own := lookup(name, other.kinds))
            and not len(_differing(key.table, name, rows, other, own))
        }
    if len(holders) == 1:
        shared = {name for name in shared if name in (target, column, roles.group)}
    kinds = {name: kind for name, kind in key.table.kinds.items() if name in shared}
    written = {name: cells for name, cells in key.table.written.items() if name in shared}
    narrow = replace(key.table, frame=key.table.frame[list(kinds)], kinds=kinds, written=written)
    return replace(key, table=narrow)
