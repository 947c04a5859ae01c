"""The order of a marker's values, on which its cut-offs are chosen.

A choice that uses only the order calls the same rows on the values, their logarithms or their
ranks. So a study that holds ranks gives the verdicts of the one that holds the values.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from assess_core.cache import cached_property
from assess_core.experiment.evaluation import LearnerResult
from assess_core.stats.results import Floats


class Scale:
    """Scores as they stand."""

    def steps(self, scores: ArrayLike) -> Floats:
        return np.asarray(scores, float)

    def threshold(self, steps: ArrayLike) -> Floats:
        return np.asarray(steps, float)


@dataclass(frozen=True, eq=False)
class Ladder(Scale):
    levels: Floats  # the different scores, from the lowest up

    def steps(self, scores: ArrayLike) -> Floats:
        """How many levels lie below each score."""
        return np.asarray(np.searchsorted(self.levels, scores), float)

    @cached_property
    def _between(self) -> Floats:
        """Half-way between neighbouring levels, and a little beyond each end."""
        levels, gaps = self.levels, np.diff(self.levels) if len(self.levels) > 1 else np.ones(1)
        below, above = (min(gaps[end], abs(levels[end]) or np.inf) for end in (0, -1))
        edges = np.nan_to_num(np.r_[levels[0] - below, levels, levels[-1] + above])
        middles = edges[:-1] / 2 + edges[1:] / 2
        return np.where(middles > edges[:-1], middles, edges[1:])

    def threshold(self, steps: ArrayLike) -> Floats:
        """The score that calls the levels from this step up. It is no row's own."""
        return self._between[np.clip(np.ceil(steps), 0, len(self.levels)).astype(np.intp)]


def ladder_of(learner: LearnerResult, position: int) -> Ladder:
    """Of the scores for one class, those of the training rows among them."""
    held = (each for each in (learner.scores, learner.training_scores) if each is not None)
    return Ladder(np.unique(np.concatenate([s if s.ndim == 1 else s[:, position] for s in held])))
