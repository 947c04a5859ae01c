"""ROC, precision-recall and calibration curves, for the positive class against the rest."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import sqrt

import numpy as np
from scipy.special import expit

from assess_core.findings.answer import Line
from assess_core.findings.cutoffs.in_force import own_units
from assess_core.findings.findings import Findings
from assess_core.findings.inference.score_intervals import independent_rows
from assess_core.stats import calibration, roc
from assess_core.stats.intervals import wilson_interval, z_value
from assess_core.stats.metrics import METRICS
from assess_core.stats.results import Floats, Ints

_GRID = np.linspace(0, 1, 201)
_BINS = 50
BAND = (10, 90)  # the percentiles of the folds that the band round a curve runs between


def for_one_class(findings: Findings) -> Findings:
    """A curve is about one class, so the default class replaces an average over classes."""
    if findings.positive is not None and findings.question.average is None:
        return findings
    evaluation = findings.evaluation
    positive = evaluation.classes[findings.positive_index]
    return findings.asking(positive=positive, average=None, test=None)


def with_curves(findings: Findings, *, probabilities: bool = False) -> list[str]:
    """The learners that have scores, on rows of the positive class and of the rest."""
    return [
        learner.name
        for learner in findings.evaluation.working
        if learner.scores is not None
        and (learner.probabilities or not probabilities)
        and for_one_class(findings).score(learner, "auc").value is not None
    ]


def _sweep(findings: Findings, name: str) -> roc.Sweep:
    """Of all validation rows, pooled."""
    return findings.uncut_sample(name).ranking(findings.positive_index).sweep


def pooled_roc_line(findings: Findings, name: str) -> Line:
    sample, positive = findings.uncut_sample(name), findings.positive_index

    def make() -> Line:
        points = _sweep(findings, name)
        return Line(points.false_positive_rate, points.true_positive_rate)

    return sample.cache.get("pooled roc line", positive, make)


def roc_line(findings: Findings, name: str) -> Line:
    """The mean of the folds' curves where the AUC is their mean; otherwise the pooled curve."""
    sample, positive = findings.uncut_sample(name), findings.positive_index

    def make() -> Line:
        if not for_one_class(findings).estimate(name, METRICS["auc"]).fold_mean:
            return pooled_roc_line(findings, name)
        cuts = sample.evaluation.bounds[1:-1]
        folds = zip(
            np.split(sample.truth == positive, cuts),
            np.split(sample.scores_for(positive), cuts),
            strict=True,
        )
        sweeps = [roc.sweep(*fold) for fold in folds]
        rates = np.array(
            [np.interp(_GRID, s.false_positive_rate, s.true_positive_rate) for s in sweeps]
        )
        low, high = np.percentile(rates, BAND, axis=0)
        return Line(*(np.append(0, each) for each in (_GRID, rates.mean(0), low, high)))

    return sample.cache.get("roc line", positive, make)


def precision_recall_line(findings: Findings, name: str) -> Line:
    sample, positive = findings.uncut_sample(name), findings.positive_index

    def make() -> Line:
        points = _sweep(findings, name)
        return Line(points.true_positive_rate, np.append(points.precision[1], points.precision[1:]))

    return sample.cache.get("precision-recall line", positive, make)


def positive_share(findings: Findings, name: str) -> float:
    """Among the rows that this learner was validated on. It is the precision of guessing."""
    return findings.uncut_sample(name).class_share(findings.positive_index)


def one_of_each_sample(findings: Findings, names: Sequence[str]) -> dict[str, str]:
    """Each learner whose sample has a prevalence of its own, with words that tell them apart."""
    if findings.evaluation.design_info.separate:
        return {name: f" ({name})" for name in names}
    return dict.fromkeys(names[:1], "")


def calibration_line(findings: Findings, name: str) -> Line:
    """Predicted against observed, with Wilson's interval for each band of probability."""
    sample, positive = findings.uncut_sample(name), findings.positive_index
    bands = sample.cache.get(
        "reliability",
        positive,
        lambda: calibration.reliability(sample.truth == positive, sample.scores_for(positive)),
    )
    rows = bands.rows * sample.size / len(sample.truth)
    found = [
        wilson_interval(share * size, size, findings.question.confidence)
        for share, size in zip(bands.observed, rows, strict=True)
    ]
    low, high = np.array([(each.low, each.high) for each in found]).T
    return Line(bands.predicted, bands.observed, low, high)


def calibration_rows(findings: Findings, name: str) -> float:
    """How many independent rows the validation of its probabilities is worth."""
    one = for_one_class(findings)
    estimate = one.estimate(name, METRICS["calibration_intercept"])
    if np.isnan(estimate.value):
        estimate = one.estimate(name, METRICS["brier"])
    return independent_rows(estimate, findings.question.confidence)


def smooth_calibration_line(findings: Findings, name: str) -> Line | None:
    """With a band of intervals. None if there are too few rows, or too few different scores."""
    sample, positive = findings.uncut_sample(name), findings.positive_index
    fewest = min(sample.class_sizes[positive], sample.size - sample.class_sizes[positive])
    curve = sample.cache.get(
        "smooth calibration",
        positive,
        lambda: calibration.smooth(sample.truth == positive, sample.scores_for(positive), fewest),
    )
    if curve is None:
        return None
    errors = curve.errors * sqrt(len(sample.truth) / calibration_rows(findings, name))
    reach = z_value(findings.question.confidence) * errors
    return Line(curve.predicted, *(expit(curve.log_odds + side * reach) for side in (0, -1, 1)))


def probability_histograms(findings: Findings, name: str) -> tuple[Floats, list[Ints]]:
    """The edges of the bins, and in each how many rows are positive and how many are not."""
    sample, positive = findings.uncut_sample(name), findings.positive_index
    scores, edges = sample.scores_for(positive).clip(0, 1), np.linspace(0, 1, _BINS + 1)
    marks = sample.truth == positive
    return edges, [np.histogram(scores[each], edges)[0] for each in (marks, ~marks)]


def operating_point(findings: Findings, name: str) -> tuple[float, float] | None:
    """The false and true positive rates of the learner's predictions at the cut-off in force."""
    if findings.contingency(name) is None:
        return None
    one = for_one_class(findings)
    specificity, recall = (
        one.estimate(name, METRICS[key]).value for key in ("specificity", "recall")
    )
    return 1 - specificity, recall


@dataclass(frozen=True)
class CurveScale:
    """A slider for a threshold, in the units of the model's own column."""

    low: float
    high: float
    usual: float  # where the learner's own rule roughly sits
    lower: bool  # rows are called at or below it

    @property
    def step(self) -> float:
        """A round one that gives a hundred to a thousand stops."""
        return 10.0 ** float(np.floor(np.log10(self.high - self.low)) - 2)


def threshold_scale(findings: Findings, name: str) -> CurveScale:
    learner = findings.evaluation.learner(name)
    label = findings.evaluation.classes[findings.positive_index]
    lower = label in learner.lower_for
    if learner.probabilities:
        return CurveScale(0.0, 1.0, 0.5, lower)
    ends = _sweep(findings, name).thresholds[[-1, 1]].tolist()
    low, high = sorted(own_units(learner, label, end) for end in ends)
    room = (high - low) / 100 or 1.0
    return CurveScale(low - room, high + room, 0.0 if low < 0 < high else (low + high) / 2, lower)
