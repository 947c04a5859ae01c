"""How much a score, or the gap between two, varies over the rows, their groups and the repeats."""

from dataclasses import dataclass
from math import inf

import numpy as np

from assess_core.cache import cached_property
from assess_core.findings import calculations as calc
from assess_core.findings.metrics.estimate import Estimate
from assess_core.stats.dependence import (
    LARGER_ROW_FACTOR,
    ROW_FACTOR,
    VarianceParts,
    variance_parts,
)
from assess_core.stats.results import Floats

# A learner with weak inputs swings from one class to the other, more than the slope at
# this sample's class sizes shows. That hardly moves accuracy, but it does move a gap in F1 or cost.
STEEPER_GAP = 1.5


@dataclass(frozen=True, eq=False)
class Spread:
    """Of one estimate, or of the first minus the second. Get one from `spread_of`."""

    estimates: tuple[Estimate, ...]

    def _gap(self, values: list[Floats]) -> Floats:
        return values[0] - values[1] if values[1:] else values[0]

    def _influences(self) -> tuple[Floats, Floats]:
        """For each prediction: its own, and that which its row has through its class's size."""
        sample = self.estimates[0].sample
        pairs = [(each.influence, each.class_influence[sample.truth]) for each in self.estimates]
        if sample.groups:
            pairs = [
                (each.grouping.adjusted(own), each.grouping.adjusted(of_class))
                for each, (own, of_class) in zip(self.estimates, pairs, strict=True)
            ]
        own, of_class = (self._gap(list(each)) for each in zip(*pairs, strict=True))
        steep = len(self.estimates) > 1 and not self.estimates[0].metric.counts_errors
        return own, of_class * (STEEPER_GAP if steep else 1)

    @property
    def unseen(self) -> float:
        """The variance from one row of a kind too rare to have shown."""
        return sum(each.unseen_error**2 for each in self.estimates) / len(self.estimates)

    @cached_property
    def over_rows(self) -> float:
        """The variance if one prediction for each row were an independent trial."""
        influence = self._gap([each.influence for each in self.estimates])
        return float(influence.var() * len(influence) * self.estimates[0].sample.repeats)

    @cached_property
    def over_groups(self) -> float:
        """The jackknife's variance."""
        moves = self._gap([each.moves for each in self.estimates])
        return float(moves @ moves)

    @cached_property
    def design_effect(self) -> float:
        """How many related rows are worth one. Where hardly a row varies, it takes a group."""
        sample = self.estimates[0].sample
        size, single = sample.evaluation.groups[0], self.over_rows + self.unseen
        if not (sample.groups and single > 1e-24):
            return size
        return max((self.over_groups + size * self.unseen) / single, 1.0)

    @property
    def unseen_group(self) -> float:
        """As `unseen`, for as many related rows as tend to go the same way."""
        size = self.estimates[0].sample.evaluation.groups[0]
        return self.unseen * (min(self.design_effect, size) ** 2 if size > 1 else 1)

    @property
    def group_df(self) -> float:
        """0 if the score rests on one group, and infinite for unrelated rows."""
        return min(each.grouping.df if each.sample.groups else inf for each in self.estimates)

    @cached_property
    def of_class_sizes(self) -> float:
        """What chance in the classes' sizes adds to the variance over the rows or groups."""
        sample, (own, of_class) = self.estimates[0].sample, self._influences()
        of_class, times = of_class - of_class.mean(), sample.repeats
        if sample.groups:
            sums = (np.bincount(sample.groups.of, each).astype(float) for each in (own, of_class))
            (own, of_class), times = sums, 1
        return max(float(of_class @ (of_class + 2 * own) * times), 0.0)

    @cached_property
    def parts(self) -> VarianceParts:
        """Where the rows recur."""
        sample = self.estimates[0].sample
        visits = sample.validation.visits
        few_folds = sample.design.partition and sample.evaluation.split_count <= 5 * sample.repeats
        own, of_class = map(visits.summed, self._influences())
        factor = ROW_FACTOR if few_folds and not sample.groups else LARGER_ROW_FACTOR
        return variance_parts(own, of_class, visits.unit_of, visits.split_of, factor)

    @property
    def calculations(self) -> calc.Calculations:
        """How the total of `parts` came about."""
        what = "gap" if len(self.estimates) > 1 else "score"
        unit = "group" if self.estimates[0].sample.groups else "row"
        of_rows = (
            f"Find how far each {unit} moves the {what}, on average over the splits that validate "
            "it. Where classes are predicted, add how far it moves it by making its own class "
            f"commoner. The spread of that over the {unit}s gives a variance R."
        )
        of_models = (
            "Rows also train the models. T is above zero if a split does worse than usual when it "
            f"cannot train on the rows that raise the {what}, so that those rows count twice. M is "
            "how much more the models differ from split to split than chance explains."
        )
        parts = self.parts
        return (
            calc.Figures(of_rows, {"R": parts.rows}),
            calc.Figures(of_models, {"T": parts.training, "M": parts.models}),
            parts,
        )


def spread_of(a: Estimate, b: Estimate | None = None) -> Spread:
    slot = "spread", a.metric.key, a.focus, b and b.sample.learner.name
    return a.sample.cache.get(slot, (a, b), lambda: Spread((a, b) if b else (a,)))
