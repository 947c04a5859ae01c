"""What validation showed of one learner, as far as a model needs it to stand alone."""

from typing import Self

from assess_core.experiment.sources import StrictModel
from assess_core.findings import wording
from assess_core.findings.cutoff_rules import CutoffRule, Target, Top, find_rule, top
from assess_core.findings.findings import Findings
from assess_core.findings.inference.score_intervals import Score
from assess_core.findings.question import THRESHOLD, THRESHOLD_PROBABILITY, Question
from assess_core.model.in_use import warning_against
from assess_core.stats.metric_kinds import Metric
from assess_core.stats.metrics import METRICS
from assess_core.stored_arrays import Number


def _settled(found: Findings) -> Question:
    """The question with all that the training table decided, and without its cut-offs."""
    asked, evaluation, setting = found.question, found.evaluation, found.metric.setting
    return Question(
        metric=found.metric.key,
        positive=found.positive,
        confidence=asked.confidence,
        beta=asked.beta,
        average=asked.average,
        costs=asked.costs_of(evaluation).tolist() if setting == "costs" else None,
        interval=asked.interval,
        threshold_probability=(
            asked.probability_of(evaluation) if setting == THRESHOLD_PROBABILITY.key else None
        ),
        prevalence=asked.prevalence,
        class_order=tuple(asked.order_of(evaluation)) if setting == "class_order" else (),
    )


def _for_file(found: Findings, name: str, rows: int | None) -> Findings:
    """A budget is judged at its share of a file of so many rows."""
    cutoff = found.cutoff(name)
    if not (rows and cutoff and (size := cutoff.count(rows))):
        return found
    if size >= rows:
        return found.asking(threshold={name: THRESHOLD.lowest}, metric=found.metric.key)
    return found.asking(best_threshold=top(size, is_share=False, out_of=rows).key)


class Validated(StrictModel):
    question: Question
    design: str  # in words, as is the next
    subject: str
    scores: dict[str, Score]  # by metric: the question's, precision, recall and the target's
    target: str | None  # the metric that the cut-off was chosen to reach
    flagged: str  # the class that a cut-off is for
    threshold: Number | None
    budget: str | None  # a rule that marks the top rows, in place of the threshold
    budget_rows: tuple[int, int] | None  # how many of how many held-out rows it marked
    cutoff_text: str
    shortfall: str  # how the cut-off missed its aim
    objection: str  # to using this learner

    @classmethod
    def of(cls, found: Findings, name: str, rows: int | None = None) -> Self:
        """`rows` is the size of the file that it will score, if that is known."""
        judged, asked = _for_file(found, name, rows), found.cutoff(name)
        cutoff, evaluation = judged.cutoff(name), found.evaluation
        of_class = ["precision", "recall"] if found.positive is not None else []
        target = [asked.rule.metric.key] if asked and isinstance(asked.rule, Target) else []
        marked = None
        if cutoff and cutoff.context and isinstance(cutoff.rule, Top):
            marked = cutoff.rule.wanted(cutoff.context), cutoff.context.rows
        return cls(
            question=_settled(judged),
            design=evaluation.description,
            subject=judged.subject(),
            scores={
                key: judged.score(name, key) for key in (judged.metric.key, *of_class, *target)
            },
            target=next(iter(target), None),
            flagged=evaluation.classes[found.question.cutoff_class(evaluation)],
            threshold=cutoff.threshold if cutoff else None,
            budget=asked.rule.key if asked and isinstance(asked.rule, Top) else None,
            budget_rows=marked,
            cutoff_text=cutoff.text if cutoff else "",
            shortfall=cutoff.shortfall if cutoff else "",
            objection=warning_against(found, name),
        )

    @property
    def metric(self) -> Metric:
        return METRICS[self.question.metric or ""]

    @property
    def score(self) -> Score:
        return self.scores[self.metric.key]

    @property
    def rule(self) -> CutoffRule | None:
        return find_rule(self.budget) if self.budget else None

    @property
    def marks_a_class(self) -> bool:
        """Whether rows are marked as `flagged`, or else no class stands out."""
        return self.threshold is not None or self.question.positive is not None

    def in_words(self, score: Score, metric: Metric | None = None) -> str:
        """Any score, by default on its metric, with the interval."""
        return wording.estimate(metric or self.metric, score, self.question.confidence)

    def score_text(self, name: str) -> str:
        if self.score.value is None:
            return f"{name} has no {self.subject}. {self.score.note}"
        return f"On held-out rows, the {self.subject} of {name} is {self.in_words(self.score)}."
