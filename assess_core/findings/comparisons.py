"""The table of tests, and which of them suits which design. A new test is one entry here."""

from collections.abc import Callable
from dataclasses import dataclass

from assess_core.errors import AssessError
from assess_core.findings.measures import CountMeasure, Measure
from assess_core.findings.row_gaps import Gap as Gap
from assess_core.findings.row_gaps import (
    Run,
    area_of,
    delong,
    from_own_intervals,
    has_few_rows,
    mcnemar,
    row_t,
    two_proportions,
    with_interval,
)
from assess_core.findings.split_gaps import NADEAU_BENGIO, cautious_t, on_fold_gaps, on_fold_scores
from assess_core.findings.split_gaps import fold_gaps as fold_gaps
from assess_core.findings.track_record import track_record
from assess_core.stats import score_tests
from assess_core.stats.results import Interval, TestResult

_NEARLY_LEAVE_ONE_OUT = 20  # folds, past which the models hardly differ
_AMPLE_FOR_DELONG = 100  # rows in the smaller class, from which it kept its word in every cell


@dataclass(frozen=True)
class Test:
    key: str
    title: str
    help: str
    designs: tuple[str, ...]  # as `design_of` names them
    run: Run
    suits: Callable[[Measure], bool] = lambda _: True


def design_of(measure: Measure) -> str:
    """The evaluation's design, with two cases told apart because their tests behave differently.

    They are "repeated_kfold", and "grouped" for one pass over rows that come in related groups.
    """
    evaluation = measure.held.evaluation
    if evaluation.design in ("single", "loo") and measure.held.blocks:
        return "grouped"
    if evaluation.design == "kfold" and evaluation.repeat_count > 1:
        return "repeated_kfold"
    return "unpaired" if evaluation.design == "counts" else evaluation.design


def _proportion(measure: Measure) -> bool:
    return isinstance(measure, CountMeasure) and measure.proportion is not None


def _same_rows(measure: Measure) -> bool:
    return _proportion(measure) and measure.metric.key != "precision"


def _one_auc(measure: Measure) -> bool:
    return area_of(measure) is not None


def _p_only(result: TestResult) -> TestResult:
    return with_interval(result, Interval())


_OVERLAPPING = ("kfold", "repeated_kfold", "resampled", "5x2")
_SPLITS = (*_OVERLAPPING, "samples")

