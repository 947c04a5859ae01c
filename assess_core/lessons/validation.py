"""Hold-out, k-fold and leave-one-out: the variance of each, and the optimism of tuning."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from assess_core.experiment.schemes import HoldOut, KFold, LeaveOneOut, Scheme
from assess_core.findings import wording
from assess_core.lessons import clouds
from assess_core.lessons.clouds import Folds
from assess_core.stats.metrics import METRICS
from assess_core.stats.results import Floats
from assess_core.working.steps import Step, frac, mean_of, num, pct

SCHEME_NAMES = {"holdout": "Hold-out", "kfold": "k-fold", "loo": "Leave-one-out"}
SETS, TUNING_SETS, MOST_SETTINGS = 800, 600, 100
_SHIFT = np.full(8, 0.55)
_TUNING_SHIFT = np.linspace(0.25, 0.65, 16)


def scheme_of(key: str, folds: int, test_share: float) -> Scheme:
    return {"holdout": HoldOut(test_share), "kfold": KFold(folds), "loo": LeaveOneOut()}[key]


def _points(share: float) -> str:
    return wording.gap(METRICS["error"], share)


@dataclass(frozen=True, eq=False)
class Walkthrough:
    """One scheme on one small data set."""

    design: Folds
    errors: Floats  # of each split

    @property
    def answer(self) -> str:
        splits, tested = len(self.errors), len(self.design.rows)
        estimate = f"The estimated error is {wording.percent(self.errors.mean())}."
        if splits == 1:
            return (
                f"One rule is trained on {self.design.size - tested} rows and tested on the other "
                f"{tested}. {estimate}"
            )
        return (
            f"{splits} rules are trained, and each of the {tested} rows is tested once, by the "
            f"rule that never saw it. {estimate}"
        )

    def steps(self) -> Iterator[Step]:
        tested = len(self.design.splits[0].validation_rows)
        yield Step(
            "In the first split, a rule learns from the training rows alone. Count its errors on "
            "the others.",
            f"Err_1 = {frac(round(self.errors[0] * tested), tested)} = {pct(self.errors[0])}",
        )
        if len(self.errors) > 1:
            yield Step(
                "Do so for every split and take the mean. It estimates how well the learning "
                "algorithm does with this much data, not how good any one rule is.",
                rf"\frac{{1}}{{k}} \sum_i Err_i = {mean_of(self.errors)} "
                f"= {pct(self.errors.mean())}",
            )


def walk_through(scheme: Scheme, rows: int, seed: int) -> Walkthrough:
    design, x = (
        Folds.of(scheme, rows, seed),
        clouds.draw(1, rows, _SHIFT, np.random.default_rng(seed)),
    )
    return Walkthrough(design, design.errors(clouds.nearest_mean(x, design))[0])


@dataclass(frozen=True, eq=False)
class SchemeSpread:
    """Each scheme's estimate on many data sets, beside the true error of training on all rows."""

    estimates: dict[str, Floats]
    truth: Floats

    @property
    def answer(self) -> str:
        held, folded, single = (each.std(ddof=1) for each in self.estimates.values())
        folds = list(self.estimates)[1]
        return (
            f"From one data set to the next, the hold-out estimate typically varies by "
            f"{_points(held)}, {folds} by {_points(folded)} and leave-one-out by {_points(single)}."
        )

    def steps(self) -> Iterator[Step]:
        truth = float(self.truth.mean())
        for name, each in self.estimates.items():
            yield Step(
                f"{name}: its bias is the mean estimate minus the mean true error of a rule "
                "trained on all rows. Its spread is the standard deviation of the estimates.",
                rf"\text{{bias}} = {num(each.mean())} - {num(truth)} = {each.mean() - truth:.4f},"
                rf"\qquad \text{{spread}} = {num(each.std(ddof=1), 3)}",
            )


def spread(rows: int, folds: int, test_share: float, seed: int) -> SchemeSpread:
    x, estimates = clouds.draw(SETS, rows, _SHIFT, np.random.default_rng(seed)), {}
    for key, name in (SCHEME_NAMES | {"kfold": f"{folds}-fold"}).items():
        design = Folds.of(scheme_of(key, folds, test_share), rows)
        estimates[name] = design.errors(clouds.nearest_mean(x, design)).mean(1)
    whole = clouds.class_means(x, np.ones((1, rows), dtype=bool))
    return SchemeSpread(
        estimates, clouds.true_error(*whole, _SHIFT, np.ones((len(_SHIFT), 1))).ravel()
    )


@dataclass(frozen=True, eq=False)
class Optimism:
    """The winner's mean errors, when 1, 2 and so on settings compete on one validation set."""

    validation: Floats
    true: Floats
    retrained: Floats

    def at(self, settings: int) -> tuple[float, float, float]:
        place = settings - 1
        return float(self.validation[place]), float(self.true[place]), float(self.retrained[place])

    def answer(self, settings: int) -> str:
        seen, true, retrained = map(wording.percent, self.at(settings))
        who = "A setting fixed beforehand" if settings == 1 else f"The best of {settings} settings"
        return (
            f"{who} shows {seen} on the validation set, and its true error is {true}. Retraining "
            f"it on all rows makes that {retrained}."
        )

    def steps(self, settings: int) -> Iterator[Step]:
        seen, true, retrained = self.at(settings)
        yield Step(
            "A setting wins partly by being good and partly by chance on these rows. That part "
            f"does not carry over. On average over {TUNING_SETS} data sets:",
            rf"\text{{optimism}} = Err_P - Err_\text{{val}} = {num(true)} - {num(seen)} "
            f"= {true - seen:.4f}",
        )
        yield Step(
            "Retraining gives the winner the validation rows to learn from as well. That usually "
            "helps, but no rows are then left to measure the new rule.",
            rf"\text{{gain}} = {num(true)} - {num(retrained)} = {true - retrained:.4f}",
        )


def optimism(rows: int, test_share: float, seed: int) -> Optimism:
    """A setting is a choice of half of the columns for the nearest-mean rule."""
    rng, columns = np.random.default_rng(seed), len(_TUNING_SHIFT)
    x, design = (
        clouds.draw(TUNING_SETS, rows, _TUNING_SHIFT, rng),
        Folds.of(HoldOut(test_share), rows),
    )
    halves = np.broadcast_to(clouds.classes(columns)[:, None], (len(x), columns, MOST_SETTINGS))
    uses = rng.permuted(halves, axis=1).astype(float)
    way, middle = clouds.class_means(x, design.trains)
    said = ((x[:, design.rows] - middle) * way) @ uses > 0
    seen = (said != clouds.classes(rows)[design.rows, None]).mean(1)
    improved = np.diff(np.minimum.accumulate(seen, axis=1), prepend=2) < 0
    winner = np.maximum.accumulate(improved * np.arange(MOST_SETTINGS), axis=1)
    true, retrained = (
        clouds.true_error(*means, _TUNING_SHIFT, uses)[:, 0]
        for means in ((way, middle), clouds.class_means(x, np.ones((1, rows), dtype=bool)))
    )
    return Optimism(*(np.take_along_axis(e, winner, 1).mean(0) for e in (seen, true, retrained)))
