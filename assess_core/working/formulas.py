"""Each kind of calculation as a sentence and a formula. The results are those that it recorded."""

from collections.abc import Mapping
from math import isinf, log, sqrt
from typing import assert_never

from assess_core.findings import calculations as calc
from assess_core.findings import wording
from assess_core.stats.dependence import NOISY_WEIGHT, VarianceParts
from assess_core.stats.intervals import t_value, z_value
from assess_core.stats.results import Interval, TestResult
from assess_core.stats.score_tests import Wilcoxon, sample_variance
from assess_core.working.steps import AND, Step, frac, num, p_is, root, span, term


def steps_of(*calculations: calc.Calculation) -> list[Step]:
    return [step for each in calculations for step in _steps(each)]


def _steps(done: calc.Calculation) -> list[Step]:
    match done:
        case calc.Figures(text, values, p_value):
            return [Step(text, _listed(values, p_value))]
        case calc.Limits(text, interval, percent):
            return [Step(text, span(interval, percent))]
        case calc.Subtraction(text, a, b, value):
            return [Step(text, f"d = {num(a, 5)} - {term(b, 5)} = {num(value)}")]
        case calc.Quotient(text, symbol, top, bottom, value, p_value):
            return [Step(text, _listed({f"{symbol} = {frac(top, bottom)}": value}, p_value))]
        case calc.ProportionInterval():
            return [_proportion_interval(done)]
        case calc.LogitInterval():
            return [_logit_interval(done)]
        case calc.TInterval():
            return [_t_interval(done)]
        case calc.MeanError():
            return [_mean_error(done)]
        case calc.SummedError():
            return [_summed_error(done)]
        case calc.PooledError():
            return _pooled_error(done)
        case VarianceParts():
            return [_total_variance(done)]
        case TestResult():
            return [_t_test(done)]
        case Wilcoxon():
            return [_wilcoxon(done)]
        case calc.CoinTosses():
            return [Step(done.text, _coin_tosses(done))]
        case calc.Adjustment():
            return [_adjustment(done)]
        case calc.Significance():
            return [_significance(done)]
    assert_never(done)


def _listed(values: Mapping[str, float], p_value: float | None) -> str:
    parts = [f"{symbol} = {num(value)}" for symbol, value in values.items()]
    if p_value is not None:
        parts.append(f"p {p_is(p_value)}")
    return AND.join(parts)


def _proportion_interval(done: calc.ProportionInterval) -> Step:
    count, n, z = done.successes, done.trials, z_value(done.confidence)
    if done.method == "normal":
        p = count / n
        half, inside = z * sqrt(p * (1 - p) / n), frac(rf"{num(p)} \times {num(1 - p)}", n)
        text = f"The normal interval reaches {z:.2f} standard errors to each side of the share."
        if half > min(p, 1 - p):
            text += " A share cannot pass 0% or 100%, so it is cut there."
        uncut = Interval(p - half, p + half)
        return Step(text, rf"{num(p)} \pm {num(z)} {root(inside)} = {span(uncut)}")
    if done.method == "wilson":
        spread = root(frac(rf"{num(count)} \times {num(n - count)}", n) + f" + {num(z)}^2/4")
        top = rf"{num(count)} + {num(z)}^2/2 \pm {num(z)} {spread}"
        return Step(
            f"Wilson's interval holds every true share that lies within {z:.2f} of its own "
            "standard errors of the one seen.",
            f"{frac(top, f'{num(n)} + {num(z)}^2')} = {span(done.interval)}",
        )
    tail = 50 * (1 - done.confidence)
    return Step(
        "The exact interval holds every true share under which the binomial distribution gives "
        f"a count this high, and one this low, a chance of at least {tail:.4g}%.",
        span(done.interval),
    )


def _logit_interval(done: calc.LogitInterval) -> Step:
    value, z = done.value, z_value(done.confidence)
    centre, half = log(value / (1 - value)), z * done.error / (value * (1 - value))
    width = frac(rf"{num(z)} \times {num(done.error)}", rf"{num(value)} \times {num(1 - value)}")
    ends = Interval(centre - half, centre + half)
    return Step(
        "The standard error comes from how much each row moves the score, as in DeLong's method. "
        "The interval is made on the log-odds L, so that it stays between 0 and 1, and then "
        "converted back.",
        rf"L = \ln{frac(value, 1 - value)} \pm {width} = {span(ends, False)}{AND}"
        rf"{frac('1', '1 + e^{-L}')} = {span(done.interval, False)}",
    )


def _curve(df: float) -> str:
    if isinf(df):
        return "the normal curve"
    degrees = f"{df:,.1f} degrees" if df % 1 else wording.counted(df, "degree")
    return f"Student's t curve ({degrees} of freedom)"


def _t_interval(done: calc.TInterval) -> Step:
    result, factor = done.result, t_value(done.confidence, done.result.df)
    return Step(
        f"The interval reaches {factor:,.2f} standard errors to each side, since that holds "
        f"{wording.level(done.confidence)} of {_curve(result.df)}.",
        rf"{num(result.estimate)} \pm {num(factor)} \times {num(result.standard_error)} "
        f"= {span(result.interval, done.percent)}",
    )


