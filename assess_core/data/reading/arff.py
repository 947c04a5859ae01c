"""WEKA's ARFF, read here because SciPy refuses strings and sparse rows, and liac-arff dates."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import pandas as pd
import pyarrow as pa

from assess_core.data.cells import tidy
from assess_core.data.limits import MAX_ROWS, check_shape
from assess_core.data.model import Kind
from assess_core.data.options import ReadOptions
from assess_core.data.phrases import quote
from assess_core.data.reading.stages import RawTable
from assess_core.errors import AssessError, Notice

_TOKEN = re.compile(
    r"""'[^'\\]*(?:\\.[^'\\]*)*'|"[^"\\]*(?:\\.[^"\\]*)*"|%.*|[{}]|[^\s,{}%]+""", re.ASCII
)
_NEEDS_CARE = re.compile(r"""['"{%]""")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_JAVA_DATE_PARTS = {
    **{"yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "M": "%m", "dd": "%d"},
    **{"d": "%d", "HH": "%H", "H": "%H", "hh": "%I", "h": "%I", "mm": "%M", "ss": "%S"},
    **{"SSS": "%f", "a": "%p", "EEE": "%a", "EEEE": "%A", "Z": "%z", "XXX": "%z", "X": "%z"},
}
_CELLS_AT_ONCE = 500_000

Lines = Iterator[tuple[int, str]]


@dataclass(frozen=True)
class _Attribute:
    name: str
    kind: Kind
    omitted: str  # the value of a cell that a sparse row leaves out
    date_format: str = "ISO8601"


def _tokens(line: str) -> list[str]:
    tokens = _TOKEN.findall(line)
    return tokens[:-1] if tokens and tokens[-1].startswith("%") else tokens


def _value(token: str) -> str:
    if token == "?":
        return ""
    if len(token) < 2 or token[0] not in "'\"" or token[-1] != token[0]:
        return token
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), token[1:-1])


def _problem(number: int, problem: str) -> AssessError:
    return AssessError(f"Line {number:,} of the ARFF file {problem}. Correct that line.")


def _attribute(number: int, tokens: list[str]) -> _Attribute:
    if len(tokens) < 3:
        raise _problem(number, "needs a name and a type after @attribute")
    name, type_, more = _value(tokens[1]), tokens[2].lower(), [_value(t) for t in tokens[3:]]
    if type_ == "{" and more:
        return _Attribute(name, "category", more[0])
    if type_.split("[")[0] in ("numeric", "real", "integer"):
        return _Attribute(name, "number", "0")
    if type_ == "string":
        return _Attribute(name, "text", "")
    if type_ == "date" and not more:
        return _Attribute(name, "date", "")
    if type_ == "date":
        parts = re.finditer(r"'([^']*)'|([A-Za-z])\2*|.", " ".join(more))
        pattern = "".join(part[1] or _JAVA_DATE_PARTS.get(part[0], part[0]) for part in parts)
        return _Attribute(name, "date", "", pattern)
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


def _rows(lines: Lines, attributes: list[_Attribute], weighted: list[int]) -> Iterator[list[str]]:
    omitted, width = [attribute.omitted for attribute in attributes], len(attributes)
    for number, line in lines:
        if not _NEEDS_CARE.search(line) and len(row := line.split(",")) == width:
            yield [cell if "?" not in cell else _value(cell.strip()) for cell in row]
            continue
        tokens = _tokens(line)
        if len(tokens) > 3 and tokens[-3] == "{" and tokens[-1] == "}":
            weighted.append(number)
            del tokens[-3:]
        if tokens[:1] == ["{"]:
            row, places = omitted.copy(), tokens[1:-1:2]
            fit = all(p.isdecimal() and len(p) < 9 and int(p) < width for p in places)
            if tokens[-1] != "}" or len(tokens) % 2 or not fit:
                raise _problem(number, f"should hold pairs of a position below {width} and a value")
            for place, token in zip(places, tokens[2:-1:2], strict=True):
                row[int(place)] = _value(token)
            yield row
        elif len(tokens) == width:
            yield [_value(token) for token in tokens]
        elif tokens:
            raise _problem(number, f"has {len(tokens):,} values for {width:,} attributes")


def _typed(attribute: _Attribute, cells: pa.Array) -> pa.Array:
    """Dates in their declared format. Numbers are left to the reader of all other numbers."""
    if attribute.kind != "date":
        return cells
    try:
        dates = pd.to_datetime(cells.to_pandas(), format=attribute.date_format, utc=True)
    except (ValueError, re.error):
        raise AssessError(
            f"The dates of {quote(attribute.name)} don't all follow the format that the ARFF file "
            "declares for them. Correct them, or declare the attribute a string."
        ) from None
    return pa.array(dates).cast(pa.timestamp("us"), safe=False)


def read_arff(data: bytes, _: ReadOptions) -> RawTable:
    """Read an ARFF file from UTF-8 text."""
    lines = enumerate(io.TextIOWrapper(io.BytesIO(data), encoding="utf-8"), start=1)
    attributes = _header(lines)
    # A sparse row of a few bytes can stand for thousands of cells.
    starts = re.finditer(rb"[\r\n][ \t]*[^\s%@]", data)
    check_shape(sum(1 for _ in islice(starts, MAX_ROWS + 1)), len(attributes))
    weighted: list[int] = []
    rows = _rows(lines, attributes, weighted)
    chunks = [[pa.array([], pa.string())] for _ in attributes]
    while batch := list(islice(rows, _CELLS_AT_ONCE // len(attributes))):
        for column, cells in zip(chunks, zip(*batch, strict=True), strict=True):
            column.append(pa.array(cells, pa.string()))
    text = (
        "The ARFF file gives some rows a weight. Assess counts every row once, so its scores may "
        "differ from WEKA's."
    )
    return RawTable(
        [attribute.name for attribute in attributes],
        [_typed(a, tidy(pa.concat_arrays(c))) for a, c in zip(attributes, chunks, strict=True)],
        [Notice(text, "weights")] if weighted else [],
        {place: "category" for place, a in enumerate(attributes) if a.kind == "category"},
    )
