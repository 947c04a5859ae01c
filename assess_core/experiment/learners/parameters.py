"""A setting of a learner or scheme: its words, its range, and how typed text becomes its value."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from assess_core.data.typed import split_numbers
from assess_core.errors import AssessError
from assess_core.options import Option

Value = int | float | str | None


@dataclass(frozen=True)
class Parameter:
    key: str
    label: str
    help: str
    default: Value
    lowest: float = 1
    highest: float = 10_000
    whole: bool = True
    choices: tuple[str, ...] = ()  # words in place of a number
    unset: str = ""  # what None means, where it is allowed
    phrase: str = "{}"  # a value inside a learner's name
    grid: tuple[Value, ...] = ()  # worth trying when tuning

    def option(self, more: str = "", **declared: Any) -> Option:
        """To declare it as an option, with `more` help."""
        return Option(f"{self.help} {more}".strip(), self.label, **declared)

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
