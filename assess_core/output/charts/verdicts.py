"""Charts of comparisons: gaps with their intervals, the matrix of pairs, and mean ranks."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from assess_core.findings import wording
from assess_core.findings.answer import Answer
from assess_core.findings.findings import Findings
from assess_core.findings.rankings import Rankings
from assess_core.findings.verdicts.verdict import Verdict
from assess_core.output.charts.base import (
    ACCENT,
    NEUTRAL,
    WARNING,
    Look,
    add_rule,
    figure,
    literal,
    named_axis,
    tint,
)
from assess_core.output.charts.scores import Whisker, forest
from assess_core.stats.metric_kinds import Metric

_MARKERS = {
    "decided": {"color": ACCENT, "symbol": "circle", "size": 12},
    "equivalent": {"color": ACCENT, "symbol": "diamond-open", "size": 12, "line": {"width": 2}},
    "undecided": {"color": NEUTRAL, "symbol": "circle-open", "size": 12, "line": {"width": 2}},
}
_MOST_WORDED_LEARNERS = 5


def _whisker(name: str, verdict: Verdict, metric: Metric, sign: int) -> Whisker:
    assert verdict.shown is not None
    gap, scale = verdict.shown[0], sign * (100 if metric.percent else 1)
    low, high = sorted(scale * end for end in verdict.shown[1:])
    state = "decided" if verdict.winner is not None else verdict.outcome
    label = f"{wording.gap_number(metric, sign * gap, signed=True)} {state}"
    return Whisker(name, scale * gap, low, high, _MARKERS[state], label, verdict.statement)


def _gap_forest(answer: Answer, rows: Sequence[Whisker]) -> go.Figure:
    metric, margin = answer.metric, answer.question.margin
    unit = " (points)" if metric.percent else ""
    title = f"Gap in {metric.noun}{unit}, with {wording.level(answer.question.confidence)} interval"
    chart = forest(rows, title)
    add_rule(chart, x=0, label="no gap")
    if margin:
        edge = margin * (100 if metric.percent else 1)
        chart.add_shape(
            type="rect",
            x0=-edge,
            x1=edge,
            y0=0,
            y1=1,
            yref="paper",
            fillcolor=tint(NEUTRAL, 0.18),
            line_width=0,
            layer="below",
        )
    return chart


def gap_forest(answer: Answer, only: str | None = None) -> go.Figure:
    """Every pair with the higher score first; or just the pairs that one learner is in."""
    rows = []
    for verdict in answer.verdicts:
        if verdict.difference is not None and only in (None, verdict.a, verdict.b):
            sign = -1 if verdict.difference < 0 else 1
            first, second = (verdict.a, verdict.b)[::sign]
            rows.append(_whisker(f"{first}\nminus {second}", verdict, answer.metric, sign))
    return _gap_forest(answer, sorted(rows, key=lambda row: -row.value))


def gaps_by_name(answer: Answer, named: Sequence[tuple[str, Verdict]]) -> go.Figure:
    """One pair's gap, a minus b, in several settings."""
    rows = [_whisker(name, v, answer.metric, 1) for name, v in named if v.difference is not None]
    return _gap_forest(answer, rows)


def shuffle_forest(findings: Findings, by_seed: Sequence[tuple[int | None, Verdict]]) -> go.Figure:
    """One pair's gap, a minus b, under each seed."""
    return gaps_by_name(findings, [(f"Seed {seed}", verdict) for seed, verdict in by_seed])


def verdict_matrix(answer: Answer) -> go.Figure:
    """Read along a row: how that learner does against each column."""
    names = answer.ranking
    size, worded = len(names), len(names) <= _MOST_WORDED_LEARNERS
    shade, text = np.full((size, size), np.nan), np.full((size, size), "", dtype=object)
    hover = text.copy()
    for verdict in answer.verdicts:
        if verdict.difference is None:
            continue
        for row, column in ((verdict.a, verdict.b), (verdict.b, verdict.a)):
            cell = names.index(row), names.index(column)
            shade[cell] = 0 if verdict.winner is None else 1 if verdict.winner == row else -1
            level = ("≈", "equivalent") if verdict.outcome == "equivalent" else ("?", "undecided")
            sign, word = {1: ("▲", "better"), -1: ("▼", "worse"), 0: level}[int(shade[cell])]
            text[cell], hover[cell] = (
                f"{sign}<br>{word}" if worded else sign,
                literal(verdict.statement, 50),
            )
    chart = figure(
        height=120 + (62 if worded else 42) * size,
        xaxis=named_axis(names, 12) | {"side": "top"},
        yaxis=named_axis(names, 14, down=True),
    )
    chart.add_heatmap(
        z=shade,
        zmin=-1,
        zmax=1,
        colorscale=[[0, tint(WARNING, 0.35)], [0.5, tint(NEUTRAL, 0.16)], [1, tint(ACCENT, 0.45)]],
        showscale=False,
        xgap=3,
        ygap=3,
        hovertext=hover.tolist(),
        hoverinfo="text",
        hoverongaps=False,
    )
    rows, columns = np.nonzero(~np.isnan(shade))
    chart.add_scatter(
        x=columns,
        y=rows,
        text=text[rows, columns].tolist(),
        mode="text",
        textfont={"size": 12 if worded else 15},
        hoverinfo="skip",
        showlegend=False,
    )
    return chart


def critical_difference_chart(rankings: Rankings) -> go.Figure:
    """Mean ranks, the best on the left. A bar joins learners within the critical difference."""
    names, ranks = list(rankings.mean_ranks), list(rankings.mean_ranks.values())
    bars = rankings.cliques
    top = -0.6 - 0.45 * len(bars)
    y_axis = named_axis(names, down=True) | {"range": [len(names) - 0.5, top - 1.1]}
    x_axis = {
        "range": [0.4, max(len(names), 1 + rankings.critical_difference) + 0.3],
        "tickvals": list(range(1, len(names) + 1)),
    }
    chart = figure(
        "Mean rank (1 is best)",
        height=int(130 + 42 * (len(names) - top)),
        xaxis=x_axis,
        yaxis=y_axis,
        showlegend=False,
    )
    for place, (name, rank) in enumerate(zip(names, ranks, strict=True)):
        look = Look.at(rankings.learners.index(name))
        chart.add_shape(
            type="line",
            x0=rank,
            x1=rank,
            y0=place,
            y1=top + 0.2,
            line={"color": look.colour, "width": 1.5},
        )
        chart.add_scatter(
            x=[rank],
            y=[place],
            mode="markers+text",
            marker=look.marker,
            text=[f"{rank:.2f} "],
            textposition="middle left",
            hoverinfo="skip",
        )
    for place, (first, last) in enumerate(bars):
        height = -0.7 - 0.45 * place
        chart.add_shape(
            type="line",
            x0=first - 0.04,
            x1=last + 0.04,
            y0=height,
            y1=height,
            line={"color": NEUTRAL, "width": 6},
        )
    chart.add_scatter(
        x=[1, 1 + rankings.critical_difference],
        y=[top - 0.3] * 2,
        mode="lines+markers+text",
        line={"color": NEUTRAL},
        marker={"symbol": "line-ns-open", "size": 10},
        text=[f"critical difference {rankings.critical_difference:.2f}", ""],
        textposition="top right",
        hoverinfo="skip",
    )
    return chart
