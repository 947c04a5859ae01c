"""An option is declared once, on a field of a dataclass: `Annotated[type, Option(...)] = default`.

The command's flags, the keywords of the Python API, their help and the stored keys follow from it.
"""

import inspect
from collections.abc import Callable, Mapping
from copy import copy
from dataclasses import asdict, dataclass, field, fields, is_dataclass, replace
from functools import cache
from textwrap import fill
from types import UnionType
from typing import Annotated, Any, TypeVar, Union, get_args, get_origin

from assess_core.errors import AssessError

T = TypeVar("T")
Function = TypeVar("Function", bound=Callable[..., Any])
_cached: Callable[[Function], Function] = cache  # type: ignore[assignment]  # keeps the signature


@dataclass(frozen=True, eq=False)
class Option:
    help: str
    label: str = ""  # of its control, where a page makes that from the option
    choices: Mapping[str, str] = field(default_factory=dict)  # each value with its label
    free: bool = False  # the choices are only suggestions
    flag: str | None = ""  # without its dashes; by default the name, and None for no flag
    metavar: str | None = None  # stands for the value in the command's help
    several: bool = False  # its flag may be repeated, as that of any tuple or mapping may
    parse: Callable[[Any], Any] | None = None  # checks a value, and gives its standard form
    parameter: Any = None  # the `Parameter` of a number, with its range
    # The rest comes from the field.
    name: str = ""
    type: Any = str  # str, int, float, bool, tuple or Mapping
    default: Any = None


def _main_type(annotation: Any) -> Any:
    if get_origin(annotation) in (Union, UnionType):
        annotation = get_args(annotation)[0]
    return str if annotation is Any else get_origin(annotation) or annotation


@_cached
def options_of(*kinds: Any) -> Mapping[str, Option]:
    """The options of some dataclasses, in order. Of two with the same name, the first counts."""
    found: dict[str, Option] = {}
    for entry in (entry for kind in kinds for entry in fields(kind)):
        if get_origin(entry.type) is Annotated and entry.name not in found:
            annotation, option = get_args(entry.type)
            default = entry.default_factory() if callable(entry.default_factory) else entry.default
            found[entry.name] = replace(
                option, name=entry.name, type=_main_type(annotation), default=default
            )
    return found


def stated(options: Any) -> dict[str, Any]:
    """The options that differ from their defaults, as JSON would hold them."""
    defaults = asdict(type(options)())
    changed = {key: value for key, value in asdict(options).items() if value != defaults[key]}
    return {key: list(v) if isinstance(v, tuple) else v for key, v in changed.items()}


def _is_several(value: object) -> bool:
    from pandas.api.types import is_list_like

    return bool(is_list_like(value))


def as_names(value: Any) -> tuple[Any, ...]:
    """None, one name or several. A record, such as `ModelColumns`, stays as it is."""
    listed = () if value is None else value if _is_several(value) else [value]
    return tuple(each if is_dataclass(each) else str(each) for each in listed)


def _in_type(option: Option, value: Any) -> Any:
    if option.type is tuple:
        return as_names(value)
    if value is None:
        return copy(option.default)
    if option.type is Mapping:
        if not isinstance(value, Mapping):
            raise AssessError(f"Give the {option.name} as a mapping. {option.help}")
        return {str(key): str(each) for key, each in value.items()}
    if _is_several(value):
        raise AssessError(
            f"Give the name of one column as the {option.name}, not a {type(value).__name__}. The "
            "classes, like groups and folds, must be a column of the table."
        )
    return option.type(value)


def check_names(kind: Any, keywords: Mapping[str, Any]) -> None:
    for unknown in keywords.keys() - (known := options_of(kind)):
        raise AssessError(f"There is no option “{unknown}”. Choose from: {', '.join(known)}.")


def check_choices(options: Any) -> None:
    """Refuse a value that is not among its option's choices."""
    for each in options_of(type(options)).values():
        value = getattr(options, each.name)
        if each.choices and not each.free and value not in (each.default, *each.choices):
            raise AssessError(
                f"“{value}” is not a choice for “{each.label or each.name}”. "
                f"Choose from: {', '.join(each.choices)}.",
                setting=each.name,
            )


def parse_values(options: Any) -> None:
    """Check the values of a frozen dataclass, and put each in its standard form."""
    for each in options_of(type(options)).values():
        value = getattr(options, each.name)
        if each.parse and not (value is None and each.default is None):
            object.__setattr__(options, each.name, each.parse(value))
    check_choices(options)


def from_keywords(kind: type[T], keywords: Mapping[str, Any]) -> T:
    """With each value in its declared type, so that one name stands for a list of one."""
    check_names(kind, keywords)
    options = options_of(kind)
    return kind(**{name: _in_type(options[name], value) for name, value in keywords.items()})


def _documented(option: Option) -> str:
    values = f" : {{{', '.join(map(repr, option.choices))}}}" if option.choices else ""
    text = fill(option.help, 96, initial_indent="    ", subsequent_indent="    ")
    return f"{option.name}{values}\n{text}\n"


def takes(*kinds: Any) -> Callable[[Function], Function]:
    """Show the options of `kinds` in the signature and the docstring of a function with `**`."""

    def declare(function: Any) -> Any:
        signature = inspect.signature(function)
        *own, _ = signature.parameters.values()
        added = [
            each for each in options_of(*kinds).values() if each.name not in signature.parameters
        ]
        keyword = inspect.Parameter.KEYWORD_ONLY
        keywords = [inspect.Parameter(each.name, keyword, default=each.default) for each in added]
        function.__signature__ = signature.replace(parameters=[*own, *keywords])
        described = "".join(map(_documented, added))
        function.__doc__ = inspect.cleandoc(function.__doc__ or "").replace(
            "\nExamples\n", f"{described}\nExamples\n"
        )
        return function

    return declare
