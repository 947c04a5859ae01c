"""The best threshold, with its performance measured on rows that did not choose it."""

from dataclasses import dataclass, replace

from assess_core.errors import AssessError
from assess_core.findings import wording
from assess_core.findings.cutoff_rules import Target
from assess_core.findings.cutoffs.in_force import Cutoff, own_units, redrawn
from assess_core.findings.findings import Findings
from assess_core.findings.inference.score_intervals import Score
from assess_core.findings.metrics.sample import predicted_at
from assess_core.stats.bootstrap import percentile_interval
from assess_core.stats.metric_kinds import Metric
from assess_core.stats.metrics import METRICS

_TOLD = ("recall", "specificity", "precision", "npv", "accuracy")


@dataclass(frozen=True)
class BestThreshold:
    """A threshold, and what to expect of it.

    Attributes
    ----------
    threshold : float
        The one to use, in the units of the model's own column: the best on all validation rows,
        or with a test file on the training rows.
    honest, apparent : dict of metric to Score
        With each row judged by a threshold chosen without it; and on the rows that chose it.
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


def about_cutoff(findings: Findings) -> Findings:
    """The same question, about the class that cut-offs are set for."""
    evaluation, question = findings.evaluation, findings.question
    position = question.cutoff_class(evaluation)
    return findings.asking(
        positive=evaluation.classes[position],
        prevalence=question.prevalence_of(evaluation, position),
        average=None,
        test=None,
    )


def _text(
    asked: Findings, cutoff: Cutoff, metrics: list[Metric], apparent: dict[str, Score]
) -> str:
    name, rule = cutoff.scored.learner.name, cutoff.rule
    assert rule is not None

    def told(metric: Metric) -> str:
        score = asked.score(name, metric.key)
        within = wording.score_range(metric, score.low, score.high)
        within = f" ({wording.level(asked.question.confidence)} interval {within})"
        within *= score.value is not None
        subject = metric.with_clinical_name(asked.subject(metric))
        return f"its {subject} is {wording.score(metric, score.value)}{within}"

    main = metrics[0]
    if not rule.sees_truth:
        scores = f"There {told(main)}, and {told(METRICS['recall'])}."
    elif isinstance(rule, Target):
        scores = f"On rows that did not choose it, {told(main)}, and {told(metrics[1])}."
    else:
        scores = (
            f"On rows that did not choose it, {told(main)}; on the rows that chose it, it looks "
            f"like {wording.score(main, apparent[main.key].value)}."
        )
    return " ".join(filter(None, [cutoff.text, cutoff.shortfall, scores]))


def _range(cutoff: Cutoff, confidence: float) -> tuple[float | None, float | None]:
    assert cutoff.rule is not None
    draws = cutoff.chosen_on.cache.get(
        ("redrawn", cutoff.rule.title), cutoff, lambda: redrawn([cutoff])[0]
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


def best_threshold(findings: Findings, learner: str, rule: str = "f_beta") -> BestThreshold:
    """Find the score from which a learner should call a row positive.

    To make every score and verdict at it, pass the rule to `summarize` as ``best_threshold``.

    Parameters
    ----------
    findings : Findings
        Its positive class, β, costs, prevalence and confidence are used.
    learner : str
    rule : str
        ``"f_beta"``, ``"youden"`` or ``"cost"``; a target for recall, specificity, precision or
        NPV, such as ``"recall>=0.9"``; or ``"top=500"`` or ``"top=10%"``.

    Examples
    --------
    >>> import assess_core as ac
    >>> run = ac.evaluate("ionosphere", learners={"m": "logistic"}, scheme=ac.KFold(folds=5))
    >>> best = ac.best_threshold(ac.summarize(run, costs={"fp": 1, "fn": 9}), "m", rule="cost")
    >>> best.threshold < 0.5
    True
    """
    if not isinstance(findings, Findings):
        raise AssessError("A threshold needs what `summarize` returns for one data set.")
    result = findings.evaluation.learner(learner)
    asked = about_cutoff(findings).asking(best_threshold=str(rule), threshold=None)
    if (cutoff := asked.cutoff(learner)) is None or cutoff.rule is None:
        raise AssessError(f"{learner} gives no scores, so it has no threshold to move.")

    choosing, slot = cutoff.chosen_on, cutoff.rule.title
    cache, in_hand = choosing.cache, asked
    if cutoff.training:
        in_hand = Findings(
            choosing.evaluation, replace(asked.question, metric=None, best_threshold=None)
        )
    self_fitted = cache.get(
        ("self-fitted", slot),
        cutoff,
        lambda: replace(
            choosing.learner,
            name=f"{learner}, self-fitted",
            predicted=predicted_at(choosing.learner, cutoff.positive, cutoff.threshold),
            scores=None,
        ),
    )
    main = cutoff.rule.metric
    main = METRICS["f1"] if main.setting == "beta" and asked.question.beta == 1 else main
    keys = dict.fromkeys((main.key, *_TOLD))
    honest = {key: asked.score(result, key) for key in keys}
    apparent = {key: in_hand.score(self_fitted, key) for key in keys}
    return BestThreshold(
        learner,
        cutoff.rule.key,
        cutoff.label,
        cutoff.value,
        honest,
        apparent,
        _text(asked, cutoff, [METRICS[key] for key in keys], apparent),
        *_range(cutoff, asked.question.confidence),
        cutoff.lower,
        cutoff.shortfall,
        cutoff.is_rank,
    )
