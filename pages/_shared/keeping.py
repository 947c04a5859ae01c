"""Saving visits as they change, and bringing them back after a restart. Light to import."""

import logging
import threading
from contextlib import suppress
from dataclasses import replace
from time import time

from assess_core.errors import AssessError
from assess_core.storage.settings import Browser
from assess_core.storage.work_file import BusyError
from assess_core.storage.work_store import Work, WorkStore
from pages._shared import snapshots, visit
from pages._shared.visit import Visit

_loading = threading.Lock()  # two tabs that return together must find one and the same visit


def _write(store: WorkStore, owner: Visit) -> None:
    last, snapshot = owner.saved, snapshots.snapshot(owner)
    # Packing a large result again at every click, only to fail again, would stall the pages.
    if snapshot.parts.keys() == owner.refused:
        return
    if snapshot.state != last.state or not store.file.is_still(last.file_id):
        owner.refused = frozenset(snapshot.parts)
        owner.saved = store.save(last, snapshot, past_cap=owner.past_cap)
    owner.refused, owner.unsaved = None, None
    if owner.saved.id != last.id:
        owner.notice = (
            "This work was also changed in another Assess that is running. Both versions are kept "
            "on the Start page, this one as a copy."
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
        except Exception:  # no failure to save may cost the work that is in memory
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
        elif each.saved.state and not store.file.is_still(each.saved.file_id):
            save(each)


def copy_of(original: Visit) -> Visit:
    """It joins the recent work only once it differs."""
    save(original)
    copy = original.copy()
    if not original.unsaved:
        copy.saved = replace(original.saved, id=copy.saved.id)
    return copy


def ids_of(browser: Browser) -> list[str]:
    """Of a browser's work, in memory or on the disk. The most recently used first."""
    ids = [each.saved.id for each in visit.in_memory() if each.browser.token == browser.token]
    with suppress(AssessError):  # the Start page and the first save report it
        store = WorkStore.from_settings(browser)
        ids += [each.id for each in (store.recent() if store else ()) if each.from_here]
    return list(dict.fromkeys(ids))


def recent(store: WorkStore) -> list[Work]:
    """Work that could not be saved comes first, so that opening other work does not lose it."""
    kept = store.recent()
    ids, waiting = {each.id for each in kept}, []
    for each in visit.in_memory():
        if each.unsaved and each.browser == store.browser and each.saved.id not in ids:
            made = snapshots.snapshot(each)
            waiting.append(Work(each.saved.id, made.title, f"{made.summary} · not kept", time()))
    return waiting + kept


def _is_outdated(store: WorkStore, held: Visit) -> bool:
    """Whether another server has changed the work, and this one has nothing of its own to add."""
    with held.lock, suppress(AssessError):
        return (
            not (held.job or held.unsaved) and store.find(held.saved.id).state != held.saved.state
        )
    return False


def find(browser: Browser, id: str) -> Visit:
    """One of `ids_of`, or of the recent work that this browser may see. That counts as a use."""
    with _loading:
        store, found = WorkStore.from_settings(browser), visit.with_work(id)
        if store and found and _is_outdated(store, found):
            visit.forget(found.id)
            found = None
        if store and found is None:
            found = snapshots.restored(browser, *store.load(id))
        if found is None:
            raise AssessError("That work is no longer kept.")
        found.browser = browser
        visit.keep(found)
    if store:
        with suppress(AssessError):  # work opens from a read-only store too
            store.mark_used(id)
    return found


def delete(store: WorkStore, id: str) -> None:
    """From the disk, and from any tab that has it open. Work that found no room tries again."""
    held = visit.with_work(id) or Visit()
    with held.lock:
        store.delete(id)
        held.deleted = True
    visit.forget(held.id)
    for each in visit.in_memory():
        try_again(each)
