"""The interval of a mean mark, and the paired test of two. The item is the unit, never the try."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from math import inf

import numpy as np

from assess_core.cache import cached_property
from assess_core.data.marks.values import HIGHEST_GRADE
from assess_core.experiment.evaluation import MarkSheet
from assess_core.findings import calculations as calc
from assess_core.findings import wording
from assess_core.findings.inference.gap import Gap, from_t_test
from assess_core.findings.inference.row_tests import mcnemar_of_counts
from assess_core.findings.metrics.counts import proportion_interval
from assess_core.findings.metrics.estimate import NamedInterval
from assess_core.stats.dependence import Grouping
from assess_core.stats.intervals import studentized, t_value
from assess_core.stats.means import Mean
from assess_core.stats.metric_kinds import Metric
from assess_core.stats.metrics import MEAN
from assess_core.stats.results import TIE_DECIMALS, Floats, Interval

TESTS = {
    "mcnemar": "McNemar's exact test",
    "paired_t": "Paired t-test",
    "grouped_t": "Cluster-robust t-test",
}
_NEARLY_AS_MUCH = 0.75  # of what more items would give


def _grade_range(sheet: MarkSheet) -> tuple[float, float] | None:
    """If the marks are grades, the range that they are known to have. It reaches down to 1."""
    low, high = float(sheet.marks.min()), float(sheet.marks.max())
    totals = sheet.marks * (1 if sheet.tries is None else sheet.tries)
    graded = not sheet.pass_or_fail and low >= 0 and high <= HIGHEST_GRADE
    return (min(np.floor(low), 1), high) if graded and np.allclose(totals, totals.round()) else None


def metric_of(sheet: MarkSheet) -> Metric:
    """The mean, with the words and the range that suit these marks."""
    metric = replace(MEAN, higher_is_better=sheet.higher_is_better)
    if sheet.pass_or_fail:
        words = "Pass rate", "The share of the items that a model passes.", "passes more items than"
        if not sheet.higher_is_better:
            words = "Failure rate", "The share of the items that a model fails.", "fails less than"
        title, text, beats = words
        return replace(
            metric, title=title, help=text, beats=beats, lowest=0, highest=1, percent=True
        )
    if grades := _grade_range(sheet):
        top = HIGHEST_GRADE / 2 if grades[1] <= HIGHEST_GRADE / 2 else HIGHEST_GRADE
        return replace(metric, lowest=grades[0], highest=top)
    return replace(metric, lowest=0 if sheet.marks.min() >= 0 else -inf)


def _error_step(mean: Mean, what: str, groups: int) -> calc.Figures:
    text = (
        f"The standard error is the standard deviation of {what}, over the root of {mean.size:,}."
    )
    if groups:
        text = (
            f"Leave out each of the {groups:,} groups in turn, and add up the squares of how far "
            f"the mean of {what} moves. That gives the standard error. Going by their sizes, the "
            f"groups give {mean.df:,.1f} degrees of freedom."
        )
    if mean.least_variance > mean.variance:
        text += " It is raised, since so few items may lack the rare ones that stand out."
    return calc.Figures(text, {"SE": mean.standard_error})


@dataclass(frozen=True, eq=False)
class Items:
    """A sheet's items as a sample. Models go by their places in the sheet."""

    sheet: MarkSheet

    @cached_property
    def grouping(self) -> Grouping | None:
        if self.sheet.groups is None:
            return None
        codes = np.unique(self.sheet.groups, return_inverse=True)[1]
        return Grouping(codes, np.zeros_like(codes)) if codes.max() + 1 < len(codes) else None

    @property
    def groups(self) -> int:
        """0 where the items are unrelated."""
        return int(self.grouping.groups.max()) + 1 if self.grouping else 0

    @cached_property
    def test_key(self) -> str:
        counted = self.sheet.pass_or_fail and self.sheet.tries is None
        if self.grouping:
            return "grouped_t"
        return "mcnemar" if counted and not (self.sheet.marks % 1).any() else "paired_t"

    @cached_property
    def _grades(self) -> tuple[float, float] | None:
        return _grade_range(self.sheet)

    def _mean(self, values: Floats, *, of_gaps: bool = False) -> Mean:
        if self._grades:
            (low, high), middle = self._grades, float(values.mean())
            far = high - low if of_gaps else max(middle - low, high - middle)
            return Mean.of(values, self.grouping, 1, far)
        if self.sheet.pass_or_fail:
            return Mean.of(values, self.grouping, 1)
        step = 0 if np.ptp(values.round(TIE_DECIMALS)) else float(self.sheet.marks.std()) or 1
        return Mean.of(values, self.grouping, step)

    def interval(self, model: int, confidence: float, method: str | None) -> NamedInterval:
        """`method` is that for a share, if one was asked for."""
        sheet = self.sheet
        mean = self._mean(sheet.marks[:, model])
        of_tries = "" if sheet.tries is None else ", each the mean of its tries,"
        text = f"Add up the marks of the {mean.size:,} items{of_tries} and divide by their number."
        done: list[calc.Calculation] = [
            calc.Quotient(text, r"\bar{x}", mean.value * mean.size, mean.size, mean.value)
        ]
        robust = "cluster-robust " if self.grouping else ""
        if not sheet.pass_or_fail:
            result = studentized(mean.value, mean.standard_error, mean.df, confidence)
            done += [
                _error_step(mean, "the marks", self.groups),
                calc.TInterval(result, confidence),
            ]
            return NamedInterval(result.interval, f"{robust}t over the items", tuple(done))
        trials, worth = float(mean.size), ""
        if self.test_key != "mcnemar":
            tries = 1.0 if sheet.tries is None else float(1 / np.mean(1 / sheet.tries[:, model]))
            trials = mean.trials(tries, confidence)
            worth = f", on as many trials as the {robust}variance shows the items to be worth"
            text = "Going by how much they vary, the items are worth this many independent trials."
            done.append(calc.Figures(text, {"n": trials}))
        made = proportion_interval(method or "wilson", mean.value * trials, trials, confidence)
        return NamedInterval(made.interval, made.method + worth, (*done, *made.calculations))

    def cost(self, model: int, confidence: float) -> tuple[float, Interval] | None:
        """Of one answer, over the items whose cost is known."""
        costs = None if self.sheet.costs is None else self.sheet.costs[:, model]
        if costs is None or not (known := np.isfinite(costs)).any():
            return None
        own = self if known.all() else Items(replace(self.sheet, data=None).subset(known))
        mean = Mean.of(costs[known], own.grouping)
        found = studentized(mean.value, mean.standard_error, mean.df, confidence).interval
        found = found.joined(Interval(mean.value, mean.value))
        return mean.value, found.clipped(min(costs[known].min(), 0), inf)

    def _outlook(self, a: int, b: int, gap: Mean, confidence: float) -> str:
        """What else than more items, and whole groups of them, could narrow the interval."""
        sheet, variance = self.sheet, gap.standard_error**2

        def narrowed(part: float) -> float:
            """By halving this part of the variance."""
            return 1 - (1 - min(part / variance, 1) / 2) ** 0.5

        gain = t_value(confidence, 2 * gap.df + 1) / t_value(confidence, gap.df)
        said, by_items = [], 1 - gain / 2**0.5
        if self.grouping:
            within, same = narrowed(gap.over_items), f"the same {self.groups:,}"
            said.append(
                f"The items should come from new groups: twice the items in {same} narrow the "
                f"interval by {within:.0%}, twice the groups by {by_items:.0%}."
                if within < _NEARLY_AS_MUCH * by_items
                else f"That allows for the {self.groups:,} groups."
            )
        if sheet.tries is None or sheet.try_variances is None:
            return wording.sentences(*said)
        # An item that was tried once is taken to vary as the model's other items do.
        own = np.ma.masked_invalid(sheet.try_variances[:, [a, b]])
        noise = (own.mean(axis=0).filled(0) / sheet.tries[:, [a, b]]).sum() / gap.size**2
        by_tries = narrowed(float(noise))
        verdict = "More items would help more than more tries"
        if by_tries >= _NEARLY_AS_MUCH * by_items:
            verdict = "More tries would help nearly as much as more items"
        figures = f"twice the tries narrow the interval by {by_tries:.0%}, twice the items by"
        return wording.sentences(*said, f"{verdict}: {figures} {by_items:.0%}.")

    def gap(self, a: int, b: int) -> Callable[[float], Gap]:
        """The test of a minus b, at any confidence."""
        gaps, names = self.sheet.marks[:, a] - self.sheet.marks[:, b], self.sheet.models
        title, mean = TESTS[self.test_key], self._mean(gaps, of_gaps=True)
        only_a, only_b = int((gaps > 0).sum()), int((gaps < 0).sum())

        def by_counts(confidence: float) -> Gap:
            gap = mcnemar_of_counts(only_a, only_b, mean.size, confidence)
            counted = calc.Figures(
                f"Of the {mean.size:,} items, only {names[a]} has a 1 on {only_a:,}, and only "
                f"{names[b]} on {only_b:,}. The rest say nothing about which is better."
            )
            note = gap.note and "No item sets the two apart."
            return replace(
                gap, p_calculations=(counted, *gap.p_calculations), title=title, note=note
            )

        def by_t(confidence: float) -> Gap:
            result = studentized(
                round(mean.value, 14) + 0.0, mean.standard_error, mean.df, confidence
            )
            done = _error_step(mean, "the items' gaps", self.groups)
            outlook = self._outlook(a, b, mean, confidence)
            return replace(from_t_test(result, confidence, done), title=title, outlook=outlook)

        return by_counts if self.test_key == "mcnemar" else by_t
