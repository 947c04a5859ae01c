"""Units and currencies beside numbers: finding them, and settling a column that mixes them."""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from assess_core.data.cells import blank_out, mask
from assess_core.data.phrases import agree, count, listing, quote
from assess_core.data.reading.stages import TypedColumn
from assess_core.errors import Choice, Notice

KIND = "mixed_units"
SPACE = r"[ \x{a0}\x{2009}\x{202f}]"
_CODES = "EUR USD GBP CHF JPY CNY INR CAD AUD NZD SEK NOK DKK PLN CZK HUF BRL MXN ZAR"
CURRENCY = rf"(?:(?:US|R|A|C)?\p{{Sc}}|{_CODES.replace(' ', '|')})"
# Arrow compiles a pattern in each call, and "any letter" takes it milliseconds. See `_is_word`.
_LETTER = r"A-Za-z\x{80}-\x{10ffff}"
_SUFFIX = rf"^(?P<number>[^A-Za-z]*\d)(?P<space>{SPACE}?)(?P<unit>(?:m[23]|[{_LETTER}/])+)$"
_LONGEST_UNIT = 12
# The spellings of one unit are joined by "=". Plurals need no entry.
_KNOWN = {
    spelling: unit.partition("=")[0]
    for unit in re.findall(
        r"\S+",
        "kg=kilo=kilogram g=gram mg ug=mcg lb=pound oz=ounce st=stone t=tonne km=kilometre="
        "kilometer m=metre=meter cm=centimetre=centimeter mm um mi=mile ft=foot=feet in=inch="
        "inche l=litre=liter dl cl ml gal y=yr=year mo=month wk=week d=day h=hr=hour min=minute "
        "s=sec=second ms °c=c °f=f k kb mb gb tb hz khz mhz ghz w kw wh kwh hp kcal kj mph "
        "km/h=kph=kmh m/s mmhg kpa psi bar mg/dl mg/l g/dl g/l ng/ml ug/l mmol/l umol/l nmol/l "
        "m2=sqm ft2=sqft usd=$=us$=dollar eur=€=euro gbp=£ jpy=¥ inr=₹",
    )
    for spelling in unit.split("=")
}
_NO_UNITS = frozenset({"am", "pm", "nd", "rd", "th"})
_MOST_UNITS, _FEW_VALUES, _FEW_CELLS = 6, 10, 0.05
_CHOICES = (
    Choice("Take the numbers as they stand", {"units": "ignore"}),
    Choice("Take numbers in another unit as gaps", {"units": "gaps"}),
)


def _unit_key(unit: str) -> str:
    """What the spellings of one unit share: "lbs" and "Pound" give "lb"."""
    key = unicodedata.normalize("NFKC", unit).casefold().replace("μ", "u")
    key = key.removesuffix("s") if len(key) > 2 and "/" not in key else key
    return _KNOWN.get(key, key)


def is_currency(unit: str) -> bool:
    return bool(pc.match_substring_regex(_unit_key(unit).upper(), f"^{CURRENCY}$").as_py())


def unit_in_name(name: str) -> str:
    """The unit at the end of a name such as "weight_kg" or "Weight (kg)", or else ""."""
    words = re.findall(r"(?:[^\W_]|[/°])+|[$€£¥]", name)
    return words[-1] if len(words) > 1 and _unit_key(words[-1]) in _KNOWN else ""


def _units_among(suffixes: pa.StructArray, cells: pa.Array, *, insist: bool) -> Collection[str]:
    """Which suffixes are units. "1st" and "2nd", or "6 months" and "1 year", are categories."""
    units, filled = suffixes.field("unit"), len(cells) - cells.null_count
    keys = {unit: _unit_key(unit) for unit in units.unique().to_pylist()}
    if len(set(keys.values())) == 1 and (insist or len(units) > filled / 2):
        return keys
    measured = len(cells.unique()) > min(_FEW_VALUES, max(filled / 2, 4))
    if not insist and (not measured or len(units) <= _FEW_CELLS * filled):
        return ()
    if insist or len(set(keys.values())) <= _MOST_UNITS:
        apart = units.filter(pc.not_equal(suffixes.field("space"), "")).unique().to_pylist()
    else:
        apart = []
    return [u for u, key in keys.items() if key in _KNOWN or (u in apart and key not in _NO_UNITS)]


