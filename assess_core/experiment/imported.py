"""Evaluations that need no training: predictions made elsewhere, typed counts, two samples."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from assess_core.data.checks.subjects import UNGROUPED
from assess_core.data.labels import match_label
from assess_core.data.phrases import quote
from assess_core.data.roles import Predictions
from assess_core.errors import AssessError, Notice
from assess_core.experiment import recipes
from assess_core.experiment.evaluation import Evaluation, LearnerResult
from assess_core.experiment.learners.learner import distinct_names
from assess_core.experiment.learners.outputs import with_all_classes
from assess_core.experiment.sources import TableOrigin
from assess_core.stats.results import Ints

MOST_COUNTED_ROWS = 10_000_000
_CHANGES_OF_CLASS = 20  # from one row to the next, which two samples never share by chance
_GROUPED = r"\d{1,3}(?:[,\s]\d{3})+|\d+"
_BETWEEN = r"\s*(?:/|,|;|\bof\b|\s)\s*"


def _splits(made: Predictions) -> tuple[Ints, Ints]:
    """Each prediction's split, and each split's repeat."""
    size = len(made.rows)
    if made.separate:
        return made.folds, np.zeros(len(made.models), dtype=np.intp)
    if made.repeats_one_sample or not (made.folds.any() or made.repeats.any()):
        return np.zeros(size, dtype=np.intp), np.zeros(1, dtype=np.intp)
    width = made.folds.max() + 1
    splits, split_of = np.unique(made.repeats * width + made.folds, return_inverse=True)
    repeat_of = np.unique(splits // width, return_inverse=True)[1]
    if made.repeats_hold_out:
        return split_of, repeat_of
    if len(splits) == repeat_of[-1] + 1:  # repeats of other rows each are folds all the same
        return split_of, np.zeros_like(repeat_of)
    if np.bincount(repeat_of).min() < 2:
        raise AssessError(
            "A repeat has only one fold, so these predictions are not from cross-validation. "
            "Choose another column for the repeats, or none.",
            setting="repeat",
        )
    return split_of, repeat_of


def _design(made: Predictions, splits: int, repeats: int) -> tuple[str, str]:
    """The design's name, and how the predictions were made in words."""
    if made.separate:
        return "unpaired", ", each model's on a sample of its own"
    if splits == 1:
        runs = np.count_nonzero(np.bincount(made.repeats))
        return "single", f" in {runs} runs on the same rows" if runs > 1 else ""
    if made.repeats_hold_out:
        return "resampled", f" by a hold-out, repeated {repeats} times"
    if splits == len(made.truth) and repeats == 1:
        return "loo", " by leave-one-out"
    again = f", repeated {repeats} times" if repeats > 1 else ""
    return "kfold", f" by {splits // repeats}-fold cross-validation{again}"


def _related_samples(name: str, group: str | None) -> AssessError:
    how = f"related by {quote(group)}" if group else "copies, or related in time"
    return AssessError(
        f"Comparing separate samples needs independent rows, and in {quote(name)} some are {how}. "
        "Keep one row of each subject, or compare the models on the same rows.",
        choices=[UNGROUPED] if group else [],
    )


def evaluation_of_predictions(made: Predictions, origin: TableOrigin, **files: Any) -> Evaluation:
    """`files` are the recipe's, where each model came in a file of its own."""
    split_of, repeat_of = _splits(made)
    splits, sizes = len(repeat_of), np.bincount(split_of)
    design, how = _design(made, splits, int(repeat_of.max()) + 1)
    group = made.roles.group
    grouped = f", grouped by “{group}”" if group else ""
    order = np.argsort(split_of, kind="stable") if splits > 1 else slice(None)

    def in_order(values: Any) -> Any:
        return values if values is None or made.separate else values[order]

    rows, truth, numbers, frame = made.rows, made.truth, made.row_numbers, made.frame
    clusters = made.groups
    if made.separate and clusters is not None:
        raise _related_samples(made.name, group)
    if made.repeats_one_sample:  # each run's answer is a row, related to the other runs' answers
        truth, numbers, frame = truth[rows], numbers[rows], frame.take(rows).reset_index(drop=True)
        rows, clusters = np.arange(len(rows)), rows if clusters is None else clusters[rows]
    pools = len(truth) if made.repeats_hold_out else np.bincount(repeat_of, sizes)[repeat_of]
    return Evaluation(
        name=made.name,
        target=made.reading.target,
        classes=made.classes,
        positive=made.positive,
        design=design,
        description=f"predictions made elsewhere{how}{grouped}",
        truth=truth,
        row_numbers=numbers,
        rows=rows[order],
        split_of=split_of[order],
        repeat_of=repeat_of,
        training_sizes=(pools - sizes).astype(float),
        learners=tuple(
            LearnerResult(
                **vars(m) | {"predicted": in_order(m.predicted), "scores": in_order(m.scores)},
                only_split=place if made.separate else None,
            )
            for place, m in enumerate(made.models)
        ),
        clusters=clusters,
        sample_of=made.folds if made.separate else None,
        notices=made.notices,
        data=frame,
        intakes=(made.intake,),
        recipe=recipes.FromPredictions(
            data=origin, roles=made.roles, reading=made.reading, **files
        ),
    )


