"""The result of a test of a minus b, and the t-test that most tests end in."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from math import isnan

from assess_core.findings import calculations as calc
from assess_core.findings.metrics.estimate import Estimate
from assess_core.stats.intervals import studentized
from assess_core.stats.results import TestResult


@dataclass(frozen=True)
class Gap:
    result: TestResult
    p_calculations: calc.Calculations  # how the p-value came about
    interval_calculations: calc.Calculations
    title: str = ""  # where it is not the test's own
    note: str = ""
    no_winner_because: str = ""  # if given, the verdict names no winner, whatever the p-value
    remedy: str = ""  # what to do about that
    outlook: str = ""  # if it is undecided, which kind of data would help most
    # For a test of signs or ranks: how many it had, and what they are called.
    ranked: tuple[int, str] | None = None
    # For McNemar's test: on how many rows the two disagree, and how many rows count.
    disagreements: tuple[int, int] | None = None
    trusted: bool = True  # if not, its interval shows no equivalence and sizes no experiment

    def with_p_value(self, *calculations: calc.Calculation, **changes: float) -> "Gap":
        """The same interval beside the p-value of another test."""
        done = named_interval(
            "does not come from this test, but from the gap's standard error", self.result
        )
        return Gap(replace(self.result, **changes), calculations, done)

    def leaning(self, lean: float, by: str) -> "Gap":
        """`lean` is above zero if the test favours a, and `by` names what the test goes by.

        If that is not the one with the higher score, a small p-value speaks for neither.
        """
        if not lean * self.result.estimate < 0:
            return self
        reason = f"{by} favour one and the scores the other, so neither is declared better."
        remedy = "The evidence points both ways, so look at the single scores before you choose."
        return replace(self, no_winner_because=reason, remedy=remedy)


Run = Callable[[Estimate, Estimate, float], Gap]  # given the confidence


def difference(a: Estimate, b: Estimate) -> float:
    return round(a.value - b.value, 14) + 0.0


def named_interval(how: str, result: TestResult) -> calc.Calculations:
    """`how` completes "The interval of the gap"."""
    if isnan(result.interval.width):
        return (calc.Figures("The gap never varies, so it has no interval."),)
    return (calc.Limits(f"The interval of the gap {how}.", result.interval),)


def from_t_test(result: TestResult, confidence: float, *before: calc.Calculation) -> Gap:
    """`before` says where its standard error came from."""
    return Gap(result, (*before, result), (calc.TInterval(result, confidence),))


def gap_t(
    a: Estimate, b: Estimate, error: float, df: float, confidence: float, *before: calc.Calculation
) -> Gap:
    """The t-test of a gap. The part of it that lies below guessing is no evidence."""
    gap, below = difference(a, b), round(a.below_chance - b.below_chance, 14)
    seen = studentized(gap, error, df, confidence)
    if not below:
        return from_t_test(seen, confidence, *before)
    tested = studentized(round(gap + below, 12), error, df, confidence)
    result = replace(tested, estimate=gap).within(seen.interval.joined(tested.interval))
    text = (
        "Resampling can push mere guessing below an AUC of 0.5, so the part of the gap that lies "
        "below 0.5 is not tested."
    )
    return Gap(
        result,
        (*before, calc.Subtraction(text, gap, -below, tested.estimate), tested),
        named_interval("is built on the standard error, around both of those gaps", result),
        note="An AUC below 0.5 is tested as 0.5, since resampling can push mere guessing below it.",
    )
