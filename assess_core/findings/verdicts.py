"""From a test's numbers to one of four outcomes, in words."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import isnan
from typing import Literal

from assess_core.findings import wording
from assess_core.findings.inference.gap import Gap
from assess_core.findings.inference.power import Power, power_of
from assess_core.findings.metrics.calculation import Calculation, Calculations
from assess_core.findings.question import Question
from assess_core.stats.metrics import Metric
from assess_core.stats.multiple import ADJUSTMENTS
from assess_core.stats.results import TestResult

Outcome = Literal["a_better", "b_better", "equivalent", "undecided"]


@dataclass(frozen=True)
class Verdict:
    """Whether one learner is really better than another.

    Attributes
    ----------
    a, b, metric : str
    difference, low, high : float or None
        a's score minus b's, with its interval, which is not adjusted for other pairs.
    test, test_key : str
        The test's name, and what `summarize` takes to ask for it.
    p_value, p_adjusted : float or None
        Alone, and adjusted for the number of pairs. The outcome follows the adjusted one.
    outcome : {"a_better", "b_better", "equivalent", "undecided"}
    text : str
        `statement`, `evidence` and `advice` together.
    about : str
        What the verdict speaks of: these trained models, or the learning algorithms.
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
    result: TestResult = field(default_factory=TestResult, repr=False, compare=False)
    calculations: Calculations = field(default=(), repr=False, compare=False)

    @property
    def winner(self) -> str | None:
        return {"a_better": self.a, "b_better": self.b}.get(self.outcome)


@dataclass(frozen=True)
class Pair:
    """Two scores, and what a test made of their gap; None where one of them is missing."""

    a: str
    b: str
    value_a: float | None = None
    value_b: float | None = None
    test_key: str = ""
    gap: Gap | None = None
    obstacle: str = ""  # why there is no gap


@dataclass(frozen=True)
class Family:
    """What all the verdicts of one family share."""

    metric: Metric
    subject: str  # the metric in words, with its class
    about: str
    question: Question
    size: int  # of the data
    unit: str = "rows"
    ranked: bool = False  # the test ranks the gaps on `size` data sets
    caution: str = ""
    gate: str = ""  # why no pair may be decided, if so
    false_alarm_rate: float | None = None


def _advice(family: Family, power: Power) -> str:
    if power.detectable is not None:
        gap = wording.gap(family.metric, power.detectable)
        found = f"This experiment could reliably find a gap of {gap} or more."
    elif power.needed is not None:
        found = "This experiment is too small to find any gap reliably."
    else:
        return ""
    if power.needed is None:
        return found
    size = f"roughly {wording.roughly(power.needed)} {family.unit}"
    if power.for_margin:
        return f"{found} Showing that the gap is within your margin would take {size}."
    return f"{found} If the true gap is the one seen here, {size} would settle it."


def _discord(result: TestResult, adjusted: float, family: Family) -> str:
    """Why the outcome and the interval seem to disagree, if they do."""
    alpha, clear_of_zero = 1 - family.question.confidence, result.low > 0 or result.high < 0
    if result.p_value < alpha <= adjusted:
        return "Alone this pair would pass, but among so many pairs one may do so by luck."
    if clear_of_zero and result.p_value >= alpha:
        return (
            "The interval leaves out zero, but it is made another way than the test, which is the "
            "stricter here and decides."
        )
    if not clear_of_zero and result.p_value < alpha:
        return (
            "The interval includes zero, but it is made another way than the test, which decides."
        )
    return ""


