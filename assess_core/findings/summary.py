"""The public way to ask a question of a result."""

from typing import Any, overload

from assess_core.errors import AssessError
from assess_core.experiment.evaluation import Collection, Evaluation, Result
from assess_core.findings.findings import Findings
from assess_core.findings.question import Question
from assess_core.findings.rankings import Rankings
from assess_core.options import check_names, takes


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
    """Refuse a column that makes no subgroups. A saved question only gets a notice."""
    if isinstance(found, Findings):
        found.breakdown.check()


@overload
def summarize(evaluation: Evaluation, **question: Any) -> Findings: ...
@overload
def summarize(evaluation: Collection, **question: Any) -> Rankings: ...
@takes(Question)
def summarize(evaluation: Result, **question: Any) -> Findings | Rankings:
    """Scores with intervals and verdicts in words. Nothing is refitted.

    `threshold` may be a mapping of learner to number, and `costs` is a mapping such as
    ``{"fp": 1, "fn": 5}`` or a square table.

    Parameters
    ----------
    evaluation : Evaluation or Collection
        An `Evaluation` gives `Findings`; a `Collection` gives `Rankings`.

    Examples
    --------
    >>> import assess_core as ac
    >>> run = ac.evaluate("iris", learners=["adaboost", "stump"], scheme=ac.KFold(folds=10))
    >>> ac.summarize(run, metric="f1").verdicts[0].winner
    'AdaBoost'
    """
    check_names(Question, question)
    found = answer(evaluation, Question(**question))
    check_subgroups(found)
    return found
