"""Numbers as people write them: decimal commas, grouped thousands, currencies and units."""

import re
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from assess_core.cache import cached_property
from assess_core.data.cells import (
    as_text,
    blank_out,
    mask,
    sample_cells,
    text_bytes,
    without_number_gaps,
)
from assess_core.data.options import choices_of
from assess_core.data.phrases import agree, count, listing, quote
from assess_core.data.reading.gaps import marking
from assess_core.data.reading.units import CURRENCY, SPACE, signs_of, split_units
from assess_core.errors import AssessError, Choice, Notice

_POINT, _COMMA = ord("."), ord(",")
_TO_FLOAT = pc.CastOptions(pa.float64())
_EXPONENT = r"([eE][+-]?\d+)?"
_COMMA_GROUPS = r"[1-9]\d{0,2}(,\d{3})+|[1-9]\d?(,\d\d)+,\d{3}"  # the second is India's
_WITH_POINT = rf"^[+-]?((\d+|{_COMMA_GROUPS})(\.\d*)?|\.\d+){_EXPONENT}$|^[+-]?(?i:inf|infinity)$"
_WITH_COMMA = (
    rf"^[+-]?((\d+|[1-9]\d{{0,2}}(\.\d{{3}})+)(,\d+)?|,\d+){_EXPONENT}$|^[+-]?(?i:inf|infinity)$"
)
_LIMIT = rf"^[<>≤≥]=?{SPACE}*"  # a censored value, such as <5 under a limit of detection
_UNDETECTED = (
    r"(?i)^((<=?|≤|below|under|less than) ?(the )?(l?lo[dq]|lld|[mr]?dl|ql|(lower )?limit.*"
    r"|(detect|quanti).*)|bl[dq]|blo[dq]|bll?oq|b[dq]l|(un|no[nt][- ]?)detect(ed|able)?)\.?$"
)
_MAY_BE_NUMBER = rf"^[^A-Za-z]*{CURRENCY}?[^A-Za-z]*\p{{Nd}}"  # unlike "c1" and "level 2"
_CYCLES = re.compile(
    r"(?i)(?<![a-z])c[tq](?![a-z])"
)  # of a PCR, where a smaller amount needs more cycles
_REWRITES = (
    (_LIMIT, ""),
    (r"""^=?"(.*)"$|^'([^']*)'?$""", r"\1\2"),  # a spreadsheet's marks for "keep as text"
    (r"^[−–]", "-"),
    ("∞", "inf"),
    (r"^\((.*\d.*)\)$", r"-\1"),  # an accountant's minus
    (rf"^([+-]?){CURRENCY}{SPACE}*|{SPACE}*{CURRENCY}$", r"\1"),
    (r"^([\d.,]+)-$", r"-\1"),
    (rf"(?:{SPACE}|['’])(\d{{3}})\b", r"\1"),
    (rf"{SPACE}?%$", "e-2"),
)


@dataclass(frozen=True)
class Numbers:
    """A column read as numbers. If `plain` is false, the text says more, as "$5" does."""

    values: NDArray[np.float64]
    plain: bool
    notices: tuple[Notice, ...] = ()
    units: pd.Series | None = None  # if any is written: each number's, or "" for a bare one


def _plain_numbers(cells: pa.Array) -> NDArray[np.float64] | None:
    """The cells as numbers, if all are written as a program writes them."""
    try:
        for top in (10, 1000):  # a failure takes time for each cell
            if len(cells) > 5 * top:
                pc.cast(cells[:top], options=_TO_FLOAT)
        return pc.cast(cells, options=_TO_FLOAT).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return None


def _cast_commas(cells: pa.Array) -> NDArray[np.float64] | None:
    """The quick way for a column that has decimal commas and nothing else unusual."""
    bounds, data = text_bytes(cells)
    if _marks(*_fits(cells[:50])) != {"comma"} or _POINT in data:
        return None
    pointed = data + (data == _COMMA) * np.uint8(_POINT - _COMMA)
    buffers = [None, pa.py_buffer(bounds - bounds[0]), pa.py_buffer(pointed)]
    rewritten = pa.Array.from_buffers(cells.type, len(cells), buffers)
    return _plain_numbers(blank_out(rewritten, mask(cells.is_null())))


def _undecorated(cells: pa.Array, *, insist: bool) -> tuple[pa.Array, pa.Array]:
    """The digits of each cell, and its unit or currency."""
    if pc.match_substring_regex(cells, "[０-９]").true_count:
        cells = pc.utf8_normalize(cells, "NFKC")
    signs = signs_of(cells)
    for pattern, replacement in _REWRITES:
        cells = pc.replace_substring_regex(cells, pattern, replacement)
    cells, units = split_units(cells, insist=insist)
    return cells, pc.coalesce(signs, units)


