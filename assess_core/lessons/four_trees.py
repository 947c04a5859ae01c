"""Four decision trees on one text task: the lecture's figures, and the same experiment afresh."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from assess_core.api.evaluating import evaluate, from_counts
from assess_core.data.phrases import agree
from assess_core.findings import wording
from assess_core.findings.calculations import Significance
from assess_core.findings.findings import Findings
from assess_core.findings.inference.row_tests import mcnemar_of_counts
from assess_core.findings.question import Question
from assess_core.stats.row_tests import mcnemar
from assess_core.working.formulas import steps_of
from assess_core.working.steps import AND, Step

TEST_ROWS = 600


@dataclass(frozen=True)
class Tree:
    name: str
    spec: str  # the learner that grows one like it
    size: str
    training_error: float
    test_errors: int


# Thorsten Joachims, "Assessing Learning Results", Cornell CS4780/5780, 2011. The slide gives test
# errors as percentages; these are the only whole counts of 600 that round to them.
TREES = {
    "unpruned": Tree("Unpruned", "tree", "437 nodes", 0.0, 66),
    "early": Tree("Early stopping", "early_tree", "299 nodes", 0.026, 59),
    "pruned": Tree("Post-pruned", "pruned_tree", "167 nodes", 0.04, 65),
    "rules": Tree("Rule post-pruning", "rule_tree", "164 tests", 0.031, 62),
}

_SPORT = "goal match coach league season striker final team score injury stadium title"
_MONEY = "bank shares profit market loan rates budget tax trade bonds merger price"
_COMMON = (
    "today said new after week city people year report news first last big early plan talks "
    "record home away chief deal loss win rise fall"
)


def reported(interval: str, confidence: float) -> Findings:
    counts = {tree.name: (tree.test_errors, TEST_ROWS) for tree in TREES.values()}
    question = Question(metric="error", interval=interval, confidence=confidence)
    return Findings(from_counts(counts), question)


def reported_answer(findings: Findings) -> str:
    first, best = TREES["unpruned"], TREES["early"]
    score = findings.score(first.name)
    return (
        f"The unpruned tree's {wording.percent(score.value)} could mean anything from "
        f"{wording.score_range(findings.metric, score.low, score.high)}. The best and the worst "
        f"tree are only {first.test_errors - best.test_errors} errors apart."
    )


@dataclass(frozen=True)
class Totals:
    """Two error counts on the same rows, and the one figure that they leave open."""

    a: Tree
    b: Tree

    @property
    def most_shared(self) -> int:
        return min(self.a.test_errors, self.b.test_errors)

    def apart(self, shared: int) -> tuple[int, int]:
        """The rows that only a gets wrong, and only b."""
        return self.a.test_errors - shared, self.b.test_errors - shared

    @property
    def p_values(self) -> list[float]:
        """McNemar's, for each number of rows that both get wrong."""
        return [mcnemar(*self.apart(shared)).exact_p for shared in range(self.most_shared + 1)]

    def answer(self, shared: int) -> str:
        low, high = (wording.p_number(pick(self.p_values)) for pick in (min, max))
        reach = f"is {low} whatever they share" if low == high else f"runs from {low} to {high}"
        return (
            f"With {self.a.test_errors} errors against {self.b.test_errors}, the p-value {reach}. "
            f"If {shared} of the errors {agree(shared, 'is', 'are')} shared, "
            f"{wording.p_value(self.p_values[shared])}."
        )

    def steps(self, shared: int) -> Iterator[Step]:
        only_a, only_b = self.apart(shared)
        yield Step(
            "Rows that both trees get wrong say nothing about which is better, so take them away.",
            f"{self.a.test_errors} - {shared} = {only_a}{AND}"
            f"{self.b.test_errors} - {shared} = {only_b}",
        )
        gap = mcnemar_of_counts(only_a, only_b, TEST_ROWS, 0.95)
        yield from steps_of(*gap.p_calculations, Significance(gap.result.p_value, 0.95))


def headlines(rows: int, mislabelled: float, rng: np.random.Generator) -> pd.DataFrame:
    """Made-up news items on sport or money, as bags of words."""
    sport, money, common = _SPORT.split(), _MONEY.split(), _COMMON.split()
    own, stray = 0.75 / np.arange(1, len(sport) + 1) ** 0.7, np.full(len(sport), 0.02)
    background = np.full(len(common), 0.25)
    chances = np.array([[*own, *stray, *background], [*stray, *own, *background]])
    topic, words = rng.integers(2, size=rows), np.array([*sport, *money, *common])
    used = rng.random((rows, len(words))) < chances[topic]
    filed = topic ^ (rng.random(rows) < mislabelled)
    texts = [" ".join(["the", *words[row]]) for row in used]
    return pd.DataFrame({"story": texts, "topic": np.array(["sport", "money"])[filed]})


def rerun(training_rows: int, mislabelled: float, seed: int) -> Findings:
    """The lecture's experiment, by the same path as any user's."""
    rng = np.random.default_rng(seed)
    test, training = (headlines(rows, mislabelled, rng) for rows in (TEST_ROWS, training_rows))
    learners = {tree.name: tree.spec for tree in TREES.values()}
    evaluation = evaluate(training, "topic", learners, text="story", test_data=test, seed=seed)
    return Findings(evaluation, Question(metric="error"))


def rerun_answer(findings: Findings) -> str:
    unpruned = TREES["unpruned"].name
    beaten = sum(v.winner == v.b for v in findings.verdicts if v.a == unpruned)
    best = findings.ranking[0]
    count = ("None", "One", "Two", "Each")[beaten]
    return (
        f"{best} has the lowest test error, {wording.percent(findings.score(best).value)}. {count} "
        f"of the three smaller models {'beat' if beaten == 2 else 'beats'} the unpruned tree by "
        "more than chance would explain."
    )
