"""AdaBoost round by round, with the learner that real experiments use."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from math import exp
from typing import Any

import numpy as np

from assess_core.data.reading.bundled import load_bundled
from assess_core.data.roles import Dataset
from assess_core.data.training.dataset import make_dataset
from assess_core.experiment.learners.learner import parse_learner
from assess_core.experiment.schemes import HoldOut
from assess_core.experiment.splitting import RowStructure
from assess_core.findings import wording
from assess_core.findings.calculations import ProportionInterval
from assess_core.lessons import textbook
from assess_core.stats.results import Floats, Ints
from assess_core.working.formulas import steps_of
from assess_core.working.steps import Step, frac, num

MOST_ROUNDS, _SIDE = 100, 70
# The pair of columns that each data set opens with.
PLANES = {"ionosphere": ("a03", "a04"), "iris": ("petallength", "petalwidth")}


@cache
def dataset(key: str) -> Dataset:
    return make_dataset(load_bundled(key))


def columns(key: str) -> list[str]:
    return list(dataset(key).features)


def specs(rounds: int) -> list[str]:
    """The learners of the real experiment."""
    return [f"adaboost:n_estimators={rounds}", "stump", "tree"]


def _split(key: str, seed: int) -> tuple[Ints, Ints]:
    truth = dataset(key).truth
    split = HoldOut().split(RowStructure(truth), np.random.RandomState(seed))[0]
    return split.training_rows, split.validation_rows


def _boosted(x: Floats, y: Ints, seed: int) -> Any:
    learner = parse_learner(specs(MOST_ROUNDS)[0])
    return learner.build(learner.candidates[0], seed).fit(x, y)


def _by_round(model: Any, x: Floats) -> Ints:
    """Rounds by rows. Boosting stops once no stump helps, and later rounds repeat the last."""
    said = np.array(list(model.staged_predict(x)), dtype=np.int8)
    return np.pad(said, ((0, MOST_ROUNDS - len(said)), (0, 0)), "edge")


def all_column_errors(key: str, seed: int) -> Floats:
    """Training and validation error by round, with every column to choose from."""
    x, y, (train, test) = (
        dataset(key).features.to_numpy(float),
        dataset(key).truth,
        _split(key, seed),
    )
    wrong = _by_round(_boosted(x[train], y[train], seed), x) != y
    return np.array([wrong[:, train].mean(1), wrong[:, test].mean(1)])


@dataclass(frozen=True, eq=False)
class Lab:
    """A model of two columns, so that its boundary can be drawn."""

    names: tuple[str, str]
    classes: tuple[str, ...]
    points: Floats  # the training rows
    truth: Ints
    axes: Floats  # of the map
    maps: Ints  # by round, as are the next
    errors: Floats  # training, then validation
    weights: Floats  # of the training rows, after that round
    stump_errors: Floats  # for the rounds that were done, as are the next two
    votes: Floats
    questions: tuple[str, ...]
    validation_rows: int

    def answer(self, rounds: int, all_columns: Floats) -> str:
        training, validation = map(wording.percent, self.errors[:, rounds - 1])
        return (
            f"After {wording.counted(rounds, 'round')} on these two columns, training error is "
            f"{training} and validation error {validation}. With all columns, validation error is "
            f"{wording.percent(all_columns[1, rounds - 1])}."
        )

    def steps(self, rounds: int) -> Iterator[Step]:
        done = min(rounds, len(self.votes))
        if done < rounds:
            yield Step(f"Boosting stopped after round {done}, as no further stump could help.")
        error, vote, others = (
            self.stump_errors[done - 1],
            self.votes[done - 1],
            len(self.classes) - 1,
        )
        yield Step(
            f"Round {done} adds a stump fitted to the weighted rows. It asks "
            f"“{self.questions[done - 1]}”, and the rows that it gets wrong hold this share of "
            "the weight.",
            rf"\varepsilon = {num(error, 6)}",
        )
        if error > 0:
            right = num(1 - error, 6)
            if others > 1:
                right = rf"{others} \times {right}"
            odds = frac(right, num(error, 6))
            yield Step(
                "The smaller that error, the larger the stump's vote. K is the number of classes, "
                "so any stump that beats guessing gets a vote.",
                r"\alpha = \ln\frac{(K-1)(1-\varepsilon)}{\varepsilon} = "
                rf"\ln{odds} = {num(vote)}",
            )
            yield Step(
                "Each row that it gets wrong has its weight multiplied by this, and all weights "
                "are scaled to add up to 1 again. So the next stump concentrates on those rows.",
                rf"e^\alpha = {num(exp(vote))}",
            )
        wrong = round(self.errors[1, rounds - 1] * self.validation_rows)
        yield Step(
            "All the stumps so far vote, and the class with the most weight wins. On the "
            "validation rows:",
            textbook.error_rate_step(wrong, self.validation_rows).formula,
        )
        yield from steps_of(ProportionInterval("wilson", wrong, self.validation_rows))


def _question(stump: Any, names: tuple[str, str]) -> str:
    column, threshold = stump.column, stump.threshold
    return (
        f"is {names[column]} above {threshold:.3g}?".replace(" -", " −")
        if column >= 0
        else "nothing"
    )


def boost(key: str, across: str, up: str, seed: int) -> Lab:
    data, (train, test) = dataset(key), _split(key, seed)
    x, y = data.features[[across, up]].to_numpy(float), data.truth
    model = _boosted(x[train], y[train], seed)
    room = np.ptp(x, axis=0) * 0.06
    axes = np.linspace(x.min(0) - room, x.max(0) + room, _SIDE).T
    said = _by_round(model, np.vstack([x, np.stack(np.meshgrid(*axes), -1).reshape(-1, 2)]))
    wrong, done = said[:, : len(x)] != y, len(model.stumps)
    missed = np.array([stump.predict(x[train]) != y[train] for stump in model.stumps])
    weights = np.exp(np.cumsum(missed * np.c_[model.votes], axis=0))
    weights /= weights.sum(1, keepdims=True)
    return Lab(
        (across, up),
        data.classes,
        x[train],
        y[train],
        axes,
        said[:, len(x) :].reshape(-1, _SIDE, _SIDE),
        np.array([wrong[:, train].mean(1), wrong[:, test].mean(1)]),
        np.pad(weights, ((0, MOST_ROUNDS - done), (0, 0)), "edge"),
        np.array(model.errors),
        np.array(model.votes),
        tuple(_question(stump, (across, up)) for stump in model.stumps),
        len(test),
    )
