"""What would settle an undecided pair. Only advice that can work is given."""

from math import comb, isfinite

from assess_core.errors import Notice
from assess_core.experiment.evaluation import Evaluation
from assess_core.experiment.recipes import Evaluate
from assess_core.experiment.schemes import DEFAULT_SCHEME, MOST_ROWS_TO_REPEAT
from assess_core.findings import wording
from assess_core.findings.inference.gap import Gap
from assess_core.findings.inference.power import fewest_signs, power_of
from assess_core.findings.question import Question
from assess_core.stats.metric_kinds import Metric

_MOST_GROWTH = 50  # nobody can gather more than this many times their data


def is_trivial(metric: Metric, gap: float, best: float) -> bool:
    """Under a point and a tenth of the way to a perfect score; without a range, under 1%."""
    if isfinite(metric.span):
        return abs(gap) < min(0.01, abs(metric.ideal - best) / 10)
    return abs(gap) < abs(best) / 100


def advice_for(
    gap: Gap, metric: Metric, question: Question, *, best: float, size: int, unit: str, pairs: int
) -> tuple[str, float | None, int | None]:
    """The advice in words, the gap that could be found, and the size that would settle it."""
    count, noun = gap.ranked or (0, "")
    counts_units = f"{noun}s" == unit  # more data brings more signs
    least = fewest_signs((1 - question.confidence) / pairs)
    if gap.ranked and count < least and not counts_units:
        text = (
            f"With {wording.counted(count, noun)} this test can never decide, however many rows "
            f"there are. It takes at least {least}."
        )
        return text, None, None
    power = power_of(
        gap.result,
        confidence=question.confidence,
        margin=question.margin or 0.0,
        size=size,
        pairs=pairs,
        widest=metric.span,
        ranked=counts_units,
        disagreements=gap.disagreements,
    )
    if power.detectable is None and power.needed is None:
        return "", None, None
    found = "This experiment is too small to find any gap reliably."
    if power.detectable is not None:
        found = (
            f"This experiment could reliably find a gap of {wording.gap(metric, power.detectable)} "
            "or more."
        )
    if not question.margin and is_trivial(metric, gap.result.estimate, best):
        rest = "The gap seen is too small to be worth more data. Set a margin to test equivalence."
        return f"{found} {rest}", power.detectable, None
    if power.needed is None or power.needed > _MOST_GROWTH * size:
        return found, power.detectable, None
    more = f"roughly {wording.roughly(power.needed)} {unit}"
    rest = f"If the true gap is the one seen here, {more} would settle it."
    if power.for_margin:
        rest = f"Showing that the gap is within your margin would take {more}."
    return f"{found} {rest}", power.detectable, power.needed


def sharper_design(evaluation: Evaluation) -> str:
    """Advice to run the default scheme, where it suits the data and would tell more."""
    scheme = evaluation.recipe.scheme if isinstance(evaluation.recipe, Evaluate) else None
    # A test file, an order or named samples were chosen for a reason of their own.
    free = scheme and not (scheme.role or scheme.needs_test_file)
    if free and evaluation.repeat_count == 1 and len(evaluation.truth) <= MOST_ROWS_TO_REPEAT:
        return f"For a sharper comparison on the same rows, use {DEFAULT_SCHEME.describe()}."
    return ""


def too_few_data_sets(datasets: int, learners: int, question: Question) -> Notice | None:
    least = fewest_signs((1 - question.confidence) / question.adjusted_for(comb(learners, 2)))
    if datasets >= least:
        return None
    text = (
        f"With {datasets} data sets, no pair can be decided, even if one learner wins on every "
        f"set. Deciding the pairs of {learners} learners takes at least {least}."
    )
    return Notice(text, "few_datasets")
