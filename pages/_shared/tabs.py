"""Each tab has work of its own, which a refresh brings back. Light to import.

A cookie names the browser, and the tab's own storage names its visit. Neither is in the address,
so a copied address gives nobody's data away.
"""

import re
import secrets
from pathlib import Path
from typing import Any

import streamlit as st

from pages._shared import background, visit
from pages._shared.visit import Job, Visit

COOKIE = "assess_visit"
_COOKIE_SECONDS = 365 * 24 * 3600
_SCRIPT = Path(__file__).with_name("tabs.js").read_text(encoding="utf-8")
_KEY = "tab-report"


def _continued(report: dict[str, Any], earlier: list[Visit]) -> Visit | None:
    """The tab's own visit, or for a new tab the browser's latest. A copy if that is still open."""
    found = next((each for each in earlier if report.get("own") in (None, each.id)), None)
    if found is None or found.id in report.get("free", ()):
        return found
    copy = found.copy()
    if (job := found.job) and job.replaces:  # the fits are shared, and each tab may cancel its own
        copy.job = Job(background.runner().submit(job.run.plans), job.finish)
    return copy


def attach() -> None:
    """Settle which visit this session shows. The page waits while the tab is being asked."""
    state = st.session_state
    if "browser" not in state:
        sent = st.context.cookies.get(COOKIE)
        known = isinstance(sent, str) and re.fullmatch(r"[\w-]{43}", sent, re.ASCII)
        state.browser = sent if known else secrets.token_urlsafe(32)
        state.asking = secrets.token_hex(8)  # tells this session's answer from an earlier one's
    if "tab" not in state:
        earlier, report = visit.of_browser(state.browser), state.get(_KEY, {}).get("report") or {}
        if not earlier or report.get("asked") == state.asking:
            state.tab = visit.keep(_continued(report, earlier) or Visit(state.browser)).id
    data = {"tab": state.tab} if "tab" in state else {"asking": state.asking}
    cookie = f"{COOKIE}={state.browser}; path=/; max-age={_COOKIE_SECONDS}; SameSite=Lax"
    with st.container(key="unseen"):
        st.html(f'<script>document.cookie = "{cookie}"</script>', unsafe_allow_javascript=True)
        component = st.components.v2.component("assess_tab", js=_SCRIPT)
        component(key=_KEY, data=data, on_report_change=lambda: None)
    if "tab" not in state:
        st.stop()
