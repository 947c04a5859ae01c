"""Dates as people write them."""

import re
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from assess_core.data.cells import as_series, sample_cells, without_number_gaps
from assess_core.data.phrases import agree, count, quote
from assess_core.data.reading.stages import TypedColumn
from assess_core.errors import Notice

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
    parts["year"] += (parts["year"] < 100) * 1900 + (parts["year"] < 69) * 100
    parts["minute"] -= parts["zone"] * 60 + np.copysign(parts.pop("zone_minute"), parts.pop("zone"))
    return parts


def _read_forms(texts: pa.Array, order: str | None) -> tuple[pd.Series, str | None]:
    """The dates, and a text whose day and month could be swapped, if the order is open."""
    dates, ambiguous = pd.Series(pd.NaT, index=range(len(texts)), dtype="datetime64[us]"), None
    for form in _FORMS:
        parts = _parts(texts, form)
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


def read_dates(
    name: str, written: pa.Array, order: str | None, *, insist: bool = False
) -> TypedColumn | None:
    """Read a column of text as dates, if nearly all of it is dates or `insist` is true."""
    sample = without_number_gaps(sample_cells(written)).drop_null()
    share = pc.match_substring_regex(sample, _ANY_FORM).true_count / max(len(sample), 1)
    if share < 0.9 and not insist:
        return None
    cells = without_number_gaps(written)
    with suppress(pa.ArrowInvalid):
        cells[:50].cast(pa.timestamp("us"))  # a failure over the whole column is slow
        return TypedColumn("date", cells.cast(pa.timestamp("us")).to_pandas(), as_series(written))
    encoded = cells.dictionary_encode()
    dates, ambiguous = _read_forms(encoded.dictionary, order)
    if not insist and not ambiguous and dates.notna().mean() < 0.8:
        return None
    values, notices = pa.array(dates).take(encoded.indices), []
    if ambiguous:
        text = (
            f"The dates in the column {quote(name)}, such as {quote(ambiguous)}, could have "
            "the day or the month first. Choose the order of dates."
        )
        notices.append(Notice(text, "date_order", (name,), "date_order", values=(ambiguous,)))
    elif size := len(lost := cells.filter(values.is_null()).drop_null()):
        text = (
            f"The column {quote(name)} holds dates, apart from {count(size, 'cell')} such as "
            f"{quote(lost[0].as_py())}, taken as {agree(size, 'a gap', 'gaps')}."
        )
        notices.append(Notice(text, "stray_text", (name,), "types", values=(lost[0].as_py(),)))
    return TypedColumn("date", values.to_pandas(), as_series(written), notices)
