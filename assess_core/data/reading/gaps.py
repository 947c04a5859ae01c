"""Gaps in disguise: the user's own marks, a spreadsheet's errors, and codes such as -999."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from assess_core.data.cells import (
    blank_out,
    is_text,
    lookup,
    mask,
    number_text,
    text_bytes,
    without,
)
from assess_core.data.phrases import agree, count, listing, quote
from assess_core.errors import Notice

# The names of errors are translated, but keep their form: #DIV/0!, #¡VALOR!, #NOM?, #ЗНАЧ!.
_ERROR = (
    r"^(#[¡¿]?\p{Lu}[\p{Lu}/0_. ]+[!?]|#(?i:N/[ABD]|N[AV]|Н/Д|I/T|YOK|DIV/0!|VALUE!|REF!)"
    r"|Err:\d{3}|#{4,})$"
)
_DIGITS = [
    *(int(digit * length) for digit in "789" for length in range(2, 10)),
    *(10**length - less for length in range(2, 10) for less in (2, 3)),
    *(9, 99.9, 99.99, 999.9, 999.99, 9999.9, 9999.99),
]
_USUAL_CODES = frozenset([*_DIGITS, *(-code for code in _DIGITS), -7, -8])


def _marks(missing: str | None) -> list[str]:
    return [mark.strip() for mark in (missing or "").split(";") if mark.strip()]


def _own_value(mark: str, name: str) -> str | None:
    """VALUE, if the mark is COLUMN=VALUE for this column. Either part may hold an equals sign."""
    signs = [place for place, sign in enumerate(mark) if sign == "="]
    return next((mark[p + 1 :].strip() for p in signs if lookup(mark[:p], [name])), None)


def marks_of(missing: str | None, name: str) -> list[str]:
    """The marks that apply to a column: its own, and those for all columns."""
    return [_own_value(mark, name) or mark for mark in _marks(missing)]


def unknown_column_notices(
    missing: str | None, names: Sequence[str], columns: Sequence[pa.Array]
) -> list[Notice]:
    """Point out each mark COLUMN=VALUE that names no column and is no cell either."""
    notices = []
    for mark in _marks(missing):
        column = mark.partition("=")[0]
        if "=" not in mark or any(_own_value(mark, name) for name in names):
            continue
        if not any(is_text(cells) and pc.equal(cells, mark).true_count for cells in columns):
            text = (
                f"The mark for a missing value {quote(mark)} had no effect, because there is no "
                f"column {quote(column.strip())}. The columns are {listing(names)}."
            )
            notices.append(Notice(text, "unknown_column", setting="missing", serious=True))
    return notices


def without_marks(cells: pa.Array, marks: list[str]) -> pa.Array:
    """Turn the marks into gaps. A number may be spelled with more zeros or a decimal comma."""
    if not marks or pa.types.is_timestamp(cells.type):
        return cells
    numbers = pd.to_numeric(pd.Series(marks), errors="coerce").dropna().to_numpy(float)
    if not is_text(cells):
        return without(cells, pa.array(numbers))
    padded = [text for n in numbers for d in range(1, 10) if float(text := f"{n:.{d}f}") == n]
    return without(cells, pa.array(marks + padded + [text.replace(".", ",") for text in padded]))


def without_errors(name: str, cells: pa.Array) -> tuple[pa.Array, list[Notice]]:
    """Turn a spreadsheet's error cells into gaps, and say so."""
    if not is_text(cells) or not any(ord(sign) in text_bytes(cells)[1] for sign in "#E"):
        return cells, []
    errors = mask(pc.match_substring_regex(cells, _ERROR))
    if not (size := int(errors.sum())):
        return cells, []
    found = cells.filter(errors).unique().to_pylist()
    text = (
        f"The column {quote(name)} has {count(size, 'cell')} with a spreadsheet error "
        f"({listing(found, most=3)}), taken as {agree(size, 'a gap', 'gaps')}. If a formula "
        "failed by mistake, correct it and save the file again."
    )
    return blank_out(cells, errors), [Notice(text, "error_cells", (name,), values=tuple(found[:3]))]


def missing_code_notices(name: str, values: NDArray[np.float64]) -> list[Notice]:
    """Point out a usual code for a gap, such as -999 or 99, that lies far from the other values."""
    if _USUAL_CODES.isdisjoint((np.fmin.reduce(values), np.fmax.reduce(values))):
        return []
    different, sizes = np.unique(values[~np.isnan(values)], return_counts=True)
    usual = np.isin(different, list(_USUAL_CODES))
    if np.sum(~usual) < 2:
        return []
    low, high = different[~usual][[0, -1]]
    far = (different < low - (high - low)) | (different >= high + (high - low))
    far |= (different < 0) & (low >= 0) & (np.sum(~usual) > 10)  # among amounts, none is negative
    # A short code could be a true outlier, so it must recur.
    suspect = usual & far & ((sizes >= 3) | (different > 900) | (different < -90))
    if not suspect.any():
        return []
    codes = [number_text(code) for code in different[suspect][:3].tolist()]
    marks = ";".join(f"{name}={code}" for code in codes)
    text = (
        f"The column {quote(name)} holds {listing(codes)} in {count(sizes[suspect].sum(), 'row')}, "
        "far from its other values. That looks like a code for a gap, but it was kept as a number "
        f"and may distort the scores. If it is a code, add {quote(marks)} to the marks for a "
        "missing value."
    )
    return [Notice(text, "missing_code", (name,), "missing", serious=True, values=(*codes, marks))]
