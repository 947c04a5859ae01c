"""Saving visits as they change, and bringing them back after a restart. Light to import."""

import logging
import threading
from contextlib import suppress
from dataclasses import replace
from time import time

from assess_core.errors import AssessError
from assess_core.storage.settings import Browser
from assess_core.storage.work.database import BusyError
from assess_core.storage.work.store import GoneError, Work, WorkStore
from pages._shared.session import snapshots, visit
from pages._shared.session.visit import Visit

_loading = threading.Lock()  # two tabs that return together must find one and the same visit


def _has_lost_its_file(store: WorkStore, owner: Visit) -> bool:
    last = owner.saved
    return bool(last.state) and not last.copy_of and not store.file.is_still(last.file_id)


def _write(store: WorkStore, owner: Visit) -> None:
    last, snapshot = owner.saved, snapshots.snapshot(owner)
    # Packing a large result again at every click, only to fail again, would stall the pages.
    if snapshot.parts.keys() == owner.refused:
        return
    if snapshot.state != last.state or _has_lost_its_file(store, owner):
        owner.refused = frozenset(snapshot.parts)
        owner.saved = store.save(last, snapshot, past_cap=owner.past_cap)
    owner.refused, owner.unsaved = None, None
    if owner.saved.id != last.id:
        owner.notice = (
            "This work was changed or deleted in another Assess that is running. Your version is "
            "kept as a copy, on the Start page."
        )


def save(owner: Visit) -> None:
    """Cheap if nothing has changed. After a failure the work goes on in memory."""
    with owner.lock:
        store = WorkStore.from_settings(owner.browser)
        if store is None or owner.deleted or (owner.is_empty and not owner.saved.state):
            return
        try:
            _write(store, owner)
        except AssessError as error:
            owner.unsaved = type(error)(str(error))  # the traceback would hold the packed parts
        except Exception:  # a failure to save must not lose the work in memory
            logging.getLogger(__name__).exception("Work could not be saved.")
            owner.unsaved = AssessError("Assess could not save this work.")


def try_again(owner: Visit, *, past_cap: bool = False) -> None:
    owner.refused = None
    owner.past_cap |= past_cap


def catch_up() -> None:
    """Save, with no click needed, the work whose file was held by another program or is gone."""
    if (store := WorkStore.from_settings(Browser(""))) is None:
        return
    for each in visit.in_memory():
        if isinstance(each.unsaved, BusyError):
            try_again(each)
            save(each)
        elif _has_lost_its_file(store, each):
            save(each)


def copy_of(original: Visit) -> Visit:
    """It joins the recent work only once it differs."""
    save(original)
    copy = original.copy()
    if not original.unsaved:
        copy.saved = original.saved.copy()
    return copy


def latest(browser: Browser) -> str | None:
    """The id of the work that this browser last had, in memory or on the disk."""
    held = (each for each in visit.in_memory() if each.browser.token == browser.token)
    if found := next((each for each in held if each.opens_for(browser)), None):
        return found.saved.id
    store = WorkStore.from_settings(browser)
    return next((each.id for each in (store.recent() if store else ()) if each.from_here), None)


def recent(store: WorkStore) -> list[Work]:
    """Work that could not be saved comes first, so that opening other work does not lose it."""
    kept, waiting = {each.id: each for each in store.recent()}, []
    for each in visit.in_memory():
        if each.unsaved and each.opens_for(store.browser):
            now = snapshots.snapshot(each)
            work = kept.pop(each.saved.id, None) or Work(each.saved.id, now.title, "", time())
            waiting.append(replace(work, summary=f"{now.summary} · latest changes not kept"))
    return [*waiting, *kept.values()]


def _follow_other_servers(store: WorkStore, held: Visit) -> None:
    """Unless this server has something of its own to add, take over their change or deletion."""
    with held.lock, suppress(AssessError):
        last = held.saved
        if held.job or held.unsaved or last.copy_of or not store.file.is_still(last.file_id):
            return
        try:
            if store.find(last.id).state != last.state:
                held.saved = last.copy()  # for any tab that still shows it
        except GoneError:
            _forget(last.id)


def find(browser: Browser, id: str) -> Visit:
    """From memory, or else from the disk. That counts as a use."""
    with _loading:
        store, found = WorkStore.from_settings(browser), visit.with_work(id)
        if store and found and found.opens_for(browser) and found.saved.state:
            _follow_other_servers(store, found)
            found = visit.with_work(id)
        if store and found is None:
            found = snapshots.restored(browser, *store.load(id))
        if found is None or not found.opens_for(browser):
            raise GoneError("That work is no longer kept.")
        found.browser = browser
        visit.keep(found)
    if store and found.saved.state:
        with suppress(AssessError):  # work opens from a read-only store too
            store.mark_used(id)
    return found


def _forget(id: str) -> None:
    for each in visit.in_memory():
        if id in (each.saved.id, each.saved.copy_of):
            visit.delete(each)


def delete(store: WorkStore, id: str) -> None:
    """From the disk, and from any tab that has it open. Work that found no room tries again."""
    with (visit.with_work(id) or Visit()).lock:  # or a run that is just ending would save it again
        store.delete(id)
        _forget(id)
    for each in visit.in_memory():
        try_again(each)
