"""How often subgroups that do not differ are said to: `python -m benchmarks.subgroups`.

Two equally good models of the verdict study are scored on rows that are dealt into subgroups at
random. In the last row of each design, one model is really worse in one subgroup.
"""

import sys
from dataclasses import replace

import numpy as np
import pandas as pd

from assess_core import KFold, summarize
from assess_core.experiment.evaluation import Evaluation
from assess_core.experiment.schemes import SeparateTest
from benchmarks.verdicts import experiments
from benchmarks.verdicts.cells import MEAN, NEIGHBOUR, SIGNAL, Cell

METRICS = ("accuracy", "auc", "recall")
SIZES = ((20,) * 8, (240, 40, 20), (150, 150))
DESIGNS = {"one sample": None, "10-fold": KFold(10), "5-fold, 5 repeats": KFold(5, 5)}


def simulated(design: str, sizes: tuple[int, ...], trial: int, *, harm: bool) -> Evaluation:
    """One-sample trials use the nearest mean, and folds the unsteady nearest neighbour."""
    scheme = DESIGNS[design]
    cell = Cell(sum(sizes), 0.4, NEIGHBOUR if scheme else MEAN, SIGNAL)
    rng = cell.rng(design, str(sizes), trial)
    if scheme is None:
        pair = experiments.trained_pair(cell, 0, trial % experiments.TRAINED_PAIRS)
        result = experiments.validated(pair, SeparateTest(), rng)
    else:
        result = experiments.resampled(cell, [scheme], rng)[0]
    subgroup = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    scores = [np.asarray(each.scores) for each in result.learners]
    if harm:  # the second model only guesses in the first subgroup
        guesses = rng.choice(scores[1], len(subgroup))[result.rows]
        scores[1] = np.where(subgroup[result.rows] == 0, guesses, scores[1])
    return replace(experiments.filled(result, scores), data=pd.DataFrame({"site": subgroup}))


def alarms(result: Evaluation) -> list[tuple[bool, bool]]:
    """For each metric: whether anything is said to differ, and whether a subgroup has a winner."""
    found = [summarize(result, metric=metric, by="site") for metric in METRICS]
    return [
        (
            any(each.outcome == "differs" for each in asked.subgroup_differences),
            any(verdict.winner for each in asked.subgroups for verdict in each.verdicts),
        )
        for asked in found
    ]


def main(trials: int) -> None:
    print("| Design | Rows in each subgroup | " + " | ".join(METRICS) + " |")
    for design in DESIGNS:
        for sizes, harm in [*((each, False) for each in SIZES), (SIZES[-1], True)]:
            runs = range(trials // 4 if harm else trials)
            rates = 100 * np.mean([alarms(simulated(design, sizes, n, harm=harm)) for n in runs], 0)
            cells = " | ".join(f"{differs:.1f} / {winner:.1f}" for differs, winner in rates)
            print(f"| {design} | {sizes}{', a real difference' * harm} | {cells} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 200)
