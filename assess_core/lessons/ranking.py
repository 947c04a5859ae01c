"""A threshold moving through scores, and the AUC as a count of pairs."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from assess_core.cache import cached_property
from assess_core.data.phrases import agree
from assess_core.findings import wording
from assess_core.stats import roc
from assess_core.stats.results import Floats
from assess_core.stats.score_tests import mid_ranks
from assess_core.working.steps import Step, frac, num, pct

EACH = 1000
_EVEN_BELL = special.ndtri((np.arange(EACH) + 0.5) / EACH)


@dataclass(frozen=True, eq=False)
class Scores:
    """What a rule gives to the positive rows and to the negative ones, each from the highest."""

    positives: Floats
    negatives: Floats

    @cached_property
    def ranking(self) -> roc.Ranking:
        labels = np.repeat([True, False], [len(self.positives), len(self.negatives)])
        return roc.Ranking(labels, np.append(self.positives, self.negatives))

    @property
    def auc(self) -> float:
        return self.ranking.auc.value

    def called(self, threshold: float) -> tuple[float, float]:
        """How many positives, and how many negatives, reach the threshold."""
        sweep = self.ranking.sweep
        return float(sweep.tp[sweep.at(threshold)]), float(sweep.fp[sweep.at(threshold)])

    def rates(self, threshold: float) -> tuple[float, float]:
        """The true and the false positive rate."""
        tp, fp = self.called(threshold)
        return tp / len(self.positives), fp / len(self.negatives)

    def threshold_answer(self, threshold: float) -> str:
        found, alarms = map(wording.percent, self.rates(threshold))
        return (
            f"This threshold finds {found} of the positives and flags {alarms} of the negatives. "
            f"The AUC, {wording.number(self.auc)}, is the same at any threshold."
        )

    def threshold_steps(self, threshold: float) -> Iterator[Step]:
        (tp, fp), (found, alarms) = self.called(threshold), self.rates(threshold)
        yield Step(
            f"Of {len(self.positives):,} positive rows, {tp:,.0f} {agree(tp, 'scores', 'score')} "
            "at least the threshold. That share is the true positive rate, or recall.",
            rf"\text{{TPR}} = {frac(tp, len(self.positives))} = {pct(found)}",
        )
        yield Step(
            f"So {agree(fp, 'does', 'do')} {fp:,.0f} of {len(self.negatives):,} negative rows: the "
            "false positive rate.",
            rf"\text{{FPR}} = {frac(fp, len(self.negatives))} = {pct(alarms)}",
        )
        yield Step(
            "The false negative rate is the share of positives that are missed.",
            rf"\text{{FNR}} = 1 - \text{{TPR}} = 1 - {num(found)} = {pct(1 - found)}",
        )

    @property
    def pairs(self) -> Floats:
        """Positives by negatives: 1 where the positive scores higher, and a half for a tie."""
        return (np.sign(self.positives[:, None] - self.negatives) + 1) / 2

    @property
    def ranks(self) -> Floats:
        """Of the positives and then the negatives, from 1 for the lowest score."""
        return mid_ranks(np.append(self.positives, self.negatives))

    def rank_table(self) -> pd.DataFrame:
        kinds = np.where(self.ranking.positive, "Positive", "Negative")
        scores = np.append(self.positives, self.negatives)
        table = pd.DataFrame({"Rank": self.ranks, "Score": scores, "Class": kinds})
        return table.sort_values("Rank")

    def pair_answer(self, counted: int) -> str:
        pairs, right = self.pairs, self.pairs[:counted].sum()
        are = agree(right, "is", "are")
        if counted >= len(pairs):
            ties = ", a tie counting half" if (pairs == 0.5).any() else ""
            return (
                f"{right:g} of the {pairs.size} pairs {are} in the right order{ties}, so the AUC "
                f"is {wording.number(self.auc)}. They fill the area under the curve."
            )
        return (
            f"The positive row that scores {self.positives[counted - 1]:g} beats "
            f"{pairs[counted - 1].sum():g} of the {pairs.shape[1]} negatives. So far "
            f"{right:g} of {pairs[:counted].size} pairs {are} in the right order."
        )

    def rank_steps(self) -> Iterator[Step]:
        (positives, negatives), own = self.pairs.shape, np.sort(self.ranks[: len(self.positives)])
        total, right = float(own.sum()), float(self.pairs.sum())
        yield Step(
            "Counting pairs is slow for many rows, and ranks give the same number. Sort all rows "
            "by score and number them from the lowest; tied rows share their mean rank. Add up the "
            "ranks of the positives.",
            f"R = {' + '.join(map(num, own))} = {num(total)}",
        )
        among = frac(rf"{positives} \times {positives + 1}", 2)
        yield Step(
            "A rank counts a row itself and all rows below it. Take away what the positives "
            "count among themselves, and the negatives below them are left. This is the "
            "Wilcoxon-Mann-Whitney statistic.",
            rf"U = R - \frac{{n_+(n_+ + 1)}}{{2}} = {num(total)} - {among} = {num(right)}",
        )
        share = frac(right, rf"{positives} \times {negatives}")
        yield Step(
            "Divide by the number of pairs: the chance that a random positive row outscores a "
            "random negative one.",
            rf"\text{{AUC}} = \frac{{U}}{{n_+\, n_-}} = {share} = {wording.number(self.auc)}",
        )


def two_bells(separation: float) -> Scores:
    """Evenly spread under two normal curves, so that the picture has no sampling noise."""
    return Scores(separation / 2 - _EVEN_BELL, -separation / 2 - _EVEN_BELL)


def handful(positives: int, negatives: int, separation: float, seed: int) -> Scores:
    """Whole scores around 50, coarse enough to tie now and then."""
    rng = np.random.default_rng([seed, positives, negatives])
    drawn = (
        rng.normal(side * separation / 2, 1, n) for side, n in ((1, positives), (-1, negatives))
    )
    return Scores(*(np.sort(50 + 2 * np.round(5 * each))[::-1] for each in drawn))
