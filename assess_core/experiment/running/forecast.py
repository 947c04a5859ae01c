"""How long a plan will take, and what to know before it starts."""

from collections.abc import Container, Iterator, Sequence

import psutil

from assess_core.data.phrases import count, join
from assess_core.errors import AssessError, Notice
from assess_core.experiment.learners.learner import Learner
from assess_core.experiment.plan import Plan
from assess_core.experiment.running import trial
from assess_core.experiment.running.costs import Cost
from assess_core.experiment.schemes import HoldOut, KFold, Scheme

LONG_SECONDS = 600  # of one core's time
LONG_FIT_SECONDS = 120  # one fit shows no progress
FORECAST_ERROR, _FORMULA_ERROR = 1.5, 4  # the factors by which each may be off
_NOTABLE_BYTES = 1e9


def duration(seconds: float) -> str:
    for unit, size in (("day", 86_400), ("hour", 3600), ("minute", 60)):
        if seconds >= 1.5 * size:
            return f"{seconds / size:,.0f} {unit}s"
    return "1 second" if seconds < 1.5 else f"{seconds:.0f} seconds"


def _lengthiness(cost: Cost, long: float) -> float:
    """A run is long from 1."""
    return max(cost.seconds / long, cost.longest_fit / LONG_FIT_SECONDS)


def _pace(plan: Plan, learners: Sequence[Learner], long: float) -> float:
    """A run that is short on any machine needs no trial."""
    short = _lengthiness(Cost(plan, learners), long) * _FORMULA_ERROR < 1
    return 1.0 if short else trial.pace(plan, learners)


def _lighter_scheme(plan: Plan, long: float, pace: float) -> tuple[Scheme, float] | None:
    if plan.scheme.role or plan.split_count == 1:
        return None
    for scheme in (KFold(10), HoldOut()):
        cost = Cost(plan.on_same_rows(scheme=scheme), plan.learners)
        if pace * _lengthiness(cost, long) < 1:
            return scheme, pace * cost.seconds
    return None


def _long_seconds(limit: float | None) -> float:
    """A run that may reach the limit counts as long."""
    return min(LONG_SECONDS, limit / FORECAST_ERROR) if limit else LONG_SECONDS


def _advice(plan: Plan, limit: float | None, pace: float) -> str:
    slowest = max(plan.learners, key=lambda learner: Cost(plan, [learner]).seconds)
    if lighter := _lighter_scheme(plan, _long_seconds(limit), pace):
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
    cost, long = Cost(plan, plan.learners), _long_seconds(limit)
    if (pace := _pace(plan, plan.learners, long)) * _lengthiness(cost, long) < 1:
        return None
    seconds = duration(pace * cost.seconds)
    text = (
        f"This run would take roughly {seconds} on one core, and may not end within this "
        f"server's limit of {duration(limit)}."
        if limit
        else f"This run would take very long: roughly {seconds} on one core."
    )
    advice = _advice(plan, limit, pace)
    return Notice(f"{text} {advice}", "long_run", setting="scheme", serious=True)


def check_limit(
    plans: Sequence[Plan], limit: float | None, fitted: Container[str | None] = ()
) -> None:
    """Refuse a run that the server would surely stop. Learners with `fitted` keys cost nothing."""
    if limit is None:
        return
    seconds, pace = 0.0, 1.0
    for plan in plans:
        learners = [each for each in plan.learners if plan.key(each) not in fitted]
        pace = _pace(plan, learners, limit / len(plans))
        seconds += pace * Cost(plan, learners).seconds
    if seconds > limit * FORECAST_ERROR:
        advice = _advice(plans[0], limit, pace) if len(plans) == 1 else "Choose quicker learners."
        raise AssessError(
            f"This run cannot finish here: it needs roughly {duration(seconds)} of computing, "
            f"and this server's limit is {duration(limit)}. {advice}",
            setting="scheme",
        )


def memory_notice(plan: Plan) -> Notice | None:
    if (needed := Cost(plan, plan.learners).bytes) < _NOTABLE_BYTES:
        return None
    largest = max(plan.learners, key=lambda learner: Cost(plan, [learner]).bytes)
    installed = psutil.virtual_memory().total
    remedy = (
        "Use fewer rows or columns, or for a forest more rows per leaf."
        if needed > installed
        else "Assess uses only as many workers as there is room for."
    )
    return Notice(
        f"{largest.name} takes up to {needed / 1e9:,.1f} GB of memory in each worker, and this "
        f"machine has {installed / 1e9:,.0f} GB. {remedy}",
        "memory",
        serious=needed > installed,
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
