"""How the lines of a table of predictions relate: folds, repeats, and models one under another."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from assess_core.data import column_names
from assess_core.data.column_names import is_id_name, is_model_name, is_subject_name, plainly_called
from assess_core.data.labels import natural_order
from assess_core.data.phrases import quote
from assess_core.data.reading.columns import codes_of, joint_codes, position_within, text_of
from assess_core.data.roles import PredictionRoles
from assess_core.data.table import Codes, Table
from assess_core.errors import AssessError

_FOLD_WORDS = ("fold", "folds", "kfold", "cvfold", "foldid", "resample")
_REPEAT_NAMES = (
    *("repeat", "repeats", "rep", "repetition", "repeatid", "repeatno", "cvrepeat", "run"),
    *("iteration", "iter", "seed", "trial", "epoch", "replicate", "runid"),
)
_FOLD_VALUE = r"(?i).*(?:fold|resample|bootstrap)\D?\d+.*|(?:cv|split|slice)\D?\d+"
_REPEAT_VALUE = r"(?i)(?:rep(?:eat|etition)?|run|seed)\D?(\d+)"
# Columns that tell apart several rows of one subject, which are not the same row again.
_OCCASIONS = ("visit", "time", "day", "week", "month", "year", "session", "wave", "eye", "side")
MOST_MODELS, _MOST_COLUMNS = 50, 30
FEWEST_CHANGES = 10  # of class down a column, for its sequence to identify the rows


def _values_match(table: Table, name: str, pattern: str) -> bool:
    top = table.frame[name].head(200).dropna()
    return table.kinds[name] == "category" and len(top) > 0 and top.str.fullmatch(pattern).all()


def names_folds(table: Table, name: str) -> bool:
    """Whether a column is called a fold, or holds names such as "Fold03"."""
    called = column_names.says(name, _FOLD_WORDS) and not column_names.says(
        name, column_names.SCORE
    )
    whole = table.kinds[name] != "number" or not (table.frame[name].head(200).dropna() % 1).any()
    return (called and whole) or _values_match(table, name, _FOLD_VALUE)


def _unique(*columns: Codes) -> bool:
    return bool(joint_codes(*columns).max() + 1 == len(columns[0]))


def _constant_within(values: Codes, groups: Codes) -> bool:
    return bool(joint_codes(groups, values).max() == joint_codes(groups).max())


def _ordered_codes(table: Table, name: str | None) -> Codes:
    """Codes in the natural order of the values; zeros without a column."""
    if not name:
        return np.zeros(len(table.frame), dtype=np.intp)
    values = table.frame[name]
    if table.kinds[name] in ("number", "date"):
        return codes_of(values, sort=True)
    return pd.Index(natural_order(values.dropna().unique().tolist())).get_indexer(values)


def _discrete_columns(table: Table, free: Sequence[str]) -> dict[str, Codes]:
    """The columns of words or whole numbers that have no gaps."""
    whole = [
        name
        for name in free
        if (table.kinds[name] != "number" or not (table.frame[name].to_numpy()[:200] % 1).any())
        and table.frame[name].notna().all()
    ]
    ends = dict.fromkeys([*whole[:_MOST_COLUMNS], *whole[-_MOST_COLUMNS:]])
    return {name: codes_of(table.frame[name]) for name in ends}


def _small_columns(codes: Mapping[str, Codes]) -> list[str]:
    return [n for n, each in codes.items() if 0 < each.max() < min(MOST_MODELS, len(each) / 3)]


def _by_key(
    table: Table,
    roles: PredictionRoles,
    codes: Mapping[str, Codes],
    key: str,
    stackers: Sequence[str],
) -> PredictionRoles | None:
    """The layout in which `key` names the rows, if there is one."""
    fold, repeat = _ordered_codes(table, roles.fold), _ordered_codes(table, roles.repeat)
    # A subject's rows may stand in several folds without being the same row.
    same_rows = key == roles.row_key or not is_subject_name(key)
    for splits in ([repeat], [repeat, fold])[: 1 + same_rows]:
        if not roles.model_column and _unique(codes[key], *splits):
            return replace(roles, row_key=key)
        for name in (name for name in stackers if name != key):
            sure = name == roles.model_column or is_model_name(name)
            plausible = (
                table.kinds[name] != "number" or roles.fold or (same_rows and is_id_name(key))
            )
            if not (sure or plausible) or not _unique(codes[key], codes[name], *splits):
                continue
            # Every model has most of the rows, whereas a fold has few.
            if sure or len(fold) > 0.6 * (codes[key].max() + 1) * (codes[name].max() + 1):
                return replace(roles, row_key=key, model_column=name)
            if roles.fold is None and same_rows:
                return replace(roles, row_key=key, fold=name)
    return None


def _stacked_in_order(name: str, model: Codes, repeat: Codes, truths: Sequence[Codes]) -> bool:
    """Whether each value of a column has the same sequence of true classes."""
    if np.ptp(np.bincount(model)):
        return False
    place, changes = (
        position_within(joint_codes(model, repeat)),
        1 if is_model_name(name) else FEWEST_CHANGES,
    )
    varied = (each for each in truths if np.count_nonzero(np.diff(each[model == 0])) >= changes)
    return any(_constant_within(truth, place) for truth in varied)


def _with_stack(table: Table, free: Sequence[str], roles: PredictionRoles) -> PredictionRoles:
    """Find the row key and the column of model names, where the same rows are listed again."""
    given = filter(None, (roles.row_key, roles.model_column))
    codes = _discrete_columns(table, free) | {name: codes_of(table.frame[name]) for name in given}
    small = _small_columns(codes)
    gappy = [n for n in free[:_MOST_COLUMNS] if n not in codes and table.kinds[n] == "category"]
    possible = [roles.target] if roles.target else [*small, *gappy]
    truths = {name: codes_of(table.frame[name]) for name in possible} if codes else {}
    stackers = [name for name in small if not column_names.says(name, _OCCASIONS)]
    stackers.sort(key=lambda name: (not is_model_name(name), table.kinds[name] == "number"))
    if roles.model_column is not None:
        stackers = [roles.model_column] if roles.model_column else []
    keys = [roles.row_key] if roles.row_key else []
    if roles.row_key is None:
        keys = [
            name
            for name, each in codes.items()
            if 4 <= each.max() < len(each) / 1.25
            and name != roles.model_column
            and any(_constant_within(truth, each) for n, truth in truths.items() if n != name)
        ]
        keys.sort(key=lambda name: (-codes[name].max(), not is_id_name(name)))
    for key in keys:
        if found := _by_key(table, roles, codes, key, stackers):
            return found
    repeat = _ordered_codes(table, roles.repeat)
    for name in (name for name in stackers if table.kinds[name] != "number"):
        if not roles.model_column and _stacked_in_order(
            name, codes[name], repeat, [*truths.values()]
        ):
            return replace(roles, model_column=name)
    return roles


def _lists_learners(table: Table, name: str) -> bool:
    """A "run" may be that of another model, and not the same model's again."""
    return table.kinds[name] == "category" and column_names.says(
        str(table.frame[name].iloc[0]), column_names.LEARNER
    )


