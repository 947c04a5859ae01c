"""Saving visits as they change, and bringing them back after a restart. Light to import."""

import logging
import threading
from contextlib import suppress

from assess_core.errors import AssessError
from assess_core.output.work_store import WorkStore
from pages._shared import snapshots, visit
from pages._shared.visit import Visit

_loading = threading.Lock()  # two tabs that return together must find one and the same visit


def save(owner: Visit) -> None:
    """Cheap if nothing has changed. After a failure the work goes on in memory."""
    with owner.lock:
        store = WorkStore.from_settings(owner.token)
        if store is None or owner.deleted or (not owner.saved and snapshots.is_empty(owner)):
            return
        snapshot = snapshots.snapshot(owner)
        # Packing a large result again at every click, only to fail again, would stall the pages.
        if snapshot.state == owner.saved or snapshot.parts.keys() == owner.refused:
            return
        try:
            store.save(owner.id, snapshot)
            owner.saved, owner.refused, owner.unsaved = snapshot.state, None, ""
        except Exception as error:  # no failure to save may cost the work that is in memory
            if not isinstance(error, AssessError):
                logging.getLogger(__name__).exception("Work could not be saved.")
                error = AssessError("Assess could not save this work.")
            owner.refused, owner.unsaved = frozenset(snapshot.parts), str(error)


def try_again(owner: Visit) -> None:
    owner.refused = None


def copy_of(original: Visit) -> Visit:
    """It joins the recent work only once it differs."""
    save(original)  # which counts as a use
    copy = original.copy()
    copy.saved = "" if original.unsaved else snapshots.snapshot(copy).state
    return copy


def ids_of(token: str) -> list[str]:
    """A browser's visits, in memory or on the disk. The most recently used first."""
    ids = [each.id for each in visit.of_browser(token)]
    with suppress(AssessError):  # the first save reports it
        store = WorkStore.from_settings(token)
        ids += [each.id for each in (store.recent() if store else ()) if each.from_here]
    return list(dict.fromkeys(ids))


def find(token: str, id: str) -> Visit:
    """One of `ids_of`, or of the recent work that this browser may see."""
    with _loading:
        if found := visit.by_id(id):
            return found
        if (store := WorkStore.from_settings(token)) is None:
            raise AssessError("That work is no longer kept.")
        return visit.keep(snapshots.restored(token, id, *store.load(id)))


def delete(store: WorkStore, id: str) -> None:
    """From the disk, and from any tab that has it open."""
    held = visit.by_id(id) or Visit()
    with held.lock:
        store.delete(id)
        held.deleted = True
    visit.forget(id)
