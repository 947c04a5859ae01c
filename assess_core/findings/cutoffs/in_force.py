"""The cut-off that a question puts in force for each model. Every score is made at it.

No row is scored at a cut-off that it helped to choose. With a test file the training rows choose
it, and otherwise it is cross-fitted. A rule chooses a step on a `Scale`, and `cutoff_of` returns
the result as a `Cutoff`.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context, Decimal
from itertools import product

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from assess_core.cache import cached_property
from assess_core.data.phrases import join, quote
from assess_core.errors import AssessError
from assess_core.experiment.evaluation import Evaluation, LearnerResult
from assess_core.findings import wording
from assess_core.findings.cutoff_rules import CutoffRule, RuleContext, Top
from assess_core.findings.metrics.sample import Cut, ValidationSample, validation_of
from assess_core.findings.question import Question, error_costs
from assess_core.stats import roc
from assess_core.stats.results import Bools, Floats, Ints

_FOLDS = 10  # of the cross-fitting
_MOST_LISTED = 4  # cut-offs in one sentence
_TIES = "Rows with equal scores share the last places."


class Scale:
    """The steps among which a rule chooses. Here they are the scores themselves."""

    def steps(self, scores: ArrayLike) -> Floats:
        return np.asarray(scores, float)

    def threshold(self, steps: ArrayLike) -> Floats:
        return np.asarray(steps, float)


@dataclass(frozen=True, eq=False)
class RankScale(Scale):
    """A scale whose steps are ranks, so that only the order of a marker's values counts."""

    levels: Floats  # the different scores, from the lowest up

    def steps(self, scores: ArrayLike) -> Floats:
        """How many levels lie below each score."""
        return np.asarray(np.searchsorted(self.levels, scores), float)

    @cached_property
    def _between(self) -> Floats:
        """Half-way between neighbouring levels, and a little beyond each end."""
        levels, gaps = self.levels, np.diff(self.levels) if len(self.levels) > 1 else np.ones(1)
        below, above = (min(gaps[end], abs(levels[end]) or np.inf) for end in (0, -1))
        edges = np.nan_to_num(np.r_[levels[0] - below, levels, levels[-1] + above])
        middles = edges[:-1] / 2 + edges[1:] / 2
        return np.where(middles > edges[:-1], middles, edges[1:])

    def threshold(self, steps: ArrayLike) -> Floats:
        """The score that calls the levels from this step up. It equals no row's score."""
        return self._between[np.clip(np.ceil(steps), 0, len(self.levels)).astype(np.intp)]


def rank_scale_of(learner: LearnerResult, position: int) -> RankScale:
    """Of the scores for one class, those of the training rows among them."""
    held = (each for each in (learner.scores, learner.training_scores) if each is not None)
    return RankScale(
        np.unique(np.concatenate([s if s.ndim == 1 else s[:, position] for s in held]))
    )


def own_units(learner: LearnerResult, label: str, score: float) -> float:
    """From a score for a class to the value in the model's own column, and back again."""
    return int(learner.probabilities) - score + 0.0 if label in learner.lower_for else score


def scale_of(sample: ValidationSample, positive: int) -> Scale:
    """Ranks for a marker, and otherwise the scores."""
    if not sample.learner.is_marker:
        return Scale()
    return sample.cache.get("rank scale", positive, lambda: rank_scale_of(sample.learner, positive))


