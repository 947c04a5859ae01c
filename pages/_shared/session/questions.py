"""The question that is asked of a result. Pages read it, and only this module writes it.

Many data sets share one question. What the other sets cannot take, such as a class that they lack,
is stored as an exception for the set on which it was chosen.
"""

from dataclasses import asdict, dataclass, replace
from typing import Any

from assess_core.errors import AssessError
from assess_core.experiment.evaluation import Evaluation, Result
from assess_core.findings.answer import Answer
from assess_core.findings.findings import Findings
from assess_core.findings.metric_choice import obstacle
from assess_core.findings.question import Question
from assess_core.findings.summary import answer
from assess_core.options import check_names, options_of, stated
from assess_core.stats.metrics import METRICS
from pages._shared.session.visit import Entry

Fields = dict[str, Any]
_OF_THE_RANKING = {"test": None, "margin": None}
_SHARES = ("prevalence", "threshold_probability")
_OF_A_CLASS = {
    *("positive", "average", "costs", "threshold", "best_threshold", "threshold_for"),
    *_SHARES,
}


def _refusal(result: Result, fields: Fields) -> str:
    """Why the result cannot answer this question; empty if it can."""
    try:
        check_names(Question, fields)
        answer(result, Question(**fields))
    except AssessError as error:
        return str(error)
    return ""


def _for_class(result: Result, question: Question, label: str | None) -> Fields:
    """The changes that make another class positive, and leave every row called as it is."""
    first, *others = (question.about_class(each, label) for each in result.evaluations)
    if any(each != first for each in others):  # the data sets had different positive classes
        return first | {"threshold_for": None, "prevalence": None}
    return first


def _has_metric(result: Result, question: Question, key: str) -> bool:
    return all(
        any(not obstacle(each, question, learner, METRICS[key]) for learner in each.working)
        for each in result.evaluations
    )


def _holds_its_metric(found: Answer, question: Question) -> bool:
    """A margin is in the units of one metric, and naming a test can be what selected the metric."""
    by_test = found.question.test and found.asking(test=None).metric.key != found.metric.key
    return bool(found.metrics and (question.margin or by_test))


def _revised(result: Result, old: Question, changes: Fields) -> tuple[Question, list[str]]:
    """The question with these changes and all that follows from them, and what to tell the user."""
    before, remarks = answer(result, old), []
    if "positive" in changes:
        changes = _for_class(result, old, changes["positive"]) | changes
    new = replace(old, **changes)
    if not new.sets_cutoffs:
        new = replace(new, threshold_for=None)
    if new.metric is None and _holds_its_metric(before, new):
        new = replace(new, metric=before.metric.key)
    if "metric" not in changes and new.metric and not _has_metric(result, new, new.metric):
        remarks.append(f"{before.metric.title} no longer applies, so the usual metric is used.")
        new = replace(new, metric=None)
    if new.margin and before.metrics and new.metric != before.metric.key:
        remarks.append(f"The gap too small to matter was for {before.metric.noun}, and is cleared.")
        new = replace(new, margin=None)
    if "test" not in changes and new.test and before.offered_tests:
        offered = answer(result, replace(new, test=None)).offered_tests
        if new.test not in (each.key for each in offered):
            remarks.append("Your test no longer applies, so the recommended test is used.")
            new = replace(new, test=None)
    return new, remarks


