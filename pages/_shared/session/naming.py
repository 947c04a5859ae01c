"""Naming results by what differs between them. Light to import."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from assess_core.data.phrases import count, join, quote
from assess_core.options import stated

if TYPE_CHECKING:
    from assess_core.experiment.evaluation import Result

_WITHOUT = "without "
# How the roles of columns are put. Any other is given by its keyword.
_ROLES = {
    "exclude": _WITHOUT,
    "include": "with ",
    "group": "grouped by ",
    "order": "in order of ",
    "count": "counted by ",
}
_SAID_OTHERWISE = ("target", "models")


def _settings(options: Any) -> list[str]:
    found = []
    for name, value in stated(options).items():
        words = name.replace("_", " ")
        if isinstance(value, bool) or value == "":
            found.append(words if value else f"no {words}")
        elif name not in _SAID_OTHERWISE:
            if isinstance(value, dict):
                value = [f"{key} = {each}" for key, each in value.items()]
            items = value if isinstance(value, list) else [value]
            found += [_ROLES.get(name, f"{words} ") + quote(str(each)) for each in items]
    return found


def traits(result: "Result") -> list[str]:
    """All that could set a result apart from another of the same data, the most telling first."""
    if not result.evaluations:
        roles = getattr(result.recipe, "roles", None)
        return [
            *(_settings(roles) if roles else ()),
            *filter(None, [join(getattr(result, "models", ()))]),
        ]
    first = result.evaluations[0]
    roles, tuning = (getattr(first.recipe, name, None) for name in ("roles", "tuning"))
    return [
        f"predicting {quote(first.target)}",
        *(_settings(roles) if roles else ()),
        join(each.name for each in first.learners),
        count(len(first.truth), "row"),
        first.description,
        *(f"tuning: {each}" for each in (_settings(tuning) if tuning else ())),
        *([] if first.seed is None else [f"seed {first.seed}"]),
    ]


def apart(named: Sequence[tuple[str, Sequence[str]]]) -> list[list[str]]:
    """Given each one's name and traits: those traits that another of its name lacks."""

    def own(name: str, its: Sequence[str]) -> list[str]:
        alike = [theirs for other, theirs in named if other == name and theirs]
        rare = [each for each in its if not all(each in theirs for theirs in alike)]
        columns = [each.removeprefix(_WITHOUT) for each in rare if each.startswith(_WITHOUT)]
        rest = [each for each in rare if not each.startswith(_WITHOUT)]
        return [_WITHOUT + join(columns, most=3), *rest] if columns else rest

    return [own(*each) for each in named]
