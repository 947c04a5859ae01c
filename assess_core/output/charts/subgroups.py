"""Forest plots of the subgroups: every score, and the gap of one pair."""

from collections.abc import Sequence
from dataclasses import replace

from assess_core.findings import wording
from assess_core.findings.subgroups.subgroup import Breakdown
from assess_core.findings.verdicts.verdict import Verdict
from assess_core.output.charts.kinds import (
    GRID,
    Axis,
    Forest,
    Mark,
    Plot,
    ReferenceLine,
    Series,
    name_height,
    named_axis,
    wrapped,
)
from assess_core.output.charts.scores import look_of
from assess_core.output.charts.verdicts import gaps_by_name
from assess_core.output.tables.kinds import capitalised, with_interval
from assess_core.output.tables.subgroups import all_of, name_of

_FAINT = 0.4  # the opacity of a score that is too uncertain to judge


def score_forest(breakdown: Breakdown, names: Sequence[str]) -> Plot:
    """A row for each subgroup, with a whisker for each of these learners."""
    whole, subgroups = breakdown.whole, breakdown.subgroups
    metric, rows = whole.metric, [whole, *(each.findings for each in subgroups)]
    titles = [all_of(breakdown), *(name_of(breakdown, each) for each in subgroups)]
    sizes = [whole.size, *(each.rows for each in subgroups)]
    labels = [
        f"{t}\n{wording.counted(size, whole.unit)}" for t, size in zip(titles, sizes, strict=True)
    ]
    y_axis = named_axis(labels, 16, down=True)
    row_height = max(16 + 15 * len(names), name_height(y_axis))
    marks: list[Mark] = [ReferenceLine("y", at + 0.5, look=GRID) for at in range(len(subgroups))]
    for place, name in enumerate(names):
        shift = 15 * (place - (len(names) - 1) / 2) / row_height
        for opacity in (1, _FAINT):
            found = {
                at: score
                for at, row in enumerate(rows)
                if (score := row.score(name)).value is not None
                and opacity == (_FAINT if at and subgroups[at - 1].obstacle(name) else 1)
            }
            values, lows, highs = (
                [getattr(score, end) for score in found.values()]
                for end in ("value", "low", "high")
            )
            hover = [f"{name}, {titles[at]}: {with_interval(metric, found[at])}" for at in found]
            look = replace(look_of(whole, name), opacity=opacity)
            y = [at + shift for at in found]
            if found:
                marks.append(Series(values, y, look, name, "points", (lows, highs), hover=hover))
    level = wording.level(whole.question.confidence)
    title = f"{wrapped(capitalised(whole.subject()), 30)},\nwith {level} interval"
    return Plot(Axis(title, metric.percent), y_axis, marks, 140 + row_height * len(rows))


def gap_forest(breakdown: Breakdown, place: int) -> Forest:
    """The gap, a minus b, of the pair at this place among the verdicts."""
    named: list[tuple[str, Verdict]] = [(all_of(breakdown), breakdown.whole.verdicts[place])]
    named += [(name_of(breakdown, each), each.verdicts[place]) for each in breakdown.subgroups]
    return gaps_by_name(breakdown.whole, named)
