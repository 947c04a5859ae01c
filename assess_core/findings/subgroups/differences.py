"""Whether a score, or the gap between two, really differs from subgroup to subgroup."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal, NamedTuple

from assess_core.data.phrases import count, join, quote
from assess_core.findings import wording
from assess_core.findings.answer import Answer
from assess_core.findings.question import Question
from assess_core.stats.multiple import ADJUSTMENTS, homogeneity
from assess_core.stats.results import TestResult


@dataclass(frozen=True)
class Difference:
    """Whether one learner's score, or the gap of a pair, depends on the subgroup.

    Attributes
    ----------
    column, a : str
    b : str or None
        None if it is about the score of `a`, and otherwise it is about a's score minus b's.
    subgroups : int
        How many were large enough to compare.
    statistic, p_value, p_adjusted : float or None
        Cochran's Q of heterogeneity. The adjustment is for every column, learner and pair.
    outcome : {"differs", "undecided"}
    text : str
    """

    column: str
    a: str
    b: str | None
    subgroups: int
    statistic: float | None
    p_value: float | None
    p_adjusted: float | None
    outcome: Literal["differs", "undecided"]
    text: str

    def to_dict(self) -> dict[str, Any]:
        """As the command's JSON lists it."""
        return asdict(self)


class SubgroupEstimate(NamedTuple):
    value: float
    low: float
    high: float
    shown: float  # the value as the charts print it
    label: str


@dataclass(frozen=True)
class Heterogeneity:
    """One score or gap, in each subgroup that can be judged."""

    column: str
    a: str
    b: str | None
    points: list[SubgroupEstimate]
    left_out: int

    def test(self) -> TestResult | None:
        if len(self.points) < 2:
            return None
        values, lows, highs, *_ = zip(*self.points, strict=True)
        return homogeneity(values, lows, highs, Question.confidence)


def _judged(
    whole: Answer, values: Heterogeneity, test: TestResult | None, adjusted: float, tests: int
) -> Difference:
    metric, subject, by = whole.metric, whole.subject(), quote(values.column)
    about = values.column, values.a, values.b, len(values.points)
    what = f"{subject} of {values.a}"
    if values.b is not None:
        what = f"gap in {subject}, {values.a} minus {values.b},"
    if test is None:
        text = f"The {what} cannot be compared by {by}: fewer than two subgroups can be judged."
        return Difference(*about, None, None, None, "undecided", text)

    def place(point: SubgroupEstimate) -> str:
        gap = wording.gap(metric, point.shown, signed=True)
        return f"{gap if values.b else wording.score(metric, point.value)} in {quote(point.label)}"

    ends = f"from {place(min(values.points))} to {place(max(values.points))}"
    p = wording.p_value(adjusted)
    if tests > 1 and whole.question.adjust != "none":
        p += f", allowing for {tests} such tests"
    real = adjusted < 1 - whole.question.confidence
    if real:
        text = f"The {what} really differs by {by}: it runs {ends} ({p})."
    elif min(values.points).value == max(values.points).value:
        text = f"The {what} is the same for each {by} in these rows ({p})."
    else:
        text = f"The {what} runs {ends}, but chance could explain that ({p})."
    if values.left_out:
        text += f" This leaves out {count(values.left_out, 'subgroup')} that cannot be judged."
    outcome: Any = "differs" if real else "undecided"
    return Difference(*about, test.statistic, test.p_value, adjusted, outcome, text)


def differences_of(whole: Answer, compared: Sequence[Heterogeneity]) -> tuple[Difference, ...]:
    """One family: the p-values are adjusted together."""
    tests = [each.test() for each in compared]
    p_values = [test.p_value for test in tests if test]
    adjusted = iter(ADJUSTMENTS[whole.question.adjust][1](p_values).tolist())
    return tuple(
        _judged(whole, each, test, next(adjusted) if test else 1.0, len(p_values))
        for each, test in zip(compared, tests, strict=True)
    )


def in_brief(whole: Answer, column: str, differences: Sequence[Difference]) -> str:
    """What differs by one column, in a sentence or two."""
    by, subject = quote(column), whole.subject()
    tested = [each for each in differences if each.p_value is not None]
    if not tested:
        return f"Fewer than two subgroups of {by} can be judged, so they cannot be compared."
    real = [each for each in tested if each.outcome == "differs"]
    scores = join((each.a for each in real if each.b is None), most=4)
    pairs = [each for each in real if each.b is not None]
    has_gaps = any(each.b is not None for each in tested)
    if not real:
        what = f"Neither the {subject} nor a gap is" if has_gaps else f"The {subject} is not"
        return (
            f"{what} shown to differ by {by}: chance could explain the differences. That does "
            "not prove that the subgroups are alike."
        )
    gaps = f"the gap of {len(pairs)} pairs"
    if len(pairs) == 1:
        gaps = f"the gap between {pairs[0].a} and {pairs[0].b}"
    if not scores:
        return f"In {subject}, {gaps} really differs by {by}."
    text = f"The {subject} of {scores} really differs by {by}."
    if pairs:
        return f"{text} So does {gaps}."
    return f"{text} No gap is shown to differ." if has_gaps else text
