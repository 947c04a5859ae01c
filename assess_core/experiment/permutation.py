"""For permutation importance: predicting held-out rows again with one column permuted."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import RandomState

from assess_core.errors import AssessError
from assess_core.experiment.learners.outputs import Output
from assess_core.experiment.learners.preprocessing import stacked_rows
from assess_core.experiment.splitting import Split
from assess_core.experiment.training import Classifier, Fold, TrainingData
from assess_core.stats.results import Floats, Ints

MOST_COLUMNS = 1000
MOST_VALUES = 3_000_000  # kept for one learner: predictions × columns × (classes + 1)
ENOUGH_SPLITS = 25  # more would narrow the intervals by a few percent only
_FEWEST_ROWS = 100
_FEWEST_DONORS = 10  # rows or groups in a split, for it to be permuted within itself
_CELLS_AT_ONCE = 2_000_000


@dataclass(frozen=True, eq=False)
class Permutation:
    """Which predictions are made again: those of these rows, in the first repeats."""

    repeats: int
    rows: Ints
    validated: Ints  # all the rows that those repeats hold out


def permuted_rows(predictions_a_row: float, columns: int, classes: int) -> int:
    """The most rows that the memory limit allows."""
    return int(MOST_VALUES / (predictions_a_row * columns * (classes + 1)))


def check_width(columns: int, classes: int) -> None:
    """Five repeats of k-fold predict a row five times, and few designs keep more."""
    most = min(MOST_COLUMNS, permuted_rows(5, _FEWEST_ROWS, classes))
    if columns > most:
        raise AssessError(
            f"Permutation importance takes up to {most:,} input columns here, and this table has "
            f"{columns:,}. Leave some out, or run without importance.",
            setting="importance",
        )


def plan_permutation(splits: list[Split], columns: int, classes: int, seed: int) -> Permutation:
    repeats = splits[:ENOUGH_SPLITS][-1].repeat + 1
    held_out = np.concatenate([s.validation_rows for s in splits if s.repeat < repeats])
    validated = np.unique(held_out)
    most = max(permuted_rows(len(held_out) / len(validated), columns, classes), _FEWEST_ROWS)
    rows = np.sort(RandomState(seed).permutation(validated)[:most])
    return Permutation(repeats, rows, validated)


def _donors(fold: Fold, permutation: Permutation, number: int) -> Ints:
    """For each validation row, the other held-out row whose value it takes."""
    rows = fold.validation_rows
    enough = fold.data.structure.subset(rows).unit_count >= _FEWEST_DONORS
    ring = RandomState([fold.data.seed, number]).permutation(
        rows if enough else permutation.validated
    )
    return ring[pd.Index(ring).get_indexer(rows) - 1]


def _prepared(model: Classifier, data: TrainingData, rows: Ints) -> Any:
    if model.preprocessor:
        return model.preprocessor.transform(data.encoded, rows)
    assert data.table is not None
    return data.table.iloc[rows].reset_index(drop=True)


def _swapped(own: Any, other: Any, column: str, sources: Any) -> tuple[Any, Ints]:
    """The rows that change when they take the other's values in this column, and their places."""
    if isinstance(own, pd.DataFrame):
        return own.assign(**{column: other[column]}), np.arange(len(own))
    parts = sources == column
    changed = np.flatnonzero((own[:, parts] != other[:, parts]).sum(1))
    return own[changed] * ~parts + other[changed] * parts, changed


def permuted_outputs(
    model: Classifier, fold: Fold, said: Output, permutation: Permutation, number: int
) -> tuple[Ints, Floats | None]:
    """The predictions and scores with each of the model's columns permuted; columns come first.

    `said` is its output on the fold's validation rows as they are.
    """
    taken = np.flatnonzero(np.isin(fold.validation_rows, permutation.rows))
    columns = list(fold.data.encoded.kinds)
    predicted: Any = np.tile(said.predicted[taken].astype(np.int16), (len(columns), 1))
    scores = None if said.scores is None else np.tile(said.scores[taken], (len(columns), 1, 1))
    if not len(taken):
        return predicted, scores
    own = _prepared(model, fold.data, fold.validation_rows[taken])
    other = _prepared(model, fold.data, _donors(fold, permutation, number)[taken])
    sources = np.array(model.preprocessor.sources, dtype=object) if model.preprocessor else None
    # A forest takes as long over one row as over a thousand, so many columns share a call.
    step = max(_CELLS_AT_ONCE // max(own.size, 1), 1)
    for start in range(0, len(columns), step):
        names = columns[start : start + step]
        blocks, places = zip(*(_swapped(own, other, n, sources) for n in names), strict=True)
        at = start + np.repeat(np.arange(len(names)), list(map(len, places))), np.hstack(places)
        if len(at[0]):
            output = model.output_of(stacked_rows(list(blocks)))
            predicted[at] = output.predicted
            if scores is not None:
                scores[at] = output.scores
    return predicted, scores
