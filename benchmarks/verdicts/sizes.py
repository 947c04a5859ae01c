"""Checks an undecided verdict's advice: is the gap found four times in five at the size named?"""

from dataclasses import replace

import numpy as np

from assess_core.findings.summary import summarize
from assess_core.findings.verdicts.verdict import Verdict
from assess_core.stats.results import Floats
from benchmarks.verdicts import experiments
from benchmarks.verdicts.cells import MEAN, NEIGHBOUR, Cell
from benchmarks.verdicts.trials import ABOUT_ALGORITHMS, ABOUT_MODELS, BASELINE, DEFAULT

CASES = [
    (Cell(rows, 0.5, learners, (0.9, 0.6)), scheme)
    for learners in (MEAN, NEIGHBOUR)
    for rows, scheme in ((200, DEFAULT), (200, BASELINE), (120, "test file"))
]


def _verdicts(cell: Cell, scheme: str, rows: int, seed: int, datasets: int) -> list[Verdict]:
    sized, found = replace(cell, rows=rows), []
    pair = replace(experiments.trained_pair(cell, seed, 0), cell=sized)
    for number in range(datasets):
        rng = sized.rng(seed, "size", number)
        if scheme in ABOUT_MODELS:
            evaluation = experiments.validated(pair, ABOUT_MODELS[scheme], rng)
        else:
            (evaluation,) = experiments.resampled(sized, [ABOUT_ALGORITHMS[scheme]], rng)
        found.append(summarize(evaluation).verdicts[0])
    return found


def check(cell: Cell, scheme: str, seed: int, datasets: int = 200) -> dict[str, Floats]:
    """The rows that the advice names for the true gap, and what happens with that many."""
    small = _verdicts(cell, scheme, cell.rows, seed, datasets)
    gap = np.mean([verdict.result.estimate for verdict in small])
    # Each verdict sizes the gap that it saw, so its figure is scaled to the true one.
    advised = [v.rows_needed * (v.result.estimate / gap) ** 2 for v in small if v.rows_needed]
    rows = round(float(np.median(advised)))
    large = _verdicts(cell, scheme, rows, seed, datasets)
    found = {
        "rows": rows,
        "gap": np.mean([verdict.result.estimate for verdict in large]),
        "detectable": np.median([v.detectable_gap for v in large if v.detectable_gap]),
        "power": np.mean([verdict.outcome == "a_better" for verdict in large]),
    }
    return {key: np.array(value, dtype=float) for key, value in found.items()}
