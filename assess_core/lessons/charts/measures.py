"""Pictures of what to measure: accuracy, precision and recall, ROC and AUC."""

from dataclasses import replace

import numpy as np
import plotly.graph_objects as go

from assess_core.findings import wording
from assess_core.findings.findings import Findings
from assess_core.lessons import accuracy
from assess_core.lessons.binomial import bell
from assess_core.lessons.charts.common import (
    BLUE,
    GREEN,
    ORANGE,
    PERCENT,
    add_curve,
    add_key,
    add_tiles,
    crowd,
    log_axis,
    picture,
    score_whisker,
    whiskers,
)
from assess_core.lessons.ranking import Scores
from assess_core.output.charts.base import ACCENT, NEUTRAL, WARNING, Look, add_rule, thinned, tint
from assess_core.stats.metrics import METRICS

_LOOKS = {key: Look.at(place) for place, key in enumerate(accuracy.SHOWN)}
_WHOLE = PERCENT | {"range": [0, 1.02]}


def outcomes(cells: accuracy.Cells) -> go.Figure:
    kinds = [
        ("Found", cells.tp, GREEN, "circle"),
        ("Missed", cells.fn, WARNING, "x"),
        ("False alarms", cells.fp, ORANGE, "triangle-up"),
        ("Left alone", cells.tn, tint(NEUTRAL, 0.3), "circle"),
    ]
    return crowd(kinds, 25)


def scores_by_rate(detector: accuracy.Detector, rate: float) -> go.Figure:
    ticks = log_axis([0.01, 0.03, 0.1, 0.5], "{:.0%}")
    chart = picture("Share of rows that are positive", xaxis=ticks, yaxis=_WHOLE)
    rates = [percent / 100 for percent in accuracy.RATES]
    crowds = [detector.among(each) for each in rates]
    for key, look in _LOOKS.items():
        name = METRICS["f1" if METRICS[key].setting else key].title  # these curves have β = 1
        now = rate, detector.among(rate).score(key)
        add_curve(chart, name, rates, [cells.score(key) for cells in crowds], look, now)
    idle = [accuracy.NEVER.among(each).score("accuracy") for each in rates]
    add_curve(chart, "Always no", rates, idle, Look(NEUTRAL, "", "longdash"))
    add_rule(chart, x=rate)
    return chart


def table_scores(findings: Findings) -> go.Figure:
    titles = {key: METRICS[key].title for key in _LOOKS}
    titles["f_beta"] = f"F (β = {findings.question.beta:g})"
    rows = [
        score_whisker(findings, accuracy.NAME, titles[key], look, key)
        for key, look in _LOOKS.items()
    ]
    rows = [replace(row, label=row.label.partition(" ")[0]) for row in rows]
    ticks = np.linspace(0, 1, 5)
    chart = whiskers(rows, "Score, with its 95% interval", range=_WHOLE["range"], tickvals=ticks)
    return chart.update_layout(margin_r=30)


def f_by_beta(trade: accuracy.Trade, beta: float) -> go.Figure:
    betas, ends = accuracy.BETAS, accuracy.BETAS[[0, -1]]
    chart = picture("β", xaxis=log_axis([0.1, 0.25, 0.5, 1, 2, 4, 10]), yaxis=_WHOLE)
    add_curve(chart, "Precision", ends, [trade.precision] * 2, _LOOKS["precision"])
    add_curve(chart, "Recall", ends, [trade.recall] * 2, _LOOKS["recall"])
    look = Look(_LOOKS["f_beta"].colour, "circle", "solid")
    add_curve(chart, "F-β", betas, [trade.f(each) for each in betas], look, (beta, trade.f(beta)))
    add_rule(chart, x=beta)
    return chart


