"""Weighted kappa on skewed grades: `python -m benchmarks.ordered_classes [TRIALS]`.

It measures how often the 95% interval holds the true value, how often one of two equal judges is
declared better, and how often columns with bland names are read as grades.
"""

import sys
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.optimize import brentq

import assess_core as ac
from assess_core.experiment.evaluation import Evaluation, LearnerResult
from assess_core.findings.findings import Findings
from assess_core.stats.results import Floats

SIZES = (30, 100, 200, 500)
SHARES = {
    "1-5": np.array([4, 6, 15, 30, 45]) / 100,
    "1-5, 70% fives": np.array([2, 3, 5, 20, 70]) / 100,
    "0-10": np.array([1, 1, 1, 2, 3, 5, 10, 20, 27, 20, 10]) / 100,
}
# Given the number of grades and a rate of slips: each answer's chance, for each true grade.
Judge = Callable[[int, float], Floats]


def near(grades: int, rate: float) -> Floats:
    table = rate / 2 * (np.eye(grades, k=1) + np.eye(grades, k=-1))
    return table + np.diag(1 - table.sum(1))


def guessing(grades: int, rate: float) -> Floats:
    return (1 - rate) * np.eye(grades) + rate / grades


def far(grades: int, rate: float) -> Floats:
    same = np.eye(grades)
    return (1 - rate) * same + rate * same[np.where(np.arange(grades) < grades / 2, -1, 0)]


def true_kappa(shares: Floats, answers: Floats) -> float:
    table, steps = shares[:, None] * answers, np.arange(len(shares))
    weights = np.subtract.outer(steps, steps) ** 2
    return float(1 - (weights * table).sum() / (shares @ weights @ table.sum(0)))


def matched(judge: Judge, shares: Floats, other: Floats) -> Floats:
    """A judge of this kind with the same true weighted kappa as the other."""

    def gap(rate: float) -> float:
        return true_kappa(shares, judge(len(shares), rate)) - true_kappa(shares, other)

    return judge(len(shares), brentq(gap, 0, 1))


def simulated(
    shares: Floats, judges: tuple[Floats, ...], rows: int, trials: int
) -> list[Evaluation]:
    rng, grades = np.random.default_rng([rows, len(shares)]), np.arange(rows) % len(shares)
    grades += len(shares) == 5  # five grades start at 1
    frame = pd.DataFrame({"truth": grades, "a": np.append(grades[1], grades[1:])})
    blank = ac.from_predictions(frame, "truth", ["a"])

    def one() -> Evaluation:
        truth = rng.choice(len(shares), rows, p=shares)
        said = (rng.multinomial(1, each[truth]).argmax(1) for each in judges)
        return replace(blank, truth=truth, learners=tuple(map(LearnerResult, "ab", said)))

    return [one() for _ in range(trials)]


def rates(shares: Floats, a: Floats, b: Floats, rows: int, trials: int) -> list[float]:
    """Of intervals that hold each judge's true value, and of verdicts with a winner."""
    values, seen = {"a": true_kappa(shares, a), "b": true_kappa(shares, b)}, []
    for result in simulated(shares, (a, b), rows, trials):
        found = ac.summarize(result, metric="weighted_kappa")
        assert isinstance(found, Findings)
        held = [found.score(name).holds(value) for name, value in values.items()]
        seen.append([*held, bool(found.verdicts[0].winner)])
    return list(100 * np.mean(seen, 0))


def read_as_grades(shares: Floats, judges: tuple[Floats, ...], rows: int, trials: int) -> float:
    results = simulated(shares, judges, rows, trials)
    return 100 * float(np.mean([ac.summarize(e).metric.key == "weighted_kappa" for e in results]))


def main(trials: int) -> None:
    sizes = " | ".join(f"{rows} rows" for rows in SIZES)
    print(f"Coverage of a / of b / winners, in %\n| Grades | a, b | {sizes} |")
    for name, shares in SHARES.items():
        close, sloppy = near(len(shares), 0.5), guessing(len(shares), 0.3)
        slipping = near(len(shares), 0.3) @ guessing(len(shares), 0.015)
        for kinds, pair in {
            "near, near": (close, close),
            "guessing, guessing": (sloppy, sloppy),
            "near, far": (close, matched(far, shares, close)),
            "near, near with rare guesses": (matched(near, shares, slipping), slipping),
            "near, near (worse)": (near(len(shares), 0.3), near(len(shares), 0.6)),
            "near, guessing (worse)": (close, sloppy),
        }.items():
            found = (rates(shares, *pair, rows, trials) for rows in SIZES)
            cells = " | ".join(" / ".join(f"{rate:.1f}" for rate in each) for each in found)
            print(f"| {name} | {kinds} | {cells} |", flush=True)
    print(f"Read as grades, in %\n| Classes | a, b | {sizes} |")
    for name, shares in (SHARES | {"5 even": np.full(5, 0.2), "10 even": np.full(10, 0.1)}).items():
        size = len(shares)
        for kinds, pair in {
            "near, far": (near(size, 0.5), far(size, 0.15)),
            "codes, any error alike": (guessing(size, 0.3),) * 2,
            "codes, errors by class size": (0.7 * np.eye(size) + 0.3 * shares,) * 2,
        }.items():
            cells = " | ".join(f"{read_as_grades(shares, pair, n, trials):.1f}" for n in SIZES)
            print(f"| {name} | {kinds} | {cells} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100)
