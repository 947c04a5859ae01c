"""Asking a visitor to a classroom for the class code. Light to import."""

import streamlit as st

from assess_core.server.access import Access
from assess_core.server.door import CODE, WRONG_CODE
from pages._shared import ui

# Only the server can set the cookie, so this is a plain form that loads the page again.
_FORM = f"""
<form class="assess-code" method="get">
  <label>Class code <input name="{CODE}" required autofocus autocomplete="off"
    autocapitalize="characters" spellcheck="false" maxlength="60"></label>
  <button type="submit">Join the class</button>
</form>
"""


def admitted() -> bool:
    return Access.from_settings().admits(st.context.cookies)


def ask_for_code() -> None:
    """In place of the page."""
    st.title("Join the class")
    ui.say("Type the class code that your teacher shows, or scan the QR code beside it.")
    if WRONG_CODE in st.query_params:
        ui.say("That is not the class code. Check it, and try again.", "error")
    st.html(_FORM)
    ui.say("A cookie remembers that you have joined, so your browser must allow it.", "small")
    st.stop()
