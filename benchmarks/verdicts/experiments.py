"""Simulated evaluations: Assess draws the splits, and the light learners fill in predictions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from numpy.random import RandomState

from assess_core.cache import cached_property
from assess_core.experiment.evaluation import Evaluation, LearnerResult
from assess_core.experiment.recipes import Recipe
from assess_core.experiment.schemes import Scheme, SeparateTest
from assess_core.experiment.splitting import RowStructure
from assess_core.stats.results import Bools, Floats, Ints
from benchmarks.verdicts.cells import Cell
from benchmarks.verdicts.learners import LEARNERS

TRAINED_PAIRS = 20
POPULATION = 6000


class Simulated(Recipe):
    """The study trains the learners itself, as Assess would."""

    @property
    def trained(self) -> bool:
        return True


@lru_cache(maxsize=256)
def _structure(rows: int, group_size: int, positives: int) -> RowStructure:
    """Features are drawn afresh, so data sets with as many positives can share their splits."""
    labels = RandomState(positives).permutation(rows // group_size) < positives
    clusters = np.arange(rows) // group_size if group_size > 1 else None
    return RowStructure(labels.repeat(group_size).astype(np.intp), clusters)


@lru_cache(maxsize=1024)
def _blank(rows: int, group_size: int, positives: int, scheme: Scheme) -> tuple[Evaluation, Bools]:
    """An evaluation that has no learners yet, and the training rows of each of its splits."""
    structure = _structure(rows, group_size, positives)
    if isinstance(scheme, SeparateTest):  # the models are trained apart, so all rows validate
        structure = replace(structure, test_start=0)
    splits = scheme.split(structure, RandomState(positives))
    train = np.zeros((len(splits), rows), bool)
    for mask, split in zip(train, splits, strict=True):
        mask[split.training_rows] = True
    blank = Evaluation(
        name="simulated",
        target="class",
        classes=("no", "yes"),
        positive="yes",
        design=scheme.design,
        description=scheme.describe(),
        truth=structure.truth,
        row_numbers=np.arange(rows),
        rows=np.concatenate([split.validation_rows for split in splits]),
        split_of=np.repeat(
            np.arange(len(splits)), [len(split.validation_rows) for split in splits]
        ),
        repeat_of=np.array([split.repeat for split in splits]),
        training_sizes=train.sum(1, dtype=float),
        learners=(),
        clusters=structure.clusters,
        recipe=Simulated(),
    )
    return blank, train


def blank_of(cell: Cell, positives: int, scheme: Scheme) -> tuple[Evaluation, Bools]:
    return _blank(cell.rows, cell.group_size, positives, scheme)


def filled(blank: Evaluation, scores: Sequence[Floats] | Floats) -> Evaluation:
    results = (
        LearnerResult(name, (each > 0.5).astype(np.intp), each)
        for name, each in zip("ab", scores, strict=True)
    )
    return replace(blank, learners=tuple(results))


def resampled(cell: Cell, schemes: Sequence[Scheme], rng: np.random.Generator) -> list[Evaluation]:
    """One new data set under each scheme, with both learners trained on every split."""
    positives = cell.positives(rng)
    blanks, masks = zip(*(blank_of(cell, positives, scheme) for scheme in schemes), strict=True)
    firsts = np.cumsum([0, *map(len, masks)])
    split_of = np.concatenate([b.split_of + at for b, at in zip(blanks, firsts, strict=False)])
    rows, train, truth = np.concatenate([b.rows for b in blanks]), np.vstack(masks), blanks[0].truth
    blocks = zip(cell.learners, cell.features(truth, rng), strict=True)
    scores = np.array([LEARNERS[name](x, truth, train, split_of, rows) for name, x in blocks])
    parts = np.split(scores, np.cumsum([len(b.rows) for b in blanks])[:-1], axis=1)
    return [filled(blank, part) for blank, part in zip(blanks, parts, strict=True)]


def on_new_rows(
    cell: Cell, truth: Ints, train: Bools, size: int, rng: np.random.Generator
) -> tuple[Ints, Floats]:
    """New rows with the population's class shares, and their scores: learners by splits by rows.

    In a null cell the second learner is the first one's model, shown the other block.
    """
    fresh = (np.arange(size) < round(cell.share * size)).astype(np.intp)
    both = np.append(truth, fresh)
    blocks = cell.features(both, rng)
    if cell.null:
        blocks[1, : len(truth)] = blocks[0, : len(truth)]
    split_of, rows = np.divmod(np.arange(len(train) * size), size)
    wanted = np.pad(train, ((0, 0), (0, size))), split_of, rows + len(truth)
    scores = [LEARNERS[n](x, both, *wanted) for n, x in zip(cell.learners, blocks, strict=True)]
    return fresh, np.reshape(scores, (2, len(train), size))


@dataclass(frozen=True, eq=False)
class TrainedPair:
    """Two trained models with their scores on a whole population, from which samples are drawn."""

    cell: Cell
    truth: Ints
    scores: Floats  # models by rows

    @cached_property
    def _first_rows(self) -> list[Ints]:
        """Of the groups of each class."""
        size = self.cell.group_size
        return [np.flatnonzero(self.truth[::size] == label) * size for label in (0, 1)]

    def sample(self, truth: Ints, rng: np.random.Generator) -> Floats:
        size = self.cell.group_size
        drawn = [rng.choice(firsts, len(truth) // size) for firsts in self._first_rows]
        return self.scores[:, np.add.outer(np.choose(truth[::size], drawn), range(size)).ravel()]


@lru_cache(maxsize=TRAINED_PAIRS)
def trained_pair(cell: Cell, seed: int, number: int) -> TrainedPair:
    rng = cell.rng(seed, "trained", number)
    truth = _structure(cell.rows, cell.group_size, cell.positives(rng)).truth
    fresh, scores = on_new_rows(cell, truth, np.ones((1, cell.rows), bool), POPULATION, rng)
    scores = scores[:, 0]
    if cell.null:  # every row also occurs with the models swapped, so they are exactly as good
        fresh, scores = np.tile(fresh, 2), np.hstack([scores, scores[::-1]])
    return TrainedPair(cell, fresh, scores)


def validated(pair: TrainedPair, scheme: Scheme, rng: np.random.Generator) -> Evaluation:
    """The two models on one new validation sample."""
    blank = blank_of(pair.cell, pair.cell.positives(rng), scheme)[0]
    return filled(blank, pair.sample(blank.truth, rng)[:, blank.rows])


def alone(evaluation: Evaluation, learner: int) -> Evaluation:
    return replace(evaluation, learners=(evaluation.learners[learner],))
