"""A column's cells as marks: right or wrong in any usual spelling, grades, or any number."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from assess_core.data.cells import NUMBER_GAPS
from assess_core.data.labels import NEGATIONS, bare_label, yes_or_no
from assess_core.data.phrases import quote
from assess_core.data.reading.columns import distinct_cells, with_rows
from assess_core.data.scales import numbered
from assess_core.data.table import Table
from assess_core.errors import AssessError

_RIGHT = (
    *("pass", "passed", "correct", "right", "ok", "success", "solved", "resolved", "good", "win"),
    *(
        "accept",
        "accepted",
        "match",
        "richtig",
        "hit",
        "met",
        "safe",
        "valid",
        "☑",
        "✓",
        "✔",
        "✅",
        "👍",
    ),
)
_PARTLY = ("partial", "partly", "partially correct", "partly correct", "tie", "draw")
_WRONG = (
    *("fail", "failed", "failure", "incorrect", "wrong", "error", "unsolved", "unresolved", "bad"),
    *("loss", "lose", "reject", "rejected", "mismatch", "miss", "ko", "ng", "nok", "unmet"),
    *("unsafe", "invalid", "☐", "✗", "✘", "❌", "×", "👎"),
)
_VERDICTS = {
    **dict.fromkeys(_RIGHT, 1.0),
    **dict.fromkeys(_PARTLY, 0.5),
    **dict.fromkeys(_WRONG, 0.0),
}
# A letter is a mark only among its own kind, since C may as well be a choice from A to D.
_LETTERS = (
    {"c": 1.0, "i": 0.0, "p": 0.5, "n": 0.0},
    {"p": 1.0, "f": 0.0},
    {"r": 1.0, "w": 0.0},
    {"✓": 1.0, "✔": 1.0, "x": 0.0},
)
# A verdict may open a longer cell: "[PASS] The answer is", "FAIL (0.20)", "✅ Pass".
_STAMP = re.compile(r"\[(\w+)\]|(\w+)(?::| \()|([^\w\s]) ")
_OUT_OF = re.compile(r"\d ?(?:/|out of|of) ?(\d+)")
_MOST_WORDINGS, _FEW_WORDINGS, MOST_UNREAD = 2000, 5, 0.2
LARGEST_MARK = 1e100
HIGHEST_GRADE = 10

Scale = Literal["pass or fail", "grades", "numbers"]


@dataclass(frozen=True, eq=False)
class MarkColumn:
    values: NDArray[np.float64]  # NaN where there is no mark
    verdicts: bool = False  # its words say which is right, as "pass" does and "yes" does not
    unread: tuple[str, ...] = ()  # the words that are no mark
    unread_share: float = 0.0  # of the filled cells
    out_of: NDArray[np.float64] | None = None  # the 5 of "4/5"; None if no cell has one

    @property
    def known(self) -> NDArray[np.float64]:
        return self.values[~np.isnan(self.values)]

    @property
    def scale(self) -> Scale:
        known = self.known
        if (2 * known % 1).any() or np.abs(known).max() > HIGHEST_GRADE:
            return "numbers"
        return "pass or fail" if known.min() >= 0 and known.max() <= 1 else "grades"


def stated_words(words: Mapping[str, str]) -> dict[str, float]:
    """What the user says that each word is worth: a number, or a word such as "pass"."""
    found = {bare_label(word): _mark(bare_label(mark), _VERDICTS) for word, mark in words.items()}
    for word in (word for word in words if np.isnan(found[bare_label(word)])):
        raise AssessError(
            f"{quote(word)} needs a number as its mark, not {quote(words[word])}.", setting="words"
        )
    return found


def _mark(key: str, words: Mapping[str, float]) -> float:
    first, _, rest = key.partition(" ")
    if key in words:
        return words[key]
    if first in NEGATIONS and rest in _RIGHT:
        return 0.0
    if (yes := yes_or_no(key)) is not None:
        return float(yes)
    number, gloss = numbered(key) or (np.nan, "")
    return np.nan if gloss and abs(number) > HIGHEST_GRADE else number  # "42 miles" is an answer


def mark_of(word: str) -> float:
    return _mark(bare_label(word), _VERDICTS)


def _key(text: str, stated: Mapping[str, float]) -> str:
    key = bare_label(text := text.replace("\ufe0f", ""))
    stamp = (found := _STAMP.match(text)) and found[found.lastindex or 0].casefold()
    return stamp if stamp and stamp in _VERDICTS and key not in stated else key


def _of_words(
    table: Table, name: str, stated: Mapping[str, float], *, numerals: bool = True
) -> MarkColumn:
    """Without `numerals`, only the stated words count."""
    codes, texts, _ = distinct_cells(table, name)
    keys = [_key(text, stated) for text in texts]
    letters = {key for key in keys if len(key) == 1}
    alphabet = next((each for each in _LETTERS if letters and letters <= each.keys()), {})
    words = _VERDICTS | alphabet | dict(stated)
    read = (_mark(key, words) if numerals else stated.get(key, np.nan) for key in keys)
    marks = np.array([*read, np.nan])
    sizes = np.bincount(codes + 1, minlength=len(texts) + 1)[1:]
    strange = np.isnan(marks[:-1]) & np.array([text not in NUMBER_GAPS for text in texts], bool)
    wholes = np.array([(_OUT_OF.findall(key) or [np.nan])[0] for key in [*keys, ""]], float)
    wholes[np.isnan(marks) | (wholes == 0)] = np.nan
    return MarkColumn(
        marks[codes],
        any(key in words and not key.isdigit() for key in keys),
        tuple(texts[place] for place in np.argsort(-sizes, kind="stable") if strange[place]),
        sizes[strange].sum() / max(sizes.sum(), 1),
        None if np.isnan(wholes).all() else wholes[codes],
    )


def _of_numbers(table: Table, name: str, stated: Mapping[str, float]) -> MarkColumn:
    """A few words may stand among them."""
    values = table.frame[name].to_numpy(float)
    values = np.where(np.abs(values) < LARGEST_MARK, values, np.nan)
    if name not in table.written or not len(gaps := np.flatnonzero(np.isnan(values))):
        return MarkColumn(values)
    worded = _of_words(with_rows(table, gaps), name, stated, numerals=False)
    values[gaps] = worded.values
    return MarkColumn(values, unread=worded.unread)


def read_marks(
    table: Table, name: str, stated: Mapping[str, float], *, insist: bool = False
) -> MarkColumn | None:
    """None if the column holds something else. With `insist`, any one mark is enough."""
    cells = table.frame[name]
    if table.kinds[name] == "number":
        found = _of_numbers(table, name, stated)
    elif table.kinds[name] == "date" or cells.head(5 * _MOST_WORDINGS).nunique() > _MOST_WORDINGS:
        return None
    else:
        found = _of_words(table, name, stated)
        # A verdict beside a word that is not known is asked about later.
        partly = found.verdicts and len(found.unread) <= _FEW_WORDINGS
        if found.unread_share > (1 - MOST_UNREAD if partly else MOST_UNREAD) and not insist:
            return None
    return found if len(found.known) else None