def _fits(digits: pa.Array) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Which cells are numbers with a decimal point, and which with a decimal comma."""
    point, comma = (mask(pc.match_substring_regex(digits, p)) for p in (_WITH_POINT, _WITH_COMMA))
    return point, comma


def _marks(point: NDArray[np.bool_], comma: NDArray[np.bool_]) -> set[str]:
    shown = {"point": point & ~comma, "comma": comma & ~point}
    return {mark for mark, cells in shown.items() if cells.any()}


@dataclass
class _Candidate:
    """A column that holds numbers, before its decimal mark is settled."""

    digits: pa.Array
    values: NDArray[np.float64] | None = None  # where one quick cast gave them
    plain: bool = False
    strays: pa.Array | None = None
    censored: NDArray[np.bool_] | None = None
    undetected: NDArray[np.bool_] | None = None
    units: pd.Series | None = None

    @cached_property
    def fits(self) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        return _fits(self.digits)

    @cached_property
    def marks(self) -> set[str]:
        """The decimal marks that some cell shows beyond doubt."""
        if self.values is not None:
            if early := _marks(*_fits(self.digits[:50])):
                return early
            if _POINT not in text_bytes(self.digits)[1]:
                return set()
        return _marks(*self.fits)

    @cached_property
    def ambiguous(self) -> pa.Array:
        """The cells such as 1.234, which are numbers under either mark."""
        _, data = text_bytes(self.digits)
        if _POINT not in data and _COMMA not in data:
            return self.digits[:0]
        marked = self.digits.filter(pc.match_substring_regex(self.digits, "[.,]"))
        return marked.filter(np.logical_and(*_fits(marked)))

    def read(self, mark: str) -> NDArray[np.float64]:
        point, comma = self.fits
        as_point = pc.replace_substring(self.digits, ",", "")
        as_comma = pc.replace_substring(pc.replace_substring(self.digits, ".", ""), ",", ".")
        chosen = pc.if_else(comma if mark == "comma" else ~point, as_comma, as_point)
        return np.asarray(blank_out(chosen, ~(point | comma)).cast(pa.float64()))


def _candidate(cells: pa.Array, *, insist: bool) -> _Candidate | None:
    if (values := _plain_numbers(cells)) is not None:
        return _Candidate(cells, values, plain=True)
    sample = without_number_gaps(sample_cells(cells)).drop_null()
    sample = sample.filter(~mask(pc.match_substring_regex(sample, _UNDETECTED)))
    if not insist and pc.match_substring_regex(sample, _MAY_BE_NUMBER).true_count < len(sample) / 2:
        return None
    cells = without_number_gaps(cells)
    if cells.null_count == len(cells) and not insist:
        return None
    for cast in (_plain_numbers, _cast_commas):
        if (values := cast(cells)) is not None:
            return _Candidate(cells, values)
    digits, _ = _undecorated(sample, insist=insist)
    if not insist and np.logical_or(*_fits(digits)).sum() < len(sample) / 2:
        return None
    undetected = mask(pc.match_substring_regex(cells, _UNDETECTED))
    cells = blank_out(cells, undetected)
    digits, units = _undecorated(cells, insist=insist)
    candidate = _Candidate(digits, undetected=undetected)
    numeric = np.logical_or(*candidate.fits)
    if units.null_count < len(units):
        candidate.units = as_text(blank_out(units.fill_null(""), ~numeric))
    candidate.strays = cells.filter(~numeric).drop_null()
    candidate.censored = numeric & mask(pc.match_substring_regex(cells, _LIMIT))
    different = len(cells.filter(numeric & ~candidate.censored).unique())
    # "0, 1, 2, >2" and "0, 1, 2, 3+" are categories; a word among many measurements is a typo.
    if (candidate.censored | undetected).any() and different <= 4 and not insist:
        return None
    if insist or not len(candidate.strays):
        return candidate
    share = numeric.sum() / (numeric.sum() + len(candidate.strays))
    typos = different >= 5 * len(candidate.strays.unique()) or (share >= 0.95 and different > 4)
    return candidate if typos and share >= (0.5 if different > 20 else 0.8) else None


def _decimal_mark(name: str, example: str, seen: set[str], separator: str | None) -> str:
    """The decimal mark under which to read an ambiguous number, if the file shows it."""
    if "." in example:
        if "comma" not in seen and (seen or separator != ";"):
            return "point"
    elif len(seen) == 1:
        return next(iter(seen))
    elif not seen and separator in (",", None):
        return "point"
    beside = " in a file with decimal commas" if "comma" in seen else ""
    raise AssessError(
        f"The column {quote(name)} holds {quote(example)}{beside}. That could be the whole number "
        f"{example.replace('.', '').replace(',', '')} or a number with three decimals.",
        choices=choices_of("decimal"),
    )


def _stray_notice(name: str, strays: pa.Array) -> Notice:
    examples = strays.unique()[:50].to_pylist()
    return Notice(
        f"The column {quote(name)} holds numbers, apart from {count(len(strays), 'cell')} with "
        f"{listing(examples, most=3)}, taken as "
        f"{agree(len(strays), 'a gap', 'gaps')}.",
        "stray_text",
        (name,),
        values=tuple(examples[:3]),
        choices=(Choice("Take the column as categories", {"types": {name: "category"}}),),
    )


def _beyond_limits(
    name: str, cells: pa.Array, limits: NDArray[np.float64], missing: str | None
) -> Numbers:
    """Censored values, each half a unit of its limit's last digit beyond that limit."""
    different, places = np.unique(limits, return_inverse=True)
    decimals = [len(np.format_float_positional(limit).partition(".")[2]) for limit in different]
    sides = np.where(mask(pc.match_substring_regex(cells, "^[<≤]")), -1, 1)
    values = limits + sides * 0.5 * 10.0 ** -np.array(decimals)[places]
    example, value = cells[0].as_py(), f"{values[0]:.12g}"
    text = (
        f"The column {quote(name)} has {count(len(cells), 'cell')} with only a limit, such as "
        f"{quote(example)}. {agree(len(cells), 'It was', 'Each was')} kept as a number just beyond "
        f"its limit, here {quote(value)}, so that the order holds."
    )
    undo = marking("Take them as gaps", missing, name, cells.unique().to_pylist())
    notice = Notice(text, "censored", (name,), values=(example, value), choices=(undo,))
    return Numbers(values, plain=False, notices=(notice,))


