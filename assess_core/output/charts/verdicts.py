"""Charts of comparisons: gaps with their intervals, the matrix of pairs, and mean ranks."""

from collections.abc import Sequence
from dataclasses import replace
from math import ceil

import numpy as np

from assess_core.findings import wording
from assess_core.findings.answer import Answer
from assess_core.findings.findings import Findings
from assess_core.findings.rankings import Rankings
from assess_core.findings.verdicts.verdict import Verdict
from assess_core.output.charts.kinds import (
    ACCENT,
    NARROWEST,
    WARNING,
    Axis,
    Forest,
    HeatMap,
    Look,
    Plot,
    ReferenceLine,
    Series,
    Whisker,
    name_height,
    named_axis,
    room_beside,
    text_width,
)
from assess_core.stats.metric_kinds import Metric

_LOOKS = {
    "decided": Look(ACCENT, size=12),
    "equivalent": Look(ACCENT, "diamond", size=12, hollow=True),
    "undecided": Look(size=12, hollow=True),
}
_SHADES = (Look(WARNING, opacity=0.35), Look(opacity=0.16), Look(ACCENT, opacity=0.45))
# The sign in a cell of the matrix, and its place among the shades.
_CELLS = {"worse": ("▼", 0), "undecided": ("?", 1), "equivalent": ("≈", 1), "better": ("▲", 2)}
_NARROWEST_COLUMN, _WORDED_COLUMN = 20, 58
_RANK_LABEL = 45  # wide, to the left of its point
_MOST_RANK_TICKS = 9


def _whisker(name: str, verdict: Verdict, metric: Metric, sign: int) -> Whisker:
    assert verdict.difference is not None and verdict.interval
    gap, scale = verdict.difference, sign * (100 if metric.percent else 1)
    low, high = sorted((scale * verdict.interval.low, scale * verdict.interval.high))
    state = "decided" if verdict.winner is not None else verdict.outcome
    label = f"{wording.gap_number(metric, sign * gap, signed=True)} {state}"
    within = wording.gap_range(metric, low / abs(scale), high / abs(scale))
    return Whisker(name, scale * gap, low, high, _LOOKS[state], label, verdict.statement, within)


def _gap_forest(answer: Answer, rows: Sequence[Whisker]) -> Forest:
    metric, marks = answer.metric, [ReferenceLine("x", 0, "no gap")]
    scale, unit = (100, " (points)") if metric.percent else (1, "")
    if margin := answer.question.margin:
        marks.append(
            ReferenceLine("x", -scale * margin, to=scale * margin, look=Look(opacity=0.18))
        )
    title = f"Gap in {metric.noun}{unit}, with {wording.level(answer.question.confidence)} interval"
    return Forest(rows, Axis(title), marks)


def gap_forest(answer: Answer, only: str | None = None) -> Forest:
    """Every pair with the higher score first; or just the pairs that one learner is in."""
    rows = []
    for verdict in answer.verdicts:
        if (
            verdict.difference is not None
            and verdict.interval
            and only in (None, verdict.a, verdict.b)
        ):
            sign = -1 if verdict.difference < 0 else 1
            first, second = (verdict.a, verdict.b)[::sign]
            rows.append(_whisker(f"{first}\nminus {second}", verdict, answer.metric, sign))
    return _gap_forest(answer, sorted(rows, key=lambda row: -row.value))


def gaps_by_name(answer: Answer, named: Sequence[tuple[str, Verdict]]) -> Forest:
    """One pair's gap, a minus b, in several settings."""
    rows = [_whisker(name, v, answer.metric, 1) for name, v in named if v.interval]
    return _gap_forest(answer, rows)


def shuffle_forest(findings: Findings, by_seed: Sequence[tuple[int | None, Verdict]]) -> Forest:
    """One pair's gap, a minus b, under each seed."""
    return gaps_by_name(findings, [(f"Seed {seed}", verdict) for seed, verdict in by_seed])


