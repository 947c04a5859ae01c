"""The formula of each kind of score, filled in with the numbers that its estimate holds."""

from collections.abc import Iterator
from math import isnan

import numpy as np

from assess_core.data.phrases import join, quote
from assess_core.findings import wording
from assess_core.findings.metrics.counts import CountEstimate, RestatedEstimate
from assess_core.findings.metrics.estimate import Estimate
from assess_core.findings.metrics.fits import FitEstimate
from assess_core.findings.metrics.grades import GradeEstimate
from assess_core.findings.metrics.losses import LossEstimate
from assess_core.findings.metrics.ranks import RankEstimate
from assess_core.stats.contingency import (
    Counts,
    Share,
    balanced_accuracy,
    disagreements,
    kappa,
    mcc,
    net_benefit,
    recall,
)
from assess_core.stats.metric_kinds import CountMetric, Focus, Metric
from assess_core.working.steps import AND, Step, frac, mean_of, num, pct, root

FOUR_CELLS = (
    "The contingency table (confusion matrix) counts the true positives (tp), false positives "
    "(fp), false negatives (fn) and true negatives (tn)."
)
_CLASS_MEAN = "Each class is the positive one in turn, and the mean is taken."


def _result(metric: Metric, value: float, *arithmetic: str, beta: float = 1.0) -> str:
    """The metric's name, its arithmetic and its value as the pages print it."""
    f_measure = isinstance(metric, CountMetric) and metric.f_measure
    name = f"F_{{{num(beta)}}}" if f_measure else rf"\text{{{metric.title}}}"
    if isnan(value):
        return " = ".join([name, *arithmetic]) + r"\ \text{ is undefined}"
    shown = pct(value) if metric.percent else wording.number(value).replace("−", "-")
    return " = ".join([name, *arithmetic, shown.replace(",", "{,}")])


def _share(share: Share, counts: Counts) -> list[str]:
    """The symbols, then the numbers, for the first class."""
    successes, trials = (each[0] for each in share.successes_and_trials(counts))
    top, rest = num(successes), num(trials - successes)
    return [frac(share.counted, f"{share.counted} + {share.rest}"), frac(top, f"{top} + {rest}")]


def _of_one_class(metric: CountMetric, counts: Counts, beta: float) -> list[str]:
    if metric.share:
        return _share(metric.share, counts)
    if metric.ratio_of:
        return list(map(frac, *(_share(share, counts) for share in metric.ratio_of)))
    if metric.formula is net_benefit:
        tp, fp, odds = num(counts.tp[0]), num(counts.fp[0]), frac(beta, 1 - beta)
        symbols = frac(rf"tp - fp \times {frac('p', '1 - p')}", "n")
        return [symbols, frac(rf"{tp} - {fp} \times {odds}", counts.n[0])]
    if not metric.f_measure:
        return []
    tp, fp, fn = (num(cell[0]) for cell in (counts.tp, counts.fp, counts.fn))
    found, missed = rf"{num(1 + beta**2, 5)} \times {tp}", rf"{num(beta**2)} \times {fn}"
    if beta == 1:
        return [frac(r"2\,tp", r"2\,tp + fn + fp"), frac(found, f"{found} + {fn} + {fp}")]
    symbols = frac(r"(1+\beta^2)\,tp", r"(1+\beta^2)\,tp + \beta^2 fn + fp")
    return [symbols, frac(found, f"{found} + {missed} + {fp}")]


def _mcc(counts: Counts) -> list[str]:
    n = float(counts.n[0])
    if len(counts.tp) == 2 and not counts.no_class.any():
        tp, fp, fn, tn = (num(cell[0]) for cell in (counts.tp, counts.fp, counts.fn, counts.tn))
        margins = r" \times ".join(map(num, [*counts.actual, *counts.called]))
        return [frac(rf"{tp} \times {tn} - {fp} \times {fn}", root(margins))]
    top = rf"{num(counts.tp.sum())} \times {num(n)} - {num(float(counts.actual @ counts.called))}"
    margins_of = counts.actual, np.append(counts.called, counts.no_class.sum())
    spreads = (f"({num(n)}^2 - {num(float(each @ each))})" for each in margins_of)
    return [frac(top, root("".join(spreads)))]


def count_steps(
    metric: CountMetric, value: float, counts: Counts, focus: Focus, beta: float
) -> Iterator[Step]:
    beta, n, right = beta if metric.setting else 1.0, counts.n[0], counts.tp.sum()

    def step(text: str, *arithmetic: str) -> Step:
        return Step(text, _result(metric, value, *arithmetic, beta=beta))

    if metric.share and metric.counts_errors:
        yield step(metric.help, frac(*map(float, metric.share.successes_and_trials(counts))))
    elif metric.formula is mcc:
        text = metric.help
        if len(counts.tp) > 2:
            text += (
                " The large numbers add up, over the classes, the true total times the predicted "
                "total, and the square of each."
            )
        yield step(text, *_mcc(counts))
    elif metric.formula is kappa:
        matches = float(counts.actual @ counts.called)
        chance = num(matches / n**2, 5)
        yield Step(
            "Guessing with the same class totals would be right this often: for each class, its "
            "true total times its predicted total, added up, over the rows squared.",
            rf"\text{{chance}} = {frac(matches, f'{num(n)}^2')} = {chance}",
        )
        yield step(metric.help, frac(f"{num(right / n, 5)} - {chance}", f"1 - {chance}"))
    elif metric.formula is balanced_accuracy:
        yield step(metric.help, mean_of([r for r in recall(counts) if not isnan(r)]))
    elif not metric.per_class:
        yield step(metric.help)
    elif focus == "macro":
        by_class = np.where(metric.forfeited(counts), 0.0, metric.of_counts(counts, beta))
        yield step(f"{metric.help} {_CLASS_MEAN}", mean_of(by_class[~np.isnan(by_class)]))
    elif focus == "micro":
        text = f"{metric.help} Each class is the positive one in turn, and the counts are added."
        yield step(text, *_of_one_class(metric, counts.summed(), beta))
    else:
        yield step(metric.help, *_of_one_class(metric, counts.of_class(focus), beta))


