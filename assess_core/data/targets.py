"""The class column: finding it, reading its labels, and refusing one that holds no classes."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from assess_core.data.cells import LIKELY_GAPS, NUMBER_GAPS, lookup, number_text, recoded
from assess_core.data.column_names import CLASS, INPUT, name_words
from assess_core.data.labels import (
    conventional_positive,
    label_key,
    natural_order,
    yes_and_no,
    yes_or_no,
)
from assess_core.data.limits import MAX_CLASSES
from assess_core.data.phrases import agree, count, listing, quote
from assess_core.data.reading.columns import distinct_cells
from assess_core.data.roles import PredictionRoles, Roles
from assess_core.data.table import NO_CASES, Codes, Intake, Table
from assess_core.errors import AssessError, Choice, Notice

_OUTCOME_WORDS = frozenset(
    {"default", "fraud", "died", "death", "dead", "alive", "disease", "result", "response"}
    | {"status", "readmitted", "survival", "spam", "species", "attrition"}
)
_FEW = 30
_ASIDE = frozenset({"is", "true", "actual", "final", "variable", "var", "the", "yes", "no"})
_NOT_KNOWN = (
    r"(?i)unknown|unlabell?ed|pending|tbd|not[ _](?:known|recorded|available|labell?ed|assessed)"
)
_GAP_CODE = r"-?9+|-?9{2,}[78]|-1|-[78]{2,}"
_WORDS_FOR_UNKNOWN = frozenset({"-", "--", "–", "—", ".", "missing", "Missing", "MISSING"})
_BETWEEN_LABELS = r"[;|]|,(?!\d)|(?<!\d),| [+&/] |(?<=\w)[+/](?=[^\W\d])"
_MOST_LISTS = 5000


@dataclass(frozen=True)
class Labels:
    """A column of labels: each row's position in `names`, or -1 for a gap."""

    codes: Codes
    names: tuple[str, ...]
    notices: tuple[Notice, ...] = ()

    def renamed(self, names: Sequence[str | None], order: Sequence[str] | None = None) -> "Labels":
        """Give each label a new name, or None to make it a gap. Equal names become one label."""
        order = natural_order({n for n in names if n is not None}) if order is None else order
        place = {name: position for position, name in enumerate(order)}
        moves = np.array([*(-1 if n is None else place[n] for n in names), -1], dtype=np.intp)
        return Labels(moves[self.codes], tuple(order), self.notices)

    def sizes(self) -> Codes:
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
    table: Table,
    name: str,
    *,
    literal: bool = False,
    classes: Sequence[str] = (),
    roles: Roles | PredictionRoles | None = None,
    answered: Callable[[str], bool] | None = None,
) -> Labels:
    """A column's labels. `literal` makes a label of every word, "NA" included.

    Whether "NA" or -1 is a class is up to the `roles`, or else to the `classes` where another
    column has shown them. A code such as -1 is one if it is common, or if a model `answered` it.
    """
    numeric = table.kinds[name] == "number"
    codes, texts, numbers = distinct_cells(table, name)
    if len(texts) > 5 * MAX_CLASSES:
        raise _too_many(name, len(texts), len(codes), numbers=numeric)
    labels = Labels(codes, tuple(texts))
    rows = dict(zip(texts, labels.sizes().tolist(), strict=True))
    if numeric and name in table.written:  # 1,0 is the label 1, but $5 and 007 stay as they are
        values = zip(texts, numbers, strict=True)
        keys = {t: number_text(v) if abs(v) < 2**53 else label_key(t) for t, v in values}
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
    words = [key for key in spelling if key not in ("0", "1") and yes_or_no(key) is not None]
    if len(words) == 2 and (meanings := yes_and_no(words)) and not literal:
        spelling |= {k: spelling[words[meanings[k == "1"]]] for k in spelling.keys() & {"0", "1"}}
    stated = roles or Roles()
    written = {label_key(label): label for label in spelling.values()}
    same = {label_key(a): written.get(label_key(b), b) for a, b in stated.same_labels.items()}
    spelling = {key: same.get(label_key(label), label) for key, label in spelling.items()}
    names: list[str | None] = [spelling[keys[text]] for text in texts]
    notices = []
    markers = (
        NUMBER_GAPS | {"inf", "-inf", "Inf", "-Inf", "Infinity", "-Infinity"}
        if numeric
        else LIKELY_GAPS | _WORDS_FOR_UNKNOWN
    )
    by_size = sorted(texts, key=rows.__getitem__)  # a label has the rows of its usual spelling
    others = {spelling[keys[text]]: rows[text] for text in by_size if text not in markers}
    numbered = _codes_for_gaps(list(others))
    others = {label: size for label, size in others.items() if label not in numbered}
    gaps, kept = ({*map(label_key, each)} for each in (stated.gap_labels, stated.class_labels))
    for position, (text, label) in enumerate(zip(texts, map(str, list(names)), strict=True)):
        if label_key(label) in gaps - kept:
            names[position] = None
        if literal or label_key(label) in gaps | kept or (text == "-" and "+" in others):
            continue
        if text not in markers and label not in numbered:
            continue
        if classes:
            names[position] = label if label in classes else None
            continue
        # A mark is a class only where it is about as common as the other classes.
        is_class = rows[text] >= max(
            min(others.values(), default=0) / 2, len(codes) / 4 / len(texts)
        )
        if label in numbered:
            is_class = not numbered[label] and (answered(label) if answered else is_class)
            if is_class:
                continue
        elif text != "None" and (numeric or conventional_positive(list(others))):
            is_class = False
        names[position] = label if is_class else None
        notices.append(_gap_or_class(name, label, rows[text], is_class=is_class))
    return Labels(labels.codes, labels.names, tuple(notices)).renamed(names)


