"""How a real verdict came about.

A formula is shown only after its result has been held against the verdict itself.
"""

from collections.abc import Iterator, Sequence
from math import isnan

import numpy as np

from assess_core.findings import wording
from assess_core.findings.comparisons import fold_gaps
from assess_core.findings.held import dependence
from assess_core.findings.measures import CountMeasure, Measure, RankMeasure
from assess_core.findings.question import Question
from assess_core.findings.scores import block_error
from assess_core.findings.verdicts import Verdict
from assess_core.lessons import formulas
from assess_core.lessons.score_steps import block_step, block_unit
from assess_core.lessons.steps import (
    AND,
    Step,
    frac,
    num,
    p_is,
    root,
    same,
    same_interval,
    span,
    term,
)
from assess_core.stats import intervals, row_tests, score_tests
from assess_core.stats.metrics import Metric
from assess_core.stats.multiple import ADJUSTMENTS
from assess_core.stats.results import Interval


def gap_step(verdict: Verdict, metric: Metric, a: float, b: float, subject: str) -> Step:
    gap = verdict.result.estimate
    text = f"The gap is the {subject} of {verdict.a} minus that of {verdict.b}."
    if metric.percent:
        text += f" It comes to {wording.gap(metric, gap)}; the formulas write it as a share of 1."
    if not same(a - b, gap):
        return Step(f"{text} Here it is the mean of the gaps in the splits.", f"d = {num(gap)}")
    return Step(text, f"d = {num(a, 5)} - {term(b, 5)} = {num(gap)}")


def _mcnemar(verdict: Verdict, a: Measure, b: Measure) -> list[Step]:
    found = a.disagreements(b) if isinstance(a, CountMeasure) else None  # type: ignore[arg-type]
    if not found:
        return []
    only_a, only_b, rows = map(round, found)
    mid, test = verdict.test_key == "mcnemar_mid_p", row_tests.mcnemar(only_a, only_b)
    if not same(test.mid_p if mid else test.exact_p, verdict.p_value):
        return []
    state = "right" if a.metric.higher_is_better else "wrong"
    counted = Step(
        f"Of the {rows:,} rows that count, only {verdict.a} is {state} on {only_a:,}, and only "
        f"{verdict.b} on {only_b:,}. The rest say nothing about which is better."
    )
    return [counted, *formulas.mcnemar_steps(only_a, only_b, mid=mid)]


def _proportions(a: Measure, b: Measure) -> tuple[int, int, int, int] | None:
    of_a, of_b = (getattr(each, "proportion", None) for each in (a, b))
    return (*map(round, of_a), *map(round, of_b)) if of_a and of_b else None


def _two_proportions(verdict: Verdict, a: Measure, b: Measure) -> list[Step]:
    counts = _proportions(a, b)
    if counts and not isnan(verdict.result.statistic):
        matches = same(row_tests.pooled_z(*counts).p_value, verdict.p_value)
        return list(formulas.two_proportion_steps(*counts)) if matches else []
    matches = counts is not None and same(row_tests.fisher_p_value(*counts), verdict.p_value)
    return [formulas.fisher_step(*counts)] if counts and matches else []


def _five_by_two(verdict: Verdict, a: Measure, b: Measure) -> list[Step]:
    gaps = a.fold_scores - b.fold_scores
    f, t = score_tests.five_by_two_f(gaps), score_tests.five_by_two_t(gaps)
    variance = num(t.standard_error**2)
    within = Step(
        "Each of the five repeats has two gaps. Take the variance of each pair, and their mean.",
        f"s^2 = {variance}",
    )
    if verdict.test_key == "five_by_two_f" and same(f.p_value, verdict.p_value):
        text = (
            "Divide the mean of the ten squared gaps by that. The p-value is the share of the F "
            "curve (10 and 5 degrees of freedom) beyond the result."
        )
        ratio = f"F = {frac(np.mean(gaps**2), variance)} = {num(f.statistic)}"
        return [within, Step(text, f"{ratio}{AND}p {p_is(f.p_value)}")]
    if same(t.p_value, verdict.p_value):
        text = (
            "Divide the very first gap by its root. The p-value is the share of Student's t curve "
            "(5 degrees of freedom) that lies further from zero."
        )
        ratio = f"t = {frac(t.estimate, root(variance))} = {num(t.statistic)}"
        return [within, Step(text, f"{ratio}{AND}p {p_is(t.p_value)}")]
    return []


def _tallied(verdict: Verdict, a: Measure, b: Measure) -> list[Step]:
    gaps = fold_gaps(a, b)
    if verdict.test_key == "wilcoxon":
        matches = same(score_tests.wilcoxon(gaps).p_value, verdict.p_value)
        return [formulas.wilcoxon_step(gaps)] * matches
    matches = same(score_tests.sign_test(gaps).p_value, verdict.p_value)
    return [formulas.sign_step(gaps, block_unit(a))] * matches


_OWN_STEPS = {
    "mcnemar": _mcnemar,
    "mcnemar_mid_p": _mcnemar,
    "two_proportions": _two_proportions,
    "fisher": _two_proportions,
    "five_by_two_f": _five_by_two,
    "five_by_two_t": _five_by_two,
    "wilcoxon": _tallied,
    "sign": _tallied,
}


def _row_source(verdict: Verdict, a: Measure, b: Measure) -> str:
    if "two intervals" in verdict.test:
        return "the widths of the two scores' own intervals"
    if isinstance(a, RankMeasure):
        return "how each of the two ranks each row"
    once = a.held.evaluation.design == "single" and not a.held.blocks
    if isinstance(a, CountMeasure) and once and not a.disagreements(b):  # type: ignore[arg-type]
        return "redrawing the rows many times and scoring both on each draw"
    return "how much each row moves the gap"


