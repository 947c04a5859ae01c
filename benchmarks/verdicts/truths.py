"""What each interval claims to cover, worked out on new rows and without Assess's metrics."""

import numpy as np
from scipy.stats import rankdata

from assess_core.stats.results import Floats, Ints
from benchmarks.verdicts import experiments
from benchmarks.verdicts.cells import Cell
from benchmarks.verdicts.trials import schemes_for

NEW_ROWS = 1500
_TRAINED_ROWS = 24_000  # over all training sets of a cell: small ones vary more, and get more


def _scores(truth: Ints, scores: Floats) -> Floats:
    """Accuracy, F1 and AUC along a new last axis."""
    positive, said = truth == 1, scores > 0.5
    positives, negatives = positive.sum(), (~positive).sum()
    f1 = 2 * (said & positive).sum(-1) / (said.sum(-1) + positives)
    right = rankdata(scores, axis=-1)[..., positive].sum(-1) - positives * (positives + 1) / 2
    return np.stack([(said == positive).mean(-1), f1, right / (positives * negatives)], -1)


def of_algorithms(cell: Cell, family: str, seed: int, effort: float = 1.0) -> dict[str, Floats]:
    """For each scheme, the mean score of models trained on as many rows: learners by metrics."""
    chosen, found = schemes_for(cell, family), []
    for number in range(round(effort * max(_TRAINED_ROWS // cell.rows, 100))):
        rng = cell.rng(seed, "truth", number)
        positives = cell.positives(rng)
        blanks, masks = zip(
            *(experiments.blank_of(cell, positives, each) for each in chosen.values()), strict=True
        )
        train = np.array([mask[rng.integers(len(mask))] for mask in masks])
        found.append(_scores(*experiments.on_new_rows(cell, blanks[0].truth, train, NEW_ROWS, rng)))
    means = np.mean(found, axis=0)
    if cell.null:
        means[:] = means.mean(0)
    return dict(zip(chosen, means.swapaxes(0, 1), strict=True))


def of_models(cell: Cell, seed: int, pairs: int = experiments.TRAINED_PAIRS) -> Floats:
    """Each trained pair's scores on its whole population: pairs by learners by metrics."""
    trained = (experiments.trained_pair(cell, seed, number) for number in range(pairs))
    return np.array([_scores(pair.truth, pair.scores) for pair in trained])
