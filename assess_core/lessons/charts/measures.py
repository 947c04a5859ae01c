"""Charts of what to measure: accuracy, precision and recall, ROC and AUC."""

from dataclasses import replace

import numpy as np

from assess_core.findings import wording
from assess_core.findings.findings import Findings
from assess_core.lessons import accuracy
from assess_core.lessons.binomial import bell
from assess_core.lessons.charts import (
    BLUE,
    GREEN,
    HEIGHT,
    ORANGE,
    crowd,
    curve,
    percent_axis,
    score_whisker,
)
from assess_core.lessons.ranking import Scores
from assess_core.output.charts.curves import thinned
from assess_core.output.charts.kinds import (
    ACCENT,
    WARNING,
    Axis,
    Band,
    Forest,
    HeatMap,
    Look,
    Mark,
    Plot,
    ReferenceLine,
    Series,
    legend_entry,
    named_axis,
)
from assess_core.stats.metrics import METRICS

_LOOKS = {key: Look.at(place) for place, key in enumerate(accuracy.SHOWN)}
_WHOLE = percent_axis(limits=(0, 1.02))
_QUARTERS = (0, 0.25, 0.5, 0.75, 1)


def outcomes(cells: accuracy.Cells) -> Plot:
    kinds = [
        ("Found", cells.tp, Look(GREEN)),
        ("Missed", cells.fn, Look(WARNING, "x")),
        ("False alarms", cells.fp, Look(ORANGE, "triangle-up")),
        ("Left alone", cells.tn, Look(opacity=0.3)),
    ]
    return crowd(kinds, 25)


def scores_by_rate(detector: accuracy.Detector, rate: float) -> Plot:
    rates = [percent / 100 for percent in accuracy.RATES]
    crowds = [detector.among(each) for each in rates]
    marks: list[Mark] = [ReferenceLine("x", rate)]
    for key, look in _LOOKS.items():
        name = METRICS["f1" if METRICS[key].setting else key].title  # these curves have β = 1
        now = rate, detector.among(rate).score(key)
        marks += curve(name, rates, [cells.score(key) for cells in crowds], look, now)
    never = [accuracy.NEVER.among(each).score("accuracy") for each in rates]
    marks.append(Series(rates, never, Look(dash="longdash"), "Always no"))
    title, ticks = "Share of rows that are positive", [0.01, 0.03, 0.1, 0.5]
    return Plot(Axis(title, percent=True, log=True, ticks=ticks), _WHOLE, marks, HEIGHT)


def table_scores(findings: Findings) -> Forest:
    titles = {key: METRICS[key].title for key in _LOOKS}
    titles["f_beta"] = f"F (β = {findings.question.beta:g})"
    rows = [
        score_whisker(findings, accuracy.NAME, titles[key], look, key)
        for key, look in _LOOKS.items()
    ]
    rows = [replace(row, label=row.label.partition(" ")[0]) for row in rows]
    axis = replace(_WHOLE, title="Score, with its 95% interval", ticks=_QUARTERS)
    return Forest(rows, axis, height=HEIGHT)


def f_by_beta(trade: accuracy.Trade, beta: float) -> Plot:
    betas, look = accuracy.BETAS, Look(_LOOKS["f_beta"].colour)
    marks = [
        Series(betas[[0, -1]], [trade.precision] * 2, _LOOKS["precision"], "Precision"),
        Series(betas[[0, -1]], [trade.recall] * 2, _LOOKS["recall"], "Recall"),
        *curve("F-β", betas, [trade.f(each) for each in betas], look, (beta, trade.f(beta))),
        ReferenceLine("x", beta),
    ]
    return Plot(Axis("β", log=True, ticks=[0.1, 0.25, 0.5, 1, 2, 4, 10]), _WHOLE, marks, HEIGHT)


def score_bells(separation: float, threshold: float) -> Plot:
    x, beyond = np.linspace(-5.2, 5.2, 160), np.linspace(threshold, 5.2, 120)
    marks: list[Mark] = [
        ReferenceLine("x", threshold, "Threshold", "left" if threshold > 2 else "right")
    ]
    for name, mean, look in (
        ("Negatives", -separation / 2, Look(ORANGE, dash="dash")),
        ("Positives", separation / 2, Look(BLUE)),
    ):
        marks.append(Series(x, bell(x, mean), look, name))
        marks.append(Band(beyond, 0 * beyond, bell(beyond, mean), look.colour, name, opacity=0.3))
    x_axis = Axis("Score (shaded: called positive)", limits=(-5.2, 5.2), grid=False)
    return Plot(x_axis, Axis(limits=(0, 0.45), ticks=()), marks, HEIGHT)


def roc_with_point(scores: Scores, threshold: float, *, misses: bool) -> Plot:
    """With `misses`, the y axis is the false negative rate, and the AUC lies above the curve."""
    sweep, (found, alarms) = scores.ranking.sweep, scores.rates(threshold)
    kept = thinned(sweep.false_positive_rate, sweep.true_positive_rate)
    x, y = sweep.false_positive_rate[kept], sweep.true_positive_rate[kept]
    name, y_title, label = "ROC curve", "True positive rate", f"AUC {wording.number(scores.auc)}"
    low, high, guessing, label_y = 0 * y, y, [0, 1], 0.15
    if misses:
        y, found = 1 - y, 1 - found
        name, y_title = "ROC, upside down", "False negative rate"
        label += ":\nthe area above"
        low, high, guessing, label_y = y, np.ones(len(y)), [1, 0], 0.85
    marks = [
        Band(x, low, high, ACCENT),
        *curve(name, x, y, Look(ACCENT, size=15), (alarms, found)),
        Series([0, 1], guessing, Look(dash="dot"), "Guessing"),
        Series([0.7], [label_y], style="labels", labels=[label], label_side="centre"),
    ]
    axis = Axis("False positive rate", percent=True, limits=(0, 1), ticks=_QUARTERS)
    return Plot(axis, replace(axis, title=y_title), marks, HEIGHT)


def pair_grid(scores: Scores, counted: int) -> Plot:
    """With the highest scores first on both axes, the rightly ordered pairs lie under the ROC."""
    pairs, sweep = scores.pairs, scores.ranking.sweep
    codes = (2 * pairs + 1).astype(int) * (np.arange(len(pairs)) < counted)[:, None]
    shades = {
        "Not counted": Look(opacity=0.08),
        "Wrong order": Look(ORANGE, "square", opacity=0.22),
        "Tie": Look(symbol="square", opacity=0.35),
        "Right order": Look(BLUE, "square", opacity=0.35),
    }
    rows, columns = np.indices(codes.shape).reshape(2, -1)
    aside = 0.25 * (codes.ravel() == 2)  # the curve cuts through a tie
    labels = [("", "0", "½", "1")[code] for code in codes.ravel()]
    marks: list[Mark] = [
        HeatMap(codes, list(shades.values()), gaps=(2, 2)),
        Series(columns + aside, rows - aside, style="labels", labels=labels, label_side="centre"),
        *(legend_entry(name, shades[name]) for name in ("Right order", "Tie", "Wrong order")),
        Series(sweep.fp - 0.5, sweep.tp - 0.5, Look(ACCENT, width=4), "ROC curve"),
    ]
    across, up = (
        replace(
            named_axis([f"{value:g}" for value in values], title=f"Scores of the {kind} rows"),
            limits=(-0.55, len(values) - 0.45),
        )
        for kind, values in (("negative", scores.negatives), ("positive", scores.positives))
    )
    return Plot(across, up, marks, HEIGHT)
