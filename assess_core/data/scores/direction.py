"""Whether lower or higher is better in a table of scores, going by its names and its numbers."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from assess_core.data.column_names import name_words
from assess_core.data.phrases import listing, quote
from assess_core.errors import AssessError, Choice, Notice

DIRECTION = "direction"  # the kind of its notice
_LOWEST = Choice("Rank the lowest first", {"higher_is_better": False})
_HIGHEST = Choice("Rank the highest first", {"higher_is_better": True})

# Each is sought in a name's words, with a space between them.
_LOWER = re.compile(
    r"\b(?:err(?:ors?)?(?:rates?)?|(?!gloss)\w*loss(?:es)?|costs?|brier|n?r?msl?e|mae|s?mape|nll"
    r"|deviance|(?:cross ?)?entropy|perplexity|ppl|[wce]er|ece|mm?ce|f[pn]r|regret|mistakes"
    r"|misclass\w*|incorrect|wrong|false (?:positive|negative|alarm)s?|negative log ?likelihood"
    r"|latency|runtime|seconds|ranks?|lower is better)\b(?! (?:sensitive|correct))"
)
_HIGHER = re.compile(
    r"\b(?:acc|accurac(?:y|ies)|correct|au(?:ro|pr)?c|f (?:1|score|measure)|precision|recall"
    r"|sensitivity|specificity|kappa|mcc|skill|reduction|improvement|savings?|higher is better)\b"
)
# "1-AUC" runs the other way. The first branch takes up a 1 that only numbers something.
_COMPLEMENT = re.compile(
    r"(?i)(?:table|fig(?:ure)?|sheet|model|method|run|fold|exp(?:eriment)?|top|rank)[-\s_.]*1"
    r"|(?<![^\W_])(?<![.@-])(1|100|one)[\s_%]*(?:[-−–]|minus)"
)
# What a model is trained to lower may be in its name, whatever it is then scored by.
_TRAINED_ON = re.compile(r"\b(?:hinge|focal|huber|dice|triplet|contrastive) loss")
# In a title or the name of a file, these may as well be what was predicted or studied.
_EVERYDAY = re.compile(r"err(?:ors?)?|loss(?:es)?|costs?|ranks?|wrong|mistakes|entropy|seconds")
_BLIND = re.compile(r"\b(?:zero ?r|majority|dummy|chance|featureless)\b")
_ENOUGH_SETS = 4  # for their size to say something of the scores
_LIKE_ERRORS = 0.3  # a typical share below this is more often an error rate than an accuracy


def _words(name: object) -> str:
    return " ".join(name_words(str(name)))


def _is_complement(name: str) -> bool:
    return any(_COMPLEMENT.findall(str(name)))


def _says(name: object, scores: np.ndarray) -> set[bool]:
    """Whether higher is better, by one name: nothing, one answer, or both."""
    words = _words(name)
    if scores.min() < 1:  # these are no ranks, so it is a name such as LambdaRank
        words = re.sub(r"\branks?\b", "", words)
    if not _LOWER.search(words):
        return {True} if _HIGHER.search(words) else set()
    if scores.max() <= 0 > scores.min():  # scikit-learn's losses have their sign turned
        return {True}
    return {False, True} if _HIGHER.search(words) or _TRAINED_ON.search(words) else {False}


def _said_by_most(names: Sequence[str], scores: np.ndarray) -> tuple[set[bool], list[str]]:
    """One learner or data set may be called anything, so it takes most of them."""
    said = {name: found for name in names if (found := _says(name, scores))}
    if len(said) <= len(names) / 2:
        return set(), []
    if any(turned := list(map(_is_complement, said))):
        said = {n: {not up for up in s} if all(turned) else {True, False} for n, s in said.items()}
    if {False} in said.values() and {True} in said.values():
        raise AssessError(
            f"Among {listing(said, most=4)}, higher is better for some and lower for others, so "
            "they cannot be ranked together. Keep one kind of score.",
            setting="exclude",
        )
    return set().union(*said.values()), list(said)


def _typical_share(scores: np.ndarray) -> float:
    """The median, if the scores could be shares or percentages. Small whole numbers are points."""
    median = float(np.median(scores))
    points = np.array_equal(scores, scores.round()) and median < 50
    if scores.min() < 0 or scores.max() > 100 or points:
        return np.nan
    return median / 100 if median > 1 else median


def _lowest_first(reason: str, names: Iterable[str] = ()) -> Notice:
    text = f"The lowest scores rank first, since {reason}."
    return Notice(text, DIRECTION, tuple(names), choices=(_HIGHEST,), applied=_LOWEST.settings)


def _question(reason: str) -> AssessError:
    return AssessError(
        f"Is a lower or a higher score better? {reason}", choices=(_LOWEST, _HIGHEST)
    )


def _by_numbers(wide: pd.DataFrame, *, percentages: bool) -> Notice | None:
    scores, places = wide.to_numpy(float), wide.rank(axis="columns")
    if np.array_equal(scores, places) or np.array_equal(scores, wide.rank(axis=1, method="min")):
        return _lowest_first("they are ranks")
    for name in (name for name in wide if _BLIND.search(_words(name))):
        height = (places[name].mean() - 1) / (wide.shape[1] - 1)
        if height > 0.8:
            return _lowest_first(f"{quote(name)}, which only guesses, scores highest", [name])
        if height < 0.2:
            return None
    shares = percentages or scores.max() <= 1
    if len(scores) >= _ENOUGH_SETS and shares and _typical_share(scores) < _LIKE_ERRORS:
        raise _question("No name says what these are, and they are as low as error rates.")
    return None


def lower_is_better(
    wide: pd.DataFrame, headings: Sequence[str], titles: Sequence[str], *, percentages: bool = True
) -> Notice | None:
    """The decision to rank the lowest first, if the table calls for it.

    `headings` are names that stand for all the scores, and `titles` those of the table, its sheet
    and its file. The nearer a name is to the scores, the sooner it counts. Without `percentages`,
    small numbers above 1 are taken for points.
    """
    scores = wide.to_numpy(float)
    near = [*([each] for each in headings), list(wide.columns), list(wide.index)]
    for place, names in enumerate([*near, *([each] for each in titles)]):
        said, telling = _said_by_most(names, scores)
        if said and place >= len(near) and _is_complement(names[0]):
            said = {True, False}  # "1-accuracy.csv" may be the first of several files
        if said == {True}:
            return None
        if said:
            word = _LOWER.search(_words(telling[0]))
            loose = place >= len(near) and word and _EVERYDAY.fullmatch(word[0])
            if True in said or (loose and _typical_share(scores) > 0.5):
                raise _question(f"The name {quote(telling[0])} leaves it open.")
            return _lowest_first(f"the name {quote(telling[0])} says that less is better", telling)
    return _by_numbers(wide, percentages=percentages)
