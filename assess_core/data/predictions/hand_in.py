"""A file of predictions for each model, joined with an answer key on the names of the rows."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from assess_core.data import column_names, several
from assess_core.data.cells import fingerprint, lookup
from assess_core.data.checks import Draft
from assess_core.data.column_names import TRUTH, is_identifier, plainly_called
from assess_core.data.limits import check_shape
from assess_core.data.phrases import agree, count, join, listing, quote
from assess_core.data.predictions.answer_key import AnswerKey, key_from_files, read_key
from assess_core.data.predictions.checks import marks_for_predictions
from assess_core.data.predictions.packed import unpacked
from assess_core.data.predictions.reading import make_predictions
from assess_core.data.reading.columns import text_of, with_rows
from assess_core.data.roles import LAYOUT_ROLES, ModelColumns, PredictionRoles, Predictions
from assess_core.data.table import Codes, Table
from assess_core.errors import AssessError, Notice

_SHARED_ROLES = ("positive", "gap_labels", "class_labels", "same_labels", "label_sets", "sentences")
_NO_LAYOUT = dict.fromkeys((*LAYOUT_ROLES, "group", "order", "count", "partition"), "")


@dataclass(frozen=True, eq=False)
class _Entry:
    """One model's file, with its rows in the order of the key."""

    table: Table
    present: np.ndarray  # for each row of the key
    strangers: int  # rows that the key lacks
    conflicts: int  # rows that it answers twice, in different ways
    models: list[ModelColumns]


def _in_order(table: Table, lines: Codes, titles: Mapping[str, str]) -> Table:
    """These lines, where -1 gives gaps, and these columns under new names."""

    def taken(cells: pd.Series) -> pd.Series:
        return cells.reindex(lines).reset_index(drop=True)

    return Table(
        table.name,
        pd.DataFrame({title: taken(table.frame[name]) for name, title in titles.items()}),
        {title: table.kinds[name] for name, title in titles.items()},
        table.fingerprint,
        written={titles[n]: taken(cells) for n, cells in table.written.items() if n in titles},
    )


def _side_by_side(first: Table, *others: Table) -> Table:
    tables = first, *others
    return replace(
        first,
        frame=pd.concat([each.frame for each in tables], axis=1),
        kinds={name: kind for each in tables for name, kind in each.kinds.items()},
        written={name: cells for each in tables for name, cells in each.written.items()},
        fingerprint=fingerprint([(list(e.kinds), e.fingerprint) for e in tables], []),
    )


def _own_columns(key: AnswerKey, table: Table, lines: Codes, free: Sequence[str]) -> list[str]:
    """Without those that the file copied from the key, unless nothing else is left."""
    rows = np.flatnonzero(lines >= 0)

    def is_copy(name: str) -> bool:
        theirs = lookup(name, key.table.kinds)
        if theirs is None:
            return False
        mine, given = text_of(table, name).take(lines[rows]), text_of(key.table, theirs).take(rows)
        return mine.reset_index(drop=True).equals(given.reset_index(drop=True))

    own = [name for name in free if not is_copy(name)]
    if key.is_separate and (same := lookup(key.target, free)) and not any(map(_is_output, own)):
        return list(dict.fromkeys([*own, same]))  # it may well be right in every row
    return own or [name for name in free if not lookup(name, [key.target])]


def _is_output(name: str) -> bool:
    return column_names.says(name, column_names.OUTPUT | column_names.LEARNER)


def _one_model(made: Predictions, answer: str | None) -> ModelColumns:
    """`answer` is the column that is named as the key's truth is."""
    models = list(made.reading.models)
    for fits in (lambda m: answer in m.columns, lambda m: any(map(_is_output, m.columns))):
        models = [each for each in models if fits(each)] or models
    if models[1:]:
        raise AssessError(
            f"It has several columns of predictions, {listing((m.name for m in models), most=4)}. "
            "Keep one, or name it."
        )
    return models[0]


