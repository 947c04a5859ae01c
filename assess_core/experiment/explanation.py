"""What was read off a model: its odds ratios, its equation, its words or its rules."""

from dataclasses import dataclass
from typing import Literal

from assess_core.experiment.read_only import ReadOnly
from assess_core.stats.results import Floats

FLAG = "flag"  # the unit of a column of 0 and 1


@dataclass(frozen=True)
class Term:
    """What an odds ratio is for: one more `unit` of a column, or a category against another."""

    column: str
    unit: str = ""
    level: str | None = None
    reference: str | None = None
    step: float = 1  # how many units make a change that a reader can picture


@dataclass(frozen=True)
class Summand:
    """A line of an equation.

    A number's weights are multiplied by it, as are those of a date's `part`. The others are added
    where the column has that `part` as its category, is missing, or has a category of no line.
    """

    column: str
    role: Literal["number", "date", "category", "missing", "other"]
    weights: tuple[float, ...]  # for each class
    part: str = ""
    limits: tuple[float, float] | None = None  # round ones, that hold a number's training values


@dataclass(frozen=True)
class Equation:
    """A logistic regression in the table's own units. The softmax of its sums gives the chances."""

    classes: tuple[str, ...]
    intercepts: tuple[float, ...]
    summands: tuple[Summand, ...]


@dataclass(frozen=True)
class Word:
    """A word or a pair of words in a text, which speaks for a class."""

    label: str
    column: str
    text: str
    weight: float


@dataclass(frozen=True, eq=False)
class Explanation(ReadOnly):
    """What can be read off a model of all the rows."""

    rules: str = ""
    terms: tuple[Term, ...] = ()
    log_odds: Floats | None = None  # classes by terms, each class against the rest; as is the next
    errors: Floats | None = None  # NaN if the term repeats others, infinite if it separates
    obstacle: str = ""  # why a logistic regression has no odds ratios
    equation: Equation | None = None  # of the learner itself, with its penalty
    words: tuple[Word, ...] = ()  # class by class, the weightiest first
    withheld: bool = False  # categories, cut points or words were left out with the data
    training_only: bool = False  # the rows of a test file were left out
