"""What a metric declares. Each kind of metric adds how it is computed."""

import re
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, replace
from functools import partial
from math import inf
from typing import Any, Literal

import numpy as np

from assess_core.stats import calibration, roc
from assess_core.stats.contingency import Counts, Share, defined_mean, ratio
from assess_core.stats.results import Bools, Floats, Ints

# One class against the rest, the mean over the classes, or their counts added up.
Focus = int | Literal["macro", "micro"]


@dataclass(frozen=True)
class Metric:
    """What every metric declares. The subclasses add how it is computed."""

    key: str
    title: str
    help: str
    _: KW_ONLY
    aliases: tuple[str, ...] = ()  # other names that it is asked for by
    clinical_name: str = ""  # shown beside the title
    proper_noun: bool = False  # the title keeps its capitals inside a sentence
    needs: Literal["labels", "scores", "probabilities"] = "labels"
    # The part of the question that it depends on.
    setting: Literal["beta", "costs", "threshold_probability", "class_order"] | None = None
    per_class: bool = False  # it scores one class against the rest
    averages: bool = True  # False if it needs a positive class, having no mean over the classes
    higher_is_better: bool = True
    best_at: float | None = None  # if so, it is the distance from this value that is compared
    lowest: float = 0.0
    highest: float = 1.0
    chance: float | None = None  # what guessing scores, where that is the same for all data
    percent: bool = True
    undefined: str = ""  # the reason, when it is; {positive} stands for the class
    beats: str = ""  # what the better learner does, if there are plainer words than "has a higher"

    @property
    def noun(self) -> str:
        """The title as it stands inside a sentence."""
        return self.title if self.proper_noun else self.title.lower()

    @property
    def label(self) -> str:
        """The title where metrics are listed."""
        return self.with_clinical_name(self.title)

    def with_clinical_name(self, words: str) -> str:
        if not self.clinical_name:
            return words
        named = rf"\g<0> ({self.clinical_name})"
        return re.sub(re.escape(self.title), named, words, count=1, flags=re.IGNORECASE)

    def is_called(self, name: str) -> bool:
        names = self.key, self.title, self.clinical_name or self.key, *self.aliases
        return _plain(name) in map(_plain, names)

    def compared(self, values: Any) -> Any:
        """The scores themselves, or their distances from the best value."""
        return values if self.best_at is None else abs(values - self.best_at)

    def merit(self, values: Any) -> Any:
        """Higher is better."""
        return self.sign * self.compared(values)

    @property
    def direction(self) -> str:
        """Completes "... is better"."""
        if self.best_at is not None:
            return f"nearer {self.best_at:g}"
        return "higher" if self.higher_is_better else "lower"

    @property
    def predictive(self) -> bool:
        """Whether it is a share of the rows given one answer, which depends on the prevalence."""
        return False

    @property
    def span(self) -> float:
        """The largest gap that there can be."""
        return self.highest - self.lowest

    @property
    def ideal(self) -> float:
        if self.best_at is not None:
            return self.best_at
        return self.highest if self.higher_is_better else self.lowest

    @property
    def sign(self) -> int:
        """Times this, a higher gap is better."""
        return 1 if self.higher_is_better else -1

    @property
    def counts_errors(self) -> bool:
        """Whether it is the share of all rows that are right, or wrong."""
        return False

    @property
    def row_mean(self) -> bool:
        """Whether every row counts alike, so that even a tiny fold has a fair score."""
        return self.counts_errors


