"""Charts of new rows: old against new, the score over time, and one row's reasons."""

from collections.abc import Sequence

import numpy as np

from assess_core.findings import wording
from assess_core.model.drift import Shift
from assess_core.model.observed import Observed
from assess_core.output.charts.kinds import (
    ACCENT,
    NEUTRAL,
    WARNING,
    Axis,
    Bars,
    Look,
    Mark,
    Plot,
    ReferenceLine,
    Series,
    name_height,
    named_axis,
)
from assess_core.output.tables.kinds import capitalised

_MOST_NAMED_PERIODS = 6


def old_against_new(shift: Shift) -> Plot:
    """Each kind of row has a line from its share in training to its share now."""
    names, places = named_axis(list(shift.shares), down=True), np.arange(len(shift.shares))
    before, now = np.array(list(shift.shares.values())).T
    marks = [
        Series(pair, [place] * 2, Look(width=2, opacity=0.5))
        for place, pair in enumerate(shift.shares.values())
    ]
    for name, shares, look in (
        ("In training", before, Look(NEUTRAL, hollow=True)),
        ("In the new rows", now, Look(WARNING, "diamond")),
    ):
        hover = [f"{name}: {wording.percent(each)}" for each in shares]
        marks.append(Series(shares, places, look, name, "points", hover=hover))
    most = max(before.max(), now.max())
    across = Axis(f"Share of the rows, by {shift.column}", True, (-0.04 * most, 1.04 * most))
    return Plot(across, names, marks, 130 + name_height(names) * len(places))


def over_time(observed: Observed) -> Plot:
    validated, trials = observed.validated, observed.periods[1]
    metric, before, marks = validated.metric, validated.score, list[Mark]()
    if before.value is not None and before.low is not None:
        marks.append(ReferenceLine("y", before.low, look=Look(opacity=0.15), to=before.high))
        marks.append(ReferenceLine("y", before.value))
        marks.append(Series([], [], Look(dash="dot", width=1.5), "Validated, with its interval"))
    for name, worse, look in (
        ("Not shown to be worse", False, Look(ACCENT)),
        ("Worse", True, Look(WARNING, "diamond")),
    ):
        own = {
            place: each
            for place, each in enumerate(trials)
            if each.score.value is not None and (each.outcome == "worse") == worse
        }
        if own:
            scores = [each.score for each in own.values()]
            value, low, high = np.array([(s.value, s.low, s.high) for s in scores], float).T
            hover = [f"{each.label}: {validated.in_words(each.score)}" for each in own.values()]
            marks.append(
                Series(list(own), value, look, name, "points", y_interval=(low, high), hover=hover)
            )
    step = -(-len(trials) // _MOST_NAMED_PERIODS)
    names = ["" if place % step else each.label for place, each in enumerate(trials)]
    return Plot(
        named_axis(names, 4), Axis(capitalised(validated.subject), metric.percent), marks, 320
    )


def reasons(found: Sequence[tuple[str, str, float]], subject: str) -> Plot:
    """`found` has each column, its value and its effect on the `subject`."""
    names = named_axis([f"{column} = {value}" for column, value, _ in found], 26, down=True)
    sizes = np.array([effect for *_, effect in found])
    marks = [
        Bars(np.flatnonzero(own), sizes[own], Look(colour), f"{verb} it", horizontal=True)
        for verb, own, colour in (("Raises", sizes > 0, WARNING), ("Lowers", sizes < 0, ACCENT))
        if own.any()
    ]
    across = Axis(f"Effect on {subject}", ticks=())
    return Plot(
        across, names, [*marks, ReferenceLine("x", 0)], 110 + name_height(names) * len(found)
    )
