"""A visit as the state of kept work, with its uploads and study files beside it, and back.

The settings of a visit have the names that `storage.work.state` gives them. Light to import.
"""

import json
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

from assess_core.data.phrases import count, join
from assess_core.errors import AssessError
from assess_core.storage.settings import Browser
from assess_core.storage.work.store import Saved, Snapshot, new_id
from pages._shared.session import naming
from pages._shared.session.visit import Choices, Entry, Upload, Visit, made

if TYPE_CHECKING:
    from assess_core.storage.work.state import EarlierFile, File, Result, TableChoices

Parts = dict[str, Callable[[], bytes]]
_ids: WeakKeyDictionary[Any, str] = WeakKeyDictionary()  # of results, which never change


def same_result(result: Any, **unsaved: Any) -> Any:
    """With other values for what a study file leaves out, so it need not be saved again."""
    changed = replace(result, **unsaved)
    _ids[changed] = _ids.setdefault(result, new_id())
    return changed


def _study_bytes(result: Any, *shuffles: Any) -> bytes:
    from assess_core.findings.question import Question
    from assess_core.output.study.study import Study
    from assess_core.storage.studies.file import study_bytes

    return study_bytes(Study(result, Question(), shuffles=shuffles), answered=False)


def _record(parts: Parts, value: Any) -> Any:
    """What stands in the state for anything that is not plain JSON."""
    match value:
        case Choices():
            return {"name": value.name, "columns": value.columns, "choices": made(value.settings)}
        case Upload():
            parts[value.id] = partial(bytes, value.content)
            return {
                "part": value.id,
                "name": value.name,
                "choices": made(value.settings),
                "columns": value.columns,
                "known_columns": sorted(value.known_columns),
                "reading_in_view": sorted(value.reading_in_view),
                "inherited": value.inherited,
                "earlier": value.earlier,
            }
        case Entry():
            results = value.result, *value.shuffles
            part = " ".join(_ids.setdefault(each, new_id()) for each in results)
            parts[part] = partial(_study_bytes, *results)
            return {
                "part": part,
                "number": value.number,
                "label": value.label,
                "made": value.made,
                "signature": value.signature,
                "choices": made(value.settings),
            }
    return value.item()  # a number of NumPy's


def state_of(visit: Visit, parts: Parts) -> dict[str, Any]:
    """As plain JSON, before the format has checked it. It adds the parts that it names."""
    parts |= {record["part"]: partial(bytes, content) for record, content in visit.unread}
    state = {
        "setup": made(visit.settings),
        "files": {slot: held for slot, held in list(visit.uploads.items()) if held},
        "earlier": visit.earlier,
        "results": [*visit.results, *(record for record, _ in visit.unread)],
        "current": visit.current and visit.current.number,
        "runs": visit.runs,
        "interrupted": visit.job.origin if visit.job else visit.interrupted,
    }
    return json.loads(json.dumps(state, default=partial(_record, parts)))


def snapshot(visit: Visit) -> Snapshot:
    from assess_core.storage.work.state import VERSION, WorkState

    parts: Parts = {}
    state = WorkState.model_validate({"version": VERSION, **state_of(visit, parts)})
    files = [file.name for held in state.files.values() for file in held]
    names = dict.fromkeys([*(result.label for result in state.results), *files])
    holds = {
        count(len(state.results), "result"): state.results,
        count(len(files), "file"): files,
        "an unfinished run": state.interrupted,
    }
    summary = ", ".join(words for words, held in holds.items() if held) or "settings only"
    newest = naming.traits(visit.results[0].result) if visit.results else []
    text = state.model_dump_json(exclude_unset=True)
    return Snapshot(join(names, most=3) or "Untitled", summary, text, parts, newest)


def _table_settings(choices: "TableChoices", parts: dict[str, bytes]) -> dict[str, Any]:
    settings = choices.model_dump(exclude_unset=True)
    if choices.test_file:
        settings["test_file"] = [_upload(file, parts) for file in choices.test_file]
    return settings


def _earlier(files: "list[EarlierFile]") -> tuple[Choices, ...]:
    return tuple(
        Choices(each.name, each.columns, _table_settings(each.choices, {})) for each in files
    )


def _upload(file: "File", parts: dict[str, bytes]) -> Upload:
    return Upload(
        file.name,
        parts[file.part],
        _table_settings(file.choices, parts),
        _earlier(file.earlier),
        file.inherited,
        file.columns,
        frozenset(file.known_columns),
        frozenset(file.reading_in_view),
        id=file.part,
    )


def _entry(result: "Result", content: bytes) -> Entry:
    from assess_core.storage.studies.file import read_study
    from pages._shared.session import questions

    study = read_study(content, answered=False)
    _ids.update(zip((study.result, *study.shuffles), result.part.split(), strict=True))
    entry = Entry(
        study.result,
        result.label,
        result.signature,
        result.choices.model_dump(exclude_unset=True),
        list(study.shuffles),
        number=result.number,
        made=result.made,
    )
    questions.settle(entry)
    return entry


def restored(browser: Browser, saved: Saved, parts: dict[str, bytes]) -> Visit:
    from assess_core.storage.work.migrations import read_state

    state = read_state(saved.state)
    visit = Visit(browser, saved, runs=state.runs, interrupted=state.interrupted)
    visit.settings = state.setup.model_dump(exclude_unset=True)
    for key, choices in (state.setup.bundled or {}).items():
        visit.settings["bundled"][key] = _table_settings(choices, parts)
    visit.uploads = {slot: [_upload(f, parts) for f in held] for slot, held in state.files.items()}
    visit.earlier = {slot: _earlier(files) for slot, files in state.earlier.items()}
    for result in state.results:
        try:
            visit.results.append(_entry(result, parts[result.part]))
        except AssessError:  # the rest must still open, and a later release may read it
            visit.unread.append((result.model_dump(exclude_unset=True), parts[result.part]))
    by_number: dict[int | None, Entry] = {entry.number: entry for entry in visit.results}
    visit.current = by_number.get(state.current) or next(iter(visit.results), None)
    if lost := len(visit.unread):
        visit.message = f"{count(lost, 'result')} of this work could not be read. Run again."
    return visit
