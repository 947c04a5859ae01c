"""A calculation written out: plain sentences, each with a LaTeX formula that holds only numbers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import floor, isinf, log10

import numpy as np

from assess_core.findings import wording
from assess_core.stats.results import Floats, Interval

AND = r",\qquad "
_MOST_TERMS = 10


@dataclass(frozen=True)
class Step:
    text: str  # literal text, which may hold users' names
    formula: str = ""  # LaTeX, which never does


@dataclass(frozen=True)
class Working:
    steps: tuple[Step, ...]
    lesson: str = ""  # the stem of the page that explains it

    @classmethod
    def of(cls, steps: Iterable[Step], lesson: str = "") -> "Working":
        return cls(tuple(steps), lesson)


def whole_rows(share: float, rows: int) -> int:
    """The nearest whole count. A half always goes up, so equal steps of a slider count equally."""
    return floor(round(share * rows, 6) + 0.5)


def num(value: float, digits: int = 4) -> str:
    """Whole numbers in full, and others to a few significant digits."""
    value = float(value)
    if isinf(value):
        return r"\infty"
    if abs(value) < 1e-13:
        return "0"
    size = floor(log10(abs(value)))
    if size < -5:
        return rf"{value / 10**size:.{digits - 1}f} \times 10^{{{size}}}"
    # Near 1 it is the distance from 1 that the next step needs.
    near_one = -floor(log10(1 - value)) - 1 if 0.99 < value < 1 - 1e-9 else 0
    decimals = max(digits - 1 - size + near_one, 1)
    return f"{value:,.{decimals}f}".rstrip("0").rstrip(".").replace(",", "{,}")


def term(value: float, digits: int = 4) -> str:
    """A number that is safe after a sign or under a power."""
    text = num(value, digits)
    return f"({text})" if text.startswith("-") or "times" in text else text


def tex(worded: str) -> str:
    """A number from `wording`, so that a formula ends on just what the page prints."""
    return worded.replace("−", "-").replace("%", r"\%").replace(",", "{,}")


def pct(share: float) -> str:
    return tex(wording.percent(share))


def frac(top: str | float, bottom: str | float) -> str:
    top, bottom = (each if isinstance(each, str) else num(each) for each in (top, bottom))
    return rf"\frac{{{top}}}{{{bottom}}}"


def root(inside: str) -> str:
    return rf"\sqrt{{{inside}}}"


def span(found: Interval, percent: bool = True) -> str:
    show = pct if percent else num
    return rf"{show(found.low)} \text{{ to }} {show(found.high)}"


def p_is(p: float) -> str:
    """The end of a formula for a p-value, with its sign."""
    return "< 0.001" if p < 0.001 else f"= {p:.3g}"


def mean_of(values: Sequence[float] | Floats) -> str:
    """Term by term where they are few."""
    if len(values) > _MOST_TERMS:
        return frac(num(np.sum(values), 5), len(values))
    return rf"({' + '.join(map(term, values))}) / {len(values)}"
