"""How often each test and interval was wrong in simulations where the truth is known.

`python -m benchmarks.verdicts` runs them and rewrites the stored results beside this file.
"""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from assess_core.findings import wording
from assess_core.findings.inference.catalogue import choose_test
from assess_core.findings.metrics.estimate import Estimate
from assess_core.stats.metric_kinds import Metric, RankMetric
from assess_core.stats.metrics import METRICS

STORED = Path(__file__).with_suffix(".json")


@dataclass(frozen=True)
class TrackRecord:
    """A rate over the simulated situations: of false alarms, or of intervals that held the truth.

    Attributes
    ----------
    worst, mean : float
    cells, datasets : int
        How many situations, and how many data sets in all.
    metric : str
        What it was measured on: the nearest of accuracy, F1 and AUC to the metric asked for.
    broke : bool
        Whether any situation missed the target.
    text : str
    caution : str
        A short warning if one did, and otherwise empty.
    """

    worst: float
    mean: float
    cells: int
    datasets: int
    metric: str
    broke: bool
    text: str
    caution: str


@cache
def _stored() -> dict[str, Any]:
    return json.loads(STORED.read_text(encoding="utf-8"))


def _nearest(measured: dict[str, Any], metric: Metric) -> str | None:
    alike = "auc" if isinstance(metric, RankMetric) else "accuracy" if metric.row_mean else "f1"
    return next((key for key in (alike, "accuracy", "f1", "auc") if key in measured), None)


def _scope(entry: dict[str, Any], measured: str) -> str:
    datasets, cells = entry["datasets"], wording.counted(entry["cells"], "situation")
    return f"In simulations of {METRICS[measured].noun} ({datasets:,} data sets in {cells})"


def track_record(design: str, test_key: str, metric: Metric) -> TrackRecord | None:
    """A test's false alarms at a stated 5%. `design` is the key of a `Design`."""
    measured = _stored()["false_alarms"].get(design, {}).get(test_key, {})
    if (key := _nearest(measured, metric)) is None:
        return None
    entry = measured[key]
    worst, mean = wording.percent(entry["worst"]), wording.percent(entry["mean"])
    text = (
        f"{_scope(entry, key)}, this test declared a winner between equals {mean} "
        f"of the time, and {worst} in the worst situation. Its stated rate is at most 5%."
    )
    caution = (
        f"Take care: in simulations this test raised false alarms up to {worst} of the time, "
        "against a stated 5%."
    )
    return TrackRecord(**entry, metric=key, text=text, caution=caution if entry["broke"] else "")


def coverage_record(
    design: str, metric: Metric, *, by_influence: bool = False
) -> TrackRecord | None:
    """How often the 95% interval of a score held the true value."""
    measured = _stored().get("coverage_by_influence" if by_influence else "coverage", {})
    measured = measured.get(design, {})
    if (key := _nearest(measured, metric)) is None:
        return None
    entry = measured[key]
    worst, mean = wording.percent(entry["worst"]), wording.percent(entry["mean"])
    text = (
        f"{_scope(entry, key)}, 95% intervals made this way held the true value {mean} of the "
        f"time, and {worst} in the worst situation."
    )
    caution = f"Take care: in simulations such 95% intervals were right as seldom as {worst}."
    return TrackRecord(**entry, metric=key, text=text, caution=caution if entry["broke"] else "")


def caution_for(estimate: Estimate, test_key: str | None) -> tuple[str, float | None]:
    """What a verdict must say of its test's false alarms, and their worst measured rate."""
    test, sample, design = choose_test(estimate, test_key), estimate.sample, estimate.sample.design
    record = track_record(design.key, test.key, estimate.metric)
    if record is None:
        return "", None
    if estimate.minority_rows >= test.reliable_from:
        return "", record.worst
    if not record.broke and sample.validation.models_alike and not sample.groups:
        alike = track_record("loo", "per_row", estimate.metric)
        if alike and alike.broke:
            lead = "So many splits behave like leave-one-out. " if design.by_split else ""
            return lead + alike.caution, alike.worst
    return record.caution, record.worst
