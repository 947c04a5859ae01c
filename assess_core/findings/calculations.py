"""What an interval or a test records of its arithmetic, for “Show the working”.

There is one record for each shape of formula, so a new method seldom needs a new one. Where a
record has `text`, the method says there what the step does. Where it computes its own result, the
method uses that same result. `working/formulas.py` writes them out; mypy fails if it misses one.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from math import sqrt

from assess_core.cache import cached_property
from assess_core.stats.dependence import VarianceParts
from assess_core.stats.intervals import PROPORTION_INTERVALS
from assess_core.stats.results import Floats, Interval, TestResult
from assess_core.stats.score_tests import Wilcoxon, corrected_error


@dataclass(frozen=True)
class Figures:
    """A sentence, and any numbers that it leads to."""

    text: str
    values: Mapping[str, float] = field(default_factory=dict)  # by LaTeX symbol
    p_value: float | None = None


@dataclass(frozen=True)
class Limits:
    """A sentence, and the interval that it leads to."""

    text: str
    interval: Interval
    percent: bool = False


@dataclass(frozen=True)
class Subtraction:
    text: str
    a: float
    b: float
    value: float


@dataclass(frozen=True)
class Quotient:
    text: str
    symbol: str
    top: float
    bottom: float
    value: float
    p_value: float | None = None


@dataclass(frozen=True)
class ProportionInterval:
    method: str  # a key of `PROPORTION_INTERVALS`
    successes: float
    trials: float
    confidence: float = 0.95

    @cached_property
    def interval(self) -> Interval:
        return PROPORTION_INTERVALS[self.method](self.successes, self.trials, self.confidence)


@dataclass(frozen=True)
class LogitInterval:
    value: float
    error: float
    confidence: float
    interval: Interval


@dataclass(frozen=True)
class TInterval:
    result: TestResult
    confidence: float
    percent: bool = False


@dataclass(frozen=True)
class MeanError:
    """The standard error of a mean over splits, of which only `counted` bring new rows."""

    values: Floats
    counted: int
    test_to_train: float
    unit: str  # what one split is called
    what: str = "the gap"  # what the values are

    @cached_property
    def error(self) -> float:
        return corrected_error(self.values, self.test_to_train, self.counted)


@dataclass(frozen=True)
class SummedError:
    variance: float
    unseen: float  # the variance from one row of a kind too rare to be in the sample

    @cached_property
    def error(self) -> float:
        return sqrt(self.variance + self.unseen)


@dataclass(frozen=True)
class CoinTosses:
    """The sign test or McNemar's test."""

    text: str
    wins: int
    losses: int
    p_value: float
    mid: bool = False


@dataclass(frozen=True)
class PooledError:
    """The standard error of the gap between two proportions of separate samples."""

    count_a: int
    n_a: int
    count_b: int
    n_b: int
    error: float


@dataclass(frozen=True)
class Adjustment:
    method: str
    pairs: int
    p_value: float
    adjusted: float


@dataclass(frozen=True)
class Significance:
    p_value: float
    confidence: float


Calculation = (
    Figures
    | Limits
    | Subtraction
    | Quotient
    | ProportionInterval
    | LogitInterval
    | TInterval
    | MeanError
    | SummedError
    | PooledError
    | VarianceParts
    | TestResult  # a t-test or z-test
    | Wilcoxon
    | CoinTosses
    | Adjustment
    | Significance
)
Calculations = tuple[Calculation, ...]
