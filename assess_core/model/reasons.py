"""Why a row got its score: how far each column moved it from where usual values would leave it.

A column's effect is the row's log odds, less their mean when that column alone takes the values
that it had in training. In a logistic regression that is its exact term.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from assess_core.data.cells import as_arrow, as_text
from assess_core.data.phrases import quote
from assess_core.data.profile import from_floats
from assess_core.experiment.learners.encoding import MOST_CATEGORIES
from assess_core.experiment.learners.outputs import Output
from assess_core.experiment.learners.preprocessing import small_indices, stacked_rows
from assess_core.model.columns import InputColumns
from assess_core.model.model import Model
from assess_core.stats.results import Floats, Ints

_STAND_INS = 5  # for the filled values of a column
# Added to a probability. A vote of trees is often exactly 0, which has no log odds.
_FLOOR, _LINEAR_FLOOR = 0.005, 1e-14
_NO_EFFECT = 1e-6
_LONGEST_VALUE = 60


def usual_values(columns: InputColumns, name: str) -> pd.DataFrame:
    """Its values in training, with their shares, in a few parts. For a text, a gap."""
    known = columns.profile.columns[name]
    if known.kind == "category":
        counts = known.counts.sort_values(ascending=False, kind="stable").head(MOST_CATEGORIES)
        values = pd.Series([*counts.index, "", None], dtype="str")  # no category is called ""
        sizes = np.r_[counts.to_numpy(), known.filled - counts.sum()]
        parts = np.minimum(np.arange(len(sizes)), _STAND_INS - 1)
    elif bins := columns.population.bins.get(name):
        values, sizes = from_floats([*bins.means, np.nan], known.kind), np.array(bins.counts)
        parts = (sizes.cumsum() - sizes / 2) * _STAND_INS // max(known.filled, 1)
    else:
        return pd.DataFrame({"value": pd.Series([None], dtype="str"), "share": 1.0, "part": 0})
    shares = np.r_[sizes, known.rows - known.filled] / known.rows
    found = pd.DataFrame({"value": values, "share": shares, "part": np.r_[parts, -1]})
    return found[shares > 0].reset_index(drop=True)


def usual_rows(columns: InputColumns) -> tuple[dict[str, pd.DataFrame], pd.DataFrame]:
    """Those of each column, and a table that starts with them all."""
    usual = {name: usual_values(columns, name) for name in columns.profile.columns}
    rows = np.arange(max(map(len, usual.values())))
    return usual, pd.DataFrame(
        {n: each["value"].array.take(rows % len(each)) for n, each in usual.items()}
    )


@dataclass(frozen=True, eq=False)
class _StandIn:
    """What takes a column's place, for a share of the training rows."""

    column: int
    share: float
    places: Any  # among the prepared columns, or the name of the table's own
    values: Any

    def within(self, x: Any) -> Any:
        if sparse.issparse(x):
            kept, row = np.ones(x.shape[1]), np.zeros((1, x.shape[1]))
            kept[self.places], row[0, self.places] = 0, self.values
            every = sparse.csr_array(row)[np.zeros(x.shape[0], np.intp)]
            return x @ sparse.diags_array(kept) + every
        x = x.copy()
        if isinstance(x, pd.DataFrame):
            x.loc[:, self.places] = self.values
        else:
            x[:, self.places] = self.values
        return x


