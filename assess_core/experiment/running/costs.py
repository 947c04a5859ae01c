"""What fits take in time and memory, by formula. The same plan costs the same on any machine."""

from collections.abc import Iterable
from math import ceil

from assess_core.cache import cached_property
from assess_core.experiment import permutation
from assess_core.experiment.fitting import TRAINING_FOLDS
from assess_core.experiment.learners.learner import Learner
from assess_core.experiment.plan import Plan
from assess_core.experiment.training import PARTS, SIZE_STEPS, parts_held_out

_SECONDS_A_FIT = 0.003
_COPIES_OF_INPUTS, _COPIES_OF_SCORES = 3, 8  # that a fit holds at once


def _columns(plan: Plan, learner: Learner) -> int:
    return plan.encoded.sparse_width if learner.encoding.tfidf else plan.encoded.width


def _fit_seconds(plan: Plan, learner: Learner, rows: float) -> list[float]:
    """One fit of each candidate. Nothing is known of the user's own classifier."""
    columns, classes = _columns(plan, learner), len(plan.dataset.classes)
    least = _SECONDS_A_FIT + 1e-8 * rows * columns
    if learner.kind is None:
        return [least]
    models = 1 + learner.kind.per_class * (classes - 1) * (classes > 2)
    return [least + models * learner.kind.fit_seconds(rows, columns, s) for s in learner.candidates]


class Cost:
    """Of fitting some learners together, on a `share` of each split's rows."""

    def __init__(self, plan: Plan, learners: Iterable[Learner], share: float = 1.0) -> None:
        self._plan, self._asked = plan, list(learners)
        self._splits, rows = plan.scheme.shape(plan.structure)
        self._rows = max(rows * share, 1)
        members = {member.spec: member for each in self._asked for member in each.members}
        asked = {each.spec for each in self._asked}
        self._learners = [*self._asked, *(m for spec, m in members.items() if spec not in asked)]
        self._fits = {each: _fit_seconds(plan, each, self._rows) for each in self._learners}
        self.longest_fit = max(map(max, self._fits.values()), default=0.0)
        self._models = sum(map(max, self._fits.values()))
        self._evidence = sum(map(self._evidence_seconds, self._asked))
        own_evidence = self._evidence * (not plan.shares_evidence)
        # The bare work of a split, which a trial can time.
        self.fitting = self._models + own_evidence + sum(map(self._tuning_seconds, self._asked))
        self._again = self._models + self._evidence  # on other rows, with the settings chosen

    def _evidence_seconds(self, blend: Learner) -> float:
        if not (members := blend.members):
            return 0.0
        parts, rows = parts_held_out(self._rows), self._rows * (PARTS - 1) / PARTS
        return parts * sum(_fit_seconds(self._plan, each, rows)[0] for each in (blend, *members))

    def _tuning_seconds(self, learner: Learner) -> float:
        if not (learner.kind and learner.tuned):
            return 0.0
        plan, fits = self._plan, self._fits[learner]
        shared = learner.kind.shortcut and learner.tuned == (learner.kind.shortcut[0],)
        count, rows = plan.tuning.inner_scheme(ordered=plan.scheme.ordered).shape(plan.structure)
        return count * rows / len(plan.structure) * (max(fits) if shared else sum(fits))

    def _permuting_seconds(self, splits: int) -> float:
        """In each of so many splits. A learner that keeps its rows is slow to predict."""
        data = self._plan.dataset
        most = permutation.permuted_rows(1, len(data.kinds), len(data.classes)) / splits
        predictions = len(data.kinds) * min(max(len(data.truth) - self._rows, 1), most)
        return (predictions / self._rows) * sum(
            max(fits) * (0.5 if each.kind and each.kind.keeps_rows else 0.05)
            for each, fits in self._fits.items()
        )

    @cached_property
    def _stages(self) -> list[tuple[int, float]]:
        """Each kind of work: how many of the first splits do it, and its seconds in each."""
        plan = self._plan
        first_repeat = self._splits // getattr(plan.scheme, "repeats", 1)
        permuted = ceil(min(self._splits, permutation.ENOUGH_SPLITS) / first_repeat) * first_repeat
        return [
            (self._splits, self.fitting),
            (bool(plan.dataset.test_start), self._again * (TRAINING_FOLDS - 1)),
            (first_repeat * plan.size_curves, self._again * sum(SIZE_STEPS)),
            (permuted * plan.importance, self._permuting_seconds(permuted)),
        ]

    def of_split(self, number: int) -> float:
        return sum(seconds for splits, seconds in self._stages if number < splits)

    @property
    def shared_evidence(self) -> float:
        return self._evidence * self._plan.shares_evidence

    @property
    def seconds(self) -> float:
        return self.shared_evidence + sum(splits * seconds for splits, seconds in self._stages)

    @property
    def bytes(self) -> float:
        """The most that a split holds at once. A blend's members stay until it is over."""
        classes = len(self._plan.dataset.classes)
        models = {
            each: max(each.kind.model_bytes(self._rows, classes, s) for s in each.candidates)
            for each in self._learners
            if each.kind
        }
        staying = sum(size for each, size in models.items() if each.is_member)
        passing = max((size for each, size in models.items() if not each.is_member), default=0)
        cells = self._plan.encoded.width * _COPIES_OF_INPUTS + classes * _COPIES_OF_SCORES
        return staying + passing + 8 * self._rows * cells


def training_seconds(plan: Plan, learner: Learner) -> float:
    """Of one model, outside the splits."""
    cost = Cost(plan, [learner])
    return cost.fitting + cost.shared_evidence
