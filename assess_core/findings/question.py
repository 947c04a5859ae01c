"""What is asked of an evaluation. Changing any of it never refits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from assess_core.data.labels import match_label
from assess_core.errors import AssessError
from assess_core.experiment.evaluation import Evaluation, LearnerResult
from assess_core.experiment.learners.parameters import Parameter
from assess_core.findings.metrics.estimate import Scoring
from assess_core.stats.intervals import PROPORTION_INTERVALS
from assess_core.stats.metrics import Focus, Metric, RankMetric, find_metric
from assess_core.stats.multiple import ADJUSTMENTS
from assess_core.stats.results import Floats

CONFIDENCE = Parameter(
    "confidence",
    "Confidence",
    "How often an interval made this way holds the true value. Surer means wider.",
    0.95,
    0.5,
    0.999,
    False,
)
BETA = Parameter(
    "beta", "β", "Above 1 recall counts more, below 1 precision does.", 1.0, 0.01, 100, False
)
MARGIN = Parameter(
    "margin",
    "Margin",
    "The largest gap that would not matter to you. Learners whose gap is surely within it are "
    "called practically equivalent.",
    None,
    1e-9,
    1e12,
    False,
    unset="none",
)
THRESHOLD = Parameter(
    "threshold",
    "Threshold",
    "A row is called positive when its score is at least this.",
    None,
    -1e300,
    1e300,
    False,
)
COST = Parameter("costs", "A cost", "What one error of this kind costs.", 1.0, 0, 1e12, False)
AVERAGES = ("macro", "micro")


def _check(setting: str, value: object, allowed: Sequence[str]) -> None:
    if value is not None and value not in allowed:
        raise AssessError(
            f"The {setting} cannot be “{value}”. Choose from: {', '.join(allowed)}.",
            setting=setting,
        )


def _numbers(costs: Any) -> Any:
    if isinstance(costs, Mapping):
        return {str(key): _numbers(value) for key, value in costs.items()}
    return (
        [_numbers(row) for row in costs]
        if np.iterable(costs) and not isinstance(costs, str)
        else COST.parse(costs)
    )


def _is_numbers(row: Any) -> bool:
    return isinstance(row, list) and all(isinstance(cost, float) for cost in row)


@dataclass(frozen=True, kw_only=True)
class Question:
    """The options of `summarize`, which describes them. Every value is plain JSON."""

    metric: str | None = None
    positive: str | None = None
    confidence: float = 0.95
    beta: float = 1.0
    average: str | None = None
    threshold: float | Mapping[str, float] | None = None
    costs: Any = None
    margin: float | None = None
    test: str | None = None
    interval: str | None = None
    adjust: str = "holm"

    def __post_init__(self) -> None:
        threshold: Any = self.threshold
        if isinstance(threshold, Mapping):
            threshold = {
                str(name): THRESHOLD.parse(each) for name, each in threshold.items()
            } or None
        elif threshold is not None:
            threshold = THRESHOLD.parse(threshold)
        checked = {
            "metric": None if self.metric is None else find_metric(self.metric).key,
            "positive": None if self.positive is None else str(self.positive),
            "confidence": CONFIDENCE.parse(self.confidence),
            "beta": BETA.parse(self.beta),
            "margin": MARGIN.parse(self.margin or None),
            "threshold": threshold,
            "costs": None if self.costs is None else _numbers(self.costs),
        }
        for name, value in checked.items():
            object.__setattr__(self, name, value)
        _check("average", self.average, AVERAGES)
        _check("interval", self.interval, list(PROPORTION_INTERVALS))
        _check("adjust", str(self.adjust), list(ADJUSTMENTS))

    def positive_of(self, evaluation: Evaluation) -> int:
        return match_label(self.positive or evaluation.positive, evaluation.classes)

    def check(self, evaluation: Evaluation) -> None:
        """Refuse a class, a learner or costs that the evaluation does not have."""
        self.positive_of(evaluation)
        self.costs_of(evaluation)
        for name in self.threshold if isinstance(self.threshold, Mapping) else ():
            evaluation.learner(name)

    def names_a_class(self, evaluation: Evaluation) -> bool:
        """Whether there is a positive class. Several classes are averaged, unless one is named."""
        return evaluation.two_class or (self.positive is not None and not self.average)

    def focus_of(self, evaluation: Evaluation, metric: Metric) -> Focus:
        """The class that the metric is about, or how it is averaged over the classes."""
        ranks = isinstance(metric, RankMetric)  # scores of different classes cannot be pooled
        averaged = self.average and metric.averages and not ranks
        if self.names_a_class(evaluation) and not averaged:
            return self.positive_of(evaluation)
        return "micro" if self.average == "micro" and not ranks else "macro"

    def sets(self, metric: Metric) -> bool:
        """Whether the setting that the metric depends on, if any, differs from its default."""
        name = metric.setting
        return name is None or getattr(self, name) != getattr(Question, name)

    def noun(self, metric: Metric) -> str:
        """The metric inside a sentence, with its β."""
        return f"{metric.noun} (β = {self.beta:g})" if metric.setting == "beta" else metric.noun

    def scoring(self, evaluation: Evaluation, metric: Metric) -> Scoring:
        """What the metric's score depends on, so that other changes leave it at hand."""
        costs = self.costs_of(evaluation).tolist() if metric.setting == "costs" else ()
        return Scoring(
            self.focus_of(evaluation, metric),
            self.positive_of(evaluation),
            self.beta if metric.setting == "beta" else 1.0,
            tuple(map(tuple, costs)),
            self.interval if metric.percent else None,
        )

    def adjusted_for(self, pairs: int) -> int:
        """How many of so many comparisons each p-value allows for."""
        return 1 if self.adjust == "none" else pairs

    def asked_threshold(self, name: str) -> float | None:
        return self.threshold.get(name) if isinstance(self.threshold, Mapping) else self.threshold

    def threshold_of(self, learner: LearnerResult) -> float | None:
        """None leaves the learner's own predictions as they are."""
        asked = None if learner.scores is None else self.asked_threshold(learner.name)
        bare_probabilities = learner.predicted is None and learner.probabilities
        return 0.5 if asked is None and bare_probabilities else asked

    def costs_of(self, evaluation: Evaluation) -> Floats:
        """True classes are the rows."""
        classes = evaluation.classes
        table = 1 - np.eye(len(classes))
        if isinstance(self.costs, Mapping):
            positive = self.positive_of(evaluation)
            for key, cost in self.costs.items():
                if key == "fn" and isinstance(cost, float):
                    table[positive] *= cost
                elif key == "fp" and isinstance(cost, float):
                    table[:, positive] *= cost
                else:
                    raise AssessError(
                        f"Costs are named “fp” (a false alarm) and “fn” (a miss), not “{key}”.",
                        setting="costs",
                    )
        elif self.costs is not None:
            rows = self.costs if isinstance(self.costs, list) else []
            widths = [len(row) if _is_numbers(row) else 0 for row in rows]
            if widths != [len(classes)] * len(classes):
                raise AssessError(
                    f"A table of costs needs {len(classes)} rows of {len(classes)} numbers: true "
                    f"classes down and predicted ones across, in the order {', '.join(classes)}.",
                    setting="costs",
                )
            table = np.array(rows, dtype=float)
        return table
