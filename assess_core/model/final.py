"""The final model: one learner, trained on all the rows of an experiment, scoring new rows."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from assess_core.cache import cached_property
from assess_core.data.cells import fingerprint, lookup, squeeze
from assess_core.data.options import ReadOptions
from assess_core.data.reading.files import read_cells
from assess_core.data.reading.frames import read_frame
from assess_core.data.reading.stages import RawTable
from assess_core.errors import AssessError
from assess_core.experiment.evaluation import LearnerResult
from assess_core.experiment.learners.learner import Learner
from assess_core.experiment.models import TrainingData
from assess_core.experiment.plan import MOST_SCORES, Plan
from assess_core.experiment.sources import Data, Source, as_source, is_bundled, stated
from assess_core.experiment.splitting import Split
from assess_core.model.new_rows import NewRows, make_new_rows, options_like


def _settings(plan: Plan) -> dict[str, Any]:
    return {each.name: getattr(plan, each.name) for each in fields(Plan)}


@dataclass(frozen=True, eq=False)
class Scored:
    """What the final model said of each new row, before any cut-off."""

    plan: "FinalPlan"
    result: LearnerResult


@dataclass(frozen=True, eq=False)
class FinalPlan(Plan):
    """One split that trains on all but a test file, and is tuned and queued like any other."""

    new: NewRows = field(kw_only=True)

    @property
    def split_count(self) -> int:
        return 1

    @property
    def training_size(self) -> int:
        return self.dataset.test_start or len(self.dataset.truth)

    @cached_property
    def splits(self) -> list[Split]:
        return [Split.holding_out(np.zeros(0, np.intp), self.training_size)]

    @cached_property
    def training_data(self) -> TrainingData:
        return replace(Plan(**_settings(self)).training_data, new_rows=self.new.inputs)

    @cached_property
    def _new_fingerprint(self) -> str:
        return fingerprint(list(self.new.inputs), [values for _, values in self.new.inputs.items()])

    @property
    def description(self) -> str:
        return "the final model"

    def key(self, learner: Learner) -> str:
        return f"{super().key(learner)} on {self._new_fingerprint}"

    def evaluation(self, results: Sequence[LearnerResult]) -> Any:
        """New rows have no truth, so a run of this plan ends in `Scored` instead."""
        result = replace(results[0], name=self.learners[0].name)
        if result.failure:
            raise AssessError(f"{result.name} failed on all the rows: {result.failure}.")
        return Scored(self, result)


def _read_cells(new: str | Path | bytes, needed: list[str], options: ReadOptions) -> RawTable:
    """In a file of one column, a comma or a space is part of the cell."""
    if len(needed) == 1 and not options.separator:
        with suppress(AssessError):
            whole = read_cells(new, replace(options, separator="none"))
            if lookup(needed[0], map(squeeze, whole.names)):
                return whole
    return read_cells(new, options)


def _new_rows(
    plan: Plan, needed: list[str], new: Data | bytes, name: str, options: ReadOptions
) -> NewRows:
    assert plan.table is not None
    origin = (
        {"file": name or str(new), "options": stated(options)}
        if isinstance(new, str | Path | bytes)
        else {}
    )
    if isinstance(new, Source) and "file" in new.origin:  # its cells have been cleaned
        return _new_rows(plan, needed, new.origin["file"], name, new.table.options)
    settled = options_like(plan.table, options, needed)
    if isinstance(new, pd.DataFrame):
        raw, origin = read_frame(new), {"frame": "new"}
    elif isinstance(new, bytes) or (isinstance(new, str | Path) and not is_bundled(new)):
        raw = _read_cells(new, needed, settled)
    else:
        source = as_source(new)
        raw, origin, name = read_frame(source.frame), dict(source.origin), source.table.name
    name = name or (Path(new).name if isinstance(new, str | Path) else "the new table")
    rows = make_new_rows(raw, settled, plan.table, plan.dataset, needed, name=name, origin=origin)
    if isinstance(new, pd.DataFrame):
        return replace(rows, frame=new.iloc[: len(rows.cells)].copy())
    return rows


def final_plan(
    plan: Plan, learner: str, new: Data | bytes, options: ReadOptions, name: str = ""
) -> FinalPlan:
    """Read and check the new rows, which trains nothing. An upload's bytes come with its `name`."""
    chosen = next(each for each in plan.learners if each.name == learner)
    inputs = plan.dataset.kinds
    needed = chosen.columns.among(inputs) if chosen.columns else list(inputs)
    try:
        rows = _new_rows(plan, needed, new, name, options)
    except AssessError as error:
        raise error.after("New file: ") from None
    if len(rows.inputs) * len(plan.dataset.classes) > MOST_SCORES:
        raise AssessError("There are too many new rows for so many classes. Split the file.")
    tuning = replace(plan.tuning, retrain=True)
    alone = replace(plan, learners=(chosen,), tuning=tuning, size_curves=False, importance=False)
    return FinalPlan(**_settings(alone), new=rows)
