"""Answers for numbers copied from a paper or an exercise."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import filterfalse
from math import ceil

import numpy as np
import pandas as pd

from assess_core.data.parameters import split_numbers
from assess_core.errors import AssessError
from assess_core.experiment.design import DESIGNS, Design
from assess_core.findings import wording
from assess_core.findings.calculations import ProportionInterval
from assess_core.findings.inference.split_tests import t_of_gaps
from assess_core.lessons import textbook
from assess_core.lessons.accuracy import NAME, WORDS, Cells
from assess_core.lessons.binomial import METHODS
from assess_core.lessons.two_rules import SameSample, SeparateSamples
from assess_core.stats import intervals
from assess_core.stats.metrics import METRICS
from assess_core.stats.results import Floats
from assess_core.working.formulas import steps_of
from assess_core.working.steps import Step, Working, frac, num

MOST_SCORES = 1000
DESIGN_NAMES = {
    "kfold": "Folds of cross-validation",
    "resampled": "Repeated hold-outs",
    "samples": "Separate samples",
}


@dataclass(frozen=True, eq=False)
class CalculatorAnswer:
    answer: str
    working: Working
    table: pd.DataFrame
    methods: Sequence[textbook.Method] = ()  # of a test, whose working only leads up to them


def _tested(
    answer: str, methods: Sequence[textbook.Method], lesson: str, *steps: Step
) -> CalculatorAnswer:
    return CalculatorAnswer(answer, Working(steps, lesson), textbook.table(methods), methods)


def error_interval(errors: int, rows: int, confidence: float = 0.95) -> CalculatorAnswer:
    if errors > rows:
        raise AssessError(
            f"There cannot be {errors:,} errors in {wording.counted(rows, 'row')}. Check both "
            "numbers."
        )
    found = {key: ProportionInterval(key, errors, rows, confidence) for key in METHODS}
    ranges = {
        key: wording.score_range(METRICS["error"], each.interval.low, each.interval.high)
        for key, each in found.items()
    }
    few = intervals.binomial_variance(errors, rows) < intervals.NORMAL_RULE
    remarks = [
        "Too few errors or successes to trust it" if few else "The textbook shortcut",
        "Recommended",
        "Never covers less than it claims",
    ]
    steps = [
        textbook.error_rate_step(errors, rows),
        textbook.normal_rule_step(errors, rows),
        *steps_of(*found.values()),
    ]
    return CalculatorAnswer(
        f"The sample error is {wording.percent(errors / rows)}. With {wording.level(confidence)} "
        f"confidence, the true error lies from {ranges['wilson']}.",
        Working.of(steps, "learn_binomial"),
        pd.DataFrame({"Method": METHODS.values(), "Interval": ranges.values(), "Note": remarks}),
    )


def four_counts(cells: Cells, beta: float = 1.0, confidence: float = 0.95) -> CalculatorAnswer:
    findings = cells.findings(beta, confidence)
    scores = {metric: findings.score(NAME, metric.key) for metric in findings.metrics}
    table = pd.DataFrame(
        {
            "Metric": [metric.title for metric in scores],
            "Score": [wording.score(metric, score.value) for metric, score in scores.items()],
            "Interval": [wording.score_range(m, s.low, s.high) for m, s in scores.items()],
            "Interval by": [score.note or score.method for score in scores.values()],
        }
    )
    steps = cells.steps_to((metric.key for metric in scores), beta)
    return CalculatorAnswer(
        cells.answer(WORDS["classes"]), Working.of(steps, "learn_accuracy"), table
    )


def same_sample(
    only_first: int, only_second: int, rows: int, confidence: float = 0.95
) -> CalculatorAnswer:
    sample = SameSample(only_first, only_second, 0, rows, confidence)
    return _tested(f"{sample.answer} {sample.gap}", sample.methods, "learn_two_rules")


def two_error_rates(
    first: tuple[int, int], second: tuple[int, int], confidence: float = 0.95
) -> CalculatorAnswer:
    samples = SeparateSamples(first, second, confidence)
    answer = samples.verdict.statement + samples.z_sentence
    return _tested(answer, samples.methods, "learn_two_rules")


def _is_score(word: str) -> bool:
    return bool(re.fullmatch(r"[+-]?(\d{1,12}(\.\d*)?|\.\d+)([eE][+-]?0?\d)?", word, re.ASCII))


def _is_plausible(word: str) -> bool:
    """No score runs into millions, so "910,940,890" is three of them."""
    return _is_score(word) and abs(float(word)) < 1e6


def read_scores(text: str, owner: str) -> Floats:
    try:
        words = split_numbers(re.sub(r"[%\[\]()]", " ", text), _is_plausible)
    except AssessError as error:
        raise AssessError(f"The scores of {owner}: {error}") from None
    if not 2 <= len(words) <= MOST_SCORES:
        raise AssessError(f"Give from 2 to {MOST_SCORES:,} scores for {owner}, not {len(words):,}.")
    for word in filterfalse(_is_score, words):
        raise AssessError(
            f"“{word[:30]}” among the scores of {owner} is not a number. Paste the numbers "
            "alone, separated by spaces or on lines of their own."
        )
    return np.array([float(word) for word in words])


def _paired(first: str, second: str) -> tuple[Floats, Floats]:
    a, b = read_scores(first, "A1"), read_scores(second, "A2")
    if len(a) != len(b):
        raise AssessError(
            f"A1 has {len(a):,} scores and A2 has {len(b):,}. Give one score for each split, in "
            "the same order for both."
        )
    if min(a.max(), b.max()) <= 1 and max(a.min(), b.min()) > 20:
        raise AssessError(
            "One list looks like shares and the other like percentages. Write both the same way."
        )
    return a, b


def _sharing(count: int, design: Design, repeats: int, test_share: float) -> tuple[int, float]:
    """How many of the scores are counted, and the ratio of validation to training rows.

    Without the rows it is unknown how much repeats add, so they are given no credit.
    """
    if not design.partition:
        return count, test_share / (1 - test_share) if design.overlapping else 0.0
    folds, over = divmod(count, repeats)
    if over or folds < 2:
        raise AssessError(
            f"{count:,} scores cannot be {repeats:,} repeats of two or more folds. Check the "
            "number of repeats."
        )
    return folds, 1 / (folds - 1)


def fold_scores(
    first: str,
    second: str,
    design: str = "kfold",
    *,
    repeats: int = 1,
    test_share: float = 0.3,
    confidence: float = 0.95,
) -> CalculatorAnswer:
    a, b = _paired(first, second)
    gaps, (counted, overlap) = a - b, _sharing(len(a), DESIGNS[design], repeats, test_share)
    gap, unit = float(gaps.mean()), "split" if overlap else "sample"
    methods = textbook.of_gaps(gaps, counted, overlap, unit, confidence)
    found, p = t_of_gaps(gaps, counted, overlap, unit, confidence).result, methods[0].p
    around = f"{wording.level(confidence)} interval {_plain(found.low)} to {_plain(found.high)}"
    around = around if found.standard_error > 0 else "it never varies"
    outcome = f"{'A1' if gap > 0 else 'A2'} scores higher" if p < 1 - confidence else "Undecided"
    return _tested(
        f"{outcome}: over {len(a):,} {unit}s A1 averages {_plain(a.mean())} and A2 "
        f"{_plain(b.mean())}, a gap of {_plain(gap)} ({around}; {wording.p_value(p)}).",
        methods,
        "learn_two_algorithms",
        textbook.mean_gap_step(gaps, "score", unit),
    )


def _plain(value: float) -> str:
    digits = np.format_float_positional(round(value, 12) + 0.0, 4, fractional=False, trim="-")
    return digits.replace("-", "−")


def rows_needed(error: float, margin: float, confidence: float = 0.95) -> CalculatorAnswer:
    """The test size at which the interval reaches no further than `margin` to each side."""
    z = intervals.z_value(confidence)
    # The true rate that is hardest to rule out lies one margin away, on the side of one half.
    far = error + margin if error < 0.5 else error - margin

    def size(p: float, text: str) -> tuple[int, Step]:
        exact = z * z * p * (1 - p) / margin**2
        top = rf"{num(z, 6)}^2 \times {num(p)} \times {num(1 - p)}"
        formula = (
            rf"n = \frac{{z^2\, p(1-p)}}{{m^2}} = {frac(top, f'{num(margin)}^2')} = {num(exact)}"
        )
        return max(ceil(exact), 1), Step(text, formula)

    sizes = {
        "Normal interval, as in textbooks": size(
            error, "Set the normal interval's reach to the margin m, solve for n, and round up."
        ),
        "Wilson's interval, which Assess reports": size(
            far,
            "Wilson's interval reaches further on the side of 50%, so put that end in place of p.",
        ),
        "Whatever the error turns out to be": size(0.5, "An error of 50% needs the most rows."),
    }
    counts = [count for count, _ in sizes.values()]
    return CalculatorAnswer(
        f"To estimate an error near {wording.percent(error)} to within "
        f"{wording.gap(METRICS['error'], margin)} with {wording.level(confidence)} confidence, "
        f"test on {wording.counted(counts[1], 'row')}. The textbook formula asks for "
        f"{counts[0]:,}.",
        Working.of((step for _, step in sizes.values()), "learn_binomial"),
        pd.DataFrame({"For": list(sizes), "Test rows": [f"{count:,}" for count in counts]}),
    )