def propose_layout(table: Table, free: Sequence[str], roles: PredictionRoles) -> PredictionRoles:
    """Fill in the fold, the repeat, the row key and the model names from the `free` columns."""
    if roles.fold is None:
        folds = [name for name in free if names_folds(table, name)]
        roles = replace(roles, fold=plainly_called(folds, _FOLD_WORDS) or next(iter(folds), None))
    free = [name for name in free if name != roles.fold]
    if roles.repeat is None:
        by_values = (name for name in free if _values_match(table, name, _REPEAT_VALUE))
        called = plainly_called([n for n in free if not _lists_learners(table, n)], _REPEAT_NAMES)
        roles = replace(roles, repeat=called or next(by_values, None))
    return _with_stack(table, [name for name in free if name != roles.repeat], roles)


def same_for_each_row(table: Table, free: Sequence[str], roles: PredictionRoles) -> list[str]:
    """The columns that could be the truth, which is the same wherever a row is listed."""
    if not (roles.row_key or roles.model_column):
        return list(free)
    stack = joint_codes(
        _ordered_codes(table, roles.model_column), _ordered_codes(table, roles.repeat)
    )
    key = codes_of(table.frame[roles.row_key]) if roles.row_key else position_within(stack)
    return [n for n in free if _constant_within(codes_of(table.frame[n]), key)] or list(free)


@dataclass(frozen=True, eq=False)
class Layout:
    """The predictions that each model should have made, and the lines of the table with them."""

    models: tuple[str, ...]  # the names in the model column, or one empty name
    lines: Codes  # models by predictions; -1 where a model has no such line
    rows: Codes  # for each prediction, as are the next; predictions of one row share a code
    folds: Codes
    repeats: Codes
    own_folds: bool  # whether the models were not all validated in the same folds
    separate: bool = False  # whether each has a sample of its own; `folds` then says whose

    @property
    def first_lines(self) -> Codes:
        """For each prediction, the line of the first model that has one."""
        return _first_lines(self.lines)


