"""What the lessons' charts share. Each is low enough to fit a projector beside its controls."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import ceil

import numpy as np

from assess_core.findings import wording
from assess_core.findings.findings import Findings
from assess_core.lessons.binomial import bell
from assess_core.output.charts.kinds import (
    COLOURS,
    WARNING,
    Axis,
    Band,
    Bars,
    Look,
    Mark,
    Numbers,
    Plot,
    Series,
    Whisker,
    legend_entry,
    named_axis,
)
from assess_core.stats.results import Bools, Floats

HEIGHT = 410
BLUE, ORANGE, GREEN = COLOURS[:3]
TRAINING = Look(BLUE, "circle", "dot")
VALIDATION = Look(ORANGE, "square", "dash")
TRUE = Look(GREEN, "diamond", "solid")
_MOST_DOTS = 99  # in a strip


def percent_axis(title: str = "", limits: tuple[float, float] | None = None) -> Axis:
    # A little room past either end keeps a mark there whole, and is too little for another tick.
    return Axis(title, percent=True, limits=limits)


def count_axis(title: str, low: float, high: float) -> Axis:
    """Never ticks at halves."""
    ticks = range(int(low), ceil(high) + 1) if high - low < 9 else None
    return Axis(title, limits=(low - 0.7, high + 0.7), ticks=ticks)


def curve(name: str, x: Numbers, y: Numbers, look: Look, now: tuple[float, float]) -> list[Mark]:
    """A line, with a marker at the point `now` that the controls have chosen."""
    return [Series(x, y, look, name), Series(now[:1], now[1:], look, name, "points")]


def marked_bars(heights: Floats, marked: Bools, names: tuple[str, str], look: Look) -> list[Mark]:
    """Bars at 0, 1, 2 and so on. The marked ones are red, and take the second name."""
    return [
        Bars(np.flatnonzero(~marked), heights[~marked], look, names[0]),
        Bars(np.flatnonzero(marked), heights[marked], Look(WARNING, opacity=0.95), names[1]),
    ]


def _violin(values: Floats, place: int, colour: str) -> list[Mark]:
    # Errors come in whole rows, so the density is smoothed over at least that step.
    step = np.diff(np.unique(values.round(9)), append=2).min()
    x = np.linspace(values.min(), values.max(), 100)
    density = bell(x[:, None] - values, 0, max(0.55 * step, values.std() / 4)).sum(axis=1)
    half = 0.275 * density / density.max()
    outline = np.r_[x, x[::-1], x[0]], place + np.r_[half, -half[::-1], half[0]]
    return [
        Band(x, place - half, place + half, colour, opacity=0.3),
        Series(*outline, Look(colour, width=1.5)),
    ]


def strips(values: Mapping[str, Floats], looks: Sequence[Look], x_title: str) -> Plot:
    """A row for each name, with its mean marked: dots where they are few, and else a violin."""
    marks: list[Mark] = []
    for place, (each, look) in enumerate(zip(values.values(), looks, strict=True)):
        if len(each) <= _MOST_DOTS:
            y = place + np.random.default_rng(place).uniform(-0.24, 0.24, len(each))
            marks.append(Series(each, y, replace(look, size=8, opacity=0.5), style="points"))
        else:
            marks += _violin(each, place, look.colour)
        mean, y_ends = float(each.mean()), [place - 0.3, place + 0.3]
        labels = [f"mean {wording.percent(mean)}", ""]
        marks.append(Series([mean, mean], y_ends, Look(look.colour, width=4), labels=labels))
    return Plot(percent_axis(x_title), named_axis(list(values), 14, down=True), marks, HEIGHT)


def crowd(kinds: Sequence[tuple[str, int, Look]], across: int) -> Plot:
    """A dot for each row. A kind of row is its name, its count and its look."""
    down = max(ceil(sum(count for _, count, _ in kinds) / across), across)
    size, start, marks = min(200 / across, 280 / down, 14), 0, []
    for name, count, look in kinds:
        y, x = np.divmod(np.arange(start, start + count), across)
        marks.append(Series(x, y, replace(look, size=size), style="points"))
        marks.append(legend_entry(f"{name}: {count:,}", look))
        start += count
    axes = Axis(limits=(-1, across), ticks=()), Axis(limits=(down, -1), ticks=())
    return Plot(*axes, marks, HEIGHT)


def score_whisker(
    findings: Findings, learner: str, name: str, look: Look, key: str = ""
) -> Whisker:
    score = findings.score(learner, key or None)
    if score.value is None or score.low is None or score.high is None:
        return Whisker(name, 0.5, 0.5, 0.5, Look(opacity=0), wording.UNDEFINED, score.note)
    within = f"{wording.percent(score.low)} to {wording.percent(score.high)}"
    label = f"{wording.percent(score.value)} ({within})"
    return Whisker(name, score.value, score.low, score.high, look, label, within)
