"""Table 1 of a paper: each column by class or by cohort, with its gaps."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from assess_core.data.checks.inputs import exclusion_reason
from assess_core.data.labels import natural_order
from assess_core.data.table import Kind
from assess_core.experiment.evaluation import Evaluation
from assess_core.stats.results import Bools

_MOST_CLASSES = 6  # side by side; more are listed like a column's categories
_MOST_CATEGORIES = 12  # the rest are pooled
_FEWEST_HIDDEN = 5  # the mean of fewer values would all but quote them
_SKEWED = 1
OTHERS = "(all others)"


@dataclass(frozen=True)
class Figure:
    """A count with its share, a mean with its standard deviation, or a median with quartiles."""

    value: float | None = None
    share: float | None = None
    deviation: float | None = None
    low: float | None = None
    high: float | None = None
    period: str = ""


@dataclass(frozen=True)
class Characteristic:
    column: str
    statistic: Literal["rows", "count", "mean", "median", "period", "missing"]
    figures: tuple[Figure, ...]  # for each group
    category: str = ""
    scale: float = 1  # the column's standard deviation, which decides the digits


def _kind(values: pd.Series) -> Kind:
    if values.dtype.kind == "M":
        return "date"
    return "number" if values.dtype.kind in "iuf" else "category"


def described(
    evaluation: Evaluation, by: Sequence[str] = (), *, named: bool = True
) -> dict[str, Kind]:
    """The inputs and the subgroups' columns; of predictions, all that say something of the rows.

    Unless they may be `named`, markers are left out, since those go out as ranks.
    """
    if (data := evaluation.data) is None or evaluation.design_info.separate:
        return {}
    if evaluation.recipe.trained:
        texts = {each.name for each in evaluation.inputs if each.kind == "text"}
        names = (name for name in (*evaluation.features, *by) if name in data)
        return {name: "text" if name in texts else _kind(data[name]) for name in names}
    outputs = (e for e in evaluation.learners if not (named and e.is_marker))
    spoken = {
        evaluation.target,
        *(name for each in outputs for name in each.columns or [each.name]),
    }
    spoken |= {name for each in evaluation.recipe.readings for name in each.layout.values()}
    kinds = {name: _kind(data[name]) for name in data if name not in spoken or name in by}
    return {n: k for n, k in kinds.items() if exclusion_reason(n, data[n], k) in (None, "date")}


def category_names(values: pd.Series, *, named: bool) -> dict[str, str]:
    """In their order, each with what it is called: itself, or else its number."""
    ordered = natural_order(values.dropna().astype("str").unique())
    return {each: each if named else f"category {at + 1}" for at, each in enumerate(ordered)}


def groups_of(evaluation: Evaluation, *, cohorts: bool) -> list[tuple[str, Bools]]:
    """The table's columns, each with its rows."""
    truth = evaluation.truth
    if cohorts:
        tested = np.isin(np.arange(len(truth)), evaluation.rows)
        return [("Training rows", ~tested), ("Test rows", tested)]
    present = np.flatnonzero(evaluation.class_sizes)
    apart = present if len(present) <= _MOST_CLASSES else ()
    classes = ((f"{evaluation.target}: {evaluation.classes[c]}", truth == c) for c in apart)
    return [("All rows", np.ones(len(truth), dtype=bool)), *classes]


def _counts(marked: pd.Series, groups: Sequence[Bools]) -> tuple[Figure, ...]:
    return tuple(Figure(marked[each].sum(), marked[each].mean()) for each in groups)


def _of_categories(
    name: str, values: pd.Series, groups: Sequence[Bools], *, named: bool
) -> Iterator[Characteristic]:
    values = values.astype("str")
    commonest = values.value_counts().index[:_MOST_CATEGORIES]
    for each, called in category_names(values, named=named).items():
        if each in commonest:
            yield Characteristic(name, "count", _counts(values == each, groups), called)
    if (rest := values.notna() & ~values.isin(commonest)).any():
        yield Characteristic(name, "count", _counts(rest, groups), OTHERS)


def _of_numbers(
    name: str, values: pd.Series, groups: Sequence[Bools], *, named: bool
) -> Iterator[Characteristic]:
    if values.dropna().isin((0, 1)).all():
        yield Characteristic(name, "count", _counts(values == 1, groups), "1")
        return
    values = values.where(np.isfinite(values))
    parts, least = [values[each].dropna() for each in groups], 1 if named else _FEWEST_HIDDEN
    with np.errstate(all="ignore"):  # the squares of huge values
        scale, skewed = values.std(), abs(values.skew()) > _SKEWED
        means = [
            Figure(e.mean(), deviation=e.std()) if len(e) >= least else Figure() for e in parts
        ]
    yield Characteristic(name, "mean", tuple(means), scale=scale)
    if named and skewed:  # a median is one of the values
        ends = (each.quantile([0.25, 0.5, 0.75]) for each in parts)
        medians = (Figure(middle, low=low, high=high) for low, middle, high in ends)
        middle_half = np.ptp(values.quantile([0.25, 0.75]).to_numpy())
        yield Characteristic(name, "median", tuple(medians), scale=middle_half or scale)


def _period(dates: pd.Series) -> Figure:
    return Figure(period=f"{dates.min():%b %Y} to {dates.max():%b %Y}" if dates.count() else "")


def characteristics(
    evaluation: Evaluation, kinds: dict[str, Kind], *, cohorts: bool, named: bool
) -> Iterator[Characteristic]:
    """Unless they are `named`, the lines quote no value of the table."""
    groups = [rows for _, rows in groups_of(evaluation, cohorts=cohorts)]
    yield Characteristic("Rows", "rows", tuple(Figure(each.sum()) for each in groups))
    if cohorts or len(groups) == 1:
        classes = pd.Series(np.array(evaluation.classes, dtype=object)[evaluation.truth])
        yield from _of_categories(evaluation.target, classes, groups, named=True)
    for name, kind in kinds.items():
        assert evaluation.data is not None
        values = evaluation.data[name]
        if kind == "number":
            yield from _of_numbers(name, values, groups, named=named)
        elif kind == "category":
            yield from _of_categories(name, values, groups, named=named)
        elif kind == "date" and named:
            yield Characteristic(name, "period", tuple(_period(values[each]) for each in groups))
        if values.hasnans or kind == "text" or (kind == "date" and not named):
            yield Characteristic(name, "missing", _counts(values.isna(), groups))
