"""Gaps in disguise: the user's own marks, and a spreadsheet's errors."""

from collections.abc import Sequence
from difflib import get_close_matches

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from assess_core.data.cells import blank_out, is_text, lookup, mask, text_bytes, without
from assess_core.data.phrases import agree, count, listing, quote
from assess_core.errors import AssessError, Choice, Notice

# The names of errors are translated, but keep their form: #DIV/0!, #¡VALOR!, #NOM?, #ЗНАЧ!.
_ERROR = (
    r"^(#[¡¿]?\p{Lu}[\p{Lu}/0_. ]+[!?]|#(?i:N/[ABD]|N[AV]|Н/Д|I/T|YOK|DIV/0!|VALUE!|REF!)"
    r"|Err:\d{3}|#{4,})$"
)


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
    """Point out each mark COLUMN=VALUE that names no column, and ask if it looks like a slip."""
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
