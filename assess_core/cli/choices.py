"""A choice as the flags that make it."""

import shlex
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import click

from assess_core.errors import Choice


def _words(option: click.Parameter, value: Any) -> Iterator[str]:
    if isinstance(value, bool):
        yield (option.opts if value else option.secondary_opts)[0]
    elif isinstance(value, Mapping):
        yield from _words(option, [f"{key}={each}" for key, each in value.items()])
    else:
        for each in value if isinstance(value, list) else [value]:
            yield from (option.opts[0], str(each))


def _quoted(word: str) -> str:
    """Double quotation marks work in every shell, unless the word holds a sign that they expand."""
    quoted = shlex.quote(word)
    return quoted if quoted == word or set(word) & set('"$`\\!') else f'"{word}"'


def flags(choice: Choice, command: click.Command) -> str:
    """Empty if the command lacks one of them."""
    options = {each.name: each for each in command.params if isinstance(each, click.Option)}
    if not choice.settings.keys() <= options.keys():
        return ""
    words = (w for name, value in choice.settings.items() for w in _words(options[name], value))
    return " ".join(map(_quoted, words))


def lines(choices: Iterable[Choice], command: click.Command) -> list[str]:
    """One for each choice that the command can make."""
    return [f"  {each.words}: {made}" for each in choices if (made := flags(each, command))]


def printable(text: str) -> str:
    """A name from a file must not be able to steer the terminal."""
    return "".join(c if c == "\n" or c.isprintable() else " " for c in text)
