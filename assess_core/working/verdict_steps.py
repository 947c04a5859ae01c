"""Writing out the calculations behind a verdict."""

from collections.abc import Callable, Iterable, Iterator
from math import isclose, isnan

from assess_core.findings import wording
from assess_core.stats.metric_kinds import Metric
from assess_core.stats.results import Interval, TestResult
from assess_core.working import formulas
from assess_core.working.steps import AND, Step, frac, num, p_is, root, span, term


def _gap(
    metric: Metric, subject: str, names: tuple[str, str], a: float, b: float, gap: float
) -> Step:
    text = f"The gap is the {subject} of {names[0]} minus that of {names[1]}."
    if metric.best_at is not None:
        text += f" Each is taken as its distance from {metric.best_at:g}."
    if metric.percent:
        text += f" It comes to {wording.gap(metric, gap)}; the formulas write it as a share of 1."
    if not isclose(a - b, gap, abs_tol=1e-9):
        return Step(f"{text} Here it is the mean of the gaps in the splits.", f"d = {num(gap)}")
    return Step(text, f"d = {num(a, 5)} - {term(b, 5)} = {num(gap)}")


def _log_gap(a: float, b: float) -> Step:
    text = "A ratio is skewed, so the test takes the gap of the logarithms, with half a row added."
    return Step(text, f"{num(a, 5)} - {term(b, 5)} = {num(a - b)}")


def _disagreements(
    metric: Metric, names: tuple[str, str], rows: int, only_a: int, only_b: int
) -> Step:
    state = "right" if metric.higher_is_better else "wrong"
    return Step(
        f"Of the {rows:,} rows that count, only {names[0]} is {state} on {only_a:,}, and only "
        f"{names[1]} on {only_b:,}. The rest say nothing about which is better."
    )


def _five_by_two(found: TestResult, combined: bool) -> Iterator[Step]:
    variance = found.standard_error**2
    text = "Each of the five repeats has two gaps. Take the variance of each pair, and their mean."
    yield Step(text, f"s^2 = {num(variance)}")
    if combined:
        ratio = f"F = {frac(found.statistic * variance, variance)}"
        text = (
            "Divide the mean of the ten squared gaps by that. The p-value is the share of the F "
            "curve (10 and 5 degrees of freedom) beyond the result."
        )
    else:
        ratio = f"t = {frac(found.estimate, root(num(variance)))}"
        text = (
            "Divide the very first gap by its root. The p-value is the share of Student's t curve "
            "(5 degrees of freedom) that lies further from zero."
        )
    yield Step(text, f"{ratio} = {num(found.statistic)}{AND}p {p_is(found.p_value)}")


def _mirror(metric: Metric, mirrored: bool) -> Step:
    return Step(
        f"To be nearer {metric.ideal:g}, one score must differ both from the other and from its "
        f"mirror image on the far side of {metric.ideal:g}. Both are tested, and the weaker test "
        f"decides: here, that against the {'mirror image' if mirrored else 'score itself'}."
    )


def _choice_error(error: float, p: float) -> Step:
    return Step(
        "Other rows would have chosen other cut-offs. Choosing them again on many redrawn samples "
        "moves the gap by this much, and its square is added to the variance.",
        rf"SE_\text{{choice}} = {num(error)}{AND}p {p_is(p)}",
    )


def _row_error(error: float, source: str) -> Step:
    text = f"The standard error is how far chance typically moves the gap. It comes from {source}."
    return Step(text, f"SE = {num(error)}")


def _summed_error(variance: float, unseen: float) -> Step:
    text = "The standard error is the root of the variance."
    if unseen:
        text += (
            " One row is added on which the two differ, since such rows can be too rare to show."
        )
    inside = num(variance) + f" + {num(unseen)}" * (unseen > 0)
    return Step(text, f"SE = {root(inside)} = {num((variance + unseen) ** 0.5)}")


def _row_floor(error: float, source: str, unit: str) -> Step:
    return Step(
        f"The {unit}s cannot make the result surer than the rows allow. A second standard error "
        f"comes from {source}. It is the larger, so it is used.",
        f"SE = {num(error)}",
    )


def _below_chance(gap: float, below: float) -> Step:
    return Step(
        "Resampling can push mere guessing below an AUC of 0.5, so the part of the gap that lies "
        "below 0.5 is not tested.",
        f"{num(gap)} + {term(below)} = {num(gap + below)}",
    )


def _constant_gap(wins: int, unit: str) -> Step:
    return Step(
        f"The gap is constant from {unit} to {unit}, so a t-test has nothing to divide by. The "
        "sign test asks instead how often a fair coin splits them so unevenly.",
        formulas.coin_formula(wins, 0),
    )


def _gap_interval(how: str, found: Interval) -> Step:
    if isnan(found.width):
        return Step("The gap never varies, so it has no interval.")
    return Step(f"The interval of the gap {how}.", span(found, percent=False))


def _adjustment(name: str, pairs: int, p: float, adjusted: float) -> Step:
    text = (
        f"Among {pairs} pairs, one could pass by luck, so {name}'s adjustment multiplies each "
        f"p-value by up to {pairs}. The results are kept in order, and at most 1."
    )
    product = rf"= {num(adjusted / p)} \times {num(p)} " if p > 1e-12 and adjusted < 1 else ""
    return Step(text, rf"p_\text{{adjusted}} {product}{p_is(adjusted)}")


def _adjusted_interval(pairs: int, found: Interval) -> Step:
    allowing = f"allows for the {pairs} pairs, and " * (pairs > 1)
    text = f"The verdict's interval {allowing}leaves out zero exactly when the test decides."
    return Step(text, span(found, percent=False))


def _equivalence(margin: float, found: Interval) -> Step:
    text = "The whole interval lies inside your margin, so the two are practically equivalent."
    return Step(text, " < ".join(map(num, (-margin, found.low, found.high, margin))))


WRITERS: dict[str, Callable[..., Step | Iterable[Step]]] = {
    "gap": _gap,
    "log gap": _log_gap,
    "disagreements": _disagreements,
    "mcnemar": formulas.mcnemar_steps,
    "pooled z": formulas.two_proportion_steps,
    "fisher": formulas.fisher_step,
    "5x2": _five_by_two,
    "wilcoxon": formulas.wilcoxon_step,
    "sign test": formulas.sign_step,
    "mirror": _mirror,
    "choice error": _choice_error,
    "row error": _row_error,
    "summed error": _summed_error,
    "row floor": _row_floor,
    "below chance": _below_chance,
    "constant gap": _constant_gap,
    "t test": formulas.studentized_step,
    "no test": lambda reason: Step(reason, "p = 1"),
    "gap interval": _gap_interval,
    "adjustment": _adjustment,
    "adjusted interval": _adjusted_interval,
    "equivalence": _equivalence,
    "decision": formulas.decision_step,
    "no decision": lambda reason: Step(reason),
}
