"""Which of the usual learners for the user's own table its time allows."""

from assess_core.experiment.learners.learner import parse_learner
from assess_core.experiment.plan import Plan
from assess_core.experiment.running import forecast
from assess_core.experiment.running.costs import Cost

BLEND, REPLACED, BOOSTED = "blend", "extra_trees", "boosted_trees"
MOST_ADDED_SECONDS = 120  # of one core's time by formula, over all the splits
MOST_BOOSTED_CLASSES = 20  # that get their trees whatever the time


def with_usual_learners(plan: Plan, limit: float | None = None) -> tuple[Plan, str]:
    """With the blend, or else with the reason. `limit` is the server's, in seconds for one run.

    The blend takes the place of the extra trees that it holds. Where they lead it on a small table,
    it is mostly by luck, and their probabilities are far worse.
    """
    if plan.source.origin.bundled:
        return plan, ""
    seconds, classes = Cost(plan, plan.learners).seconds, len(plan.dataset.classes)
    quick = tuple(each for each in plan.learners if each.spec != BOOSTED)
    added = seconds - Cost(plan, quick).seconds
    if classes > MOST_BOOSTED_CLASSES and added > MOST_ADDED_SECONDS:
        return plan.on_same_rows(learners=quick), (
            f"Boosted trees and the blend were left out. They grow trees for each of {classes:,} "
            f"classes, which would add roughly {forecast.duration(added)} of computing."
        )
    learners = (parse_learner(BLEND) if each.spec == REPLACED else each for each in plan.learners)
    fuller = plan.on_same_rows(learners=tuple(learners))
    added = Cost(fuller, fuller.learners).seconds - seconds
    if added <= MOST_ADDED_SECONDS and not forecast.long_run_notice(fuller, limit):
        return fuller, ""
    return plan, (
        "The blend is often the most accurate, but was left out, since it would add roughly "
        f"{forecast.duration(added)} of computing."
    )
