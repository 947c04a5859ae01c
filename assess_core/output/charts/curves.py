"""Charts of curves: ROC, precision-recall, calibration, tuning and learning."""

from collections.abc import Sequence
from typing import Any
from weakref import WeakKeyDictionary

import plotly.graph_objects as go

from assess_core.experiment.evaluation import Curve, LearnerResult
from assess_core.findings import wording
from assess_core.findings.details import curves, training
from assess_core.findings.details.curves import Line
from assess_core.findings.details.training import TuningOutcome
from assess_core.findings.findings import Findings
from assess_core.output.charts.base import (
    NEUTRAL,
    Look,
    add_band,
    add_rule,
    figure,
    literal,
    named_axis,
    thinned,
)
from assess_core.output.charts.scores import look_of, tick_format

_SHARE = {"range": [-0.02, 1.02], "tickformat": ".0%", "constrain": "domain"}
_MOST_NAMED_CANDIDATES = 30
_drawn: WeakKeyDictionary[Line, Any] = WeakKeyDictionary()


def square(x_title: str, y_title: str, lines: int, diagonal: Sequence[int] = ()) -> go.Figure:
    legend = {"y": 0, "yref": "container", "yanchor": "bottom", "orientation": "v"}
    chart = figure(
        x_title,
        y_title,
        400 + 22 * lines,
        xaxis=_SHARE,
        yaxis=_SHARE,
        legend=legend,
        showlegend=True,
    )
    if diagonal:
        dotted = {"color": NEUTRAL, "dash": "dot", "width": 1.5}
        chart.add_shape(type="line", x0=0, x1=1, y0=diagonal[0], y1=diagonal[1], line=dotted)
    return chart


def add_line(
    chart: go.Figure,
    line: Line,
    name: str,
    look: Look,
    /,
    *,
    flip: bool = False,
    band: bool = True,
    **trace: Any,
) -> None:
    if line not in _drawn:  # a long curve is thinned once, not at every move of a slider
        _drawn[line] = thinned(line.x, line.y)
    keep = _drawn[line]

    def y(values: Any) -> Any:
        return 1 - values[keep] if flip else values[keep]

    if band and line.low is not None:
        add_band(chart, line.x[keep], y(line.low), y(line.high), look.colour, literal(name))
    style = {
        "mode": "lines",
        "line": look.line,
        "hovertemplate": "%{x:.1%}, %{y:.1%}<extra></extra>",
    }
    chart.add_scatter(
        x=line.x[keep],
        y=y(line.y),
        name=literal(name, 44),
        legendgroup=literal(name),
        **style | trace,
    )


def _named(findings: Findings, name: str, metric: str, word: str) -> str:
    area = curves.for_one_class(findings).score(name, metric).value
    return f"{name} ({word} {wording.number(area)})"


def roc_chart(
    findings: Findings, names: Sequence[str], *, misses: bool = False, band_of: str | None = None
) -> go.Figure:
    """`misses` draws the false negative rate: the same curves upside down.

    Bands over each other turn to mud, so one learner has its band drawn: `band_of`, or the first.
    """
    y_title = "False negative rate" if misses else "True positive rate (recall)"
    chart = square("False positive rate", y_title, len(names), (1, 0) if misses else (0, 1))
    for name in names:
        # The area under the upside-down curve is not the AUC, so it is not named there.
        label = name if misses else _named(findings, name, "auc", "AUC")
        look = look_of(findings.evaluation, name)
        add_line(
            chart,
            curves.roc_line(findings, name),
            label,
            look,
            flip=misses,
            band=name == (band_of if band_of in names else names[0]),
        )
    return chart


