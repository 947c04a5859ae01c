"""The answer to one question about one evaluation."""

from dataclasses import asdict, dataclass, field, replace
from itertools import combinations
from math import isfinite
from typing import Any

import numpy as np
import pandas as pd

from assess_core.cache import cached_property
from assess_core.errors import AssessError, Notice
from assess_core.experiment.evaluation import Evaluation, LearnerResult
from assess_core.findings import caveats, metric_choice, records, wording
from assess_core.findings.answer import EvaluationAnswer
from assess_core.findings.cutoffs import in_force
from assess_core.findings.cutoffs.in_force import Cutoff
from assess_core.findings.drivers.importance import Importance, importances
from assess_core.findings.inference.adjustments import with_choice_error
from assess_core.findings.inference.catalogue import Test, choose_test, tests_for
from assess_core.findings.inference.gap import Gap
from assess_core.findings.inference.score_intervals import Score, score_of
from assess_core.findings.inference.tallies import overall_test, posterior_of, tally_of
from assess_core.findings.inference.track_record import caution_for
from assess_core.findings.metrics.estimate import Estimate
from assess_core.findings.metrics.kinds import estimate_of
from assess_core.findings.metrics.sample import ValidationSample, validation_of
from assess_core.findings.question import Question, baseline_class
from assess_core.findings.subgroups.differences import Difference
from assess_core.findings.subgroups.subgroup import Breakdown, Subgroup
from assess_core.findings.verdicts.advice import sharper_design
from assess_core.findings.verdicts.recommendation import Recommendation, headline, recommend
from assess_core.findings.verdicts.verdict import Family, Pair, Verdict, judge
from assess_core.stats.metric_kinds import Metric, RankMetric
from assess_core.stats.metrics import METRICS, find_metric
from assess_core.stats.results import Bools, TestResult

Named = str | LearnerResult


