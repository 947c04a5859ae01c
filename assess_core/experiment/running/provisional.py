"""What the finished splits of a run show, while the others are still being fitted."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from assess_core.experiment.design import DESIGNS
from assess_core.experiment.evaluation import Evaluation, LearnerResult
from assess_core.experiment.learners.outputs import Output
from assess_core.experiment.plan import Plan
from assess_core.experiment.running.results import bare_evaluation, with_outputs

Outputs = Mapping[str, Sequence[Output]]  # by the key of each learner, on the first splits


@dataclass(frozen=True, eq=False)
class Provisional:
    """It is for scores alone. Verdicts that are read again and again would raise false alarms."""

    plan: Plan
    outputs: Outputs
    splits: int  # that all of those learners have finished

    @classmethod
    def of(cls, plan: Plan, outputs: Outputs) -> "Provisional | None":
        begun = {key: each for key in map(plan.key, plan.learners) if (each := outputs.get(key))}
        return cls(plan, begun, min(map(len, begun.values()))) if begun else None

    @property
    def stage(self) -> tuple[object, ...]:
        """Equal where the scores are."""
        return self.plan.signature, tuple(self.outputs), self.splits

    def evaluation(self) -> Evaluation:
        """Each finished split counts as a hold-out."""
        plan, design = self.plan, DESIGNS[self.plan.scheme.design]
        results = (
            with_outputs(LearnerResult(each.name), outputs[: self.splits])
            for each in plan.learners
            if (outputs := self.outputs.get(plan.key(each)))
        )
        bare = bare_evaluation(plan, plan.splits[: self.splits], results)
        if self.splits > 1 and design.overlapping and design.by_split:
            return replace(bare, design="resampled", repeat_of=np.arange(self.splits))
        return replace(
            bare,
            design="single",
            split_of=np.zeros_like(bare.split_of),
            repeat_of=np.arange(1),
            training_sizes=bare.training_sizes[:1],
        )


def outputs_of(result: LearnerResult, plan: Plan) -> list[Output]:
    """Of a learner that was fitted before."""
    assert result.predicted is not None
    ends = np.cumsum([len(split.validation_rows) for split in plan.splits])[:-1]
    predicted = np.split(result.predicted, ends)
    scores = [None] * len(predicted) if result.scores is None else np.split(result.scores, ends)
    return [Output(*each, result.probabilities) for each in zip(predicted, scores, strict=True)]
