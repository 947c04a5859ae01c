"""Numbers that stand for a gap, such as -999, or 99 on a scale from 1 to 5."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from assess_core.data.cells import as_text, number_text
from assess_core.data.options import choices_of
from assess_core.data.phrases import agree, count, listing, quote
from assess_core.data.reading.stages import TypedColumn
from assess_core.errors import Notice

KIND = "missing_code"
_DIGITS = [
    *(int(digit * length) for digit in "789" for length in range(2, 10)),
    *(10**length - less for length in range(2, 10) for less in (2, 3)),
    *(9, 99.9, 99.99, 999.9, 999.99, 9999.9, 9999.99),
]
_USUAL = sorted([*_DIGITS, *(-code for code in _DIGITS), -8, -7, -2, -1])
_ANY_USUAL = frozenset(_USUAL)
_NO_ANSWER = re.compile(
    r"missing|unknown|refus|declined|skipped|inapplicable|prefer not|(do ?n.?t|not) know"
    r"|no (answer|response|data)|not (applicable|answered|asked|stated|available|recorded|measured)"
    r"|^(n/?a|dk|k\.? ?a)\.?$|keine angabe|wei(ß|ss) nicht|ne sait pas|no sabe",
    re.IGNORECASE,
)
_RECURS = 3
_KEEP = choices_of("gap_codes", "keep")


def _is_code(
    code: float, size: float, others: NDArray[np.float64], sizes: NDArray[np.intp]
) -> bool:
    """Whether a usual code, in `size` rows, stands apart from the column's other values."""
    low, high = others[[0, -1]]
    span, recurs = high - low, size >= _RECURS
    heaped = recurs and size > np.median(sizes)
    if code > 0:
        if code >= max(high + span, 1.5 * high):
            return recurs or code > 800  # a short code that stands once may be a true outlier
        # Nearer than that, it must be a heap well clear of the rest, as 99 among ages up to 70.
        return bool(len(others) > 10 and size >= 2 * max(sizes[-5:].max(), 3) and code > 1.2 * high)
    if low < 0:
        return bool(code < low - span and (code < -90 or (recurs and code < -2)))
    if code < -70:
        return True
    if code >= -2 and low == 0:  # a scale or a difference may run on below 0
        return bool(heaped and len(others) > 10)
    return bool(len(others) > 2 or code < -2) and bool(recurs or low - code > span / 5)


def find_codes(values: NDArray[np.float64], new: NDArray[np.float64] | None = None) -> list[float]:
    """The usual codes that stand apart from these values: their own, or those of `new` rows."""
    holder = values if new is None else new
    if _ANY_USUAL.isdisjoint((np.fmin.reduce(holder), np.fmax.reduce(holder))):
        return []
    numbers, sizes = np.unique(holder[np.isin(holder, _USUAL)], return_counts=True)
    # One new row with a code is read as it would be among many.
    least = 1 if new is None else _RECURS
    found = dict(zip(numbers.tolist(), np.maximum(sizes, least).tolist(), strict=True))
    others = np.concatenate([holder[~np.isin(holder, _USUAL)], [] if new is None else values])
    different, sizes = np.unique(others[~np.isnan(others)], return_counts=True)
    if len(different) < 2:
        return []
    return [code for code, size in found.items() if _is_code(code, size, different, sizes)]


def labelled_codes(labels: Mapping[str, str]) -> list[float]:
    """The numbers to which a file gives a label such as "refused"."""
    codes = (code for code, label in labels.items() if _NO_ANSWER.search(label))
    return [float(code) for code in codes if re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", code)]


def without_codes(
    name: str, column: TypedColumn, cells: pa.Array, codes: Sequence[float]
) -> TypedColumn:
    """Turn the codes into gaps. Their text stays in `written`, so a class called 9 is not lost."""
    if not codes or not (coded := column.values.isin(codes)).any():
        return replace(column, codes=tuple(codes)) if codes else column
    shown = tuple(map(number_text, sorted(column.values[coded].unique().tolist())))
    text = (
        f"In the column {quote(name)}, {listing(shown)} {agree(len(shown), 'was', 'were')} taken "
        f"as {agree(len(shown), 'a code', 'codes')} for a gap, in {count(coded.sum(), 'row')}."
    )
    notice = Notice(text, KIND, (name,), values=shown, choices=_KEEP)
    return replace(
        column,
        values=column.values.mask(coded),
        written=as_text(cells),
        codes=tuple(codes),
        notices=[*column.notices, notice],
    )


def in_one_line(notices: list[Notice]) -> list[Notice]:
    """A survey has codes in most of its columns, and one notice speaks for them all."""
    coded = [each for each in notices if each.kind == KIND]
    if len(coded) < 2:
        return notices
    names = tuple(each.columns[0] for each in coded)
    shown = tuple(dict.fromkeys(value for each in coded for value in each.values))
    text = (
        f"Codes for a gap ({listing(shown, most=5)}) were taken as gaps in the columns "
        f"{listing(names, most=8)}."
    )
    joint = Notice(text, KIND, names, values=shown, choices=_KEEP)
    return [joint, *(each for each in notices if each.kind != KIND)]
