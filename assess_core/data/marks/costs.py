"""Which columns of a table of marks hold the cost or the time of each answer."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from assess_core.data.cells import lookup
from assess_core.data.column_names import name_words
from assess_core.data.marks import names
from assess_core.data.marks.items import Floats
from assess_core.data.phrases import count, listing, quote
from assess_core.data.reading.columns import find_column
from assess_core.data.table import Table
from assess_core.errors import AssessError, Notice


def _paired(marks: Sequence[str], costs: Sequence[str]) -> dict[frozenset[str], list[str]]:
    """Each set of columns that holds several models' costs, by the words that they share."""
    families: dict[frozenset[str], dict[str, str]] = defaultdict(dict)
    for cost in costs:
        owners = [m for m in marks if names.model_words(m) <= set(name_words(cost))]
        if owner := max(owners, key=lambda m: len(names.model_words(m)), default=None):
            families[frozenset(name_words(cost)) - names.model_words(owner)][owner] = cost
    return {
        shared: [own.get(name, "") for name in marks]
        for shared, own in families.items()
        if len(own) > 1
    }


def cost_columns(
    table: Table, free: Sequence[str], marks: Sequence[str], wanted: str | None
) -> tuple[str, tuple[str, ...]]:
    """What the cost is called, and its column for each column of marks. Money comes before time.

    A model that has no such column gets "".
    """
    numbers = [name for name in free if table.kinds[name] == "number" and name not in marks]
    families: Mapping[str, Sequence[str]] = {name: [name] for name in numbers}
    if marks[1:]:
        families = {
            " ".join(word for word in name_words(max(own)) if word in shared): own
            for shared, own in _paired(marks, numbers).items()
        }
    if wanted:
        for title, own in families.items():
            if lookup(wanted, [title]) or lookup(wanted, own):
                return title, tuple(own)
        name = find_column(table, wanted, setting="cost")
        raise AssessError(
            f"The column {quote(name)} does not give a cost for each model. Choose a column of "
            "numbers, or give each model its own, named like “short_cost” for “short”.",
            setting="cost",
        )
    ranks = {title: rank for title in families if (rank := names.cost_rank(title)) in (0, 1)}
    title = min(ranks, key=lambda each: ranks[each] or 0, default="") if wanted is None else ""
    return title, tuple(families[title]) if title else ()


def comparable(prices: Floats, models: Sequence[str]) -> tuple[Floats, list[Notice]]:
    """Some items cost more than others, so only those count that every priced model has."""
    known = ~np.isnan(prices)
    priced, said = known.sum(axis=0) > 0, []
    if lacking := [name for name, own in zip(models, priced, strict=True) if not own]:
        said.append(f"No cost is given for {listing(lacking, most=4)}.")
    if not (whole := known.sum(axis=1) == priced.sum()).all():
        said.append(
            "Some costs are missing, so they are compared on the "
            f"{count(int(whole.sum()), 'item')} that each model has one for."
        )
    notices = [Notice(" ".join(said), "gaps", setting="cost")] if said else []
    return np.where(whole[:, None], prices, np.nan), notices