def _standing(name: str, verdict: Verdict) -> str:
    if verdict.winner is not None:
        return "better" if verdict.winner == name else "worse"
    return "equivalent" if verdict.outcome == "equivalent" else "undecided"


def verdict_matrix(answer: Answer) -> Plot:
    """Read along a row: how that learner does against each column.

    Where the names would not fit over the columns, the rows are numbered and the columns repeat
    the numbers.
    """
    names, size = answer.ranking, len(answer.ranking)
    columns, rows = named_axis(names, 9), named_axis(names, 14, down=True)
    if max(map(text_width, columns.names)) > room_beside(rows) / size:
        numbers = [str(place + 1) for place in range(size)]
        numbered = [f"{number}.\u00a0{name}" for number, name in zip(numbers, names, strict=True)]
        columns, rows = named_axis(numbers), named_axis(numbered, 22, down=True)
    worded = room_beside(rows) / size >= _WORDED_COLUMN
    shades, labels, hover = np.full((size, size), np.nan), {}, {}
    for verdict in answer.verdicts:
        if verdict.difference is None:
            continue
        for row, column in ((verdict.a, verdict.b), (verdict.b, verdict.a)):
            cell, word = (names.index(row), names.index(column)), _standing(row, verdict)
            sign, shades[cell] = _CELLS[word]
            labels[cell] = f"{sign}\n{word}" if worded else sign
            hover[cell] = verdict.statement
    grid = HeatMap(
        shades, _SHADES, gaps=(3, 3), labels=labels, label_size=12 if worded else 15, hover=hover
    )
    signs = [f"{sign}\u00a0{word}" for word, (sign, _) in _CELLS.items() if sign in labels.values()]
    columns = replace(columns, title="\u2003 ".join(reversed(signs)), on_top=True)
    height = 120 + size * max(62 if worded else 42, name_height(rows))
    lacking = _NARROWEST_COLUMN * size - room_beside(rows)
    least_width = int(NARROWEST + lacking) if lacking > 0 else 0
    return Plot(columns, rows, [grid], height, least_width=least_width)


def critical_difference_chart(rankings: Rankings) -> Plot:
    """Mean ranks, the best on the left. A bar joins learners within the critical difference."""
    names, critical = list(rankings.mean_ranks), rankings.critical_difference
    rows, marks = named_axis(names), []
    row = max(42, name_height(rows))
    step = 19 / row  # from one bar to the next
    top = -0.6 - step * len(rankings.cliques)
    for place, (name, rank) in enumerate(rankings.mean_ranks.items()):
        look, label = Look.at(rankings.learners.index(name)), f"{rank:.2f} "
        marks += [
            Series([rank, rank], [place, top + 0.4 * step], Look(look.colour, width=1.5)),
            Series([rank], [place], look, style="points", labels=[label], label_side="left"),
        ]
    for place, (first, last) in enumerate(rankings.cliques):
        marks.append(
            Series([first - 0.04, last + 0.04], [-0.6 - step * (place + 0.2)] * 2, Look(width=6))
        )
    room, best = room_beside(rows), min(rankings.mean_ranks.values())
    label = f"critical difference {critical:.2f}"
    if text_width(label) > room:
        label = label.replace(" ", "\n", 1)
    marks += [
        Series([1], [top - 0.7 * step], style="labels", x_interval=([1], [1 + critical])),
        Series([1], [top - step], style="labels", labels=[label], label_side="top right"),
    ]
    last = max(len(names), 1 + critical) + 0.3
    first = min(0.4, best - (last - best) * _RANK_LABEL / (room - _RANK_LABEL))
    every = 1 if len(names) <= _MOST_RANK_TICKS else 5 * ceil(len(names) / 30)
    ticks = sorted({1, *range(every, len(names) + 1, every)})
    return Plot(
        Axis("Mean rank (1 is best)", limits=(first, last), ticks=ticks),
        replace(rows, limits=(len(names) - 0.5, top - 2.5 * step)),
        marks,
        height=int(130 + row * (len(names) - top)),
    )