@dataclass(frozen=True, eq=False, repr=False)
class Findings(EvaluationAnswer):
    """Scores with intervals, and verdicts in words. Made by `summarize`.

    Read `headline`, `score`, `verdicts`, `notices` and `caveats`, or take it all with `to_dict`,
    `scores_frame` and `verdicts_frame`. In a notebook it displays as a summary.
    """

    evaluation: Evaluation
    question: Question
    # Where these are some of the rows of a larger evaluation: that, and which of its rows.
    part_of: tuple[Evaluation, Bools] | None = None
    _margin_in_points: bool = field(default=False, init=False)

    def __post_init__(self) -> None:
        # Whatever is wrong with the question is said now, not when a part is first read.
        self.question.check(self.evaluation)
        _ = self._cutoffs
        if self.metric not in self._offered:
            obstacle = self._obstacle(self.evaluation.working[0], self.metric)
            assert obstacle is not None
            raise AssessError(
                f"{self.metric.title} cannot be had here. {obstacle.text}", setting=obstacle.setting
            )
        if (margin := self.question.margin) and 1 <= margin < 100 and isfinite(self.metric.span):
            object.__setattr__(self, "question", replace(self.question, margin=margin / 100))
            object.__setattr__(self, "_margin_in_points", True)
        if self.question.test and self._defined:
            choose_test(self.estimate(self._defined[0]), self.question.test)

    @property
    def result(self) -> Evaluation:
        return self.evaluation

    @cached_property
    def positive_index(self) -> int:
        """Where the positive class, or the default one, stands among the classes."""
        return self.question.positive_of(self.evaluation)

    @property
    def positive(self) -> str | None:
        """None where several classes are averaged."""
        named = self.question.names_a_class(self.evaluation)
        return self.evaluation.classes[self.positive_index] if named else None

    def _learner(self, learner: Named) -> LearnerResult:
        return self.evaluation.learner(learner) if isinstance(learner, str) else learner

    def _obstacle(self, learner: Named, metric: Metric) -> Notice | None:
        return metric_choice.obstacle(
            self.evaluation, self.question, self._learner(learner), metric
        )

    def _able(self, metric: Metric) -> list[LearnerResult]:
        return [each for each in self.evaluation.working if not self._obstacle(each, metric)]

    @cached_property
    def _offered(self) -> list[Metric]:
        return list(filter(self._able, METRICS.values()))

    @cached_property
    def _judged_by(self) -> tuple[Metric, Notice | None]:
        if self.question.metric:
            return METRICS[self.question.metric], None
        metric, decision = metric_choice.usual_metric([self.evaluation], self.question)
        if decision and self.question.test:
            # To name a test of accuracy, such as McNemar's, is to ask for accuracy.
            offered = tests_for(self.estimate(self._able(metric)[0], metric))
            if self.question.test not in (test.key for test in offered):
                return METRICS["accuracy"], None
        return metric, decision

    @property
    def metric(self) -> Metric:
        """The metric asked for, or else the usual one for these rows and learners."""
        return self._judged_by[0]

    @cached_property
    def metrics(self) -> tuple[Metric, ...]:
        """Those that some learner has. One with a setting joins once that is given."""
        return tuple(m for m in self._offered if m is self.metric or self.question.sets(m))

    def on_metric(self, key: str) -> "Findings":
        """Internal: the same question of a metric. A margin or test holds only for its own."""
        same = METRICS[key] is self.metric
        return self if same else self.asking(metric=key, margin=None, test=None)

    def subject(self, metric: Metric | None = None) -> str:
        """The metric in words, with the class that it is about."""
        metric = metric or self.metric
        noun, focus = self.question.noun(metric), self.question.focus_of(self.evaluation, metric)
        if not metric.per_class:
            return noun
        if not isinstance(focus, int):
            return f"{focus}-averaged {noun}"
        return f"{noun} for “{self.positive}”{self.question.condition(self.evaluation, metric)}"

    @property
    def about(self) -> str:
        return self.evaluation.design_info.about

    @cached_property
    def _cutoffs(self) -> dict[str, Cutoff]:
        """A part of the rows keeps the cut-offs that were chosen on all of them."""
        whole, keep = self.part_of or (self.evaluation, None)
        found = {e.name: in_force.cutoff_of(whole, self.question, e) for e in whole.working}
        return {name: c if keep is None else c.within(keep) for name, c in found.items() if c}

    def cutoff(self, name: str) -> Cutoff | None:
        """Internal: the one in force. None leaves the learner's own predictions as they are."""
        return self._cutoffs.get(name)

    @property
    def cutoff_text(self) -> str:
        """The cut-offs that were asked for, in words; empty if there are none."""
        return in_force.statement(list(self._cutoffs.values()))

    def subset(self, keep: Bools) -> "Findings":
        """Internal: the same question of the marked rows alone."""
        return replace(
            self, evaluation=self.evaluation.subset(keep), part_of=(self.evaluation, keep)
        )

    def sample(self, learner: Named) -> ValidationSample:
        """Internal: the learner's predictions at the cut-off in force."""
        learner = self._learner(learner)
        cutoff = None if learner.scores is None else self.cutoff(learner.name)
        return validation_of(self.evaluation).sample(learner, cutoff)

    def estimate(self, learner: Named, metric: Metric | None = None) -> Estimate:
        """Internal: what the intervals and tests are built on."""
        metric, learner = metric or self.metric, self._learner(learner)
        as_fitted = metric.needs != "labels"  # a threshold moves no score
        sample = (
            validation_of(self.evaluation).sample(learner) if as_fitted else self.sample(learner)
        )
        return self.estimate_on(sample, metric)

    def estimate_on(self, sample: ValidationSample, metric: Metric) -> Estimate:
        """Internal: of any predictions for the validated rows."""
        return estimate_of(metric, sample, self.question.scoring(self.evaluation, metric))

    def score(self, learner: Named, metric: str | None = None) -> Score:
        """A learner's score with its interval, by default on the metric asked for."""
        wanted = find_metric(metric) if metric else self.metric
        if obstacle := self._obstacle(learner, wanted):
            return Score(None, method="None, since there is no score", note=obstacle.text)
        return self.score_of(self.estimate(learner, wanted))

    def score_of(self, estimate: Estimate) -> Score:
        """Internal: with its interval at the question's confidence."""
        return score_of(estimate, self.question.confidence, caveats.score_note(estimate))

    def contingency(self, learner: Named) -> list[list[int]] | None:
        """Counts added over all splits, with the true classes as rows."""
        if self._obstacle(learner, METRICS["recall"]):
            return None
        return self.sample(learner).table.tolist()

    def importance(self, learner: Named) -> tuple[Importance, ...] | None:
        """What each input column is worth to it, largest first; None unless that was asked for."""
        name, shuffled = self._learner(learner).name, self._learner(learner).permuted
        if shuffled is None or name not in self.ranking:
            return None

        def make() -> tuple[Importance, ...]:
            early = self.evaluation.first_repeats(shuffled.repeats)
            part = Findings(early, replace(self.question, metric=self.metric.key, test=None))
            if len(shuffled.rows) < early.validated_rows:
                part = part.subset(shuffled.marks(len(early.truth)))
            own = part.evaluation.learner(name)
            return importances(own, shuffled, part.estimate, self.question.confidence)

        cache = validation_of(self.evaluation).cache
        return cache.get(("importance", name), repr(self.question), make)

    def fixed(self, name: str) -> LearnerResult:
        """Internal: the learner with its predictions as they now stand, whatever is asked next."""
        sample = self.sample(name)
        changed = replace(
            sample.learner, name=f"{name}, fixed", predicted=sample.predicted, scores=None
        )
        return sample.cache.get("fixed", None, lambda: changed)

    @cached_property
    def overall(self) -> TestResult | None:
        """Cochran's Q of the accuracy of three or more models on one sample."""
        return overall_test(list(map(self.sample, self._able(METRICS["accuracy"]))))

    @cached_property
    def _with_value(self) -> list[LearnerResult]:
        return [each for each in self._able(self.metric) if not np.isnan(self.estimate(each).value)]

    @cached_property
    def _off_rule(self) -> dict[str, str]:
        """Those that would lead only because they miss the rule's aim, each with how it does."""
        rule = self.question.rule
        if self.part_of or not (rule and rule.contest and rule.contest[0] is self.metric):
            return {}
        if self.question.cutoff_class(self.evaluation) != self.question.focus_of(
            self.evaluation, self.metric
        ):
            return {}
        misses, values = {}, {e.name: self.estimate(e).value for e in self._with_value}
        for name in values:
            sample = self.sample(name)
            called = sample.table[:, self.positive_index].sum() / sample.repeats
            misses[name] = rule.missed(self.score(name, rule.metric.key).high, called, sample.size)
        best = max((values[name] for name in values if not misses[name]), default=np.inf)
        return {name: miss for name, miss in misses.items() if miss and values[name] > best}

    @cached_property
    def _defined(self) -> list[LearnerResult]:
        return [each for each in self._with_value if each.name not in self._off_rule]

    @cached_property
    def ranking(self) -> tuple[str, ...]:
        merits = {e.name: self.metric.merit(self.estimate(e).value) for e in self._defined}
        return tuple(sorted(merits, key=lambda name: -round(merits[name], 12)))

    @property
    def offered_tests(self) -> list[Test]:
        return tests_for(self.estimate(self.ranking[0])) if self.ranking else []

    @property
    def test_caution(self) -> str:
        return self.family.caution if len(self.ranking) > 1 else ""

    @cached_property
    def family(self) -> Family:
        evaluation, design = self.evaluation, self.evaluation.design_info
        validated = design.trained_once or design.partition
        size = evaluation.validated_rows if validated else len(evaluation.truth)
        unit = "validation rows" if design.trained_once else "rows"
        family = Family(self.metric, self.subject(), self.about, self.question, size, unit)
        if not self._defined:
            return family
        caution, rate = caution_for(self.estimate(self._defined[0]), self.question.test)
        return replace(family, caution=caution, false_alarm_rate=rate)

    def _pair(self, a: LearnerResult, b: LearnerResult) -> Pair:
        for each in (a, b):
            if self._obstacle(each, self.metric):
                return Pair(a.name, b.name, obstacle=self.score(each).note)
            if np.isnan(self.estimate(each).value):
                return Pair(a.name, b.name, obstacle=f"{each.name}: {self.score(each).note}")
            if miss := self._off_rule.get(each.name):
                return Pair(a.name, b.name, obstacle=f"{each.name} {miss}.")
        of_a, of_b = self.estimate(a), self.estimate(b)
        test = choose_test(of_a, self.question.test)
        error = in_force.choice_error(
            [(each, self.cutoff(each.sample.learner.name)) for each in (of_a, of_b)]
        )

        def run(confidence: float) -> Gap:
            return with_choice_error(test.run(of_a, of_b, confidence), error, confidence)

        return Pair(
            a.name, b.name, of_a.value, of_b.value, test.key, run(self.question.confidence), run
        )

    @cached_property
    def pairs(self) -> tuple[Pair, ...]:
        return tuple(self._pair(*pair) for pair in combinations(self.evaluation.working, 2))

    @property
    def baseline_class(self) -> str:
        """The best answer without looking at a row."""
        return self.evaluation.classes[baseline_class(self.evaluation, self.question, self.metric)]

    @cached_property
    def baseline(self) -> LearnerResult | None:
        """Always giving `baseline_class`; None where the learners have separate samples."""
        evaluation, said = self.evaluation, self.evaluation.classes.index(self.baseline_class)
        if evaluation.design_info.separate:
            return None

        def make() -> LearnerResult:
            shares = evaluation.validated_sizes / evaluation.validated_rows
            size = len(evaluation.rows)
            predicted = np.broadcast_to(said, size)
            return LearnerResult(
                "the baseline", predicted, np.broadcast_to(shares, (size, len(shares))), True
            )

        return validation_of(evaluation).cache.get("baseline", said, make)

    @property
    def baseline_score(self) -> float | None:
        """What the baseline scores, if that is defined."""
        value = self.estimate(self.baseline).value if self.baseline else np.nan
        return None if np.isnan(value) else value

    @cached_property
    def baseline_verdicts(self) -> dict[str, Verdict]:
        """Each learner against the baseline, as a family of its own."""
        if self.baseline is None:
            return {}
        pairs = [self._pair(each, self.baseline) for each in self._defined]
        for place, pair in enumerate(pairs):
            # A chart draws the baseline as a line, which a better learner's interval must clear.
            if pair.gap and self.score(pair.a).holds(pair.value_b):
                no_winner_because = "The baseline's score lies within the other's interval."
                pairs[place] = replace(
                    pair, gap=replace(pair.gap, no_winner_because=no_winner_because)
                )
        return {verdict.a: verdict for verdict in judge(pairs, self.family)}

    @cached_property
    def recommendation(self) -> Recommendation | None:
        made = recommend(
            self.ranking, self.pairs, self.verdicts, self.family, sharper_design(self.evaluation)
        )
        if not (made and self.baseline and all(p.gap.trusted for p in self.pairs if p.gap)):
            return made
        # Guessing is known to score that, and ranking the baseline's rows would take a sort.
        metric = self.metric
        ranks = isinstance(metric, RankMetric) and metric.chance is not None
        floor, score = metric.chance if ranks else self.baseline_score, self.score(made.learner)
        # No model can beat a baseline that is perfect on this metric, as it is on specificity.
        if floor is None or floor == metric.ideal or score.value is None:
            return made
        if (unclear := score.holds(floor)) or metric.merit(score.value) < metric.merit(floor):
            return made.below_baseline(f"always saying “{self.baseline_class}”", surely=not unclear)
        return made

    @cached_property
    def headline(self) -> str:
        if not self.ranking:
            reason = self.score(self.evaluation.working[0]).note
            return f"No {self.evaluation.noun} has a {self.subject()}. {reason}"
        leader = self.ranking[0]
        if len(self.ranking) == 1:
            return self.score_text(leader)
        value = wording.score(self.metric, self.score(leader).value)
        return headline(leader, value, self.verdicts, self.recommendation, self.family)

    def score_text(self, name: str) -> str:
        """One learner's score and interval in a sentence."""
        score, level = self.score(name), wording.level(self.question.confidence)
        if score.value is None:
            return f"{name} has no {self.subject()}. {score.note}"
        within = wording.score_range(self.metric, score.low, score.high)
        value = wording.score(self.metric, score.value)
        return f"The {self.subject()} of {name} is {value} ({level} interval {within})."

    @cached_property
    def notices(self) -> tuple[Notice, ...]:
        aucs = [self.estimate(each, METRICS["auc"]) for each in self._able(METRICS["auc"])]
        found = caveats.score_notices(self.evaluation, self.question, self.metric, aucs)
        cut = caveats.cutoff_notices(self._cutoffs.values(), self._off_rule)
        return (*self.evaluation.notices, *filter(None, self._judged_by[1:]), *found, *cut)

    @cached_property
    def caveats(self) -> tuple[Notice, ...]:
        found = caveats.reading_caveats(self.evaluation, self.question, self.metric, self.ranking)
        if self._margin_in_points:
            return (*found, caveats.margin_note(self.question, self.metric))
        return found

    def unranked(self, name: str) -> str:
        """Internal: why a learner has no place in the ranking."""
        miss = self._off_rule.get(name)
        return f"It {miss}." if miss else self.score(name).note

    @cached_property
    def breakdown(self) -> Breakdown:
        """Internal: the subgroups, with their notices."""
        return Breakdown.of(self)

    @property
    def subgroups(self) -> tuple[Subgroup, ...]:
        """Those of each column in the question's `by`."""
        return self.breakdown.subgroups

    @property
    def subgroup_differences(self) -> tuple[Difference, ...]:
        """Whether each score, and each gap, really differs between a column's subgroups."""
        return self.breakdown.differences

    def learner_records(self) -> list[dict[str, Any]]:
        return [
            {
                "name": learner.name,
                "contingency": self.contingency(learner),
                "metrics": {m.key: asdict(self.score(learner, m.key)) for m in self.metrics},
                **records.training_record(learner),
                "importance": (found := self.importance(learner)) and list(map(asdict, found)),
            }
            for learner in self.evaluation.learners
        ]

    def verdict_record(self, verdict: Verdict) -> dict[str, Any]:
        tally = bayes = None
        if verdict.difference is not None:
            a, b = self.estimate(verdict.a), self.estimate(verdict.b)
            tally, bayes = tally_of(a, b), posterior_of(a, b, self.question.margin)
        counts = {"tally": tally and asdict(tally), "bayes": bayes and asdict(bayes)}
        return records.verdict_record(verdict) | counts

    def to_dict(self) -> dict[str, Any]:
        overall = self.overall and {
            key: getattr(self.overall, key) for key in ("statistic", "df", "p_value")
        }
        record = records.data_record(self.evaluation, self.positive)
        record |= {"cutoffs": self.cutoff_text, "prevalence": self.question.prevalence}
        record |= {"learners": self.learner_records(), "cochran_q": overall, **super().to_dict()}
        record["verdicts"] = list(map(self.verdict_record, self.verdicts))
        return record | self.breakdown.to_dict()

    def scores_frame(self) -> pd.DataFrame:
        """One row for each learner and metric."""
        return pd.DataFrame(
            {"learner": each.name, "metric": metric.key, **asdict(self.score(each, metric.key))}
            for each in self.evaluation.learners
            for metric in self.metrics
        )

    def _leaderboard(self) -> pd.DataFrame:
        metric, scores = self.metric, list(map(self.score, self.ranking))
        return pd.DataFrame(
            {
                self.evaluation.noun.title(): self.ranking,
                metric.title: [wording.score(metric, each.value) for each in scores],
                "Interval": [wording.score_range(metric, each.low, each.high) for each in scores],
            }
        )
