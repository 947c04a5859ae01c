"""The answer over many data sets: mean ranks, Friedman's test, and Wilcoxon's for each pair."""

from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations
from math import inf
from typing import Any

import numpy as np
import pandas as pd

from assess_core.cache import cached_property
from assess_core.data.roles import ScoreTable
from assess_core.data.scores.direction import DIRECTION
from assess_core.errors import AssessError, Notice
from assess_core.experiment.evaluation import Collection
from assess_core.findings import wording
from assess_core.findings.answer import Answer
from assess_core.findings.baseline import against_baseline
from assess_core.findings.findings import Findings
from assess_core.findings.inference.gap import Gap, named_interval
from assess_core.findings.inference.split_tests import t_of_gaps
from assess_core.findings.metric_choice import usual_metric
from assess_core.findings.question import Question
from assess_core.findings.records import plain
from assess_core.findings.subgroups.subgroup import ONE_DATA_SET
from assess_core.findings.verdicts.advice import too_few_data_sets
from assess_core.findings.verdicts.recommendation import comparison
from assess_core.findings.verdicts.verdict import Family, Pair
from assess_core.stats import score_tests
from assess_core.stats.friedman import Friedman, critical_difference, friedman
from assess_core.stats.metric_kinds import Metric
from assess_core.stats.metrics import METRICS
from assess_core.stats.results import Floats, Interval

_ANY_SCORE = Metric("score", "Score", "As in the table.", lowest=-inf, highest=inf, percent=False)


def _mean_interval(values: Floats, confidence: float) -> Interval:
    return score_tests.paired_t(values, confidence=confidence).interval


