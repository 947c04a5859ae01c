"""Ways to score many values of one parameter from a single fit, with the plain path's results.

A shortcut answers with the class probabilities for each value, or None for a value that it
cannot vouch for, which is then fitted on its own.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from assess_core.stats.results import Floats, Ints

# Given a builder of the model for one value, the values, training rows, their classes, new rows.
Shortcut = Callable[
    [Callable[[int], Any], Sequence[int], Floats, Ints, Floats], list[Floats | None]
]


def by_stages(
    build: Callable[[int], Any], rounds: Sequence[int], x: Floats, y: Ints, new: Floats
) -> list[Floats | None]:
    """A boosted model of few rounds is the start of the one with most."""
    found: dict[int, Floats] = {}
    for done, latest in enumerate(build(max(rounds)).fit(x, y).staged_predict_proba(new), 1):
        if done in rounds:
            found[done] = latest
    # Boosting stops early once nothing is left to correct.
    return [found.get(count, latest) for count in rounds]


def by_neighbours(
    build: Callable[[int], Any], sizes: Sequence[int], x: Floats, y: Ints, new: Floats
) -> list[Floats | None]:
    """The k nearest rows are the first k of one longer search, unless a tie straddles k."""
    searched = min(max(sizes) + 3, len(y))
    model = build(searched)
    if model.weights != "uniform":
        return [None] * len(sizes)
    distances, nearest = model.fit(x, y).kneighbors(new)
    votes = y[nearest][:, None] == model.classes_[:, None]
    # Searches round differently, by a share of the rows' squared lengths.
    squares = distances**2
    tied = np.diff(squares) <= 1e-11 * (squares[:, 1:] + (new**2).sum(1)[:, None])
    # A run of ties does no harm if it is all one class and ends inside the search.
    runs = (
        np.cumsum(np.pad(~tied, ((0, 0), (1, 0))), axis=1)
        + searched * np.arange(len(tied))[:, None]
    )
    harmful = np.zeros(runs.size, dtype=bool)
    harmful[runs[:, 1:][tied & (np.diff(y[nearest]) != 0)]] = True
    harmful[runs[:, -1]] = True
    doubtful = (tied & harmful[runs[:, 1:]]).any(axis=0)
    return [
        votes[..., :k].sum(2) / k if k < searched and not doubtful[k - 1] else None for k in sizes
    ]