@dataclass(frozen=True)
class QuestionStore:
    """The question of a result, or of one of its many data sets. A widget can be bound to it."""

    entry: Entry
    data_set: Evaluation | None = None

    @property
    def exceptions(self) -> Fields:
        """The parts of the question that hold for this data set alone."""
        by_name = self.entry.settings.get("exceptions", {})
        return by_name.get(self.data_set.name, {}) if self.data_set else {}

    def fields_with(self, exceptions: Fields) -> Fields:
        shared = self.entry.settings.get("question", {})
        return shared | exceptions | _OF_THE_RANKING if self.data_set else shared

    @property
    def question(self) -> Question:
        return Question(**self.fields_with(self.exceptions))

    def get(self, name: str, default: Any = None, /) -> Any:
        return getattr(self.question, name, default)

    def __setitem__(self, name: str, value: Any) -> None:
        self.change(**{name: value})

    def change(self, **changes: Any) -> None:
        """Call it from a control's callback. A change that has no answer is refused."""
        result, entry = self.data_set or self.entry.result, self.entry
        if any(map(changes.get, _SHARES)):  # a share is that of one class
            found = answer(result, self.question)
            if isinstance(found, Findings) and found.positive is None:
                changes["positive"] = found.evaluation.classes[found.positive_index]
        try:
            if self.data_set:
                remarks = self._change_one_set(self.data_set, changes)
            else:
                remarks = self._change_whole(changes)
        except AssessError as error:
            entry.remark = f"That change was not made. {error}"
        else:
            if "metric" in changes:  # every page starts from the new one
                entry.settings.get("view", {}).pop("looks", None)
            entry.remark = " ".join([*remarks, *_drop_unsuited_exceptions(entry)])

    def _change_whole(self, changes: Fields) -> list[str]:
        entry = self.entry
        new, remarks = _revised(entry.result, QuestionStore(entry).question, changes)
        answer(entry.result, new)  # this raises before anything is stored
        entry.settings["question"] = stated(new)
        if "positive" in changes and self.data_set is None:
            entry.settings.pop("exceptions", None)
        return remarks

    def _change_one_set(self, evaluation: Evaluation, changes: Fields) -> list[str]:
        shared, own = Question(**self.fields_with({})), self.exceptions
        if "positive" in changes and "positive" in own:
            own = {name: value for name, value in own.items() if name not in _OF_A_CLASS}
            if changes["positive"] == Findings(evaluation, shared).positive:
                self._keep_exceptions(evaluation, own)
                return []
        # A threshold or a cost for a class of its own means nothing on the other sets.
        if not ("positive" in own and changes.keys() & _OF_A_CLASS):
            try:
                remarks = self._change_whole(changes)
            except AssessError:
                pass  # the other sets cannot take it, so it becomes an exception
            else:
                rest = {name: value for name, value in own.items() if name not in changes}
                self._keep_exceptions(evaluation, rest)
                return remarks
        new, remarks = _revised(evaluation, Question(**self.fields_with(own)), changes)
        answer(evaluation, new)
        usual = asdict(shared)
        self._keep_exceptions(evaluation, {k: v for k, v in asdict(new).items() if v != usual[k]})
        return remarks

    def _keep_exceptions(self, evaluation: Evaluation, fields: Fields) -> None:
        self.entry.settings.setdefault("exceptions", {})[evaluation.name] = fields


def _drop_unsuited_exceptions(entry: Entry) -> list[str]:
    remarks = []
    for each in entry.result.evaluations:
        store = QuestionStore(entry, each)
        if store.exceptions and (why := _refusal(each, store.fields_with(store.exceptions))):
            remarks.append(f"What you chose for {each.name} alone is cleared. {why}")
            del entry.settings["exceptions"][each.name]
    return remarks


def settle(entry: Entry) -> None:
    """When a result is filed or opened, reset the parts of its question that it cannot answer."""
    stored, remarks = entry.settings.get("question"), []
    why = stored and _refusal(entry.result, stored)
    if stored and why and not _refusal(entry.result, {}):
        # The metric can depend on any other part, and the test and the margin depend on it.
        last = ("metric", "test", "margin")
        kept: Fields = {}
        for name in (*(each for each in options_of(Question) if each not in last), *last):
            lost_metric = name == "margin" and stored.get("metric") != kept.get("metric")
            wanted = kept | {name: stored.get(name)}
            if name in stored and not lost_metric and not _refusal(entry.result, wanted):
                kept = wanted
        entry.settings["question"] = kept
        remarks.append(f"Part of the saved question does not suit this result, and is reset. {why}")
    entry.remark = " ".join([*remarks, *_drop_unsuited_exceptions(entry)])
