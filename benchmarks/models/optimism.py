"""What the blend gains when its splits share their evidence, and whether that misleads a verdict.

python -m benchmarks.models.optimism ROWS TABLES
"""

import sys
from collections.abc import Sequence
from math import inf
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd

import assess_core as ac
from assess_core.experiment import plan

METRICS = ("accuracy", "auc", "log_loss")


def _table(rows: int, seed: int, signal: float) -> pd.DataFrame:
    random = np.random.default_rng(seed)
    table = pd.DataFrame(random.normal(size=(rows, 10))).add_prefix("x")
    score = signal * (table.x0 + table.x1 * table.x2) + random.logistic(size=rows)
    return table.assign(y=score > score.median())


def _scores(table: pd.DataFrame, *, shared: bool) -> pd.Series:
    with patch.object(plan, "FEWEST_TO_SHARE_EVIDENCE", 0 if shared else inf):
        found = ac.summarize(ac.evaluate(table, "y", "blend", scheme=ac.KFold(5)))
    return pd.Series({key: found.score("Blend", key).value for key in METRICS})


def _gain(table: pd.DataFrame) -> pd.Series:
    return _scores(table, shared=True) - _scores(table, shared=False)


def _false_alarms(noise: pd.DataFrame) -> dict[str, bool]:
    """Of a default run."""
    run, alarms = ac.evaluate(noise, "y"), {}
    for key in METRICS[:2]:
        found = ac.summarize(run, metric=key)
        alarms[f"{key}: a pair has a winner"] = any(each.winner for each in found.verdicts)
        alarms[f"{key}: the blend beats chance"] = (found.score("Blend").low or 0) > 0.5
    return alarms


def _report(title: str, results: Sequence[Any]) -> None:
    frame = 100 * pd.DataFrame(results, dtype=float)
    print(title, pd.DataFrame({"mean": frame.mean(), "SE": frame.sem()}).round(2), flush=True)


def main(rows: int, tables: int) -> None:
    for signal in (0, 1):
        gains = [_gain(_table(rows, seed, signal)) for seed in range(tables // 2)]
        _report(f"Gain in points, with a signal of {signal}\n", gains)
    _report(
        "False alarms, in percent\n", [_false_alarms(_table(rows, n, 0)) for n in range(tables)]
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
