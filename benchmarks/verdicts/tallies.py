"""From the trials to rates: false alarms, power, coverage and width."""

from collections.abc import Iterator, Mapping
from math import sqrt
from typing import Any

import numpy as np
import pandas as pd

from assess_core.stats.intervals import z_value
from assess_core.stats.results import Floats
from benchmarks.verdicts.cells import Cell
from benchmarks.verdicts.trials import MEASURED, Trials

# A test that was on offer in fewer of a cell's data sets than this share is not judged there.
_LEAST_SHARE = 0.4
LEVEL = 0.05
LEAST_COVERAGE = 0.93


def most_false_alarms(datasets: int) -> float:
    """The stated level plus two simulation errors."""
    return LEVEL + 2 * sqrt(LEVEL * (1 - LEVEL) / datasets)


def rates(cell: Cell, trials: Trials, truth: Mapping[str, Floats] | Floats) -> pd.DataFrame:
    """A row for each scheme, metric and thing measured.

    `truth` is by scheme where the algorithms are judged, and by trained pair where models are.
    """
    run = len(np.unique(np.concatenate([lines[:, 0] for lines in trials.values()])))

    def found() -> Iterator[dict[str, Any]]:
        for (scheme, design, metric, what), lines in trials.items():
            if len(lines) < _LEAST_SHARE * run:
                continue
            number, *columns = lines.T
            if isinstance(truth, Mapping):
                a, b = truth[scheme][:, MEASURED.index(metric)]
            else:
                a, b = truth[number.astype(int) % len(truth), :, MEASURED.index(metric)].T
            row = {"scheme": scheme, "design": design, "metric": metric, "datasets": len(lines)}
            if what in ("score", "verdict"):
                low, high, true = columns[1], columns[2], a if what == "score" else a - b
                yield row | {
                    "what": "score" if what == "score" else "gap",
                    "rate": np.mean((low <= true + 1e-9) & (true - 1e-9 <= high)),
                    "width": np.mean(high - low),
                    "narrowest": np.min(high - low),
                    "ratio": np.mean(high - low) / (2 * z_value(1 - LEVEL) * columns[0].std()),
                }
            if what == "verdict":
                yield row | {"what": what, "rate": _found(cell, columns[3], a - b)}
            elif what != "score":
                decided = np.sign(columns[1]) * (columns[0] < LEVEL)
                yield row | {"what": what, "rate": _found(cell, decided, a - b), "test": True}

    table = pd.DataFrame(found()).assign(cell=cell.name, null=cell.null, unseen=cell.unseen)
    error = np.sqrt(table.rate * (1 - table.rate) / table.datasets)
    return table.assign(test=table.test.notna(), error=error)


def _found(cell: Cell, decided: Floats, true_gap: Floats) -> float:
    """Any winner in a null cell is a false alarm; elsewhere only the right winner is power."""
    return float(np.mean(decided != 0 if cell.null else decided * true_gap > 0))


def over_limit(rows: pd.DataFrame) -> pd.Series:
    return rows.rate > rows.datasets.map(most_false_alarms)


def near_misses(table: pd.DataFrame) -> list[tuple[str, str]]:
    """The schemes and metrics whose defaults miss a target by no more than luck might."""
    alarms = (table.what == "verdict") & table.null & over_limit(table)
    alarms &= table.rate - 4 * table.error < LEVEL
    cover = table.what.isin(["score", "gap"]) & (table.rate < LEAST_COVERAGE)
    cover &= table.rate + 2 * table.error > LEAST_COVERAGE
    return sorted(set(zip(table.scheme[alarms | cover], table.metric[alarms | cover], strict=True)))


def _entry(rows: pd.DataFrame, worst: float, broke: bool) -> dict[str, Any]:
    return {
        "worst": round(float(worst), 4),
        "mean": round(float(rows.rate.mean()), 4),
        "cells": len(rows),
        "datasets": int(rows.datasets.sum()),
        "broke": bool(broke),
    }


def stored_results(table: pd.DataFrame, intervals: str = "coverage") -> dict[str, Any]:
    """What `assess_core.findings.track_record` reads, with the coverage under `intervals`."""
    alarms: dict[str, Any] = {}
    coverage: dict[str, Any] = {}
    tests = table[table.test & table.null].groupby(["design", "what", "metric"])
    for (design, test, metric), rows in tests:
        entry = _entry(rows, rows.rate.max(), over_limit(rows).any())
        alarms.setdefault(design, {}).setdefault(test, {})[metric] = entry
    for (design, metric), rows in table[table.what == "score"].groupby(["design", "metric"]):
        worst = rows.rate.min()
        coverage.setdefault(design, {})[metric] = _entry(rows, worst, worst < LEAST_COVERAGE)
    return {"false_alarms": alarms, intervals: coverage}


def merged(stored: dict[str, Any], results: dict[str, Any]) -> dict[str, Any]:
    """The stored results, with those of one part of the study in place of the old ones."""
    return stored | {
        key: merged(stored.get(key, {}), value) if isinstance(value, dict) else value
        for key, value in results.items()
    }
