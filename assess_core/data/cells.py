"""Columns of cells, held as Arrow arrays for speed: gaps, text, rows, and fingerprints."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from functools import reduce

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

PADDING = " \t\r\n\x0b\x0c\x1a\xa0\u2007\u2009\u200b\u200e\u200f\u202f\u3000\ufeff"


def _spellings(*words: str) -> frozenset[str]:
    return frozenset(form for w in words for form in (w, w.lower(), w.upper(), w.title()))


# Never a value, not even a class.
SURE_GAPS = _spellings("?", "NaN", "<NA>", "NaT", "\\N")
# A gap among categories, though it could name a class.
LIKELY_GAPS = _spellings("NA", "n/a", "n.a.", "null", "(blank)", "(null)")
# A gap only among numbers or dates: "none" and "-" are common categories.
NUMBER_GAPS = (
    SURE_GAPS
    | LIKELY_GAPS
    | _spellings("None", "nil", "missing", "unknown", "n.a", "nd", "n.d.", "n/d", "k.A.", "-nan")
    | _spellings("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NV", "#WERT!")
    | {"-", "--", "---", "–", "—", ".", "..", "...", "??", "*"}
)
_NUMBER_GAPS = pa.array(sorted(NUMBER_GAPS))

NUMBER = re.compile(
    r"(?:[<>≤≥]=? ?)?[-+−(]?[$€£¥]?\s?[-+]?[.,]?\d[\d.,'’\s]*([eE][-+]?\d+)?\s?[%$€£¥)]?|[-+]?inf"
)


def looks_numeric(cell: object) -> bool:
    """Whether one cell is a number in any common spelling."""
    return isinstance(cell, float) or (isinstance(cell, str) and bool(NUMBER.fullmatch(cell)))


def is_text(cells: pa.Array) -> bool:
    """Whether the cells are strings, as opposed to ready numbers or dates."""
    return bool(pa.types.is_string(cells.type) or pa.types.is_large_string(cells.type))


def mask(flags: pa.Array) -> NDArray[np.bool_]:
    """Arrow's flags as NumPy's, with gaps false."""
    if not len(flags):
        return np.zeros(0, dtype=bool)
    flags = flags.fill_null(False) if flags.null_count else flags
    bits = np.unpackbits(np.frombuffer(flags.buffers()[1], np.uint8), bitorder="little")
    return bits[flags.offset : flags.offset + len(flags)].view(bool)


def text_bytes(cells: pa.Array) -> tuple[np.ndarray, NDArray[np.uint8]]:
    """Where each cell of text starts and ends, and the bytes of them all, without a copy."""
    _, offsets, data = cells.buffers()
    width = np.int32 if pa.types.is_string(cells.type) else np.int64
    if not len(cells):
        return np.zeros(1, width), np.zeros(0, np.uint8)
    bounds = np.frombuffer(offsets, width)[cells.offset : cells.offset + len(cells) + 1]
    return bounds, np.frombuffer(data or b"", np.uint8)[bounds[0] : bounds[-1]]


def blank_out(cells: pa.Array, where: NDArray[np.bool_]) -> pa.Array:
    """Turn some cells into gaps. Only the flags are new, so no text is copied."""
    if not where.any():
        return cells
    filled = np.concatenate([np.zeros(cells.offset, bool), mask(cells.is_valid()) & ~where])
    flags = pa.py_buffer(np.packbits(filled, bitorder="little"))
    return pa.Array.from_buffers(
        cells.type, len(cells), [flags, *cells.buffers()[1:]], offset=cells.offset
    )


def without(cells: pa.Array, markers: pa.Array) -> pa.Array:
    """Turn the cells that hold one of the markers into gaps."""
    return blank_out(cells, mask(pc.is_in(cells, value_set=markers)))


def without_number_gaps(cells: pa.Array) -> pa.Array:
    """Turn `NUMBER_GAPS` into gaps. No mark ends in a digit, so such cells are skipped."""
    bounds, data = text_bytes(cells)
    if not len(data):
        return cells
    last = data[bounds[1:] - bounds[0] - 1]
    marked = (last < ord("0")) | (last > ord("9"))
    rows = np.flatnonzero(marked)
    marked[rows] = mask(pc.is_in(cells.take(rows), value_set=_NUMBER_GAPS))
    return blank_out(cells, marked)


def tidy(cells: pa.Array) -> pa.Array:
    """Trim text, and make empty cells gaps."""
    if not is_text(cells):
        return cells
    bounds, data = text_bytes(cells)
    if data.min(initial=255) <= ord(" ") or data.max(initial=0) > 127:  # else there is no padding
        cells = pc.utf8_trim(cells, PADDING)
        bounds, _ = text_bytes(cells)
    return blank_out(cells, bounds[1:] == bounds[:-1])


def number_text(value: float) -> str:
    """A number as a label: 1 for 1.0, and no digit lost."""
    return str(int(value)) if value.is_integer() and abs(value) < 1e16 else repr(value)


def cell_text(value: object) -> str:
    """Any Python value as the text of a cell."""
    if isinstance(value, float | np.floating):
        return number_text(float(str(value)))
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, datetime):
        return str(value).removesuffix(" 00:00:00")
    return str(value).encode(errors="replace").decode()


def filled_fields(cells: pa.Array) -> list[pa.Array]:
    """A column for each type that the cells have. Only `reading.stored` makes several types."""
    fields = cells.flatten() if pa.types.is_struct(cells.type) else [cells]
    return [each for each in fields if each.null_count < len(each)]


def text_cells(cells: pa.Array) -> pa.Array:
    """Every cell as text that reads back as the same value."""
    if is_text(cells):
        return cells
    texts = []
    for each in filled_fields(cells):
        if not is_text(each):
            encoded = each.dictionary_encode()
            spell = number_text if pa.types.is_floating(each.type) else cell_text
            spelled = pa.array(map(spell, encoded.dictionary.to_pylist()), pa.string())
            each = spelled.take(encoded.indices)
        texts.append(each)
    return reduce(pc.coalesce, texts) if texts else pa.nulls(len(cells), pa.string())


def as_arrow(column: pd.Series) -> pa.Array:
    """A column as one Arrow array."""
    cells = pa.array(column, from_pandas=True)
    return cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells


def as_text(cells: pa.Array) -> pd.Series:
    """Cells of any type as a pandas column of text."""
    return pd.Series(text_cells(cells), dtype="str", copy=False)


def recoded(text: pd.Series, changes: Mapping[str, str | None]) -> pd.Series:
    """With some cells replaced. One that is mapped to None stays as it is."""
    return text.map(changes).astype("str").fillna(text) if changes else text


def unambiguous(cells: pa.Array) -> pa.Array:
    """A fourth decimal keeps a true 1.234 from being taken for a grouped thousand."""
    return pc.replace_substring_regex(cells, r"^(-?\d{1,3}\.\d{3})$", r"\10")


def sample_cells(cells: pa.Array, size: int = 300) -> pa.Array:
    """Evenly spaced filled cells, by which to judge a column."""
    if len(cells) - cells.null_count <= size:
        return cells.drop_null()
    filled = np.flatnonzero(mask(cells.is_valid()))
    return cells.take(filled[np.linspace(0, len(filled) - 1, size).astype(np.intp)])


def blank_rows(columns: Sequence[pa.Array]) -> NDArray[np.bool_]:
    """Which rows have no filled cell."""
    blank = np.ones(len(columns[0]), dtype=bool)
    for cells in sorted(columns, key=lambda cells: cells.null_count):
        blank &= mask(cells.is_null())
        if not blank.any():
            break
    return blank


def keep_rows(columns: Sequence[pa.Array], keep: NDArray[np.bool_]) -> list[pa.Array]:
    """The chosen rows of every column."""
    rows = np.flatnonzero(keep)
    if len(rows) and rows[-1] - rows[0] + 1 == len(rows):
        return [cells.slice(rows[0], len(rows)) for cells in columns]
    flags = pa.array(keep)
    return [cells.filter(flags) for cells in columns]


def squeeze(text: str) -> str:
    """Text with single spaces, and accents stored in one way."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def _loose(name: str) -> str:
    return re.sub(r"[\s_]+", "", name).casefold()


def lookup(wanted: object, names: Iterable[str]) -> str | None:
    """The one name that matches, if need be apart from capitals, spaces and underscores."""
    names, text = list(names), squeeze(str(wanted))
    if text in names:
        return text
    alike = [name for name in names if _loose(name) == _loose(text)]
    return alike[0] if len(alike) == 1 else None


def fingerprint(description: object, columns: Iterable[pd.Series | np.ndarray]) -> str:
    """Digest some plain values, by their `repr`, and some columns."""
    digest = hashlib.sha256(ascii(description).encode())
    for column in columns:
        if column.dtype.kind in "fiuM":
            digest.update(np.ascontiguousarray(column).view(np.uint8).data)
        elif len(column):
            cells = as_arrow(column).cast(pa.large_string())
            bounds, data = text_bytes(cells.fill_null("") if cells.null_count else cells)
            digest.update(np.diff(bounds).astype(np.int32).data)
            digest.update(data.data)
    return digest.hexdigest()[:16]
