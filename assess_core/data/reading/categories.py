"""Columns of categories: their spellings, digits that name a category, and free text."""

import re
import unicodedata
from collections import defaultdict
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from assess_core.data.cells import sample_cells, squeeze, without_number_gaps
from assess_core.data.options import choices_of
from assess_core.data.phrases import join, quote
from assess_core.errors import Choice, Notice

_MOST_CATEGORIES = 20_000  # a column with more holds names or codes, which are left alone
_MOST_SHORT_CODES = 31
_FRACTION = re.compile(r"-?\d+\.\d")


def _key(text: str) -> str:
    """What is left of a value without its capitals and full-width letters."""
    wide = re.search("[\uff01-\uff5e]", text)
    return (unicodedata.normalize("NFKC", text) if wide else text).casefold()


def is_free_text(cells: pa.Array, *, least_words: float = 3) -> bool:
    """Whether the cells are sentences or remarks that seldom recur."""
    sample = sample_cells(cells)
    different = sample.unique().to_pylist()
    if len(different) < max(8, 0.4 * len(sample)):
        return False
    words = np.mean([len(text.split()) for text in different])
    # Chinese, Japanese and Thai put no spaces between words.
    unspaced = np.mean([len(re.findall("[\u0e00-\u0e7f\u3040-\u9fff]", t)) for t in different])
    return bool(words >= least_words or unspaced >= 8)


def _case_has_meaning(clashes: list[list[str]], rows: dict[str, int]) -> bool:
    """Whether capitals tell values apart: in letters, genotypes (Aa, AA) and codes (hAd, had)."""
    texts = [text for spellings in clashes for text in spellings]
    genotypes = any(re.fullmatch(r"([A-Z])(?i:\1)", text) for text in texts)
    codes = all(
        rows[spellings[-1]] >= max(rows[spellings[0]] / 2, 3)
        and any(re.fullmatch(r"[a-z]+[A-Z][a-z]*", text) for text in spellings)
        for spellings in clashes
    )
    return codes or (all(len(text) <= 2 for text in texts) and (len(clashes) > 4 or genotypes))


def _without_closing_signs(name: str, texts: list[str]) -> tuple[list[str], list[Notice]]:
    """Take “yes.” for “yes”, where the column also has the value without the sign."""
    keys = set(map(_key, texts))
    bare = {text: text.rstrip(".,;!。 ") for text in texts}
    merged = {text: rest for text, rest in bare.items() if rest != text and _key(rest) in keys}
    if not merged:
        return texts, []
    pairs = join((f"{quote(text)} = {quote(rest)}" for text, rest in merged.items()), most=5)
    message = (
        f"In the column {quote(name)}, values that differ only in a closing sign were taken as the "
        f"same: {pairs}."
    )
    quoted = tuple(chain(*list(merged.items())[:5]))
    undo = choices_of("letter_case", "keep")
    notice = Notice(message, "spelling", (name,), values=quoted, choices=undo)
    return [merged.get(text, text) for text in texts], [notice]


def merge_spellings(
    name: str, cells: pa.Array, *, letter_case: str | None
) -> tuple[pa.Array, list[Notice]]:
    """Give one spelling to values that differ only in capitals, spaces or a closing sign."""
    encoded = cells.dictionary_encode()
    if len(encoded.dictionary) > _MOST_CATEGORIES:
        return cells, []
    written = encoded.dictionary.to_pylist()
    texts = [squeeze(text) for text in written]
    texts, notices = (texts, []) if letter_case == "keep" else _without_closing_signs(name, texts)
    rows: dict[str, int] = defaultdict(int)
    sizes = np.bincount(encoded.indices.drop_null().to_numpy())
    for text, size in zip(texts, sizes, strict=True):
        rows[text] += size
    alike = defaultdict(list)
    for text in sorted(rows, key=lambda text: (-rows[text], text.swapcase())):
        alike[_key(text)].append(text)
    clashes = [spellings for spellings in alike.values() if len(spellings) > 1]
    if clashes and letter_case is None:
        letter_case = "keep" if _case_has_meaning(clashes, rows) else "merge"
        pairs = join((" = ".join(map(quote, spellings[::-1])) for spellings in clashes), most=5)
        quoted = tuple(chain(*clashes[: 5 if letter_case == "merge" else 1]))
        done, other = {
            "merge": (f"taken as the same: {pairs}", "keep"),
            "keep": (f"kept apart, such as {join(map(quote, clashes[0]))}", "merge"),
        }[letter_case]
        text = (
            f"In the column {quote(name)}, values that differ only in capital letters were {done}."
        )
        undo = choices_of("letter_case", other)
        notices.append(Notice(text, "spelling", (name,), values=quoted, choices=undo))
    if letter_case == "merge":
        texts = [alike[_key(text)][0] for text in texts]
    if texts == written:
        return cells, notices
    return pc.take(pa.array(texts, cells.type), encoded.indices), notices


def _padded_code(different: list[str], rows: int) -> str | None:
    """A code with a leading zero. Row numbers and times of day have too many values."""
    padded = [text for text in different if text[0] == "0" and len(text) > 1]
    if not padded or not all(map(str.isdecimal, different)):
        return None
    most = rows / 4 if len(padded[0]) > 3 else min(_MOST_SHORT_CODES, rows / 2)
    return padded[0] if len(different) <= most else None


def _ticked_boxes(different: list[str]) -> str | None:
    """A list such as 1,3, whose parts rise and are single answers elsewhere. 1,5 and 2,5 aren't."""
    lists = {text: text.split(",") for text in different if "," in text}
    parts = {part for each in lists.values() for part in each}
    if len({each[-1] for each in lists.values()}) < 2 or len(lists) < 3:
        return None
    rising = all(each == sorted(set(each), key=int) for each in lists.values())
    alone = len(parts.intersection(different)) >= 0.75 * len(parts)
    return next(iter(lists)) if rising and alone else None


def numbered_category_notice(name: str, cells: pa.Array) -> Notice | None:
    """Say why a column that could be read as numbers holds categories, if it does."""
    if _FRACTION.match(cells[0].as_py() or ""):  # a quick end for most columns of a wide table
        return None
    if not pc.match_substring_regex(sample_cells(cells), r"^0\d+$|^\d\d?(,\d\d?)+$").true_count:
        return None
    distinct = without_number_gaps(cells.unique()).drop_null()
    if pc.match_substring_regex(distinct, r"^(\d+|\d\d?(,\d\d?)+)$").false_count:
        return None
    different = distinct.to_pylist()
    if example := _padded_code(different, len(cells) - cells.null_count):
        what = "codes with a leading zero"
    elif example := _ticked_boxes(different):
        what = "lists of answers"
    else:
        return None
    text = f"The column {quote(name)} holds {what}, such as {quote(example)}, taken as categories."
    undo = Choice("Take them as numbers", {"types": {name: "number"}})
    return Notice(text, "numbered_category", (name,), values=(example,), choices=(undo,))
