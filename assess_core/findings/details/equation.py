"""A logistic regression's equation as a reader applies it."""

from dataclasses import replace

from assess_core.experiment.evaluation import Evaluation
from assess_core.experiment.explanation import Equation


def with_equation(evaluation: Evaluation) -> dict[str, Equation]:
    known = ((each.name, each.explanation) for each in evaluation.working)
    return {name: each.equation for name, each in known if each and each.equation}


def for_class(equation: Equation, positive: str) -> Equation:
    """Of two classes, one sum is enough: the log odds of the positive one."""
    if len(equation.classes) > 2:
        return equation
    own = int(equation.classes[1] == positive)

    def odds(weights: tuple[float, ...]) -> tuple[float, ...]:
        return (weights[own] - weights[1 - own],)

    summands = (replace(each, weights=odds(each.weights)) for each in equation.summands)
    return Equation((equation.classes[own],), odds(equation.intercepts), tuple(summands))
