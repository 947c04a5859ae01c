"""From a test's numbers to one of four outcomes, in words."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import astuple, dataclass, field
from math import isclose, isnan
from typing import Literal

from assess_core.findings import calculations as calc
from assess_core.findings import wording
from assess_core.findings.inference.gap import Gap
from assess_core.findings.question import Question
from assess_core.findings.verdicts.advice import advice_for
from assess_core.findings.wording import sentences
from assess_core.stats.intervals import agreeing_interval
from assess_core.stats.metric_kinds import Metric
from assess_core.stats.multiple import ADJUSTMENTS
from assess_core.stats.results import Interval, TestResult

Outcome = Literal["a_better", "b_better", "equivalent", "undecided"]


@dataclass(frozen=True)
class Verdict:
    """Whether one learner is really better than another.

    Attributes
    ----------
    a, b, metric : str
    difference, low, high : float or None
        a's score minus b's, with its interval, which is not adjusted for other pairs.
    low_adjusted, high_adjusted : float or None
        The interval that allows for the number of pairs. It leaves out 0 exactly when the outcome
        names a winner. None if it could not decide; `reason` then says why.
    test, test_key : str
        The test's name, and what `summarize` takes to ask for it.
    p_value, p_adjusted : float or None
        Alone, and adjusted for the number of pairs. The outcome follows the adjusted one, which
        is None if the test could not decide.
    outcome : {"a_better", "b_better", "equivalent", "undecided"}
    text : str
        `statement`, `reason`, `evidence` and `advice` together, with what holds for every pair.
    about : str
        What the verdict is about: these trained models, or the learning algorithms.
    detectable_gap, rows_needed : float or None
        If undecided: the gap that this experiment would find four times in five, and about how
        many rows would find the observed one as often.
    false_alarm_rate : float or None
        How often this test, at a stated 5%, declared a gap between equally good learners in the
        worst of the simulated situations. None if that was not measured.
    """

    a: str
    b: str
    metric: str
    difference: float | None
    low: float | None
    high: float | None
    test: str
    p_value: float | None
    p_adjusted: float | None
    outcome: Outcome
    text: str
    about: str
    test_key: str
    statement: str
    reason: str = ""
    evidence: str = ""
    advice: str = ""
    detectable_gap: float | None = None
    rows_needed: int | None = None
    false_alarm_rate: float | None = None
    low_adjusted: float | None = None
    high_adjusted: float | None = None
    # The interval that decided the outcome. No surface shows another.
    interval: Interval | None = field(default=None, repr=False, compare=False)
    result: TestResult = field(default_factory=TestResult, repr=False, compare=False)
    calculations: calc.Calculations = field(default=(), repr=False, compare=False)

    @property
    def winner(self) -> str | None:
        return {"a_better": self.a, "b_better": self.b}.get(self.outcome)

    @property
    def loser(self) -> str | None:
        return {"a_better": self.b, "b_better": self.a}.get(self.outcome)

    @property
    def deciding_p(self) -> float | None:
        """Internal: the only p-value to show. An interval, not a test, shows equivalence."""
        return None if self.outcome == "equivalent" else self.p_adjusted

    def rival_of(self, name: str) -> str:
        """Internal: the other of the two."""
        return self.b if name == self.a else self.a


@dataclass(frozen=True)
class Pair:
    """Two scores, and the test of their gap; None where one of them is missing."""

    a: str
    b: str
    value_a: float | None = None
    value_b: float | None = None
    test_key: str = ""
    gap: Gap | None = None
    retest: Callable[[float], Gap] | None = None  # at another confidence
    obstacle: str = ""  # why there is no gap

    def interval(self, level: float, family: "Family") -> Interval:
        """The gap's interval at this two-sided level, as wide as the metric allows at most."""
        assert self.gap is not None
        same = abs(1 - level - family.question.confidence) < 1e-12
        gap = self.gap if same or self.retest is None else self.retest(1 - level)
        return gap.result.interval.clipped(-family.metric.span, family.metric.span)


@dataclass(frozen=True)
class Family:
    """What all the verdicts of one family share."""

    metric: Metric
    subject: str  # the metric in words, with its class
    about: str
    question: Question
    size: int  # of the data
    unit: str = "rows"
    caution: str = ""
    false_alarm_rate: float | None = None


