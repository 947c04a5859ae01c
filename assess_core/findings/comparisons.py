"""The table of tests, and which of them suits which design. A new test is one entry here."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from math import inf, isnan, nan, sqrt

import numpy as np

from assess_core.errors import AssessError
from assess_core.findings.measures import CountMeasure, Measure, RankMeasure
from assess_core.findings.question import Question
from assess_core.findings.scores import block_error, independent_rows, interval_of
from assess_core.stats import intervals, roc, row_tests, score_tests
from assess_core.stats.intervals import studentized
from assess_core.stats.results import TIE_DECIMALS, Floats, Interval, TestResult

_LEAST_EXPECTED = 5  # in any cell, for the z-test to stand in for Fisher's


@dataclass(frozen=True)
class Gap:
    """A test's answer about a minus b."""

    result: TestResult
    title: str = ""  # where it is not the test's own
    note: str = ""


Run = Callable[[Measure, Measure, Question], Gap]


@dataclass(frozen=True)
class Test:
    key: str
    title: str
    help: str
    designs: tuple[str, ...]  # as `design_of` names them
    run: Run
    suits: Callable[[Measure], bool] = lambda _: True


def design_of(measure: Measure) -> str:
    """The evaluation's design, or "grouped" for one pass over rows that come in related groups."""
    design = measure.held.evaluation.design
    if design in ("single", "loo") and measure.held.blocks:
        return "grouped"
    return "unpaired" if design == "counts" else design


def _difference(a: Measure, b: Measure) -> float:
    return round(a.value - b.value, 14) + 0.0


def _with(result: TestResult, interval: Interval) -> TestResult:
    return replace(result, low=interval.low, high=interval.high)


def _from_own_intervals(a: Measure, b: Measure, question: Question) -> Gap:
    """Ignores that the rows are shared, so it errs on the wide side."""
    around_a, around_b = interval_of(a, question)[0], interval_of(b, question)[0]
    found = intervals.unpaired_gap_interval(a.value, around_a, b.value, around_b)
    gap = _difference(a, b)
    error = (gap - found.low if gap >= 0 else found.high - gap) / intervals.z_value(
        question.confidence
    )
    result = studentized(gap, error, inf, question.confidence)
    return Gap(
        _with(result if gap else replace(result, p_value=1.0), found), "z-test on the two intervals"
    )


def _row_z(a: Measure, b: Measure, question: Question) -> Gap:
    rows = independent_rows(a)
    error = a.gap_error(b) * sqrt(a.held.sample_size / rows)
    if not error > 1e-12:
        return _from_own_intervals(a, b, question)
    df = min(a.sides) if isinstance(a, RankMeasure) else rows
    return Gap(studentized(_difference(a, b), error, max(df - 1, 1), question.confidence))


def _same_rows(measure: Measure) -> bool:
    counted = isinstance(measure, CountMeasure) and measure.proportion is not None
    return counted and measure.metric.key != "precision"


def _mcnemar(p_value: str) -> Run:
    def run(a: Measure, b: Measure, question: Question) -> Gap:
        assert isinstance(a, CountMeasure) and isinstance(b, CountMeasure)
        only_a, only_b, rows = map(round, a.disagreements(b) or ())
        p = getattr(row_tests.mcnemar(only_a, only_b), p_value)
        result = TestResult(only_a, p, nan, _difference(a, b), a.gap_error(b))
        found = intervals.tango_interval(only_a, only_b, rows, question.confidence)
        note = "" if only_a + only_b else "No row sets the two apart."
        return Gap(
            _with(result, found.joined(Interval(result.estimate, result.estimate))), note=note
        )

    return run


def _area(measure: Measure) -> roc.Auc | None:
    return measure.area if isinstance(measure, RankMeasure) else None


def _delong(test: Callable[[roc.Auc, roc.Auc, float], TestResult]) -> Run:
    def run(a: Measure, b: Measure, question: Question) -> Gap:
        area_a, area_b = _area(a), _area(b)
        assert area_a and area_b
        result = test(area_a, area_b, question.confidence)
        if result.standard_error > 0:
            return Gap(result)
        note = "DeLong's test finds no spread to work with here."
        return replace(_from_own_intervals(a, b, question), note=note)

    return run


