"""What `Findings` offers to the parts of itself that ask it again, such as its subgroups."""

from abc import abstractmethod
from typing import Any

from assess_core.experiment.evaluation import Evaluation, LearnerResult
from assess_core.findings.answer import Answer
from assess_core.findings.inference.score_intervals import Score
from assess_core.findings.metrics.estimate import Estimate
from assess_core.findings.verdicts import Verdict
from assess_core.stats.metric_kinds import Metric


class Scored(Answer):
    """An answer about the predictions of one evaluation."""

    evaluation: Evaluation

    @abstractmethod
    def subject(self, metric: Metric | None = None) -> str: ...

    @abstractmethod
    def estimate(self, learner: str | LearnerResult, metric: Metric | None = None) -> Estimate: ...

    @abstractmethod
    def score(self, learner: str | LearnerResult, metric: str | None = None) -> Score: ...

    @abstractmethod
    def learner_records(self) -> list[dict[str, Any]]: ...

    @abstractmethod
    def verdict_record(self, verdict: Verdict) -> dict[str, Any]: ...