@dataclass(frozen=True)
class Cutoff(Cut):
    """`threshold` is on the scale of the class's score, and `value` in the column's own units."""

    scored: ValidationSample = field(compare=False, kw_only=True)  # all of the model's rows
    training: ValidationSample | None = field(default=None, compare=False, kw_only=True)
    rule: CutoffRule | None = field(default=None, kw_only=True)
    context: RuleContext | None = field(default=None, kw_only=True)
    asked: bool = field(default=True, kw_only=True)  # False for the 0.5 of a bare probability
    typed: float | None = field(default=None, kw_only=True)

    @property
    def label(self) -> str:
        return self.scored.evaluation.classes[self.positive]

    @property
    def lower(self) -> bool:
        """Whether rows are called at or below the value."""
        return self.label in self.scored.learner.lower_for

    @property
    def _stated(self) -> float | None:
        """A marker's value as it was typed, or as it was noted before ranks took its place."""
        learner = self.scored.learner
        if self.typed is not None and learner.is_marker:
            return self.typed
        noted = {(each.label, each.score): each.value for each in learner.landmarks}
        return noted.get((self.label, self.threshold))

    @property
    def is_rank(self) -> bool:
        """Whether `value` is a rank, since the marker's own units were left out with the data."""
        return self.scored.learner.ranked and self._stated is None

    @property
    def value(self) -> float:
        if self._stated is not None:
            return self._stated
        return float(own_units(self.scored.learner, self.label, self.threshold))

    @property
    def scale(self) -> Scale:
        return scale_of(self.scored, self.positive)

    @property
    def chosen_on(self) -> ValidationSample:
        return self.training or self.scored

    @property
    def rounded(self) -> float:
        """The value, with enough digits to call the same rows. A marker's equals no row's value."""
        if self._stated is not None:
            return float(f"{self._stated:.15g}")
        points, learner = self.scored.ranking(self.positive).sweep, self.scored.learner
        place, exact = points.at(self.threshold), Decimal(repr(self.value))
        for digits, rounding in product(
            range(4, 18), (ROUND_HALF_EVEN, ROUND_FLOOR, ROUND_CEILING)
        ):
            short = float(Context(digits, rounding).plus(exact))
            score = own_units(learner, self.label, short)
            of_a_row = learner.is_marker and score == points.thresholds[place] != self.threshold
            if points.at(score) == place and not of_a_row:
                return short
        return self.value

    @property
    def shown(self) -> str:
        number = wording.in_full(self.rounded)
        return f"rank {number}" if self.is_rank else number

    @property
    def side(self) -> str:
        return "at or below" if self.lower else "at or above"

    @property
    def where(self) -> str:
        return f"{self.side} {self.shown}"

    @property
    def aim(self) -> str:
        return self.rule.aim_in(self.context) if self.rule and self.context else ""

    @property
    def text(self) -> str:
        rows = " on the training rows" if self.training else ""
        aim = f", which was chosen{rows} for {self.aim}" if self.rule else ""
        text = f"{self.scored.learner.name} calls a row “{self.label}” {self.where}{aim}."
        return text if self.filling is None else f"{text} {_TIES}"

    @property
    def shortfall(self) -> str:
        if not (self.rule and self.context):
            return ""
        return self.rule.shortfall(self.chosen_on.ranking(self.positive).sweep, self.context)

    def count(self, rows: int) -> int | None:
        """How many of so many new rows are called, if the rule fixes that."""
        return self.rule.count(rows) if self.rule else None

    def within(self, keep: Bools) -> "Cutoff":
        """For some of the data's rows, which keep the cut-offs that they had among all."""
        kept = keep[self.scored.rows]
        by_row = None if self.by_row is None else self.by_row[kept]
        filling = None if self.filling is None else self.filling[kept]
        return replace(self, by_row=by_row, budget=0, filling=filling)


def cross_fitting_folds(sample: ValidationSample, positive: int) -> Ints:
    """Stratified folds for the cross-fitting. A row's repeats, and its group, share a fold."""
    evaluation = sample.evaluation
    if evaluation.design_info.partition and evaluation.validated_rows < len(evaluation.truth):
        # Without a row key, uploaded repeats list rows anew; the search stays inside each repeat.
        return sample.split_of
    if evaluation.clusters is not None:
        return pd.factorize(evaluation.clusters[sample.rows])[0] % _FOLDS
    _, first, again = np.unique(sample.rows, return_index=True, return_inverse=True)
    # Sorted before the random order is drawn, so that the table's own order has no effect.
    order = np.lexsort((sample.scores_for(positive)[first], sample.truth[first] == positive))
    order = order[np.random.default_rng(0).permutation(len(order))]
    order = order[np.argsort(sample.truth[first][order] == positive, kind="stable")]
    return (np.argsort(order) % _FOLDS)[again]


def _cross_fitted(
    sample: ValidationSample, positive: int, rule: CutoffRule, context: RuleContext
) -> Floats:
    scale = scale_of(sample, positive)
    is_positive, scores = sample.truth == positive, scale.steps(sample.scores_for(positive))
    parts, by_row = cross_fitting_folds(sample, positive), np.empty(len(scores))
    repeat = sample.evaluation.repeat_of[sample.split_of] * (parts is sample.split_of)
    for part in np.unique(parts):
        judged = parts == part
        choosing = ~judged & (repeat == repeat[judged][0])
        if not choosing.any():
            raise AssessError(
                "Choosing a threshold needs rows from two or more groups.", setting="best_threshold"
            )
        by_row[judged] = rule.threshold(roc.sweep(is_positive[choosing], scores[choosing]), context)
    return scale.threshold(by_row)


def _training_sample(sample: ValidationSample) -> ValidationSample | None:
    """The training rows with their held-out scores, which a run with a test file has."""
    evaluation, learner = sample.evaluation, sample.learner
    if learner.training_scores is None:
        return None

    def make() -> ValidationSample:
        rows = evaluation.splits[learner.only_split or 0][0]
        inner = LearnerResult(learner.name, None, learner.training_scores, learner.probabilities)
        return validation_of(evaluation.of_training(rows, (inner,))).sample(inner)

    return sample.cache.get("training rows", None, make)


