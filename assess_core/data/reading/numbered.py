"""Digits that name a category and measure nothing: postcodes, and lists of ticked boxes."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from assess_core.data.cells import sample_cells, without_number_gaps
from assess_core.data.phrases import quote
from assess_core.errors import Choice, Notice

_FEW = 31
_FRACTION = re.compile(r"-?\d+\.\d")


def _padded_code(different: list[str], rows: int) -> str | None:
    """A code with a leading zero. Row numbers and times of day have too many values."""
    padded = [text for text in different if text[0] == "0" and len(text) > 1]
    if not padded or not all(map(str.isdecimal, different)):
        return None
    most = rows / 4 if len(padded[0]) > 3 else min(_FEW, rows / 2)
    return padded[0] if len(different) <= most else None


def _ticked_boxes(different: list[str]) -> str | None:
    """A list such as 1,3, whose parts rise and are single answers elsewhere. 1,5 and 2,5 aren't."""
    lists = {text: text.split(",") for text in different if "," in text}
    parts = {part for each in lists.values() for part in each}
    if len({each[-1] for each in lists.values()}) < 2 or len(lists) < 3:
        return None
    rising = all(each == sorted(set(each), key=int) for each in lists.values())
    alone = len(parts.intersection(different)) >= 0.75 * len(parts)
    return next(iter(lists)) if rising and alone else None


def numbered_category_notice(name: str, cells: pa.Array) -> Notice | None:
    """Say why a column that could be read as numbers holds categories, if it does."""
    if _FRACTION.match(cells[0].as_py() or ""):  # a quick end for most columns of a wide table
        return None
    if not pc.match_substring_regex(sample_cells(cells), r"^0\d+$|^\d\d?(,\d\d?)+$").true_count:
        return None
    distinct = without_number_gaps(cells.unique()).drop_null()
    if pc.match_substring_regex(distinct, r"^(\d+|\d\d?(,\d\d?)+)$").false_count:
        return None
    different = distinct.to_pylist()
    if example := _padded_code(different, len(cells) - cells.null_count):
        what = "codes with a leading zero"
    elif example := _ticked_boxes(different):
        what = "lists of answers"
    else:
        return None
    text = f"The column {quote(name)} holds {what}, such as {quote(example)}, taken as categories."
    undo = Choice("Take them as numbers", {"types": {name: "number"}})
    return Notice(text, "numbered_category", (name,), values=(example,), choices=(undo,))