def _codes_for_gaps(labels: Sequence[str]) -> dict[str, bool]:
    """The labels such as -1, 999 or "unknown" that may be gaps, and whether they surely are."""
    keys = {label: label_key(label) for label in labels}
    codes = [label for label, key in keys.items() if re.fullmatch(_GAP_CODE, key)]
    rest = [keys[label] for label in labels if label not in codes]
    numbers = pd.to_numeric(pd.Series(rest, dtype=object), errors="coerce")
    worded = dict.fromkeys(filter(partial(re.fullmatch, _NOT_KNOWN), labels), False)
    if len(rest) - len(worded) < 2:
        return {}
    if (numbers < 0).any():
        return worded
    top = numbers.max() if numbers.notna().any() else 0  # among words, any of them stands apart
    sizes = {label: float(keys[label]) for label in codes}
    return worded | {
        label: abs(size) >= 10 * top or size == -9
        for label, size in sizes.items()
        if size < 0 or size >= 2 * top
    }


def _gap_or_class(name: str, label: str, rows: int, *, is_class: bool) -> Notice:
    as_class = Choice("It is a class", {"class_labels": [label]})
    as_gap = Choice("It means that the class is unknown", {"gap_labels": [label]})
    taken, other = (as_class, as_gap) if is_class else (as_gap, as_class)
    text = (
        f"In the column {quote(name)}, {quote(label)} ({count(rows, 'row')}) was taken as a "
        f"{'class' if is_class else 'gap'}."
    )
    return Notice(
        text, "gap_or_class", (name,), values=(label,), choices=(other,), applied=taken.settings
    )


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
    if meanings := yes_and_no(classes):
        names = [
            classes[at] if (at := meanings.get(yes_or_no(n))) is not None else n for n in names
        ]
    return labels.renamed(names, [*classes, *natural_order(set(names) - set(classes))])


def check_classes(
    table: Table, name: str, labels: Labels, *, stated: bool = False, can_state: bool = True
) -> None:
    """Refuse labels that are no classes. `stated` means that the user says they are."""
    sizes = labels.sizes()
    different, rows, numeric = len(sizes), int(sizes.sum()), table.kinds[name] == "number"
    if different < 2:
        holds = f"holds only one class, {listing(labels.names)}" if different else "is empty"
        raise AssessError(
            f"The class column {quote(name)} {holds}. At least two classes are needed: choose "
            "another column, or add rows of another class.",
            setting="target",
        )
    fractions = numeric and bool((table.frame[name].to_numpy() > np.floor(table.frame[name])).any())
    scattered = different > max(rows / 2, 5) or (
        numeric and different > 20 and np.mean(sizes < 3) > 0.25
    )
    measured = fractions and (different > 12 or different > max(rows / 3, 2))
    if different > MAX_CLASSES or (not stated and (scattered or measured)):
        raise _too_many(name, different, rows, numbers=numeric, can_state=can_state)
    uneven = numeric and different > 15 and sizes.max() > 4 * sizes.min()
    if uneven and can_state and not stated and {"class", "label"}.isdisjoint(name_words(name)):
        raise AssessError(
            f"The class column {quote(name)} holds {different} different numbers. If it is a "
            "measurement, choose another class column, or sort its values into a few bands.",
            setting="target",
            choices=[Choice("Each number is a class", {"types": {name: "category"}})],
        )


def as_classes(table: Table, name: str) -> Labels | None:
    """The column's labels, if it could hold classes."""
    if table.kinds[name] == "date" or table.frame[name].head(3000).nunique() > 1000:
        return None
    try:
        labels = read_labels(table, name)
        check_classes(table, name, labels, can_state=False)
    except AssessError:
        return None
    return labels


