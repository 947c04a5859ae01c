"""The table of metrics. A new metric is one entry here."""

from collections.abc import Callable
from dataclasses import dataclass
from math import inf
from typing import Literal

import numpy as np

from assess_core.errors import AssessError
from assess_core.stats import calibration, contingency
from assess_core.stats.contingency import Counts, ratio
from assess_core.stats.results import Floats, Ints

# One class against the rest, the mean over the classes, or their counts added up.
Focus = int | Literal["macro", "micro"]


@dataclass(frozen=True)
class Metric:
    key: str
    title: str
    help: str
    # How it is computed: from the counts, as a mean of row losses, or from the order of scores.
    family: Literal["counts", "loss", "ranking"]
    needs: Literal["labels", "scores", "probabilities"] = "labels"
    of_counts: Callable[[Counts, float], Floats] | None = None  # given beta
    of_rows: Callable[[Ints, Floats], Floats] | None = None  # given truth and probabilities
    # Successes and trials, where the metric is a plain proportion of rows.
    proportion: Callable[[Counts], tuple[Floats, Floats]] | None = None
    per_class: bool = False
    higher_is_better: bool = True
    lowest: float = 0.0
    highest: float = 1.0
    percent: bool = True
    undefined: str = ""  # the reason, when it is; {positive} stands for the class

    @property
    def noun(self) -> str:
        """The title as it stands inside a sentence."""
        proper = self.key in ("auc", "mcc", "f1", "f_beta", "brier")
        return self.title if proper else self.title.lower()

    @property
    def row_mean(self) -> bool:
        """Whether every row counts alike, so that even a tiny fold has a fair score."""
        return self.family == "loss" or self.key in ("accuracy", "error")

    def score(self, counts: Counts, focus: Focus, beta: float = 1.0) -> Floats:
        """A count-based metric. A macro average leaves out classes for which it is undefined."""
        assert self.of_counts is not None
        if not self.per_class:
            return self.of_counts(counts, beta)
        if focus == "micro":
            return self.of_counts(counts.summed(), beta)[..., 0]
        by_class = self.of_counts(counts, beta)
        return defined_mean(by_class) if focus == "macro" else by_class[..., focus]


def defined_mean(values: Floats, least: int = 1) -> Floats:
    """The mean over the last axis of the values that are defined, if at least `least` are."""
    defined = (~np.isnan(values)).sum(-1)
    return ratio(np.nansum(values, -1), np.where(defined >= least, defined, 0))


_NEVER_SEEN = "no validation row is {positive} or was predicted to be"
_ONE_SIDED = "it needs validation rows of {positive} and of another class"

METRICS = {
    metric.key: metric
    for metric in (
        Metric(
            "accuracy",
            "Accuracy",
            "The share of rows that get the right class.",
            "counts",
            of_counts=lambda c, _: contingency.accuracy(c),
            proportion=lambda c: (c.tp.sum(-1), c.n[..., 0]),
        ),
        Metric(
            "error",
            "Error rate",
            "The share of rows that get a wrong class.",
            "counts",
            of_counts=lambda c, _: 1 - contingency.accuracy(c),
            proportion=lambda c: (c.fn.sum(-1), c.n[..., 0]),
            higher_is_better=False,
        ),
        Metric(
            "precision",
            "Precision",
            "Of the rows called positive, the share that really are.",
            "counts",
            of_counts=lambda c, _: contingency.precision(c),
            proportion=lambda c: (c.tp, c.called),
            per_class=True,
            undefined="no row was predicted to be {positive}",
        ),
        Metric(
            "recall",
            "Recall",
            "Of the rows that really are positive, the share that are found. "
            "Also called sensitivity.",
            "counts",
            of_counts=lambda c, _: contingency.recall(c),
            proportion=lambda c: (c.tp, c.actual),
            per_class=True,
            undefined="no validation row is {positive}",
        ),
        Metric(
            "specificity",
            "Specificity",
            "Of the rows that are not positive, the share that are not called positive.",
            "counts",
            of_counts=lambda c, _: contingency.specificity(c),
            proportion=lambda c: (c.tn, c.n - c.actual),
            per_class=True,
            undefined="every validation row is {positive}",
        ),
        Metric(
            "f1",
            "F1",
            "One number for precision and recall. It is high only when both are.",
            "counts",
            of_counts=lambda c, _: contingency.f_beta(c),
            per_class=True,
            undefined=_NEVER_SEEN,
        ),
        Metric(
            "f_beta",
            "F-β",
            "Like F1, with recall counting β times as much as precision.",
            "counts",
            of_counts=contingency.f_beta,
            per_class=True,
            undefined=_NEVER_SEEN,
        ),
        Metric(
            "balanced_accuracy",
            "Balanced accuracy",
            "The mean of every class's recall, so a rare class counts as much as a common one.",
            "counts",
            of_counts=lambda c, _: defined_mean(contingency.recall(c), least=2),
            undefined="the validation rows are all of one class",
        ),
        Metric(
            "mcc",
            "MCC",
            "Matthews' correlation between truth and prediction: 1 is perfect, 0 is guessing.",
            "counts",
            of_counts=lambda c, _: contingency.mcc(c),
            lowest=-1,
            percent=False,
            undefined="the predictions, or the true classes, are all one class",
        ),
        Metric(
            "kappa",
            "Kappa",
            "Cohen's agreement with the truth beyond chance: 1 is perfect, 0 is guessing.",
            "counts",
            of_counts=lambda c, _: contingency.kappa(c),
            lowest=-1,
            percent=False,
            undefined="the predictions and the true classes are all one class",
        ),
        Metric(
            "auc",
            "AUC",
            "The area under the ROC curve: how often a positive row gets a higher score than "
            "a negative one. 1 is perfect, 0.5 is guessing.",
            "ranking",
            needs="scores",
            per_class=True,
            percent=False,
            undefined=_ONE_SIDED,
        ),
        Metric(
            "average_precision",
            "Average precision",
            "The area under the precision-recall curve. Guessing gets the share of positives.",
            "ranking",
            needs="scores",
            per_class=True,
            percent=False,
            undefined=_ONE_SIDED,
        ),
        Metric(
            "brier",
            "Brier score",
            "The mean squared error of the probabilities. Lower is better.",
            "loss",
            needs="probabilities",
            of_rows=calibration.brier_losses,
            higher_is_better=False,
            highest=2,
            percent=False,
        ),
        Metric(
            "log_loss",
            "Log loss",
            "How surprised the model is by the true class. It punishes confident mistakes "
            "hard. Lower is better.",
            "loss",
            needs="probabilities",
            of_rows=calibration.log_losses,
            higher_is_better=False,
            highest=inf,
            percent=False,
        ),
        Metric(
            "cost",
            "Expected cost",
            "The mean cost of a row, given what each kind of error costs. Lower is better.",
            "loss",
            higher_is_better=False,
            highest=inf,
            percent=False,
        ),
    )
}

_ALIASES = {"f": "f_beta", "fbeta": "f_beta", "sensitivity": "recall", "roc_auc": "auc"}


def find_metric(name: str) -> Metric:
    key = str(name).strip().lower().replace("-", "_").replace(" ", "_")
    by_title = {m.title.lower().replace(" ", "_"): m for m in METRICS.values()}
    found = METRICS.get(_ALIASES.get(key, key)) or by_title.get(key)
    if found is None:
        raise AssessError(
            f"There is no metric called “{name}”. Choose from: {', '.join(METRICS)}.",
            setting="metric",
        )
    return found
