"""Which columns of a table of marks name the models, the items and the tries."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from assess_core.data.cells import lookup
from assess_core.data.column_names import is_saved_index, is_source_name, says
from assess_core.data.marks import names
from assess_core.data.marks.roles import MOST_MODELS, MarkRoles
from assess_core.data.marks.values import read_marks
from assess_core.data.reading.columns import codes_of, joint_codes, position_within
from assess_core.data.table import Codes, Table

_MOST_COLUMNS = 60  # that are looked at


@dataclass(eq=False)
class Lines:
    """A table's lines, as codes of the columns that could tell them apart."""

    table: Table
    _codes: dict[str, Codes] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.table.frame)

    def codes(self, *columns: str | None) -> Codes:
        for name in filter(None, columns):
            if name not in self._codes:
                self._codes[name] = codes_of(self.table.frame[name])
        own = (self._codes[name] for name in filter(None, columns))
        return joint_codes(np.zeros(len(self), np.intp), *own)

    def distinct(self, *columns: str | None) -> int:
        return int(self.codes(*columns).max()) + 1

    def crosses(self, key: str, *columns: str) -> bool:
        """Whether the key's values tend to stand beside several of the columns' values."""
        return self.distinct(key, *columns) >= 1.25 * self.distinct(key)

    def items(self, keys: Sequence[str], model_columns: Sequence[str], tries: str | None) -> Codes:
        """Each line's item, numbered as they come. Without a key, each model has them in order."""
        found = self.codes(*keys) if keys else position_within(self.codes(*model_columns, tries))
        return codes_of(found)


def _could_name(table: Table, name: str) -> bool:
    """Words or whole numbers, which are neither marks nor costs."""
    top, kind = table.frame[name].head(1000), table.kinds[name]
    if kind == "date" or top.isna().mean() > 0.1 or is_saved_index(name, table.kinds):
        return False
    if names.names_items(name) or names.names_models(name):
        return True
    if kind == "number":
        return names.describes_items(name) and not (top.dropna() % 1).any()
    return read_marks(table, name, {}) is None


def _numbers_tries(table: Table, name: str) -> bool:
    """A "run" may as well have a name, such as "baseline", and then it is a model."""
    if not names.names_tries(name) or table.kinds[name] == "number" or not says(name, {"run"}):
        return names.names_tries(name)
    return table.frame[name].head(1000).str.replace(r"\d", "", regex=True).nunique() == 1


def _key(lines: Lines, free: Sequence[str], models: Sequence[str]) -> str | None:
    """The column with the most values that is named as a key, or has each once for each model."""
    tries = [name for name in free if names.names_tries(name)]
    found = []
    for name in (name for name in free if lines.distinct(name) > 1):
        others = [each for each in tries if each != name]
        once = lines.distinct(name, *models, *others) >= 0.95 * len(lines)
        named = names.names_items(name) and lines.distinct(name) > 2  # or it holds 0 and 1
        named &= not (names.names_tries(name) or is_source_name(name))
        numeric = lines.table.kinds[name] == "number" and not names.names_items(name)
        if (named or (once and not numeric)) and (not models or lines.crosses(name, *models)):
            # A running number of the lines would hide that an item was tried again.
            recurs = not others or lines.distinct(name) < len(lines)
            found.append((recurs, named, lines.distinct(name), -free.index(name), name))
    return max(found)[-1] if found else None


def _model_columns(lines: Lines, free: Sequence[str], *, one_mark: bool) -> list[str]:
    """Those under whose values the same items are listed again, as for a model and a prompt."""
    few = [name for name in free if 1 < lines.distinct(name) <= min(MOST_MODELS, len(lines) / 2)]
    named = sorted(
        filter(names.names_models, few), key=lambda n: (names.names_judges(n), lines.distinct(n))
    )
    worded = [
        name
        for name in sorted(few, key=lines.distinct)
        if one_mark and lines.table.kinds[name] != "number" and not names.names_parts(name)
    ]
    for name in dict.fromkeys([*named, *worded]):
        key = _key(lines, [each for each in free if each != name], [name])
        sizes = np.bincount(lines.codes(name))
        in_order = name in named and len(sizes) <= sizes.min() and not _key(lines, free, [])
        crossed = key and lines.distinct(key) >= len(sizes) / 2
        if (crossed and not _numbers_tries(lines.table, name)) or in_order:
            return [name]
    return []


def _with_variants(
    lines: Lines, free: Sequence[str], found: list[str], key: str | None
) -> list[str]:
    """A second column of models, such as the prompt, makes variants of each and no tries."""
    for name in filter(names.names_models, free):
        varies = lines.distinct(key, *found, name) > lines.distinct(key, *found)
        few = lines.distinct(name) ** 2 <= len(lines)
        own = name != key and not names.names_judges(name)  # judges of a model are its tries
        if own and varies and few and lines.distinct(*found, name) <= MOST_MODELS:
            found = [*found, name]
    return found


def _without_marks(table: Table, columns: Sequence[str], free: list[str]) -> list[str]:
    """A "judge" or a "candidate" holds marks, unless another column is named as marks are."""
    others = [n for n in columns if n not in free and names.cost_rank(n) is None]
    if any(names.mark_rank(name) is not None for name in others):
        return free
    return [n for n in free if not (names.names_models(n) and _is_marked(table, n))]


def _is_marked(table: Table, name: str) -> bool:
    """Marks fall as they may, where models are listed equally often."""
    return bool(np.ptp(table.frame[name].value_counts())) and bool(read_marks(table, name, {}))


def propose_keys(
    lines: Lines, roles: MarkRoles, *, files: str | None = None
) -> tuple[tuple[str, ...], tuple[str, ...], str | None]:
    """The columns of model names, the item's key, and the column of tries.

    `files` is the column that names each line's file, if there were several.
    """
    table = lines.table
    taken = {*roles.models, *roles.lower, *roles.exclude, *roles.model_columns, roles.cost, files}
    columns = [name for name in table.kinds if name not in taken]
    free = [name for name in columns[:_MOST_COLUMNS] if _could_name(table, name)]
    if not (roles.models or roles.lower):
        free = _without_marks(table, columns, free)
    models = list(filter(None, [files, *roles.model_columns]))
    if not (files or roles.model_columns):
        rest = [name for name in columns if name not in free and names.cost_rank(name) is None]
        one_mark = len(roles.models or rest) == 1 or lookup("score", rest) is not None
        one_mark |= any(not names.model_words(name) for name in rest)
        models = _model_columns(lines, free, one_mark=one_mark)
    free = [name for name in free if name not in models]
    keys = list(filter(None, roles.item_keys or [_key(lines, free, models)]))
    if models and not roles.model_columns:
        models = _with_variants(lines, free, models, next(iter(keys), None))
    free = [name for name in free if name not in (*models, *keys)]
    tries = next((n for n in free if names.names_tries(n) and lines.distinct(n) > 1), None)
    if keys and not roles.item_keys:
        for name in (name for name in free if names.names_parts(name) or name == roles.group):
            keys += [name] if lines.distinct(*keys, name) > lines.distinct(*keys) else []
    return tuple(models), tuple(keys), tries if keys or not roles.item_keys else None
