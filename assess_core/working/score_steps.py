"""Writing out the calculations behind a score and its interval."""

from collections.abc import Callable, Iterable, Iterator
from math import log

from assess_core.findings import wording
from assess_core.stats import intervals
from assess_core.stats.contingency import Counts
from assess_core.stats.metric_kinds import LossMetric, Metric, RankMetric
from assess_core.stats.repeats import NOISY_WEIGHT, VarianceParts
from assess_core.stats.results import Interval
from assess_core.working import formulas
from assess_core.working.count_formulas import count_steps, result_of
from assess_core.working.steps import AND, Step, frac, mean_of, num, pct, span


def _repeats(predictions: int, rows: int) -> Step:
    return Step(
        f"The {predictions:,} held-out predictions of all the splits are counted together. "
        f"They come from {rows:,} different rows."
    )


def _cells(counts: Counts, positive: str) -> Step:
    return Step(
        f"With “{positive}” as the positive class, count those found (tp), the false alarms (fp), "
        "the misses (fn) and those rightly left alone (tn)."
        + (
            " An answer that is no class is an error: it joins fn in recall and fp in specificity, "
            "and is left out where the share is of the rows that were given a class."
        )
        * bool(counts.no_class.any()),
        AND.join(f"{cell} = {num(getattr(counts, cell)[0])}" for cell in ("tp", "fp", "fn", "tn")),
    )


def _mean_loss(metric: LossMetric, total: float, rows: int) -> Step:
    return Step(
        f"Each row's loss is {metric.row_loss}. Add them up, and take the mean.",
        result_of(metric, total / rows, 1, frac(num(total, 6), rows)),
    )


def _class_mean(metric: Metric, value: float, parts: list[float]) -> Step:
    text = f"{metric.help} Each class is the positive one in turn, and the mean is taken."
    return Step(text, result_of(metric, value, 1, mean_of(parts)))


def _split_mean(metric: Metric, value: float, parts: list[float]) -> Step:
    text = f"{metric.help} It is found in each of the {len(parts):,} splits, and averaged."
    return Step(text, result_of(metric, value, 1, mean_of(parts)))


def _ranking(metric: RankMetric, value: float, positives: int, negatives: int) -> Step:
    if not metric.pairwise:
        return Step(
            f"Go down the rows from the highest score. At each of the {positives:,} positive ones, "
            "note the precision so far. Add those up, and take the mean.",
            result_of(metric, value, 1, frac(value * positives, positives)),
        )
    pairs = rf"{num(positives)} \times {num(negatives)}"
    return Step(
        f"Pair each of the {positives:,} positive predictions with each of the {negatives:,} "
        "negative ones, and count the pairs in which the positive one has the higher score. "
        "A tie counts one half.",
        result_of(metric, value, 1, frac(value * positives * negatives, pairs)),
    )


def _independent_rows(size: int, rows: float) -> Step:
    return Step(
        "Rows whose models share training data, or that come in related groups, are worth "
        "fewer independent ones. The counts below are scaled to that number.",
        f"n = {frac(size, size / rows)} = {num(rows)}",
    )


def _group_error(error: float, groups: int, df: float) -> Step:
    return Step(
        f"Leave out each of the {groups:,} groups in turn, and add up the squares of how far the "
        f"score moves. That gives the standard error. Going by their sizes, the groups give "
        f"{df:,.1f} degrees of freedom.",
        f"SE = {num(error)}",
    )


def _variance_parts(parts: VarianceParts, what: str, related: bool) -> Iterator[Step]:
    unit = "group" if related else "row"
    yield Step(
        f"Find how far each {unit} moves the {what}, on average over the splits that validate it. "
        "Where classes are predicted, add how far it moves it by making its own class commoner. "
        f"The spread of that over the {unit}s gives a variance R.",
        f"R = {num(parts.rows)}",
    )
    yield Step(
        "Rows also train the models. T is above zero if a split does worse than usual when it "
        f"cannot train on the rows that raise the {what}, so that their luck counts twice. M is "
        "how much more the models differ from split to split than chance explains.",
        f"T = {num(parts.training)}{AND}M = {num(parts.models)}",
    )
    summed = rf"{parts.row_factor:g} R + {NOISY_WEIGHT:g} T + M"
    yield Step(
        "Add them up, with weights that kept the promised confidence in simulations. The variance "
        "is never less than R.",
        rf"V = \max({summed},\ R) = {num(parts.total)}",
    )


def _worth(size: int, discount: float) -> Step:
    return Step(
        f"Against the variance that {size:,} independent rows would give, that makes the rows "
        "worth this many. The counts below are scaled to that number.",
        f"n = {frac(size, discount)} = {num(size / discount)}",
    )


