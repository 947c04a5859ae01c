"""Quality against cost."""

from dataclasses import replace

from assess_core.findings import wording
from assess_core.findings.marks.standings import Standings
from assess_core.output.charts.kinds import Axis, Plot, Series
from assess_core.output.charts.scores import look_of
from assess_core.output.tables.kinds import capitalised, with_interval

_WIDE_RANGE = 20  # from the cheapest to the dearest, past which the axis is logarithmic


def quality_against_cost(found: Standings) -> Plot:
    """A model that is ruled out is hollow."""
    made, marks = found.recommendation, []
    for name, cost in found.costs.items():
        score, out = found.score(name), bool(made and name in made.ruled_out)
        look = replace(look_of(found, name), hollow=out, width=1.5, size=13)
        hover = (
            f"{name}: {with_interval(found.metric, score)}, for {wording.measure(cost.value or 0)}"
        )
        across, up = (([each.low or 0], [each.high or 0]) for each in (cost, score))
        title = f"{name} (ruled out)" if out else name
        point = [cost.value or 0], [score.value or 0]
        marks.append(Series(*point, look, title, "points", across, up, hover=[hover]))
    lowest, highest = (pick(each.low or 0 for each in found.costs.values()) for pick in (min, max))
    log = 0 < _WIDE_RANGE * lowest < highest
    x = Axis(f"Cost of an answer ({found.sheet.cost_name})", log=log, from_zero=not log)
    return Plot(x, Axis(capitalised(found.subject()), found.metric.percent), marks)
