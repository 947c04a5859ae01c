"""A numeric setting: its words, its range, and how typed text becomes its value or values.

A comma may separate two values, group thousands, or be a decimal mark. If only one reading makes
sense it is used, and otherwise the user is asked.
"""

import math
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from assess_core.errors import AssessError
from assess_core.options import Option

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


Value = int | float | str | None


@dataclass(frozen=True)
class Parameter:
    key: str
    label: str
    help: str
    default: Any  # a `Value`, which the field of an option may take as its own default
    lowest: float = 1
    highest: float = 10_000
    whole: bool = True
    choices: tuple[str, ...] = ()  # words in place of a number
    unset: str = ""  # what None means, where it is allowed
    phrase: str = "{}"  # a value inside a learner's name
    grid: tuple[Value, ...] = ()  # worth trying when tuning

    def option(self, more: str = "", **declared: Any) -> Option:
        """To declare it as an option, with `more` help, in which {} stands for the default."""
        text = f"{self.help} {more.format(self.default)}".strip()
        return Option(text, self.label, parameter=self, **{"parse": self.parse, **declared})

    def parse(self, value: object) -> Value:
        """The value that a number or a typed word stands for, checked against the range."""
        word = str(value).strip().lower()
        if self.unset and word in ("none", "", self.unset):
            return None
        if word in self.choices:
            return word
        try:
            number = math.nan if self.choices else float(word)
        except ValueError:
            number = math.nan
        if not self.lowest <= number <= self.highest or (self.whole and number % 1):
            shown = f"{value:.16g}" if isinstance(value, float) else value
            raise AssessError(
                f"{self.label} cannot be “{shown}”. Give {self.allowed}.", setting=self.key
            )
        return int(number) if self.whole else number

    def parse_list(self, text: str, *, commas_part: bool = False) -> list[Value]:
        """One typed value, or several."""
        words = split_numbers(text, self._fits, whole=self.whole, commas_part=commas_part)
        return list(map(self.parse, words))

    def _fits(self, word: str) -> bool:
        try:
            self.parse(word)
        except AssessError:
            return False
        return True

    @property
    def allowed(self) -> str:
        if self.choices:
            return "one of: " + ", ".join(self.choices)
        kind = "a whole number" if self.whole else "a number"
        unset = f", or “{self.unset}”" if self.unset else ""
        return f"{kind} from {self.lowest:,.10g} to {self.highest:,.10g}{unset}"

    def spell(self, value: Value) -> str:
        """Text that `parse` reads back."""
        if value is None:
            return self.unset
        return f"{value:.12g}" if isinstance(value, float) else str(value)

    def spell_list(self, values: Iterable[Value]) -> str:
        return ", ".join(map(self.spell, values))
