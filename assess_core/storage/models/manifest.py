"""A model file's manifest, and every check of it."""

from dataclasses import fields
from typing import Annotated, Any, Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, PositiveInt, model_validator

from assess_core._version import __version__
from assess_core.data.limits import MAX_CLASSES, MAX_COLUMNS
from assess_core.data.options import ReadOptions
from assess_core.data.profile import ColumnProfile, TableProfile, as_floats, from_floats
from assess_core.data.table import Kind
from assess_core.experiment.learners.encoding import encode
from assess_core.experiment.learners.preprocessing import Preprocessor
from assess_core.experiment.sources import StrictModel
from assess_core.findings.cutoff_rules import Top
from assess_core.model.columns import InputColumns
from assess_core.model.model import Model
from assess_core.model.population import Population
from assess_core.model.reasons import usual_rows
from assess_core.model.saved import SavedModel
from assess_core.model.scorers.portable import Portable
from assess_core.model.scorers.scorer import Vector
from assess_core.model.validated import Validated
from assess_core.stats.metrics import METRICS
from assess_core.stored_arrays import Number, distinct, need, shaped, within

FORMAT, VERSION = "assess-model", 1
Rows = Annotated[int, Field(ge=0, le=10**12)]


def _shared(record: Any, kind: type) -> dict[str, Any]:
    """Those of a record's values that a dataclass has under the same names."""
    return {
        each.name: getattr(record, each.name) for each in fields(kind) if hasattr(record, each.name)
    }


class ColumnRecord(StrictModel):
    kind: Kind
    rows: Rows
    filled: Rows
    quantiles: tuple[Number, ...]
    magnitudes: tuple[Number, ...]
    counts: dict[str, Annotated[Rows, Field(gt=0)]]
    rising: bool
    unit: str
    gap_marks: tuple[str, ...]
    gap_codes: tuple[Number, ...]
    value_labels: dict[str, str]

    @classmethod
    def of(cls, column: ColumnProfile) -> Self:
        plain = {
            "quantiles": as_floats(column.quantiles).tolist(),
            "magnitudes": column.magnitudes.tolist(),
            "counts": column.counts.to_dict(),
            "gap_marks": sorted(column.gap_marks),
        }
        return cls(**vars(column) | plain)

    def built(self) -> ColumnProfile:
        typed = {
            "quantiles": from_floats(self.quantiles, self.kind),
            "magnitudes": from_floats(self.magnitudes, "number"),
            "counts": pd.Series(self.counts.values(), pd.Index(self.counts, dtype="str"), int),
            "gap_marks": frozenset(self.gap_marks),
        }
        return ColumnProfile(**dict(self) | typed)

    def fits(self, name: str, population: Population) -> bool:
        if self.kind == "text":
            counted = name in population.words
        elif self.kind == "category":
            counted = sum(self.counts.values()) == self.filled
        else:
            bins = population.bins.get(name)
            counted = bool(bins and sum(bins.counts) == self.filled)
            counted = counted and bool(self.quantiles) == bool(self.filled)
        return counted and self.filled <= self.rows > 0


class TableRecord(StrictModel):
    name: str
    target: str
    classes: tuple[str, ...] = Field(min_length=2, max_length=MAX_CLASSES)
    same_labels: dict[str, str]
    group: str | None
    count: str | None
    kinds: dict[str, Kind]
    names: tuple[str, ...]
    options: ReadOptions
    second_header_row: bool
    columns: dict[str, ColumnRecord] = Field(min_length=1, max_length=MAX_COLUMNS)
    population: Population

    @classmethod
    def of(cls, known: InputColumns) -> Self:
        given = vars(known) | vars(known.profile)
        given["columns"] = {n: ColumnRecord.of(each) for n, each in known.profile.columns.items()}
        return cls(**{name: given[name] for name in cls.model_fields})

    def built(self) -> InputColumns:
        columns = {name: each.built() for name, each in self.columns.items()}
        profile = TableProfile(self.names, columns, self.options, self.second_header_row)
        return InputColumns(**_shared(self, InputColumns), profile=profile)

    @model_validator(mode="after")
    def _check(self) -> Self:
        need(distinct(self.classes), "a class is listed twice")
        for name, column in self.columns.items():
            matches = self.kinds.get(name) == column.kind and column.fits(name, self.population)
            need(matches, "a column does not match its summary")
        return self


