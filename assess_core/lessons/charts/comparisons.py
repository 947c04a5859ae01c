"""Pictures of validation schemes, and of the tests that compare rules and algorithms."""

from collections.abc import Mapping
from math import ceil, sqrt

import numpy as np
import plotly.graph_objects as go

from assess_core.findings import wording
from assess_core.lessons import two_algorithms, validation
from assess_core.lessons.binomial import bell, chances
from assess_core.lessons.charts.common import (
    BLUE,
    ORANGE,
    PERCENT,
    TRAINING,
    TRUE,
    VALIDATION,
    add_curve,
    add_key,
    add_tiles,
    crowd,
    log_axis,
    marked_bars,
    picture,
    strips,
    whole_ticks,
)
from assess_core.lessons.two_rules import SameSample, SeparateSamples
from assess_core.output.charts.base import NEUTRAL, WARNING, Look, add_rule, named_axis, tint
from assess_core.stats.metrics import METRICS
from assess_core.stats.results import Floats, Ints


def _split_axis(splits: int) -> dict[str, object]:
    # A lone split is drawn as a band, not as a wall.
    room = max(4 - splits, 0) / 2
    ticks = np.arange(1, splits + 1)[:: ceil(splits / 12)]
    return {"range": [splits + 0.5 + room, 0.5 - room], "tickvals": ticks, "showgrid": False}


def who_trains(roles: Ints, x_title: str, y_title: str, errors: Floats | None = None) -> go.Figure:
    chart = picture(
        x_title,
        y_title,
        xaxis={"showticklabels": False, "showgrid": False},
        yaxis=_split_axis(len(roles)),
    )
    shades = [tint(NEUTRAL, 0.07), tint(TRAINING.colour, 0.3), VALIDATION.colour]
    gaps = {"xgap": 1 if roles.shape[1] <= 60 else 0, "ygap": 3 if len(roles) <= 20 else 1}
    add_tiles(chart, roles, shades, y0=1, dy=1, **gaps)
    add_key(chart, "Trains", shades[1])
    add_key(chart, "Is tested", shades[2])
    if errors is not None and len(errors) <= 15:
        chart.add_scatter(
            x=[roles.shape[1] - 0.5] * len(errors),
            y=np.arange(1, len(errors) + 1),
            text=[f"  {wording.percent(error)} wrong" for error in errors],
            mode="text",
            textposition="middle right",
            cliponaxis=False,
            showlegend=False,
            hoverinfo="skip",
        )
        chart.update_layout(margin_r=105)
    return chart.update_xaxes(range=[-0.5, roles.shape[1] - 0.5])


def estimate_spread(spread: validation.SchemeSpread) -> go.Figure:
    values = {"True error": spread.truth, **spread.estimates}
    looks = [TRUE, Look.at(0), Look.at(1), Look.at(3)]
    return strips(values, looks, "Error (thicker means more data sets)")


def flattery_curves(found: validation.Flattery, settings: int) -> go.Figure:
    ticks = log_axis([1, 2, 5, 10, 20, 50, 100])
    chart = picture("Settings tried", "The winner's error", xaxis=ticks, yaxis=PERCENT)
    curves = (
        ("On the validation set", found.validation, VALIDATION),
        ("True", found.true, TRUE),
        ("True, after retraining", found.retrained, Look(BLUE, "circle", "dot")),
    )
    for name, errors, look in curves:
        now = settings, errors[settings - 1]
        add_curve(chart, name, np.arange(1, len(errors) + 1), errors, look, now)
    add_rule(chart, x=settings)
    return chart


def agreement(sample: SameSample) -> go.Figure:
    kinds = [
        ("Only h1 wrong", sample.only_first, BLUE, "square"),
        ("Only h2 wrong", sample.only_second, ORANGE, "triangle-up"),
        ("Both wrong", sample.both, NEUTRAL, "x"),
        ("Both right", sample.neither, tint(NEUTRAL, 0.25), "circle"),
    ]
    return crowd(kinds, ceil(sqrt(sample.rows * 0.8)))


