"""The textbook intervals and tests as steps, from plain numbers. Results come from `stats`."""

from collections.abc import Iterator
from math import inf, isinf, isnan, sqrt

from assess_core.findings import wording
from assess_core.stats import intervals, row_tests, score_tests
from assess_core.stats.results import Floats, Interval, TestResult
from assess_core.working.steps import AND, Step, frac, num, p_is, pct, root, span, term


def normal_step(count: float, n: float, confidence: float) -> Step:
    p, z = count / n, intervals.z_value(confidence)
    half = z * sqrt(p * (1 - p) / n)
    inside = frac(rf"{num(p)} \times {num(1 - p)}", n)
    cut = " A share cannot pass 0% or 100%, so it is cut there." * (half > min(p, 1 - p))
    return Step(
        f"The normal interval reaches {z:.2f} standard errors to each side of the share.{cut}",
        rf"{num(p)} \pm {num(z)} {root(inside)} = {span(Interval(p - half, p + half))}",
    )


def wilson_step(count: float, n: float, confidence: float) -> Step:
    z = num(intervals.z_value(confidence))
    spread = root(frac(rf"{num(count)} \times {num(n - count)}", n) + f" + {z}^2/4")
    whole = frac(rf"{num(count)} + {z}^2/2 \pm {z} {spread}", f"{num(n)} + {z}^2")
    return Step(
        "Wilson's interval holds every true share that lies within "
        f"{intervals.z_value(confidence):.2f} of its own standard errors of the one seen.",
        f"{whole} = {span(intervals.wilson_interval(count, n, confidence))}",
    )


def exact_step(count: float, n: float, confidence: float) -> Step:
    return Step(
        "The exact interval holds every true share under which the binomial distribution gives "
        f"a count this high, and one this low, a chance of at least {50 * (1 - confidence):.4g}%.",
        span(intervals.exact_interval(count, n, confidence)),
    )


PROPORTION_STEPS = {"normal": normal_step, "wilson": wilson_step, "exact": exact_step}


def normal_rule_step(count: float, n: float) -> Step:
    variance, rule = intervals.binomial_variance(count, n), intervals.NORMAL_RULE
    verdict = "It is." if variance >= rule else "It is not, so do not trust the normal interval."
    return Step(
        f"The usual rule lets the normal curve stand in if np(1−p) is at least {rule}. {verdict}",
        rf"np(1-p) = {num(n)} \times {term(count / n)} \times {num(1 - count / n)} "
        f"= {num(variance)}",
    )


def coin_formula(wins: int, losses: int, *, mid: bool = False) -> str:
    fewer, tosses = min(wins, losses), wins + losses
    if (wins == losses and not mid) or not tosses:
        return "p = 1"
    found = row_tests.mcnemar(wins, losses)
    half = rf"\binom{{{tosses}}}{{{fewer}}} 0.5^{{{tosses}}}"
    both = rf"2 \sum_{{i=0}}^{{{fewer}}} \binom{{{tosses}}}{{i}} 0.5^{{{tosses}}}"
    if not mid:
        return f"p = {both} {p_is(found.exact_p)}"
    return f"p = {f'1 - 0.5 {half}' if wins == losses else f'{both} - {half}'} {p_is(found.mid_p)}"


def mcnemar_steps(only_a: int, only_b: int, *, mid: bool = False) -> Iterator[Step]:
    if not only_a + only_b:
        yield Step("They never disagree, so nothing speaks for either.", "p = 1")
        return
    yield Step(
        "If neither were better, each disagreement would be the toss of a fair coin. The p-value "
        f"is the chance that {wording.counted(only_a + only_b, 'toss', 'tosses')} would fall at "
        f"least as unevenly as {only_a:,} to {only_b:,}." + " That split itself counts half." * mid,
        coin_formula(only_a, only_b, mid=mid),
    )


def sign_step(gaps: Floats, unit: str) -> Step:
    tally = score_tests.sign_test(gaps)
    return Step(
        f"The gap is above zero in {wording.counted(tally.wins, unit)}, below in {tally.losses:,} "
        f"and zero in {tally.ties:,}. The sign test leaves out the ties, and asks how often a fair "
        "coin splits at least so unevenly.",
        coin_formula(tally.wins, tally.losses),
    )


def wilcoxon_step(gaps: Floats) -> Step:
    found = score_tests.wilcoxon(gaps)
    return Step(
        "Wilcoxon's test ranks the gaps by size, without the zeros, and adds up the ranks of each "
        "sign. The p-value is how often random signs give sums at least so far apart.",
        AND.join(
            [
                f"W_+ = {num(found.w_plus)}",
                f"W_- = {num(found.w_minus)}",
                f"p {p_is(found.p_value)}",
            ]
        ),
    )


