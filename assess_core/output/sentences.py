"""The sentences that open the views of one learner."""

import numpy as np

from assess_core.findings import wording
from assess_core.findings.findings import Findings
from assess_core.output.tables import with_interval
from assess_core.stats.metrics import METRICS


def commonest_mistake(findings: Findings, name: str) -> tuple[str, str] | None:
    """The true and the predicted class of the fullest cell off the diagonal."""
    wrong = np.array(findings.contingency(name))
    np.fill_diagonal(wrong, 0)
    true, predicted = np.unravel_index(wrong.argmax(), wrong.shape)
    classes = findings.evaluation.classes
    return (classes[true], classes[predicted]) if wrong.any() else None


def contingency_text(findings: Findings, name: str) -> str:
    right = (
        f"{name} gets {wording.percent(findings.score(name, 'accuracy').value)} of the rows right."
    )
    if mistake := commonest_mistake(findings, name):
        return f"{right} Its commonest mistake is to say “{mistake[1]}” when it is “{mistake[0]}”."
    return right


def threshold_text(findings: Findings, name: str) -> str:
    scores = (
        f"{METRICS[key].noun} is {with_interval(METRICS[key], findings.score(name, key))}"
        for key in ("recall", "precision", "accuracy")
    )
    return f"At this threshold, {wording.listed(list(scores))}."