def _two_proportions(exact: bool | None) -> Run:
    """Fisher's test or the z-test; None picks by the size of the counts."""

    def run(a: Measure, b: Measure, question: Question) -> Gap:
        assert isinstance(a, CountMeasure) and isinstance(b, CountMeasure)
        count_a, n_a, count_b, n_b = map(round, (*(a.proportion or ()), *(b.proportion or ())))
        counts = count_a, n_a, count_b, n_b
        result = _with(
            row_tests.pooled_z(*counts), intervals.newcombe_interval(*counts, question.confidence)
        )
        share = (count_a + count_b) / (n_a + n_b)
        small = min(n_a, n_b) * min(share, 1 - share) < _LEAST_EXPECTED
        if exact or isnan(result.p_value) or (small and exact is None):
            p = row_tests.fisher_p_value(*counts)
            return Gap(replace(result, statistic=nan, p_value=p), "Fisher's exact test")
        return Gap(result, "Two-proportion z-test")

    return run


def fold_gaps(a: Measure, b: Measure) -> Floats:
    """The gap in each split in which both have a score."""
    gaps = a.by_split - b.by_split
    return gaps[~np.isnan(gaps)]


def _no_spread(a: Measure, b: Measure, question: Question) -> Gap:
    """The same gap in every block leaves a t statistic nothing to divide by."""
    blocks, gap = a.held.blocks, _difference(a, b)
    assert blocks is not None
    result = _row_z(a, b, question).result
    # Repeats reuse the rows, so they add little to the tally.
    wins = min(blocks.count, max(blocks.per_repeat, 10)) if round(gap, TIE_DECIMALS) else 0
    note = "The gap is the same in every split, so there is no t statistic and the sign test stands in."
    return Gap(
        replace(result, statistic=nan, df=nan, p_value=row_tests.sign_p_value(wins, 0)),
        "Sign test",
        note,
    )


def _cautious_t(a: Measure, b: Measure, question: Question) -> Gap:
    assert a.held.blocks is not None
    if a.held.blocks.count < 2:
        note = "All validation rows are of one group, so nothing can be told of other groups."
        return Gap(replace(_row_z(a, b, question).result, p_value=1.0), note=note)
    error, df = block_error(a.spread - b.spread, a.held.blocks)
    if not error > 0:
        return _no_spread(a, b, question)
    return Gap(studentized(_difference(a, b), error, df, question.confidence))


def _on_fold_scores(test: Callable[[Floats, float, float], TestResult]) -> Run:
    """A textbook test, given the gaps, the ratio of validation to training rows, the confidence."""

    def run(a: Measure, b: Measure, question: Question) -> Gap:
        assert a.held.blocks is not None
        gaps = a.fold_scores - b.fold_scores
        result = test(gaps, a.held.blocks.test_to_train, question.confidence)
        if isnan(result.p_value):
            return _no_spread(a, b, question)
        if isnan(result.low):  # a test without an interval of its own borrows the default's
            default = _cautious_t(a, b, question).result
            result = replace(
                default, statistic=result.statistic, p_value=result.p_value, df=result.df
            )
        return Gap(result)

    return run


def _on_fold_gaps(p_value: Callable[[Floats], float]) -> Run:
    def run(a: Measure, b: Measure, question: Question) -> Gap:
        default = _cautious_t(a, b, question).result
        return Gap(replace(default, statistic=nan, df=nan, p_value=p_value(fold_gaps(a, b))))

    return run


def _p_only(result: TestResult) -> TestResult:
    return _with(result, Interval())


_OVERLAPPING = ("kfold", "resampled", "5x2")
_SPLITS = (*_OVERLAPPING, "samples")