def _entry(
    key: AnswerKey, name: str, table: Table, roles: PredictionRoles, *, lone: bool
) -> _Entry:
    """A `lone` file may hold several models."""
    table = unpacked(table)
    column, rows = key.rows_of(table)
    distinct = np.flatnonzero((rows >= 0) & ~table.frame.assign(**{"": rows}).duplicated())
    times = np.bincount(rows[distinct], minlength=len(key.table.frame))
    lines = np.full(len(times), -1)
    lines[rows[distinct]] = distinct
    lines[times > 1] = -1
    excluded = {column, *(lookup(each, table.kinds) for each in roles.exclude)}
    free = _own_columns(key, table, lines, [each for each in table.kinds if each not in excluded])
    if not free:
        raise AssessError("It has no column of predictions.")
    answer = lookup(key.target, free)
    titles = {each: f"predicted {each}" if each == answer else each for each in free}
    wanted = [lookup(each, free) for each in roles.models if isinstance(each, str)]
    stated = [titles[each] for each in wanted if each] or list(titles.values())[: len(free) == 1]
    truth = _in_order(key.table, np.arange(len(lines)), {key.target: key.target})
    alone = replace(
        PredictionRoles(target=key.target, models=tuple(stated), no_answer="wrong", **_NO_LAYOUT),  # type: ignore[arg-type]
        answers={a.removeprefix(f"{name}: "): label for a, label in roles.answers.items()},
        **{each: getattr(roles, each) for each in _SHARED_ROLES},
    )
    try:
        made = make_predictions(_side_by_side(truth, _in_order(table, lines, titles)), alone)
    except AssessError as error:
        if free[1:] or lone:
            raise
        said = text_of(table, free[0]).dropna().unique()
        classes = text_of(truth, key.target).dropna().unique()
        raise AssessError(
            f"Its answers ({listing(said, most=3) or 'none'}) are not the classes of the key "
            f"({listing(sorted(classes), most=3)})."
        ) from error
    models = made.reading.models if lone else [_one_model(made, answer and titles[answer])]
    used = {own: title for own, title in titles.items() if any(title in m.columns for m in models)}
    final = {title: f"{name}: {own}" for own, title in used.items()}
    return _Entry(
        _in_order(table, lines, {own: final[title] for own, title in used.items()}),
        times > 0,
        int((rows < 0).sum()),
        int((times > 1).sum()),
        [
            ModelColumns(
                model.name if models[1:] else name,
                model.label and final[model.label],
                {label: final[each] for label, each in model.scores.items()},
                model.score and final[model.score],
                model.confidence and final[model.confidence],
            )
            for model in models
        ],
    )


def _join_notices(
    key: AnswerKey, entries: Mapping[str, _Entry], unanswered: int
) -> Iterator[Notice]:
    if not key.column:
        yield Notice("No column names the rows, so the files were joined line by line.", "left_out")
    for field, text in (
        ("strangers", "Rows that the answer key lacks were ignored"),
        ("conflicts", "A row with two different answers counts as unanswered"),
    ):
        if sizes := [
            f"{n:,} of {quote(m)}" for m, e in entries.items() if (n := getattr(e, field))
        ]:
            yield Notice(f"{text} ({join(sizes, most=6)}).", "left_out")
    if unanswered:
        text = (
            f"{count(unanswered, 'row')} of the answer key {agree(unanswered, 'is', 'are')} in no "
            f"file, and {agree(unanswered, 'was', 'were')} left out."
        )
        yield Notice(text, "left_out")


def key_among(tables: several.Tables) -> str | None:
    """The one file that is the answer key, going by its name, or by holding the truth alone."""
    with_truth = [n for n, table in tables.items() if plainly_called(list(table.kinds), TRUTH)]
    if len(with_truth) > 1:
        return None
    called = list(filter(several.names_key, tables))
    for name in with_truth:
        if not any(_is_output(each) for each in tables[name].kinds if not is_identifier(each)):
            return name
    return called[0] if len(called) == 1 < len(tables) else None


def make_hand_in(
    tables: several.Tables, answer_key: Table | None, roles: PredictionRoles
) -> Predictions:
    """Without an answer key, the files themselves hold the truth."""
    if answer_key is None:
        marks_for_predictions(Draft(next(iter(tables.values())), roles))
    key = read_key(answer_key, tables, roles) if answer_key else key_from_files(tables, roles)
    entries, notices = {}, list(several.reading_notices(tables))
    for name, table in tables.items():
        try:
            entries[name] = _entry(key, name, table, roles, lone=len(tables) == 1)
        except AssessError as error:
            notices.append(several.left_out(table.name, error))
    several.check_any_left({name: each.table for name, each in entries.items()}, notices)
    check_shape(len(key.table.frame), sum(len(each.table.kinds) for each in entries.values()))
    whole = _side_by_side(key.table, *(each.table for each in entries.values()))
    # One file cannot show that the key has rows which nobody was asked about.
    asked = np.any([each.present for each in entries.values()], axis=0) | (len(entries) == 1)
    notices += _join_notices(key, entries, int((~asked).sum()))
    joined = replace(
        roles,
        target=key.target,
        models=tuple(model for each in entries.values() for model in each.models),
        exclude=tuple(filter(None, (lookup(name, key.table.kinds) for name in roles.exclude))),
        row_key="",
        model_column="",
        no_answer=roles.no_answer or "wrong",
    )
    made = make_predictions(with_rows(whole, rows := np.flatnonzero(asked)), joined)
    kept = {name: getattr(roles, name) for name in ("models", "exclude", "row_key", "model_column")}
    reading = replace(
        made.reading,
        layout={**made.reading.layout, **({"row_key": key.column} if key.column else {})},
        left_out=tuple(name for name in made.reading.left_out if name != key.column),
    )
    return replace(
        made,
        reading=reading,
        name=count(len(entries), "file"),
        roles=replace(made.roles, **kept),
        row_numbers=rows[made.row_numbers - 1] + 1,
        intake=replace(made.intake, read=len(asked)).without((~asked).sum(), "in no model's file"),
        notices=(*notices, *made.notices),
    )
