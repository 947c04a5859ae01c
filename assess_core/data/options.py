"""The settings that settle what a file leaves open."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass

from assess_core.data.phrases import listing, quote
from assess_core.errors import AssessError, Choice

SEPARATORS = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ",", "space": " ", "none": "\x1f"}


@dataclass(frozen=True)
class ReadSetting:
    """One field of `ReadOptions`, described for a flag or a control.

    `choices` maps values to labels. Where `free` is true they are suggestions, if there are any,
    and other values of the type `type` are taken too.
    """

    field: str
    label: str
    help: str
    choices: Mapping[str, str] = dataclasses.field(default_factory=dict)
    free: bool = False
    type: type = str
    several: bool = False  # whether its flag may be given more than once


READ_SETTINGS: tuple[ReadSetting, ...] = (
    ReadSetting(
        "encoding",
        "Encoding",
        "How the file stores its letters. UTF-8 unless you choose another.",
        {
            "utf-8": "UTF-8",
            "cp1252": "Western European (Windows-1252)",
            "cp1250": "Central European (Windows-1250)",
            "cp1251": "Cyrillic (Windows-1251)",
            "cp1253": "Greek (Windows-1253)",
            "cp1254": "Turkish (Windows-1254)",
            "mac-roman": "Western European (Mac)",
            "utf-16": "UTF-16 (Excel's Unicode Text)",
            "cp932": "Japanese (Shift JIS)",
            "gb18030": "Simplified Chinese (GB 18030)",
            "cp950": "Traditional Chinese (Big5)",
            "cp949": "Korean (Windows-949)",
        },
        free=True,
    ),
    ReadSetting(
        "separator",
        "Separator",
        "What stands between the cells of a row.",
        {
            "comma": "Comma",
            "semicolon": "Semicolon",
            "tab": "Tab",
            "bar": "Vertical bar",
            "space": "Spaces",
            "none": "None: one column",
        },
        free=True,
    ),
    ReadSetting(
        "decimal",
        "Decimal mark",
        "Settles numbers such as 1.234 and 1,234, which can be read in two ways.",
        {"point": "Point: 1,234.5", "comma": "Comma: 1.234,5"},
    ),
    ReadSetting(
        "header",
        "Column names",
        "Whether the table starts with a row of column names.",
        {"yes": "The first row holds the names", "no": "The first row is data"},
    ),
    ReadSetting(
        "header_row",
        "Row of the column names",
        "The row of the file where the table starts, counted from 1. Rows above it are skipped.",
        free=True,
        type=int,
    ),
    ReadSetting("sheet", "Sheet", "The sheet of a workbook, by name or by number.", free=True),
    ReadSetting(
        "hidden_rows",
        "Hidden rows",
        "Whether the rows that a sheet hides, as a filter does, are part of the table.",
        {"keep": "Use all the rows", "drop": "Use only the visible rows"},
    ),
    ReadSetting(
        "repeated_names",
        "Columns of the same name",
        "What to do when several columns share a name.",
        {"first": "Keep only the first", "number": "Keep all, and number them"},
    ),
    ReadSetting(
        "units_row",
        "Row under the column names",
        "Whether the row under the column names holds units or remarks instead of data.",
        {"drop": "Leave it out", "keep": "Keep it as data"},
    ),
    ReadSetting(
        "totals_row",
        "Last row",
        "Whether the last row holds totals or a footnote instead of data.",
        {"drop": "Leave it out", "keep": "Keep it as data"},
    ),
    ReadSetting(
        "fill_down",
        "Columns to fill down",
        "Columns in which a value also holds for the empty cells under it, with semicolons "
        "between them.",
        {"none": "Leave empty cells as gaps"},
        free=True,
    ),
    ReadSetting(
        "missing",
        "Marks for a missing value",
        "Further values that mean a gap, with semicolons between them, such as -999;unknown. "
        "For one column only, put its name first: age=99.",
        free=True,
        several=True,
    ),
    ReadSetting(
        "gap_codes",
        "Codes such as -999",
        "Whether a usual code, far from the other numbers of its column, means a gap.",
        {"gaps": "Take them as gaps", "keep": "Keep them as numbers"},
    ),
    ReadSetting(
        "units",
        "Numbers in another unit",
        "What to do where a column mixes units or currencies, or has others than in training.",
        {"ignore": "Take the numbers as they stand", "gaps": "Take them as gaps"},
    ),
    ReadSetting(
        "letter_case",
        "Capitals and closing signs",
        "Whether values such as “Yes”, “yes” and “yes.” are the same.",
        {"merge": "Take them as the same", "keep": "Keep them apart"},
    ),
    ReadSetting(
        "date_order",
        "Order of dates",
        "Settles dates such as 01/02/2024, which can be read in two ways.",
        {"day": "Day first", "month": "Month first"},
    ),
    ReadSetting(
        "value_labels",
        "Value labels",
        "Whether a file of Stata or SPSS gives its labels, such as yes, or its codes, such as 1.",
        {"labels": "Use the labels", "codes": "Use the codes"},
    ),
    ReadSetting(
        "unlike_training",
        "Values unlike those of training",
        "What to do where a column of new rows or of a test file seems to be on another scale, "
        "has other categories, or is empty.",
        {"ask": "Stop and ask", "accept": "Use them as they are"},
    ),
)


def choices_of(field: str, *values: str) -> tuple[Choice, ...]:
    """Some values of a setting, or all, under the labels of its control."""
    labels = next(each.choices for each in READ_SETTINGS if each.field == field)
    return tuple(Choice(labels[value], {field: value}) for value in values or labels)


_SIGNS = {"decimal": {".": "point", ",": "comma"}, "separator": {"\\t": "tab"}}


def _marks_text(marks: object, prefix: str = "") -> str:
    """One mark, a list of them or a mapping from columns to either, as "-999;age=99"."""
    if isinstance(marks, Mapping):
        return ";".join(_marks_text(own, f"{column}=") for column, own in marks.items())
    if isinstance(marks, list | tuple):
        return ";".join(_marks_text(mark, prefix) for mark in marks)
    return "" if marks is None else f"{prefix}{marks}"


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file. Whatever is None is worked out. `READ_SETTINGS` describes each."""

    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    header: str | None = None
    header_row: int | None = None
    sheet: str | int | None = None
    repeated_names: str | None = None
    units_row: str | None = None
    totals_row: str | None = None
    missing: str | None = None
    letter_case: str | None = None
    date_order: str | None = None
    value_labels: str | None = None
    hidden_rows: str | None = None
    gap_codes: str | None = None
    units: str | None = None
    unlike_training: str | None = None
    fill_down: str | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "missing", _marks_text(self.missing))
        for setting in READ_SETTINGS:
            value = getattr(self, setting.field)
            value = None if value == "" else _SIGNS.get(setting.field, {}).get(value, value)
            object.__setattr__(self, setting.field, value)
            if value is not None and not setting.free and value not in setting.choices:
                raise AssessError(
                    f"{quote(value)} is not a choice for {quote(setting.label)}. "
                    f"The choices are {listing(setting.choices)}.",
                    setting=setting.field,
                )
        if self.header_row is not None and self.header_row < 1:
            raise AssessError("Rows are counted from 1.", setting="header_row")
        sign = self.separator
        if (
            sign
            and sign not in SEPARATORS
            and (len(sign) != 1 or not sign.isascii() or sign in '"\r\n\0')
        ):
            raise AssessError(
                f"{quote(sign)} can't be the separator. Give one sign, such as a colon, "
                f"or one of {listing(SEPARATORS)}.",
                setting="separator",
            )
