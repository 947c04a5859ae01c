"""The mean of items that may come in related groups, with its standard error."""

from dataclasses import dataclass
from math import sqrt

import numpy as np

from assess_core.stats.dependence import Grouping
from assess_core.stats.intervals import t_value, z_value
from assess_core.stats.results import TIE_DECIMALS, Floats

# Where nearly all the values are the same, their spread says little. The variance is then at least
# what so many departures from that value would give.
FEWEST_DEPARTURES = 5


@dataclass(frozen=True)
class Mean:
    value: float
    size: int
    df: float
    over_items: float  # its variance, were the items unrelated
    variance: float  # over the groups, if there are any
    group_size: float  # of a typical item's group
    departures: int  # the items that differ from the median
    of_one: float  # the variance that one such item adds
    far: float = 0.0  # how far off an item could be, of a kind that a small sample may lack

    @classmethod
    def of(
        cls, values: Floats, groups: Grouping | None = None, step: float = 0.0, far: float = 0.0
    ) -> "Mean":
        """`step` is the least size of a departure."""
        size, mean = len(values), float(values.mean())
        apart = np.round(values - np.median(values), TIE_DECIMALS)
        departures = int(np.count_nonzero(apart))
        of_one = max(float(apart @ apart) / max(departures, 1), step**2) / size**2
        variance = over_items = float(values.var()) / max(size - 1, 1)
        df, group_size = size - 1.0, 1.0
        if groups:
            moves, sizes = (
                np.bincount(groups.groups, each) for each in (groups.adjusted(values / size), None)
            )
            variance, df, group_size = float(moves @ moves), groups.df, float(sizes @ sizes) / size
        return cls(
            mean, size, max(df, 1), over_items, variance, group_size, departures, of_one, far
        )

    def _design_effect(self, independent: float, of_one: float) -> float:
        """How many items are worth one. Where hardly an item varies, it takes a whole group."""
        single = independent + of_one
        return (self.variance + self.group_size * of_one) / single if single else 1.0

    @property
    def least_variance(self) -> float:
        related = min(max(self._design_effect(self.over_items, self.of_one), 1), self.group_size)
        # Groups can also cancel out by chance, however many items depart.
        doubtful = self.departures < FEWEST_DEPARTURES or self.group_size > 1
        least = FEWEST_DEPARTURES * self.of_one * related if doubtful else 0.0
        return max(least, (self.far / self.size) ** 2)

    @property
    def standard_error(self) -> float:
        return sqrt(max(self.variance, self.least_variance))

    def trials(self, tries: float, confidence: float) -> float:
        """For a mean of shares: the independent trials that it is worth (Korn and Graubard, 1998).

        They are no more than were made, with so many `tries` of each item.
        """
        binomial = self.value * (1 - self.value) / self.size
        effect = max(self._design_effect(binomial, self.size**-2), 1 / tries)
        return self.size / effect * (z_value(confidence) / t_value(confidence, self.df)) ** 2
