"""Charts of estimating an error: true error, the binomial, the four trees and AdaBoost."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from assess_core.findings import wording
from assess_core.findings.findings import Findings
from assess_core.lessons import binomial, boosting, four_trees, true_error
from assess_core.lessons.charts import (
    BLUE,
    GREEN,
    HEIGHT,
    TRAINING,
    TRUE,
    VALIDATION,
    count_axis,
    curve,
    marked_bars,
    percent_axis,
    score_whisker,
    strips,
)
from assess_core.output.charts.kinds import (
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
)
from assess_core.stats.results import Floats

_PURPLE = "#8a75d6"
_ERRORS = {"Training": TRAINING, "Validation": VALIDATION, "True": TRUE}
_ERROR_AXIS = replace(percent_axis("Error"), from_zero=True)
# Other colours than the error curves beside them.
_BOOSTED_CLASSES = (Look("#cc6aa3"), Look("#56b4e9", "square"), Look("#a39420", "diamond"))


def world_map(rule: true_error.Hypothesis) -> Plot:
    says = rule.says.reshape(true_error.SIDE, -1).astype(int)
    shades = [Look(opacity=0.08), Look(_PURPLE, opacity=0.33)]
    marks: list[Mark] = [HeatMap(says, shades, true_error.AXIS, true_error.AXIS)]
    sample, cut = rule.sample, rule.sample.training_rows
    size = 7 if cut < 400 else 4
    for label, look in enumerate((Look(symbol="x", size=size), Look(_PURPLE, size=size))):
        x, y = true_error.CELLS[sample.cells[:cut][sample.y[:cut] == label]].T
        marks.append(Series(x, y, look, f"Class {label}", "points"))
    turn = np.linspace(0, 2 * np.pi, 91)
    x, y = 0.5 + true_error.RADIUS * np.array([np.cos(turn), np.sin(turn)])
    side = Axis(limits=(0, 1), ticks=())
    titled = replace(side, title="Shaded: the tree says class 1.\nCircle: the true border.")
    return Plot(titled, side, [*marks, Series(x, y, TRUE)], HEIGHT, square=True)


def errors_by_depth(rules: Sequence[true_error.Hypothesis], depth: int) -> Plot:
    depths, errors = np.arange(1, len(rules) + 1), np.array([rule.errors for rule in rules]).T
    low, high = np.array([(rule.interval.low, rule.interval.high) for rule in rules]).T
    marks: list[Mark] = [Band(depths, low, high, VALIDATION.colour), ReferenceLine("x", depth)]
    for (name, look), each in zip(_ERRORS.items(), errors, strict=True):
        marks += curve(name, depths, each, look, (depth, each[depth - 1]))
    return Plot(Axis("Depth of the tree"), _ERROR_AXIS, marks, HEIGHT)


def errors_over_samples(errors: Floats) -> Plot:
    named = dict(zip(_ERRORS, errors, strict=True))
    return strips(named, list(_ERRORS.values()), "Error (each dot is one sample and its tree)")


def distribution(tosses: binomial.Tosses) -> Plot:
    names = (f"Inside the {wording.level(tosses.confidence)} range", "Outside it")
    low, high = (tosses.mean + side * (4 * tosses.deviation + 1) for side in (-1, 1))
    x = np.linspace(low, high, 200)
    marks = [
        *marked_bars(tosses.chances, ~tosses.inside, names, Look(BLUE, opacity=0.55)),
        Series(x, binomial.bell(x, tosses.mean, tosses.deviation), TRUE, "Normal curve"),
        ReferenceLine("x", tosses.band.low),
        ReferenceLine("x", tosses.band.high),
    ]
    title = f"Errors seen in {tosses.n:,} test rows"
    counts = count_axis(title, max(low, min(tosses.band.low, -1)), high)
    return Plot(counts, percent_axis("Chance"), marks, HEIGHT)


def hundred_intervals(drawn: binomial.Intervals) -> Plot:
    seen, tests = drawn.counts / drawn.tosses.n, np.arange(1, binomial.DRAWS + 1)
    ends, marks = (0, binomial.DRAWS + 1), []
    for name, which, look in (
        ("Covers", ~drawn.missed, Look(BLUE, opacity=0.6, size=4, width=2)),
        ("Misses", drawn.missed, Look(WARNING, "x", size=9, width=2)),
    ):
        interval = drawn.low[which], drawn.high[which]
        marks.append(Series(tests[which], seen[which], look, name, "points", y_interval=interval))
    marks.append(Series(ends, [drawn.tosses.p] * 2, TRUE, "True error"))
    x_axis = Axis("The same rule, on a hundred different test sets", limits=ends, grid=False)
    return Plot(x_axis, percent_axis("Error"), marks, HEIGHT)


def coverage_curves(tosses: binomial.Tosses) -> Plot:
    rates, level = np.union1d(binomial.RATES, [tosses.p]), tosses.confidence
    looks = Look(WARNING, "x"), Look(BLUE), Look(symbol="square", dash="dot")
    marks: list[Mark] = [ReferenceLine("x", tosses.p)]
    for (method, name), look in zip(binomial.METHODS.items(), looks, strict=True):
        covered = binomial.coverage(method, tosses.n, rates, level)
        now = tosses.p, tosses.covers(method)
        marks += curve(name, rates, covered, replace(look, width=1.8), now)
    marks.append(Series([0, 0.5], [level] * 2, Look(GREEN, dash="dash", width=1.8), "Stated level"))
    lowest = max(min(level - 0.15, tosses.covers("normal") - 0.03), 0)
    y_axis = percent_axis("Intervals that contain it", (lowest, 1.005))
    return Plot(percent_axis("True error", (0, 0.505)), y_axis, marks, HEIGHT)


def _trees(findings: Findings, sizes: Sequence[str], training: Sequence[float]) -> Forest:
    rows = [
        score_whisker(findings, learner.name, f"{learner.name}\n{size}", VALIDATION)
        for learner, size in zip(findings.evaluation.learners, sizes, strict=True)
    ]
    y, labels = range(len(rows)), [wording.percent(each) for each in training]
    level = wording.level(findings.question.confidence)
    marks = [
        Series(
            training, y, TRAINING, "Training error", "points", labels=labels, label_side="bottom"
        ),
        legend_entry(f"Test error, with its {level} interval", VALIDATION),
    ]
    axis = percent_axis("Error", (-0.02, max(row.high for row in rows) * 1.2 + 0.01))
    return Forest(rows, axis, marks, height=HEIGHT)


def reported_trees(findings: Findings) -> Forest:
    trees = four_trees.TREES.values()
    return _trees(findings, [tree.size for tree in trees], [tree.training_error for tree in trees])


def rerun_trees(findings: Findings) -> Forest:
    learners = findings.evaluation.learners
    sizes = [wording.counted(np.sum(e.size or 0), e.size_unit.removesuffix("s")) for e in learners]
    return _trees(findings, sizes, [float(np.sum(e.training_error or 0)) for e in learners])


def p_by_overlap(totals: four_trees.Totals, shared: int) -> Plot:
    p_values, label = totals.p_values, "Below 0.05: the gap counts as real"
    marks: list[Mark] = [
        Series(range(len(p_values)), p_values, Look.at(0), "Shared errors, p-value"),
        Series([shared], [p_values[shared]], replace(VALIDATION, size=14), style="points"),
        ReferenceLine("y", 0, to=0.05, look=Look(GREEN, opacity=0.22)),
        Series([0], [0.05], style="labels", labels=[label], label_side="top right"),
    ]
    x_axis = Axis("Rows that both trees get wrong (not on the slide)", from_zero=True)
    return Plot(x_axis, Axis("McNemar's p-value", limits=(0, 1.05)), marks, HEIGHT, legend="none")


def boundary(lab: boosting.Lab, rounds: int) -> Plot:
    """A marker's area is its row's weight."""
    looks, weights = _BOOSTED_CLASSES[: len(lab.classes)], lab.weights[rounds - 1]
    sizes = np.clip(7 * np.sqrt(weights * len(weights)), 4, 32)
    shades = [replace(look, opacity=0.22) for look in looks]
    marks: list[Mark] = [HeatMap(lab.maps[rounds - 1], shades, lab.axes[0], lab.axes[1])]
    for code, (name, look) in enumerate(zip(lab.classes, looks, strict=True)):
        own = lab.truth == code
        (x, y), hover = lab.points[own].T, [f"Weight {weight:.2%}" for weight in weights[own]]
        marks += [
            Series(x, y, replace(look, opacity=0.85), "", "points", sizes=sizes[own], hover=hover),
            legend_entry(name.removeprefix("Iris-"), look),
        ]
    across, up = (
        Axis(name, limits=(values[0], values[-1]), grid=False)
        for name, values in zip(lab.names, lab.axes, strict=True)
    )
    return Plot(across, up, marks, HEIGHT)


def errors_by_round(lab: boosting.Lab, all_columns: Floats, rounds: int) -> Plot:
    x = np.arange(1, boosting.MOST_ROUNDS + 1)
    marks: list[Mark] = [ReferenceLine("x", rounds)]
    for name, errors, look in (
        ("Training", lab.errors[0], TRAINING),
        ("Validation", lab.errors[1], VALIDATION),
        ("All columns", all_columns[1], Look(_PURPLE, "diamond")),
    ):
        marks += curve(name, x, errors, replace(look, width=2), (rounds, errors[rounds - 1]))
    return Plot(Axis("Rounds", log=True, ticks=[1, 3, 10, 30, 100]), _ERROR_AXIS, marks, HEIGHT)
