"""Choosing hyperparameters inside one outer training set, which never sees its validation rows."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np

from assess_core.data.parameters import Parameter
from assess_core.errors import AssessError
from assess_core.experiment.learners.learner import Learner
from assess_core.experiment.learners.outputs import Output, output_of, with_all_classes
from assess_core.experiment.schemes import SCHEMES, TEST_SHARE, Scheme, TimeOrder
from assess_core.options import Option, parse_values
from assess_core.stats.contingency import Counts, defined_mean
from assess_core.stats.metric_kinds import Focus, RankMetric
from assess_core.stats.metrics import COUNT_METRICS, METRICS, find_metric
from assess_core.stats.results import TIE_DECIMALS, Floats, Ints

INNER_FOLDS = Parameter("folds", "Inner folds", "The parts of each training set.", 5, 2, 100)
INNER_SCHEMES = {"kfold": "Inner k-fold", "holdout": "Inner hold-out"}
TUNING_METRICS = ("accuracy", "balanced_accuracy", "f1", "mcc", "auc")


@dataclass(frozen=True, kw_only=True)
class Tuning:
    """How a hyperparameter with several values is chosen, inside every outer training set.

    `inner` is "kfold" with its `folds`, or "holdout" with its `test_share`; with `TimeOrder` the
    latest rows are held out. The winner is the best at `metric`: accuracy, balanced_accuracy, f1,
    mcc or auc, for the `positive` class. Without `retrain`, its first inner model is validated.
    """

    inner: Annotated[str, Option("How tuning splits each training set.", choices=INNER_SCHEMES)] = (
        "kfold"
    )
    folds: Annotated[int, INNER_FOLDS.option("By default {}.", flag="inner-folds", metavar="K")] = (
        INNER_FOLDS.default
    )
    test_share: Annotated[float, TEST_SHARE.option(flag=None)] = TEST_SHARE.default
    metric: Annotated[
        str,
        Option(
            "What tuning picks by. The first value given wins a tie.",
            choices={key: METRICS[key].label for key in TUNING_METRICS},
            flag="tune-metric",
            parse=lambda name: find_metric(name).key,
        ),
    ] = "accuracy"
    positive: Annotated[
        str | None, Option("The class that F1 or AUC is about, if not the default one.", flag=None)
    ] = None
    retrain: Annotated[
        bool,
        Option(
            "Fit the winner again on the whole training set, or validate its model from the first "
            "inner split."
        ),
    ] = True

    def __post_init__(self) -> None:
        parse_values(self)
        matters = self.positive is not None and METRICS[self.metric].per_class
        object.__setattr__(self, "positive", str(self.positive) if matters else None)

    def inner_scheme(self, *, ordered: bool = False) -> Scheme:
        """How a training set is split again, given whether its rows are in order of time."""
        scheme = TimeOrder if ordered else SCHEMES[self.inner]
        return scheme(
            **{size: getattr(self, size) for size in scheme.sizes() if hasattr(self, size)}
        )


def candidate_outputs(
    learner: Learner,
    x: Floats,
    y: Ints,
    x_validation: Floats,
    classes: int,
    seed: int,
    fold: object = None,
) -> list[Output | None]:
    """Each candidate's output on the inner validation rows; None where it cannot be fitted."""
    assert learner.kind is not None
    found: dict[int, Output | None] = {}
    if learner.kind.shortcut and learner.kind.shortcut[0] in learner.tuned:
        key, shortcut = learner.kind.shortcut
        families = defaultdict(list)
        for place, settings in enumerate(learner.candidates):
            families[tuple(v for k, v in settings.items() if k != key)].append(place)
        for places in families.values():

            def build(value: int, shared: dict[str, Any] = learner.candidates[places[0]]) -> Any:
                return learner.build(shared | {key: value}, seed)

            values = [learner.candidates[place][key] for place in places]
            try:
                answers = shortcut(build, values, x, y, x_validation)
            except ValueError:
                continue  # the plain path finds out which of the values fail
            for place, answer in zip(places, answers, strict=True):
                if answer is not None:
                    scores = with_all_classes(answer, np.unique(y), classes, 0.0)
                    found[place] = Output(scores.argmax(1), scores, True)
    for place, settings in enumerate(learner.candidates):
        if place not in found:
            try:
                model = learner.build(settings, seed, fold).fit(x, y)
                found[place] = output_of(learner, model, x_validation, classes)
            except ValueError:
                found[place] = None
    return [found[place] for place in range(len(learner.candidates))]


def inner_scores(
    outputs: Sequence[Output | None], truth: Ints, classes: int, metric: str, focus: Focus
) -> Floats:
    """The score of each candidate on one inner split; minus infinity for one that failed."""
    scores = np.full(len(outputs), -np.inf)
    places = [place for place, output in enumerate(outputs) if output is not None]
    fitted = [output for output in outputs if output is not None]
    if not fitted:
        return scores
    truths, groups = np.tile(truth, len(fitted)), np.repeat(np.arange(len(fitted)), len(truth))
    if isinstance(ranking := METRICS[metric], RankMetric):
        ranked = np.concatenate([output.scores for output in fitted])
        wanted = [focus] if isinstance(focus, int) else range(classes)
        areas = [ranking.of_groups(truths == c, ranked[:, c], groups) for c in wanted]
        scores[places] = defined_mean(np.stack(areas, -1))
    else:
        predicted = np.concatenate([output.predicted for output in fitted])
        counts = Counts.of_groups(truths, predicted, classes, groups)
        # A candidate that predicts one class only has no MCC, and scores zero.
        scores[places] = np.nan_to_num(COUNT_METRICS[metric].score(counts, focus))
    return scores


def choose(by_split: Sequence[Floats]) -> tuple[int, Floats]:
    """The winner, and every candidate's mean score over the inner splits."""
    means = defined_mean(np.stack(by_split, -1))
    means[np.isinf(means)] = np.nan
    if np.isnan(means).all():
        raise AssessError("none of its values could be scored on the inner splits")
    return int(np.nanargmax(means.round(TIE_DECIMALS))), means
