"""Lists of numbers as people type them.

A comma may separate two values, group thousands, or be a decimal mark. If only one reading makes
sense it is used, and otherwise the user is asked.
"""

import re
from collections.abc import Callable

from assess_core.errors import AssessError

_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")
_DECIMAL_COMMA = re.compile(r"[+-]?\d+,\d+([eE][+-]?\d+)?")
_DOTTED_THOUSANDS = re.compile(r"[1-9]\d{0,2}\.\d{3}")
_LEADING_ZERO = re.compile(r"0\d.*")


def _single_readings(words: list[str], fits: Callable[[str], bool], whole: bool) -> list[list[str]]:
    """The readings in which each word is one number."""
    with_commas, readings = [word for word in words if "," in word], []
    # A number that is too large still counts, since "2,500" may be a typo. "100,200,500" is not.
    long = (word.replace(",", "") for word in with_commas if word.count(",") > 1)
    if all(map(_THOUSANDS.fullmatch, with_commas)) and all(map(fits, long)):
        readings.append([word.replace(",", "") for word in words])
        if all(word.endswith(",000") for word in with_commas):
            return readings
    if not whole and all(map(_DECIMAL_COMMA.fullmatch, with_commas)) and "." not in "".join(words):
        readings.append([word.replace(",", ".") for word in words])
    return readings


def split_numbers(
    text: str, fits: Callable[[str], bool], *, whole: bool = False, commas_part: bool = False
) -> list[str]:
    """The values in the text, each spelt as Python reads it. The caller checks them.

    Parameters
    ----------
    fits
        Whether a value is allowed, which can rule out a reading.
    whole
        Only whole numbers are wanted.
    commas_part
        A comma separates two values wherever it can, as on the command line.
    """
    typed = re.split(r"[\s;]+", text.replace("−", "-").strip())
    words = [word.strip(",") for word in typed if word.strip(",")]
    values = [value for word in words for value in word.split(",") if value]
    is_list = all(map(fits, values)) and not any(map(_LEADING_ZERO.fullmatch, values))
    if commas_part and is_list:
        return values
    if whole and (dotted := next(filter(_DOTTED_THOUSANDS.fullmatch, values), None)):
        raise AssessError(f"“{dotted}” could mean thousands or decimals. Write the digits alone.")
    if values == words:
        return values
    readings = _single_readings(words, fits, whole)
    # If something else separates the values, a comma between digits doesn't. "1,3, 5" has both.
    mixed = any(word.endswith(",") for word in typed[:-1]) and not all("," in w for w in words)
    if not readings or (is_list and (len(words) == 1 or mixed)):
        readings.append(values)
    if len(readings) > 1:
        shown = ([*each[:3], "…"] if len(each) > 3 else each for each in readings)
        choices = " or ".join(f"“{', '.join(each)}”" for each in shown)
        raise AssessError(
            f"“{' '.join(typed)[:40]}” can be read in more than one way. Write {choices}."
        )
    return readings[0]
