"""Two trained rules, on one validation sample or on two."""

from dataclasses import dataclass
from math import isnan

import numpy as np

from assess_core.api.evaluating import from_counts
from assess_core.cache import cached_property
from assess_core.errors import AssessError
from assess_core.findings import wording
from assess_core.findings.findings import Findings
from assess_core.findings.inference.gap import Gap
from assess_core.findings.inference.row_tests import (
    fisher_of_counts,
    mcnemar_of_counts,
    z_of_counts,
)
from assess_core.findings.question import Question
from assess_core.findings.verdicts.verdict import Verdict
from assess_core.lessons.textbook import BOTH, DECIDES, TEXTBOOK, Method, statistic, worked
from assess_core.stats.metrics import METRICS
from assess_core.stats.results import Bools, TestResult
from assess_core.stats.row_tests import mcnemar
from assess_core.working.formulas import steps_of
from assess_core.working.steps import AND, Step, frac, num, p_is, pct
from assess_core.working.writing import verdict_working


def _outcome(gap: float, p: float, confidence: float, test: str = "") -> str:
    """`gap` is h1's error minus h2's."""
    evidence = f"({test}{wording.p_value(p)})"
    if p >= 1 - confidence:
        return f"Undecided: this could be chance {evidence}."
    return f"{'h2' if gap > 0 else 'h1'} is better: chance seldom gives such a gap {evidence}."


@dataclass(frozen=True)
class SameSample:
    only_first: int  # rows that only h1 gets wrong
    only_second: int
    both: int
    rows: int
    confidence: float = 0.95

    def __post_init__(self) -> None:
        if self.neither < 0:
            raise AssessError(
                f"These errors take {self.rows - self.neither:,} rows, but the sample has only "
                f"{self.rows:,}. Raise the number of rows."
            )

    @property
    def disagreements(self) -> int:
        return self.only_first + self.only_second

    @property
    def neither(self) -> int:
        return self.rows - self.both - self.disagreements

    @cached_property
    def _test(self) -> Gap:
        return mcnemar_of_counts(self.only_first, self.only_second, self.rows, self.confidence)

    @property
    def p_value(self) -> float:
        return self._test.result.p_value

    @property
    def as_uneven(self) -> Bools:
        """For each number of heads: whether that split is at least as uneven as the one seen."""
        heads = np.arange(self.disagreements + 1)
        return np.abs(2 * heads - self.disagreements) >= abs(self.only_first - self.only_second)

    @property
    def answer(self) -> str:
        if not self.disagreements:
            return "The two never disagree, so nothing speaks for either (p = 1)."
        outcome = _outcome(self.only_first - self.only_second, self.p_value, self.confidence)
        return (
            f"They disagree on {wording.counted(self.disagreements, 'row')}: h1 is wrong on "
            f"{self.only_first:,} and h2 on {self.only_second:,}. {outcome}"
        )

    @property
    def gap(self) -> str:
        error, found = METRICS["error"], self._test.result
        return (
            f"The error of h1 minus that of h2 is {wording.gap(error, found.estimate)} "
            f"({wording.level(self.confidence)} interval "
            f"{wording.gap_range(error, found.low, found.high)})."
        )

    def error_step(self) -> Step:
        return Step(
            "Each rule's sample error counts the shared errors too, but they cancel in the gap.",
            AND.join(
                f"Err(h_{rule}) = {frac(f'{own} + {self.both}', self.rows)} "
                f"= {pct((own + self.both) / self.rows)}"
                for rule, own in ((1, self.only_first), (2, self.only_second))
            ),
        )

    @property
    def methods(self) -> list[Method]:
        first, second = self.only_first, self.only_second
        found = mcnemar(first, second)
        top = f"({max(first, second)} - {min(first, second)} - 1)^2"
        shortcut = []
        if first != second:
            text = (
                "Many books give this shortcut, which is read off the chi-squared curve with one "
                "degree of freedom. It comes close once there are 25 or so disagreements."
            )
            chi2 = rf"\chi^2 = {frac(top, f'{first} + {second}')} = {num(found.chi2_corrected)}"
            shortcut.append(Step(text, f"{chi2}{AND}p {p_is(found.chi2_corrected_p)}"))
        return [
            Method(
                "McNemar's exact test",
                self.p_value,
                f"{first:,} against {second:,}",
                DECIDES,
                worked(self._test, self.confidence),
            ),
            Method(
                "Chi-squared with continuity correction",
                found.chi2_corrected_p,
                statistic("χ²", found.chi2_corrected),
                TEXTBOOK,
                shortcut,
            ),
            Method("Chi-squared", found.chi2_p, statistic("χ²", found.chi2)),
            Method("Mid-p", found.mid_p),
        ]


@dataclass(frozen=True)
class SeparateSamples:
    """The sentence, the picture and the working all come from these whole counts."""

    first: tuple[int, int]  # the errors and the rows of h1
    second: tuple[int, int]
    confidence: float = 0.95

    @cached_property
    def findings(self) -> Findings:
        evaluation = from_counts({"h1": self.first, "h2": self.second})
        return Findings(evaluation, Question(metric="error", confidence=self.confidence))

    @property
    def verdict(self) -> Verdict:
        return self.findings.verdicts[0]

    @cached_property
    def _z(self) -> Gap:
        return z_of_counts(*self.first, *self.second, self.confidence)

    @property
    def z_test(self) -> TestResult:
        return self._z.result

    @property
    def too_few(self) -> bool:
        """Whether the counts are too small for the z-test, so that Fisher's decides."""
        return isnan(self.verdict.result.statistic)

    @property
    def z_sentence(self) -> str:
        """For a student who checks the lecture's test where it is not the one that decides."""
        found = self.z_test
        if not self.too_few or isnan(found.p_value):
            return ""
        return (
            f" The z-test gives {statistic('z', found.statistic)}, "
            f"{wording.p_value(found.p_value)}, but is rough with such small counts."
        )

    @property
    def answer(self) -> str:
        first, second = (
            f"{errors:,} of {wording.counted(rows, 'row')} ({wording.percent(errors / rows)})"
            for errors, rows in (self.first, self.second)
        )
        found = self.verdict.result
        test = "Fisher's exact test" if self.too_few else statistic("z", found.statistic)
        outcome = _outcome(self.z_test.estimate, found.p_value, self.confidence, f"{test}, ")
        return f"h1 is wrong on {first}, and h2 on {second}. {outcome}{self.z_sentence}"

    @property
    def methods(self) -> list[Method]:
        def method(gap: Gap, remark: str, *, decides: bool) -> Method:
            steps = (
                verdict_working(self.findings, self.verdict).steps
                if decides
                else steps_of(*gap.p_calculations)
            )
            z = statistic("z", gap.result.statistic)
            return Method(gap.title, gap.result.p_value, z, remark, steps)

        fisher = fisher_of_counts(*self.first, *self.second, self.confidence)
        if self.too_few:
            return [method(fisher, DECIDES, decides=True), method(self._z, TEXTBOOK, decides=False)]
        return [method(self._z, BOTH, decides=True), method(fisher, "", decides=False)]