def _error_steps(verdict: Verdict, a: Measure, b: Measure) -> list[Step]:
    error, blocks, source = verdict.result.standard_error, a.held.blocks, _row_source(verdict, a, b)
    if dependence(a.held.evaluation) > 1 and "two intervals" not in verdict.test:
        source += ", allowing for shared training rows"
    if blocks and blocks.count > 1 and a.held.learner.only_split is None:
        unit, gaps = block_unit(a), a.spread - b.spread
        for values in (a.fold_scores - b.fold_scores, gaps):
            if step := block_step(values, blocks, error, "the gap", unit):
                return [step]
        least = block_error(gaps, blocks)[0]
        if 0 < least < error and (step := block_step(gaps, blocks, least, "the gap", unit)):
            text = (
                f"The {unit}s cannot make the result surer than the rows allow. A second standard "
                f"error comes from {source}. It is the larger, so it is used."
            )
            return [step, Step(text, f"SE = {num(error)}")]
    text = f"The standard error is how far chance typically moves the gap. It comes from {source}."
    widened = " It is widened, since one class has few rows." * ("widened for" in verdict.test)
    return [Step(text + widened, f"SE = {num(error)}")]


def p_value_steps(verdict: Verdict, a: Measure, b: Measure, confidence: float) -> list[Step]:
    if verdict.test_key in _OWN_STEPS and (steps := _OWN_STEPS[verdict.test_key](verdict, a, b)):
        return steps
    found = verdict.result
    for dips in (0.0, a.dip - b.dip):
        gap = round(found.estimate + dips, 12)
        again = intervals.studentized(gap, found.standard_error, found.df, confidence)
        if same(again.statistic, found.statistic) and same(again.p_value, found.p_value):
            steps = _error_steps(verdict, a, b)
            if dips:
                text = (
                    "Resampling can push mere guessing below an AUC of 0.5, so the part of the gap "
                    "that lies below 0.5 is not tested."
                )
                steps.append(Step(text, f"{num(found.estimate)} + {term(dips)} = {num(gap)}"))
            return [*steps, formulas.studentized_step(again)]
    if verdict.test == "Sign test" and a.held.blocks:
        wins, unit = a.held.blocks.count * bool(round(found.estimate, 12)), block_unit(a)
        if same(row_tests.sign_p_value(wins, 0), found.p_value):
            text = (
                f"The gap is constant from {unit} to {unit}, so a t-test has nothing to divide by. "
                "The sign test asks instead how often a fair coin splits them so unevenly."
            )
            return [Step(text, formulas.coin_formula(wins, 0))]
    return [Step(verdict.evidence, f"p {p_is(found.p_value)}")]


def interval_step(verdict: Verdict, confidence: float, *, error_shown: bool) -> Step:
    if verdict.low is None or verdict.high is None:
        return Step("The gap never varies, so it has no interval.")
    found, shown = verdict.result, Interval(verdict.low, verdict.high)
    again = intervals.studentized(found.estimate, found.standard_error, found.df, confidence)
    if error_shown and same_interval(Interval(again.low, again.high), shown):
        return formulas.reach_step(found.estimate, found.standard_error, found.df, confidence)
    if verdict.test_key.startswith("mcnemar"):
        how = "is Tango's: every true gap that such a count of disagreements would not rule out"
    elif verdict.test_key in ("two_proportions", "fisher"):
        how = "is Newcombe's, which joins the Wilson intervals of the two shares"
    elif "two intervals" in verdict.test:
        how = "joins the two scores' own intervals"
    elif error_shown:
        how = "is built on the standard error, with the allowances above, within what is possible"
    else:
        how = "does not come from this test, but from the gap's standard error"
    level = wording.level(confidence)
    return Step(f"The {level} interval of the gap {how}.", span(shown, percent=False))


def closing_steps(
    verdict: Verdict, family: Sequence[Verdict], question: Question
) -> Iterator[Step]:
    assert verdict.p_value is not None and verdict.p_adjusted is not None
    p, adjusted = verdict.p_value, verdict.p_adjusted
    p_values = [each.p_value for each in family if each.p_value is not None]
    if len(p_values) > 1 and question.adjust != "none":
        pairs, smaller = len(p_values), sum(each < p for each in p_values)
        text = (
            f"Among {pairs} pairs, one could pass by luck, so {ADJUSTMENTS[question.adjust][0]}'s "
            f"adjustment raises each p-value. From the smallest up, this is number {smaller + 1}."
        )
        factors = {"holm": pairs - smaller, "bonferroni": pairs, "bh": pairs / (smaller + 1)}
        factor = factors.get(question.adjust, 0)
        if p > 1e-12 and same(factor * p, adjusted):
            product = rf"= {num(factor)} \times {num(p)} "
        else:
            product, text = "", f"{text} The results are kept in order, and at most 1."
        yield Step(text, rf"p_\text{{adjusted}} {product}{p_is(adjusted)}")
    if verdict.outcome == "equivalent" and question.margin:
        ends = (-question.margin, verdict.low or 0, verdict.high or 0, question.margin)
        text = "The whole interval lies inside your margin, so the two are practically equivalent."
        yield Step(text, " < ".join(map(num, ends)))
    elif (verdict.winner is not None) == (adjusted < 1 - question.confidence):
        yield formulas.decision_step(adjusted, question.confidence)
    else:
        yield Step(verdict.evidence)
