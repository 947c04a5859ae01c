"""Charts of scores: forest plots, the contingency table, and the classes themselves."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import plotly.graph_objects as go

from assess_core.experiment.evaluation import Evaluation
from assess_core.findings import wording
from assess_core.findings.details import training
from assess_core.findings.details.other_views import Proportion
from assess_core.findings.findings import Findings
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
from assess_core.output.tables.worded import INTERVAL_NAMES, capitalised
from assess_core.stats.contingency import ratio
from assess_core.stats.metric_kinds import Metric
from assess_core.stats.metrics import METRICS
from assess_core.stats.results import Ints

_MOST_LABELLED_CLASSES = 14
SHARES = {"counts": "Counts", "true": "Share of each true class", "all": "Share of all rows"}


def look_of(evaluation: Evaluation, name: str) -> Look:
    return Look.at([learner.name for learner in evaluation.learners].index(name))


def tick_format(metric: Metric) -> dict[str, str]:
    return {"tickformat": ".4~%"} if metric.percent else {}


@dataclass(frozen=True)
class Whisker:
    """One row of a forest plot."""

    name: str
    value: float
    low: float
    high: float
    marker: dict[str, Any]
    label: str
    hover: str


def forest(rows: Sequence[Whisker], x_title: str, **x_axis: Any) -> go.Figure:
    names = named_axis([row.name for row in rows], 26, down=True)
    lines = max((text.count("<br>") + 1 for text in names["ticktext"]), default=1)
    chart = figure(
        literal(x_title).replace(", with", ",<br>with"),
        height=115 + max(48, 19 * lines + 8) * len(rows),
        xaxis=x_axis,
        yaxis=names,
        showlegend=False,
    )
    for place, row in enumerate(rows):
        bars = {"array": [row.high - row.value], "arrayminus": [row.value - row.low]}
        chart.add_scatter(
            x=[row.value],
            y=[place],
            mode="markers+text",
            marker=row.marker,
            error_x={**bars, "color": row.marker["color"], "thickness": 2.5, "width": 5},
            text=[literal(row.label)],
            textposition="top center",
            cliponaxis=False,
            hovertext=[literal(row.hover, 50)],
            hoverinfo="text",
        )
    return chart


def _whisker(name: str, metric: Metric, value: Any, within: Any, look: Look) -> Whisker:
    label, limits = (
        wording.score(metric, value),
        wording.score_range(metric, within.low, within.high),
    )
    return Whisker(
        name, value, within.low, within.high, look.marker, label, f"{name}: {label} ({limits})"
    )


def score_forest(findings: Findings) -> go.Figure:
    """Each learner's score with its interval, against the baseline."""
    metric, scores = findings.metric, {name: findings.score(name) for name in findings.ranking}
    rows = [
        _whisker(n, metric, s.value, s, look_of(findings.evaluation, n)) for n, s in scores.items()
    ]
    level = wording.level(findings.question.confidence)
    title = f"{capitalised(findings.subject())}, with {level} interval"
    chart = forest(rows, title, **tick_format(metric))
    if (baseline := findings.baseline_score) is not None:
        add_rule(chart, x=baseline, label=f"baseline {wording.score(metric, baseline)}")
    return chart


def proportion_forest(findings: Findings, name: str, found: Proportion) -> go.Figure:
    look, value = look_of(findings.evaluation, name), found.successes / found.trials
    rows = [
        Whisker(INTERVAL_NAMES[key], value, each.low, each.high, look.marker, limits, limits)
        for key, each in found.intervals.items()
        for limits in [wording.score_range(findings.metric, each.low, each.high)]
    ]
    return forest(rows, capitalised(findings.subject()), **tick_format(findings.metric))


