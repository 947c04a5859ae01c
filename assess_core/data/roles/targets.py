"""Reading a column as class labels, and refusing one that holds no classes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from assess_core.data.cells import LIKELY_GAPS, NUMBER_GAPS, number_text
from assess_core.data.labels import conventional_positive, label_key, natural_order
from assess_core.data.limits import MAX_CLASSES
from assess_core.data.phrases import agree, count, listing, quote
from assess_core.data.reading.columns import name_words, text_of
from assess_core.data.table import Table
from assess_core.errors import AssessError, Notice

_CLASS_NAMES = frozenset({"class", "label", "target", "outcome", "diagnosis", "survived"})
_WORDS_FOR_UNKNOWN = frozenset({"-", "--", "–", "—", ".", "missing", "Missing", "MISSING"})


@dataclass(frozen=True)
class Labels:
    """A column of labels: each row's position in `names`, or -1 for a gap."""

    codes: NDArray[np.intp]
    names: tuple[str, ...]
    notices: tuple[Notice, ...] = ()

    def renamed(self, names: Sequence[str | None], order: Sequence[str] | None = None) -> "Labels":
        """Give each label a new name, or None to make it a gap. Equal names become one label."""
        order = natural_order({n for n in names if n is not None}) if order is None else order
        place = {name: position for position, name in enumerate(order)}
        moves = np.array([*(-1 if n is None else place[n] for n in names), -1], dtype=np.intp)
        return Labels(moves[self.codes], tuple(order), self.notices)

    def sizes(self) -> NDArray[np.intp]:
        """The number of rows of each label."""
        return np.bincount(self.codes + 1, minlength=len(self.names) + 1)[1:]

    def only(self, rows: NDArray[np.bool_]) -> "Labels":
        """The labels of some rows, less those that no longer occur."""
        kept = Labels(self.codes[rows], self.names, self.notices)
        return kept.renamed(
            [n if size else None for n, size in zip(kept.names, kept.sizes(), strict=True)]
        )


def _too_many(
    name: str, different: int, rows: int, *, numbers: bool, can_state: bool = False
) -> AssessError:
    holds = f"The column {quote(name)} has {different:,} different values in {count(rows, 'row')}"
    if numbers:
        reason = (
            "so it looks like a measurement, and Assess predicts classes. Choose another class "
            "column, or sort the values into a few bands in the file."
        )
    else:
        reason = "so it looks like names or remarks, not classes. Choose another class column."
    if different > MAX_CLASSES:
        reason += f" The limit is {MAX_CLASSES} classes."
    elif can_state:
        reason += " If they really are classes, set the column's type to category."
    return AssessError(f"{holds}, {reason}", setting="target")


def read_labels(
    table: Table, name: str, *, literal: bool = False, classes: Sequence[str] = ()
) -> Labels:
    """A column's labels. `literal` makes a label of every word, "NA" included.

    Where the `classes` are known from another column, they decide whether "NA" is one.
    """
    numeric = table.kinds[name] == "number"
    plain = numeric and name not in table.written
    codes, found = pd.factorize(table.frame[name] if plain else text_of(table, name))
    if len(found) > 5 * MAX_CLASSES:
        raise _too_many(name, len(found), len(codes), numbers=numeric)
    texts = [number_text(value) if plain else value for value in found.tolist()]
    labels = Labels(codes.astype(np.intp, copy=False), tuple(texts))
    rows = dict(zip(texts, labels.sizes().tolist(), strict=True))
    if numeric and not plain:  # 1,0 is the label 1, whereas $5 and 007 stay as they are
        found_codes, first = np.unique(codes, return_index=True)
        first = first[found_codes >= 0]
        values = dict(zip(texts, table.frame[name].to_numpy()[first].tolist(), strict=True))
        keys = {t: number_text(v) if abs(v) < 2**53 else label_key(t) for t, v in values.items()}
    else:
        keys = {text: label_key(text, fold_case=False) for text in texts}
    if name in table.declared_labels and len(set(keys.values())) < len(keys):
        keys = {text: text for text in texts}
    spelling: dict[str, str] = {}
    for text in sorted(texts, key=lambda text: (text != keys[text], -rows[text], text)):
        decimals = text.replace(",", ".").rstrip("0").rstrip(".") == keys[text]
        spelling.setdefault(keys[text], keys[text] if decimals else text)
    if {"0", "1"} <= spelling.keys() and spelling["0"].isalpha() != spelling["1"].isalpha():
        spelling |= {"0": "0", "1": "1"}
    names: list[str | None] = [spelling[keys[text]] for text in texts]
    notices = []
    markers = (
        NUMBER_GAPS | {"inf", "-inf", "Inf", "-Inf", "Infinity", "-Infinity"}
        if numeric
        else LIKELY_GAPS | _WORDS_FOR_UNKNOWN
    )
    others = {spelling[keys[text]]: rows[text] for text in texts if text not in markers}
    for position, text in enumerate(texts):
        if literal or text not in markers or (text == "-" and "+" in others):
            continue
        if classes:
            names[position] = text if text in classes else None
            continue
        # A mark is a class only where it is about as common as the other classes.
        common = rows[text] >= min(others.values(), default=0) / 2 and rows[text] >= len(codes) / (
            4 * len(texts)
        )
        answers = text != "None" and (numeric or conventional_positive(list(others)))
        if common and not answers:
            said = (
                f"was taken as a class, with {count(rows[text], 'row')}. If it means that the "
                "class is unknown, add it to the marks for a missing value."
            )
        else:
            names[position] = None
            said = "was taken as a gap. If it is a class, set the column's type to category."
        setting = "types" if names[position] is None else "missing"
        message = f"In the column {quote(name)}, {quote(text)} {said}"
        notices.append(Notice(message, "gap_or_class", (name,), setting, values=(text,)))
    return Labels(labels.codes, labels.names, tuple(notices)).renamed(names)


