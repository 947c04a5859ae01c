"""Ordered classes: where each label stands on its scale."""

import re
from collections.abc import Sequence

from assess_core.data.column_names import name_words, says
from assess_core.data.labels import label_key

Places = tuple[float, ...]

# Words that a column or a label has only if its numbers are grades.
GRADE_WORDS = frozenset(
    {"grade", "grades", "rating", "ratings", "star", "stars", "score", "scores", "point", "points"}
    | {"quality", "severity", "stage", "level", "likert", "priority", "tier", "band", "mark"}
    | {"satisfaction", "relevance", "helpfulness", "coherence", "fluency", "faithfulness"}
)
_LIKERT = (
    "strongly {no}/completely {no}/very {no}, ({no}), (somewhat {no}), (slightly {no}), "
    "(neutral/neither/undecided/neither {yes} nor {no}/neither {no} nor {yes}), "
    "(slightly {yes}/partly {yes}), (somewhat {yes}), ({yes}), "
    "strongly {yes}/completely {yes}/very {yes}, (extremely {yes}/highly {yes})"
)
# Lowest first. A step in brackets is missing from some versions, so it counts only if it occurs.
_WORD_SCALES = (
    "(terrible/awful), (very poor/very bad), poor/bad, (below average), "
    "(fair/average/ok/okay/acceptable/adequate/satisfactory/neutral), (above average), good, "
    "(very good), (great), excellent, (outstanding/perfect)",
    "(none), (very low), low, medium/moderate/mid/middle/intermediate/normal, high, (very high), "
    "(urgent), (critical/extreme)",
    "none/normal/absent/no/healthy, (minimal/trace), mild/slight, moderate, (moderately severe), "
    "severe, (very severe), (critical/extreme/profound/proliferative)",
    "(none), (trivial), minor, (moderate/normal), major, (severe), (critical), (blocker)",
    "never, (almost never), (rarely/seldom), (occasionally), sometimes, (often/frequently), "
    "(usually/very often), (almost always), always",
    "not at all, (slightly/a little), (somewhat), (moderately), (quite a bit), (very/very much), "
    "(extremely)",
    "incorrect/wrong, (mostly incorrect/mostly wrong), (partial/partially correct/partly correct), "
    "(mostly correct), correct/right/fully correct",
    "no/none/fail, partial/partially/partly/somewhat, (mostly), yes/full/fully/complete/pass",
    "(very easy), easy, medium/moderate, hard/difficult, (very hard/very difficult)",
    "(very small), small, medium, large, (very large/extra large)",
    "(novice), beginner, intermediate, advanced, (expert)",
    "(much worse), worse, same/about the same/unchanged, better, (much better)",
    *(
        _LIKERT.format(no=no, yes=yes)
        for no, yes in (
            ("disagree", "agree"),
            ("dissatisfied", "satisfied"),
            ("unsatisfied", "satisfied"),
            ("unlikely", "likely"),
            ("negative", "positive"),
        )
    ),
    *(
        f"not {yes}/{no}, (slightly {yes}), (partially {yes}/partly {yes}/somewhat {yes}), "
        f"(mostly {yes}), ({yes}), (very {yes}/highly {yes}/fully {yes}), (perfectly {yes})"
        for no, yes in (
            ("irrelevant", "relevant"),
            ("unhelpful", "helpful"),
            ("unsupported", "supported"),
        )
    ),
)
_ROMAN = ("0", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x")
_NUMBER = r"(?P<number>[-+]?\d{1,9}(?:\.\d{1,9})?)"
_UNIT = rf"(?:{'|'.join(sorted(GRADE_WORDS))})"
_GLOSS = r"(?P<gloss>[^\W\d].*?)"
_NUMBERED = (
    rf"{_NUMBER}(?: ?(?:/|out of|of) ?\d+)?(?:[ _-]?{_UNIT}| ?★)?",
    rf"{_UNIT}[ _:-]*?(?:{_NUMBER.replace('[-+]?', '')}|(?P<roman>{'|'.join(_ROMAN)}))",
    rf"{_NUMBER}(?: ?[-–:=.)(_] ?| ){_GLOSS}\)?",
    rf"{_GLOSS} ?\({_NUMBER}\)",
    r"(?P<stars>[★⭐]+)☆*",
)


def numbered(label: str) -> tuple[float, str] | None:
    """The number in a label such as "4 - good", and the words that explain it."""
    for form in _NUMBERED:
        if found := re.fullmatch(form, label_key(label)):
            parts = found.groupdict("")
            if roman := parts.get("roman"):
                return _ROMAN.index(roman), ""
            return float(parts.get("number") or len(parts["stars"])), parts.get("gloss", "")
    return None


def _by_words(labels: Sequence[str]) -> Places | None:
    words = [" ".join(name_words(label)) for label in labels]
    for scale in _WORD_SCALES:
        places: list[set[str]] = []
        for step in scale.split(", "):
            names = set(step.strip("()").split("/"))
            if not step.startswith("(") or names.intersection(words):
                places.append(names)
        found = {name: float(place) for place, names in enumerate(places) for name in names}
        if found.keys() >= set(words):
            return tuple(found[each] for each in words)
    return None


def _by_letters(labels: Sequence[str]) -> Places | None:
    """School grades. Without a sign, or an F that skips the E, letters may be mere choices."""
    keys = list(map(label_key, labels))
    letters = {key[:1] for key in keys}
    if len(letters) < 3 or not all(re.fullmatch("[a-f][-+]?", key) for key in keys):
        return None
    order = "fedcba" if "e" in letters else "fdcba"
    signs = {"+": 0.3, "-": -0.3}
    places = tuple(order.index(key[0]) + signs.get(key[1:], 0.0) for key in keys)
    return places if letters != {*keys} or letters & {"e", "f"} == {"f"} else None


def scale_of(labels: Sequence[str]) -> Places | None:
    """The place of each label on its scale; None unless each has a place of its own."""
    numbers = [each[0] for each in map(numbered, labels) if each]
    places = tuple(map(float, numbers)) if len(numbers) == len(labels) else None
    places = places or _by_words(labels) or _by_letters(labels)
    return places if places and len(set(places)) == len(labels) else None


def is_sentiment(labels: Sequence[str]) -> bool:
    """These have an order, but are judged as separate classes by custom."""
    return set(map(label_key, labels)) == {"negative", "neutral", "positive"}


def reads_as_grades(labels: Sequence[str]) -> bool:
    """Whether labels that have a scale say so themselves. Bare numbers may be mere codes."""
    glosses = [each[1] for each in map(numbered, labels) if each and each[1]]
    if glosses[1:] and _by_words(glosses):
        return not is_sentiment(glosses)
    if places := _by_words(labels):
        # Three words that skip a step, as healthy, mild and severe do, are no usual scale.
        return not is_sentiment(labels) and (len(places) > 3 or max(places) - min(places) < 3)
    if _by_letters(labels):
        return True
    return any(says(each, GRADE_WORDS) or re.search(r"[★⭐]|\d ?/ ?\d", each) for each in labels)
