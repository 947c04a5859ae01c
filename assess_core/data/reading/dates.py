"""Dates as people write them."""

import re
from collections.abc import Iterable
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from assess_core.data.cells import as_text, sample_cells, without_number_gaps
from assess_core.data.options import choices_of
from assess_core.data.phrases import agree, count, quote
from assess_core.data.reading.stages import TypedColumn
from assess_core.errors import Choice, Notice

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
MONTH_NAME = rf"(?P<month_name>{'|'.join(_MONTHS)})[a-z]*\.?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_TIME = (
    r"(?:,?[ T]+(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d+)?))? ?(?P<half>[ap]m)?"
    r" ?(?:z|utc|gmt)?(?:[+-]\d\d:?(?:\d\d)?)?)?"
)
_ZONE = (
    r"(?i)(?P<time>:\d\d[\d.]* ?(?:[ap]m)?) ?(?:z|utc|gmt)?(?P<hours>[+-]\d\d):?(?P<minutes>\d\d)?$"
)
_YEAR_FIRST = r"(?P<year>\d{4})[-/.年](?P<month>\d\d?)[-/.月](?P<day>\d\d?)日?"
ISO_DATE = _YEAR_FIRST + _TIME
_EITHER_ORDER = rf"(?P<day>\d\d?)[-/.] ?(?P<month>\d\d?)[-/.] ?{_YEAR}"
_FORMS = (
    _YEAR_FIRST,
    _EITHER_ORDER,
    rf"{_DAY}[-/. ]+{MONTH_NAME}[-/, ]+{_YEAR}",
    rf"{MONTH_NAME} {_DAY},? {_YEAR}",
)
_ANY_FORM = "(?i)^(?:" + re.sub(r"\?P<\w+>", "?:", f"(?:{'|'.join(_FORMS)}){_TIME}") + ")$"
_SERIALS = 3000, 80_000  # 1908 to 2119, so that a year is not taken for one
_DEFAULTS = {"year": 1970, "month": 1, "day": 1, "hour": 0, "minute": 0, "second": 0, "ms": 0}


def _numbers(texts: pa.Array) -> np.ndarray:
    return np.asarray(pc.if_else(pc.equal(texts, ""), "0", texts).cast(pa.float64()))


def date_parts(texts: pa.Array, pattern: str) -> pd.DataFrame:
    """The year, month and so on of the cells that match a pattern, indexed by position."""
    matches = pc.extract_regex(texts, f"(?i)^{pattern}$")
    rows = pc.indices_nonzero(matches.is_valid()).to_numpy().astype(int)
    found = dict(zip(matches.type.names, matches.drop_null().flatten(), strict=True))
    parts = pd.DataFrame(
        {part: _numbers(found[part]) if part in found else n for part, n in _DEFAULTS.items()}, rows
    )
    if "month_name" in found:
        months = pc.index_in(pc.utf8_lower(found["month_name"]), pa.array(_MONTHS))
        parts["month"] = np.asarray(months) + 1
    if "half" in found:
        half = np.asarray(pc.utf8_lower(found["half"]))
        parts["hour"] = parts["hour"].where(half == "", parts["hour"] % 12 + 12 * (half == "pm"))
    parts["year"] += (parts["year"] < 100) * 1900 + (parts["year"] < 69) * 100
    return parts


def zone_offsets(cells: pa.Array) -> np.ndarray:
    """How far ahead of UTC each timestamp is. One without a zone gives 0."""
    _, hours, minutes = (part.fill_null("") for part in pc.extract_regex(cells, _ZONE).flatten())
    hours = _numbers(pc.utf8_ltrim(hours, "+"))
    return (hours * 60 + np.copysign(_numbers(minutes), hours)).astype(int).astype("m8[m]")


def _read_forms(texts: pa.Array, order: str | None) -> tuple[pd.Series, str | None]:
    """The dates, and a text whose day and month could be swapped, if the order is open."""
    dates, ambiguous = pd.Series(pd.NaT, index=range(len(texts)), dtype="datetime64[us]"), None
    for form in _FORMS:
        parts = date_parts(texts, form + _TIME)
        if parts.empty:
            continue
        if form == _EITHER_ORDER:
            day_first, month_first = (parts["day"] > 12).any(), (parts["month"] > 12).any()
            unlike = parts.index[parts["day"] != parts["month"]]
            if day_first == month_first and order is None and len(unlike):
                ambiguous = texts[unlike[0]].as_py()
            if (order == "month") if day_first == month_first else month_first:
                parts = parts.rename(columns={"day": "month", "month": "day"})
        dates[parts.index] = pd.to_datetime(parts, errors="coerce").dt.round("us")
    return dates, ambiguous


