"""Each tab has work of its own, which a refresh brings back. Light to import.

A cookie names the browser, and the tab's own storage names its visit. Neither is in the address,
so a copied address gives nobody's data away.
"""

import re
import secrets
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any

import streamlit as st

from assess_core.errors import AssessError
from pages._shared import background, keeping, visit
from pages._shared.visit import Visit

COOKIE = "assess_visit"
_COOKIE_SECONDS = 365 * 24 * 3600
_SCRIPT = Path(__file__).with_name("tabs.js").read_text(encoding="utf-8")
_KEY = "tab-report"


def _brought_back(token: str, id: str) -> Visit:
    """From memory, or else from the disk."""
    try:
        if visit.by_id(id) is None:
            background.wait_for_warm_up()
        return keeping.find(token, id)
    except AssessError as error:
        return Visit(token, message=str(error))


def _continued(token: str, report: dict[str, Any], earlier: list[str]) -> Visit:
    """The tab's own visit, or else the browser's latest. A copy if that may still be open."""
    if not earlier:
        return Visit(token)
    found = _brought_back(token, report["own"] if report.get("own") in earlier else earlier[0])
    if found.id in report.get("free", ()) or found.id not in earlier:
        return found
    copy = keeping.copy_of(found)
    if (job := found.job) and job.replaces:  # the fits are shared, and each tab may cancel its own
        background.follow(copy, replace(job, run=background.runner().submit(job.run.plans)))
    return copy


def switch_to(other: Visit) -> None:
    """Go on with other work in this tab."""
    if other.token != st.session_state.browser:
        other.token, other.saved = st.session_state.browser, ""
    st.session_state.tab = visit.keep(other).id


def attach() -> None:
    """Settle which visit this session shows. The page waits while the tab is being asked."""
    state = st.session_state
    if "browser" not in state:
        sent = st.context.cookies.get(COOKIE)
        known = isinstance(sent, str) and re.fullmatch(r"[\w-]{43}", sent, re.ASCII)
        state.browser = sent if known else secrets.token_urlsafe(32)
        state.asking = secrets.token_hex(8)  # tells this session's answer from an earlier one's
    if "tab" not in state:
        earlier, report = keeping.ids_of(state.browser), state.get(_KEY, {}).get("report") or {}
        if not earlier or report.get("asked") == state.asking:
            state.tab = visit.keep(_continued(state.browser, report, earlier)).id
    elif visit.by_id(state.tab) is None and state.tab in keeping.ids_of(state.browser):
        state.tab = visit.keep(_brought_back(state.browser, state.tab)).id  # it had been idle
    data = {"tab": state.tab} if "tab" in state else {"asking": state.asking}
    cookie = f"{COOKIE}={state.browser}; path=/; max-age={_COOKIE_SECONDS}; SameSite=Lax"
    # Safari ends a script's cookie after 7 days. It is set at each load, and daily in an open tab.
    script = f'<script>document.cookie = "{cookie}" // {date.today()}</script>'
    with st.container(key="unseen"):
        st.html(script, unsafe_allow_javascript=True)
        component = st.components.v2.component("assess_tab", js=_SCRIPT)
        component(key=_KEY, data=data, on_report_change=lambda: None)
    if "tab" not in state:
        st.stop()
