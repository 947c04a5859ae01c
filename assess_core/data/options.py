"""The settings that settle what a file leaves open."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated

from assess_core.data.phrases import listing, quote
from assess_core.errors import AssessError, Choice
from assess_core.options import Option, check_choices, options_of

SEPARATORS = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ",", "space": " ", "none": "\x1f"}


def choices_of(field: str, *values: str) -> tuple[Choice, ...]:
    """Some values of a setting, or all, under the labels of its control."""
    labels = options_of(ReadOptions)[field].choices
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
    """How to read a file. Whatever is None is worked out."""

    encoding: Annotated[
        str | None,
        Option(
            "How the file stores its letters. UTF-8 unless you choose another.",
            "Encoding",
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
    ] = None
    separator: Annotated[
        str | None,
        Option(
            "What stands between the cells of a row.",
            "Separator",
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
    ] = None
    decimal: Annotated[
        str | None,
        Option(
            "Settles numbers such as 1.234 and 1,234, which can be read in two ways.",
            "Decimal mark",
            {"point": "Point: 1,234.5", "comma": "Comma: 1.234,5"},
        ),
    ] = None
    header: Annotated[
        str | None,
        Option(
            "Whether the table starts with a row of column names.",
            "Column names",
            {"yes": "The first row holds the names", "no": "The first row is data"},
        ),
    ] = None
    header_row: Annotated[
        int | None,
        Option(
            "The row where the table starts, counted from 1. Rows above it are skipped.",
            "Row of the column names",
        ),
    ] = None
    sheet: Annotated[
        str | int | None, Option("The sheet of a workbook, by name or by number.", "Sheet")
    ] = None
    hidden_rows: Annotated[
        str | None,
        Option(
            "Whether the rows that a sheet hides, as a filter does, are part of the table.",
            "Hidden rows",
            {"keep": "Use all the rows", "drop": "Use only the visible rows"},
        ),
    ] = None
    repeated_names: Annotated[
        str | None,
        Option(
            "What to do when several columns share a name.",
            "Columns of the same name",
            {"first": "Keep only the first", "number": "Keep all, and number them"},
        ),
    ] = None
    units_row: Annotated[
        str | None,
        Option(
            "Whether the row under the column names holds units or remarks instead of data.",
            "Row under the column names",
            {"drop": "Leave it out", "keep": "Keep it as data"},
        ),
    ] = None
    totals_row: Annotated[
        str | None,
        Option(
            "Whether the last row holds totals or a footnote instead of data.",
            "Last row",
            {"drop": "Leave it out", "keep": "Keep it as data"},
        ),
    ] = None
    fill_down: Annotated[
        str | None,
        Option(
            "Columns in which a value also holds for the empty cells under it, with semicolons "
            "between them.",
            "Columns to fill down",
            {"none": "Leave empty cells as gaps"},
            free=True,
        ),
    ] = None
    missing: Annotated[
        str | None,
        Option(
            "Further values that mean a gap, with semicolons between them, such as -999;unknown. "
            "For one column only, put its name first: age=99.",
            "Marks for a missing value",
            several=True,
        ),
    ] = None
    gap_codes: Annotated[
        str | None,
        Option(
            "Whether a usual code, far from the other numbers of its column, means a gap.",
            "Codes such as -999",
            {"gaps": "Take them as gaps", "keep": "Keep them as numbers"},
        ),
    ] = None
    units: Annotated[
        str | None,
        Option(
            "What to do where a column mixes units or currencies, or has others than in training.",
            "Numbers in another unit",
            {"ignore": "Take the numbers as they stand", "gaps": "Take them as gaps"},
        ),
    ] = None
    letter_case: Annotated[
        str | None,
        Option(
            "Whether values such as “Yes”, “yes” and “yes.” are the same.",
            "Capitals and closing signs",
            {"merge": "Take them as the same", "keep": "Keep them apart"},
        ),
    ] = None
    date_order: Annotated[
        str | None,
        Option(
            "Settles dates such as 01/02/2024, which can be read in two ways.",
            "Order of dates",
            {"day": "Day first", "month": "Month first"},
        ),
    ] = None
    value_labels: Annotated[
        str | None,
        Option(
            "Whether a Stata or SPSS file gives its labels, such as yes, or its codes, such as 1.",
            "Value labels",
            {"labels": "Use the labels", "codes": "Use the codes"},
        ),
    ] = None
    unlike_training: Annotated[
        str | None,
        Option(
            "What to do where a column of new rows or of a test file seems to be on another scale, "
            "has other categories, or is empty.",
            "Values unlike those of training",
            {"ask": "Stop and ask", "accept": "Use them as they are"},
        ),
    ] = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "missing", _marks_text(self.missing))
        for setting in options_of(ReadOptions).values():
            value = getattr(self, setting.name)
            value = None if value == "" else _SIGNS.get(setting.name, {}).get(value, value)
            object.__setattr__(self, setting.name, value)
        check_choices(self)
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
