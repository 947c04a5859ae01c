"""The cheapest model that is not shown to be worse, and what it could lose."""

from collections.abc import Mapping
from dataclasses import dataclass

from assess_core.data.phrases import quote
from assess_core.findings import wording
from assess_core.findings.answer import Answer
from assess_core.findings.inference.score_intervals import Score
from assess_core.findings.verdicts.recommendation import most_lost


@dataclass(frozen=True)
class Cheapest:
    """The cheapest of the models that could be the best.

    Attributes
    ----------
    learner : str
    cost : float
        Of one answer.
    regret : float
        The most that it could lose against the true best, in the metric's units.
    text : str
    """

    learner: str
    cost: float
    regret: float
    text: str


def cheapest_of(found: Answer, costs: Mapping[str, Score], unit: str) -> Cheapest | None:
    """None unless there is a choice between models whose costs are known."""
    made, means = (
        found.recommendation,
        {n: c.value for n, c in costs.items() if c.value is not None},
    )
    priced = [name for name in made.contenders if name in means] if made else []
    if not (made and priced and len(means) > 1):
        return None
    name, best = min(priced, key=means.__getitem__), made.learner
    against = [
        v for v in found.verdicts if name in (v.a, v.b) and v.rival_of(name) in made.contenders
    ]
    regret = min(
        max((most_lost(name, v, found.family) for v in against), default=0.0), found.metric.span
    )
    price = f"{wording.measure(means[name])} an answer ({quote(unit)})"
    known = "" if len(means) == len(found.ranking) else " of those with a cost"
    if name == best and means[name] <= min(means.values()):
        text = f"{name} is also the cheapest{known}, at {price}."
        return Cheapest(name, means[name], regret, text)
    if name == best:
        text = f"Every model that costs less than {name}, at {price}, is shown to be worse."
        return Cheapest(name, means[name], regret, text)
    loss = wording.gap(found.metric, regret) + (
        "" if found.metric.percent else f" of {found.subject()}"
    )
    saving = f", against {wording.measure(means[best])} for {best}" if best in means else ""
    text = (
        f"The cheapest{known} that is not shown to be worse is {name}: {price}{saving}. "
        f"At worst it loses {loss}."
    )
    return Cheapest(name, means[name], regret, text)
