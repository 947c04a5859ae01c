"""Whether the blend joins the usual learners for the user's own table."""

from assess_core.experiment.learners.learner import parse_learner
from assess_core.experiment.plan import Plan
from assess_core.experiment.running import forecast

BLEND = "blend"
MOST_BLEND_SECONDS = 120  # of one core's time, over all the splits


def with_blend(plan: Plan, limit: float | None = None) -> tuple[Plan, str]:
    """Or the plan as it is, with the reason. `limit` is the server's, in seconds for one run."""
    if plan.source.origin.bundled:
        return plan, ""
    fuller = plan.on_same_rows(learners=(*plan.learners, blend := parse_learner(BLEND)))
    seconds = plan.split_count * forecast.split_seconds(fuller, blend)
    if seconds <= MOST_BLEND_SECONDS and not forecast.long_run_notice(fuller, limit):
        return fuller, ""
    return plan, (
        "The blend is often the most accurate, but was left out, since it would add roughly "
        f"{forecast.duration(seconds)} of computing."
    )