def _mean_error(done: calc.MeanError) -> Step:
    text = (
        f"Over the {wording.counted(len(done.values), done.unit)}, {done.what} has a standard "
        "deviation s, which gives the standard error: how far chance typically moves the mean."
    )
    factor, deviation = frac(1, done.counted), sqrt(sample_variance(done.values))
    if done.test_to_train:
        factor = rf"\left({factor} + {num(done.test_to_train)}\right)"
        text += (
            f" The {done.unit}s share training rows, so the ratio of validation to training rows, "
            f"{done.test_to_train:.3g}, is added."
        )
    if done.counted < len(done.values):
        text += f" Repeats bring no new rows, so only {done.counted:,} are counted."
    inside = rf"{factor} \times {term(deviation)}^2"
    return Step(text, f"s = {num(deviation)}{AND}SE = {root(inside)} = {num(done.error)}")


def _summed_error(done: calc.SummedError) -> Step:
    text, inside = "The standard error is the square root of the variance.", num(done.variance)
    if done.unseen:
        text += (
            " One row is added on which the two differ, since such rows can be too rare to show."
        )
        inside += f" + {num(done.unseen)}"
    return Step(text, f"SE = {root(inside)} = {num(done.error)}")


def _pooled_error(done: calc.PooledError) -> list[Step]:
    pooled = (done.count_a + done.count_b) / (done.n_a + done.n_b)
    share = frac(f"{num(done.count_a)} + {num(done.count_b)}", f"{num(done.n_a)} + {num(done.n_b)}")
    sizes = rf"\left({frac(1, done.n_a)} + {frac(1, done.n_b)}\right)"
    inside = rf"{num(pooled)} \times {num(1 - pooled)} {sizes}"
    return [
        Step(
            "If the two true shares were equal, both samples together would estimate it best.",
            rf"\hat p = {share} = {num(pooled)}",
        ),
        Step(
            "The standard error is how far chance alone typically moves the gap. Each sample adds "
            "its own variance.",
            f"SE = {root(inside)} = {num(done.error)}",
        ),
    ]


def _total_variance(parts: VarianceParts) -> Step:
    summed = rf"{parts.row_factor:g} R + {NOISY_WEIGHT:g} T + M"
    return Step(
        "Add them up, with weights that gave the stated confidence in simulations. The variance "
        "is never less than R.",
        rf"V = \max({summed},\ R) = {num(parts.total)}",
    )


def _t_test(result: TestResult) -> Step:
    letter = "z" if isinf(result.df) else "t"
    return Step(
        f"Count the gap in standard errors. The p-value is the share of {_curve(result.df)} that "
        "lies further from zero than that.",
        f"{letter} = {frac(result.estimate, result.standard_error)} = {num(result.statistic)}{AND}"
        rf"p = P(|{letter.upper()}| \ge {num(abs(result.statistic))}) {p_is(result.p_value)}",
    )


def _wilcoxon(result: Wilcoxon) -> Step:
    return Step(
        "Wilcoxon's test ranks the gaps by size, without the zeros, and adds up the ranks of each "
        "sign. The p-value is how often random signs give sums at least so far apart.",
        _listed({"W_+": result.w_plus, "W_-": result.w_minus}, result.p_value),
    )


def _coin_tosses(done: calc.CoinTosses) -> str:
    fewer, tosses = min(done.wins, done.losses), done.wins + done.losses
    tied = done.wins == done.losses
    if not tosses or (tied and not done.mid):
        return "p = 1"
    tails = rf"2 \sum_{{i=0}}^{{{fewer}}} \binom{{{tosses}}}{{i}} 0.5^{{{tosses}}}"
    if done.mid:
        seen = rf"\binom{{{tosses}}}{{{fewer}}} 0.5^{{{tosses}}}"
        tails = f"1 - 0.5 {seen}" if tied else f"{tails} - {seen}"
    return f"p = {tails} {p_is(done.p_value)}"


def _adjustment(done: calc.Adjustment) -> Step:
    p, adjusted = done.p_value, done.adjusted
    product = rf"= {num(adjusted / p)} \times {num(p)} " if p > 1e-12 and adjusted < 1 else ""
    return Step(
        f"Among {done.pairs} pairs, one could pass by chance, so {done.method}'s adjustment "
        f"multiplies each p-value by up to {done.pairs}. The results are kept in order, and at "
        "most 1.",
        rf"p_\text{{adjusted}} {product}{p_is(adjusted)}",
    )


def _significance(done: calc.Significance) -> Step:
    p, alpha = done.p_value, 1 - done.confidence
    text = f"At {wording.level(done.confidence)} confidence, p must be below {alpha:.3g}. "
    if p < alpha:
        text += "Chance alone would seldom give such a gap, so it counts as real."
    else:
        text += (
            "Chance alone could well give such a gap. That does not show that the two are equal."
        )
    sign = "<" if p < alpha else r"\ge"
    against = "" if p < 0.001 <= alpha + 1e-12 else f" {sign} {num(alpha)}"
    return Step(text, f"p {p_is(p)}{against}")
