"""Who can open an address that this page hands out. Light to import."""

from ipaddress import ip_address
from urllib.parse import urlsplit

import streamlit as st


def _is_own(host: str) -> bool:
    """Whether a name means, to every computer, that computer itself."""
    try:
        address = ip_address(host)
    except ValueError:
        return host.rpartition(".")[2] == "localhost"
    return address.is_loopback


def reach() -> str:
    """The address in the browser decides, since a proxy can pass on a server on loopback."""
    host = urlsplit(st.context.url or "").hostname or "localhost"
    if not _is_own(host):
        return f"Anyone who has the address and can reach {host} can open it."
    alone = f"The address starts with {host}, so it opens on this computer alone."
    if _is_own(st.get_option("server.address") or ""):
        return f"{alone} For others to open it, start Assess with --classroom."
    return f"{alone} For others, put this computer's name or network address in its place."
