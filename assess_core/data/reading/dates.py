"""Dates as people write them."""

import re
from dataclasses import dataclass

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from assess_core.data.cells import spread, without_number_gaps

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*\.?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_TIME = (
    r"(?:,?[ T]+(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d+)?))? ?(?P<half>[ap]m)?"
    r" ?(?:z|utc|(?P<zone>[+-]\d\d):?(?P<zone_minute>\d\d)?)?)?"
)
_EITHER_ORDER = rf"(?P<day>\d\d?)[-/.] ?(?P<month>\d\d?)[-/.] ?{_YEAR}"
_FORMS = (
    r"(?P<year>\d{4})[-/.年](?P<month>\d\d?)[-/.月](?P<day>\d\d?)日?",
    _EITHER_ORDER,
    rf"{_DAY}[-/. ]+{_MONTH}[-/, ]+{_YEAR}",
    rf"{_MONTH} {_DAY},? {_YEAR}",
)
_ANY_FORM = "(?i)^(?:" + re.sub(r"\?P<\w+>", "?:", f"(?:{'|'.join(_FORMS)}){_TIME}") + ")$"
_PARTS = ("year", "month", "day", "hour", "minute", "second", "zone", "zone_minute")


@dataclass(frozen=True)
class Dates:
    """A column read as dates. `doubtful` is a cell whose day and month may be swapped."""

    values: pd.Series
    doubtful: str | None = None


def _parts(texts: pa.Array, form: str) -> pd.DataFrame:
    """The numbers in the cells that have this form, indexed by position."""
    found = pc.extract_regex(pc.utf8_lower(texts), f"(?i)^{form}{_TIME}$")
    rows, found = pc.indices_nonzero(found.is_valid()), found.drop_null()
    parts = pd.DataFrame(index=rows.to_numpy().astype(int))
    for part in _PARTS:
        cells = found.field(part)
        if part == "month" and _MONTH in form:
            cells = pc.add(pc.index_in(cells, pa.array(_MONTHS)), 1)
        else:
            cells = pc.if_else(pc.equal(cells, ""), "0", cells)
        parts[part] = cells.cast(pa.float64()).to_numpy()
    half = found.field("half").to_numpy(zero_copy_only=False)
    parts["hour"] = parts["hour"].where(half == "", parts["hour"] % 12 + 12 * (half == "pm"))
    return parts


def _assemble(parts: pd.DataFrame) -> pd.Series:
    year = parts["year"]
    year = year.where(year >= 100, year + 1900 + 100 * (year < 69))
    number = (year * 10_000 + parts["month"] * 100 + parts["day"]).astype(int)
    days = pd.to_datetime(number.astype(str), format="%Y%m%d", errors="coerce")
    zone = parts["zone"] * 60 + parts["zone_minute"].where(
        parts["zone"] >= 0, -parts["zone_minute"]
    )
    seconds = (parts["hour"] * 60 + parts["minute"] - zone) * 60 + parts["second"]
    return days.astype("datetime64[us]") + (seconds * 1e6).round().astype(int).astype("m8[us]")


def _read_forms(texts: pa.Array, order: str | None) -> Dates:
    dates, doubtful = pd.Series(pd.NaT, index=range(len(texts)), dtype="datetime64[us]"), None
    for form in _FORMS:
        parts = _parts(texts, form)
        if parts.empty:
            continue
        if form == _EITHER_ORDER:
            day_first, month_first = (parts["day"] > 12).any(), (parts["month"] > 12).any()
            unlike = parts.index[parts["day"] != parts["month"]]
            if day_first == month_first and order is None and len(unlike):
                doubtful = texts[unlike[0]].as_py()
            if (order == "month") if day_first == month_first else month_first:
                parts = parts.rename(columns={"day": "month", "month": "day"})
        dates[parts.index] = _assemble(parts)
    return Dates(dates, doubtful)


def read_dates(cells: pa.Array, *, order: str | None = None, insist: bool = False) -> Dates | None:
    """Read a column of text as dates, if nearly all of it is dates or `insist` is true."""
    sample = without_number_gaps(spread(cells)).drop_null()
    share = pc.match_substring_regex(sample, _ANY_FORM).true_count / max(len(sample), 1)
    if share < 0.9 and not insist:
        return None
    cells = without_number_gaps(cells)
    try:
        cells[:50].cast(pa.timestamp("us"))  # a failure over the whole column is slow
        return Dates(cells.cast(pa.timestamp("us")).to_pandas())
    except pa.ArrowInvalid:
        encoded = cells.dictionary_encode()
    read = _read_forms(encoded.dictionary, order)
    values = pa.array(read.values).take(encoded.indices)
    if not insist and not read.doubtful and read.values.notna().mean() < 0.8:
        return None
    return Dates(values.to_pandas(), read.doubtful)