def _shared_classes(a: Evaluation, b: Evaluation) -> tuple[tuple[str, ...], Ints]:
    """The classes of both, and where b's stand among them."""
    classes, places = list(a.classes), []
    for label in b.classes:
        try:
            places.append(match_label(label, a.classes))
        except AssessError:
            places.append(len(classes))
            classes.append(label)
    if len(classes) > len(a.classes) + len(b.classes) - 2:
        raise AssessError(
            f"The two samples must share their classes, but one has {', '.join(a.classes)} and "
            f"the other {', '.join(b.classes)}. Check both class columns."
        )
    return tuple(classes), np.array(places)


def _moved(
    learner: LearnerResult, name: str, split: int, places: Ints, classes: int
) -> LearnerResult:
    scores = learner.scores
    if scores is not None and scores.ndim == 2:
        scores = with_all_classes(scores, places, classes, min(scores.min(), 0.0))
    predicted = None if learner.predicted is None else np.append(places, classes)[learner.predicted]
    moved = replace(learner, name=name, only_split=split, predicted=predicted, scores=scores)
    if (inner := learner.training_scores) is not None:
        inner = with_all_classes(inner, places, classes, min(inner.min(), 0.0))
    return replace(moved, permuted=None, explanation=None, training_scores=inner)


def _same_rows_notice(a: Evaluation, b: Evaluation) -> list[Notice]:
    """Equal classes in every row suggest the same rows, unless both are sorted by class."""
    same = a.classes == b.classes and np.array_equal(a.truth, b.truth)
    unsorted = np.count_nonzero(np.diff(a.truth)) >= _CHANGES_OF_CLASS
    equal = a.data is not None and not a.data.empty and a.data.equals(b.data)
    if not (same and (unsorted or equal)):
        return []
    text = (
        "Both samples seem to hold the same rows. This test takes them to be separate, which makes "
        "it too cautious. For a sharper one, compare the two models in one table."
    )
    return [Notice(text, "same_rows")]


def join_samples(a: Evaluation, b: Evaluation) -> Evaluation:
    """One model from each of two evaluations, each keeping its own validation sample."""
    for part in (a, b):
        if part.split_count > 1 or part.design_info.separate or len(part.working) != 1:
            raise AssessError(
                "Comparing across samples needs one model on one validation sample on each side. "
                f"“{part.name}” has {len(part.working)} by {part.description}. Choose one model "
                "and a hold-out."
            )
        if part.clusters is not None:
            raise _related_samples(part.name, part.recipe.group)
    classes, places = _shared_classes(a, b)
    names = [part.working[0].name for part in (a, b)]
    if names[0] == names[1]:
        names = distinct_names(f"{names[0]} on {part.name}" for part in (a, b))
    frames = [part.data for part in (a, b) if part.data is not None]
    # A single score is for the positive class, so the sample that has one decides that class.
    lone_a, lone_b = (getattr(part.working[0].scores, "ndim", 0) == 1 for part in (a, b))
    of_b = classes[places[b.classes.index(b.positive)]]
    positive = of_b if lone_b and not lone_a else a.positive
    if positive != of_b:
        b = replace(b, notices=tuple(n for n in b.notices if n.kind != "score_direction"))
    return replace(
        a,
        name=f"{a.name} and {b.name}",
        classes=classes,
        positive=positive,
        design="unpaired",
        description=f"two separate samples ({a.description})",
        truth=np.append(a.truth, places[b.truth]),
        row_numbers=np.append(a.row_numbers, b.row_numbers),
        rows=np.append(a.rows, b.rows + len(a.truth)),
        split_of=np.append(a.split_of, b.split_of + 1),
        repeat_of=np.zeros(2, dtype=np.intp),
        training_sizes=np.append(a.training_sizes, b.training_sizes),
        sample_of=np.repeat([0, 1], [len(a.truth), len(b.truth)]),
        learners=(
            _moved(a.working[0], names[0], 0, np.arange(len(a.classes)), len(classes)),
            _moved(b.working[0], names[1], 1, places, len(classes)),
        ),
        features=tuple(dict.fromkeys(a.features + b.features)),
        inputs=a.inputs + b.inputs,
        notices=(
            *_same_rows_notice(a, b),
            *(replace(n, text=f"{p.name}: {n.text}") for p in (a, b) for n in p.notices),
        ),
        data=pd.concat(frames, ignore_index=True) if len(frames) == 2 else None,
        recipe=recipes.CompareSamples(samples=(a.recipe, b.recipe)),
    )


