"""Taking out of a study what should not travel with it: the data's cells, and folder names."""

import re
from collections.abc import Collection as Names
from dataclasses import replace
from pathlib import PureWindowsPath
from typing import Any

from assess_core.data.phrases import quote
from assess_core.errors import Notice
from assess_core.experiment.evaluation import Evaluation, LearnerResult
from assess_core.output.study.study import Study

# The kinds of notice that give cells of the table as examples.
_QUOTING = (
    *("stray_text", "spelling", "date_order", "thousands"),
    *("units_row", "totals_row", "not_a_model"),
)
_QUOTE = re.compile(r"“.*?”(?=[ ,.;)]|$)", re.DOTALL)


def without_folders(recipe: Any) -> Any:
    """The recipe with each file known by its name alone."""
    if isinstance(recipe, list | tuple):
        return list(map(without_folders, recipe))
    if not isinstance(recipe, dict):
        return recipe
    if recipe.keys() == {"file", "options"} and isinstance(recipe["options"], dict):
        # Windows' rules part a path at either kind of slash.
        return recipe | {"file": PureWindowsPath(recipe["file"]).name}
    return {key: without_folders(value) for key, value in recipe.items()}


def _unquoted(notice: Notice, known: Names[str]) -> Notice:
    if notice.kind not in _QUOTING:
        return notice
    names = {quote(name).casefold() for name in (*notice.columns, *known)}
    text = _QUOTE.sub(
        lambda found: found[0] if found[0].casefold() in names else "“…”", notice.text
    )
    return replace(notice, text=text)


def _bare_learner(learner: LearnerResult) -> LearnerResult:
    # Python's errors put the value at fault, or the path of a file, in single quotes.
    own_failure = learner.failure and learner.spec is None
    failure = re.sub(r"'.*'", "'…'", learner.failure or "") if own_failure else learner.failure
    if not learner.model_text and failure == learner.failure:
        return learner
    return replace(learner, model_text="", failure=failure)


def _bare(evaluation: Evaluation) -> Evaluation:
    learners = tuple(map(_bare_learner, evaluation.learners))
    notices = [_unquoted(each, evaluation.classes) for each in evaluation.notices]
    for before, after in zip(evaluation.learners, learners, strict=True):
        if before.failure and after.failure:
            notices = [
                replace(n, text=n.text.replace(before.failure, after.failure)) for n in notices
            ]
    return replace(evaluation, data=None, learners=learners, notices=tuple(notices))


def without_data(study: Study) -> Study:
    """No input column and no quotation of one. Every score and verdict stays as it is."""
    result = study.result
    if isinstance(result, Evaluation):
        return replace(study, result=_bare(result), shuffles=tuple(map(_bare, study.shuffles)))
    return replace(study, result=replace(result, evaluations=tuple(map(_bare, result.evaluations))))
