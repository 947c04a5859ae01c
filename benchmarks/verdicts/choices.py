"""Whether recommendations keep their word: among many learners, and over many data sets."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import assess_core as ac
from assess_core.experiment.evaluation import LearnerResult
from assess_core.experiment.schemes import DEFAULT_SCHEME
from assess_core.findings.answer import Answer
from assess_core.stats.results import Floats
from benchmarks.verdicts import experiments
from benchmarks.verdicts.cells import NEIGHBOUR, SIGNAL, Cell
from benchmarks.verdicts.learners import nearest_neighbour
from benchmarks.verdicts.study import kept

DATASETS = 300
LEARNER_COUNTS = (2, 3, 5, 8)
# Data sets and learners.
TABLE_SHAPES = ((10, 2), (3, 3), (15, 5))
_HARDEST = Cell(100, 0.5, NEIGHBOUR, SIGNAL)
_LEADING_SHIFT, _LEAD, _TABLE_NOISE = 0.85, 0.01, 0.02


def choice_of(answer: Answer, names: Sequence[str]) -> list[float]:
    """The learner to use, the regret, whether any pair has a winner, and who is a contender."""
    found, winner = answer.recommendation, any(verdict.winner for verdict in answer.verdicts)
    if found is None:  # the metric is undefined for every learner
        return [np.nan] * (3 + len(names))
    contends = (name in found.contenders for name in names)
    return [names.index(found.learner), found.regret, winner, *contends]


def choice_rates(choices: Floats, true: Floats) -> dict[str, float]:
    """`true` is higher for the better learner. Of equally good ones, each counts as the best."""
    choices = choices[~np.isnan(choices[:, 0])]
    chosen, regret, winner, contends = *choices.T[:3], choices[:, 3:]
    return {
        "datasets": len(choices),
        "best_contends": float(contends[:, true == np.nanmax(true)].mean()),
        "within_regret": float(
            np.mean(np.nanmax(true) - true[chosen.astype(int)] <= regret + 1e-12)
        ),
        "contenders": float(contends.sum(1).mean()),
        "winners": float(winner.mean()),
    }


def _among_learners(count: int, ahead: bool, seed: int, datasets: int) -> dict[str, Floats]:
    """Each 1-NN has features of its own, and those of the first may be better."""
    names, choices, scores = [f"learner {n}" for n in range(count)], [], []
    cells = [replace(_HARDEST, shifts=(_LEADING_SHIFT,) * 2)] * ahead + [_HARDEST] * count
    for number in range(datasets):
        rng = _HARDEST.rng(seed, "choice", count, ahead, number)
        blank, train = experiments.blank_of(_HARDEST, _HARDEST.positives(rng), DEFAULT_SCHEME)
        learners = []
        for name, cell in zip(names, cells, strict=False):
            x = cell.features(blank.truth, rng)[0]
            said = nearest_neighbour(x, blank.truth, train, blank.split_of, blank.rows)
            learners.append(LearnerResult(name, said.astype(np.intp)))
        choices.append(choice_of(ac.summarize(replace(blank, learners=tuple(learners))), names))
        scores.append([np.mean(each.predicted == blank.truth[blank.rows]) for each in learners])
    true = np.mean(scores, 0)
    true[int(ahead) :] = true[int(ahead) :].mean()
    return {"choices": np.array(choices, dtype=float), "true": true}


def _over_data_sets(
    sets: int, count: int, ahead: bool, seed: int, datasets: int
) -> dict[str, Floats]:
    """Scores to two decimals, so with ties, and with heavy tails."""
    names, rng = [f"learner {n}" for n in range(count)], np.random.default_rng([seed, sets, count])
    true, choices = _LEAD * ahead * (np.arange(count) == 0), []
    for _ in range(datasets):
        scores = rng.uniform(0.6, 0.8, (sets, 1)) + _TABLE_NOISE * rng.standard_t(5, (sets, count))
        frame = pd.DataFrame((scores + true).round(2), columns=names)
        frame.insert(0, "data set", [f"set {n}" for n in range(sets)])
        choices.append(choice_of(ac.summarize(ac.from_scores(frame)), names))
    return {"choices": np.array(choices, dtype=float), "true": true}


def run_choices(seed: int, share: float, cache: Path) -> pd.DataFrame:
    cases = [("20×5-fold, 100 rows", n, partial(_among_learners, n)) for n in LEARNER_COUNTS]
    cases += [(f"{s} data sets", n, partial(_over_data_sets, s, n)) for s, n in TABLE_SHAPES]

    def rows() -> Iterator[dict[str, Any]]:
        for number, (design, count, run) in enumerate(cases):
            for ahead in (False, True):
                make = partial(run, ahead, seed, round(share * DATASETS))
                found = kept(cache / f"{seed}-choice-{number}-{ahead}-{share}.npz", make)
                yield {"design": design, "learners": count, "ahead": ahead, **choice_rates(**found)}

    return pd.DataFrame(rows())
