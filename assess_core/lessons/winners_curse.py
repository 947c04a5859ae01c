"""Entries of known true accuracy compete on one test set, and are scored again on a fresh one.

Each entry gets each row right by its own true chance, independently of the others.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from math import sqrt

import numpy as np

from assess_core.findings import wording
from assess_core.stats.metrics import METRICS
from assess_core.stats.results import Floats, Ints
from assess_core.working.steps import Step, frac, num, pct, root

MEAN_ACCURACY, CONTESTS = 0.8, 2000
_STREAM = 80  # with it, the lesson opens on a contest that is close to the average one


def _printed(share: float) -> float:
    """Rounded before any subtraction, so that the figures on the screen add up."""
    return round(100 * float(share), 1) / 100


def _minus(name: str, score: float, true: float) -> str:
    return rf"\text{{{name}}} = {pct(score)} - {pct(true)} = {pct(score - true)}"


@dataclass(frozen=True, eq=False)
class Contests:
    """Scores have a row for each contest and a column for each entry, the truly best first."""

    rows: int
    truth: Floats  # of each entry
    test: Floats
    fresh: Floats
    winners: Ints  # of each contest

    @property
    def all_equal(self) -> bool:
        return bool(self.truth[0] == self.truth[-1])

    @property
    def of_winners(self) -> Floats:
        """True accuracy, test score and fresh score (the rows) of each contest's winner."""
        won = np.arange(len(self.winners)), self.winners
        return np.array([self.truth[self.winners], self.test[won], self.fresh[won]])

    @property
    def means(self) -> list[float]:
        return [_printed(each.mean()) for each in self.of_winners]

    @property
    def wins(self) -> Ints:
        return np.bincount(self.winners, minlength=len(self.truth))

    @property
    def fresh_place(self) -> int:
        """Of the first contest's winner. Equal scores share a place."""
        return 1 + int((self.fresh[0] > self.fresh[0, self.winners[0]]).sum())

    @property
    def shortlist(self) -> int:
        """How many of the top places hold the truly best entry in 95% of the contests."""
        places = (self.test >= self.test[:, :1]).sum(axis=1)
        return int(np.quantile(places, 0.95, method="inverted_cdf"))

    @property
    def one_answer(self) -> str:
        true, test, fresh = map(wording.percent, self.means)
        tied = (self.test[0] == self.test[0].max()).sum() > 1
        who = "After a tie-break, the winner" if tied else "The winner"
        place = "is first again"
        if self.fresh_place > 1:
            place = f"falls to place {self.fresh_place} of {len(self.truth)}"
        if self.all_equal:
            merit = "It won by luck alone."
        else:
            merit = f"It is {'not ' if self.winners[0] else ''}the truly best entry."
        return (
            f"{who} scores {test}, and its true accuracy is {true}. On a fresh test set it scores "
            f"{fresh} and {place}. {merit}"
        )

    @property
    def many_answer(self) -> str:
        true, test, _ = self.means
        if test > true:
            gap = wording.gap(METRICS["accuracy"], test - true)
            curse = f"overstates its true accuracy by {gap} on average"
        else:
            curse = "is about its true accuracy"
        if self.all_equal:
            merit = "All entries are equally good, so luck alone picks the winner."
        else:
            share = wording.chance(self.wins[0] / len(self.winners))
            merit = f"The truly best entry wins {share} of the time."
        return f"Over {len(self.winners):,} contests, the winner's score {curse}. {merit}"

    def _chance_step(self) -> Step:
        p = MEAN_ACCURACY
        worked = root(frac(rf"{num(p)} \times {num(1 - p)}", self.rows))
        return Step(
            "Chance moves every score up or down. Its usual size is the standard error, here for "
            f"a true accuracy of p = {num(p)} and n = {self.rows:,} test rows.",
            f"{root(frac('p(1-p)', 'n'))} = {worked} = {pct(sqrt(p * (1 - p) / self.rows))}",
        )

    def one_steps(self) -> Iterator[Step]:
        true, test, fresh = self.means
        yield self._chance_step()
        yield Step(
            "The winner's luck is its score minus its true accuracy. Picking the highest of "
            f"{len(self.truth)} scores tends to pick good luck.",
            _minus("luck", test, true),
        )
        yield Step(
            "The fresh test set had no say in who won, so luck there is bad as often as good.",
            _minus("fresh luck", fresh, true),
        )

    def many_steps(self) -> Iterator[Step]:
        (true, test, fresh), contests = self.means, len(self.winners)
        yield self._chance_step()
        yield Step(
            "The bias is the winners' mean score minus their mean true accuracy. Luck does not "
            "average out, because the lucky were picked.",
            _minus("bias", test, true),
        )
        yield Step(
            "On fresh test sets, the same winners' luck averages out to about zero.",
            _minus("fresh bias", fresh, true),
        )
        if not self.all_equal:
            top = f"top {self.shortlist} places" if self.shortlist > 1 else "first place"
            yield Step(
                f"To catch the truly best entry in 95% of the contests, you need the {top}. "
                "This is how often it comes first:",
                f"{frac(self.wins[0], contests)} = {pct(self.wins[0] / contests)}",
            )


def hold(contests: int, entries: int, rows: int, spread: float, seed: int) -> Contests:
    """True accuracies are evenly spaced, and `spread` lies between the best and the worst."""
    rng = np.random.default_rng([seed, _STREAM])
    truth = MEAN_ACCURACY + spread * np.linspace(0.5, -0.5, entries)
    test, fresh = rng.binomial(rows, truth, (2, contests, entries))
    # Less than a row of noise breaks ties by lot. Otherwise the truly better would win them all.
    winners = (test + rng.random(test.shape)).argmax(axis=1)
    return Contests(rows, truth, test / rows, fresh / rows, winners)
