"""The answer to one question about a sheet of marks."""

from dataclasses import asdict, dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from assess_core.cache import Cache, cached_property
from assess_core.data.phrases import count, quote
from assess_core.errors import AssessError, Notice
from assess_core.experiment.evaluation import MarkSheet
from assess_core.findings import caveats, records, wording
from assess_core.findings.answer import Named
from assess_core.findings.inference.score_intervals import Score
from assess_core.findings.marks.costs import Cheapest, cheapest_of
from assess_core.findings.marks.inference import TESTS, Items, metric_of
from assess_core.findings.metrics.estimate import NamedInterval
from assess_core.findings.question import Question
from assess_core.findings.subgroups.of_marks import subgroups_of
from assess_core.findings.subgroups.subgroup import Breakdown, Divided
from assess_core.findings.verdicts.recommendation import Recommendation, comparison, recommend
from assess_core.findings.verdicts.verdict import Family, Pair, Verdict
from assess_core.options import options_of, stated
from assess_core.stats.metric_kinds import Metric
from assess_core.stats.results import Interval
from assess_core.stats.score_tests import sign_test

# The parts of a question that need no classes.
ASKED = ("metric", "confidence", "margin", "test", "interval", "adjust", "by")


@dataclass(frozen=True, eq=False, repr=False)
class Standings(Divided):
    """Mean marks with intervals, and paired verdicts. Made by `summarize` from a `MarkSheet`.

    Read `headline`, `score`, `verdicts`, `cheapest` and `notices`, or take it all with `to_dict`,
    `scores_frame` and `verdicts_frame`.
    """

    sheet: MarkSheet
    question: Question
    whole: "Standings | None" = None  # of which these items are a subgroup

    unit = "item"

    def __post_init__(self) -> None:
        question = self.question
        for name in sorted(stated(question).keys() - {*ASKED}):
            title = options_of(Question)[name].name.replace("_", " ")
            raise AssessError(f"Marks have no classes, so they take no {title}.", setting=name)
        # The share of right answers is the accuracy, by whichever name it is asked for.
        if question.metric not in (None, "mean", *["accuracy"][: self.sheet.pass_or_fail]):
            raise AssessError("Marks have one metric, the mean.", setting="metric")
        if question.test not in (None, key := self.items.test_key):
            raise AssessError(f"These marks are compared by the test “{key}”.", setting="test")
        self._read_margin(in_points=self.metric.percent)

    @cached_property
    def items(self) -> Items:
        """Internal."""
        return Items(self.sheet)

    @property
    def result(self) -> MarkSheet:
        return self.sheet

    @cached_property
    def metric(self) -> Metric:
        return self.whole.metric if self.whole else metric_of(self.sheet)

    @property
    def metrics(self) -> tuple[Metric, ...]:
        return (self.metric,)

    def subject(self, metric: Metric | None = None) -> str:
        return self.metric.noun

    @property
    def about(self) -> str:
        return "these models, on items like these"

    @property
    def names(self) -> tuple[str, ...]:
        return self.sheet.models

    @property
    def size(self) -> int:
        return len(self.sheet.marks)

    @property
    def groups(self) -> int:
        return self.items.groups

    @property
    def description(self) -> str:
        """Internal: the design in words."""
        sheet, parts = self.sheet, ["marks made elsewhere"]
        if sheet.tries is not None:
            most = f"{'up to ' if np.ptp(sheet.tries) else ''}{sheet.tries.max():,}"
            parts.append(f"{most} tries of each item")
        if self.groups:
            parts.append(f"in {count(self.groups, 'group')} by {quote(sheet.recipe.group)}")
        return ", ".join(parts)

    def place_of(self, name: Named) -> int:
        """Internal: in the sheet."""
        if name not in self.names:
            listed = ", ".join(map(quote, self.names))
            raise AssessError(f"There is no model called {quote(name)}. Choose from: {listed}.")
        return self.names.index(str(name))

    @cached_property
    def _means(self) -> dict[str, float]:
        return dict(zip(self.names, self.sheet.marks.mean(axis=0).tolist(), strict=True))

    @cached_property
    def _cache(self) -> Cache:
        return Cache()

    def interval(self, name: str) -> NamedInterval:
        """Internal: with its working."""
        place, question = self.place_of(name), self.question
        return self._cache.get(
            name, None, lambda: self.items.interval(place, question.confidence, question.interval)
        )

    def score(self, learner: Named, metric: str | None = None) -> Score:
        """A model's mean mark, with its interval."""
        if metric:
            self.asking(metric=metric)  # which refuses any other
        made, value = self.interval(str(learner)), self._means[str(learner)]
        found = made.interval.joined(Interval(value, value))
        found = found.clipped(self.metric.lowest, self.metric.highest)
        return Score(value, found.low, found.high, made.method[0].upper() + made.method[1:])

    @cached_property
    def costs(self) -> dict[str, Score]:
        """Each model's mean cost of an answer, where it is known."""
        found = {n: self.items.cost(p, self.question.confidence) for p, n in enumerate(self.names)}
        return {
            name: Score(each[0], each[1].low, each[1].high, "t over the items")
            for name, each in found.items()
            if each
        }

    @cached_property
    def cheapest(self) -> Cheapest | None:
        """The cheapest model that is not shown to be worse; None without costs."""
        return cheapest_of(self, self.costs, self.sheet.cost_name)

    @cached_property
    def ranking(self) -> tuple[str, ...]:
        merits = {name: round(self.metric.merit(mean), 12) for name, mean in self._means.items()}
        return tuple(sorted(merits, key=lambda name: -merits[name]))

    @cached_property
    def family(self) -> Family:
        return Family(self.metric, self.subject(), self.about, self.question, self.size, "items")

    @cached_property
    def pairs(self) -> tuple[Pair, ...]:
        def pair(a: str, b: str) -> Pair:
            run, key = self.items.gap(self.place_of(a), self.place_of(b)), self.items.test_key
            gap = run(self.question.confidence)
            return Pair(a, b, self._means[a], self._means[b], key, gap, run)

        return tuple(pair(*each) for each in combinations(self.names, 2))

    @property
    def test_title(self) -> str:
        """Internal."""
        return TESTS[self.items.test_key]

    @cached_property
    def recommendation(self) -> Recommendation | None:
        made = recommend(self.ranking, self.verdicts, self.family)
        nearest = next((v for v in self.leading_verdicts if v.outcome == "undecided"), None)
        if made is None or nearest is None or not nearest.rows_needed:
            return made
        pair = self.pairs[self.verdicts.index(nearest)]
        return replace(
            made, advice=wording.sentences(made.advice, pair.gap.outlook if pair.gap else "")
        )

    @property
    def comparison(self) -> str:
        leader = self.ranking[0]
        if len(self.ranking) == 1:
            return self.score_text(leader)
        value = wording.score(self.metric, self._means[leader])
        return comparison(leader, value, self.verdicts, self.family)

    @property
    def notices(self) -> tuple[Notice, ...]:
        return self.sheet.notices

    @property
    def caveats(self) -> tuple[Notice, ...]:
        margin = [caveats.margin_note(self.question, self.metric)] if self._margin_in_points else []
        return (*caveats.winners_curse(self.ranking), *margin)

    @cached_property
    def breakdown(self) -> Breakdown:
        return Breakdown.of(self, subgroups_of)

    def learner_records(self) -> list[dict[str, Any]]:
        return [
            {
                "name": name,
                "rank_low": self.places[name][0],
                "rank_high": self.places[name][1],
                "metrics": {self.metric.key: asdict(self.score(name))},
                "cost": asdict(self.costs[name]) if name in self.costs else None,
            }
            for name in self.names
        ]

    def verdict_record(self, verdict: Verdict) -> dict[str, Any]:
        a, b = (self.sheet.marks[:, self.place_of(name)] for name in (verdict.a, verdict.b))
        counts = not self.groups and verdict.difference is not None
        tally = asdict(sign_test(self.metric.sign * (a - b), "items")) if counts else None
        return records.verdict_record(verdict) | {"tally": tally}

    def to_dict(self) -> dict[str, Any]:
        sheet = self.sheet
        design = {"kind": "marks", "description": self.description, "groups": self.groups or None}
        design |= {"tries": 1 if sheet.tries is None else int(sheet.tries.max())}
        record = {"name": sheet.name, "rows": self.size, "validated_rows": self.size}
        record |= {"design": design, "higher_is_better": sheet.higher_is_better}
        return record | super().to_dict() | {"cheapest": self.cheapest and asdict(self.cheapest)}

    def scores_frame(self) -> pd.DataFrame:
        """One row for each model."""
        return pd.DataFrame(
            {"learner": name, "metric": self.metric.key, **asdict(self.score(name))}
            for name in self.names
        )
