"""Files that come together, one for each model: their names, their keys, and those left out."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import PureWindowsPath

import pandas as pd

from assess_core.data.cells import lookup
from assess_core.data.column_names import name_words
from assess_core.data.phrases import quote, quoted_in
from assess_core.data.reading.columns import text_of, with_codes_kept
from assess_core.data.table import Table
from assess_core.errors import AssessError, Notice

Tables = Mapping[str, Table]  # by the name of each one's model
BROKEN = "broken_file"  # the kind of its notice
LEAST_SHARED = 0.5  # of a file's keys
_KEY_WORDS = {"key", "truth", "solution", "solutions", "gold", "answerkey"}
_KEY_ALONE = {"answers", "labels"}


def model_names(files: Sequence[str]) -> list[str]:
    """Each file's name without its ending. Namesakes go by their folders, or by their endings."""
    paths = [PureWindowsPath(file) for file in files]
    for names in (
        [path.stem for path in paths],
        [path.parent.name for path in paths],
        [path.name for path in paths],
        [f"{path.parent.name}/{path.name}" for path in paths],
    ):
        if len(set(names) - {""}) == len(names):
            return names
    return [f"{path.stem} {place}" for place, path in enumerate(paths, 1)]


def names_key(name: str) -> bool:
    """Whether a file's name says that it is the answer key. "ann_answers" is a student's."""
    words = set(name_words(name))
    plain = words & _KEY_ALONE and words <= _KEY_ALONE | {"test", "true", "correct"}
    return bool(plain or words & _KEY_WORDS)


def left_out(file: str, error: AssessError) -> Notice:
    """The reason may quote the file's cells."""
    quoted = tuple(each for each in quoted_in(error) if each != file)
    return Notice(f"{quote(file)} was left out. {error}", BROKEN, values=quoted)


def check_any_left(tables: Tables, notices: Sequence[Notice]) -> None:
    if not tables:
        reasons = [each.text for each in notices if each.kind == BROKEN]
        raise AssessError(" ".join(["None of the files can be used.", *reasons[:3]]))


def reading_notices(tables: Tables) -> Iterator[Notice]:
    """What the reader said of each file as a whole. A choice would hold for them all."""
    for table in tables.values():
        for notice in (each for each in table.notices if not each.columns):
            yield replace(notice, text=f"{table.name}: {notice.text}", choices=(), setting=None)


def keys_of(table: Table, name: str, *, loose: bool = True) -> pd.Series:
    """As text. If `loose`, Q7 is q7, and 007 and 7.0 are 7."""
    text = text_of(with_codes_kept(table, [name]), name)
    if not loose:
        return text
    return text.str.lower().str.replace(r"^0*(\d+?)(?:[.,]0+)?$", r"\1", regex=True)


def is_loose(table: Table, name: str) -> bool:
    """Whether a key can be matched loosely, which it cannot if two differ only in that way."""
    return keys_of(table, name).nunique() == keys_of(table, name, loose=False).nunique()


def matching_column(table: Table, name: str, keys: pd.Series, *, loose: bool) -> str | None:
    """The column that holds these keys: that of the same name, or else the one with most."""
    same = lookup(name, table.kinds)
    found = {}
    for each in dict.fromkeys([same] if same else list(table.kinds)[:20]):
        own = keys_of(table, each, loose=loose).dropna()
        varied = each == same or own.nunique() > LEAST_SHARED * len(own)
        if varied and len(own) and own.isin(keys).mean() >= LEAST_SHARED:
            found[each] = own[own.isin(keys)].nunique()
    return max(found, key=lambda each: found[each], default=None)
