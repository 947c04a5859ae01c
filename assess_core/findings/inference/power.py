"""What an undecided experiment could have found, and how much data would settle it."""

from dataclasses import dataclass
from math import ceil, floor, inf, log2

from scipy import optimize

from assess_core.stats.intervals import t_value
from assess_core.stats.results import TestResult
from assess_core.stats.sample_size import rows_for_mcnemar

POWER = 0.8  # "could have found" means in this share of such experiments
# A gap that is nearly nothing would call for a size too large to be useful.
_MOST_GROWTH = 10_000


@dataclass(frozen=True)
class Power:
    detectable: float | None = None  # None if no gap at all could be found
    needed: int | None = None  # the size that would settle it
    for_margin: bool = False  # settled by showing equivalence, not a gap


def fewest_signs(level: float) -> int:
    """How many gaps a test of signs or ranks needs before it can pass this level at all."""
    return floor(log2(2 / level)) + 1


def _of_mcnemar(gap: float, differing: int, rows: int, level: float) -> tuple[float, float]:
    """The gap that these rows could find, and how many times as many the one seen would take."""

    def growth(sought: float) -> float:
        return rows_for_mcnemar(sought, max(differing / rows, sought), level, POWER) / rows

    least = 1 / rows
    detectable = optimize.brentq(lambda g: growth(g) - 1, least, 1) if growth(1) < 1 else inf
    return detectable, growth(gap) if gap else inf


def power_of(
    result: TestResult,
    *,
    confidence: float,
    margin: float,
    size: int,
    pairs: int,
    widest: float,
    ranked: bool,
    disagreements: tuple[int, int] | None = None,
) -> Power:
    """From the test's standard error, which shrinks with the root of the size.

    `pairs` is how many are adjusted for, and `widest` the largest gap that the metric allows.
    `ranked` is for a rank test over `size` data sets: it needs a least number of them, and each
    one more is a degree of freedom. With the `disagreements` of McNemar's test, the sizes are those
    that a plan would give.
    """
    alpha, gap = 1 - confidence, abs(result.estimate)
    df = result.df if result.df > 0 else inf
    error = result.standard_error
    if df == inf or not error > 0:  # exact and score tests show their caution in the interval
        error = (result.high - result.low) / 2 / t_value(confidence, df)
    if not 0 < error < inf:
        return Power()
    strict = alpha / pairs
    least = fewest_signs(strict) if ranked else 0

    def detectable_gap(units: float, level: float, power: float) -> float:
        freedom = units - 1 if ranked else df
        errors = t_value(1 - level, freedom) + t_value(2 * power - 1, freedom)
        return errors * error * (size / units) ** 0.5

    def size_for(sought: float, level: float, power: float) -> float:
        if sought <= 0 or detectable_gap(size * _MOST_GROWTH, level, power) >= sought:
            return inf
        if (now := detectable_gap(size, level, power)) <= sought or not ranked:
            return size * (now / sought) ** 2
        return float(
            optimize.brentq(
                lambda units: detectable_gap(units, level, power) - sought,
                size,
                size * _MOST_GROWTH,
            )
        )

    detectable, to_find = detectable_gap(size, strict, POWER), size_for(gap, strict, POWER)
    if disagreements:
        detectable, growth = _of_mcnemar(gap, *disagreements, strict)
        to_find = size * growth
    to_find = max(to_find, least)
    # Near zero the interval can cross either end of the margin, so each end gets half the risk.
    to_bound = max(size_for(margin - gap, alpha, POWER), size_for(margin, alpha, (1 + POWER) / 2))
    needed = min(to_find, to_bound)
    return Power(
        detectable if detectable < widest and size >= least else None,
        ceil(needed) if size < needed < inf else None,
        to_bound < to_find,
    )