def score_bells(separation: float, threshold: float) -> go.Figure:
    chart = picture(
        "Score (shaded: called positive)",
        xaxis={"range": [-5.2, 5.2], "showgrid": False},
        yaxis={"visible": False, "range": [0, 0.45]},
        margin={"l": 0},
    )
    x, beyond = np.linspace(-5.2, 5.2, 160), np.linspace(threshold, 5.2, 120)
    sides = (("Negatives", -1, Look(ORANGE, "", "dash")), ("Positives", 1, Look(BLUE, "", "solid")))
    for name, side, look in sides:
        mean = side * separation / 2
        chart.add_scatter(x=x, y=bell(x, mean), name=name, mode="lines", line=look.line)
        chart.add_scatter(
            x=beyond,
            y=bell(beyond, mean),
            mode="none",
            fill="tozeroy",
            fillcolor=tint(look.colour, 0.3),
            showlegend=False,
        )
    add_rule(chart, x=threshold)
    side_on = "right" if threshold > 2 else "left"
    chart.add_annotation(text="Threshold", x=threshold, y=0.435, xanchor=side_on, showarrow=False)
    return chart.update_traces(hoverinfo="skip")


def roc_with_point(scores: Scores, threshold: float, *, misses: bool) -> go.Figure:
    """With `misses`, the false negative rate goes up the side, and the AUC lies above the curve."""
    sweep, (found, alarms) = scores.ranking.sweep, scores.rates(threshold)
    kept = thinned(sweep.false_positive_rate, sweep.true_positive_rate)

    def up(rate: object) -> np.ndarray:
        return 1 - np.asarray(rate) if misses else np.asarray(rate)

    axis = PERCENT | {"range": [0, 1], "dtick": 0.25, "tickangle": 0}
    y_title = "False negative rate" if misses else "True positive rate"
    chart = picture("False positive rate", y_title, xaxis=axis, yaxis=axis)
    x, y = sweep.false_positive_rate[kept], sweep.true_positive_rate[kept]
    chart.add_scatter(
        x=np.append(x, 1),
        y=up(np.append(y, 0)),
        mode="none",
        fill="toself",
        fillcolor=tint(ACCENT, 0.14),
        hoverinfo="skip",
        showlegend=False,
    )
    name = "ROC, upside down" if misses else "ROC curve"
    add_curve(chart, name, x, up(y), Look(ACCENT, "circle", "solid"), (alarms, float(up(found))))
    add_curve(chart, "Guessing", [0, 1], up([0, 1]), Look(NEUTRAL, "", "dot"))
    label = f"AUC {wording.number(scores.auc)}" + ":<br>the area above" * misses
    chart.add_annotation(text=label, x=0.7, y=float(up(0.15)), showarrow=False)
    return chart.update_traces(marker_size=15)


def pair_grid(scores: Scores, counted: int) -> go.Figure:
    """With the highest scores first on both axes, the rightly ordered pairs lie under the ROC."""
    pairs, sweep = scores.pairs, scores.ranking.sweep

    def axis(values: np.ndarray) -> dict[str, object]:
        ticks = {"tickvals": np.arange(len(values)), "ticktext": [f"{v:g}" for v in values]}
        return ticks | {"showgrid": False, "range": [-0.55, len(values) - 0.45]}

    chart = picture(
        "Scores of the negative rows",
        "Scores of the positive rows",
        xaxis=axis(scores.negatives),
        yaxis=axis(scores.positives),
    )
    codes = (2 * pairs + 1).astype(int) * (np.arange(len(pairs)) < counted)[:, None]
    shades = [tint(NEUTRAL, 0.08), tint(ORANGE, 0.22), tint(NEUTRAL, 0.35), tint(BLUE, 0.35)]
    marks = np.array(["", "0", "½", "1"])[codes]
    add_tiles(chart, codes, shades, xgap=2, ygap=2)
    rows, columns = np.indices(codes.shape).reshape(2, -1)
    aside = 0.25 * (codes.ravel() == 2)  # the curve cuts through a tie
    chart.add_scatter(
        x=columns + aside, y=rows - aside, text=marks.ravel(), mode="text", showlegend=False
    )
    for name, shade in (("Right order", 3), ("Tie", 2), ("Wrong order", 1)):
        add_key(chart, name, shades[shade])
    line = {"color": ACCENT, "width": 4}
    chart.add_scatter(x=sweep.fp - 0.5, y=sweep.tp - 0.5, mode="lines", line=line, name="ROC curve")
    return chart.update_traces(hoverinfo="skip")
