"""Charts of what acting on a model brings: gains, lift and the decision curve."""

from collections.abc import Sequence
from itertools import cycle

import plotly.graph_objects as go

from assess_core.findings.cutoffs import tables
from assess_core.findings.details.curves import Line, one_of_each_sample, positive_share
from assess_core.findings.findings import Findings
from assess_core.output.charts.base import NEUTRAL, Look, add_rule, literal
from assess_core.output.charts.curves import add_line, square
from assess_core.output.charts.scores import look_of

_CALLED = "Share of the rows called, best first"
_NUMBER = {"tickformat": "", "range": None, "rangemode": "tozero"}


def gains_chart(findings: Findings, names: Sequence[str]) -> go.Figure:
    chart = square(_CALLED, "Share of the positives found", len(names), (0, 1))
    for name in names:
        line = tables.gains_lines(findings, name)[0]
        add_line(chart, line, name, look_of(findings.evaluation, name))
    return chart


def lift_chart(findings: Findings, names: Sequence[str]) -> go.Figure:
    chart = square(_CALLED, "Lift", len(names)).update_yaxes(_NUMBER)
    hover = "%{x:.1%}, %{y:.2f}<extra></extra>"
    for name in names:
        line = tables.gains_lines(findings, name)[1]
        add_line(chart, line, name, look_of(findings.evaluation, name), hovertemplate=hover)
    add_rule(chart, y=1)
    return chart


def decision_chart(findings: Findings, names: Sequence[str]) -> go.Figure:
    """`findings` are about net benefit. Each model's score there is a point with its interval."""
    samples = one_of_each_sample(findings, names)
    chart = square("Threshold probability", "Net benefit", len(names) + len(samples) + 1)
    most = max(positive_share(findings, name) for name in samples)
    least = min(0.0, *(findings.score(name).value or 0.0 for name in names))
    chart.update_yaxes(_NUMBER | {"range": [least - 0.15 * most, 1.15 * most]})
    hover = "%{x:.0%}, %{y:.3f}<extra></extra>"
    at = findings.question.probability_of(findings.evaluation)
    for name in names:
        look, score = look_of(findings.evaluation, name), findings.score(name)
        add_line(chart, tables.decision_line(findings, name), name, look, hovertemplate=hover)
        assert score.value is not None and score.low is not None and score.high is not None
        bars = {"array": [score.high - score.value], "arrayminus": [score.value - score.low]}
        chart.add_scatter(
            x=[at],
            y=[score.value],
            mode="markers",
            marker=look.marker,
            error_y={**bars, "color": look.colour},
            showlegend=False,
            legendgroup=literal(name),
            hovertemplate=hover,
        )
    for (name, whose), dash in zip(samples.items(), cycle(("solid", "dash"))):
        everyone, grey = tables.treat_all_line(findings, name), Look(NEUTRAL, "circle", dash)
        add_line(chart, everyone, f"Treating all{whose}", grey, hovertemplate=hover)
    no_one = Line(everyone.x, 0 * everyone.y)
    add_line(chart, no_one, "Treating none", Look(NEUTRAL, "circle", "dot"), hovertemplate=hover)
    return chart
