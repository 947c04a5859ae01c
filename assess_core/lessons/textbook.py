"""The test that Assess recommends beside the textbook's, so that a student can check either.

The tests are those of `findings.inference`, which real results use. Here they are only laid out.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from math import isnan

import pandas as pd

from assess_core.findings import wording
from assess_core.findings.calculations import Significance
from assess_core.findings.inference.gap import Gap
from assess_core.findings.inference.split_tests import signs_of_gaps, t_of_gaps
from assess_core.stats import score_tests
from assess_core.stats.intervals import NORMAL_RULE, binomial_variance
from assess_core.stats.results import Floats
from assess_core.working.formulas import steps_of
from assess_core.working.steps import Step, frac, mean_of, num, pct, term

DECIDES, TEXTBOOK, BOTH = "decides", "as in textbooks", "decides, as in textbooks"
TOO_SURE = "overconfident where splits share rows"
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
        rf"\bar d = {mean_of(gaps)} = {num(gaps.mean())}",
    )


def error_rate_step(errors: float, n: float) -> Step:
    return Step(
        "The sample error is the share of rows that the rule gets wrong.",
        rf"\text{{error}} = {frac(errors, n)} = {pct(errors / n)}",
    )


def normal_rule_step(count: float, n: float) -> Step:
    variance = binomial_variance(count, n)
    met = "It is." if variance >= NORMAL_RULE else "It is not, so do not trust the normal interval."
    return Step(
        f"The usual rule allows the normal curve if np(1−p) is at least {NORMAL_RULE}. {met}",
        rf"np(1-p) = {num(n)} \times {term(count / n)} \times {num(1 - count / n)} "
        f"= {num(variance)}",
    )


def worked(gap: Gap, confidence: float) -> list[Step]:
    """A test from its p-value to its decision."""
    decision = Significance(gap.result.p_value, confidence)
    return steps_of(*gap.p_calculations, *gap.interval_calculations, decision)


def of_gaps(
    gaps: Floats, counted: int, test_to_train: float, unit: str, confidence: float
) -> list[Method]:
    """The tests of one gap for each split, of which only `counted` bring new rows."""

    def t_test(name: str, remark: str, counted: int, test_to_train: float) -> Method:
        gap = t_of_gaps(gaps, counted, test_to_train, unit, confidence)
        t = statistic("t", gap.result.statistic)
        return Method(name, gap.result.p_value, t, remark, worked(gap, confidence))

    caution = TOO_SURE if test_to_train else ""
    ranks, wins = score_tests.wilcoxon(gaps), score_tests.sign_test(gaps)
    sums = f"W = {min(ranks.w_plus, ranks.w_minus):g}"
    others = [
        Method("Wilcoxon", ranks.p_value, sums, caution, [] if caution else steps_of(ranks)),
        Method("Count of wins", wins.p_value, f"{wins.wins:,} against {wins.losses:,}", caution),
    ]
    if not score_tests.sample_variance(gaps):
        signs = signs_of_gaps(gaps[:counted], unit)  # repeats bring no new rows
        steps = steps_of(signs, Significance(signs.p_value, confidence))
        return [Method("Sign test", signs.p_value, "", DECIDES, steps), *others]
    plain = t_test("Paired t-test", f"{TEXTBOOK}; {caution}" if caution else BOTH, len(gaps), 0)
    if not test_to_train:
        return [plain, *others]
    if counted < len(gaps):
        name = "Corrected t-test that credits the repeats, as in WEKA"
        others.insert(0, replace(t_test(name, "", len(gaps), test_to_train), steps=()))
    return [t_test("Corrected t-test", DECIDES, counted, test_to_train), plain, *others]
