"""Two normal clouds of points, and learners simple enough to train thousands of times at once.

Data has the shape (data sets, rows, columns). The classes alternate down the rows, and the clouds
lie at plus and minus half of `shift`.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from assess_core.cache import cached_property
from assess_core.experiment.schemes import Scheme
from assess_core.experiment.splitting import RowStructure, Split
from assess_core.stats.results import Bools, Floats, Ints


def classes(rows: int) -> Ints:
    return np.arange(rows) % 2


def draw(sets: int, rows: int, shift: Floats, rng: np.random.Generator) -> Floats:
    return rng.standard_normal((sets, rows, len(shift))) + (classes(rows)[:, None] - 0.5) * shift


@dataclass(frozen=True, eq=False)
class Folds:
    """A scheme's splits. Rows are drawn at random, so one design serves every data set."""

    size: int
    splits: Sequence[Split]

    @classmethod
    def of(cls, scheme: Scheme, rows: int, seed: int = 0) -> "Folds":
        return cls(rows, scheme.split(RowStructure(classes(rows)), np.random.RandomState(seed)))

    @cached_property
    def rows(self) -> Ints:
        """For each prediction, as is `split_of`."""
        return np.concatenate([split.validation_rows for split in self.splits])

    @cached_property
    def split_of(self) -> Ints:
        return np.repeat(
            np.arange(len(self.splits)), [len(split.validation_rows) for split in self.splits]
        )

    @cached_property
    def trains(self) -> Bools:
        """Splits by rows."""
        trains = np.zeros((len(self.splits), self.size), dtype=bool)
        for number, split in enumerate(self.splits):
            trains[number, split.training_rows] = True
        return trains

    @property
    def roles(self) -> Ints:
        """Splits by rows: 0 for a row that is not used, 1 if it trains, 2 if it is tested.

        The rows are put in the order in which they are tested, so that each fold is one block.
        """
        roles = self.trains.astype(np.intp)
        roles[self.split_of, self.rows] = 2
        untested = np.setdiff1d(np.arange(self.size), self.rows)
        return roles[:, np.append(untested, self.rows)]

    def errors(self, said: Bools) -> Floats:
        """Data sets by splits."""
        sizes, wrong = np.bincount(self.split_of), said != classes(self.size)[self.rows]
        return np.add.reduceat(wrong, np.cumsum(sizes) - sizes, axis=1, dtype=float) / sizes


def class_means(x: Floats, trains: Bools) -> tuple[Floats, Floats]:
    """For each data set and split: the way from one class mean to the other, and their middle."""
    members = (trains & (classes(x.shape[1]) == label) for label in (0, 1))
    first, second = (each / each.sum(1, keepdims=True) @ x for each in members)
    return second - first, (first + second) / 2


def nearest_mean(x: Floats, design: Folds) -> Bools:
    """The held-out predictions of the rule that picks the class whose mean is nearer."""
    way, middle = class_means(x, design.trains)
    said = [
        np.einsum("erc,ec->er", x[:, split.validation_rows] - middle[:, [number]], way[:, number])
        > 0
        for number, split in enumerate(design.splits)
    ]
    return np.concatenate(said, axis=1)


def nearest_neighbour(x: Floats, design: Folds) -> Bools:
    """The held-out predictions of the rule that copies the nearest training row."""
    x, said = x.astype(np.float32), []
    for split, trains in zip(design.splits, design.trains, strict=True):
        known = x[:, trains].transpose(0, 2, 1)
        closeness = x[:, split.validation_rows] @ known - (known**2).sum(1, keepdims=True) / 2
        said.append(classes(design.size)[trains][closeness.argmax(2)] == 1)
    return np.concatenate(said, axis=1)


def true_error(way: Floats, middle: Floats, shift: Floats, uses: Floats) -> Floats:
    """Of nearest-mean rules, exactly. Each column of `uses` picks the columns of one rule."""
    length = np.sqrt(way**2 @ uses)
    reach, offset = (way * shift / 2) @ uses, (way * middle) @ uses
    return (special.ndtr((offset - reach) / length) + special.ndtr((-offset - reach) / length)) / 2
