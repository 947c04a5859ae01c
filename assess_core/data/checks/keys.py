"""Tables that were pasted side by side, with their rows in different orders."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import pandas as pd

from assess_core.data.checks.inputs import is_id_name, is_saved_index, is_subject_name
from assess_core.data.checks.settling import Draft
from assess_core.data.phrases import listing, quote
from assess_core.data.reading.columns import name_words
from assess_core.data.roles import PredictionRoles
from assess_core.data.table import Table
from assess_core.errors import AssessError, Choice, Notice

_MOST_KEYS = 10


def _could_be_key(table: Table, name: str) -> bool:
    named = is_id_name(name) or is_subject_name(name) or {"id", "key"} & {*name_words(name)}
    top = table.frame[name].head(1000).dropna()
    worded = table.kinds[name] in ("category", "text")
    fit = (named or worded) and not is_saved_index(name, table.kinds)
    return bool(fit and len(top) >= 5 and top.is_unique)


def _out_of_step(one: pd.Series, other: pd.Series) -> int:
    """In how many rows two keys differ, if they name much the same rows."""
    if one.dtype.kind != other.dtype.kind:
        return 0
    differ = (one != other) & one.notna() & other.notna()
    if not differ.any() or other[differ].isin(one).mean() < 0.5:
        return 0
    # One may count the same rows from 0 and the other from 1.
    counted = one.dtype.kind == "f" and differ.all() and (one - other).nunique() == 1
    return 0 if counted else int(differ.sum())


def keys_in_step(draft: Draft[PredictionRoles]) -> list[Notice]:
    """Ask where two keys in one row name different cases."""
    table, roles = draft.table, draft.roles
    free = [name for name in table.kinds if name not in roles.exclude]
    keys = [name for name in free if _could_be_key(table, name)][:_MOST_KEYS]
    for first, other in combinations(keys, 2):
        if not roles.match_by and (size := _out_of_step(table.frame[first], table.frame[other])):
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


def matched(table: Table, keys: Sequence[str]) -> Table:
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