def shown_order(columns: Iterable[pa.Array]) -> str | None:
    """Whether these columns of dates put the day or the month first, if they show it and agree."""
    orders = set()
    for cells in columns:
        parts = date_parts(cells.unique(), _EITHER_ORDER + _TIME)
        orders |= {first for first in ("day", "month") if (parts[first] > 12).any()}
    return orders.pop() if len(orders) == 1 else None


def spelled_out(text: pd.Series) -> pd.Series:
    """Dates that were written as numbers, in ISO's form: 20240131, and Excel's 45322."""
    text = text.str.replace(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", regex=True)
    serial = text.str.fullmatch(r"\d{3,5}([.,]\d+)?")
    days = text[serial].str.replace(",", ".").astype(float)
    if not _SERIALS[0] <= days.median() <= _SERIALS[1]:
        return text
    dates = pd.to_datetime((days * 86_400).round(), unit="s", origin="1899-12-30")
    return text.mask(serial, dates.dt.strftime("%Y-%m-%d %H:%M:%S"))


def first_days(text: pd.Series) -> pd.Series:
    """Months such as 2024-01, 1/2024, Jan 2024 and Jan-24 as days, and 20240131 with dashes."""
    forms = {
        r"^(20\d\d)(0[1-9]|1[0-2])$": r"\1-\2-01",
        r"^(20\d\d)(0[1-9]|1[0-2])([0-3]\d)$": r"\1-\2-\3",
        r"^([A-Za-z]{3})-([123]\d)$": r"1 \1 20\2",
        r"^(\d{4})[-/](\d\d?)$": r"\1-\2-01",
        r"^(\d\d?)[-/.](\d{4})$": r"\2-\1-01",
        r"^([A-Za-z]{3,9})\.?[- ](\d{4})$": r"1 \1 \2",
    }
    for form, day in forms.items():
        if text.head(100).str.match(form).any():
            text = text.str.replace(form, day, regex=True)
    return text


def read_dates(
    name: str, written: pa.Array, order: str | None, *, insist: bool = False
) -> TypedColumn | None:
    """Read a column of text as dates, if nearly all of it is dates or `insist` is true."""
    sample = without_number_gaps(sample_cells(written)).drop_null()
    share = pc.match_substring_regex(sample, _ANY_FORM).true_count / max(len(sample), 1)
    if share < 0.9 and not insist:
        return None
    cells = without_number_gaps(written)
    if pc.match_substring_regex(sample, "(?i)z$|" + _ZONE).true_count:  # keep the local time
        cells = pc.utf8_rtrim(pc.replace_substring_regex(cells, _ZONE, r"\1"), "Zz")
    with suppress(pa.ArrowInvalid):
        cells[:50].cast(pa.timestamp("us"))  # a failure over the whole column is slow
        return TypedColumn("date", cells.cast(pa.timestamp("us")).to_pandas(), as_text(written))
    encoded = cells.dictionary_encode()
    dates, ambiguous = _read_forms(encoded.dictionary, order)
    if not insist and not ambiguous and dates.notna().mean() < 0.8:
        return None
    values, notices = pa.array(dates).take(encoded.indices), []
    if ambiguous:
        text = (
            f"The dates in the column {quote(name)}, such as {quote(ambiguous)}, could have "
            "the day or the month first."
        )
        orders = choices_of("date_order")
        notices.append(Notice(text, "date_order", (name,), values=(ambiguous,), choices=orders))
    elif size := len(lost := cells.filter(values.is_null()).drop_null()):
        text = (
            f"The column {quote(name)} holds dates, apart from {count(size, 'cell')} such as "
            f"{quote(lost[0].as_py())}, taken as {agree(size, 'a gap', 'gaps')}."
        )
        undo = (Choice("Take the column as categories", {"types": {name: "category"}}),)
        notices.append(Notice(text, "stray_text", (name,), values=(lost[0].as_py(),), choices=undo))
    return TypedColumn("date", values.to_pandas(), as_text(written), notices)