# The first test that suits a design and a metric is its default.
TESTS = {
    test.key: test
    for test in (
        Test(
            "cautious_t",
            "Cautious corrected t-test",
            "Compares the gap with its spread over the splits, allowing for shared training rows. "
            "Repeats bring no new data, so they never make it surer than the rows allow.",
            _OVERLAPPING,
            cautious_t,
        ),
        Test(
            "grouped_t",
            "t-test over groups",
            "Compares the gap with its spread over groups of related rows.",
            ("grouped",),
            cautious_t,
        ),
        Test(
            "jackknife_t",
            "Jackknife t-test over samples",
            "Compares the gap with how far it moves when each sample is left out, and is never "
            "surer than the rows allow.",
            ("samples",),
            cautious_t,
            lambda measure: measure.fold_scores is not measure.by_split,
        ),
        Test(
            "corrected_t",
            NADEAU_BENGIO,
            "The paired t-test with a larger variance for shared training rows, as in WEKA.",
            _OVERLAPPING,
            on_fold_scores(
                lambda d, r, c: score_tests.corrected_t(d, test_to_train=r, confidence=c)
            ),
        ),
        Test(
            "five_by_two_f",
            "5×2 F-test (Alpaydin)",
            "Compares all ten gaps with their spread within each repeat.",
            ("5x2",),
            on_fold_scores(lambda d, _, c: score_tests.five_by_two_f(d)),
        ),
        Test(
            "five_by_two_t",
            "5×2 t-test (Dietterich)",
            "Compares the first fold's gap with the spread within each repeat.",
            ("5x2",),
            on_fold_scores(lambda d, _, c: _p_only(score_tests.five_by_two_t(d))),
        ),
        Test(
            "paired_t",
            "Paired t-test",
            "Compares the mean gap with its spread. Right only if the splits share no rows.",
            _SPLITS,
            on_fold_scores(lambda d, _, c: score_tests.paired_t(d, confidence=c)),
        ),
        Test(
            "wilcoxon",
            "Wilcoxon signed-rank test",
            "Ranks the gaps by size. Right only if the splits share no rows.",
            ("samples",),
            on_fold_gaps(lambda gaps: score_tests.wilcoxon(gaps).p_value),
        ),
        Test(
            "sign",
            "Sign test",
            "Counts the splits that each learner wins, as if they were tosses of a coin.",
            _SPLITS,
            on_fold_gaps(lambda gaps: score_tests.sign_test(gaps).p_value),
        ),
        Test(
            "per_row",
            "Per-row test (approximate)",
            "Treats each left-out row as half a trial, since the models share training rows.",
            ("loo",),
            row_t,
        ),
        Test(
            "mcnemar",
            "McNemar's exact test",
            "Looks only at rows that one model gets right and the other wrong, and asks whether "
            "a fair coin could split them so unevenly.",
            ("single", "loo"),
            mcnemar("exact_p"),
            _same_rows,
        ),
        Test(
            "mcnemar_mid_p",
            "McNemar's mid-p test",
            "McNemar's test, a little less strict: the observed split counts half.",
            ("single",),
            mcnemar("mid_p"),
            _same_rows,
        ),
        Test(
            "delong",
            "DeLong's paired test",
            "Compares two AUCs on the same rows, by how each row ranks under both.",
            ("single",),
            delong(careful=True),
            _one_auc,
        ),
        Test(
            "bootstrap",
            "Paired bootstrap test",
            "Redraws the validation rows many times to see how far the gap moves.",
            ("single",),
            row_t,
            lambda measure: isinstance(measure, CountMeasure),
        ),
        Test(
            "row_t",
            "Paired t-test over rows",
            "Compares the gap with how much each validation row moves it.",
            ("single",),
            row_t,
            lambda measure: not isinstance(measure, CountMeasure),
        ),
        Test(
            "two_proportions",
            "Two-proportion z-test, or Fisher's for small counts",
            "Compares two shares from separate samples.",
            ("unpaired",),
            two_proportions(None),
            _proportion,
        ),
        Test(
            "fisher",
            "Fisher's exact test",
            "Compares two shares from separate samples, with no approximation.",
            ("unpaired",),
            two_proportions(True),
            _proportion,
        ),
        Test(
            "delong_unpaired",
            "DeLong's unpaired test",
            "Compares two AUCs from separate samples.",
            ("unpaired",),
            delong(careful=True),
            _one_auc,
        ),
        Test(
            "delong_plain",
            "DeLong's test, not widened",
            "DeLong's test as published, with no allowance for a class with few rows.",
            ("single", "unpaired"),
            delong(careful=False),
            lambda measure: _one_auc(measure) and has_few_rows(measure),
        ),
        Test(
            "two_intervals",
            "z-test on the two intervals",
            "Adds up the uncertainty of two scores from separate samples.",
            ("unpaired",),
            from_own_intervals,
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


def standing(measure: Measure, key: str | None) -> tuple[str, float | None]:
    """What a verdict must say of its test's false alarms, and their worst measured rate."""
    test, evaluation = choose_test(measure, key), measure.held.evaluation
    record = track_record(design_of(measure), test.key, measure.metric.key)
    if record is None:
        return "", None
    if test.key == "delong" and measure.scarce_rows >= _AMPLE_FOR_DELONG:
        return "", record.worst
    folds = evaluation.split_count // evaluation.repeat_count
    if not record.broke and evaluation.design in ("kfold", "loo") and folds > _NEARLY_LEAVE_ONE_OUT:
        alike = track_record("loo", "per_row", measure.metric.key)
        if alike and alike.broke:
            lead = "So many splits behave like leave-one-out." * (evaluation.design == "kfold")
            return f"{lead} {alike.caution}".lstrip(), alike.worst
    return record.caution, record.worst
