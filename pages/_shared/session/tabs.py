"""Each tab has work of its own, which a refresh brings back. Light to import.

A cookie names the browser, and the tab's own storage names its work. Neither is in the address,
so a copied address gives nobody's data away.
"""

import secrets
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import streamlit as st

from assess_core.errors import AssessError
from assess_core.server.access import VISIT_COOKIE, Access
from assess_core.storage.settings import Browser, in_classroom
from assess_core.storage.work.store import GoneError
from pages._shared.session import background, keeping, visit
from pages._shared.session.visit import Visit

_SCRIPT, _GUARD = (
    Path(__file__).with_name(name).read_text(encoding="utf-8")
    for name in ("tabs.js", "stale_clicks.js")
)
_KEY = "tab-report"


def _continued(browser: Browser, ids: list[str], free: list[str]) -> Visit:
    """The first that is still there. A copy, unless the page that had it is gone."""
    for id in ids:
        if visit.with_work(id) is None:
            background.wait_for_warm_up()
        try:
            found = keeping.find(browser, id)
        except GoneError:
            continue
        if id in free:
            return found
        copy = keeping.copy_of(found)
        if (job := found.job) and job.replaces:  # the fits are shared; each tab may cancel its own
            background.follow(copy, replace(job, run=background.runner().submit(job.run.requests)))
        return copy
    return Visit(browser)


def switch_to(other: Visit) -> None:
    """Go on with other work in this tab."""
    st.session_state.visit = visit.keep(other)
    st.session_state.pop("unopened", None)


def _tell_tab(**data: str) -> None:
    with st.container(key="unseen"):
        component = st.components.v2.component("assess_tab", js=_SCRIPT)
        component(key=_KEY, data=data, on_report_change=lambda: None)
        st.components.v2.component("assess_stale_clicks", js=_GUARD)(key="stale-clicks")


def _report() -> dict[str, Any]:
    """What the tab says of its work. The page waits for that."""
    # It tells this session's answer from an earlier one's.
    asking = st.session_state.setdefault("asking", secrets.token_hex(8))
    report = st.session_state.get(_KEY, {}).get("report") or {}
    if report.get("asked") != asking:
        _tell_tab(asking=asking)
        st.stop()
    return report


def _may_have_work(browser: Browser) -> bool:
    if st.context.cookies.get(VISIT_COOKIE) != browser.token:  # it keeps no cookies
        return False
    try:
        return browser.is_owner or keeping.latest(browser) is not None
    except AssessError:
        return True


def attach() -> None:
    """Decide which visit this session shows: the tab's own, or for a new tab the latest."""
    state = st.session_state
    if "browser" not in state:
        state.browser = Access.from_settings().browser(st.context.cookies)
    if "visit" in state:
        return
    browser = state.browser
    if not _may_have_work(browser):
        return switch_to(Visit(browser))
    report = _report()
    ids = str(report.get("own") or "").split()
    # A teacher's new tab may be on the projector, so it opens none of their own tables.
    if not ids and not (browser.is_owner and in_classroom()):
        with suppress(AssessError):  # the Start page and the first save report it
            ids = list(filter(None, [keeping.latest(browser)]))
    try:
        switch_to(_continued(browser, ids, report.get("free", [])))
    except AssessError as error:
        switch_to(Visit(browser, message=f"This tab's work did not open. {error}"))
        state.unopened = ids


def remember(owner: Visit) -> None:
    """After saving, which gives the work a new id if another server has changed it.

    A copy is not on the disk until it differs, so its original stands in for it after a restart.
    """
    unopened = st.session_state.get("unopened") if owner.is_empty else None  # a refresh tries again
    _tell_tab(tab=" ".join(unopened or [owner.saved.id, owner.saved.copy_of]).strip())
