"""The public way to plan a study. `assess_core` exports it."""

from typing import Any

from assess_core.errors import AssessError
from assess_core.findings.planning import GOALS, SampleSize
from assess_core.options import check_names


def plan(goal: str, **given: Any) -> SampleSize:
    """How many rows a study needs, before any are collected.

    Parameters
    ----------
    goal : {'develop', 'validate', 'compare'}
    **given
        To develop a model: `prevalence`, `parameters`, and the `auc` or Cox and Snell's `r2` that
        you expect. To validate one: `prevalence`, `auc`, and the `width` of its interval. To
        compare two: the `gap` in accuracy, the share of rows on which they `disagree`, and
        optionally the `power`. The last two goals take a `confidence`. Shares are from 0 to 1.

    Examples
    --------
    >>> import assess_core as ac
    >>> ac.plan("develop", prevalence=0.174, parameters=24, r2=0.288).rows
    662
    """
    if not isinstance(goal, str) or goal not in GOALS:
        raise AssessError(f"There is no goal “{goal}”. Choose from: {', '.join(GOALS)}.")
    check_names(GOALS[goal], given)
    return GOALS[goal](**{k: each for k, each in given.items() if each is not None}).size()
