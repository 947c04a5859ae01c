"""How a real score and its interval came about.

A formula is shown only after its result has been held against the score itself.
"""

from collections.abc import Iterator
from itertools import product
from math import log, sqrt

import numpy as np

from assess_core.findings import wording
from assess_core.findings.held import Blocks
from assess_core.findings.measures import CountMeasure, LossMeasure, Measure, RankMeasure
from assess_core.findings.question import Question
from assess_core.findings.scores import Score, block_error, independent_rows
from assess_core.lessons import formulas
from assess_core.lessons.count_formulas import count_steps, result_of
from assess_core.lessons.steps import (
    AND,
    Step,
    frac,
    mean_of,
    num,
    pct,
    same,
    same_interval,
    span,
)
from assess_core.stats import intervals, roc
from assess_core.stats.results import Floats, Interval
from assess_core.stats.score_tests import sample_variance

_ROW_LOSSES = {
    "brier": "Each row's loss is the squared error of its probabilities.",
    "log_loss": "Each row's loss is minus the natural logarithm of the probability given to its "
    "true class.",
    "cost": "Each row's loss is the cost of its kind of error, or nothing if it is right.",
}
_ROW_METHODS = {
    "bootstrap": "The bootstrap redraws the rows many times, scores each draw, and keeps the "
    "middle {level} of those scores.",
    "adjusted normal": "A few imaginary rows, of no loss and of the worst, are added, since rare "
    "large losses may not have shown. The interval is then the mean loss, give or take {z} "
    "standard errors.",
}


def _counted(measure: CountMeasure) -> Iterator[Step]:
    held, counts = measure.held, measure.held.counts
    if len(held.truth) > held.sample_size:
        yield Step(
            f"The {len(held.truth):,} held-out predictions of all the splits are counted together. "
            f"They come from {held.sample_size:,} different rows."
        )
    if measure.metric.per_class and isinstance(measure.focus, int):
        cells = {"tp": counts.tp, "fp": counts.fp, "fn": counts.fn, "tn": counts.tn}
        yield Step(
            f"With “{held.evaluation.classes[measure.focus]}” as the positive class, count those "
            "found (tp), the false alarms (fp), the misses (fn) and those rightly left alone (tn).",
            AND.join(f"{name} = {num(cell[measure.focus])}" for name, cell in cells.items()),
        )
    yield from count_steps(measure.metric, counts, measure.focus, measure.beta)


def _ranked(measure: RankMeasure) -> Step:
    metric, value = measure.metric, measure.value
    each_class = " Each class is the positive one in turn, and the mean is taken."
    text = metric.help + each_class * (len(measure.ranked) > 1)
    if measure.area and same(measure.area.value, value):
        positives, negatives = measure.area.positives, measure.area.negatives
        pairs = rf"{num(positives)} \times {num(negatives)}"
        return Step(
            f"Pair each of the {positives:,} positive predictions with each of the {negatives:,} "
            "negative ones, and count the pairs in which the positive one has the higher score. "
            "A tie counts one half.",
            result_of(metric, value, 1, frac(value * positives * negatives, pairs)),
        )
    if metric.key == "auc" and same(measure.by_split.mean(), value):
        text += f" It is found in each of the {len(measure.by_split):,} splits, and averaged."
        return Step(text, result_of(metric, value, 1, mean_of(measure.by_split.tolist())))
    rankings = map(measure.held.ranking, measure.ranked)
    parts = [r.auc.value if metric.key == "auc" else r.sweep.average_precision for r in rankings]
    if not same(float(np.mean(parts)), value):
        return Step(text, result_of(metric, value))
    if len(parts) > 1:
        return Step(text, result_of(metric, value, 1, mean_of(parts)))
    positives = int(measure.held.ranking(measure.ranked[0]).positive.sum())
    return Step(
        f"Go down the rows from the highest score. At each of the {positives:,} positive ones, "
        "note the precision so far. Add those up, and take the mean.",
        result_of(metric, value, 1, frac(value * positives, positives)),
    )


def value_steps(measure: Measure) -> Iterator[Step]:
    metric = measure.metric
    if isinstance(measure, CountMeasure):
        yield from _counted(measure)
    elif isinstance(measure, RankMeasure):
        yield _ranked(measure)
    elif isinstance(measure, LossMeasure):
        text = f"{_ROW_LOSSES.get(metric.key, metric.help)} Add them up, and take the mean."
        total = frac(num(measure.losses.sum(), 6), len(measure.losses))
        yield Step(text, result_of(metric, measure.value, 1, total))


def block_unit(measure: Measure) -> str:
    blocks, evaluation = measure.held.blocks, measure.held.evaluation
    if blocks is not None and blocks.of is not evaluation.split_of:
        return "group"
    return "sample" if evaluation.design == "samples" else "split"


def block_step(values: Floats, blocks: Blocks, error: float, what: str, unit: str) -> Step | None:
    """Where a standard error came from, if it came from the spread of these values."""
    variance = sample_variance(values)
    for overlap, allowance in product((blocks.test_to_train, 0.0), (1.0, blocks.allowance)):
        if same(sqrt((1 / blocks.count + overlap) * allowance * variance), error):
            return formulas.spread_step(values, blocks.count, overlap, what, unit, allowance)
    return None