def _verdict(pair: Pair, adjusted: float, family: Family, pairs: int) -> Verdict:
    metric, question, names = family.metric, family.question, f"{pair.a} and {pair.b}"
    if pair.gap is None:
        text = f"{names} cannot be compared on {family.subject}. {pair.obstacle}"
        return Verdict(
            pair.a, pair.b, metric.key, None, None, None, "None", None, None, "undecided",
            text, family.about, pair.test_key, text,
        )  # fmt: skip
    result, margin = pair.gap.result, question.margin
    widest = metric.highest - metric.lowest
    gap, low, high = result.estimate, max(result.low, -widest), min(result.high, widest)
    a_leads = (gap >= 0) == metric.higher_is_better or gap == 0
    leader, other = (pair.a, pair.b) if a_leads else (pair.b, pair.a)
    values = (pair.value_a, pair.value_b) if a_leads else (pair.value_b, pair.value_a)
    real = adjusted < 1 - question.confidence and gap != 0 and not family.gate
    limits = wording.gap_range(metric, *((low, high) if gap >= 0 else (-high, -low)))
    around = (
        "it never varies"
        if isnan(low)
        else f"{wording.level(question.confidence)} interval {limits}"
    )
    scores = " against ".join(wording.score(metric, value) for value in values)
    figures = f"{scores}, a gap of {wording.gap(metric, abs(gap))} ({around})"
    discord = _discord(result, adjusted, family)
    method, adjusting = ADJUSTMENTS[question.adjust][0], pairs > 1 and question.adjust != "none"
    scored = {"names": (pair.a, pair.b), "a": pair.value_a, "b": pair.value_b, "gap": gap}
    done = [Calculation("gap", metric=metric, subject=family.subject, **scored)]
    done += [*pair.gap.p_calculations, *pair.gap.interval_calculations]
    done += [
        Calculation("adjustment", name=method, pairs=pairs, p=result.p_value, adjusted=adjusted)
    ] * adjusting
    decision = Calculation("decision", p=adjusted, confidence=question.confidence)
    outcome: Outcome
    power = Power()
    if margin and -margin < low and high < margin:
        outcome, within = "equivalent", f"your margin of {wording.gap(metric, margin)}"
        statement = (
            f"{leader} and {other} are practically equivalent in {family.subject}: {figures}, "
            f"inside {within}."
        )
        statement += " The gap is real, but too small to matter." if real else ""
        decision = Calculation("equivalence", margin=margin, found=result.interval)
    elif real:
        outcome = "a_better" if a_leads else "b_better"
        statement = f"{leader} {wording.beats(metric, family.subject)} {other}: {figures}."
    else:
        outcome = "undecided"
        decision = Calculation("no decision", reason=family.gate) if family.gate else decision
        statement = f"Undecided between {leader} and {other} on {family.subject}: {figures}. " + (
            family.gate or discord or "Either could be the better."
        )
        power = power_of(
            result,
            confidence=question.confidence,
            margin=margin or 0.0,
            size=family.size,
            pairs=pairs if adjusting else 1,
            widest=widest,
            ranked=family.ranked,
        )
    after = f", {wording.p_value(adjusted)} after {method}'s adjustment for {pairs} pairs"
    after = after if adjusting else ""
    remarks = (pair.gap.note, discord if outcome != "undecided" else "", family.caution)
    tested = f"{pair.gap.title} on {family.subject}: {wording.p_value(result.p_value)}{after}."
    evidence = " ".join(filter(None, [tested, *remarks, f"This is about {family.about}."]))
    advice = _advice(family, power)
    return Verdict(
        a=pair.a,
        b=pair.b,
        metric=metric.key,
        difference=gap,
        low=None if isnan(low) else low,
        high=None if isnan(high) else high,
        test=pair.gap.title,
        p_value=result.p_value,
        p_adjusted=adjusted,
        outcome=outcome,
        text=" ".join(filter(None, [statement, evidence, advice])),
        about=family.about,
        test_key=pair.test_key,
        statement=statement,
        evidence=evidence,
        advice=advice,
        detectable_gap=power.detectable,
        rows_needed=power.needed,
        false_alarm_rate=family.false_alarm_rate,
        result=result,
        calculations=(*done, decision),
    )


def judge(pairs: Sequence[Pair], family: Family) -> tuple[Verdict, ...]:
    """One family of verdicts: the p-values are adjusted together."""
    p_values = [pair.gap.result.p_value for pair in pairs if pair.gap]
    assert not any(map(isnan, p_values))
    adjusted = iter(ADJUSTMENTS[family.question.adjust][1](p_values).tolist())
    return tuple(
        _verdict(p, next(adjusted) if p.gap else 1.0, family, len(p_values)) for p in pairs
    )


def headline(leader: str, value: str, verdicts: Sequence[Verdict], family: Family) -> str:
    """The answer in brief: whom the best scorer beats, and how sure that is."""
    mine = [v for v in verdicts if leader in (v.a, v.b) and v.difference is not None]
    if len(mine) == 1:
        return mine[0].statement

    def rivals(outcome: Outcome) -> list[str]:
        return [v.b if v.a == leader else v.a for v in mine if v.outcome == outcome]

    def named(names: list[str]) -> str:
        if len(names) <= 3:
            return wording.listed(names)
        return (
            f"all {len(names)} others" if len(names) == len(mine) else f"{len(names)} of the others"
        )

    beaten = [v.b if v.a == leader else v.a for v in mine if v.winner == leader]
    alike, still_open = rivals("equivalent"), rivals("undecided")
    sure = f"with {wording.level(family.question.confidence)} confidence"
    if beaten:
        beats = wording.beats(family.metric, family.subject)
        sentences = [f"{leader} ({value}) {beats} {named(beaten)}, {sure}."]
    else:
        sentences = [f"No clear winner: {leader} has the best {family.subject} here ({value})."]
    if alike:
        sentences.append(f"It is practically equivalent to {named(alike)}, {sure}.")
    if still_open:
        sentences.append(f"Its lead over {named(still_open)} is undecided: it could be chance.")
    return " ".join(sentences)
