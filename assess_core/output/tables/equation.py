"""A logistic regression's equation, line by line."""

from collections.abc import Iterator

import numpy as np

from assess_core.data.phrases import quote
from assess_core.experiment.explanation import Equation, Summand
from assess_core.experiment.learners.encoding import DAYS, SPRING, WEEKDAY, WINTER
from assess_core.findings import wording
from assess_core.output.tables.table import CellKind, Column, result_table

_OF_DATE = {
    DAYS: "the days since 1 January 1970",
    SPRING: "sin(2π × the day of the year / 365.25)",
    WINTER: "cos(2π × the day of the year / 365.25)",
    WEEKDAY: "the weekday, from Monday as 0",
}


def _coefficient(value: float) -> str:
    """To six digits, which keep a sum exact to about five."""
    if not 1e-12 < abs(value) < 1e12:
        return wording.threshold(value + 0.0, 6)
    return np.format_float_positional(value, 6, fractional=False, trim="-").replace("-", "−")


def term_words(line: Summand) -> str:
    """A number to multiply by the coefficient, or a statement that adds it."""
    return {
        "number": line.column,
        "date": f"{line.column}: {_OF_DATE.get(line.part)}",
        "category": f"{line.column} is {quote(line.part)}",
        "missing": f"{line.column} is missing",
        "other": f"{line.column} is anything else",
    }[line.role]


@result_table
def coefficients(equation: Equation, name: str) -> Iterator[Column]:
    lines = equation.summands
    yield Column("Learner", name, constant=True)
    yield Column("Term", ["Intercept", *map(term_words, lines)])
    for title, field in {"Column": "column", "Role": "role", "Part": "part"}.items():
        yield Column(title, ["", *(getattr(each, field) for each in lines)], shown=False)
    weights = zip(equation.intercepts, *(each.weights for each in lines), strict=True)
    for label, own in zip(equation.classes, weights, strict=True):
        title = f"Coefficient for {quote(label)}" if equation.classes[1:] else "Coefficient"
        yield Column(title, list(own), CellKind(_coefficient))
