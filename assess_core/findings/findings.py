"""The answer to one question about one evaluation. Each part is worked out when first read."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from assess_core.errors import AssessError, Notice
from assess_core.experiment.evaluation import Evaluation, LearnerResult
from assess_core.findings import caveats, display, obstacles, wording
from assess_core.findings.comparisons import choose_test, standing
from assess_core.findings.held import Held, held_by, remembered
from assess_core.findings.measures import CountMeasure, LossMeasure, Measure, RankMeasure
from assess_core.findings.question import Question
from assess_core.findings.scores import Score, score_of
from assess_core.findings.tallies import overall_test
from assess_core.findings.verdicts import Frame, Pair, Verdict, headline, judge
from assess_core.stats.metrics import METRICS, Focus, Metric, find_metric
from assess_core.stats.results import TestResult

_ABOUT = {
    "5x2": "the learning algorithms, trained on half of the data",
    **dict.fromkeys(
        ("single", "unpaired", "counts"), "these trained models, not the algorithms in general"
    ),
}


@dataclass(frozen=True, eq=False, repr=False)
class Findings:
    """Scores with intervals, and verdicts in words. Made by `summarize`.

    Read `headline`, `score`, `verdicts`, `notices` and `caveats`, or take it all with `to_dict`,
    `scores_frame` and `verdicts_frame`. In a notebook it displays as a summary.
    """

    evaluation: Evaluation
    question: Question

    def __post_init__(self) -> None:
        # Whatever is wrong with the question is said now, not when a part is first read.
        self.question.positive_of(self.evaluation)
        self.question.costs_of(self.evaluation)
        if isinstance(self.question.threshold, dict):
            for name in self.question.threshold:
                self.evaluation.learner(name)
        if self.metric not in self._offered:
            obstacle = self._obstacle(self.evaluation.working[0], self.metric)
            setting = "threshold" if "threshold" in obstacle else "metric"
            raise AssessError(
                f"{self.metric.title} cannot be had here. {obstacle}", setting=setting
            )
        if self.question.test and self._defined:
            choose_test(self.measure(self._defined[0]), self.question.test)

    @cached_property
    def _positive(self) -> int:
        return self.question.positive_of(self.evaluation)

    @cached_property
    def _focus(self) -> Focus:
        return self.question.focus_of(self.evaluation)

    def _obstacle(self, learner: LearnerResult, metric: Metric) -> str:
        return obstacles.obstacle(self.evaluation, self.question, learner, metric)

    @cached_property
    def _offered(self) -> list[Metric]:
        learners = self.evaluation.working
        return [
            m for m in METRICS.values() if not all(self._obstacle(each, m) for each in learners)
        ]

    @cached_property
    def metric(self) -> Metric:
        """The metric asked for; otherwise the first of accuracy and AUC that most learners have."""
        if self.question.metric:
            return METRICS[self.question.metric]
        return obstacles.usual_metric(self.evaluation, self.question)

    @cached_property
    def metrics(self) -> tuple[Metric, ...]:
        """Those that some learner has. F-β and cost join once they say something new."""
        idle = {"f_beta": self.question.beta == 1, "cost": self.question.costs is None}
        return tuple(m for m in self._offered if m is self.metric or not idle.get(m.key))

    @property
    def positive(self) -> str | None:
        """None where several classes are averaged."""
        named = isinstance(self._focus, int) or self.evaluation.two_class
        return self.evaluation.classes[self._positive] if named else None

    def subject(self, metric: Metric | None = None) -> str:
        """The metric in words, with the class that it is about."""
        metric = metric or self.metric
        noun = f"F-β (β = {self.question.beta:g})" if metric.key == "f_beta" else metric.noun
        if not metric.per_class:
            return noun
        ranked_pair = metric.family == "ranking" and self.evaluation.two_class
        if isinstance(self._focus, int) or ranked_pair:
            return f"{noun} for “{self.positive}”"
        return f"{'macro' if metric.family == 'ranking' else self._focus}-averaged {noun}"

    @property
    def about(self) -> str:
        """What the scores and verdicts speak of."""
        return _ABOUT.get(self.evaluation.design, "the learning algorithms on data like these")

    def _learner(self, learner: str | LearnerResult) -> LearnerResult:
        return self.evaluation.learner(learner) if isinstance(learner, str) else learner

    def _held(self, learner: str | LearnerResult) -> Held:
        learner = self._learner(learner)
        return held_by(
            self.evaluation, learner, self._positive, self.question.threshold_of(learner)
        )

    def measure(self, learner: str | LearnerResult, metric: Metric | None = None) -> Measure:
        """Internal: what the intervals and tests are built on."""
        metric, learner = metric or self.metric, self._learner(learner)
        held = (
            self._held(learner) if metric.needs == "labels" else held_by(self.evaluation, learner)
        )
        focus, positive = self._focus, self._positive
        if metric.family == "counts":
            beta = self.question.beta if metric.key == "f_beta" else 1.0
            return remembered(
                held.memo,
                (metric.key, focus),
                beta,
                lambda: CountMeasure(metric, held, focus, beta),
            )
        if metric.family == "ranking":
            return remembered(
                held.memo,
                metric.key,
                (focus, positive),
                lambda: RankMeasure(metric, held, focus, positive),
            )
        costs = self.question.costs_of(self.evaluation)
        key = positive, costs.tobytes() if metric.key == "cost" else None
        return remembered(
            held.memo, metric.key, key, lambda: LossMeasure(metric, held, positive, costs)
        )

    def score(self, learner: str | LearnerResult, metric: str | None = None) -> Score:
        """A learner's score with its interval, by default on the metric asked for."""
        wanted, learner = find_metric(metric) if metric else self.metric, self._learner(learner)
        if obstacle := self._obstacle(learner, wanted):
            return Score(None, method="None, since there is no score", note=obstacle)
        measure = self.measure(learner, wanted)
        return score_of(measure, self.question, caveats.score_note(measure, self._positive))

    def contingency(self, learner: str | LearnerResult) -> list[list[int]] | None:
        """Counts added over all splits, with the true classes as rows."""
        if self._obstacle(self._learner(learner), METRICS["recall"]):
            return None
        return self._held(learner).table.tolist()

    def fixed(self, name: str) -> LearnerResult:
        """Internal: the learner with its predictions as they now stand, whatever is asked next."""
        held = self._held(name)
        changed = replace(
            held.learner, name=f"{name}, fixed", predicted=held.predicted, scores=None
        )
        return remembered(held.memo, "fixed", None, lambda: changed)

    @cached_property
    def overall(self) -> TestResult | None:
        """Cochran's Q of the accuracy of three or more models on one sample."""
        able = [e for e in self.evaluation.working if not self._obstacle(e, METRICS["accuracy"])]
        return overall_test([self._held(each) for each in able])

    @cached_property
    def _defined(self) -> list[LearnerResult]:
        able = (each for each in self.evaluation.working if not self._obstacle(each, self.metric))
        return [each for each in able if not np.isnan(self.measure(each).value)]

    @cached_property
    def ranking(self) -> tuple[str, ...]:
        """The learners that have a score, the best first."""
        sign = -1 if self.metric.higher_is_better else 1
        ordered = sorted(self._defined, key=lambda each: sign * round(self.measure(each).value, 12))
        return tuple(each.name for each in ordered)

    @cached_property
    def _frame(self) -> Frame:
        evaluation = self.evaluation
        single = evaluation.design in _ABOUT and evaluation.design != "5x2"
        size, unit = (
            (evaluation.validated_rows, "validation rows")
            if single
            else (len(evaluation.truth), "rows")
        )
        if evaluation.design == "kfold":
            size = evaluation.validated_rows
        frame = Frame(self.metric, self.subject(), self.about, self.question, size, unit)
        if not self._defined:
            return frame
        caution, rate = standing(self.measure(self._defined[0]), self.question.test)
        return replace(frame, caution=caution, false_alarm_rate=rate)

    def _pair(self, a: LearnerResult, b: LearnerResult) -> Pair:
        for each in (a, b):
            if self._obstacle(each, self.metric) or np.isnan(self.measure(each).value):
                note = self.score(each).note
                reason = note if each.name in note else f"{each.name}: {note}"
                return Pair(a.name, b.name, None, None, "", None, reason)
        of_a, of_b = self.measure(a), self.measure(b)
        test = choose_test(of_a, self.question.test)
        gap = test.run(of_a, of_b, self.question)
        gap = replace(gap, title=gap.title or test.title)
        return Pair(a.name, b.name, of_a.value, of_b.value, test.key, gap)

    @cached_property
    def verdicts(self) -> tuple[Verdict, ...]:
        """Every pair of learners that did not fail, in the order that they were given."""
        return judge(
            [self._pair(*pair) for pair in combinations(self.evaluation.working, 2)], self._frame
        )

    @cached_property
    def baseline(self) -> LearnerResult | None:
        """Always saying the commonest class; None where the learners have separate samples."""
        evaluation = self.evaluation
        if evaluation.learners[0].only_split is not None:
            return None

        def make() -> LearnerResult:
            shares, size = evaluation.class_sizes / len(evaluation.truth), len(evaluation.rows)
            predicted = np.broadcast_to(shares.argmax(), size)
            return LearnerResult(
                "the baseline", predicted, np.broadcast_to(shares, (size, len(shares))), True
            )

        return remembered(evaluation.memo, "baseline", None, make)

    @cached_property
    def _against_baseline(self) -> "Findings":
        """The baseline has no threshold to move."""
        if not isinstance(self.question.threshold, float):
            return self
        names = (learner.name for learner in self.evaluation.working)
        return self.asking(threshold=dict.fromkeys(names, self.question.threshold))

    @property
    def baseline_score(self) -> float | None:
        """What always saying the commonest class scores, if that is defined."""
        value = self._against_baseline.measure(self.baseline).value if self.baseline else np.nan
        return None if np.isnan(value) else value

    @cached_property
    def baseline_verdicts(self) -> dict[str, Verdict]:
        """Each learner against the baseline, as a family of its own."""
        if self.baseline is None:
            return {}
        pairs = [self._against_baseline._pair(each, self.baseline) for each in self._defined]
        return {verdict.a: verdict for verdict in judge(pairs, self._frame)}

    @cached_property
    def headline(self) -> str:
        """The answer in a sentence or two."""
        if not self.ranking:
            return (
                f"No learner has a {self.subject()}. {self.score(self.evaluation.working[0]).note}"
            )
        leader = self.ranking[0]
        if len(self.ranking) == 1:
            return self.score_text(leader)
        value = wording.score(self.metric, self.score(leader).value)
        return headline(leader, value, self.verdicts, self._frame)

    def score_text(self, name: str) -> str:
        """One learner's score and interval in a sentence."""
        score, level = self.score(name), wording.level(self.question.confidence)
        if score.value is None:
            return f"{name} has no {self.subject()}. {score.note}"
        within = wording.score_range(self.metric, score.low, score.high)
        value = wording.score(self.metric, score.value)
        return f"The {self.subject()} of {name} is {value} ({level} interval {within})."

    @property
    def leading_verdicts(self) -> list[Verdict]:
        """The best scorer against its nearest rivals, where the headline has no room for them."""
        if len(self.ranking) < 3:
            return []
        by_pair = {frozenset((verdict.a, verdict.b)): verdict for verdict in self.verdicts}
        return [by_pair[frozenset((self.ranking[0], rival))] for rival in self.ranking[1:4]]

    @cached_property
    def notices(self) -> tuple[Notice, ...]:
        """What was found amiss in the data, the run or the scores."""
        measures = [
            self.measure(each, METRICS["auc"])
            for each in self.evaluation.working
            if not self._obstacle(each, METRICS["auc"])
        ]
        return (
            *self.evaluation.notices,
            *caveats.score_notices(self.evaluation, self.question, measures),
        )

    @cached_property
    def caveats(self) -> tuple[Notice, ...]:
        """How to read these results, although nothing is amiss."""
        return caveats.reading_caveats(self.evaluation, self.question, self.metric, self.ranking)

    def asking(self, **changes: Any) -> "Findings":
        """The findings for a changed question; it takes the options of `summarize`."""
        return Findings(self.evaluation, replace(self.question, **changes))

    def to_dict(self) -> dict[str, Any]:
        """What the command prints as JSON. Undefined numbers are None."""
        return display.findings_record(self)

    def scores_frame(self) -> pd.DataFrame:
        """One row for each learner and metric."""
        return display.scores_frame(self)

    def verdicts_frame(self) -> pd.DataFrame:
        """One row for each pair."""
        return display.verdicts_frame(self.verdicts)

    def __repr__(self) -> str:
        return f"<Findings: {self.headline}>"

    def _repr_html_(self) -> str:
        return display.findings_html(self)
