"""Where each class of an evaluation stands on its scale: as stated, or as its labels say."""

from contextlib import suppress
from typing import Any

import numpy as np

from assess_core.data.labels import label_key, match_label
from assess_core.data.phrases import listing, quote
from assess_core.data.scales import scale_of
from assess_core.errors import AssessError
from assess_core.experiment.evaluation import Evaluation
from assess_core.options import as_names

ClassPlaces = tuple[float | None, ...]  # None for a class that is off the scale


def read_order(given: Any) -> tuple[str, ...]:
    """One label is no order, so a single text is a list with commas."""
    labels = as_names(given)
    if len(labels) == 1:
        labels = tuple(filter(None, map(str.strip, labels[0].split(","))))
    keys = [label_key(each, fold_case=False) for each in labels]
    for twice in (label for label, key in zip(labels, keys, strict=True) if keys.count(key) > 1):
        raise AssessError(f"The class order names {quote(twice)} twice.", setting="class_order")
    return labels


def stated_places(evaluation: Evaluation, order: tuple[str, ...]) -> ClassPlaces:
    """A grade that nobody gave keeps its step."""
    found: dict[int, float] = {}
    for place, label in enumerate(order):
        with suppress(AssessError):
            found[match_label(label, evaluation.classes)] = place
    held = np.flatnonzero(evaluation.class_sizes)
    if missing := [evaluation.classes[each] for each in held if each not in found]:
        raise AssessError(
            f"The class order leaves out {listing(missing)}. Name every class, lowest first.",
            setting="class_order",
        )
    return tuple(map(found.get, range(len(evaluation.classes))))


def known_places(evaluation: Evaluation) -> ClassPlaces:
    """A stray word that only a model said does not take the scale from the other classes."""
    classes = evaluation.classes
    if places := scale_of(classes):
        return places
    kept = list(classes[: evaluation.truth.max() + 1])
    for label in classes[len(kept) :]:
        if scale_of([*kept, label]):
            kept.append(label)
    found = dict(zip(kept, scale_of(kept) or (), strict=False))
    return tuple(map(found.get, classes)) if len(found) > 1 else ()
