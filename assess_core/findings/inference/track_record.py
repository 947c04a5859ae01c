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
_SIMULATED = 0.95  # the confidence of every simulation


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
    text, brief : str
        In a sentence, and for a table. They give the rates only if those were measured on the
        metric and at the confidence that were asked for.
    caution : str
        A short warning if the target was missed, and otherwise empty.
    """

    worst: float
    mean: float
    cells: int
    datasets: int
    metric: str
    broke: bool
    text: str
    brief: str
    caution: str


@cache
def _stored() -> dict[str, Any]:
    return json.loads(STORED.read_text(encoding="utf-8"))


def _nearest(measured: dict[str, Any], metric: Metric) -> str | None:
    alike = "auc" if isinstance(metric, RankMetric) else "accuracy" if metric.row_mean else "f1"
    return next((key for key in (alike, "accuracy", "f1", "auc") if key in measured), None)


@dataclass(frozen=True)
class _Words:
    """The templates for one kind of rate."""

    rates: str
    warning: str
    kept: str  # without figures, as is the next
    missed: str


_ALARMS = _Words(
    "this test declared a winner between equals {mean} of the time, and {worst} in the worst "
    "situation. Its stated rate is at most 5%",
    "this test raised false alarms up to {worst} of the time, against a stated 5%",
    "this test raised no more false alarms than it states",
    "this test raised more false alarms than it states",
)
_COVERAGE = _Words(
    "95% intervals made this way held the true value {mean} of the time, and {worst} in the worst "
    "situation",
    "such 95% intervals were right as seldom as {worst}",
    "intervals made this way held the true value about as often as they state",
    "intervals made this way held the true value less often than they state",
)


def _record(
    measured: dict[str, Any], metric: Metric, confidence: float, words: _Words
) -> TrackRecord | None:
    if (key := _nearest(measured, metric)) is None:
        return None
    entry, simulated = measured[key], METRICS[key]
    rates = {name: wording.percent(entry[name]) for name in ("mean", "worst")}
    same = metric is simulated or (metric.counts_errors and simulated.counts_errors)
    if same and confidence == _SIMULATED:
        size = f"{entry['datasets']:,} data sets in {wording.counted(entry['cells'], 'situation')}"
        text = f"In simulations of {metric.noun} ({size}), {words.rates.format(**rates)}."
        caution = f"Take care: in simulations {words.warning.format(**rates)}."
        brief = "{mean} on average, {worst} at worst".format(**rates)
    else:
        finding = words.missed if entry["broke"] else words.kept
        asked = f"{metric.noun} at {wording.level(confidence)}"
        text = f"In simulations of similar questions, {finding}. They did not cover {asked}."
        caution = f"Take care: in simulations of similar questions, {finding}."
        brief = f"{'worse than' if entry['broke'] else 'as'} stated, on similar questions"
    caution = caution if entry["broke"] else ""
    return TrackRecord(**entry, metric=key, text=text, brief=brief, caution=caution)


def track_record(
    design: str, test_key: str, metric: Metric, confidence: float = _SIMULATED
) -> TrackRecord | None:
    """A test's false alarms. `design` is the key of a `Design`."""
    measured = _stored()["false_alarms"].get(design, {}).get(test_key, {})
    return _record(measured, metric, confidence, _ALARMS)


def coverage_record(
    design: str, metric: Metric, confidence: float = _SIMULATED, *, by_influence: bool = False
) -> TrackRecord | None:
    """How often the interval of a score held the true value."""
    measured = _stored().get("coverage_by_influence" if by_influence else "coverage", {})
    return _record(measured.get(design, {}), metric, confidence, _COVERAGE)


def caution_for(
    estimate: Estimate, test_key: str | None, confidence: float = _SIMULATED
) -> tuple[str, float | None]:
    """What a verdict must say of its test's false alarms, and their worst measured rate."""
    test, sample, design = choose_test(estimate, test_key), estimate.sample, estimate.sample.design
    record = track_record(design.key, test.key, estimate.metric, confidence)
    if record is None:
        return "", None
    if estimate.minority_rows >= test.reliable_from:
        return "", record.worst
    if not record.broke and sample.validation.models_alike and not sample.groups:
        alike = track_record("loo", "per_row", estimate.metric, confidence)
        if alike and alike.broke:
            lead = "So many splits behave like leave-one-out. " if design.by_split else ""
            return lead + alike.caution, alike.worst
    return record.caution, record.worst
