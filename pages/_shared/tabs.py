"""Each tab has work of its own, which a refresh brings back. Light to import.

A cookie names the browser, and the tab's own storage names its work. Neither is in the address,
so a copied address gives nobody's data away.
"""

import secrets
from dataclasses import replace
from pathlib import Path
from typing import Any

import streamlit as st

from assess_core.errors import AssessError
from assess_core.server.access import Access
from assess_core.storage.settings import Browser
from pages._shared import background, keeping, visit
from pages._shared.visit import Visit

_SCRIPT, _GUARD = (
    Path(__file__).with_name(name).read_text(encoding="utf-8")
    for name in ("tabs.js", "stale_clicks.js")
)
_KEY = "tab-report"


def _brought_back(browser: Browser, id: str) -> Visit:
    """From memory, or else from the disk."""
    try:
        if visit.with_work(id) is None:
            background.wait_for_warm_up()
        return keeping.find(browser, id)
    except AssessError as error:
        return Visit(browser, message=str(error))


def _continued(browser: Browser, report: dict[str, Any], earlier: list[str]) -> Visit:
    """The tab's own visit, or else the browser's latest. A copy if that may still be open."""
    if not earlier:
        return Visit(browser)
    found = _brought_back(browser, report["own"] if report.get("own") in earlier else earlier[0])
    if found.saved.id in report.get("free", ()) or found.saved.id not in earlier:
        return found
    copy = keeping.copy_of(found)
    if (job := found.job) and job.replaces:  # the fits are shared, and each tab may cancel its own
        background.follow(copy, replace(job, run=background.runner().submit(job.run.plans)))
    return copy


def switch_to(other: Visit) -> None:
    """Go on with other work in this tab."""
    st.session_state.tab = visit.keep(other).id


def _tell_tab(**data: str) -> None:
    with st.container(key="unseen"):
        component = st.components.v2.component("assess_tab", js=_SCRIPT)
        component(key=_KEY, data=data, on_report_change=lambda: None)
        st.components.v2.component("assess_stale_clicks", js=_GUARD)(key="stale-clicks")


def attach() -> None:
    """Settle which visit this session shows. The page waits while the tab is being asked."""
    state = st.session_state
    if "browser" not in state:
        state.browser = Access.from_settings().browser(st.context.cookies)
    if "tab" not in state:
        # It tells this session's answer from an earlier one's.
        asking = state.setdefault("asking", secrets.token_hex(8))
        earlier, report = keeping.ids_of(state.browser), state.get(_KEY, {}).get("report") or {}
        if earlier and report.get("asked") != asking:
            _tell_tab(asking=asking)
            st.stop()
        switch_to(_continued(state.browser, report, earlier))
    elif visit.by_id(state.tab) is None and state.get("work") in keeping.ids_of(state.browser):
        switch_to(_brought_back(state.browser, state.work))  # it had been idle


def remember(owner: Visit) -> None:
    """After saving, which gives the work a new id if another server has changed it."""
    st.session_state.work = owner.saved.id
    _tell_tab(tab=owner.saved.id)
