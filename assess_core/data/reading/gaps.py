"""Cells that stand for a gap: the user's marks, a spreadsheet's errors, and codes such as -999."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from assess_core.data.cells import (
    as_text,
    blank_out,
    is_text,
    lookup,
    mask,
    number_text,
    text_bytes,
    text_cells,
    without,
)
from assess_core.data.options import choices_of
from assess_core.data.phrases import agree, count, listing, quote
from assess_core.data.reading.stages import TypedColumn
from assess_core.errors import AssessError, Choice, Notice

# The names of errors are translated, but keep their form: #DIV/0!, #¡VALOR!, #NOM?, #ЗНАЧ!.
_ERROR = (
    r"^(#[¡¿]?\p{Lu}[\p{Lu}/0_. ]+[!?]|#(?i:N/[ABD]|N[AV]|Н/Д|I/T|YOK|DIV/0!|VALUE!|REF!)"
    r"|Err:\d{3}|#{4,})$"
)
_CODE_NOTICE = "missing_code"
_POSITIVE_CODES = [
    *(int(digit * length) for digit in "789" for length in range(2, 10)),
    *(10**length - less for length in range(2, 10) for less in (2, 3)),
    *(9, 99.9, 99.99, 999.9, 999.99, 9999.9, 9999.99),
]
_USUAL_CODES = sorted([*_POSITIVE_CODES, *(-code for code in _POSITIVE_CODES), -8, -7, -2, -1])
_ANY_USUAL = frozenset(_USUAL_CODES)
_NO_ANSWER = re.compile(
    r"missing|unknown|refus|declined|skipped|inapplicable|prefer not|(do ?n.?t|not) know"
    r"|no (answer|response|data)|not (applicable|answered|asked|stated|available|recorded|measured)"
    r"|^(n/?a|dk|k\.? ?a)\.?$|keine angabe|wei(ß|ss) nicht|ne sait pas|no sabe",
    re.IGNORECASE,
)
_RECURS = 3
_KEEP = choices_of("gap_codes", "keep")


def _marks(missing: str | None) -> list[str]:
    return [mark.strip() for mark in (missing or "").split(";") if mark.strip()]


def _own_value(mark: str, name: str) -> str | None:
    """VALUE, if the mark is COLUMN=VALUE for this column. Either part may hold an equals sign."""
    signs = [place for place, sign in enumerate(mark) if sign == "="]
    return next((mark[p + 1 :].strip() for p in signs if lookup(mark[:p], [name])), None)


def marks_of(missing: str | None, name: str) -> list[str]:
    """The marks that apply to a column: its own, and those for all columns."""
    return [_own_value(mark, name) or mark for mark in _marks(missing)]


def marking(label: str, missing: str | None, name: str, values: Sequence[str]) -> Choice:
    """The choice that makes gaps of some values of a column, beside the marks already stated."""
    marks = [*_marks(missing), *(f"{name}={value}" for value in values)]
    return Choice(label, {"missing": ";".join(marks)}, about=name)


def unknown_column_notices(
    missing: str | None, names: Sequence[str], columns: Sequence[pa.Array]
) -> list[Notice]:
    """Point out each mark COLUMN=VALUE that names no column, and ask if it looks like a typo."""
    notices = []
    for mark in _marks(missing):
        column, sign, value = (part.strip() for part in mark.partition("="))
        if not sign or any(_own_value(mark, name) for name in names):
            continue
        if any(is_text(cells) and pc.equal(cells, mark).true_count for cells in columns):
            continue
        text = (
            f"There is no column {quote(column)} for the mark {quote(mark)}. "
            f"The columns are {listing(names)}."
        )
        alike = get_close_matches(column, names)
        if alike and not any(value in marks_of(missing, name) for name in alike):
            choices = [marking("Mark it in this column", missing, n, [value]) for n in alike]
            raise AssessError(text, choices=choices)
        notices.append(Notice(text, "unknown_column", setting="missing"))
    return notices


def without_marks(cells: pa.Array, marks: list[str]) -> pa.Array:
    """Turn the marks into gaps. A number may be spelled with more zeros or a decimal comma."""
    if not marks:
        return cells
    if pa.types.is_timestamp(cells.type):
        return blank_out(cells, mask(pc.is_in(text_cells(cells), pa.array(marks))))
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


def _is_code(
    code: float, size: float, others: NDArray[np.float64], sizes: NDArray[np.intp]
) -> bool:
    """Whether a usual code, in `size` rows, stands apart from the column's other values."""
    low, high = others[[0, -1]]
    span, recurs = high - low, size >= _RECURS
    heaped = recurs and size > np.median(sizes)
    if code > 0:
        if code >= max(high + span, 1.5 * high):
            return recurs or code > 800  # a short code that occurs once may be a true outlier
        # Nearer than that, it must be common and well clear of the rest, as 99 among ages up to 70.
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
    numbers, sizes = np.unique(holder[np.isin(holder, _USUAL_CODES)], return_counts=True)
    # One new row with a code is read as it would be among many.
    least = 1 if new is None else _RECURS
    found = dict(zip(numbers.tolist(), np.maximum(sizes, least).tolist(), strict=True))
    others = np.concatenate([holder[~np.isin(holder, _USUAL_CODES)], [] if new is None else values])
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
    notice = Notice(text, _CODE_NOTICE, (name,), values=shown, choices=_KEEP)
    return replace(
        column,
        values=column.values.mask(coded),
        written=as_text(cells),
        codes=tuple(codes),
        notices=[*column.notices, notice],
    )


def in_one_line(notices: list[Notice]) -> list[Notice]:
    """A survey has codes in most of its columns, and one notice covers them all."""
    coded = [each for each in notices if each.kind == _CODE_NOTICE]
    if len(coded) < 2:
        return notices
    names = tuple(each.columns[0] for each in coded)
    shown = tuple(dict.fromkeys(value for each in coded for value in each.values))
    text = (
        f"Codes for a gap ({listing(shown, most=5)}) were taken as gaps in the columns "
        f"{listing(names, most=8)}."
    )
    joint = Notice(text, _CODE_NOTICE, names, values=shown, choices=_KEEP)
    return [joint, *(each for each in notices if each.kind != _CODE_NOTICE)]
