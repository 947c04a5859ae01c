"""What is asked of an evaluation, and what that means for each metric. No question refits."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Any

import numpy as np

from assess_core.data.labels import match_label
from assess_core.data.parameters import Parameter
from assess_core.errors import AssessError
from assess_core.experiment.evaluation import Evaluation, LearnerResult
from assess_core.findings import wording
from assess_core.findings.class_order import ClassPlaces, known_places, read_order, stated_places
from assess_core.findings.cutoff_rules import RULES, CutoffRule, find_rule
from assess_core.findings.metrics.estimate import Scoring
from assess_core.findings.metrics.sample import validation_of
from assess_core.options import Option, as_names, parse_values
from assess_core.stats.intervals import PROPORTION_INTERVALS
from assess_core.stats.metric_kinds import Focus, Metric, RankMetric
from assess_core.stats.metrics import MEAN, METRICS, find_metric
from assess_core.stats.multiple import ADJUSTMENTS
from assess_core.stats.results import Floats

CONFIDENCE = Parameter(
    "confidence",
    "Confidence",
    "How often an interval made this way holds the true value. Higher means wider.",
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
    "The largest gap that would not matter to you. Two whose gap is surely within it are "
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
PREVALENCE = Parameter(
    "prevalence",
    "Prevalence",
    "The share of positives where the model will be used. Precision (PPV), NPV and costs are "
    "restated for it.",
    None,
    1e-6,
    1 - 1e-6,
    False,
    unset="none",
)
THRESHOLD_PROBABILITY = replace(
    PREVALENCE,
    key="threshold_probability",
    label="Threshold probability",
    help="The chance of being positive from which acting is worth it. At 0.1, finding one positive "
    "is worth nine false alarms.",
)
AVERAGES = ("macro", "micro")


def _same(values: Iterable[str]) -> dict[str, str]:
    return {value: value for value in values}


def _numbers(costs: Any) -> Any:
    if isinstance(costs, Mapping):
        return {str(key): _numbers(value) for key, value in costs.items()}
    return (
        [_numbers(row) for row in costs]
        if np.iterable(costs) and not isinstance(costs, str)
        else COST.parse(costs)
    )


def _thresholds(given: Any) -> Any:
    """One for all the models, or one for each by its name."""
    if isinstance(given, Mapping):
        return {str(name): THRESHOLD.parse(each) for name, each in given.items()} or None
    return THRESHOLD.parse(given)


def _is_numbers(row: Any) -> bool:
    return isinstance(row, list) and all(isinstance(cost, float) for cost in row)


def error_costs(costs: Floats, positive: int, sizes: Any) -> tuple[float, float]:
    """What a miss and a false alarm cost beyond being right. Other classes weigh by size."""
    others = np.delete(sizes, positive) + 1e-300
    miss = np.delete(costs[positive] - costs[positive, positive], positive)
    false_alarm = np.delete(costs[:, positive] - costs.diagonal(), positive)
    means = [float(np.average(each, weights=others)) for each in (miss, false_alarm)]
    return means[0], means[1]


@dataclass(frozen=True, kw_only=True)
class Question:
    """The options of `summarize`. Every value is plain JSON."""

    metric: Annotated[
        str | None,
        Option(
            f"What the verdicts are about: {', '.join(METRICS)}. By default accuracy; cost when "
            "costs are given; weighted_kappa for grades; AUC for bare scores, or where one class "
            "has nine rows in ten.",
            metavar="M",
            parse=lambda name: MEAN.key if MEAN.is_called(name) else find_metric(name).key,
        ),
    ] = None
    positive: Annotated[
        str | None,
        Option(
            "The class of interest. Of two, by default 1, true or yes, or else the rarer.",
            metavar="LABEL",
            parse=str,
        ),
    ] = None
    confidence: Annotated[float, CONFIDENCE.option("By default {}.")] = CONFIDENCE.default
    beta: Annotated[float, BETA.option("It is for f_beta.")] = BETA.default
    average: Annotated[
        str | None,
        Option(
            "How to combine the classes. More than two are macro-averaged unless one is positive.",
            choices=_same(AVERAGES),
        ),
    ] = None
    threshold: Annotated[
        float | Mapping[str, float] | None,
        THRESHOLD.option(
            "For a marker whose low values are positive, at most this.", parse=_thresholds
        ),
    ] = None
    costs: Annotated[
        Any,
        Option(
            "Of a false alarm (fp) and a miss (fn); or a table with the true classes as rows: "
            "[[0,1],[5,0]].",
            metavar="fp=C,fn=C",
            parse=_numbers,
        ),
    ] = None
    margin: Annotated[
        float | None,
        MARGIN.option(
            "0.01 is one point of accuracy.", parse=lambda gap: MARGIN.parse(gap or None)
        ),
    ] = None
    test: Annotated[
        str | None,
        Option("A test other than the design's default, such as corrected_t.", metavar="NAME"),
    ] = None
    interval: Annotated[
        str | None, Option("For scores that are proportions.", choices=_same(PROPORTION_INTERVALS))
    ] = None
    adjust: Annotated[
        str,
        Option("How p-values allow for many pairs. By default holm.", choices=_same(ADJUSTMENTS)),
    ] = "holm"
    best_threshold: Annotated[
        str | None,
        Option(
            f"A rule for the cut-off of each model that has no threshold: {', '.join(RULES)}, "
            'a target such as "recall>=0.9", top=10% or top=500. With "top=500 of 5000", '
            "the budget is judged at its share of a file of that size.",
            choices=_same(RULES),
            free=True,
            metavar="RULE",
            parse=lambda rule: find_rule(rule).key,
        ),
    ] = None
    threshold_for: Annotated[
        str | None,
        Option(
            "The class that the cut-offs are for, if it is not the positive one.",
            flag=None,
            parse=str,
        ),
    ] = None
    threshold_probability: Annotated[
        float | None,
        THRESHOLD_PROBABILITY.option("Probabilities with no other cut-off are cut there."),
    ] = None
    prevalence: Annotated[float | None, PREVALENCE.option(metavar="P")] = None
    class_order: Annotated[
        tuple[str, ...],
        Option(
            "The classes from lowest to highest, for weighted_kappa. Numbers and the usual word "
            "scales need none.",
            metavar="LOW,...,HIGH",
            parse=read_order,
        ),
    ] = ()
    by: Annotated[
        tuple[str, ...],
        Option("Also answer in each subgroup of this column.", metavar="COL", parse=as_names),
    ] = ()

    def __post_init__(self) -> None:
        parse_values(self)

    def check(self, evaluation: Evaluation) -> None:
        """Refuse a metric, a class, a learner or costs that the evaluation does not have."""
        if self.metric:
            find_metric(self.metric)
        self.positive_of(evaluation)
        self.cutoff_class(evaluation)
        self.costs_of(evaluation)
        self.places_of(evaluation)
        if self.prevalence and not self.names_a_class(evaluation):
            raise AssessError(
                "A prevalence is the share of one class, so choose a positive class.",
                setting="prevalence",
            )
        for name in self.threshold if isinstance(self.threshold, Mapping) else ():
            evaluation.learner(name)

    def positive_of(self, evaluation: Evaluation) -> int:
        return match_label(self.positive or evaluation.positive, evaluation.classes)

    def places_of(self, evaluation: Evaluation) -> ClassPlaces:
        """Where each class stands on its scale, or None if it is off it. Empty with no order."""

        def make() -> ClassPlaces:
            if self.class_order:
                return stated_places(evaluation, self.class_order)
            return (0, 1) if len(evaluation.classes) == 2 else known_places(evaluation)

        return validation_of(evaluation).cache.get("places", self.class_order, make)

    def order_of(self, evaluation: Evaluation) -> list[str]:
        """The classes that are on the scale, lowest first."""
        pairs = zip(self.places_of(evaluation), evaluation.classes, strict=False)
        return [label for _, label in sorted((p, c) for p, c in pairs if p is not None)]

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

    def prevalence_of(self, evaluation: Evaluation, position: int | None) -> float | None:
        """The stated share of a class, if that is known."""
        if self.prevalence is None or position == self.positive_of(evaluation):
            return self.prevalence
        known = evaluation.two_class and position is not None
        return round(1 - self.prevalence, 12) if known else None

    def about_class(self, evaluation: Evaluation, label: str | None) -> dict[str, Any]:
        """The changes that make another class positive, and leave every row called as it is."""
        before = evaluation.classes[self.cutoff_class(evaluation)]
        position = None if label is None else match_label(label, evaluation.classes)
        return {
            "positive": label,
            "average": None,
            "threshold_for": before if self.sets_cutoffs and before != label else None,
            "prevalence": self.prevalence_of(evaluation, position),
        }

    @property
    def rule(self) -> CutoffRule | None:
        return None if self.best_threshold is None else find_rule(self.best_threshold)

    @property
    def sets_cutoffs(self) -> bool:
        asked = self.threshold, self.best_threshold, self.threshold_probability
        return any(each is not None for each in asked)

    def cutoff_class(self, evaluation: Evaluation) -> int:
        """The class that a row is called when its score reaches the cut-off."""
        if self.threshold_for is None:
            return self.positive_of(evaluation)
        return match_label(self.threshold_for, evaluation.classes)

    def asked_threshold(self, name: str) -> float | None:
        return self.threshold.get(name) if isinstance(self.threshold, Mapping) else self.threshold

    def gives_classes(self, learner: LearnerResult) -> bool:
        """Whether the learner has predictions of its own, or a cut-off that makes them."""
        cut = self.best_threshold or self.asked_threshold(learner.name) is not None
        return bool(learner.predicted is not None or learner.probabilities or cut)

    def costs_of(self, evaluation: Evaluation) -> Floats:
        """The table of costs, with the true classes as rows."""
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

    def costs_per_row(self, evaluation: Evaluation, sizes: Any = None) -> Floats:
        """Weighted so that their mean is the cost at the stated prevalence.

        `sizes` are those of the classes in the rows; by default, in the validated ones.
        """
        costs, positive = self.costs_of(evaluation), self.positive_of(evaluation)
        sizes = evaluation.validated_sizes if sizes is None else sizes
        if not (self.prevalence and 0 < (share := sizes[positive] / sizes.sum()) < 1):
            return costs
        weights = np.full(len(costs), (1 - self.prevalence) / (1 - share))
        weights[positive] = self.prevalence / share
        return costs * weights[:, None]

    def probability_of(self, evaluation: Evaluation) -> float:
        """The threshold probability: as stated, or the models' one threshold, or from the costs."""
        if self.threshold_probability:
            return self.threshold_probability
        positive = self.positive_of(evaluation)
        label = evaluation.classes[positive]
        risks = (e for e in evaluation.working if e.probabilities and label not in e.lower_for)
        shared, *others = {self.asked_threshold(each.name) for each in risks} or {None}
        if shared and not others and 0 < shared < 1 and self.cutoff_class(evaluation) == positive:
            return shared
        miss, false_alarm = error_costs(
            self.costs_of(evaluation), positive, evaluation.validated_sizes
        )
        return false_alarm / (miss + false_alarm) if min(miss, false_alarm) > 0 else 0.5

    def sets(self, metric: Metric) -> bool:
        """Whether the setting that the metric depends on, if any, differs from its default."""
        name = metric.setting
        if name == THRESHOLD_PROBABILITY.key:
            return self.sets_cutoffs or self.costs is not None
        if name == "class_order":  # the labels themselves may give it
            return True
        return name is None or getattr(self, name) != getattr(Question, name)

    def scoring(self, evaluation: Evaluation, metric: Metric) -> Scoring:
        """What the metric's score depends on, so that other changes keep it cached."""
        costs = self.costs_per_row(evaluation).tolist() if metric.setting == "costs" else ()
        focus, weight = self.focus_of(evaluation, metric), 1.0
        if metric.setting == "beta":
            weight = self.beta
        elif metric.setting == THRESHOLD_PROBABILITY.key:
            weight = self.probability_of(evaluation)
        return Scoring(
            focus,
            self.positive_of(evaluation),
            weight,
            tuple(map(tuple, costs)),
            self.interval if metric.percent else None,
            self.prevalence if metric.predictive and isinstance(focus, int) else None,
            self.test in (None, evaluation.design_info.tests[0]),
            self.places_of(evaluation) if metric.setting == "class_order" else (),
        )

    def adjusted_for(self, pairs: int) -> int:
        """How many of so many comparisons each p-value allows for."""
        return 1 if self.adjust == "none" else pairs

    def noun(self, metric: Metric) -> str:
        """The metric inside a sentence, with its β."""
        return f"{metric.noun} (β = {self.beta:g})" if metric.setting == "beta" else metric.noun

    def condition(self, evaluation: Evaluation, metric: Metric) -> str:
        """What follows the metric of one class in a sentence, if a stated share enters into it."""
        if (metric.predictive or metric.setting == "costs") and self.prevalence:
            return f" at a prevalence of {wording.level(self.prevalence)}"
        if metric.setting == THRESHOLD_PROBABILITY.key:
            probability = wording.level(self.probability_of(evaluation))
            return f" at a threshold probability of {probability}"
        return ""

    def subject(self, evaluation: Evaluation, metric: Metric) -> str:
        """The metric in words, with the class that it is about."""
        noun, focus = self.noun(metric), self.focus_of(evaluation, metric)
        if not metric.per_class:
            return noun + self.condition(evaluation, metric)
        if not isinstance(focus, int):
            return f"{focus}-averaged {noun}"
        return f"{noun} for “{evaluation.classes[focus]}”{self.condition(evaluation, metric)}"
