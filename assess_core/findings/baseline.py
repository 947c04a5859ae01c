"""The baseline: the best rule that needs no model, which gives every row the same class."""

from dataclasses import replace

import numpy as np

from assess_core.data.phrases import quote
from assess_core.experiment.evaluation import Evaluation, LearnerResult
from assess_core.findings import wording
from assess_core.findings.answer import EvaluationAnswer
from assess_core.findings.inference.gap import Gap
from assess_core.findings.inference.score_intervals import Score
from assess_core.findings.metrics.sample import ValidationSample, validation_of
from assess_core.findings.scoring import estimate_sample
from assess_core.findings.verdicts.verdict import Outcome, Pair
from assess_core.stats.intervals import z_value
from assess_core.stats.metric_kinds import CountMetric, Metric
from assess_core.stats.metrics import METRICS
from assess_core.stats.results import Interval

_SHORTFALLS = {
    "b_better": "does worse than",
    "equivalent": "is no better, within your margin, than",
    "undecided": "is not clearly better than",
}


def stand_in(answer: EvaluationAnswer) -> Metric | None:
    """The metric by which to ask whether a model is of any use, if the question's cannot say.

    A rule without a model is perfect on one class's recall or specificity, and on calibration.
    """
    metric = answer.metric
    if metric.best_at is not None:
        return METRICS["auc"]
    share = metric.share if isinstance(metric, CountMetric) and metric.per_class else None
    of_one_class = isinstance(answer.question.focus_of(answer.evaluation, metric), int)
    return METRICS["balanced_accuracy"] if share and share.same_rows and of_one_class else None


def _score_of_saying(answer: EvaluationAnswer, name: str, position: int) -> float:
    """On this learner's rows."""
    own = answer.sample(name)
    assert own.predicted is not None
    saying = ValidationSample(own.validation, own.learner, np.full_like(own.predicted, position))
    return estimate_sample(saying, answer.question, answer.metric).value


def best_class(answer: EvaluationAnswer) -> str:
    """The commonest class, unless another scores better."""
    evaluation, question, metric = answer.evaluation, answer.question, answer.metric
    sizes, positive = evaluation.validated_sizes, answer.positive_index
    best = int(sizes.argmax())
    if metric.setting == "costs":
        best = int((sizes @ question.costs_per_row(evaluation)).argmin())
    elif metric.needs == "labels" and metric.per_class and answer.ranking:
        other = int(np.where(np.arange(len(sizes)) == positive, -1, sizes).argmax())
        tried = best, positive if best == other else other
        scores = np.array([_score_of_saying(answer, answer.ranking[0], each) for each in tried])
        best = tried[np.nan_to_num(metric.merit(scores), nan=-np.inf).round(12).argmax()]
    return evaluation.classes[best]


def always_saying(evaluation: Evaluation, label: str) -> LearnerResult:
    """Its probabilities are the shares of the classes."""

    def make() -> LearnerResult:
        shares, size = evaluation.validated_sizes / evaluation.validated_rows, len(evaluation.rows)
        predicted = np.broadcast_to(evaluation.classes.index(label), size)
        scores = np.broadcast_to(shares, (size, len(shares)))
        return LearnerResult("the baseline", predicted, scores, probabilities=True)

    return validation_of(evaluation).cache.get("baseline", label, make)


def checked_pair(pair: Pair, score: Score, metric: Metric) -> Pair:
    """A chart draws the baseline as a line, which a better learner's own interval must clear too.

    Where it does not, that interval joins the gap's, which then includes zero.
    """
    if not (pair.gap and pair.retest):
        return pair
    floor, retest = pair.value_b, pair.retest
    assert score.low is not None and score.high is not None and floor is not None
    own = Interval(score.low - floor, score.high - floor)

    def checked(gap: Gap) -> Gap:
        result = gap.result
        if score.holds(floor):
            result = replace(result, p_value=1.0).within(result.interval.joined(own))
        # No learner can do better than perfectly, nor worse than the metric allows.
        ends = metric.lowest - floor, metric.highest - floor
        result = result.within(result.interval.clipped(*ends))
        return replace(gap, result=result)

    return replace(pair, gap=checked(pair.gap), retest=lambda level: checked(retest(level)))


def _floor(answer: EvaluationAnswer, name: str, label: str) -> float:
    """What the baseline scores on this learner's rows."""
    metric, evaluation = answer.metric, answer.evaluation
    if not evaluation.design_info.separate:
        return answer.estimate(always_saying(evaluation, label)).value
    if metric.needs == "labels" and evaluation.design_info.has_classes:
        return _score_of_saying(answer, name, evaluation.classes.index(label))
    return np.nan if metric.chance is None else metric.chance


def _outcome(answer: EvaluationAnswer, name: str, floor: float) -> Outcome:
    """The verdict's, or where no test can decide, what the learner's own interval shows."""
    verdict, score = answer.baseline_verdicts.get(name), answer.score(name)
    if verdict and (verdict.interval or verdict.winner):
        return verdict.outcome
    if score.holds(floor):
        return "undecided"
    return (
        "a_better" if answer.metric.merit(score.value) > answer.metric.merit(floor) else "b_better"
    )


def _lacks_only_splits(answer: EvaluationAnswer, name: str) -> bool:
    """Whether a lead is many standard errors, and undecided because a few folds weaken the test."""
    verdicts = answer.baseline_verdicts
    if name not in verdicts or verdicts[name].p_value == 1:
        return False
    result, level = verdicts[name].result, (1 - answer.question.confidence) / len(verdicts)
    wide = result.estimate * answer.metric.sign > z_value(1 - level) * result.standard_error
    return wide and answer.evaluation.design_info.by_split


def against_baseline(answer: EvaluationAnswer, name: str) -> tuple[bool, str]:
    """Whether the learner falls short of the baseline, and how it stands, in words."""
    if other := stand_in(answer):
        answer = answer.on_metric(other.key)
    label = answer.baseline_class
    metric, floor, value = answer.metric, _floor(answer, name, label), answer.score(name).value
    # No model can beat a baseline that is perfect on this metric.
    if np.isnan(floor) or floor == metric.ideal or value is None:
        return False, ""
    rule, outcome = f"always saying {quote(label)}", _outcome(answer, name, floor)
    scores = f"{wording.score(metric, value)} against {wording.score(metric, floor)}"
    scored = f"{rule} ({metric.noun} {scores})"
    if outcome == "a_better":
        verdict = answer.baseline_verdicts.get(name)
        return False, f"It {'leads' if verdict and not verdict.winner else 'beats'} {scored}."
    if outcome == "undecided" and _lacks_only_splits(answer, name):
        return False, f"It leads {scored}, but so few splits cannot decide that."
    rivals = (v for other, v in answer.baseline_verdicts.items() if other != name)
    best_of_all = answer.ranking[1:] and name == answer.ranking[0]
    if best_of_all and all(verdict.outcome != "a_better" for verdict in rivals):
        name = f"Even the best, {name},"
    return True, (
        f"{name} {_SHORTFALLS[outcome]} {rule}, which needs no model: its {answer.subject()} is "
        f"{scores}."
    )