def _undetected_notice(name: str, cells: pa.Array, value: float, missing: str | None) -> Notice:
    words, shown = cells.unique().to_pylist(), f"{value:.12g}"
    text = (
        f"The column {quote(name)} has {count(len(cells), 'cell')} below detection "
        f"({listing(words, most=3)}), taken as {quote(shown)} so that the order holds."
    )
    undo = marking("Take them as gaps", missing, name, words)
    return Notice(text, "censored", (name,), values=(*words[:3], shown), choices=(undo,))


def read_numbers(
    columns: Mapping[str, pa.Array],
    *,
    decimal: str | None = None,
    separator: str | None = None,
    missing: str | None = None,
    insist: bool = False,
    known: Iterable[float] = (),
) -> dict[str, Numbers]:
    """Read those columns of text that hold numbers, or all of them if `insist` is true.

    They are taken together, because one column can show the decimal mark of another. `known` are
    the numbers of training, which then settle where a word for "below detection" lies.
    """
    look = partial(_candidate, insist=insist)
    long = any(len(cells) > 50_000 for cells in columns.values())
    with ThreadPoolExecutor(4) as pool:  # Arrow releases the GIL
        candidates = (pool.map if long else map)(look, columns.values())
        found = {name: c for name, c in zip(columns, candidates, strict=True) if c}
    commas = any("comma" in c.marks for c in found.values() if not c.plain)
    points_in_doubt = commas or separator == ";" or decimal == "comma"
    in_file: set[str] | None = None
    result = {}
    for name, column in found.items():
        values, notices = column.values, []
        if values is None or (points_in_doubt and not column.marks):
            mark = decimal or "point"
            if len(column.ambiguous) and not decimal:
                if in_file is None:
                    in_file = set().union(*(c.marks for c in found.values()))
                seen = column.marks or in_file
                # Try a number with a point first: it is the more likely to be refused.
                example = min(column.ambiguous.unique().to_pylist(), key=lambda text: "," in text)
                mark = _decimal_mark(name, example, seen, separator)
                if not seen and "," in example:
                    text = (
                        f"In the column {quote(name)}, the comma of {quote(example)} was taken to "
                        "mark thousands."
                    )
                    undo = choices_of("decimal", "comma")
                    notices.append(
                        Notice(text, "thousands", (name,), values=(example,), choices=undo)
                    )
            if values is None or len(column.ambiguous):
                values = column.read(mark)
        if column.censored is not None and (rows := column.censored).any():
            beyond = _beyond_limits(name, columns[name].filter(rows), values[rows], missing)
            values = values.copy()
            values[rows] = beyond.values
            notices += beyond.notices
        if column.undetected is not None and (rows := column.undetected).any():
            usual = np.fromiter(known, float)
            end = np.nanmax if _CYCLES.search(name) else np.nanmin
            value = float(end(np.append(usual if len(usual) else values, 0)))
            values = np.where(rows, value, values)
            notices.append(_undetected_notice(name, columns[name].filter(rows), value, missing))
        if column.strays is not None and len(column.strays):
            notices.append(_stray_notice(name, column.strays))
        plain = column.plain and not _has_codes(column.digits, values)
        result[name] = Numbers(values, plain, tuple(notices), column.units)
    return result


def shown_decimal_mark(columns: Iterable[pa.Array]) -> str | None:
    """The mark that these columns of numbers show beyond doubt, if they agree."""
    candidates = filter(None, (_candidate(cells, insist=True) for cells in columns))
    marks = set().union(*(each.marks for each in candidates))
    return marks.pop() if len(marks) == 1 else None


def _has_codes(digits: pa.Array, values: NDArray[np.float64]) -> bool:
    """Whether reading as numbers lost leading zeros, or the end of a very long code."""
    if (values[:50] > np.floor(values[:50])).any():
        return False
    size = np.abs(values)
    return bool(((size >= 2**53) | (mask(pc.starts_with(digits, "0")) & (size >= 1))).any())