def _stand_ins(model: Model) -> Iterator[_StandIn]:
    usual, table = usual_rows(model.columns)
    x, prepare = model.prepared(table), model.preprocessor
    sources = np.array(prepare.sources if prepare else [], dtype=object)
    for column, (name, values) in enumerate(usual.items()):
        places = np.flatnonzero(sources == name)
        # One mean does for a linear model.
        for _, part in values.groupby(values["part"] * (not model.linear)):
            shares = part["share"].to_numpy()
            if prepare is None:
                yield _StandIn(column, shares.sum(), name, part["value"].iloc[len(part) // 2])
            else:
                mean = shares / shares.sum() @ x[part.index.to_numpy()][:, places]
                yield _StandIn(column, shares.sum(), places, mean)


def _log_odds(model: Model, said: Output, classes: Ints) -> Floats:
    """Or the score itself, if it is no probability."""
    scores = model.scores_in(said)
    own = np.arange(scores.shape[1]) == classes[:, None]
    if said.scores is not None and not said.probabilities:
        return scores[own]
    floor = _LINEAR_FLOOR if model.linear else _FLOOR
    return np.log((scores[own] + floor) / (scores.sum(1, where=~own) + floor))


def _effects(
    model: Model, stand_ins: list[_StandIn], inputs: pd.DataFrame, classes: Ints
) -> Floats:
    """Of rows that are few enough to prepare at once."""
    x, step = model.prepared(inputs), model.rows_at_once // len(inputs)

    def with_each(batch: list[_StandIn]) -> Floats:
        said = model.output_of(small_indices(stacked_rows([each.within(x) for each in batch])))
        return _log_odds(model, said, np.tile(classes, len(batch))).reshape(len(batch), -1)

    own = _log_odds(model, model.map(model.output_of, [x])[0], classes)
    batches = [stand_ins[first : first + step] for first in range(0, len(stand_ins), step)]
    found = np.zeros(inputs.shape)
    for each, other in zip(stand_ins, chain(*model.map(with_each, batches)), strict=True):
        found[:, each.column] += each.share * (own - other)
    return found


def effects(model: Model, inputs: pd.DataFrame, classes: Ints) -> Floats:
    """Rows by columns, each row toward its own one of the `classes`."""
    stand_ins, size = list(_stand_ins(model)), model.rows_at_once
    found = np.zeros(inputs.shape)
    for start in range(0, len(inputs), size):
        rows = slice(start, start + size)
        found[rows] = _effects(model, stand_ins, inputs.iloc[rows], classes[rows])
    return found


def _written(values: pd.Series) -> pd.Series:
    text = as_text(as_arrow(values)) if values.dtype.kind == "f" else values.astype("str")
    short = text.str.slice(0, _LONGEST_VALUE - 1) + "…"
    return text.mask(text.str.len() > _LONGEST_VALUE, short).fillna("(missing)")


@dataclass(frozen=True, eq=False)
class Reasons:
    """For some rows, every column's effect on the chance of a class."""

    inputs: pd.DataFrame
    effects: Floats
    labels: Any  # each row's class
    word: str  # for what is raised or lowered

    @classmethod
    def of(cls, model: Model, inputs: pd.DataFrame, classes: Ints, *, chances: bool) -> "Reasons":
        labels = pd.array(list(map(quote, model.columns.classes)), dtype="str").take(classes)
        word = "the chance of" if chances else "the score for"
        return cls(inputs, effects(model, inputs, classes), labels, word)

    def largest(self, count: int) -> Ints:
        """Each row's columns in the order of their effects, and -1 past those that have any."""
        sizes = np.abs(self.effects)
        order = np.argsort(-sizes, axis=1, kind="stable")[:, :count]
        order[np.take_along_axis(sizes, order, 1) < _NO_EFFECT] = -1
        return np.pad(order, ((0, 0), (0, count - order.shape[1])), constant_values=-1)

    def sentences(self, count: int) -> Iterator[Any]:
        """Every row's first reason, then its second, and so on."""
        rows = np.arange(len(self.inputs))
        cells = pd.concat([f"{name} = " + _written(each) for name, each in self.inputs.items()])
        verbs = pd.array([f" lowers {self.word} ", f" raises {self.word} "], dtype="str")
        for columns in self.largest(count).T:
            said = cells.array.take(
                np.where(columns < 0, -1, columns * len(rows) + rows), allow_fill=True
            )
            yield said + verbs.take((self.effects[rows, columns] > 0) * 1) + self.labels

    def of_row(self, row: int, count: int) -> Iterator[tuple[str, str, float]]:
        """Each reason's column, value and effect."""
        for at in (each for each in self.largest(count)[row] if each >= 0):
            value = _written(self.inputs.iloc[[row], at]).iloc[0]
            yield self.inputs.columns[at], value, self.effects[row, at]
