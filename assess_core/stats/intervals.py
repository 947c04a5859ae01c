"""Confidence intervals for a proportion, and for the gap between two."""

from collections.abc import Callable
from math import hypot, isinf, isnan, log, sqrt

from scipy import optimize, special

from assess_core.stats.results import Interval, TestResult

NORMAL_RULE = 5  # the least np(1-p) at which the normal curve may stand in for the binomial


def z_value(confidence: float) -> float:
    """The half-width, in standard deviations, that holds this share of a normal curve."""
    return float(special.ndtri(0.5 + confidence / 2))


def t_value(confidence: float, df: float) -> float:
    return z_value(confidence) if isinf(df) else float(special.stdtrit(df, 0.5 + confidence / 2))


def t_tail(statistic: float, df: float) -> float:
    """The chance of a t above `statistic`; infinite `df` is the normal curve."""
    return float(special.ndtr(-statistic) if isinf(df) else special.stdtr(df, -statistic))


def studentized(estimate: float, standard_error: float, df: float, confidence: float) -> TestResult:
    """The test against zero, and the interval, of an estimate with a known standard error."""
    if not standard_error > 0:
        return TestResult(df=df, estimate=estimate, standard_error=standard_error)
    statistic = estimate / standard_error
    half = t_value(confidence, df) * standard_error
    p_value = 2 * t_tail(abs(statistic), df)
    return TestResult(
        statistic, p_value, df, estimate, standard_error, estimate - half, estimate + half
    )


def agreeing_interval(
    found: Interval, test: TestResult, level: float, *, decided: bool
) -> Interval:
    """An estimate's interval that leaves out zero exactly if its test has decided at this level.

    An exact or step-down test can disagree with an interval made another way. The end near zero
    is then put where the p-value implies, as in Miettinen's test-based interval.
    """
    estimate, size = test.estimate, abs(test.estimate)
    z_seen = -float(special.ndtri(max(test.p_value, 1e-300) / 2))
    half = size * min(z_value(1 - level) / z_seen, 2) if z_seen > 0 else 2 * size
    near, far = (found.low, found.high) if estimate >= 0 else (-found.high, -found.low)
    if isnan(near) or (near > 0) != decided:
        near = size - half if decided else min(size - half, 0.0)
    far = size + half if isnan(far) else far
    return Interval(near, far) if estimate >= 0 else Interval(-far, -near + 0.0)


def binomial_variance(successes: float, n: float) -> float:
    """np(1-p), to hold against `NORMAL_RULE`."""
    return successes * (n - successes) / n


def normal_interval(successes: float, n: float, confidence: float = 0.95) -> Interval:
    p = successes / n
    half = z_value(confidence) * sqrt(p * (1 - p) / n)
    return Interval(p - half, p + half).clipped(0, 1)


def wilson_interval(successes: float, n: float, confidence: float = 0.95) -> Interval:
    """Wilson's score interval, without continuity correction."""
    z = z_value(confidence)
    centre = (successes + z * z / 2) / (n + z * z)
    half = z * sqrt(binomial_variance(successes, n) + z * z / 4) / (n + z * z)
    return Interval(centre - half if successes else 0.0, centre + half if successes < n else 1.0)


def exact_interval(successes: float, n: float, confidence: float = 0.95) -> Interval:
    """Clopper and Pearson's interval, which never covers less than it claims."""
    tail = (1 - confidence) / 2
    low = special.betaincinv(successes, n - successes + 1, tail) if successes else 0
    high = special.betaincinv(successes + 1, n - successes, 1 - tail) if successes < n else 1
    return Interval(float(low), float(high))


PROPORTION_INTERVALS: dict[str, Callable[[float, float, float], Interval]] = {
    "normal": normal_interval,
    "wilson": wilson_interval,
    "exact": exact_interval,
}


def tango_interval(only_a: float, only_b: float, n: float, confidence: float = 0.95) -> Interval:
    """Tango's score interval for the gap between two proportions of the same n rows."""
    z = z_value(confidence)

    def upper(b: float, c: float) -> float:
        def excess(gap: float) -> float:
            linear = (2 * n - b + c) * gap - b - c
            share = (sqrt(max(linear**2 + 8 * n * c * gap * (1 - gap), 0)) - linear) / (4 * n)
            return n * gap - b + c - z * sqrt(max(n * (2 * share + gap * (1 - gap)), 0))

        # With no spread the observed gap is itself a root, so the search starts just past it.
        return 1.0 if b == n else float(optimize.brentq(excess, (b - c) / n + 1e-12, 1, xtol=1e-14))

    return Interval(-upper(only_b, only_a), upper(only_a, only_b))


def gap_interval(
    a: float, around_a: Interval, b: float, around_b: Interval, correlation: float = 0.0
) -> Interval:
    """The interval of a minus b from their own; with Wilson's intervals it is Newcombe's."""

    def combined(one: float, other: float) -> float:
        return sqrt(max(hypot(one, other) ** 2 - 2 * correlation * one * other, 0))

    return Interval(
        a - b - combined(a - around_a.low, around_b.high - b),
        a - b + combined(around_a.high - a, b - around_b.low),
    )


def log_ratio(count_a: float, n_a: float, count_b: float, n_b: float) -> tuple[float, float]:
    """The logarithm of one proportion over another, and its standard error (Katz's method).

    Half a row is added to all four numbers if either proportion is 0 or 1.
    """
    half = 0.0 if 0 < count_a < n_a and 0 < count_b < n_b else 0.5
    count_a, n_a, count_b, n_b = (each + half for each in (count_a, n_a, count_b, n_b))
    # Two proportions of 1 would have no variance, so half a row is imagined to go the other way.
    variance = (1 / count_a - 1 / n_a) + (1 / count_b - 1 / n_b) or 0.5 / n_a**2 + 0.5 / n_b**2
    return log(count_a / n_a * n_b / count_b), sqrt(variance)


def newcombe_interval(
    count_a: float, n_a: float, count_b: float, n_b: float, confidence: float = 0.95
) -> Interval:
    """For the gap between the proportions of two separate samples."""
    return gap_interval(
        count_a / n_a,
        wilson_interval(count_a, n_a, confidence),
        count_b / n_b,
        wilson_interval(count_b, n_b, confidence),
    )
