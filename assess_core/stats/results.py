"""The array types and the two results that all of the statistics share."""

from dataclasses import dataclass, replace
from math import nan

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]

# Scores closer than this many decimals are equal: 0.1 + 0.2 ties with 0.3.
TIE_DECIMALS = 12


@dataclass(frozen=True)
class Interval:
    low: float = nan
    high: float = nan

    @property
    def width(self) -> float:
        return self.high - self.low

    def clipped(self, lowest: float, highest: float) -> "Interval":
        low, high = np.clip([self.low, self.high], lowest, highest)
        return Interval(float(low), float(high))

    def negated(self) -> "Interval":
        """That of b minus a, if this is of a minus b."""
        return Interval(-self.high + 0.0, -self.low + 0.0)

    def joined(self, other: "Interval") -> "Interval":
        """The shortest interval that holds both; an undefined one adds nothing."""
        return Interval(float(np.fmin(self.low, other.low)), float(np.fmax(self.high, other.high)))


@dataclass(frozen=True)
class TestResult:
    statistic: float = nan
    p_value: float = nan
    df: float = nan
    estimate: float = nan
    standard_error: float = nan
    low: float = nan
    high: float = nan

    @property
    def interval(self) -> Interval:
        return Interval(self.low, self.high)

    def within(self, interval: Interval) -> "TestResult":
        """The same test with another interval."""
        return replace(self, low=interval.low, high=interval.high)
