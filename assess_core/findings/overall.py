"""Whether any of three or more models on one sample differs: Cochran's Q."""

from math import isnan

import numpy as np

from assess_core.findings.held import Held, remembered
from assess_core.stats.results import TestResult
from assess_core.stats.row_tests import cochran_q


def overall_test(models: list[Held]) -> TestResult | None:
    """None where the design does not allow it."""
    if len(models) < 3 or models[0].evaluation.design != "single" or models[0].blocks:
        return None

    def make() -> TestResult:
        result = cochran_q(np.column_stack([held.predicted == held.truth for held in models]))
        # Models that never disagree give no statistic, and no evidence.
        return TestResult(0.0, 1.0, result.df) if isnan(result.p_value) else result

    return remembered(models[0].evaluation.memo, "cochran", tuple(models), make)
