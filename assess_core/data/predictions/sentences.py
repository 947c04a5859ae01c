"""Which class a sentence gives as its answer: the only one that it names, unless it denies it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

from assess_core.data.labels import label_key, without_markup, yes_and_no

_WORD = re.compile(r"\d+(?:\.\d+)?(?![^\W_])|[^\W_]+(?:['’][^\W_]+)?|[.,;:!?()\[\]—–/]| - ")
_DENIALS = frozenset(
    {"not", "no", "non", "never", "neither", "nor", "cannot", "without", "hardly", "nothing"}
    | {"unlikely", "doubt", "unable", "unsure", "unclear", "whether", "except", "instead", "none"}
    | {"impossible", "isnt", "dont", "doesnt", "wasnt", "cant", "wouldnt"}
)
_DENIED_AFTER = frozenset(
    {"not", "never", "wrong", "incorrect", "false", "unlikely", "excluded", "ruled", "absent"}
)
_LINKS = frozenset(
    {"is", "was", "seems", "would", "be", "can", "does", "are", "looks", "appears", "should"}
)
_NEW_CLAUSE = frozenset({"but", "because", "so", "since", "therefore", "thus", "hence"})
# Before one of these, "no", "A" or "I" stands alone, and is no article or pronoun.
_AFTER_AN_ANSWER = _NEW_CLAUSE | _LINKS - {"would", "can", "was", "should"} | {
    *("and", "or", "as", "it", "it's", "the", "this", "that", "there", "they", "he", "she", "i"),
    *("we", "you", "fits", "given", "for", "in", "with", "here", "based", "not", "according"),
    *("due", "on", "from", "at", "to", "by", "if", "unless", "though", "although", "overall"),
}  # fmt: skip
_EVERYDAY = frozenset({"no", "a", "i"})
_NO_ANSWER = re.compile(
    r"(?i)(?<!/)(?<!or )\bno (?:doubt|question)\b|\bwithout (?:a |any )?doubt\b|\bnot only\b"
    r"|(?<=\d) ?(?:/|out of) ?\d+|\bscale (?:of|from) \d+ ?(?:to|-|–) ?\d+|\b\d+(?:\.\d+)? ?%"
)
# Longer ways to say "not", and one that an aside parts from what it denies.
_NOT = re.compile(
    r"(?i)\b(?:anything but|far from|rul(?:e[ds]?|ing) out(?= \w)|(?:rather|other|less) than"
    r"|not so)\b|(?:\bnot|n['’]t) ?[,(][\w ]{1,30}[,)]"
)


def _words(text: str) -> list[str]:
    return _WORD.findall(text.replace("’", "'"))


def _is_word(token: str) -> bool:
    return token[0].isalnum()


def _denies(word: str) -> bool:
    return word in _DENIALS or word.endswith("n't")


def _denied_before(words: Sequence[str]) -> bool:
    """By a word of the same clause. The words are those before a class, the nearest first."""
    return any(map(_denies, takewhile(lambda w: _is_word(w) and w not in _NEW_CLAUSE, words)))


def _denied_after(words: Sequence[str]) -> bool:
    """As by "?", "is wrong" or "sentiment is clearly not present"."""
    first, *rest = [word for word in [*words[:8], "."] if _denies(word) or word[-2:] != "ly"]
    noun = _is_word(first) and first not in _AFTER_AN_ANSWER | _LINKS and not first.endswith("n't")
    said = rest if noun else [first, *rest]
    links = len(list(takewhile(_LINKS.__contains__, said)))
    follows = next(iter(said[links:]), "")
    return first == "?" or follows.endswith("n't") or bool(links and follows in _DENIED_AFTER)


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
        found: list[tuple[int, int, int]] = []
        start = 0
        firsts = {name[0] for name in self.names}
        while start < len(words):
            matches = (n for n in self.names if tuple(words[start : start + len(n)]) == n)
            name = next(matches, ()) if words[start] in firsts else ()
            end = start + max(len(name), 1)
            alone = end == len(words) or not _is_word(words[end]) or words[end] in _AFTER_AN_ANSWER
            everyday = len(name) == 1 and name[0] in _EVERYDAY
            # Inside a sentence, only its capital tells the choice A from the article.
            capital = tokens[start] == "A" and start > 0 and words[start - 1] not in ".!?:"
            second = found and found[-1][1] == start - 1 and words[start - 1] in ("and", "or", "/")
            if name and (alone or capital or second or not everyday):
                found.append((start, end, self.names[name]))
            start = end
        return found

    def read(self, text: str) -> int | None:
        """The position of its class."""
        plain = without_markup(re.sub(r"\n|\\n", " ; ", text))  # a line ends a clause
        tokens = _words(_NOT.sub(" not ", _NO_ANSWER.sub(" ", plain)))
        words = [label_key(each) if each[0].isdigit() else each.casefold() for each in tokens]
        mentions = self._mentions(tokens, words)
        if len({place for _, _, place in mentions}) != 1:
            return None
        for start, end, _ in mentions:  # the "not" of the class "not spam" denies nothing
            words[start:end] = ["it"] * (end - start)
        denied = (
            _denied_before(words[:start][::-1]) or _denied_after(words[end:])
            for start, end, _ in mentions
        )
        return None if any(denied) else mentions[0][2]
