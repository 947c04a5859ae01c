"""The public way to ask a question of a result."""

from typing import Any, overload

from assess_core.errors import AssessError
from assess_core.experiment.evaluation import Collection, Evaluation, MarkSheet, Result
from assess_core.findings.findings import Findings
from assess_core.findings.marks.standings import Standings
from assess_core.findings.question import Question
from assess_core.findings.rankings import Rankings
from assess_core.findings.subgroups.subgroup import Divided
from assess_core.options import check_names, takes

Answers = Findings | Standings | Rankings


def answer(result: Result, question: Question) -> Answers:
    if isinstance(result, Collection):
        return Rankings(result, question)
    if isinstance(result, Evaluation):
        return Findings(result, question)
    if isinstance(result, MarkSheet):
        return Standings(result, question)
    raise AssessError(
        f"A {type(result).__name__} cannot be summarized. Pass what `evaluate` or "
        "`from_predictions` returns."
    )


def check_subgroups(found: Answers) -> None:
    """Refuse a column that makes no subgroups. A saved question only gets a notice."""
    if isinstance(found, Divided):
        found.breakdown.check()


@overload
def summarize(evaluation: Evaluation, **question: Any) -> Findings: ...
@overload
def summarize(evaluation: Collection, **question: Any) -> Rankings: ...
@overload
def summarize(evaluation: MarkSheet, **question: Any) -> Standings: ...
@takes(Question)
def summarize(evaluation: Result, **question: Any) -> Answers:
    """Scores with intervals and verdicts in words. Nothing is refitted.

    `threshold` may be a mapping of learner to number, and `costs` is a mapping such as
    ``{"fp": 1, "fn": 5}`` or a square table.

    Parameters
    ----------
    evaluation : Evaluation, MarkSheet or Collection
        These give `Findings`, `Standings` and `Rankings`.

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
