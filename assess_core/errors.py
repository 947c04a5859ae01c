"""How Assess speaks of what it finds: it acts and says so, or it stops and asks."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

# By their keywords in the Python API, with the values that JSON has: lists, and no tuples.
Settings = Mapping[str, Any]


@dataclass(frozen=True)
class Choice:
    """One way to settle a matter: a button on a page, flags for the command, keywords in Python.

    Attributes
    ----------
    label : str
        What it does, in a few of Assess's own words.
    settings : mapping
        The keywords that make it, such as ``{"group": ""}``. A list or a mapping adds to what is
        already stated.
    about : str
        The user's own names or cells, where the label needs them.
    """

    label: str
    settings: Settings = field(hash=False)
    about: str = ""

    @property
    def words(self) -> str:
        """The label, and what it is about."""
        return f"{self.label} ({self.about})" if self.about else self.label


def merged(settings: Settings, changes: Settings) -> dict[str, Any]:
    """The changed settings, each with its new value. Lists and mappings grow."""

    def grown(old: Any, new: Any) -> Any:
        if isinstance(new, Mapping):
            return {**(old or {}), **new}
        if isinstance(new, list):
            return type(new if old is None else old)(dict.fromkeys([*(old or ()), *new]))
        return new

    return {name: grown(settings.get(name), value) for name, value in changes.items()}


class AssessError(ValueError):
    """Something that the user can fix. The message is plain text and says how.

    Attributes
    ----------
    setting : str or None
        The option that settles the matter, where there is one, such as ``"encoding"``.
        The dashboard shows its control and the command names its flag.
    choices : tuple of Choice
        The answers, where it is a question. Any one of them settles it.
    """

    def __init__(
        self, message: str, *, setting: str | None = None, choices: Iterable[Choice] = ()
    ) -> None:
        super().__init__(message)
        self.choices = tuple(choices)
        named = (name for choice in self.choices for name in choice.settings)
        self.setting = setting or next(named, None)
        for choice in self.choices:  # Python prints these under the message
            keywords = ", ".join(f"{name}={value!r}" for name, value in choice.settings.items())
            self.add_note(f"{choice.words}: {keywords}")

    def after(self, opening: str) -> "AssessError":
        """The same, with some words before it and no traceback."""
        return AssessError(f"{opening}{self}", setting=self.setting, choices=self.choices)


@dataclass(frozen=True)
class Notice:
    """Something that Assess found, in plain text that travels with the results.

    One with `choices` is a decision, and stands beside the answer. Any other is a folded note.

    Attributes
    ----------
    text : str
        What was found, and what was done about it.
    kind : str
        A stable name for the kind of notice, such as ``"leak"``.
    columns : tuple of str
        The columns that it is about.
    setting : str or None
        The option that changes what was done, such as ``"group"``.
    serious : bool
        Whether the result says little, for a reason that no setting fixes.
    values : tuple of str
        The cells of the table that it quotes. They are hidden when the data are left out.
    choices : tuple of Choice
        The ways to undo what was done.
    applied : mapping
        The settings that a check put in force.
    """

    text: str
    kind: str
    columns: tuple[str, ...] = ()
    setting: str | None = None
    serious: bool = False
    values: tuple[str, ...] = ()
    choices: tuple[Choice, ...] = ()
    applied: Settings = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        named = (name for choice in self.choices for name in choice.settings)
        object.__setattr__(self, "setting", self.setting or next(named, None))