def _is_word(suffix: str) -> bool:
    """Whether it is spelt like a unit, as "°C" and "kg/m²" are."""
    if not (0 < len(suffix) <= _LONGEST_UNIT and (suffix[0].isalpha() or suffix[0] == "°")):
        return False
    return all(each.isalpha() or each in "/²³23" for each in suffix[1:])


def split_units(cells: pa.Array, *, insist: bool) -> tuple[pa.Array, pa.Array]:
    """The cells without the units after their numbers, and each cell's unit or a gap."""
    parts = pc.extract_regex(cells, _SUFFIX)
    words = pa.array(filter(_is_word, parts.field("unit").unique().to_pylist()), cells.type)
    parts = pc.if_else(pc.is_in(parts.field("unit"), words), parts, pa.scalar(None, parts.type))
    number, _, unit = (each.cast(cells.type) for each in parts.flatten())
    accepted = pa.array(list(_units_among(parts.drop_null(), cells, insist=insist)), cells.type)
    has_unit = mask(pc.is_in(unit, accepted))
    return pc.if_else(has_unit, number, cells), blank_out(unit, ~has_unit)


def signs_of(cells: pa.Array) -> pa.Array:
    """Each cell's currency or percent sign, or a gap."""
    return pc.extract_regex(cells, f"(?P<sign>{CURRENCY}|%)").flatten()[0].cast(cells.type)


def commonest_unit(units: pd.Series) -> str:
    """It is "" if most numbers are bare, though a sign on a few applies to them all."""
    sizes = units[units != ""].value_counts()
    if sizes.empty:
        return ""
    unit = str(sizes.groupby(_unit_key).transform("sum").idxmax())
    is_sign = unit == "%" or is_currency(unit)
    return unit if is_sign or sizes.sum() > units.count() / 2 else ""


def other_units(units: pd.Series, unit: str) -> list[str]:
    """The units, as written, that are not this one. A bare number is taken to be in it."""
    return [each for each in units.dropna().unique() if each and _unit_key(each) != _unit_key(unit)]


def as_shares(values: pd.Series, units: pd.Series, largest: float) -> pd.Series:
    """Beside percentages up to `largest`, a bare 12 is 12% too, and a bare 0.12 is a share."""
    bare = values[units == ""].abs()
    whole = (bare % 1 == 0).all() and (bare.max() > 1 or len(bare) == values.count())
    points = whole or bare.max() > max(1, 1.5 * largest)
    return values.mask(units == "", np.round(values / 100, 14)) if points else values


def without_other_units(
    name: str, column: TypedColumn, units: pd.Series, others: list[str], rule: str | None, said: str
) -> TypedColumn:
    """Follow the user's `rule`. Without one, `said` becomes a question once the column is used."""
    if not others:
        return column
    quoted, values = (column.unit, *others), column.values
    if rule is None:
        text = f"{said} Convert them in the file, or say how to take them."
        notice = Notice(text, KIND, (name,), values=quoted, choices=_CHOICES)
    else:
        size = (rows := units.isin(others)).sum()
        values = values.mask(rows) if rule == "gaps" else values
        done = f"as {agree(size, 'a gap', 'gaps')}" if rule == "gaps" else "without converting"
        text = (
            f"In the column {quote(name)}, {count(size, 'number')} in {listing(others)} "
            f"{agree(size, 'was', 'were')} taken {done}."
        )
        notice = Notice(text, "units", (name,), "units", values=quoted)
    return replace(column, values=values, notices=[*column.notices, notice])


def in_one_unit(name: str, column: TypedColumn, units: pd.Series, rule: str | None) -> TypedColumn:
    """A column of numbers in its commonest unit."""
    unit, values = commonest_unit(units), column.values
    if unit == "%":
        values = as_shares(values, units, values[units == "%"].abs().max())
    others = other_units(units, unit)
    usual = f"in {quote(unit)}" if unit else "without a unit"
    said = (
        f"The column {quote(name)} mixes units: most numbers are {usual}, and some in "
        f"{listing(others)}."
    )
    column = replace(column, values=values, unit=unit)
    return without_other_units(name, column, units, others, rule, said)
