"""How long a plan will take, roughly, and what to know before it starts."""

from collections.abc import Iterator
from dataclasses import replace

from assess_core.data.phrases import join
from assess_core.errors import Notice
from assess_core.experiment import shuffling
from assess_core.experiment.learners.learner import Learner
from assess_core.experiment.models import SIZE_STEPS
from assess_core.experiment.plan import Plan
from assess_core.experiment.schemes import HoldOut, KFold, Scheme

LONG_SECONDS = 600  # of one core's time
LONG_FIT_SECONDS = 120  # one fit shows no progress, and may take several times its forecast
_SECONDS_A_FIT = 0.003


def _fit_seconds(plan: Plan, learner: Learner) -> list[float]:
    """One fit of each candidate. Nothing is known of the user's own classifier."""
    rows, columns = plan.scheme.shape(plan.structure)[1], plan.encoded.width
    least = _SECONDS_A_FIT + 1e-8 * rows * columns
    if learner.kind is None:
        return [least]
    classes = len(plan.dataset.classes)
    models = classes if learner.kind.model_per_class and classes > 2 else 1
    return [least + models * learner.kind.fit_seconds(rows, columns, s) for s in learner.candidates]


def _shuffling_seconds(plan: Plan, learner: Learner, fit: float) -> float:
    """Spread over all the splits. A learner that keeps its rows predicts as slowly as it fits."""
    splits, training = plan.scheme.shape(plan.structure)
    columns, classes = len(plan.dataset.kinds), len(plan.dataset.classes)
    held_out = min(splits, shuffling.ENOUGH_SPLITS) * max(len(plan.structure) - training, 1)
    predictions = columns * min(held_out, shuffling.shuffled_rows(1, columns, classes))
    share = 0.5 if learner.kind and learner.kind.keeps_rows else 0.01
    return predictions * share * fit / max(training, 1) / splits


def split_seconds(plan: Plan, learner: Learner) -> float:
    """One learner on one split, with its tuning and its curves."""
    fits = _fit_seconds(plan, learner)
    seconds = max(fits) * (1 + sum(SIZE_STEPS) * plan.size_curves)
    if plan.importance:
        seconds += _shuffling_seconds(plan, learner, max(fits))
    if learner.kind and learner.tuned:
        shared = learner.kind.shortcut and learner.tuned == (learner.kind.shortcut[0],)
        fits_inside, rows = plan.tuning.inner_scheme(ordered=plan.scheme.ordered).shape(
            plan.structure
        )
        seconds += fits_inside * rows / len(plan.structure) * (max(fits) if shared else sum(fits))
    return seconds


def total_seconds(plan: Plan) -> float:
    splits = plan.scheme.shape(plan.structure)[0]
    return splits * sum(split_seconds(plan, learner) for learner in plan.learners)


def duration(seconds: float) -> str:
    for unit, size in (("day", 86_400), ("hour", 3600), ("minute", 60)):
        if seconds >= 1.5 * size:
            return f"{seconds / size:,.0f} {unit}s"
    return "1 second" if seconds < 1.5 else f"{seconds:.0f} seconds"


def _is_long(plan: Plan) -> bool:
    longest_fit = max(max(_fit_seconds(plan, learner)) for learner in plan.learners)
    return total_seconds(plan) >= LONG_SECONDS or longest_fit >= LONG_FIT_SECONDS


def _lighter_scheme(plan: Plan) -> tuple[Scheme, float] | None:
    if plan.scheme.role or plan.scheme.shape(plan.structure)[0] == 1:
        return None
    for scheme in (KFold(10), HoldOut()):
        lighter = replace(plan, scheme=scheme)
        vars(lighter).update(structure=plan.structure, encoded=plan.encoded)  # slow to make again
        if not _is_long(lighter):
            return scheme, total_seconds(lighter)
    return None


def long_run_notice(plan: Plan) -> Notice | None:
    if not _is_long(plan):
        return None
    seconds = total_seconds(plan)
    slowest = max(plan.learners, key=lambda learner: split_seconds(plan, learner))
    fits = plan.scheme.shape(plan.structure)[0]
    if lighter := _lighter_scheme(plan):
        advice = f"Use {lighter[0].describe()} instead: roughly {duration(lighter[1])}."
    else:
        remedy = "try fewer values" if slowest.tuned else "choose a quicker learner"
        advice = f"Use fewer rows, or {remedy}. Logistic regression and trees are quick."
    return Notice(
        f"This run would take very long: roughly {duration(seconds)} on one core. It fits each "
        f"learner {fits:,} {'time' if fits == 1 else 'times'} ({plan.scheme.describe()}) on a "
        f"table of {len(plan.dataset.truth):,} rows, and {slowest.name} is the slowest. " + advice,
        "long_run",
        setting="scheme",
        serious=True,
    )


def unusable_value_notices(plan: Plan) -> Iterator[Notice]:
    """Settings that ask for more rows than the learner will be trained on."""
    outer = plan.scheme.shape(plan.structure)[1]
    folds, inner = plan.tuning.inner_scheme(ordered=plan.scheme.ordered).shape(plan.structure)
    units = round(plan.structure.unit_count * outer / len(plan.structure))
    if folds > units and any(learner.tuned for learner in plan.learners):
        yield Notice(
            f"Each training set has about {units:,} {plan.structure.unit_name}, too few for "
            f"{folds:,} inner folds, so nothing can be tuned. Choose fewer inner folds.",
            "unusable_value",
            serious=True,
        )
    for learner in plan.learners:
        if learner.kind is None or (setting := learner.kind.counts_rows) is None:
            continue
        rows = round(outer * (inner / len(plan.structure) if learner.tuned else 1))
        values = dict.fromkeys(each[setting.key] for each in learner.candidates)
        if too_large := [setting.phrase.format(value) for value in values if value > rows]:
            yield Notice(
                f"{learner.name} will be trained on about {rows:,} rows, so it cannot use "
                f"{join(too_large)}. Give a smaller value.",
                "unusable_value",
                serious=True,
            )
