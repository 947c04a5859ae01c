"""Values that are written once for a block of rows, as merged cells are when saved as CSV."""

from collections.abc import Mapping
from functools import cache
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from assess_core.data.cells import lookup, mask
from assess_core.data.options import choices_of
from assess_core.data.phrases import listing, quote
from assess_core.errors import Choice, Notice

KIND = "blocks"
_LEAST_BLANK, _FEWEST_BLANK = 0.4, 5
_MOST_COLUMNS = 20  # that are looked at, of each sort


def filled_down(columns: Mapping[str, pa.Array], fill_down: str | None) -> dict[str, pa.Array]:
    """Those of the columns that the setting names, with each empty cell as the one above it."""
    wanted = (fill_down, *fill_down.split(";")) if fill_down else ()
    names = filter(None, (lookup(each, columns) for each in wanted))
    return {name: pc.fill_null_forward(columns[name]) for name in names}


def block_questions(columns: Mapping[str, pa.Array]) -> list[Notice]:
    """A question for each column that is filled just where it, or it and another, changes."""

    @cache
    def changes(name: str) -> NDArray[np.bool_]:
        cells = pc.fill_null_forward(columns[name])
        return np.append(True, mask(pc.not_equal(cells[1:], cells[:-1])))

    sparse = (
        name
        for name, cells in columns.items()
        if cells[0].is_valid
        and max(_LEAST_BLANK * len(cells), _FEWEST_BLANK) <= cells.null_count < len(cells) - 1
    )
    blocks = {}
    for name in islice(sparse, _MOST_COLUMNS):
        filled, others = mask(columns[name].is_valid()), (name, *islice(columns, _MOST_COLUMNS))
        apart = not filled[: filled.sum()].all()  # not just filled in at the top
        if apart and any(np.array_equal(filled, changes(name) | changes(o)) for o in others):
            blocks[name] = filled
    questions = []
    for name in sorted(blocks, key=lambda name: -blocks[name].sum()):
        together = [other for other in blocks if (blocks[other] <= blocks[name]).all()]
        about = listing(together) if len(together) > 1 else ""
        fill = Choice("Fill them down", {"fill_down": ";".join(together)}, about)
        text = (
            f"The column {quote(name)} is filled in only {blocks[name].sum():,} of "
            f"{len(blocks[name]):,} rows, as when merged cells are saved as CSV. Does each value "
            "also hold for the empty cells under it?"
        )
        questions.append(
            Notice(text, KIND, (name,), choices=(fill, *choices_of("fill_down", "none")))
        )
    return questions
