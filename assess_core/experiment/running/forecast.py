"""How long a plan will take, roughly, and what to know before it starts."""

from collections.abc import Container, Iterator, Sequence

from assess_core.data.phrases import count, join
from assess_core.errors import AssessError, Notice
from assess_core.experiment import permutation
from assess_core.experiment.fitting import TRAINING_FOLDS
from assess_core.experiment.learners.learner import Learner
from assess_core.experiment.plan import Plan
from assess_core.experiment.schemes import HoldOut, KFold, Scheme
from assess_core.experiment.training import SIZE_STEPS

LONG_SECONDS = 600  # of one core's time
LONG_FIT_SECONDS = 120  # one fit shows no progress, and may take several times its forecast
_SECONDS_A_FIT = 0.003


def _fit_seconds(plan: Plan, learner: Learner) -> list[float]:
    """One fit of each candidate. Nothing is known of the user's own classifier."""
    rows = plan.scheme.shape(plan.structure)[1]
    columns = plan.encoded.sparse_width if learner.encoding.tfidf else plan.encoded.width
    least = _SECONDS_A_FIT + 1e-8 * rows * columns
    if learner.kind is None:
        return [least]
    classes = len(plan.dataset.classes)
    models = 1 + learner.kind.per_class * (classes - 1) * (classes > 2)
    return [least + models * learner.kind.fit_seconds(rows, columns, s) for s in learner.candidates]


def _permuting_seconds(plan: Plan, learner: Learner, fit: float) -> float:
    """Spread over all the splits. A learner that keeps its rows predicts as slowly as it fits."""
    splits, training = plan.scheme.shape(plan.structure)
    columns, classes = len(plan.dataset.kinds), len(plan.dataset.classes)
    held_out = min(splits, permutation.ENOUGH_SPLITS) * max(len(plan.structure) - training, 1)
    predictions = columns * min(held_out, permutation.permuted_rows(1, columns, classes))
    share = 0.5 if learner.kind and learner.kind.keeps_rows else 0.01
    return predictions * share * fit / max(training, 1) / splits


def split_seconds(plan: Plan, learner: Learner) -> float:
    """One learner on one split, with its tuning and its curves."""
    fits = _fit_seconds(plan, learner)
    seconds = max(fits) * (1 + sum(SIZE_STEPS) * plan.size_curves)
    if plan.dataset.test_start:
        seconds += max(fits) * (TRAINING_FOLDS - 1)
    if plan.importance:
        seconds += _permuting_seconds(plan, learner, max(fits))
    if learner.kind and learner.tuned:
        shared = learner.kind.shortcut and learner.tuned == (learner.kind.shortcut[0],)
        fits_inside, rows = plan.tuning.inner_scheme(ordered=plan.scheme.ordered).shape(
            plan.structure
        )
        seconds += fits_inside * rows / len(plan.structure) * (max(fits) if shared else sum(fits))
    return seconds


def total_seconds(plan: Plan, fitted: Container[str | None] = ()) -> float:
    """Without the learners whose keys are among the `fitted`."""
    learners = (each for each in plan.learners if not (fitted and plan.key(each) in fitted))
    return plan.split_count * sum(split_seconds(plan, learner) for learner in learners)


def duration(seconds: float) -> str:
    for unit, size in (("day", 86_400), ("hour", 3600), ("minute", 60)):
        if seconds >= 1.5 * size:
            return f"{seconds / size:,.0f} {unit}s"
    return "1 second" if seconds < 1.5 else f"{seconds:.0f} seconds"


def _is_long(plan: Plan, long: float) -> bool:
    longest_fit = max(max(_fit_seconds(plan, learner)) for learner in plan.learners)
    return total_seconds(plan) >= long or longest_fit >= LONG_FIT_SECONDS


def _lighter_scheme(plan: Plan, long: float) -> tuple[Scheme, float] | None:
    if plan.scheme.role or plan.split_count == 1:
        return None
    for scheme in (KFold(10), HoldOut()):
        lighter = plan.on_same_rows(scheme=scheme)
        if not _is_long(lighter, long):
            return scheme, total_seconds(lighter)
    return None


def _long_seconds(limit: float | None) -> float:
    """A forecast may be half of the truth, so a run that nears the limit counts as long."""
    return min(LONG_SECONDS, limit / 2) if limit else LONG_SECONDS


def _advice(plan: Plan, limit: float | None) -> str:
    slowest = max(plan.learners, key=lambda learner: split_seconds(plan, learner))
    if lighter := _lighter_scheme(plan, _long_seconds(limit)):
        advice = f"Use {lighter[0].describe()} instead: roughly {duration(lighter[1])}."
    else:
        remedy = "try fewer values" if slowest.tuned else "choose a quicker learner"
        advice = f"Use fewer rows, or {remedy}. Logistic regression and trees are quick."
    how = f" ({plan.scheme.describe()})" if plan.split_count > 1 else ""
    return (
        f"It fits each learner {count(plan.split_count, 'time')}{how} on a table of "
        f"{len(plan.dataset.truth):,} rows, and {slowest.name} is the slowest. {advice}"
    )


def long_run_notice(plan: Plan, limit: float | None = None) -> Notice | None:
    """`limit` is the server's, in seconds of computing for one run."""
    if not _is_long(plan, _long_seconds(limit)):
        return None
    seconds = duration(total_seconds(plan))
    text = (
        f"This run would take roughly {seconds} on one core, and may not end within this "
        f"server's limit of {duration(limit)}."
        if limit
        else f"This run would take very long: roughly {seconds} on one core."
    )
    return Notice(f"{text} {_advice(plan, limit)}", "long_run", setting="scheme", serious=True)


def check_limit(
    plans: Sequence[Plan], limit: float | None, fitted: Container[str | None] = ()
) -> None:
    """Refuse a run that the server would stop before its end."""
    if limit is None:
        return
    if (seconds := sum(total_seconds(plan, fitted) for plan in plans)) > limit:
        advice = _advice(plans[0], limit) if len(plans) == 1 else "Choose quicker learners."
        raise AssessError(
            f"This run cannot finish here: it needs roughly {duration(seconds)} of computing, "
            f"and this server's limit is {duration(limit)}. {advice}",
            setting="scheme",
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
