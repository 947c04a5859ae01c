"""A world whose P(X,Y) is known, so that a rule's true error is a plain sum.

X is one of the equally likely cells of a square. Y is 1 inside a circle and 0 outside, except that
noise gives a share of the examples the other class.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from assess_core.experiment.learners.learner import parse_learner
from assess_core.experiment.schemes import HoldOut
from assess_core.findings import wording
from assess_core.findings.calculations import ProportionInterval
from assess_core.stats.results import Bools, Floats, Interval
from assess_core.working.formulas import steps_of
from assess_core.working.steps import Step, frac, num, pct

SIDE, RADIUS, DEEPEST, SAMPLES = 60, 0.36, 14, 60
AXIS = (np.arange(SIDE) + 0.5) / SIDE
CELLS = np.stack(np.meshgrid(AXIS, AXIS), -1).reshape(-1, 2)
INSIDE = np.hypot(*(CELLS - 0.5).T) < RADIUS


@dataclass(frozen=True, eq=False)
class Sample:
    """Its rows are drawn one by one, so the first of them make a random training set."""

    cells: np.ndarray
    y: Bools
    noise: float

    @property
    def training_rows(self) -> int:
        return round(len(self.y) * (1 - HoldOut().test_share))

    @property
    def validation_rows(self) -> int:
        return len(self.y) - self.training_rows


@dataclass(frozen=True, eq=False)
class Hypothesis:
    sample: Sample
    says: Bools  # for each cell

    @property
    def mistakes(self) -> tuple[int, int]:
        """On the training rows, and on the validation rows."""
        wrong, cut = self.says[self.sample.cells] != self.sample.y, self.sample.training_rows
        return int(wrong[:cut].sum()), int(wrong[cut:].sum())

    @property
    def wrong_cells(self) -> int:
        return int((self.says != INSIDE).sum())

    @property
    def errors(self) -> tuple[float, float, float]:
        """Training, validation and true error."""
        (seen, new), off = self.mistakes, self.wrong_cells / len(CELLS)
        true = off * (1 - self.sample.noise) + (1 - off) * self.sample.noise
        return seen / self.sample.training_rows, new / self.sample.validation_rows, true

    @property
    def _wilson(self) -> ProportionInterval:
        return ProportionInterval("wilson", self.mistakes[1], self.sample.validation_rows)

    @property
    def interval(self) -> Interval:
        return self._wilson.interval

    @property
    def answer(self) -> str:
        training, validation, true = map(wording.percent, self.errors)
        return (
            f"This tree is wrong on {training} of its training rows and {validation} of the "
            f"validation rows. Its true error is {true}."
        )

    def steps(self) -> Iterator[Step]:
        sample, (seen, new), cells = self.sample, self.mistakes, len(CELLS)
        yield Step(
            "The sample error is the share of a sample that the rule h gets wrong. On the rows "
            "that trained the rule, it is too low.",
            rf"Err_\text{{train}}(h) = {frac(seen, sample.training_rows)} = {pct(self.errors[0])}",
        )
        yield Step(
            "On rows that the rule never saw, it is a fair estimate, though a noisy one.",
            rf"Err_\text{{val}}(h) = {frac(new, sample.validation_rows)} = {pct(self.errors[1])}",
        )
        yield from steps_of(self._wilson)
        off, on = frac(self.wrong_cells, cells), frac(cells - self.wrong_cells, cells)
        yield Step(
            "The true error adds up the chance of every example that the rule would get wrong. "
            f"The square has {cells:,} equally likely cells. In {self.wrong_cells:,} the tree "
            "disagrees with the circle, and is wrong unless noise flips the class; in the rest "
            "it is wrong only when noise flips it.",
            rf"Err_P(h) = \sum_{{h(x) \ne y}} P(x, y) = {off} \times {num(1 - sample.noise)} + "
            rf"{on} \times {num(sample.noise)} = {pct(self.errors[2])}",
        )


def draw(rows: int, noise: float, rng: np.random.Generator) -> Sample:
    cells = rng.integers(len(CELLS), size=rows)
    return Sample(cells, INSIDE[cells] ^ (rng.random(rows) < noise), noise)


def learn(sample: Sample, depth: int) -> Hypothesis:
    learner, cut = parse_learner(f"tree:max_depth={depth}"), sample.training_rows
    tree = learner.build(learner.candidates[0], 0).fit(CELLS[sample.cells[:cut]], sample.y[:cut])
    return Hypothesis(sample, tree.predict(CELLS))


def by_depth(rows: int, noise: float, seed: int) -> list[Hypothesis]:
    """Trees of depth 1, 2 and so on, from one sample."""
    sample = draw(rows, noise, np.random.default_rng(seed))
    return [learn(sample, depth) for depth in range(1, DEEPEST + 1)]


def over_samples(rows: int, noise: float, depth: int, seed: int) -> Floats:
    """Training, validation and true error (the rows) for each of many fresh samples."""
    rng = np.random.default_rng(seed)
    return np.array([learn(draw(rows, noise, rng), depth).errors for _ in range(SAMPLES)]).T


def many_answer(errors: Floats) -> str:
    training, validation, true = map(wording.percent, errors.mean(1))
    return (
        f"Over {errors.shape[1]} samples the true error averages {true}. Validation error averages "
        f"{validation} but varies more. Training error averages {training}."
    )
