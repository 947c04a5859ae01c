"""The answer to one question about one evaluation."""

from dataclasses import asdict, dataclass, replace
from itertools import combinations
from math import isfinite
from typing import Any

import numpy as np
import pandas as pd

from assess_core.cache import cached_property
from assess_core.errors import AssessError, Notice
from assess_core.experiment.evaluation import Evaluation, LearnerResult
from assess_core.experiment.learners.catalogue import LEARNERS
from assess_core.findings import baseline, caveats, records, wording
from assess_core.findings.answer import EvaluationAnswer, Named
from assess_core.findings.cutoffs import in_force, misses
from assess_core.findings.cutoffs.bootstrap import choice_error
from assess_core.findings.cutoffs.in_force import Cutoff
from assess_core.findings.drivers.importance import Importance, importances
from assess_core.findings.inference.adjustments import with_choice_error
from assess_core.findings.inference.catalogue import Test, choose_test, tests_for
from assess_core.findings.inference.gap import Gap
from assess_core.findings.inference.score_intervals import Score
from assess_core.findings.inference.tallies import overall_test, posterior_of, tally_of
from assess_core.findings.inference.track_record import caution_for
from assess_core.findings.metric_choice import chosen_metric, learners_with, obstacle
from assess_core.findings.metrics.estimate import Estimate
from assess_core.findings.metrics.sample import ValidationSample, validation_of
from assess_core.findings.objections import calibration_fault, objection_to
from assess_core.findings.question import Question
from assess_core.findings.scoring import estimate_sample, score_sample
from assess_core.findings.subgroups.of_predictions import subgroups_of, too_little
from assess_core.findings.subgroups.subgroup import Breakdown, Divided
from assess_core.findings.verdicts.advice import sharper_design
from assess_core.findings.verdicts.recommendation import (
    Recommendation,
    comparison,
    recommend,
)
from assess_core.findings.verdicts.verdict import Family, Pair, Verdict, judge
from assess_core.stats.metric_kinds import Metric
from assess_core.stats.metrics import METRICS, find_metric
from assess_core.stats.results import Bools, TestResult


