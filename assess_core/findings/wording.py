"""Numbers as people read them. Pages, reports and the command all print through these."""

from collections.abc import Sequence
from decimal import Decimal
from math import floor, isnan, log10
from typing import Any

from assess_core.data import phrases
from assess_core.stats.metric_kinds import Metric
from assess_core.stats.metrics import MEAN

UNDEFINED = "undefined"
counted = phrases.count


def number(value: float | None, decimals: int = 3, *, signed: bool = False) -> str:
    if value is None or isnan(value):
        return UNDEFINED
    rounded = round(value, decimals) + 0.0
    return f"{rounded:{'+' if signed and rounded else ''},.{decimals}f}".replace("-", "−")


def _decimals(value: float, usual: int) -> int:
    """More than usual only where a small number would read as zero."""
    return (
        usual if not value or abs(value) < 1e-9 else min(max(usual, -floor(log10(abs(value)))), 6)
    )


def _cost_decimals(value: float) -> int:
    return min(2 - floor(log10(abs(value))), 14)


def percent(share: float | None, decimals: int = 1) -> str:
    if share is None or isnan(share):
        return UNDEFINED
    # Nearly perfect must not read as perfect.
    decimals = _decimals(100 * min(abs(share), abs(1 - share)) * 2, decimals)
    return f"{number(100 * share, decimals)}%"


def chance(share: float) -> str:
    """A probability, which no test knows to many digits."""
    return "over 99%" if share > 0.99 else "under 1%" if share < 0.01 else f"{share:.0%}"


def level(confidence: float) -> str:
    return f"{100 * confidence:.4g}%"


def threshold(score: float, digits: int = 4) -> str:
    return f"{float(f'{score:.{digits}g}'):,.{max(digits, 10)}g}".replace("-", "−")


def in_full(score: float) -> str:
    """With all the digits that it has."""
    return threshold(score, len(Decimal(repr(score)).normalize().as_tuple().digits))


def significance(confidence: float) -> str:
    return f"{1 - confidence:.3g}"


def measure(value: float) -> str:
    """In any unit, to three digits or to a whole number."""
    return number(value, max(_cost_decimals(value), 0) if value else 0)


def _in_any_unit(metric: Metric) -> bool:
    return metric.setting == "costs" or (metric.key == MEAN.key and not metric.percent)


def score(metric: Metric, value: float | None) -> str:
    if metric.percent:
        return percent(value)
    if _in_any_unit(metric) and value and abs(value) < 0.1:
        return number(value, _cost_decimals(value))
    return number(value)


def score_range(metric: Metric, low: float | None, high: float | None) -> str:
    return UNDEFINED if low is None else f"{score(metric, low)} to {score(metric, high)}"


def estimate(metric: Metric, found: Any, confidence: float) -> str:
    """`found` has a value, a low and a high."""
    within = score_range(metric, found.low, found.high)
    return f"{score(metric, found.value)} ({level(confidence)} interval {within})"


def gap_number(metric: Metric, value: float | None, *, signed: bool = False) -> str:
    """In percentage points where the metric is a percentage, without the unit."""
    if value is None or isnan(value):
        return UNDEFINED
    if _in_any_unit(metric) and 0 < abs(value) < 0.01:
        return number(value, _cost_decimals(value) - 1, signed=signed)
    value *= 100 if metric.percent else 1
    return number(value, _decimals(2 * value, 1 if metric.percent else 3), signed=signed)


def gap(metric: Metric, value: float | None, *, signed: bool = False) -> str:
    text = gap_number(metric, value, signed=signed)
    return f"{text} points" if metric.percent and text != UNDEFINED else text


def gap_range(metric: Metric, low: float | None, high: float | None) -> str:
    return UNDEFINED if low is None else f"{gap_number(metric, low)} to {gap_number(metric, high)}"


def p_number(p: float | None, confidence: float = 0.95) -> str:
    """With the digits that show on which side of the significance level it lies."""
    if p is None or isnan(p):
        return UNDEFINED
    if p < 0.001:
        return "< 0.001"
    level, usual = round(1 - confidence, 12), 3 if p < 0.1 else 2
    decimals = next((n for n in range(usual, 9) if (round(p, n) < level) == (p < level)), usual)
    return f"{p:.{decimals}f}"


def p_value(p: float | None, confidence: float = 0.95) -> str:
    text = p_number(p, confidence)
    return f"p {text}" if text.startswith("<") else f"p = {text}"


def of_hundred(share: float) -> str:
    """In whole cases. Nearly all must not read as all, nor a few as none."""
    whole = round(100 * share)
    if whole == 100 and share < 1:
        return "over 99"
    return "under 1" if whole == 0 and share > 0 else str(whole)


def amount(value: float) -> str:
    """Of money or any other unit: whole, unless it is small."""
    return number(value, 0 if abs(value) >= 10 else _decimals(value / 10, 1))


def sentences(*parts: str) -> str:
    """Those that are not empty, as one paragraph."""
    return " ".join(filter(None, parts))


def roughly(count: float) -> str:
    """To two digits, since it is an estimate."""
    return f"{float(f'{count:.2g}'):,.0f}"


def listed(items: Sequence[str]) -> str:
    return phrases.join(items, most=len(items))


def beats(metric: Metric, subject: str) -> str:
    """What the better one does, before the name of the other. `subject` names the metric."""
    if metric.best_at is not None:
        return f"has a {subject} {metric.direction} than"
    return metric.beats or f"has a {metric.direction} {subject} than"
