"""The situations that the study simulates, and how their data are drawn.

Two learners each see their own block of five features. In a null cell the blocks are
exchangeable and the learners are of one kind, so neither can be the better.
"""

from dataclasses import dataclass
from math import sqrt
from zlib import crc32

import numpy as np
from scipy.special import ndtri

from assess_core.stats.results import Floats, Ints

FEATURES = 5
FEWEST_POSITIVES = 3


def group_codes(rows: int, groups: int, unequal: bool) -> Ints:
    """Each row's group. Unequal sizes are log-normal: of 20, the largest holds a fifth."""
    weights = np.exp(unequal * ndtri((np.arange(groups) + 0.5) / groups))
    ends = np.round(weights.cumsum() / weights.sum() * (rows - groups)).astype(int)
    return np.repeat(np.arange(groups), 1 + np.diff(ends, prepend=0))


@dataclass(frozen=True)
class Cell:
    rows: int
    share: float  # of positives, in the population
    learners: tuple[str, str]
    shifts: tuple[float, float]  # between the classes' means, in each block's features
    group_size: int = 1  # rows of a group share their class and half of their variance
    alike: bool = False  # the blocks are correlated, and have heavy tails
    unseen: bool = False  # it played no part in choosing the defaults
    brief: bool = False  # it runs the default schemes and 10-fold alone

    @property
    def null(self) -> bool:
        return self.learners[0] == self.learners[1] and self.shifts[0] == self.shifts[1]

    @property
    def name(self) -> str:
        shifts = " against ".join(f"{shift:g}" for shift in dict.fromkeys(self.shifts))
        parts = (
            " against ".join(dict.fromkeys(self.learners)),
            f"{self.rows} rows",
            f"{self.share:.0%} positive",
            f"shift {shifts}" if any(self.shifts) else "noise",
            f"groups of {self.group_size}" * (self.group_size > 1),
            "correlated heavy tails" * self.alike,
        )
        return ", ".join(filter(None, parts))

    def rng(self, *stream: int | str) -> np.random.Generator:
        """Random numbers that depend on this cell and the named stream alone."""
        return np.random.default_rng([crc32(str(part).encode()) for part in (self.name, *stream)])

    def positives(self, rng: np.random.Generator) -> int:
        """How many of a data set's groups are positive. It varies, as it does in real samples."""
        while True:
            count = int(rng.binomial(self.rows // self.group_size, self.share))
            if count >= FEWEST_POSITIVES:
                return count

    def features(self, truth: Ints, rng: np.random.Generator) -> Floats:
        """Blocks by rows by features."""
        noise = rng.standard_normal((2, len(truth), FEATURES))
        if self.group_size > 1:
            shared = rng.standard_normal((2, len(truth) // self.group_size, FEATURES))
            noise = (noise + shared.repeat(self.group_size, axis=1)) / sqrt(2)
        if self.alike:
            noise = (noise + rng.standard_normal(noise.shape[1:])) / sqrt(2)
            noise /= np.sqrt(rng.chisquare(4, (len(truth), 1)) / 4)
        return noise + np.multiply.outer(self.shifts, truth - 0.5)[..., None]


MEAN, NEIGHBOUR, TREE = ("nearest mean",) * 2, ("1-NN",) * 2, ("tree",) * 2
NOISE, SIGNAL, STRONG = (0.0, 0.0), (0.7, 0.7), (1.6, 1.6)

CELLS = (
    Cell(60, 0.5, MEAN, NOISE),
    Cell(60, 0.1, MEAN, SIGNAL),
    Cell(200, 0.5, MEAN, STRONG, brief=True),
    Cell(200, 0.1, MEAN, NOISE),
    Cell(1000, 0.5, MEAN, SIGNAL),
    Cell(60, 0.5, NEIGHBOUR, SIGNAL),
    Cell(60, 0.1, NEIGHBOUR, NOISE, brief=True),
    Cell(200, 0.5, NEIGHBOUR, SIGNAL),
    Cell(1000, 0.1, NEIGHBOUR, SIGNAL),
    Cell(60, 0.1, TREE, SIGNAL, brief=True),
    Cell(200, 0.5, TREE, NOISE),
    Cell(200, 0.1, TREE, SIGNAL, brief=True),
    Cell(200, 0.5, NEIGHBOUR, SIGNAL, group_size=5),
    Cell(1000, 0.5, MEAN, NOISE, unseen=True, brief=True),
    Cell(200, 0.1, NEIGHBOUR, SIGNAL, unseen=True),
    Cell(60, 0.5, TREE, SIGNAL, unseen=True),
    Cell(400, 0.1, TREE, NOISE, unseen=True, brief=True),
    Cell(120, 0.3, NEIGHBOUR, SIGNAL, alike=True, unseen=True),
    Cell(120, 0.3, MEAN, SIGNAL, group_size=3, unseen=True, brief=True),
    Cell(120, 0.5, NEIGHBOUR, SIGNAL, group_size=10, unseen=True, brief=True),
    Cell(200, 0.5, TREE, NOISE, group_size=10, unseen=True, brief=True),
    Cell(60, 0.5, NEIGHBOUR, (1.1, 0.5)),
    Cell(200, 0.5, MEAN, (0.9, 0.6)),
    Cell(200, 0.5, NEIGHBOUR, (0.9, 0.6)),
    Cell(200, 0.5, TREE, (0.95, 0.55)),
    Cell(200, 0.1, MEAN, (1.0, 0.55), brief=True),
    Cell(1000, 0.1, NEIGHBOUR, (0.9, 0.6), brief=True),
    Cell(60, 0.5, MEAN, (1.05, 0.45), unseen=True),
    Cell(1000, 0.5, MEAN, (0.82, 0.68), unseen=True, brief=True),
    Cell(200, 0.1, TREE, (1.3, 0.5), unseen=True, brief=True),
    Cell(200, 0.5, (MEAN[0], NEIGHBOUR[0]), SIGNAL, alike=True, unseen=True),
    Cell(200, 0.5, MEAN, (1.2, 0.4), group_size=5, unseen=True, brief=True),
)