def operating_chart(findings: Findings, name: str) -> go.Figure:
    """The pooled ROC curve, with the point that the current threshold gives."""
    chart = square("False positive rate", "True positive rate (recall)", 0, (0, 1))
    look = look_of(findings.evaluation, name)
    add_line(
        chart,
        curves.pooled_roc_line(findings, name),
        name,
        look,
        line=look.line | {"dash": "solid"},
    )
    if point := curves.operating_point(findings, name):
        chart.add_scatter(
            x=point[:1],
            y=point[1:],
            mode="markers+text",
            marker=look.marker | {"size": 17, "line": {"color": "white", "width": 2}},
            text=[f"finds {point[1]:.0%},<br>false alarms {point[0]:.0%}"],
            textposition=("bottom" if point[1] > 0.2 else "top")
            + (" right" if point[0] < 0.6 else " left"),
            cliponaxis=False,
            hoverinfo="skip",
        )
    return chart.update_layout(showlegend=False, height=340)


def precision_recall_chart(findings: Findings, names: Sequence[str]) -> go.Figure:
    chart = square("Recall", "Precision", len(names))
    for name in names:
        look, label = (
            look_of(findings.evaluation, name),
            _named(findings, name, "average_precision", "area"),
        )
        add_line(
            chart,
            curves.precision_recall_line(findings, name),
            label,
            look,
            line=look.line | {"shape": "vh"},
        )
    for name, whose in curves.one_of_each_sample(findings, names).items():
        add_rule(chart, y=curves.positive_share(findings, name), label=f"guessing{whose}")
    return chart


def calibration_chart(findings: Findings, names: Sequence[str]) -> go.Figure:
    chart = square(
        "Probability that the model gave", "Share that really were positive", len(names), (0, 1)
    )
    for name in names:
        line, look = curves.calibration_line(findings, name), look_of(findings.evaluation, name)
        assert line.low is not None and line.high is not None
        bars = {
            "array": line.high - line.y,
            "arrayminus": line.y - line.low,
            "color": look.colour,
            "thickness": 1,
            "width": 3,
        }
        add_line(
            chart,
            line,
            name,
            look,
            band=False,
            mode="lines+markers",
            marker=look.marker,
            error_y=bars,
        )
    return chart


def validation_curve(findings: Findings, name: str, outcome: TuningOutcome) -> go.Figure:
    """Each candidate's inner score, against the honest score of the whole procedure."""
    few, look = len(outcome.labels) <= _MOST_NAMED_CANDIDATES, look_of(findings.evaluation, name)
    x_axis = named_axis(outcome.labels, 16) if few else {"showticklabels": False}
    chart = figure(
        "Values tried",
        f"Inner {outcome.metric.noun}",
        xaxis=x_axis,
        yaxis=tick_format(outcome.metric),
        showlegend=False,
    )
    line = outcome.inner
    add_band(chart, line.x, line.low, line.high, look.colour)
    chart.add_scatter(
        x=line.x,
        y=line.y,
        mode="lines+markers+text",
        line=look.line,
        marker=look.marker,
        text=[f"won {times}" if times and few else "" for times in outcome.times_chosen],
        textposition="top center",
        hovertext=[
            literal(f"{label}: {wording.score(outcome.metric, value)}")
            for label, value in zip(outcome.labels, line.y, strict=True)
        ],
        hoverinfo="text",
    )
    if outcome.honest.value is not None:
        add_rule(
            chart,
            y=outcome.honest.value,
            label=f"honest score {wording.score(outcome.metric, outcome.honest.value)}",
        )
    return chart


def learning_curve(
    findings: Findings, learner: LearnerResult, curve: Curve, x_title: str
) -> go.Figure:
    chart = figure(x_title, "Error rate", yaxis={"tickformat": ".4~%", "rangemode": "tozero"})
    look = look_of(findings.evaluation, learner.name)
    seen, new = training.curve_lines(findings, learner, curve)
    trace: dict[str, Any] = {
        "mode": "lines+markers" if len(curve.steps) < 15 else "lines",
        "hovertemplate": "%{x:,.0f}: %{y:.1%}<extra></extra>",
    }
    add_line(chart, new, "Validation error", look, line=look.line | {"dash": "solid"}, **trace)
    add_line(
        chart,
        seen,
        "Training error",
        look,
        line=look.line | {"dash": "dash", "color": NEUTRAL},
        **trace,
    )
    return chart
