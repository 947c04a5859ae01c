"""Accuracy against precision, recall and F, as a class grows rare."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from math import isnan

import numpy as np

from assess_core.api.evaluating import from_counts
from assess_core.findings import wording
from assess_core.findings.findings import Findings
from assess_core.findings.question import Question
from assess_core.stats.contingency import Counts
from assess_core.stats.metrics import COUNT_METRICS
from assess_core.working.score_formulas import FOUR_CELLS, count_steps
from assess_core.working.steps import AND, Step, frac, num, pct, term, whole_rows

CROWD = 1000
RATES = (0.5, 1, 2, 3, 5, 10, 15, 20, 30, 40, 50)  # in percent
BETAS = np.geomspace(0.1, 10, 81)
SHOWN = ("accuracy", "precision", "recall", "f_beta")
NAME = "The rule"


@dataclass(frozen=True)
class Words:
    """One table under two sets of names."""

    positive: str
    negative: str
    called: str
    passed: str
    precision: str
    recall: str


WORDS = {
    "classes": Words(
        "Positive",
        "Negative",
        "Called positive",
        "Called negative",
        "of the rows called positive really are",
        "of the positive rows are found",
    ),
    "retrieval": Words(
        "Relevant",
        "Not relevant",
        "Retrieved",
        "Not retrieved",
        "of the retrieved documents are relevant",
        "of the relevant ones are retrieved",
    ),
}


def _harmonic_step(precision: float, recall: float, beta: float, value: float) -> Step:
    square = num(beta**2)
    top = rf"(1 + {square}) \times {term(precision)} \times {term(recall)}"
    symbols = frac(r"(1+\beta^2)\,\pi\rho", r"\beta^2\pi + \rho")
    numbers = frac(top, rf"{square} \times {term(precision)} + {term(recall)}")
    return Step(
        "The same F from precision (π) and recall (ρ): a mean that stays near the lower of the "
        "two. A β below 1 leans to precision, and one above 1 to recall.",
        rf"F_{{{num(beta)}}} = {symbols} = {numbers} = {pct(value)}",
    )


@dataclass(frozen=True)
class Cells:
    tp: int
    fp: int
    fn: int
    tn: int

    @property
    def counts(self) -> Counts:
        return Counts.of_four(**asdict(self))

    def score(self, key: str, beta: float = 1.0) -> float:
        return float(COUNT_METRICS[key].score(self.counts, 0, beta))

    def steps_to(self, keys: Iterable[str], beta: float) -> Iterator[Step]:
        for key in keys:
            yield from count_steps(COUNT_METRICS[key], self.score(key, beta), self.counts, 0, beta)

    def findings(self, beta: float = 1.0, confidence: float = 0.95) -> Findings:
        evaluation = from_counts({NAME: (self.tp, self.fp, self.fn, self.tn)})
        return Findings(evaluation, Question(beta=beta, confidence=confidence))

    def answer(self, words: Words) -> str:
        precision, recall = self.score("precision"), self.score("recall")
        first, second = f"{wording.percent(precision)} {words.precision} (precision)", ""
        if isnan(precision):
            first = f"Precision is undefined, as nothing is {words.called.lower()}"
        if isnan(recall):
            second = f"recall is undefined, as nothing is {words.positive.lower()}"
        second = second or f"{wording.percent(recall)} {words.recall} (recall)"
        return f"{first}, and {second}. Accuracy is {wording.percent(self.score('accuracy'))}."

    def steps(self, beta: float = 1.0) -> Iterator[Step]:
        yield Step(FOUR_CELLS, AND.join(f"{cell} = {num(n)}" for cell, n in asdict(self).items()))
        yield from self.steps_to(SHOWN, beta)
        if self.tp:
            precision, recall, f = (self.score(key, beta) for key in SHOWN[1:])
            yield _harmonic_step(precision, recall, beta, f)


@dataclass(frozen=True)
class Detector:
    """A rule that finds a fixed share of the positives and raises a fixed share of false alarms."""

    finds: float
    alarms: float

    def among(self, rate: float) -> Cells:
        """In a crowd of which this share is positive, to the nearest whole row."""
        positives = whole_rows(rate, CROWD)
        tp, fp = whole_rows(self.finds, positives), whole_rows(self.alarms, CROWD - positives)
        return Cells(tp, fp, positives - tp, CROWD - positives - fp)

    def answer(self, rate: float) -> str:
        cells, lazy = self.among(rate), NEVER.among(rate)
        accuracy, idle = (wording.percent(each.score("accuracy")) for each in (cells, lazy))
        alarms = wording.counted(cells.fp, "false alarm")
        return (
            f"The rule finds {cells.tp:,} of the {cells.tp + cells.fn:,} ill people, raises "
            f"{alarms} and is {accuracy} accurate. Always saying no, which finds nobody, is "
            f"{idle} accurate."
        )

    def steps(self, rate: float) -> Iterator[Step]:
        lazy = NEVER.among(rate)
        yield from self.among(rate).steps()
        yield Step(
            "Always saying no gets every negative row right. Its recall, and so its F, is zero.",
            rf"\text{{Accuracy}} = {frac(lazy.tn, CROWD)} = {pct(lazy.score('accuracy'))}",
        )


NEVER = Detector(0, 0)


@dataclass(frozen=True)
class Trade:
    """A precision and a recall, to be merged into one number."""

    precision: float
    recall: float

    def f(self, beta: float) -> float:
        tp = self.precision * self.recall
        counts = Counts.of_four(tp=tp, fp=self.recall - tp, fn=self.precision - tp, tn=0)
        return float(COUNT_METRICS["f_beta"].score(counts, 0, beta))

    def answer(self, beta: float) -> str:
        leaning = "weighs both alike" if beta == 1 else "leans to recall"
        leaning = "leans to precision" if beta < 1 else leaning
        return (
            f"With β = {beta:g}, F {leaning} and comes to {wording.percent(self.f(beta))}. The "
            f"plain mean of the two is {wording.percent((self.precision + self.recall) / 2)}."
        )

    def steps(self, beta: float) -> list[Step]:
        return [_harmonic_step(self.precision, self.recall, beta, self.f(beta))]
