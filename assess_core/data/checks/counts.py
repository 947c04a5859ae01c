"""Rows that each stand for several cases."""

from collections.abc import Iterator

import numpy as np

from assess_core.data.checks import Draft
from assess_core.data.column_names import is_identifier, name_words, plainly_called
from assess_core.data.limits import MAX_CELLS, MAX_ROWS
from assess_core.data.phrases import count, quote
from assess_core.data.reading.columns import codes_of, with_codes_kept
from assess_core.data.roles import PredictionRoles
from assess_core.data.table import Codes, Table
from assess_core.errors import AssessError, Choice, Notice

_WEIGHT_WORDS = frozenset({"weight", "weights", "wt"})
_COUNT_WORDS = _WEIGHT_WORDS.union(
    ("freq", "frequency", "frequencies", "count", "counts", "n", "number", "num", "cases", "total"),
    ("anzahl", "rows", "tally", "obs", "patients", "samples", "people", "subjects", "qty"),
)
_FEW_LEVELS = 10
_FILLERS = frozenset({"of", "no", "case", "row", "cell"})
# A plain "weight" is more often that of a body.
_WEIGHTS = tuple(
    f"{kind}weight{plural}"
    for kind in ("sample", "sampling", "case", "row", "instance", "survey")
    for plural in ("", "s")
)


def _are_counts(table: Table, name: str) -> bool:
    values = table.frame[name].to_numpy()
    return table.kinds[name] == "number" and bool(((values >= 0) & (values % 1 == 0)).all())


def _once(name: str) -> Choice:
    return Choice("Count each row once", {"count": "", "exclude": [name]})


def _no_counts(name: str) -> AssessError:
    return AssessError(
        f"The column {quote(name)} gives each row a weight, but not a whole number of cases, and "
        "the intervals and tests need cases. Should each row count once?",
        choices=[_once(name)],
    )


def _shares_of(table: Table, name: str) -> list[str]:
    """The columns that restate the counts as percentages, or add them up."""
    counts, numbers = table.frame[name], table.frame.select_dtypes("number").drop(columns=name)
    forms = [100 * each / counts.sum() for each in (counts, counts.cumsum())]
    forms += [counts.cumsum(), *(each / 100 for each in forms)]
    return [
        n for n, v in numbers.items() if any(np.allclose(v, f, atol=f.max() / 50) for f in forms)
    ]


def _lists_combinations(table: Table, name: str, *, named: bool) -> bool:
    """Whether the other columns list combinations: each once, though by chance some would recur."""
    rows = len(table.frame)
    # A saved index or a column of percentages tells every row from the others anyway.
    factors = [n for n, values in table.frame.items() if n != name and not values.is_unique]
    if len(factors) < 2 or table.frame[factors].head(1000).duplicated().any():
        return False
    factors = [n for n in factors if n not in _shares_of(table, name)]
    sizes = [np.bincount(codes_of(table.frame[factor]) + 1) for factor in factors]
    levels = np.array(list(map(np.count_nonzero, sizes)), dtype=float)
    most = max(2, 0.6 * rows) if named and not _WEIGHT_WORDS & {*name_words(name)} else _FEW_LEVELS
    # Beside a patient's name, a count is one of seizures or visits, and not of patients.
    if len(factors) < 2 or levels.max() > most or any(map(is_identifier, factors)):
        return False
    pairs = rows * (rows - 1)
    equal_by_chance = pairs / 2 * np.prod([each @ (each - 1) / pairs for each in sizes])
    crowded = equal_by_chance >= 3 or np.log(levels).sum() <= np.log(2 * rows)
    crowded &= named or np.prod(levels) <= 1.34 * rows
    return bool(crowded and not table.frame[factors].duplicated().any())


def _count_column(table: Table, free: list[str], *, any_name: bool) -> str | None:
    """Among examples, a nameless count may as well be what an experiment measured."""

    def is_named(name: str) -> bool:
        words = set(name_words(name))
        return bool(words & _COUNT_WORDS) and words <= _COUNT_WORDS | _FILLERS

    for name in sorted(free, key=is_named, reverse=True):
        values, named = table.frame[name], is_named(name)
        nameless = any_name and len(values) <= 1000 and values.max() > len(values)
        possible = named or (nameless and not is_identifier(name) and values.diff().nunique() > 1)
        if possible and _are_counts(table, name) and _lists_combinations(table, name, named=named):
            return name
    return None


def counted_rows(draft: Draft) -> Iterator[Notice]:
    """Let declared weights, or the counts of a table of combinations, count."""
    table, roles = with_codes_kept(draft.table, draft.table.gap_codes), draft.roles
    if roles.count is not None:
        return
    stated = {roles.target, *roles.exclude, *roles.include}
    free = [name for name, kind in table.kinds.items() if kind == "number" and name not in stated]
    sure = (
        table.declared_weight
        if table.declared_weight in free
        else _count_column(table, free, any_name=isinstance(roles, PredictionRoles))
    )
    name = sure or plainly_called(free, _WEIGHTS)
    if name is None or table.frame[name].nunique() < 2 - (name == table.declared_weight):
        return
    if not _are_counts(table, name):
        raise _no_counts(name)
    total = count(table.frame[name].sum(), "case")
    if not sure:
        raise AssessError(
            f"The column {quote(name)} gives each row a weight. Is that a number of cases, so that "
            f"there are {total} in all?",
            choices=[Choice("Each row stands for that many cases", {"count": name}), _once(name)],
        )
    text = f"Each row counts as many times as {quote(name)} says, which makes {total}."
    applied = {"count": name} | ({"exclude": shares} if (shares := _shares_of(table, name)) else {})
    yield Notice(text, "count", (name,), choices=(_once(name),), applied=applied)


def cases_of(table: Table, name: str) -> Codes:
    """How many cases each row stands for."""
    table = with_codes_kept(table, [name])
    if not _are_counts(table, name):
        raise _no_counts(name)
    values, most = table.frame[name].to_numpy(), min(MAX_ROWS, MAX_CELLS // len(table.kinds))
    if not 0 < values.sum() <= most:
        raise AssessError(
            f"The counts in {quote(name)} add up to {values.sum():,.0f}. Assess takes from 1 to "
            f"{most:,} cases for this table.",
            choices=[_once(name)],
        )
    return values.astype(np.intp)
