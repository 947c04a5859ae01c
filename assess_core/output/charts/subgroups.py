"""Forest plots of the subgroups: every score, and the gap of one pair."""

from collections.abc import Sequence

import plotly.graph_objects as go

from assess_core.findings import wording
from assess_core.findings.subgroups.subgroup import Breakdown, Subgroup
from assess_core.findings.verdicts.verdict import Verdict
from assess_core.output.charts.base import GRID, figure, literal, named_axis
from assess_core.output.charts.scores import look_of, tick_format
from assess_core.output.charts.verdicts import gaps_by_name
from assess_core.output.tables.worded import capitalised, with_interval

ALL_ROWS = "All rows"
_FAINT = 0.4  # the opacity of a score that is too unsure to judge


def name_of(breakdown: Breakdown, subgroup: Subgroup) -> str:
    several = len(breakdown.columns) > 1
    return f"{subgroup.column}: {subgroup.value}" if several else subgroup.value


def score_forest(breakdown: Breakdown, names: Sequence[str]) -> go.Figure:
    """A band for each subgroup, with its verdict and a whisker for each of these learners."""
    whole, subgroups = breakdown.whole, breakdown.subgroups
    metric, rows = whole.metric, [whole, *(each.findings for each in subgroups)]
    titles = [ALL_ROWS, *(name_of(breakdown, each) for each in subgroups)]
    sizes = [whole.evaluation.validated_rows, *(each.rows for each in subgroups)]
    axis = named_axis(
        [f"{t}\n{wording.counted(size, 'row')}" for t, size in zip(titles, sizes, strict=True)],
        16,
        down=True,
    )
    lines = max(text.count("<br>") + 1 for text in axis["ticktext"])
    band = max(26 + 15 * len(names), 19 * lines + 8)
    level = wording.level(whole.question.confidence)
    chart = figure(
        f"{literal(capitalised(whole.subject()), 30)},<br>with {level} interval",
        height=140 + band * len(rows),
        xaxis=tick_format(metric),
        yaxis=axis,
        showlegend=True,
        legend={"y": 1},
    )
    for place, name in enumerate(names):
        look, shift = (
            look_of(whole.evaluation, name),
            (8 + 15 * (place - (len(names) - 1) / 2)) / band,
        )
        for faint in (False, True):
            found = [
                (at, score)
                for at, row in enumerate(rows)
                if (score := row.score(name)).value is not None
                and faint == bool(at and subgroups[at - 1].obstacle(name))
            ]
            values, lows, highs = (
                [getattr(s, k) for _, s in found] for k in ("value", "low", "high")
            )
            chart.add_scatter(
                x=values,
                y=[at + shift for at, _ in found],
                name=literal(name, 40),
                legendgroup=str(place),
                showlegend=not faint,
                opacity=_FAINT if faint else 1,
                mode="markers",
                marker=look.marker,
                error_x={
                    "array": [high - value for high, value in zip(highs, values, strict=True)],
                    "arrayminus": [value - low for low, value in zip(lows, values, strict=True)],
                    "color": look.colour,
                    "width": 3,
                },
                hovertext=[
                    literal(f"{name}, {titles[at]}: {with_interval(metric, score)}", 50)
                    for at, score in found
                ],
                hoverinfo="text",
            )
    edges = [
        {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": at + 0.5, "y1": at + 0.5}
        | {"line": {"color": GRID, "width": 1}}
        for at in range(len(subgroups))
    ]
    verdicts = [
        {"text": literal(each.outcome), "xref": "paper", "x": 0, "xanchor": "left"}
        | {"y": at + 0.5, "yanchor": "top", "showarrow": False, "font": {"size": 12}}
        for at, each in enumerate(subgroups)
        if each.outcome
    ]
    return chart.update_layout(shapes=edges, annotations=verdicts)


def gap_forest(breakdown: Breakdown, place: int) -> go.Figure:
    """The gap, a minus b, of the pair at this place among the verdicts."""
    named: list[tuple[str, Verdict]] = [(ALL_ROWS, breakdown.whole.verdicts[place])]
    named += [(name_of(breakdown, each), each.verdicts[place]) for each in breakdown.subgroups]
    return gaps_by_name(breakdown.whole, named)