def _f1_steps(measure: CountMeasure, rows: float, confidence: float) -> tuple[list[Step], Interval]:
    counts, scale = measure.held.counts.of_class(int(measure.focus)), rows / len(measure.held.truth)
    found, n = float(counts.tp[0] * scale), float((counts.actual + counts.fp)[0] * scale)
    inner = intervals.wilson_interval(found, n, confidence)
    ends = Interval(*(2 * end / (1 + end) for end in (inner.low, inner.high)))
    text = "F1 rises with J = tp / (tp + fp + fn), which is a plain share of rows."
    return [
        Step(text, f"J = {frac(found, n)} = {pct(found / n)}"),
        formulas.wilson_step(found, n, confidence),
        Step("Turn both ends back into F1.", rf"F_1 = \frac{{2J}}{{1 + J}} = {span(ends)}"),
    ], ends


def _logit_step(measure: RankMeasure, error: float, confidence: float, found: Interval) -> Step:
    value, z = measure.value, intervals.z_value(confidence)
    centre, half = log(value / (1 - value)), z * error / (value * (1 - value))
    reach = frac(rf"{num(z)} \times {num(error)}", rf"{num(value)} \times {num(1 - value)}")
    ends = Interval(centre - half, centre + half)
    return Step(
        "DeLong's standard error comes from how much the rows differ in the share of the other "
        "class that they are ordered with. The interval is made on the log-odds L, so that it "
        "stays between 0 and 1, and then turned back.",
        rf"L = \ln{frac(value, 1 - value)} \pm {reach} = {span(ends, False)}{AND}"
        rf"{frac('1', '1 + e^{-L}')} = {span(found, False)}",
    )


def _row_steps(measure: Measure, question: Question) -> tuple[list[Step], Interval]:
    rows, size, confidence = (
        independent_rows(measure),
        measure.held.sample_size,
        question.confidence,
    )
    found, name = measure.row_interval(confidence, rows, question.interval)
    steps = []
    if not same(rows, size):
        steps.append(
            Step(
                "Rows whose models share training data, or that come in related groups, are worth "
                "fewer independent ones. The counts below are scaled to that number.",
                f"n = {frac(size, size / rows)} = {num(rows)}",
            )
        )
    if isinstance(measure, CountMeasure) and measure.proportion:
        count, n = np.multiply(measure.proportion, rows / size).tolist()
        for key in (question.interval or "wilson", "wilson"):
            if same_interval(intervals.PROPORTION_INTERVALS[key](count, n, confidence), found):
                return [*steps, formulas.PROPORTION_STEPS[key](count, n, confidence)], found
    if isinstance(measure, CountMeasure) and name == "Wilson" and isinstance(measure.focus, int):
        by_share, ends = _f1_steps(measure, rows, confidence)
        if same_interval(ends, found):
            return [*steps, *by_share], found
    if isinstance(measure, RankMeasure) and measure.metric.key == "auc":
        variance = measure.variance * size / rows
        if same_interval(roc.logit_interval(measure.value, variance, confidence), found):
            return [*steps, _logit_step(measure, sqrt(variance), confidence, found)], found
    first, _, second = name.partition(" and ")
    text = _ROW_METHODS.get(first, "The interval comes from how much each row moves the score.")
    text = text.format(level=wording.level(confidence), z=f"{intervals.z_value(confidence):.2f}")
    if second:
        text += f" With few rows that can be too narrow, so it is widened to a {second} interval."
    found = found.clipped(measure.metric.lowest, measure.metric.highest)
    if np.isnan([found.low, found.high]).any():
        return [], found
    return [*steps, Step(text, span(found, measure.metric.percent))], found


def interval_steps(measure: Measure, question: Question, score: Score) -> Iterator[Step]:
    assert score.low is not None and score.high is not None
    metric, blocks, shown = measure.metric, measure.held.blocks, Interval(score.low, score.high)
    steps, found = _row_steps(measure, question)
    closing = ""
    error, df = block_error(measure.spread, blocks) if blocks else (0.0, 0)
    if blocks and error > 0:
        unit = block_unit(measure)
        own = unit != "group" and np.allclose(measure.by_split, measure.spread)
        what = "the score" if own else "the part that each plays in the score"
        half = intervals.t_value(question.confidence, df) * error
        found = found.joined(Interval(measure.value - half, measure.value + half))
        steps += [
            block_step(measure.spread, blocks, error, what, unit)
            or Step(f"The spread over the {unit}s gives the standard error.", f"SE = {num(error)}"),
            formulas.reach_step(measure.value, error, df, question.confidence, metric.percent),
        ]
        closing = (
            "Of the two intervals, the outer end is kept on each side, within what is possible."
        )
    if measure.dip:
        found = Interval(found.low, found.high + measure.dip)
        closing += (
            " Resampling can push mere guessing below 0.5, so the upper end is raised by "
            f"{measure.dip:.3g}, as if the AUC were 0.5."
        )
    if not same_interval(found.clipped(metric.lowest, metric.highest), shown):
        steps, closing = [], f"How the interval was made: {score.method}."
    yield from steps
    if closing:
        yield Step(closing.strip(), span(shown, metric.percent))
