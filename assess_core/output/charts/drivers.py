"""The chart of what a model loses when each column is shuffled."""

from collections.abc import Sequence

import plotly.graph_objects as go

from assess_core.findings import wording
from assess_core.findings.drivers.importance import Importance
from assess_core.findings.findings import Findings
from assess_core.output.charts.base import NEUTRAL, add_rule
from assess_core.output.charts.scores import Whisker, forest, look_of

_UNSURE = {"color": NEUTRAL, "symbol": "circle-open", "size": 11, "line": {"width": 2}}


def importance_forest(found: Findings, learner: str, listed: Sequence[Importance]) -> go.Figure:
    metric, rows = found.metric, []
    scale, marker = 100 if metric.percent else 1, look_of(found.evaluation, learner).marker
    for each in listed:
        if each.value is not None:
            low, high = (each.value if end is None else end for end in (each.low, each.high))
            label = wording.gap_number(metric, each.value)
            hover = f"{each.column}: {label} ({wording.gap_range(metric, low, high)})"
            ends = (scale * value for value in (each.value, low, high))
            look = marker if each.important else _UNSURE
            rows.append(Whisker(each.column, *ends, look, label, hover))  # type: ignore[call-arg,arg-type]
    unit, level = " (points)" * metric.percent, wording.level(found.question.confidence)
    chart = forest(rows, f"Loss of {metric.noun}{unit}, with {level} interval")
    add_rule(chart, x=0, label="no loss")
    return chart
