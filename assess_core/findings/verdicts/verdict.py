"""From a test's numbers to one of four outcomes, in words."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from math import isclose, isnan
from typing import Literal

from assess_core.findings import calculations as calc
from assess_core.findings import wording
from assess_core.findings.inference.gap import Gap
from assess_core.findings.question import Question
from assess_core.findings.verdicts.advice import advice_for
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
        names a winner.
    test, test_key : str
        The test's name, and what `summarize` takes to ask for it.
    p_value, p_adjusted : float or None
        Alone, and adjusted for the number of pairs. The outcome follows the adjusted one.
    outcome : {"a_better", "b_better", "equivalent", "undecided"}
    text : str
        `statement`, `evidence` and `advice` together.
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
    evidence: str = ""
    advice: str = ""
    detectable_gap: float | None = None
    rows_needed: int | None = None
    false_alarm_rate: float | None = None
    low_adjusted: float | None = None
    high_adjusted: float | None = None
    # The gap as the rounded scores show it, and the interval that decided the outcome.
    shown: tuple[float, float, float] | None = field(default=None, repr=False, compare=False)
    result: TestResult = field(default_factory=TestResult, repr=False, compare=False)
    calculations: calc.Calculations = field(default=(), repr=False, compare=False)

    @property
    def winner(self) -> str | None:
        return {"a_better": self.a, "b_better": self.b}.get(self.outcome)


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


def _figures(pair: Pair, shown: tuple[float, float, float], family: Family, pairs: int) -> str:
    """Both scores, the better first, and their gap with its interval."""
    metric, (gap, low, high) = family.metric, shown
    limits = wording.gap_range(metric, *((low, high) if gap >= 0 else (-high, -low)))
    around = f"{wording.level(family.question.confidence)} interval {limits}"
    if pairs > 1:
        around += f", allowing for {pairs:,} pairs"
    values = (pair.value_a, pair.value_b)[:: 1 if gap * metric.sign >= 0 else -1]
    scores = " against ".join(wording.score(metric, value) for value in values)
    size = f"a gap of {wording.gap(metric, abs(gap))}" if gap else "a tie"
    size += "" if metric.best_at is None else f" in their distance from {metric.best_at:g}"
    return f"{scores}, {size} ({around})"


def _gap_step(pair: Pair, a: float, b: float, gap: float, family: Family) -> calc.Calculation:
    metric = family.metric
    text = f"The gap is the {family.subject} of {pair.a} minus that of {pair.b}."
    if metric.best_at is not None:
        text += f" Each is taken as its distance from {metric.best_at:g}."
    if metric.percent:
        text += f" It comes to {wording.gap(metric, gap)}; the formulas write it as a share of 1."
    if not isclose(a - b, gap, abs_tol=1e-9):
        return calc.Figures(f"{text} Here it is the mean of the gaps in the splits.", {"d": gap})
    return calc.Subtraction(text, a, b, gap)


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
    value_a, value_b = metric.compared(pair.value_a), metric.compared(pair.value_b)
    result, margin, alpha = test.result, question.margin, 1 - question.confidence
    gap, p_value, alone = result.estimate, result.p_value, pair.interval(alpha, family)
    real = adjusted < alpha and gap != 0 and not test.no_winner_because
    equivalent = margin is not None and -margin < alone.low and alone.high < margin
    equivalent = equivalent and test.trusted
    # Bonferroni's interval, moved where Holm's steps or an exact test decide otherwise.
    level = alpha * p_value / adjusted if real and adjusted else alpha / pairs
    together = agreeing_interval(
        pair.interval(alpha / pairs, family), result, level, decided=real and not equivalent
    ).clipped(-metric.span, metric.span)
    deciding = alone if equivalent else together
    shown = (
        wording.shown_gap(value_a, value_b, gap, deciding),
        deciding.low,
        deciding.high,
    )
    figures = _figures(pair, shown, family, 1 if equivalent else pairs)
    leader, other = (pair.a, pair.b)[:: 1 if gap * metric.sign >= 0 else -1]

    outcome: Outcome = "undecided"
    advice, detectable, needed = "", None, None
    decision: calc.Calculation = calc.Significance(adjusted, question.confidence)
    if equivalent:
        text = (
            f"The whole interval lies inside your margin of ±{margin:g}, so the two are "
            "practically equivalent."
        )
        outcome, decision = "equivalent", calc.Limits(text, alone)
        statement = (
            f"{leader} and {other} are practically equivalent in {family.subject}: {figures}, "
            f"inside your margin of {wording.gap(metric, margin)}."
        )
        if real:
            statement += " The gap is real, but too small to matter."
    elif real:
        outcome = "a_better" if leader == pair.a else "b_better"
        statement = f"{leader} {wording.beats(metric, family.subject)} {other}: {figures}."
    else:
        reason = "Either could be the better."
        if test.no_winner_because:
            reason = test.no_winner_because
            decision = calc.Figures(reason)
        elif p_value < alpha and gap:
            reason = f"Alone this pair would pass, but one of {pairs:,} pairs may do so by chance."
        statement = (
            f"Undecided between {leader} and {other} on {family.subject}: {figures}. {reason}"
        )
        best = pair.value_a if leader == pair.a else pair.value_b
        if test.trusted:
            advice, detectable, needed = advice_for(
                test, metric, question, best=best, size=family.size, unit=family.unit, pairs=pairs
            )

    tested = f"{test.title} on {family.subject}: {wording.p_value(p_value)}"
    done = [_gap_step(pair, value_a, value_b, gap, family)]
    done += test.p_calculations + test.interval_calculations
    if pairs > 1:
        method = ADJUSTMENTS[question.adjust][0]
        tested += f", {wording.p_value(adjusted)} after {method}'s adjustment for {pairs} pairs"
        done.append(calc.Adjustment(method, pairs, p_value, adjusted))
    if deciding != alone:
        allowing = f"allows for the {pairs} pairs, and " if pairs > 1 else ""
        text = f"The verdict's interval {allowing}leaves out zero exactly when the test decides."
        done.append(calc.Limits(text, deciding))
    remarks = f"{tested}.", test.note, family.caution, f"This is about {family.about}."
    evidence = " ".join(filter(None, remarks))
    return Verdict(
        a=pair.a,
        b=pair.b,
        metric=metric.key,
        difference=gap,
        low=None if isnan(alone.low) else alone.low,
        high=None if isnan(alone.high) else alone.high,
        test=test.title,
        p_value=p_value,
        p_adjusted=adjusted,
        outcome=outcome,
        text=" ".join(filter(None, [statement, evidence, advice])),
        about=family.about,
        test_key=pair.test_key,
        statement=statement,
        evidence=evidence,
        advice=advice,
        detectable_gap=detectable,
        rows_needed=needed,
        false_alarm_rate=family.false_alarm_rate,
        low_adjusted=together.low,
        high_adjusted=together.high,
        shown=shown,
        result=result,
        calculations=(*done, decision),
    )


def judge(pairs: Sequence[Pair], family: Family) -> tuple[Verdict, ...]:
    """One family of verdicts: the p-values are adjusted together."""
    p_values = [pair.gap.result.p_value for pair in pairs if pair.gap]
    assert not any(map(isnan, p_values))
    adjusted = iter(ADJUSTMENTS[family.question.adjust][1](p_values).tolist())
    count = family.question.adjusted_for(len(p_values))
    return tuple(_verdict(p, next(adjusted) if p.gap else 1.0, family, count) for p in pairs)
