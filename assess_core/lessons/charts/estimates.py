"""Pictures of how well an error can be known: true error, the binomial, the four trees."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from assess_core.findings import wording
from assess_core.findings.findings import Findings
from assess_core.lessons import binomial, four_trees, true_error
from assess_core.lessons.charts.common import (
    BLUE,
    HIDDEN,
    PERCENT,
    TRAINING,
    TRUE,
    VALIDATION,
    add_curve,
    add_key,
    add_tiles,
    marked_bars,
    picture,
    score_whisker,
    strips,
    whiskers,
    whole_ticks,
)
from assess_core.output.charts.base import NEUTRAL, WARNING, Look, add_band, add_rule, tint
from assess_core.stats.results import Floats

_ERRORS = {"Training": TRAINING, "Validation": VALIDATION, "True": TRUE}
_CLASSES = {"Class 0": Look(NEUTRAL, "x", ""), "Class 1": Look("#8a75d6", "circle", "")}


def world_map(rule: true_error.Hypothesis) -> go.Figure:
    chart = picture(
        "Shaded: the tree says class 1.<br>Circle: the true border.",
        xaxis={"range": [0, 1], "showticklabels": False, "showgrid": False, "constrain": "domain"},
        yaxis=HIDDEN | {"range": [0, 1], "scaleanchor": "x", "constrain": "domain"},
        margin={"l": 0, "r": 0},
    )
    shades = [tint(NEUTRAL, 0.08), tint(_CLASSES["Class 1"].colour, 0.33)]
    says = rule.says.reshape(true_error.SIDE, -1).astype(int)
    add_tiles(chart, says, shades, x=true_error.AXIS, y=true_error.AXIS)
    sample, cut = rule.sample, rule.sample.training_rows
    for label, (name, look) in enumerate(_CLASSES.items()):
        x, y = true_error.CELLS[sample.cells[:cut][sample.y[:cut] == label]].T
        marker = look.marker | {"size": 7 if cut < 400 else 4}
        chart.add_scatter(x=x, y=y, mode="markers", marker=marker, name=name, hoverinfo="skip")
    low, high = 0.5 - true_error.RADIUS, 0.5 + true_error.RADIUS
    chart.add_shape(type="circle", x0=low, x1=high, y0=low, y1=high, line=TRUE.line)
    return chart.update_xaxes(title_font_size=13)


def errors_by_depth(rules: Sequence[true_error.Hypothesis], depth: int) -> go.Figure:
    depths, errors = np.arange(1, len(rules) + 1), np.array([rule.errors for rule in rules]).T
    chart = picture("Depth of the tree", "Error", yaxis=PERCENT | {"rangemode": "tozero"})
    low, high = np.array([(rule.interval.low, rule.interval.high) for rule in rules]).T
    add_band(chart, depths, low, high, VALIDATION.colour)
    for (name, look), each in zip(_ERRORS.items(), errors, strict=True):
        add_curve(chart, name, depths, each, look, (depth, each[depth - 1]))
    add_rule(chart, x=depth)
    return chart.update_layout(legend_traceorder="normal")


def errors_over_samples(errors: Floats) -> go.Figure:
    named = dict(zip(_ERRORS, errors, strict=True))
    return strips(named, list(_ERRORS.values()), "Error (each dot is one sample and its tree)")


def distribution(tosses: binomial.Tosses) -> go.Figure:
    names = (f"Inside the {wording.level(tosses.confidence)} range", "Outside it")
    chart = marked_bars(
        tosses.chances, ~tosses.inside, names, f"Errors seen in {tosses.n:,} test rows", "Chance"
    )
    low, high = (tosses.mean + side * (4 * tosses.deviation + 1) for side in (-1, 1))
    x = np.linspace(low, high, 200)
    chart.add_scatter(
        x=x,
        y=binomial.bell(x, tosses.mean, tosses.deviation),
        name="Normal curve",
        mode="lines",
        line=TRUE.line,
        hoverinfo="skip",
    )
    for end in (tosses.band.low, tosses.band.high):
        add_rule(chart, x=end)
    return chart.update_xaxes(whole_ticks(max(low, min(tosses.band.low, -1)), high))


def hundred_intervals(drawn: binomial.Intervals) -> go.Figure:
    chart = picture(
        "The same rule, on a hundred different test sets",
        "Error",
        xaxis={"range": [0, binomial.DRAWS + 1], "showgrid": False},
        yaxis=PERCENT,
        showlegend=True,
    )
    seen, tests = drawn.counts / drawn.tosses.n, np.arange(1, binomial.DRAWS + 1)
    kinds = (
        ("Holds the truth", ~drawn.missed, tint(BLUE, 0.6), "circle", 4),
        ("Misses", drawn.missed, WARNING, "x", 9),
    )
    for name, which, colour, symbol, size in kinds:
        reach = {"array": (drawn.high - seen)[which], "arrayminus": (seen - drawn.low)[which]}
        chart.add_scatter(
            x=tests[which],
            y=seen[which],
            name=name,
            mode="markers",
            marker={"color": colour, "symbol": symbol, "size": size},
            error_y=reach | {"color": colour, "width": 0, "thickness": 2},
            hovertemplate="Test %{x}: %{y:.1%}<extra></extra>",
        )
    add_curve(chart, "True error", [0, binomial.DRAWS + 1], [drawn.tosses.p] * 2, TRUE)
    return chart


def coverage_curves(tosses: binomial.Tosses) -> go.Figure:
    lowest = min(tosses.confidence - 0.15, tosses.covers("normal") - 0.03)
    chart = picture(
        "True error",
        "Intervals that hold it",
        xaxis=PERCENT | {"range": [0, 0.505]},
        yaxis=PERCENT | {"range": [max(lowest, 0), 1.005]},
    )
    rates = np.union1d(binomial.RATES, [tosses.p])
    looks = (
        Look(WARNING, "x", "solid"),
        Look(BLUE, "circle", "solid"),
        Look(NEUTRAL, "square", "dot"),
    )
    for (method, name), look in zip(binomial.METHODS.items(), looks, strict=True):
        covered = binomial.coverage(method, tosses.n, rates, tosses.confidence)
        add_curve(chart, name, rates, covered, look, (tosses.p, tosses.covers(method)))
    promise = Look(TRUE.colour, "", "dash")
    add_curve(chart, "Promised", [0, 0.5], [tosses.confidence] * 2, promise)
    add_rule(chart, x=tosses.p)
    return chart.update_traces(line_width=1.8)


def _trees(findings: Findings, sizes: Sequence[str], training: Sequence[float]) -> go.Figure:
    names = [learner.name for learner in findings.evaluation.learners]
    rows = [score_whisker(findings, name, name, VALIDATION) for name in names]
    level = wording.level(findings.question.confidence)
    chart = whiskers(rows, "Error", range=[-0.02, max(row.high for row in rows) * 1.2 + 0.01])
    chart.update_traces(showlegend=False)
    chart.add_scatter(
        x=training,
        y=list(range(len(names))),
        name="Training error",
        mode="markers+text",
        marker=TRAINING.marker,
        text=[wording.percent(each) for each in training],
        textposition="bottom center",
        cliponaxis=False,
        hoverinfo="skip",
    )
    add_key(chart, f"Test error, with its {level} interval", VALIDATION.colour)
    labels = [f"{name}<br>{size}" for name, size in zip(names, sizes, strict=True)]
    return chart.update_layout(showlegend=True, yaxis_ticktext=labels)


def reported_trees(findings: Findings) -> go.Figure:
    trees = four_trees.TREES.values()
    return _trees(findings, [tree.size for tree in trees], [tree.training_error for tree in trees])


def rerun_trees(findings: Findings) -> go.Figure:
    learners = findings.evaluation.learners
    sizes = [wording.counted(np.sum(e.size or 0), e.size_unit.removesuffix("s")) for e in learners]
    return _trees(findings, sizes, [float(np.sum(e.training_error or 0)) for e in learners])


def p_by_overlap(totals: four_trees.Totals, shared: int) -> go.Figure:
    p_values = totals.p_values
    chart = picture(
        "Rows that both trees get wrong (not on the slide)",
        "McNemar's p-value",
        yaxis={"range": [0, 1.05]},
        showlegend=False,
    )
    chart.add_scatter(
        y=p_values,
        mode="lines",
        line=Look.at(0).line,
        hovertemplate="%{x} shared: p = %{y:.3f}<extra></extra>",
    )
    chart.add_scatter(
        x=[shared],
        y=[p_values[shared]],
        mode="markers",
        marker=VALIDATION.marker | {"size": 14},
        cliponaxis=False,
        hoverinfo="skip",
    )
    chart.add_hrect(y0=0, y1=0.05, fillcolor=tint(TRUE.colour, 0.22), line_width=0)
    label = "Below 0.05: the gap counts as real"
    chart.add_annotation(text=label, x=0, y=0.05, xanchor="left", yanchor="bottom", showarrow=False)
    return chart
