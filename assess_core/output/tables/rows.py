"""The lists of rows and predictions. These can be very long, so their columns are arrays."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import pandas as pd

from assess_core.experiment.evaluation import Evaluation
from assess_core.findings import wording
from assess_core.findings.findings import Findings
from assess_core.findings.rankings import Rankings
from assess_core.output.tables.table import (
    CellKind,
    Column,
    ResultTable,
    columns_of,
    result_table,
    stacked,
)
from assess_core.stats.results import Ints

_MOST_COLUMNS_LISTED = 100
_MODEL_SCORE = CellKind(lambda score: "" if np.isnan(score) else wording.number(score, 4))


def by_data_set(found: Rankings, table: Callable[[Findings], ResultTable]) -> ResultTable:
    names = [part.evaluation.name for part in found.parts]
    return stacked(list(map(table, found.parts)), Column("Data set", names))


def _split_numbers(evaluation: Evaluation) -> Ints:
    """Each split's number within its repeat, from 1."""
    repeats = evaluation.repeat_of
    return np.arange(len(repeats)) - np.searchsorted(repeats, repeats) + 1


def split_names(evaluation: Evaluation) -> list[str]:
    design, noun = evaluation.design_info, evaluation.design_info.split_noun
    if evaluation.repeat_count == 1 or not design.partition:
        return [f"{noun} {number + 1}" for number in range(evaluation.split_count)]
    places = zip(evaluation.repeat_of + 1, _split_numbers(evaluation), strict=True)
    return [f"Repeat {repeat}, {noun.lower()} {number}" for repeat, number in places]


def _labelled(codes: Ints, labels: Sequence[str]) -> pd.Categorical:
    return pd.Categorical.from_codes(codes, pd.Index(labels, dtype=object))


@result_table
def predictions(found: Findings) -> Iterator[Column]:
    """A line for each time that a row was validated, with classes as the question has them."""
    evaluation, design = found.evaluation, found.evaluation.design_info
    classes, size = evaluation.classes, len(evaluation.rows)
    positive = found.question.positive_of(evaluation)
    yield Column("Row", evaluation.row_numbers[evaluation.rows])
    if evaluation.repeat_count > 1:
        yield Column("Repeat", evaluation.repeat_of[evaluation.split_of] + 1)
    # Where a repeat has one split, or a split has one row, the split's number says nothing new.
    if evaluation.split_count > evaluation.repeat_count and not design.pooled:
        yield Column(design.split_noun, _split_numbers(evaluation)[evaluation.split_of])
    yield Column("True class", _labelled(evaluation.truth[evaluation.rows], classes))
    for learner in evaluation.working:
        span, sample = evaluation.span(learner), found.sample(learner)
        if sample.predicted is not None:
            codes = np.full(size, -1)
            codes[span] = sample.predicted
            yield Column(f"{learner.name}: predicted", _labelled(codes, evaluation.answers))
        if learner.scores is not None:
            word_of = "rank for" if learner.ranked else "score for"
            word_of = "probability of" if learner.probabilities else word_of
            lone = learner.lone_score or learner.scores.ndim == 1
            labels = [classes[positive]] if lone else classes
            scores = np.full((size, len(labels)), np.nan)
            scores[span] = sample.scores_for(positive)[:, None] if lone else learner.scores
            for label, cells in zip(labels, scores.T, strict=True):
                yield Column(f"{learner.name}: {word_of} {label}", cells, _MODEL_SCORE)


def prediction_size(evaluations: Sequence[Evaluation]) -> tuple[int, int]:
    widths = {
        (each.name, label)
        for evaluation in evaluations
        for each in evaluation.working
        for label in ([None] if each.scores is None else [None, *evaluation.classes])
    }
    return sum(len(each.rows) for each in evaluations), 5 + len(widths)


@result_table
def evaluated(found: Findings) -> Iterator[Column]:
    """The rows that were kept, with their cells as they were read, and the class last."""
    evaluation, data = found.evaluation, found.evaluation.data
    assert data is not None
    yield Column("Row", evaluation.row_numbers)
    validated = np.isin(np.arange(len(data)), evaluation.rows)
    if not validated.all():
        yield Column("Validated", np.where(validated, "yes", "no"))
    for name, cells in data.drop(columns=evaluation.target, errors="ignore").items():
        plain = pd.api.types.is_numeric_dtype(cells) and not pd.api.types.is_bool_dtype(cells)
        yield Column(str(name), (cells if plain else cells.astype("str")).to_numpy())
    yield Column(evaluation.target, _labelled(evaluation.truth, evaluation.classes))


def evaluated_size(evaluations: Sequence[Evaluation]) -> tuple[int, int]:
    tables = [each.data for each in evaluations if each.data is not None]
    return sum(map(len, tables)), 3 + len({name for table in tables for name in table})


@result_table
def first_rows(evaluation: Evaluation, inputs: pd.DataFrame) -> Iterator[Column]:
    """`inputs` are the first rows of the data. Each gets its number and its class."""
    yield Column("Row", evaluation.row_numbers[: len(inputs)])
    yield Column("True class", _labelled(evaluation.truth[: len(inputs)], evaluation.classes))
    yield from columns_of(inputs)


@result_table
def in_cell(evaluation: Evaluation, rows: Ints, times: Ints) -> Iterator[Column]:
    """Rows in one cell of the contingency table, with how often each fell there."""
    yield Column("Row", evaluation.row_numbers[rows])
    if np.bincount(evaluation.rows).max() > 1:
        yield Column("Times in this cell", times)
    if evaluation.data is not None:
        yield from columns_of(evaluation.data.iloc[rows, :_MOST_COLUMNS_LISTED])
