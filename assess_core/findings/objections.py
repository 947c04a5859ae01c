"""What speaks against using even the best model: a missed target, the baseline, calibration."""

from math import log

import numpy as np
from scipy.special import logit

from assess_core.data.phrases import quote
from assess_core.errors import Notice
from assess_core.findings import wording
from assess_core.findings.answer import EvaluationAnswer
from assess_core.findings.baseline import against_baseline
from assess_core.findings.cutoff_rules import Target
from assess_core.findings.cutoffs.misses import miss_of
from assess_core.findings.inference.score_intervals import Score

# Badly calibrated means surely off by more than this factor: in the odds, or in their spread.
_FACTOR = 1.5


def _beyond(score: Score, low: float, high: float) -> int:
    """-1 if the whole interval lies below `low`, 1 if above `high`, and otherwise 0."""
    if score.low is None or score.high is None:
        return 0
    return -1 if score.high < low else int(score.low > high)


def calibration_fault(answer: EvaluationAnswer, name: str) -> Notice | None:
    """On a test file or on predictions made elsewhere, which may differ from the training rows."""
    evaluation = answer.evaluation
    external = evaluation.recipe.has_test_file or not evaluation.recipe.trained
    if not (external and answer.question.names_a_class(evaluation)):
        return None
    intercept, slope = (answer.score(name, f"calibration_{key}") for key in ("intercept", "slope"))
    if intercept.value is None:
        return None
    sample, position = answer.uncut_sample(name), answer.positive_index
    said = sample.scores_for(position)
    if np.isin(said, (0, 1)).all():  # classes in effect, which nobody takes for risks
        return None
    expected, seen = said.mean(), (sample.truth == position).mean()
    # Very sure probabilities give a large intercept even where their mean is nearly right.
    visible = abs(logit(expected) - logit(seen)) > log(_FACTOR) / 2
    if visible and _beyond(intercept, -log(_FACTOR), log(_FACTOR)):
        fault = (
            f"it expects {wording.percent(expected)} of the cases to be "
            f"{quote(evaluation.classes[position])}, and {wording.percent(seen)} are"
        )
    elif side := _beyond(slope, 1 / _FACTOR, _FACTOR):
        how = "too timid" if side > 0 else "too extreme"
        fault = f"its probabilities are {how} (slope {wording.number(slope.value)}, ideally 1)"
    else:
        return None
    where = " on the test file" if evaluation.recipe.has_test_file else ""
    text = f"{name} is badly calibrated{where}: {fault}. Do not read its probabilities as risks."
    return Notice(text, "calibration", serious=True)


def objection_to(answer: EvaluationAnswer, name: str) -> str:
    """The first that applies; empty if none does."""
    question, evaluation = answer.question, answer.evaluation
    gives_classes = evaluation.design_info.has_classes and question.gives_classes(
        evaluation.learner(name)
    )
    if gives_classes and isinstance(question.rule, Target) and (miss := miss_of(answer, name)):
        return f"{name} {miss}."
    judged = [answer, answer.on_metric("cost")] if question.costs and gives_classes else [answer]
    for falls_short, text in (against_baseline(each, name) for each in judged):
        if falls_short:
            return text
    fault = calibration_fault(answer, name) if evaluation.recipe.has_test_file else None
    return fault.text if fault else ""