def _class_rank(table: Table, name: str) -> int | None:
    """How clearly a name says "class": lower is clearer. Past `CLASS` it only hints."""
    words = {word for word in name_words(name) if word not in _ASIDE | {"0", "1"}}
    if words == {"y"} and (len(name) > 1 or lookup("x", table.kinds)):
        return None  # a coordinate
    if words and words <= {*CLASS}:
        rank = min(map(CLASS.index, words))
        # A school class, or a measurement called y, has more values.
        many = CLASS[rank] in ("y", "class") and table.frame[name].nunique() > _FEW
        return None if many else rank
    hinted = words & (_OUTCOME_WORDS | {*CLASS} - {"y", "class"}) and "marital" not in words
    return len(CLASS) if hinted and table.frame[name].nunique() <= _FEW else None


def named_class(table: Table, free: Sequence[str]) -> Iterator[Notice]:
    """Take a column that is named as a class for the class, in place of the last."""
    *others, last = free
    ranks = {n: rank for n in others if (rank := _class_rank(table, n)) is not None}
    named = [name for name in sorted(ranks, key=ranks.__getitem__) if as_classes(table, name)]
    if not named:
        return
    name, usable, words = named[0], as_classes(table, last), {*name_words(last)}
    if ranks[name] == len(CLASS):
        takes_over = len(named) == 1 and bool(words) and words <= INPUT
    else:
        doubtful = CLASS[ranks[name]] in ("class", "diagnosis") and words & _OUTCOME_WORDS
        takes_over = not (usable and (words & {*CLASS} or doubtful))
    if takes_over:
        choices = (Choice("Predict the last column", {"target": last}, last),) if usable else ()
        text = f"The class is {quote(name)}, going by its name, and not the last column."
        yield Notice(text, "target_guess", (name,), choices=choices, applied={"target": name})


def labelled_intake(rows: int, lines: Codes, labels: Labels) -> Intake:
    """Of a table with so many `rows`. `lines` gives the row that each case comes from."""
    cases, unknown = (
        np.bincount(each, minlength=rows) for each in (lines, lines[labels.codes < 0])
    )
    counted = Intake(rows).without(np.count_nonzero(cases == 0), NO_CASES)
    return counted.without(np.count_nonzero(unknown), "no class")


def unlabelled_notice(name: str, size: int, *, where: str = "") -> list[Notice]:
    """Say how many rows were left out because they have no class."""
    text = (
        f"{count(size, 'row')}{where} {agree(size, 'has', 'have')} no class in the column "
        f"{quote(name)} and {agree(size, 'was', 'were')} left out. Fill in the class to use "
        f"{agree(size, 'it', 'them')}."
    )
    return [Notice(text, "no_class", (name,))] if size else []


def _respellings(table: Table, names: Sequence[str]) -> tuple[dict[str, str], list[str]]:
    """For each list of labels, the first spelling of the same set; and the columns with lists."""
    first: dict[frozenset[str], str] = {}
    respelled, columns = {}, []
    for name in (name for name in names if table.kinds[name] in ("category", "text")):
        if not table.frame[name].head(_MOST_LISTS).str.contains("[;|,+&/]").any():
            continue
        cells = table.frame[name].value_counts().index
        if len(cells) > _MOST_LISTS:
            continue
        columns.append(name)
        for cell in cells:
            parts = (
                part.strip(" []{}()'\"").casefold() for part in re.split(_BETWEEN_LABELS, cell)
            )
            if len(labels := frozenset(filter(None, parts))) > 1:
                respelled[cell] = first.setdefault(labels, cell)
    return {cell: same for cell, same in respelled.items() if cell != same}, columns


def reordered_labels(table: Table, names: Sequence[str], stated: bool | None) -> Iterator[Notice]:
    """Take the same labels in another order for one answer. The first column has the classes."""
    if stated is not None:
        return
    classes = table.frame[names[0]].head(_MOST_LISTS).tolist()
    respelled = _respellings(table, names)[0]
    if pair := next((each for each in respelled.items() if each[1] in classes), None):
        yield Notice(
            f"The same labels in another order, such as {quote(pair[0])} and {quote(pair[1])}, "
            "are one answer.",
            "label_sets",
            (names[0],),
            values=pair,
            choices=(Choice("The order matters", {"label_sets": False}),),
            applied={"label_sets": True},
        )


def with_label_sets(table: Table, names: Sequence[str]) -> Table:
    """The table with one spelling for each set of labels in these columns."""
    respelled, columns = _respellings(table, names)
    frame = table.frame.assign(**{name: recoded(table.frame[name], respelled) for name in columns})
    written = {**table.written} | {
        n: recoded(table.written[n], respelled) for n in columns if n in table.written
    }
    return replace(table, frame=frame, written=written)