def _repeats_in_folds(labels: pd.Series, fold: Codes, row: Codes | None, model: Codes) -> Codes:
    """The repeats that names such as "Fold2.Rep1" hold, or that a row in several folds shows.

    `labels` has the name of each fold.
    """
    worded = labels.str.extract(_REPEAT_VALUE)[0]
    if worded.notna().all():
        return codes_of(worded.astype(int), sort=True)[fold]
    if row is None or _unique(row, model):
        return np.zeros_like(fold)
    order = np.argsort(fold, kind="stable")
    turn = position_within(joint_codes(row, model)[order])[np.argsort(order)]
    numbers = (labels.str.extract(form)[0].fillna("") for form in (r"(\d+)", r"(\d+)\D*$"))
    for repeat in (turn, *(codes_of(each, sort=True)[fold] for each in numbers)):
        complete = np.bincount(repeat).min() > 0.9 * (joint_codes(row, model).max() + 1)
        if complete and _constant_within(repeat, fold) and _unique(row, model, repeat):
            return repeat
    return fold  # each split drew new rows


def _rows_by_order(truth: Codes, model: Codes, fold: Codes, repeat: Codes) -> Codes:
    """Without a key, lines in the same place are the same row, if their truth agrees."""
    place = position_within(joint_codes(model, repeat))
    # In a file sorted by fold or by class, other rows can give the same sequence of classes.
    if fold.any():
        unsorted = not _constant_within(fold, place)
    else:
        unsorted = int(np.count_nonzero(np.diff(truth[repeat == repeat[0]]))) >= FEWEST_CHANGES
    if unsorted and _constant_within(truth, place) and np.ptp(np.bincount(place)) == 0:
        return place
    return joint_codes(repeat, place)


def arrange(table: Table, roles: PredictionRoles, truth: Codes) -> Layout:
    """Match the lines that are about the same row. Those with a gap in the layout are skipped."""
    lines = np.flatnonzero(table.frame[list(roles.layout.values())].notna().all(axis="columns"))
    zeros = np.zeros(len(lines), dtype=np.intp)
    if not roles.layout or not len(lines):
        return Layout(("",), lines[None], lines, zeros, zeros, False)
    fold, repeat = (_ordered_codes(table, name)[lines] for name in (roles.fold, roles.repeat))
    model, models = zeros, pd.Index([""])
    if roles.model_column:
        model, models = pd.factorize(text_of(table, roles.model_column).take(lines))
    key = codes_of(table.frame[roles.row_key].take(lines)) if roles.row_key else None
    splits = roles.fold
    if key is not None and not fold.any() and repeat.any():  # it may count the folds of all repeats
        splits, fold, repeat = roles.repeat, repeat, zeros
    if splits and not repeat.any():
        _, starts, fold = np.unique(fold, return_index=True, return_inverse=True)
        repeat = _repeats_in_folds(text_of(table, splits).take(lines[starts]), fold, key, model)
    if key is None and not (model.any() or repeat.any()):
        return Layout(tuple(models), lines[None], lines, fold, repeat, False)
    row = _rows_by_order(truth[lines], model, fold, repeat) if key is None else key
    if key is None and not (fold.any() or repeat.any()):
        cases = joint_codes(truth, _ordered_codes(table, roles.count))[lines]
        if np.ptp(np.bincount(model)) or not _constant_within(cases, row):
            grid = np.where(model == np.arange(len(models))[:, None], lines, -1)
            return Layout(tuple(models), grid, lines, model, zeros, False, separate=True)
    _check_rows(roles, truth[lines], row, unique=_unique(row, model, repeat))
    slot = joint_codes(repeat, row)
    grid = np.full((len(models), slot.max() + 1), -1, dtype=np.intp)
    grid[model, slot] = lines
    first = np.searchsorted(lines, _first_lines(grid))
    own_folds = not _constant_within(fold, slot)
    return Layout(tuple(models), grid, row[first], fold[first], repeat[first], own_folds)


def _first_lines(lines: Codes) -> Codes:
    if len(lines) == 1:
        return lines[0]
    return lines[(lines >= 0).argmax(axis=0), np.arange(lines.shape[1])]


def _check_rows(roles: PredictionRoles, truth: Codes, row: Codes, *, unique: bool) -> None:
    if not unique:
        raise AssessError(
            f"The column {quote(roles.row_key)} can't name the rows, since one model has the same "
            "value twice in one repeat. Choose another row key, or none.",
            setting="row_key",
        )
    known = truth >= 0
    if _constant_within(truth[known], row[known]):
        return
    if roles.row_key:
        raise AssessError(
            f"Lines with the same {quote(roles.row_key)} differ in the truth, {quote(roles.target)}"
            ", so they are not about the same row. Choose another row key, or none.",
            setting="row_key",
        )
    raise AssessError(
        f"The models named in {quote(roles.model_column)} do not list the same rows in the same "
        "order, and no row key matches them up. Add a column that names each row, or choose no "
        "column of model names.",
        setting="model_column",
    )