class Ranks(StrictModel):
    values: Vector
    ranks: Vector


class PreparationRecord(StrictModel):
    medians: tuple[Number | None, ...]
    mean: Vector
    scale: Vector
    levels: dict[str, tuple[str | None, ...]]
    ranked: dict[int, Ranks]
    idf: dict[str, Vector]

    @classmethod
    def of(cls, made: Preprocessor) -> Self:
        return cls(
            medians=tuple(None if np.isnan(each) else each for each in made.medians.values()),
            mean=made.mean,
            scale=made.scale,
            levels={name: tuple(each) for name, each in made.levels.items()},
            ranked={at: Ranks(values=v, ranks=r) for at, (v, r) in made.ranked.items()},
            idf=dict(made.idf),
        )

    def built(self, rows: pd.DataFrame, kinds: dict[str, Kind]) -> Preprocessor:
        worded = {name for name, kind in kinds.items() if kind in ("category", "text")}
        need(worded <= self.levels.keys() <= kinds.keys(), "the levels do not match the columns")
        layout = encode(rows, kinds, self.levels)
        size = len(layout.number_names)
        whole = shaped([self.mean, self.scale], size) and len(self.medians) == size
        need(whole and within(self.scale, 1e-320, np.inf), "the scales do not match the columns")
        for name, weights in self.idf.items():
            need(shaped([weights], len(self.levels[name])), "the words do not match")
        return Preprocessor(
            kinds,
            layout.number_names,
            layout.number_sources,
            {at: np.nan if each is None else each for at, each in enumerate(self.medians)},
            self.mean,
            self.scale,
            self.levels,
            {at: (each.values, each.ranks) for at, each in self.ranked.items()},
            self.idf,
        )


def _check_validated(validated: Validated, classes: tuple[str, ...]) -> None:
    question = validated.question
    named = {validated.flagged, question.positive or validated.flagged, *question.class_order}
    need(named <= set(classes), "it names a class that it does not have")
    judged = {question.metric, validated.target or question.metric}
    need(judged <= validated.scores.keys() <= METRICS.keys(), "a metric is unknown")
    for score in validated.scores.values():
        ends = np.array([score.low, score.value, score.high], float)
        sound = np.isfinite(ends).all() and within(np.diff(ends), 0, np.inf)
        need(score.value is None or sound, "a score is out of range")
    size, rows = validated.budget_rows or (1, 1)
    budgeted = (
        isinstance(validated.rule, Top) == bool(validated.budget) == bool(validated.budget_rows)
    )
    need(budgeted and 0 < size <= rows, "the budget is not one")


class Manifest(StrictModel):
    format: Literal["assess-model"]
    version: Literal[1]
    saved_with: str
    name: str
    training_rows: PositiveInt
    tuned: dict[str, int | Number | str | None]
    tuned_text: str
    linear: bool
    warnings: tuple[str, ...]
    validated: Validated
    table: TableRecord
    preparation: PreparationRecord
    classifier: Portable

    @classmethod
    def of(cls, saved: SavedModel) -> Self:
        model = saved.model
        assert model.preprocessor is not None
        own = {name: value for name, value in vars(model).items() if name in cls.model_fields}
        return cls(
            format="assess-model",
            version=1,
            saved_with=__version__,
            validated=saved.validated,
            table=TableRecord.of(model.columns),
            preparation=PreparationRecord.of(model.preprocessor),
            **own,
        )

    def built(self) -> SavedModel:
        """It must score a usual row, or it is refused now."""
        columns = self.table.built()
        _check_validated(self.validated, columns.classes)
        kinds = {name: each.kind for name, each in self.table.columns.items()}
        row = usual_rows(columns)[1].head(1)
        made = self.preparation.built(row, kinds)
        fits = self.classifier.fits(len(made.sources), len(columns.classes))
        need(fits, "the model does not match its columns")
        model = Model(**_shared(self, Model), columns=columns, preprocessor=made)
        model.output(row)
        return SavedModel(model, self.validated)
