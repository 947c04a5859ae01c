"""The parts of an answer as strict JSON. docs/api.md lists the keys."""

from dataclasses import asdict
from typing import Any

import numpy as np

from assess_core.errors import Notice
from assess_core.experiment.evaluation import Curve, Evaluation, LearnerResult
from assess_core.findings.verdicts.recommendation import Recommendation
from assess_core.findings.verdicts.verdict import Verdict
from assess_core.stats.contingency import defined_mean

VERDICT_KEYS = (
    *("a", "b", "metric", "difference", "low", "high", "test", "test_key", "p_value"),
    *("p_adjusted", "outcome", "about", "detectable_gap", "rows_needed", "text"),
    *("false_alarm_rate", "low_adjusted", "high_adjusted"),
)
_NOTICE_KEYS = ("text", "kind", "columns", "setting", "serious", "applied")


def plain(values: Any) -> Any:
    """Numbers for strict JSON, which has no NaN."""
    array = np.asarray(values, dtype=float)
    return np.where(np.isfinite(array), array, None).tolist()  # type: ignore[call-overload]


def verdict_record(verdict: Verdict) -> dict[str, Any]:
    return {key: getattr(verdict, key) for key in VERDICT_KEYS}


def recommendation_record(made: Recommendation) -> dict[str, Any]:
    listed = {"contenders": list(made.contenders), "ruled_out": list(made.ruled_out)}
    return asdict(made) | listed


def notice_record(notice: Notice) -> dict[str, Any]:
    listed = {"columns": list(notice.columns), "choices": list(map(asdict, notice.choices))}
    return {key: getattr(notice, key) for key in _NOTICE_KEYS} | listed


def data_record(evaluation: Evaluation, positive: str | None) -> dict[str, Any]:
    return {
        "name": evaluation.name,
        "rows": len(evaluation.truth),
        "validated_rows": evaluation.validated_rows,
        "target": evaluation.target,
        "classes": list(evaluation.classes),
        "positive": positive,
        "features": list(evaluation.features),
        "design": {
            "kind": evaluation.design,
            "description": evaluation.description,
            "splits": evaluation.split_count,
            "repeats": evaluation.repeat_count,
            "seed": evaluation.seed,
        },
    }


def _curve_record(curve: Curve | None) -> dict[str, Any] | None:
    if curve is None:
        return None
    errors = {
        key: plain(defined_mean(getattr(curve, key).T))
        for key in ("training_error", "validation_error")
    }
    return {"steps": plain(curve.steps), **errors}


def training_record(learner: LearnerResult) -> dict[str, Any]:
    search = learner.search
    tuning = search and {
        "metric": search.metric,
        "candidates": [dict(each) for each in search.candidates],
        "inner_scores": plain(defined_mean(search.inner_scores.T)),
        "chosen": [dict(search.candidates[place]) for place in search.chosen],
        "winning_inner_score": plain(np.nanmax(search.inner_scores, axis=1).mean()),
    }
    means = {key: getattr(learner, key) for key in ("training_error", "size")}
    return {
        "spec": learner.spec,
        "failure": learner.failure,
        **{key: None if each is None else plain(each.mean()) for key, each in means.items()},
        "tuning": tuning,
        "rounds_curve": _curve_record(learner.rounds_curve),
        "size_curve": _curve_record(learner.size_curve),
    }
