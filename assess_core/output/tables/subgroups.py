"""The subgroups' tables at full precision: those of the whole, for each subgroup in turn."""

from collections.abc import Callable

import pandas as pd

from assess_core.findings.subgroups.subgroup import Breakdown, Subgroup
from assess_core.output.tables import numeric


def _stacked(breakdown: Breakdown, table: Callable[[Subgroup], pd.DataFrame]) -> pd.DataFrame:
    parts = breakdown.subgroups
    keys = [(each.column, each.value, each.rows) for each in parts]
    names = ["Column", "Subgroup", "Rows"]
    stacked = pd.concat(map(table, parts), keys=keys, names=names)
    return stacked.reset_index(level=names).reset_index(drop=True)


def scores(breakdown: Breakdown) -> pd.DataFrame:
    return _stacked(breakdown, lambda each: numeric.scores(each.findings).assign(Caution=each.note))


def verdicts(breakdown: Breakdown) -> pd.DataFrame:
    return _stacked(breakdown, lambda each: numeric.verdicts(breakdown.whole, each.verdicts))


def differences(breakdown: Breakdown) -> pd.DataFrame:
    names = ["Column", "A", "B", "Subgroups", "Q", "p", "Adjusted p", "Verdict", "In words"]
    return pd.DataFrame([each.to_dict().values() for each in breakdown.differences], columns=names)
