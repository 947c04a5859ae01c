"""WEKA's ARFF, read here because SciPy refuses strings and sparse rows, and liac-arff dates."""

import io
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from assess_core.data.cells import mask, tidy
from assess_core.data.limits import MAX_ROWS, check_shape
from assess_core.data.options import ReadOptions
from assess_core.data.phrases import listing, quote
from assess_core.data.reading.dates import ISO_DATE, MONTH_NAME, date_parts
from assess_core.data.reading.stages import RawTable
from assess_core.data.table import ADDED_WEIGHT, Kind
from assess_core.errors import AssessError

_TOKEN = re.compile(
    r"""'[^'\\]*(?:\\.[^'\\]*)*'|"[^"\\]*(?:\\.[^"\\]*)*"|%.*|[{}]|[^\s,{}%]+""", re.ASCII
)
_NEEDS_CARE = re.compile(r"""['"{%]""")
_ESCAPES = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))
_ZONE = r"(?:z|[a-z]{3,5})?(?P<zone>(?:[+-]\d\d:?(?:\d\d)?)?)"
# What each letter of a pattern for Java's SimpleDateFormat matches.
_DATE_LETTERS = {
    **dict.fromkeys(("yy", "YY"), r"(?P<year>\d\d|\d{4})"),
    **dict.fromkeys("yY", r"(?P<year>\d{4}|\d\d)"),
    **dict.fromkeys(("MMM", "LLL"), MONTH_NAME),
    **dict.fromkeys("ML", r"(?P<month>\d\d?)"),
    **dict.fromkeys("HhKk", r"(?P<hour>\d\d?)"),
    **dict.fromkeys("zZX", _ZONE),
    **dict.fromkeys("EG", r"\pL+"),
    **dict.fromkeys("uFW", r"\d"),
    "d": r"(?P<day>\d\d?)",
    "D": r"(?P<day>\d{1,3})",
    "m": r"(?P<minute>\d\d?)",
    "s": r"(?P<second>\d\d?)",
    "S": r"(?P<ms>\d{1,3})",
    "a": "(?P<half>[ap]m)",
}
_CELLS_AT_ONCE = 500_000

Lines = Iterator[tuple[int, str]]


@dataclass(frozen=True)
class _Attribute:
    name: str
    kind: Kind
    omitted: str  # the value of a cell that a sparse row leaves out
    values: tuple[str, ...] = ()  # of a nominal attribute
    date_format: str = ""


def _tokens(line: str) -> list[str]:
    tokens = _TOKEN.findall(line)
    return tokens[:-1] if tokens and tokens[-1].startswith("%") else tokens


def _value(token: str) -> str:
    if token == "?":
        return ""
    if len(token) < 2 or token[0] not in "'\"" or token[-1] != token[0]:
        return token
    return re.sub(r"\\(?:([0-3]?[0-7]{1,2})|(.))", _unescaped, token[1:-1])


def _unescaped(escape: re.Match[str]) -> str:
    return chr(int(escape[1], 8)) if escape[1] else _ESCAPES.get(escape[2], escape[2])


def _problem(number: int, problem: str) -> AssessError:
    return AssessError(f"Line {number:,} of the ARFF file {problem}. Correct that line.")


def _attribute(number: int, tokens: list[str]) -> _Attribute:
    if len(tokens) < 3:
        raise _problem(number, "needs a name and a type after @attribute")
    name, type_, more = _value(tokens[1]), tokens[2].lower(), [_value(t) for t in tokens[3:]]
    if type_ == "{" and more:
        return _Attribute(name, "category", more[0], tuple(more[:-1]))
    if type_.split("[")[0] in ("numeric", "real", "integer"):
        return _Attribute(name, "number", "0")
    if type_ == "string":
        return _Attribute(name, "text", "")
    if type_ == "date":
        return _Attribute(name, "date", "", date_format=" ".join(more))
    raise _problem(
        number,
        f"gives {quote(name)} the type {quote(tokens[2])}, but Assess reads numeric, string and "
        "date attributes and lists of values in braces",
    )


def _header(lines: Lines) -> list[_Attribute]:
    attributes: list[_Attribute] = []
    for number, line in lines:
        tokens = _tokens(line.replace("\xa0", " ")) or [""]
        keyword = tokens[0].lower()
        if keyword == "@data" and attributes:
            return attributes
        if keyword == "@attribute":
            while "{" in tokens and "}" not in tokens and (more := next(lines, None)):
                tokens += _tokens(more[1])
            attributes.append(_attribute(number, tokens))
            check_shape(1, len(attributes))
        elif keyword not in ("@relation", ""):
            raise _problem(number, "should start with @relation, @attribute or @data")
    raise AssessError("The ARFF file has no @data line, so it holds no rows. Is it complete?")


def _weight(number: int, token: str) -> float:
    with suppress(ValueError):
        if 0 <= (weight := float(token)) < np.inf:
            return weight
    raise _problem(number, f"has the weight {quote(token)}, which is no number from 0 up")