def _loose_key(label: str) -> str:
    return label_key(label).removesuffix(".")  # UCI's test files end each row with a full stop


def in_terms_of(labels: Labels, classes: Sequence[str]) -> Labels:
    """The labels in the spelling of known classes. Unknown labels follow those classes."""
    exact = {label_key(name, fold_case=False): name for name in classes}
    loose = {_loose_key(name): name for name in classes}
    if len(loose) < len(exact):  # capitals tell these classes apart
        loose = {}
    known = set(classes)
    names = [
        name
        if name in known
        else exact.get(label_key(name, fold_case=False)) or loose.get(_loose_key(name), name)
        for name in labels.names
    ]
    return labels.renamed(names, [*classes, *natural_order(set(names) - set(classes))])


def check_classes(
    table: Table, name: str, labels: Labels, *, stated: bool = False, can_state: bool = True
) -> list[Notice]:
    """Refuse labels that are no classes. `stated` is the user's word that they are."""
    sizes = labels.sizes()
    different, rows, numeric = len(sizes), int(sizes.sum()), table.kinds[name] == "number"
    if different < 2:
        holds = f"holds only one class, {listing(labels.names)}" if different else "is empty"
        raise AssessError(
            f"The class column {quote(name)} {holds}. At least two classes are needed: choose "
            "another column, or add rows of another class.",
            setting="target",
        )
    fractions = numeric and bool((table.frame[name].dropna() % 1 != 0).any())
    scattered = different > max(rows / 2, 5) or (
        numeric and different > 20 and np.mean(sizes < 3) > 0.25
    )
    measured = fractions and (different > 12 or different > max(rows / 3, 2))
    if different > MAX_CLASSES or (not stated and (scattered or measured)):
        raise _too_many(name, different, rows, numbers=numeric, can_state=can_state)
    if numeric and not stated and different > 15 and sizes.max() > 4 * sizes.min():
        text = (
            f"The class column {quote(name)} holds {different} different numbers, and each was "
            "taken as a class. If it is a measurement, these scores mean little, since a near miss "
            "counts as wrong: choose another class column, or sort the values into a few bands."
        )
        return [Notice(text, "measurement", (name,), "target", serious=True)]
    return []


def likelier_target_notice(target: str, inputs: Sequence[str]) -> list[Notice]:
    """Point to an input whose name says that it, and not the last column, is the class."""
    named = [name for name in inputs if name.casefold() in _CLASS_NAMES]
    if not named or not _CLASS_NAMES.isdisjoint(name_words(target)):
        return []
    text = (
        f"The last column, {quote(target)}, was taken for the class, and {quote(named[0])} for an "
        f"input. If {quote(named[0])} is what you want to predict, choose it as the class column."
    )
    return [Notice(text, "target_guess", (named[0],), "target")]


def unlabelled_notice(name: str, size: int, *, where: str = "") -> list[Notice]:
    """Say how many rows were left out for want of a class."""
    text = (
        f"{count(size, 'row')}{where} {agree(size, 'has', 'have')} no class in the column "
        f"{quote(name)} and {agree(size, 'was', 'were')} left out. Fill in the class to use "
        f"{agree(size, 'it', 'them')}."
    )
    return [Notice(text, "no_class", (name,))] if size else []
