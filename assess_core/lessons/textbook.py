"""The test that Assess recommends beside the textbook's, so that a student can check either."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import isnan, sqrt

import pandas as pd

from assess_core.findings import wording
from assess_core.stats import score_tests
from assess_core.stats.intervals import studentized
from assess_core.stats.results import Floats, TestResult
from assess_core.working import formulas
from assess_core.working.steps import Step, mean_of, num

DECIDES, TEXTBOOK, BOTH = "decides", "as in textbooks", "decides, as in textbooks"
TOO_BOLD = "too bold where splits share rows"
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(frozen=True)
class Method:
    """One test of a gap. In a list of them, the first decides."""

    name: str
    p: float
    statistic: str = ""
    remark: str = ""
    steps: Sequence[Step] = ()  # without any, it is only a line of the table

    @property
    def title(self) -> str:
        return f"{self.name} ({self.remark})" if self.remark else self.name


def statistic(letter: str, value: float) -> str:
    return "" if isnan(value) else f"{letter} = {wording.number(value, 2)}"


def _p_in_full(p: float) -> str:
    if isnan(p):
        return wording.UNDEFINED
    digits, _, power = (f"{p:.6g}" if p >= 1e-300 else "< 1e-300").partition("e-")
    return f"{digits} × 10⁻{str(int(power)).translate(_RAISED)}" if power else digits


def table(methods: Iterable[Method], *, in_full: bool = False) -> pd.DataFrame:
    written = _p_in_full if in_full else wording.p_number
    lines = [(each.title, written(each.p), each.statistic) for each in methods]
    return pd.DataFrame(lines, columns=["Test", "p-value", "Statistic"])


def mean_gap_step(gaps: Floats, measure: str, unit: str) -> Step:
    return Step(
        f"In each {unit}, take the {measure} of A1 minus that of A2. Then take the mean.",
        rf"\bar d = {mean_of(gaps.tolist())} = {num(gaps.mean())}",
    )


def _t_test(name: str, remark: str, found: TestResult, error: Step, confidence: float) -> Method:
    steps = [
        error,
        formulas.studentized_step(found),
        formulas.t_interval_step(found.estimate, found.standard_error, found.df, confidence),
        formulas.decision_step(found.p_value, confidence),
    ]
    return Method(name, found.p_value, statistic("t", found.statistic), remark, steps)


def of_gaps(
    gaps: Floats, counted: int, test_to_train: float, unit: str, confidence: float
) -> list[Method]:
    """The tests of one gap for each split, of which only `counted` bring new rows."""
    bold = TOO_BOLD if test_to_train else ""
    ranks, wins = score_tests.wilcoxon(gaps), score_tests.sign_test(gaps)
    ranks_worked = [] if test_to_train else [formulas.wilcoxon_step(gaps)]
    sums = f"W = {min(ranks.w_plus, ranks.w_minus):g}"
    others = [
        Method("Wilcoxon", ranks.p_value, sums, bold, ranks_worked),
        Method("Count of wins", wins.p_value, f"{wins.wins:,} against {wins.losses:,}", bold),
    ]
    if not score_tests.sample_variance(gaps):
        tallied = gaps[:counted]  # repeats bring no new rows, so one repeat is tallied
        p = score_tests.sign_test(tallied).p_value
        steps = [formulas.sign_step(tallied, unit), formulas.decision_step(p, confidence)]
        return [Method("Sign test", p, "", DECIDES, steps), *others]
    error = formulas.standard_error_step(gaps, len(gaps), 0, "the gap", unit)
    remark = f"{TEXTBOOK}; {bold}" if bold else BOTH
    plain = _t_test("Paired t-test", remark, score_tests.paired_t(gaps), error, confidence)
    if not test_to_train:
        return [plain, *others]
    error = formulas.standard_error_step(gaps, counted, test_to_train, "the gap", unit)
    found = counted_t(gaps, counted, test_to_train, confidence)
    if counted < len(gaps):
        weka = score_tests.corrected_t(gaps, test_to_train=test_to_train)
        name = "Corrected t-test that credits the repeats, as in WEKA"
        others.insert(0, Method(name, weka.p_value, statistic("t", weka.statistic)))
    return [_t_test("Corrected t-test", DECIDES, found, error, confidence), plain, *others]


def counted_t(gaps: Floats, counted: int, test_to_train: float, confidence: float) -> TestResult:
    """The corrected t-test, with no credit for repeats."""
    error = sqrt((1 / counted + test_to_train) * score_tests.sample_variance(gaps))
    return studentized(float(gaps.mean()), error, counted - 1, confidence)
