"""What every kind of findings shares when it becomes JSON, a DataFrame or a notebook cell."""

from collections.abc import Sequence
from dataclasses import asdict
from html import escape
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
import pandas as pd

from assess_core.errors import Notice
from assess_core.experiment.evaluation import Curve, LearnerResult
from assess_core.findings import wording
from assess_core.findings.question import Question
from assess_core.findings.tallies import belief_of, tally_of
from assess_core.findings.verdicts import Verdict
from assess_core.stats.metrics import Metric, defined_mean

if TYPE_CHECKING:
    from assess_core.findings.findings import Findings

VERDICT_KEYS = (
    *("a", "b", "metric", "difference", "low", "high", "test", "test_key", "p_value"),
    *("p_adjusted", "outcome", "about", "detectable_gap", "rows_needed", "text"),
    "false_alarm_rate",
)
NOTICE_KEYS = ("text", "kind", "columns", "setting", "serious")


class Answer(Protocol):
    """`Findings` and `Rankings` alike."""

    @property
    def question(self) -> Question: ...
    @property
    def metric(self) -> Metric: ...
    @property
    def headline(self) -> str: ...
    @property
    def verdicts(self) -> tuple[Verdict, ...]: ...
    @property
    def notices(self) -> tuple[Notice, ...]: ...
    @property
    def caveats(self) -> tuple[Notice, ...]: ...


def plain(values: Any) -> Any:
    """Numbers for strict JSON, which has no NaN."""
    array = np.asarray(values, dtype=float)
    return np.where(np.isfinite(array), array, None).tolist()  # type: ignore[call-overload]


def _verdict_record(verdict: Verdict) -> dict[str, Any]:
    return {key: getattr(verdict, key) for key in VERDICT_KEYS}


def shared_record(answer: Answer) -> dict[str, Any]:
    def records(notices: Sequence[Notice]) -> list[dict[str, Any]]:
        return [
            {key: getattr(notice, key) for key in NOTICE_KEYS} | {"columns": list(notice.columns)}
            for notice in notices
        ]

    return {
        "metric": answer.metric.key,
        "confidence": answer.question.confidence,
        "headline": answer.headline,
        "verdicts": list(map(_verdict_record, answer.verdicts)),
        "notices": records(answer.notices),
        "caveats": records(answer.caveats),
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


def _counts_record(findings: "Findings", verdict: Verdict) -> dict[str, Any]:
    if verdict.difference is None:
        return {"tally": None, "bayes": None}
    a, b = findings.measure(verdict.a), findings.measure(verdict.b)
    found = {"tally": tally_of(a, b), "bayes": belief_of(a, b, findings.question.margin)}
    return {key: each and asdict(each) for key, each in found.items()}


def findings_record(findings: "Findings") -> dict[str, Any]:
    evaluation = findings.evaluation
    learners = [
        {
            "name": learner.name,
            "contingency": findings.contingency(learner),
            "metrics": {m.key: asdict(findings.score(learner, m.key)) for m in findings.metrics},
            **training_record(learner),
        }
        for learner in evaluation.learners
    ]
    record = {
        "name": evaluation.name,
        "rows": len(evaluation.truth),
        "validated_rows": evaluation.validated_rows,
        "target": evaluation.target,
        "classes": list(evaluation.classes),
        "positive": findings.positive,
        "features": list(evaluation.features),
        "design": {
            "kind": evaluation.design,
            "description": evaluation.description,
            "splits": evaluation.split_count,
            "repeats": evaluation.repeat_count,
            "seed": evaluation.seed,
        },
        "learners": learners,
        "cochran_q": findings.overall
        and {key: getattr(findings.overall, key) for key in ("statistic", "df", "p_value")},
        **shared_record(findings),
    }
    for verdict, listed in zip(findings.verdicts, record["verdicts"], strict=True):
        listed |= _counts_record(findings, verdict)
    return record


def scores_frame(findings: "Findings") -> pd.DataFrame:
    return pd.DataFrame(
        {
            "learner": learner.name,
            "metric": metric.key,
            **asdict(findings.score(learner, metric.key)),
        }
        for learner in findings.evaluation.learners
        for metric in findings.metrics
    )


def verdicts_frame(verdicts: Sequence[Verdict]) -> pd.DataFrame:
    return pd.DataFrame(map(_verdict_record, verdicts), columns=list(VERDICT_KEYS))


def notebook_html(answer: Answer, table: pd.DataFrame) -> str:
    lines = [verdict.text for verdict in answer.verdicts]
    lines += [notice.text for notice in answer.notices + answer.caveats]
    items = "".join(f"<li>{escape(line)}</li>" for line in lines)
    # The classes keep a notebook from reading a pair of dollar signs as mathematics.
    return (
        '<div class="tex2jax_ignore mathjax_ignore">'
        f"<p><strong>{escape(answer.headline)}</strong></p>"
        f"{table.to_html(index=False, border=0)}<ul>{items}</ul></div>"
    )


def findings_html(findings: "Findings") -> str:
    rows = [(name, findings.score(name)) for name in findings.ranking]
    table = {
        "Learner": findings.ranking,
        findings.metric.title: [wording.score(findings.metric, s.value) for _, s in rows],
        "Interval": [wording.score_range(findings.metric, s.low, s.high) for _, s in rows],
    }
    return notebook_html(findings, pd.DataFrame(table))
