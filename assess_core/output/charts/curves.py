"""Charts of curves: ROC, precision-recall, calibration, gains, net benefit and learning."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import cycle
from weakref import WeakKeyDictionary

import numpy as np

from assess_core.experiment.evaluation import Curve, LearnerResult
from assess_core.findings import wording
from assess_core.findings.cutoffs import tables
from assess_core.findings.details import curves, training
from assess_core.findings.details.curves import Line, one_of_each_sample, positive_share
from assess_core.findings.details.training import TuningOutcome
from assess_core.findings.findings import Findings
from assess_core.output.charts.kinds import (
    DOTTED,
    NEUTRAL,
    Axis,
    Band,
    Look,
    Mark,
    Plot,
    ReferenceLine,
    Series,
    Side,
    named_axis,
)
from assess_core.output.charts.scores import look_of
from assess_core.stats.results import Floats, Ints

DIAGONAL = Series([0, 1], [0, 1], DOTTED)
_SENSITIVITY = "Sensitivity (true positive rate)"
_FALSE_ALARMS = "1 − specificity (false positive rate)"
_HISTOGRAM = 0.1  # the height of each, below a calibration curve
_MOST_POINTS = 400  # of a line
_MOST_NAMED_CANDIDATES = 30
_kept: WeakKeyDictionary[Line, Ints] = WeakKeyDictionary()


def thinned(x: Floats, y: Floats) -> Ints:
    """Positions of few enough points to draw, evenly spread along the line's length."""
    along = np.cumsum(sum(np.abs(np.diff(np.nan_to_num(each), prepend=0)) for each in (x, y)))
    if len(along) <= _MOST_POINTS:
        return np.arange(len(along))
    picked = np.searchsorted(along, np.linspace(along[0], along[-1], _MOST_POINTS))
    return np.unique(np.append(picked.clip(max=len(along) - 1), len(along) - 1))


def _points(line: Line) -> Ints:
    if line not in _kept:  # a long curve is thinned once, not at every move of a slider
        _kept[line] = thinned(line.x, line.y)
    return _kept[line]


def series_of(line: Line, look: Look, name: str) -> Series:
    keep = _points(line)
    return Series(line.x[keep], line.y[keep], look, name)


def _band_around(line: Line, look: Look, name: str = "") -> list[Band]:
    """One band, or none if the line has no interval."""
    if line.low is None or line.high is None:
        return []
    keep = _points(line)
    return [Band(line.x[keep], line.low[keep], line.high[keep], look.colour, name)]


def share_axis(title: str) -> Axis:
    return Axis(title, percent=True, limits=(-0.02, 1.02))


def curve_plot(x_title: str, y: Axis, marks: Sequence[Mark]) -> Plot:
    """Curves over an axis of shares, with a line of the legend below for each."""
    names = {mark.name for mark in marks if isinstance(mark, Series) and mark.name}
    return Plot(share_axis(x_title), y, marks, 400 + 22 * len(names), legend="below")


def _named(findings: Findings, name: str, metric: str, word: str) -> str:
    area = curves.for_one_class(findings).score(name, metric).value
    return f"{name} ({word} {wording.number(area)})"


def _upside_down(mark: Series | Band) -> Series | Band:
    if isinstance(mark, Band):
        return replace(mark, low=np.subtract(1, mark.high), high=np.subtract(1, mark.low))
    return replace(mark, y=np.subtract(1, mark.y))


def roc_chart(
    findings: Findings, names: Sequence[str], *, misses: bool = False, band_of: str | None = None
) -> Plot:
    """`misses` draws the false negative rate: the same curves upside down.

    Overlapping bands cannot be read, so only one learner has one: `band_of`, or the first.
    """
    marks: list[Series | Band] = [DIAGONAL]
    for name in names:
        # The area under the upside-down curve is not the AUC, so it is not named there.
        label = name if misses else _named(findings, name, "auc", "AUC")
        line, look = curves.roc_line(findings, name), look_of(findings, name)
        if name == (band_of if band_of in names else names[0]):
            marks += _band_around(line, look, label)
        marks.append(series_of(line, look, label))
    if misses:
        marks = [_upside_down(mark) for mark in marks]
    y_title = "1 − sensitivity (false negative rate)" if misses else _SENSITIVITY
    return replace(curve_plot(_FALSE_ALARMS, share_axis(y_title), marks), square=True)


def operating_chart(findings: Findings, name: str) -> Plot:
    """The pooled ROC curve, with the point that the current threshold gives."""
    line = curves.pooled_roc_line(findings, name)
    look = replace(look_of(findings, name), dash="solid", size=16)
    marks = [DIAGONAL, series_of(line, look, name)]
    if point := curves.operating_point(findings, name):
        x, y = point
        side: Side = "bottom right" if x < 0.6 else "bottom left"
        if y <= 0.2:
            side = "top right" if x < 0.6 else "top left"
        label = f"finds {y:.0%},\nfalse alarms {x:.0%}"
        marks.append(Series([x], [y], look, style="points", labels=[label], label_side=side))
    axes = share_axis(_FALSE_ALARMS), share_axis(_SENSITIVITY)
    return Plot(*axes, marks, height=340, legend="none")


def precision_recall_chart(findings: Findings, names: Sequence[str]) -> Plot:
    marks: list[Mark] = []
    for name in names:
        line = curves.precision_recall_line(findings, name)
        look = look_of(findings, name)
        label = _named(findings, name, "average_precision", "area")
        marks.append(replace(series_of(line, look, label), style="steps"))
    for name, whose in curves.one_of_each_sample(findings, names).items():
        marks.append(ReferenceLine("y", curves.positive_share(findings, name), f"guessing{whose}"))
    return curve_plot("Recall", share_axis("Precision"), marks)