def two_proportion_steps(count_a: int, n_a: int, count_b: int, n_b: int) -> Iterator[Step]:
    pooled, found = (
        (count_a + count_b) / (n_a + n_b),
        row_tests.pooled_z(count_a, n_a, count_b, n_b),
    )
    yield Step(
        "If the two true shares were equal, both samples together would estimate it best.",
        rf"\hat p = {frac(f'{num(count_a)} + {num(count_b)}', f'{num(n_a)} + {num(n_b)}')} "
        f"= {num(pooled)}",
    )
    sizes = rf"\left({frac(1, n_a)} + {frac(1, n_b)}\right)"
    inside = rf"{num(pooled)} \times {num(1 - pooled)} {sizes}"
    yield Step(
        "The standard error is how far chance alone typically moves the gap. Each sample adds its "
        "own noise.",
        f"SE = {root(inside)} = {num(found.standard_error)}",
    )
    if not isnan(found.p_value):
        yield studentized_step(found)


def fisher_step(count_a: int, n_a: int, count_b: int, n_b: int) -> Step:
    return Step(
        f"Fisher's test shares out the {wording.counted(count_a + count_b, 'counted row')} between "
        f"samples of {n_a:,} and {n_b:,} in every possible way, and adds up the chances of those "
        f"that are no likelier than {count_a:,} and {count_b:,}.",
        f"p {p_is(row_tests.fisher_p_value(count_a, n_a, count_b, n_b))}",
    )


def _curve(df: float) -> tuple[str, str]:
    if isinf(df):
        return "z", "the normal curve"
    degrees = f"{df:,.1f} degrees" if df % 1 else wording.counted(df, "degree")
    return "t", f"Student's t curve ({degrees} of freedom)"


def studentized_step(found: TestResult) -> Step:
    letter, curve = _curve(found.df)
    size = num(abs(found.statistic))
    return Step(
        f"Count the gap in standard errors. The p-value is the share of {curve} that lies further "
        "from zero than that.",
        f"{letter} = {frac(found.estimate, found.standard_error)} = {num(found.statistic)}{AND}"
        rf"p = P(|{letter.upper()}| \ge {size}) {p_is(found.p_value)}",
    )


def t_interval_step(
    centre: float, error: float, df: float = inf, confidence: float = 0.95, percent: bool = False
) -> Step:
    factor = intervals.t_value(confidence, df)
    found = Interval(centre - factor * error, centre + factor * error)
    return Step(
        f"The interval reaches {factor:,.2f} standard errors to each side, since that holds "
        f"{wording.level(confidence)} of {_curve(df)[1]}.",
        rf"{num(centre)} \pm {num(factor)} \times {num(error)} = {span(found, percent)}",
    )


def standard_error_step(
    values: Floats, counted: int, test_to_train: float, what: str, unit: str
) -> Step:
    """The standard error of a mean of `values`, of which only `counted` bring new rows."""
    variance = score_tests.sample_variance(values)
    text = (
        f"Over the {wording.counted(len(values), unit)}, {what} has a standard deviation s, "
        "which gives the standard error: how far chance typically moves the mean."
    )
    factor = frac(1, counted)
    if test_to_train:
        factor = rf"\left({factor} + {num(test_to_train)}\right)"
        text += (
            f" The {unit}s share training rows, so the ratio of validation to training rows, "
            f"{test_to_train:.3g}, is added."
        )
    if counted < len(values):
        text += f" Repeats bring no new rows, so only {counted:,} are counted."
    inside = rf"{factor} \times {term(sqrt(variance))}^2"
    error = sqrt((1 / counted + test_to_train) * variance)
    return Step(text, f"s = {num(sqrt(variance))}{AND}SE = {root(inside)} = {num(error)}")


def decision_step(p: float, confidence: float) -> Step:
    alpha = 1 - confidence
    if p < alpha:
        text = "Chance alone would seldom give such a gap, so it counts as real."
    else:
        text = "Chance alone could well give such a gap. That does not show that the two are equal."
    sign = "<" if p < alpha else r"\ge"
    shown = f"p {p_is(p)}"
    bar = "" if p < 0.001 <= alpha + 1e-12 else f" {sign} {num(alpha)}"
    return Step(
        f"At {wording.level(confidence)} confidence the bar is {alpha:.3g}. {text}", shown + bar
    )


def error_rate_step(errors: float, n: float, name: str = r"\text{error}") -> Step:
    return Step(
        "The sample error is the share of rows that the rule gets wrong.",
        f"{name} = {frac(errors, n)} = {pct(errors / n)}",
    )
