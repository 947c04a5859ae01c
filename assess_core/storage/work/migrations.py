"""Bringing the state of older kept work up to the current version of its format."""

import json
from typing import Any

from assess_core.errors import AssessError
from assess_core.storage.work.state import VERSION, WorkState

State = dict[str, Any]

# Version 1 knew a bundled data set by its title.
_BUNDLED_1 = {
    "Ionosphere": "ionosphere",
    "Iris": "iris",
    "Damp soil": "soil",
    "Congressional votes": "vote",
    "German credit": "credit",
    "Vehicle silhouettes": "vehicle",
}


def _untagged(value: Any) -> Any:
    """Version 1 wrote each container as the name of its Python class, and then its contents."""
    if not isinstance(value, list):
        return value
    kind, contents = value
    if kind == "dict":
        return {key: _untagged(each) for key, each in contents}
    if kind in ("Upload", "Choices", "Entry"):
        return _untagged(contents)
    return list(map(_untagged, contents))


def _snake_case(settings: State) -> State:
    return {key.replace(" ", "_"): value for key, value in settings.items()}


def _after(prefix: str, settings: State) -> State:
    return {k.removeprefix(prefix): value for k, value in settings.items() if k.startswith(prefix)}


def _table_choices(old: State) -> State:
    new = old | {"sizes": _after("sizes of ", old)}
    if "test file" in old:
        new["test_file"] = list(map(_file, old["test file"]))
    if old.get("group", "") is None:  # the user chose no groups, which now has to be said
        new["group"] = ""
    if isinstance(old.get("lower"), bool):
        new["higher_is_better"] = not new.pop("lower")
    match old.get("rule"):
        case ["learner", key]:
            new |= {"holds": "examples", "learner": key}
        case ["column", name]:
            new |= {"holds": "predictions", "models": [name], "truth": old.get("target")}
    return new


def _earlier_file(old: State) -> State:
    return old | {"choices": _table_choices(old["settings"])}


def _file(old: State) -> State:
    earlier = list(map(_earlier_file, old["earlier"]))
    return _earlier_file(old) | {
        "part": old["id"],
        "reading_in_view": old["pressing"],
        "earlier": earlier,
    }


def _with_learners(page: State) -> State:
    """Without the tick "tune", which follows from the other values."""
    rows = page.get("learners")
    plain = [{key: value for key, value in row.items() if key != "tune"} for row in rows or ()]
    return page if rows is None else page | {"learners": plain}


def _setup(old: State) -> State:
    many, samples = _with_learners(old.get("many", {})), old.get("samples", {})
    if "bundled" in many:
        many["bundled"] = [_BUNDLED_1[title] for title in many["bundled"]]
    names = {
        "four_cells": samples.get("four"),
        "first": old.get("counts 0"),
        "second": old.get("counts 1"),
    }
    return old | {
        "bundled": {key: _table_choices(each) for key, each in _after("bundled ", old).items()},
        "experiment": _with_learners(old.get("experiment", {})),
        "many": many,
        "samples": samples | {name: value for name, value in names.items() if value is not None},
    }


def _result(old: State) -> State:
    choices = _snake_case(old["settings"])
    view = choices.get("view", {})
    rules = [*_after("rule ", view).values(), choices.get("threshold_rule")]
    choices["view"] = _snake_case(view) | {"rules": list(filter(None, rules))}
    choices["share"] = _snake_case(choices.get("share", {}))
    return old | {"choices": choices}


def _from_version_1(old: State) -> State:
    def by_slot(name: str, convert: Any) -> State:
        return {slot: list(map(convert, held)) for slot, held in _snake_case(old[name]).items()}

    return old | {
        "version": 2,
        "setup": _setup(old["settings"]),
        "files": by_slot("uploads", _file),
        "earlier": by_slot("earlier", _earlier_file),
        "results": list(map(_result, old["results"])),
    }


_STEPS = {1: _from_version_1}


def read_state(text: str) -> WorkState:
    """Of any version so far."""
    try:
        state = json.loads(text)
        if isinstance(state, list):  # version 1 had no number
            state = _untagged(state) | {"version": 1}
        if (version := state["version"]) <= VERSION:
            for step in range(version, VERSION):
                state = _STEPS[step](state)
            return WorkState.model_validate(state)
    except (ValueError, LookupError, TypeError, AttributeError):
        raise AssessError("This work is damaged, and cannot be opened.") from None
    raise AssessError("This work was kept by a newer version of Assess. Update Assess to open it.")
