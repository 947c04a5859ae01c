"""Every expected value of every reference file, through the product's own functions.

ASSESS_REFERENCE_DIR names another folder of cases. tests/reference/README.md has the conventions.
"""

import json
import math
import os
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from assess_core.stats import contingency, intervals, multiple, roc, row_tests, score_tests
from assess_core.stats.friedman import critical_difference, friedman
from assess_core.stats.metrics import COUNT_METRICS

FOLDER = Path(os.environ.get("ASSESS_REFERENCE_DIR") or Path(__file__).parent / "reference")


def proportion_interval(successes, n, method, confidence=0.95):
    return asdict(intervals.PROPORTION_INTERVALS[method](successes, n, confidence))


def contingency_metrics(beta=1, **four):
    counts = contingency.Counts.of_four(**four)
    plain = {key: m.score(counts, 0) for key, m in COUNT_METRICS.items() if not m.setting}
    return plain | {"f_beta": COUNT_METRICS["f_beta"].score(counts, 0, beta)}


def auc(labels, scores, confidence=0.95):
    """Assess makes no plain DeLong interval, so those limits check its variance."""
    area = roc.Ranking(labels, scores).auc
    half = stats.norm.ppf(0.5 + confidence / 2) * math.sqrt(area.variance)
    logit = roc.logit_interval(area.value, area.variance, confidence)
    return {
        "auc": area.value,
        "variance": area.variance,
        "low": np.maximum(area.value - half, 0),
        "high": np.minimum(area.value + half, 1),
        "logit_low": logit.low,
        "logit_high": logit.high,
    }


def delong_test(scores_a, scores_b, labels=None, labels_a=None, labels_b=None, confidence=0.95):
    a = roc.Ranking(labels or labels_a, scores_a).auc
    b = roc.Ranking(labels or labels_b, scores_b).auc
    result = (roc.paired_delong if labels else roc.unpaired_delong)(a, b, confidence)
    return {
        **asdict(result),
        "auc_a": a.value,
        "auc_b": b.value,
        "difference": result.estimate,
        "p_value_normal": 2 * stats.norm.sf(abs(result.statistic)),
    }


def mcnemar(only_a_correct, only_b_correct, n, confidence=0.95):
    return {
        "difference": (only_a_correct - only_b_correct) / n,
        **asdict(row_tests.mcnemar(only_a_correct, only_b_correct)),
        **asdict(intervals.tango_interval(only_a_correct, only_b_correct, n, confidence)),
    }


def two_proportions(errors_a, n_a, errors_b, n_b, confidence=0.95):
    counts = errors_a, n_a, errors_b, n_b
    z = row_tests.pooled_z(*counts)
    return {
        "difference": z.estimate,
        "z": z.statistic,
        "p_value": z.p_value,
        "fisher_p_value": row_tests.fisher_p_value(*counts),
        **asdict(intervals.newcombe_interval(*counts, confidence)),
    }


def paired_scores(scores_a, scores_b, confidence=0.95):
    gaps = np.subtract(scores_a, scores_b)
    t = score_tests.paired_t(gaps, confidence=confidence)
    tally, ranked = score_tests.sign_test(gaps), score_tests.wilcoxon(gaps)
    return {
        "mean_difference": t.estimate,
        **{f"t_{key}": value for key, value in asdict(t).items()},
        **asdict(tally),
        "sign_p_value": tally.p_value,
        **{f"wilcoxon_{key}": value for key, value in asdict(ranked).items()},
        "wilcoxon_p_exact": ranked.p_value,
    }


def corrected_t(scores_a, scores_b, n_train, n_test, confidence=0.95, rope=0.01):
    gaps, overlap = np.subtract(scores_a, scores_b), n_test / n_train
    t = score_tests.corrected_t(gaps, test_to_train=overlap, confidence=confidence)
    posterior = score_tests.correlated_bayes(gaps, test_to_train=overlap, margin=rope)
    return {
        **asdict(t),
        "mean_difference": t.estimate,
        "prob_a_better": posterior.a_better,
        "prob_rope": posterior.within_margin,
        "prob_b_better": posterior.b_better,
    }


def five_by_two(scores_a, scores_b):
    gaps = np.subtract(scores_a, scores_b)
    tests = {"t": score_tests.five_by_two_t(gaps), "f": score_tests.five_by_two_f(gaps)}
    return {f"{name}_{key}": v for name, test in tests.items() for key, v in asdict(test).items()}


def friedman_test(scores):
    result = friedman(scores)
    return {
        "mean_ranks": result.mean_ranks,
        "chi2": result.chi2.statistic,
        "chi2_p_value": result.chi2.p_value,
        "chi2_tie_corrected": result.chi2_tie_corrected.statistic,
        "chi2_tie_corrected_p_value": result.chi2_tie_corrected.p_value,
        "iman_davenport_f": result.iman_davenport.statistic,
        "iman_davenport_p_value": result.iman_davenport.p_value,
        "critical_difference": critical_difference(len(scores[0]), len(scores)),
    }


METHODS = {
    "auc": auc,
    "cochran_q": lambda correct: asdict(row_tests.cochran_q(correct)),
    "contingency": contingency_metrics,
    "corrected_t": corrected_t,
    "delong_test": delong_test,
    "five_by_two": five_by_two,
    "friedman": friedman_test,
    "mcnemar": mcnemar,
    "multiple_testing": lambda p_values: {
        name: adjust(p_values) for name, (_, adjust) in multiple.ADJUSTMENTS.items()
    },
    "paired_scores": paired_scores,
    "proportion_interval": proportion_interval,
    "two_proportions": two_proportions,
}

FILES = [json.loads(path.read_text(encoding="utf-8")) for path in sorted(FOLDER.glob("*.json"))]
CASES = [
    pytest.param(file["method"], case, id=f"{file['method']}-{case['name']}")
    for file in FILES
    for case in file["cases"]
]


def floor_for(method, key):
    if method == "multiple_testing" or "p" in key.split("_"):
        return 0
    return 1e-6 if method in ("mcnemar", "two_proportions") and key in ("low", "high") else 1e-9


def test_the_folder_holds_cases():
    assert CASES


@pytest.mark.parametrize(("method", "case"), CASES)
def test_reference_case(method, case):
    found = METHODS[method](**case["input"])
    for key, expected in case["expected"].items():
        if expected is None:
            assert math.isnan(found[key]), key
        else:
            assert found[key] == pytest.approx(expected, rel=1e-6, abs=floor_for(method, key)), key
