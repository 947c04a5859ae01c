"""Which class a sentence gives as its answer: the only one that it names, unless it denies it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from assess_core.data.labels import label_key, without_markup, yes_and_no

_WORD = re.compile(r"\d+(?:\.\d+)?(?![^\W_])|[^\W_]+(?:['’][^\W_]+)?|[.,;:!?()\[\]—–]| - ")
_DENIALS = frozenset(
    {"not", "no", "non", "never", "neither", "nor", "cannot", "without", "hardly", "nothing"}
    | {"unlikely", "doubt", "unable", "unsure", "unclear", "whether", "except", "than", "instead"}
)
_DENIED_AFTER = frozenset({"wrong", "incorrect", "false", "unlikely", "excluded", "ruled"})
_LINKS = frozenset({"is", "was", "seems", "would", "be", "can", "does", "are", "clearly"})
_NEW_CLAUSE = frozenset({"but", "because", "so", "since", "therefore", "thus", "hence"})
# After one of these, "no", "A" or "I" stands alone, and is no article or pronoun.
_AFTER_AN_ANSWER = _NEW_CLAUSE | {
    *("and", "or", "is", "as", "it", "it's", "the", "this", "that", "there", "they", "he", "she"),
    *("i", "we", "you", "seems", "fits", "given", "for", "in", "with", "here", "based", "not"),
}  # fmt: skip
_EVERYDAY = frozenset({"no", "a", "i"})
_NO_ANSWER = re.compile(
    r"(?i)\bno (?:doubt|question)\b|\bwithout (?:a |any )?doubt\b|\bnot only\b"
    r"|(?<=\d) ?(?:/|out of) ?\d+|\bscale (?:of|from) \d+ ?(?:to|-|–) ?\d+|\b\d+(?:\.\d+)? ?%"
)


def _words(text: str) -> list[str]:
    return _WORD.findall(text.replace("’", "'"))


def _is_word(token: str) -> bool:
    return token[0].isalnum()


def _denies(word: str) -> bool:
    return word in _DENIALS or word.endswith("n't")


@dataclass(frozen=True)
class SentenceReader:
    names: dict[tuple[str, ...], int]  # each class's words, the longest first

    @classmethod
    def of(cls, classes: Sequence[str]) -> "SentenceReader":
        spelled = [(label, place) for place, label in enumerate(classes)]
        for yes, place in yes_and_no(classes).items():
            # A 1 in a sentence is a number, so such a class is named by a word.
            spelled = [each for each in spelled if each[1] != place or not each[0].isdigit()]
            spelled += [("yes" if yes else "no", place)]
        found: dict[tuple[str, ...], set[int]] = {}
        for label, place in spelled:
            if words := tuple(word.casefold() for word in _words(label) if _is_word(word)):
                found.setdefault(words, set()).add(place)
        names = {
            w: min(found[w]) for w in sorted(found, key=len, reverse=True) if len(found[w]) == 1
        }
        return cls(names)

    def _mentions(self, tokens: list[str], words: list[str]) -> list[tuple[int, int, int]]:
        """Where each starts and ends, and its class. "Not spam" is no mention of "spam"."""
        found, start = [], 0
        firsts = {name[0] for name in self.names}
        while start < len(words):
            matches = (n for n in self.names if tuple(words[start : start + len(n)]) == n)
            name = next(matches, ()) if words[start] in firsts else ()
            end = start + max(len(name), 1)
            alone = end == len(words) or not _is_word(words[end]) or words[end] in _AFTER_AN_ANSWER
            everyday = len(name) == 1 and name[0] in _EVERYDAY
            # Inside a sentence, only its capital tells the choice A from the article.
            capital = tokens[start] == "A" and start > 0 and words[start - 1] not in ".!?"
            if name and (alone or capital or not everyday):
                found.append((start, end, self.names[name]))
            start = end
        return found

    def read(self, text: str) -> int | None:
        """The position of its class."""
        tokens = _words(_NO_ANSWER.sub(" ", without_markup(text)))
        words = [label_key(each) if each[0].isdigit() else each.casefold() for each in tokens]
        mentions = self._mentions(tokens, words)
        if len({place for _, _, place in mentions}) != 1:
            return None
        named = {at for start, end, _ in mentions for at in range(start, end)}
        for start, end, _ in mentions:
            before = start
            while before and _is_word(words[before - 1]) and words[before - 1] not in _NEW_CLAUSE:
                before -= 1
            after = end
            while after < len(words) and words[after] in _LINKS:
                after += 1
            follows = words[after] if after < len(words) else ""
            if any(_denies(words[at]) for at in range(before, start) if at not in named):
                return None
            if follows.endswith("n't") or (after > end and follows in {"not", *_DENIED_AFTER}):
                return None
            if words[end : end + 1] == ["?"]:
                return None
        return mentions[0][2]
