"""The abstract answers.

`Answer` is what `Findings`, `Standings` and `Rankings` share, so that their readers need not tell
them apart. `RowAnswer` is what the first two add: a score with an interval for each model.
`EvaluationAnswer` is the part of `Findings` that the modules below it may read.
"""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from html import escape
from itertools import compress
from typing import Any, Self

import pandas as pd

from assess_core.cache import cached_property
from assess_core.data.phrases import join, quote
from assess_core.errors import Notice
from assess_core.experiment.evaluation import Evaluation, LearnerResult, MarkSheet, Result
from assess_core.findings import records, wording
from assess_core.findings.inference.catalogue import Test
from assess_core.findings.inference.score_intervals import Score
from assess_core.findings.metrics.estimate import Estimate
from assess_core.findings.metrics.sample import ValidationSample, validation_of
from assess_core.findings.question import Question
from assess_core.findings.verdicts.recommendation import Recommendation, contenders_of, recommend
from assess_core.findings.verdicts.verdict import Family, Pair, Verdict, judge
from assess_core.stats.metric_kinds import Metric
from assess_core.stats.metrics import METRICS
from assess_core.stats.results import Floats

Named = str | LearnerResult


@dataclass(frozen=True, eq=False)
class Line:
    """A curve, with a band round it if it has one."""

    x: Floats
    y: Floats
    low: Floats | None = None
    high: Floats | None = None


