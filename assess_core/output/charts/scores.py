"""Charts of scores: forest plots, the contingency table (confusion matrix) and the class sizes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from assess_core.findings import wording
from assess_core.findings.answer import RowAnswer
from assess_core.findings.details import training
from assess_core.findings.details.other_views import Proportion
from assess_core.findings.drivers.importance import Importance
from assess_core.findings.findings import Findings
from assess_core.output.charts.kinds import (
    ACCENT,
    Axis,
    Bars,
    Forest,
    HeatMap,
    Look,
    Plot,
    ReferenceLine,
    Series,
    Whisker,
    legend_entry,
    named_axis,
)
from assess_core.output.tables.kinds import INTERVAL_NAMES, capitalised
from assess_core.stats.contingency import ratio
from assess_core.stats.metric_kinds import Metric
from assess_core.stats.metrics import METRICS
from assess_core.stats.results import Ints

_MOST_LABELLED_CLASSES = 14
SHARES = {"counts": "Counts", "true": "Share of each true class", "all": "Share of all rows"}


def look_of(findings: RowAnswer, name: str) -> Look:
    return Look.at(findings.names.index(name))


def _whisker(findings: RowAnswer, name: str, metric: Metric, score: Any) -> Whisker:
    label = wording.score(metric, score.value)
    within, look = wording.score_range(metric, score.low, score.high), look_of(findings, name)
    hover = f"{name}: {label} ({within})"
    return Whisker(name, score.value, score.low, score.high, look, label, hover, within)


def score_forest(findings: RowAnswer, order: Sequence[str] = ()) -> Forest:
    """Each learner's score with its interval, against the baseline. By default the best first."""
    metric, marks, names = findings.metric, [], order or findings.ranking
    rows = [_whisker(findings, name, metric, findings.score(name)) for name in names]
    if (baseline := findings.baseline_score) is not None:
        marks.append(ReferenceLine("x", baseline, f"baseline {wording.score(metric, baseline)}"))
    level = wording.level(findings.question.confidence)
    title = f"{capitalised(findings.subject())}, with {level} interval"
    return Forest(rows, Axis(title, metric.percent), marks)


def proportion_forest(findings: Findings, name: str, found: Proportion) -> Forest:
    look, value = look_of(findings, name), found.successes / found.trials
    rows = []
    for key, each in found.intervals.items():
        limits = wording.score_range(findings.metric, each.low, each.high)
        rows.append(Whisker(INTERVAL_NAMES[key], value, each.low, each.high, look, limits, limits))
    return Forest(rows, Axis(capitalised(findings.subject()), findings.metric.percent))


def training_and_validation(findings: Findings) -> Forest:
    """A wide gap between the two errors means overfitting."""
    learners, plain = training.trained(findings.evaluation), training.as_trained(findings)
    metric = METRICS["error"]
    rows = [_whisker(findings, each.name, metric, plain.score(each, "error")) for each in learners]
    errors = [float(np.mean(each.training_error)) for each in learners]  # type: ignore[arg-type]
    hollow = Look(size=13, hollow=True)
    marks = [
        Series(errors, range(len(rows)), hollow, "On the training rows", "points"),
        legend_entry("On the validation rows", Look()),
    ]
    return Forest(rows, Axis("Error rate", percent=True, from_zero=True), marks)


def contingency_map(
    counts: Ints, classes: Sequence[str], shares: str = "counts", chosen: Sequence[int] = ()
) -> Plot:
    """Colour is always the share of the true class, so that a rare class shows as clearly.

    `classes` names the columns, of which the last may be for answers that are no class.
    `chosen` is the row and column of a cell to outline.
    """
    of_class = np.nan_to_num(ratio(counts, counts.sum(1, keepdims=True)))
    values = {"true": of_class, "all": counts / counts.sum()}.get(shares)
    labelled = len(classes) <= _MOST_LABELLED_CLASSES
    cells = [(true, said) for true, said in np.argwhere((counts > 0) | labelled).tolist()]
    labels = {
        cell: f"{counts[cell]:,}" if values is None else wording.percent(values[cell])
        for cell in cells
    }
    grid = HeatMap(
        of_class,
        [Look(ACCENT, opacity=0.06), Look(ACCENT, opacity=0.72)],
        gaps=(3, 3) if labelled else (0, 0),
        labels=labels if labelled else {},
        label_size=20 if len(classes) < 5 else 13,
        hover={
            (true, said): f"True “{classes[true]}”, predicted “{classes[said]}”: {label}"
            for (true, said), label in labels.items()
        },
        outlined=chosen,
    )
    return Plot(
        replace(named_axis(classes, 14, "Predicted class"), on_top=True),
        named_axis(classes[: len(counts)], 14, "True class", down=True),
        [grid],
        height=int(np.clip(170 + 60 * len(classes), 320, 720)),
    )


def class_balance(classes: Sequence[str], truth: Any) -> Plot:
    sizes = np.bincount(truth, minlength=len(classes))
    labels = [f"{size:,} ({wording.percent(size / sizes.sum(), 0)})" for size in sizes]
    bars = Bars(range(len(classes)), sizes, Look(ACCENT), horizontal=True, labels=labels)
    height = 90 + min(34 * len(classes), max(600, 16 * len(classes)))
    return Plot(Axis("Rows"), named_axis(classes, down=True), [bars], height)


def importance_forest(found: Findings, learner: str, listed: Sequence[Importance]) -> Forest:
    metric, rows = found.metric, []
    scale, unit = (100, " (points)") if metric.percent else (1, "")
    for each in listed:
        if (value := each.value) is None:
            continue
        low, high = (value if end is None else end for end in (each.low, each.high))
        look = look_of(found, learner) if each.important else Look(hollow=True)
        label = wording.gap_number(metric, value)
        within = wording.gap_range(metric, low, high)
        ends, hover = (scale * low, scale * high), f"{each.column}: {label} ({within})"
        rows.append(Whisker(each.column, scale * value, *ends, look, label, hover, within))
    title = f"Loss of {metric.noun}{unit}, with {wording.level(found.question.confidence)} interval"
    return Forest(rows, Axis(title), [ReferenceLine("x", 0, "no loss")])
