"""One question for many data sets, whichever page it is changed on.

A page about one of the sets starts from the question of the whole result, and its changes go back
there. What the other sets cannot take, such as a class that they lack, stays with that set.
"""

from typing import Any

from assess_core.errors import AssessError
from assess_core.experiment.evaluation import Evaluation
from assess_core.findings.question import Question
from assess_core.findings.summary import answer
from pages._shared.session.visit import Entry, copied

Store = dict[str, Any]
_OF_THE_RANKING = {"test": None, "margin": None}
_OF_A_CLASS = {
    *("positive", "average", "costs", "prevalence"),
    *("threshold", "best_threshold", "threshold_for", "threshold_probability"),
}


def exceptions(entry: Entry, evaluation: Evaluation) -> Store:
    """The parts of the question that hold for this data set alone."""
    return entry.settings.setdefault("exceptions", {}).setdefault(evaluation.name, {})


def _answerable(entry: Entry, question: Store) -> bool:
    try:
        answer(entry.result, Question(**question))
    except AssessError:
        return False
    return True


def of_all(entry: Entry) -> Store:
    """The question of the whole result, with what was last changed on a page about one set."""
    shared = entry.settings.setdefault("question", {})
    if "on one set" not in entry.unkept:
        return shared
    evaluation, before, after = entry.unkept.pop("on one set")
    changes = {key: after.get(key) for key in before | after if after.get(key) != before.get(key)}
    own = exceptions(entry, evaluation)
    if "positive" in changes:
        own.clear()
        usual = shared.get("positive") or (evaluation.positive if evaluation.two_class else None)
        if changes["positive"] == usual:
            return shared
        changes |= {"average": None}
    if "positive" in own:  # a threshold or a cost for that class means nothing on the other sets
        own |= {key: changes.pop(key) for key in _OF_A_CLASS & changes.keys()}
    if changes and _answerable(entry, shared | changes):
        for key, value in changes.items():
            if value is None:
                shared.pop(key, None)
            else:
                shared[key] = value
            own.pop(key, None)
    else:
        own |= changes
    return shared


def of_one(entry: Entry, evaluation: Evaluation) -> Store:
    """The question on one of the sets, for the page's controls to change."""
    fields = of_all(entry) | exceptions(entry, evaluation) | _OF_THE_RANKING
    # Always the same dict, since the controls are known by it.
    question = entry.unkept.setdefault(f"question on {evaluation.name}", {})
    question.clear()
    question.update(copied(fields))
    entry.unkept["on one set"] = [evaluation, copied(question), question]
    return question