@dataclass(frozen=True, eq=False, repr=False)
class Rankings(Answer):
    """How learners compare over many data sets. Made by `summarize` from a `Collection`.

    Read `headline`, `leader`, `mean_ranks`, `verdicts` and `notices`, or take it all with
    `to_dict`, `scores_frame` and `verdicts_frame`.
    """

    collection: Collection
    question: Question

    def __post_init__(self) -> None:
        if self.question.by:
            raise AssessError(ONE_DATA_SET, setting="by")
        if self.question.test not in (None, "wilcoxon"):
            raise AssessError("Many data sets are compared by the test “wilcoxon”.", setting="test")
        if min(self._table.scores.shape) < 2:
            raise AssessError(
                "A ranking needs at least two learners with a score on at least two data sets. "
                + " ".join(notice.text for notice in self._table.notices)
            )

    @property
    def result(self) -> Collection:
        return self.collection

    @property
    def about(self) -> str:
        return "the learning algorithms on data sets like these"

    def subject(self) -> str:
        return f"mean {self.metric.noun}"

    @property
    def metrics(self) -> tuple[Metric, ...]:
        return self.parts[0].metrics if self.parts else ()

    @cached_property
    def _judged_by(self) -> tuple[Metric, Notice | None]:
        if self.question.metric or self.collection.table:
            return METRICS.get(self.question.metric or "", _ANY_SCORE), None
        return usual_metric(self.collection.evaluations, self.question)

    @cached_property
    def metric(self) -> Metric:
        named, table = self._judged_by[0], self.collection.table
        if table is None:
            return named
        # A metric that the user names comes before a direction that Assess chose.
        chosen = any(each.kind == DIRECTION and each.applied for each in table.notices)
        overruled = chosen and named is not _ANY_SCORE
        # The table's scale is unknown: it may hold shares or percentages.
        return replace(
            _ANY_SCORE,
            key=named.key,
            title=named.title,
            proper_noun=named.proper_noun,
            beats=named.beats,
            higher_is_better=named.higher_is_better
            and (overruled or self.collection.higher_is_better),
            best_at=named.best_at,
        )

    @cached_property
    def parts(self) -> tuple[Findings, ...]:
        """The findings on each data set, where the learners were run here."""
        if not self.collection.evaluations:
            return ()
        # The test and the margin are about the comparison over all the sets.
        each = replace(self.question, metric=self.metric.key, test=None, margin=None)
        return tuple(Findings(evaluation, each) for evaluation in self.collection.evaluations)

    @cached_property
    def _table(self) -> ScoreTable:
        if self.collection.table is not None:
            return self.collection.table
        names = [learner.name for learner in self.parts[0].evaluation.learners]
        scores = np.array(
            [[p.score(n).value if n in p.ranking else None for n in names] for p in self.parts],
            float,
        )
        notices = [
            replace(notice, text=f"{part.evaluation.name}: {notice.text}")
            for part in self.parts
            for notice in part.notices
        ]
        scored = ~np.isnan(scores).all(0)
        whole = ~np.isnan(scores[:, scored]).any(1)
        sets = np.array([part.evaluation.name for part in self.parts], dtype=object)
        for left_out, reason in (
            (np.array(names, dtype=object)[~scored], f"no {self.metric.noun} on any data set"),
            (sets[~whole], f"not every learner can be ranked by {self.metric.noun} there"),
        ):
            if len(left_out):
                text = f"Left out of the ranking: {wording.listed(list(left_out))} ({reason})."
                notices.append(Notice(text, "left_out"))
        kept = tuple(name for name, has in zip(names, scored, strict=True) if has)
        return ScoreTable("", tuple(sets[whole]), kept, scores[whole][:, scored], tuple(notices))

    @property
    def datasets(self) -> tuple[str, ...]:
        return self._table.datasets

    @property
    def learners(self) -> tuple[str, ...]:
        return self._table.learners

    @property
    def notices(self) -> tuple[Notice, ...]:
        def holds(notice: Notice) -> bool:
            # An older study has a warning instead of a decision, whichever way it was ranked.
            stands = bool(notice.applied) or self.metric.higher_is_better
            return notice.kind != DIRECTION or (stands and not self.question.metric)

        return (*filter(holds, self._table.notices), *filter(None, self._judged_by[1:]))

    @cached_property
    def _friedman(self) -> Friedman:
        return friedman(self.metric.merit(self._table.scores))

    @property
    def mean_ranks(self) -> dict[str, float]:
        """The best first; rank 1 is the best score on a data set."""
        ranks = zip(self.learners, self._friedman.mean_ranks.tolist(), strict=True)
        return dict(sorted(ranks, key=lambda each: each[1]))

    @property
    def rank_intervals(self) -> dict[str, Interval]:
        """A t interval over the data sets; a rank that never varies has none."""
        columns = zip(self.learners, self._friedman.ranks.T, strict=True)
        found = {name: _mean_interval(ranks, self.question.confidence) for name, ranks in columns}
        return {name: each.clipped(1, len(found)) for name, each in found.items()}

    @property
    def ranking(self) -> tuple[str, ...]:
        return tuple(self.mean_ranks)

    @property
    def leader(self) -> str:
        return self.ranking[0]

    @cached_property
    def critical_difference(self) -> float:
        """Nemenyi's, for the diagram alone."""
        return critical_difference(len(self.learners), len(self.datasets), self.question.confidence)

    @property
    def cliques(self) -> list[tuple[float, float]]:
        """The longest runs of mean ranks that lie within the critical difference."""
        ranks = np.array(list(self.mean_ranks.values()))
        lasts = np.searchsorted(ranks, ranks + self.critical_difference) - 1
        longest = (lasts > np.arange(len(ranks))) & (np.diff(lasts, prepend=-1) > 0)
        return list(zip(ranks[longest].tolist(), ranks[lasts[longest]].tolist(), strict=True))

    @property
    def overall_p_value(self) -> float:
        return self._friedman.p_value

    @property
    def overall(self) -> str:
        """Whether three or more learners differ at all, in words."""
        (sets, learners), confidence = self._table.scores.shape, self.question.confidence
        if learners < 3:
            return ""
        differ = self.overall_p_value < 1 - confidence
        finding = "do not all rank alike" if differ else "could rank as they do by chance"
        text = (
            f"Over {sets} data sets, the {learners} learners {finding} "
            f"(Friedman test: {wording.p_value(self.overall_p_value, confidence)})"
        )
        if differ and not any(verdict.winner for verdict in self.verdicts):
            text += ", but these sets do not show which two differ"
        return f"{text}."

    @property
    def overall_method(self) -> str:
        return "Friedman's test, " + (
            "by permutation" if self._friedman.permuted else "corrected for ties"
        )

    @cached_property
    def family(self) -> Family:
        sets = len(self.datasets)
        return Family(self.metric, self.subject(), self.about, self.question, sets, "data sets")

    def _gap(self, a: int, b: int, confidence: float) -> Gap:
        compared = self.metric.compared(self._table.scores)
        gaps = compared[:, a] - compared[:, b]
        ranked, tally = score_tests.wilcoxon(gaps), score_tests.sign_test(gaps * self.metric.sign)
        t = t_of_gaps(gaps, len(gaps), 0.0, "data set", confidence)
        result = replace(t.result, statistic=ranked.w_plus, p_value=ranked.p_value)
        how = named_interval("is Student's t interval over the data sets", result)
        if result.standard_error > 0:
            error, _ = t.p_calculations
            how = error, *t.interval_calculations
        sets = wording.counted(tally.wins, "data set")
        note = (
            f"{self.learners[a]} wins on {sets}, ties on {tally.ties} and loses on {tally.losses}."
        )
        title, count = "Wilcoxon signed-rank test", (len(gaps), "data set")
        gap = Gap(result, (ranked,), how, title, note, ranked=count)
        if len(self.learners) > 2 and self.overall_p_value >= 1 - self.question.confidence:
            reason = "No pair is decided unless Friedman's test tells the learners apart."
            return replace(gap, no_winner_because=reason, remedy="More data sets could decide it.")
        return gap.leaning(ranked.w_plus - ranked.w_minus, "The ranks")

    @cached_property
    def pairs(self) -> tuple[Pair, ...]:
        def pair(a: int, b: int) -> Pair:
            run, (mean_a, mean_b) = (
                partial(self._gap, a, b),
                self._table.scores.mean(0)[[a, b]].tolist(),
            )
            gap = run(self.question.confidence)
            return Pair(self.learners[a], self.learners[b], mean_a, mean_b, "wilcoxon", gap, run)

        return tuple(pair(*each) for each in combinations(range(len(self.learners)), 2))

    @cached_property
    def objection(self) -> str:
        best, sets = self.best, self.datasets
        parts = [part for part in self.parts if part.evaluation.name in sets]
        if not (best and parts and all(against_baseline(part, best)[0] for part in parts)):
            return ""
        return (
            f"On none of the {len(sets)} data sets is {best} clearly better than always saying "
            "one class, which needs no model."
        )

    @property
    def comparison(self) -> str:
        if len(self.learners) == 2:
            return self.verdicts[0].statement
        rank = f"mean rank {wording.number(self.mean_ranks[self.leader], 2)}"
        family = replace(self.family, subject=self.metric.noun)
        return f"{comparison(self.leader, rank, self.verdicts, family)} {self.overall}"

    @property
    def caveats(self) -> tuple[Notice, ...]:
        notice = too_few_data_sets(len(self.datasets), len(self.learners), self.question)
        return (notice,) if notice else ()

    def to_dict(self) -> dict[str, Any]:
        ranks, within, tests = self.mean_ranks, self.rank_intervals, self._friedman
        learners = [
            {
                "name": name,
                "mean_rank": ranks[name],
                "rank_low": plain(within[name].low),
                "rank_high": plain(within[name].high),
                "scores": plain(scores),
            }
            for name, scores in zip(self.learners, self._table.scores.T, strict=True)
        ]
        overall = {
            "chi2": tests.chi2.statistic,
            "iman_davenport_f": plain(tests.iman_davenport.statistic),
            "p_value": self.overall_p_value,
            "critical_difference": self.critical_difference,
            "chi2_tie_corrected": plain(tests.chi2_tie_corrected.statistic),
            "iman_davenport_p": plain(tests.iman_davenport.p_value),
            "method": self.overall_method,
        }
        record = {"datasets": list(self.datasets), "learners": learners, "friedman": overall}
        return {"name": self.collection.name, **record, **super().to_dict()}

    def scores_frame(self) -> pd.DataFrame:
        """A row for each data set and a column for each learner."""
        return pd.DataFrame(
            self._table.scores, pd.Index(self.datasets, name="dataset"), list(self.learners)
        )

    def _leaderboard(self) -> pd.DataFrame:
        ranks = [wording.number(rank, 2) for rank in self.mean_ranks.values()]
        return pd.DataFrame({"Learner": self.ranking, "Mean rank": ranks})
