"""Two trained rules, on one validation sample or on two."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from assess_core.api import from_counts
from assess_core.errors import AssessError
from assess_core.findings import wording
from assess_core.findings.findings import Findings
from assess_core.findings.question import Question
from assess_core.lessons import formulas
from assess_core.lessons.steps import AND, Step, frac, num, p_is, pct, span
from assess_core.stats.intervals import tango_interval
from assess_core.stats.metrics import METRICS
from assess_core.stats.results import Bools
from assess_core.stats.row_tests import mcnemar


def _outcome(gap: float, p: float, confidence: float) -> str:
    """`gap` is h1's error minus h2's."""
    if p >= 1 - confidence:
        return f"Undecided: this could be chance ({wording.p_value(p)})."
    return f"{'h2' if gap > 0 else 'h1'} is better: chance seldom does this ({wording.p_value(p)})."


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

    @property
    def p_value(self) -> float:
        return mcnemar(self.only_first, self.only_second).exact_p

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
        found = tango_interval(self.only_first, self.only_second, self.rows, self.confidence)
        error, gap = METRICS["error"], (self.only_first - self.only_second) / self.rows
        return (
            f"The error of h1 minus that of h2 is {wording.gap(error, gap)} "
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

    def steps(self) -> Iterator[Step]:
        first, second = self.only_first, self.only_second
        yield from formulas.mcnemar_steps(first, second)
        yield formulas.decision_step(self.p_value, self.confidence)
        if first != second:
            found = mcnemar(first, second)
            top = f"({max(first, second)} - {min(first, second)} - 1)^2"
            yield Step(
                "Many books give this shortcut, which is read off the chi-squared curve with one "
                "degree of freedom. It comes close once there are 25 or so disagreements.",
                rf"\chi^2 = {frac(top, f'{first} + {second}')} = {num(found.chi2_corrected)}{AND}"
                f"p {p_is(found.chi2_corrected_p)}",
            )
        yield Step(
            f"Tango's {wording.level(self.confidence)} interval, for the error of h1 minus that "
            "of h2, holds every true gap that these disagreements would not rule out.",
            span(tango_interval(first, second, self.rows, self.confidence), percent=False),
        )


def separate_samples(
    first: tuple[int, int], second: tuple[int, int], confidence: float = 0.95
) -> Findings:
    """From the errors and the rows of each."""
    evaluation = from_counts({"h1": first, "h2": second})
    return Findings(evaluation, Question(metric="error", confidence=confidence))


def at_rate(percent: float, rows: int) -> tuple[int, int]:
    """Errors, to the nearest whole one, and rows."""
    return round(percent * rows / 100), rows


def separate_answer(findings: Findings) -> str:
    verdict = findings.verdicts[0]
    assert verdict.difference is not None and verdict.p_value is not None
    first, second = (wording.percent(findings.score(name).value) for name in ("h1", "h2"))
    outcome = _outcome(verdict.difference, verdict.p_value, findings.question.confidence)
    return f"h1 errs on {first} of its sample, and h2 on {second} of another. {outcome}"
