"""Class labels: which spellings are one label, their order, and the positive class."""

import re
from collections.abc import Iterable, Sequence
from decimal import Decimal

import numpy as np
from numpy.typing import ArrayLike

from assess_core.data.phrases import listing, quote
from assess_core.errors import AssessError

_NUMBER = re.compile(r"[-+]?(\d{1,40}\.?\d{0,40}|\.\d{1,40})([eE][-+]?\d{1,2})?", re.ASCII)
_TRUTH_VALUES = {"true": "1", "false": "0"}
_OPPOSITES = {
    "1": ("0", "-1"),
    "yes": ("no",),
    "y": ("n",),
    "t": ("f",),
    "+": ("-",),
    "positive": ("negative",),
    "pos": ("neg",),
    "present": ("absent",),
    "case": ("control",),
    "abnormal": ("normal",),
    "malignant": ("benign",),
    "spam": ("ham",),
    "ja": ("nein", "nee", "nej"),
    "oui": ("non",),
    "si": ("no",),
    "sí": ("no",),
    "sì": ("no",),
    "wahr": ("falsch",),
    "vrai": ("faux",),
}
# Of these pairs, 1 is always the first. It may be either of malignant and benign.
_YES = frozenset(_OPPOSITES) - {"case", "abnormal", "malignant", "spam"}
_NO = frozenset(word for yes in _YES for word in _OPPOSITES[yes]) - {"-1"}
NEGATIONS = frozenset({"no", "not", "non"})
NO_CLASS = "(no class)"  # what an answer is that names none
LONGEST_LABEL = 300
# Tags, a grader's stamp such as [PASS], LaTeX commands, the mark of a list, and "Answer:".
_MARKUP = re.compile(
    r"</?\w+>|^\[(?:PASS|FAIL)\](?: \([\d.]+\))?(?=.*\w)|\\[a-z]+(?=\{)|\\n|^[->•] "
    r"|(?i:^\W*(?:final )?(?:answer|label|class|category|prediction|grade|score)\W*:)"
)
_PUNCTUATION = " *_`~#\"'“”„‘’«»「」()[]{}$,;:!?¡¿。！…"


def label_key(label: object, *, fold_case: bool = True) -> str:
    """What the spellings of one label share: 1, 1.0 and True all give "1"."""
    text = " ".join(str(label).split())
    if _NUMBER.fullmatch(text):
        digits = format(Decimal(text), "f")
        digits = digits.rstrip("0").rstrip(".") if "." in digits else digits
        return "0" if digits == "-0" else digits
    return _TRUTH_VALUES.get(text.casefold(), text.casefold() if fold_case else text)


def without_markup(text: str) -> str:
    return _MARKUP.sub(" ", " ".join(text.split()))


def bare_label(text: str) -> str:
    """What is left of an answer without its markup, punctuation and capitals."""
    inner = without_markup(text[:LONGEST_LABEL])
    return label_key(inner.lstrip(_PUNCTUATION).rstrip(_PUNCTUATION + "."))


def yes_or_no(label: object) -> bool | None:
    """What a plain yes or no says, also where it is written as 1 or 0, or as true or false."""
    key = label_key(label)
    return True if key in _YES else False if key in _NO else None


def yes_and_no(classes: Sequence[str]) -> dict[bool | None, int]:
    """The positions of the two, if the classes are a plain yes and no."""
    places = {yes_or_no(label): place for place, label in enumerate(classes)}
    return places if len(classes) == 2 and places.keys() == {True, False} else {}


def natural_order(labels: Iterable[str]) -> list[str]:
    """Sort numbers by size, and "dose 2" before "dose 10"."""

    def rank(label: str) -> tuple[object, ...]:
        if _NUMBER.fullmatch(label):
            return 0, float(label), label
        parts = re.split(r"([0-9]{1,40})", label.casefold())
        return 1, [int(part) if place % 2 else part for place, part in enumerate(parts)], label

    return sorted(labels, key=rank)


def match_label(label: object, classes: Sequence[str]) -> int:
    """The position of the class that the user means, in any of its spellings."""
    if str(label) in classes:
        return list(classes).index(str(label))
    for fold_case in (False, True):
        key = label_key(label, fold_case=fold_case)
        found = [p for p, name in enumerate(classes) if label_key(name, fold_case=fold_case) == key]
        if len(found) == 1:
            return found[0]
    raise AssessError(
        f"There is no class {quote(label)}. The classes are {listing(classes, most=30)}.",
        setting="positive",
    )


def conventional_positive(classes: Sequence[str]) -> str | None:
    """The "yes" of a pair such as yes and no, 1 and 0, or "fraud" and "not fraud"."""
    if len(classes) != 2:
        return None
    for name, other in (classes, classes[::-1]):
        if label_key(other) in _OPPOSITES.get(label_key(name), ()):
            return name
        mine, theirs = (re.findall(r"[^\W_]+", text.casefold()) for text in (name, other))
        if any("".join(theirs) == negation + "".join(mine) for negation in NEGATIONS):
            return name
        if len(mine) == len(theirs) > 1:  # tested_positive and tested_negative
            unlike = [pair for pair in zip(mine, theirs, strict=True) if pair[0] != pair[1]]
            if (
                len(unlike) == 1
                and unlike[0][0].isalpha()
                and unlike[0][1] in _OPPOSITES.get(unlike[0][0], ())
            ):
                return name
    return None


def default_positive(classes: Sequence[str], truth: ArrayLike) -> str:
    """The class to call positive: by convention, or else the rarest that occurs."""
    sizes = np.bincount(np.asarray(truth, dtype=np.intp), minlength=len(classes))
    present = [name for name, size in zip(classes, sizes, strict=True) if size]
    conventional = conventional_positive(classes) or conventional_positive(present)
    return conventional or classes[int(np.where(sizes > 0, sizes, np.inf).argmin())]
