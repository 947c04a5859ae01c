"""What the finished splits of a run show, while the others are still being fitted."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from assess_core.experiment.design import DESIGNS
from assess_core.experiment.evaluation import Evaluation, LearnerResult
from assess_core.experiment.learners.outputs import Output
from assess_core.experiment.plan import Plan
from assess_core.experiment.running.results import with_outputs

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
        plan, data, splits = self.plan, self.plan.dataset, self.plan.splits[: self.splits]
        design = DESIGNS[plan.scheme.design]
        sizes = [len(split.validation_rows) for split in splits]
        if pooled := len(splits) == 1 or not (design.overlapping and design.by_split):
            sizes = [sum(sizes)]
        return Evaluation(
            name=data.name,
            target=data.target,
            classes=data.classes,
            positive=data.positive,
            design="single" if pooled else "resampled",
            description=plan.description,
            truth=data.truth,
            row_numbers=data.row_numbers,
            rows=np.concatenate([split.validation_rows for split in splits]),
            split_of=np.repeat(np.arange(len(sizes)), sizes),
            repeat_of=np.arange(len(sizes)),
            training_sizes=np.array([s.training_size for s in splits[: len(sizes)]], dtype=float),
            learners=tuple(
                with_outputs(LearnerResult(each.name), outputs[: self.splits])
                for each in plan.learners
                if (outputs := self.outputs.get(plan.key(each)))
            ),
            clusters=plan.structure.clusters,
            recipe=plan.recipe,
        )


def outputs_of(result: LearnerResult, plan: Plan) -> list[Output]:
    """Of a learner that was fitted before."""
    assert result.predicted is not None
    ends = np.cumsum([len(split.validation_rows) for split in plan.splits])[:-1]
    predicted = np.split(result.predicted, ends)
    scores = [None] * len(predicted) if result.scores is None else np.split(result.scores, ends)
    return [Output(*each, result.probabilities) for each in zip(predicted, scores, strict=True)]