@dataclass(frozen=True, eq=False, repr=False)
class Findings(Divided, EvaluationAnswer):
    """Scores with intervals, and verdicts in words. Made by `summarize`.

    Read `headline`, `score`, `verdicts`, `notices` and `caveats`, or take it all with `to_dict`,
    `scores_frame` and `verdicts_frame`. In a notebook it displays as a summary.
    """

    evaluation: Evaluation
    question: Question
    # For a subgroup: the whole evaluation, and which of its rows these are.
    part_of: tuple[Evaluation, Bools] | None = None

    def __post_init__(self) -> None:
        # Whatever is wrong with the question is said now, not when a part is first read.
        self.question.check(self.evaluation)
        _ = self._cutoffs
        if not learners_with(self, self.metric):
            reason = self._obstacle(self.evaluation.working[0], self.metric)
            assert reason is not None
            text = f"{self.metric.title} is not available here. {reason.text}"
            raise AssessError(text, setting=reason.setting)
        self._read_margin(in_points=isfinite(self.metric.span))
        if self.question.test and self._ranked:
            choose_test(self.estimate(self._ranked[0]), self.question.test)

    @property
    def positive(self) -> str | None:
        """None where several classes are averaged."""
        named = self.question.names_a_class(self.evaluation)
        return self.evaluation.classes[self.positive_index] if named else None

    def _learner(self, learner: Named) -> LearnerResult:
        return self.evaluation.learner(learner) if isinstance(learner, str) else learner

    def _obstacle(self, learner: Named, metric: Metric) -> Notice | None:
        return obstacle(self.evaluation, self.question, self._learner(learner), metric)

    @cached_property
    def _chosen_metric(self) -> tuple[Metric, Notice | None]:
        return chosen_metric(self)

    @property
    def metric(self) -> Metric:
        """The metric asked for, or else the usual one for these rows and learners."""
        return self._chosen_metric[0]

    @cached_property
    def metrics(self) -> tuple[Metric, ...]:
        """Those that some learner has. One with a setting joins once that is given."""
        listed = (m for m in METRICS.values() if m is self.metric or self.question.sets(m))
        return tuple(metric for metric in listed if learners_with(self, metric))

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

    def sample(self, learner: Named) -> ValidationSample:
        """Internal: the learner's predictions at the cut-off in force."""
        learner = self._learner(learner)
        return validation_of(self.evaluation).sample(learner, self.cutoff(learner.name))

    def _sample_for(self, learner: Named, metric: Metric) -> ValidationSample:
        """A cut-off changes only the metrics of the predicted classes."""
        if metric.needs == "labels":
            return self.sample(learner)
        return validation_of(self.evaluation).sample(self._learner(learner))

    def estimate(self, learner: Named, metric: Metric | None = None) -> Estimate:
        """Internal: what the intervals and tests are built on."""
        metric = metric or self.metric
        return estimate_sample(self._sample_for(learner, metric), self.question, metric)

    def score(self, learner: Named | ValidationSample, metric: str | None = None) -> Score:
        """A learner's score with its interval, by default on the metric asked for."""
        wanted = find_metric(metric) if metric else self.metric
        if isinstance(learner, ValidationSample):
            return score_sample(learner, self.question, wanted)
        if reason := self._obstacle(learner, wanted):
            return Score(None, method="None, since there is no score", note=reason.text)
        return score_sample(self._sample_for(learner, wanted), self.question, wanted)

    def contingency(self, learner: Named) -> list[list[int]] | None:
        """The contingency table (confusion matrix) over all splits, with true classes as rows."""
        if self._obstacle(learner, METRICS["recall"]):
            return None
        return self.sample(learner).table.tolist()

    def importance(self, learner: Named) -> tuple[Importance, ...] | None:
        """Each input column's permutation importance, largest first; None unless asked for."""
        learner = self._learner(learner)
        if learner.permuted is None or learner.name not in self.ranking:
            return None
        return validation_of(self.evaluation).cache.get(
            ("importance", learner.name),
            repr(self.question),
            lambda: importances(self.evaluation, self.question, self.metric, learner.name),
        )

    @cached_property
    def overall(self) -> TestResult | None:
        """Cochran's Q of the accuracy of three or more models on one sample."""
        return overall_test(list(map(self.sample, learners_with(self, METRICS["accuracy"]))))

    @cached_property
    def _values(self) -> dict[str, float]:
        """Of each learner whose score is defined."""
        values = {e.name: self.estimate(e).value for e in learners_with(self, self.metric)}
        return {name: value for name, value in values.items() if not np.isnan(value)}

    @cached_property
    def _off_rule(self) -> dict[str, str]:
        if self.part_of and self.question.rule:  # it is met, or missed, on all the rows
            return Findings(self.part_of[0], self.question)._off_rule
        return misses.leaders_off_rule(self, self._values)

    @cached_property
    def _ranked(self) -> list[str]:
        """The names in the ranking, in the order that they were given."""
        return [name for name in self._values if name not in self._off_rule]

    @cached_property
    def ranking(self) -> tuple[str, ...]:
        merits = {name: self.metric.merit(self._values[name]) for name in self._ranked}
        names = sorted(merits, key=lambda name: -misses.tie_breaker(self, name))
        return tuple(sorted(names, key=lambda name: -round(merits[name], 12)))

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
        if not self._ranked:
            return family
        caution, rate = caution_for(
            self.estimate(self._ranked[0]), self.question.test, self.question.confidence
        )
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
        error = choice_error(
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

    @cached_property
    def baseline_class(self) -> str:
        """The best class to give without looking at a row."""
        return baseline.best_class(self)

    @cached_property
    def baseline(self) -> LearnerResult | None:
        """Always giving `baseline_class`; None where the learners have separate samples."""
        if self.evaluation.design_info.separate:
            return None
        return baseline.always_saying(self.evaluation, self.baseline_class)

    @property
    def baseline_score(self) -> float | None:
        """What the baseline scores, if that is defined and worth comparing with."""
        if self.baseline is None or baseline.stand_in(self):
            return None
        value = self.estimate(self.baseline).value
        return None if np.isnan(value) else value

    @cached_property
    def baseline_verdicts(self) -> dict[str, Verdict]:
        """Each learner against the baseline, as a family of its own."""
        if self.baseline is None or self.baseline_score is None:
            return {}
        pairs = [self._pair(self._learner(name), self.baseline) for name in self._ranked]
        pairs = [baseline.checked_pair(pair, self.score(pair.a), self.metric) for pair in pairs]
        return {verdict.a: verdict for verdict in judge(pairs, self.family)}

    @cached_property
    def objection(self) -> str:
        return objection_to(self, self.best) if self.best else ""

    @cached_property
    def recommendation(self) -> Recommendation | None:
        sharper = sharper_design(self.evaluation)
        kinds = {
            e.name: LEARNERS.get((e.spec or "").split(":")[0]) for e in self.evaluation.working
        }
        simple = [name for name, kind in kinds.items() if kind and kind.simple]
        return recommend(self.ranking, self.verdicts, self.family, sharper, self.objection, simple)

    @cached_property
    def comparison(self) -> str:
        if not self.ranking and self._off_rule and self.question.rule:
            noun, aim = self.evaluation.noun, self.question.rule.aim
            return f"No {noun} reaches {aim}, so none is recommended."
        if not self.ranking:
            reason = self.score(self.evaluation.working[0]).note
            return f"No {self.evaluation.noun} has a {self.subject()}. {reason}"
        leader = self.ranking[0]
        if len(self.ranking) == 1:
            return self.score_text(leader)
        value = wording.score(self.metric, self.score(leader).value)
        return comparison(leader, value, self.verdicts, self.family)

    @cached_property
    def notices(self) -> tuple[Notice, ...]:
        aucs = [self.estimate(e, METRICS["auc"]) for e in learners_with(self, METRICS["auc"])]
        found = caveats.score_notices(self.evaluation, self.question, self.metric, aucs)
        cut = caveats.cutoff_notices(self._cutoffs.values(), self._off_rule)
        return (*self.evaluation.notices, *filter(None, self._chosen_metric[1:]), *found, *cut)

    @cached_property
    def caveats(self) -> tuple[Notice, ...]:
        found = caveats.reading_caveats(self.evaluation, self.question, self.metric, self.ranking)
        if self._margin_in_points:
            found += (caveats.margin_note(self.question, self.metric),)
        fault = calibration_fault(self, self.best) if self.best else None
        return (fault, *found) if fault and fault.text != self.objection else found

    def unranked(self, name: str) -> str:
        return "Left out" if name in self._off_rule else self.score(name).note

    def too_little(self, learner: str) -> str:
        return too_little(self, learner)

    @cached_property
    def breakdown(self) -> Breakdown:
        return Breakdown.of(self, subgroups_of)

    def learner_records(self) -> list[dict[str, Any]]:
        return [
            {
                "name": learner.name,
                "rank_low": self.places.get(learner.name, (None, None))[0],
                "rank_high": self.places.get(learner.name, (None, None))[1],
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
        return record | super().to_dict() | {"cochran_q": overall}

    def scores_frame(self) -> pd.DataFrame:
        """One row for each learner and metric."""
        return pd.DataFrame(
            {"learner": each.name, "metric": metric.key, **asdict(self.score(each, metric.key))}
            for each in self.evaluation.learners
            for metric in self.metrics
        )
