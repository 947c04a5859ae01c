"""The chart of permutation importance: what a model loses when a column is permuted."""

from collections.abc import Sequence

from assess_core.findings import wording
from assess_core.findings.drivers.importance import Importance
from assess_core.findings.findings import Findings
from assess_core.output.charts.kinds import Axis, Forest, Look, ReferenceLine, Whisker
from assess_core.output.charts.scores import look_of


def importance_forest(found: Findings, learner: str, listed: Sequence[Importance]) -> Forest:
    metric, rows = found.metric, []
    scale, unit = (100, " (points)") if metric.percent else (1, "")
    for each in listed:
        if (value := each.value) is None:
            continue
        low, high = (value if end is None else end for end in (each.low, each.high))
        look = look_of(found.evaluation, learner) if each.important else Look(hollow=True)
        label = wording.gap_number(metric, value)
        hover = f"{each.column}: {label} ({wording.gap_range(metric, low, high)})"
        rows.append(
            Whisker(each.column, scale * value, scale * low, scale * high, look, label, hover)
        )
    title = f"Loss of {metric.noun}{unit}, with {wording.level(found.question.confidence)} interval"
    return Forest(rows, Axis(title), [ReferenceLine("x", 0, "no loss")])
