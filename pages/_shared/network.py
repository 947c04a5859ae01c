"""Who can open an address that this page hands out. Light to import."""

from urllib.parse import urlsplit

import streamlit as st

from assess_core.server.addresses import is_loopback


def reach() -> str:
    """The address in the browser decides, since a proxy can pass on a server on loopback."""
    host = urlsplit(st.context.url or "").hostname or "localhost"
    if not is_loopback(host):
        return f"Anyone who has the address and can reach {host} can open it."
    alone = f"The address starts with {host}, so it opens on this computer alone."
    if is_loopback(st.get_option("server.address") or ""):
        return f"{alone} For others to open it, start Assess with --classroom."
    return f"{alone} For others, put this computer's name or network address in its place."
