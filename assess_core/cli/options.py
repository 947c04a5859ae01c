"""Flags from the options that a dataclass declares, and their values back as keywords."""

import json
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any

import click

from assess_core.data.options import ReadOptions
from assess_core.errors import AssessError
from assess_core.findings.question import Question
from assess_core.options import Option, options_of

Decorator = Callable[[Any], Any]
_PAIR, _ANY_PAIR = (re.compile(rf"(.+){sign}(.+)", re.DOTALL) for sign in ("(?<![<>])=", "="))


def together(options: Iterable[Decorator]) -> Decorator:
    ordered = list(options)[::-1]

    def apply(command: Any) -> Any:
        for option in ordered:
            command = option(command)
        return command

    return apply


def _pairs(context: click.Context, flag: Any, given: Iterable[str]) -> dict[str, str]:
    """The last equals sign separates the two, unless it belongs to a class such as <=50K."""
    found = [_PAIR.fullmatch(pair) or _ANY_PAIR.fullmatch(pair) for pair in given]
    if not all(found):
        raise AssessError(f"Write it as {flag.metavar}. {flag.help}", setting=flag.name)
    return {pair[1]: pair[2] for pair in found if pair}


def _flag(option: Option, prefix: str) -> Decorator:
    name = option.flag or option.name.replace("_", "-")
    declared: dict[str, Any] = {"help": option.help, "metavar": option.metavar, "default": None}
    if option.type is bool:
        both = "/" not in name and option.default is not False
        name = f"{name}/--no-{name}" if both else name
        declared |= {"is_flag": True}
    elif option.type is Mapping:
        declared |= {"multiple": True, "callback": _pairs}
    elif option.type is tuple or option.several:
        declared |= {"multiple": True}
    elif option.choices and not option.free:
        declared |= {"type": click.Choice(list(option.choices))}
    else:
        declared |= {"type": option.type}
    return click.option(f"--{name}", prefix + option.name, **declared)


def flags_of(*kinds: Any, prefix: str = "", only: Collection[str] = ()) -> Decorator:
    """With a `prefix` before the names, where another kind of option has the same ones."""
    offered = (each for each in options_of(*kinds).values() if each.flag is not None)
    return together(_flag(each, prefix) for each in offered if not only or each.name in only)


def take(options: dict[str, Any], *kinds: Any, prefix: str = "") -> dict[str, Any]:
    """Remove the flags of these kinds, and return those that were given."""
    taken = {name: options.pop(prefix + name, None) for name in options_of(*kinds)}
    return {name: value for name, value in taken.items() if value not in (None, (), {})}


def read_options(options: dict[str, Any]) -> ReadOptions:
    return ReadOptions(**take(options, ReadOptions))


def question_changes(options: dict[str, Any]) -> dict[str, Any]:
    changes = take(options, Question)
    if text := changes.get("costs"):
        try:
            pairs = (part.split("=") for part in text.split(","))
            changes["costs"] = (
                json.loads(text) if text.startswith("[") else {k.strip(): v for k, v in pairs}
            )
        except ValueError:
            raise AssessError(
                f"The costs “{text}” cannot be read. Write fp=1,fn=5 or a table: [[0,1],[5,0]].",
                setting="costs",
            ) from None
    return changes
