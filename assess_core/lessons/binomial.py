"""The binomial distribution, its normal approximation, and each interval's coverage."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from math import sqrt

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from assess_core.cache import cached_property
from assess_core.data.phrases import agree
from assess_core.findings import wording
from assess_core.findings.calculations import ProportionInterval
from assess_core.lessons import textbook
from assess_core.stats.intervals import PROPORTION_INTERVALS, z_value
from assess_core.stats.results import Bools, Floats, Interval, Ints
from assess_core.working.formulas import steps_of
from assess_core.working.steps import AND, Step, num, pct, root, span

LEVELS = (50, 68, 80, 90, 95, 98, 99)
METHODS = {"normal": "Normal", "wilson": "Wilson", "exact": "Exact"}
DRAWS = 100
RATES = np.linspace(0.002, 0.5, 250)


def z_table() -> dict[int, float]:
    return {level: z_value(level / 100) for level in LEVELS}


def chances(n: int, p: float) -> Floats:
    """Of 0, 1, and so on up to n heads."""
    heads = np.arange(n + 1)
    ways = special.gammaln(n + 1) - special.gammaln(heads + 1) - special.gammaln(n - heads + 1)
    return np.exp(ways + special.xlogy(heads, p) + special.xlog1py(n - heads, -p))


def bell(x: ArrayLike, mean: float = 0, deviation: float = 1) -> Floats:
    return np.exp(-(((np.asarray(x) - mean) / deviation) ** 2) / 2) / (deviation * sqrt(2 * np.pi))


@lru_cache(maxsize=24)
def _limits(method: str, n: int, confidence: float) -> Floats:
    """The low ends and the high ends, for every count."""
    found = [PROPORTION_INTERVALS[method](count, n, confidence) for count in range(n + 1)]
    return np.array([(each.low, each.high) for each in found]).T


def coverage(method: str, n: int, p: ArrayLike, confidence: float = 0.95) -> Floats:
    """The chance that the interval holds the true rate p: a sum over the counts, no simulation."""
    low, high = _limits(method, n, confidence)
    # Both ends rise with the count, so the counts whose interval holds p are one run.
    first, last = np.searchsorted(high, p), np.searchsorted(low, p, side="right") - 1
    before = np.where(first > 0, special.bdtr(np.maximum(first - 1, 0), n, p), 0)
    return special.bdtr(last, n, p) - before


def _errors(counts: Ints) -> str:
    """A run of counts, in words."""
    if counts.size == 1:
        return wording.counted(counts[0], "error")
    return f"{counts[0]} to {counts[-1]} errors"


@dataclass(frozen=True)
class Tosses:
    """A rule with true error p, tested on n rows."""

    n: int
    p: float
    confidence: float = 0.95

    @property
    def mean(self) -> float:
        return self.n * self.p

    @property
    def deviation(self) -> float:
        return sqrt(self.mean * (1 - self.p))

    @property
    def band(self) -> Interval:
        half = z_value(self.confidence) * self.deviation
        return Interval(self.mean - half, self.mean + half)

    @cached_property
    def chances(self) -> Floats:
        return chances(self.n, self.p)

    @property
    def inside(self) -> Bools:
        counts = np.arange(self.n + 1)
        return (self.band.low <= counts) & (counts <= self.band.high)

    @property
    def answer(self) -> str:
        low, high = (wording.number(end, 1) for end in (self.band.low, self.band.high))
        counts = np.flatnonzero(self.inside)
        bars = "no bar lies there"
        if counts.size:
            which = agree(counts.size, "the bar for {} is", "the bars for {} add up to")
            share = wording.percent(float(self.chances @ self.inside))
            bars = f"{which.format(_errors(counts))} {share}"
        return (
            f"Expect {wording.number(self.mean, 1)} errors on average. The normal curve puts "
            f"{wording.level(self.confidence)} of tests between {low} and {high}; {bars}."
        )

    def steps(self) -> Iterator[Step]:
        n, p, q, x = self.n, num(self.p), num(1 - self.p), int(self.chances.argmax())
        yield Step(
            "Each row is a coin that comes up “wrong” with chance p. This is the chance of just x "
            f"errors, for the likeliest count, x = {x}.",
            r"P(x) = \binom{n}{x} p^x (1-p)^{n-x} = "
            rf"\binom{{{n}}}{{{x}}} \times {p}^{{{x}}} \times {q}^{{{n - x}}} "
            f"= {pct(self.chances[x])}",
        )
        variance = num(self.deviation**2)
        yield Step(
            "The normal curve has the binomial's mean and variance.",
            rf"E(X) = np = {n} \times {p} = {num(self.mean)}{AND}Var(X) = np(1-p) = {variance}",
        )
        yield Step(
            f"It puts {wording.level(self.confidence)} of the counts within z standard deviations "
            "of the mean.",
            rf"E(X) \pm z\sqrt{{Var(X)}} = {num(self.mean)} \pm {num(z_value(self.confidence))} "
            f"{root(variance)} = {span(self.band, percent=False)}",
        )
        yield textbook.normal_rule_step(self.mean, n)

    def covers(self, method: str) -> float:
        return float(coverage(method, self.n, self.p, self.confidence))

    @property
    def coverage_answer(self) -> str:
        normal, wilson, exact = (wording.percent(self.covers(method)) for method in METHODS)
        return (
            f"All three state {wording.level(self.confidence)}. At this true error the normal "
            f"interval covers {normal}, Wilson's {wilson} and the exact one {exact}."
        )

    def coverage_steps(self) -> Iterator[Step]:
        for method, name in METHODS.items():
            low, high = _limits(method, self.n, self.confidence)
            counts = np.flatnonzero((low <= self.p) & (self.p <= high))
            if not counts.size:
                yield Step(f"{name}: no count of errors gives an interval that holds the truth.")
                continue
            yield Step(
                f"{name}: the interval holds the true error when the test shows "
                f"{_errors(counts)}. Add up the binomial chances of those counts.",
                rf"\sum_{{{counts[0]} \le x \le {counts[-1]}}} \binom{{{self.n}}}{{x}} "
                rf"{num(self.p)}^x\, {num(1 - self.p)}^{{{self.n}-x}} = {pct(self.covers(method))}",
            )
        yield textbook.normal_rule_step(self.mean, self.n)


@dataclass(frozen=True, eq=False)
class Intervals:
    """The same rule tested many times, with the interval that each test would report."""

    tosses: Tosses
    method: str
    counts: Ints
    low: Floats
    high: Floats

    @property
    def missed(self) -> Bools:
        return (self.low > self.tosses.p) | (self.high < self.tosses.p)

    @property
    def answer(self) -> str:
        missed = int(self.missed.sum())
        return (
            f"{missed} of these {DRAWS} intervals {agree(missed, 'misses', 'miss')} the true "
            "error. The stated rate of misses is "
            f"{wording.level(1 - self.tosses.confidence)}; in the long run this method "
            f"has {wording.percent(1 - self.tosses.covers(self.method))} here."
        )

    def steps(self) -> Iterator[Step]:
        count, n = int(self.counts[0]), self.tosses.n
        yield Step(
            "Take the first test, on the far left.", textbook.error_rate_step(count, n).formula
        )
        yield from steps_of(ProportionInterval(self.method, count, n, self.tosses.confidence))


def many_intervals(tosses: Tosses, method: str, seed: int) -> Intervals:
    counts = np.random.default_rng(seed).binomial(tosses.n, tosses.p, DRAWS)
    low, high = _limits(method, tosses.n, tosses.confidence)[:, counts]
    return Intervals(tosses, method, counts, low, high)