def _counted(estimate: Estimate) -> Iterator[Step]:
    sample, focus = estimate.sample, estimate.focus
    if sample.repeats > 1:
        yield Step(
            f"The {len(sample.truth):,} held-out predictions of all the splits are counted "
            f"together. They come from {sample.size:,} different rows."
        )
    if estimate.metric.per_class and isinstance(focus, int):
        counts = sample.counts.of_class(focus)
        text = f"“{sample.evaluation.classes[focus]}” is the positive class. {FOUR_CELLS}"
        if counts.no_class.any():
            text += (
                " An answer that is no class is an error: it joins fn in recall and fp in "
                "specificity, and is left out of a share of the rows that were given a class."
            )
        cells = (f"{cell} = {num(getattr(counts, cell)[0])}" for cell in ("tp", "fp", "fn", "tn"))
        yield Step(text, AND.join(cells))


def _by_distances(estimate: GradeEstimate) -> Iterator[Step]:
    sample, places = estimate.sample, estimate.scoring.places
    pairs = zip(places, sample.evaluation.classes, strict=True)
    scale = sorted((place, label) for place, label in pairs if place is not None)
    text = f"The classes stand on a scale: {join(f'{quote(c)} at {p:g}' for p, c in scale)}."
    if sample.counts.no_class.any() or None in places:
        text += " An answer that is not on it counts as the grade farthest from the truth."
    yield Step(text)
    seen, by_chance = (num(float(each), 6) for each in disagreements(estimate.sums))
    yield Step(
        "Square the distance from each answer to the truth, and add those up. Chance is what that "
        "sum would be on average, were the same answers dealt out to the rows at random.",
        AND.join([rf"\text{{seen}} = {seen}", rf"\text{{chance}} = {by_chance}"]),
    )
    result = _result(estimate.metric, estimate.value, f"1 - {frac(seen, by_chance)}")
    yield Step(estimate.metric.help, result)


def _by_bayes(estimate: RestatedEstimate) -> tuple[str, str]:
    counts, scoring = estimate.sample.counts, estimate.scoring
    assert scoring.prevalence
    rightly, wrongly = (share.value(counts)[scoring.positive] for share in estimate.likelihoods)
    right = rf"{num(estimate.prior)} \times {num(rightly)}"
    return (
        f"{estimate.metric.help} Where {wording.level(scoring.prevalence)} are positive, Bayes' "
        "rule weighs how often each kind of row gets that answer by how common that kind is.",
        frac(right, rf"{right} + {num(1 - estimate.prior)} \times {num(wrongly)}"),
    )


def _by_ranks(estimate: RankEstimate) -> tuple[str, str]:
    metric, value = estimate.metric, estimate.value
    if len(estimate.ranked) > 1:
        return f"{metric.help} {_CLASS_MEAN}", mean_of(estimate.by_class)
    if estimate.fold_mean:
        each = f"each of the {len(estimate.by_split):,} splits"
        return f"{metric.help} It is found in {each}, and averaged.", mean_of(estimate.by_split)
    positive = estimate.sample.ranking(estimate.ranked[0]).positive
    positives, negatives = int(positive.sum()), int((~positive).sum())
    if not metric.pairwise:
        return (
            f"Go down the rows from the highest score. At each of the {positives:,} positive ones, "
            "note the precision so far. Add those up, and take the mean.",
            frac(value * positives, positives),
        )
    return (
        f"Pair each of the {positives:,} positive predictions with each of the {negatives:,} "
        "negative ones, and count the pairs in which the positive one has the higher score. "
        "A tie counts one half.",
        frac(value * positives * negatives, rf"{num(positives)} \times {num(negatives)}"),
    )


def score_steps(estimate: Estimate) -> list[Step]:
    """A kind of estimate that has no case here shows its metric's help and its value."""

    def step(text: str, *arithmetic: str) -> Step:
        return Step(text, _result(estimate.metric, estimate.value, *arithmetic))

    match estimate:
        case RestatedEstimate():
            return [*_counted(estimate), step(*_by_bayes(estimate))]
        case CountEstimate(metric=metric, sample=sample, scoring=scoring):
            steps = count_steps(
                metric, estimate.value, sample.counts, scoring.focus, scoring.weight
            )
            return [*_counted(estimate), *steps]
        case GradeEstimate():
            return [*_counted(estimate), *_by_distances(estimate)]
        case RankEstimate():
            return [step(*_by_ranks(estimate))]
        case LossEstimate():
            text = f"Each row's loss is {estimate.metric.row_loss}. Add them up, and take the mean."
            return [step(text, mean_of(estimate.losses))]
        case FitEstimate():
            text = (
                "A logistic regression of the true class on the log-odds of the "
                f"{len(estimate.sample.truth):,} probabilities gives this coefficient, with its "
                f"standard error. {estimate.metric.help}"
            )
            return [step(text)]
    return [step(estimate.metric.help)]
