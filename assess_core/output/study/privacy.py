"""Removing what should not travel with a study: the data's cells, and folder names."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import PureWindowsPath
from typing import Any

from assess_core.data.phrases import quote
from assess_core.errors import Choice, Notice
from assess_core.experiment.evaluation import Evaluation, Explanation
from assess_core.experiment.final import Scored
from assess_core.output.study.study import Study

_WITHHELD = "its message was left out with the data"


def without_folders(recipe: Any) -> Any:
    """The recipe with each file known by its name alone."""
    if isinstance(recipe, list | tuple):
        return list(map(without_folders, recipe))
    if not isinstance(recipe, dict):
        return recipe
    if recipe.keys() == {"file", "options"} and isinstance(recipe["options"], dict):
        # A Windows path splits at either kind of slash.
        return recipe | {"file": PureWindowsPath(recipe["file"]).name}
    return {key: without_folders(value) for key, value in recipe.items()}


def _redacted(notice: Notice, classes: Sequence[str] = ()) -> Notice:
    """Hide the values that the notice declares. The class names are in the study anyway."""
    text, public = notice.text, {name.casefold() for name in classes}
    for value in notice.values:
        if value.casefold() not in public:
            # A cell stands in quotation marks, and a classifier's message follows a colon.
            text = text.replace(quote(value), quote("…")).replace(f": {value}.", f": {_WITHHELD}.")
    if not notice.values:
        return notice
    choices = tuple(Choice(each.label, {}) for each in notice.choices)  # settings quote them too
    return replace(notice, text=text, values=(), choices=choices, applied={})


def _without_answers(recipe: Mapping[str, Any]) -> dict[str, Any]:
    """The answers that the user mapped to classes are cells too."""
    if "samples" in recipe:
        return {**recipe, "samples": list(map(_without_answers, recipe["samples"]))}
    return {**recipe, "answers": None} if recipe.get("answers") else dict(recipe)


def _without_values(known: Explanation | None) -> Explanation | None:
    """Rules quote cut points and categories. The odds ratios of numbers quote neither."""
    if known is None or known.obstacle:
        return known
    kept = [place for place, term in enumerate(known.terms) if term.level is None]
    if not kept or known.log_odds is None or known.errors is None:
        return Explanation(withheld=True)
    return replace(
        known,
        terms=tuple(known.terms[place] for place in kept),
        log_odds=known.log_odds[:, kept],
        errors=known.errors[:, kept],
        withheld=known.withheld or len(kept) < len(known.terms),
    )


def _without_cells(evaluation: Evaluation) -> Evaluation:
    private = {value for notice in evaluation.notices for value in notice.values}
    learners = [
        replace(
            each,
            model_text="",
            explanation=_without_values(each.explanation),
            failure=_WITHHELD if each.failure in private else each.failure,
        )
        for each in evaluation.learners
    ]
    notices = [_redacted(each, evaluation.classes) for each in evaluation.notices]
    return replace(
        evaluation,
        data=None,
        plan=None,
        learners=tuple(learners),
        notices=tuple(notices),
        recipe=_without_answers(evaluation.recipe),
    )


def _without_quotations(scored: Scored) -> Scored:
    new = replace(scored.plan.new, notices=tuple(map(_redacted, scored.plan.new.notices)))
    return replace(scored, plan=replace(scored.plan, new=new))


def without_data(study: Study) -> Study:
    """No input column and no quotation of one. Every score and verdict stays as it is."""
    result = study.result
    if study.scored:
        study = replace(study, scored=_without_quotations(study.scored))
    if isinstance(result, Evaluation):
        shuffles = tuple(map(_without_cells, study.shuffles))
        return replace(study, result=_without_cells(result), shuffles=shuffles)
    table = result.table and replace(
        result.table, notices=tuple(map(_redacted, result.table.notices))
    )
    evaluations = tuple(map(_without_cells, result.evaluations))
    return replace(study, result=replace(result, evaluations=evaluations, table=table))
