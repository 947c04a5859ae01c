"""What the lessons' pictures share. Each is low enough to fit a projector beside its controls."""

from collections.abc import Mapping, Sequence
from math import ceil
from typing import Any

import numpy as np
import plotly.graph_objects as go

from assess_core.findings import wording
from assess_core.findings.findings import Findings
from assess_core.output.charts.base import (
    COLOURS,
    NEUTRAL,
    WARNING,
    Look,
    figure,
    literal,
    named_axis,
    tint,
)
from assess_core.output.charts.scores import Whisker, forest
from assess_core.stats.results import Bools, Floats

HEIGHT = 410
# A little room past either end keeps a mark there whole, and is too little for another tick.
PERCENT = {"tickformat": ".4~%", "minallowed": -0.02, "maxallowed": 1.02}
HIDDEN = {"visible": False}
BLUE, ORANGE, GREEN = COLOURS[:3]
TRAINING, VALIDATION, TRUE = (
    Look(BLUE, "circle", "dot"),
    Look(ORANGE, "square", "dash"),
    Look(GREEN, "diamond", "solid"),
)


def picture(x_title: str = "", y_title: str = "", **layout: Any) -> go.Figure:
    legend = {
        "font": {"size": 13},
        "tracegroupgap": 0,
        "itemclick": False,
        "itemdoubleclick": False,
    }
    return figure(x_title, y_title, HEIGHT, legend=legend | layout.pop("legend", {}), **layout)


def log_axis(ticks: Sequence[float], form: str = "{:g}") -> dict[str, Any]:
    labels = [form.format(tick) for tick in ticks]
    return {"type": "log", "tickvals": list(ticks), "ticktext": labels, "tickangle": 0}


def add_curve(chart: go.Figure, name: str, x: Any, y: Any, look: Look, now: Any = None) -> None:
    """A line of shares, with a marker at the point `now` that the controls have chosen."""
    hover = f"{name}: %{{y:.1%}}<extra></extra>"
    chart.add_scatter(x=x, y=y, name=name, mode="lines", line=look.line, hovertemplate=hover)
    if now is not None:
        chart.add_scatter(
            x=[now[0]],
            y=[now[1]],
            mode="markers",
            marker=look.marker,
            showlegend=False,
            cliponaxis=False,
            hovertext=[f"{name}: {wording.percent(now[1])}"],
            hoverinfo="text",
        )


def add_key(chart: go.Figure, name: str, colour: str, symbol: str = "square") -> None:
    """A legend entry for something that has none of its own."""
    marker = {"color": colour, "symbol": symbol, "size": 12}
    chart.add_scatter(x=[None], y=[None], mode="markers", marker=marker, name=name, showlegend=True)


def add_tiles(chart: go.Figure, codes: Any, colours: Sequence[str], **options: Any) -> None:
    """A grid in which code 0 takes the first colour, 1 the second, and so on."""
    last = len(colours) - 1
    chart.add_heatmap(
        z=codes,
        zmin=0,
        zmax=last,
        colorscale=[[place / last, colour] for place, colour in enumerate(colours)],
        showscale=False,
        hoverinfo="skip",
        **options,
    )


def strips(values: Mapping[str, Floats], looks: Sequence[Look], x_title: str) -> go.Figure:
    """A row for each name, with its mean marked: dots where they are few, and else a heap."""
    chart = picture(x_title, xaxis=PERCENT, yaxis=named_axis(list(values), 14, down=True))
    for place, (each, look) in enumerate(zip(values.values(), looks, strict=True)):
        if len(each) < 100:
            jitter = np.random.default_rng(place).uniform(-0.24, 0.24, len(each))
            marker = look.marker | {"size": 8, "opacity": 0.5}
            chart.add_scatter(x=each, y=place + jitter, mode="markers", marker=marker)
        else:
            # Errors come in whole rows, so the heap is smoothed over at least that step.
            step = np.diff(np.unique(each.round(9)), append=2).min()
            chart.add_violin(
                x=each,
                y0=place,
                orientation="h",
                width=0.55,
                bandwidth=max(0.55 * step, each.std() / 4),
                spanmode="hard",
                points=False,
                line={"color": look.colour, "width": 1.5},
                fillcolor=tint(look.colour, 0.3),
            )
        chart.add_scatter(
            x=[each.mean()] * 2,
            y=[place - 0.3, place + 0.3],
            mode="lines+text",
            line={"color": look.colour, "width": 4},
            text=[f"mean {wording.percent(each.mean())}", ""],
            textposition="top center",
            cliponaxis=False,
        )
    return chart.update_layout(showlegend=False).update_traces(hoverinfo="skip")


def crowd(kinds: Sequence[tuple[str, int, str, str]], across: int) -> go.Figure:
    """A dot for each row. A kind of row is its name, its count, its colour and its symbol."""
    total = sum(count for _, count, _, _ in kinds)
    down = max(ceil(total / across), across)
    chart = picture(
        xaxis=HIDDEN | {"range": [-1, across]},
        yaxis=HIDDEN | {"range": [down, -1]},
        margin={"l": 0, "r": 0, "b": 0},
    )
    start = 0
    for name, count, colour, symbol in kinds:
        places, start = np.arange(start, start + count), start + count
        marker = {"color": colour, "symbol": symbol, "size": min(200 / across, 280 / down, 14)}
        where = {"x": places % across, "y": places // across}
        chart.add_scatter(
            **where, mode="markers", marker=marker, showlegend=False, hoverinfo="skip"
        )
        add_key(chart, f"{name}: {count:,}", colour, symbol)
    return chart


def marked_bars(
    heights: Floats, marked: Bools, names: tuple[str, str], x_title: str, y_title: str
) -> go.Figure:
    """Bars at 0, 1, 2 and so on, of which the marked ones take the second name."""
    counts = np.arange(len(heights))
    chart = picture(
        x_title, y_title, yaxis=PERCENT, barmode="overlay", bargap=0.12, showlegend=True
    )
    for name, which, colour in zip(names, (~marked, marked), (BLUE, WARNING), strict=True):
        chart.add_bar(
            x=counts[which],
            y=heights[which],
            name=name,
            width=0.88,
            marker={"color": tint(colour, 0.55 if colour == BLUE else 0.95), "line_width": 0},
            hovertemplate="%{x}: %{y:.2%}<extra></extra>",
        )
    return chart


def whole_ticks(low: float, high: float) -> dict[str, Any]:
    """An axis of counts, which must not tick at halves."""
    return {"range": [low - 0.7, high + 0.7], **({"dtick": 1} if high - low < 9 else {})}


def score_whisker(
    findings: Findings, learner: str, name: str, look: Look, key: str = ""
) -> Whisker:
    score = findings.score(learner, key or None)
    if score.value is None or score.low is None or score.high is None:
        unseen = {"color": tint(NEUTRAL, 0)}
        return Whisker(name, 0.5, 0.5, 0.5, unseen, wording.UNDEFINED, score.note)
    label = wording.percent(score.value)
    within = f"{wording.percent(score.low)} to {wording.percent(score.high)}"
    return Whisker(
        name, score.value, score.low, score.high, look.marker, f"{label} ({within})", within
    )


def whiskers(rows: Sequence[Whisker], x_title: str, **x_axis: Any) -> go.Figure:
    chart = forest(rows, x_title, **PERCENT, **x_axis)
    names = [literal(row.name, 18) for row in rows]
    return chart.update_layout(height=HEIGHT, yaxis_ticktext=names)