def training_and_validation(findings: Findings) -> go.Figure:
    """A long line between the two errors means overfitting."""
    learners, plain = training.trained(findings.evaluation), training.as_trained(findings)
    metric, scores = METRICS["error"], [plain.score(each, "error") for each in learners]
    looks = [look_of(findings.evaluation, each.name) for each in learners]
    rows = [
        _whisker(e.name, metric, s.value, s, look)
        for e, s, look in zip(learners, scores, looks, strict=True)
    ]
    chart = forest(rows, "Error rate", rangemode="tozero", **tick_format(metric))
    chart.update_traces(showlegend=False).update_layout(
        showlegend=True, height=chart.layout.height + 20
    )
    errors = [float(np.mean(each.training_error)) for each in learners]  # type: ignore[arg-type]
    chart.add_scatter(
        x=errors,
        y=list(range(len(learners))),
        mode="markers",
        name="On the training rows",
        marker={"symbol": "circle-open", "size": 13, "color": NEUTRAL, "line": {"width": 2}},
        cliponaxis=False,
        hovertemplate="Training error %{x:.1%}<extra></extra>",
    )
    chart.add_scatter(
        x=[None],
        y=[None],
        mode="markers",
        name="On the validation rows",
        marker={"size": 11, "color": NEUTRAL},
    )
    return chart


def contingency_map(
    counts: Ints, classes: Sequence[str], shares: str = "counts", chosen: Sequence[int] = ()
) -> go.Figure:
    """Colour is always the share of the true class, so that a rare class shows as clearly.

    `classes` names the columns, of which the last may be for answers that are no class.
    `chosen` is the row and column of a cell to outline.
    """
    of_class = np.nan_to_num(ratio(counts, counts.sum(1, keepdims=True)))
    values = {"true": of_class, "all": counts / counts.sum()}.get(shares)
    labelled = len(classes) <= _MOST_LABELLED_CLASSES
    chart = figure(
        "Predicted class",
        "True class",
        int(np.clip(170 + 60 * len(classes), 320, 720)),
        xaxis=named_axis(classes, 14) | {"side": "top"},
        yaxis=named_axis(classes[: len(counts)], 14, down=True),
    )
    scale = [[0, tint(ACCENT, 0.06)], [1, tint(ACCENT, 0.72)]]
    chart.add_heatmap(
        z=of_class,
        zmin=0,
        zmax=1,
        colorscale=scale,
        showscale=False,
        xgap=3 * labelled,
        ygap=3 * labelled,
        hoverinfo="skip",
    )
    true, said = np.nonzero((counts > 0) | labelled)
    shown = [
        f"{counts[cell]:,}" if values is None else wording.percent(values[cell])
        for cell in zip(true, said, strict=True)
    ]
    if labelled:
        font = {"size": 20 if len(classes) < 5 else 13}
        chart.add_scatter(x=said, y=true, mode="text", text=shown, textfont=font, hoverinfo="skip")
    # A heat map cannot be clicked, so an unseen bar that fills each cell takes its clicks.
    chart.add_bar(
        x=said,
        y=np.ones(len(said)),
        base=true - 0.5,
        width=1,
        customdata=np.column_stack([true, said]).tolist(),
        marker={"color": "rgba(0,0,0,0)", "line": {"width": 0}},
        hovertext=[
            literal(f"True “{classes[t]}”, predicted “{classes[p]}”: {text}")
            for t, p, text in zip(true.tolist(), said.tolist(), shown, strict=True)
        ],
        hoverinfo="text",
    )
    if chosen:
        y, x = chosen
        outline = {"color": WARNING, "width": 3}
        chart.add_shape(
            type="rect", x0=x - 0.48, x1=x + 0.48, y0=y - 0.48, y1=y + 0.48, line=outline
        )
    chart.update_layout(barmode="overlay", hovermode="closest", showlegend=False)
    return chart


def class_balance(classes: Sequence[str], truth: Any) -> go.Figure:
    sizes = np.bincount(truth, minlength=len(classes))
    chart = figure(
        "Rows",
        height=90 + min(34 * len(classes), max(600, 16 * len(classes))),
        yaxis=named_axis(classes, down=True),
    )
    chart.add_bar(
        x=sizes,
        y=list(range(len(classes))),
        orientation="h",
        marker_color=ACCENT,
        text=[f"{size:,} ({wording.percent(size / sizes.sum(), 0)})" for size in sizes],
        insidetextfont_color="white",
        hoverinfo="skip",
    )
    return chart