# The first test that suits a design and a metric is its default.
TESTS = {
    test.key: test
    for test in (
        Test(
            "cautious_t",
            "Cautious corrected t-test",
            "Compares the gap with its spread over the splits. It allows for shared training "
            "rows, and takes no credit for repeats, which bring no new data.",
            _OVERLAPPING,
            _cautious_t,
        ),
        Test(
            "grouped_t",
            "t-test over groups",
            "Compares the gap with its spread over groups of related rows.",
            ("grouped",),
            _cautious_t,
        ),
        Test(
            "corrected_t",
            "Corrected t-test (Nadeau-Bengio)",
            "The paired t-test with a larger variance for shared training rows, as in WEKA.",
            _OVERLAPPING,
            _on_fold_scores(
                lambda d, r, c: score_tests.corrected_t(d, test_to_train=r, confidence=c)
            ),
        ),
        Test(
            "five_by_two_f",
            "5×2 F-test (Alpaydin)",
            "Compares all ten gaps with their spread within each repeat.",
            ("5x2",),
            _on_fold_scores(lambda d, _, c: score_tests.five_by_two_f(d)),
        ),
        Test(
            "five_by_two_t",
            "5×2 t-test (Dietterich)",
            "Compares the first fold's gap with the spread within each repeat.",
            ("5x2",),
            _on_fold_scores(lambda d, _, c: _p_only(score_tests.five_by_two_t(d))),
        ),
        Test(
            "paired_t",
            "Paired t-test",
            "Compares the mean gap with its spread. Right only if the splits share no rows.",
            _SPLITS,
            _on_fold_scores(lambda d, _, c: score_tests.paired_t(d, confidence=c)),
        ),
        Test(
            "wilcoxon",
            "Wilcoxon signed-rank test",
            "Ranks the gaps by size. Right only if the splits share no rows.",
            ("samples",),
            _on_fold_gaps(lambda gaps: score_tests.wilcoxon(gaps).p_value),
        ),
        Test(
            "sign",
            "Sign test",
            "Counts the splits that each learner wins, as if they were tosses of a coin.",
            _SPLITS,
            _on_fold_gaps(lambda gaps: score_tests.sign_test(gaps).p_value),
        ),
        Test(
            "per_row",
            "Per-row test (approximate)",
            "Treats each left-out row as a trial, with an allowance for their shared training rows.",
            ("loo",),
            _row_z,
        ),
        Test(
            "mcnemar",
            "McNemar's exact test",
            "Looks only at rows that one model gets right and the other wrong, and asks whether "
            "a fair coin could split them so unevenly.",
            ("single", "loo"),
            _mcnemar("exact_p"),
            _same_rows,
        ),
        Test(
            "mcnemar_mid_p",
            "McNemar's mid-p test",
            "McNemar's test, a little less strict: the observed split counts half.",
            ("single",),
            _mcnemar("mid_p"),
            _same_rows,
        ),
        Test(
            "delong",
            "DeLong's paired test",
            "Compares two AUCs on the same rows, by how each row ranks under both.",
            ("single",),
            _delong(roc.paired_delong),
            lambda measure: _area(measure) is not None,
        ),
        Test(
            "bootstrap",
            "Paired bootstrap test",
            "Redraws the validation rows many times to see how far the gap moves.",
            ("single",),
            _row_z,
            lambda measure: isinstance(measure, CountMeasure),
        ),
        Test(
            "row_t",
            "Paired t-test over rows",
            "Compares the gap with how much each validation row moves it.",
            ("single",),
            _row_z,
            lambda measure: not isinstance(measure, CountMeasure),
        ),
        Test(
            "two_proportions",
            "Two-proportion z-test, or Fisher's for small counts",
            "Compares two shares from separate samples.",
            ("unpaired",),
            _two_proportions(None),
            lambda measure: isinstance(measure, CountMeasure) and measure.proportion is not None,
        ),
        Test(
            "fisher",
            "Fisher's exact test",
            "Compares two shares from separate samples, with no approximation.",
            ("unpaired",),
            _two_proportions(True),
            lambda measure: isinstance(measure, CountMeasure) and measure.proportion is not None,
        ),
        Test(
            "delong_unpaired",
            "DeLong's unpaired test",
            "Compares two AUCs from separate samples.",
            ("unpaired",),
            _delong(roc.unpaired_delong),
            lambda measure: _area(measure) is not None,
        ),
        Test(
            "two_intervals",
            "z-test on the two intervals",
            "Adds up the uncertainty of two scores from separate samples.",
            ("unpaired",),
            _from_own_intervals,
        ),
    )
}


def tests_for(measure: Measure) -> list[Test]:
    """Those on offer, the default first."""
    design = design_of(measure)
    return [test for test in TESTS.values() if design in test.designs and test.suits(measure)]


def choose_test(measure: Measure, key: str | None) -> Test:
    offered = tests_for(measure)
    for test in offered:
        if key in (None, test.key):
            return test
    raise AssessError(
        f"The test “{key}” does not suit {measure.metric.noun} from "
        f"{measure.held.evaluation.description}. Choose from: {', '.join(t.key for t in offered)}.",
        setting="test",
    )
