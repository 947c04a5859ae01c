"""What using a model would mean: in whole cases, and in what it saves."""

from dataclasses import dataclass

import numpy as np

from assess_core.data.phrases import quote
from assess_core.errors import Choice, Notice
from assess_core.findings import wording
from assess_core.findings.baseline import against_baseline
from assess_core.findings.findings import Findings
from assess_core.findings.inference.score_intervals import Score
from assess_core.findings.metrics.sample import ValidationSample

_PER_ROWS = 1000


@dataclass(frozen=True)
class Hundred:
    """A hundred cases, and how many of them go well."""

    cases: str  # follows "100"
    score: Score
    claim: tuple[str, str]  # the words before and after the number
    good: str
    bad: str

    @property
    def whole(self) -> int:
        """How many to draw as good."""
        assert self.score.value is not None
        count = round(100 * self.score.value)
        return min(max(count, 1), 99) if 0 < self.score.value < 1 else count

    def text(self, interval_name: str = "") -> str:
        value, low, high = self.score.value, self.score.low, self.score.high
        assert value is not None and low is not None and high is not None
        within = f"{interval_name} {round(100 * low)} to {round(100 * high)}".strip()
        claim = wording.of_hundred(value).join(self.claim)
        return f"Of 100 {self.cases}, {claim} ({within})."


def hundreds(found: Findings, name: str) -> list[Hundred]:
    """Of the positive class if there is one, and else of all cases. Bare scores only rank."""

    def hundred(
        metric: str, cases: str, claim: tuple[str, str], good: str, bad: str
    ) -> list[Hundred]:
        score = found.score(name, metric)
        return [] if score.value is None else [Hundred(cases, score, claim, good, bad)]

    overall = hundred("accuracy", "cases", (f"{name} gets ", " right"), "right", "wrong")
    if found.positive is None or not found.evaluation.design_info.has_classes:
        return overall
    label = quote(found.positive)
    if found.question.average:
        found = found.asking(average=None)
    if not overall:
        pairs = f"pairs of a {label} case and another"
        return hundred(
            "auc", pairs, (f"{name} puts ", " in the right order"), "in order", "reversed"
        )
    return [
        *hundred("recall", f"that are {label}", (f"{name} finds ", ""), "found", "missed"),
        *hundred("precision", "that it flags", ("", " are real"), "real", "false alarms"),
    ] or overall


def _within_a_step(found: Findings, name: str) -> str:
    """Of grades, a near miss is nearly right."""
    own = found.sample(name)
    if found.metric.setting != "class_order" or own.predicted is None:
        return ""
    places = np.array([*found.question.places_of(found.evaluation), None], float)
    near = np.abs(places[own.predicted] - places[own.truth]) <= np.nanmin(
        np.diff(np.unique(places))
    )
    lenient = ValidationSample(
        own.validation, own.learner, np.where(near, own.truth, own.predicted)
    )
    share = Hundred(
        "cases", found.score(lenient, "accuracy"), ("it is within one step on ", ""), "", ""
    )
    return share.text()


def in_whole_cases(found: Findings, name: str) -> str:
    named = f"{wording.level(found.question.confidence)} interval"
    said = [each.text("" if n else named) for n, each in enumerate(hundreds(found, name))]
    if found.positive and found.score(name, "recall").value == 0:
        flags_none = not found.sample(name).table[:, found.positive_index].any()
        said += ["It flags no case at all."] if flags_none else []
    return wording.sentences(*said, _within_a_step(found, name))


def saving(by_cost: Findings, name: str) -> str:
    """Against the baseline, given the findings on expected cost."""
    verdict = by_cost.baseline_verdicts.get(name)
    if verdict is None or verdict.difference is None:
        return ""
    saves = verdict.difference <= 0
    amount = wording.amount(_PER_ROWS * abs(verdict.difference))
    change = f"saves {amount}" if saves else f"costs {amount} more"
    text = f"For each {_PER_ROWS:,} rows, {name} {change}"
    if within := verdict.interval:
        within = within.negated() if saves else within
        low, high = (wording.amount(_PER_ROWS * end) for end in (within.low, within.high))
        text += f" ({wording.level(by_cost.question.confidence)} interval {low} to {high})"
    rule = f"always saying {quote(by_cost.baseline_class)}"
    return f"{text} against {rule}, the cheapest rule that needs no model."


def against_no_model(found: Findings, name: str) -> str:
    """What it saves if there are costs, and else that it beats the baseline, if it does."""
    if found.question.costs and found.score(name, "cost").value is not None:
        return saving(found.on_metric("cost"), name)
    falls_short, text = against_baseline(found, name)
    return "" if falls_short else text


def cutoff_hint(found: Findings, name: str) -> Notice | None:
    """If the figures are at a cut-off that nobody chose, and that suits the question badly."""
    learner, question = found.evaluation.learner(name), found.question
    if question.sets_cutoffs or learner.scores is None or found.positive is None:
        return None
    if question.costs:
        cheapest = Choice("Use the cheapest cut-off", {"best_threshold": "cost"})
        return Notice("No cut-off was chosen for your costs.", "own_cutoff", choices=(cheapest,))
    recall = found.score(name, "recall").value
    if recall is not None and recall < 0.5 and found.metric.needs != "labels":
        balanced = Choice("Weigh both classes alike", {"best_threshold": "youden"})
        text = "Another cut-off would find more, with more false alarms."
        return Notice(text, "own_cutoff", choices=(balanced,))
    return None
