"""The best threshold, with its performance measured on rows that did not choose it."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from assess_core.errors import AssessError
from assess_core.experiment.evaluation import LearnerResult
from assess_core.findings import wording
from assess_core.findings.findings import Findings
from assess_core.findings.inference.score_intervals import Score
from assess_core.findings.metrics.sample import ValidationSample, predicted_at, validation_of
from assess_core.stats import contingency, roc
from assess_core.stats.contingency import Counts
from assess_core.stats.metrics import METRICS, Metric
from assess_core.stats.results import TIE_DECIMALS, Floats, Ints

_PARTS = 10


@dataclass(frozen=True)
class BestThreshold:
    """A threshold, and what to expect of it.

    Attributes
    ----------
    threshold : float
        The best on all validation rows: the one to use.
    honest, apparent : dict of metric to Score
        With each row judged by a threshold chosen without it; and on the rows that chose it.
    text : str
    """

    learner: str
    rule: str
    positive: str
    threshold: float
    honest: dict[str, Score]
    apparent: dict[str, Score]
    text: str


@dataclass(frozen=True)
class Stakes:
    """What a rule may weigh: β, and what each kind of error costs beyond being right."""

    beta: float
    miss: float
    false_alarm: float


@dataclass(frozen=True)
class Rule:
    title: str
    metric: Metric  # the one that its result is told in
    merit: Callable[[roc.Sweep, Stakes], Floats]  # of each threshold; higher is better


def _f_beta(points: roc.Sweep, stakes: Stakes) -> Floats:
    fn, tn = points.tp[-1] - points.tp, points.fp[-1] - points.fp
    table = np.moveaxis(np.array([[points.tp, fn], [points.fp, tn]]), -1, 0)
    return np.nan_to_num(contingency.f_beta(Counts.of_table(table), stakes.beta)[:, 0])


def _youden(points: roc.Sweep, _: Stakes) -> Floats:
    return np.nan_to_num(points.true_positive_rate - points.false_positive_rate)


def _saving(points: roc.Sweep, stakes: Stakes) -> Floats:
    cost = stakes.miss * (points.tp[-1] - points.tp) + stakes.false_alarm * points.fp
    return -cost / (points.tp[-1] + points.fp[-1])


RULES = {
    "f_beta": Rule("F-β", METRICS["f_beta"], _f_beta),
    "youden": Rule("Youden's index", METRICS["recall"], _youden),
    "cost": Rule("Expected cost", METRICS["cost"], _saving),
}


def _best(points: roc.Sweep, merits: Floats) -> float:
    """Half-way down to the next score, where it is least likely to be unlucky."""
    place, scores = int(merits.round(TIE_DECIMALS).argmax()), points.thresholds
    if place == 0:
        return float(scores[1] + 1e-6 * max(abs(scores[1]), 1))
    if place == len(scores) - 1:
        return float(scores[place])
    middle = scores[place] / 2 + scores[place + 1] / 2
    return float(middle if middle > scores[place + 1] else scores[place])


def _parts(sample: ValidationSample, positive: int) -> Ints:
    """Deals the rows into parts by class. A row's repeats, and its group, share a part."""
    evaluation = sample.evaluation
    if evaluation.design_info.partition and evaluation.validated_rows < len(evaluation.truth):
        # Without a row key, uploaded repeats list rows anew; the search stays inside each repeat.
        return sample.split_of
    if evaluation.clusters is not None:
        return np.unique(evaluation.clusters[sample.rows], return_inverse=True)[1] % _PARTS
    _, first, again = np.unique(sample.rows, return_index=True, return_inverse=True)
    # Sorted before the seeded shuffle, so that the order of the table's rows plays no part.
    order = np.lexsort((sample.scores_for(positive)[first], sample.truth[first] == positive))
    order = order[np.random.default_rng(0).permutation(len(order))]
    order = order[np.argsort(sample.truth[first][order] == positive, kind="stable")]
    return (np.argsort(order) % _PARTS)[again]


def best_threshold(findings: Findings, learner: str, rule: str = "f_beta") -> BestThreshold:
    """Find the score from which a learner should call a row positive.

    Parameters
    ----------
    findings : Findings
        Its positive class, β, costs and confidence are used.
    learner : str
    rule : {"f_beta", "youden", "cost"}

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
    evaluation, question = findings.evaluation, findings.question
    result, positive = evaluation.learner(learner), question.positive_of(evaluation)
    label = evaluation.classes[positive]
    if rule not in RULES:
        raise AssessError(f"There is no rule “{rule}”. Choose from: {', '.join(RULES)}.")
    if result.scores is None:
        raise AssessError(f"{learner} gives no scores, so it has no threshold to move.")
    sample, costs = validation_of(evaluation).sample(result), question.costs_of(evaluation)
    others = np.where(np.arange(sample.classes) == positive, 0, sample.class_sizes)
    if min(sample.class_sizes[positive], others.sum()) < 2:
        raise AssessError(
            f"Choosing a threshold needs two or more validation rows of “{label}” and of the rest."
        )
    # What each kind of error costs beyond being right; several other classes weigh by their size.
    miss = np.average(costs[positive] - costs[positive, positive], weights=others)
    false_alarm = np.average(costs[:, positive] - costs.diagonal(), weights=others)
    stakes = Stakes(question.beta, miss, false_alarm)
    is_positive, scores = sample.truth == positive, sample.scores_for(positive)

    def choose(points: roc.Sweep) -> float:
        return _best(points, RULES[rule].merit(points, stakes))

    def judged_at(threshold: float | Floats, how: str) -> LearnerResult:
        predicted = predicted_at(result, positive, threshold)
        return replace(result, name=f"{learner}, {how}", predicted=predicted, scores=None)

    def search() -> tuple[float, LearnerResult, LearnerResult]:
        parts, by_row = _parts(sample, positive), np.empty(len(scores))
        repeat = evaluation.repeat_of[sample.split_of] * (parts is sample.split_of)
        for part in np.unique(parts):
            judged = parts == part
            choosing = ~judged & (repeat == repeat[judged][0])
            if not choosing.any():
                raise AssessError("Choosing a threshold needs rows from two or more groups.")
            by_row[judged] = choose(roc.sweep(is_positive[choosing], scores[choosing]))
        best = choose(sample.ranking(positive).sweep)
        return best, judged_at(by_row, "cross-fitted"), judged_at(best, "self-fitted")

    key = positive, rule, stakes
    threshold, fair, chosen = sample.cache.get("best threshold", key, search)
    asked = findings.asking(positive=label, average=None, test=None)
    metric = RULES[rule].metric
    metric = METRICS["f1"] if metric.setting == "beta" and question.beta == 1 else metric
    main = metric.key
    metrics = dict.fromkeys((main, "recall", "specificity", "precision", "accuracy"))
    honest, apparent = ({m: asked.score(each, m) for m in metrics} for each in (fair, chosen))
    within = wording.score_range(metric, honest[main].low, honest[main].high)
    text = (
        f"{learner} does best calling a row “{label}” from a score of "
        f"{wording.threshold(threshold)}. On rows "
        f"that did not choose the threshold, its {asked.subject(metric)} is "
        f"{wording.score(metric, honest[main].value)} ({wording.level(question.confidence)} "
        f"interval {within}); on the rows that chose it, it looks like "
        f"{wording.score(metric, apparent[main].value)}."
    )
    return BestThreshold(learner, rule, label, threshold, honest, apparent, text)
