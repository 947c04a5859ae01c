"""Cells that list several labels, which mean the same in any order."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from assess_core.data.cells import recoded
from assess_core.data.phrases import quote
from assess_core.data.table import Table
from assess_core.errors import Choice, Notice

_BETWEEN = r"[;|]|,(?!\d)|(?<!\d),| [+&/] |(?<=\w)[+/](?=[^\W\d])"
_MOST_LISTS = 5000


def _respellings(table: Table, names: Sequence[str]) -> tuple[dict[str, str], list[str]]:
    """For each list of labels, the first spelling of the same set; and the columns with lists."""
    first: dict[frozenset[str], str] = {}
    respelled, columns = {}, []
    for name in (name for name in names if table.kinds[name] in ("category", "text")):
        if not table.frame[name].head(_MOST_LISTS).str.contains("[;|,+&/]").any():
            continue
        cells = table.frame[name].value_counts().index
        if len(cells) > _MOST_LISTS:
            continue
        columns.append(name)
        for cell in cells:
            parts = (part.strip(" []{}()'\"").casefold() for part in re.split(_BETWEEN, cell))
            if len(labels := frozenset(filter(None, parts))) > 1:
                respelled[cell] = first.setdefault(labels, cell)
    return {cell: same for cell, same in respelled.items() if cell != same}, columns


def reordered_labels(table: Table, names: Sequence[str], stated: bool | None) -> Iterator[Notice]:
    """Take the same labels in another order for one answer. The first column has the classes."""
    if stated is not None:
        return
    classes = table.frame[names[0]].head(_MOST_LISTS).tolist()
    respelled = _respellings(table, names)[0]
    if pair := next((each for each in respelled.items() if each[1] in classes), None):
        yield Notice(
            f"The same labels in another order, such as {quote(pair[0])} and {quote(pair[1])}, "
            "are one answer.",
            "label_sets",
            (names[0],),
            values=pair,
            choices=(Choice("The order matters", {"label_sets": False}),),
            applied={"label_sets": True},
        )


def with_label_sets(table: Table, names: Sequence[str]) -> Table:
    """The table with one spelling for each set of labels in these columns."""
    respelled, columns = _respellings(table, names)
    frame = table.frame.assign(**{name: recoded(table.frame[name], respelled) for name in columns})
    written = {**table.written} | {
        n: recoded(table.written[n], respelled) for n in columns if n in table.written
    }
    return replace(table, frame=frame, written=written)
