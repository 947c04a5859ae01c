"""The tables of cut-offs, gains and net benefit, each in words and at full precision."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from assess_core.findings import wording
from assess_core.findings.cutoffs import tables
from assess_core.findings.cutoffs.tables import CutoffPoint
from assess_core.findings.findings import Findings
from assess_core.findings.inference.score_intervals import Score
from assess_core.output.tables.worded import frame, with_interval
from assess_core.stats.metric_kinds import Metric
from assess_core.stats.metrics import METRICS

_CALLED = Metric("called", "Rows called", "The share of the rows that are called positive.")
_LIFT = Metric("lift", "Lift", "Precision over the share of positives.", percent=False)
_COLUMNS: Mapping[str, Metric] = {**METRICS, "called": _CALLED, "lift": _LIFT}


@dataclass(frozen=True)
class PointTable:
    points: Callable[[Findings, str], list[CutoffPoint]]
    keys: tuple[str, ...]
    first: str = "Cut-off"
    restated: bool = False  # its predictive values are for the question's prevalence

    def _titles(self, found: Findings) -> list[str]:
        def title(metric: Metric) -> str:
            condition = found.question.condition(found.evaluation, metric) * metric.predictive
            return metric.label + (condition if self.restated else condition and " in these rows")

        return [title(_COLUMNS[key]) for key in self.keys]

    def _scores(self, point: CutoffPoint) -> list[Score]:
        return [(point.scores | {"called": point.called})[key] for key in self.keys]

    def worded(self, found: Findings, name: str) -> pd.DataFrame:
        metrics = [_COLUMNS[key] for key in self.keys]
        rows = (
            [
                f"{'≤' if point.cutoff.lower else '≥'} {point.cutoff.shown}",
                *map(with_interval, metrics, self._scores(point)),
            ]
            for point in self.points(found, name)
        )
        return frame(rows, self.first, *self._titles(found))

    def full(self, found: Findings, names: Iterable[str]) -> pd.DataFrame:
        rows = (
            [name, cutoff.label, side, cutoff.value]
            + [number for s in self._scores(point) for number in (s.value, s.low, s.high)]
            for name in names
            for point in self.points(found, name)
            for cutoff in [point.cutoff]
            for side in [f"{cutoff.side} rank" if cutoff.is_rank else cutoff.side]
        )
        titles = (title + end for title in self._titles(found) for end in ("", ": low", ": high"))
        return frame(rows, "Learner", "Positive class", "Called", self.first, *titles)


CUTOFFS = PointTable(tables.cutoff_points, (*tables.LISTED, "called"), restated=True)
GAINS = PointTable(tables.gain_points, ("called", "recall", "precision", "lift"))
_BENEFITS = PointTable(tables.benefit_points, ("net_benefit", "called"), "Probability")


def _treating_all(found: Findings, name: str) -> list[float]:
    probabilities = (point.cutoff.threshold for point in _BENEFITS.points(found, name))
    return [float(tables.treat_all(found, name, each)) for each in probabilities]


def benefit_table(found: Findings, name: str) -> pd.DataFrame:
    all_ = list(map(wording.number, _treating_all(found, name)))
    return _BENEFITS.worded(found, name).assign(**{"Treating all": all_})


def full_benefit_table(found: Findings, names: Sequence[str]) -> pd.DataFrame:
    all_ = [each for name in names for each in _treating_all(found, name)]
    return _BENEFITS.full(found, names).assign(**{"Treating all": all_})
