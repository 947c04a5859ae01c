"""Pictures of AdaBoost as its rounds are added."""

import numpy as np
import plotly.graph_objects as go

from assess_core.lessons.boosting import MOST_ROUNDS, Lab
from assess_core.lessons.charts.common import (
    PERCENT,
    TRAINING,
    TRUE,
    VALIDATION,
    add_curve,
    add_key,
    add_tiles,
    log_axis,
    picture,
)
from assess_core.output.charts.base import Look, add_rule, literal, tint
from assess_core.stats.results import Floats

# Other colours than the error curves beside them.
_CLASSES = (
    Look("#cc6aa3", "circle", ""),
    Look("#56b4e9", "square", ""),
    Look("#a39420", "diamond", ""),
)


def boundary(lab: Lab, rounds: int) -> go.Figure:
    """A marker's area is its row's weight."""
    across, up = ({"range": axis[[0, -1]], "showgrid": False} for axis in lab.axes)
    chart = picture(*map(literal, lab.names), xaxis=across, yaxis=up)
    looks = _CLASSES[: len(lab.classes)]
    shades = [tint(look.colour, 0.22) for look in looks]
    add_tiles(chart, lab.maps[rounds - 1], shades, x=lab.axes[0], y=lab.axes[1])
    weights = lab.weights[rounds - 1]
    sizes = np.clip(7 * np.sqrt(weights * len(weights)), 4, 32)
    for code, (name, look) in enumerate(zip(lab.classes, looks, strict=True)):
        own = lab.truth == code
        chart.add_scatter(
            x=lab.points[own, 0],
            y=lab.points[own, 1],
            mode="markers",
            marker=look.marker | {"size": sizes[own], "opacity": 0.85, "line_width": 0.5},
            customdata=weights[own],
            hovertemplate="Weight %{customdata:.2%}<extra></extra>",
            showlegend=False,
        )
        add_key(chart, literal(name.removeprefix("Iris-")), look.colour, look.symbol)
    return chart


def errors_by_round(lab: Lab, all_columns: Floats, rounds: int) -> go.Figure:
    ticks = log_axis([1, 3, 10, 30, 100])
    chart = picture("Rounds", "Error", xaxis=ticks, yaxis=PERCENT | {"rangemode": "tozero"})
    curves = (
        ("Training", lab.errors[0], TRAINING),
        ("Validation", lab.errors[1], VALIDATION),
        ("All columns", all_columns[1], Look("#8a75d6", TRUE.symbol, "solid")),
    )
    for name, errors, look in curves:
        now = rounds, errors[rounds - 1]
        add_curve(chart, name, np.arange(1, MOST_ROUNDS + 1), errors, look, now)
    add_rule(chart, x=rounds)
    return chart.update_traces(line_width=2)
