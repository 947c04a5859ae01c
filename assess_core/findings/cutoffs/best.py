"""The best threshold, with its performance measured on rows that did not choose it."""

from dataclasses import dataclass, replace
from typing import Any, TypeVar

from assess_core.errors import AssessError
from assess_core.findings import wording
from assess_core.findings.answer import EvaluationAnswer
from assess_core.findings.cutoff_rules import Target
from assess_core.findings.cutoffs.bootstrap import bootstrap_steps
from assess_core.findings.cutoffs.in_force import Cutoff, cutoff_of, own_units
from assess_core.findings.inference.score_intervals import Score
from assess_core.findings.metrics.sample import Cut
from assess_core.findings.question import Question
from assess_core.findings.scoring import score_sample
from assess_core.stats.bootstrap import percentile_interval
from assess_core.stats.metrics import METRICS

_REPORTED = ("recall", "specificity", "precision", "npv", "accuracy")
_Answer = TypeVar("_Answer", bound=EvaluationAnswer)


@dataclass(frozen=True)
class BestThreshold:
    """A threshold, and what to expect of it.

    Attributes
    ----------
    threshold : float
        The one to use, in the units of the model's own column: the best on all validation rows,
        or with a test file on the training rows.
    honest, apparent : dict of metric to Score
        With each row scored at a threshold chosen without it; and on the rows that chose it.
    text : str
    low, high : float
        The range in which the threshold would fall on other samples like this one. None where a
        study without the data knows the threshold's units, but not those of this range.
    lower : bool
        Whether rows are positive at or below the threshold, rather than at or above it.
    shortfall : str
        Why the rule's aim cannot be met, if it cannot.
    is_rank : bool
        Whether the threshold and its range are ranks, as a marker's values were left out.
    """

    learner: str
    rule: str
    positive: str
    threshold: float
    honest: dict[str, Score]
    apparent: dict[str, Score]
    text: str
    low: float | None = None
    high: float | None = None
    lower: bool = False
    shortfall: str = ""
    is_rank: bool = False


def _for_cutoff_class(findings: EvaluationAnswer) -> dict[str, Any]:
    """The changes that make the question about the class that cut-offs are set for."""
    evaluation, question = findings.evaluation, findings.question
    position = question.cutoff_class(evaluation)
    return {
        "positive": evaluation.classes[position],
        "prevalence": question.prevalence_of(evaluation, position),
        "average": None,
        "test": None,
    }


def about_cutoff(findings: _Answer) -> _Answer:
    """The same question, about the class that cut-offs are set for."""
    return findings.asking(**_for_cutoff_class(findings))


def _text(
    question: Question, cutoff: Cutoff, honest: dict[str, Score], apparent: dict[str, Score]
) -> str:
    assert cutoff.rule is not None

    def phrase(key: str) -> str:
        metric, score = METRICS[key], honest[key]
        subject = metric.with_clinical_name(question.subject(cutoff.scored.evaluation, metric))
        text = f"its {subject} is {wording.score(metric, score.value)}"
        if score.value is None:
            return text
        within = wording.score_range(metric, score.low, score.high)
        return f"{text} ({wording.level(question.confidence)} interval {within})"

    main, second, *_ = honest
    if not cutoff.rule.uses_truth:
        scores = f"There {phrase(main)}, and {phrase('recall')}."
    elif isinstance(cutoff.rule, Target):
        scores = f"On rows that did not choose it, {phrase(main)}, and {phrase(second)}."
    else:
        scores = (
            f"On rows that did not choose it, {phrase(main)}; on the rows that chose it, it looks "
            f"like {wording.score(METRICS[main], apparent[main].value)}."
        )
    return " ".join(filter(None, [cutoff.text, cutoff.shortfall, scores]))


def _range(cutoff: Cutoff, confidence: float) -> tuple[float | None, float | None]:
    assert cutoff.rule is not None
    draws = cutoff.chosen_on.cache.get(
        ("bootstrap", cutoff.rule.title), cutoff, lambda: bootstrap_steps([cutoff])[0]
    )
    found = percentile_interval(draws, confidence)
    scores = [*cutoff.scale.threshold([found.low, found.high]).tolist(), cutoff.threshold]
    ends = [replace(cutoff, threshold=score) for score in (min(scores), max(scores))]
    if cutoff.is_rank:
        values = [own_units(cutoff.scored.learner, cutoff.label, end.threshold) for end in ends]
    elif any(end.is_rank for end in ends):
        return None, None
    else:
        values = [end.value for end in ends]
    return min(values), max(values)


def best_threshold(findings: EvaluationAnswer, learner: str, rule: str = "f_beta") -> BestThreshold:
    """Find the score from which a learner should call a row positive.

    To make every score and verdict at it, pass the rule to `summarize` as ``best_threshold``.

    Parameters
    ----------
    findings : Findings
        Its positive class, β, costs, prevalence and confidence are used.
    learner : str
    rule : str
        ``"f_beta"``, ``"youden"`` or ``"cost"``; a target for recall, specificity, precision or
        NPV, such as ``"recall>=0.9"``; or ``"top=500"``, ``"top=500 of 5000"`` or ``"top=10%"``.

    Examples
    --------
    >>> import assess_core as ac
    >>> run = ac.evaluate("ionosphere", learners={"m": "logistic"}, scheme=ac.KFold(folds=5))
    >>> best = ac.best_threshold(ac.summarize(run, costs={"fp": 1, "fn": 9}), "m", rule="cost")
    >>> best.threshold < 0.5
    True
    """
    if not isinstance(findings, EvaluationAnswer):
        raise AssessError("A threshold needs what `summarize` returns for one data set.")
    result = findings.evaluation.learner(learner)
    changes = _for_cutoff_class(findings)
    question = replace(findings.question, best_threshold=str(rule), threshold=None, **changes)
    if (cutoff := cutoff_of(findings.evaluation, question, result)) is None or cutoff.rule is None:
        raise AssessError(f"{learner} gives no scores, so it has no threshold to move.")

    held_out = cutoff.scored.validation.sample(result, cutoff)
    choosing = cutoff.chosen_on
    cut = Cut(cutoff.positive, cutoff.threshold, None, cutoff.budget, cutoff.filling)
    in_sample = choosing.cache.get(
        ("in sample", cutoff.rule.title), cut, lambda: choosing.cut_at(cut)
    )
    main = cutoff.rule.metric
    main = METRICS["f1"] if main.setting == "beta" and question.beta == 1 else main
    keys = dict.fromkeys((main.key, *_REPORTED))
    honest = {key: score_sample(held_out, question, METRICS[key]) for key in keys}
    apparent = {key: score_sample(in_sample, question, METRICS[key]) for key in keys}
    return BestThreshold(
        learner,
        cutoff.rule.key,
        cutoff.label,
        cutoff.value,
        honest,
        apparent,
        _text(question, cutoff, honest, apparent),
        *_range(cutoff, question.confidence),
        cutoff.lower,
        cutoff.shortfall,
        cutoff.is_rank,
    )