@dataclass(frozen=True)
class _Decision:
    """An outcome, with the p-value and the intervals that agree with it."""

    outcome: Outcome
    step: calc.Calculation  # the last of the working
    p_value: float | None = None
    adjusted: Interval | None = None
    deciding: Interval | None = None
    reason: str = ""  # why one of those is missing


def _decide(pair: Pair, test: Gap, p_value: float, family: Family, pairs: int) -> _Decision:
    """`p_value` is adjusted for so many `pairs`."""
    metric, question, result = family.metric, family.question, test.result
    alpha, gap, margin = 1 - question.confidence, result.estimate, question.margin
    alone, together = pair.interval(alpha, family), pair.interval(alpha / pairs, family)
    real = p_value < alpha
    veto = test.no_winner_because or ("" if gap else "The scores tie, so neither is better.")
    equivalent = margin is not None and -margin < alone.low and alone.high < margin
    if not test.trusted or (real and veto and not equivalent):
        return _Decision("undecided", calc.Figures("No test can decide this gap."), reason=veto)
    # Bonferroni's interval, moved where Holm's steps or an exact test decide otherwise.
    level = alpha * result.p_value / p_value if real and p_value else alpha / pairs
    together = agreeing_interval(together, result, level, decided=real and not equivalent)
    together = together.clipped(-metric.span, metric.span)
    if equivalent:
        text = (
            f"The whole interval lies inside your margin of ±{margin:g}, so the two are "
            "practically equivalent."
        )
        step = calc.Limits(text, alone)
        return _Decision("equivalent", step, None if real and veto else p_value, together, alone)
    tested = calc.Significance(p_value, question.confidence)
    outcome: Outcome = "undecided"
    if real:
        outcome = "a_better" if gap * metric.sign > 0 else "b_better"
    reason = ""
    if isnan(alone.width):
        reason = "The gap never varies, so it has no interval."
    elif real and test.ranked and alone.low <= 0 <= alone.high:
        reason = (
            "One is ahead too often for chance, but the gaps vary too much in size to give their "
            "mean an interval that says so."
        )
    shown = None if reason else together
    return _Decision(outcome, tested, p_value, shown, shown, reason)


def interval_text(metric: Metric, within: Interval, confidence: float, pairs: int) -> str:
    """The interval of a gap, to stand in brackets."""
    text = f"{wording.level(confidence)} interval {wording.gap_range(metric, *astuple(within))}"
    return f"{text}, allowing for {pairs:,} pairs" if pairs > 1 else text


def _figures(pair: Pair, gap: float, within: Interval | None, family: Family, pairs: int) -> str:
    """Both scores, the better first, and their gap with its interval."""
    metric = family.metric
    values = (pair.value_a, pair.value_b)[:: 1 if gap * metric.sign >= 0 else -1]
    scores = " against ".join(wording.score(metric, value) for value in values)
    size = f"a gap of {wording.gap(metric, abs(gap))}" if gap else "a tie"
    size += "" if metric.best_at is None else f" in their distance from {metric.best_at:g}"
    if within is None:
        return f"{scores}, {size}"
    within = within if gap >= 0 else within.negated()
    return f"{scores}, {size} ({interval_text(metric, within, family.question.confidence, pairs)})"


def _statement(pair: Pair, test: Gap, made: _Decision, family: Family, pairs: int) -> str:
    metric, gap, alpha = family.metric, test.result.estimate, 1 - family.question.confidence
    leader, other = (pair.a, pair.b)[:: 1 if gap * metric.sign >= 0 else -1]
    equivalent = made.outcome == "equivalent"
    figures = _figures(pair, gap, made.deciding, family, 1 if equivalent else pairs)
    if equivalent:
        text = (
            f"{leader} and {other} are practically equivalent in {family.subject}: {figures}, "
            f"inside your margin of {wording.gap(metric, family.question.margin)}."
        )
        real = made.p_value is not None and made.p_value < alpha
        return f"{text} The gap is real, but too small to matter." if real else text
    if made.outcome != "undecided":
        return f"{leader} {wording.beats(metric, family.subject)} {other}: {figures}."
    return f"Undecided between {leader} and {other} on {family.subject}: {figures}."


def _evidence(test: Gap, made: _Decision, family: Family, pairs: int) -> str:
    if made.outcome == "equivalent" or made.p_value is None:
        return test.note
    question = family.question
    tested = f"{test.title}: {wording.p_value(made.p_value, question.confidence)}"
    if pairs > 1:
        tested += f" after {ADJUSTMENTS[question.adjust][0]}'s adjustment for {pairs:,} pairs"
    return f"{tested}. {test.note}".strip()