def coin_tosses(sample: SameSample) -> go.Figure:
    tosses = sample.disagreements
    chart = marked_bars(
        chances(tosses, 0.5),
        sample.as_uneven,
        ("More even", f"At least as uneven: {wording.p_value(sample.p_value)}"),
        f"Heads in {wording.counted(tosses, 'toss', 'tosses')} of a fair coin",
        "Chance",
    )
    chart.update_traces(marker_color=tint(NEUTRAL, 0.45), selector={"name": "More even"})
    add_rule(chart, x=sample.only_first)
    seen = {"x": sample.only_first, "y": 1, "yref": "paper", "yanchor": "top"}
    side = "right" if sample.only_first > tosses / 2 else "left"
    chart.add_annotation(text=f"Seen: {sample.only_first}", xanchor=side, showarrow=False, **seen)
    chart.update_yaxes(range=[0, chances(tosses, 0.5).max() * 1.15])
    return chart.update_xaxes(whole_ticks(0, tosses))


def gap_against_chance(samples: SeparateSamples) -> go.Figure:
    """The gaps that chance would give two equal rules, with the one that was seen."""
    found = samples.z_test
    gap, error = 100 * found.estimate, 100 * found.standard_error
    reach = max(4 * error, 1.2 * abs(gap))
    chart = picture(
        "Error of h1 minus error of h2, in points",
        xaxis={"range": [-reach, reach]},
        yaxis={"visible": False, "range": [0, 1.15 * float(bell(0, 0, error))]},
        showlegend=True,
    )
    x = np.linspace(-reach, reach, 401)
    name = "Gaps between two equal rules"
    chart.add_scatter(x=x, y=bell(x, 0, error), name=name, mode="lines", line=Look.at(0).line)
    for side in (-1, 1):
        tail = side * np.linspace(abs(gap), reach, 120)
        chart.add_scatter(
            x=tail,
            y=bell(tail, 0, error),
            mode="none",
            fill="tozeroy",
            fillcolor=tint(WARNING, 0.7),
            showlegend=False,
        )
    add_key(
        chart,
        f"At least as large: {wording.p_value(found.p_value)} by the z-test",
        tint(WARNING, 0.7),
    )
    add_rule(chart, x=gap)
    seen = {"x": gap, "y": 1, "yref": "paper", "xanchor": "right" if gap > 0 else "left"}
    label = f"Seen: {wording.gap(METRICS['error'], found.estimate)}"
    chart.add_annotation(text=label, showarrow=False, **seen)
    return chart.update_traces(hoverinfo="skip")


def paired_errors(comparison: two_algorithms.Comparison) -> go.Figure:
    splits = np.arange(1, len(comparison.gaps) + 1)
    chart = picture("Error on the tested rows", xaxis=PERCENT, yaxis=_split_axis(len(splits)))
    ends = np.vstack([comparison.errors, np.full(len(splits), np.nan)]).T.ravel()
    line = {"color": NEUTRAL, "width": 1.5}
    chart.add_scatter(x=ends, y=splits.repeat(3), mode="lines", line=line, showlegend=False)
    markers = Look.at(3).marker | {"symbol": "circle"}, TRUE.marker | {"symbol": "diamond-open"}
    for name, errors, marker in zip(("A1", "A2"), comparison.errors, markers, strict=True):
        marker |= {"size": 14, "line_width": 2} if name == "A2" else {}
        chart.add_scatter(x=errors, y=splits, name=name, mode="markers", marker=marker)
    return chart.update_traces(hoverinfo="x")


def alarm_bars(alarms: Mapping[str, two_algorithms.Alarms], *, equal: bool) -> go.Figure:
    rows, level = list(alarms.values()), two_algorithms.LEVEL
    what = "False alarms" if equal else "Winner declared"
    chart = picture(
        f"{what},<br>of {two_algorithms.EXPERIMENTS} experiments",
        xaxis=PERCENT | {"range": [0, max(row.interval.high for row in rows) + level]},
        yaxis=named_axis([f"{row.design}: {row.test}" for row in rows], 40, down=True),
        showlegend=False,
        margin={"r": 44},
    )
    too_many = [equal and row.interval.low > level for row in rows]
    chart.add_bar(
        x=[row.rate for row in rows],
        orientation="h",
        marker_color=[WARNING if bad else tint(BLUE, 0.6) for bad in too_many],
        error_x={
            "array": [row.interval.high - row.rate for row in rows],
            "arrayminus": [row.rate - row.interval.low for row in rows],
            "color": NEUTRAL,
        },
    )
    chart.add_scatter(
        x=[max(row.interval.high, level) for row in rows],
        text=[f"  {wording.percent(row.rate, 0)}" for row in rows],
        y=np.arange(len(rows)),
        mode="text",
        textposition="middle right",
        cliponaxis=False,
    )
    if equal:
        add_rule(chart, x=level, label="5% allowed")
    return chart.update_traces(hoverinfo="skip")
