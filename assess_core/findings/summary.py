"""The public way to ask a question of a result."""

from collections.abc import Mapping, Sequence
from typing import Any, overload

from assess_core.errors import AssessError
from assess_core.experiment.evaluation import Collection, Evaluation, Result
from assess_core.findings.findings import Findings
from assess_core.findings.question import Question
from assess_core.findings.rankings import Rankings


def answer(result: Result, question: Question) -> Findings | Rankings:
    if isinstance(result, Collection):
        return Rankings(result, question)
    if isinstance(result, Evaluation):
        return Findings(result, question)
    raise AssessError(
        f"A {type(result).__name__} cannot be summarized. Pass what `evaluate` or "
        "`from_predictions` returns."
    )


def check_subgroups(found: Findings | Rankings) -> None:
    """Refuse a column that makes no subgroups. A saved question says so and opens all the same."""
    if isinstance(found, Findings):
        found.breakdown.check()


@overload
def summarize(evaluation: Evaluation, **question: Any) -> Findings: ...
@overload
def summarize(evaluation: Collection, **question: Any) -> Rankings: ...
def summarize(  # type: ignore[misc]
    evaluation: Result,
    *,
    metric: str | None = None,
    positive: object = None,
    confidence: float = 0.95,
    beta: float = 1.0,
    average: str | None = None,
    threshold: float | Mapping[str, float] | None = None,
    costs: Any = None,
    margin: float | None = None,
    test: str | None = None,
    interval: str | None = None,
    adjust: str = "holm",
    best_threshold: str | None = None,
    threshold_for: object = None,
    threshold_probability: float | None = None,
    prevalence: float | None = None,
    by: str | Sequence[str] = (),
) -> Findings | Rankings:
    """Scores with intervals and verdicts in words. Nothing is refitted.

    Parameters
    ----------
    evaluation : Evaluation or Collection
        An `Evaluation` gives `Findings`; a `Collection` gives `Rankings`.
    metric : str, optional
        What the verdicts are about: ``accuracy``, ``error``, ``precision``, ``recall``,
        ``specificity``, ``f1``, ``f_beta``, ``balanced_accuracy``, ``mcc``, ``kappa``, ``auc``,
        ``average_precision``, ``brier``, ``log_loss`` or ``cost``. By default accuracy; cost when
        `costs` are given; AUC for bare scores. Where one class has nine rows in ten, AUC, or
        balanced accuracy if a model has no scores or a cut-off is set.
    positive : label, optional
        The class of interest. For two classes the default is 1, true or yes, else the rarer.
    confidence, beta : float
    average : {"macro", "micro"}, optional
        More than two classes are macro-averaged unless `positive` names one.
    threshold : float, or mapping of learner to float, optional
        Rows whose score is at least this are called positive; at most this, for a marker that
        was read as ``lower``.
    costs : ``{"fp": 1, "fn": 5}``, or a square table with the true classes as rows, optional
    margin : float, optional
        A gap surely within this, in the metric's own units, is called practically equivalent.
    test : str, optional
        A test other than the design's default, such as ``"corrected_t"``.
    interval : {"wilson", "exact", "normal"}, optional
        For scores that are proportions.
    adjust : {"holm", "bonferroni", "bh", "none"}
    best_threshold : str, optional
        A rule of `best_threshold`, such as ``"recall>=0.9"``. Every score and verdict is then made
        at the cut-off that it chooses, for each model that has no `threshold`.
    threshold_for : label, optional
        The class that the cut-offs are for, if that is not the positive one.
    threshold_probability : float, optional
        The risk from which acting is worth it, for ``net_benefit``. Probabilities with no other
        cut-off are cut there. By default `threshold`, or what `costs` imply, or 0.5.
    prevalence : float, optional
        Restate ``precision`` and ``npv`` for a population with this share of positives.
    by : column names, optional
        Also answer in each subgroup of these columns: see `Findings.subgroups`.

    Examples
    --------
    >>> import assess_core as ac
    >>> run = ac.evaluate("iris", learners=["adaboost", "stump"], scheme=ac.KFold(folds=10))
    >>> ac.summarize(run, metric="f1").verdicts[0].winner
    'AdaBoost'
    """
    question = Question(
        metric=metric,
        positive=None if positive is None else str(positive),
        confidence=confidence,
        beta=beta,
        average=average,
        threshold=threshold,
        costs=costs,
        margin=margin,
        test=test,
        interval=interval,
        adjust=adjust,
        best_threshold=best_threshold,
        threshold_for=None if threshold_for is None else str(threshold_for),
        threshold_probability=threshold_probability,
        prevalence=prevalence,
        by=by,  # type: ignore[arg-type]
    )
    found = answer(evaluation, question)
    check_subgroups(found)
    return found