def _typed_numbers(name: str, text: str) -> list[str]:
    """The comma in 1,200/5,000 groups thousands, and must not make four cells of two numbers."""
    if pair := re.fullmatch(rf"({_GROUPED})\s*(?:/|of)\s*({_GROUPED})", text):
        return [re.sub(r"\D", "", number) for number in pair.groups()]
    if len(set(re.findall(_BETWEEN, text))) > 1 and re.search(r"\d,\d{3}\b", text):
        raise AssessError(
            f"In the counts of {name}, a comma could separate two numbers or mark thousands. Write "
            "the numbers without thousands marks, and the same sign between all of them."
        )
    return re.split(_BETWEEN, text)


def _cells(name: str, counts: str | Sequence[int]) -> list[int]:
    """tp, fp, fn, tn; errors and rows become a table in which every row is positive."""
    parts: Sequence[object] = (
        _typed_numbers(name, counts.strip())
        if isinstance(counts, str)
        else list(counts if np.iterable(counts) else ())
    )
    if len(parts) not in (2, 4) or not all(re.fullmatch(r"\d{1,15}(\.0)?", str(p)) for p in parts):
        raise AssessError(
            f"The counts of {name} must be whole numbers: errors and rows, such as 66/600, or the "
            "four cells tp, fp, fn, tn."
        )
    numbers = [int(float(str(part))) for part in parts]
    cells = numbers if len(numbers) == 4 else [numbers[1] - numbers[0], 0, numbers[0], 0]
    if min(cells) < 0:
        raise AssessError(f"{name} cannot have more errors than rows. Give the errors first.")
    if not 1 <= sum(cells) <= MOST_COUNTED_ROWS:
        raise AssessError(f"{name} needs from 1 to {MOST_COUNTED_ROWS:,} rows, not {sum(cells):,}.")
    return [*cells, len(numbers)]


def evaluation_of_counts(counts: Mapping[str, str | Sequence[int]]) -> Evaluation:
    if not 1 <= len(counts) <= 10:
        raise AssessError(f"Give the counts of 1 to 10 rules, not {len(counts)}.")
    parsed = np.array([_cells(name, each) for name, each in counts.items()])
    cells, full = parsed[:, :4], bool((parsed[:, 4] == 4).all())
    truth = np.concatenate([np.repeat([1, 0, 1, 0], each) for each in cells])
    split_of = np.repeat(np.arange(len(cells)), cells.sum(1))
    stated = [each[:4] if each[4] == 4 else [each[2], sum(each[:4])] for each in parsed.tolist()]
    return Evaluation(
        name="typed counts",
        target="class",
        classes=("negative", "positive"),
        positive="positive",
        design="unpaired" if full else "counts",
        description="counts from separate validation samples",
        truth=truth,
        row_numbers=np.arange(1, len(truth) + 1),
        rows=np.arange(len(truth)),
        split_of=split_of,
        repeat_of=np.zeros(len(cells), dtype=np.intp),
        training_sizes=np.zeros(len(cells)),
        learners=tuple(
            LearnerResult(str(name), np.repeat([1, 1, 0, 0], cells[split]), only_split=split)
            for split, name in enumerate(counts)
        ),
        recipe=recipes.FromCounts(counts=list(zip(map(str, counts), stated, strict=True))),
    )
