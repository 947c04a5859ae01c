"""The input columns of one learner: ``without=`` and ``only=`` in its text."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from assess_core.data.phrases import join, quote
from assess_core.data.reading.columns import find_column
from assess_core.data.roles import Dataset
from assess_core.data.table import Table
from assess_core.errors import AssessError

_SETTING = "learners"
_NEEDS_QUOTES = re.compile(r'[+:;,="]')
_MOST_NAMED = 3
_MOST_PLUS_SIGNS = 4  # in one name that is typed without quotation marks


@dataclass(frozen=True)
class ColumnChoice:
    """Only these columns, or all the inputs but these."""

    only: bool
    names: tuple[str, ...]
    quoted: bool = True  # otherwise a plus sign between two of them may be part of one name

    @property
    def key(self) -> str:
        return "only" if self.only else "without"

    @property
    def spec(self) -> str:
        written = ('"' + n.replace('"', '""') + '"' if self.quoted else n for n in self.names)
        return f"{self.key}={'+'.join(written)}"

    @property
    def words(self) -> str:
        return f"{self.key} {join(self.names, most=_MOST_NAMED)}"

    def among(self, inputs: Iterable[str]) -> list[str]:
        return [name for name in inputs if (name in self.names) == self.only]

    def matched(self, table: Table, dataset: Dataset) -> "ColumnChoice":
        """Under the table's own names and in its order, if it is a choice among the inputs."""
        wanted = self.names if self.quoted else _one_reading(self, table)
        found = {find_column(table, name, setting=_SETTING) for name in wanted}
        for name in sorted(found - dataset.kinds.keys()):
            why = dataset.left_out.get(name, "it is the class column")
            raise AssessError(
                f"{quote(name)} is not an input ({why}), so “{self.key}” cannot name it. "
                "Name an input, or include that column first.",
                setting=_SETTING,
            )
        names = tuple(name for name in dataset.kinds if name in found)
        could_join = len(names) > 1 and any("+" in name for name in table.kinds)
        choice = ColumnChoice(self.only, names, could_join or any(map(_NEEDS_QUOTES.search, names)))
        if not choice.among(dataset.kinds):
            raise AssessError(
                f"A learner {choice.words} has no column left to learn from. To see how well no "
                "column does, use the majority baseline.",
                setting=_SETTING,
            )
        return choice


def _readings(pieces: Sequence[str], table: Table) -> Iterator[tuple[str, ...]]:
    """Each way to join neighbouring pieces into names of columns, as "CD4+ count" needs."""
    waiting: list[tuple[int, tuple[str, ...]]] = [(0, ())]
    longest = 1 + min(max(name.count("+") for name in table.kinds), _MOST_PLUS_SIGNS)
    arrivals = [0] * (len(pieces) + 1)
    while waiting:
        start, names = waiting.pop()
        arrivals[start] += 1
        if start == len(pieces):
            yield names
        elif arrivals[start] <= 2:  # a third way here could only be a third reading
            for end in range(start + 1, min(start + longest, len(pieces)) + 1):
                with suppress(AssessError):
                    name = find_column(table, "+".join(pieces[start:end]), setting=_SETTING)
                    waiting.append((end, (*names, name)))


def _one_reading(choice: ColumnChoice, table: Table) -> tuple[str, ...]:
    readings = list(islice(_readings(choice.names, table), 2))
    if len(readings) > 1:
        ways = " or ".join(ColumnChoice(choice.only, names).spec for names in readings)
        raise AssessError(
            f"{quote(choice.spec)} can be read in more than one way. Write {ways}.",
            setting=_SETTING,
        )
    return readings[0] if readings else choice.names


def take_columns(text: str, keys: Iterable[str]) -> tuple[ColumnChoice | None, str]:
    """The choice of columns in a learner's settings, and the settings that are left.

    A name runs on to the next of `keys`, so that it may hold colons and commas.
    """
    setting = "|".join(["without", "only", *keys])
    end = rf"(?=[:;,]\s*(?:(?:{setting})\s*=|tune\s*(?:[:;]|$))|[:;]?\s*$)"
    quoted_name = r'(?:(?<=[=+])\s*"(?:[^"]|"")*")'
    pattern = re.compile(
        rf"(?:^|[:;,])\s*(without|only)\s*=((?:{quoted_name}|.)*?){end}", re.IGNORECASE | re.DOTALL
    )
    found = pattern.findall(text)
    if not found:
        return None, text
    if len({key.lower() for key, _ in found}) > 1:
        raise AssessError("Give a learner “without” or “only”, not both.", setting=_SETTING)
    key, typed = found[0][0].lower(), "+".join(" ".join(names.split()) for _, names in found)
    if not all(names.strip() for _, names in found):
        raise AssessError(f"Name a column after “{key}=”, and join several with +.")
    quoted = bool(re.search(r'(^|\+) ?"', typed))
    names = next(csv.reader([typed], delimiter="+", skipinitialspace=quoted))
    return ColumnChoice(key == "only", tuple(names), quoted), pattern.sub("", text)
