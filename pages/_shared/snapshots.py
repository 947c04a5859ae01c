"""A visit as JSON with its uploads and study files beside it, and back. Light to import."""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from numbers import Integral, Real
from typing import Any
from weakref import WeakKeyDictionary

from assess_core.data.phrases import count, join
from assess_core.errors import AssessError
from assess_core.output.work_store import Snapshot
from pages._shared.visit import Choices, Entry, Upload, Visit, new_id

# What is kept of each class, beside an upload's bytes and an entry's result.
_FIELDS: dict[type, tuple[str, ...]] = {
    Choices: ("name", "columns", "settings"),
    Upload: (
        *("id", "name", "settings", "earlier", "inherited"),
        *("columns", "known_columns", "pressing"),
    ),
    Entry: ("label", "signature", "settings", "number", "made"),
}
_KINDS = {kind.__name__: kind for kind in (list, tuple, set, frozenset, dict, *_FIELDS)}
_ids: WeakKeyDictionary[Any, str] = WeakKeyDictionary()  # of results, which never change


class _UnkeptError(Exception):
    """A setting that holds a live object, such as a trained model. It returns to its default."""


def same_result(result: Any, **unsaved: Any) -> Any:
    """With other values for what a study file leaves out, so it need not be saved again."""
    changed = replace(result, **unsaved)
    _ids[changed] = _ids.setdefault(result, new_id())
    return changed


def _study_bytes(result: Any, *shuffles: Any) -> bytes:
    from assess_core.findings.question import Question
    from assess_core.output.study.study import Study
    from assess_core.output.study.study_file import study_bytes

    return study_bytes(Study(result, Question(), shuffles=shuffles), answered=False)


def _encoded(value: Any, parts: dict[str, Callable[[], bytes]]) -> Any:
    """A plain value as it is, and any other as its kind and its contents."""
    if value is None or isinstance(value, bool | str):
        return value
    if isinstance(value, Real):
        return int(value) if isinstance(value, Integral) else float(value)
    kind = type(value)
    if kind in _FIELDS:
        fields = {name: getattr(value, name) for name in _FIELDS[kind]}
        if isinstance(value, Upload):
            parts[value.id] = partial(bytes, value.content)
        if isinstance(value, Entry):
            results = value.result, *value.shuffles
            fields["part"] = " ".join(_ids.setdefault(each, new_id()) for each in results)
            parts[fields["part"]] = partial(_study_bytes, *results)
        return [kind.__name__, _encoded(fields, parts)]
    if isinstance(value, Mapping):
        pairs = []
        for pair in list(value.items()):
            with suppress(_UnkeptError):
                pairs.append([_encoded(each, parts) for each in pair])
        return ["dict", pairs]
    if kind in _KINDS.values():
        ordered = sorted(value) if isinstance(value, set | frozenset) else list(value)
        return [kind.__name__, [_encoded(each, parts) for each in ordered]]
    raise _UnkeptError


def _entry(fields: dict[str, Any], parts: dict[str, bytes]) -> Entry | None:
    """None if it cannot be read, which must not cost the rest of the work."""
    from assess_core.output.study.study_file import read_study

    part = fields.pop("part")
    try:
        study = read_study(parts[part], answered=False)
    except AssessError:
        return None
    _ids.update(zip((study.result, *study.shuffles), part.split(), strict=True))
    return Entry(study.result, shuffles=list(study.shuffles), **fields)


def _decoded(value: Any, parts: dict[str, bytes]) -> Any:
    if not isinstance(value, list):
        return value
    kind, contents = _KINDS[value[0]], value[1]
    if kind is dict:
        return {_decoded(key, parts): _decoded(each, parts) for key, each in contents}
    if kind not in _FIELDS:
        return kind(_decoded(each, parts) for each in contents)
    fields = _decoded(contents, parts)
    if kind is Upload:
        fields["content"] = parts[fields["id"]]
    return _entry(fields, parts) if kind is Entry else kind(**fields)


def _own_settings(visit: Visit) -> dict[str, Any]:
    """Without those that only point at a result or at a shared study."""
    return {
        name: part
        for name, part in list(visit.settings.items())
        if part and not any(isinstance(each, Entry | Visit) for each in list(part.values()))
    }


def is_empty(visit: Visit) -> bool:
    return not (visit.results or visit.job or any(visit.uploads.values()) or _own_settings(visit))


def snapshot(visit: Visit) -> Snapshot:
    parts: dict[str, Callable[[], bytes]] = {}
    uploads = {slot: held for slot, held in list(visit.uploads.items()) if held}
    unfinished = visit.job.origin if visit.job else visit.interrupted
    state = {
        "settings": _own_settings(visit),
        "uploads": uploads,
        "earlier": visit.earlier,
        "results": visit.results,
        "current": visit.current and visit.current.number,
        "runs": visit.runs,
        "interrupted": unfinished,
    }
    text = json.dumps(_encoded(state, parts))
    files = [upload.name for held in uploads.values() for upload in held]
    names = dict.fromkeys([*(entry.label for entry in visit.results), *files])
    holds = {
        count(len(visit.results), "result"): visit.results,
        count(len(files), "file"): files,
        "an unfinished run": unfinished,
    }
    summary = ", ".join(words for words, held in holds.items() if held)
    return Snapshot(join(names, most=3) or "Untitled", summary or "settings only", text, parts)


def _migrate(settings: dict[str, Any]) -> None:
    """The settings of a table of scores and of one of two samples, as release 1.1.0 kept them."""
    if isinstance(settings.get("lower"), bool):
        settings["higher_is_better"] = not settings.pop("lower")
    match settings.pop("rule", None):
        case ("learner", key):
            settings.update(holds="examples", learner=key)
        case ("column", name):
            settings.update(holds="predictions", models=[name], truth=settings.get("target"))


def restored(token: str, id: str, text: str, parts: dict[str, bytes]) -> Visit:
    try:
        state = _decoded(json.loads(text), parts)
        current, results = state.pop("current"), state.pop("results")
        visit = Visit(token, id, results=list(filter(None, results)), **state)
    except (ValueError, LookupError, TypeError):
        raise AssessError(
            "This work is damaged, or was kept by another version of Assess. It cannot be opened."
        ) from None
    for upload in (each for held in visit.uploads.values() for each in held):
        _migrate(upload.settings)
    by_number = {entry.number: entry for entry in visit.results}
    visit.current = by_number.get(current) or next(iter(visit.results), None)
    if lost := results.count(None):
        visit.message = f"{count(lost, 'result')} of this work could not be read. Run again."
    return visit