def _histograms(findings: Findings, name: str) -> Iterator[Mark]:
    """Back to back: the positive rows upwards, and the others downwards."""
    edges, counts = curves.probability_histograms(findings, name)
    x, middle = edges.repeat(2)[1:-1], -1.4 * _HISTOGRAM
    for sizes, side, label in zip(counts, (1, -1), ("positive", "others"), strict=True):
        ends = middle + side * _HISTOGRAM * sizes.repeat(2) / max(sizes.max(), 1)
        yield Band(x, np.full(len(x), middle), ends, NEUTRAL, opacity=0.9 if side > 0 else 0.45)
        y = middle + side * _HISTOGRAM / 2
        yield Series([1], [y], style="labels", labels=[label], label_side="right")


def calibration_chart(findings: Findings, names: Sequence[str]) -> Plot:
    """The first has its intervals and histograms. Where no curve fits, there are points."""
    marks = [DIAGONAL, *_histograms(findings, names[0])]
    for name in names:
        look, first = look_of(findings, name), name == names[0]
        if line := curves.smooth_calibration_line(findings, name):
            marks += [*_band_around(line, look, name)[:first], series_of(line, look, name)]
            continue
        line = curves.calibration_line(findings, name)
        assert line.low is not None and line.high is not None
        interval = (line.low, line.high) if first else None
        marks.append(Series(line.x, line.y, look, name, "line and points", y_interval=interval))
    observed = Axis(
        "Share that really were positive",
        percent=True,
        limits=(-2.6 * _HISTOGRAM, 1.02),
        ticks=(0, 0.2, 0.4, 0.6, 0.8, 1),
    )
    plot = curve_plot("Probability that the model gave", observed, marks)
    return replace(plot, height=plot.height + 80, square=True)


def validation_curve(findings: Findings, name: str, outcome: TuningOutcome) -> Plot:
    """Each candidate's inner score, against the outer score of the whole procedure."""
    few, look = len(outcome.labels) <= _MOST_NAMED_CANDIDATES, look_of(findings, name)
    line, metric = outcome.inner, outcome.metric
    scores = Series(
        line.x,
        line.y,
        look,
        style="line and points",
        labels=[f"won {times}" if times and few else "" for times in outcome.times_chosen],
        hover=[
            f"{label}: {wording.score(metric, value)}"
            for label, value in zip(outcome.labels, line.y, strict=True)
        ],
    )
    marks: list[Mark] = [*_band_around(line, look), scores]
    if (honest := outcome.honest.value) is not None:
        marks.append(ReferenceLine("y", honest, f"honest score {wording.score(metric, honest)}"))
    x = named_axis(outcome.labels, 16, "Values tried") if few else Axis("Values tried", ticks=())
    return Plot(x, Axis(f"Inner {metric.noun}", metric.percent), marks)


def learning_curve(findings: Findings, learner: LearnerResult, curve: Curve, x_title: str) -> Plot:
    own = replace(look_of(findings, learner.name), dash="solid", size=6)
    seen, new = training.curve_lines(findings, learner, curve)
    marks: list[Mark] = []
    for name, line, look in (
        ("Validation error", new, own),
        ("Training error", seen, Look(dash="dash", size=6)),
    ):
        series = series_of(line, look, name)
        marks += _band_around(line, look, name)
        marks.append(replace(series, style="line and points") if len(curve.steps) < 15 else series)
    return Plot(Axis(x_title), Axis("Error rate", percent=True, from_zero=True), marks)


_CALLED = "Share of the rows called, best first"


def gains_chart(findings: Findings, names: Sequence[str]) -> Plot:
    lines = [
        series_of(tables.gains_lines(findings, name)[0], look_of(findings, name), name)
        for name in names
    ]
    return curve_plot(_CALLED, share_axis("Share of the positives found"), [DIAGONAL, *lines])


def lift_chart(findings: Findings, names: Sequence[str]) -> Plot:
    lines = [
        series_of(tables.gains_lines(findings, name)[1], look_of(findings, name), name)
        for name in names
    ]
    return curve_plot(_CALLED, Axis("Lift", from_zero=True), [*lines, ReferenceLine("y", 1)])


def decision_chart(findings: Findings, names: Sequence[str]) -> Plot:
    """`findings` are about net benefit. Each model's score there is a point with its interval."""
    marks, at = [], findings.question.probability_of(findings.evaluation)
    for name in names:
        look, score = look_of(findings, name), findings.score(name)
        assert score.value is not None and score.low is not None and score.high is not None
        interval = [score.low], [score.high]
        marks.append(series_of(tables.decision_line(findings, name), look, name))
        marks.append(Series([at], [score.value], look, name, "points", y_interval=interval))
    samples = one_of_each_sample(findings, names)
    for (name, whose), dash in zip(samples.items(), cycle(("solid", "dash"))):
        everyone = tables.treat_all_line(findings, name)
        marks.append(series_of(everyone, Look(dash=dash, width=1.5), f"Treating all{whose}"))
    marks.append(Series(everyone.x[[0, -1]], [0, 0], DOTTED, "Treating none"))
    most = max(positive_share(findings, name) for name in samples)
    least = min(0.0, *(findings.score(name).value or 0.0 for name in names))
    benefit = Axis("Net benefit", limits=(least - 0.15 * most, 1.15 * most))
    return curve_plot("Threshold probability", benefit, marks)
