"""What a test answers about a minus b, and the t-test that most of them end in."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from assess_core.findings.metrics.estimate import Estimate
from assess_core.stats.intervals import studentized
from assess_core.stats.results import Calculation, Calculations, TestResult


@dataclass(frozen=True)
class Gap:
    result: TestResult
    p_calculations: Calculations  # how the p-value came about
    interval_calculations: Calculations
    title: str = ""  # where it is not the test's own
    note: str = ""
    no_winner_because: str = ""  # why it may name no winner, whatever its p-value
    # For a test of signs or ranks: how many it had, and what they are called.
    ranked: tuple[int, str] | None = None
    trusted: bool = True  # if not, its interval shows no equivalence and sizes no experiment

    def with_p_value(self, *calculations: Calculation, **changes: float) -> "Gap":
        """The same interval beside the p-value of another test."""
        done = named_interval(
            "does not come from this test, but from the gap's standard error", self.result
        )
        return Gap(replace(self.result, **changes), calculations, done)


Run = Callable[[Estimate, Estimate, float], Gap]  # given the confidence


def difference(a: Estimate, b: Estimate) -> float:
    return round(a.value - b.value, 14) + 0.0


def named_interval(how: str, result: TestResult) -> Calculations:
    """`how` completes "The interval of the gap"."""
    return (Calculation("gap interval", how=how, found=result.interval),)


def t_gap(result: TestResult, confidence: float, *before: Calculation) -> Gap:
    """A gap that was counted in standard errors. `before` says where the error came from."""
    inputs = {"centre": result.estimate, "error": result.standard_error, "df": result.df}
    done = Calculation("t interval", **inputs, confidence=confidence)
    return Gap(result, (*before, Calculation("t test", found=result)), (done,))


def gap_t(
    a: Estimate, b: Estimate, error: float, df: float, confidence: float, *before: Calculation
) -> Gap:
    """The t-test of a gap. The part of it that lies below guessing is no evidence."""
    gap, below = difference(a, b), round(a.below_chance - b.below_chance, 14)
    seen = studentized(gap, error, df, confidence)
    if not below:
        return t_gap(seen, confidence, *before)
    tested = studentized(round(gap + below, 12), error, df, confidence)
    result = replace(tested, estimate=gap).within(seen.interval.joined(tested.interval))
    done = Calculation("below chance", gap=gap, below=below), Calculation("t test", found=tested)
    return Gap(
        result,
        (*before, *done),
        named_interval("is built on the standard error, around both of those gaps", result),
        note="An AUC below 0.5 is tested as 0.5, since resampling can push mere guessing below it.",
    )
