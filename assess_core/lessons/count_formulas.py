"""Each metric of a contingency table, with the table's own counts filled in."""

from collections.abc import Iterator
from math import isnan

import numpy as np

from assess_core.findings import wording
from assess_core.lessons.steps import Step, frac, mean_of, num, pct, root, term
from assess_core.stats.contingency import Counts, recall
from assess_core.stats.metrics import Focus, Metric


def result_of(metric: Metric, value: float, beta: float = 1.0, *arithmetic: str) -> str:
    """The metric's name, its arithmetic and its value as the pages print it."""
    names = {"f1": "F_1", "f_beta": f"F_{{{num(beta)}}}"}
    name = names.get(metric.key, rf"\text{{{metric.title}}}")
    if isnan(value):
        return " = ".join([name, *arithmetic]) + r"\ \text{ is undefined}"
    shown = pct(value) if metric.percent else wording.number(value).replace("−", "-")
    return " = ".join([name, *arithmetic, shown.replace(",", "{,}")])


def _of_one_class(key: str, counts: Counts, beta: float) -> list[str]:
    """The symbols, then the numbers, for the first class."""
    tp, fp, fn, tn = (num(cell[0]) for cell in (counts.tp, counts.fp, counts.fn, counts.tn))
    if key in ("f1", "f_beta"):
        square = beta**2 if key == "f_beta" else 1
        found, missed = rf"{num(1 + square, 5)} \times {tp}", rf"{num(square)} \times {fn}"
        if square == 1:
            return [frac(r"2\,tp", r"2\,tp + fn + fp"), frac(found, f"{found} + {fn} + {fp}")]
        symbols = frac(r"(1+\beta^2)\,tp", r"(1+\beta^2)\,tp + \beta^2 fn + fp")
        return [symbols, frac(found, f"{found} + {missed} + {fp}")]
    (top, rest), (top_name, rest_name) = {
        "precision": ((tp, fp), ("tp", "fp")),
        "recall": ((tp, fn), ("tp", "fn")),
        "specificity": ((tn, fp), ("tn", "fp")),
    }[key]
    return [frac(top_name, f"{top_name} + {rest_name}"), frac(top, f"{top} + {rest}")]


def _mcc(counts: Counts) -> list[str]:
    n = float(counts.n[0])
    if len(counts.tp) == 2:
        tp, fp, fn, tn = (num(cell[0]) for cell in (counts.tp, counts.fp, counts.fn, counts.tn))
        margins = r" \times ".join(map(num, [*counts.actual, *counts.called]))
        return [frac(rf"{tp} \times {tn} - {fp} \times {fn}", root(margins))]
    top = rf"{num(counts.tp.sum())} \times {num(n)} - {num(float(counts.actual @ counts.called))}"
    spreads = (
        f"({num(n)}^2 - {num(float(each @ each))})" for each in (counts.actual, counts.called)
    )
    return [frac(top, root("".join(spreads)))]


def count_steps(metric: Metric, counts: Counts, focus: Focus, beta: float = 1.0) -> Iterator[Step]:
    value, n, right = float(metric.score(counts, focus, beta)), counts.n[0], counts.tp.sum()

    def step(text: str, *arithmetic: str) -> Step:
        return Step(text, result_of(metric, value, beta, *arithmetic))

    if metric.key in ("accuracy", "error"):
        yield step(metric.help, frac(right if metric.key == "accuracy" else n - right, n))
    elif metric.key == "mcc":
        sums = (
            " The large numbers add up, over the classes, the true total times the predicted "
            "total, and the square of each."
        )
        yield step(metric.help + sums * (len(counts.tp) > 2), *_mcc(counts))
    elif metric.key == "kappa":
        matches = counts.actual @ counts.called
        chance = num(matches / n**2, 5)
        yield Step(
            "Guessing with the same class totals would be right this often: for each class, its "
            "true total times its predicted total, added up, over the rows squared.",
            rf"\text{{chance}} = {frac(matches, f'{num(n)}^2')} = {chance}",
        )
        yield step(metric.help, frac(f"{num(right / n, 5)} - {chance}", f"1 - {chance}"))
    elif metric.key == "balanced_accuracy":
        yield step(metric.help, mean_of([r for r in recall(counts) if not isnan(r)]))
    elif metric.of_counts is None or not metric.per_class:
        yield step(metric.help)
    elif focus == "macro":
        by_class = metric.of_counts(counts, beta)
        text = f"{metric.help} Each class is the positive one in turn, and the mean is taken."
        yield step(text, mean_of(by_class[~np.isnan(by_class)].tolist()))
    elif focus == "micro":
        text = f"{metric.help} Each class is the positive one in turn, and the counts are added."
        yield step(text, *_of_one_class(metric.key, counts.summed(), beta))
    else:
        yield step(metric.help, *_of_one_class(metric.key, counts.of_class(focus), beta))


def harmonic_step(precision: float, recall: float, beta: float, value: float) -> Step:
    square = num(beta**2)
    top = rf"(1 + {square}) \times {term(precision)} \times {term(recall)}"
    symbols = frac(r"(1+\beta^2)\,\pi\rho", r"\beta^2\pi + \rho")
    numbers = frac(top, rf"{square} \times {term(precision)} + {term(recall)}")
    return Step(
        "The same F from precision (π) and recall (ρ): a mean that stays near the lower of the "
        "two. A β below 1 leans to precision, and one above 1 to recall.",
        rf"F_{{{num(beta)}}} = {symbols} = {numbers} = {pct(value)}",
    )
