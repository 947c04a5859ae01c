"""Columns of words: categories and their spellings, and free text."""

import re
import unicodedata
from collections import defaultdict
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from assess_core.data.cells import sample_cells, squeeze
from assess_core.data.options import choices_of
from assess_core.data.phrases import join, quote
from assess_core.errors import Notice

_MOST_CATEGORIES = 20_000  # a column with more holds names or codes, which are left alone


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