def _rows(
    lines: Lines, attributes: list[_Attribute], weights: dict[int, float]
) -> Iterator[tuple[int, list[str]]]:
    """Each row of data, after its line number. A stated weight goes into `weights`."""
    omitted, width = [attribute.omitted for attribute in attributes], len(attributes)
    for number, line in lines:
        if not _NEEDS_CARE.search(line) and len(row := line.split(",")) == width:
            yield number, [cell if "?" not in cell else _value(cell.strip()) for cell in row]
            continue
        tokens = _tokens(line)
        if len(tokens) > 3 and tokens[-3] == "{" and tokens[-1] == "}":
            weights[number] = _weight(number, tokens[-2])
            del tokens[-3:]
        if tokens[:1] == ["{"]:
            row, places = omitted.copy(), tokens[1:-1:2]
            fit = all(p.isdecimal() and len(p) < 9 and int(p) < width for p in places)
            if tokens[-1] != "}" or len(tokens) % 2 or not fit:
                raise _problem(number, f"should hold pairs of a position below {width} and a value")
            for place, token in zip(places, tokens[2:-1:2], strict=True):
                row[int(place)] = _value(token)
            yield number, row
        elif len(tokens) == width:
            yield number, [_value(token) for token in tokens]
        elif tokens:
            raise _problem(number, f"has {len(tokens):,} values for {width:,} attributes")


def _date_pattern(date_format: str) -> str:
    """A pattern for Java's SimpleDateFormat as a regular expression."""
    pattern = ""
    for part in re.finditer(r"'((?:[^']|'')*)'|([A-Za-z])\2*|.", date_format):
        if part[2]:
            pattern += _DATE_LETTERS.get(part[0][:3], _DATE_LETTERS.get(part[2], part[0]))
        else:
            text = part[0] if part[1] is None else part[1].replace("''", "'") or "'"
            pattern += " +" if text == " " else rf"\Q{text}\E"
    return pattern


def _iso_dates(cells: pa.Array, date_format: str) -> pa.Array:
    """The dates in ISO's spelling, each with its zone. One that doesn't fit gives a gap."""
    pattern = _date_pattern(date_format)
    try:
        parts = date_parts(cells, pattern)
    except pa.ArrowInvalid:
        return pa.nulls(len(cells), pa.string())
    letters = re.sub("'[^']*'", "", date_format)
    days = parts["day"] - 1 if "D" in letters else parts["day"] * 0  # D counts from 1 January
    parts["day"] -= days
    parts["hour"] %= 24
    dates = pd.to_datetime(parts, errors="coerce") + pd.to_timedelta(days, "D")
    texts = pa.array(dates.dt.round("ms").astype("M8[ms]").reindex(range(len(cells))))
    zones = pc.extract_regex(cells, f"(?i)^{pattern}$").field("zone") if _ZONE in pattern else ""
    return pc.binary_join_element_wise(texts.cast(pa.string()), zones, "")


def _checked(attribute: _Attribute, cells: pa.Array, line_numbers: list[int]) -> pa.Array:
    """Refuse, as WEKA does, a category or a date that does not follow the header."""
    if attribute.kind == "category":
        fits = pc.is_in(cells, tidy(pa.array(attribute.values, pa.string())))
        expected = f"among its declared values, {listing(attribute.values)}"
        result = cells
    elif attribute.kind == "date":
        result = _iso_dates(cells, attribute.date_format) if attribute.date_format else cells
        fits = pc.match_substring_regex(result, f"(?i)^{ISO_DATE}$")
        expected = f"a date of the form {quote(attribute.date_format or 'yyyy-MM-ddTHH:mm:ss')}"
    else:
        return cells
    for row in np.flatnonzero(mask(cells.is_valid()) & ~mask(fits))[:1]:
        value = quote(cells[row].as_py())
        raise _problem(
            line_numbers[row],
            f"gives {quote(attribute.name)} the value {value}, which is not {expected}",
        )
    return result


def read_arff(data: bytes, _: ReadOptions) -> RawTable:
    """Read an ARFF file from UTF-8 text."""
    lines = enumerate(io.TextIOWrapper(io.BytesIO(data), encoding="utf-8"), start=1)
    attributes = _header(lines)
    # A sparse row of a few bytes can stand for thousands of cells.
    starts = re.finditer(rb"[\r\n][ \t]*[^\s%@]", data)
    check_shape(sum(1 for _ in islice(starts, MAX_ROWS + 1)), len(attributes))
    weights: dict[int, float] = {}
    line_numbers: list[int] = []
    rows = _rows(lines, attributes, weights)
    chunks = [[pa.array([], pa.string())] for _ in attributes]
    while batch := list(islice(rows, _CELLS_AT_ONCE // len(attributes))):
        numbers, values = zip(*batch, strict=True)
        line_numbers += numbers
        for column, cells in zip(chunks, zip(*values, strict=True), strict=True):
            column.append(pa.array(cells, pa.string()))
    table = RawTable([], [])
    if set(weights.values()) - {1}:  # it comes first, since the last column is the class
        name = ADDED_WEIGHT
        while name in {attribute.name for attribute in attributes}:
            name += "_"
        table.add(name, pa.array([weights.get(number, 1.0) for number in line_numbers]))
        table.weight, table.unused = 0, [0]
    for attribute, parts in zip(attributes, chunks, strict=True):
        if attribute.kind != "number":
            table.declared[len(table.names)] = attribute.kind
        table.add(attribute.name, _checked(attribute, tidy(pa.concat_arrays(parts)), line_numbers))
    return table