def _f_by_wilson(count: float, n: float, confidence: float, found: Interval) -> Iterator[Step]:
    text = "F1 rises with J = tp / (tp + fp + fn), which is a plain share of rows."
    yield Step(text, f"J = {frac(count, n)} = {pct(count / n)}")
    yield formulas.wilson_step(count, n, confidence)
    yield Step("Turn both ends back into F1.", rf"F_1 = \frac{{2J}}{{1 + J}} = {span(found)}")


def _logit(value: float, error: float, confidence: float, found: Interval) -> Step:
    z = intervals.z_value(confidence)
    centre, half = log(value / (1 - value)), z * error / (value * (1 - value))
    width = frac(rf"{num(z)} \times {num(error)}", rf"{num(value)} \times {num(1 - value)}")
    ends = Interval(centre - half, centre + half)
    return Step(
        "The standard error comes from how much each row moves the score, as in DeLong's method. "
        "The interval is made on the log-odds L, so that it stays between 0 and 1, and then "
        "turned back.",
        rf"L = \ln{frac(value, 1 - value)} \pm {width} = {span(ends, False)}{AND}"
        rf"{frac('1', '1 + e^{-L}')} = {span(found, False)}",
    )


def _bootstrap(metric: Metric, confidence: float, found: Interval) -> Step:
    return Step(
        "The bootstrap redraws the rows many times, scores each draw, and keeps the middle "
        f"{wording.level(confidence)} of those scores.",
        span(found, metric.percent),
    )


def _adjusted_normal(z: float, found: Interval) -> Step:
    return Step(
        "A few imaginary rows, of no loss and of the worst, are added, since rare large losses may "
        f"not have shown. The interval is the mean loss, give or take {z:.2f} standard errors.",
        span(found, False),
    )


def _widened(metric: Metric, to: str, found: Interval) -> Step:
    text = f"With few rows that can be too narrow, so it is widened to a {to} interval."
    return Step(text, span(found, metric.percent))


def _log_ratio(value: float, error: float) -> Step:
    return Step(
        "A ratio is skewed, so its interval is made for its logarithm L. The standard error comes "
        "from the counts of the two shares, with half a row added if a cell is empty.",
        f"L = {num(value)}{AND}SE = {num(error)}",
    )


def _from_logarithm(metric: Metric, found: Interval) -> Step:
    then = ", and those by Bayes' rule into shares" * metric.percent
    return Step(
        f"Turn both ends back from logarithms into ratios{then}.", span(found, metric.percent)
    )


def _bayes(
    metric: Metric, value: float, rates: list[float], prior: float, prevalence: float
) -> Step:
    right, wrong = (
        rf"{num(a)} \times {num(b)}" for a, b in zip((prior, 1 - prior), rates, strict=True)
    )
    return Step(
        f"{metric.help} Where {wording.level(prevalence)} are positive, Bayes' rule weighs how "
        "often each kind of row gets that answer by how common that kind is.",
        result_of(metric, value, 1, frac(right, f"{right} + {wrong}")),
    )


def _recalibration(metric: Metric, value: float, rows: int) -> Step:
    return Step(
        f"A logistic regression of the true class on the log-odds of the {rows:,} probabilities "
        f"gives this coefficient, with its standard error. {metric.help}",
        result_of(metric, value),
    )


def _outer_ends(metric: Metric, below_chance: float, found: Interval) -> Step:
    text = "On each side the outer end is kept, within what is possible."
    if below_chance:
        text += (
            " Resampling can push mere guessing below 0.5, so the upper end is raised by "
            f"{below_chance:.3g}, as if the AUC were 0.5."
        )
    return Step(text, span(found, metric.percent))


WRITERS: dict[str, Callable[..., Step | Iterable[Step]]] = {
    "repeats": _repeats,
    "cells": _cells,
    "count metric": count_steps,
    "mean loss": _mean_loss,
    "class mean": _class_mean,
    "split mean": _split_mean,
    "ranking": _ranking,
    "bayes": _bayes,
    "recalibration": _recalibration,
    "independent rows": _independent_rows,
    "variance parts": _variance_parts,
    "group error": _group_error,
    "worth": _worth,
    **formulas.PROPORTION_STEPS,
    "f by wilson": _f_by_wilson,
    "logit": _logit,
    "bootstrap": _bootstrap,
    "adjusted normal": _adjusted_normal,
    "widened": _widened,
    "log ratio": _log_ratio,
    "from logarithm": _from_logarithm,
    "block error": formulas.standard_error_step,
    "t interval": formulas.t_interval_step,
    "outer ends": _outer_ends,
}