class Answer(ABC):
    """The answer to a question about a result. Each part is worked out when it is first read."""

    question: Question
    unit = "row"  # what the reader calls one of the cases that were scored

    @property
    @abstractmethod
    def result(self) -> Result: ...

    @property
    @abstractmethod
    def metric(self) -> Metric:
        """The one that the verdicts are about."""

    @property
    @abstractmethod
    def metrics(self) -> tuple[Metric, ...]:
        """Those on offer."""

    @abstractmethod
    def subject(self) -> str:
        """The metric in words."""

    @property
    @abstractmethod
    def about(self) -> str:
        """What the scores and verdicts are about: the trained models, or the algorithms."""

    @property
    @abstractmethod
    def comparison(self) -> str:
        """Internal: how the best scorer stands against the others."""

    @property
    @abstractmethod
    def ranking(self) -> tuple[str, ...]:
        """The learners that have a score, the best first."""

    @property
    @abstractmethod
    def pairs(self) -> tuple[Pair, ...]:
        """Internal: the test's result for every two learners that did not fail."""

    @property
    @abstractmethod
    def family(self) -> Family:
        """Internal: what the verdicts share."""

    @property
    @abstractmethod
    def notices(self) -> tuple[Notice, ...]:
        """The problems found in the data, the run or the scores."""

    @property
    @abstractmethod
    def caveats(self) -> tuple[Notice, ...]:
        """How to read these results, although nothing is wrong."""

    @abstractmethod
    def _leaderboard(self) -> pd.DataFrame:
        """As a notebook shows it."""

    @cached_property
    def verdicts(self) -> tuple[Verdict, ...]:
        """Every pair of learners that did not fail, in the order that they were given."""
        return judge(self.pairs, self.family)

    @property
    def best(self) -> str | None:
        """Internal: the learner to recommend, which is the first that is not ruled out."""
        return next(iter(contenders_of(self.ranking, self.verdicts)), None)

    @property
    def objection(self) -> str:
        """Internal: why not to use even the best learner; empty if nothing speaks against it."""
        return ""

    @cached_property
    def recommendation(self) -> Recommendation | None:
        """The learner to use; None if none has a score."""
        return recommend(self.ranking, self.verdicts, self.family, objection=self.objection)

    @property
    def headline(self) -> str:
        """The answer in a sentence or two."""
        return self.objection or self.comparison

    def reasons(self, verdicts: Sequence[Verdict]) -> list[str]:
        """Internal: why these lack a p-value or an interval. Each reason is given once."""
        pairs: dict[str, list[str]] = {}
        for verdict in (each for each in verdicts if each.reason):
            pairs.setdefault(verdict.reason, []).append(f"{verdict.a} against {verdict.b}")
        judged = sum(verdict.difference is not None for verdict in verdicts)
        return [
            reason if len(named) == judged else f"{join(named, most=3)}: {reason}"
            for reason, named in pairs.items()
        ]

    @cached_property
    def places(self) -> dict[str, tuple[int, int]]:
        """Internal: the best and the worst place that the verdicts leave each learner."""
        lost = Counter(verdict.loser for verdict in self.verdicts)
        won = Counter(verdict.winner for verdict in self.verdicts)
        return {name: (1 + lost[name], len(self.ranking) - won[name]) for name in self.ranking}

    @property
    def offered_tests(self) -> list[Test]:
        """Those that may be chosen from, the default first."""
        return []

    @property
    def test_caution(self) -> str:
        """A warning if the test raised too many false alarms in simulations."""
        return ""

    @property
    def leading_verdicts(self) -> list[Verdict]:
        """The recommended learner against each rival, the best first."""
        chosen = self.best or ""
        by_pair = {frozenset((verdict.a, verdict.b)): verdict for verdict in self.verdicts}
        return [by_pair[frozenset((chosen, rival))] for rival in self.ranking if rival != chosen]

    def asking(self, **changes: Any) -> Self:
        """The answer to a changed question; it takes the options of `summarize`."""
        return replace(self, question=replace(self.question, **changes))  # type: ignore[type-var]

    def to_dict(self) -> dict[str, Any]:
        """What the command prints as JSON. Undefined numbers are None."""
        return {
            "metric": self.metric.key,
            "confidence": self.question.confidence,
            "headline": self.headline,
            "recommendation": self.recommendation
            and records.recommendation_record(self.recommendation),
            "verdicts": list(map(records.verdict_record, self.verdicts)),
            "notices": list(map(records.notice_record, self.notices)),
            "caveats": list(map(records.notice_record, self.caveats)),
        }

    def verdicts_frame(self) -> pd.DataFrame:
        """One row for each pair."""
        return pd.DataFrame(
            map(records.verdict_record, self.verdicts), columns=list(records.VERDICT_KEYS)
        )

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.headline}>"

    def _repr_html_(self) -> str:
        made = self.recommendation
        answer = made.text if made and self.verdicts else self.headline
        lines = [verdict.statement for verdict in self.leading_verdicts]
        lines += self.reasons(self.leading_verdicts)
        lines += [notice.text for notice in self.notices + self.caveats]
        items = "".join(f"<li>{escape(line)}</li>" for line in lines)
        # The classes keep a notebook from reading a pair of dollar signs as mathematics.
        return (
            '<div class="tex2jax_ignore mathjax_ignore">'
            f"<p><strong>{escape(answer)}</strong></p>"
            f"{self._leaderboard().to_html(index=False, border=0)}<ul>{items}</ul></div>"
        )


