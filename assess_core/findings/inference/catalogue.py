"""The table of tests. A new test is one entry here, named by the designs that offer it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from math import inf

from assess_core.errors import AssessError
from assess_core.findings.inference import row_tests, split_tests
from assess_core.findings.inference.adjustments import on_distances, on_log_scale
from assess_core.findings.inference.gap import Gap, Run
from assess_core.findings.metrics.counts import CountEstimate
from assess_core.findings.metrics.estimate import Estimate


@dataclass(frozen=True)
class Test:
    key: str
    title: str
    help: str
    method: Run
    suits: Callable[[Estimate], bool] = lambda _: True
    # From this many rows in the smaller class its false alarms met the target in every simulation.
    reliable_from: float = inf

    def run(self, a: Estimate, b: Estimate, confidence: float) -> Gap:
        if a.logged:
            gap = on_log_scale(self.method, a, b, confidence)
        elif a.metric.best_at is not None:
            gap = on_distances(self.method, a, b, confidence)
        else:
            gap = self.method(a, b, confidence)
        return replace(gap, title=gap.title or self.title)


def _proportion(estimate: Estimate) -> bool:
    return estimate.proportion is not None


def _same_rows(estimate: Estimate) -> bool:
    share = estimate.metric.share if isinstance(estimate, CountEstimate) else None
    return share is not None and share.same_rows and _proportion(estimate)


def _one_auc(estimate: Estimate) -> bool:
    return row_tests.area_of(estimate) is not None


TESTS = {
    test.key: test
    for test in (
        Test(
            "influence_t",
            "t-test over rows and repeats",
            "Follows each row through the repeats, to measure how much of the gap is chance in "
            "these rows, both as validation rows and as training rows.",
            split_tests.influence_t,
            lambda estimate: estimate.sample.rows_recur,
        ),
        Test(
            "cautious_t",
            "Cautious corrected t-test",
            "Compares the gap with its spread over the splits, allowing for shared training rows. "
            "Repeats bring no new data, so they never make it surer than the rows allow.",
            split_tests.cautious_t,
        ),
        Test(
            "grouped_t",
            "t-test over groups",
            "Compares the gap with how far it moves when each group of related rows is left out. "
            "Few groups, or a few large ones, make it stricter.",
            split_tests.grouped_t,
        ),
        Test(
            "jackknife_t",
            "Jackknife t-test over samples",
            "Compares the gap with how far it moves when each sample is left out, and is never "
            "surer than the rows allow.",
            split_tests.cautious_t,
            lambda estimate: estimate.fold_scores is not estimate.by_split,
        ),
        Test(
            "corrected_t",
            split_tests.NADEAU_BENGIO,
            "The paired t-test with a larger variance for shared training rows, as in WEKA.",
            split_tests.fold_t(corrected=True),
        ),
        Test(
            "five_by_two_f",
            "5×2 F-test (Alpaydin)",
            "Compares all ten gaps with their spread within each repeat.",
            split_tests.five_by_two(combined=True),
        ),
        Test(
            "five_by_two_t",
            "5×2 t-test (Dietterich)",
            "Compares the first fold's gap with the spread within each repeat.",
            split_tests.five_by_two(combined=False),
        ),
        Test(
            "paired_t",
            "Paired t-test",
            "Compares the mean gap with its spread. Right only if the splits share no rows.",
            split_tests.fold_t(corrected=False),
        ),
        Test(
            "wilcoxon",
            "Wilcoxon signed-rank test",
            "Ranks the gaps by size. Right only if the splits share no rows.",
            split_tests.wilcoxon,
        ),
        Test(
            "sign",
            "Sign test",
            "Counts the splits that each side wins, as if they were tosses of a coin.",
            split_tests.sign,
        ),
        Test(
            "no_winner",
            "No test",
            "Decides nothing, since leave-one-out can raise many false alarms with trees.",
            row_tests.no_winner,
            lambda estimate: estimate.sample.validation.models_alike and not estimate.sample.groups,
        ),
        Test(
            "per_row",
            "Per-row test (approximate)",
            "Treats each left-out row as half a trial, since the models share training rows.",
            row_tests.row_t,
        ),
        Test(
            "mcnemar",
            "McNemar's exact test",
            "Looks only at rows that one model gets right and the other wrong, and asks whether "
            "a fair coin could split them so unevenly.",
            row_tests.mcnemar(mid=False),
            _same_rows,
        ),
        Test(
            "mcnemar_mid_p",
            "McNemar's mid-p test",
            "McNemar's test, a little less strict: the observed split counts half.",
            row_tests.mcnemar(mid=True),
            _same_rows,
        ),
        Test(
            "delong",
            "DeLong's paired test",
            "Compares two AUCs on the same rows, by how each row ranks under both.",
            row_tests.delong(careful=True),
            _one_auc,
            reliable_from=100,
        ),
        Test(
            "bootstrap",
            "Paired bootstrap test",
            "Redraws the validation rows many times to see how far the gap moves.",
            row_tests.row_t,
            lambda estimate: isinstance(estimate, CountEstimate),
        ),
        Test(
            "row_t",
            "Paired t-test over rows",
            "Compares the gap with how much each validation row moves it.",
            row_tests.row_t,
            lambda estimate: not isinstance(estimate, CountEstimate),
        ),
        Test(
            "two_proportions",
            "Two-proportion z-test, or Fisher's for small counts",
            "Compares two shares from separate samples.",
            row_tests.two_proportions(exact=False),
            _proportion,
        ),
        Test(
            "fisher",
            "Fisher's exact test",
            "Compares two shares from separate samples, with no approximation.",
            row_tests.two_proportions(exact=True),
            _proportion,
        ),
        Test(
            "delong_unpaired",
            "DeLong's unpaired test",
            "Compares two AUCs from separate samples.",
            row_tests.delong(careful=True),
            _one_auc,
        ),
        Test(
            "delong_plain",
            "DeLong's test, not widened",
            "DeLong's test as published, with no allowance for a class with few rows.",
            row_tests.delong(careful=False),
            lambda estimate: _one_auc(estimate) and row_tests.has_few_rows(estimate),
        ),
        Test(
            "two_intervals",
            "z-test on the two intervals",
            "Adds up the uncertainty of two scores from separate samples.",
            row_tests.from_own_intervals,
        ),
    )
}


def tests_for(estimate: Estimate) -> list[Test]:
    """Those on offer, the default first."""
    return [TESTS[key] for key in estimate.sample.design.tests if TESTS[key].suits(estimate)]


def choose_test(estimate: Estimate, key: str | None) -> Test:
    offered = tests_for(estimate)
    for test in offered:
        if key in (None, test.key):
            return test
    raise AssessError(
        f"The test “{key}” does not suit {estimate.metric.noun} from "
        f"{estimate.sample.evaluation.description}. "
        f"Choose from: {', '.join(test.key for test in offered)}.",
        setting="test",
    )
