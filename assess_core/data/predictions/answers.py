"""A model's answers as classes: labels with markup around them, stray answers and blanks."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from assess_core.data.cells import LIKELY_GAPS, NUMBER_GAPS, number_text
from assess_core.data.labels import (
    LONGEST_LABEL,
    NO_CLASS,
    bare_label,
    label_key,
    yes_and_no,
    yes_or_no,
)
from assess_core.data.predictions.sentences import SentenceReader
from assess_core.data.reading.columns import distinct_cells
from assess_core.data.table import Codes, Table

BLANK = -1
_UNMEASURED = re.compile(r"(?i)not (?:done|tested|measured|performed|assessed)")


@dataclass(frozen=True, eq=False)
class Answers:
    """For each row a position in the classes, the position after them for a stray, or `BLANK`."""

    codes: Codes
    strays: Counter[str]  # the rows of each answer that is no class
    mapped: frozenset[str]  # the keys of the user's mapping that some answer matched
    translated: Mapping[str, str]  # the class that was taken for each other way to say yes or no
    unmeasured: bool  # whether it says of some rows that the test was not done
    sentences: Counter[str]  # the rows of each sentence that names one class
    meanings: Mapping[str, str]  # the class of each such sentence, and of each mapped answer
    reworded: Counter[str]  # the rows of each mapped answer


_KEYS: tuple[Callable[[str], str], ...] = (
    str,
    partial(label_key, fold_case=False),
    label_key,
    bare_label,
)


def _spellings(names: Mapping[str, int]) -> list[dict[str, int]]:
    """Ever looser look-ups. A spelling that two meanings share is in none."""
    tables = []
    for key in _KEYS:
        meanings = Counter(spelling for spelling, _ in {(key(n), c) for n, c in names.items()})
        tables.append({key(n): c for n, c in names.items() if key(n) and meanings[key(n)] == 1})
    return tables


def _find(text: str, tables: list[dict[str, int]]) -> int | None:
    for key, table in zip(_KEYS, tables, strict=True):
        if table and (spelling := key(text)) in table:
            return table[spelling]
    return None


def _says_yes_or_no(texts: list[str], sizes: list[int], known: list[dict[str, int]]) -> bool:
    """The "F" of a column of sexes is no "false", nor is a plus by itself a "yes"."""
    if len(texts) > LONGEST_LABEL:
        return False
    meanings = [yes_or_no(bare_label(text)) for text in texts]
    share = sum(size for size, each in zip(sizes, meanings, strict=True) if each is not None)
    ticks = not {"+", "-"}.isdisjoint(texts) and not {"+", "-"} <= {*texts}
    as_classes = any(_find(text, known) is not None for text in texts)
    return not ticks and (as_classes or share >= 0.7 * sum(sizes))


def read_answers(
    table: Table,
    name: str,
    classes: Sequence[str],
    mapping: Mapping[str, str],
    *,
    sentences: bool = False,
) -> Answers:
    """`mapping` gives a class for some answers, and comes before the classes' own names.

    A key that starts with the column's name and a colon comes before the other keys.
    """
    numeric = table.kinds[name] == "number"
    codes, texts, numbers = distinct_cells(table, name)
    known = _spellings({label: place for place, label in enumerate(classes)})
    keys = list(mapping)
    own = sorted(enumerate(keys), key=lambda pair: pair[1].startswith(f"{name}:"))
    stated = _spellings({answer.removeprefix(f"{name}:"): place for place, answer in own})
    blanks = NUMBER_GAPS | {"inf", "-inf"} if numeric else LIKELY_GAPS
    sizes = np.bincount(codes + 1, minlength=len(texts) + 1)[1:].tolist()
    blanks |= (skipped := set(filter(_UNMEASURED.fullmatch, texts)))
    yes_no = yes_and_no(classes) if _says_yes_or_no(texts, sizes, known) else {}
    reader = SentenceReader.of(classes) if sentences and not numeric else None
    answers, places, mapped = [*classes, NO_CLASS], [], set()
    translated, meanings = dict[str, str](), dict[str, str]()
    strays, worded, reworded = Counter[str](), Counter[str](), Counter[str]()
    for text, number, size in zip(texts, numbers, sizes, strict=True):
        if (key := _find(text, stated)) is not None:
            mapped.add(keys[key])
            place: int | None = answers.index(mapping[keys[key]])
            meanings[text], reworded[text] = mapping[keys[key]], size
        elif (place := _find(text, known)) is None and np.isfinite(number):
            place = _find(number_text(number), known)  # "1,0" is the label 1
        if place is None and yes_no:
            place = yes_no.get(yes_or_no(bare_label(text)))
            translated |= {} if place is None else {text: classes[place]}
        if place is None and reader and " " in text and (place := reader.read(text)) is not None:
            meanings[text], worded[text] = classes[place], size
        if place is None and text not in blanks:
            strays[text], place = size, len(classes)
        places.append(BLANK if place is None else place)
    positions = np.array([*places, BLANK], dtype=np.intp)[codes]
    return Answers(
        positions, strays, frozenset(mapped), translated, bool(skipped), worded, meanings, reworded
    )


def wordings_of(answers: Iterable[Answers]) -> dict[str, tuple[int, str]]:
    """Those that are not written as a class is, with their rows and what they count as.

    Those that are no class come first, since they are the likeliest to need a change.
    """
    sizes, meanings = Counter[str](), dict[str, str]()
    for each in answers:
        sizes.update(each.strays + each.sentences + each.reworded)
        meanings |= each.meanings
    listed = sorted(sizes.most_common(), key=lambda each: each[0] in meanings)
    return {text: (size, meanings.get(text, NO_CLASS)) for text, size in listed}
