"""Keeping what the user chose about a table when the table changes.

Choices name their columns. A new file with mostly the same columns takes them over, and a choice
whose column is gone is pointed out.
"""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

from assess_core.data.options import ReadOptions
from assess_core.data.phrases import agree, listing, quote
from assess_core.errors import Notice
from assess_core.experiment.schemes import SCHEMES
from assess_core.options import options_of
from pages._shared.session.visit import Choices, copied, made

TEST_FILE = "test_file"
CHOSEN = "chosen"  # the record of the answers to questions, and of the decisions undone
_ROLE_WORDS = {
    "target": "the class column",
    "truth": "the true class",
    "group": "the column that keeps rows together",
    "order": "the column that orders the rows",
    "sample": "the column that names the samples",
    "cost": "the column of costs",
    "count": "the column that counts the cases",
    "partition": "the column that marks training rows",
    "fold": "the fold column",
    "repeat": "the repeat column",
    "row_key": "the row key",
    "model_column": "the column of model names",
}


def applicable(
    roles: type, settings: Mapping[str, Any], columns: Collection[str], **offered: Collection[str]
) -> dict[str, Any]:
    """The settings that are options of `roles`, without any column that is not on offer.

    `columns` are on offer to every role but those that `offered` names.
    """
    given = {}
    for name, option in options_of(roles).items():
        value, allowed = settings.get(name), offered.get(name, columns)
        if value is None:
            continue
        if not (value and (option.metavar or "").startswith("COL")):
            given[name] = value
        elif option.type is Mapping:
            given[name] = {column: each for column, each in value.items() if column in allowed}
        elif option.type is tuple:
            given[name] = [column for column in value if column in allowed]
        elif value in allowed:
            given[name] = value
    return given


def any_made(settings: dict[str, Any]) -> bool:
    """Whether the settings hold a choice, and not only what drawing the controls leaves there."""
    return any(value not in (None, []) for value in made(settings).values())


def alike(earlier: Choices, columns: Collection[str]) -> bool:
    """Whether a table with these columns is another version of the earlier one."""
    return 2 * len(set(columns) & set(earlier.columns)) > max(len(columns), len(earlier.columns))


def inherited(
    earlier: Choices, columns: Collection[str], reading: dict[str, Any]
) -> tuple[dict[str, Any], str]:
    """The choices that pass to a new table that has this reading, and what to say of them."""
    stay_behind = {"reading", TEST_FILE}
    if set(columns) != set(earlier.columns):  # other columns may make it another kind of table
        stay_behind.add("holds")
    scheme = SCHEMES.get(earlier.settings.get("scheme", ""))
    if tested := scheme is not None and scheme.needs_test_file:
        stay_behind.add("scheme")
    kept = {key: copied(value) for key, value in earlier.settings.items() if key not in stay_behind}
    dropped = [key for key, value in earlier.reading.items() if reading.get(key) != value]
    if dropped:
        kept.pop(CHOSEN, None)  # it could record an answer that no longer holds
    said = []
    if any_made(kept) or len(dropped) < len(earlier.reading):
        said.append(f"What you chose for {quote(earlier.name)} was kept.")
    if labels := [each.label for each in options_of(ReadOptions).values() if each.name in dropped]:
        said.append(
            f"Your choice of {listing(labels)} for {quote(earlier.name)} does not suit this file, "
            "and was dropped."
        )
    if tested:
        said.append(
            f"The test file was removed with {quote(earlier.name)}. Add it again on the "
            "Experiment page if it belongs to this table too."
        )
    return kept, " ".join(said)


def _names(choice: Any) -> Iterator[str]:
    if isinstance(choice, str):
        yield choice
    elif isinstance(choice, dict | list | tuple):
        for each in choice.items() if isinstance(choice, dict) else choice:
            yield from _names(each)


def lapsed(settings: dict[str, Any], gone: Collection[str]) -> list[Notice]:
    """The choices that name a column which the table no longer has."""
    notices = [
        Notice(
            f"You chose {quote(settings[key])} as {role}, but this table has no such column. "
            "Check that choice.",
            "lapsed_choice",
            setting=key,
            serious=True,
        )
        for key, role in _ROLE_WORDS.items()
        if settings.get(key) in gone
    ]
    others = [
        v for key, v in settings.items() if key not in (*_ROLE_WORDS, "reading", "sizes", CHOSEN)
    ]
    if names := [name for name in dict.fromkeys(_names(others)) if name in gone]:
        text = (
            f"This table has no {agree(len(names), 'column', 'columns')} {listing(names)}, so what "
            f"you chose for {agree(len(names), 'it', 'them')} no longer applies."
        )
        notices.append(Notice(text, "lapsed_choice"))
    return notices


def displaced(settings: dict[str, Any]) -> list[Notice]:
    """The roles that the class column had before it was chosen as that."""
    target = settings.get("target")
    return [
        Notice(
            f"{quote(target)} is the class column now, and no longer {_ROLE_WORDS[key]}.",
            "lapsed_choice",
        )
        for key in ("group", "order", "sample", "count")
        if target and settings.get(key) == target
    ]
