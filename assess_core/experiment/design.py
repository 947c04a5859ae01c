"""The table of designs: how the validation rows came about, and what follows for the statistics."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from assess_core.stats.results import Ints

_MODELS = "these trained models, not the algorithms in general"
_ALGORITHMS = "the learning algorithms on data like these"


@dataclass(frozen=True, kw_only=True)
class Design:
    key: str
    about: str  # what a verdict applies to
    # The keys of the tests on offer. The first that suits the metric is the default.
    tests: tuple[str, ...]
    # Whether these numbers of splits, one for each repeat, can belong to the design.
    allows: Callable[[Ints], bool]
    split_noun: str = "Split"
    overlapping: bool = False  # the splits share training rows
    by_split: bool = False  # the variation over the splits gives the standard error
    partition: bool = False  # each repeat validates every row once
    single_pass: bool = False  # k folds without repeats: Nadeau and Bengio's variance suffices
    halves: bool = False  # each repeat trains on two halves that share no row
    separate: bool = False  # each model has a validation sample of its own
    has_classes: bool = True  # False if only the numbers of errors and rows are known
    one_split: str = ""  # the design of a subset that lies in one split, if that is another
    # The variants that stand in for it with repeats, and with rows in related groups.
    repeated: "Design | None" = None
    grouped: "Design | None" = None

    @property
    def trained_once(self) -> bool:
        """Whether each learner is one model, scored on one sample."""
        return not (self.overlapping or self.by_split)

    @property
    def pooled(self) -> bool:
        """Whether the splits are too small to have scores of their own."""
        return self.overlapping and not self.by_split

    @property
    def independent_splits(self) -> bool:
        return self.by_split and not self.overlapping

    def variant(self, *, repeated: bool, grouped: bool) -> "Design":
        return (repeated and self.repeated) or (grouped and self.grouped) or self


def _or_grouped(design: Design) -> Design:
    """One pass over related rows takes its standard error from the groups."""
    return replace(design, grouped=replace(design, key="grouped", tests=("grouped_t",)))


_OVER_SPLITS = ("cautious_t", "corrected_t", "paired_t", "sign")
_REPEATED_KFOLD = Design(
    key="repeated_kfold",
    about=_ALGORITHMS,
    tests=("no_winner", "influence_t", *_OVER_SPLITS),
    allows=lambda splits: splits.min() >= 2,
    split_noun="Fold",
    overlapping=True,
    by_split=True,
    partition=True,
    one_split="loo",
)
_UNPAIRED = Design(
    key="unpaired",
    about=_MODELS,
    tests=("two_proportions", "fisher", "delong_unpaired", "delong_plain", "two_intervals"),
    allows=lambda splits: len(splits) == 1,
    split_noun="Sample",
    separate=True,
)

# By the name that `Evaluation.design`, the JSON and the study file give them.
DESIGNS = {
    # One validation sample: a hold-out, a test file, later rows, or uploaded predictions.
    "single": _or_grouped(
        Design(
            key="single",
            about=_MODELS,
            tests=("mcnemar", "mcnemar_mid_p", "delong", "bootstrap", "row_t", "delong_plain"),
            allows=lambda splits: splits.sum() == 1,
        )
    ),
    "unpaired": _UNPAIRED,
    "counts": replace(_UNPAIRED, has_classes=False),
    "kfold": replace(
        _REPEATED_KFOLD,
        key="kfold",
        tests=("no_winner", *_OVER_SPLITS),
        single_pass=True,
        repeated=_REPEATED_KFOLD,
    ),
    "resampled": Design(
        key="resampled",
        about=_ALGORITHMS,
        tests=("influence_t", *_OVER_SPLITS),
        allows=lambda splits: len(splits) == splits.sum() >= 2,
        overlapping=True,
        by_split=True,
        one_split="loo",
    ),
    "5x2": replace(
        _REPEATED_KFOLD,
        key="5x2",
        about="the learning algorithms, trained on half of the data",
        tests=("cautious_t", "corrected_t", "five_by_two_f", "five_by_two_t", "paired_t", "sign"),
        allows=lambda splits: splits.tolist() == [2] * 5,
        halves=True,
    ),
    "loo": _or_grouped(
        Design(
            key="loo",
            about=_ALGORITHMS,
            tests=("no_winner", "per_row", "mcnemar"),
            allows=lambda splits: len(splits) == 1 < splits[0],
            overlapping=True,
            partition=True,
        )
    ),
    "samples": Design(
        key="samples",
        about=_ALGORITHMS,
        tests=("jackknife_t", "paired_t", "wilcoxon", "sign"),
        allows=lambda splits: len(splits) == 1 < splits[0],
        split_noun="Sample",
        by_split=True,
        one_split="single",
    ),
}