def _filling(
    sample: ValidationSample, positive: int, threshold: float, budget: int
) -> Bools | None:
    """The predictions that take a budget's last places, where those end among equal scores.

    Each class gets its share of them, as a random draw would give on average. Without this, a
    model with few different scores would be judged on a shorter and purer list than its rivals.
    """
    scores = sample.scores_for(positive)
    below = scores < threshold
    room = round(budget * sample.repeats) - np.count_nonzero(~below)
    if room <= 0 or not below.any():
        return None
    tied = np.flatnonzero(scores == scores[below].max())
    tied = tied[np.argsort(sample.truth[tied], kind="stable")]
    filling = np.zeros(len(scores), bool)
    filling[tied[((np.arange(room) + 0.5) * len(tied) / room).astype(np.intp)]] = True
    return filling


def _chosen(
    sample: ValidationSample, question: Question, positive: int, rule: CutoffRule
) -> Cutoff:
    # A top is a budget for the validation rows, and does not depend on their classes.
    training = _training_sample(sample) if rule.uses_truth else None
    choosing, evaluation = training or sample, sample.evaluation
    positives = (sizes := choosing.class_sizes)[positive]
    if min(positives, choosing.size - positives) < 2 - 1e-9:
        raise AssessError(
            f"Choosing a threshold needs two or more {'training' if training else 'validation'} "
            f"rows of “{evaluation.classes[positive]}” and of the rest.",
            setting="best_threshold",
        )
    context = RuleContext(
        choosing.size,
        round(positives),
        question.beta,
        *error_costs(question.costs_per_row(evaluation, sizes), positive, sizes),
        question.prevalence_of(evaluation, positive),
    )

    def search() -> Cutoff:
        scale, points = scale_of(sample, positive), choosing.ranking(positive).sweep
        step = rule.threshold(replace(points, thresholds=scale.steps(points.thresholds)), context)
        crossed = rule.uses_truth and not training
        threshold = float(scale.threshold(step))
        budget = rule.wanted(context) if isinstance(rule, Top) else 0
        return Cutoff(
            positive,
            threshold,
            _cross_fitted(sample, positive, rule, context) if crossed else None,
            budget,
            _filling(sample, positive, threshold, budget) if budget else None,
            scored=sample,
            training=training,
            rule=rule,
            context=context,
        )

    return sample.cache.get(("cut-off", rule.title), (positive, rule, context), search)


def _typed_score(learner: LearnerResult, label: str, typed: float) -> float:
    if not learner.ranked:
        return own_units(learner, label, typed)
    for each in learner.landmarks:
        if (each.label, each.value) == (label, typed):
            return each.score
    raise AssessError(
        f"The values of {quote(learner.name)} were left out with the data, and only their ranks "
        f"are here, so a threshold of {wording.in_full(typed)} cannot be applied. Choose the "
        "cut-off by a rule, or use a study that was saved with its data.",
        setting="threshold",
    )


def cutoff_of(evaluation: Evaluation, question: Question, learner: LearnerResult) -> Cutoff | None:
    """None leaves the model's own predictions as they are.

    A threshold comes first, then a rule, and then the threshold probability.
    """
    if learner.scores is None:
        return None
    positive, sample = question.cutoff_class(evaluation), validation_of(evaluation).sample(learner)
    if (typed := question.asked_threshold(learner.name)) is not None:
        threshold = _typed_score(learner, evaluation.classes[positive], typed)
        return Cutoff(positive, threshold, scored=sample, typed=typed)
    if question.rule:
        return _chosen(sample, question, positive, question.rule)
    if learner.probabilities and question.threshold_probability:
        return Cutoff(positive, question.threshold_probability, scored=sample)
    if learner.probabilities and learner.predicted is None:
        return Cutoff(positive, 0.5, scored=sample, asked=False)
    return None


def statement(cutoffs: Sequence[Cutoff]) -> str:
    """The cut-offs that were asked for, as every result states them."""
    asked = [each for each in cutoffs if each.asked]
    if not asked:
        return ""
    where = wording.listed([f"{each.where} for {each.scored.learner.name}" for each in asked])
    if len(asked) > _MOST_LISTED:
        same, noun = len({each.where for each in asked}) == 1, asked[0].scored.evaluation.noun
        where = asked[0].where if same else "at its own cut-off"
        where += f" by each of {len(asked):,} {noun}s"
    text = f"A row is called “{asked[0].label}” {where}."
    if ruled := [each for each in asked if each.rule]:
        rule, names = ruled[0].rule, [each.scored.learner.name for each in ruled]
        assert rule is not None
        which = "The cut-off" if len(ruled) == 1 else "Each cut-off"
        which = (
            which
            if len(ruled) == len(asked)
            else f"The cut-off of {join(names, most=_MOST_LISTED)}"
        )
        how = ""
        if all(each.training for each in ruled):
            how = " on held-out predictions of the training rows, and only applied to the test rows"
        elif rule.uses_truth:
            how = ", and every row is scored at one chosen without it"
        text += f" {which} is chosen for {ruled[0].aim}{how}."
    return f"{text} {_TIES}" if any(each.filling is not None for each in asked) else text
