"""Small pieces of sentences, for every layer."""

import re
from collections.abc import Iterable

_LONGEST_QUOTE = 80


def quote(text: object) -> str:
    """A name or value of the user's in quotation marks, cut short if it is very long."""
    shown = str(text)
    return f"“{shown if len(shown) <= _LONGEST_QUOTE else shown[:_LONGEST_QUOTE] + '…'}”"


def quoted_in(text: object) -> list[str]:
    """All that stands in quotation marks."""
    return re.findall("“(.*?)”", str(text), re.DOTALL)


def join(parts: Iterable[str], *, most: int = 12) -> str:
    """Write "a, b and c", or "a, b and 7 more"."""
    shown = list(parts)
    if len(shown) > most:
        shown = [*shown[:most], f"{len(shown) - most:,} more"]
    return " and ".join([", ".join(shown[:-1]), shown[-1]] if len(shown) > 1 else shown)


def listing(names: Iterable[object], *, most: int = 12) -> str:
    """Quote and join."""
    return join(map(quote, names), most=most)


def count(number: float, noun: str, nouns: str = "") -> str:
    """Write "1 row" or "1,200 rows"."""
    return f"{number:,.0f} {agree(number, noun, nouns or noun + 's')}"


def agree(number: float, one: str, several: str) -> str:
    """The form that goes with a number."""
    return one if number == 1 else several
