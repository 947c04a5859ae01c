"""The table of metrics. A new metric is one entry here."""

from math import inf

from assess_core.errors import AssessError
from assess_core.stats import calibration, contingency, roc
from assess_core.stats.contingency import Share
from assess_core.stats.metric_kinds import (
    CountMetric,
    FitMetric,
    GradeMetric,
    LossMetric,
    Metric,
    RankMetric,
)

_NEVER_SEEN = "no validation row is {positive} or was predicted to be"

_ALL: tuple[Metric, ...] = (
    CountMetric(
        "accuracy",
        "Accuracy",
        "The share of rows that get the right class.",
        share=Share("right", "wrong"),
        beats="is more accurate than",
    ),
    CountMetric(
        "error",
        "Error rate",
        "The share of rows that get a wrong class.",
        share=Share("wrong", "right"),
        higher_is_better=False,
        beats="makes fewer errors than",
    ),
    CountMetric(
        "precision",
        "Precision",
        "Of the rows called positive, the share that really are.",
        aliases=("positive predictive value",),
        clinical_name="PPV",
        share=Share("tp", "fp"),
        per_class=True,
        undefined="no row was predicted to be {positive}",
    ),
    CountMetric(
        "recall",
        "Recall",
        "Of the rows that really are positive, the share that are found. Also called sensitivity.",
        clinical_name="sensitivity",
        share=Share("tp", "fn"),
        per_class=True,
        undefined="no validation row is {positive}",
    ),
    CountMetric(
        "specificity",
        "Specificity",
        "Of the rows that are not positive, the share that are not called positive.",
        share=Share("tn", "fp"),
        per_class=True,
        undefined="every validation row is {positive}",
    ),
    CountMetric(
        "npv",
        "NPV",
        "The negative predictive value: of the rows not called positive, the share that really "
        "are not.",
        aliases=("negative predictive value",),
        proper_noun=True,
        share=Share("tn", "fn"),
        per_class=True,
        undefined="every row was predicted to be {positive}",
    ),
    CountMetric(
        "lr_positive",
        "Positive likelihood ratio",
        "How many times as often a positive row is called positive as another row is. "
        "1 is guessing, and there is no upper limit.",
        aliases=("lr+",),
        ratio_of=(Share("tp", "fn"), Share("fp", "tn")),
        per_class=True,
        averages=False,
        highest=inf,
        chance=1.0,
        percent=False,
        undefined="it needs a row of {positive}, and another row wrongly predicted to be that",
    ),
    CountMetric(
        "lr_negative",
        "Negative likelihood ratio",
        "How often a positive row is not called positive, over how often another row is not. "
        "0 is perfect and 1 is guessing.",
        aliases=("lr-",),
        ratio_of=(Share("fn", "tp"), Share("tn", "fp")),
        per_class=True,
        averages=False,
        higher_is_better=False,
        highest=inf,
        chance=1.0,
        percent=False,
        undefined="it needs a row of {positive}, and another row rightly predicted not to be that",
    ),
    CountMetric(
        "f1",
        "F1",
        "One number for precision and recall. It is high only when both are.",
        proper_noun=True,
        formula=contingency.f_beta,
        f_measure=True,
        per_class=True,
        undefined=_NEVER_SEEN,
    ),
    CountMetric(
        "f_beta",
        "F-β",
        "Like F1, with recall counting β times as much as precision.",
        aliases=("f", "fbeta"),
        proper_noun=True,
        formula=contingency.f_beta,
        setting="beta",
        f_measure=True,
        per_class=True,
        undefined=_NEVER_SEEN,
    ),
    CountMetric(
        "balanced_accuracy",
        "Balanced accuracy",
        "The mean of every class's recall, so a rare class counts as much as a common one.",
        formula=contingency.balanced_accuracy,
        undefined="the validation rows are all of one class",
    ),
    CountMetric(
        "mcc",
        "MCC",
        "Matthews' correlation between truth and prediction: 1 is perfect, 0 is guessing.",
        proper_noun=True,
        formula=contingency.mcc,
        lowest=-1,
        chance=0.0,
        percent=False,
        undefined="the predictions, or the true classes, are all one class",
    ),
    CountMetric(
        "kappa",
        "Kappa",
        "Cohen's agreement with the truth beyond chance: 1 is perfect, 0 is guessing.",
        formula=contingency.kappa,
        lowest=-1,
        chance=0.0,
        percent=False,
        undefined="the predictions and the true classes are all one class",
    ),
    GradeMetric(
        "weighted_kappa",
        "Weighted kappa",
        "Agreement beyond chance for ordered classes, such as grades. A miss by two steps counts "
        "four times as much as a miss by one. 1 is perfect, 0 is guessing.",
        aliases=("quadratic weighted kappa", "qwk"),
        of_sums=contingency.weighted_kappa,
        setting="class_order",
        lowest=-1,
        chance=0.0,
        percent=False,
        undefined="the predictions and the true classes are all one class",
    ),
    RankMetric(
        "auc",
        "AUC",
        "The area under the ROC curve: how often a positive row gets a higher score than "
        "a negative one. 1 is perfect, 0.5 is guessing.",
        aliases=("roc_auc",),
        proper_noun=True,
        of_ranking=lambda ranking: ranking.auc.value,
        influence=lambda ranking: ranking.auc_influence,
        variance=lambda ranking: ranking.auc.variance,
        of_groups=roc.auc_of_groups,
        pairwise=True,
        chance=0.5,
    ),
    RankMetric(
        "average_precision",
        "Average precision",
        "The area under the precision-recall curve. Guessing gets the share of positives.",
        of_ranking=lambda ranking: ranking.sweep.average_precision,
        influence=lambda ranking: ranking.average_precision_influence,
        variance=lambda ranking: ranking.average_precision_variance,
        of_groups=roc.average_precision_of_groups,
    ),
    LossMetric(
        "brier",
        "Brier score",
        "The mean squared error of the probabilities. Lower is better.",
        proper_noun=True,
        needs="probabilities",
        row_loss="the squared error of its probabilities",
        of_rows=calibration.brier_losses,
        highest=2,
    ),
    LossMetric(
        "log_loss",
        "Log loss",
        "How surprised the model is by the true class. It punishes confident mistakes "
        "hard. Lower is better.",
        needs="probabilities",
        row_loss="minus the natural logarithm of the probability given to its true class",
        of_rows=calibration.log_losses,
    ),
    LossMetric(
        "cost",
        "Expected cost",
        "The mean cost of a row, given what each kind of error costs. Lower is better.",
        setting="costs",
        row_loss="the cost of its kind of error, or nothing if it is right",
    ),
    CountMetric(
        "net_benefit",
        "Net benefit",
        "The positives found for each row, less the false alarms, which count at the odds of the "
        "threshold probability. Calling no row positive scores 0.",
        formula=contingency.net_benefit,
        setting="threshold_probability",
        per_class=True,
        averages=False,
        lowest=-inf,
        percent=False,
    ),
    FitMetric(
        "calibration_slope",
        "Calibration slope",
        "1 is best. Below 1 the probabilities are too extreme, and above 1 not extreme enough.",
        fit=calibration.slope,
        best_at=1.0,
        undefined="the probabilities of {positive} and of the other rows do not overlap, never "
        "vary, or are all 0 or 1",
    ),
    FitMetric(
        "calibration_intercept",
        "Calibration intercept",
        "0 is best. Below 0 the probabilities are too high on the whole, and above 0 too low.",
        fit=calibration.intercept,
        best_at=0.0,
        undefined="it needs validation rows of {positive} and of another class, and probabilities "
        "other than 0 and 1",
    ),
)
METRICS = {metric.key: metric for metric in _ALL}
COUNT_METRICS = {metric.key: metric for metric in _ALL if isinstance(metric, CountMetric)}
# Those that follow from the contingency table.
TABLE_METRICS = {m.key: m for m in _ALL if isinstance(m, CountMetric | GradeMetric)}
# The one metric of marks, which have no classes.
MEAN = Metric(
    "mean",
    "Mean mark",
    "The mean of a model's marks on the items.",
    lowest=-inf,
    highest=inf,
    percent=False,
)


def find_metric(name: str) -> Metric:
    """By its key, its title or another of its names."""
    for metric in METRICS.values():
        if metric.is_called(name):
            return metric
    raise AssessError(
        f"There is no metric called “{name}”. Choose from: {', '.join(METRICS)}.", setting="metric"
    )
