"""Whether a score, or the gap between two, really differs from subgroup to subgroup."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, fields
from math import comb
from typing import Any, Literal, NamedTuple

from assess_core.data.phrases import agree, join, listing, quote
from assess_core.findings import wording
from assess_core.findings.answer import Answer
from assess_core.findings.question import Question
from assess_core.stats.multiple import ADJUSTMENTS, homogeneity
from assess_core.stats.results import TestResult

_MOST_NAMED = 3  # subgroups, or learners, in one sentence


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
        Of a score, it says where the learner does worst and best.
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
    _: KW_ONLY
    statement: str  # the text without its p-value
    worst: str = ""  # the subgroup with the worst score
    left_out: tuple[str, ...] = ()  # the subgroups that cannot be judged

    def to_dict(self) -> dict[str, Any]:
        """As the command's JSON lists it."""
        return {each.name: getattr(self, each.name) for each in fields(self) if not each.kw_only}


class SubgroupEstimate(NamedTuple):
    value: float
    low: float
    high: float
    label: str


def _test(points: Sequence[SubgroupEstimate]) -> TestResult:
    values, lows, highs, *_ = zip(*points, strict=True)
    return homogeneity(values, lows, highs, Question.confidence)


@dataclass(frozen=True)
class Heterogeneity:
    """One score or gap, in each subgroup that can be judged."""

    column: str
    a: str
    b: str | None
    points: list[SubgroupEstimate]
    left_out: tuple[str, ...]

    def test(self) -> TestResult | None:
        return _test(self.points) if len(self.points) > 1 else None


def _who_fares_worse(whole: Answer, points: Sequence[SubgroupEstimate], *, real: bool) -> str:
    """Follows "it is": the worst score and the best, and any other that is surely below that."""
    metric, places = whole.metric, dict[str, list[str]]()
    worst, *between, best = ordered = sorted(points, key=lambda each: metric.merit(each.value))
    for each in ordered:
        places.setdefault(wording.score(metric, each.value), []).append(each.label)

    def place(point: SubgroupEstimate) -> str:
        score = wording.score(metric, point.value)
        return f"{listing(places[score], most=_MOST_NAMED)}, at {score}"

    if metric.best_at is not None:
        return f"furthest from {metric.best_at:g} for {place(worst)}, and nearest for {place(best)}"
    aside = "" if metric.higher_is_better else " (lower is better)"
    if not between:
        return f"worse for {place(worst)}, than for {place(best)}{aside}"
    text = f"worst for {place(worst)}, and best for {place(best)}{aside}"
    # The worst score may be that of a few rows, while a larger subgroup makes the difference.
    level = (1 - whole.question.confidence) / comb(len(points), 2)
    poor = [
        f"{quote(each.label)} ({wording.score(metric, each.value)})"
        for each in between
        if real and place(each) != place(worst) and _test([each, best]).p_value < level
    ]
    return f"{text}. It also falls behind for {join(poor, most=_MOST_NAMED)}" if poor else text


def _gap_range(whole: Answer, points: Sequence[SubgroupEstimate]) -> str:
    """Follows "it is"."""
    return " and ".join(
        f"{wording.gap(whole.metric, each.value, signed=True)} for {quote(each.label)}"
        for each in (min(points), max(points))
    )


def _judged(
    whole: Answer, values: Heterogeneity, test: TestResult | None, adjusted: float, tests: int
) -> Difference:
    subject, by, points = whole.subject(), quote(values.column), values.points
    about = values.column, values.a, values.b, len(points)
    what = f"The {subject} of {values.a}"
    if values.b is not None:
        what = f"The gap in {subject}, {values.a} minus {values.b},"
    if test is None:
        text = f"{what} cannot be compared by {by}: fewer than two subgroups can be judged."
        return Difference(*about, None, None, None, "undecided", text, statement=text)
    real = adjusted < 1 - whole.question.confidence
    ends = _gap_range(whole, points) if values.b else _who_fares_worse(whole, points, real=real)
    if real:
        said = f"{what} really differs by {by}. It is {ends}"
    elif len({wording.score(whole.metric, each.value) for each in points}) == 1:
        said = f"{what} is the same for each {by} in these {whole.unit}s"
    else:
        said = f"{what} is not shown to differ by {by}. In these {whole.unit}s it is {ends}"
        said += ", but chance could explain that"
    p = wording.p_value(adjusted, whole.question.confidence)
    if tests > 1 and whole.question.adjust != "none":
        p += f", allowing for {tests:,} such tests"
    outcome: Any = "differs" if real else "undecided"
    figures = test.statistic, test.p_value, adjusted
    worst = min(points, key=lambda each: whole.metric.merit(each.value)).label
    return Difference(
        *about, *figures, outcome, f"{said} ({p}).",
        statement=f"{said}.", worst=worst, left_out=values.left_out,
    )  # fmt: skip


def differences_of(whole: Answer, compared: Sequence[Heterogeneity]) -> tuple[Difference, ...]:
    """One family: the p-values are adjusted together."""
    tests = [each.test() for each in compared]
    p_values = [test.p_value for test in tests if test]
    adjusted = iter(ADJUSTMENTS[whole.question.adjust][1](p_values).tolist())
    return tuple(
        _judged(whole, each, test, next(adjusted) if test else 1.0, len(p_values))
        for each, test in zip(compared, tests, strict=True)
    )


def in_brief(scores: Sequence[Difference]) -> tuple[str, str]:
    """Of the learners' scores by one column: the answer for the first, and what else differs."""
    first, *others = scores
    more = []
    if first.left_out:
        few = listing(first.left_out, most=_MOST_NAMED)
        more.append(f"This leaves out {few}, for which there is too little to go on.")
    differing = [each for each in others if each.outcome == "differs"]
    lead = first
    if differing and first.outcome != "differs":
        lead, *differing = differing
        more.append(lead.statement)
    if alike := [each.a for each in differing if each.worst == lead.worst]:
        does = f"{agree(len(alike), 'does', 'do')} {'worst' if lead.subgroups > 2 else 'worse'}"
        more.append(f"{join(alike, most=_MOST_NAMED)} also {does} for {quote(lead.worst)}.")
    if unlike := [f"{e.a} does worst for {quote(e.worst)}" for e in differing if e.a not in alike]:
        more.append(f"{'; '.join(unlike[:_MOST_NAMED])}.")
    return first.statement, " ".join(more)
