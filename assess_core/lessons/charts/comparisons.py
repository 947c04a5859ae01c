"""Charts of validation schemes, and of the tests that compare rules and algorithms."""

from collections.abc import Mapping
from math import ceil, sqrt

import numpy as np

from assess_core.findings import wording
from assess_core.lessons import two_algorithms, validation
from assess_core.lessons.binomial import bell, chances
from assess_core.lessons.charts import (
    BLUE,
    GREEN,
    HEIGHT,
    ORANGE,
    TRAINING,
    TRUE,
    VALIDATION,
    count_axis,
    crowd,
    curve,
    marked_bars,
    percent_axis,
    strips,
)
from assess_core.lessons.two_rules import SameSample, SeparateSamples
from assess_core.output.charts.kinds import (
    WARNING,
    Axis,
    Band,
    Bars,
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
from assess_core.stats.results import Floats, Ints


def _split_axis(title: str, splits: int) -> Axis:
    # A single split is drawn as a narrow band, and does not fill the chart.
    room = max(4 - splits, 0) / 2
    ticks = range(1, splits + 1, ceil(splits / 12))
    return Axis(title, limits=(splits + 0.5 + room, 0.5 - room), ticks=ticks, grid=False)


def who_trains(roles: Ints, x_title: str, y_title: str, errors: Floats | None = None) -> Plot:
    splits, rows = roles.shape
    y, end = np.arange(1, splits + 1), rows - 0.5
    shades = [Look(opacity=0.07), Look(BLUE, "square", opacity=0.3), Look(ORANGE, "square")]
    marks: list[Mark] = [
        HeatMap(roles, shades, y=y, gaps=(1 if rows <= 60 else 0, 3 if splits <= 20 else 1)),
        legend_entry("Trains", shades[1]),
        legend_entry("Is tested", shades[2]),
    ]
    if errors is not None and splits <= 15:
        labels = [f"  {wording.percent(error)} wrong" for error in errors]
        marks.append(Series([end] * splits, y, style="labels", labels=labels, label_side="right"))
    x_axis = Axis(x_title, limits=(-0.5, end), ticks=())
    return Plot(x_axis, _split_axis(y_title, splits), marks, HEIGHT)


def estimate_spread(spread: validation.SchemeSpread) -> Plot:
    values = {"True error": spread.truth, **spread.estimates}
    looks = [TRUE, Look.at(0), Look.at(1), Look.at(3)]
    return strips(values, looks, "Error (thicker means more data sets)")


def optimism_curves(found: validation.Optimism, settings: int) -> Plot:
    marks: list[Mark] = [ReferenceLine("x", settings)]
    for name, errors, look in (
        ("On the validation set", found.validation, VALIDATION),
        ("True", found.true, TRUE),
        ("True, after retraining", found.retrained, TRAINING),
    ):
        now = settings, errors[settings - 1]
        marks += curve(name, np.arange(1, len(errors) + 1), errors, look, now)
    tried = Axis("Settings tried", log=True, ticks=[1, 2, 5, 10, 20, 50, 100])
    return Plot(tried, percent_axis("The winner's error"), marks, HEIGHT)


def agreement(sample: SameSample) -> Plot:
    kinds = [
        ("Only h1 wrong", sample.only_first, Look(BLUE, "square")),
        ("Only h2 wrong", sample.only_second, Look(ORANGE, "triangle-up")),
        ("Both wrong", sample.both, Look(symbol="x")),
        ("Both right", sample.neither, Look(opacity=0.25)),
    ]
    return crowd(kinds, ceil(sqrt(sample.rows * 0.8)))


def coin_tosses(sample: SameSample) -> Plot:
    tosses, seen = sample.disagreements, sample.only_first
    heights = chances(tosses, 0.5)
    names = "More even", f"At least as uneven: {wording.p_value(sample.p_value)}"
    marks = marked_bars(heights, sample.as_uneven, names, Look(opacity=0.45))
    marks.append(
        ReferenceLine("x", seen, f"Seen: {seen}", "left" if seen > tosses / 2 else "right")
    )
    title = f"Heads in {wording.counted(tosses, 'toss', 'tosses')} of a fair coin"
    y_axis = percent_axis("Chance", (0, 1.15 * heights.max()))
    return Plot(count_axis(title, 0, tosses), y_axis, marks, HEIGHT)


def gap_against_chance(samples: SeparateSamples) -> Plot:
    """The gaps that chance would give two equal rules, with the one that was seen."""
    found = samples.z_test
    gap, error = 100 * found.estimate, 100 * found.standard_error
    reach = max(4 * error, 1.2 * abs(gap))
    x, tail = np.linspace(-reach, reach, 401), np.linspace(abs(gap), reach, 120)
    tails = f"At least as large: {wording.p_value(found.p_value)} by the z-test"
    seen = f"Seen: {wording.gap(METRICS['error'], found.estimate)}"
    marks: list[Mark] = [
        Series(x, bell(x, 0, error), Look.at(0), "Gaps between two equal rules"),
        Band(-tail, 0 * tail, bell(tail, 0, error), WARNING, tails, opacity=0.7),
        Band(tail, 0 * tail, bell(tail, 0, error), WARNING, tails, opacity=0.7),
        ReferenceLine("x", gap, seen, "left" if gap > 0 else "right"),
    ]
    x_axis = Axis("Error of h1 minus error of h2, in points", limits=(-reach, reach))
    return Plot(x_axis, Axis(limits=(0, 1.15 * float(bell(0, 0, error))), ticks=()), marks, HEIGHT)


def paired_errors(comparison: two_algorithms.Comparison) -> Plot:
    splits, (first, second) = np.arange(1, len(comparison.gaps) + 1), comparison.errors
    ends = np.column_stack([first, second, np.full(len(splits), np.nan)]).ravel()
    marks = [
        Series(ends, splits.repeat(3), Look(width=1.5)),
        Series(first, splits, Look(Look.at(3).colour), "A1", "points"),
        Series(second, splits, Look(GREEN, "diamond", size=14, hollow=True), "A2", "points"),
    ]
    axes = percent_axis("Error on the tested rows"), _split_axis("", len(splits))
    return Plot(*axes, marks, HEIGHT)


def alarm_bars(alarms: Mapping[str, two_algorithms.Alarms], *, equal: bool) -> Plot:
    rows, level = list(alarms.values()), two_algorithms.LEVEL
    rates, lows, highs = np.array([(r.rate, r.interval.low, r.interval.high) for r in rows]).T
    y, too_many = np.arange(len(rows)), equal & (lows > level)
    labels = [f"  {wording.percent(rate, 0)}" for rate in rates]
    marks: list[Mark] = [
        Bars(y[~too_many], rates[~too_many], Look(BLUE, opacity=0.6), horizontal=True),
        Bars(y[too_many], rates[too_many], Look(WARNING), horizontal=True),
        Series(rates, y, style="labels", x_interval=(lows, highs)),
        Series(highs.clip(min=level), y, style="labels", labels=labels, label_side="right"),
    ]
    if equal:
        marks.append(ReferenceLine("x", level, "5% allowed"))
    what = "False alarms" if equal else "Winner declared"
    title = f"{what},\nof {two_algorithms.EXPERIMENTS} experiments"
    tests = named_axis([f"{row.design}: {row.test}" for row in rows], 40, down=True)
    return Plot(percent_axis(title, (0, highs.max() + level)), tests, marks, HEIGHT)
