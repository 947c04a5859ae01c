"""Charts of the winner's curse."""

from dataclasses import replace

import numpy as np

from assess_core.findings import wording
from assess_core.lessons.charts import (
    BLUE,
    GREEN,
    HEIGHT,
    TRUE,
    count_axis,
    percent_axis,
    strips,
)
from assess_core.lessons.winners_curse import MEAN_ACCURACY, Contests
from assess_core.output.charts.kinds import (
    WARNING,
    Bars,
    Look,
    Mark,
    Plot,
    Series,
    Side,
    named_axis,
)
from assess_core.stats.results import Floats

_STAGES = ("True\naccuracy", "Test set", "Fresh\ntest set")
# On a phone the controls cover the axis, so the winner's labels repeat its names.
_LABELS: dict[str, Side] = {"True\n": "left", "Test ": "top", "Fresh\n": "bottom right"}
_WINNER = Look(WARNING, "star", size=16, width=4)


def _limits(scores: Floats, least: float) -> tuple[float, float]:
    """Never zoomed in further than `least`, so that luck is seen to shrink as rows are added."""
    low, high = min(scores.min(), MEAN_ACCURACY - least), max(scores.max(), MEAN_ACCURACY + least)
    room = 0.08 * (high - low)
    return low - room, high + room


def paths(contest: Contests) -> Plot:
    """A line for each entry of the first contest, from its truth through its two scores."""
    scores = np.column_stack([contest.truth, contest.test[0], contest.fresh[0]])
    winner, x = contest.winners[0], np.arange(3)
    best_lost = winner > 0 and not contest.all_equal
    others = np.delete(scores, [winner, 0] if best_lost else [winner], axis=0)
    marks: list[Mark] = []
    if len(others):
        broken = np.column_stack([others, np.full(len(others), np.nan)]).ravel()
        faint = Look(opacity=0.4, size=6, width=1)
        across = np.tile([*x, np.nan], len(others))
        marks.append(Series(across, broken, faint, style="line and points"))
    if best_lost:
        marks.append(
            Series(x, scores[0], replace(TRUE, dash="dash"), "Truly best", "line and points")
        )
    title = "Winner" if best_lost or contest.all_equal else "Winner and truly best"
    marks.append(Series(x, scores[winner], _WINNER, title, "line and points"))
    for place, (name, side) in enumerate(_LABELS.items()):
        score = contest.means[place]
        if side == "top" and score > 0.98:  # the axis ends here, and the legend is above it
            side = "left"
        # An unseen marker keeps the label clear of the star.
        clear, label = replace(_WINNER, opacity=0), name + wording.percent(score)
        marks.append(Series([place], [score], clear, "", "points", labels=[label], label_side=side))
    stages = replace(named_axis(_STAGES), limits=(-0.8, 2.6))
    return Plot(stages, percent_axis("Accuracy", _limits(scores, 0.06)), marks, HEIGHT)


def winners_scores(contests: Contests) -> Plot:
    scores = contests.of_winners
    named = dict(zip(_STAGES, scores, strict=True))
    plot = strips(named, [TRUE, Look(WARNING), Look(BLUE)], "")
    title = "The winner's accuracy\n(thicker means more contests)"
    return replace(plot, x=percent_axis(title, _limits(scores, 0.04)))


def who_wins(contests: Contests) -> Plot:
    shares = contests.wins / len(contests.winners)
    places, grey = np.arange(1, len(shares) + 1), Look(opacity=0.55)
    if contests.all_equal:
        title, marks = "Entry", [Bars(places, shares, grey, "All equally good")]
    else:
        title = "Entry, from truly best to worst"
        marks = [
            Bars(places[:1], shares[:1], Look(GREEN), f"Truly best: {wording.chance(shares[0])}"),
            Bars(places[1:], shares[1:], grey, "Others"),
        ]
    y_axis = percent_axis("Contests won", (0, max(1.1 * shares.max(), 0.1)))
    return Plot(count_axis(title, 1, len(shares)), y_axis, marks, HEIGHT)