def _gap_step(pair: Pair, gap: float, family: Family) -> calc.Calculation:
    metric = family.metric
    a, b = metric.compared(pair.value_a), metric.compared(pair.value_b)
    text = f"The gap is the {family.subject} of {pair.a} minus that of {pair.b}."
    if metric.best_at is not None:
        text += f" Each is taken as its distance from {metric.best_at:g}."
    if metric.percent:
        text += f" It comes to {wording.gap(metric, gap)}; the formulas write it as a share of 1."
    if not isclose(a - b, gap, abs_tol=1e-9):
        return calc.Figures(f"{text} Here it is the mean of the gaps in the splits.", {"d": gap})
    return calc.Subtraction(text, a, b, gap)


def _working(
    pair: Pair, test: Gap, made: _Decision, family: Family, pairs: int
) -> Iterator[calc.Calculation]:
    yield _gap_step(pair, test.result.estimate, family)
    if made.p_value is not None:
        yield from test.p_calculations
    if made.deciding:
        yield from test.interval_calculations
    if made.p_value is not None and pairs > 1:
        method = ADJUSTMENTS[family.question.adjust][0]
        yield calc.Adjustment(method, pairs, test.result.p_value, made.p_value)
    if made.deciding and made.deciding != pair.interval(1 - family.question.confidence, family):
        allowing = f"allows for the {pairs} pairs, and " if pairs > 1 else ""
        text = f"The verdict's interval {allowing}leaves out zero exactly when the test decides."
        yield calc.Limits(text, made.deciding)
    yield made.step


def _verdict(pair: Pair, adjusted: float, family: Family, pairs: int) -> Verdict:
    """`pairs` is how many the p-value was adjusted for."""
    metric, question, test = family.metric, family.question, pair.gap
    if test is None:
        text = f"{pair.a} and {pair.b} cannot be compared on {family.subject}. {pair.obstacle}"
        return Verdict(
            pair.a, pair.b, metric.key, None, None, None, "None", None, None, "undecided",
            text, family.about, pair.test_key, text,
        )  # fmt: skip
    assert pair.value_a is not None and pair.value_b is not None
    made, result = _decide(pair, test, adjusted, family, pairs), test.result
    advice, detectable, needed = "", None, None
    if made.outcome == "undecided" and made.p_value is None:
        advice = test.remedy
    elif made.outcome == "undecided":
        best = max(pair.value_a, pair.value_b, key=metric.merit)
        advice, detectable, needed = advice_for(
            test, metric, question, best=best, size=family.size, unit=family.unit, pairs=pairs
        )
        advice = sentences(advice, test.outlook)
    statement = _statement(pair, test, made, family, pairs)
    evidence, about = _evidence(test, made, family, pairs), f"This is about {family.about}."
    alone = pair.interval(1 - question.confidence, family)
    return Verdict(
        a=pair.a,
        b=pair.b,
        metric=metric.key,
        difference=result.estimate,
        low=None if isnan(alone.low) else alone.low,
        high=None if isnan(alone.high) else alone.high,
        test=test.title,
        p_value=result.p_value,
        p_adjusted=made.p_value,
        outcome=made.outcome,
        text=sentences(statement, made.reason, evidence, family.caution, about, advice),
        about=family.about,
        test_key=pair.test_key,
        statement=statement,
        reason=made.reason,
        evidence=evidence,
        advice=advice,
        detectable_gap=detectable,
        rows_needed=needed,
        false_alarm_rate=family.false_alarm_rate,
        low_adjusted=made.adjusted.low if made.adjusted else None,
        high_adjusted=made.adjusted.high if made.adjusted else None,
        interval=made.deciding,
        result=result,
        calculations=tuple(_working(pair, test, made, family, pairs)),
    )


def judge(pairs: Sequence[Pair], family: Family) -> tuple[Verdict, ...]:
    """One family of verdicts: the p-values are adjusted together."""
    p_values = [pair.gap.result.p_value for pair in pairs if pair.gap]
    assert not any(map(isnan, p_values))
    adjusted = iter(ADJUSTMENTS[family.question.adjust][1](p_values).tolist())
    count = family.question.adjusted_for(len(p_values))
    return tuple(_verdict(p, next(adjusted) if p.gap else 1.0, family, count) for p in pairs)