class RowAnswer(Answer):
    """An answer about models that were scored on rows, or marked on items."""

    _margin_in_points = False

    def _read_margin(self, *, in_points: bool) -> None:
        """Where a margin of 1 or more would cover every gap, it is meant in hundredths."""
        if in_points and (margin := self.question.margin) and 1 <= margin < 100:
            object.__setattr__(self, "question", replace(self.question, margin=margin / 100))
            object.__setattr__(self, "_margin_in_points", True)

    @property
    @abstractmethod
    def result(self) -> Evaluation | MarkSheet: ...

    @property
    @abstractmethod
    def names(self) -> tuple[str, ...]:
        """Internal: every model, in the order given."""

    @property
    def compared(self) -> tuple[str, ...]:
        """Internal: those that did not fail."""
        return self.names

    @property
    @abstractmethod
    def size(self) -> int:
        """Internal: how many rows or items were scored."""

    @property
    @abstractmethod
    def groups(self) -> int:
        """Internal: how many groups they come in; 0 if they are unrelated."""

    @property
    def remark(self) -> str:
        """Internal: what is odd about these rows, as a subgroup."""
        return ""

    def too_little(self, learner: str) -> str:
        """Internal: why a score cannot be judged in a subgroup, although that is large enough."""
        return ""

    def unranked(self, name: str) -> str:
        """Internal: why a learner has no place in the ranking, unless a notice says so."""
        return self.score(name).note

    @property
    def baseline_score(self) -> float | None:
        """Internal: what needs no model, if there is such a thing."""
        return None

    @abstractmethod
    def subject(self, metric: Metric | None = None) -> str: ...

    @abstractmethod
    def score(self, learner: Named, metric: str | None = None) -> Score: ...

    def score_text(self, name: str) -> str:
        """One learner's score and interval in a sentence."""
        if (score := self.score(name)).value is None:
            return f"{name} has no {self.subject()}. {score.note}"
        value = wording.estimate(self.metric, score, self.question.confidence)
        return f"The {self.subject()} of {name} is {value}."

    @abstractmethod
    def learner_records(self) -> list[dict[str, Any]]: ...

    @abstractmethod
    def verdict_record(self, verdict: Verdict) -> dict[str, Any]: ...

    def to_dict(self) -> dict[str, Any]:
        record = {"learners": self.learner_records(), **super().to_dict()}
        return record | {"verdicts": list(map(self.verdict_record, self.verdicts))}

    def _leaderboard(self) -> pd.DataFrame:
        metric, scores = self.metric, list(map(self.score, self.ranking))
        return pd.DataFrame(
            {
                self.result.noun.title(): self.ranking,
                metric.title: [wording.score(metric, each.value) for each in scores],
                "Interval": [wording.score_range(metric, each.low, each.high) for each in scores],
            }
        )


class EvaluationAnswer(RowAnswer):
    """An answer about the predictions of one evaluation."""

    evaluation: Evaluation

    @property
    def result(self) -> Evaluation:
        return self.evaluation

    @property
    def about(self) -> str:
        return self.evaluation.design_info.about

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(each.name for each in self.evaluation.learners)

    @property
    def compared(self) -> tuple[str, ...]:
        return tuple(each.name for each in self.evaluation.working)

    @property
    def size(self) -> int:
        return self.evaluation.validated_rows

    @property
    def groups(self) -> int:
        size, groups = self.evaluation.groups
        return groups if size > 1 else 0

    @property
    def remark(self) -> str:
        first, *others = compress(self.evaluation.classes, self.evaluation.class_sizes)
        return "" if others else f"Every row is of one class, {quote(first)}."

    @cached_property
    def positive_index(self) -> int:
        """Where the positive class, or the default one, stands among the classes."""
        return self.question.positive_of(self.evaluation)

    def subject(self, metric: Metric | None = None) -> str:
        """The metric in words, with the class that it is about."""
        return self.question.subject(self.evaluation, metric or self.metric)

    def on_metric(self, key: str) -> Self:
        """Internal: the same question of a metric. A margin or test holds only for its own."""
        same = METRICS[key] is self.metric
        return self if same else self.asking(metric=key, margin=None, test=None)

    def uncut_sample(self, name: str) -> ValidationSample:
        """Internal: the learner's own predictions and scores, whatever cut-off is in force."""
        return validation_of(self.evaluation).sample(self.evaluation.learner(name))

    @property
    @abstractmethod
    def baseline_class(self) -> str: ...

    @property
    @abstractmethod
    def baseline_verdicts(self) -> dict[str, Verdict]: ...

    @abstractmethod
    def sample(self, learner: Named) -> ValidationSample: ...

    @abstractmethod
    def estimate(self, learner: Named, metric: Metric | None = None) -> Estimate: ...
