"""Which rows of predictions are scored: no training rows, and pasted tables matched by key."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from assess_core.data.checks import Draft
from assess_core.data.checks.counts import cases_of
from assess_core.data.column_names import is_identifier, is_saved_index, name_words
from assess_core.data.labels import yes_or_no
from assess_core.data.phrases import agree, count, listing, quote
from assess_core.data.reading.columns import with_rows
from assess_core.data.roles import PredictionRoles
from assess_core.data.table import NO_CASES, Codes, Intake, Table
from assess_core.errors import AssessError, Choice, Notice

_TRAINING = {"train", "training", "trained", "trn", "learn", "learning", "fit", "insample"}
_TRAINING |= {"derivation", "development", "partind"}
_HELD_OUT = {"test", "testing", "tst", "holdout", "heldout", "outofsample"}
_VALIDATION = {"val", "valid", "validate", "validation", "dev", "eval", "evaluation", "external"}
_ASIDE = {"set", "data", "split", "row", "rows", "is", "used", "for", "flag", "was", "cohort", "on"}
_MOST_KEYS = 10


def _plain(text: str) -> str:
    """The one word that is left of "Training set", "1_Training" or "is_train"."""
    words = "".join(w for w in name_words(text) if w not in _ASIDE and not w.isdigit())
    return re.sub(r"^in(?=tr|te)|(?<=train)sample$|(?<=test)sample$", "", words)


def _marks(table: Table, name: str) -> list[object]:
    """The values in the column that mark a training row, if it is a column of such marks."""
    if table.frame[name].head(1000).nunique() > 5 or table.kinds[name] == "date":
        return []
    values, called = table.frame[name].dropna().unique().tolist(), _plain(name)
    # A plain "test" of yes and no is more likely a diagnostic one, and "training" a course.
    flag = called in _TRAINING | _HELD_OUT and name.casefold() not in ("test", "training", "fit")
    if flag and len(values) == 2 and all(yes_or_no(value) is not None for value in values):
        return [value for value in values if yes_or_no(value) == (called in _TRAINING)]
    words = {value: _plain(value) for value in values[:6] if isinstance(value, str)}
    # A "train" may also be a way to travel.
    rest_blank = len(values) == 1 and table.frame[name].hasnans
    if not (rest_blank or set(words.values()) & (_HELD_OUT | _VALIDATION)) or len(values) > 5:
        return []
    return [value for value, word in words.items() if word in _TRAINING]


def _training_rows_of(table: Table, name: str) -> NDArray[np.bool_]:
    if not (marks := _marks(table, name)):
        raise AssessError(
            f"The column {quote(name)} marks no row as a training row. Write “train” for those "
            "rows and “test” for the others, or choose another column.",
            setting="partition",
        )
    return table.frame[name].isin(marks).to_numpy()


def training_rows(draft: Draft[PredictionRoles]) -> Iterator[Notice]:
    """Leave out the rows that the models were trained on."""
    table, roles = draft.table, draft.roles
    if roles.partition is not None:
        return
    spoken = [roles.target, *roles.include, *roles.models]
    if name := next((n for n in table.kinds if n not in spoken and _marks(table, n)), None):
        size = int(_training_rows_of(table, name).sum())
        yield Notice(
            f"The column {quote(name)} marks {count(size, 'training row')}, which "
            f"{agree(size, 'was', 'were')} left out: a model can simply remember such rows.",
            "training_rows",
            (name,),
            choices=(Choice("Score them too", {"partition": "", "exclude": [name]}),),
            applied={"partition": name},
        )


def _could_be_key(table: Table, name: str) -> bool:
    named = is_identifier(name) or {"id", "key"} & {*name_words(name)}
    top = table.frame[name].head(1000).dropna()
    worded = table.kinds[name] in ("category", "text")
    fit = (named or worded) and not is_saved_index(name, table.kinds)
    return bool(fit and len(top) >= 5 and top.is_unique)


def _mismatches(one: pd.Series, other: pd.Series) -> int:
    """In how many rows two keys differ, if they name much the same rows."""
    if one.dtype.kind != other.dtype.kind:
        return 0
    differ = (one != other) & one.notna() & other.notna()
    if not differ.any() or other[differ].isin(one).mean() < 0.5:
        return 0
    # One may count the same rows from 0 and the other from 1.
    counted = one.dtype.kind == "f" and differ.all() and (one - other).nunique() == 1
    return 0 if counted else int(differ.sum())


def misaligned_keys(draft: Draft[PredictionRoles]) -> list[Notice]:
    """Ask where two keys in one row name different cases."""
    table, roles = draft.table, draft.roles
    free = [name for name in table.kinds if name not in roles.exclude]
    keys = [name for name in free if _could_be_key(table, name)][:_MOST_KEYS]
    for first, other in combinations(keys, 2):
        if not roles.match_by and (size := _mismatches(table.frame[first], table.frame[other])):
            same = [n for n in keys if table.frame[n].isin(table.frame[first]).mean() >= 0.5]
            raise AssessError(
                f"{quote(first)} and {quote(other)} name the same cases, but differ in {size:,} of "
                f"{len(table.frame):,} rows, as if tables in different orders were pasted side by "
                "side. Which rows belong together?",
                choices=[
                    Choice("Those with the same key", {"match_by": same}),
                    Choice("Those on the same line", {"exclude": same[1:]}),
                ],
            )
    return []


def _matched(table: Table, keys: Sequence[str]) -> Table:
    """Each table's rows in the order of the first. A key starts its table, or each key ends one."""
    names = list(table.kinds)
    keys = sorted(keys, key=names.index)
    if len(keys) < 2 or not all(table.frame[key].dropna().is_unique for key in keys):
        raise AssessError(
            f"The rows can't be matched by {listing(keys)}. Name the key of each table, two or "
            "more, in which no value stands twice.",
            setting="match_by",
        )
    places = [names.index(key) for key in keys]
    starts = [place + 1 for place in places[:-1]] if keys[-1] == names[-1] else places[1:]
    frame, written = table.frame.copy(deep=False), dict(table.written)
    for key, start, end in zip(keys[1:], starts, [*starts[1:], None], strict=True):
        own = table.frame[key].dropna()
        rows = table.frame[keys[0]].map(pd.Series(own.index, own)).fillna(-1).astype(int)
        for name in names[start:end]:
            frame[name] = table.frame[name].reindex(rows).set_axis(frame.index)
            if name in written:
                written[name] = written[name].reindex(rows).set_axis(frame.index)
    return replace(table, frame=frame, written=written)


def rows_to_score(table: Table, roles: PredictionRoles) -> tuple[Table, Codes, Intake]:
    """The rows that are scored, matched by key, and their positions in the table."""
    table = _matched(table, roles.match_by) if roles.match_by else table
    keep, intake = np.ones(len(table.frame), dtype=bool), Intake(len(table.frame))
    if roles.partition:
        keep &= ~_training_rows_of(table, roles.partition)
        intake = intake.without((~keep).sum(), "marked as training rows")
    if roles.count:
        empty = keep & (cases_of(table, roles.count) == 0)
        keep, intake = keep & ~empty, intake.without(empty.sum(), NO_CASES)
    rows = np.flatnonzero(keep)
    return (table if keep.all() else with_rows(table, rows)), rows, intake