@dataclass(frozen=True, kw_only=True)
class CountMetric(Metric):
    """A function of the contingency table. It declares one of the first three."""

    share: Share | None = None  # a plain proportion of rows
    ratio_of: tuple[Share, Share] | None = None  # one proportion over another, of other rows
    formula: Callable[..., Floats] | None = None  # given the counts, and its setting if any
    f_measure: bool = False  # it rises with tp / (tp + fp + fn), which gives it a Wilson interval

    @property
    def counts_errors(self) -> bool:
        return self.share is not None and not self.per_class

    @property
    def predictive(self) -> bool:
        return self.share is not None and not self.share.same_rows

    def at_prevalence(self, prevalence: float | None) -> "CountMetric":
        """A predictive value restated for a population with this share of positives."""
        if prevalence is None or self.share is None or not self.predictive:
            return self
        formula = partial(self.share.at_prevalence, prevalence=prevalence)
        undefined = f"{self.undefined}, or the validation rows are all of one class"
        return replace(self, share=None, formula=formula, undefined=undefined)

    def of_counts(self, counts: Counts, beta: float = 1.0) -> Floats:
        """With a last axis for the classes, if it is a metric of one class."""
        if self.share:
            return self.share.value(counts)
        if self.ratio_of:
            return ratio(*(share.value(counts) for share in self.ratio_of))
        assert self.formula is not None
        return self.formula(counts, beta) if self.setting else self.formula(counts)

    def score(self, counts: Counts, focus: Focus, beta: float = 1.0) -> Floats:
        """A macro average leaves out a class only where the truth leaves it without a score."""
        if not self.per_class:
            return self.of_counts(counts, beta)
        if focus == "micro":
            return self.of_counts(counts.summed(), beta)[..., 0]
        by_class = self.of_counts(counts, beta)
        if focus != "macro":
            return by_class[..., focus]
        return defined_mean(np.where(self.forfeited(counts), 0.0, by_class))

    def forfeited(self, counts: Counts) -> Bools:
        """The classes that count as 0 in an average, since the model's answers left them undefined.

        Otherwise a model would raise its mean precision by never naming a hard class.
        """
        if self.share is None or self.share.same_rows:
            return np.zeros(counts.tp.shape, bool)
        return np.isnan(self.of_counts(counts)) & (counts.actual > 0)


@dataclass(frozen=True, kw_only=True)
class GradeMetric(Metric):
    """A function of the contingency table and of where its classes stand on a scale."""

    of_sums: Callable[[Floats], Floats]  # given the rows' `grade_terms`, added up


@dataclass(frozen=True, kw_only=True)
class LossMetric(Metric):
    """The mean of a loss on each row."""

    row_loss: str  # in words
    # Given the truth and the probabilities. Without it, the loss is the question's cost.
    of_rows: Callable[[Ints, Floats], Floats] | None = None
    higher_is_better: bool = False
    highest: float = inf
    percent: bool = False

    @property
    def row_mean(self) -> bool:
        return True


@dataclass(frozen=True, kw_only=True)
class RankMetric(Metric):
    """A function of the order in which the scores put the rows."""

    of_ranking: Callable[[roc.Ranking], float]
    influence: Callable[[roc.Ranking], Floats]  # of each row on it
    variance: Callable[[roc.Ranking], float]  # were the rows independent
    of_groups: Callable[[Bools, Floats, Ints], Floats]  # its value within each group of rows
    # It is a share of positive-negative pairs. DeLong's formulas then hold, and since it is
    # unbiased in a small fold, the folds are averaged rather than pooled.
    pairwise: bool = False
    needs: Literal["labels", "scores", "probabilities"] = "scores"
    per_class: bool = True
    percent: bool = False
    undefined: str = "it needs validation rows of {positive} and of another class"


@dataclass(frozen=True, kw_only=True)
class FitMetric(Metric):
    """A coefficient of the logistic regression of the truth on the log-odds that a model gave."""

    fit: Callable[[Bools, Floats], calibration.Coefficient]
    needs: Literal["labels", "scores", "probabilities"] = "probabilities"
    per_class: bool = True
    averages: bool = False
    higher_is_better: bool = False
    lowest: float = -inf
    highest: float = inf
    percent: bool = False


def _plain(name: object) -> str:
    return str(name).strip().lower().replace("-", "_").replace(" ", "_")
