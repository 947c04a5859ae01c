"""Assess: how good is this classifier, and is that one really better?

The names in ``__all__`` are the public interface. Every submodule is internal.

>>> import assess_core as ac
>>> evaluation = ac.evaluate("iris", learners=["lda", "stump"], scheme=ac.KFold(folds=10))
>>> ac.summarize(evaluation).verdicts[0].outcome
'a_better'
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from assess_core._version import __version__ as __version__

if TYPE_CHECKING:
    from assess_core.api.public import *  # noqa: F403

# fmt: off
__all__ = [  # noqa: F405, RUF022
    "read", "evaluate", "evaluate_many", "from_predictions", "from_counts", "from_scores",
    "compare_samples", "summarize", "best_threshold", "plan", "SampleSize",
    "predict", "write_predictions", "Prediction", "Drift", "Observed",
    "save_model", "open_model", "SavedModel",
    "save_study", "open_study", "write_report", "write_script", "write_tables", "Study",
    "write_figures", "write_risk_workbook",
    "HoldOut", "KFold", "LeaveOneOut", "RepeatedHoldOut", "FiveByTwo", "IndependentSamples",
    "TimeOrder", "Scheme", "Tuning", "ModelColumns",
    "Source", "Evaluation", "Collection", "Findings", "Rankings", "Score", "Verdict",
    "Recommendation", "BestThreshold", "Importance", "Notice", "Choice", "AssessError",
    "Subgroup", "Difference", "rows_that_differ", "rows_all_get_wrong",
    "from_marks", "MarkSheet", "Standings", "Cheapest",
]
# fmt: on


def __getattr__(name: str) -> Any:
    """Imports on first use, so that the dashboard draws before the heavy libraries load."""
    if name in __all__:
        return getattr(import_module("assess_core.api.public"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
