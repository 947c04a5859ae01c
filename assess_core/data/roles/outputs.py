"""What a column of finished predictions holds: labels, scores, or one class's probability."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from assess_core.data.labels import label_key
from assess_core.data.model import Table
from assess_core.data.phrases import listing
from assess_core.data.reading.columns import name_words
from assess_core.data.roles.targets import Labels, in_terms_of, read_labels
from assess_core.errors import AssessError

_PROBABILITY_WORDS = frozenset(
    {"p", "pr", "prob", "probs", "proba", "probability", "confidence", "conf", "class"}
)
SCORE_WORDS = _PROBABILITY_WORDS | {"score", "logit", "pred", "rank"}
_NEGATIONS = frozenset({"no", "not", "non"})


class Unsuitable(Exception):
    """A column is no model's output. The message completes "it ..."."""

    def __init__(self, reason: str, values: Sequence[str] = ()) -> None:
        super().__init__(reason)
        self.values = tuple(values)  # the cells that the reason quotes


@dataclass(frozen=True)
class Source:
    """The columns that make up one model's output."""

    name: str
    columns: tuple[str, ...]
    labels: Labels | None = None
    score_classes: tuple[str, ...] = ()  # of each column, where its name tells


def _pattern(label: str) -> str:
    """A label inside a column's name, where spaces and dashes have often become underscores."""
    if label_key(label) in ("0", "1"):
        return r"0(?:\.0)?|false" if label_key(label) == "0" else r"1(?:\.0)?|true"
    return r"[ _.-]?".join(map(re.escape, re.split(r"(?<=\w)[ _.-](?=\w)", label)))


def _class_named(column: str, classes: Sequence[str]) -> tuple[str, str, str] | None:
    """Split a name such as "m1_setosa" or "P(cat)" into what precedes, the class, and the rest."""
    ends = [re.split(r"[ _.-]", label)[-1] for label in classes]
    spellings = [(label, label) for label in sorted(classes, key=len, reverse=True)]
    if len(set(ends)) == len(ends) and all(len(end) > 2 for end in ends):
        spellings += zip(ends, classes, strict=True)  # "setosa" for "Iris-setosa"
    for spelling, label in spellings:
        inside = _pattern(spelling)
        for form in (
            rf"(|.*[\W_]|p|prob|proba|class)({inside})([)\]]?)",
            rf"()({inside})([\W_].*)",
        ):
            found = re.fullmatch(form, column, re.IGNORECASE | re.DOTALL)
            if found and _NEGATIONS.isdisjoint(name_words(found[1])[-1:]):
                return found[1], label, found[3]
    return None


def sums_to_one(scores: NDArray[np.float64]) -> bool:
    """Whether each row is a set of probabilities, allowing for rounding to two decimals."""
    slack = 0.0051 * scores.shape[1]
    return not ((np.abs(scores.sum(axis=1) - 1) > slack).any() or (scores < 0).any())


def model_name(before: str, after: str) -> str:
    """The name of a model, from the text round the class in its columns' names."""
    stem = re.sub(r"[\s_.:=(\[-]+$|^[\s_.:)\]-]+", "", re.sub(r"[(\[]\w*=?$", "", before) or after)
    return stem if name_words(stem) not in ([], ["p"]) else "probabilities"


def per_class_sources(table: Table, columns: Sequence[str], classes: Sequence[str]) -> list[Source]:
    """The models whose columns are named after classes."""
    numeric = [name for name in columns if table.kinds[name] == "number"]
    families: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for name in numeric:
        if split := _class_named(name, classes):
            families[split[0], split[2]].setdefault(split[1], name)
    sources = []
    for (before, after), members in families.items():
        words = set(name_words(f"{before} {after}"))
        kin = {
            name[len(before) : len(name) - len(after)]: name
            for name in numeric
            if name.startswith(before) and name.endswith(after) and name not in members.values()
        }
        # "model_1" and "model_a" are named by counting, whatever the classes are called.
        counted = all(
            len(label) < 2 or not re.search(r"[^\W\d_]", label_key(label)) for label in members
        )
        if len(members) == len(classes):
            values = table.frame[list(members.values())].to_numpy()
            whole = not (np.nan_to_num(values[:1000]) % 1).any()
            if (
                not sums_to_one(values)
                and kin
                and sums_to_one(table.frame[[*members.values(), *kin.values()]].to_numpy())
            ):
                members |= kin  # the model knows a class that these rows happen to lack
            elif (
                counted
                and not (sums_to_one(values) and (not whole or words & _PROBABILITY_WORDS))
                and (len(classes) == 2 or whole or not words & SCORE_WORDS)
            ):
                continue
            sources.append(
                Source(model_name(before, after), tuple(members.values()), None, tuple(members))
            )
        elif len(classes) == 2 and not (
            counted and (not words & _PROBABILITY_WORDS or any(len(k) < 3 for k in kin))
        ):
            ((label, name),) = members.items()
            if _holds_scores(table, name, classes):
                sources.append(Source(name, (name,), None, (label,)))
    return sources


def _holds_scores(table: Table, name: str, classes: Sequence[str]) -> bool:
    """Whether a column of numbers is a scale, as opposed to labels with a few strange ones."""
    values = table.frame[name].dropna().to_numpy()
    keys = [
        key
        for key in map(label_key, classes)
        if re.fullmatch(r"-?[0-9.]+", key) and key.count(".") < 2 and key.strip("-.")
    ]
    known = np.isin(values, [float(key) for key in keys])
    strange = values[~known]
    if (strange[:1000] % 1).any() or (strange % 1).any():
        return True
    if len(classes) > 2:
        return bool(known.mean() < 0.5 and len(np.unique(strange)) > len(classes))
    return len(np.unique(values)) > 2 and bool(known.mean() < 0.85 or len(np.unique(strange)) > 2)


def column_source(table: Table, name: str, classes: Sequence[str]) -> Source:
    """A single column as a model's output."""
    if not table.frame[name].notna().any():
        raise Unsuitable("is empty")
    # "$5" is a number to the reader, but a label where the truth is written so.
    spelled = name in table.written and table.written[name].head(200).isin(classes).mean() > 0.85
    if table.kinds[name] == "number" and not spelled and _holds_scores(table, name, classes):
        if len(classes) > 2:
            raise Unsuitable(
                f"holds scores, and with {len(classes)} classes ({listing(classes, most=5)}) a "
                "model needs a column for each class, with the class at the end of its name"
            )
        return Source(name, (name,))
    try:
        labels = read_labels(table, name, classes=classes)
    except AssessError:
        raise Unsuitable("holds too many different values to be labels") from None
    found, labels = labels.names, in_terms_of(labels, classes)
    sizes = labels.sizes()
    if not sizes[: len(classes)].any():
        raise Unsuitable(
            f"holds {listing(found, most=3)}, while the classes are {listing(classes, most=5)}",
            found[:3],
        )
    if sizes[: len(classes)].sum() < 0.1 * sizes.sum() and len(sizes) > 2 * len(classes):
        raise Unsuitable(
            f"holds {listing(found, most=3)}, and hardly any of the true classes", found[:3]
        )
    return Source(name, (name,), labels)
